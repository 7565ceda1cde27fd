//! The VM's values.

use super::entries::Entries;
use super::{Class, Function, builtin};
use num_bigint::BigInt;
use num_traits::ToPrimitive;
use rewright_attrs::{Attr, Data, Number};
use rewright_ir::{BlockId, OpId, RegionId, Res, ValueId, usage};
use smallvec::SmallVec;
use std::cell::{Cell, Ref, RefCell};
use std::rc::Rc;
use std::sync::Arc;

#[derive(Clone, Default)]
#[repr(u8)]
pub enum Val {
    #[default]
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(Attr),
    Attr(Attr),
    Value(ValueId),
    Op(OpId),
    Block(BlockId),
    Region(RegionId),
    Function(&'static Function),
    Class(&'static Class),
    /// One element of a type: an integer of up to 64 bits in its signed reading, or the bits of an `f64`.
    Lane(Attr, i64),
    /// An operand's spelling, and where it was read.
    Name(Attr, u32),
    Parser,
    Printer,
    /// Never one that fits `Int`.
    Big(Rc<BigInt>),
    WideLane(Rc<(Attr, BigInt)>),
    Seq(Rc<Seq>),
    Map(Rc<Map>),
    /// Fields that are no sequence: an iterator, a view of a dict, a bound method, a dataclass, a member of an enum.
    Object(Rc<Seq>),
    Opaque(Arc<Box<dyn Opaque>>),
}

/// An object of the host, which the VM can only hold and compare.
pub trait Opaque: std::any::Any + Send + Sync {
    fn equals(&self, other: &dyn Opaque) -> bool;
}

pub type Items = SmallVec<[Val; 5]>;

/// A tuple, list, range or named tuple.
pub struct Seq {
    pub class: u32,
    pub items: RefCell<Items>,
}

/// A dict, or a set, whose values are None.
pub struct Map {
    pub class: u32,
    pub entries: RefCell<Entries>,
    /// How many keys were removed, so that a loop can tell that the keys have changed.
    pub removals: Cell<u32>,
}

macro_rules! conversions {
    ($($variant:ident($type:ty) $reader:ident $what:literal,)*) => {$(
        impl From<$type> for Val {
            #[inline]
            fn from(value: $type) -> Val {
                Val::$variant(value)
            }
        }

        impl Val {
            #[inline]
            pub fn $reader(&self) -> Res<$type> {
                match self {
                    Val::$variant(value) => Ok(*value),
                    other => other.expected($what),
                }
            }
        }
    )*};
}

conversions! {
    Op(OpId) op "an op",
    Block(BlockId) block "a block",
    Region(RegionId) region "a region",
    Function(&'static Function) function "a function",
    Class(&'static Class) as_class "a class",
}

impl From<ValueId> for Val {
    #[inline]
    fn from(value: ValueId) -> Val {
        Val::Value(value)
    }
}

/// `Attr::NONE` becomes None.
impl From<Attr> for Val {
    #[inline]
    fn from(attr: Attr) -> Val {
        if attr.is_none() { Val::None } else { Val::Attr(attr) }
    }
}

impl From<bool> for Val {
    #[inline]
    fn from(value: bool) -> Val {
        Val::Bool(value)
    }
}

impl From<i64> for Val {
    #[inline]
    fn from(value: i64) -> Val {
        Val::Int(value)
    }
}

impl From<u32> for Val {
    fn from(value: u32) -> Val {
        Val::Int(value.into())
    }
}

impl From<usize> for Val {
    fn from(value: usize) -> Val {
        Val::Int(value as i64)
    }
}

impl From<f64> for Val {
    fn from(value: f64) -> Val {
        Val::Float(value)
    }
}

impl From<()> for Val {
    fn from((): ()) -> Val {
        Val::None
    }
}

impl From<&str> for Val {
    fn from(text: &str) -> Val {
        Val::Str(Attr::string(text))
    }
}

impl From<String> for Val {
    fn from(text: String) -> Val {
        text.as_str().into()
    }
}

impl From<BigInt> for Val {
    fn from(value: BigInt) -> Val {
        value.to_i64().map_or_else(|| Val::Big(Rc::new(value)), Val::Int)
    }
}

impl From<Number> for Val {
    #[inline]
    fn from(number: Number) -> Val {
        match number {
            Number::Int(value) => Val::Int(value),
            Number::Big(value) => value.into(),
            Number::Float(value) => Val::Float(value),
        }
    }
}

impl<T: Into<Val>> From<Option<T>> for Val {
    #[inline]
    fn from(value: Option<T>) -> Val {
        value.map_or(Val::None, Into::into)
    }
}

impl Val {
    pub fn sequence(class: u32, items: Items) -> Val {
        Val::Seq(Rc::new(Seq { class, items: RefCell::new(items) }))
    }

    pub fn tuple<T: Into<Val>>(items: impl IntoIterator<Item = T>) -> Val {
        Val::collected(builtin::TUPLE, items)
    }

    pub fn list<T: Into<Val>>(items: impl IntoIterator<Item = T>) -> Val {
        Val::collected(builtin::LIST, items)
    }

    /// Fills the sequence where it will stay.
    #[inline(always)]
    pub fn collected<T: Into<Val>>(class: u32, items: impl IntoIterator<Item = T>) -> Val {
        let seq = Rc::new(Seq { class, items: RefCell::default() });
        let mut filling = seq.items.borrow_mut();
        for item in items {
            filling.push(item.into());
        }
        drop(filling);
        Val::Seq(seq)
    }

    pub fn mapping(class: u32, entries: impl IntoIterator<Item = (Val, Val)>) -> Val {
        Val::Map(Rc::new(Map { class, entries: RefCell::new(entries.into_iter().collect()), removals: Cell::new(0) }))
    }

    pub fn object(class: u32, fields: impl IntoIterator<Item = Val>) -> Val {
        Val::Object(Rc::new(Seq { class, items: RefCell::new(fields.into_iter().collect()) }))
    }

    #[cold]
    pub fn expected<T>(&self, what: &str) -> Res<T> {
        usage(format!("expected {what}, but got {}", self.class_name()))
    }

    pub fn class_name(&self) -> &'static str {
        self.class_without_ir().map_or("Op", |class| &Class::by_id(class).name)
    }

    /// The value's class. An op's is in the IR.
    #[inline(always)]
    pub fn class_without_ir(&self) -> Option<u32> {
        Some(match self {
            Val::None | Val::Opaque(_) => builtin::NONE,
            Val::Bool(_) => builtin::BOOL,
            Val::Int(_) | Val::Big(_) => builtin::INT,
            Val::Float(_) => builtin::FLOAT,
            Val::Str(_) => builtin::STR,
            Val::Attr(attr) => builtin::class_of(*attr),
            Val::Value(_) => builtin::VALUE,
            Val::Op(_) => return None,
            Val::Block(_) => builtin::BLOCK,
            Val::Region(_) => builtin::REGION,
            Val::Function(_) => builtin::FUNCTION,
            Val::Class(_) => builtin::CLASS,
            Val::Lane(..) | Val::WideLane(_) => builtin::LANES,
            Val::Name(..) => builtin::NAME,
            Val::Parser => builtin::PARSER,
            Val::Printer => builtin::PRINTER,
            Val::Seq(seq) | Val::Object(seq) => seq.class,
            Val::Map(map) => map.class,
        })
    }

    #[inline]
    pub fn is_none(&self) -> bool {
        matches!(self, Val::None)
    }

    /// None for None, and otherwise what `read` makes of it.
    pub fn optional<T>(&self, read: impl FnOnce(&Val) -> Res<T>) -> Res<Option<T>> {
        if self.is_none() { Ok(None) } else { read(self).map(Some) }
    }

    #[inline(always)]
    pub fn truth(&self) -> Res<bool> {
        if let Val::Bool(value) = self { Ok(*value) } else { self.other_truth() }
    }

    fn other_truth(&self) -> Res<bool> {
        Ok(match self {
            Val::None => false,
            Val::Int(value) => *value != 0,
            Val::Float(value) => *value != 0.0,
            Val::Str(text) => text.as_str() != Some(""),
            Val::Seq(seq) => !seq.items.borrow().is_empty(),
            Val::Map(map) => !map.entries.borrow().is_empty(),
            Val::Object(_) => self.viewed().is_none_or(|(_, map)| !map.entries.borrow().is_empty()),
            Val::Lane(..) | Val::WideLane(_) => return usage("a meaning cannot branch on lanes; use `select`"),
            _ => true,
        })
    }

    #[inline]
    pub fn int(&self) -> Res<i64> {
        match self {
            Val::Int(value) => Ok(*value),
            Val::Bool(value) => Ok(i64::from(*value)),
            other => other.expected("an integer of at most 64 bits"),
        }
    }

    /// A count or position.
    pub fn natural(&self) -> Res<u32> {
        let value = self.int()?;
        u32::try_from(value).or_else(|_| usage(format!("{value} is out of range")))
    }

    pub fn big(&self) -> Res<BigInt> {
        match self {
            Val::Big(value) => Ok(BigInt::clone(value)),
            Val::Int(_) | Val::Bool(_) => self.int().map(BigInt::from),
            other => other.expected("an integer"),
        }
    }

    pub fn float(&self) -> Res<f64> {
        match self {
            Val::Float(value) => Ok(*value),
            Val::Big(value) => {
                value.to_f64().filter(|float| float.is_finite()).map_or_else(|| usage("too large for a float"), Ok)
            }
            Val::Int(_) | Val::Bool(_) => Ok(self.int()? as f64),
            other => other.expected("a number"),
        }
    }

    /// A number for an element of type `ty`.
    #[inline]
    pub fn number(&self, ty: Attr) -> Res<Number> {
        match self {
            _ if matches!(ty.element().data(), Data::FloatType(_)) => self.float().map(Number::Float),
            Val::Big(value) => Ok(Number::Big(BigInt::clone(value))),
            other => other.int().map(Number::Int),
        }
    }

    /// A string, as its attribute.
    pub fn string(&self) -> Res<Attr> {
        match self {
            Val::Str(text) => Ok(*text),
            other => other.expected("a string"),
        }
    }

    pub fn text(&self) -> Res<&'static str> {
        self.string()?.as_str().map_or_else(|| usage("the string is not UTF-8"), Ok)
    }

    #[inline]
    pub fn attr(&self) -> Res<Attr> {
        match self {
            Val::Attr(attr) => Ok(*attr),
            other => other.expected("an attribute"),
        }
    }

    #[inline]
    pub fn ty(&self) -> Res<Attr> {
        match self {
            Val::Attr(attr) if attr.is_type() => Ok(*attr),
            other => other.expected("a type"),
        }
    }

    #[inline]
    pub fn seq(&self) -> Res<Ref<'_, Items>> {
        match self {
            Val::Seq(seq) => Ok(seq.items.borrow()),
            other => other.expected("a tuple or list"),
        }
    }

    /// A sequence of exactly `N` items.
    pub fn parts<const N: usize>(&self) -> Res<[Val; N]> {
        let items = self.seq()?;
        if items.len() != N {
            return usage(format!("expected {N} items, but got {}", items.len()));
        }
        Ok(std::array::from_fn(|index| items[index].clone()))
    }

    /// Reads each item of a sequence.
    #[inline]
    pub fn each<T, C: FromIterator<T>>(&self, read: impl FnMut(&Val) -> Res<T>) -> Res<C> {
        self.seq()?.iter().map(read).collect()
    }

    /// The items of a sequence; or nothing for None, and any other value by itself.
    #[inline]
    pub fn spread(&self, mut take: impl FnMut(&Val) -> Res<()>) -> Res<()> {
        match self {
            Val::None => Ok(()),
            Val::Seq(seq) => seq.items.borrow().iter().try_for_each(take),
            single => take(single),
        }
    }

    /// Whether the value owns no memory, and so can be shared between threads.
    #[inline(always)]
    pub fn is_plain(&self) -> bool {
        // The `unsafe` code copies plain values bit by bit. So every variant is listed, and each field of a plain one
        // must be `Copy` and `Sync`, or this does not compile.
        #[inline(always)]
        fn shareable<T: Copy + Sync>(_: &T) -> bool {
            true
        }
        match self {
            Val::None | Val::Parser | Val::Printer => true,
            Val::Bool(field) => shareable(field),
            Val::Int(field) => shareable(field),
            Val::Float(field) => shareable(field),
            Val::Str(field) | Val::Attr(field) => shareable(field),
            Val::Value(field) => shareable(field),
            Val::Op(field) => shareable(field),
            Val::Block(field) => shareable(field),
            Val::Region(field) => shareable(field),
            Val::Function(field) => shareable(field),
            Val::Class(field) => shareable(field),
            Val::Lane(first, second) => shareable(first) && shareable(second),
            Val::Name(first, second) => shareable(first) && shareable(second),
            Val::Big(_) | Val::WideLane(_) | Val::Seq(_) | Val::Map(_) | Val::Object(_) | Val::Opaque(_) => false,
        }
    }
}
