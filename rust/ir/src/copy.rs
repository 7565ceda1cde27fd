//! Deep copies of ops, within a module or into another.

use super::*;
use foldhash::HashMap;

/// What each value and block of the original has become. A block is known by its label.
pub type Mapping = HashMap<ValueId, ValueId>;

impl Editor {
    /// Copies `op` of `from` into `to`, outside any block. `outside` gives the value for an operand that the
    /// op does not define.
    pub fn copy(
        &mut self,
        from: &Ir,
        op: OpId,
        to: &Ir,
        mapping: &mut Mapping,
        outside: impl Fn(ValueId) -> ValueId,
    ) -> OpId {
        let outer_origin = self.origin;
        let mut pairs = Vec::new();
        // Operands come last, since a value can be used before its definition.
        for old in std::iter::once(op).chain(from.walk(op)) {
            let mut draft = Draft::like(from, old);
            draft.results = from.results(old).map(|result| from.ty(result)).collect();
            let copied = |block| mapping.get(&from.block(block).label.get()).map(|&label| to.block_of(label));
            draft.successors = from.successors(old).map(|block| copied(block).unwrap_or(block)).collect();
            let home = if old == op { None } else { copied(from.op(old).block.get()) };
            self.origin = from.origin(old);
            if !Arc::ptr_eq(&from.source, &to.source) {
                self.origin = Origin { location: from.location(self.origin), offset: outer_origin.offset };
            }
            let new = self.create(to, &draft);
            home.into_iter().for_each(|block| self.insert(to, new, block, OpId::NONE));
            mapping.extend(from.results(old).zip(to.results(new)));
            for (old_region, new_region) in from.regions(old).zip(to.regions(new)) {
                for old_block in from.blocks_in(old_region) {
                    let new_block = self.add_block(to, new_region);
                    mapping.insert(from.block(old_block).label.get(), to.block(new_block).label.get());
                    for argument in from.arguments(old_block) {
                        let copy = self.add_argument(to, new_block, from.ty(argument));
                        to.argument_location(copy).set(from.argument_location(argument).get());
                        mapping.insert(argument, copy);
                    }
                }
            }
            pairs.push((old, new));
        }
        for &(old, new) in &pairs {
            let mapped = |value| mapping.get(&value).copied().unwrap_or_else(|| outside(value));
            self.set_operands(to, new, &from.operands(old).map(mapped).collect::<smallvec::SmallVec<[_; 6]>>());
        }
        self.origin = outer_origin;
        pairs[0].1
    }
}
