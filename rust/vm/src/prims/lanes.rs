//! The primitives of an op's meaning, on one lane. Poison, undefined behaviour and NaN end a fold as "no match".

use crate::Val;
use num_bigint::BigInt;
use num_traits::{FromPrimitive, Signed, ToPrimitive, Zero};
use rewright_attrs::{Attr, Number};
use rewright_execute::{LibraryFunction, fused};
use rewright_ir::{Fault, Res, usage};
use std::rc::Rc;

/// Wider integers are not folded.
const MAX_WIDTH: u32 = 1 << 13;

fn width(ty: Attr) -> Res<u32> {
    ty.width().filter(|width| (1..=MAX_WIDTH).contains(width)).ok_or(Fault::NO_MATCH)
}

fn real(ty: Attr, value: f64) -> Res<Val> {
    let rounded = match ty {
        Attr::F64 => value,
        Attr::F32 => f64::from(value as f32),
        Attr::F16 | Attr::BF16 => ty.float_kind().map_or(value, |kind| kind.to_f64(kind.from_f64(value))),
        _ => f64::NAN,
    };
    if rounded.is_nan() { Err(Fault::NO_MATCH) } else { Ok(Val::Lane(ty, rounded.to_bits() as i64)) }
}

fn narrow(ty: Attr, value: i64) -> Res<Val> {
    let unused = 64 - width(ty)?;
    Ok(Val::Lane(ty, value << unused >> unused))
}

fn integer(ty: Attr, value: BigInt) -> Res<Val> {
    let width = width(ty)?;
    let half: BigInt = BigInt::from(1) << (width - 1);
    let value: BigInt = ((value + &half) & ((&half << 1) - 1)) - half;
    Ok(value
        .to_i64()
        .filter(|_| width <= 64)
        .map_or_else(|| Val::WideLane(Rc::new((ty, value))), |value| Val::Lane(ty, value)))
}

fn truth(value: bool) -> Val {
    Val::Lane(Attr::I1, -i64::from(value))
}

/// A Python number as a lane.
pub fn lane(ty: Attr, number: &Val) -> Res<Val> {
    match number {
        _ if ty.float_kind().is_some() => real(ty, number.float()?),
        Val::Int(value) if width(ty)? <= 64 => narrow(ty, *value),
        _ => integer(ty, number.big()?),
    }
}

pub fn lane_number(value: &Val) -> Res<Number> {
    Ok(match value {
        Val::Lane(ty, _) if ty.float_kind().is_some() => Number::Float(float(value)),
        Val::Lane(_, value) => Number::Int(*value),
        other => Number::Big(read(other, true)?),
    })
}

fn type_of(value: &Val) -> Res<Attr> {
    match value {
        Val::Lane(ty, _) => Ok(*ty),
        Val::WideLane(wide) => Ok(wide.0),
        other => other.expected("lanes"),
    }
}

fn float(value: &Val) -> f64 {
    if let Val::Lane(_, bits) = value { f64::from_bits(*bits as u64) } else { f64::NAN }
}

fn read(value: &Val, signed: bool) -> Res<BigInt> {
    let number = match value {
        Val::Lane(ty, value) if ty.float_kind().is_none() => BigInt::from(*value),
        Val::WideLane(wide) => wide.1.clone(),
        other => return other.expected("lanes of integers"),
    };
    Ok(if signed || !number.is_negative() { number } else { number + (BigInt::from(1) << width(type_of(value)?)?) })
}

/// The type of an operation, and its right side as a lane.
fn beside(a: &Val, b: &Val) -> Res<(Attr, Val)> {
    let ty = type_of(a)?;
    match b {
        Val::Lane(..) | Val::WideLane(_) if type_of(b)? != ty => {
            usage(format!("lanes of {ty} meet lanes of {}", type_of(b)?))
        }
        Val::Lane(..) | Val::WideLane(_) => Ok((ty, b.clone())),
        number => Ok((ty, lane(ty, number)?)),
    }
}

type Floats = Option<fn(f64, f64) -> f64>;

#[inline]
fn ring(a: &Val, b: &Val, small: fn(i64, i64) -> i64, large: fn(BigInt, BigInt) -> BigInt, floats: Floats) -> Res<Val> {
    let (ty, b) = beside(a, b)?;
    match (a, &b, floats.filter(|_| ty.float_kind().is_some())) {
        (_, _, Some(floats)) => real(ty, floats(float(a), float(&b))),
        (Val::Lane(_, a), Val::Lane(_, b), _) if ty.float_kind().is_none() => narrow(ty, small(*a, *b)),
        _ => integer(ty, large(read(a, true)?, read(&b, true)?)),
    }
}

fn shift(a: &Val, amount: &Val, signed: bool, by: fn(BigInt, u32) -> BigInt) -> Res<Val> {
    let (ty, amount) = beside(a, amount)?;
    integer(ty, by(read(a, signed)?, read(&amount, false)?.to_u32().unwrap_or(u32::MAX).min(width(ty)?)))
}

fn divide(
    a: &Val,
    b: &Val,
    signed: bool,
    integers: fn(BigInt, BigInt) -> BigInt,
    floats: fn(f64, f64) -> f64,
) -> Res<Val> {
    let (ty, b) = beside(a, b)?;
    if ty.float_kind().is_some() {
        return real(ty, floats(float(a), float(&b)));
    }
    let divisor = read(&b, signed)?;
    integer(ty, if divisor.is_zero() { divisor } else { integers(read(a, signed)?, divisor) })
}

fn order(a: &Val, b: &Val, signed: bool) -> Res<Option<std::cmp::Ordering>> {
    let (ty, b) = beside(a, b)?;
    Ok(match (a, &b) {
        _ if ty.float_kind().is_some() => float(a).partial_cmp(&float(&b)),
        (Val::Lane(_, a), Val::Lane(_, b)) => Some(if signed { a.cmp(b) } else { (*a as u64).cmp(&(*b as u64)) }),
        _ => Some(read(a, signed)?.cmp(&read(&b, signed)?)),
    })
}

fn cast(value: &Val, to: Attr, signed: bool) -> Res<Val> {
    match (type_of(value)?.float_kind(), to.float_kind()) {
        (Some(_), Some(_)) => real(to, float(value)),
        (None, None) => integer(to, read(value, signed)?),
        (None, Some(_)) => {
            // Rounding twice could differ from rounding once.
            let number = read(value, signed)?;
            let exact =
                number.to_f64().filter(|&near| to == Attr::F64 || BigInt::from_f64(near).as_ref() == Some(&number));
            real(to, exact.ok_or(Fault::NO_MATCH)?)
        }
        (Some(_), None) => {
            let number = BigInt::from_f64(float(value).trunc()).ok_or(Fault::NO_MATCH)?;
            let result = integer(to, number.clone())?;
            if read(&result, signed)? == number { Ok(result) } else { Err(Fault::NO_MATCH) }
        }
    }
}

fn bitcast(value: &Val, to: Attr) -> Res<Val> {
    let bits = match type_of(value)?.float_kind() {
        Some(kind) => BigInt::from(kind.from_f64(float(value))),
        None => read(value, false)?,
    };
    match to.float_kind() {
        Some(kind) => real(to, kind.to_f64(bits.to_u128().ok_or(Fault::NO_MATCH)?)),
        None => integer(to, bits),
    }
}

fn apply(value: &Val, function: &str, others: &[Val]) -> Res<Val> {
    let ty = type_of(value)?;
    let Some(kind) = ty.float_kind() else {
        let (bits, width) = (read(value, false)?, u64::from(width(ty)?));
        let count = match function {
            "ctlz" => width - bits.bits(),
            "cttz" => bits.trailing_zeros().unwrap_or(width),
            "ctpop" => bits.magnitude().count_ones(),
            _ => return usage(format!("no function '{function}' of integers")),
        };
        return integer(ty, count.into());
    };
    let others = others.iter().map(|other| Ok(float(&beside(value, other)?.1))).collect::<Res<Vec<_>>>()?;
    let x = float(value);
    let result = match (function, &others[..], LibraryFunction::named(function)) {
        ("abs", [], _) => x.abs(),
        ("copysign", &[y], _) => x.copysign(y),
        ("fma", &[y, z], _) => fused(kind, [x, y, z]),
        // Its last bit is not the C library's, so folding would change results.
        ("cbrt", [], _) if ty == Attr::F64 => return Err(Fault::NO_MATCH),
        (_, rest, Some(function)) if function.operand_count() == 1 + rest.len() => {
            function.of(x, *rest.first().unwrap_or(&x))
        }
        _ => return usage(format!("no function '{function}' of {} floats", others.len() + 1)),
    };
    real(ty, result)
}

fn holds(condition: &Val) -> Res<bool> {
    if let Val::Lane(Attr::I1, value) = condition { Ok(*value != 0) } else { condition.expected("lanes of i1") }
}

fn unless(value: &Val, condition: &Val) -> Res<Val> {
    if holds(condition)? { Err(Fault::NO_MATCH) } else { Ok(value.clone()) }
}

primitives! { ALL, access: PURE;
    "Lanes.type" (_, a) => type_of(a)?;
    "Lanes.width" (_, a) => width(type_of(a)?)?;
    "Lanes.like" (_, a, number, ty) => lane(ty.optional(Val::ty)?.unwrap_or(type_of(a)?), number)?;
    "Lanes.__add__" (_, a, b) => ring(a, b, i64::wrapping_add, |a, b| a + b, Some(|a, b| a + b))?;
    "Lanes.__sub__" (_, a, b) => ring(a, b, i64::wrapping_sub, |a, b| a - b, Some(|a, b| a - b))?;
    "Lanes.__mul__" (_, a, b) => ring(a, b, i64::wrapping_mul, |a, b| a * b, Some(|a, b| a * b))?;
    "Lanes.__neg__" (_, a) => ring(a, a, |a, _| a.wrapping_neg(), |a, _| -a, Some(|a, _| -a))?;
    "Lanes.__and__" (_, a, b) => ring(a, b, |a, b| a & b, |a, b| a & b, None)?;
    "Lanes.__or__" (_, a, b) => ring(a, b, |a, b| a | b, |a, b| a | b, None)?;
    "Lanes.__xor__" (_, a, b) => ring(a, b, |a, b| a ^ b, |a, b| a ^ b, None)?;
    "Lanes.__invert__" (_, a) => ring(a, a, |a, _| !a, |a, _| !a, None)?;
    "Lanes.__lshift__" (_, a, b) => shift(a, b, true, |a, b| a << b)?;
    "Lanes.shr" (_, a, b, signed) => shift(a, b, signed.truth()?, |a, b| a >> b)?;
    "Lanes.__truediv__" (_, a, b) => divide(a, b, true, |a, b| a / b, |a, b| a / b)?;
    "Lanes.div" (_, a, b, signed) => divide(a, b, signed.truth()?, |a, b| a / b, |a, b| a / b)?;
    "Lanes.rem" (_, a, b, signed) => divide(a, b, signed.truth()?, |a, b| a % b, |a, b| a % b)?;
    "Lanes.eq" (_, a, b) => truth(order(a, b, true)?.is_some_and(|order| order.is_eq()));
    "Lanes.lt" (_, a, b, signed) => truth(order(a, b, signed.truth()?)?.is_some_and(|order| order.is_lt()));
    "Lanes.select" (_, condition, then, otherwise) => {
        let otherwise = beside(then, otherwise)?.1;
        if holds(condition)? { then.clone() } else { otherwise }
    };
    "Lanes.cast" (_, a, ty, signed) => cast(a, ty.ty()?, signed.truth()?)?;
    "Lanes.bitcast" (_, a, ty) => bitcast(a, ty.ty()?)?;
    "Lanes.apply" (_, a, function, others) => apply(a, function.text()?, &others.seq()?)?;
    "Lanes.poison_if" (_, a, condition) => unless(a, condition)?;
    "Lanes.undefined_if" (_, a, condition) => unless(a, condition)?;
}
