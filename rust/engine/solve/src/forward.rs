//! Facts flow from operands to results, along the edges that can be taken.

use crate::flow::{Edge, Flows, has_edges, taken};
use crate::state::State;
use foldhash::{HashMap, HashSet};
use rewright_ir::{BlockId, Ir, OpId, Res, Traits, ValueId};
use rewright_vm::{Items, Machine, Val};
use std::rc::Rc;

struct Forward<'s> {
    state: &'s mut State,
    reached: HashSet<BlockId>,
    flows: Flows,
    edges: HashMap<OpId, Rc<[Edge]>>,
    /// The terminators that take all their edges, and so have only to pass facts on.
    open: HashSet<OpId>,
}

pub fn solve(machine: &mut Machine, state: &mut State, unit: OpId) -> Res<()> {
    let ir: &Ir = machine.ir;
    let mut solver = Forward {
        state,
        reached: HashSet::default(),
        flows: Flows::default(),
        edges: HashMap::default(),
        open: HashSet::default(),
    };
    for entry in ir.regions(unit).filter_map(|region| ir.region(region).first.get().some()) {
        solver.reach(ir, entry);
        ir.arguments(entry).try_for_each(|argument| solver.give_up(machine, argument))?;
    }
    while let Some(op) = solver.state.next() {
        machine.tick()?;
        if solver.reached.contains(&ir.op(op).block.get()) {
            solver.visit(machine, op)?;
        }
    }
    Ok(())
}

impl Forward<'_> {
    fn reach(&mut self, ir: &Ir, block: BlockId) {
        if self.reached.insert(block) {
            ir.ops_in(block).for_each(|op| self.state.enqueue(op));
        }
    }

    fn give_up(&mut self, machine: &mut Machine, value: ValueId) -> Res<()> {
        let unknown = self.state.problem.unknown(machine, value)?;
        self.state.join(machine, value, unknown)
    }

    fn operand_facts(&mut self, ir: &Ir, op: OpId) -> Items {
        ir.operands(op).map(|operand| self.state.fact(operand)).collect()
    }

    fn visit(&mut self, machine: &mut Machine, op: OpId) -> Res<()> {
        let (ir, problem): (&Ir, _) = (machine.ir, self.state.problem);
        if ir.is(op, Traits::TERMINATOR) && self.open.contains(&op) && self.state.pass_on_news(machine, op)? {
            return Ok(());
        }
        let mut facts = self.operand_facts(ir, op);
        if facts.iter().any(Val::is_none) {
            // In a graph an operand may wait for this very op.
            if !ir.is_graph(ir.block(ir.op(op).block.get()).region.get()) {
                return Ok(());
            }
            ir.operands(op)
                .zip(&facts)
                .filter(|(_, fact)| fact.is_none())
                .try_for_each(|(value, _)| self.give_up(machine, value))?;
            facts = self.operand_facts(ir, op);
        }
        if ir.results(op).len() > 0 && ir.is(op, Traits::REGION_FLOW) {
            // What the op itself adds to the facts that arrive from its regions.
            for (result, fact) in ir.results(op).zip(problem.transfer(machine, op, &facts, ir.results(op).len())?) {
                self.state.join(machine, result, fact)?;
            }
        } else if ir.results(op).len() > 0 {
            for (result, fact) in ir.results(op).zip(problem.transfer(machine, op, &facts, ir.results(op).len())?) {
                let fact = problem.or_unknown(machine, fact, result)?;
                self.state.set(ir, result, fact)?;
            }
        }
        if !has_edges(ir, op) {
            return Ok(());
        }
        let constants = ir.operands(op).zip(&facts).map(|(operand, fact)| problem.constant(machine, operand, fact));
        let constants = Val::tuple(constants.collect::<Res<Items>>()?);
        let edges = self.edges_from(machine, op)?;
        let taken = taken(machine, &edges, &constants)?;
        if taken.len() == edges.len() && ir.is(op, Traits::TERMINATOR) && ir.results(op).len() == 0 {
            self.open.insert(op);
        }
        self.state.forget_news(op);
        taken.into_iter().try_for_each(|edge| self.follow(machine, edge))
    }

    fn edges_from(&mut self, machine: &mut Machine, op: OpId) -> Res<Rc<[Edge]>> {
        if let Some(edges) = self.edges.get(&op) {
            return Ok(edges.clone());
        }
        let (ir, edges): (&Ir, Rc<[Edge]>) = (machine.ir, self.flows.edges_from(machine, op)?.into());
        for edge in edges.iter() {
            for &(value, receiver) in &edge.transfers {
                self.state.watch(value, op, receiver);
                self.state.add_source(receiver);
            }
            // A counter depends on the operands of its loop, whichever edge enters the body.
            ir.operands(edge.owner)
                .filter(|_| edge.owner != op)
                .for_each(|operand| self.state.watch(operand, op, ValueId::NONE));
        }
        Ok(self.edges.entry(op).or_insert(edges).clone())
    }

    fn follow(&mut self, machine: &mut Machine, edge: &Edge) -> Res<()> {
        let ir: &Ir = machine.ir;
        for &(value, receiver) in &edge.transfers {
            let fact = self.state.fact(value);
            self.state.join(machine, receiver, fact)?;
        }
        let receivers: HashSet<ValueId> = edge.transfers.iter().map(|transfer| transfer.1).collect();
        let is_left = |value: &ValueId| !receivers.contains(value);
        if edge.target.is_none() {
            return ir.results(edge.owner).filter(is_left).try_for_each(|result| self.give_up(machine, result));
        }
        self.reach(ir, edge.target);
        for argument in ir.arguments(edge.target).filter(is_left) {
            if edge.owner.is_none() {
                self.give_up(machine, argument)?;
            } else {
                let operands = self.operand_facts(ir, edge.owner);
                let fact = self.state.problem.argument(machine, argument, &operands)?;
                self.state.join(machine, argument, fact)?;
            }
        }
        Ok(())
    }
}
