//! One op for each constant of a function, at its start.

use crate::{BlockId, Draft, Editor, Ir, OpId, SHARED, Traits};
use foldhash::HashMap;
use rewright_attrs::Attr;

#[derive(Default)]
pub struct Constants {
    /// The op whose constants are shared, or none while the driver is not running.
    pub unit: OpId,
    known: HashMap<Key, OpId>,
}

/// The block that it is hoisted to, and its kind, value and type.
type Key = (BlockId, u32, Attr, Attr);

fn key_of(ir: &Ir, op: OpId, home: BlockId) -> Key {
    (home, ir.op(op).class(), ir.slot(op, 0), ir.ty(ir.result(op, 0)))
}

impl Constants {
    pub fn reset(&mut self, unit: OpId) {
        self.unit = unit;
        self.known = HashMap::default();
    }

    /// The entry block of the unit's region around `block`, unless another isolated op is in between.
    /// A sealed op keeps its constants.
    #[inline]
    fn home(&self, ir: &Ir, mut block: BlockId) -> Option<BlockId> {
        while ir.owner(block) != self.unit && !ir.is(ir.owner(block), Traits::SEALED) {
            let owner = ir.owner(block).some().filter(|&owner| !ir.is(owner, Traits::ISOLATED))?;
            block = ir.op(owner).block.get();
        }
        self.unit.is_some().then(|| ir.region(ir.block(block).region.get()).first.get())
    }

    /// An entry is trusted only if the op is still what and where it was.
    #[inline]
    fn find(&self, ir: &Ir, key: Key) -> Option<OpId> {
        let is_valid =
            |&op: &OpId| !ir.is_erased(op) && ir.op(op).has(SHARED) && key_of(ir, op, ir.op(op).block.get()) == key;
        self.known.get(&key).copied().filter(is_valid)
    }
}

impl Editor {
    /// The shared op for a constant that is about to be built in `block`.
    #[inline]
    pub fn shared_constant(&mut self, ir: &Ir, draft: &Draft, block: BlockId) -> Option<OpId> {
        let kind = draft.kind;
        let (true, &[value], &[ty], Attr::NONE) =
            (kind.traits.any(Traits::CONSTANT), &draft.slots[..], &draft.results[..], draft.attrs)
        else {
            return None;
        };
        let key = (self.constants.home(ir, block)?, kind.class, value, ty);
        self.constants.find(ir, key).or_else(|| {
            let op = self.create(ir, draft);
            self.insert(ir, op, key.0, ir.block(key.0).first.get());
            ir.op(op).mark(SHARED, true);
            self.constants.known.insert(key, op);
            Some(op)
        })
    }

    /// Hoists a constant op, or replaces it with the one that is there.
    pub fn share(&mut self, ir: &Ir, op: OpId) {
        let record = ir.op(op);
        let is_plain = ir.kind(op).slots.len() == 1 && ir.results(op).len() == 1 && record.attrs.get().is_none();
        let Some(home) = self.constants.home(ir, record.block.get()).filter(|_| is_plain) else { return };
        let key = key_of(ir, op, home);
        match self.constants.find(ir, key) {
            Some(known) if known == op => {}
            Some(known) => {
                self.keeps_meaning = true;
                self.replace_uses(ir, ir.result(op, 0), ir.result(known, 0), OpId::NONE);
                self.keeps_meaning = false;
                self.erase(ir, op);
            }
            None => {
                let previous = record.previous.get();
                if record.block.get() != home || (previous.is_some() && !ir.op(previous).has(SHARED)) {
                    self.unlink(ir, op);
                    self.insert(ir, op, home, ir.block(home).first.get());
                }
                record.mark(SHARED, true);
                self.constants.known.insert(key, op);
            }
        }
    }
}
