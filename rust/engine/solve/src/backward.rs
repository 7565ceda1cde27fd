//! Facts flow from uses to definitions. Only literal conditions rule an edge out.

use crate::flow::{Edge, Flows, has_edges, taken};
use crate::state::State;
use foldhash::{HashMap, HashSet};
use rewright_ir::{BlockId, Ir, OpId, Res, Traits, ValueId};
use rewright_vm::schema::Schema;
use rewright_vm::{Items, Machine, Val};

/// The edges that can be taken from each op that can run and has any.
type Edges = HashMap<OpId, Vec<Edge>>;

fn reachable(machine: &mut Machine, unit: OpId) -> Res<(HashSet<BlockId>, Edges)> {
    let ir: &Ir = machine.ir;
    let mut pending: Vec<BlockId> = ir.regions(unit).map(|region| ir.region(region).first.get()).collect();
    let (mut reached, mut live, mut flows) = (HashSet::default(), Edges::default(), Flows::default());
    while let Some(block) = pending.pop() {
        for op in ir.ops_in(if reached.insert(block) { block } else { BlockId::NONE }).filter(|&op| has_edges(ir, op)) {
            let constants = Val::tuple(ir.operands(op).map(|operand| ir.literal(operand).splat()));
            let edges = flows.edges_from(machine, op)?;
            for edge in taken(machine, &edges, &constants)? {
                pending.push(edge.target);
                live.entry(op).or_default().push(edge.clone());
            }
        }
    }
    Ok((reached, live))
}

pub fn solve(machine: &mut Machine, state: &mut State, unit: OpId) -> Res<()> {
    let ir: &Ir = machine.ir;
    let (reached, edges) = reachable(machine, unit)?;
    for op in state.ops.clone().into_iter().filter(|&op| reached.contains(&ir.op(op).block.get())) {
        ir.operands(op).for_each(|operand| state.add_source(operand));
        edges
            .get(&op)
            .into_iter()
            .flatten()
            .flat_map(|edge| &edge.transfers)
            .for_each(|transfer| state.watch(transfer.1, op, transfer.0));
        state.enqueue(op);
    }
    let mut visited = HashSet::default();
    while let Some(op) = state.next() {
        machine.tick()?;
        if has_edges(ir, op) {
            state.pass_on_news(machine, op)?;
            if visited.insert(op) || state.problem.transfer_for(ir.def(op).class).is_some() {
                ask_for_the_rest(machine, state, op, edges.get(&op).map_or(&[], |edges| edges))?;
            }
        } else if reached.contains(&ir.op(op).block.get()) {
            pass_back(machine, state, op)?;
        }
    }
    Ok(())
}

/// An operand that is not just passed on, such as a condition or a bound, is needed in full, unless a transfer
/// function says otherwise. What that says of any other operand is added to what the edges bring.
fn ask_for_the_rest(machine: &mut Machine, state: &mut State, op: OpId, edges: &[Edge]) -> Res<()> {
    let ir: &Ir = machine.ir;
    let mut unexplained: HashMap<ValueId, usize> = HashMap::default();
    ir.operands(op).for_each(|operand| *unexplained.entry(operand).or_default() += 1);
    // The edges of a branch pass different operands; those of a region op may pass the same ones.
    let mut passed: HashMap<ValueId, usize> = HashMap::default();
    for edge in edges {
        let mut counts: HashMap<ValueId, usize> = HashMap::default();
        edge.transfers.iter().for_each(|transfer| *counts.entry(transfer.0).or_default() += 1);
        for (value, count) in counts {
            let total = passed.entry(value).or_default();
            *total = if edge.owner.is_none() { *total + count } else { count.max(*total) };
        }
    }
    let problem = state.problem;
    let facts = result_facts(machine, state, op)?;
    for (operand, fact) in ir.operands(op).zip(problem.transfer(machine, op, &facts, ir.operands(op).len())?) {
        let is_unexplained = unexplained[&operand] > passed.get(&operand).copied().unwrap_or(0);
        let fact = if is_unexplained { problem.or_unknown(machine, fact, operand)? } else { fact };
        state.join(machine, operand, fact)?;
    }
    Ok(())
}

fn result_facts(machine: &mut Machine, state: &mut State, op: OpId) -> Res<Items> {
    let problem = state.problem;
    machine.ir.results(op).map(|result| problem.or_unneeded(machine, state.fact(result), result)).collect()
}

fn pass_back(machine: &mut Machine, state: &mut State, op: OpId) -> Res<()> {
    let (ir, problem): (&Ir, _) = (machine.ir, state.problem);
    let facts = result_facts(machine, state, op)?;
    let is_needed =
        facts.iter().any(|fact| !fact.is_none()) || ir.is(op, Traits::TERMINATOR) || !ir.effects(op).is_pure();
    if !is_needed || ir.operands(op).len() == 0 {
        return Ok(());
    }
    for (operand, fact) in ir.operands(op).zip(problem.transfer(machine, op, &facts, ir.operands(op).len())?) {
        let fact = problem.or_unknown(machine, fact, operand)?;
        state.join(machine, operand, fact)?;
    }
    Ok(())
}
