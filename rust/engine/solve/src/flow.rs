//! Where control and values can go from an op, by what its definition declares.

use foldhash::{HashMap, HashSet};
use rewright_ir::{BlockId, Ir, OpId, RegionId, Res, Traits, ValueId};
use rewright_vm::schema::{Role, Schema};
use rewright_vm::{Items, Machine, MemberName, Val};
use smallvec::SmallVec;
use std::sync::LazyLock;

/// The methods of ops that the solver calls.
pub const MEMBERS: [&str; 3] = ["flow", "takes_each", "targets"];
static FLOW: LazyLock<MemberName> = LazyLock::new(|| MemberName::new(MEMBERS[0]));
static TAKEN: LazyLock<MemberName> = LazyLock::new(|| MemberName::new(MEMBERS[1]));
static TARGETS: LazyLock<MemberName> = LazyLock::new(|| MemberName::new(MEMBERS[2]));

#[derive(Clone)]
pub struct Edge {
    /// The op whose `takes_each` decides, and what that calls this edge. None if it is always taken.
    decider: Option<(OpId, Val)>,
    /// The block that is entered, or none for the point after `owner`.
    pub target: BlockId,
    /// The op whose regions or results the edge leads to, or none for a branch.
    pub owner: OpId,
    /// Each value, and the one that it arrives in.
    pub transfers: SmallVec<[(ValueId, ValueId); 2]>,
}

impl Edge {
    /// Whether it enters a region whose op sets some of the arguments itself.
    pub fn has_own_arguments(&self, ir: &Ir) -> bool {
        self.owner.is_some() && ir.arguments(self.target).len() > self.transfers.len()
    }

    /// Those of the values that it brings nothing to.
    pub fn not_received(&self, values: impl ExactSizeIterator<Item = ValueId>) -> SmallVec<[ValueId; 4]> {
        if values.len() == self.transfers.len() {
            return SmallVec::new();
        }
        let receivers: HashSet<ValueId> = self.transfers.iter().map(|transfer| transfer.1).collect();
        values.filter(|value| !receivers.contains(value)).collect()
    }
}

pub type Positions = SmallVec<[usize; 4]>;

/// The positions of those of one op's edges that can be taken, given what is known of its operands.
pub fn taken(machine: &mut Machine, edges: &[Edge], constants: &Val) -> Res<Positions> {
    let (decider, mut taken) = (|edge: &Edge| edge.decider.as_ref().map(|decider| decider.0), SmallVec::new());
    let mut start = 0;
    for group in edges.chunk_by(|a, b| decider(a) == decider(b)) {
        let names = Val::tuple(group.iter().filter_map(|edge| Some(edge.decider.as_ref()?.1.clone())));
        let answers = match decider(&group[0]) {
            Some(op) => machine.try_method(*TAKEN, &[op.into(), names, constants.clone()])?,
            None => None,
        };
        let answers = answers.map_or(Ok(Items::new()), |answers| answers.items())?;
        for position in 0..group.len() {
            taken.extend(answers.get(position).map_or(Ok(true), Val::truth)?.then_some(start + position));
        }
        start += group.len();
    }
    Ok(taken)
}

/// The operands that an op does not just pass on along these edges, such as a condition or a bound.
pub fn steering(ir: &Ir, op: OpId, edges: &[Edge]) -> Vec<ValueId> {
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
    let is_left = |operand: &ValueId| match passed.get_mut(operand) {
        Some(count @ 1..) => {
            *count -= 1;
            false
        }
        _ => true,
    };
    ir.operands(op).filter(is_left).collect()
}

/// Whether facts pass through an op's regions. An isolated op is solved apart.
pub fn has_flow(ir: &Ir, op: OpId) -> bool {
    ir.is(op, Traits::REGION_FLOW) && !ir.is(op, Traits::ISOLATED)
}

/// Whether control can go anywhere from this op but to the next.
pub fn has_edges(ir: &Ir, op: OpId) -> bool {
    let leaves_region = ir.is(op, Traits::TERMINATOR) && has_flow(ir, ir.parent(op));
    leaves_region || (ir.op(op).has(rewright_ir::NESTED) && !ir.is(op, Traits::ISOLATED))
}

/// The edges that leave each region, from when its op is reached. So an op is asked once.
#[derive(Default)]
pub struct Flows {
    by_region: HashMap<RegionId, Vec<Edge>>,
    /// Where a region has several exits, and each has edges that pass exactly its operands.
    by_exit: HashMap<OpId, Vec<Edge>>,
}

impl Flows {
    /// The edges into an op's regions, to its successors, and out of the region that it ends.
    /// Each op is asked for once, and after the op that holds it.
    pub fn edges_from(&mut self, machine: &mut Machine, op: OpId) -> Res<Vec<Edge>> {
        let (ir, mut edges): (&Ir, _) = (machine.ir, Vec::new());
        let unexplained = |target, owner| Edge { decider: None, target, owner, transfers: SmallVec::new() };
        if has_flow(ir, op) {
            edges = self.load(machine, op)?;
        } else if !ir.is(op, Traits::ISOLATED) {
            let entries = ir.regions(op).filter_map(|region| ir.region(region).first.get().some());
            edges.extend(entries.map(|target| unexplained(target, op)));
        }
        if ir.is(op, Traits::BRANCH) {
            let targets = machine.try_method(*TARGETS, &[op.into()])?.unwrap_or_default();
            for (index, (target, passed)) in ir.successors(op).zip(targets.items()?).enumerate() {
                let [_, values] = passed.parts()?;
                let transfers = machine.live_values(&values)?.into_iter().zip(ir.arguments(target)).collect();
                edges.push(Edge { decider: Some((op, index.into())), target, owner: OpId::NONE, transfers });
            }
        } else {
            edges.extend(ir.successors(op).map(|target| unexplained(target, OpId::NONE)));
        }
        if ir.is(op, Traits::TERMINATOR) && ir.count(op, Role::Successor) == 0 && has_flow(ir, ir.parent(op)) {
            let region = ir.block(ir.op(op).block.get()).region.get();
            let is_only_exit = ir.blocks_in(region).nth(1).is_none();
            let leaving = if is_only_exit {
                self.by_region.remove(&region)
            } else {
                self.by_exit.remove(&op).or_else(|| self.by_region.get(&region).cloned())
            };
            edges.extend(leaving.unwrap_or_default());
        }
        Ok(edges)
    }

    /// Gives the edges that come from outside, and keeps the others.
    fn load(&mut self, machine: &mut Machine, owner: OpId) -> Res<Vec<Edge>> {
        let (ir, mut entering): (&Ir, _) = (machine.ir, Vec::new());
        for edge in machine.try_method(*FLOW, &[owner.into()])?.unwrap_or_default().items()? {
            let [source, target, values, receivers] = edge.parts()?;
            let target = ir.region(target.optional(Val::region)?.unwrap_or_default()).first.get();
            let pairs = machine.live_values(&values)?.into_iter().zip(machine.live_values(&receivers)?);
            // A fact about a value of one type says nothing of a value of another.
            let transfers = pairs.filter(|&(from, to)| ir.ty(from) == ir.ty(to)).collect();
            let edges =
                source.optional(Val::region)?.map_or(&mut entering, |source| self.by_region.entry(source).or_default());
            edges.push(Edge { decider: Some((owner, edge)), target, owner, transfers });
        }
        for region in ir.regions(owner).filter(|&region| ir.blocks_in(region).nth(1).is_some()) {
            self.by_exit
                .extend(self.by_region.get(&region).and_then(|edges| by_exit(ir, region, edges)).unwrap_or_default());
        }
        Ok(entering)
    }
}

/// Gives each exit of a region only its own edges, if the values that they pass tell which those are.
fn by_exit(ir: &Ir, region: RegionId, edges: &[Edge]) -> Option<Vec<(OpId, Vec<Edge>)>> {
    let mut by_values: HashMap<Vec<ValueId>, Vec<Edge>> = HashMap::default();
    for edge in edges {
        let alike = by_values.entry(edge.transfers.iter().map(|transfer| transfer.0).collect()).or_default();
        if !alike.iter().any(|other| other.target == edge.target && other.transfers == edge.transfers) {
            alike.push(edge.clone());
        }
    }
    let lasts = ir.blocks_in(region).map(|block| ir.block(block).last.get());
    let exits = lasts.filter(|&op| ir.successors(op).next().is_none()).map(|op| (op, ir.operands(op).collect()));
    let exits: Vec<(OpId, Vec<ValueId>)> = exits.collect();
    let kinds: HashSet<&Vec<ValueId>> = exits.iter().map(|exit| &exit.1).collect();
    let own = |(op, values): &(OpId, Vec<ValueId>)| Some((*op, by_values.get(values)?.clone()));
    (kinds.len() == by_values.len()).then(|| exits.iter().map(own).collect())?
}
