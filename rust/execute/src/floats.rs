//! The primitives of floats. They compute in `f64`, which is wide enough that rounding again gives the nearest result.

use crate::format::Width;
use rewright_attrs::FloatKind;

#[inline(always)]
pub fn widened(kind: FloatKind, bits: i64) -> f64 {
    match kind {
        FloatKind::F32 => f32::from_bits(bits as u32).into(),
        _ => kind.to_f64((bits as u64).into()),
    }
}

#[inline(always)]
pub fn narrowed(kind: FloatKind, value: f64) -> i64 {
    match kind {
        FloatKind::F32 => (value as f32).to_bits().into(),
        _ => kind.from_f64(value) as i64,
    }
}

pub fn from_integer(kind: FloatKind, value: i128) -> i64 {
    if kind == FloatKind::F64 {
        return narrowed(kind, value as f64);
    }
    // Rounding to odd on the way keeps this from rounding twice.
    let size = value.unsigned_abs() as u64;
    let extra = (64 - size.leading_zeros()).saturating_sub(f64::MANTISSA_DIGITS);
    let odd = ((size >> extra | u64::from(size.trailing_zeros() < extra)) << extra) as f64;
    narrowed(kind, if value < 0 { -odd } else { odd })
}

pub fn to_integer(value: f64, width: Width, is_signed: bool) -> Option<i64> {
    let limit = (1u128 << (width.0 - u8::from(is_signed))) as f64;
    let range = if is_signed { -limit..limit } else { 0.0..limit };
    range.contains(&value.trunc()).then(|| width.wrap(value as i128 as i64))
}

#[derive(Clone, Copy)]
pub enum Floats {
    Add,
    Subtract,
    Multiply,
    Divide,
    Equal,
    Less,
    Library(Function),
}

impl Floats {
    pub fn named(name: &str) -> Option<Floats> {
        Some(match name {
            "add" => Self::Add,
            "sub" => Self::Subtract,
            "mul" => Self::Multiply,
            "div" => Self::Divide,
            "eq" => Self::Equal,
            "lt" => Self::Less,
            _ => Self::Library(Function::named(name)?),
        })
    }

    /// A function of one float ignores `b`.
    #[inline(always)]
    pub fn of(self, kind: FloatKind, a: i64, b: i64) -> i64 {
        let (a, b) = (widened(kind, a), widened(kind, b));
        let result = match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Equal => return -i64::from(a == b),
            Self::Less => return -i64::from(a < b),
            Self::Library(function) => function.of(a, b),
        };
        narrowed(kind, result)
    }
}

/// `a * b + c`, rounded once.
pub fn fused(kind: FloatKind, operands: [i64; 3]) -> i64 {
    let [a, b, c] = operands.map(|bits| widened(kind, bits));
    if kind == FloatKind::F64 {
        return narrowed(kind, a.mul_add(b, c));
    }
    // The product of narrow floats is exact, so only the sum needs rounding to odd.
    let (product, total) = (a * b, a * b + c);
    let part = total - product;
    let error = (product - (total - part)) + (c - part);
    let is_odd_already = !total.is_finite() || error == 0.0 || total.to_bits() & 1 == 1;
    let neighbour = if error > 0.0 { total.next_up() } else { total.next_down() };
    narrowed(kind, if is_odd_already { total } else { neighbour })
}

/// The C library's functions, as in Python's `math`. Some of Rust's own differ from them in the last bit.
macro_rules! functions {
    ($($name:ident)*) => {
        unsafe extern "C" {
            $(safe fn $name(x: f64) -> f64;)*
        }

        #[allow(non_camel_case_types)]
        #[derive(Clone, Copy)]
        pub enum Function { rem, pow, atan2, roundeven, $($name),* }

        impl Function {
            fn named(name: &str) -> Option<Function> {
                Some(match name {
                    "rem" => Self::rem,
                    "pow" => Self::pow,
                    "atan2" => Self::atan2,
                    "roundeven" => Self::roundeven,
                    $(stringify!($name) => Self::$name,)*
                    _ => return None,
                })
            }

            #[inline(never)]
            fn of(self, a: f64, b: f64) -> f64 {
                match self {
                    Self::rem => a % b,
                    Self::pow => a.powf(b),
                    Self::atan2 => a.atan2(b),
                    Self::roundeven => a.round_ties_even(),
                    $(Self::$name => $name(a),)*
                }
            }
        }
    };
}

functions! {
    ceil floor trunc round sqrt cbrt exp exp2 expm1 log log2 log10 log1p
    sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh erf erfc
}
