//! How a register holds a number: an integer sign-extended to 64 bits, or the bits of a float.

use rewright_attrs::FloatKind;

#[derive(Clone, Copy)]
pub enum Format {
    Integer(Width),
    Float(FloatKind),
}

/// From 1 to 64 bits.
#[derive(Clone, Copy)]
pub struct Width(pub u8);

impl Format {
    /// From a name such as `i7` or `bf16`.
    pub fn named(name: &str) -> Option<Format> {
        match name.strip_prefix('i') {
            Some(digits) => digits.parse().ok().filter(|bits| (1..=64).contains(bits)).map(Width).map(Format::Integer),
            None => FloatKind::from_name(name).filter(|kind| kind.width() <= 64).map(Format::Float),
        }
    }

    /// The number that the low bits stand for.
    #[inline]
    pub fn with_bits(self, bits: i64) -> i64 {
        match self {
            Format::Integer(width) => width.wrap(bits),
            Format::Float(_) => self.width().unsigned(bits) as i64,
        }
    }

    #[inline]
    pub fn width(self) -> Width {
        match self {
            Format::Integer(width) => width,
            Format::Float(kind) => Width(kind.width() as u8),
        }
    }

    /// The value in another format, or None for a float that an integer cannot hold.
    pub fn cast(self, value: i64, to: Format, is_signed: bool) -> Option<i64> {
        use crate::floats::{from_integer, narrowed, to_integer, widened};
        match (self, to) {
            (Format::Integer(from), Format::Integer(to)) => Some(to.wrap(from.read(value, is_signed) as i64)),
            (Format::Integer(from), Format::Float(to)) => Some(from_integer(to, from.read(value, is_signed))),
            (Format::Float(from), Format::Integer(to)) => to_integer(widened(from, value), to, is_signed),
            (Format::Float(from), Format::Float(to)) => Some(narrowed(to, widened(from, value))),
        }
    }
}

impl Width {
    #[inline]
    pub fn wrap(self, value: i64) -> i64 {
        value << (64 - self.0) >> (64 - self.0)
    }

    #[inline]
    pub fn unsigned(self, value: i64) -> u64 {
        (value as u64) << (64 - self.0) >> (64 - self.0)
    }

    #[inline]
    fn read(self, value: i64, is_signed: bool) -> i128 {
        if is_signed { value.into() } else { self.unsigned(value).into() }
    }
}
