//! Solutions, kept while the IR is edited.
//!
//! A rule's replacement computes what the old value did, so it leaves forward facts valid. Any other edit drops the
//! facts that depend on it. A dropped or new forward fact is found again from the operands; a backward one is unknown.

use crate::backward;
use crate::calls::{Calls, unit_of};
use crate::flow::has_edges;
use crate::forward::Forward;
use crate::problem::Problem;
use crate::state::State;
use foldhash::{HashMap, HashSet};
use rewright_attrs::Attr;
use rewright_ir::{FRESH, Ir, Listener, NESTED, OpId, Res, Traits, ValueId};
use rewright_vm::{Class, Frozen, Items, Machine, Val};
use std::any::Any;
use std::collections::hash_map::Entry;
use std::sync::{Arc, LazyLock};

static NO_CALLS: LazyLock<Arc<Calls>> = LazyLock::new(Arc::default);

/// The facts of one analysis in one unit, or in all that calls connect.
struct Solution {
    problem: &'static Problem,
    calls: Arc<Calls>,
    /// The units, and the ops in them whose regions have been solved.
    holders: HashSet<OpId>,
    facts: HashMap<ValueId, Arc<Frozen>>,
}

#[derive(Default)]
struct Facts {
    /// Each with the first of its units.
    solutions: Vec<(OpId, Box<Solution>)>,
    calls: Option<Arc<Calls>>,
    /// The ops made or changed since the last question, each with whether it still computes the same.
    edits: Vec<(OpId, bool)>,
}

/// Solutions for more functions than this are solved again when they are asked for.
const KEPT: usize = 32;

impl Listener for Facts {
    fn edited(&mut self, op: OpId, keeps_meaning: bool) {
        if !self.solutions.is_empty() || self.calls.is_some() {
            self.edits.push((op, keeps_meaning));
        }
    }

    fn attributes(&self, visit: &mut dyn FnMut(Attr)) {
        self.solutions.iter().flat_map(|known| known.1.facts.values()).for_each(|fact| fact.attributes(visit));
        self.calls.iter().for_each(|calls| calls.attributes(visit));
    }
}

impl Facts {
    /// They are the editor's listener, from the first question on.
    fn of<'m>(machine: &'m mut Machine) -> &'m mut Facts {
        let listener: &mut dyn Any = &mut **machine.editor.listener.get_or_insert_with(|| Box::<Facts>::default());
        listener.downcast_mut().expect("the solver is the only listener")
    }

    fn catch_up(&mut self, ir: &Ir) {
        for (op, keeps_meaning) in std::mem::take(&mut self.edits).into_iter().filter(|edit| !ir.is_erased(edit.0)) {
            if self.calls.as_ref().is_some_and(|calls| calls.is_outdated_by(ir, op)) {
                self.forget_calls();
            }
            self.solutions.retain_mut(|(_, solution)| match solution.problem.is_forward {
                true => keeps_meaning || solution.drop_downstream(ir, op),
                false => solution.drop_upstream(ir, op),
            });
        }
    }

    fn forget_calls(&mut self) {
        self.calls = None;
        self.solutions.retain(|known| known.1.calls.root.is_none());
    }
}

/// The calls that an analysis may follow from a unit: those inside the op that the running pass was given.
fn calls_around(machine: &mut Machine, problem: &Problem, unit: OpId) -> Res<Arc<Calls>> {
    let ir: &Ir = machine.ir;
    let steps = (ir.ancestors(unit).count() - 1).checked_sub(machine.editor.analysis_depth as usize);
    let root = steps.and_then(|steps| ir.ancestors(unit).nth(steps));
    let Some(root) = root.filter(|&root| problem.follows_calls && ir.is(root, Traits::SYMBOL_TABLE)) else {
        return Ok(NO_CALLS.clone());
    };
    match &Facts::of(machine).calls {
        Some(calls) if calls.root == root => Ok(calls.clone()),
        _ => {
            let (calls, facts) = (Arc::new(Calls::inside(machine, root)?), Facts::of(machine));
            facts.forget_calls();
            Ok(facts.calls.insert(calls).clone())
        }
    }
}

impl Solution {
    fn new(machine: &mut Machine, problem: &'static Problem, calls: &Arc<Calls>, units: &[OpId]) -> Res<Solution> {
        let ir: &Ir = machine.ir;
        let units: Vec<OpId> = units.iter().copied().filter(|&unit| !ir.is_erased(unit)).collect();
        let mut state = State::new(ir, problem, units.iter().flat_map(|&u| ir.walk_unit(u)).collect(), &units, calls);
        match problem.is_forward {
            true => Forward::new(&mut state, calls).solve_units(machine, &units)?,
            false => backward::solve(machine, &mut state, calls, &units)?,
        }
        let (holders, facts) = (units.into_iter().collect(), HashMap::default());
        let mut solution = Solution { problem, calls: calls.clone(), holders, facts };
        solution.take_in(ir, &state);
        Ok(solution)
    }

    fn take_in(&mut self, ir: &Ir, state: &State) {
        self.holders.extend(state.ops.iter().filter(|&&op| ir.regions(op).len() > 0 && !ir.is(op, Traits::ISOLATED)));
        self.facts.extend(state.finish());
    }

    /// False if control flow is affected, so that nothing can be kept.
    fn drop_downstream(&mut self, ir: &Ir, op: OpId) -> bool {
        let mut pending = vec![op];
        while let Some(op) = pending.pop() {
            if self.holders.contains(&op) || has_edges(ir, op) || self.calls.crosses(ir, op) {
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
                let is_parameter = ir.is(ir.owner(block), Traits::ISOLATED) && ir.block(block).previous.get().is_none();
                match definer {
                    OpId::NONE if is_parameter && self.calls.callers(ir.owner(block)).is_empty() => {}
                    _ if definer.is_none() || has_edges(ir, definer) || self.calls.crosses(ir, definer) => {
                        return false;
                    }
                    _ => pending.push(definer),
                }
            }
        }
        true
    }

    fn fact(&mut self, machine: &mut Machine, wanted: ValueId) -> Res<Val> {
        let ir: &Ir = machine.ir;
        if let Some(fact) = self.facts.get(&wanted) {
            return Ok(fact.thaw());
        } else if !self.problem.is_forward {
            return self.problem.unknown(machine, wanted);
        }
        // A value with no op is to be looked at. With one, all that the op needs has been.
        let (mut pending, mut unfinished) = (vec![(wanted, OpId::NONE)], Vec::new());
        while let Some((value, ready)) = pending.pop() {
            if ready.is_some() {
                self.find_again(machine, ready)?;
            } else if let Entry::Vacant(new) = self.facts.entry(value) {
                // Unknown until more is found, which also ends a cycle in a graph.
                new.insert(self.problem.unknown(machine, value)?.freeze().into());
                let op = self.new_holder(ir, value).unwrap_or(ir.definer(value));
                if ir.op(op).has(NESTED) && (self.holders.contains(&op) || !is_complete(ir, op)) {
                    unfinished.push(value);
                } else if op.is_some() {
                    self.holders.extend(ir.op(op).has(NESTED).then_some(op));
                    pending.push((value, op));
                    pending.extend(used_from_outside(ir, op).into_iter().map(|operand| (operand, OpId::NONE)));
                }
            }
        }
        let fact = self.facts[&wanted].thaw();
        unfinished.iter().filter(|&&value| ir.op(ir.definer(value)).has(FRESH)).for_each(|v| _ = self.facts.remove(v));
        Ok(fact)
    }

    /// The outermost op with regions that was built after the solution, and that defines or holds a value.
    fn new_holder(&self, ir: &Ir, value: ValueId) -> Option<OpId> {
        let op = ir.definer(value).some().unwrap_or(ir.owner(ir.block_of(value)));
        ir.ancestors(op).take_while(|op| !self.holders.contains(op)).last().filter(|&op| ir.op(op).has(NESTED))
    }

    /// Finds the facts of an op, and of all inside it, from those of the values that they use.
    fn find_again(&mut self, machine: &mut Machine, op: OpId) -> Res<()> {
        let (ir, problem): (&Ir, _) = (machine.ir, self.problem);
        if ir.op(op).has(NESTED) {
            let mut state = State::new(ir, problem, [op].into_iter().chain(ir.walk_unit(op)).collect(), &[], &NO_CALLS);
            used_from_outside(ir, op).into_iter().for_each(|value| state.import(value, self.facts[&value].thaw()));
            Forward::new(&mut state, &NO_CALLS).solve_op(machine, op)?;
            self.take_in(ir, &state);
            return Ok(());
        }
        let facts: Items = ir.operands(op).map(|operand| self.facts[&operand].thaw()).collect();
        if !facts.iter().any(Val::is_none) {
            let results = ir.results(op).zip(problem.transfer(machine, op, &facts, ir.results(op).len())?);
            let known = results.filter(|(_, fact)| !fact.is_none());
            self.facts.extend(known.map(|(result, fact)| (result, fact.freeze().into())));
        }
        Ok(())
    }
}

/// Whether an op with regions can be solved by itself. One that a running rule has built may lack a part as yet.
fn is_complete(ir: &Ir, op: OpId) -> bool {
    let is_built = |op: OpId| {
        let mut blocks = ir.regions(op).flat_map(|region| ir.blocks_in(region)).peekable();
        let is_ended = |block| ir.is(ir.block(block).last.get(), Traits::TERMINATOR);
        !ir.is(op, Traits::REGION_FLOW) || (blocks.peek().is_some() && blocks.all(is_ended))
    };
    !ir.op(op).has(FRESH) && !ir.is(op, Traits::TERMINATOR | Traits::ISOLATED) && ir.walk(op).chain([op]).all(is_built)
}

fn used_from_outside(ir: &Ir, op: OpId) -> Vec<ValueId> {
    let inside: HashSet<OpId> = ir.walk_unit(op).chain(ir.op(op).has(NESTED).then_some(op)).collect();
    let used = [op].into_iter().chain(ir.walk_unit(op)).flat_map(|user| ir.operands(user));
    used.filter(|&value| !inside.contains(&ir.owner(ir.block_of(value)))).collect()
}

/// What an analysis knows of a value.
pub fn fact(machine: &mut Machine, analysis: &'static Class, value: ValueId) -> Res<Val> {
    let ir: &Ir = machine.ir;
    let is_solving = machine.editor.solving.contains(&analysis.id);
    let facts = Facts::of(machine);
    facts.catch_up(ir);
    let latest = facts.solutions.iter().rfind(|known| known.1.problem.class.id == analysis.id);
    if let Some(fact) = latest.and_then(|known| known.1.facts.get(&value)).filter(|_| !is_solving) {
        return Ok(fact.thaw());
    }
    let (unit, problem) = (unit_of(ir, ir.owner(ir.block_of(value))), Problem::load(analysis)?);
    asking(machine, problem, |machine| {
        let calls = calls_around(machine, problem, unit)?;
        let (units, solutions) = (calls.group(&unit), &mut Facts::of(machine).solutions);
        // It is taken out, since a transfer function may ask another analysis.
        let is_it = |known: &(OpId, Box<Solution>)| known.0 == units[0] && known.1.problem.class.id == analysis.id;
        let mut solution = match solutions.iter().position(is_it) {
            Some(position) => solutions.remove(position).1,
            None => Box::new(Solution::new(machine, problem, &calls, units)?),
        };
        let fact = solution.fact(machine, value)?;
        let solutions = &mut Facts::of(machine).solutions;
        solutions.push((units[0], solution));
        solutions.drain(..solutions.len().saturating_sub(KEPT));
        Ok(fact)
    })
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
