//! What each operation does to integers and booleans.

use super::value::{low_bits, signed};

/// One with a single operand ignores the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arithmetic {
    Add,
    AddSaturating,
    AddSaturatingSigned,
    Subtract,
    Multiply,
    MultiplyHigh,
    MultiplyHighSigned,
    Divide,
    DivideSigned,
    Remainder,
    RemainderSigned,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    LessSigned,
    LessOrEqualSigned,
    Min,
    Max,
    MinSigned,
    MaxSigned,
    /// As many of the low bits as the second operand says.
    LowBits,
    LowBitsSigned,
    Negate,
    Not,
    Abs,
    Sign,
    Extend,
    ExtendSigned,
    CountBits,
    ReverseBits,
    LowestBit,
    HighestBit,
    HighestBitSigned,
}

impl Arithmetic {
    pub(super) fn is_division(self) -> bool {
        matches!(self, Self::Divide | Self::DivideSigned | Self::Remainder | Self::RemainderSigned)
    }

    pub(crate) fn is_comparison(self) -> bool {
        matches!(self, Self::Equal | Self::NotEqual | Self::Less | Self::LessOrEqual)
            || matches!(self, Self::LessSigned | Self::LessOrEqualSigned)
    }

    /// `None` where Vulkan leaves the result undefined. The operands are `bits` wide, and the caller
    /// cuts the result.
    #[inline(always)]
    pub(crate) fn apply(self, a: u64, b: u64, bits: u8) -> Option<u64> {
        let shift = || (b < bits.into()).then_some(b);
        Some(match self {
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::Multiply => a.wrapping_mul(b),
            Self::Divide => a.checked_div(b)?,
            Self::Remainder => a.checked_rem(b)?,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::ShiftLeft => a << shift()?,
            Self::ShiftRight => a >> shift()?,
            Self::ShiftRightSigned => (signed(a, bits) >> shift()?).cast_unsigned(),
            Self::Equal => (a == b).into(),
            Self::NotEqual => (a != b).into(),
            Self::Less => (a < b).into(),
            Self::LessOrEqual => (a <= b).into(),
            Self::LessSigned => (signed(a, bits) < signed(b, bits)).into(),
            Self::LessOrEqualSigned => (signed(a, bits) <= signed(b, bits)).into(),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Negate => a.wrapping_neg(),
            Self::Not => !a,
            Self::Extend => a,
            Self::ExtendSigned => signed(a, bits).cast_unsigned(),
            _ => self.apply_rare(a, b, bits)?,
        })
    }

    #[inline(never)]
    fn apply_rare(self, a: u64, b: u64, bits: u8) -> Option<u64> {
        let (x, y) = (i128::from(signed(a, bits)), i128::from(signed(b, bits)));
        let greatest = (1_i128 << (bits - 1)) - 1;
        let highest = |value: u64| value.checked_ilog2().map_or(u64::MAX, u64::from);
        Some(match self {
            Self::AddSaturating => a.saturating_add(b).min(low_bits(u64::MAX, bits)),
            Self::AddSaturatingSigned => (x + y).clamp(!greatest, greatest) as u64,
            Self::MultiplyHigh => ((u128::from(a) * u128::from(b)) >> bits) as u64,
            Self::MultiplyHighSigned => ((x * y) >> bits) as u64,
            Self::DivideSigned => x.checked_div(y).filter(|&it| it <= greatest)? as u64,
            Self::RemainderSigned if x >= 0 && y > 0 => (x % y) as u64,
            Self::MinSigned => x.min(y) as u64,
            Self::MaxSigned => x.max(y) as u64,
            Self::LowBits | Self::LowBitsSigned if b == 0 => 0,
            Self::LowBits => low_bits(a, b.min(64) as u8),
            Self::LowBitsSigned => signed(a, b.min(64) as u8).cast_unsigned(),
            Self::Abs => x.unsigned_abs() as u64,
            Self::Sign => x.signum() as u64,
            Self::CountBits => a.count_ones().into(),
            Self::ReverseBits => a.reverse_bits() >> (64 - bits),
            Self::LowestBit => highest(a & a.wrapping_neg()),
            Self::HighestBit => highest(a),
            Self::HighestBitSigned => highest(if x < 0 { !x } else { x } as u64),
            _ => return None,
        })
    }
}
