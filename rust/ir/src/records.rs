//! Ids, and the records that they name. Id 0 is "none", and names a record of zeros.

use super::Origin;
use crate::OpKind;
use rewright_attrs::Attr;
use rewright_attrs::table::Zeroed;
use std::marker::PhantomData;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

pub trait Id: Copy + Sync {
    fn from_raw(raw: u32) -> Self;
    fn raw(self) -> u32;
}

impl Id for u32 {
    #[inline(always)]
    fn from_raw(raw: u32) -> u32 {
        raw
    }
    #[inline(always)]
    fn raw(self) -> u32 {
        self
    }
}

impl Id for Attr {
    #[inline(always)]
    fn from_raw(raw: u32) -> Attr {
        Attr(raw)
    }
    #[inline(always)]
    fn raw(self) -> u32 {
        self.0
    }
}

macro_rules! ids {
    ($($name:ident)*) => {$(
        #[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Debug)]
        pub struct $name(pub u32);

        impl $name {
            pub const NONE: $name = $name(0);

            #[inline(always)]
            pub fn is_none(self) -> bool {
                self.0 == 0
            }

            #[inline(always)]
            pub fn is_some(self) -> bool {
                self.0 != 0
            }

            #[inline(always)]
            pub fn some(self) -> Option<$name> {
                self.is_some().then_some(self)
            }
        }

        impl Id for $name {
            #[inline(always)]
            fn from_raw(raw: u32) -> $name {
                $name(raw)
            }

            #[inline(always)]
            fn raw(self) -> u32 {
                self.0
            }
        }
    )*};
}
ids!(OpId ValueId UseId BlockId RegionId);

pub struct Cell<T>(AtomicU32, PhantomData<T>);

impl<T: Id> Cell<T> {
    #[inline(always)]
    pub fn get(&self) -> T {
        T::from_raw(self.0.load(Relaxed))
    }

    #[inline(always)]
    pub fn set(&self, value: T) {
        self.0.store(value.raw(), Relaxed);
    }
}

// SAFETY: an integer.
unsafe impl Zeroed for Cell<u32> {}

macro_rules! records {
    ($($name:ident { $($(#[$doc:meta])* $field:ident: $type:ty,)* })*) => {$(
        pub struct $name {
            $($(#[$doc])* pub $field: Cell<$type>,)*
        }

        // SAFETY: every field is an integer.
        unsafe impl Zeroed for $name {}
    )*};
}

records! {
    OpRecord {
        /// The class of its definition, under the flags.
        kind: u32,
        block: BlockId,
        previous: OpId,
        next: OpId,
        /// Grows along a block, or is 0 until it is needed. In an erased op, the function that erased it.
        order: u32,
        results: u32,
        result_count: u32,
        operands: u32,
        operand_count: u32,
        /// The word that holds the first declared attribute.
        extra: u32,
        /// The dictionary of undeclared attributes, or none.
        attrs: Attr,
        offset: u32,
        location: Attr,
        /// The number of its signature, or 0 until it is needed.
        signature: u32,
    }
    ValueRecord {
        ty: Attr,
        first_use: UseId,
        /// An op, or with `ARGUMENT` in the index, a block. Zero once the value is gone.
        owner: u32,
        index: u32,
    }
    UseRecord {
        value: ValueId,
        owner: OpId,
        previous: UseId,
        next: UseId,
    }
    BlockRecord {
        region: RegionId,
        previous: BlockId,
        next: BlockId,
        first: OpId,
        last: OpId,
        arguments: u32,
        argument_count: u32,
        capacity: u32,
        /// A value without a type, whose uses are the branches to this block.
        label: ValueId,
        flags: u32,
    }
    RegionRecord {
        op: OpId,
        first: BlockId,
        last: BlockId,
    }
}

pub const CLASS_BITS: u32 = 20;
/// An op or block that is gone.
pub const ERASED: u32 = 1 << 20;
/// An op with regions or successors.
pub const NESTED: u32 = 1 << 21;
/// An op on the driver's worklist.
pub const QUEUED: u32 = 1 << 22;
/// An op that the host has seen, whose ids are therefore never used again.
pub const PINNED: u32 = 1 << 23;
/// An op that the running rule has built.
pub const FRESH: u32 = 1 << 24;
/// A constant op that the driver shares.
pub const SHARED: u32 = 1 << 25;
pub const ARGUMENT: u32 = 1 << 31;

impl OpRecord {
    #[inline(always)]
    pub fn class(&self) -> u32 {
        self.kind.get() & ((1 << CLASS_BITS) - 1)
    }

    #[inline(always)]
    pub fn kind(&self) -> &'static OpKind {
        OpKind::of_class(self.class())
    }

    #[inline(always)]
    pub fn origin(&self) -> Origin {
        Origin { offset: self.offset.get(), location: self.location.get() }
    }

    #[inline(always)]
    pub fn has(&self, flags: u32) -> bool {
        self.kind.get() & flags != 0
    }

    #[inline(always)]
    pub fn mark(&self, flag: u32, on: bool) {
        self.kind.set(if on { self.kind.get() | flag } else { self.kind.get() & !flag });
    }
}

impl ValueRecord {
    pub fn position(&self) -> u32 {
        self.index.get() & !ARGUMENT
    }
}
