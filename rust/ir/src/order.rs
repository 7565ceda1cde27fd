//! "Is before" in amortized logarithmic time, from gapped order numbers that are made on demand.

use super::*;

impl Ir {
    /// Whether `first` comes before `second`, in the block that holds both.
    #[inline(always)]
    pub fn is_before(&self, first: OpId, second: OpId) -> bool {
        let (a, b) = (&self.op(first).order, &self.op(second).order);
        if a.get() == 0 || b.get() == 0 {
            self.number_around(first);
            self.number_around(second);
        }
        a.get() < b.get()
    }

    /// After this, threads can ask about the block's order without writing to it.
    pub fn number_block(&self, block: BlockId) {
        self.ops_in(block).for_each(|op| self.number_around(op));
    }

    /// Spreads numbers evenly over the unnumbered ops at `op`, and as many neighbours as it takes to find room.
    #[inline(never)]
    fn number_around(&self, op: OpId) {
        let order = |op: OpId| u64::from(self.op(op).order.get());
        if op.is_none() || order(op) != 0 {
            return;
        }
        // The ops between `below` and `above` get new numbers.
        let (mut first, mut count, mut wanted) = (op, 1u64, 0);
        let (mut below, mut above) = (self.op(op).previous.get(), self.op(op).next.get());
        let (low, step) = loop {
            let goes_on = |op: OpId, taken: u64| op.is_some() && (taken < wanted || order(op) == 0);
            let start = count;
            while goes_on(below, count - start) {
                (first, below, count) = (below, self.op(below).previous.get(), count + 1);
            }
            let start = count;
            while goes_on(above, count - start) {
                (above, count) = (self.op(above).next.get(), count + 1);
            }
            let (low, high) = (order(below), if above.is_some() { order(above) } else { 1 << 32 });
            let step = high.saturating_sub(low) / (count + 1);
            // A longer run must come out sparser, so that the work pays for many insertions into it.
            if step > count || step as f64 >= (count as f64).powf(0.3) || (below.is_none() && above.is_none()) {
                break (low, step);
            }
            wanted = count.div_ceil(2);
        };
        let ops = successors(Some(self.op(first)), |record| Some(self.op(record.next.get())));
        (1..=count).zip(ops).for_each(|(index, record)| record.order.set((low + index * step) as u32));
    }
}
