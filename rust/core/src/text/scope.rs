//! The names of values and blocks while a file is read.

use crate::fault::{Fault, Res, invalid};
use crate::ir::{BlockId, Editor, Ir, OpId, ValueId};
use foldhash::HashMap;
use rewright_attrs::{Attr, Parser};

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

/// The values visible inside one isolated op.
#[derive(Default)]
pub struct Values<'a> {
    /// The first of each name's values, and their number.
    defined: HashMap<u64, (ValueId, u32)>,
    /// The keys of names that are too long to be their own.
    long_names: HashMap<&'a str, u64>,
    /// The names defined in regions below the outermost one, to be forgotten at their ends.
    nested: Vec<u64>,
    depth: usize,
    awaited: HashMap<(&'a str, u32), (ValueId, u32)>,
}

impl<'a> Values<'a> {
    /// A short name is its own key. Names are ASCII, so that never has the top bit.
    #[inline]
    fn key(&mut self, name: &'a str) -> u64 {
        if name.len() <= 9 {
            return name.bytes().fold(0, |key, byte| key << 7 | u64::from(byte));
        }
        let fresh = 1 << 63 | self.long_names.len() as u64;
        *self.long_names.entry(name).or_insert(fresh)
    }
    #[inline]
    pub fn resolve(&mut self, ir: &Ir, editor: &mut Editor, mention: Mention<'a>, ty: Attr) -> Res<ValueId> {
        let Mention { name, index, offset } = mention;
        let key = self.key(name);
        let value = match self.defined.get(&key) {
            Some(&(first, count)) if index < count => ValueId(first.0 + index),
            Some(_) => return failure(offset, format!("'%{name}' has no result #{index}")),
            None => self.awaited.entry((name, index)).or_insert_with(|| (editor.placeholder(ir, ty), offset)).0,
        };
        if ir.ty(value) != ty {
            return failure(offset, format!("'%{name}' is used as {ty}, but elsewhere it has type {}", ir.ty(value)));
        }
        Ok(value)
    }

    #[inline]
    pub fn define(
        &mut self,
        ir: &Ir,
        editor: &mut Editor,
        mention: Mention<'a>,
        first: ValueId,
        count: u32,
    ) -> Res<()> {
        let Mention { name, offset, .. } = mention;
        let key = self.key(name);
        if self.defined.insert(key, (first, count)).is_some() {
            return failure(offset, format!("redefinition of SSA value '%{name}'"));
        }
        if self.depth > 0 {
            self.nested.push(key);
        }
        for index in 0..count {
            if self.awaited.is_empty() {
                break;
            }
            let Some((placeholder, used_at)) = self.awaited.remove(&(name, index)) else { continue };
            let value = ValueId(first.0 + index);
            if ir.ty(placeholder) != ir.ty(value) {
                return failure(
                    used_at,
                    format!("'%{name}' is used as {}, but has type {}", ir.ty(placeholder), ir.ty(value)),
                );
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
        self.nested.drain(mark..).for_each(|key| _ = self.defined.remove(&key));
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
