//! Values that any thread may hold.

use super::slot::copy;
use super::{Opaque, Val};
use num_bigint::BigInt;
use rewright_attrs::Attr;
use std::sync::Arc;

/// A value for which `is_plain` holds.
#[derive(Clone)]
#[repr(transparent)]
pub struct Plain(Val);

// SAFETY: only this file makes one, from a variant that holds no `Rc`.
unsafe impl Send for Plain {}
// SAFETY: as for `Send`; and such a variant has no interior mutability.
unsafe impl Sync for Plain {}

impl Plain {
    pub const NONE: Plain = Plain(Val::None);

    #[inline(always)]
    pub fn get(&self) -> &Val {
        &self.0
    }
}

/// A deep copy of a value that any thread may hold.
#[derive(Clone)]
pub enum Frozen {
    Plain(Plain),
    Big(BigInt),
    Seq(u32, Vec<Frozen>),
    Map(u32, Vec<(Frozen, Frozen)>),
    Object(u32, Vec<Frozen>),
    Opaque(Arc<Box<dyn Opaque>>),
}

impl Frozen {
    #[inline]
    pub fn thaw(&self) -> Val {
        match self {
            Frozen::Plain(plain) => plain.0.clone(),
            Frozen::Big(value) => value.clone().into(),
            Frozen::Opaque(object) => Val::Opaque(object.clone()),
            Frozen::Seq(class, items) => Val::collected(*class, items.iter().map(Frozen::thaw_inner)),
            Frozen::Object(class, fields) => Val::object(*class, fields.iter().map(Frozen::thaw_inner)),
            Frozen::Map(class, entries) => {
                Val::mapping(*class, entries.iter().map(|(k, v)| (k.thaw_inner(), v.thaw_inner())))
            }
        }
    }

    #[inline(always)]
    fn thaw_inner(&self) -> Val {
        if let Frozen::Plain(plain) = self { copy(&plain.0) } else { rewright_ir::deep(|| self.thaw()) }
    }

    /// Keeps the attributes in it from ever being collected.
    pub fn forever(self) -> Frozen {
        self.attributes(&mut |attr| attr.retain());
        self
    }

    pub fn attributes(&self, visit: &mut dyn FnMut(Attr)) {
        match self {
            Frozen::Plain(Plain(Val::Str(attr) | Val::Attr(attr))) => visit(*attr),
            Frozen::Plain(_) | Frozen::Big(_) | Frozen::Opaque(_) => {}
            Frozen::Seq(_, items) | Frozen::Object(_, items) => items.iter().for_each(|item| item.attributes(visit)),
            Frozen::Map(_, entries) => entries.iter().flat_map(|(k, v)| [k, v]).for_each(|item| item.attributes(visit)),
        }
    }
}

impl Val {
    /// What lies past the limit on nesting becomes None.
    pub fn freeze(&self) -> Frozen {
        let inner = |item: &Val| match item.is_plain() {
            true => Frozen::Plain(Plain(copy(item))),
            false => item.descend(Val::freeze).unwrap_or(Frozen::Plain(Plain::NONE)),
        };
        match self {
            Val::Big(value) => Frozen::Big(BigInt::clone(value)),
            Val::WideLane(lane) => Frozen::Big(lane.1.clone()),
            Val::Seq(seq) => Frozen::Seq(seq.class, seq.items.borrow().iter().map(inner).collect()),
            Val::Object(object) => Frozen::Object(object.class, object.items.borrow().iter().map(inner).collect()),
            Val::Map(map) => {
                Frozen::Map(map.class, map.entries.borrow().iter().map(|(k, v)| (inner(k), inner(v))).collect())
            }
            Val::Opaque(object) => Frozen::Opaque(object.clone()),
            plain => Frozen::Plain(Plain(plain.clone())),
        }
    }
}
