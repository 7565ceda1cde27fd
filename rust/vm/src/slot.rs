//! Moves values between registers.
//!
//! A value is written in up to four parts. Reading it back as one block, as a plain move does, stalls the processor
//! until those writes are done, and that was a third of the interpreter's time. So values move part by part.

use super::Val;
use rewright_ir::Res;
use std::marker::PhantomData;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::ops::Deref;

/// Where `#[repr(u8)]` puts the tag and the fields of `Val`.
#[repr(C)]
struct Parts {
    tag: MaybeUninit<u8>,
    byte: MaybeUninit<u8>,
    word: MaybeUninit<u32>,
    wide: MaybeUninit<u64>,
}

const _: () = assert!(size_of::<Parts>() == size_of::<Val>() && align_of::<Parts>() == align_of::<Val>());

/// # Safety
/// Unless `from` is plain, only one of the two may be dropped, and the other must not be used after that.
#[inline(always)]
unsafe fn duplicate(from: &Val) -> Val {
    let from = std::ptr::from_ref(from).cast::<Parts>();
    // SAFETY: the parts cover every field of every variant. Volatile reads are not merged into one.
    unsafe {
        std::mem::transmute(Parts {
            tag: (&raw const (*from).tag).read_volatile(),
            byte: (&raw const (*from).byte).read_volatile(),
            word: (&raw const (*from).word).read_volatile(),
            wide: (&raw const (*from).wide).read_volatile(),
        })
    }
}

#[inline(always)]
pub fn copy(from: &Val) -> Val {
    if from.is_plain() {
        // SAFETY: it is plain.
        return unsafe { duplicate(from) };
    }
    let shared = ManuallyDrop::new(from.clone());
    // SAFETY: the clone is never dropped.
    unsafe { duplicate(&shared) }
}

/// Two values side by side, as a slice, without counting a reference to either.
pub struct Borrowed<'v>(ManuallyDrop<[Val; 2]>, PhantomData<&'v Val>);

impl<'v> Borrowed<'v> {
    #[inline(always)]
    pub fn new([first, second]: [&'v Val; 2]) -> Borrowed<'v> {
        // SAFETY: the duplicates are never dropped, and are only read, while the originals are borrowed.
        Borrowed(ManuallyDrop::new(unsafe { [duplicate(first), duplicate(second)] }), PhantomData)
    }
}

impl Deref for Borrowed<'_> {
    type Target = [Val];

    #[inline(always)]
    fn deref(&self) -> &[Val] {
        &*self.0
    }
}

/// `result?`, part by part.
#[inline(always)]
pub fn taken(result: Res<Val>) -> Res<Val> {
    let result = ManuallyDrop::new(result);
    match &*result {
        // SAFETY: the original is never dropped.
        Ok(value) => Ok(unsafe { duplicate(value) }),
        // SAFETY: likewise.
        Err(fault) => Err(unsafe { std::ptr::read(fault) }),
    }
}

/// Assigns without the call that dropping a value would be, when the old one owns nothing.
#[inline(always)]
pub fn put(slot: &mut Val, value: Val) {
    // SAFETY: any bytes are valid parts. As parts the value needs no drop, so it can stay in registers.
    let parts: Parts = unsafe { std::mem::transmute(value) };
    if !slot.is_plain() {
        release(slot);
    }
    let to = std::ptr::from_mut(slot).cast::<Parts>();
    // SAFETY: what the slot holds needs no drop, and the parts cover every field of the new value.
    unsafe { ((*to).tag, (*to).byte, (*to).word, (*to).wide) = (parts.tag, parts.byte, parts.word, parts.wide) };
}

#[cold]
#[inline(never)]
pub fn release(slot: &mut Val) {
    *slot = Val::None;
}
