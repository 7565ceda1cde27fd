//! What the arena knows of a kind of op: its name, its traits and its declared attributes.

use crate::CLASS_BITS;
use rewright_attrs::Attr;
use std::ops::BitOr;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicPtr, AtomicU32, Ordering};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Traits(pub u32);

macro_rules! traits {
    ($($bit:literal $name:ident $class:literal,)*) => {
        impl Traits {
            $(pub const $name: Traits = Traits(1 << $bit);)*
            /// With the name of each one's class in the host.
            pub const NAMES: &[(&str, Traits)] = &[$(($class, Traits::$name),)*];
        }
    };
}

traits! {
    0 READS "Reads", 1 WRITES "Writes", 2 ALLOCATES "Allocates", 3 UNKNOWN "UnknownEffects",
    4 ONLY_ON_BUFFERS "OnlyOnBuffers", 5 RECURSIVE_EFFECTS "RecursiveEffects", 6 TERMINATOR "Terminator",
    7 NO_TERMINATOR "NoTerminator", 8 ISOLATED "Isolated", 9 GRAPH "Graph", 10 SYMBOL_TABLE "SymbolTable",
    11 SYMBOL "Symbol", 12 CONSTANT "ConstantLike", 13 COMMUTATIVE "Commutative", 14 CONTEXTUAL "Contextual",
    15 REGION_FLOW "RegionFlow", 16 BRANCH "Branch", 17 UNREGISTERED "Unregistered",
    18 FIXED_BODY "FixedBody", 19 SEALED "Sealed",
    20 FUNCTION "FunctionLike", 21 CALL "CallLike", 22 RETURN "ReturnLike",
}

impl Traits {
    #[inline(always)]
    pub fn any(self, other: Traits) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Traits {
    type Output = Traits;

    #[inline(always)]
    fn bitor(self, other: Traits) -> Traits {
        Traits(self.0 | other.0)
    }
}

/// A string that is never collected.
pub fn immortal(text: &str) -> Attr {
    let attr = Attr::string(text);
    attr.retain();
    attr
}

pub static SYM_NAME: LazyLock<Attr> = LazyLock::new(|| immortal("sym_name"));

/// One item for each class, which is set once and read without a lock.
pub struct ByClass<T>([AtomicPtr<T>; 1 << CLASS_BITS]);

impl<T: Sync> ByClass<T> {
    #[allow(clippy::new_without_default, reason = "it is too large for the stack, so it is only for statics")]
    pub const fn new() -> Self {
        ByClass([const { AtomicPtr::new(std::ptr::null_mut()) }; 1 << CLASS_BITS])
    }

    #[inline(always)]
    pub fn get(&self, class: u32) -> Option<&'static T> {
        // SAFETY: an entry is null, or a leaked item that is never written again.
        unsafe { self.0[class as usize % self.0.len()].load(Ordering::Acquire).as_ref() }
    }

    /// Returns the class's item, which is that of another thread if that came first.
    pub fn set(&self, class: u32, item: T) -> &'static T {
        let (entry, item) = (&self.0[class as usize], Box::into_raw(Box::new(item)));
        let _ = entry.compare_exchange(std::ptr::null_mut(), item, Ordering::AcqRel, Ordering::Acquire);
        self.get(class).expect("an item that was just set")
    }
}

#[derive(Default)]
pub struct OpKind {
    pub class: u32,
    pub name: String,
    pub traits: Traits,
    /// The name and the default of each declared attribute.
    pub slots: Vec<(Attr, Attr)>,
}

/// Ops without a definition share one kind, so that their names take no memory for good. These are its slots.
pub const PROPERTIES_SLOT: u32 = 0;
pub const NAME_SLOT: u32 = 1;

static KINDS: ByClass<OpKind> = ByClass::new();
/// A copy of each kind's traits, which are asked for most.
static TRAITS: [AtomicU32; 1 << CLASS_BITS] = [const { AtomicU32::new(0) }; 1 << CLASS_BITS];

impl OpKind {
    pub fn publish(self) -> &'static OpKind {
        TRAITS[self.class as usize].store(self.traits.0, Ordering::Relaxed);
        KINDS.set(self.class, self)
    }

    /// The op "none" has an empty kind.
    #[inline(always)]
    pub fn of_class(class: u32) -> &'static OpKind {
        static NOTHING: OpKind = OpKind { class: 0, name: String::new(), traits: Traits(0), slots: Vec::new() };
        KINDS.get(class).unwrap_or(&NOTHING)
    }

    #[inline]
    pub fn slot_named(&self, name: Attr) -> Option<u32> {
        self.slots.iter().position(|slot| slot.0 == name).map(|index| index as u32)
    }
}

impl Traits {
    #[inline(always)]
    pub fn of_class(class: u32) -> Traits {
        Traits(TRAITS[class as usize % TRAITS.len()].load(Ordering::Relaxed))
    }
}
