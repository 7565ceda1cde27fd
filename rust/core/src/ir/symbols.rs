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
        self.attribute(op, *crate::schema::SYM_NAME)
    }

    pub fn symbol_added(&self, op: OpId) {
        if let Some(index) = self.symbols.0.write().get_mut(&self.parent(op)) {
            let name = self.symbol_name(op);
            // With two of one name, either may be the one that stays.
            if index.insert(name, op).is_some_and(|old| old != op && self.defines(self.parent(op), name, old)) {
                index.clear();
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
        if let Some(index) = self.symbols.0.read().get(&table).filter(|index| !index.is_empty()) {
            return find(index);
        }
        let mut tables = self.symbols.0.write();
        find(tables.entry(table).insert_entry(self.symbols_in(table).collect()).get())
    }

    /// Each `@name` in the op's own attributes, at any depth.
    pub fn symbol_references(&self, op: OpId) -> Vec<Attr> {
        let declared = (0..self.def(op).slots.len()).map(|slot| self.slot(op, slot as _));
        let mut pending: Vec<Attr> = declared.chain([self.op(op).attrs.get()]).filter(|attr| attr.is_some()).collect();
        let (mut seen, mut found) = (foldhash::HashSet::default(), Vec::new());
        while let Some(attr) = pending.pop() {
            match attr.data() {
                Data::Symbol(_) => found.push(attr),
                _ => attr.children(|child| pending.extend(seen.insert(child).then_some(child))),
            }
        }
        found
    }

    /// Follows `@a::@b` from the nearest symbol table at or around `from`.
    pub fn lookup(&self, from: OpId, path: &[Attr]) -> Option<OpId> {
        let table = self.ancestors(from).find(|&op| self.is(op, Traits::SYMBOL_TABLE))?;
        path.iter().try_fold(table, |table, &name| {
            self.is(table, Traits::SYMBOL_TABLE).then(|| self.lookup_in(table, name))?
        })
    }
}
