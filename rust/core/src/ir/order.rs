//! "Is before" in constant time, from gapped order numbers that are made on demand.

use super::*;

impl Ir {
    fn renumber(&self, block: BlockId) {
        let step = (u32::MAX / 2) / (self.ops_in(block).count() as u32 + 1);
        let step = step.min(1 << 16);
        // The room before the first op is for hoisted constants.
        for (index, op) in (1..).zip(self.ops_in(block)) {
            self.op(op).order.set(u32::MAX / 4 + index * step);
        }
        self.block(block).flags.set(ORDERED);
    }

    /// Numbers a new op, spreading a few that follow if need be. If that is not enough, the numbers are dropped.
    pub(super) fn number_inserted(&self, op: OpId) {
        const STRIDE: u32 = 256;
        let record = self.op(op);
        let (previous, next) = (record.previous.get(), record.next.get());
        let low = self.op(previous).order.get();
        if previous.is_none() && self.op(next).order.get() > STRIDE {
            return record.order.set(self.op(next).order.get() - STRIDE);
        }
        let mut end = next;
        for count in 1..=STRIDE {
            let high = if end.is_some() { self.op(end).order.get() } else { u32::MAX };
            let step = (high.saturating_sub(low) / (count + 1)).min(STRIDE);
            if step >= count {
                let ops = std::iter::successors(Some(op), |&op| Some(self.op(op).next.get()));
                return (1..=count).zip(ops).for_each(|(index, op)| self.op(op).order.set(low + index * step));
            }
            if end.is_none() {
                break;
            }
            end = self.op(end).next.get();
        }
        self.block(record.block.get()).flags.set(0);
    }

    /// Whether `first` comes before `second`, in the block that holds both.
    #[inline]
    pub fn is_before(&self, first: OpId, second: OpId) -> bool {
        let block = self.op(first).block.get();
        if self.block(block).flags.get() & ORDERED == 0 {
            self.renumber(block);
        }
        self.op(first).order.get() < self.op(second).order.get()
    }
}
