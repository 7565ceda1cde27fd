//! A map from the names in a file, of which there can be millions, mostly numbered in a row.

use foldhash::HashMap;
use foldhash::fast::RandomState;
use hashbrown::hash_table::{Entry, HashTable};
use std::hash::BuildHasher;

/// The names must be ASCII, without zeros.
#[derive(Clone)]
pub struct NameMap<'a, V> {
    short: HashTable<(u64, V)>,
    long: HashMap<&'a str, V>,
    hasher: RandomState,
}

impl<V> Default for NameMap<'_, V> {
    fn default() -> Self {
        NameMap { short: HashTable::new(), long: HashMap::default(), hasher: RandomState::default() }
    }
}

/// A name of up to nine characters, as a number.
#[inline(always)]
fn packed(name: &str) -> Option<u64> {
    name.bytes().try_fold(0, |key: u64, byte| (key >> 56 == 0).then(|| key << 7 | u64::from(byte)))
}

/// Names that differ in their last character lie side by side, so that they seldom miss the cache.
#[inline(always)]
fn hash(hasher: &RandomState, key: u64) -> u64 {
    hasher.hash_one(key >> 7).wrapping_add((key & 127) * (1 << 57 | 1))
}

impl<'a, V> NameMap<'a, V> {
    #[inline(always)]
    pub fn get(&self, name: &str) -> Option<&V> {
        let Some(key) = packed(name) else { return self.long.get(name) };
        self.short.find(hash(&self.hasher, key), |known| known.0 == key).map(|known| &known.1)
    }

    /// Whether the name is new.
    #[inline(always)]
    pub fn insert(&mut self, name: &'a str, value: V) -> bool {
        let (Some(key), hasher) = (packed(name), &self.hasher) else { return self.long.insert(name, value).is_none() };
        let entry = self.short.entry(hash(hasher, key), |known| known.0 == key, |known| hash(hasher, known.0));
        let is_new = matches!(entry, Entry::Vacant(_));
        entry.insert((key, value));
        is_new
    }

    pub fn remove(&mut self, name: &str) {
        let Some(key) = packed(name) else { return drop(self.long.remove(name)) };
        _ = self.short.find_entry(hash(&self.hasher, key), |known| known.0 == key).map(|entry| entry.remove());
    }

    pub(crate) fn count(&self) -> usize {
        self.short.len() + self.long.len()
    }

    pub fn clear(&mut self) {
        // Clearing takes time by capacity, which one large function must not cost all the small ones after it.
        if self.short.capacity() + self.long.capacity() > 4096 {
            *self = NameMap::default();
        }
        self.short.clear();
        self.long.clear();
    }
}
