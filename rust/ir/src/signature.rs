//! Numbers each signature: an op's kind, attributes and types. Real programs have few, so work is done once for each.
//!
//! An op keeps its number until an edit changes its signature. A number never stands for two signatures, though one
//! that was forgotten gets a second number.

use crate::{Ir, NESTED, OpId, Traits};
use foldhash::HashMap;
use hashbrown::HashTable;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

static CACHES_ARE_ON: AtomicBool = AtomicBool::new(true);

/// The one switch for all that is remembered only to save time. It must change no result.
pub fn set_caches(on: bool) {
    CACHES_ARE_ON.store(on, Relaxed);
}

/// Turns them off if `REWRIGHT_NO_CACHE` is set.
pub fn set_caches_from_environment() {
    set_caches(std::env::var_os("REWRIGHT_NO_CACHE").is_none_or(|value| value.is_empty()));
}

#[inline(always)]
pub fn caches_are_on() -> bool {
    CACHES_ARE_ON.load(Relaxed)
}

const CAPACITY: usize = 1 << 14;
/// Ops with more parts than this have no number.
const LONGEST: usize = 64;

/// An answer for each number. There is none for 0.
pub struct Memo<T>(HashMap<u32, T>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Memo(HashMap::default())
    }
}

impl<T> Memo<T> {
    #[inline(always)]
    pub fn get(&self, signature: u32) -> Option<&T> {
        self.0.get(&signature)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn set(&mut self, signature: u32, answer: T) {
        if self.0.len() == CAPACITY {
            self.0.clear();
        }
        self.0.extend((signature != 0).then_some((signature, answer)));
    }
}

struct Key {
    words: [u32; LONGEST],
    length: usize,
    hash: u64,
}

impl Key {
    const EMPTY: Key = Key { words: [0; LONGEST], length: 0, hash: 0 };

    #[inline(always)]
    fn add(&mut self, word: u32) {
        self.words[self.length % LONGEST] = word;
        self.length += 1;
        self.hash = (self.hash.rotate_left(26) ^ u64::from(word)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    }

    /// The hash and the words, unless there are too many.
    #[inline(always)]
    fn finish(&self) -> Option<(u64, &[u32])> {
        Some((self.hash ^ self.hash >> 32, self.words.get(..self.length)?))
    }
}

struct Entry {
    hash: u64,
    words: Box<[u32]>,
    number: u32,
}

/// The module has one of these, and each thread a copy of what it has asked that.
#[derive(Default)]
pub struct Signatures {
    table: HashTable<Entry>,
    count: u32,
}

impl Signatures {
    #[inline(always)]
    fn find(&self, hash: u64, words: &[u32]) -> Option<u32> {
        // A loop, since for a few words that is quicker than a call to compare memory.
        let same = |known: &[u32]| known.len() == words.len() && known.iter().zip(words).all(|(a, b)| a == b);
        self.table.find(hash, |entry| entry.hash == hash && same(&entry.words)).map(|entry| entry.number)
    }

    fn add(&mut self, hash: u64, words: &[u32], number: u32) -> u32 {
        if self.table.len() == CAPACITY {
            self.table.clear();
        }
        self.table.insert_unique(hash, Entry { hash, words: words.into(), number }, |entry| entry.hash);
        number
    }

    fn intern(&mut self, hash: u64, words: &[u32]) -> u32 {
        self.find(hash, words).unwrap_or_else(|| {
            let Some(number) = self.count.checked_add(1) else { return 0 };
            self.count = number;
            self.add(hash, words, number)
        })
    }
}

impl Signatures {
    /// The number of the op's signature, or 0 if it has none.
    #[inline(always)]
    pub fn of(&mut self, ir: &Ir, op: OpId) -> u32 {
        match ir.op(op).signature.get() {
            _ if !caches_are_on() => 0,
            0 => self.find_signature(ir, op),
            number => number,
        }
    }

    fn find_signature(&mut self, ir: &Ir, op: OpId) -> u32 {
        let mut key = Key::EMPTY;
        let record = ir.op(op);
        // No two symbols are alike, since their names differ.
        if record.operand_count.get() + record.result_count.get() > LONGEST as u32 || ir.is(op, Traits::SYMBOL) {
            return 0;
        }
        key.add(record.class() | record.operand_count.get() << 24);
        key.add(record.attrs.get().0);
        ir.slots(op).for_each(|attr| key.add(attr.0));
        ir.operands(op).for_each(|value| key.add(ir.ty(value).0));
        ir.results(op).for_each(|value| key.add(ir.ty(value).0));
        if record.has(NESTED) {
            [ir.regions(op).len() as u32, ir.successor_uses(op).len() as u32, u32::MAX]
                .into_iter()
                .for_each(|word| key.add(word));
        }
        let number = self.number_of(ir, &key);
        record.signature.set(number);
        number
    }

    #[inline(always)]
    fn number_of(&mut self, ir: &Ir, key: &Key) -> u32 {
        let Some((hash, words)) = key.finish() else { return 0 };
        self.find(hash, words).unwrap_or_else(|| {
            let number = ir.signatures.lock().intern(hash, words);
            self.add(hash, words, number)
        })
    }
}
