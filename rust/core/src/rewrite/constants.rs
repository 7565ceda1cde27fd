//! One op for each constant of a function, at its start.

use crate::ir::{BlockId, Draft, Ir, OpId, SHARED};
use crate::schema::Traits;
use crate::vm::Machine;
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

impl Machine<'_> {
    /// The shared op for a constant that is about to be built in `block`.
    #[inline]
    pub fn shared_constant(&mut self, draft: &Draft, block: BlockId) -> Option<OpId> {
        let (ir, def) = (self.ir, draft.def);
        let (true, &[value], &[ty], Attr::NONE) =
            (def.traits.any(Traits::CONSTANT), &draft.slots[..], &draft.results[..], draft.attrs)
        else {
            return None;
        };
        let key = (self.editor.constants.home(ir, block)?, def.class.id, value, ty);
        self.editor.constants.find(ir, key).or_else(|| {
            let op = self.editor.create(ir, draft);
            self.editor.insert(ir, op, key.0, ir.block(key.0).first.get());
            ir.op(op).mark(SHARED, true);
            self.editor.constants.known.insert(key, op);
            Some(op)
        })
    }

    /// Hoists a constant op, or replaces it with the one that is there.
    pub(super) fn share(&mut self, op: OpId) {
        let (ir, record) = (self.ir, self.ir.op(op));
        let is_plain = ir.def(op).slots.len() == 1 && ir.results(op).len() == 1 && record.attrs.get().is_none();
        let Some(home) = self.editor.constants.home(ir, record.block.get()).filter(|_| is_plain) else { return };
        let key = key_of(ir, op, home);
        match self.editor.constants.find(ir, key) {
            Some(known) if known == op => {}
            Some(known) => {
                self.editor.keeps_meaning = true;
                self.editor.replace_uses(ir, ir.result(op, 0), ir.result(known, 0), OpId::NONE);
                self.editor.keeps_meaning = false;
                self.editor.erase(ir, op);
            }
            None => {
                let previous = record.previous.get();
                if record.block.get() != home || (previous.is_some() && !ir.op(previous).has(SHARED)) {
                    self.editor.unlink(ir, op);
                    self.editor.insert(ir, op, home, ir.block(home).first.get());
                }
                record.mark(SHARED, true);
                self.editor.constants.known.insert(key, op);
            }
        }
    }
}
