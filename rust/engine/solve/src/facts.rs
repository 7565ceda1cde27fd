//! Solutions, kept while the IR is edited.
//!
//! A rule's replacement computes what the old value did, so it leaves forward facts valid. Any other edit drops the
//! facts that depend on it. A dropped or new forward fact is found again from the operands; a backward one is unknown.

use crate::flow::has_edges;
use crate::problem::Problem;
use crate::state::State;
use crate::{backward, forward};
use foldhash::HashMap;
use rewright_attrs::Attr;
use rewright_ir::{Ir, Listener, NESTED, OpId, Res, Traits, ValueId};
use rewright_vm::{Class, Frozen, Items, Machine, Val};
use std::any::Any;
use std::collections::hash_map::Entry;

struct Solution {
    problem: &'static Problem,
    unit: OpId,
    facts: HashMap<ValueId, Frozen>,
}

#[derive(Default)]
struct Facts {
    solutions: Vec<Solution>,
    /// The ops made or changed since the last question, each with whether it still computes the same.
    edits: Vec<(OpId, bool)>,
}

/// Solutions for more functions than this are solved again when they are asked for.
const KEPT: usize = 32;

impl Listener for Facts {
    fn edited(&mut self, op: OpId, keeps_meaning: bool) {
        if !self.solutions.is_empty() {
            self.edits.push((op, keeps_meaning));
        }
    }

    fn attributes(&self, visit: &mut dyn FnMut(Attr)) {
        self.solutions.iter().flat_map(|solution| solution.facts.values()).for_each(|fact| fact.attributes(visit));
    }
}

impl Facts {
    /// They are the editor's listener, from the first question on.
    fn of<'m>(machine: &'m mut Machine) -> &'m mut Facts {
        let listener: &mut dyn Any = &mut **machine.editor.listener.get_or_insert_with(|| Box::<Facts>::default());
        listener.downcast_mut().expect("the solver is the only listener")
    }

    fn catch_up(&mut self, ir: &Ir) {
        for (op, keeps_meaning) in self.edits.drain(..).filter(|edit| !ir.is_erased(edit.0)) {
            self.solutions.retain_mut(|solution| match solution.problem.is_forward {
                true => keeps_meaning || solution.drop_downstream(ir, op),
                false => solution.drop_upstream(ir, op),
            });
        }
    }
}

impl Solution {
    /// False if control flow is affected, so that nothing can be kept.
    fn drop_downstream(&mut self, ir: &Ir, op: OpId) -> bool {
        let mut pending = vec![op];
        while let Some(op) = pending.pop() {
            if op == self.unit || has_edges(ir, op) {
                return false;
            }
            pending.extend(
                ir.results(op).filter(|result| self.facts.remove(result).is_some()).flat_map(|result| ir.users(result)),
            );
        }
        true
    }

    fn drop_upstream(&mut self, ir: &Ir, op: OpId) -> bool {
        let mut pending = vec![op];
        while let Some(op) = pending.pop() {
            for operand in ir.operands(op).filter(|operand| self.facts.remove(operand).is_some()) {
                let (definer, block) = (ir.definer(operand), ir.block_of(operand));
                let is_parameter = ir.owner(block) == self.unit && ir.block(block).previous.get().is_none();
                match definer {
                    OpId::NONE if is_parameter => {}
                    _ if definer.is_none() || has_edges(ir, definer) => return false,
                    _ => pending.push(definer),
                }
            }
        }
        true
    }

    fn fact(&mut self, machine: &mut Machine, wanted: ValueId) -> Res<Val> {
        let (ir, problem): (&Ir, _) = (machine.ir, self.problem);
        if !problem.is_forward && !self.facts.contains_key(&wanted) {
            return problem.unknown(machine, wanted);
        }
        let mut pending = vec![(wanted, false)];
        while let Some((value, has_operands)) = pending.pop() {
            let op = ir.definer(value);
            if has_operands {
                let facts: Items = ir.operands(op).map(|operand| self.facts[&operand].thaw()).collect();
                if !facts.iter().any(Val::is_none) {
                    let results = ir.results(op).zip(problem.transfer(machine, op, &facts, ir.results(op).len())?);
                    self.facts.extend(
                        results.filter(|(_, fact)| !fact.is_none()).map(|(result, fact)| (result, fact.freeze())),
                    );
                }
            } else if let Entry::Vacant(new) = self.facts.entry(value) {
                // Unknown until more is found, which also ends a cycle in a graph.
                new.insert(problem.unknown(machine, value)?.freeze());
                if op.is_some() && !ir.op(op).has(NESTED) {
                    pending.push((value, true));
                    pending.extend(ir.operands(op).map(|operand| (operand, false)));
                }
            }
        }
        Ok(self.facts[&wanted].thaw())
    }
}

/// What an analysis knows of a value.
pub fn fact(machine: &mut Machine, analysis: &'static Class, value: ValueId) -> Res<Val> {
    let ir: &Ir = machine.ir;
    let holder = ir.owner(ir.block_of(value));
    let unit = ir.ancestors(holder).find(|&op| ir.is(op, Traits::ISOLATED)).unwrap_or(holder);
    let facts = Facts::of(machine);
    facts.catch_up(ir);
    // It is taken out, since a transfer function may ask another analysis.
    let position = facts.solutions.iter().position(|known| known.unit == unit && known.problem.class.id == analysis.id);
    let mut solution = match position {
        Some(position) => facts.solutions.remove(position),
        None => solve(machine, Problem::load(analysis)?, unit)?,
    };
    let fact = asking(machine, solution.problem, |machine| solution.fact(machine, value))?;
    let solutions = &mut Facts::of(machine).solutions;
    solutions.push(solution);
    solutions.drain(..solutions.len().saturating_sub(KEPT));
    Ok(fact)
}

fn solve(machine: &mut Machine, problem: &'static Problem, unit: OpId) -> Res<Solution> {
    let mut state = State::new(machine.ir, problem, unit);
    let solve = if problem.is_forward { forward::solve } else { backward::solve };
    asking(machine, problem, |machine| solve(machine, &mut state, unit))?;
    Ok(Solution { problem, unit, facts: state.finish() })
}

/// Runs code of an analysis, which must not come back to ask for the facts that it is finding.
fn asking<T>(machine: &mut Machine, problem: &'static Problem, work: impl FnOnce(&mut Machine) -> Res<T>) -> Res<T> {
    if machine.editor.solving.contains(&problem.class.id) {
        return rewright_ir::usage(format!(
            "the analysis '{}' asks for its own facts; use the arguments",
            problem.name
        ));
    }
    machine.editor.solving.push(problem.class.id);
    let result = work(machine);
    machine.editor.solving.pop();
    result
}

/// Runs one transfer function on facts that the caller gives.
pub fn across(machine: &mut Machine, analysis: &'static Class, op: OpId, facts: &[Val]) -> Res<Items> {
    let problem = Problem::load(analysis)?;
    let (operands, results) = (machine.ir.operands(op).len(), machine.ir.results(op).len());
    let (given, found) = if problem.is_forward { (operands, results) } else { (results, operands) };
    if facts.len() != given {
        return rewright_ir::usage(format!("the op needs {given} facts, but there are {}", facts.len()));
    }
    problem.transfer(machine, op, facts, found)
}
