//! `#name = ...` and `!name = ...`. A location may name an alias that is defined further on.

use super::{Location, Parsed, Parser};
use crate::{Attr, Data, NameMap};
use foldhash::HashMap;
use std::sync::Arc;

#[derive(Clone, Copy)]
enum Alias {
    Known(Attr),
    /// A location, at this offset, that names an alias not defined by then.
    Forward(usize),
}

#[derive(Clone, Default)]
pub(super) struct Aliases<'a> {
    /// Those of attributes, and those of types.
    defined: Arc<[NameMap<'a, Alias>; 2]>,
    /// By offset: what a forward alias came to (`NONE` if nothing), and how many aliases there were at the time.
    resolved: HashMap<usize, (Attr, usize)>,
    /// Forward aliases are left alone within a definition, or a chain of them would be walked over and over.
    is_defining: bool,
    /// Where the location being read first names an alias that has no value yet.
    pub missing: Option<usize>,
}

impl<'a> Parser<'a> {
    /// At a top-level `#name =` or `!name =`.
    pub fn alias_definition(&mut self) -> Parsed<()> {
        let (start, sigil) = (self.pos, self.peek());
        let name = self.suffix_id()?;
        if name.contains('.') {
            return self.error_at(start, "an alias name cannot contain '.', which marks the name of a dialect");
        }
        if self.alias_named_at(start).is_some() {
            return self.error_at(start, format!("redefinition of alias '{}{name}'", sigil as char));
        }
        self.expect(b'=')?;
        let alias = if sigil == b'!' {
            Alias::Known(self.ty()?)
        } else if self.peek_word() == "loc" {
            self.aliases.is_defining = true;
            let location = self.location();
            self.aliases.is_defining = false;
            match location? {
                Location::Known(location) => Alias::Known(location),
                Location::Later(offset) => Alias::Forward(offset),
            }
        } else {
            Alias::Known(self.attribute()?)
        };
        Arc::make_mut(&mut self.aliases.defined)[usize::from(sigil == b'!')].insert(name, alias);
        Ok(())
    }

    fn alias_named_at(&self, sigil: usize) -> Option<&Alias> {
        self.aliases.defined[usize::from(self.text[sigil] == b'!')].get(self.suffix_at(sigil))
    }

    /// The value of the alias whose sigil is at `sigil`, if it has one yet.
    pub(super) fn alias_at(&mut self, sigil: usize) -> Parsed<Option<Attr>> {
        let offset = match self.alias_named_at(sigil) {
            Some(&Alias::Known(attr)) => return Ok(Some(attr)),
            Some(&Alias::Forward(offset)) if !self.aliases.is_defining => offset,
            _ => return Ok(None),
        };
        let defined = self.aliases.defined.iter().map(NameMap::count).sum();
        match self.aliases.resolved.get(&offset) {
            Some(&(attr, _)) if attr.is_some() => return Ok(Some(attr)),
            Some(&(_, tried_with)) if tried_with == defined => return Ok(None),
            _ => {}
        }
        // Recording a failure first also ends a cycle.
        self.aliases.resolved.insert(offset, (Attr::NONE, defined));
        let Location::Known(attr) = self.detour(offset, Self::location)? else { return Ok(None) };
        self.aliases.resolved.insert(offset, (attr, defined));
        Ok(Some(attr))
    }

    pub(super) fn alias_use(&mut self) -> Parsed<Attr> {
        let start = self.pos;
        self.suffix_id()?;
        let Some(attr) = self.alias_at(start)? else { return self.undefined_alias(start) };
        // Maps and sets are printed as aliases again, so each use stays short.
        if !matches!(attr.data(), Data::AffineMap { .. } | Data::AffineSet { .. }) {
            self.expand(start, attr.summary().weight)?;
        }
        Ok(attr)
    }

    pub(super) fn undefined_alias<T>(&self, sigil: usize) -> Parsed<T> {
        let name = format!("{}{}", self.text[sigil] as char, self.suffix_at(sigil));
        if self.alias_named_at(sigil).is_some() {
            return self.error_at(sigil, format!("alias '{name}' depends on itself or on an undefined alias"));
        }
        self.error_at(sigil, format!("undefined alias '{name}'"))
    }
}
