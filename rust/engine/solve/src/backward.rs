//! Facts flow from uses to definitions. Only literal conditions rule an edge out.

use crate::calls::{Calls, parameters};
use crate::flow::{Edge, Flows, has_edges, steering, taken};
use crate::state::State;
use foldhash::{HashMap, HashSet};
use rewright_ir::{BlockId, Ir, OpId, Res, Traits, ValueId};
use rewright_vm::schema::Schema;
use rewright_vm::{Items, Machine, Val};

/// The edges that can be taken from each op that can run and has any.
type Edges = HashMap<OpId, Vec<Edge>>;

fn reachable(machine: &mut Machine, units: &[OpId]) -> Res<(HashSet<BlockId>, Edges)> {
    let ir: &Ir = machine.ir;
    let regions = units.iter().flat_map(|&unit| ir.regions(unit));
    let mut pending: Vec<BlockId> = regions.map(|region| ir.region(region).first.get()).collect();
    let (mut reached, mut live, mut flows) = (HashSet::default(), Edges::default(), Flows::default());
    while let Some(block) = pending.pop() {
        for op in ir.ops_in(if reached.insert(block) { block } else { BlockId::NONE }).filter(|&op| has_edges(ir, op)) {
            let constants = Val::tuple(ir.operands(op).map(|operand| ir.literal(operand).splat()));
            let edges = flows.edges_from(machine, op)?;
            for position in taken(machine, &edges, &constants)? {
                pending.push(edges[position].target);
                live.entry(op).or_default().push(edges[position].clone());
            }
        }
    }
    Ok((reached, live))
}

/// Solves units that calls connect.
pub fn solve(machine: &mut Machine, state: &mut State, calls: &Calls, units: &[OpId]) -> Res<()> {
    let (ir, problem): (&Ir, _) = (machine.ir, state.problem);
    let (reached, edges) = reachable(machine, units)?;
    let edges_of = |op| edges.get(&op).map_or(&[][..], |edges| edges);
    for op in state.ops.clone().into_iter().filter(|&op| reached.contains(&ir.op(op).block.get())) {
        ir.operands(op).for_each(|operand| state.add_source(state.slot(operand)));
        for &(value, receiver) in edges_of(op).iter().flat_map(|edge| &edge.transfers) {
            state.watch(state.slot(receiver), op, Some(state.slot(value)));
        }
        link_functions(ir, state, calls, op);
        state.enqueue(op);
    }
    let mut visited = HashSet::default();
    while state.next_wave(ir) {
        while let Some(op) = state.next() {
            machine.tick()?;
            if !reached.contains(&ir.op(op).block.get()) {
                continue;
            } else if !has_edges(ir, op) && !calls.crosses(ir, op) {
                pass_back(machine, state, op)?;
                continue;
            }
            let (is_all, is_first) = (state.pass_on_news(machine, op)?, visited.insert(op));
            if let Some(callee) = calls.callee(op) {
                if is_first || !is_all {
                    pass_through_call(machine, state, op, callee)?;
                }
            } else if let Some(function) = calls.left_by(ir, op) {
                // Callers that cannot be seen may need anything.
                if is_first {
                    ask(machine, state, op, |_| !calls.is_closed(function))?;
                }
            } else if is_first || problem.transfer_for(ir.def(op).class).is_some() {
                let needed: HashSet<ValueId> = steering(ir, op, edges_of(op)).into_iter().collect();
                ask(machine, state, op, |operand| needed.contains(&operand))?;
            }
        }
    }
    Ok(())
}

/// What is needed of a call's results is needed of what its callee returns, and likewise for the arguments.
fn link_functions(ir: &Ir, state: &mut State, calls: &Calls, op: OpId) {
    if let Some(callee) = calls.callee(op) {
        let is_plain = !state.problem.has_summary(ir.def(op).class);
        for (position, result) in (0..).zip(ir.results(op)) {
            let returned = state.result(callee, position, result);
            state.watch(state.slot(result), op, is_plain.then_some(returned));
        }
        let first = ir.operands(op).len() - parameters(ir, callee).len();
        for (argument, parameter) in ir.operands(op).skip(first).zip(parameters(ir, callee)) {
            state.watch(state.slot(parameter), op, is_plain.then_some(state.slot(argument)));
        }
    } else if let Some(function) = calls.left_by(ir, op) {
        for (position, value) in (0..).zip(ir.operands(op)) {
            let returned = state.result(function, position, value);
            state.watch(returned, op, Some(state.slot(value)));
        }
    }
}

fn pass_through_call(machine: &mut Machine, state: &mut State, op: OpId, callee: OpId) -> Res<()> {
    let (ir, count): (&Ir, _) = (machine.ir, machine.ir.operands(op).len());
    for (position, result) in (0..).zip(ir.results(op)) {
        let returned = state.result(callee, position, result);
        state.pass(machine, state.slot(result), returned)?;
    }
    let facts = result_facts(machine, state, op)?;
    let summary = state.problem.summary(machine, op, &facts, count)?.unwrap_or_default();
    let receivers =
        std::iter::repeat_n(None, count - parameters(ir, callee).len()).chain(parameters(ir, callee).map(Some));
    for (position, (operand, parameter)) in ir.operands(op).zip(receivers).enumerate() {
        let fact = match (summary.get(position).cloned().unwrap_or_default(), parameter) {
            (Val::None, Some(parameter)) => state.fact(parameter),
            (fact, _) => state.or_unknown(machine, fact, operand)?,
        };
        state.join(machine, operand, fact)?;
    }
    Ok(())
}

fn result_facts(machine: &mut Machine, state: &State, op: OpId) -> Res<Items> {
    machine.ir.results(op).map(|result| state.problem.or_unneeded(machine, state.fact(result), result)).collect()
}

fn pass_back(machine: &mut Machine, state: &mut State, op: OpId) -> Res<()> {
    let (ir, facts): (&Ir, _) = (machine.ir, result_facts(machine, state, op)?);
    let is_needed =
        facts.iter().any(|fact| !fact.is_none()) || ir.is(op, Traits::TERMINATOR) || !ir.effects(op).is_pure();
    if is_needed { ask_given(machine, state, op, &facts, |_| true) } else { Ok(()) }
}

fn ask(machine: &mut Machine, state: &mut State, op: OpId, is_used: impl Fn(ValueId) -> bool) -> Res<()> {
    let facts = result_facts(machine, state, op)?;
    ask_given(machine, state, op, &facts, is_used)
}

/// Adds what the transfer function asks of each operand. Where it says nothing, an operand that the op itself uses is
/// needed in full, and one that it only passes on is left to the edges.
fn ask_given(
    machine: &mut Machine,
    state: &mut State,
    op: OpId,
    facts: &[Val],
    is_used: impl Fn(ValueId) -> bool,
) -> Res<()> {
    let operands = machine.ir.operands(op);
    if operands.len() == 0 {
        return Ok(());
    }
    for (operand, fact) in operands.clone().zip(state.problem.transfer(machine, op, facts, operands.len())?) {
        let fact = if is_used(operand) { state.or_unknown(machine, fact, operand)? } else { fact };
        state.join(machine, operand, fact)?;
    }
    Ok(())
}
