//! The types and attributes that dialects define.

use crate::{Attr, Data};
use foldhash::HashMap;
use parking_lot::RwLock;
use serde::{Deserialize, Serialize};
use std::hash::{Hash, Hasher};
use std::sync::LazyLock;

/// Definitions are equal only if they are the same object.
#[derive(Debug)]
pub struct DialectDef {
    /// The dialect's name, a dot and the mnemonic.
    pub name: String,
    pub is_type: bool,
    /// A number for the definer's own use.
    pub class: u32,
    pub syntax: DialectSyntax,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum DialectSyntax {
    /// All that follows the name, `<` and `>` included.
    Pieces(Vec<Piece>),
    /// `<case>`, or with `flags` any set of cases. A group is a name for such a set. A `bare` case has no brackets.
    Enum { cases: Vec<String>, flags: bool, groups: Vec<(String, Vec<String>)>, separator: String, bare: bool },
}

/// Each piece but a literal is one parameter.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum Piece {
    Literal(String),
    Type,
    Attribute,
    /// A bare integer, stored as an i64 attribute.
    Integer,
    /// Types between commas, stored as an array.
    Types,
    /// Bare integers between commas, stored as an array.
    Integers,
    /// A bare word, stored as a string.
    Keyword,
    /// Bare words between commas, stored as an array.
    Keywords,
    /// `<...>` with any text inside, which is stored as a string in the normal form that its definition gives it.
    Text,
}

impl PartialEq for DialectDef {
    fn eq(&self, other: &DialectDef) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for DialectDef {}

impl Hash for DialectDef {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}

impl DialectDef {
    /// The value with these cases or groups set, which is never collected. None if the enum has no such value.
    pub fn enum_attr(&'static self, names: &[&str]) -> Option<Attr> {
        let DialectSyntax::Enum { cases, flags, groups, .. } = &self.syntax else { return None };
        let mut is_set = vec![false; cases.len()];
        let mut set = |name: &str| cases.iter().position(|case| case == name).map(|i| is_set[i] = true);
        for name in names {
            match groups.iter().find(|(group, _)| group == name) {
                Some((_, members)) => members.iter().try_for_each(|member| set(member))?,
                None => set(name)?,
            }
        }
        let chosen = cases.iter().zip(is_set).filter(|(_, is_set)| *is_set);
        let parameters: Box<[Attr]> = chosen.map(|(case, _)| Attr::string(case)).collect();
        (*flags || parameters.len() == 1).then(|| Attr::new(Data::Dialect { def: self, parameters }))
    }
}

impl Attr {
    /// The string that it compares equal with: the text of a string, or the one case or keyword that it consists of.
    pub fn word(self) -> Option<Attr> {
        match self.data() {
            Data::Str { ty: Attr::NONE, .. } => Some(self),
            Data::Dialect { def, parameters } if parameters.len() == 1 && !def.is_type => match &def.syntax {
                DialectSyntax::Pieces(pieces) if !pieces.contains(&Piece::Keyword) => None,
                _ => Some(parameters[0]),
            },
            _ => None,
        }
    }
}

#[derive(Default)]
struct Registry {
    /// Attributes, then types: one of each may have the same name.
    defs: [HashMap<&'static str, &'static DialectDef>; 2],
    loader: Option<fn(&str)>,
    finisher: Option<Finisher>,
}

/// Gives the normal form of a type or attribute that is made of pieces, or says what is wrong with it.
type Finisher = fn(&'static DialectDef, Attr) -> Result<Attr, String>;

static REGISTRY: LazyLock<RwLock<Registry>> = LazyLock::new(RwLock::default);

/// Makes a definition known to the parser, in place of any earlier one of the same name.
pub fn register(def: DialectDef) -> &'static DialectDef {
    let def = &*Box::leak(Box::new(def));
    REGISTRY.write().defs[usize::from(def.is_type)].insert(&def.name, def);
    def
}

/// All that are registered, in a fixed order.
pub fn dialect_defs() -> Vec<&'static DialectDef> {
    let mut all: Vec<_> = REGISTRY.read().defs.iter().flat_map(|defs| defs.values().copied()).collect();
    all.sort_by_key(|def| (&def.name, def.is_type));
    all
}

/// `loader` is called with a dialect's name before each look-up in that dialect, and may `register`.
pub fn set_dialect_loader(loader: fn(dialect: &str)) {
    REGISTRY.write().loader = Some(loader);
}

pub fn set_finisher(finisher: Finisher) {
    REGISTRY.write().finisher = Some(finisher);
}

pub(crate) fn finished(def: &'static DialectDef, attr: Attr) -> Result<Attr, String> {
    let finisher = REGISTRY.read().finisher;
    finisher.map_or(Ok(attr), |finish| finish(def, attr))
}

/// Looks up `dialect.mnemonic`, letting the loader load the dialect first.
pub fn find_dialect_def(name: &str, is_type: bool) -> Option<&'static DialectDef> {
    let loader = REGISTRY.read().loader;
    if let Some(load) = loader {
        load(name.split_once('.').map_or(name, |(dialect, _)| dialect));
    }
    REGISTRY.read().defs[usize::from(is_type)].get(name).copied()
}
