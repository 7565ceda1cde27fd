//! Control dependence: a condition decides which of several values arrives where paths meet again.

use crate::calls::Calls;
use crate::flow::has_flow;
use crate::state::{Slot, State};
use foldhash::{HashMap, HashSet};
use rewright_ir::{BlockId, Ir, OpId, RegionId, Res, Traits, ValueId, immediate_dominators};
use rewright_vm::Machine;

#[derive(Default)]
pub struct Control {
    regions: HashSet<RegionId>,
    /// For a block of those regions, the first that every path from it to an exit passes. None if they share none.
    meetings: HashMap<BlockId, BlockId>,
    /// What the conditions add that decide whether a block runs, or where it goes.
    decided: HashMap<BlockId, Slot>,
}

fn successors(ir: &Ir, block: BlockId) -> impl Iterator<Item = BlockId> + '_ {
    ir.successors(ir.block(block).last.get())
}

fn predecessors(ir: &Ir, block: BlockId) -> impl Iterator<Item = BlockId> + '_ {
    ir.users(ir.block(block).label.get()).map(|branch| ir.op(branch).block.get())
}

impl Control {
    /// Adds what the analysis makes of a condition to each value that the op's choice of an edge has a say in.
    pub fn decide(&mut self, m: &mut Machine, state: &mut State, calls: &Calls, op: OpId, by: ValueId) -> Res<()> {
        let (ir, gain): (&Ir, _) = (m.ir, state.problem.control(m, state.fact(by))?);
        if gain.is_none() {
            return Ok(());
        } else if ir.successors(op).next().is_none() {
            let owner = if ir.is(op, Traits::TERMINATOR) { ir.parent(op) } else { op };
            return ir.results(owner).try_for_each(|result| state.join(m, result, gain.clone()));
        }
        let (start, owner) = (ir.op(op).block.get(), ir.parent(op));
        self.find_meetings(ir, ir.block(start).region.get());
        let mut pending = vec![start];
        while let Some(block) = pending.pop() {
            let slot = *self.decided.entry(block).or_insert_with(|| state.new_slot(by));
            let old = state.at(slot).clone();
            state.join_at(m, slot, gain.clone())?;
            if *state.at(slot) == old {
                continue;
            }
            let (last, meeting) = (ir.block(block).last.get(), self.meeting(block));
            if let Some(function) = calls.left_by(ir, last) {
                for (position, value) in (0..).zip(ir.operands(last)) {
                    let result = state.result(function, position, value);
                    state.join_at(m, result, gain.clone())?;
                }
            } else if ir.successors(last).next().is_none() && has_flow(ir, owner) {
                ir.results(owner).try_for_each(|result| state.join(m, result, gain.clone()))?;
            }
            for mut next in successors(ir, block) {
                if predecessors(ir, next).nth(1).is_some() {
                    ir.arguments(next).try_for_each(|argument| state.join(m, argument, gain.clone()))?;
                }
                while next.is_some() && next != meeting {
                    pending.push(next);
                    next = self.meeting(next);
                }
            }
        }
        Ok(())
    }

    fn meeting(&self, block: BlockId) -> BlockId {
        self.meetings.get(&block).copied().unwrap_or_default()
    }

    /// These are the post-dominators: the dominators of the reversed graph, which starts from a block after all exits.
    fn find_meetings(&mut self, ir: &Ir, region: RegionId) {
        if !self.regions.insert(region) {
            return;
        }
        let exits: Vec<BlockId> =
            ir.blocks_in(region).filter(|&block| successors(ir, block).next().is_none()).collect();
        let (mut order, mut seen, mut stack) = (Vec::new(), HashSet::default(), vec![(BlockId::NONE, exits)]);
        while let Some((block, earlier)) = stack.last_mut() {
            match earlier.pop() {
                Some(next) if seen.insert(next) => stack.push((next, predecessors(ir, next).collect())),
                Some(_) => {}
                None => {
                    order.push(*block);
                    stack.pop();
                }
            }
        }
        order.reverse();
        let positions: HashMap<BlockId, usize> = order.iter().copied().zip(0..).collect();
        let later = |&block: &BlockId| {
            let exit = successors(ir, block).next().is_none().then_some(0);
            let mut later: Vec<_> = successors(ir, block).filter_map(|next| positions.get(&next).copied()).collect();
            later.sort_unstable();
            later.into_iter().chain(exit).collect()
        };
        let parents = immediate_dominators(&order.iter().map(later).collect::<Vec<_>>());
        self.meetings.extend(order.iter().zip(parents).map(|(&block, parent)| (block, order[parent])));
    }
}
