//! Lists and dicts can hold themselves, or nest deeper than any stack. What descends into them goes through here.

use super::{Map, Seq, Val};
use rewright_ir::{Res, usage};
use std::cell::Cell;

const MAX_DEPTH: u32 = 10_000;

thread_local! {
    /// How deep the descent is, and whether it has met the limit.
    static DESCENT: Cell<(u32, bool)> = const { Cell::new((0, false)) };
}

impl Val {
    #[inline(always)]
    fn is_container(&self) -> bool {
        matches!(self, Val::Seq(_) | Val::Map(_) | Val::Object(_))
    }

    /// Runs one level of a recursion on an item. Past the limit this fails, and so does the rest of the descent.
    #[inline]
    pub fn descend<T>(&self, level: impl FnOnce(&Val) -> T) -> Res<T> {
        if !self.is_container() {
            return Ok(level(self));
        }
        let (depth, has_failed) = DESCENT.get();
        if depth == MAX_DEPTH || (has_failed && depth > 0) {
            DESCENT.set((depth, true));
            return usage("the value holds itself, or is nested too deeply");
        }
        DESCENT.set((depth + 1, false));
        let result = rewright_ir::deep(|| level(self));
        DESCENT.set((depth, DESCENT.get().1));
        Ok(result)
    }
}

impl Drop for Seq {
    #[inline]
    fn drop(&mut self) {
        let items = self.items.get_mut();
        if items.iter().any(Val::is_container) {
            rewright_ir::deep(|| items.clear());
        }
    }
}

impl Drop for Map {
    fn drop(&mut self) {
        rewright_ir::deep(|| self.entries.get_mut().clear());
    }
}
