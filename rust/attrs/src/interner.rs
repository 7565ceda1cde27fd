//! The process-wide store that gives each distinct type or attribute one id, and its collector.

use crate::summary::{Summary, heap_bytes};
use crate::table::Table;
use crate::{Data, DialectSyntax, FloatKind, Sign};
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use parking_lot::Mutex;
use std::hash::BuildHasher;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicPtr, AtomicU32, AtomicUsize, Ordering};

/// An interned type or attribute. Equal values have equal ids; the order of ids means nothing.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
pub struct Attr(pub u32);

struct Entry {
    data: Data,
    summary: Summary,
    roots: AtomicU32,
}

#[derive(Clone, Copy)]
struct Slot {
    id: u32,
    hash: u32,
}

#[derive(Default)]
struct Shard {
    slots: HashTable<Slot>,
    free_ids: Vec<u32>,
    new_bytes: usize,
}

/// Keeps each lock on a cache line of its own.
#[derive(Default)]
#[repr(align(128))]
struct LockedShard(Mutex<Shard>);

const SHARDS: usize = 32;
/// A shard reports its growth in steps, so that threads rarely touch the shared counter.
const REPORT_STEP: usize = 1 << 10;

struct Interner {
    shards: [LockedShard; SHARDS],
    hasher: RandomState,
}

/// Apart from the lazy part, so that reading an attribute need not ask whether that is made.
static ENTRIES: Table<AtomicPtr<Entry>> = Table::empty();
static INTERNER: LazyLock<Interner> = LazyLock::new(Interner::with_constants);
static GARBAGE: AtomicUsize = AtomicUsize::new(0);

impl Attr {
    pub const NONE: Attr = Attr(0);
    pub const UNIT: Attr = Attr(1);
    pub const INDEX: Attr = Attr(2);
    pub const I1: Attr = Attr(3);
    pub const I8: Attr = Attr(4);
    pub const I16: Attr = Attr(5);
    pub const I32: Attr = Attr(6);
    pub const I64: Attr = Attr(7);
    pub const F16: Attr = Attr(8);
    pub const BF16: Attr = Attr(9);
    pub const F32: Attr = Attr(10);
    pub const F64: Attr = Attr(11);
    pub const TRUE: Attr = Attr(12);
    pub const FALSE: Attr = Attr(13);
    pub const UNKNOWN_LOC: Attr = Attr(14);
    pub const EMPTY_DICT: Attr = Attr(15);

    /// Interns `data` as it is. `Attr::checked` is for data that may be invalid.
    pub fn new(data: Data) -> Attr {
        INTERNER.intern(data, Summary::of)
    }

    #[inline]
    pub fn is_none(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub fn is_some(self) -> bool {
        self.0 != 0
    }

    #[inline(always)]
    pub fn data(self) -> &'static Data {
        &entry(self.0).data
    }

    #[inline]
    pub(crate) fn summary(self) -> &'static Summary {
        &entry(self.0).summary
    }

    /// Keeps this attribute through collections until a matching `release`.
    #[inline]
    pub fn retain(self) {
        entry(self.0).roots.fetch_add(1, Ordering::Relaxed);
    }

    #[inline]
    pub fn release(self) {
        entry(self.0).roots.fetch_sub(1, Ordering::Relaxed);
    }
}

#[inline(always)]
fn find_entry(id: u32) -> Option<&'static Entry> {
    // SAFETY: a pointer here is null or came from `store`. Only `collect` frees it, whose caller vouches
    // that no borrow of an unreachable entry is left.
    unsafe { ENTRIES.get(id)?.load(Ordering::Acquire).as_ref() }
}

#[inline(always)]
fn entry(id: u32) -> &'static Entry {
    find_entry(id).unwrap_or_else(|| first_entry(id))
}

/// A constant can be read before anything is interned.
#[cold]
fn first_entry(id: u32) -> &'static Entry {
    LazyLock::force(&INTERNER);
    find_entry(id).expect("an attribute that was not collected")
}

fn store(id: u32, data: Data, summary: Summary) {
    let entry = Box::new(Entry { data, summary, roots: AtomicU32::new(0) });
    ENTRIES[id].store(Box::into_raw(entry), Ordering::Release);
}

fn is_root(id: u32) -> bool {
    find_entry(id).is_some_and(|entry| {
        let is_enum =
            matches!(entry.data, Data::Dialect { def, .. } if matches!(def.syntax, DialectSyntax::Enum { .. }));
        id <= Attr::EMPTY_DICT.0 || is_enum || entry.roots.load(Ordering::Relaxed) != 0
    })
}

impl Interner {
    fn with_constants() -> Interner {
        let interner = Interner { shards: Default::default(), hasher: Default::default() };
        store(ENTRIES.grow(1), Data::Unit, Summary::leaf(1));
        let int = |width| Data::IntType { width, sign: Sign::Signless };
        for (constant, data, depth) in [
            (Attr::UNIT, Data::Unit, 1),
            (Attr::INDEX, Data::IndexType, 1),
            (Attr::I1, int(1), 1),
            (Attr::I8, int(8), 1),
            (Attr::I16, int(16), 1),
            (Attr::I32, int(32), 1),
            (Attr::I64, int(64), 1),
            (Attr::F16, Data::FloatType(FloatKind::F16), 1),
            (Attr::BF16, Data::FloatType(FloatKind::BF16), 1),
            (Attr::F32, Data::FloatType(FloatKind::F32), 1),
            (Attr::F64, Data::FloatType(FloatKind::F64), 1),
            (Attr::TRUE, Data::Int { ty: Attr::I1, value: -1 }, 2),
            (Attr::FALSE, Data::Int { ty: Attr::I1, value: 0 }, 2),
            (Attr::UNKNOWN_LOC, Data::UnknownLoc, 1),
            (Attr::EMPTY_DICT, Data::Dict(Box::default()), 1),
        ] {
            assert_eq!(interner.intern(data, |_| Summary::leaf(depth)), constant);
        }
        interner
    }

    fn intern(&self, data: Data, summarize: impl FnOnce(&Data) -> Summary) -> Attr {
        let full_hash = self.hasher.hash_one(&data);
        let hash = full_hash as u32;
        let mut shard = self.shards[(full_hash >> 32) as usize % SHARDS].0.lock();
        if let Some(slot) = shard.slots.find(widen(hash), |slot| slot.hash == hash && entry(slot.id).data == data) {
            return Attr(slot.id);
        }
        shard.new_bytes += size_of::<Entry>() + heap_bytes(&data);
        if shard.new_bytes >= REPORT_STEP {
            note_garbage(std::mem::take(&mut shard.new_bytes));
        }
        let summary = summarize(&data);
        let id = shard.free_ids.pop().unwrap_or_else(|| ENTRIES.grow(1));
        store(id, data, summary);
        shard.slots.insert_unique(widen(hash), Slot { id, hash }, |slot| widen(slot.hash));
        Attr(id)
    }
}

/// The hash table takes its tags from the top bits and its positions from the bottom ones.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

pub(crate) fn note_garbage(bytes: usize) {
    GARBAGE.fetch_add(bytes, Ordering::Relaxed);
}

/// About how many bytes were interned since the last collection, with the blobs and sources they keep alive.
pub fn garbage_bytes() -> usize {
    GARBAGE.load(Ordering::Relaxed)
}

/// Frees every attribute that cannot be reached from a constant, an enum value, a retained attribute or
/// `more_roots`. Ids among `more_roots` that name nothing are ignored.
///
/// # Safety
/// No other thread may use attributes during the call. Afterwards nothing may use a freed attribute or a
/// reference into its data; that includes any `Parser`, `Printer` or `Prelude` made before the call.
pub unsafe fn collect(more_roots: impl FnOnce(&mut dyn FnMut(Attr))) {
    let interner = &*INTERNER;
    let mut marked = Vec::new();
    let mut pending = Vec::new();
    let mut mark = |root: Attr| {
        pending.push(root);
        while let Some(attr) = pending.pop() {
            if attr.0 < ENTRIES.end() && find_entry(attr.0).is_some() {
                marked.resize(marked.len().max(attr.0 as usize + 1), false);
                if !std::mem::replace(&mut marked[attr.0 as usize], true) {
                    attr.children(|child| pending.push(child));
                }
            }
        }
    };
    more_roots(&mut mark);
    (0..ENTRIES.end()).filter(|&id| is_root(id)).map(Attr).for_each(mark);

    for shard in &interner.shards {
        let Shard { slots, free_ids, new_bytes } = &mut *shard.0.lock();
        *new_bytes = 0;
        slots.retain(|slot| {
            let keep = marked.get(slot.id as usize) == Some(&true);
            if !keep {
                let entry = ENTRIES[slot.id].swap(std::ptr::null_mut(), Ordering::AcqRel);
                // SAFETY: `store` boxed it, one slot names it, and the caller vouches that nothing borrows it.
                drop(unsafe { Box::from_raw(entry) });
                free_ids.push(slot.id);
            }
            keep
        });
    }
    GARBAGE.store(0, Ordering::Relaxed);
}
