//! Common subexpression elimination, and removal of the dead ops that it meets.

use foldhash::HashMap;
use foldhash::fast::FixedState;
use hashbrown::HashTable;
use rewright_ir::{BlockId, Dominance, Ir, NESTED, OpId, RegionId, Res, Traits, ValueId};
use rewright_vm::Machine;
use rewright_vm::schema::{Role, Schema};
use std::hash::{BuildHasher, Hasher};

/// Ops with more than this inside are not compared, which keeps nested ones linear.
const MAX_BODY: usize = 64;
/// A table for more ops than this is not kept for the next function.
const KEPT: usize = 1 << 13;

struct Known {
    hash: u32,
    op: OpId,
    /// For an op that reads memory, the number of writes before it.
    epoch: u32,
}

#[derive(Default)]
struct Cse {
    known: HashTable<Known>,
    /// What each open scope has added.
    added: Vec<(u32, OpId)>,
    epoch: u32,
}

/// Merges equal ops inside the roots.
pub fn cse(machine: &mut Machine, roots: &[OpId]) -> Res<()> {
    let unit = |machine: &mut Machine, cse: &mut Cse, op| {
        if cse.known.capacity() > KEPT {
            cse.known = HashTable::new();
        }
        machine.ir.regions(op).try_for_each(|region| cse.region(machine, region))
    };
    machine.for_each_unit(roots, true, |_| Cse::default(), unit).map(drop)
}

fn wide(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

fn commutes(ir: &Ir, op: OpId) -> bool {
    ir.is(op, Traits::COMMUTATIVE) && ir.count(op, Role::Operand) == 2
}

#[inline]
fn hash(ir: &Ir, op: OpId) -> u32 {
    let mut hasher = FixedState::default().build_hasher();
    let record = ir.op(op);
    hasher.write_u32(record.class());
    hasher.write_u32(record.attrs.get().0);
    ir.slots(op).for_each(|attr| hasher.write_u32(attr.0));
    ir.results(op).for_each(|result| hasher.write_u32(ir.ty(result).0));
    if commutes(ir, op) {
        let (a, b) = (ir.operand(op, 0).0, ir.operand(op, 1).0);
        hasher.write_u64(u64::from(a.min(b)) << 32 | u64::from(a.max(b)));
    } else {
        ir.operands(op).for_each(|operand| hasher.write_u32(operand.0));
    }
    if record.has(NESTED) {
        for inner in ir.walk(op) {
            hasher.write_u32(ir.op(inner).class());
            ir.slots(inner).for_each(|attr| hasher.write_u32(attr.0));
            let outside = ir
                .operands(inner)
                .filter(|&value| !ir.ancestors(ir.owner(ir.block_of(value))).any(|outer| outer == op));
            outside.for_each(|value| hasher.write_u32(value.0));
        }
    }
    hasher.finish() as u32
}

#[inline]
fn same_header(ir: &Ir, a: OpId, b: OpId) -> bool {
    ir.op(a).class() == ir.op(b).class()
        && ir.op(a).attrs.get() == ir.op(b).attrs.get()
        && ir.slots(a).eq(ir.slots(b))
        && ir.results(a).map(|value| ir.ty(value)).eq(ir.results(b).map(|value| ir.ty(value)))
}

/// Compares regions of one block each. `twins` pairs the values of the first with those of the second.
fn same_bodies(ir: &Ir, a: OpId, b: OpId, twins: &mut HashMap<ValueId, ValueId>) -> bool {
    let mut same_block = |a: BlockId, b: BlockId| {
        twins.extend(ir.arguments(a).zip(ir.arguments(b)));
        ir.block(a).next.get().is_none()
            && ir.block(b).next.get().is_none()
            && ir.arguments(a).map(|value| ir.ty(value)).eq(ir.arguments(b).map(|value| ir.ty(value)))
            && ir.ops_in(a).count() == ir.ops_in(b).count()
            && ir.ops_in(a).zip(ir.ops_in(b)).all(|(a, b)| {
                twins.extend(ir.results(a).zip(ir.results(b)));
                same_header(ir, a, b)
                    && ir.operands(a).map(|value| twins.get(&value).copied().unwrap_or(value)).eq(ir.operands(b))
                    && same_bodies(ir, a, b, twins)
            })
    };
    ir.regions(a).len() == ir.regions(b).len()
        && ir.regions(a).zip(ir.regions(b)).all(|(a, b)| same_block(ir.region(a).first.get(), ir.region(b).first.get()))
}

#[inline]
fn same(ir: &Ir, a: OpId, b: OpId) -> bool {
    let swapped = || commutes(ir, a) && ir.operand(a, 0) == ir.operand(b, 1) && ir.operand(a, 1) == ir.operand(b, 0);
    same_header(ir, a, b)
        && (ir.operands(a).eq(ir.operands(b)) || (ir.count(b, Role::Operand) == 2 && swapped()))
        && (!ir.op(a).has(NESTED) || same_bodies(ir, a, b, &mut HashMap::default()))
}

impl Cse {
    fn forget_since(&mut self, mark: usize) {
        if mark == 0 && self.known.capacity() <= 8 * self.added.len() {
            self.known.clear();
            self.added.clear();
        }
        for (hash, op) in self.added.drain(mark..) {
            if let Ok(entry) = self.known.find_entry(wide(hash), |known| known.op == op) {
                entry.remove();
            }
        }
    }

    fn region(&mut self, machine: &mut Machine, region: RegionId) -> Res<()> {
        let (ir, mark): (&Ir, _) = (machine.ir, self.added.len());
        let (first, last) = (ir.region(region).first.get(), ir.region(region).last.get());
        if first == last {
            self.block(machine, first)?;
        } else {
            let (tree, mut open) = (Dominance::new(ir, region), Vec::new());
            for &block in &tree.preorder {
                while let Some((_, mark)) = open.pop_if(|(upper, _)| !tree.dominates(*upper, block)) {
                    self.forget_since(mark);
                }
                open.push((block, self.added.len()));
                self.block(machine, block)?;
            }
        }
        self.forget_since(mark);
        Ok(())
    }

    fn block(&mut self, machine: &mut Machine, block: BlockId) -> Res<()> {
        let ir: &Ir = machine.ir;
        let mut next = ir.block(block).first.get();
        while let Some(op) = next.some() {
            next = ir.op(op).next.get();
            machine.tick()?;
            if ir.is_dead(op) {
                machine.editor.erase(ir, op);
                continue;
            }
            let (def, nested) = (ir.def(op), ir.op(op).has(NESTED));
            if nested && !def.traits.any(Traits::ISOLATED) {
                let mut apart = def.traits.any(Traits::SEALED).then(Cse::default);
                let cse = apart.as_mut().unwrap_or(self);
                ir.regions(op).try_for_each(|region| rewright_ir::deep(|| cse.region(machine, region)))?;
            }
            let effects = ir.effects(op);
            self.epoch += u32::from(effects.may_write());
            let is_mergeable =
                (effects.is_pure() || effects.only_reads()) && !def.traits.any(Traits::TERMINATOR | Traits::SYMBOL);
            if is_mergeable && !(nested && ir.walk(op).nth(MAX_BODY).is_some()) {
                self.merge(machine, op, effects.only_reads());
            }
        }
        Ok(())
    }

    #[inline]
    fn merge(&mut self, machine: &mut Machine, op: OpId, reads: bool) {
        let ir: &Ir = machine.ir;
        let (block, epoch) = (ir.op(op).block.get(), if reads { self.epoch } else { 0 });
        let is_local = reads || ir.is(op, Traits::CONTEXTUAL);
        let hash =
            hash(ir, op) ^ epoch.wrapping_add(if is_local { block.0 << 16 } else { 0 }).wrapping_mul(0x9E37_79B9);
        let is_twin = |known: &Known| {
            known.hash == hash
                && known.epoch == epoch
                && (!is_local || ir.op(known.op).block.get() == block)
                && same(ir, known.op, op)
        };
        match self.known.find(wide(hash), is_twin) {
            Some(known) => {
                ir.results(op)
                    .zip(ir.results(known.op))
                    .for_each(|(old, new)| machine.editor.replace_uses(ir, old, new, OpId::NONE));
                machine.editor.erase(ir, op);
            }
            None => {
                // A huge block gets its room in one step, since moving entries misses the cache.
                if self.known.len() == self.known.capacity() && self.known.len() > KEPT {
                    let later = std::iter::successors(Some(op), |&op| ir.op(op).next.get().some()).count();
                    self.known.reserve(later, |known| wide(known.hash));
                }
                self.known.insert_unique(wide(hash), Known { hash, op, epoch }, |known| wide(known.hash));
                self.added.push((hash, op));
            }
        }
    }
}
