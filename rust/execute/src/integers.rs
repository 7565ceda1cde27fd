//! The primitives of integers.

use crate::format::Width;

#[derive(Clone, Copy)]
pub enum Integers {
    Add,
    Subtract,
    Multiply,
    MultiplyHigh,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    Divide,
    DivideUnsigned,
    Remainder,
    RemainderUnsigned,
    Equal,
    Less,
    LessUnsigned,
    LeadingZeros,
    TrailingZeros,
    Ones,
}

impl Integers {
    pub fn named(name: &str) -> Option<Integers> {
        Some(match name {
            "add" => Self::Add,
            "sub" => Self::Subtract,
            "mul" => Self::Multiply,
            "mul_high" => Self::MultiplyHigh,
            "and" => Self::And,
            "or" => Self::Or,
            "xor" => Self::Xor,
            "shl" => Self::ShiftLeft,
            "shr" => Self::ShiftRight,
            "shr_unsigned" => Self::ShiftRightUnsigned,
            "div" => Self::Divide,
            "div_unsigned" => Self::DivideUnsigned,
            "rem" => Self::Remainder,
            "rem_unsigned" => Self::RemainderUnsigned,
            "eq" => Self::Equal,
            "lt" => Self::Less,
            "lt_unsigned" => Self::LessUnsigned,
            "ctlz" => Self::LeadingZeros,
            "cttz" => Self::TrailingZeros,
            "ctpop" => Self::Ones,
            _ => return None,
        })
    }

    /// The counts of bits ignore `b`. A comparison gives an `i1`, whose true is -1.
    #[inline(always)]
    pub fn of(self, width: Width, a: i64, b: i64) -> i64 {
        let unsigned = |value| width.unsigned(value);
        let amount = || unsigned(b).min(64) as u32;
        width.wrap(match self {
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::Multiply => a.wrapping_mul(b),
            Self::MultiplyHigh => ((u128::from(unsigned(a)) * u128::from(unsigned(b))) >> width.0) as i64,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::ShiftLeft => a.checked_shl(amount()).unwrap_or(0),
            Self::ShiftRight => a >> amount().min(63),
            Self::ShiftRightUnsigned => unsigned(a).checked_shr(amount()).unwrap_or(0) as i64,
            Self::Divide | Self::DivideUnsigned | Self::Remainder | Self::RemainderUnsigned if b == 0 => 0,
            Self::Divide => a.wrapping_div(b),
            Self::DivideUnsigned => (unsigned(a) / unsigned(b)) as i64,
            Self::Remainder => a.wrapping_rem(b),
            Self::RemainderUnsigned => (unsigned(a) % unsigned(b)) as i64,
            Self::Equal => -i64::from(a == b),
            Self::Less => -i64::from(a < b),
            Self::LessUnsigned => -i64::from((a as u64) < b as u64),
            Self::LeadingZeros => i64::from(unsigned(a).leading_zeros()) - i64::from(64 - width.0),
            Self::TrailingZeros => a.trailing_zeros().min(width.0.into()).into(),
            Self::Ones => unsigned(a).count_ones().into(),
        })
    }
}
