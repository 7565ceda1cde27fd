//! What running an op can do to memory and to the world.

use super::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Effects(Traits);

const ALL: Traits = Traits(Traits::READS.0 | Traits::WRITES.0 | Traits::ALLOCATES.0 | Traits::UNKNOWN.0);

impl Effects {
    pub fn is_pure(self) -> bool {
        !self.0.any(ALL)
    }

    pub fn may_write(self) -> bool {
        self.0.any(Traits::WRITES | Traits::UNKNOWN)
    }

    pub fn only_reads(self) -> bool {
        self.0 == Traits::READS
    }
}

impl Ir {
    /// The effects of the op itself, without those of the ops inside.
    #[inline]
    pub fn own_effects(&self, op: OpId) -> Effects {
        let traits = self.kind(op).traits;
        let is_buffer = |value| matches!(self.ty(value).data(), Data::MemRefType { .. });
        let applies = !traits.any(Traits::ONLY_ON_BUFFERS) || self.operands(op).any(is_buffer);
        Effects(Traits(if applies { traits.0 & ALL.0 } else { 0 }))
    }

    /// Stops at the first write, since nothing more matters then.
    #[inline]
    pub fn effects(&self, op: OpId) -> Effects {
        let mut effects = self.own_effects(op);
        if self.is(op, Traits::RECURSIVE_EFFECTS) {
            for inner in self.walk_where(op, |inner| self.is(inner, Traits::RECURSIVE_EFFECTS)) {
                if effects.may_write() {
                    break;
                }
                effects.0 = effects.0 | self.own_effects(inner).0;
            }
        }
        effects
    }

    /// Whether nobody would miss the op.
    #[inline]
    pub fn is_dead(&self, op: OpId) -> bool {
        !self.results(op).any(|result| self.is_used(result))
            && !self.is(op, Traits::TERMINATOR | Traits::SYMBOL)
            && !self.effects(op).may_write()
    }
}
