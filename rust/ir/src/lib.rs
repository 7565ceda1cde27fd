//! The IR: flat tables of records that refer to each other by 32-bit ids.
//!
//! Every field is a relaxed atomic, which costs what a plain one does. Threads can so share one `&Ir` and
//! edit different isolated ops, and a mistake in that division cannot corrupt memory.

mod absorb;
mod constants;
mod copy;
mod diagnostic;
mod dominance;
mod draft;
mod edit;
mod edit_blocks;
mod effects;
mod fault;
mod kinds;
mod order;
mod pool;
mod records;
mod signature;
mod symbols;

pub use constants::Constants;
pub use copy::Mapping;
pub use diagnostic::{Diagnostic, Place, Severity, abridged, printable};
pub use dominance::{Dominance, immediate_dominators};
pub use draft::{Draft, Origin};
pub use edit::{Editor, Listener};
pub use effects::Effects;
pub use fault::{Cause, Error, Fault, Frame, Res, invalid, usage};
pub use kinds::*;
pub use records::*;
pub use rewright_attrs::deep;
pub use signature::{Memo, Signatures, caches_are_on, set_caches, set_caches_from_environment};

use parking_lot::Mutex;
use rewright_attrs::table::Table;
use rewright_attrs::{Attr, Data, Source};
use std::iter::successors;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

/// How deep regions may nest, beside the module and a function.
pub const MAX_NESTING: usize = 4096 + 2;
/// The most ops, values or operands of a module. A table holds over twice that, which leaves room for one more step.
const MAX_ENTRIES: u32 = 100_000_000;

pub struct Ir {
    ops: Box<Table<OpRecord>>,
    values: Box<Table<ValueRecord>>,
    uses: Box<Table<UseRecord>>,
    blocks: Box<Table<BlockRecord>>,
    regions: Box<Table<RegionRecord>>,
    words: Box<Table<Cell<u32>>>,
    symbols: symbols::Symbols,
    pub signatures: Mutex<Signatures>,
    /// What a room above has learned of this module, kept for its next call.
    pub notes: Mutex<Vec<Box<dyn std::any::Any + Send>>>,
    /// How many isolated ops were ever made, so that a search for them can stop.
    pub isolated_count: AtomicUsize,
    pub source: Arc<Source>,
    /// Sections of the file's metadata that are not ours, to be written back.
    pub other_resources: Mutex<String>,
    /// Whether ops are written in their later spelling. The reader sets it when it meets one.
    pub has_later_spelling: AtomicBool,
    /// Whether the reader had to put a module around the ops of the text.
    pub has_implicit_module: AtomicBool,
    pub remarks: Mutex<Vec<(u32, String)>>,
    /// The editor of whoever holds the module, between calls.
    pub parked: Mutex<Option<Box<Editor>>>,
    /// The host's thread that is working on the module, or 0.
    pub holder: AtomicU64,
    pub cancelled: AtomicBool,
    /// Why the work was cancelled.
    pub interruption: Mutex<Option<Fault>>,
}

/// A run of consecutive ids.
pub fn run<T: Id>(first: u32, count: u32) -> impl ExactSizeIterator<Item = T> + DoubleEndedIterator + Clone {
    (first..first + count).map(T::from_raw)
}

impl Ir {
    pub fn new(source: Arc<Source>) -> Arc<Ir> {
        Arc::new(Ir {
            ops: Table::boxed(),
            values: Table::boxed(),
            uses: Table::boxed(),
            blocks: Table::boxed(),
            regions: Table::boxed(),
            words: Table::boxed(),
            symbols: Default::default(),
            signatures: Mutex::default(),
            notes: Mutex::default(),
            isolated_count: AtomicUsize::new(0),
            source,
            other_resources: Mutex::default(),
            has_later_spelling: AtomicBool::new(false),
            has_implicit_module: AtomicBool::new(false),
            remarks: Mutex::default(),
            parked: Mutex::default(),
            holder: AtomicU64::new(0),
            cancelled: AtomicBool::new(false),
            interruption: Mutex::default(),
        })
    }

    #[inline(always)]
    pub fn op(&self, op: OpId) -> &OpRecord {
        &self.ops[op.0]
    }

    #[inline(always)]
    pub fn value(&self, value: ValueId) -> &ValueRecord {
        &self.values[value.0]
    }

    #[inline(always)]
    pub fn use_(&self, use_: UseId) -> &UseRecord {
        &self.uses[use_.0]
    }

    #[inline(always)]
    pub fn block(&self, block: BlockId) -> &BlockRecord {
        &self.blocks[block.0]
    }

    #[inline(always)]
    pub fn region(&self, region: RegionId) -> &RegionRecord {
        &self.regions[region.0]
    }

    /// An upper bound on the number of ops.
    pub fn op_count(&self) -> u32 {
        self.ops.end()
    }

    /// Refuses to go on if the module, with `more` entries, is past its limit.
    pub fn check_room(&self, more: usize) -> Res<()> {
        let most = self.ops.end().max(self.values.end()).max(self.uses.end()).max(self.words.end());
        if most.max(self.blocks.end()).max(self.regions.end()) as usize + more > MAX_ENTRIES as usize {
            return invalid(format!("the module is past the limit of {MAX_ENTRIES} ops, values or operands"));
        }
        Ok(())
    }

    /// One past the highest value id, for side tables.
    pub fn value_count(&self) -> u32 {
        self.values.end()
    }

    #[inline(always)]
    pub fn kind(&self, op: OpId) -> &'static OpKind {
        self.op(op).kind()
    }

    pub fn name(&self, op: OpId) -> &'static str {
        match self.is(op, Traits::UNREGISTERED) {
            true => self.slot(op, NAME_SLOT).as_str().unwrap_or_default(),
            false => &self.kind(op).name,
        }
    }

    #[inline]
    pub fn is(&self, op: OpId, traits: Traits) -> bool {
        Traits::of_class(self.op(op).class()).any(traits)
    }

    #[inline]
    pub fn is_erased(&self, op: OpId) -> bool {
        self.op(op).has(ERASED)
    }

    #[inline(always)]
    pub fn operand(&self, op: OpId, index: u32) -> ValueId {
        self.uses[self.op(op).operands.get() + index].value.get()
    }

    #[inline]
    pub fn operands(&self, op: OpId) -> impl ExactSizeIterator<Item = ValueId> + Clone + '_ {
        self.operand_uses(op).map(|use_| self.use_(use_).value.get())
    }

    #[inline]
    pub fn operand_uses(&self, op: OpId) -> impl ExactSizeIterator<Item = UseId> + Clone + use<> {
        let record = self.op(op);
        run(record.operands.get(), record.operand_count.get())
    }

    #[inline]
    pub fn results(&self, op: OpId) -> impl ExactSizeIterator<Item = ValueId> + Clone + use<> {
        let record = self.op(op);
        run(record.results.get(), record.result_count.get())
    }

    #[inline]
    pub fn result(&self, op: OpId, index: u32) -> ValueId {
        ValueId(self.op(op).results.get() + index)
    }

    /// A declared attribute, by its position in the definition.
    #[inline]
    pub fn slot(&self, op: OpId, index: u32) -> Attr {
        Attr(self.words[self.op(op).extra.get() + index].get())
    }

    #[inline]
    pub fn slots(&self, op: OpId) -> impl ExactSizeIterator<Item = Attr> + '_ {
        let record = self.op(op);
        run(record.extra.get(), record.kind().slots.len() as u32).map(|word: u32| Attr(self.words[word].get()))
    }

    /// An attribute by name, declared or not.
    pub fn attribute(&self, op: OpId, name: Attr) -> Attr {
        if let Some(slot) = self.kind(op).slot_named(name) {
            return self.slot(op, slot);
        }
        let properties = if self.is(op, Traits::UNREGISTERED) { self.slot(op, PROPERTIES_SLOT).entries() } else { &[] };
        let mut entries = properties.iter().chain(self.op(op).attrs.get().entries());
        entries.find(|entry| entry.0 == name).map_or(Attr::NONE, |entry| entry.1)
    }

    /// The runs of regions and successors lie in the four words before the slots.
    #[inline]
    fn nested_run(&self, op: OpId, back: u32) -> (u32, u32) {
        let record = self.op(op);
        if !record.has(NESTED) {
            return (0, 0);
        }
        let at = record.extra.get() - back;
        (self.words[at].get(), self.words[at + 1].get())
    }

    #[inline]
    pub fn regions(&self, op: OpId) -> impl ExactSizeIterator<Item = RegionId> + Clone + use<> {
        let (first, count) = self.nested_run(op, 4);
        run(first, count)
    }

    pub fn successor_uses(&self, op: OpId) -> impl ExactSizeIterator<Item = UseId> + use<> {
        let (first, count) = self.nested_run(op, 2);
        run(first, count)
    }

    pub fn successors(&self, op: OpId) -> impl ExactSizeIterator<Item = BlockId> + '_ {
        self.successor_uses(op).map(|use_| BlockId(self.value(self.use_(use_).value.get()).owner.get()))
    }

    #[inline(always)]
    pub fn ty(&self, value: ValueId) -> Attr {
        self.value(value).ty.get()
    }

    /// The op that defines the value, or none for an argument.
    #[inline(always)]
    pub fn definer(&self, value: ValueId) -> OpId {
        let record = self.value(value);
        if record.index.get() & ARGUMENT == 0 { OpId(record.owner.get()) } else { OpId::NONE }
    }

    #[inline]
    pub fn block_of(&self, value: ValueId) -> BlockId {
        match self.definer(value) {
            OpId::NONE => BlockId(self.value(value).owner.get()),
            op => self.op(op).block.get(),
        }
    }

    /// The attribute of the constant op that defines the value, or none.
    #[inline]
    pub fn literal(&self, value: ValueId) -> Attr {
        let op = self.definer(value);
        if op.is_some() && self.is(op, Traits::CONSTANT) { self.slot(op, 0) } else { Attr::NONE }
    }

    #[inline]
    pub fn uses(&self, value: ValueId) -> impl Iterator<Item = UseId> + '_ {
        successors(self.value(value).first_use.get().some(), |&use_| self.use_(use_).next.get().some())
    }

    #[inline]
    pub fn users(&self, value: ValueId) -> impl Iterator<Item = OpId> + '_ {
        self.uses(value).map(|use_| self.use_(use_).owner.get())
    }

    #[inline]
    pub fn is_used(&self, value: ValueId) -> bool {
        self.value(value).first_use.get().is_some()
    }

    /// The user, if there is exactly one use.
    #[inline]
    pub fn only_user(&self, value: ValueId) -> Option<OpId> {
        let first = self.use_(self.value(value).first_use.get().some()?);
        first.next.get().is_none().then(|| first.owner.get())
    }

    pub fn argument(&self, block: BlockId, index: u32) -> Option<ValueId> {
        let record = self.block(block);
        (index < record.argument_count.get()).then(|| ValueId(self.words[record.arguments.get() + index].get()))
    }

    pub fn arguments(&self, block: BlockId) -> impl ExactSizeIterator<Item = ValueId> + Clone + '_ {
        let record = self.block(block);
        run(record.arguments.get(), record.argument_count.get()).map(|word: u32| ValueId(self.words[word].get()))
    }

    #[inline]
    pub fn ops_in(&self, block: BlockId) -> impl Iterator<Item = OpId> + '_ {
        successors(self.block(block).first.get().some(), |&op| self.op(op).next.get().some())
    }

    #[inline]
    pub fn blocks_in(&self, region: RegionId) -> impl Iterator<Item = BlockId> + '_ {
        successors(self.region(region).first.get().some(), |&block| self.block(block).next.get().some())
    }

    #[inline]
    pub fn owner(&self, block: BlockId) -> OpId {
        self.region(self.block(block).region.get()).op.get()
    }

    #[inline]
    pub fn parent(&self, op: OpId) -> OpId {
        self.owner(self.op(op).block.get())
    }

    /// The op itself, then each op around it.
    pub fn ancestors(&self, op: OpId) -> impl Iterator<Item = OpId> + '_ {
        successors(op.some(), |&op| self.parent(op).some())
    }

    /// The first op at or after `block`, in its region or a later one of the same op.
    fn first_from(&self, mut region: RegionId, mut block: BlockId) -> OpId {
        loop {
            while block.is_some() {
                match self.block(block).first.get() {
                    OpId::NONE => block = self.block(block).next.get(),
                    op => return op,
                }
            }
            let (first, count) = self.nested_run(self.region(region).op.get(), 4);
            region.0 += 1;
            if region.0 >= first + count {
                return OpId::NONE;
            }
            block = self.region(region).first.get();
        }
    }

    #[inline]
    fn first_inside(&self, op: OpId) -> OpId {
        self.regions(op).next().map_or(OpId::NONE, |region| self.first_from(region, self.region(region).first.get()))
    }

    /// The ops inside `root` in the order of the text, looking into those for which `enter` holds.
    #[inline]
    pub fn walk_where(&self, root: OpId, enter: impl Fn(OpId) -> bool) -> impl Iterator<Item = OpId> {
        successors(self.first_inside(root).some(), move |&(mut op)| {
            if self.op(op).has(NESTED)
                && enter(op)
                && let Some(first) = self.first_inside(op).some()
            {
                return Some(first);
            }
            while op != root && op.is_some() {
                if let Some(next) = self.op(op).next.get().some() {
                    return Some(next);
                }
                let block = self.block(self.op(op).block.get());
                if let Some(next) = self.first_from(block.region.get(), block.next.get()).some() {
                    return Some(next);
                }
                op = self.parent(op);
            }
            None
        })
    }

    pub fn walk(&self, root: OpId) -> impl Iterator<Item = OpId> + '_ {
        self.walk_where(root, |_| true)
    }

    /// The ops inside `root`, but not those inside isolated ops there.
    #[inline]
    pub fn walk_unit(&self, root: OpId) -> impl Iterator<Item = OpId> + '_ {
        self.walk_where(root, |op| !self.is(op, Traits::ISOLATED))
    }

    /// A location as written, or else the place in the source.
    pub fn location(&self, origin: Origin) -> Attr {
        if origin.location.is_some() {
            return origin.location;
        }
        if origin.offset as usize >= self.source.text.len() || self.source.is_bytecode() {
            return Attr::UNKNOWN_LOC;
        }
        let (line, column) = self.source.line_column(origin.offset as usize);
        Attr::new(Data::FileLoc { file: Attr::string(&self.source.name), line, column, end: None })
    }

    pub fn origin(&self, op: OpId) -> Origin {
        self.op(op).origin()
    }

    /// An argument's location is the word that lies one capacity after it.
    pub fn argument_location(&self, argument: ValueId) -> &Cell<u32> {
        let block = self.block(self.block_of(argument));
        &self.words[block.arguments.get() + block.capacity.get() + self.value(argument).position()]
    }

    /// Every attribute and type that the module may refer to, and perhaps more.
    pub fn attributes_in_use(&self, keep: &mut dyn FnMut(Attr)) {
        (1..self.values.end()).for_each(|value| keep(self.values[value].ty.get()));
        (1..self.words.end()).for_each(|word| keep(Attr(self.words[word].get())));
        for op in run(1, self.ops.end() - 1) {
            keep(self.op(op).attrs.get());
            keep(self.op(op).location.get());
        }
        self.parked.lock().iter().flat_map(|editor| &editor.listener).for_each(|listener| listener.attributes(keep));
        self.symbols.forget();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_module_past_its_limit_is_refused() {
        let ir = Ir::new(Source::new("", "", 1));
        assert!(ir.check_room(1000).is_ok());
        ir.words.grow(MAX_ENTRIES - 100);
        assert!(ir.check_room(10).is_ok());
        assert!(ir.check_room(1000).is_err());
    }
}
