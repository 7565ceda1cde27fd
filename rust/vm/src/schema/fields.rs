//! Finds, reads and writes an op's fields.

use super::check::check_attribute;
use super::{Arity, Codec, Field, OpDef, Role, Slot};
use crate::operators::position;
use crate::{Machine, Val};
use rewright_attrs::{Attr, Data};
use rewright_ir::{Cause, Fault, Ir, OpId, Res, ValueId, usage};
use std::ops::Range;

pub fn sizes_in(segments: Attr) -> &'static [i64] {
    if let Data::DenseArray { values, .. } = segments.data() { values } else { &[] }
}

impl OpDef {
    /// The slot of an attribute's field, with its position.
    pub fn require_slot(&self, name: Attr) -> Res<(u32, &Slot)> {
        match self.require_field(name)? {
            field if field.role == Role::Attribute => Ok((field.index, &self.slots[field.index as usize])),
            field => usage(format!("'{}' is not an attribute", field.label())),
        }
    }

    /// Which of the `total` items of its role belong to a field. The range is in bounds even in an invalid op.
    #[inline]
    pub fn span(&self, field: &Field, total: usize, slot: impl FnOnce(u32) -> Attr) -> Range<usize> {
        let (group, index) = (self.group(field.role), field.index as usize);
        let (start, size) = if group.variable == 0 {
            (index, 1)
        } else if let Some(segments) = group.segments {
            let mut sizes = sizes_in(slot(segments)).iter().map(|&size| size.clamp(0, total as i64) as usize);
            (sizes.by_ref().take(index).sum(), sizes.next().unwrap_or(0))
        } else {
            let (variable, before) = (group.variable as usize, field.variable_before as usize);
            let each = total.saturating_sub(group.fields.len() - variable) / variable;
            (index - before + before * each, if field.arity == Arity::One { 1 } else { each })
        };
        start.min(total)..(start + size).min(total)
    }
}

/// Reads ops by their definitions.
pub trait Schema {
    fn def(&self, op: OpId) -> &'static OpDef;
    fn count(&self, op: OpId, role: Role) -> usize;
    /// Which of the items of its role belong to a field.
    fn span(&self, op: OpId, field: &Field) -> Range<usize>;
    /// An operand or a result.
    fn value_at(&self, op: OpId, role: Role, index: usize) -> ValueId;
    fn item(&self, op: OpId, role: Role, index: usize) -> Val;
}

impl Schema for Ir {
    #[inline(always)]
    fn def(&self, op: OpId) -> &'static OpDef {
        OpDef::of_class(self.op(op).class())
    }

    #[inline]
    fn count(&self, op: OpId, role: Role) -> usize {
        match role {
            Role::Operand => self.operand_uses(op).len(),
            Role::Result => self.results(op).len(),
            Role::Attribute => self.def(op).slots.len(),
            Role::Region => self.regions(op).len(),
            Role::Successor => self.successor_uses(op).len(),
        }
    }

    #[inline]
    fn span(&self, op: OpId, field: &Field) -> Range<usize> {
        self.def(op).span(field, self.count(op, field.role), |slot| self.slot(op, slot))
    }

    #[inline]
    fn value_at(&self, op: OpId, role: Role, index: usize) -> ValueId {
        if role == Role::Operand { self.operand(op, index as u32) } else { self.result(op, index as u32) }
    }

    fn item(&self, op: OpId, role: Role, index: usize) -> Val {
        match role {
            Role::Region => self.regions(op).nth(index).into(),
            Role::Successor => {
                self.successor_uses(op).nth(index).map(|use_| self.block_of(self.use_(use_).value.get())).into()
            }
            _ => self.value_at(op, role, index).into(),
        }
    }
}

impl Field {
    /// The items of a field as Python sees them: one, one or None, or a tuple.
    pub fn pack(&self, mut items: impl Iterator<Item = Val>) -> Val {
        if self.arity == Arity::Variadic { Val::tuple(items) } else { items.next().unwrap_or_default() }
    }

    pub fn check_count(&self, count: usize) -> Res<()> {
        match (self.arity, count) {
            (Arity::Variadic, _) | (_, 1) | (Arity::Optional, 0) => Ok(()),
            _ => usage(format!("'{}' takes one {}, but got {count}", self.label(), self.role.name())),
        }
    }
}

impl Machine<'_> {
    /// Lets the op's definition add to an error in its own text, which starts at `offset`.
    #[cold]
    pub fn explained(&mut self, fault: Fault, def: &'static OpDef, offset: u32) -> Fault {
        let is_input = fault.0.as_ref().is_some_and(|error| matches!(error.cause, Cause::Input));
        let Some(hook) = def.hooks.explain_syntax_error.filter(|_| is_input) else { return fault };
        let rest = self.ir.source.text.get(offset as usize..).unwrap_or_default();
        let line = String::from_utf8_lossy(&rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())]);
        let hint = self.call(hook, &[Val::Class(def.class), rewright_ir::abridged(&line).into()]);
        match hint.and_then(|hint| hint.text()) {
            Ok("") => fault,
            Ok(hint) => fault.note(None, hint),
            Err(other) => other,
        }
    }

    /// One item of a field that is a tuple, without making that. None for any other field.
    pub(crate) fn field_item(&self, op: OpId, field: &Field, index: &Val) -> Res<Option<Val>> {
        let ir = self.ir;
        if field.role == Role::Attribute {
            let (slot, attr) = (&ir.def(op).slots[field.index as usize], ir.slot(op, field.index));
            let is_integers = matches!(slot.codec, Codec::Ints(Attr::I64 | Attr::I32)) && slot.codec.accepts(attr);
            return is_integers
                .then(|| position(index, sizes_in(attr).len()).map(|at| sizes_in(attr)[at].into()))
                .transpose();
        }
        let span = ir.span(op, field);
        (field.arity == Arity::Variadic)
            .then(|| position(index, span.len()).map(|at| ir.item(op, field.role, span.start + at)))
            .transpose()
    }

    pub fn get_field(&mut self, op: OpId, field: &Field) -> Res<Val> {
        let ir = self.ir;
        Ok(match field.role {
            Role::Attribute => ir.def(op).slots[field.index as usize].codec.decode(ir.slot(op, field.index)),
            role => field.pack(ir.span(op, field).map(|index| ir.item(op, role, index))),
        })
    }

    pub fn set_field(&mut self, op: OpId, field: &Field, value: &Val) -> Res<()> {
        let (ir, def) = (self.ir, self.ir.def(op));
        match field.role {
            Role::Attribute => {
                let slot = &def.slots[field.index as usize];
                let attr = self.encoded(def, field, value).map_err(|fault| def.misused(fault, Some(field)))?;
                let attr = if attr.is_none() { slot.default } else { attr };
                if !self.allows_placeholders {
                    check_attribute(self, slot, attr).map_err(|fault| def.misused(fault, None))?;
                }
                self.editor.set_slot(ir, op, field.index, attr);
            }
            Role::Operand => {
                let new = self.live_values(value)?;
                field.check_count(new.len())?;
                let mut operands: Vec<ValueId> = ir.operands(op).collect();
                operands.splice(ir.span(op, field), new.iter().copied());
                if let Some(slot) = def.group(Role::Operand).segments {
                    let mut sizes = sizes_in(ir.slot(op, slot)).to_vec();
                    sizes.resize(def.group(Role::Operand).fields.len(), 0);
                    sizes[field.index as usize] = new.len() as i64;
                    self.editor.set_slot(ir, op, slot, Attr::dense_array(Attr::I32, &sizes));
                }
                self.editor.set_operands(ir, op, &operands);
            }
            Role::Successor if ir.op(op).has(rewright_ir::NESTED) => {
                let mut new = Vec::new();
                value.spread(|block| self.live_block(block).map(|block| new.push(block)))?;
                field.check_count(new.len())?;
                let mut blocks: Vec<_> = ir.successors(op).collect();
                blocks.splice(ir.span(op, field), new);
                self.editor.set_successors(ir, op, &blocks);
            }
            role => return usage(format!("the {} '{}' cannot be assigned", role.name(), field.label())),
        }
        Ok(())
    }
}
