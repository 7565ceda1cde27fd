//! The names of values and blocks while a file is read.

use foldhash::HashMap;
use rewright_attrs::{Attr, NameMap, Parser};
use rewright_ir::{BlockId, Editor, Fault, Ir, OpId, Res, ValueId, invalid};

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

/// The values visible inside one isolated op.
#[derive(Default)]
pub struct Values<'a> {
    /// The first of each name's values, and their number.
    defined: NameMap<'a, (ValueId, u32)>,
    /// The names defined in regions below the outermost one, to be forgotten at their ends.
    nested: Vec<&'a str>,
    depth: usize,
    awaited: HashMap<(&'a str, u32), (ValueId, u32)>,
}

impl<'a> Values<'a> {
    #[inline(always)]
    pub fn resolve(&mut self, ir: &Ir, editor: &mut Editor, mention: Mention<'a>, ty: Attr) -> Res<ValueId> {
        let value = match self.defined.get(mention.name).copied() {
            Some((first, count)) if mention.index < count => ValueId(first.0 + mention.index),
            known => self.undefined(ir, editor, mention, ty, known.is_some())?,
        };
        if ir.ty(value) == ty { Ok(value) } else { mistyped(mention, ty, ir.ty(value)) }
    }

    /// The value of a name that is defined already.
    #[inline]
    pub fn get(&self, mention: Mention) -> Option<ValueId> {
        self.defined.get(mention.name).map(|defined| defined.0)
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
        if !self.defined.insert(mention.name, (first, count)) {
            return failure(mention.offset, format!("redefinition of SSA value '%{}'", mention.name));
        }
        if self.depth > 0 {
            self.nested.push(mention.name);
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
        self.nested.drain(mark..).for_each(|name| self.defined.remove(name));
    }

    /// Checks that all that was used is defined, and makes ready for another op.
    pub fn finish(&mut self) -> Res<()> {
        if let Some(((name, _), (_, offset))) = self.awaited.iter().min_by_key(|(_, (_, offset))| *offset) {
            return failure(*offset, format!("use of undeclared SSA value name '%{name}'"));
        }
        self.defined.clear();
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
        Ok(self.named(ir, editor, Mention { name: p.suffix_id()?, index: 0, offset }))
    }

    #[inline]
    pub fn named(&mut self, ir: &Ir, editor: &mut Editor, mention: Mention<'a>) -> BlockId {
        self.0.entry(mention.name).or_insert_with(|| (editor.new_block(ir), mention.offset)).0
    }

    pub fn finish(&self, ir: &Ir) -> Res<()> {
        let undefined = self.0.iter().filter(|(_, (block, _))| ir.block(*block).region.get().is_none());
        match undefined.min_by_key(|(_, (_, offset))| *offset) {
            Some((name, (_, offset))) => failure(*offset, format!("reference to an undefined block '^{name}'")),
            None => Ok(()),
        }
    }
}
