//! An op's custom syntax, as the host compiled it. Spaces are already decided.

use crate::schema::Role;
use crate::{Function, Val};
use rewright_ir::{Res, usage};

/// A field, by its position in the definition, or all items of a role.
#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    Field(u8),
    All(Role),
}

#[derive(Clone, Copy, PartialEq)]
pub enum DictionaryStyle {
    Plain,
    WithKeyword,
    BareEnums,
}

pub enum Element {
    Token(Box<str>),
    Space,
    Newline,
    Items(Target),
    /// An attribute, spelled as in a dictionary.
    Qualified(u8),
    Types(Target),
    FunctionType(Target, Target),
    /// With the slots that the syntax spells elsewhere, as bits.
    Dictionary(DictionaryStyle, u64),
    Optional(Group),
    /// Groups in any order, each at most once.
    Clauses(Vec<Group>),
    /// Each argument with whether it is only a reference.
    Custom {
        parse: &'static Function,
        print: &'static Function,
        arguments: Vec<(bool, Element)>,
    },
}

pub struct Group {
    /// It is printed if any of these is present.
    pub anchors: Vec<Target>,
    pub then: Vec<Element>,
    pub otherwise: Vec<Element>,
}

pub struct Format(pub Vec<Element>);

fn target(source: &Val) -> Res<Target> {
    Ok(match source {
        Val::Str(_) => Target::All(Role::named(source.text()?)?),
        _ => Target::Field(source.natural()? as u8),
    })
}

fn group(source: &Val) -> Res<Group> {
    let [anchors, then, otherwise] = source.parts()?;
    Ok(Group { anchors: anchors.each(target)?, then: then.each(element)?, otherwise: otherwise.each(element)? })
}

fn element(source: &Val) -> Res<Element> {
    let parts = source.seq()?;
    Ok(match (parts[0].text()?, &parts[1..]) {
        ("token", [text]) => Element::Token(text.text()?.into()),
        ("space", []) => Element::Space,
        ("newline", []) => Element::Newline,
        ("items", [items]) => Element::Items(target(items)?),
        ("qualified", [field]) => Element::Qualified(field.natural()? as u8),
        ("types", [items]) => Element::Types(target(items)?),
        ("function", [inputs, results]) => Element::FunctionType(target(inputs)?, target(results)?),
        ("dictionary", [style, elided]) => {
            let styles = [DictionaryStyle::Plain, DictionaryStyle::WithKeyword, DictionaryStyle::BareEnums];
            Element::Dictionary(styles[style.natural()? as usize], elided.int()? as u64)
        }
        ("optional", [only]) => Element::Optional(group(only)?),
        ("clauses", [groups]) => Element::Clauses(groups.each(group)?),
        ("custom", [parse, print, arguments]) => {
            let argument = |pair: &Val| pair.parts().and_then(|[is_ref, item]| Ok((is_ref.truth()?, element(&item)?)));
            Element::Custom { parse: parse.function()?, print: print.function()?, arguments: arguments.each(argument)? }
        }
        (name, _) => return usage(format!("unknown syntax element '{name}'")),
    })
}

impl Format {
    pub fn load(source: &Val) -> Res<Format> {
        source.each(element).map(Format)
    }
}
