//! What both directions share: dense facts, and a worklist that follows the order of the program.
//!
//! Work goes in waves. A fact that passes between functions is announced only when the worklist is empty, so that a
//! function hears of all its calls at once, and its calls of all its returns.

use crate::calls::{Calls, parameters};
use crate::problem::Problem;
use foldhash::HashMap;
use rewright_ir::{Fault, Ir, OpId, Res, Traits, ValueId, invalid};
use rewright_vm::{Frozen, Items, Machine, Val};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;
use std::sync::Arc;

/// A fact is widened from this change on.
const WIDEN_AFTER: u32 = 3;
/// A fact that passes between functions is widened once it has changed in this many waves.
const WIDEN_AFTER_WAVES: u32 = 8;
/// An analysis is taken not to settle when one fact has changed this often, beside once for each use.
const MAX_CHANGES: u32 = 1000;

/// The place of a fact. Place 0 is for values from elsewhere, which only invalid IR has.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Slot(u32);

#[derive(Clone, Default)]
struct Cell {
    fact: Val,
    /// Its value. If it has none of its own, one that stands in for it when the analysis's hooks need one.
    value: ValueId,
    changes: u32,
    /// How many others contribute to it.
    sources: u32,
    /// The first of its list in `watches`, or 0.
    watch: u32,
    /// Whether it passes between functions, and if so, whether it has changed in this wave.
    is_boundary: bool,
    is_held: bool,
}

/// An op to visit when a fact changes, beside its users or its definition.
#[derive(Clone, Copy, Default)]
struct Watch {
    op: OpId,
    /// Where the op passes the fact on to, or none if it does more with it.
    receiver: Option<Slot>,
    next: u32,
}

pub struct State {
    pub problem: &'static Problem,
    /// In the order of the analysis's direction.
    pub ops: Vec<OpId>,
    positions: HashMap<OpId, u32>,
    queued: Vec<bool>,
    worklist: BinaryHeap<Reverse<u32>>,
    slots: HashMap<ValueId, Slot>,
    /// For each function and position: the join of what it returns, or going backward, of what its calls need.
    results: HashMap<(OpId, u32), Slot>,
    cells: Vec<Cell>,
    watches: Vec<Watch>,
    /// For each op, the watches that fired since its last visit.
    news: HashMap<OpId, Vec<(Slot, Option<Slot>)>>,
    /// The facts to announce in the next wave.
    held: Vec<Slot>,
    /// Most values get an equal one, and share it.
    last_unknown: Val,
}

impl State {
    /// For the values of the ops, and the arguments of their regions and of those of the units.
    pub fn new(ir: &Ir, problem: &'static Problem, mut ops: Vec<OpId>, units: &[OpId], calls: &Calls) -> State {
        if !problem.is_forward {
            ops.reverse();
        }
        let holders = ops.iter().filter(|&&op| !ir.is(op, Traits::ISOLATED)).chain(units);
        let blocks = holders.flat_map(|&op| ir.regions(op)).flat_map(|region| ir.blocks_in(region));
        let values = blocks.flat_map(|block| ir.arguments(block)).chain(ops.iter().flat_map(|&op| ir.results(op)));
        let values: Vec<ValueId> = values.collect();
        let mut state = State {
            problem,
            positions: ops.iter().copied().zip(0..ops.len() as u32).collect(),
            queued: vec![false; ops.len()],
            ops,
            worklist: BinaryHeap::new(),
            slots: values.iter().copied().zip((1..values.len() as u32 + 1).map(Slot)).collect(),
            results: HashMap::default(),
            cells: [ValueId::NONE].into_iter().chain(values).map(|value| Cell { value, ..Cell::default() }).collect(),
            watches: vec![Watch::default()],
            news: HashMap::default(),
            held: Vec::new(),
            last_unknown: Val::None,
        };
        for &function in units.iter().filter(|&&unit| !calls.callers(unit).is_empty()) {
            parameters(ir, function).for_each(|parameter| state.cell(state.slot(parameter)).is_boundary = true);
        }
        state
    }

    #[inline]
    pub fn slot(&self, value: ValueId) -> Slot {
        self.slots.get(&value).copied().unwrap_or_default()
    }

    /// A place for a fact that belongs to no value.
    pub fn new_slot(&mut self, stand_in: ValueId) -> Slot {
        self.cells.push(Cell { value: stand_in, ..Cell::default() });
        Slot(self.cells.len() as u32 - 1)
    }

    /// The place of a function's result. `stand_in` is returned there, or is that result of a call.
    pub fn result(&mut self, function: OpId, position: u32, stand_in: ValueId) -> Slot {
        if let Some(&slot) = self.results.get(&(function, position)) {
            return slot;
        }
        let slot = self.new_slot(stand_in);
        self.cell(slot).is_boundary = true;
        *self.results.entry((function, position)).or_insert(slot)
    }

    /// Takes in a value from outside the ops, whose fact is settled.
    pub fn import(&mut self, value: ValueId, fact: Val) {
        let slot = self.new_slot(value);
        self.cell(slot).fact = fact;
        self.slots.insert(value, slot);
    }

    fn cell(&mut self, slot: Slot) -> &mut Cell {
        &mut self.cells[slot.0 as usize]
    }

    pub fn at(&self, slot: Slot) -> &Val {
        &self.cells[slot.0 as usize].fact
    }

    pub fn fact(&self, value: ValueId) -> Val {
        self.at(self.slot(value)).clone()
    }

    pub fn operand_facts(&self, ir: &Ir, op: OpId) -> Items {
        ir.operands(op).map(|operand| self.fact(operand)).collect()
    }

    pub fn or_unknown(&mut self, machine: &mut Machine, fact: Val, value: ValueId) -> Res<Val> {
        if !fact.is_none() {
            return Ok(fact);
        }
        let unknown = self.problem.unknown(machine, value)?;
        if unknown != self.last_unknown {
            self.last_unknown = unknown;
        }
        Ok(self.last_unknown.clone())
    }

    pub fn watch(&mut self, slot: Slot, op: OpId, receiver: Option<Slot>) {
        let position = self.watches.len() as u32;
        let next = std::mem::replace(&mut self.cell(slot).watch, position);
        self.watches.push(Watch { op, receiver, next });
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
        news.into_iter().try_for_each(|(slot, receiver)| self.pass(machine, slot, receiver.unwrap_or_default()))?;
        Ok(true)
    }

    pub fn add_source(&mut self, slot: Slot) {
        self.cell(slot).sources += 1;
    }

    pub fn enqueue(&mut self, op: OpId) {
        if let Some(&position) = self.positions.get(&op)
            && !std::mem::replace(&mut self.queued[position as usize], true)
        {
            self.worklist.push(Reverse(position));
        }
    }

    /// The next op of this wave.
    pub fn next(&mut self) -> Option<OpId> {
        let Reverse(position) = self.worklist.pop()?;
        self.queued[position as usize] = false;
        Some(self.ops[position as usize])
    }

    /// Starts the next wave. False if there is no work for one.
    pub fn next_wave(&mut self, ir: &Ir) -> bool {
        for slot in std::mem::take(&mut self.held) {
            self.cell(slot).is_held = false;
            self.announce(ir, slot);
        }
        !self.worklist.is_empty()
    }

    pub fn pass(&mut self, machine: &mut Machine, from: Slot, to: Slot) -> Res<()> {
        self.join_at(machine, to, self.at(from).clone())
    }

    /// Adds what one source says of a value.
    pub fn join(&mut self, machine: &mut Machine, value: ValueId, fact: Val) -> Res<()> {
        self.join_at(machine, self.slot(value), fact)
    }

    pub fn join_at(&mut self, machine: &mut Machine, slot: Slot, fact: Val) -> Res<()> {
        let (problem, cell) = (self.problem, self.cell(slot));
        let widens = match cell.is_boundary {
            true => cell.changes >= WIDEN_AFTER_WAVES,
            false => cell.changes >= WIDEN_AFTER + cell.sources.saturating_sub(2),
        };
        let joined = match &cell.fact {
            old if fact.is_none() || *old == fact => return Ok(()),
            Val::None => fact,
            old => problem.join(machine, cell.value, old, &fact, widens)?,
        };
        self.set(machine.ir, slot, joined)
    }

    pub fn set(&mut self, ir: &Ir, slot: Slot, fact: Val) -> Res<()> {
        let (problem, cell) = (self.problem, self.cell(slot));
        if cell.fact == fact {
            return Ok(());
        }
        (cell.fact, cell.changes) = (fact, cell.changes + u32::from(!cell.is_held));
        if cell.changes > MAX_CHANGES + cell.sources {
            let place = ir.definer(cell.value).some().unwrap_or(ir.owner(ir.block_of(cell.value)));
            let message = format!(
                "the analysis '{}' does not settle on a value of this '{}'; give its lattice a `widen`",
                problem.name,
                ir.name(place)
            );
            return invalid(message).map_err(|fault: Fault| fault.at(ir.op(place).offset.get()));
        }
        if !cell.is_boundary {
            self.announce(ir, slot);
        } else if !std::mem::replace(&mut cell.is_held, true) {
            self.held.push(slot);
        }
        Ok(())
    }

    fn announce(&mut self, ir: &Ir, slot: Slot) {
        let Cell { value, mut watch, .. } = *self.cell(slot);
        while watch != 0 {
            let Watch { op, receiver, next } = self.watches[watch as usize];
            self.news.entry(op).or_default().push((slot, receiver));
            self.enqueue(op);
            watch = next;
        }
        match self.problem.is_forward {
            true => ir.users(value).for_each(|user| self.enqueue(user)),
            false => self.enqueue(ir.definer(value)),
        }
    }

    /// Each value with its fact. Values that shared one still do.
    pub fn finish(&self) -> impl ExactSizeIterator<Item = (ValueId, Arc<Frozen>)> {
        let (mut shared, nothing) = (HashMap::default(), Arc::new(Val::None.freeze()));
        self.slots.iter().map(move |(&value, &slot)| match self.at(slot) {
            Val::None => (value, nothing.clone()),
            fact @ Val::Seq(seq) if Rc::strong_count(seq) > 1 => {
                (value, Arc::clone(shared.entry(Rc::as_ptr(seq)).or_insert_with(|| Arc::new(fact.freeze()))))
            }
            fact => (value, Arc::new(fact.freeze())),
        })
    }
}
