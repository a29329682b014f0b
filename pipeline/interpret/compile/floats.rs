//! The core instructions on floats, and the means to build formulas.

use rspirv::spirv::Op;

use super::code::{Code, Operation};
use crate::interpret::program::{Slot, Step};
use crate::interpret::{Arithmetic, Float};

/// Adds steps on floats of one width.
pub(super) struct Floats<'c, 'a> {
    pub(super) code: &'c mut Code<'a>,
    pub(super) bits: u8,
}

impl Floats<'_, '_> {
    fn apply(&mut self, op: Float, operands: [Slot; 3]) -> Slot {
        let bits = self.bits;
        self.code.result(|to| Step::Float { to, op, operands, bits, result_bits: bits })
    }

    pub(super) fn number(&mut self, value: f64) -> Slot {
        self.code.fixed(Float::literal(value, self.bits))
    }

    pub(super) fn unary(&mut self, op: Float, a: Slot) -> Slot {
        self.apply(op, [a; 3])
    }

    pub(super) fn binary(&mut self, op: Float, a: Slot, b: Slot) -> Slot {
        self.apply(op, [a, b, b])
    }

    pub(super) fn subtract(&mut self, a: Slot, b: Slot) -> Slot {
        self.binary(Float::Subtract, a, b)
    }

    pub(super) fn multiply(&mut self, a: Slot, b: Slot) -> Slot {
        self.binary(Float::Multiply, a, b)
    }

    pub(super) fn multiply_add(&mut self, a: Slot, b: Slot, c: Slot) -> Slot {
        self.apply(Float::MultiplyAdd, [a, b, c])
    }

    /// The second operand is a number.
    pub(super) fn by(&mut self, op: Float, a: Slot, b: f64) -> Slot {
        let b = self.number(b);
        self.binary(op, a, b)
    }

    pub(super) fn clamp(&mut self, a: Slot, least: Slot, most: Slot) -> Slot {
        let raised = self.binary(Float::Max, a, least);
        self.binary(Float::Min, raised, most)
    }

    /// `None` unless they are of one length.
    pub(super) fn dot(&mut self, a: &[Slot], b: &[Slot]) -> Option<Slot> {
        let mut pairs = a.iter().zip(b).filter(|_| a.len() == b.len());
        let (&x, &y) = pairs.next()?;
        let first = self.multiply(x, y);
        Some(pairs.fold(first, |sum, (&x, &y)| self.multiply_add(x, y, sum)))
    }
}

/// With whether the operands are to be exchanged. A NaN is never known, so whether a comparison is
/// ordered does not matter.
fn binary(op: Op) -> Option<(Float, bool)> {
    Some(match op {
        Op::FAdd => (Float::Add, false),
        Op::FSub => (Float::Subtract, false),
        Op::FMul | Op::VectorTimesScalar | Op::MatrixTimesScalar => (Float::Multiply, false),
        Op::FDiv => (Float::Divide, false),
        Op::FOrdEqual | Op::FUnordEqual => (Float::Equal, false),
        Op::FOrdNotEqual | Op::FUnordNotEqual => (Float::NotEqual, false),
        Op::FOrdLessThan | Op::FUnordLessThan => (Float::Less, false),
        Op::FOrdGreaterThan | Op::FUnordGreaterThan => (Float::Less, true),
        Op::FOrdLessThanEqual | Op::FUnordLessThanEqual => (Float::LessOrEqual, false),
        Op::FOrdGreaterThanEqual | Op::FUnordGreaterThanEqual => (Float::LessOrEqual, true),
        _ => return None,
    })
}

fn unary(op: Op) -> Option<Float> {
    Some(match op {
        Op::FNegate => Float::Negate,
        Op::IsNan => Float::IsNan,
        Op::IsInf => Float::IsInfinite,
        Op::FConvert => Float::Convert,
        Op::ConvertFToS => Float::ToSigned,
        Op::ConvertFToU => Float::ToUnsigned,
        Op::ConvertSToF => Float::FromSigned,
        Op::ConvertUToF => Float::FromUnsigned,
        _ => return None,
    })
}

impl<'a> Code<'a> {
    pub(super) fn floats_of(&mut self, bits: u8) -> Floats<'_, 'a> {
        Floats { code: self, bits }
    }

    /// Like [`Self::each`], on floats as wide as the first operand.
    pub(super) fn each_float<const N: usize>(
        &mut self,
        ids: [u32; N],
        mut component: impl FnMut(&mut Floats, [Slot; N]) -> Slot,
    ) -> Option<Vec<Slot>> {
        let bits = self.value(ids[0])?.scalar.bits;
        self.each(ids, |code, operands| component(&mut code.floats_of(bits), operands))
    }

    pub(super) fn floats(&mut self, it: Operation) -> Option<Vec<Slot>> {
        match (it.op, it.operands) {
            (Op::FmaKHR, &[a, b, c]) => {
                self.each_float([a, b, c], |f, [a, b, c]| f.multiply_add(a, b, c))
            }
            (Op::FRem | Op::FMod, &[a, b]) => self.each_float([a, b], |f, [a, b]| {
                let quotient = f.binary(Float::Divide, a, b);
                let whole =
                    f.unary(if it.op == Op::FRem { Float::Trunc } else { Float::Floor }, quotient);
                let multiple = f.multiply(b, whole);
                f.subtract(a, multiple)
            }),
            (Op::QuantizeToF16, &[value]) => self.each([value], |code, [it]| {
                let half = code.convert(Float::Convert, it, 32, 16);
                code.convert(Float::Convert, half, 16, 32)
            }),
            (Op::IsFinite, &[value]) => self.each_float([value], |f, [it]| {
                let is_infinite = f.unary(Float::IsInfinite, it);
                f.code.integer(Arithmetic::Not, [is_infinite; 2], 1)
            }),
            (op, &[value]) => {
                let (op, bits, result_bits) =
                    (unary(op)?, self.value(value)?.scalar.bits, self.scalar(it.ty)?.bits);
                self.each([value], |code, [it]| code.convert(op, it, bits, result_bits))
            }
            (op, &[a, b]) => {
                let (op, is_mirrored) = binary(op)?;
                self.each_float(if is_mirrored { [b, a] } else { [a, b] }, |f, [a, b]| {
                    f.binary(op, a, b)
                })
            }
            _ => None,
        }
    }
}
