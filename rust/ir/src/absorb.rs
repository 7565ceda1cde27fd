//! Moves ops into the region of a neighbour, where dominance and the absence of cycles allow it.

use crate::{ARGUMENT, BlockId, Editor, Ir, OpId, Res, Traits, ValueId, usage};
use rewright_attrs::Attr;
use smallvec::SmallVec;
use std::cmp::Ordering;

type Ops = SmallVec<[OpId; 8]>;

fn order(ir: &Ir, a: OpId, b: OpId) -> Ordering {
    ir.is_before(b, a).cmp(&ir.is_before(a, b))
}

/// The op of `block` that is or holds `op`.
fn holder_in(ir: &Ir, block: BlockId, op: OpId) -> Option<OpId> {
    ir.ancestors(op).find(|&outer| ir.op(outer).block.get() == block)
}

fn with_inner(ir: &Ir, op: OpId) -> impl Iterator<Item = OpId> {
    std::iter::once(op).chain(ir.walk(op))
}

/// Where the container must stand, and the ops that must then come after it, in order. None if that cannot be.
fn plan(ir: &Ir, container: OpId, members: &Ops) -> Option<(OpId, Ops)> {
    let block = ir.op(container).block.get();
    let is_member = |op| op == container || members.binary_search_by(|&member| order(ir, member, op)).is_ok();
    let mut place = container;
    for &member in members {
        let producers = with_inner(ir, member).flat_map(|op| ir.operands(op)).map(|input| ir.definer(input));
        for producer in producers.filter(|&op| ir.op(op).block.get() == block) {
            // Graph regions and unreachable blocks allow a use before its definition, but the container may not.
            if !ir.is_before(producer, member) {
                return None;
            } else if !is_member(producer) && ir.is_before(place, producer) {
                place = producer;
            }
        }
    }
    let mut sources: Ops = members.iter().copied().take_while(|&member| ir.is_before(member, place)).collect();
    sources.extend((place != container).then_some(container));
    let (member_count, mut seen, mut next) = (sources.len(), foldhash::HashSet::default(), 0);
    while let Some(&source) = sources.get(next) {
        for user in ir.results(source).flat_map(|result| ir.users(result)).filter_map(|user| holder_in(ir, block, user))
        {
            if is_member(user) && next >= member_count {
                return None;
            } else if !is_member(user) && !ir.is_before(place, user) && seen.insert(user) {
                sources.push(user);
            }
        }
        next += 1;
    }
    let stays = |op| place == container && (ir.op(op).previous.get() == container || ir.op(op).next.get() == container);
    let can_move = sources.iter().chain(members).all(|&op| (stays(op) && is_member(op)) || ir.effects(op).is_pure());
    let mut displaced: Ops = sources[member_count..].into();
    displaced.sort_by(|&a, &b| order(ir, a, b));
    can_move.then_some((place, displaced))
}

impl Editor {
    /// False, with nothing changed, if the ops cannot go in.
    pub fn absorb(&mut self, ir: &Ir, container: OpId, mut members: Ops) -> Res<bool> {
        let (block, region) = (ir.op(container).block.get(), ir.regions(container).next().unwrap_or_default());
        let (body, terminator) = (ir.region(region).first.get(), ir.block(ir.region(region).last.get()).last.get());
        if ir.op(terminator).block.get() != body
            || !ir.is(terminator, Traits::TERMINATOR)
            || ir.is(container, Traits::ISOLATED)
            || ir.operands(terminator).len() != ir.results(container).len()
        {
            return usage("only an op with one open block, whose terminator gives its results, can absorb others");
        }
        if members.iter().any(|&op| op == container || ir.op(op).block.get() != block || ir.is(op, Traits::TERMINATOR))
        {
            return Ok(false);
        }
        members.sort_by(|&a, &b| order(ir, a, b));
        members.dedup();
        let Some((place, displaced)) = plan(ir, container, &members) else { return Ok(false) };
        let earlier = members.partition_point(|&member| ir.is_before(member, container));
        let first_inside = ir.block(body).first.get();
        for (index, &member) in members.iter().enumerate() {
            self.move_op(ir, member, body, if index < earlier { first_inside } else { terminator });
            for use_ in with_inner(ir, member).flat_map(|op| ir.operand_uses(op)) {
                let value = ir.use_(use_).value.get();
                if ir.definer(value) == container {
                    self.set_use(ir, use_, ir.operand(terminator, ir.value(value).position()));
                }
            }
        }
        let after_place = ir.op(place).next.get();
        for op in (place != container).then_some(container).into_iter().chain(displaced) {
            self.move_op(ir, op, block, after_place);
        }
        self.export(ir, container, terminator, &members);
        Ok(true)
    }

    /// Gives the container one result for each value inside that is used outside.
    fn export(&mut self, ir: &Ir, container: OpId, terminator: OpId, members: &[OpId]) {
        let block = ir.op(container).block.get();
        let is_outside = |user| holder_in(ir, block, user) != Some(container);
        let old = ir.results(container);
        // Each value that outsiders use now, and the one inside that it stands for.
        let mut exports: SmallVec<[(ValueId, ValueId); 4]> = old.clone().zip(ir.operands(terminator)).collect();
        exports.retain(|export| ir.is_used(export.0));
        let kept = exports.len();
        let fresh =
            members.iter().flat_map(|&member| ir.results(member)).filter(|&value| ir.users(value).any(is_outside));
        exports.extend(fresh.map(|value| (value, value)));
        if kept == old.len() && kept == exports.len() {
            return;
        }
        self.set_results(ir, container, &exports.iter().map(|export| ir.ty(export.0)).collect::<SmallVec<[Attr; 4]>>());
        for (&(outer, _), result) in exports.iter().zip(ir.results(container)) {
            let uses: SmallVec<[_; 8]> = ir.uses(outer).filter(|&use_| is_outside(ir.use_(use_).owner.get())).collect();
            uses.into_iter().for_each(|use_| self.set_use(ir, use_, result));
        }
        self.set_operands(ir, terminator, &exports.iter().map(|export| export.1).collect::<SmallVec<[_; 4]>>());
        for gone in old.map(|value| ir.value(value)) {
            gone.owner.set(0);
            gone.index.set(ARGUMENT);
        }
        self.modified(ir, container);
    }
}
