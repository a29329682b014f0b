//! What each operation does to 32-bit integers and booleans. `None` is an undefined result.

use rspirv::spirv::{GlslStd450Op, Op};

pub(super) type Unary = fn(u32) -> u32;
pub(super) type Binary = fn(u32, u32) -> Option<u32>;

pub(super) fn unary(op: Op) -> Option<Unary> {
    Some(match op {
        Op::SNegate => u32::wrapping_neg,
        Op::Not => |a| !a,
        Op::LogicalNot => |a| (a == 0).into(),
        _ => return None,
    })
}

pub(super) fn binary(op: Op) -> Option<Binary> {
    Some(match op {
        Op::IAdd => |a, b| Some(a.wrapping_add(b)),
        Op::ISub => |a, b| Some(a.wrapping_sub(b)),
        Op::IMul => |a, b| Some(a.wrapping_mul(b)),
        Op::UDiv => u32::checked_div,
        Op::UMod => u32::checked_rem,
        Op::BitwiseAnd => |a, b| Some(a & b),
        Op::BitwiseOr => |a, b| Some(a | b),
        Op::BitwiseXor => |a, b| Some(a ^ b),
        Op::ShiftLeftLogical => u32::checked_shl,
        Op::ShiftRightLogical => u32::checked_shr,
        Op::ShiftRightArithmetic => |a, b| a.cast_signed().checked_shr(b).map(i32::cast_unsigned),
        Op::IEqual => |a, b| truth(a == b),
        Op::INotEqual => |a, b| truth(a != b),
        Op::ULessThan => |a, b| truth(a < b),
        Op::ULessThanEqual => |a, b| truth(a <= b),
        Op::UGreaterThan => |a, b| truth(a > b),
        Op::UGreaterThanEqual => |a, b| truth(a >= b),
        Op::SLessThan => |a, b| truth(a.cast_signed() < b.cast_signed()),
        Op::SLessThanEqual => |a, b| truth(a.cast_signed() <= b.cast_signed()),
        Op::SGreaterThan => |a, b| truth(a.cast_signed() > b.cast_signed()),
        Op::SGreaterThanEqual => |a, b| truth(a.cast_signed() >= b.cast_signed()),
        // Any word but 0 is true, since an undefined boolean reads as junk.
        Op::LogicalAnd => |a, b| truth(a != 0 && b != 0),
        Op::LogicalOr => |a, b| truth(a != 0 || b != 0),
        Op::LogicalEqual => |a, b| truth((a != 0) == (b != 0)),
        Op::LogicalNotEqual => |a, b| truth((a != 0) != (b != 0)),
        _ => return None,
    })
}

/// The instructions of `GLSL.std.450` with which tools clamp an index.
pub(super) fn extended(number: u32) -> Option<Binary> {
    Some(match GlslStd450Op::from_u32(number)? {
        GlslStd450Op::UMin => |a, b| Some(a.min(b)),
        GlslStd450Op::UMax => |a, b| Some(a.max(b)),
        _ => return None,
    })
}

fn truth(holds: bool) -> Option<u32> {
    Some(holds.into())
}
