//! Equality and hashing of the VM's values, as Python has them.

use super::{Seen, Val, builtin};
use rewright_attrs::Attr;
use rewright_ir::{BlockId, OpId, RegionId, ValueId};
use std::hash::{Hash, Hasher};
use std::rc::Rc;
use std::sync::Arc;

/// Python's `==`.
impl PartialEq for Val {
    #[inline]
    fn eq(&self, other: &Val) -> bool {
        match (self, other) {
            (Val::Int(a), Val::Int(b)) => a == b,
            (Val::Value(a), Val::Value(b)) => {
                Seen::IDENTITY.note();
                a == b
            }
            (Val::Attr(a), Val::Attr(b)) | (Val::Str(a), Val::Str(b)) => a == b,
            _ => self.eq_rare(other),
        }
    }
}

impl Eq for Val {}

impl Val {
    /// Python's `is`.
    #[inline]
    pub fn is(&self, other: &Val) -> bool {
        match (self, other) {
            (_, Val::None) => self.is_none(),
            (Val::Seq(a), Val::Seq(b)) => Rc::ptr_eq(a, b),
            (Val::Map(a), Val::Map(b)) => Rc::ptr_eq(a, b),
            _ => std::mem::discriminant(self) == std::mem::discriminant(other) && self == other,
        }
    }

    fn eq_rare(&self, other: &Val) -> bool {
        let same = |a: &Val, b: &Val| a.descend(|a| a == b).unwrap_or(false);
        match (self, other) {
            (Val::None, Val::None) => true,
            (Val::Op(OpId(a)), Val::Op(OpId(b)))
            | (Val::Block(BlockId(a)), Val::Block(BlockId(b)))
            | (Val::Region(RegionId(a)), Val::Region(RegionId(b))) => {
                Seen::IDENTITY.note();
                a == b
            }
            (Val::Name(a, _), Val::Name(b, _)) => {
                Seen::IDENTITY.note();
                a == b
            }
            (Val::Function(a), Val::Function(b)) => a.id == b.id,
            (Val::Class(a), Val::Class(b)) => a.id == b.id,
            (Val::Big(a), Val::Big(b)) => a == b,
            (Val::Bool(a), Val::Bool(b)) => a == b,
            (Val::Bool(a), Val::Int(b)) | (Val::Int(b), Val::Bool(a)) => i64::from(*a) == *b,
            (Val::Float(a), b @ (Val::Float(_) | Val::Int(_) | Val::Bool(_) | Val::Big(_)))
            | (b @ (Val::Int(_) | Val::Bool(_) | Val::Big(_)), Val::Float(a)) => b.float().is_ok_and(|b| *a == b),
            (Val::Seq(a), Val::Seq(b)) => {
                let (left, right) = (a.items.borrow(), b.items.borrow());
                (a.class == builtin::LIST) == (b.class == builtin::LIST)
                    && left.len() == right.len()
                    && (Rc::ptr_eq(a, b) || left.iter().zip(right.iter()).all(|(a, b)| same(a, b)))
            }
            (Val::Map(a), Val::Map(b)) if Rc::ptr_eq(a, b) => true,
            (Val::Map(a), Val::Map(b)) => {
                // One that is being changed is a key of itself.
                let (Ok(left), Ok(right)) = (a.entries.try_borrow(), b.entries.try_borrow()) else { return false };
                let is_in_right = |(key, value): (&Val, &Val)| {
                    key.descend(|key| right.get(key)).is_ok_and(|other| other.is_some_and(|other| same(value, other)))
                };
                a.class == b.class && left.len() == right.len() && left.iter().all(is_in_right)
            }
            (Val::Opaque(a), Val::Opaque(b)) => Arc::ptr_eq(a, b) || a.equals(&***b),
            _ => false,
        }
    }
}

impl Hash for Val {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Val::Bool(value) => state.write_i64(i64::from(*value)),
            Val::Int(value) => state.write_i64(*value),
            Val::Float(value) if value.fract() == 0.0 => state.write_i64(*value as i64),
            Val::Float(value) => state.write_u64(value.to_bits()),
            Val::Str(Attr(id)) | Val::Attr(Attr(id)) => state.write_u32(*id),
            Val::Op(OpId(id))
            | Val::Block(BlockId(id))
            | Val::Region(RegionId(id))
            | Val::Value(ValueId(id))
            | Val::Name(Attr(id), _) => {
                Seen::IDENTITY.note();
                state.write_u32(*id)
            }

            Val::Class(class) => state.write_u32(class.id),
            Val::Big(value) => value.hash(state),
            Val::Seq(seq) => seq.items.borrow().iter().for_each(|item| drop(item.descend(|item| item.hash(state)))),
            Val::Map(map) => state.write_usize(map.entries.try_borrow().map_or(0, |entries| entries.len())),
            _ => {}
        }
    }
}
