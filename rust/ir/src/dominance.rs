//! The dominator tree of a region's blocks, by the method of Cooper, Harvey and Kennedy.

use super::*;
use foldhash::HashMap;

pub struct Dominance {
    /// Each reachable block's position in reverse postorder.
    positions: HashMap<BlockId, usize>,
    /// By position: where the block stands in `preorder`, and how many blocks it dominates.
    spans: Vec<(usize, usize)>,
    /// The reachable blocks, each before all that it dominates.
    pub preorder: Vec<BlockId>,
}

impl Ir {
    fn next_blocks(&self, block: BlockId) -> impl Iterator<Item = BlockId> + '_ {
        self.successors(self.block(block).last.get())
    }

    /// The blocks that can be reached from the entry, in reverse postorder.
    pub fn reachable_blocks(&self, region: RegionId) -> Vec<BlockId> {
        let Some(entry) = self.region(region).first.get().some() else { return Vec::new() };
        let mut seen = foldhash::HashSet::with_capacity_and_hasher(self.blocks_in(region).count(), Default::default());
        seen.insert(entry);
        let (mut order, mut stack) = (Vec::new(), vec![(entry, self.next_blocks(entry))]);
        while let Some((block, next)) = stack.last_mut() {
            match next.find(|&next| self.block(next).region.get() == region && seen.insert(next)) {
                Some(next) => stack.push((next, self.next_blocks(next))),
                None => {
                    order.push(*block);
                    stack.pop();
                }
            }
        }
        order.reverse();
        order
    }

    /// Whether `op` may use `value`. `tree` tells whether one block of a region dominates another.
    pub fn can_use(&self, op: OpId, value: ValueId, tree: impl FnOnce(BlockId, BlockId) -> bool) -> bool {
        let (definer, block) = (self.definer(value), self.block_of(value));
        let region = self.block(block).region.get();
        let mut user = op;
        while self.block(self.op(user).block.get()).region.get() != region {
            user = self.parent(user);
            if user.is_none() || self.is(user, Traits::ISOLATED) {
                return false;
            }
        }
        let user_block = self.op(user).block.get();
        if block.is_none() || user_block != block {
            return block.is_some() && tree(block, user_block);
        }
        definer.is_none() || self.is_before(definer, user) || self.is_graph(region)
    }

    /// Whether a value of this region may be used before its definition.
    pub fn is_graph(&self, region: RegionId) -> bool {
        let record = self.region(region);
        record.first.get() == record.last.get() && self.is(record.op.get(), Traits::GRAPH)
    }
}

impl Dominance {
    pub fn new(ir: &Ir, region: RegionId) -> Dominance {
        let order = ir.reachable_blocks(region);
        let positions: HashMap<BlockId, usize> = order.iter().copied().zip(0..).collect();
        let mut predecessors = vec![Predecessors::new(); order.len()];
        for (position, &block) in order.iter().enumerate() {
            ir.next_blocks(block)
                .filter_map(|next| positions.get(&next))
                .for_each(|&to| predecessors[to].push(position));
        }
        let parents = immediate_dominators(&predecessors);
        let mut spans = vec![(0, 1); order.len()];
        for block in (1..order.len()).rev() {
            spans[parents[block]].1 += spans[block].1;
        }
        let (mut taken, mut preorder) = (vec![1; order.len()], order.clone());
        for block in 1..order.len() {
            let parent = parents[block];
            spans[block].0 = spans[parent].0 + taken[parent];
            taken[parent] += spans[block].1;
            preorder[spans[block].0] = order[block];
        }
        Dominance { positions, spans, preorder }
    }

    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.positions.contains_key(&block)
    }

    /// Every block dominates an unreachable one.
    pub fn dominates(&self, upper: BlockId, lower: BlockId) -> bool {
        let Some(&lower) = self.positions.get(&lower) else { return true };
        self.positions.get(&upper).is_some_and(|&upper| {
            let (start, size) = self.spans[upper];
            (start..start + size).contains(&self.spans[lower].0)
        })
    }
}

type Predecessors = smallvec::SmallVec<[usize; 2]>;

/// For each node of a graph in reverse postorder, the position of its immediate dominator.
pub fn immediate_dominators(predecessors: &[Predecessors]) -> Vec<usize> {
    const UNKNOWN: usize = usize::MAX;
    let mut parents: Vec<usize> = (0..predecessors.len()).map(|block| if block == 0 { 0 } else { UNKNOWN }).collect();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for block in 1..parents.len() {
            // Latest first, so that the many exits of one long chain climb it once in all.
            let known = predecessors[block].iter().rev().copied().filter(|&from| parents[from] != UNKNOWN);
            let common = known.reduce(|mut a, mut b| {
                while a != b {
                    if a > b { a = parents[a] } else { b = parents[b] }
                }
                a
            });
            changed |= std::mem::replace(&mut parents[block], common.unwrap_or(0)) != common.unwrap_or(0);
        }
    }
    parents
}
