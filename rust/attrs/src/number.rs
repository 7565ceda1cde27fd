//! Numbers as the values of integer and float types, and their little-endian bytes.

use crate::{Attr, Data, Sign};
use num_bigint::BigInt;
use num_traits::ToPrimitive;

/// An integer has its signed reading (so `true` is -1), or the unsigned one for an unsigned type.
#[derive(Clone, PartialEq, Debug)]
pub enum Number {
    Int(i64),
    /// Only for a value that does not fit `Int`.
    Big(BigInt),
    Float(f64),
}

impl From<BigInt> for Number {
    fn from(value: BigInt) -> Number {
        value.to_i64().map_or(Number::Big(value), Number::Int)
    }
}

/// What matters of an integer or index type.
#[derive(Clone, Copy)]
pub(crate) struct IntFormat {
    pub width: u32,
    pub sign: Sign,
}

impl IntFormat {
    pub const I64: IntFormat = IntFormat { width: 64, sign: Sign::Signless };

    #[inline]
    pub fn of(ty: Attr) -> Option<IntFormat> {
        match *ty.data() {
            Data::IntType { width, sign } => Some(IntFormat { width, sign }),
            Data::IndexType => Some(IntFormat { width: 64, sign: Sign::Signed }),
            _ => None,
        }
    }

    /// Wraps to a width below 64.
    #[inline]
    pub fn wrap_narrow(self, value: i64) -> i64 {
        let spare = 64 - self.width;
        match self.sign {
            _ if self.width == 0 => 0,
            Sign::Unsigned => ((value as u64) << spare >> spare) as i64,
            _ => value << spare >> spare,
        }
    }

    #[inline]
    pub fn wrap(self, value: i64) -> Number {
        if self.width < 64 {
            Number::Int(self.wrap_narrow(value))
        } else if value < 0 && self.sign == Sign::Unsigned {
            Number::Big((BigInt::from(1) << self.width) + value)
        } else {
            Number::Int(value)
        }
    }

    pub fn wrap_big(self, value: &BigInt) -> Number {
        if let Some(small) = value.to_i64() {
            return self.wrap(small);
        }
        let is_negative = value.sign() == num_bigint::Sign::Minus;
        if value.bits() < self.width.into() && !(is_negative && self.sign == Sign::Unsigned) {
            return Number::Big(value.clone());
        }
        let modulus = BigInt::from(1) << self.width;
        let low: BigInt = value & (&modulus - 1);
        let reads_negative = self.sign != Sign::Unsigned && self.width > 0 && low.bit(u64::from(self.width) - 1);
        if reads_negative { low - modulus } else { low }.into()
    }

    pub fn decode(self, bytes: &[u8]) -> Number {
        if self.width < 64 || (self.width == 64 && self.sign != Sign::Unsigned) {
            self.wrap(bits_of(bytes) as i64)
        } else {
            self.wrap_big(&BigInt::from_bytes_le(num_bigint::Sign::Plus, bytes))
        }
    }
}

/// The bytes that one stored number of `width` bits takes.
pub(crate) fn byte_size(width: u32) -> usize {
    width.div_ceil(8).max(1) as usize
}

/// Reads up to 16 bytes.
pub(crate) fn bits_of(bytes: &[u8]) -> u128 {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte))
}

/// The bits of a number's last byte that lie within its width.
pub(crate) fn last_byte_mask(width: u32) -> u8 {
    (0xFFu32 >> (byte_size(width) as u32 * 8 - width)) as u8
}

/// Appends the low `width` bits of a two's complement number, padded with zeros to whole bytes.
#[inline]
pub(crate) fn push_bits(out: &mut Vec<u8>, width: u32, bytes: &[u8], negative: bool) {
    let (size, start) = (byte_size(width), out.len());
    out.extend_from_slice(&bytes[..size.min(bytes.len())]);
    out.resize(start + size, if negative { 0xFF } else { 0 });
    out[start + size - 1] &= last_byte_mask(width);
}

impl Number {
    /// Appends this number as stored for the scalar type `ty`. None if it cannot be a value of that type.
    pub(crate) fn encode(&self, ty: Attr, out: &mut Vec<u8>) -> Option<()> {
        let width = ty.width()?;
        match self {
            _ if ty.float_kind().is_some() => push_bits(out, width, &self.float_bits(ty)?.to_le_bytes(), false),
            Number::Int(value) => push_bits(out, width, &value.to_le_bytes(), *value < 0),
            Number::Big(value) => {
                push_bits(out, width, &value.to_signed_bytes_le(), value.sign() == num_bigint::Sign::Minus);
            }
            Number::Float(_) => return None,
        }
        Some(())
    }

    pub(crate) fn float_bits(&self, ty: Attr) -> Option<u128> {
        let kind = ty.float_kind()?;
        let value = match *self {
            Number::Float(value) if kind.has_nan() || !value.is_nan() => value,
            // A larger integer would be rounded twice.
            Number::Int(value) if value.unsigned_abs() <= 1 << 53 => value as f64,
            _ => return None,
        };
        Some(kind.from_f64(value))
    }

    /// Reads a stored number of the scalar type `ty`. None for a float that `f64` cannot hold.
    pub(crate) fn decode(ty: Attr, bytes: &[u8]) -> Option<Number> {
        match ty.float_kind() {
            Some(kind) => kind.to_exact_f64(bits_of(bytes)).map(Number::Float),
            None => Some(IntFormat::of(ty)?.decode(bytes)),
        }
    }
}
