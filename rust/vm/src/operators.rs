//! Python's binary operators and comparisons.

use super::equality::{family, order_of};
use super::{Class, Machine, Map, Member, MemberName, Seq, Val, builtin};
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
    Min "min", Max "max", AddInPlace "iadd", SubInPlace "isub", MulInPlace "imul", AndInPlace "iand",
    OrInPlace "ior", XorInPlace "ixor",
}
use Operator::*;

impl Operator {
    pub fn named(name: &str) -> Res<Operator> {
        NAMES.iter().find(|entry| entry.1 == name).map_or_else(|| usage("unknown operator"), |entry| Ok(entry.0))
    }

    pub(crate) fn methods() -> impl Iterator<Item = &'static str> {
        NAMES.iter().map(|(operator, _)| operator.method().as_str())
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
        Add | AddInPlace => a.checked_add(b)?,
        Sub | SubInPlace => a.checked_sub(b)?,
        Mul | MulInPlace => a.checked_mul(b)?,
        FloorDiv if b > 0 => a.div_euclid(b),
        Mod if b > 0 => a.rem_euclid(b),
        ShiftLeft if (0..64).contains(&b) && (a << b) >> b == a => a << b,
        ShiftRight if b >= 0 => a >> b.min(63),
        And | AndInPlace => a & b,
        Or | OrInPlace => a | b,
        Xor | XorInPlace => a ^ b,
        Negate => a.checked_neg()?,
        Invert => !a,
        Min => a.min(b),
        Max => a.max(b),
        Eq => return Some(Small::Bool(a == b)),
        Ne => return Some(Small::Bool(a != b)),
        Lt => return Some(Small::Bool(a < b)),
        Le => return Some(Small::Bool(a <= b)),
        Is if a != b => return Some(Small::Bool(false)),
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
        FloorDiv | Mod | TrueDiv if b.is_zero() => return usage("division by zero"),
        Add => a + b,
        Sub => a - b,
        Mul if a.bits() + b.bits() > MAX_BITS => return usage("the product is too large"),
        Mul => a * b,
        FloorDiv => a.div_floor(&b),
        Mod => a.mod_floor(&b),
        Pow if b.is_negative() => return real(Pow, Val::from(a).float()?, Val::from(b).float()?),
        Pow => a.pow(amount(a.bits())?),
        TrueDiv => return quotient(a, b),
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

/// `a / b`, rounded once.
fn quotient(a: BigInt, b: BigInt) -> Res<Val> {
    if a.bits().max(b.bits()) <= 53 {
        return real(TrueDiv, Val::from(a).float()?, Val::from(b).float()?);
    }
    // Scaled to 62 or 63 bits, of which the last says whether anything was left over.
    let scale = a.bits() as i64 - b.bits() as i64 - 62;
    if !(-1022..=1023 - 63).contains(&scale) {
        return usage("the quotient is too large or too small for a float");
    }
    let (whole, rest) = (a.magnitude() << (-scale).max(0)).div_rem(&(b.magnitude() << scale.max(0)));
    let size = (whole.to_u64().unwrap_or_default() | u64::from(!rest.is_zero())) as f64 * 2f64.powi(scale as i32);
    Ok(Val::Float(if a.is_negative() == b.is_negative() { size } else { -size }))
}

fn real(operator: Operator, a: f64, b: f64) -> Res<Val> {
    let is_raised = || a % b != 0.0 && (a % b < 0.0) != (b < 0.0);
    Ok(Val::Float(match operator {
        TrueDiv | FloorDiv | Mod if b == 0.0 => return usage("division by zero"),
        Add => a + b,
        Sub => a - b,
        Mul => a * b,
        TrueDiv => a / b,
        FloorDiv => match (a - a % b) / b - f64::from(is_raised()) {
            0.0 => 0f64.copysign(a / b),
            near => near.floor() + f64::from(near - near.floor() > 0.5),
        },
        Mod if is_raised() => a % b + b,
        Mod => (a % b).copysign(b),
        Pow => match a.powf(b) {
            power if !power.is_finite() && a.is_finite() && b.is_finite() => {
                return usage("the power is no real float");
            }
            power => power,
        },
        Negate => -a,
        _ => return usage("a bitwise operator needs integers"),
    }))
}

fn is_integer(value: &Val) -> bool {
    matches!(value, Val::Int(_) | Val::Big(_) | Val::Bool(_))
}

/// Whether two sequences, or two dataclasses, are ordered by their items. A dataclass says so with a constant.
fn have_order(a: u32, b: u32) -> Res<bool> {
    if a == builtin::LIST || Class::by_id(a).is_a(builtin::TUPLE) {
        return Ok(family(a) == family(b));
    }
    Ok(a == b && !builtin::has(a) && matches!(Lt.method().of(a)?, Member::Constant(_)))
}

/// None where a NaN is involved.
pub fn compare(a: &Val, b: &Val) -> Res<Option<Ordering>> {
    Ok(match (a, b) {
        (Val::Int(a), Val::Int(b)) => Some(a.cmp(b)),
        (Val::Str(_), _) => Some(a.text()?.cmp(b.text()?)),
        (Val::Seq(a), Val::Seq(b)) | (Val::Object(a), Val::Object(b)) if have_order(a.class, b.class)? => {
            let (a, b) = (a.items.borrow(), b.items.borrow());
            for (a, b) in a.iter().zip(b.iter()) {
                if !a.is_or_equals(b)? {
                    return a.descend(|a| compare(a, b))?;
                }
            }
            Some(a.len().cmp(&b.len()))
        }
        (Val::Float(a), Val::Float(b)) => a.partial_cmp(b),
        (Val::Float(a), _) if is_integer(b) => order_of(*a, b),
        (_, Val::Float(b)) if is_integer(a) => order_of(*b, a).map(Ordering::reverse),
        _ if is_integer(a) && is_integer(b) => Some(a.big()?.cmp(&b.big()?)),
        _ => {
            let (Some(Val::Map(a)), Some(Val::Map(b))) = (a.as_set(), b.as_set()) else {
                return usage(format!("{} and {} have no order", a.class_name(), b.class_name()));
            };
            let (a, b) = (a.entries.borrow(), b.entries.borrow());
            let (fewer, more) = if a.len() <= b.len() { (&a, &b) } else { (&b, &a) };
            fewer.keys().all(|key| more.contains_key(key)).then(|| a.len().cmp(&b.len()))
        }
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
        Val::Map(map) if !map.is_set() => {
            map.entries.borrow().get(key.key()?).cloned().map_or_else(|| usage("no such key"), Ok)
        }
        Val::Str(string) => {
            let (text, at) = (container.text()?, position(key, container.length()?)?);
            Ok(if string.is_ascii() { text[at..=at].into() } else { text.chars().nth(at).map(String::from).into() })
        }
        other => other.expected("a sequence or a dict"),
    }
}

/// Where an item first stands in a sequence.
#[inline]
pub fn search(items: &[Val], item: &Val, ir: &rewright_ir::Ir) -> Res<Option<usize>> {
    for (position, other) in items.iter().enumerate() {
        if item.equals_in(other, ir)? {
            return Ok(Some(position));
        }
    }
    Ok(None)
}

/// `|`, `&`, `-` and `^` of two sets, and `|` of two dicts.
fn combine(operator: Operator, a: &Map, b: &Map) -> Val {
    let (left, right) = (a.entries.borrow(), b.entries.borrow());
    let kept = |key: &Val| match (left.contains_key(key), right.contains_key(key)) {
        (true, true) => matches!(operator, Or | And),
        (true, false) => operator != And,
        _ => matches!(operator, Or | Xor),
    };
    // Of two equal items, such as 1 and 1.0, an intersection keeps that of the smaller set.
    let (first, second) = if operator == And && right.len() <= left.len() { (&right, &left) } else { (&left, &right) };
    let entries = first.iter().chain(second.iter()).filter(|(key, _)| kept(key));
    let class = if a.is_set() { a.class } else { builtin::DICT };
    Val::mapping(class, entries.map(|(key, value)| (key.clone(), value.clone())))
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
            (Eq | Ne, Val::Block(a), Val::Block(b)) => a == b,
            (Eq | Ne, Val::Bool(a), Val::Bool(b)) => a == b,
            (Eq | Ne, Val::Value(a), Val::Value(b)) => a == b,
            _ => return None,
        };
        Some(Small::Bool(same == (operator == Eq)))
    }

    #[inline(never)]
    pub(super) fn slow_binary(&mut self, operator: Operator, a: &Val, b: &Val) -> Res<Val> {
        match operator {
            Eq | Ne if matches!(a, Val::Seq(_) | Val::Map(_) | Val::Object(_) | Val::Op(_) | Val::Value(_)) => {
                Ok(Val::Bool(a.equals_in(b, self.ir)? == (operator == Eq)))
            }
            Eq | Ne if !matches!(a, Val::Lane(..) | Val::WideLane(_)) => Ok(Val::Bool((a == b) == (operator == Eq))),
            Is => a.is(b).map(Val::Bool),
            Index => index(a, b),
            AddInPlace => self.in_place(Add, a, b),
            SubInPlace => self.in_place(Sub, a, b),
            MulInPlace => self.in_place(Mul, a, b),
            AndInPlace => self.in_place(And, a, b),
            OrInPlace => self.in_place(Or, a, b),
            XorInPlace => self.in_place(Xor, a, b),
            _ => self.other_binary(operator, a, b),
        }
    }

    fn contains(&mut self, container: &Val, item: &Val) -> Res<bool> {
        match container {
            Val::Seq(seq) => Ok(search(&seq.items.borrow(), item, self.ir)?.is_some()),
            Val::Map(map) => Ok(map.entries.borrow().contains_key(item.key()?)),
            Val::Str(_) => Ok(container.text()?.contains(item.text()?)),
            Val::Object(view) if view.class == builtin::KEYS => self.contains(&view.items.borrow()[0], item),
            other => self.find(other, |machine, other| item.equals_in(&other, machine.ir)),
        }
    }

    /// `a += b` and its like, which change a list, dict or set in place.
    #[inline(never)]
    fn in_place(&mut self, operator: Operator, a: &Val, b: &Val) -> Res<Val> {
        match (operator, a, b) {
            (Add, Val::Seq(list), _) if list.class == builtin::LIST => self.extend(a, b)?,
            (Mul, Val::Seq(list), _) if list.class == builtin::LIST => {
                let repeated = self.binary(Mul, a, b)?.items()?;
                *list.items.borrow_mut() = repeated;
            }
            (Or, Val::Map(dict), _) if dict.class == builtin::DICT => self.update(a, b)?,
            (_, Val::Map(map), _) if map.class == builtin::MAPPING_PROXY => return a.expected("a dict"),
            (Or | And | Sub | Xor, Val::Map(set), Val::Map(other)) if set.class == builtin::SET && other.is_set() => {
                let others = b.items()?;
                if operator == And {
                    let Val::Map(common) = combine(And, set, other) else { return Ok(a.clone()) };
                    set.count_removals(set.entries.borrow().len() - common.entries.borrow().len());
                    set.entries.swap(&common.entries);
                    return Ok(a.clone());
                }
                let mut entries = set.entries.borrow_mut();
                for item in others {
                    if operator != Or && entries.swap_remove(&item).is_some() {
                        set.count_removals(1);
                    } else if operator != Sub {
                        entries.insert(item, Val::None);
                    }
                }
            }
            _ => return self.binary(operator, a, b),
        }
        Ok(a.clone())
    }

    fn other_binary(&mut self, operator: Operator, a: &Val, b: &Val) -> Res<Val> {
        let is_sequence = |seq: &Seq| seq.class != builtin::RANGE;
        let is_view = |value: &Val| matches!(value, Val::Object(_)) && value.as_set().is_some();
        // A named tuple may have arithmetic of its own.
        if matches!((operator, a), (Add | Mul, Val::Seq(record)) if !builtin::has(record.class))
            && let Some(result) = self.try_method(operator.method(), &[a.clone(), b.clone()])?
        {
            return Ok(result);
        }
        Ok(match (operator, a, b) {
            (Eq | Ne, ..) => return usage("compare lanes with `eq`"),
            (In, ..) => self.contains(b, a)?.into(),
            (Min | Max, ..) => {
                if (if operator == Min { Lt } else { Gt }).holds(compare(b, a)?) { b } else { a }.clone()
            }
            (Lt | Le | Gt | Ge, ..) => operator.holds(compare(a, b)?).into(),
            (And | Or | Xor, Val::Bool(a), Val::Bool(b)) => {
                Val::Bool(small(operator, i64::from(*a), i64::from(*b)) == Some(Small::Int(1)))
            }
            _ if is_integer(a) && is_integer(b) => {
                medium(operator, a, b).map_or_else(|| large(operator, a.big()?, b.big()?), Ok)?
            }
            (_, Val::Float(_), _) | (_, _, Val::Float(_)) | (TrueDiv, ..)
                if a.class_without_ir() <= Some(builtin::FLOAT) =>
            {
                real(operator, a.float()?, b.float()?)?
            }
            (Add, Val::Str(_), _) => Val::Str(Attr::string(&[a.text()?, b.text()?].concat())),
            (Mul, text @ Val::Str(_), times) | (Mul, times, text @ Val::Str(_)) => {
                Val::Str(Attr::string(&text.text()?.repeat(repeats(text.text()?.len(), times)?)))
            }
            (Add, Val::Seq(left), Val::Seq(right))
                if family(left.class) == family(right.class) && is_sequence(left) =>
            {
                Val::sequence(family(left.class), a.seq()?.iter().chain(b.seq()?.iter()).cloned().collect())
            }
            (Mul, Val::Seq(seq), times) | (Mul, times, Val::Seq(seq)) if is_sequence(seq) && is_integer(times) => {
                let items = seq.items.borrow();
                let count = items.len() * repeats(items.len(), times)?;
                Val::sequence(family(seq.class), items.iter().cycle().take(count).cloned().collect())
            }
            (Or | And | Sub | Xor, Val::Map(left), Val::Map(right))
                if left.is_set() == right.is_set() && (left.is_set() || operator == Or) =>
            {
                combine(operator, left, right)
            }
            (Or | And | Sub | Xor, ..) if is_view(a) || is_view(b) => {
                let (left, right) = (self.set_of(builtin::SET, a)?, self.set_of(builtin::SET, b)?);
                self.other_binary(operator, &left, &right)?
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
