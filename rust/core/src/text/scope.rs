//! The names of values and blocks while a file is read.

use crate::fault::{Fault, Res, invalid};
use crate::ir::{BlockId, Editor, Ir, OpId, ValueId};
use foldhash::HashMap;
use foldhash::fast::RandomState;
use hashbrown::hash_table::{Entry, HashTable};
use rewright_attrs::{Attr, Parser};
use std::hash::BuildHasher;

/// `%name#index`, and where it stands.
#[derive(Clone, Copy)]
pub struct Mention<'a> {
    pub name: &'a str,
    pub index: u32,
    pub offset: u32,
}

impl<'a> Mention<'a> {
    #[inline]
    pub fn read(p: &mut Parser<'a>) -> Res<Mention<'a>> {
        let offset = p.pos as u32;
        if p.peek() != b'%' {
            p.error("expected an operand, such as %x")?
        }
        let (name, mut index) = (p.suffix_id()?, 0);
        if p.peek() == b'#' && p.text.get(p.pos + 1).is_some_and(u8::is_ascii_digit) {
            index = p.suffix_id()?.parse().or_else(|_| failure(offset, "invalid result number".into()))?;
        }
        Ok(Mention { name, index, offset })
    }
}

#[cold]
pub fn failure<T>(offset: u32, message: String) -> Res<T> {
    invalid(message).map_err(|fault: Fault| fault.at(offset))
}

#[cold]
fn mistyped<T>(mention: Mention, used_as: Attr, ty: Attr) -> Res<T> {
    failure(mention.offset, format!("'%{}' is used as {used_as}, but elsewhere it has type {ty}", mention.name))
}

struct Defined {
    key: u64,
    /// The first of the name's values, and their number.
    first: ValueId,
    count: u32,
}

/// The values visible inside one isolated op.
#[derive(Default)]
pub struct Values<'a> {
    defined: HashTable<Defined>,
    hasher: RandomState,
    /// The keys of names that are too long to be their own.
    long_names: HashMap<&'a str, u64>,
    /// The names defined in regions below the outermost one, to be forgotten at their ends.
    nested: Vec<u64>,
    depth: usize,
    awaited: HashMap<(&'a str, u32), (ValueId, u32)>,
}

/// Names that differ in their last character lie side by side, so that a huge function seldom misses the cache.
#[inline(always)]
fn hash(hasher: &RandomState, key: u64) -> u64 {
    hasher.hash_one(key >> 7).wrapping_add((key & 127) * (1 << 57 | 1))
}

impl<'a> Values<'a> {
    /// A short name is its own key. Names are ASCII, so that never has the top bit.
    #[inline(always)]
    fn key(&mut self, name: &'a str) -> u64 {
        let mut key = 0;
        for &byte in name.as_bytes() {
            if key >> 56 != 0 {
                return self.long_key(name);
            }
            key = key << 7 | u64::from(byte);
        }
        key
    }

    fn long_key(&mut self, name: &'a str) -> u64 {
        let fresh = 1 << 63 | self.long_names.len() as u64;
        *self.long_names.entry(name).or_insert(fresh)
    }

    #[inline(always)]
    pub fn resolve(&mut self, ir: &Ir, editor: &mut Editor, mention: Mention<'a>, ty: Attr) -> Res<ValueId> {
        let key = self.key(mention.name);
        let value = match self.defined.find(hash(&self.hasher, key), |known| known.key == key) {
            Some(known) if mention.index < known.count => ValueId(known.first.0 + mention.index),
            known => self.undefined(ir, editor, mention, ty, known.is_some())?,
        };
        if ir.ty(value) == ty { Ok(value) } else { mistyped(mention, ty, ir.ty(value)) }
    }

    #[cold]
    fn undefined(
        &mut self,
        ir: &Ir,
        editor: &mut Editor,
        mention: Mention<'a>,
        ty: Attr,
        has_name: bool,
    ) -> Res<ValueId> {
        let Mention { name, index, offset } = mention;
        if has_name {
            return failure(offset, format!("'%{name}' has no result #{index}"));
        }
        Ok(self.awaited.entry((name, index)).or_insert_with(|| (editor.placeholder(ir, ty), offset)).0)
    }

    #[inline(always)]
    pub fn define(
        &mut self,
        ir: &Ir,
        editor: &mut Editor,
        mention: Mention<'a>,
        first: ValueId,
        count: u32,
    ) -> Res<()> {
        let (key, hasher) = (self.key(mention.name), &self.hasher);
        match self.defined.entry(hash(hasher, key), |known| known.key == key, |known| hash(hasher, known.key)) {
            Entry::Vacant(place) => drop(place.insert(Defined { key, first, count })),
            Entry::Occupied(_) => {
                return failure(mention.offset, format!("redefinition of SSA value '%{}'", mention.name));
            }
        }
        if self.depth > 0 {
            self.nested.push(key);
        }
        if self.awaited.is_empty() { Ok(()) } else { self.arrive(ir, editor, mention.name, first, count) }
    }

    /// Replaces what stood for these values before their definition.
    fn arrive(&mut self, ir: &Ir, editor: &mut Editor, name: &'a str, first: ValueId, count: u32) -> Res<()> {
        for index in 0..count {
            let Some((placeholder, offset)) = self.awaited.remove(&(name, index)) else { continue };
            let value = ValueId(first.0 + index);
            if ir.ty(placeholder) != ir.ty(value) {
                return mistyped(Mention { name, index, offset }, ir.ty(placeholder), ir.ty(value));
            }
            editor.replace_uses(ir, placeholder, value, OpId::NONE);
        }
        Ok(())
    }

    pub fn enter(&mut self) -> usize {
        self.depth += 1;
        self.nested.len()
    }

    pub fn leave(&mut self, mark: usize) {
        self.depth -= 1;
        for key in self.nested.drain(mark..) {
            _ = self.defined.find_entry(hash(&self.hasher, key), |known| known.key == key).map(|entry| entry.remove());
        }
    }

    /// Checks that all that was used is defined, and makes ready for another op.
    pub fn finish(&mut self) -> Res<()> {
        if let Some(((name, _), (_, offset))) = self.awaited.iter().min_by_key(|(_, (_, offset))| *offset) {
            return failure(*offset, format!("use of undeclared SSA value name '%{name}'"));
        }
        // Clearing takes time by capacity, which one large function must not cost all the small ones after it.
        if self.defined.capacity() > 4096 {
            *self = Values::default();
        }
        self.defined.clear();
        self.long_names.clear();
        Ok(())
    }
}

/// The blocks of one region, each with where it was first named.
#[derive(Default)]
pub struct Labels<'a>(HashMap<&'a str, (BlockId, u32)>);

impl<'a> Labels<'a> {
    pub fn read(&mut self, ir: &Ir, editor: &mut Editor, p: &mut Parser<'a>) -> Res<BlockId> {
        let offset = p.pos as u32;
        if p.peek() != b'^' {
            p.error("expected a block name, such as ^bb1")?
        }
        Ok(self.0.entry(p.suffix_id()?).or_insert_with(|| (editor.new_block(ir), offset)).0)
    }

    pub fn finish(&self, ir: &Ir) -> Res<()> {
        let undefined = self.0.iter().filter(|(_, (block, _))| ir.block(*block).region.get().is_none());
        match undefined.min_by_key(|(_, (_, offset))| *offset) {
            Some((name, (_, offset))) => failure(*offset, format!("reference to an undefined block '^{name}'")),
            None => Ok(()),
        }
    }
}
