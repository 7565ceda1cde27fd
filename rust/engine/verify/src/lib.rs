//! The verifier: structure and dominance for every op, and the definition's checks for every signature.

use foldhash::HashMap;
use rewright_ir::{
    BlockId, Dominance, ERASED, Fault, Ir, MAX_NESTING, Memo, NESTED, OpId, RegionId, Res, Traits, invalid,
};
use rewright_vm::schema::{Role, Schema, check_signature};
use rewright_vm::{Machine, Outcomes, Val, context};
use std::sync::atomic::Ordering::Relaxed;

/// A function with fewer ops in its own blocks is verified on one thread.
const LEAST_SHARED: usize = 512;
const PIECES: usize = 32;

/// What has been found right. It is kept with the module, so that verifying again costs little.
#[derive(Default)]
struct Memory {
    epoch: u32,
    /// For each signature that fits its definition, whether the hooks ask about more than that.
    signatures: Memo<bool>,
    hooks: Outcomes<()>,
}

struct Verifier<'a> {
    ir: &'a Ir,
    memory: Box<Memory>,
    trees: HashMap<RegionId, Dominance>,
    /// For each visible region around the op that is being verified, its op that holds that one.
    holders: Vec<(RegionId, OpId)>,
}

/// Verifies an op and all inside it.
pub fn verify(machine: &mut Machine, op: OpId) -> Res<()> {
    let depth = machine.ir.ancestors(op).count();
    Verifier::new(machine.ir).op(machine, op, depth)
}

impl Drop for Verifier<'_> {
    fn drop(&mut self) {
        self.put_memory_back();
    }
}

impl<'a> Verifier<'a> {
    fn new(ir: &'a Ir) -> Verifier<'a> {
        let epoch = context().epoch.load(Relaxed);
        let kept = ir.notes.lock().pop_if(|note| note.is::<Memory>()).and_then(|note| note.downcast::<Memory>().ok());
        let memory = kept
            .filter(|memory| memory.epoch == epoch)
            .unwrap_or_else(|| Box::new(Memory { epoch, ..Memory::default() }));
        Verifier { ir, memory, trees: HashMap::default(), holders: Vec::new() }
    }

    fn put_memory_back(&mut self) {
        if !self.memory.signatures.is_empty() {
            let memory: Box<Memory> = std::mem::take(&mut self.memory);
            self.ir.notes.lock().push(memory);
        }
    }

    fn tree(&mut self, ir: &Ir, block: BlockId) -> &Dominance {
        let region = ir.block(block).region.get();
        self.trees.entry(region).or_insert_with(|| Dominance::new(ir, region))
    }

    #[inline(always)]
    fn op(&mut self, machine: &mut Machine, op: OpId, depth: usize) -> Res<()> {
        self.unlocated(machine, op, depth).map_err(|fault| fault.about(machine.ir, op))
    }

    #[inline(always)]
    fn unlocated(&mut self, machine: &mut Machine, op: OpId, depth: usize) -> Res<()> {
        let ir: &Ir = machine.ir;
        let record = ir.op(op);
        let (def, block) = (ir.def(op), record.block.get());
        machine.tick()?;
        for (index, value) in ir.operands(op).enumerate() {
            let is_earlier_here = match ir.definer(value) {
                OpId::NONE => ir.block_of(value) == block,
                definer => ir.op(definer).block.get() == block && ir.is_before(definer, op),
            };
            if !is_earlier_here {
                self.distant_operand(ir, op, index)?;
            }
        }
        if !def.parents.is_empty() && !def.parents.iter().any(|parent| parent == ir.name(ir.parent(op))) {
            return invalid(format!("expects parent op '{}'", def.parents.join("' or '")));
        }
        if def.traits.any(Traits::TERMINATOR) && record.next.get().is_some() {
            return invalid("must be the last operation in the parent block");
        }
        let known = self.memory.signatures.get(machine.signature(op)).copied();
        if known == Some(false) && !record.has(NESTED) { Ok(()) } else { self.the_rest(machine, op, depth, known) }
    }

    /// What a signature that is `known` to be right does not settle.
    #[inline(never)]
    fn the_rest(&mut self, machine: &mut Machine, op: OpId, depth: usize, known: Option<bool>) -> Res<()> {
        let ir: &Ir = machine.ir;
        let (record, def) = (ir.op(op), ir.def(op));
        if known.is_none() {
            check_signature(machine, op).map_err(|fault| machine.explained(fault, def, record.offset.get()))?;
        }
        if record.has(NESTED) {
            successors(ir, op)?;
            let region = ir.block(record.block.get()).region.get();
            let hidden = def.traits.any(Traits::ISOLATED).then(|| std::mem::take(&mut self.holders));
            self.holders.extend(hidden.is_none().then_some((region, op)));
            let result = rewright_ir::deep(|| self.regions(machine, op, depth + 1));
            match hidden {
                Some(hidden) => self.holders = hidden,
                None => drop(self.holders.pop()),
            }
            result?;
            if def.traits.any(Traits::ISOLATED) && !self.trees.is_empty() {
                ir.regions(op).for_each(|region| drop(self.trees.remove(&region)));
            }
        }
        if known == Some(false) { Ok(()) } else { self.hooks(machine, op, known) }
    }

    fn hooks(&mut self, machine: &mut Machine, op: OpId, known: Option<bool>) -> Res<()> {
        let hooks = &machine.ir.def(op).hooks.verify;
        let mut asks_more = !hooks.is_empty();
        let run = |machine: &mut Machine| {
            hooks.iter().try_for_each(|hook| hook.check_verdict(&machine.call(hook, &[Val::Op(op)])?))?;
            // Two operands may be one value, which a signature does not tell.
            let can_repeat =
                machine.ir.operands(op).len() + machine.ir.results(op).len() > 1 || machine.ir.op(op).has(NESTED);
            asks_more =
                machine.trail.as_ref().is_none_or(|trail| !trail.is_empty() || (can_repeat && trail.has_seen_parts));
            Ok(())
        };
        if !hooks.is_empty() {
            self.memory.hooks.recall(machine, (op, 0, &Val::None), run)?;
        }
        if known.is_none() {
            self.memory.signatures.set(machine.signature(op), asks_more);
        }
        Ok(())
    }

    fn holder_in(&self, region: RegionId) -> Option<OpId> {
        self.holders.iter().find(|holder| holder.0 == region).map(|holder| holder.1)
    }

    #[inline(never)]
    fn distant_operand(&mut self, ir: &Ir, op: OpId, index: usize) -> Res<()> {
        let value = ir.operand(op, index as u32);
        let user = self.holder_in(ir.block(ir.block_of(value)).region.get()).unwrap_or(op);
        let is_visible = ir.can_use(user, value, |upper, lower| self.tree(ir, upper).dominates(upper, lower));
        if is_visible { Ok(()) } else { self.misplaced_operand(ir, op, index) }
    }

    /// Order does not matter in code that cannot run, but scope does.
    #[cold]
    fn misplaced_operand(&mut self, ir: &Ir, op: OpId, index: usize) -> Res<()> {
        let value = ir.operand(op, index as u32);
        let region = ir.block(ir.block_of(value)).region.get();
        let mut around = ir.ancestors(op).take_while(|&outer| outer == op || !ir.is(outer, Traits::ISOLATED));
        let user = around.find(|&outer| ir.block(ir.op(outer).block.get()).region.get() == region);
        let problem = match user.map(|user| ir.op(user).block.get()) {
            Some(block) if block.is_some() && !self.tree(ir, block).is_reachable(block) => return Ok(()),
            Some(_) => format!("operand #{index} does not dominate this use"),
            None => format!("operand #{index} is defined in a region that this op cannot see"),
        };
        let definition = ir.definer(value).some().unwrap_or(ir.owner(ir.block_of(value)));
        invalid(problem)
            .map_err(|fault: Fault| fault.note(Some(ir.op(definition).offset.get()), "operand defined here"))
    }

    fn regions(&mut self, machine: &mut Machine, op: OpId, depth: usize) -> Res<()> {
        let ir: &Ir = machine.ir;
        if depth > MAX_NESTING + 1 && ir.regions(op).len() > 0 {
            return invalid("is past the limit on the nesting of regions");
        }
        ir.regions(op).try_for_each(|region| blocks(ir, op, region))?;
        bodies(ir, op)?;
        let inside = ir.regions(op).flat_map(|region| ir.blocks_in(region)).flat_map(|block| ir.ops_in(block));
        if ir.is(op, Traits::SYMBOL_TABLE) {
            symbols(ir, op)?;
        }
        if !(ir.is(op, Traits::ISOLATED) && machine.worth_threads()) {
            return inside.into_iter().try_for_each(|inner| self.op(machine, inner, depth));
        }
        let inside: Vec<OpId> = inside.collect();
        let units = inside.iter().filter(|&&inner| ir.is(inner, Traits::ISOLATED)).count();
        if units == 1 || (units == 0 && (inside.len() < LEAST_SHARED || !machine.worth_threads_in_function())) {
            // The threads are of more use further in.
            return inside.into_iter().try_for_each(|inner| self.op(machine, inner, depth));
        }
        ir.regions(op).flat_map(|region| ir.blocks_in(region)).for_each(|block| ir.number_block(block));
        // Neighbouring layers of a network share signatures, so each thread does best with one stretch of a function.
        let count = if units == 0 { rewright_vm::threads() } else { PIECES };
        let pieces: Vec<&[OpId]> = inside.chunks(inside.len().div_ceil(count)).collect();
        let each = |machine: &mut Machine, verifier: &mut Verifier, index: usize| {
            pieces[index].iter().try_for_each(|&inner| verifier.op(machine, inner, depth))
        };
        // One of the threads goes on with what this verifier knows.
        self.put_memory_back();
        let result = machine.for_each_with(pieces.len(), true, |machine| Verifier::new(machine.ir), each, drop);
        std::mem::swap(&mut self.memory, &mut Verifier::new(ir).memory);
        result.map(drop)
    }
}

fn successors(ir: &Ir, op: OpId) -> Res<()> {
    let region = ir.block(ir.op(op).block.get()).region.get();
    for block in ir.successors(op) {
        if ir.op(op).next.get().is_some() {
            return invalid("has successors, so it must end its block");
        } else if ir.block(block).flags.get() & ERASED != 0 {
            return invalid("branches to a block that was erased");
        } else if ir.block(block).region.get() != region {
            return invalid("branches to a block of another region");
        } else if block == ir.region(region).first.get() {
            return invalid("branches to the entry block of its region");
        }
    }
    Ok(())
}

fn blocks(ir: &Ir, op: OpId, region: RegionId) -> Res<()> {
    let single = ir.region(region).first.get() == ir.region(region).last.get();
    if single && ir.is(op, Traits::NO_TERMINATOR) {
        return Ok(());
    }
    for block in ir.blocks_in(region) {
        let last = ir.block(block).last.get();
        if !ir.is(last, Traits::TERMINATOR | Traits::UNREGISTERED) {
            let fault = invalid("has a block with no terminator");
            return fault.map_err(|fault: Fault| match last {
                OpId::NONE => fault,
                _ => fault.note(Some(ir.op(last).offset.get()), "the block ends here"),
            });
        }
    }
    Ok(())
}

fn bodies(ir: &Ir, op: OpId) -> Res<()> {
    for field in ir.def(op).fields_of(Role::Region) {
        let (rule, span) = (&field.body, ir.span(op, field));
        for region in ir.regions(op).skip(span.start).take(span.len()) {
            let count = ir.blocks_in(region).count();
            if !rule.blocks.contains(&count) {
                let bound = if rule.blocks.start == 0 { "at most " } else { "" };
                return invalid(format!("region '{}' must have {bound}one block, but has {count}", field.label()));
            }
            let mut ends = ir.blocks_in(region).map(|block| ir.name(ir.block(block).last.get()));
            if let Some(end) = ends.find(|end| !rule.terminator.is_empty() && *end != rule.terminator) {
                return invalid(format!(
                    "region '{}' must end with '{}', but ends with '{end}'",
                    field.label(),
                    rule.terminator
                ));
            }
        }
    }
    Ok(())
}

fn symbols(ir: &Ir, table: OpId) -> Res<()> {
    let mut seen = HashMap::default();
    for (name, op) in ir.symbols_in(table) {
        if let Some(first) = seen.insert(name, op) {
            let fault = invalid(format!("is a redefinition of the symbol {name}"));
            return fault.map_err(|fault: Fault| {
                fault.about(ir, op).note(Some(ir.op(first).offset.get()), "first defined here")
            });
        }
    }
    Ok(())
}
