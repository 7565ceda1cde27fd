//! Remembers an answer for each signature: an op's kind, attributes and types. Real programs have few.

use crate::ir::{Ir, NESTED, OpId};
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use std::hash::BuildHasher;
use std::ops::Range;

const CAPACITY: usize = 1 << 14;

pub struct SignatureMemo<T> {
    table: HashTable<(Range<usize>, T)>,
    words: Vec<u32>,
    /// The signature asked about last.
    key: Vec<u32>,
    hasher: RandomState,
}

impl<T> Default for SignatureMemo<T> {
    fn default() -> Self {
        SignatureMemo { table: HashTable::new(), words: Vec::new(), key: Vec::new(), hasher: RandomState::default() }
    }
}

impl<T> SignatureMemo<T> {
    #[inline]
    fn load(&mut self, ir: &Ir, op: OpId) -> u64 {
        let (record, key) = (ir.op(op), &mut self.key);
        key.clear();
        key.extend([record.class(), record.attrs.get().0, record.operand_count.get()]);
        ir.slots(op).for_each(|attr| key.push(attr.0));
        ir.operands(op).for_each(|value| key.push(ir.ty(value).0));
        ir.results(op).for_each(|value| key.push(ir.ty(value).0));
        if record.has(NESTED) {
            key.extend([ir.regions(op).len() as u32, ir.successor_uses(op).len() as u32, u32::MAX]);
        }
        self.hasher.hash_one(&key[..])
    }

    #[inline]
    pub fn get(&mut self, ir: &Ir, op: OpId) -> Option<&T> {
        let hash = self.load(ir, op);
        self.table.find(hash, |(span, _)| self.words[span.clone()] == self.key).map(|(_, answer)| answer)
    }

    pub fn set(&mut self, ir: &Ir, op: OpId, answer: T) {
        if self.table.len() == CAPACITY {
            self.table.clear();
            self.words.clear();
        }
        let hash = self.load(ir, op);
        let SignatureMemo { table, words, key, hasher } = self;
        if let Some(entry) = table.find_mut(hash, |(span, _)| words[span.clone()] == *key) {
            entry.1 = answer;
            return;
        }
        words.extend(&*key);
        let span = words.len() - key.len()..words.len();
        table.insert_unique(hash, (span, answer), |(span, _)| hasher.hash_one(&words[span.clone()]));
    }
}
