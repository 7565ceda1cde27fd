//! The bytes of a pack. Each part is decoded when it is first needed. Strings, classes and functions go by position.

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize, Default)]
pub struct Contents<'p> {
    #[serde(borrow)]
    pub strings: Vec<&'p [u8]>,
    /// A `ClassEntry` for each. The first are the VM's own.
    pub classes: Vec<&'p [u8]>,
    /// A `FunctionEntry` for each.
    pub functions: Vec<&'p [u8]>,
    /// Each of these lists is sorted by name. An op has its class, a dialect its classes and enums.
    pub ops: Vec<(&'p str, u32)>,
    pub passes: Vec<(&'p str, &'p [u8])>,
    pub dialects: Vec<(&'p str, &'p [u8])>,
    pub encodings: Vec<(&'p str, &'p [u8])>,
    /// The names whose members were recorded, for every class.
    pub member_names: Vec<&'p [u8]>,
}

/// Values are their tokens, one after the other. No tokens at all stand for an answer that only the host has.
#[derive(Serialize, Deserialize, Default)]
pub struct ClassEntry<'p> {
    pub name: &'p str,
    pub bases: Vec<u32>,
    /// By their position in `member_names`, and only where its first base does not give the same.
    pub members: Vec<(u32, &'p [u8])>,
    pub op: &'p [u8],
    pub canonical_rules: &'p [u8],
    pub analysis: &'p [u8],
    /// The dialect that defines it as a type or attribute, or nothing.
    pub dialect: &'p str,
}

#[derive(Serialize, Deserialize)]
pub struct FunctionEntry<'p> {
    pub name: u32,
    pub file: u32,
    pub is_primitive: bool,
    #[serde(borrow)]
    pub parameters: Vec<(u32, Option<&'p [u8]>)>,
    pub positional: usize,
    pub variadic: bool,
    pub keywords: bool,
    pub code: &'p [u8],
}

#[derive(Serialize, Deserialize)]
pub struct DialectEntry {
    pub name: String,
    pub is_type: bool,
    pub class: u32,
    pub syntax: rewright_attrs::DialectSyntax,
}

/// A container comes after its items, with its class and their number.
#[derive(Serialize, Deserialize)]
pub enum Token<'p> {
    None,
    Bool(bool),
    Int(i64),
    Big(&'p [u8]),
    Float(f64),
    Str(u32),
    /// The string that spells it.
    Attr(u32),
    Function(u32),
    Class(u32),
    Seq(u32, u32),
    Object(u32, u32),
    Map(u32, u32),
}

pub fn encoded(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("plain data")
}

/// The attribute with this spelling. An affine expression has none by itself, so it is kept as the result of a map.
pub fn parsed(text: &str) -> Option<rewright_attrs::Attr> {
    use rewright_attrs::{Data, Parser, Source};
    let expression = text.strip_prefix(EXPRESSION);
    let source = Source::new("", expression.unwrap_or(text), 1);
    let attr = Parser::new(&source).attribute().ok()?;
    match attr.data() {
        Data::AffineMap { results, .. } if expression.is_some() => results.first().copied(),
        _ => Some(attr),
    }
}

pub const EXPRESSION: &str = "the result of ";
