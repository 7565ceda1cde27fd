//! Where control and values can go from an op, by what its definition declares.

use foldhash::HashMap;
use rewright_ir::{BlockId, Ir, OpId, RegionId, Res, Traits, ValueId};
use rewright_vm::schema::{Role, Schema};
use rewright_vm::{Machine, MemberName, Val};
use std::collections::hash_map::Entry;
use std::sync::LazyLock;

/// The methods of ops that the solver calls.
pub const MEMBERS: [&str; 3] = ["flow", "taken", "targets"];
static FLOW: LazyLock<MemberName> = LazyLock::new(|| MemberName::new(MEMBERS[0]));
static TAKEN: LazyLock<MemberName> = LazyLock::new(|| MemberName::new(MEMBERS[1]));
static TARGETS: LazyLock<MemberName> = LazyLock::new(|| MemberName::new(MEMBERS[2]));

#[derive(Clone)]
pub struct Edge {
    /// The op whose `taken` decides, and what that calls this edge. None if it is always taken.
    decider: Option<(OpId, Val)>,
    /// The block that is entered, or none for the point after `owner`.
    pub target: BlockId,
    /// The op whose regions or results the edge leads to, or none for a branch.
    pub owner: OpId,
    /// Each value, and the one that it arrives in.
    pub transfers: Vec<(ValueId, ValueId)>,
}

/// Those of one op's edges that can be taken, given what is known of its operands.
pub fn taken<'e>(machine: &mut Machine, edges: &'e [Edge], constants: &Val) -> Res<Vec<&'e Edge>> {
    let (decider, mut taken) = (|edge: &Edge| edge.decider.as_ref().map(|decider| decider.0), Vec::new());
    for group in edges.chunk_by(|a, b| decider(a) == decider(b)) {
        let names = Val::tuple(group.iter().filter_map(|edge| Some(edge.decider.as_ref()?.1.clone())));
        let answers = match decider(&group[0]) {
            Some(op) => machine.try_method(*TAKEN, &[op.into(), names, constants.clone()])?,
            None => None,
        };
        let Some(answers) = answers else {
            taken.extend(group);
            continue;
        };
        for (edge, answer) in group.iter().zip(answers.items()?) {
            taken.extend(answer.truth()?.then_some(edge));
        }
    }
    Ok(taken)
}

/// Whether control can go anywhere from this op but to the next.
pub fn has_edges(ir: &Ir, op: OpId) -> bool {
    let leaves_region = ir.is(op, Traits::TERMINATOR) && ir.is(ir.parent(op), Traits::REGION_FLOW);
    leaves_region || (ir.op(op).has(rewright_ir::NESTED) && !ir.is(op, Traits::ISOLATED))
}

/// What each op with regions has declared, by the region that an edge leaves. So an op is asked once.
#[derive(Default)]
pub struct Flows(HashMap<OpId, HashMap<RegionId, Vec<Val>>>);

impl Flows {
    /// The edges into an op's regions, to its successors, and out of the region that it ends.
    pub fn edges_from(&mut self, machine: &mut Machine, op: OpId) -> Res<Vec<Edge>> {
        let (ir, mut edges): (&Ir, _) = (machine.ir, Vec::new());
        let unexplained = |target, owner| Edge { decider: None, target, owner, transfers: Vec::new() };
        if ir.is(op, Traits::REGION_FLOW) {
            self.declared(machine, op, RegionId::NONE, &mut edges)?;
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
        if ir.is(op, Traits::TERMINATOR)
            && ir.count(op, Role::Successor) == 0
            && ir.is(ir.parent(op), Traits::REGION_FLOW)
        {
            self.declared(machine, ir.parent(op), ir.block(ir.op(op).block.get()).region.get(), &mut edges)?;
        }
        Ok(edges)
    }

    fn declared(&mut self, machine: &mut Machine, owner: OpId, from: RegionId, edges: &mut Vec<Edge>) -> Res<()> {
        let by_source = match self.0.entry(owner) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(entry) => {
                let by_source = entry.insert(HashMap::default());
                for edge in machine.try_method(*FLOW, &[owner.into()])?.unwrap_or_default().items()? {
                    let [source, _, _, _] = edge.parts()?;
                    by_source.entry(source.optional(Val::region)?.unwrap_or_default()).or_default().push(edge);
                }
                by_source
            }
        };
        for edge in by_source.get(&from).into_iter().flatten() {
            let [_, target, values, receivers] = edge.parts()?;
            let target = machine.ir.region(target.optional(Val::region)?.unwrap_or_default()).first.get();
            let pairs = machine.live_values(&values)?.into_iter().zip(machine.live_values(&receivers)?);
            // A fact about a value of one type says nothing of a value of another.
            let transfers = pairs.filter(|&(from, to)| machine.ir.ty(from) == machine.ir.ty(to)).collect();
            edges.push(Edge { decider: Some((owner, edge.clone())), target, owner, transfers });
        }
        Ok(())
    }
}
