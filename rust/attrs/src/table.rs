//! A table that grows while threads read it. Entries never move and start as zeros.

use std::alloc::{Layout, alloc_zeroed, dealloc, handle_alloc_error};
use std::ops::Index;
use std::sync::atomic::{AtomicPtr, AtomicU32, AtomicU64, Ordering};

const CHUNK_BITS: u32 = 13;
const CHUNK: usize = 1 << CHUNK_BITS;
const CHUNKS: usize = 1 << 15;

/// # Safety
/// All-zero bytes must be a valid value, and the type must need no drop.
pub unsafe trait Zeroed: Sync {}
// SAFETY: an integer.
unsafe impl Zeroed for AtomicU32 {}
// SAFETY: an integer.
unsafe impl Zeroed for AtomicU64 {}
// SAFETY: zero is the null pointer.
unsafe impl<T> Zeroed for AtomicPtr<T> {}

/// Entry 0 is reserved, so that id 0 can mean "none".
pub struct Table<T: Zeroed> {
    chunks: [AtomicPtr<T>; CHUNKS],
    len: AtomicU32,
}

impl<T: Zeroed> Table<T> {
    const LAYOUT: Layout = Layout::new::<[T; CHUNK]>();

    /// For a static. It has no entries, not even the reserved one.
    pub(crate) const fn empty() -> Self {
        Table { chunks: [const { AtomicPtr::new(std::ptr::null_mut()) }; CHUNKS], len: AtomicU32::new(0) }
    }

    pub fn boxed() -> Box<Self> {
        // SAFETY: zeros are an empty table.
        let table = unsafe { Box::<Self>::new_zeroed().assume_init() };
        table.grow(1);
        table
    }

    /// Adds `count` entries and returns the id of the first.
    pub fn grow(&self, count: u32) -> u32 {
        let start = self.len.fetch_add(count, Ordering::Relaxed);
        let end = start as usize + count as usize;
        assert!(end <= CHUNK * CHUNKS, "the program is too large: a table holds {} entries", CHUNK * CHUNKS);
        for slot in &self.chunks[start as usize / CHUNK..end.div_ceil(CHUNK)] {
            if slot.load(Ordering::Acquire).is_null() {
                Self::fill(slot);
            }
        }
        start
    }

    fn fill(slot: &AtomicPtr<T>) {
        // SAFETY: the layout is not empty.
        let chunk = unsafe { alloc_zeroed(Self::LAYOUT) };
        if chunk.is_null() {
            handle_alloc_error(Self::LAYOUT);
        }
        if slot.compare_exchange(std::ptr::null_mut(), chunk.cast(), Ordering::AcqRel, Ordering::Acquire).is_err() {
            // SAFETY: another thread won the race, so nobody has seen this chunk.
            unsafe { dealloc(chunk, Self::LAYOUT) };
        }
    }

    /// None for an id far past the end.
    #[inline(always)]
    pub fn get(&self, id: u32) -> Option<&T> {
        let chunk = self.chunks[(id >> CHUNK_BITS) as usize % CHUNKS].load(Ordering::Acquire);
        // SAFETY: a chunk holds CHUNK valid entries and lives as long as the table.
        (!chunk.is_null()).then(|| unsafe { &*chunk.add(id as usize % CHUNK) })
    }

    /// One past the highest id handed out.
    pub fn end(&self) -> u32 {
        self.len.load(Ordering::Relaxed)
    }
}

impl<T: Zeroed> Index<u32> for Table<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, id: u32) -> &T {
        self.get(id).expect("an id of this table")
    }
}

impl<T: Zeroed> Drop for Table<T> {
    fn drop(&mut self) {
        for slot in self.chunks.iter_mut().take((*self.len.get_mut() as usize).div_ceil(CHUNK)) {
            if !slot.get_mut().is_null() {
                // SAFETY: allocated in `fill` with this layout, and no borrow outlives the table.
                unsafe { dealloc(slot.get_mut().cast(), Self::LAYOUT) };
            }
        }
    }
}
