//! The parts of Python's `math` that cannot be written in staged code, or that are called too often for it.

use crate::{Machine, Operator, Val};
use num_bigint::BigInt;
use num_integer::Integer;
use rewright_execute::LibraryFunction;
use rewright_ir::{Res, usage};

/// `sum` from Python 3.12 on, which carries the rounding error along once the total is a float.
pub(super) fn compensated_sum(m: &mut Machine, start: &Val, items: &[Val], python: i64) -> Res<Val> {
    let (mut total, mut error) = (start.clone(), 0.0);
    for item in items {
        let next = m.binary(Operator::Add, &total, item)?;
        if let (Val::Float(old), Val::Float(new)) = (&total, &next)
            && (python >= 14 || matches!(item, Val::Float(_)))
        {
            let item = item.float()?;
            error += if old.abs() >= item.abs() { (old - new) + item } else { (item - new) + old };
        }
        total = next;
    }
    Ok(if error != 0.0 && error.is_finite() { Val::Float(total.float()? + error) } else { total })
}

/// A finite argument must have a finite result.
fn real_function(name: &str, a: f64, b: f64) -> Res<f64> {
    let Some(function) = LibraryFunction::named(name) else { return usage("unknown function") };
    let result = function.of(a, b);
    let is_undefined = result.is_nan() && !a.is_nan() && !b.is_nan();
    if is_undefined || (result.is_infinite() && a.is_finite()) {
        return usage(format!("math.{name} has no finite value at {a}"));
    }
    Ok(result)
}

primitives! { ALL, access: PURE;
    "real_function" (_, name, a, b) => real_function(name.text()?, a.float()?, b.float()?)?;
    "float_digits" (_, value, precision, is_scientific) => {
        let Ok(precision) = u8::try_from(precision.int()?).map(usize::from) else { return usage("too many digits") };
        let value = value.float()?;
        if is_scientific.truth()? { format!("{value:.precision$e}") } else { format!("{value:.precision$}") }
    };
    "float_bits" (_, value) => value.float()?.to_bits() as i64;

    "Builtins.gcd" (_, values) => values.seq()?.iter().try_fold(BigInt::ZERO, |gcd, value| value.big().map(|value| gcd.gcd(&value)))?;
    "Builtins.isnan" (_, value) => value.float()?.is_nan();
    "Builtins.isinf" (_, value) => value.float()?.is_infinite();
    "Builtins.isfinite" (_, value) => value.float()?.is_finite();
    "Builtins.copysign" (_, value, sign) => value.float()?.copysign(sign.float()?);
}
