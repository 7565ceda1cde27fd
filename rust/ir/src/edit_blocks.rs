//! Changes to regions, blocks and their arguments.

use super::*;

impl Editor {
    /// A region of no op, whose blocks an op will take.
    pub fn new_region(&mut self, ir: &Ir) -> RegionId {
        RegionId(self.regions.take(&ir.regions, 1))
    }

    /// A block that is in no region yet.
    pub fn new_block(&mut self, ir: &Ir) -> BlockId {
        let block = BlockId(self.blocks.take(&ir.blocks, 1));
        let label = ValueId(self.values.take(&ir.values, 1));
        ir.block(block).label.set(Self::new_value(ir, label, Attr::NONE, block.0, ARGUMENT));
        block
    }

    /// Puts a block behind `after`, or at the region's end.
    pub fn insert_block(&mut self, ir: &Ir, block: BlockId, region: RegionId, after: BlockId) {
        let (record, list) = (ir.block(block), ir.region(region));
        let previous = after.some().unwrap_or(list.last.get());
        let link = if previous.is_some() { &ir.block(previous).next } else { &list.first };
        let next = link.get();
        link.set(block);
        if next.is_some() { &ir.block(next).previous } else { &list.last }.set(block);
        record.region.set(region);
        record.previous.set(previous);
        record.next.set(next);
        self.reshaped(ir, block);
        self.modified(ir, list.op.get());
    }

    pub fn add_block(&mut self, ir: &Ir, region: RegionId) -> BlockId {
        let block = self.new_block(ir);
        self.insert_block(ir, block, region, BlockId::NONE);
        block
    }

    fn unlink_block(&mut self, ir: &Ir, block: BlockId) {
        let record = ir.block(block);
        let (list, previous, next) = (ir.region(record.region.get()), record.previous.get(), record.next.get());
        if previous.is_some() { &ir.block(previous).next } else { &list.first }.set(next);
        if next.is_some() { &ir.block(next).previous } else { &list.last }.set(previous);
        self.reshaped(ir, block);
        self.modified(ir, list.op.get());
    }

    pub fn take_blocks(&mut self, ir: &Ir, region: RegionId, source: RegionId, mut after: BlockId) {
        while let Some(block) = ir.region(source).first.get().some() {
            self.unlink_block(ir, block);
            self.insert_block(ir, block, region, after);
            if ir.is(ir.owner(block), Traits::SYMBOL_TABLE | Traits::UNREGISTERED) {
                ir.symbols.forget_table(ir.owner(block));
            }
            after = block;
        }
    }

    /// Erases a block and its ops. Nothing that stays may use it, or what it defines.
    pub fn erase_block(&mut self, ir: &Ir, block: BlockId) {
        while let Some(op) = ir.block(block).last.get().some() {
            self.erase(ir, op);
        }
        self.unlink_block(ir, block);
        ir.block(block).flags.set(ERASED);
    }

    pub fn add_argument(&mut self, ir: &Ir, block: BlockId, ty: Attr) -> ValueId {
        let record = ir.block(block);
        let (old, count) = (record.arguments.get(), record.argument_count.get());
        if count == record.capacity.get() {
            let capacity = (2 * count).max(2);
            let new = self.words.take(&ir.words, 2 * capacity as usize);
            for index in 0..count {
                ir.words[new + index].set(ir.words[old + index].get());
                ir.words[new + capacity + index].set(ir.words[old + count + index].get());
            }
            record.arguments.set(new);
            record.capacity.set(capacity);
        }
        let argument = Self::new_value(ir, ValueId(self.values.take(&ir.values, 1)), ty, block.0, ARGUMENT | count);
        ir.words[record.arguments.get() + count].set(argument.0);
        record.argument_count.set(count + 1);
        ir.argument_location(argument).set(0);
        self.modified(ir, ir.owner(block));
        argument
    }

    /// Takes one pass for any number of a block's arguments.
    pub fn erase_arguments(&mut self, ir: &Ir, block: BlockId, gone: &[ValueId]) {
        let Some(start) = gone.iter().map(|&argument| ir.value(argument).position()).min() else { return };
        gone.iter().for_each(|&argument| ir.value(argument).owner.set(0));
        let record = ir.block(block);
        let (first, capacity) = (record.arguments.get(), record.capacity.get());
        let mut kept = start;
        for index in start..record.argument_count.get() {
            let argument = ValueId(ir.words[first + index].get());
            if ir.value(argument).owner.get() != 0 {
                ir.words[first + kept].set(argument.0);
                ir.words[first + capacity + kept].set(ir.words[first + capacity + index].get());
                ir.value(argument).index.set(ARGUMENT | kept);
                kept += 1;
            }
        }
        record.argument_count.set(kept);
        self.modified(ir, ir.owner(block));
    }
}
