//! Where control and values can go from an op, by what its definition declares.

use crate::fault::Res;
use crate::ir::{BlockId, Ir, OpId, RegionId, ValueId};
use crate::schema::{Role, Traits};
use crate::vm::{Machine, MemberName, Val};
use std::sync::LazyLock;

static FLOW: LazyLock<MemberName> = LazyLock::new(|| MemberName::new("flow"));
static TAKES: LazyLock<MemberName> = LazyLock::new(|| MemberName::new("takes"));
static FORWARDED: LazyLock<MemberName> = LazyLock::new(|| MemberName::new("forwarded"));

pub struct Edge {
    /// The op whose `takes` decides, and what that calls this edge. None if it is always taken.
    decider: Option<(OpId, Val)>,
    /// The block that is entered, or none for the point after `owner`.
    pub target: BlockId,
    /// The op whose regions or results the edge leads to, or none for a branch.
    pub owner: OpId,
    /// Each value, and the one that it arrives in.
    pub transfers: Vec<(ValueId, ValueId)>,
}

impl Edge {
    pub fn is_taken(&self, machine: &mut Machine, constants: &Val) -> Res<bool> {
        let Some((op, name)) = &self.decider else { return Ok(true) };
        machine
            .try_method(*TAKES, &[(*op).into(), name.clone(), constants.clone()])?
            .map_or(Ok(true), |answer| answer.truth())
    }
}

/// Whether control can go anywhere from this op but to the next.
pub fn has_edges(ir: &Ir, op: OpId) -> bool {
    let leaves_region = ir.is(op, Traits::TERMINATOR) && ir.is(ir.parent(op), Traits::REGION_FLOW);
    leaves_region || (ir.op(op).has(crate::ir::NESTED) && !ir.is(op, Traits::ISOLATED))
}

/// The edges into an op's regions, to its successors, and out of the region that it ends.
pub fn edges_from(machine: &mut Machine, op: OpId) -> Res<Vec<Edge>> {
    let (ir, mut edges): (&Ir, _) = (machine.ir, Vec::new());
    if ir.is(op, Traits::REGION_FLOW) {
        declared(machine, op, RegionId::NONE, &mut edges)?;
    } else if !ir.is(op, Traits::ISOLATED) {
        let entries = ir.regions(op).filter_map(|region| ir.region(region).first.get().some());
        edges.extend(entries.map(|target| Edge { decider: None, target, owner: op, transfers: Vec::new() }));
    }
    for (index, target) in ir.successors(op).enumerate() {
        let (decider, values) = match machine.try_method(*FORWARDED, &[op.into(), index.into()])? {
            Some(values) if ir.is(op, Traits::BRANCH) => (Some((op, index.into())), machine.live_values(&values)?),
            _ => (None, Default::default()),
        };
        edges.push(Edge {
            decider,
            target,
            owner: OpId::NONE,
            transfers: values.into_iter().zip(ir.arguments(target)).collect(),
        });
    }
    if ir.is(op, Traits::TERMINATOR) && ir.count(op, Role::Successor) == 0 && ir.is(ir.parent(op), Traits::REGION_FLOW)
    {
        declared(machine, ir.parent(op), ir.block(ir.op(op).block.get()).region.get(), &mut edges)?;
    }
    Ok(edges)
}

fn declared(machine: &mut Machine, owner: OpId, from: RegionId, edges: &mut Vec<Edge>) -> Res<()> {
    for edge in machine.try_method(*FLOW, &[owner.into()])?.unwrap_or_default().items()? {
        let [source, target, values, receivers] = edge.parts()?;
        if source.optional(Val::region)?.unwrap_or_default() == from {
            let target = machine.ir.region(target.optional(Val::region)?.unwrap_or_default()).first.get();
            let pairs = machine.live_values(&values)?.into_iter().zip(machine.live_values(&receivers)?);
            // A fact about a value of one type says nothing of a value of another.
            let transfers = pairs.filter(|&(from, to)| machine.ir.ty(from) == machine.ir.ty(to)).collect();
            edges.push(Edge { decider: Some((owner, edge)), target, owner, transfers });
        }
    }
    Ok(())
}
