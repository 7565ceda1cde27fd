//! What a hook has looked at beyond its op's signature, which decides for which other ops its answer holds.

use super::Machine;
use std::cell::Cell;
use std::ops::BitOr;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Seen(u8);

impl Seen {
    pub const NOTHING: Seen = Seen(0);
    /// Whether two values, names, ops, blocks or regions are the same.
    pub const IDENTITY: Seen = Seen(1);
    /// The constant that a value is.
    pub const LITERAL: Seen = Seen(2);
    /// The arguments or terminators of regions.
    pub const INTERFACE: Seen = Seen(4);
    /// Anything else.
    pub const CONTEXT: Seen = Seen(8);

    pub fn is_within(self, allowed: Seen) -> bool {
        self.0 & !allowed.0 == 0
    }

    /// For code that has no machine at hand.
    pub(super) fn note(self) {
        NOTED.set(NOTED.get() | self);
    }
}

impl BitOr for Seen {
    type Output = Seen;

    #[inline(always)]
    fn bitor(self, other: Seen) -> Seen {
        Seen(self.0 | other.0)
    }
}

thread_local! {
    static NOTED: Cell<Seen> = const { Cell::new(Seen::NOTHING) };
}

impl Machine<'_> {
    /// Starts to note what is looked at. Returns what `end_watch` needs, so that watches can nest.
    #[inline]
    pub fn watch(&mut self) -> Seen {
        std::mem::take(&mut self.seen) | NOTED.take()
    }

    /// What was looked at since `watch` gave `earlier`.
    #[inline]
    pub fn end_watch(&mut self, earlier: Seen) -> Seen {
        let seen = self.seen | NOTED.get();
        self.seen = seen | earlier;
        seen
    }

    #[inline(always)]
    pub fn see(&mut self, more: Seen) {
        self.seen = self.seen | more;
    }
}
