//! What an op is made from.

use super::*;
use smallvec::SmallVec;

/// Where an op came from: a place in the source, and a location if one was written or set.
#[derive(Clone, Copy)]
pub struct Origin {
    pub offset: u32,
    pub location: Attr,
}

impl Default for Origin {
    fn default() -> Origin {
        Origin { offset: u32::MAX, location: Attr::NONE }
    }
}

/// An op that is about to be made.
pub struct Draft {
    pub kind: &'static OpKind,
    pub operands: SmallVec<[ValueId; 6]>,
    pub results: SmallVec<[Attr; 4]>,
    pub slots: SmallVec<[Attr; 6]>,
    pub attrs: Attr,
    /// For each region, the one whose blocks it takes, if any.
    pub regions: SmallVec<[RegionId; 4]>,
    pub successors: SmallVec<[BlockId; 4]>,
}

impl Draft {
    #[inline]
    pub fn new(kind: &'static OpKind) -> Draft {
        Draft {
            kind,
            operands: SmallVec::new(),
            results: SmallVec::new(),
            slots: kind.slots.iter().map(|slot| slot.1).collect(),
            attrs: Attr::NONE,
            regions: SmallVec::new(),
            successors: SmallVec::new(),
        }
    }

    /// The kind and attributes of an op, with empty regions, and no operands or results.
    pub fn like(ir: &Ir, op: OpId) -> Draft {
        let mut draft = Draft::new(ir.kind(op));
        draft.slots = ir.slots(op).collect();
        draft.attrs = ir.op(op).attrs.get();
        draft.regions = ir.regions(op).map(|_| RegionId::NONE).collect();
        draft
    }

    /// Sorts a dictionary's entries into the declared attributes and the rest.
    pub fn add_attributes(&mut self, dictionary: Attr) {
        let mut rest = Vec::new();
        for &(name, value) in dictionary.entries() {
            match self.kind.slot_named(name) {
                Some(slot) => self.slots[slot as usize] = value,
                None => rest.push((name, value)),
            }
        }
        if rest.is_empty() {
            return;
        }
        if self.attrs.is_some() {
            let given: foldhash::HashSet<Attr> = rest.iter().map(|new| new.0).collect();
            rest.extend(self.attrs.entries().iter().filter(|old| !given.contains(&old.0)));
        }
        self.attrs = if self.attrs.is_none() && rest.len() == dictionary.entries().len() {
            dictionary
        } else {
            Attr::dict(rest)
        };
    }
}
