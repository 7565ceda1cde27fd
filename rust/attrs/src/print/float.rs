//! Floats: six digits if they read back as the same bits, else all the digits the format needs, else hex.

use super::Printer;
use crate::FloatKind;
use crate::float::Magnitude;
use num_bigint::BigUint;
use num_traits::ToPrimitive;

const SHORT_DIGITS: u32 = 6;
/// The most zeros that are written out rather than put in an exponent.
const MAX_PADDING: i32 = 3;
/// MLIR converts between counts of bits and of digits with this ratio, and its last digit depends on it.
const BITS_PER_DIGIT: (u32, u32) = (196, 59);

/// `digits * 10^exponent`, where `digits` does not end in zero.
#[derive(Clone, Copy, PartialEq)]
struct Decimal {
    digits: u128,
    exponent: i32,
}

impl Decimal {
    /// `significand * 2^exponent`, which is not zero, in at most `precision` digits.
    fn new(significand: u64, exponent: i32, precision: u32) -> Decimal {
        let zeros = significand.trailing_zeros();
        let (significand, exponent) = (significand >> zeros, exponent + zeros as i32);
        let mut decimal = truncate_small(significand, exponent, precision)
            .unwrap_or_else(|| truncate_large(significand, exponent, precision));
        let excess = (decimal.digits.ilog10() + 1).saturating_sub(precision);
        if excess > 0 {
            decimal.digits = (decimal.digits / 10u128.pow(excess - 1) + 5) / 10;
            decimal.exponent += excess as i32;
        }
        while decimal.digits.is_multiple_of(10) {
            decimal.digits /= 10;
            decimal.exponent += 1;
        }
        decimal
    }

    /// The nearest `f64` to a decimal of few digits.
    fn to_f64(self) -> f64 {
        // Up to 10^22 both operands are exact, so the one operation rounds correctly.
        let scale = || 10u128.pow(self.exponent.unsigned_abs()) as f64;
        match self.exponent {
            0..=22 => self.digits as u64 as f64 * scale(),
            -22..0 => self.digits as u64 as f64 / scale(),
            _ => format!("{}e{}", self.digits, self.exponent).parse().unwrap_or(f64::NAN),
        }
    }
}

/// How many digits are cut from an exact decimal of `bits` bits before the rest is rounded.
fn digits_to_cut(bits: u32, precision: u32) -> u32 {
    let (numerator, denominator) = BITS_PER_DIGIT;
    bits.saturating_sub((precision * numerator).div_ceil(denominator)) * denominator / numerator
}

/// `truncate_large` in machine integers, where they suffice.
fn truncate_small(significand: u64, exponent: i32, precision: u32) -> Option<Decimal> {
    let places = exponent.unsigned_abs();
    if exponent >= 0 {
        let exact = 1u128.checked_shl(places)?.checked_mul(significand.into())?;
        let cut = digits_to_cut(exact.ilog2() + 1, precision);
        return Some(Decimal { digits: exact / 10u128.pow(cut), exponent: cut as i32 });
    }
    let log = (significand as f64).log2() + f64::from(places) * (std::f64::consts::LOG2_10 - 1.0);
    if !(1e-9..1.0 - 1e-9).contains(&log.fract()) {
        return None;
    }
    let cut = digits_to_cut(log as u32 + 1, precision);
    let digits = 5u128.checked_pow(places.checked_sub(cut)?)?.checked_mul(significand.into())?.checked_shr(cut)?;
    Some(Decimal { digits, exponent: exponent + cut as i32 })
}

/// The leading digits of `significand * 2^exponent`: about `precision` of them.
fn truncate_large(significand: u64, exponent: i32, precision: u32) -> Decimal {
    let exact = BigUint::from(if exponent >= 0 { 2u32 } else { 5 }).pow(exponent.unsigned_abs()) * significand;
    let mut cut = digits_to_cut(exact.bits() as u32, precision);
    let mut kept = exact / BigUint::from(10u32).pow(cut);
    while kept.bits() > 127 {
        (kept, cut) = (kept / 10u32, cut + 1);
    }
    Decimal { digits: kept.to_u128().unwrap_or(1), exponent: exponent.min(0) + cut as i32 }
}

impl Printer {
    /// Returns whether the number was printed in decimal.
    pub(super) fn float(&mut self, kind: FloatKind, bits: u128) -> bool {
        let start = self.out.len();
        // A decimal is read through f64, so a wider value survives only in hex.
        let is_decimal = kind.to_exact_f64(bits).is_some_and(|value| self.decimal_float(kind, bits, value));
        if !is_decimal {
            self.out.truncate(start);
            self.put(&format!("0x{bits:X}"));
        }
        is_decimal
    }

    fn decimal_float(&mut self, kind: FloatKind, bits: u128, value: f64) -> bool {
        let (negative, Magnitude::Finite { significand, exponent }) = FloatKind::F64.decode(value.to_bits().into())
        else {
            return false;
        };
        self.put(if negative { "-" } else { "" });
        if significand == 0 {
            self.put("0.000000e+00");
            return true;
        }
        let in_digits = |precision| Decimal::new(significand as u64, exponent, precision);
        let precision = 2 + kind.precision() * BITS_PER_DIGIT.1 / BITS_PER_DIGIT.0;
        let short = in_digits(SHORT_DIGITS);
        let reads_back = kind.from_f64(short.to_f64().copysign(value)) == bits;
        if reads_back && (kind.width() <= 64 || short == in_digits(precision)) {
            self.scientific(short, SHORT_DIGITS as usize, "e", 2);
            return true;
        }
        self.full_float(in_digits(precision), precision as i32)
    }

    /// False for a whole number without an exponent, which would be read as an integer.
    fn full_float(&mut self, decimal: Decimal, precision: i32) -> bool {
        let mut buffer = itoa::Buffer::new();
        let digits = buffer.format(decimal.digits);
        let whole_digits = digits.len() as i32 + decimal.exponent;
        let is_large = decimal.exponent > MAX_PADDING || (decimal.exponent >= 0 && whole_digits > precision);
        if is_large || 1 - whole_digits > MAX_PADDING {
            self.scientific(decimal, 1, "E", 1);
        } else if decimal.exponent >= 0 {
            return false;
        } else if whole_digits > 0 {
            let (whole, fraction) = digits.split_at(whole_digits as usize);
            [whole, ".", fraction].into_iter().for_each(|part| self.put(part));
        } else {
            self.put("0.");
            self.zeros(whole_digits.unsigned_abs() as usize);
            self.put(digits);
        }
        true
    }

    fn scientific(&mut self, decimal: Decimal, fraction_digits: usize, marker: &str, exponent_digits: usize) {
        let mut buffer = itoa::Buffer::new();
        let (first, fraction) = buffer.format(decimal.digits).split_at(1);
        let exponent = decimal.exponent + fraction.len() as i32;
        [first, ".", fraction].into_iter().for_each(|part| self.put(part));
        self.zeros(fraction_digits.saturating_sub(fraction.len()));
        self.put(marker);
        self.put(if exponent < 0 { "-" } else { "+" });
        let exponent = buffer.format(exponent.unsigned_abs());
        self.zeros(exponent_digits.saturating_sub(exponent.len()));
        self.put(exponent);
    }

    fn zeros(&mut self, count: usize) {
        self.out.extend(std::iter::repeat_n(b'0', count));
    }
}
