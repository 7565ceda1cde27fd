//! Finds symbols by name. An index is built on first use, and each hit is checked against the IR.

use super::*;
use foldhash::HashMap;
use parking_lot::RwLock;

#[derive(Default)]
pub(super) struct Symbols(RwLock<HashMap<OpId, HashMap<Attr, OpId>>>);

impl Symbols {
    pub(super) fn forget(&self) {
        self.0.write().clear();
    }
}

impl Ir {
    pub fn symbol_name(&self, op: OpId) -> Attr {
        self.attribute(op, *crate::SYM_NAME)
    }

    pub fn symbol_added(&self, op: OpId) {
        let mut tables = self.symbols.0.write();
        if let Some(index) = tables.get_mut(&self.parent(op)) {
            let name = self.symbol_name(op);
            // With two of one name, either may be the one that stays.
            if index.insert(name, op).is_some_and(|old| old != op && self.defines(self.parent(op), name, old)) {
                tables.remove(&self.parent(op));
            }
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
        let find = |index: &HashMap<Attr, OpId>| index.get(&name).copied().filter(|&op| self.defines(table, name, op));
        if let Some(index) = self.symbols.0.read().get(&table) {
            return find(index);
        }
        let mut tables = self.symbols.0.write();
        find(tables.entry(table).insert_entry(self.symbols_in(table).collect()).get())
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
