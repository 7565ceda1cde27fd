//! Number literals, and their values under a type.

use super::{Parsed, Parser};
use crate::number::IntFormat;
use crate::{Attr, Data, FloatKind, Number, Sign};
use num_bigint::{BigInt, BigUint};

/// Decimal conversion takes quadratic time. Longer numbers can be written in hex.
const MAX_DECIMAL_DIGITS: usize = 40_000;

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Decimal,
    Hex,
    Float,
}

/// A number that is not yet converted, since its type comes after it.
#[derive(Clone, Copy)]
pub(super) struct Literal<'a> {
    start: usize,
    negative: bool,
    form: Form,
    digits: &'a str,
}

impl Literal<'_> {
    fn radix(self) -> u32 {
        if self.form == Form::Hex { 16 } else { 10 }
    }

    #[inline]
    fn small_magnitude(self) -> Option<u64> {
        u64::from_str_radix(self.digits, self.radix()).ok()
    }
}

/// Whether an integer of `bits` significant bits is a value of the type. A signless type takes either reading.
#[inline]
fn fits(format: IntFormat, negative: bool, bits: u64, is_power_of_two: bool) -> bool {
    let width = u64::from(format.width);
    match format.sign {
        Sign::Unsigned if negative => false,
        _ if negative => bits > 0 && (bits < width || (bits == width && is_power_of_two)),
        Sign::Signed => bits < width || bits == 0,
        _ => bits <= width,
    }
}

impl<'a> Parser<'a> {
    #[inline]
    pub(super) fn literal(&mut self) -> Parsed<Literal<'a>> {
        let start = self.pos;
        let negative = self.eat(b'-');
        let is_digit = |byte: u8| byte.is_ascii_digit();
        let mut digits = self.run(self.pos, is_digit);
        let mut form = Form::Decimal;
        let mut end = self.pos + digits.len();
        match self.byte_at(end) {
            _ if digits.is_empty() => return self.error("expected a number"),
            b'x' if digits == "0" && self.byte_at(end + 1).is_ascii_hexdigit() => {
                (form, digits) = (Form::Hex, self.run(end + 1, |byte| byte.is_ascii_hexdigit()));
                end += 1 + digits.len();
            }
            b'.' => {
                end += 1 + self.run(end + 1, is_digit).len();
                if matches!(self.byte_at(end), b'e' | b'E') {
                    let exponent = end + 1 + usize::from(matches!(self.byte_at(end + 1), b'+' | b'-'));
                    if is_digit(self.byte_at(exponent)) {
                        end = exponent + self.run(exponent, is_digit).len();
                    }
                }
                (form, digits) = (Form::Float, std::str::from_utf8(&self.text[self.pos..end]).unwrap_or_default());
            }
            _ => {}
        }
        self.pos = self.token_from(end);
        Ok(Literal { start, negative, form, digits })
    }

    /// A signed 64-bit integer, in decimal or hex.
    pub fn integer(&mut self) -> Parsed<i64> {
        if !matches!(self.peek(), b'-' | b'0'..=b'9') {
            return self.error("expected an integer");
        }
        let literal = self.literal()?;
        let value = literal.small_magnitude().and_then(|magnitude| {
            if literal.negative { 0i64.checked_sub_unsigned(magnitude) } else { magnitude.try_into().ok() }
        });
        match value {
            Some(value) => Ok(value),
            None if literal.form == Form::Float => self.error_at(literal.start, "expected an integer"),
            None => self.error_at(literal.start, "this integer does not fit 64 bits"),
        }
    }

    pub(super) fn small_count(&mut self, wanted: &str) -> Parsed<u32> {
        let start = self.pos;
        match self.integer().map(u32::try_from) {
            Ok(Ok(value)) => Ok(value),
            _ => self.error_at(start, format!("expected {wanted}")),
        }
    }

    /// The value of `literal` in `ty`, whose format is `format`.
    #[inline]
    pub(super) fn integer_value(&self, literal: Literal, ty: Attr, format: IntFormat) -> Parsed<Number> {
        if let Some(magnitude) = literal.small_magnitude().filter(|&magnitude| magnitude <= i64::MAX as u64) {
            let bits = 64 - magnitude.leading_zeros();
            if fits(format, literal.negative, bits.into(), magnitude.is_power_of_two()) {
                return Ok(format.wrap(if literal.negative { -(magnitude as i64) } else { magnitude as i64 }));
            }
        }
        self.large_integer_value(literal, ty, format)
    }

    fn large_integer_value(&self, literal: Literal, ty: Attr, format: IntFormat) -> Parsed<Number> {
        let Literal { start, negative, form, digits } = literal;
        if form == Form::Float {
            return self.error_at(start, format!("expected an integer for '{ty}', not a float"));
        }
        if form == Form::Decimal && digits.len() > MAX_DECIMAL_DIGITS {
            return self.error_at(start, format!("a decimal integer has at most {MAX_DECIMAL_DIGITS} digits"));
        }
        let magnitude = BigUint::parse_bytes(digits.as_bytes(), literal.radix()).unwrap_or_default();
        if !fits(format, negative, magnitude.bits(), magnitude.count_ones() == 1) {
            return self.error_at(start, format!("integer constant out of range for '{ty}'"));
        }
        let value = BigInt::from(magnitude);
        Ok(format.wrap_big(&if negative { -value } else { value }))
    }

    /// The bits of `literal`. As in MLIR, a decimal is rounded to f64 first.
    #[inline]
    pub(super) fn float_value(&self, literal: Literal, kind: FloatKind) -> Parsed<u128> {
        let problem = match literal.form {
            Form::Float => {
                let value: f64 = literal.digits.parse().unwrap_or_default();
                return Ok(kind.from_f64(if literal.negative { -value } else { value }));
            }
            Form::Decimal => "expected a float, not an integer: add a trailing '.'",
            Form::Hex if literal.negative => "a hexadecimal float gives all the bits, so it cannot have a minus sign",
            Form::Hex => match u128::from_str_radix(literal.digits, 16) {
                Ok(bits) if 128 - bits.leading_zeros() <= kind.width() => return Ok(bits),
                _ => "hexadecimal float constant out of range for its type",
            },
        };
        self.error_at(literal.start, problem)
    }

    /// `42`, `-1.5 : f32` and the like. No type is read if one is `known`.
    pub(super) fn number_attribute(&mut self, known: Attr) -> Parsed<Attr> {
        let literal = self.literal()?;
        let ty = match self.optional_type(known)? {
            Attr::NONE if literal.form == Form::Float => Attr::F64,
            Attr::NONE => Attr::I64,
            ty => ty,
        };
        if let Some(format) = IntFormat::of(ty) {
            Ok(Attr::wrapped(ty, self.integer_value(literal, ty, format)?))
        } else if let Some(kind) = ty.float_kind() {
            Ok(Attr::new(Data::Float { ty, bits: self.float_value(literal, kind)? }))
        } else {
            self.error_at(literal.start, format!("a number is not a valid value of '{ty}'"))
        }
    }
}
