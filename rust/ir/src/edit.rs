//! Changes to ops and their operands. An editor belongs to one thread, and tells the driver what it touched.

use super::pool::Pool;
use super::*;
use std::sync::atomic::Ordering::Relaxed;

/// Keeps what it knows of a module right, by hearing of each edit.
pub trait Listener: std::any::Any + Send {
    /// The op was made or changed. With `keeps_meaning` it computes what it did before.
    fn edited(&mut self, op: OpId, keeps_meaning: bool);

    /// Visits the attributes that it holds, so that they are not collected.
    fn attributes(&self, visit: &mut dyn FnMut(Attr));
}

#[derive(Default)]
pub struct Editor {
    ops: Pool,
    pub(super) values: Pool,
    uses: Pool,
    pub(super) blocks: Pool,
    pub(super) regions: Pool,
    pub(super) words: Pool,
    /// Where new ops go: before the op, or at the block's end.
    pub points: Vec<(BlockId, OpId)>,
    pub origin: Origin,
    /// The function of the running rule, to blame for what it erases.
    pub rule: u32,
    /// Whether the three lists below are kept.
    pub listening: bool,
    pub touched: Vec<OpId>,
    pub created: Vec<OpId>,
    pub erased: Vec<OpId>,
    /// Counts edits to anything but `FRESH` ops and what they hold.
    pub changes: u64,
    pub constants: Constants,
    pub listener: Option<Box<dyn Listener>>,
    /// The dominator trees that were asked for, each until the blocks or branches of its region change.
    pub trees: foldhash::HashMap<RegionId, Dominance>,
    /// The classes of the analyses whose code is running.
    pub solving: Vec<u32>,
    /// Analyses follow calls only inside an op that has this many ops around it.
    pub analysis_depth: u32,
    /// Whether the edits now being made leave what every op computes as it is.
    pub keeps_meaning: bool,
}

impl Editor {
    #[inline]
    fn tell(&mut self, op: OpId, keeps_meaning: bool) {
        if let Some(listener) = &mut self.listener {
            listener.edited(op, keeps_meaning);
        }
    }

    #[inline]
    fn touch(&mut self, ir: &Ir, op: OpId) {
        if self.listening && op.is_some() && !ir.op(op).has(QUEUED) {
            self.touched.push(op);
        }
    }

    #[inline]
    pub(super) fn reshaped(&mut self, ir: &Ir, block: BlockId) {
        if !self.trees.is_empty() {
            self.trees.remove(&ir.block(block).region.get());
        }
    }

    /// Forgets all that would not hear of what other threads edit.
    pub fn forget_analyses(&mut self) {
        (self.listener, self.trees) = Default::default();
    }

    /// Sets `analysis_depth`, and returns what it was.
    pub fn confine_analyses(&mut self, depth: u32) -> u32 {
        self.forget_analyses();
        std::mem::replace(&mut self.analysis_depth, depth)
    }

    /// Records that an op was edited in place, which may let it or its users match.
    pub fn modified(&mut self, ir: &Ir, op: OpId) {
        self.tell(op, self.keeps_meaning || ir.op(op).has(FRESH) && ir.op(op).has(NESTED));
        if op.is_none() || ir.op(op).has(FRESH) {
            return;
        }
        self.changes += 1;
        if self.listening && !ir.op(op).has(QUEUED) {
            self.touched.push(op);
            // The bound keeps repeated edits of a much-used op linear.
            for user in ir.results(op).take(64).flat_map(|result| ir.users(result)).take(64) {
                self.touch(ir, user);
            }
        }
    }

    fn signature_changed(&mut self, ir: &Ir, op: OpId) {
        ir.op(op).signature.set(0);
        self.modified(ir, op);
    }

    fn attributes_changed(&mut self, ir: &Ir, op: OpId) {
        self.signature_changed(ir, op);
        if ir.is(op, symbols::NAMED) {
            ir.symbol_added(op);
        }
    }

    #[inline(always)]
    fn link_use(ir: &Ir, use_: UseId, value: ValueId) {
        let (record, head) = (ir.use_(use_), &ir.value(value).first_use);
        let next = head.get();
        record.value.set(value);
        record.previous.set(UseId::NONE);
        record.next.set(next);
        if next.is_some() {
            ir.use_(next).previous.set(use_);
        }
        head.set(use_);
    }

    #[inline]
    fn unlink_use(&mut self, ir: &Ir, use_: UseId) {
        let record = ir.use_(use_);
        let (value, previous, next) = (record.value.get(), record.previous.get(), record.next.get());
        match previous {
            UseId::NONE => ir.value(value).first_use.set(next),
            _ => ir.use_(previous).next.set(next),
        }
        if next.is_some() {
            ir.use_(next).previous.set(previous);
        }
        if !self.listening {
            return;
        }
        // Losing a use matters when none is left, or one.
        let last = ir.only_user(value);
        if last.is_some() || !ir.is_used(value) {
            match ir.definer(value) {
                OpId::NONE => self.touch(ir, ir.owner(ir.block_of(value))),
                definer => self.touch(ir, definer),
            }
            self.touch(ir, last.unwrap_or_default());
        }
    }

    #[inline(always)]
    fn new_uses(&mut self, ir: &Ir, op: OpId, values: impl ExactSizeIterator<Item = ValueId>) -> u32 {
        let first = self.uses.take(&ir.uses, values.len());
        for (use_, value) in (first..).map(UseId).zip(values) {
            ir.use_(use_).owner.set(op);
            Self::link_use(ir, use_, value);
        }
        first
    }

    #[inline(always)]
    pub(super) fn new_value(ir: &Ir, value: ValueId, ty: Attr, owner: u32, index: u32) -> ValueId {
        let record = ir.value(value);
        record.ty.set(ty);
        record.first_use.set(UseId::NONE);
        record.owner.set(owner);
        record.index.set(index);
        value
    }

    /// A value that stands for one not yet defined.
    pub fn placeholder(&mut self, ir: &Ir, ty: Attr) -> ValueId {
        Self::new_value(ir, ValueId(self.values.take(&ir.values, 1)), ty, 0, ARGUMENT)
    }

    #[inline(always)]
    fn new_results(&mut self, ir: &Ir, op: OpId, record: &OpRecord, types: &[Attr]) {
        let first = self.values.take(&ir.values, types.len());
        for (index, &ty) in (0..).zip(types) {
            Self::new_value(ir, ValueId(first + index), ty, op.0, index);
        }
        record.results.set(first);
        record.result_count.set(types.len() as u32);
        record.signature.set(0);
    }

    /// Gives an op, whose results are not used yet, results of these types.
    pub fn set_results(&mut self, ir: &Ir, op: OpId, types: &[Attr]) {
        self.new_results(ir, op, ir.op(op), types);
    }

    pub fn set_type(&mut self, ir: &Ir, value: ValueId, ty: Attr) {
        if ir.ty(value) != ty {
            ir.value(value).ty.set(ty);
            ir.users(value).chain(ir.definer(value).some()).for_each(|op| ir.op(op).signature.set(0));
            self.modified(ir, ir.definer(value).some().unwrap_or(ir.owner(ir.block_of(value))));
        }
    }

    /// Makes an op that is in no block yet.
    pub fn create(&mut self, ir: &Ir, draft: &Draft) -> OpId {
        let op = OpId(self.ops.take(&ir.ops, 1));
        let record = ir.op(op);
        let nested = !draft.regions.is_empty() || !draft.successors.is_empty();
        record.kind.set(draft.kind.class | if nested { NESTED } else { 0 });
        record.attrs.set(draft.attrs);
        record.offset.set(self.origin.offset);
        record.location.set(self.origin.location);
        record.operands.set(self.new_uses(ir, op, draft.operands.iter().copied()));
        record.operand_count.set(draft.operands.len() as u32);
        self.new_results(ir, op, record, &draft.results);
        let header = if nested { 4 } else { 0 };
        let extra = self.words.take(&ir.words, header + draft.slots.len()) + header as u32;
        record.extra.set(extra);
        for (word, slot) in (extra..).zip(&draft.slots) {
            ir.words[word].set(slot.0);
        }
        // Outside a rule, a new terminator may send other values than the one that it replaces.
        self.tell(op, self.listening || !draft.kind.traits.any(Traits::TERMINATOR));
        if self.listening {
            record.mark(FRESH, true);
            self.created.push(op);
        }
        if nested {
            ir.isolated_count.fetch_add(usize::from(draft.kind.traits.any(Traits::ISOLATED)), Relaxed);
            let regions = self.regions.take(&ir.regions, draft.regions.len());
            let labels = self.new_uses(ir, op, draft.successors.iter().map(|&block| ir.block(block).label.get()));
            let runs = [regions, draft.regions.len() as u32, labels, draft.successors.len() as u32];
            (extra - 4..).zip(runs).for_each(|(word, value)| ir.words[word].set(value));
            for (region, &source) in ir.regions(op).zip(&draft.regions) {
                ir.region(region).op.set(op);
                self.take_blocks(ir, region, source, BlockId::NONE);
            }
        }
        op
    }

    /// Puts an op that is in no block before `before`, or at the block's end.
    #[inline]
    pub fn insert(&mut self, ir: &Ir, op: OpId, block: BlockId, before: OpId) {
        let (record, list) = (ir.op(op), ir.block(block));
        let after_link = if before.is_some() { &ir.op(before).previous } else { &list.last };
        let previous = after_link.get();
        after_link.set(op);
        if previous.is_some() { &ir.op(previous).next } else { &list.first }.set(op);
        record.block.set(block);
        record.previous.set(previous);
        record.next.set(before);
        record.order.set(0);
        if before.is_none() {
            self.reshaped(ir, block);
        }
        if record.kind().traits.any(symbols::NAMED) {
            ir.symbol_added(op);
        }
    }

    #[inline]
    pub fn unlink(&mut self, ir: &Ir, op: OpId) {
        let record = ir.op(op);
        if record.block.get().is_none() {
            return;
        }
        let (list, previous, next) = (ir.block(record.block.get()), record.previous.get(), record.next.get());
        if previous.is_some() { &ir.op(previous).next } else { &list.first }.set(next);
        if next.is_some() { &ir.op(next).previous } else { &list.last }.set(previous);
        if next.is_none() {
            self.reshaped(ir, record.block.get());
        }
        record.block.set(BlockId::NONE);
    }

    pub fn move_op(&mut self, ir: &Ir, op: OpId, block: BlockId, before: OpId) {
        if op != before {
            self.unlink(ir, op);
            self.insert(ir, op, block, before);
            self.modified(ir, op);
        }
    }

    #[inline]
    fn relink_use(&mut self, ir: &Ir, use_: UseId, value: ValueId) {
        let record = ir.use_(use_);
        if ir.ty(record.value.get()) != ir.ty(value) {
            ir.op(record.owner.get()).signature.set(0);
        }
        self.unlink_use(ir, use_);
        Self::link_use(ir, use_, value);
    }

    pub fn set_use(&mut self, ir: &Ir, use_: UseId, value: ValueId) {
        if ir.use_(use_).value.get() != value {
            self.relink_use(ir, use_, value);
            self.modified(ir, ir.use_(use_).owner.get());
        }
    }

    /// Exchanges the first two operands, without telling anyone.
    pub fn swap_operands(&mut self, ir: &Ir, op: OpId) {
        // An observer may have edited the op since it was chosen.
        if ir.is_erased(op) || ir.operand_uses(op).len() < 2 {
            return;
        }
        let first = ir.op(op).operands.get();
        let (uses, values) = ([UseId(first), UseId(first + 1)], [ir.operand(op, 0), ir.operand(op, 1)]);
        if values[0] == values[1] {
            return;
        } else if ir.ty(values[0]) != ir.ty(values[1]) {
            ir.op(op).signature.set(0);
        }
        // Each use takes the other's place in its list, so that two exchanges leave no trace.
        let places = uses.map(|use_| (ir.use_(use_).previous.get(), ir.use_(use_).next.get()));
        for (use_, other) in uses.into_iter().zip([1, 0]) {
            let (record, (previous, next)) = (ir.use_(use_), places[other]);
            record.value.set(values[other]);
            record.previous.set(previous);
            record.next.set(next);
            if previous.is_some() { &ir.use_(previous).next } else { &ir.value(values[other]).first_use }.set(use_);
            next.some().into_iter().for_each(|next| ir.use_(next).previous.set(use_));
        }
    }

    pub fn set_operands(&mut self, ir: &Ir, op: OpId, values: &[ValueId]) {
        if values.len() == ir.operand_uses(op).len() {
            return ir.operand_uses(op).zip(values).for_each(|(use_, &value)| self.set_use(ir, use_, value));
        }
        ir.operand_uses(op).for_each(|use_| self.unlink_use(ir, use_));
        ir.op(op).operands.set(self.new_uses(ir, op, values.iter().copied()));
        ir.op(op).operand_count.set(values.len() as u32);
        self.signature_changed(ir, op);
    }

    pub fn set_successors(&mut self, ir: &Ir, op: OpId, blocks: &[BlockId]) {
        ir.successor_uses(op).for_each(|use_| self.unlink_use(ir, use_));
        let first = self.new_uses(ir, op, blocks.iter().map(|&block| ir.block(block).label.get()));
        ir.words[ir.op(op).extra.get() - 2].set(first);
        ir.words[ir.op(op).extra.get() - 1].set(blocks.len() as u32);
        self.reshaped(ir, ir.op(op).block.get());
        self.signature_changed(ir, op);
    }

    pub fn set_slot(&mut self, ir: &Ir, op: OpId, index: u32, value: Attr) {
        if ir.slot(op, index) != value {
            ir.words[ir.op(op).extra.get() + index].set(value.0);
            self.attributes_changed(ir, op);
        }
    }

    /// Sets the dictionary of undeclared attributes.
    pub fn set_attributes(&mut self, ir: &Ir, op: OpId, attrs: Attr) {
        if ir.op(op).attrs.get() != attrs {
            ir.op(op).attrs.set(attrs);
            self.attributes_changed(ir, op);
        }
    }

    /// Makes all users of `old`, other than `except`, use `new`.
    pub fn replace_uses(&mut self, ir: &Ir, old: ValueId, new: ValueId, except: OpId) {
        let mut use_ = ir.value(old).first_use.get();
        while use_.is_some() {
            let record = ir.use_(use_);
            let next = record.next.get();
            if record.owner.get() != except {
                self.set_use(ir, use_, new);
            }
            use_ = next;
        }
    }

    /// Erases an op and all inside it. Nothing outside may use what they define.
    pub fn erase(&mut self, ir: &Ir, op: OpId) {
        self.changes += u64::from(!ir.op(op).has(FRESH));
        if ir.op(op).has(NESTED) {
            for inner in ir.walk(op).collect::<Vec<_>>() {
                self.retire(ir, inner);
            }
        }
        if ir.op(op).kind().traits.any(Traits::WRITES | Traits::UNKNOWN) {
            self.touch(ir, ir.parent(op));
        }
        self.retire(ir, op);
        self.unlink(ir, op);
    }

    #[inline]
    fn retire(&mut self, ir: &Ir, op: OpId) {
        let record = ir.op(op);
        record.mark(ERASED, true);
        record.order.set(self.rule);
        ir.operand_uses(op).for_each(|use_| self.unlink_use(ir, use_));
        if record.has(NESTED) {
            ir.successor_uses(op).for_each(|use_| self.unlink_use(ir, use_));
            ir.regions(op).flat_map(|region| ir.blocks_in(region)).for_each(|block| ir.block(block).flags.set(ERASED));
        }
        if self.listening {
            self.erased.push(op);
        }
    }

    /// Lets new ops have the ids of an erased one, if nothing can still refer to it.
    #[inline]
    pub fn recycle(&mut self, ir: &Ir, op: OpId) {
        let record = ir.op(op);
        // Only invalid IR can still use a result.
        let is_used = || ir.results(op).any(|result| ir.is_used(result));
        if !record.has(PINNED | QUEUED | NESTED) && self.listener.is_none() && !is_used() {
            record.block.set(BlockId::NONE);
            self.ops.give_back(op.0, 1);
            self.values.give_back(record.results.get(), record.result_count.get());
            self.uses.give_back(record.operands.get(), record.operand_count.get());
            self.words.give_back(record.extra.get(), record.kind().slots.len() as u32);
        }
    }
}
