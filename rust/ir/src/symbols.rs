//! Finds symbols by name. An index is built on first use, and each hit is checked against the IR.

use super::*;
use foldhash::HashMap;
use parking_lot::RwLock;
use smallvec::SmallVec;

/// The ops that have had each name. A pass may give two ops one name for a while, as when it clones a function.
type Index = HashMap<Attr, SmallVec<[OpId; 2]>>;

#[derive(Default)]
pub(super) struct Symbols(RwLock<HashMap<OpId, Index>>);

/// The kinds of op whose names are followed through edits.
pub(super) const NAMED: Traits = Traits(Traits::SYMBOL.0 | Traits::SYMBOL_TABLE.0 | Traits::UNREGISTERED.0);

impl Symbols {
    pub(super) fn forget(&self) {
        self.0.write().clear();
    }

    pub(super) fn forget_table(&self, table: OpId) {
        self.0.write().remove(&table);
    }
}

impl Ir {
    pub fn symbol_name(&self, op: OpId) -> Attr {
        self.attribute(op, *crate::SYM_NAME)
    }

    /// Tells the index that the op may have a new name or a new place.
    pub(super) fn symbol_added(&self, op: OpId) {
        let (table, name) = (self.parent(op), self.symbol_name(op));
        if name.is_some()
            && let Some(index) = self.symbols.0.write().get_mut(&table)
        {
            let holders = index.entry(name).or_default();
            holders.retain(|&mut old| old != op && self.defines(table, name, old));
            holders.push(op);
        }
    }

    fn defines(&self, table: OpId, name: Attr, op: OpId) -> bool {
        !self.is_erased(op) && self.parent(op) == table && self.symbol_name(op) == name
    }

    pub fn symbols_in(&self, table: OpId) -> impl Iterator<Item = (Attr, OpId)> + '_ {
        let ops = self.regions(table).flat_map(|region| self.blocks_in(region)).flat_map(|block| self.ops_in(block));
        ops.map(|op| (self.symbol_name(op), op)).filter(|(name, _)| name.is_some())
    }

    fn lookup_in(&self, table: OpId, name: Attr) -> Option<OpId> {
        let find = |index: &Index| index.get(&name)?.iter().copied().find(|&op| self.defines(table, name, op));
        if let Some(index) = self.symbols.0.read().get(&table) {
            return find(index);
        }
        find(self.symbols.0.write().entry(table).or_insert_with(|| {
            let mut index = Index::default();
            self.symbols_in(table).for_each(|(name, op)| index.entry(name).or_default().push(op));
            index
        }))
    }

    /// Each `@name` in the op's own attributes, and in the types of the values that it defines.
    pub fn symbol_references(&self, op: OpId) -> Vec<Attr> {
        let blocks = self.regions(op).flat_map(|region| self.blocks_in(region));
        let types = self.results(op).chain(blocks.flat_map(|block| self.arguments(block))).map(|value| self.ty(value));
        rewright_attrs::symbol_references(self.slots(op).chain([self.op(op).attrs.get()]).chain(types))
    }

    /// Follows `@a::@b` from the nearest symbol table at or around `from`. An unknown op counts as one if it has `@a`.
    pub fn lookup(&self, from: OpId, path: &[Attr]) -> Option<OpId> {
        let member = |table, name| {
            let may_be_table = self.is(table, Traits::SYMBOL_TABLE | Traits::UNREGISTERED);
            (may_be_table && self.regions(table).len() > 0).then(|| self.lookup_in(table, name))?
        };
        let is_table = |&op: &OpId| {
            self.is(op, Traits::SYMBOL_TABLE) || path.first().is_some_and(|&name| member(op, name).is_some())
        };
        path.iter().try_fold(self.ancestors(from).find(is_table)?, |table, &name| member(table, name))
    }
}
