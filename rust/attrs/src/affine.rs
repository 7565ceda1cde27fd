//! Builds affine expressions, simplifying each to the form that MLIR gives it.
//! A rule whose arithmetic would overflow is not applied.

use crate::AffineOp::{self, Add, CeilDiv, FloorDiv, Mod, Mul};
use crate::{Attr, Data, deep};
use num_integer::Integer;

pub fn affine_binary(op: AffineOp, lhs: Attr, rhs: Attr) -> Attr {
    deep(|| simplify(op, lhs, rhs)).unwrap_or_else(|| {
        let out_of_order = match (lhs.data(), rhs.data()) {
            (Data::AffineDim(a), Data::AffineDim(b)) | (Data::AffineSymbol(a), Data::AffineSymbol(b)) => a > b,
            _ => false,
        };
        let (lhs, rhs) = if out_of_order && matches!(op, Add | Mul) { (rhs, lhs) } else { (lhs, rhs) };
        Attr::new(Data::AffineBinary { op, lhs, rhs })
    })
}

pub(crate) fn constant(value: i64) -> Attr {
    Attr::new(Data::AffineConstant(value))
}

pub(crate) fn as_constant(expr: Attr) -> Option<i64> {
    if let Data::AffineConstant(value) = *expr.data() { Some(value) } else { None }
}

pub(crate) fn operands(expr: Attr, wanted: AffineOp) -> Option<(Attr, Attr)> {
    match *expr.data() {
        Data::AffineBinary { op, lhs, rhs } if op == wanted => Some((lhs, rhs)),
        _ => None,
    }
}

/// The parts of `inner <op> constant`.
pub(crate) fn with_constant(expr: Attr, op: AffineOp) -> Option<(Attr, i64)> {
    let (inner, rhs) = operands(expr, op)?;
    Some((inner, as_constant(rhs)?))
}

pub(crate) fn has_dims(expr: Attr) -> bool {
    expr.summary().dims > 0
}

fn is_multiple(expr: Attr, of: i64) -> bool {
    expr.summary().divisor.is_multiple_of(of.unsigned_abs())
}

pub(crate) fn known_divisor(op: AffineOp, lhs: Attr, rhs: Attr) -> u64 {
    let (left, right) = (lhs.summary().divisor, rhs.summary().divisor);
    match op {
        Add | Mod => left.gcd(&right),
        Mul => left.checked_mul(right).unwrap_or(left.max(right)),
        FloorDiv | CeilDiv => match as_constant(rhs) {
            Some(by) if by != 0 && is_multiple(lhs, by) => left / right,
            _ => 1,
        },
    }
}

fn simplify(op: AffineOp, lhs: Attr, rhs: Attr) -> Option<Attr> {
    if let (Some(a), Some(b)) = (as_constant(lhs), as_constant(rhs)) {
        return fold(op, a, b).map(constant);
    }
    match op {
        // Constants go last, and symbols after dimensions.
        Add | Mul if as_constant(lhs).is_some() || (!has_dims(lhs) && has_dims(rhs)) => {
            Some(affine_binary(op, rhs, lhs))
        }
        Add => simplify_sum(lhs, rhs),
        Mul => simplify_product(lhs, rhs),
        FloorDiv | CeilDiv => simplify_quotient(op, lhs, rhs),
        Mod => simplify_remainder(lhs, rhs),
    }
}

fn fold(op: AffineOp, a: i64, b: i64) -> Option<i64> {
    match op {
        Add => a.checked_add(b),
        Mul => a.checked_mul(b),
        Mod => (b > 0).then(|| a.rem_euclid(b)),
        FloorDiv => a.checked_div(b).map(|_| Integer::div_floor(&a, &b)),
        CeilDiv => a.checked_div(b).map(|_| Integer::div_ceil(&a, &b)),
    }
}

/// `(x op c) op d` is `x op (c op d)`, and `(x op c) op y` is `(x op y) op c`.
fn move_constant_out(op: AffineOp, (inner, first): (Attr, i64), rhs: Attr) -> Option<Attr> {
    Some(match as_constant(rhs) {
        Some(second) => affine_binary(op, inner, constant(fold(op, first, second)?)),
        None => {
            // An inner constant is left by an overflow; moving such constants past each other would never end.
            if with_constant(inner, op).is_some() || as_constant(inner).is_some() {
                return None;
            }
            affine_binary(op, affine_binary(op, inner, rhs), constant(first))
        }
    })
}

fn simplify_sum(lhs: Attr, rhs: Attr) -> Option<Attr> {
    if as_constant(rhs) == Some(0) {
        return Some(lhs);
    }
    let scaled = |expr| with_constant(expr, Mul).unwrap_or((expr, 1));
    let ((left, left_factor), (right, right_factor)) = (scaled(lhs), scaled(rhs));
    if left == right {
        return Some(affine_binary(Mul, left, constant(left_factor.checked_add(right_factor)?)));
    }
    if let Some(parts) = with_constant(lhs, Add) {
        return move_constant_out(Add, parts, rhs);
    }
    // x - (x floordiv q) * q is x mod q.
    if let (Some((quotient, factor)), -1) = (operands(right, Mul), right_factor) {
        return (operands(quotient, FloorDiv)? == (lhs, factor)).then(|| affine_binary(Mod, lhs, factor));
    }
    let (dividend, divisor) = operands(operands(rhs, Mul)?.0, FloorDiv)?;
    if dividend == lhs && as_constant(divisor).is_some_and(|by| by > 0 && -by == right_factor) {
        return Some(affine_binary(Mod, lhs, divisor));
    }
    let (rest, last) = operands(lhs, Add)?;
    Some(affine_binary(Add, rest, deep(|| simplify(Add, last, rhs))?))
}

fn simplify_product(lhs: Attr, rhs: Attr) -> Option<Attr> {
    match as_constant(rhs) {
        Some(0) => Some(rhs),
        Some(1) => Some(lhs),
        _ if has_dims(rhs) => None,
        _ => move_constant_out(Mul, with_constant(lhs, Mul)?, rhs),
    }
}

fn simplify_quotient(op: AffineOp, lhs: Attr, rhs: Attr) -> Option<Attr> {
    let by = as_constant(rhs).filter(|&by| by != 0)?;
    if by == 1 {
        return Some(lhs);
    }
    if let Some((inner, factor)) = with_constant(lhs, Mul) {
        return (factor.checked_rem(by)? == 0).then(|| affine_binary(Mul, inner, constant(factor / by)));
    }
    let (a, b) = operands(lhs, Add).filter(|&(a, b)| op == FloorDiv && (is_multiple(a, by) || is_multiple(b, by)))?;
    Some(affine_binary(Add, affine_binary(op, a, rhs), affine_binary(op, b, rhs)))
}

fn simplify_remainder(lhs: Attr, rhs: Attr) -> Option<Attr> {
    let by = as_constant(rhs).filter(|&by| by > 0)?;
    if is_multiple(lhs, by) {
        return Some(constant(0));
    }
    let rest = match operands(lhs, Add) {
        Some((a, b)) if is_multiple(a, by) => b,
        Some((a, b)) if is_multiple(b, by) => a,
        _ => with_constant(lhs, Mod).filter(|&(_, inner)| inner > 0 && inner % by == 0)?.0,
    };
    Some(affine_binary(Mod, rest, rhs))
}
