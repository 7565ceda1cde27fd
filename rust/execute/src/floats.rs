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
    Library(LibraryFunction),
}

impl Floats {
    pub fn named(name: &str) -> Option<Floats> {
        Some(match name {
            "add" => Self::Add,
            "sub" => Self::Subtract,
            "mul" => Self::Multiply,
            "div" => Self::Divide,
            "rem" => Self::Library(LibraryFunction::fmod),
            "eq" => Self::Equal,
            "lt" => Self::Less,
            _ => Self::Library(LibraryFunction::named(name)?),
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

/// `a * b + c` for operands of this kind, as an `f64` that rounds to the nearest number of that kind.
pub fn fused(kind: FloatKind, [a, b, c]: [f64; 3]) -> f64 {
    if kind == FloatKind::F64 {
        return a.mul_add(b, c);
    }
    // The product of narrow floats is exact, so only the sum needs rounding to odd.
    let (product, total) = (a * b, a * b + c);
    let part = total - product;
    let error = (product - (total - part)) + (c - part);
    let is_odd_already = !total.is_finite() || error == 0.0 || total.to_bits() & 1 == 1;
    let neighbour = if error > 0.0 { total.next_up() } else { total.next_down() };
    if is_odd_already { total } else { neighbour }
}

macro_rules! functions {
    ($($name:ident)*) => {
        unsafe extern "C" {
            $(safe fn $name(x: f64) -> f64;)*
        }

        /// The C library's functions, which machine code and Python's `math` call too. Some of Rust's own differ from
        /// them in the last bit. So does `cbrt`, for which Rust links its own.
        #[allow(non_camel_case_types)]
        #[derive(Clone, Copy)]
        pub enum LibraryFunction { fmod, pow, atan2, roundeven, $($name),* }

        impl LibraryFunction {
            pub fn named(name: &str) -> Option<LibraryFunction> {
                Some(match name {
                    "fmod" => Self::fmod,
                    "pow" => Self::pow,
                    "atan2" => Self::atan2,
                    "roundeven" => Self::roundeven,
                    $(stringify!($name) => Self::$name,)*
                    _ => return None,
                })
            }

            pub fn operand_count(self) -> usize {
                if matches!(self, Self::fmod | Self::pow | Self::atan2) { 2 } else { 1 }
            }

            /// A function of one operand ignores `b`.
            #[inline(never)]
            pub fn of(self, a: f64, b: f64) -> f64 {
                match self {
                    Self::fmod => a % b,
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
