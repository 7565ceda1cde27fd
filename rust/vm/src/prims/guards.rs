//! The checks that keep any use of the API from corrupting the IR.

use crate::{Machine, Val, context};
use rewright_ir::{BlockId, ERASED, OpId, RegionId, Res, ValueId, usage};
use smallvec::SmallVec;

impl Machine<'_> {
    #[cold]
    pub fn erased<T>(&self, op: OpId) -> Res<T> {
        let culprit = context().rule_names.lock().get(&self.ir.op(op).order.get()).copied();
        let by = culprit.map(|rule| format!(" by the rule '{rule}'")).unwrap_or_default();
        usage(format!("this '{}' was erased{by}, and cannot be used", self.ir.name(op)))
    }

    #[inline(always)]
    pub fn live_op(&self, op: &Val) -> Res<OpId> {
        let op = op.op()?;
        if self.ir.is_erased(op) { self.erased(op) } else { Ok(op) }
    }

    #[inline(always)]
    pub fn live_value(&self, value: &Val) -> Res<ValueId> {
        let ir = self.ir;
        match *value {
            Val::Value(value) if ir.definer(value).some().is_some_and(|op| !ir.is_erased(op)) => return Ok(value),
            Val::Op(op) => {
                let record = ir.op(op);
                if record.result_count.get() == 1 && !record.has(ERASED) {
                    return Ok(ValueId(record.results.get()));
                }
            }
            _ => {}
        }
        self.other_live_value(value)
    }

    #[inline(never)]
    fn other_live_value(&self, value: &Val) -> Res<ValueId> {
        let value = self.value(value)?;
        match self.ir.definer(value) {
            OpId::NONE if self.ir.block(self.ir.block_of(value)).flags.get() & ERASED != 0 => {
                usage("this argument's block was erased")
            }
            OpId::NONE if self.ir.block_of(value).is_none() && !self.allows_placeholders => {
                usage("this value was erased")
            }
            op if self.ir.is_erased(op) => self.erased(op),
            _ => Ok(value),
        }
    }

    /// One value, or a sequence of them.
    pub fn live_values(&self, values: &Val) -> Res<SmallVec<[ValueId; 6]>> {
        let mut all = SmallVec::new();
        values.spread(|value| self.live_value(value).map(|value| all.push(value)))?;
        Ok(all)
    }

    /// As `live_values`, but an op stands for all its results.
    pub fn replacements(&self, values: &Val) -> Res<SmallVec<[ValueId; 6]>> {
        match values {
            Val::Op(_) => Ok(self.ir.results(self.live_op(values)?).collect()),
            _ => self.live_values(values),
        }
    }

    pub fn live_block(&self, block: &Val) -> Res<BlockId> {
        let block = block.block()?;
        if self.ir.block(block).flags.get() & ERASED != 0 { usage("this block was erased") } else { Ok(block) }
    }

    pub fn live_region(&self, region: &Val) -> Res<RegionId> {
        let region = region.region()?;
        self.live_op(&self.ir.region(region).op.get().into()).map(|_| region)
    }

    /// Refuses an edit at `parent`'s level or above it, where other threads may be at work.
    #[inline]
    pub fn may_edit_in(&self, parent: OpId) -> Res<()> {
        let unit = self.confined_to;
        if unit.is_none() || parent == unit || self.ir.ancestors(parent).any(|outer| outer == unit) {
            return Ok(());
        }
        usage(format!(
            "cannot edit outside the '{}' that is being worked on; do that from a rule on an op outside it, or from the pass",
            self.ir.name(unit)
        ))
    }

    pub fn editable_op(&self, op: &Val) -> Res<OpId> {
        let op = self.live_op(op)?;
        self.may_edit_in(self.ir.parent(op)).map(|()| op)
    }

    pub fn editable_block(&self, block: &Val) -> Res<BlockId> {
        let block = self.live_block(block)?;
        self.may_edit_in(self.ir.owner(block)).map(|()| block)
    }

    pub fn editable_region(&self, region: &Val) -> Res<RegionId> {
        let region = self.live_region(region)?;
        self.may_edit_in(self.ir.region(region).op.get()).map(|()| region)
    }

    /// Whether `block` lies in `region`, at any depth.
    pub fn encloses(&self, region: RegionId, block: BlockId) -> bool {
        let ir = self.ir;
        let mut around = std::iter::successors(block.some(), |&block| ir.op(ir.owner(block)).block.get().some());
        around.any(|block| ir.block(block).region.get() == region)
    }

    /// A region whose blocks a new op can take.
    pub fn movable_region(&self, region: &Val) -> Res<RegionId> {
        if region.is_none() {
            return Ok(RegionId::NONE);
        }
        let region = self.editable_region(region)?;
        let is_attached = self.ir.region(region).op.get().is_some();
        if is_attached && self.encloses(region, self.insertion_point()?.0) {
            return usage("an op cannot take the region that it is built in");
        }
        Ok(region)
    }

    pub fn checked_point(&self, block: &Val, before: &Val) -> Res<(BlockId, OpId)> {
        let before = before.optional(|before| self.live_op(before))?;
        // The op may have moved since the point was made.
        let block = before.map_or(block.clone(), |before| self.ir.op(before).block.get().into());
        if block.block()?.is_none() {
            return usage("nothing can be put beside the top module");
        }
        Ok((self.editable_block(&block)?, before.unwrap_or_default()))
    }

    #[inline]
    pub fn insertion_point(&self) -> Res<(BlockId, OpId)> {
        match self.editor.points.last() {
            None => usage("there is no insertion point; build ops in a rule, or under `with before(op):`"),
            Some(&(block, OpId::NONE)) => Ok((self.live_block(&block.into())?, OpId::NONE)),
            Some(&(_, before)) => Ok((self.ir.op(self.live_op(&before.into())?).block.get(), before)),
        }
    }
}
