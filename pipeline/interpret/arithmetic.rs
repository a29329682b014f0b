//! What each operation does to integers and booleans.

use rspirv::spirv::{GlslStd450Op, Op};

/// One with a single operand ignores the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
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
    Negate,
    Not,
    Extend,
    ExtendSigned,
    /// What an image and a sampler give, by their places in their arrays.
    Sample,
}

impl Arithmetic {
    pub(super) fn unary(op: Op) -> Option<Self> {
        Some(match op {
            Op::SNegate => Self::Negate,
            Op::Not | Op::LogicalNot => Self::Not,
            Op::UConvert => Self::Extend,
            Op::SConvert => Self::ExtendSigned,
            _ => return None,
        })
    }

    /// With whether the operands are to be exchanged.
    pub(super) fn binary(op: Op) -> Option<(Self, bool)> {
        let mirrored = match op {
            Op::UGreaterThan => Op::ULessThan,
            Op::UGreaterThanEqual => Op::ULessThanEqual,
            Op::SGreaterThan => Op::SLessThan,
            Op::SGreaterThanEqual => Op::SLessThanEqual,
            _ => op,
        };
        let arithmetic = match mirrored {
            Op::IAdd => Self::Add,
            Op::ISub => Self::Subtract,
            Op::IMul => Self::Multiply,
            Op::UDiv => Self::Divide,
            Op::UMod => Self::Remainder,
            Op::BitwiseAnd | Op::LogicalAnd => Self::And,
            Op::BitwiseOr | Op::LogicalOr => Self::Or,
            Op::BitwiseXor => Self::Xor,
            Op::ShiftLeftLogical => Self::ShiftLeft,
            Op::ShiftRightLogical => Self::ShiftRight,
            Op::ShiftRightArithmetic => Self::ShiftRightSigned,
            Op::IEqual | Op::LogicalEqual => Self::Equal,
            Op::INotEqual | Op::LogicalNotEqual => Self::NotEqual,
            Op::ULessThan => Self::Less,
            Op::ULessThanEqual => Self::LessOrEqual,
            Op::SLessThan => Self::LessSigned,
            Op::SLessThanEqual => Self::LessOrEqualSigned,
            _ => return None,
        };
        Some((arithmetic, mirrored != op))
    }

    /// The instructions of `GLSL.std.450` with which tools clamp an index.
    pub(super) fn extended(number: u32) -> Option<Self> {
        match GlslStd450Op::from_u32(number)? {
            GlslStd450Op::UMin => Some(Self::Min),
            GlslStd450Op::UMax => Some(Self::Max),
            _ => None,
        }
    }

    pub(super) fn is_shift(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::ShiftRight | Self::ShiftRightSigned)
    }

    /// `None` is an undefined value for a shift, and undefined behaviour for a division. The operands
    /// are `bits` wide, and the caller cuts the result.
    #[inline(always)]
    pub(crate) fn apply(self, a: u64, b: u64, bits: u8) -> Option<u64> {
        let signed = |value: u64| (value << (64 - bits)).cast_signed() >> (64 - bits);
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
            Self::ShiftRightSigned => (signed(a) >> shift()?).cast_unsigned(),
            Self::Equal => (a == b).into(),
            Self::NotEqual => (a != b).into(),
            Self::Less => (a < b).into(),
            Self::LessOrEqual => (a <= b).into(),
            Self::LessSigned => (signed(a) < signed(b)).into(),
            Self::LessOrEqualSigned => (signed(a) <= signed(b)).into(),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Negate => a.wrapping_neg(),
            Self::Not => !a,
            Self::Extend => a,
            Self::ExtendSigned => signed(a).cast_unsigned(),
            Self::Sample => u64::from(1_f32.to_bits()) | (a & 0xff) << 8 | b & 0xff,
        })
    }
}

#[inline(always)]
pub(super) fn low_bits(value: u64, bits: u8) -> u64 {
    value & u64::MAX >> (64 - bits)
}
