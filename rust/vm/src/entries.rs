//! The entries of a dict or a set, in the order of their insertion.
//!
//! Removing a key leaves a gap, since closing it at once would move all later entries.

use super::Val;
use indexmap::{Equivalent, IndexMap};
use std::hash::{Hash, Hasher};

#[derive(PartialEq, Eq)]
enum Key {
    Live(Val),
    /// It holds its own position, so that no two gaps are equal.
    Gap(usize),
}

impl Key {
    fn live(&self) -> Option<&Val> {
        if let Key::Live(key) = self { Some(key) } else { None }
    }
}

impl Hash for Key {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Key::Live(key) => key.hash(state),
            Key::Gap(position) => position.hash(state),
        }
    }
}

impl Equivalent<Key> for Val {
    #[inline]
    fn equivalent(&self, key: &Key) -> bool {
        key.live() == Some(self)
    }
}

/// The last slot is never a gap.
#[derive(Default)]
pub struct Entries {
    slots: IndexMap<Key, Val, foldhash::fast::RandomState>,
    gaps: usize,
    /// How many of the gaps come before the first entry.
    leading_gaps: usize,
}

impl Entries {
    pub fn len(&self) -> usize {
        self.slots.len() - self.gaps
    }

    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    pub fn get(&self, key: &Val) -> Option<&Val> {
        self.slots.get(key)
    }

    pub fn contains_key(&self, key: &Val) -> bool {
        self.slots.contains_key(key)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Val, &Val)> {
        self.slots.iter().filter_map(|(key, value)| Some((key.live()?, value)))
    }

    pub fn keys(&self) -> impl Iterator<Item = &Val> {
        self.slots.keys().filter_map(Key::live)
    }

    pub fn reserve(&mut self, room: usize) {
        self.slots.reserve(room);
    }

    pub fn clear(&mut self) {
        self.slots.clear();
        (self.gaps, self.leading_gaps) = (0, 0);
    }

    pub fn insert(&mut self, key: Val, value: Val) -> Option<Val> {
        self.slots.insert(Key::Live(key), value)
    }

    pub fn get_or_insert(&mut self, key: Val, value: Val) -> &Val {
        self.slots.entry(Key::Live(key)).or_insert(value)
    }

    /// Only for a set, which has no order to keep and so never has gaps.
    pub fn swap_remove(&mut self, key: &Val) -> Option<Val> {
        self.slots.swap_remove(key)
    }

    pub fn remove(&mut self, key: &Val) -> Option<Val> {
        let position = self.slots.get_index_of(key)?;
        self.slots.insert(Key::Gap(position), Val::None);
        let (_, value) = self.slots.swap_remove_index(position)?;
        self.gaps += 1;
        while self.slots.last().is_some_and(|(key, _)| key.live().is_none()) {
            self.slots.pop();
            self.gaps -= 1;
        }
        while self.slots.get_index(self.leading_gaps).is_some_and(|(key, _)| key.live().is_none()) {
            self.leading_gaps += 1;
        }
        if self.gaps >= self.len() {
            self.close_gaps();
        }
        Some(value)
    }

    pub fn close_gaps(&mut self) {
        if self.gaps > 0 {
            self.slots.retain(|key, _| key.live().is_some());
        }
        (self.gaps, self.leading_gaps) = (0, 0);
    }

    /// The slot of an entry, where that can be told without a search. A queue or a stack asks only for the ends.
    pub fn slot_of(&self, position: usize) -> Option<usize> {
        if position == 0 {
            return Some(self.leading_gaps);
        }
        (self.gaps == self.leading_gaps || position + 1 >= self.len()).then_some(position + self.gaps)
    }

    pub fn nth(&self, position: usize) -> Option<(&Val, &Val)> {
        match self.slot_of(position) {
            Some(slot) => self.slots.get_index(slot).and_then(|(key, value)| Some((key.live()?, value))),
            None => self.iter().nth(position),
        }
    }
}

impl Extend<(Val, Val)> for Entries {
    fn extend<I: IntoIterator<Item = (Val, Val)>>(&mut self, pairs: I) {
        self.slots.extend(pairs.into_iter().map(|(key, value)| (Key::Live(key), value)));
    }
}

impl FromIterator<(Val, Val)> for Entries {
    fn from_iter<I: IntoIterator<Item = (Val, Val)>>(pairs: I) -> Entries {
        let mut entries = Entries::default();
        entries.extend(pairs);
        entries
    }
}
