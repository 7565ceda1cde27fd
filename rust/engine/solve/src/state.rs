//! What both directions share: dense facts, and a worklist that follows the order of the program.

use crate::problem::Problem;
use foldhash::HashMap;
use rewright_ir::{Fault, Ir, OpId, Res, Traits, ValueId, invalid};
use rewright_vm::{Frozen, Machine, Val};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A fact is widened from this change on.
const WIDEN_AFTER: u32 = 3;
/// An analysis is taken not to settle when one fact has changed this often, beside once for each use.
const MAX_CHANGES: u32 = 1000;

#[derive(Clone, Default)]
struct Cell {
    fact: Val,
    changes: u32,
    /// How many others contribute to it.
    sources: u32,
    /// The ops to visit when it changes, beside its users or its definition. With each, the value that the op passes
    /// the fact on to, or none if it does more with it.
    watchers: Vec<(OpId, ValueId)>,
}

pub struct State {
    pub problem: &'static Problem,
    /// In the order of the analysis's direction.
    pub ops: Vec<OpId>,
    positions: HashMap<OpId, u32>,
    queued: Vec<bool>,
    worklist: BinaryHeap<Reverse<u32>>,
    indices: HashMap<ValueId, u32>,
    cells: Vec<Cell>,
    /// For each op, the watches that fired since its last visit.
    news: HashMap<OpId, Vec<(ValueId, ValueId)>>,
}

impl State {
    pub fn new(ir: &Ir, problem: &'static Problem, unit: OpId) -> State {
        let mut ops: Vec<OpId> = ir.walk_unit(unit).collect();
        if !problem.is_forward {
            ops.reverse();
        }
        let holders = ops.iter().copied().filter(|&op| !ir.is(op, Traits::ISOLATED)).chain([unit]);
        let blocks = holders.flat_map(|op| ir.regions(op)).flat_map(|region| ir.blocks_in(region));
        let values = blocks.flat_map(|block| ir.arguments(block)).chain(ops.iter().flat_map(|&op| ir.results(op)));
        // Index 0 is for values from elsewhere, which only invalid IR has.
        let indices: HashMap<ValueId, u32> = values.zip(1..).collect();
        let (cells, queued) = (vec![Cell::default(); indices.len() + 1], vec![false; ops.len()]);
        State {
            problem,
            positions: ops.iter().copied().zip(0..).collect(),
            ops,
            queued,
            worklist: BinaryHeap::new(),
            indices,
            cells,
            news: HashMap::default(),
        }
    }

    fn cell(&mut self, value: ValueId) -> &mut Cell {
        &mut self.cells[self.indices.get(&value).map_or(0, |&index| index as usize)]
    }

    pub fn fact(&mut self, value: ValueId) -> Val {
        self.cell(value).fact.clone()
    }

    pub fn watch(&mut self, value: ValueId, op: OpId, receiver: ValueId) {
        self.cell(value).watchers.push((op, receiver));
    }

    pub fn forget_news(&mut self, op: OpId) {
        self.news.remove(&op);
    }

    /// Passes on only the facts that changed since the op's last visit, so that a wide op costs no more than a narrow
    /// one. False if that is not all that the op has to do.
    pub fn pass_on_news(&mut self, machine: &mut Machine, op: OpId) -> Res<bool> {
        let news = self.news.remove(&op).unwrap_or_default();
        if news.iter().any(|(_, receiver)| receiver.is_none()) {
            return Ok(false);
        }
        for (value, receiver) in news {
            let fact = self.fact(value);
            self.join(machine, receiver, fact)?;
        }
        Ok(true)
    }

    pub fn add_source(&mut self, value: ValueId) {
        self.cell(value).sources += 1;
    }

    pub fn enqueue(&mut self, op: OpId) {
        if let Some(&position) = self.positions.get(&op)
            && !std::mem::replace(&mut self.queued[position as usize], true)
        {
            self.worklist.push(Reverse(position));
        }
    }

    pub fn next(&mut self) -> Option<OpId> {
        let Reverse(position) = self.worklist.pop()?;
        self.queued[position as usize] = false;
        Some(self.ops[position as usize])
    }

    /// Adds what one source says of a value.
    pub fn join(&mut self, machine: &mut Machine, value: ValueId, fact: Val) -> Res<()> {
        let (problem, cell) = (self.problem, self.cell(value));
        let joined = match &cell.fact {
            old if fact.is_none() || *old == fact => return Ok(()),
            Val::None => fact,
            old => problem.join(
                machine,
                value,
                old,
                &fact,
                cell.changes >= WIDEN_AFTER + cell.sources.saturating_sub(2),
            )?,
        };
        self.set(machine.ir, value, joined)
    }

    pub fn set(&mut self, ir: &Ir, value: ValueId, fact: Val) -> Res<()> {
        let cell = self.cell(value);
        if cell.fact == fact {
            return Ok(());
        }
        (cell.fact, cell.changes) = (fact, cell.changes + 1);
        if cell.changes > MAX_CHANGES + cell.sources {
            let place = ir.definer(value).some().unwrap_or(ir.owner(ir.block_of(value)));
            let message = format!(
                "the analysis '{}' does not settle on a value of this '{}'; give its lattice a `widen`",
                self.problem.name,
                ir.name(place)
            );
            return invalid(message).map_err(|fault: Fault| fault.at(ir.op(place).offset.get()));
        }
        for (op, receiver) in cell.watchers.clone() {
            self.news.entry(op).or_default().push((value, receiver));
            self.enqueue(op);
        }
        match self.problem.is_forward {
            true => ir.users(value).for_each(|user| self.enqueue(user)),
            false => self.enqueue(ir.definer(value)),
        }
        Ok(())
    }

    pub fn finish(self) -> HashMap<ValueId, Frozen> {
        self.indices.iter().map(|(&value, &index)| (value, self.cells[index as usize].fact.freeze())).collect()
    }
}
