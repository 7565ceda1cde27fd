//! Remembers an answer for each signature: an op's kind, attributes and types. Real programs have few.

use crate::ir::{Ir, NESTED, OpId};
use hashbrown::HashTable;

const CAPACITY: usize = 1 << 14;
/// Ops with more parts than this are not remembered.
const LONGEST: usize = 64;

struct Entry<T> {
    hash: u64,
    words: Box<[u32]>,
    answer: T,
}

/// With `INTERFACE`, a signature also has the arguments and the terminator of each region.
pub struct SignatureMemo<T, const INTERFACE: bool = false> {
    table: HashTable<Entry<T>>,
    /// The signature asked about last.
    key: [u32; LONGEST],
}

impl<T, const INTERFACE: bool> Default for SignatureMemo<T, INTERFACE> {
    fn default() -> Self {
        SignatureMemo { table: HashTable::new(), key: [0; LONGEST] }
    }
}

#[inline(always)]
fn header(ir: &Ir, op: OpId, add: &mut impl FnMut(u32)) {
    let record = ir.op(op);
    add(record.class() | record.operand_count.get() << 24);
    add(record.attrs.get().0);
    ir.slots(op).for_each(|attr| add(attr.0));
    ir.operands(op).for_each(|value| add(ir.ty(value).0));
    ir.results(op).for_each(|value| add(ir.ty(value).0));
    if record.has(NESTED) {
        [ir.regions(op).len() as u32, ir.successor_uses(op).len() as u32, u32::MAX].into_iter().for_each(add);
    }
}

/// None if more can be reached from the interface than it describes.
fn interface(ir: &Ir, op: OpId, add: &mut impl FnMut(u32)) -> Option<()> {
    for entry in ir.regions(op).map(|region| ir.region(region).first.get()) {
        let last = ir.block(entry).last.get().some().filter(|&last| !ir.op(last).has(NESTED));
        add(if entry.is_some() { ir.arguments(entry).len() as u32 } else { u32::MAX });
        ir.arguments(entry).for_each(|argument| add(ir.ty(argument).0));
        if entry.is_some() {
            header(ir, last?, add);
            add(u32::MAX);
        }
    }
    (ir.successor_uses(op).len() == 0).then_some(())
}

/// Writes the signature to `key`, and returns its hash and the part that it takes.
#[inline(always)]
fn signature<'k, const INTERFACE: bool>(ir: &Ir, op: OpId, key: &'k mut [u32; LONGEST]) -> Option<(u64, &'k [u32])> {
    let (mut length, mut hash) = (0, 0u64);
    let mut add = |word: u32| {
        key[length % LONGEST] = word;
        length += 1;
        hash = (hash.rotate_left(26) ^ u64::from(word)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    };
    header(ir, op, &mut add);
    if INTERFACE {
        interface(ir, op, &mut add)?;
    }
    Some((hash ^ hash >> 32, key.get(..length)?))
}

impl<T> Entry<T> {
    /// A loop, since for a few words that is quicker than a call to compare memory.
    #[inline(always)]
    fn is_for(&self, hash: u64, key: &[u32]) -> bool {
        self.hash == hash && self.words.len() == key.len() && self.words.iter().zip(key).all(|(a, b)| a == b)
    }
}

impl<T, const INTERFACE: bool> SignatureMemo<T, INTERFACE> {
    #[inline]
    pub fn get(&mut self, ir: &Ir, op: OpId) -> Option<&T> {
        let (hash, key) = signature::<INTERFACE>(ir, op, &mut self.key)?;
        self.table.find(hash, |entry| entry.is_for(hash, key)).map(|entry| &entry.answer)
    }

    pub fn set(&mut self, ir: &Ir, op: OpId, answer: T) {
        let Some((hash, key)) = signature::<INTERFACE>(ir, op, &mut self.key) else { return };
        if self.table.len() == CAPACITY {
            self.table.clear();
        }
        let entry = self.table.entry(hash, |entry| entry.is_for(hash, key), |entry| entry.hash);
        entry.insert(Entry { hash, words: key.into(), answer });
    }
}
