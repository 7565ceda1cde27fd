//! The verifier: structure and dominance for every op, and the definition's checks for every signature.

mod signature;

use foldhash::HashMap;
use rewright_ir::{
    BlockId, Dominance, ERASED, Fault, Ir, MAX_NESTING, Memo, NESTED, OpId, RegionId, Res, Traits, invalid,
};
use rewright_vm::schema::{Role, Schema};
use rewright_vm::{Machine, Seen, Val};

#[derive(Default)]
struct Verifier {
    /// A bit for each hook that looks at more than the signature, and so must run for every op.
    verified: Memo<u64>,
    /// The same, for those that look at more than the op's interface too.
    interfaces: Memo<u64>,
    trees: HashMap<RegionId, Dominance>,
    /// For each visible region around the op that is being verified, its op that holds that one.
    holders: HashMap<RegionId, OpId>,
}

/// Verifies an op and all inside it.
pub fn verify(machine: &mut Machine, op: OpId) -> Res<()> {
    let depth = machine.ir.ancestors(op).count();
    Verifier::default().op(machine, op, depth)
}

impl Verifier {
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
        let known = self.verified.get(machine.signature(op)).copied();
        if known == Some(0) && !record.has(NESTED) { Ok(()) } else { self.the_rest(machine, op, depth, known) }
    }

    /// What a signature that is `known` to be right does not settle.
    #[inline(never)]
    fn the_rest(&mut self, machine: &mut Machine, op: OpId, depth: usize, known: Option<u64>) -> Res<()> {
        let ir: &Ir = machine.ir;
        let (record, def) = (ir.op(op), ir.def(op));
        if known.is_none() {
            signature::verify(machine, op).map_err(|fault| machine.explained(fault, def, record.offset.get()))?;
        }
        if record.has(NESTED) {
            successors(ir, op)?;
            let region = ir.block(record.block.get()).region.get();
            let hidden = def.traits.any(Traits::ISOLATED).then(|| std::mem::take(&mut self.holders));
            self.holders.extend(hidden.is_none().then_some((region, op)));
            let result = rewright_ir::deep(|| self.regions(machine, op, depth + 1));
            match hidden {
                Some(hidden) => self.holders = hidden,
                None => drop(self.holders.remove(&region)),
            }
            result?;
        }
        if known == Some(0) { Ok(()) } else { self.hooks(machine, op, known) }
    }

    /// Runs the hooks that are `pending` for the op's signature, or all if that is new.
    fn hooks(&mut self, machine: &mut Machine, op: OpId, pending: Option<u64>) -> Res<()> {
        let ir: &Ir = machine.ir;
        let (interface, within) =
            (machine.interface(op), if ir.op(op).has(NESTED) { Seen::INTERFACE } else { Seen::LITERAL });
        let by_interface = self.interfaces.get(interface).copied();
        let (mut past_signature, mut past_interface) = (0, 0);
        for (index, hook) in ir.def(op).hooks.verify.iter().enumerate() {
            let bit = 1 << index.min(63);
            if pending.is_none() || by_interface.or(pending).is_some_and(|hooks| hooks & bit != 0) {
                let earlier = machine.watch();
                machine.call(hook, &[Val::Op(op)])?;
                let seen = machine.end_watch(earlier);
                past_signature |= if seen == Seen::NOTHING { 0 } else { bit };
                past_interface |= if seen.is_within(within) { 0 } else { bit };
            }
        }
        if pending.is_none() {
            self.verified.set(machine.signature(op), past_signature);
        }
        if by_interface.is_none() {
            self.interfaces.set(interface, past_interface);
        }
        Ok(())
    }

    #[inline(never)]
    fn distant_operand(&mut self, ir: &Ir, op: OpId, index: usize) -> Res<()> {
        let value = ir.operand(op, index as u32);
        let user = self.holders.get(&ir.block(ir.block_of(value)).region.get()).copied().unwrap_or(op);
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
        let blocks = ir.regions(op).flat_map(|region| ir.blocks_in(region));
        if !ir.is(op, Traits::SYMBOL_TABLE) {
            for block in blocks {
                ir.ops_in(block).try_for_each(|inner| self.op(machine, inner, depth))?;
            }
            return Ok(());
        }
        let inside = blocks.flat_map(|block| ir.ops_in(block));
        symbols(ir, op)?;
        let (isolated, others): (Vec<_>, Vec<_>) =
            inside.partition(|&inner| ir.is(inner, Traits::ISOLATED) && ir.count(inner, Role::Operand) == 0);
        others.into_iter().try_for_each(|inner| self.op(machine, inner, depth))?;
        let together = machine.worth_threads();
        let each = |machine: &mut Machine, verifier: &mut Verifier, index: usize| {
            verifier.trees.clear();
            verifier.op(machine, isolated[index], depth)
        };
        machine.for_each(isolated.len(), together, |_| Verifier::default(), each).map(drop)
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
