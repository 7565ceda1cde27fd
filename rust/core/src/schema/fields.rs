//! Finds, reads and writes an op's fields.

use super::{Arity, Field, OpDef, Role};
use crate::fault::{Res, usage};
use crate::ir::{Ir, OpId, ValueId};
use crate::vm::{Machine, Val};
use rewright_attrs::{Attr, Data};
use std::ops::Range;

pub fn sizes_in(segments: Attr) -> &'static [i64] {
    if let Data::DenseArray { values, .. } = segments.data() { values } else { &[] }
}

impl OpDef {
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

impl Ir {
    #[inline]
    pub fn count(&self, op: OpId, role: Role) -> usize {
        match role {
            Role::Operand => self.operand_uses(op).len(),
            Role::Result => self.results(op).len(),
            Role::Attribute => self.def(op).slots.len(),
            Role::Region => self.regions(op).len(),
            Role::Successor => self.successor_uses(op).len(),
        }
    }

    #[inline]
    pub fn span(&self, op: OpId, field: &Field) -> Range<usize> {
        self.def(op).span(field, self.count(op, field.role), |slot| self.slot(op, slot))
    }

    /// An operand or a result.
    #[inline]
    pub fn value_at(&self, op: OpId, role: Role, index: usize) -> ValueId {
        if role == Role::Operand { self.operand(op, index as u32) } else { self.result(op, index as u32) }
    }

    pub fn item(&self, op: OpId, role: Role, index: usize) -> Val {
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
                let attr = slot.codec.encode(value)?;
                self.editor.set_slot(ir, op, field.index, if attr.is_none() { slot.default } else { attr });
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
            Role::Successor if ir.op(op).has(crate::ir::NESTED) => {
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
