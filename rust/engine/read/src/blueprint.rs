//! An op that was read, as the steps that make another like it from other values and blocks.

use rewright_attrs::Attr;
use rewright_ir::{BlockId, Draft, Editor, Ir, OpId, RegionId, ValueId};
use smallvec::SmallVec;

/// The most values that one may use and define.
const MOST_VALUES: usize = 64;

/// The values that the text names, and then those that the op's own regions define. A block is there as its label.
pub type Values = SmallVec<[ValueId; 16]>;

pub struct Blueprint {
    /// Its operands and successors are those of its last use.
    draft: Draft,
    /// By their position among the values.
    operands: Box<[u8]>,
    successors: Box<[u8]>,
    /// The block that a hook has built in each region. It is empty if there is none at all.
    bodies: Box<[Option<Body>]>,
    signature: u32,
}

struct Body {
    arguments: Box<[Attr]>,
    ops: Box<[Blueprint]>,
}

impl Blueprint {
    /// None if the op uses other values, or has several blocks in a region. The region `from_text` is left out.
    pub fn of(
        ir: &Ir,
        op: OpId,
        values: &mut Values,
        from_text: RegionId,
        signature: &mut dyn FnMut(OpId) -> u32,
    ) -> Option<Blueprint> {
        let position = |value| values.iter().position(|&known| known == value).map(|position| position as u8);
        let operands = ir.operands(op).map(position).collect::<Option<_>>()?;
        let successors = ir.successors(op).map(|block| position(ir.block(block).label.get())).collect::<Option<_>>()?;
        let mut draft = Draft::like(ir, op);
        (draft.operands, draft.successors) = (ir.operands(op).collect(), ir.successors(op).collect());
        draft.results = ir.results(op).map(|result| ir.ty(result)).collect();
        let mut body = |region: RegionId| {
            let Some(block) = ir.region(region).first.get().some().filter(|_| region != from_text) else {
                return Some(None);
            };
            values.extend(ir.arguments(block));
            let inner = |op| {
                (values.len() < MOST_VALUES && ir.op(op).location.get().is_none()).then_some(())?;
                Blueprint::of(ir, op, values, from_text, signature).inspect(|_| values.extend(ir.results(op)))
            };
            let ops =
                ir.ops_in(block).map(inner).collect::<Option<_>>().filter(|_| ir.block(block).next.get().is_none())?;
            Some(Some(Body { arguments: ir.arguments(block).map(|argument| ir.ty(argument)).collect(), ops }))
        };
        let bodies: Box<[_]> = rewright_ir::deep(|| ir.regions(op).map(&mut body).collect::<Option<_>>())?;
        let bodies = if bodies.iter().all(Option::is_none) { Box::default() } else { bodies };
        Some(Blueprint { draft, operands, successors, bodies, signature: signature(op) })
    }

    pub fn has_bodies(&self) -> bool {
        !self.bodies.is_empty()
    }

    /// Has the region at this position take the blocks of `source`.
    pub fn fill(&mut self, position: usize, source: RegionId) {
        self.draft.regions[position] = source;
    }

    /// Makes the op at the end of the block.
    #[inline(always)]
    pub fn build(&mut self, ir: &Ir, editor: &mut Editor, values: &mut Values, block: BlockId) -> OpId {
        let value = |position: &u8| values[usize::from(*position)];
        self.draft.operands.iter_mut().zip(&self.operands).for_each(|(operand, place)| *operand = value(place));
        self.draft
            .successors
            .iter_mut()
            .zip(&self.successors)
            .for_each(|(block, place)| *block = ir.block_of(value(place)));
        let op = editor.create(ir, &self.draft);
        editor.insert(ir, op, block, OpId::NONE);
        ir.op(op).signature.set(self.signature);
        if self.has_bodies() {
            self.build_bodies(ir, editor, values, op);
        }
        op
    }

    #[inline(never)]
    fn build_bodies(&mut self, ir: &Ir, editor: &mut Editor, values: &mut Values, op: OpId) {
        for (region, body) in
            ir.regions(op).zip(&mut self.bodies).filter_map(|(region, body)| Some((region, body.as_mut()?)))
        {
            let block = editor.add_block(ir, region);
            values.extend(body.arguments.iter().map(|&ty| editor.add_argument(ir, block, ty)));
            for inner in &mut body.ops {
                let made = inner.build(ir, editor, values, block);
                values.extend(ir.results(made));
            }
        }
    }
}
