//! Hands out runs of ids from a private range, so that threads seldom meet.

use rewright_attrs::table::{Table, Zeroed};
use std::ops::Range;

#[derive(Default)]
pub(super) struct Pool {
    fresh: Range<u32>,
    /// Runs that were given back, by length.
    free: [Vec<u32>; 4],
}

impl Pool {
    #[inline(always)]
    pub fn take<T: Zeroed>(&mut self, table: &Table<T>, count: usize) -> u32 {
        if let Some(first) = self.free.get_mut(count).and_then(Vec::pop) {
            return first;
        }
        let count = count as u32;
        if self.fresh.end - self.fresh.start < count {
            self.refill(table, count.max(512));
        }
        self.fresh.start += count;
        self.fresh.start - count
    }

    #[cold]
    fn refill<T: Zeroed>(&mut self, table: &Table<T>, size: u32) {
        let first = table.grow(size);
        self.fresh = first..first + size;
    }

    #[inline(always)]
    pub fn give_back(&mut self, first: u32, count: u32) {
        if (1..self.free.len() as u32).contains(&count) {
            self.free[count as usize].push(first);
        }
    }
}
