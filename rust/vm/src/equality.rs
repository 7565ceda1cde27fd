//! Equality and hashing of the VM's values, as Python has them.

use super::{Class, Val, builtin};
use foldhash::fast::FixedState;
use num_bigint::BigInt;
use num_traits::{FromPrimitive, ToPrimitive};
use rewright_attrs::Attr;
use rewright_ir::{BlockId, Ir, OpId, RegionId, Res, ValueId, usage};
use std::cmp::Ordering;
use std::hash::{BuildHasher, Hash, Hasher};
use std::rc::Rc;
use std::sync::Arc;

/// Python's `==`.
impl PartialEq for Val {
    #[inline]
    fn eq(&self, other: &Val) -> bool {
        match (self, other) {
            (Val::Int(a), Val::Int(b)) => a == b,
            (Val::Value(a), Val::Value(b)) => a == b,
            (Val::Attr(a), Val::Attr(b)) | (Val::Str(a), Val::Str(b)) => a == b,
            _ => self.eq_rare(other),
        }
    }
}

impl Eq for Val {}

/// `op == value`. An op with several results stands for none of them, which a plain "no" would hide.
pub fn is_only_result(ir: &Ir, op: OpId, value: ValueId) -> Res<bool> {
    match ir.results(op).len() {
        _ if ir.definer(value) != op => Ok(false),
        1 => Ok(true),
        count => usage(format!(
            "'{}' has {count} results, so it cannot be compared with one of them; compare `value.op` with it",
            ir.name(op)
        )),
    }
}

/// Exact, where turning the integer into a float would round. None for a NaN.
pub(super) fn order_of(float: f64, integer: &Val) -> Option<Ordering> {
    match (integer.int(), BigInt::from_f64(float.trunc())) {
        (Ok(small), _) if small.unsigned_abs() < 1 << 53 => float.partial_cmp(&(small as f64)),
        (_, Some(whole)) => Some(whole.cmp(&integer.big().ok()?)),
        (_, None) => float.partial_cmp(&0.0),
    }
}

/// Tuples and named tuples can be equal, and be ordered. Lists and ranges keep to themselves.
pub(super) fn family(class: u32) -> u32 {
    if matches!(class, builtin::LIST | builtin::RANGE) { class } else { builtin::TUPLE }
}

impl Val {
    /// Python's `is`, where that does not depend on whether Python has made two objects for one value.
    pub fn is(&self, other: &Val) -> Res<bool> {
        if std::mem::discriminant(self) != std::mem::discriminant(other) {
            return Ok(false);
        }
        let is_unique = match (self, other) {
            (Val::None | Val::Bool(_) | Val::Class(_) | Val::Function(_) | Val::Parser | Val::Printer, _) => {
                return Ok(self == other || matches!(self, Val::Parser | Val::Printer));
            }
            (Val::Int(a), Val::Int(b)) if (-5..=256).contains(a) => return Ok(a == b),
            (Val::Object(a), _) if Class::by_id(a.class).is_a(builtin::ENUM) => return Ok(self == other),
            (Val::Seq(a), Val::Seq(b)) | (Val::Object(a), Val::Object(b)) if Rc::ptr_eq(a, b) => return Ok(true),
            (Val::Map(a), Val::Map(b)) if Rc::ptr_eq(a, b) => return Ok(true),
            (Val::Seq(a), _) => a.class == builtin::LIST,
            (Val::Map(a), _) => matches!(a.class, builtin::DICT | builtin::SET),
            (Val::Object(_) | Val::Int(_) | Val::Big(_) | Val::Float(_) | Val::Str(_) | Val::Opaque(_), _) => false,
            _ => return self.without_identity(),
        };
        if is_unique || !self.is_or_equals(other)? { Ok(false) } else { self.without_identity() }
    }

    fn without_identity(&self) -> Res<bool> {
        usage(format!(
            "`is` cannot compare two of class {}, since equal ones may be two objects; use `==`",
            self.class_name()
        ))
    }

    /// How Python compares the items of containers.
    #[inline]
    pub fn is_or_equals(&self, other: &Val) -> Res<bool> {
        if self == other {
            return Ok(true);
        }
        if self.may_hold_nan() && self.differs_by_nan(other) {
            return usage("Python takes two NaNs in containers as equal only if they are one object; use `math.isnan`");
        }
        Ok(false)
    }

    /// `is_or_equals`, where an op also equals its one result. As keys they stay apart, since a hash sees no IR.
    #[inline]
    pub fn equals_in(&self, other: &Val, ir: &Ir) -> Res<bool> {
        let may_hold_op = matches!(self, Val::Op(_) | Val::Value(_) | Val::Seq(_) | Val::Map(_) | Val::Object(_));
        Ok(self.is_or_equals(other)? || (may_hold_op && self.stands_for(other, ir)?))
    }

    /// Whether two that are not equal differ only where one has an op and the other has its result.
    fn stands_for(&self, other: &Val, ir: &Ir) -> Res<bool> {
        let same = |a: &Val, b: &Val| if a == b { Ok(true) } else { a.descend(|a| a.stands_for(b, ir))? };
        match (self, other) {
            (&Val::Op(op), &Val::Value(value)) | (&Val::Value(value), &Val::Op(op)) => is_only_result(ir, op, value),
            (Val::Seq(a), Val::Seq(b)) | (Val::Object(a), Val::Object(b)) => {
                let (left, right) = (a.items.borrow(), b.items.borrow());
                let are_alike = match self {
                    Val::Seq(_) => family(a.class) == family(b.class),
                    _ => a.class == b.class && !builtin::has(a.class),
                };
                let mut pairs = left.iter().zip(right.iter()).map(|(a, b)| same(a, b));
                Ok(are_alike
                    && left.len() == right.len()
                    && pairs.find(|is| !matches!(is, Ok(true))).unwrap_or(Ok(true))?)
            }
            (Val::Map(a), Val::Map(b)) if !a.is_set() && !b.is_set() => {
                let (left, right) = (a.entries.borrow(), b.entries.borrow());
                let mut pairs = left.iter().map(|(key, a)| right.get(key).map_or(Ok(false), |b| same(a, b)));
                Ok(left.len() == right.len() && pairs.find(|is| !matches!(is, Ok(true))).unwrap_or(Ok(true))?)
            }
            _ => Ok(false),
        }
    }

    #[inline]
    fn may_hold_nan(&self) -> bool {
        matches!(self, Val::Float(_) | Val::Seq(_) | Val::Map(_) | Val::Object(_))
    }

    fn differs_by_nan(&self, other: &Val) -> bool {
        fn all_but_nans<'v>(pairs: impl Iterator<Item = (&'v Val, &'v Val)>) -> bool {
            let mut unequal = pairs.filter(|(a, b)| a != b).peekable();
            unequal.peek().is_some() && unequal.all(|(a, b)| a.descend(|a| a.differs_by_nan(b)).unwrap_or(false))
        }
        match (self, other) {
            (Val::Float(a), Val::Float(b)) => a.is_nan() && b.is_nan(),
            (Val::Seq(a), Val::Seq(b)) | (Val::Object(a), Val::Object(b)) => {
                let (a, b) = (a.items.borrow(), b.items.borrow());
                a.len() == b.len() && a.iter().any(Val::may_hold_nan) && all_but_nans(a.iter().zip(b.iter()))
            }
            (Val::Map(a), Val::Map(b)) => {
                let (a, b) = (a.entries.borrow(), b.entries.borrow());
                a.len() == b.len() && all_but_nans(a.iter().filter_map(|(key, a)| Some((a, b.get(key)?))))
            }
            _ => false,
        }
    }

    /// The value itself, if it can be a key of a dict or an item of a set.
    #[inline(always)]
    pub fn key(&self) -> Res<&Val> {
        if self.is_plain() && !matches!(self, Val::Float(_)) { Ok(self) } else { self.check_key().map(|()| self) }
    }

    fn check_key(&self) -> Res<()> {
        match self {
            Val::Float(value) if value.is_nan() => usage("a NaN cannot be a key, since it is not equal to itself"),
            Val::Map(map) if map.class == builtin::FROZENSET => Ok(()),
            Val::Object(object) if object.class == builtin::METHOD || self.is_iterator() => Ok(()),
            Val::Seq(seq) | Val::Object(seq) if seq.class != builtin::LIST => {
                seq.items.borrow().iter().try_for_each(|item| item.descend(|item| item.key().map(drop))?)
            }
            Val::Seq(_) | Val::Map(_) => usage(format!("a {} can change, so it cannot be a key", self.class_name())),
            _ => Ok(()),
        }
    }

    /// A set as it is, and the keys or items of a dict as a new one.
    pub(super) fn as_set(&self) -> Option<Val> {
        match self {
            Val::Map(map) if map.is_set() => Some(self.clone()),
            Val::Object(view) if matches!(view.class, builtin::KEYS | builtin::ITEMS) => {
                Some(Val::mapping(builtin::SET, self.items().ok()?.into_iter().map(|item| (item, Val::None))))
            }
            _ => None,
        }
    }

    fn eq_rare(&self, other: &Val) -> bool {
        let same = |a: &Val, b: &Val| a.descend(|a| a == b).unwrap_or(false);
        match (self, other) {
            (Val::None, Val::None) => true,
            (Val::Attr(attr), Val::Str(text)) | (Val::Str(text), Val::Attr(attr)) => attr.word() == Some(*text),
            (Val::Op(OpId(a)), Val::Op(OpId(b)))
            | (Val::Block(BlockId(a)), Val::Block(BlockId(b)))
            | (Val::Region(RegionId(a)), Val::Region(RegionId(b))) => a == b,
            (Val::Name(a, _), Val::Name(b, _)) => a == b,
            (Val::Function(a), Val::Function(b)) => a.id == b.id,
            (Val::Class(a), Val::Class(b)) => a.id == b.id,
            (Val::Big(a), Val::Big(b)) => a == b,
            (Val::Bool(a), Val::Bool(b)) => a == b,
            (Val::Bool(a), Val::Int(b)) | (Val::Int(b), Val::Bool(a)) => i64::from(*a) == *b,
            (Val::Float(a), Val::Float(b)) => a == b,
            (Val::Float(a), b @ (Val::Int(_) | Val::Bool(_) | Val::Big(_)))
            | (b @ (Val::Int(_) | Val::Bool(_) | Val::Big(_)), Val::Float(a)) => {
                order_of(*a, b) == Some(Ordering::Equal)
            }
            (Val::Seq(a), Val::Seq(b)) => {
                let (left, right) = (a.items.borrow(), b.items.borrow());
                (a.class == b.class || family(a.class) == family(b.class))
                    && left.len() == right.len()
                    && (Rc::ptr_eq(a, b) || left.iter().zip(right.iter()).all(|(a, b)| same(a, b)))
            }
            (Val::Map(a), Val::Map(b)) if Rc::ptr_eq(a, b) => true,
            (Val::Map(a), Val::Map(b)) => {
                // One that is being changed is a key of itself.
                let (Ok(left), Ok(right)) = (a.entries.try_borrow(), b.entries.try_borrow()) else { return false };
                let is_in_right = |(key, value): (&Val, &Val)| {
                    key.descend(|key| right.get(key)).is_ok_and(|other| other.is_some_and(|other| same(value, other)))
                };
                a.is_set() == b.is_set() && left.len() == right.len() && left.iter().all(is_in_right)
            }
            (Val::Object(a), Val::Object(b)) if Rc::ptr_eq(a, b) => true,
            (Val::Object(a), Val::Object(b)) if a.class == b.class && a.class == builtin::METHOD => {
                let (left, right) = (a.items.borrow(), b.items.borrow());
                left[0] == right[0] && left[1].is(&right[1]).unwrap_or_else(|_| same(&left[1], &right[1]))
            }
            (Val::Object(a), Val::Object(b)) if !builtin::has(a.class) => {
                a.class == b.class && a.items.borrow().iter().zip(b.items.borrow().iter()).all(|(a, b)| same(a, b))
            }
            (Val::Object(_), Val::Object(_) | Val::Map(_)) | (Val::Map(_), Val::Object(_)) => {
                self.as_set().zip(other.as_set()).is_some_and(|(a, b)| a == b)
            }
            (Val::Opaque(a), Val::Opaque(b)) => Arc::ptr_eq(a, b) || a.equals(&***b),
            _ => false,
        }
    }
}

impl Hash for Val {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Val::Bool(value) => state.write_i64(i64::from(*value)),
            Val::Int(value) => state.write_i64(*value),
            Val::Float(value) if value.fract() == 0.0 && value.to_i64().is_some() => state.write_i64(*value as i64),
            Val::Float(value) if value.fract() == 0.0 => BigInt::from_f64(*value).unwrap_or_default().hash(state),
            Val::Float(value) => state.write_u64(value.to_bits()),
            Val::Str(text) => state.write_u32(text.0),
            Val::Attr(attr) => state.write_u32(attr.word().unwrap_or(*attr).0),
            Val::Op(OpId(id))
            | Val::Block(BlockId(id))
            | Val::Region(RegionId(id))
            | Val::Value(ValueId(id))
            | Val::Name(Attr(id), _) => state.write_u32(*id),

            Val::Class(class) => state.write_u32(class.id),
            Val::Big(value) => value.hash(state),
            Val::Object(object) if builtin::has(object.class) => {}
            Val::Seq(seq) | Val::Object(seq) => {
                seq.items.borrow().iter().for_each(|item| drop(item.descend(|item| item.hash(state))))
            }
            Val::Map(map) if map.class == builtin::FROZENSET => {
                // A sum does not depend on the order of the items.
                let hash = |item: &Val| item.descend(|item| FixedState::default().hash_one(item)).unwrap_or(0);
                state.write_u64(map.entries.borrow().keys().map(hash).fold(0, u64::wrapping_add))
            }
            _ => {}
        }
    }
}
