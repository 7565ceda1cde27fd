//! Python's binary operators and comparisons.

use super::{Machine, MemberName, Seen, Val, builtin};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive, Zero};
use rewright_attrs::Attr;
use rewright_ir::{Res, usage};
use std::cmp::Ordering;
use std::sync::LazyLock;

/// No integer or sequence may grow past these, whatever the input asks for.
const MAX_BITS: u64 = 1 << 26;
pub const MAX_ITEMS: usize = 1 << 26;

macro_rules! operators {
    ($($variant:ident $name:literal,)*) => {
        #[derive(Clone, Copy, PartialEq, Debug)]
        pub enum Operator { $($variant,)* }
        const NAMES: &[(Operator, &str)] = &[$((Operator::$variant, $name),)*];
    };
}

operators! {
    Add "add", Sub "sub", Mul "mul", FloorDiv "floordiv", Mod "mod", TrueDiv "truediv", Pow "pow",
    ShiftLeft "lshift", ShiftRight "rshift", And "and", Or "or", Xor "xor", Negate "neg", Invert "invert",
    Eq "eq", Ne "ne", Lt "lt", Le "le", Gt "gt", Ge "ge", Is "is", In "in", Index "getitem",
    Min "min", Max "max",
}
use Operator::*;

impl Operator {
    pub fn named(name: &str) -> Res<Operator> {
        NAMES.iter().find(|entry| entry.1 == name).map_or_else(|| usage("unknown operator"), |entry| Ok(entry.0))
    }

    fn method(self) -> MemberName {
        static METHODS: LazyLock<Vec<MemberName>> =
            LazyLock::new(|| NAMES.iter().map(|(_, name)| MemberName::new(&format!("__{name}__"))).collect());
        METHODS[self as usize]
    }

    fn holds(self, order: Option<Ordering>) -> bool {
        order.is_some_and(|order| match self {
            Lt => order.is_lt(),
            Le => order.is_le(),
            Gt => order.is_gt(),
            _ => order.is_ge(),
        })
    }
}

/// The usual results, which need no drop.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Small {
    Bool(bool),
    Int(i64),
}

/// None where the result needs more than 64 bits, or is an error.
#[inline(always)]
fn small(operator: Operator, a: i64, b: i64) -> Option<Small> {
    Some(Small::Int(match operator {
        Add => a.checked_add(b)?,
        Sub => a.checked_sub(b)?,
        Mul => a.checked_mul(b)?,
        FloorDiv if b > 0 => a.div_euclid(b),
        Mod if b > 0 => a.rem_euclid(b),
        ShiftLeft if (0..64).contains(&b) && (a << b) >> b == a => a << b,
        ShiftRight if b >= 0 => a >> b.min(63),
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        Negate => a.checked_neg()?,
        Invert => !a,
        Min => a.min(b),
        Max => a.max(b),
        Eq => return Some(Small::Bool(a == b)),
        Ne => return Some(Small::Bool(a != b)),
        Lt => return Some(Small::Bool(a < b)),
        Le => return Some(Small::Bool(a <= b)),
        Is => return Some(Small::Bool(a == b)),
        Gt => return Some(Small::Bool(a > b)),
        Ge => return Some(Small::Bool(a >= b)),
        _ => return None,
    }))
}

/// For the masks and bounds of 64-bit types, which are just past `small`.
fn medium(operator: Operator, a: &Val, b: &Val) -> Option<Val> {
    let read = |value: &Val| if let Val::Big(big) = value { big.to_i128() } else { value.int().ok().map(i128::from) };
    let (a, b) = (read(a)?, read(b)?);
    let result = match operator {
        Add => a.checked_add(b)?,
        Sub => a.checked_sub(b)?,
        Mul => a.checked_mul(b)?,
        Mod if b > 0 => a.rem_euclid(b),
        ShiftLeft if (0..128).contains(&b) && (a << b) >> b == a => a << b,
        ShiftRight if b >= 0 => a >> b.min(127),
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        _ => return None,
    };
    Some(i64::try_from(result).map_or_else(|_| Val::Big(BigInt::from(result).into()), Val::Int))
}

fn large(operator: Operator, a: BigInt, b: BigInt) -> Res<Val> {
    let amount = |bits_each: u64| match b.to_u32() {
        Some(amount) if u64::from(amount) * bits_each <= MAX_BITS => Ok(amount),
        _ => usage("the shift or exponent is negative or too large"),
    };
    Ok(Val::from(match operator {
        FloorDiv | Mod if b.is_zero() => return usage("division by zero"),
        Add => a + b,
        Sub => a - b,
        Mul if a.bits() + b.bits() > MAX_BITS => return usage("the product is too large"),
        Mul => a * b,
        FloorDiv => a.div_floor(&b),
        Mod => a.mod_floor(&b),
        Pow => a.pow(amount(a.bits())?),
        ShiftLeft => a << amount(1)?,
        ShiftRight if b.is_negative() => return usage("the shift is negative"),
        ShiftRight => a >> b.to_u32().unwrap_or(u32::MAX),
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        Negate => -a,
        _ => !a,
    }))
}

fn real(operator: Operator, a: f64, b: f64) -> Res<Val> {
    let remainder = if a % b != 0.0 && (a < 0.0) != (b < 0.0) { a % b + b } else { (a % b).copysign(b) };
    Ok(Val::Float(match operator {
        TrueDiv | FloorDiv | Mod if b == 0.0 => return usage("division by zero"),
        Add => a + b,
        Sub => a - b,
        Mul => a * b,
        TrueDiv => a / b,
        FloorDiv => ((a - remainder) / b).round().copysign(a / b),
        Mod => remainder,
        Pow => a.powf(b),
        Negate => -a,
        _ => return usage("a bitwise operator needs integers"),
    }))
}

fn is_integer(value: &Val) -> bool {
    matches!(value, Val::Int(_) | Val::Big(_) | Val::Bool(_))
}

/// None where a NaN is involved.
pub fn compare(a: &Val, b: &Val) -> Res<Option<Ordering>> {
    Ok(match (a, b) {
        (Val::Int(a), Val::Int(b)) => Some(a.cmp(b)),
        (Val::Str(_), _) => Some(a.text()?.cmp(b.text()?)),
        (Val::Seq(_), _) => {
            let (a, b) = (a.seq()?, b.seq()?);
            match a.iter().zip(b.iter()).find(|(a, b)| a != b) {
                Some((a, b)) => a.descend(|a| compare(a, b))??,
                None => Some(a.len().cmp(&b.len())),
            }
        }
        (Val::Map(a), Val::Map(b)) => {
            let (a, b) = (a.entries.borrow(), b.entries.borrow());
            let (fewer, more) = if a.len() <= b.len() { (&a, &b) } else { (&b, &a) };
            fewer.keys().all(|key| more.contains_key(key)).then(|| a.len().cmp(&b.len()))
        }
        _ if is_integer(a) && is_integer(b) => Some(a.big()?.cmp(&b.big()?)),
        _ => a.float()?.partial_cmp(&b.float()?),
    })
}

/// A position, which counts from the end if it is negative.
#[inline]
pub fn position(index: &Val, length: usize) -> Res<usize> {
    let index = index.int()?;
    let position = if index < 0 { index + length as i64 } else { index } as usize;
    if position < length { Ok(position) } else { usage(format!("index {index} is out of range for {length} items")) }
}

#[inline]
fn index(container: &Val, key: &Val) -> Res<Val> {
    match container {
        Val::Seq(seq) => {
            let items = seq.items.borrow();
            Ok(items[position(key, items.len())?].clone())
        }
        Val::Map(map) => map.entries.borrow().get(key).cloned().map_or_else(|| usage("no such key"), Ok),
        other => index(&Val::tuple(other.items()?), key),
    }
}

fn contains(container: &Val, item: &Val) -> Res<bool> {
    match container {
        Val::Map(map) => Ok(map.entries.borrow().contains_key(item)),
        Val::Str(_) => Ok(container.text()?.contains(item.text()?)),
        other => Ok(other.seq()?.contains(item)),
    }
}

fn repeats(length: usize, times: &Val) -> Res<usize> {
    let times = times.int()?.max(0) as usize;
    if length.saturating_mul(times) > MAX_ITEMS { usage("the sequence is too long") } else { Ok(times) }
}

impl Machine<'_> {
    pub fn binary(&mut self, operator: Operator, a: &Val, b: &Val) -> Res<Val> {
        match self.quick_binary(operator, a, b) {
            Some(Small::Bool(truth)) => Ok(Val::Bool(truth)),
            Some(Small::Int(number)) => Ok(Val::Int(number)),
            None => self.slow_binary(operator, a, b),
        }
    }

    #[inline(always)]
    pub(super) fn quick_binary(&mut self, operator: Operator, a: &Val, b: &Val) -> Option<Small> {
        let same = match (operator, a, b) {
            (_, Val::Int(a), Val::Int(b)) => return small(operator, *a, *b),
            (Is, _, Val::None) => return Some(Small::Bool(a.is_none())),
            (Eq | Ne, Val::Attr(a), Val::Attr(b)) => a == b,
            (Eq | Ne, Val::Block(a), Val::Block(b)) => {
                self.see(Seen::IDENTITY);
                a == b
            }
            (Eq | Ne, Val::Bool(a), Val::Bool(b)) => a == b,
            (Eq | Ne, Val::Value(a), Val::Value(b)) => {
                self.see(Seen::IDENTITY);
                a == b
            }
            _ => return None,
        };
        Some(Small::Bool(same == (operator == Eq)))
    }

    #[inline(never)]
    pub(super) fn slow_binary(&mut self, operator: Operator, a: &Val, b: &Val) -> Res<Val> {
        match operator {
            Eq | Ne if !matches!(a, Val::Lane(..) | Val::WideLane(_)) => Ok(Val::Bool((a == b) == (operator == Eq))),
            Is => Ok(Val::Bool(a.is(b))),
            Index => index(a, b),
            _ => self.other_binary(operator, a, b),
        }
    }

    fn other_binary(&mut self, operator: Operator, a: &Val, b: &Val) -> Res<Val> {
        let plain_class = |class| if class == builtin::LIST { class } else { builtin::TUPLE };
        Ok(match (operator, a, b) {
            (Eq | Ne, ..) => return usage("compare lanes with `eq`"),
            (In, ..) => contains(b, a)?.into(),
            (Min | Max, ..) => {
                if (if operator == Min { Lt } else { Gt }).holds(compare(b, a)?) { b } else { a }.clone()
            }
            (Lt | Le | Gt | Ge, ..) => operator.holds(compare(a, b)?).into(),
            (And | Or | Xor, Val::Bool(a), Val::Bool(b)) => {
                Val::Bool(small(operator, i64::from(*a), i64::from(*b)) == Some(Small::Int(1)))
            }
            _ if is_integer(a) && is_integer(b) && operator != TrueDiv => {
                medium(operator, a, b).map_or_else(|| large(operator, a.big()?, b.big()?), Ok)?
            }
            (_, Val::Float(_), _) | (_, _, Val::Float(_)) | (TrueDiv, ..)
                if a.class_without_ir() <= Some(builtin::FLOAT) =>
            {
                real(operator, a.float()?, b.float()?)?
            }
            (Add, Val::Str(_), _) => Val::Str(Attr::string(&[a.text()?, b.text()?].concat())),
            (Mul, Val::Str(_), _) => Val::Str(Attr::string(&a.text()?.repeat(repeats(a.text()?.len(), b)?))),
            (Add, Val::Seq(seq), _) => {
                Val::sequence(plain_class(seq.class), a.seq()?.iter().chain(b.seq()?.iter()).cloned().collect())
            }
            (Mul, Val::Seq(seq), times) | (Mul, times, Val::Seq(seq)) => {
                let items = seq.items.borrow();
                let count = items.len() * repeats(items.len(), times)?;
                Val::sequence(plain_class(seq.class), items.iter().cycle().take(count).cloned().collect())
            }
            (Or | And | Sub | Xor, Val::Map(map), Val::Map(other)) => {
                let (left, right) = (map.entries.borrow(), other.entries.borrow());
                let kept = |key: &Val| match (left.contains_key(key), right.contains_key(key)) {
                    (true, true) => matches!(operator, Or | And),
                    (true, false) => operator != And,
                    _ => matches!(operator, Or | Xor),
                };
                let entries = left.iter().chain(right.iter()).filter(|(key, _)| kept(key));
                Val::mapping(map.class, entries.map(|(key, value)| (key.clone(), value.clone())))
            }
            // A union of classes, as `isinstance` takes it.
            (Or, Val::Class(_), Val::Class(_)) => Val::tuple([a.clone(), b.clone()]),
            (Or, Val::Seq(_), Val::Class(_)) => Val::tuple(a.items()?.into_iter().chain([b.clone()])),
            _ => {
                let operands = [a.clone(), b.clone()];
                let operands = &operands[..if matches!(operator, Negate | Invert) { 1 } else { 2 }];
                let result = self.try_method(operator.method(), operands)?;
                let unsupported = || format!("no {operator:?} operator for {} and {}", a.class_name(), b.class_name());
                return result.map_or_else(|| usage(unsupported()), Ok);
            }
        })
    }
}
