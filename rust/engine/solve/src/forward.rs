//! Facts flow from operands to results, along the edges that can be taken.

use crate::calls::{Calls, parameters};
use crate::control::Control;
use crate::flow::{Edge, Flows, Positions, has_edges, has_flow, steering, taken};
use crate::state::State;
use foldhash::{HashMap, HashSet};
use rewright_ir::{BlockId, Ir, OpId, Res, Traits, ValueId};
use rewright_vm::schema::Schema;
use rewright_vm::{Items, Machine, Val};

/// An op with more operands than this remembers which one it waits for.
const WIDE: usize = 16;

pub struct Forward<'s> {
    state: &'s mut State,
    calls: &'s Calls,
    reached: HashSet<BlockId>,
    /// The functions that were called in this wave.
    called: Vec<OpId>,
    flows: Flows,
    /// Each edge of an op that may have to be looked at again, with whether it has been taken.
    edges: HashMap<OpId, (Vec<Edge>, Vec<bool>)>,
    /// The ops that have found all the edges that they will take, and so have only to pass facts on.
    settled: HashSet<OpId>,
    /// The calls that have been visited.
    linked: HashSet<OpId>,
    ready_operands: HashMap<OpId, u32>,
    control: Control,
}

impl<'s> Forward<'s> {
    pub fn new(state: &'s mut State, calls: &'s Calls) -> Forward<'s> {
        let (reached, called, flows, edges, settled, linked, ready_operands, control) = Default::default();
        Forward { state, calls, reached, called, flows, edges, settled, linked, ready_operands, control }
    }

    /// Solves units that calls connect.
    pub fn solve_units(mut self, machine: &mut Machine, units: &[OpId]) -> Res<()> {
        let ir: &Ir = machine.ir;
        for &unit in units {
            // Only its calls enter the body of a function whose calls are all known.
            let regions = ir.regions(unit).skip(usize::from(self.calls.is_closed(unit)));
            for entry in regions.filter_map(|region| ir.region(region).first.get().some()) {
                self.reach(ir, entry);
                ir.arguments(entry).try_for_each(|argument| self.give_up(machine, argument))?;
            }
        }
        self.run(machine)
    }

    /// Solves one op and what it holds, given the facts of all that they use from outside.
    pub fn solve_op(mut self, machine: &mut Machine, op: OpId) -> Res<()> {
        self.reached.insert(machine.ir.op(op).block.get());
        self.state.enqueue(op);
        self.run(machine)
    }

    fn run(&mut self, machine: &mut Machine) -> Res<()> {
        let ir: &Ir = machine.ir;
        while self.state.next_wave(ir) {
            while let Some(op) = self.state.next() {
                machine.tick()?;
                if self.reached.contains(&ir.op(op).block.get()) {
                    self.visit(machine, op)?;
                }
            }
            while let Some(function) = self.called.pop() {
                self.reach(ir, ir.region(ir.regions(function).next().unwrap_or_default()).first.get());
            }
        }
        Ok(())
    }

    fn reach(&mut self, ir: &Ir, block: BlockId) {
        if self.reached.insert(block) {
            ir.ops_in(block).for_each(|op| self.state.enqueue(op));
        }
    }

    fn give_up(&mut self, machine: &mut Machine, value: ValueId) -> Res<()> {
        let unknown = self.state.or_unknown(machine, Val::None, value)?;
        self.state.join(machine, value, unknown)
    }

    /// None until each operand has a fact.
    fn operand_facts(&mut self, machine: &mut Machine, op: OpId) -> Res<Option<Items>> {
        let (ir, count): (&Ir, _) = (machine.ir, machine.ir.operands(op).len());
        // In a graph an operand may wait for this very op.
        if ir.is_graph(ir.block(ir.op(op).block.get()).region.get()) {
            for operand in ir.operands(op) {
                if self.state.fact(operand).is_none() {
                    self.give_up(machine, operand)?;
                }
            }
        } else if count > WIDE {
            let ready = self.ready_operands.entry(op).or_default();
            let Some(missing) = (*ready..count as u32).find(|&at| self.state.fact(ir.operand(op, at)).is_none()) else {
                return Ok(Some(self.state.operand_facts(ir, op)));
            };
            *ready = missing;
            return Ok(None);
        }
        Ok(Some(self.state.operand_facts(ir, op)).filter(|facts| !facts.iter().any(Val::is_none)))
    }

    fn visit(&mut self, machine: &mut Machine, op: OpId) -> Res<()> {
        let (ir, problem): (&Ir, _) = (machine.ir, self.state.problem);
        let passes_on = ir.is(op, Traits::TERMINATOR | Traits::CALL | Traits::REGION_FLOW);
        if passes_on && self.settled.contains(&op) && self.state.pass_on_news(machine, op)? {
            return Ok(());
        }
        let Some(facts) = self.operand_facts(machine, op)? else { return Ok(()) };
        if let Some(callee) = self.calls.callee(op) {
            return self.call(machine, op, callee, &facts);
        } else if let Some(function) = self.calls.left_by(ir, op) {
            return self.leave(machine, op, function);
        }
        if ir.results(op).len() > 0 {
            for (result, fact) in ir.results(op).zip(problem.transfer(machine, op, &facts, ir.results(op).len())?) {
                if has_flow(ir, op) {
                    // The op adds to the facts that arrive from its regions.
                    self.state.join(machine, result, fact)?;
                } else {
                    let fact = self.state.or_unknown(machine, fact, result)?;
                    self.state.set(ir, self.state.slot(result), fact)?;
                }
            }
        }
        if has_edges(ir, op) { self.take_edges(machine, op, &facts) } else { Ok(()) }
    }

    fn call(&mut self, machine: &mut Machine, op: OpId, callee: OpId, facts: &[Val]) -> Res<()> {
        let (ir, problem): (&Ir, _) = (machine.ir, self.state.problem);
        let (is_new, first) = (self.linked.insert(op), facts.len() - parameters(ir, callee).len());
        let summary = problem.summary(machine, op, facts, ir.results(op).len())?;
        self.called.push(callee);
        self.state.forget_news(op);
        for (argument, parameter) in ir.operands(op).skip(first).zip(parameters(ir, callee)) {
            let (from, to) = (self.state.slot(argument), self.state.slot(parameter));
            is_new.then(|| self.state.watch(from, op, Some(to)));
            self.state.pass(machine, from, to)?;
        }
        for (position, result) in (0..).zip(ir.results(op)) {
            let (from, to) = (self.state.result(callee, position, result), self.state.slot(result));
            is_new.then(|| self.state.watch(from, op, Some(to)));
            let own = summary.as_ref().map(|facts| &facts[position as usize]).filter(|fact| !fact.is_none());
            self.state.join_at(machine, to, own.unwrap_or(self.state.at(from)).clone())?;
        }
        self.settled.extend(summary.is_none().then_some(op));
        Ok(())
    }

    fn leave(&mut self, machine: &mut Machine, op: OpId, function: OpId) -> Res<()> {
        self.settled.insert(op);
        for (position, value) in (0..).zip(machine.ir.operands(op)) {
            let (from, to) = (self.state.slot(value), self.state.result(function, position, value));
            self.state.watch(from, op, Some(to));
            self.state.pass(machine, from, to)?;
        }
        Ok(())
    }

    fn take_edges(&mut self, machine: &mut Machine, op: OpId, facts: &[Val]) -> Res<()> {
        let (ir, problem): (&Ir, _) = (machine.ir, self.state.problem);
        let (edges, mut were_taken) = match self.edges.remove(&op) {
            Some(known) => known,
            None => self.load_edges(machine, op)?,
        };
        let (taken, is_decided) = self.choose(machine, op, &edges, facts)?;
        self.state.forget_news(op);
        for &position in &taken {
            if !std::mem::replace(&mut were_taken[position], true) {
                for &(value, receiver) in &edges[position].transfers {
                    self.state.watch(self.state.slot(value), op, Some(self.state.slot(receiver)));
                }
            }
            self.follow(machine, &edges[position])?;
        }
        if problem.has_control() && taken.len() > 1 {
            for condition in steering(ir, op, &edges) {
                self.control.decide(machine, self.state, self.calls, op, condition)?;
            }
        }
        let is_settled = (is_decided || taken.len() == edges.len())
            && (ir.results(op).len() == 0 || problem.transfer_for(ir.def(op).class).is_none());
        self.settled.extend(is_settled.then_some(op));
        if !is_settled || problem.has_argument() || problem.has_control() {
            self.edges.insert(op, (edges, were_taken));
        }
        Ok(())
    }

    /// The edges that can be taken, and whether that is sure to stay so.
    fn choose(&self, machine: &mut Machine, op: OpId, edges: &[Edge], facts: &[Val]) -> Res<(Positions, bool)> {
        let (ir, problem): (&Ir, _) = (machine.ir, self.state.problem);
        let leads_nowhere_new = |edge: &Edge| match edge.target.some() {
            Some(target) => edge.transfers.is_empty() && self.reached.contains(&target),
            None => ir.results(edge.owner).len() == 0,
        };
        let is_jump = matches!(edges, [edge] if edge.owner.is_none());
        if is_jump || (!problem.has_control() && edges.iter().all(leads_nowhere_new)) {
            return Ok(((0..edges.len()).collect(), true));
        }
        let constants = ir.operands(op).zip(facts).map(|(operand, fact)| problem.constant(machine, operand, fact));
        let constants = constants.collect::<Res<Items>>()?;
        let is_final = |(operand, constant): (_, &Val)| constant.is_none() || ir.literal(operand).is_some();
        let is_decided = ir.operands(op).zip(&constants).all(is_final);
        Ok((taken(machine, edges, &Val::tuple(constants))?, is_decided))
    }

    fn load_edges(&mut self, machine: &mut Machine, op: OpId) -> Res<(Vec<Edge>, Vec<bool>)> {
        let (ir, problem): (&Ir, _) = (machine.ir, self.state.problem);
        let edges = self.flows.edges_from(machine, op)?;
        let mut inputs = if problem.has_control() { steering(ir, op, &edges) } else { Vec::new() };
        for &(_, receiver) in edges.iter().flat_map(|edge| &edge.transfers) {
            self.state.add_source(self.state.slot(receiver));
        }
        // A counter depends on the operands of its loop, whichever edge enters the body.
        if let Some(edge) = edges.iter().find(|edge| problem.has_argument() && edge.has_own_arguments(ir)) {
            inputs.extend(ir.operands(edge.owner));
        }
        inputs.into_iter().for_each(|input| self.state.watch(self.state.slot(input), op, None));
        let were_taken = vec![false; edges.len()];
        Ok((edges, were_taken))
    }

    fn follow(&mut self, machine: &mut Machine, edge: &Edge) -> Res<()> {
        let (ir, problem): (&Ir, _) = (machine.ir, self.state.problem);
        for &(value, receiver) in &edge.transfers {
            self.state.join(machine, receiver, self.state.fact(value))?;
        }
        if edge.target.is_none() {
            let left = edge.not_received(ir.results(edge.owner));
            return left.into_iter().try_for_each(|result| self.give_up(machine, result));
        }
        self.reach(ir, edge.target);
        let asks = edge.has_own_arguments(ir) && problem.has_argument();
        let operands = asks.then(|| Val::tuple(self.state.operand_facts(ir, edge.owner)));
        for argument in edge.not_received(ir.arguments(edge.target)) {
            let fact = operands.as_ref().map_or(Ok(Val::None), |facts| problem.argument(machine, argument, facts))?;
            let fact = self.state.or_unknown(machine, fact, argument)?;
            self.state.join(machine, argument, fact)?;
        }
        Ok(())
    }
}
