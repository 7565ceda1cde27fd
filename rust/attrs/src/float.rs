//! The float formats, and exact conversion between each of them and `f64`.

/// How a format spends the bit patterns that are not ordinary numbers.
#[derive(Clone, Copy, PartialEq)]
enum Specials {
    /// The top exponent holds infinities and NaNs.
    Ieee,
    /// No infinity; the magnitude of all ones is NaN.
    NanAllOnes,
    /// No infinity; the pattern of negative zero is NaN.
    NanNegativeZero,
    /// Neither infinity nor NaN.
    Finite,
    /// Unsigned powers of two, without zero; all ones is NaN.
    ExponentOnly,
}

#[derive(Clone, Copy)]
struct Format {
    exponent_bits: u32,
    fraction_bits: u32,
    bias: i32,
    specials: Specials,
}

macro_rules! float_kinds {
    ($($kind:ident $name:literal $width:literal: $exponent:literal $fraction:literal $bias:literal $specials:ident,)+) => {
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub enum FloatKind { $($kind),+ }

        impl FloatKind {
            pub const ALL: &[FloatKind] = &[$(FloatKind::$kind),+];

            pub fn name(self) -> &'static str {
                match self { $(FloatKind::$kind => $name),+ }
            }

            pub fn from_name(name: &str) -> Option<FloatKind> {
                match name { $($name => Some(FloatKind::$kind),)+ _ => None }
            }

            #[inline]
            pub fn width(self) -> u32 {
                match self { $(FloatKind::$kind => $width),+ }
            }

            fn format(self) -> Format {
                match self {
                    $(FloatKind::$kind => Format {
                        exponent_bits: $exponent,
                        fraction_bits: $fraction,
                        bias: $bias,
                        specials: Specials::$specials,
                    }),+
                }
            }
        }
    };
}

// Kind, name and width, then exponent bits, fraction bits and bias.
float_kinds! {
    F16 "f16" 16: 5 10 15 Ieee,
    BF16 "bf16" 16: 8 7 127 Ieee,
    TF32 "tf32" 19: 8 10 127 Ieee,
    F32 "f32" 32: 8 23 127 Ieee,
    F64 "f64" 64: 11 52 1023 Ieee,
    F80 "f80" 80: 15 63 16383 Ieee,
    F128 "f128" 128: 15 112 16383 Ieee,
    F8E5M2 "f8E5M2" 8: 5 2 15 Ieee,
    F8E4M3 "f8E4M3" 8: 4 3 7 Ieee,
    F8E3M4 "f8E3M4" 8: 3 4 3 Ieee,
    F8E4M3FN "f8E4M3FN" 8: 4 3 7 NanAllOnes,
    F8E5M2FNUZ "f8E5M2FNUZ" 8: 5 2 16 NanNegativeZero,
    F8E4M3FNUZ "f8E4M3FNUZ" 8: 4 3 8 NanNegativeZero,
    F8E4M3B11FNUZ "f8E4M3B11FNUZ" 8: 4 3 11 NanNegativeZero,
    F8E8M0FNU "f8E8M0FNU" 8: 8 0 127 ExponentOnly,
    F6E2M3FN "f6E2M3FN" 6: 2 3 1 Finite,
    F6E3M2FN "f6E3M2FN" 6: 3 2 3 Finite,
    F4E2M1FN "f4E2M1FN" 4: 2 1 1 Finite,
}

/// The size of a float, whatever its format.
#[derive(Clone, Copy)]
pub(crate) enum Magnitude {
    /// `significand * 2^exponent`.
    Finite {
        significand: u128,
        exponent: i32,
    },
    Infinite,
    /// The fraction, moved up to the top bit.
    Nan(u128),
}

const QUIET_NAN: Magnitude = Magnitude::Nan(1 << 127);

fn ones(bits: u32) -> u128 {
    (1 << bits) - 1
}

impl FloatKind {
    /// The bits of the significand, the leading one included.
    pub fn precision(self) -> u32 {
        self.format().fraction_bits + 1
    }

    pub fn has_nan(self) -> bool {
        self.format().specials != Specials::Finite
    }

    /// The nearest `f64`. Only f80 and f128 can lose anything.
    #[inline]
    pub fn to_f64(self, bits: u128) -> f64 {
        match self {
            FloatKind::F64 => f64::from_bits(bits as u64),
            FloatKind::F32 if !f32::from_bits(bits as u32).is_nan() => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(self.convert(bits, FloatKind::F64) as u64),
        }
    }

    /// The value, if `f64` holds it exactly.
    #[inline]
    pub fn to_exact_f64(self, bits: u128) -> Option<f64> {
        let value = self.to_f64(bits);
        (self.width() <= 64 || self.from_f64(value) == bits).then_some(value)
    }

    /// Rounds to nearest, ties to even. Overflow gives infinity, or else NaN, or else the largest number.
    #[inline]
    pub fn from_f64(self, value: f64) -> u128 {
        match self {
            FloatKind::F64 => value.to_bits().into(),
            FloatKind::F32 if !value.is_nan() => (value as f32).to_bits().into(),
            _ => FloatKind::F64.convert(value.to_bits().into(), self),
        }
    }

    fn convert(self, bits: u128, to: FloatKind) -> u128 {
        let (negative, magnitude) = self.decode(bits);
        let bits = to.format().encode(negative, magnitude);
        if to != FloatKind::F80 {
            return bits;
        }
        // f80 stores the leading one that other formats imply.
        let head = bits >> 63;
        head << 64 | u128::from(head & ones(15) != 0) << 63 | bits & ones(63)
    }

    /// Whether the value is negative, and its size.
    pub(crate) fn decode(self, bits: u128) -> (bool, Magnitude) {
        self.format().decode(if self == FloatKind::F80 { bits >> 64 << 63 | bits & ones(63) } else { bits })
    }
}

impl Format {
    fn decode(self, bits: u128) -> (bool, Magnitude) {
        let magnitude_bits = self.exponent_bits + self.fraction_bits;
        let negative = bits >> magnitude_bits & 1 == 1;
        let magnitude = bits & ones(magnitude_bits);
        let (biased, fraction) = (magnitude >> self.fraction_bits, bits & ones(self.fraction_bits));
        let finite = |significand, biased: u128| Magnitude::Finite {
            significand,
            exponent: biased as i32 - self.bias - self.fraction_bits as i32,
        };
        let size = match self.specials {
            Specials::Ieee if biased == ones(self.exponent_bits) && fraction == 0 => Magnitude::Infinite,
            Specials::Ieee if biased == ones(self.exponent_bits) => {
                Magnitude::Nan(fraction << (128 - self.fraction_bits))
            }
            Specials::NanAllOnes | Specials::ExponentOnly if magnitude == ones(magnitude_bits) => QUIET_NAN,
            Specials::NanNegativeZero if negative && magnitude == 0 => return (false, QUIET_NAN),
            Specials::ExponentOnly => finite(1, biased),
            _ if biased == 0 => finite(fraction, 1),
            _ => finite(fraction | 1 << self.fraction_bits, biased),
        };
        (negative, size)
    }

    fn encode(self, negative: bool, size: Magnitude) -> u128 {
        if self.specials == Specials::ExponentOnly {
            return self.encode_power(negative, size);
        }
        let all_ones = ones(self.exponent_bits + self.fraction_bits);
        let sign_bit = all_ones + 1;
        let infinity = ones(self.exponent_bits) << self.fraction_bits;
        let magnitude = match size {
            Magnitude::Finite { significand, exponent } => self.round(significand, exponent),
            Magnitude::Nan(payload) if self.specials == Specials::Ieee => {
                let fraction = payload >> (128 - self.fraction_bits);
                let fraction = if fraction == 0 { 1 << (self.fraction_bits - 1) } else { fraction };
                return if negative { sign_bit | infinity | fraction } else { infinity | fraction };
            }
            Magnitude::Infinite | Magnitude::Nan(_) => u128::MAX,
        };
        let magnitude = match self.specials {
            Specials::Ieee => magnitude.min(infinity),
            Specials::NanNegativeZero if magnitude > all_ones => return sign_bit,
            Specials::NanNegativeZero if magnitude == 0 => return 0,
            _ => magnitude.min(all_ones),
        };
        if negative { sign_bit | magnitude } else { magnitude }
    }

    fn encode_power(self, negative: bool, size: Magnitude) -> u128 {
        let nan = ones(self.exponent_bits);
        match size {
            Magnitude::Finite { significand: 0, .. } => 0,
            Magnitude::Finite { significand, exponent } if !negative => {
                let rounds_up = significand << significand.leading_zeros() >> 126 & 1;
                let power = exponent + significand.ilog2() as i32 + rounds_up as i32;
                ((power + self.bias).max(0) as u128).min(nan)
            }
            _ => nan,
        }
    }

    /// The exponent and fraction fields of the nearest number, as if the exponent had no upper limit.
    fn round(self, significand: u128, exponent: i32) -> u128 {
        if significand == 0 {
            return 0;
        }
        let lowest = 1 - self.bias;
        let leading = (exponent + significand.ilog2() as i32).max(lowest);
        let rounded = match leading - self.fraction_bits as i32 - exponent {
            dropped @ ..=0 => significand << -dropped,
            128.. => 0,
            dropped => {
                let (kept, rest, half) =
                    (significand >> dropped, significand & ones(dropped as u32), 1 << (dropped - 1));
                kept + u128::from(rest > half || (rest == half && kept & 1 == 1))
            }
        };
        // The leading one of `rounded` carries into the exponent field, which also covers subnormals.
        (((leading - lowest) as u128) << self.fraction_bits) + rounded
    }
}
