//! Splits work by isolated ops, which share no values and so can be worked on side by side.

use crate::Machine;
use rewright_ir::{Ir, OpId, Res, Traits};
use std::sync::atomic::Ordering::Relaxed;

impl<'a> Machine<'a> {
    /// Runs `work` on each root and each isolated op under one, inner ones first. It may edit only what is in
    /// its op and outside the isolated ops there.
    pub fn for_each_unit<S: Send>(
        &mut self,
        roots: &[OpId],
        may_share: bool,
        start: impl Fn(&mut Machine<'a>) -> S + Sync,
        work: impl Fn(&mut Machine<'a>, &mut S, OpId) -> Res<()> + Sync,
    ) -> Res<Vec<S>> {
        let ir: &'a Ir = self.ir;
        let mut levels = vec![roots.to_vec()];
        let around = roots
            .first()
            .map_or(0, |&root| ir.ancestors(root).skip(1).filter(|&op| ir.is(op, Traits::ISOLATED)).count());
        let seen = around + roots.iter().filter(|&&op| ir.is(op, Traits::ISOLATED)).count();
        let mut unseen = ir.isolated_count.load(Relaxed).saturating_sub(seen);
        while let Some(level) = levels.last().filter(|level| !level.is_empty() && unseen > 0) {
            let search = |_: &mut Machine<'a>, found: &mut Vec<(usize, OpId)>, index: usize| {
                found
                    .extend(ir.walk_unit(level[index]).filter(|&op| ir.is(op, Traits::ISOLATED)).map(|op| (index, op)));
                Ok(())
            };
            let mut found = self.for_each(level.len(), self.worth_threads(), |_| Vec::new(), search)?.concat();
            found.sort_by_key(|unit| unit.0);
            unseen = unseen.saturating_sub(found.len());
            levels.push(found.into_iter().map(|unit| unit.1).collect());
        }
        self.editor.forget_analyses();
        // A rule that is running must hear of every edit.
        let is_alone = self.editor.listening || !may_share;
        let mut states = Vec::new();
        for level in levels.iter().rev().filter(|level| !level.is_empty()) {
            let together = !is_alone && self.worth_threads() && level.iter().all(|&op| ir.is(op, Traits::ISOLATED));
            if together {
                let blocks: foldhash::HashSet<_> = level.iter().map(|&op| ir.op(op).block.get()).collect();
                blocks.into_iter().for_each(|block| ir.number_block(block));
            }
            let each = |machine: &mut Machine<'a>, state: &mut S, index: usize| {
                if ir.is_erased(level[index]) {
                    return Ok(());
                }
                // Also on one thread, so that what works on a small file works on a large one.
                let unit = if may_share && ir.is(level[index], Traits::ISOLATED) { level[index] } else { OpId::NONE };
                let outer = std::mem::replace(&mut machine.confined_to, unit);
                // Other functions may be half rewritten, so an analysis must not look at them.
                let depth = machine.editor.confine_analyses(u32::MAX);
                let result = work(machine, state, level[index]);
                machine.confined_to = outer;
                machine.editor.confine_analyses(depth);
                result
            };
            states.extend(self.for_each(level.len(), together, &start, each)?);
        }
        Ok(states)
    }
}
