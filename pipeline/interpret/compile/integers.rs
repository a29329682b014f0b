//! Instructions on integers and booleans.

use rspirv::spirv::Op;

use super::code::{Code, Operation};
use crate::interpret::Arithmetic;
use crate::interpret::program::Slot;

fn unary(op: Op) -> Option<Arithmetic> {
    Some(match op {
        Op::SNegate => Arithmetic::Negate,
        Op::Not | Op::LogicalNot => Arithmetic::Not,
        Op::UConvert | Op::ConvertPtrToU | Op::ConvertUToPtr => Arithmetic::Extend,
        Op::SConvert => Arithmetic::ExtendSigned,
        Op::BitCount => Arithmetic::CountBits,
        Op::BitReverse => Arithmetic::ReverseBits,
        _ => return None,
    })
}

/// With whether the operands are to be exchanged.
fn binary(op: Op) -> Option<(Arithmetic, bool)> {
    let mirrored = match op {
        Op::UGreaterThan => Op::ULessThan,
        Op::UGreaterThanEqual => Op::ULessThanEqual,
        Op::SGreaterThan => Op::SLessThan,
        Op::SGreaterThanEqual => Op::SLessThanEqual,
        _ => op,
    };
    let arithmetic = match mirrored {
        Op::IAdd => Arithmetic::Add,
        Op::ISub => Arithmetic::Subtract,
        Op::IMul => Arithmetic::Multiply,
        Op::UDiv => Arithmetic::Divide,
        Op::SDiv => Arithmetic::DivideSigned,
        Op::UMod => Arithmetic::Remainder,
        // They differ only on negative operands, for which Vulkan defines neither.
        Op::SRem | Op::SMod => Arithmetic::RemainderSigned,
        Op::BitwiseAnd | Op::LogicalAnd => Arithmetic::And,
        Op::BitwiseOr | Op::LogicalOr => Arithmetic::Or,
        Op::BitwiseXor => Arithmetic::Xor,
        Op::ShiftLeftLogical => Arithmetic::ShiftLeft,
        Op::ShiftRightLogical => Arithmetic::ShiftRight,
        Op::ShiftRightArithmetic => Arithmetic::ShiftRightSigned,
        Op::IEqual | Op::LogicalEqual | Op::PtrEqual => Arithmetic::Equal,
        Op::INotEqual | Op::LogicalNotEqual | Op::PtrNotEqual => Arithmetic::NotEqual,
        Op::ULessThan => Arithmetic::Less,
        Op::ULessThanEqual => Arithmetic::LessOrEqual,
        Op::SLessThan => Arithmetic::LessSigned,
        Op::SLessThanEqual => Arithmetic::LessOrEqualSigned,
        _ => return None,
    };
    Some((arithmetic, mirrored != op))
}

impl Code<'_> {
    pub(super) fn integers(&mut self, it: Operation) -> Option<Vec<Slot>> {
        use Arithmetic::*;
        let bits = self.value(*it.operands.first()?)?.scalar.bits;
        match (it.op, it.operands) {
            (Op::Bitcast, &[value]) => self.bitcast(value, it.ty),
            (Op::All | Op::Any, &[vector]) => {
                let op = if it.op == Op::All { And } else { Or };
                Some(vec![
                    self.slots(vector)?.into_iter().reduce(|a, b| self.integer(op, [a, b], 1))?,
                ])
            }
            (Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended, &[a, b]) => {
                let low = match it.op {
                    Op::IAddCarry => Add,
                    Op::ISubBorrow => Subtract,
                    _ => Multiply,
                };
                let high = self.each([a, b], |code, [a, b]| match it.op {
                    Op::IAddCarry => {
                        let room = code.integer(Not, [a; 2], bits);
                        code.integer(Less, [room, b], bits)
                    }
                    Op::ISubBorrow => code.integer(Less, [a, b], bits),
                    Op::UMulExtended => code.integer(MultiplyHigh, [a, b], bits),
                    _ => code.integer(MultiplyHighSigned, [a, b], bits),
                })?;
                Some([self.componentwise(low, [a, b], bits)?, high].concat())
            }
            (Op::BitFieldUExtract | Op::BitFieldSExtract, &[base, offset, count]) => {
                let low = if it.op == Op::BitFieldUExtract { LowBits } else { LowBitsSigned };
                let (shift, is_outside) = self.bit_field(offset, count, bits)?;
                self.each([base, count], |code, [base, count]| {
                    let shifted = code.integer(ShiftRight, [base, shift], 64);
                    let field = code.compute(low, [shifted, count], 64, bits);
                    code.unless(is_outside, field)
                })
            }
            (Op::BitFieldInsert, &[base, insert, offset, count]) => {
                let ((shift, is_outside), ones) =
                    (self.bit_field(offset, count, bits)?, self.literal(u64::MAX));
                let mask = self.integer(LowBits, [ones, self.single(count)?], 64);
                let mask = self.integer(ShiftLeft, [mask, shift], 64);
                self.each([base, insert], |code, [base, insert]| {
                    let shifted = code.integer(ShiftLeft, [insert, shift], 64);
                    let changes = code.integer(Xor, [base, shifted], 64);
                    let changes = code.integer(And, [changes, mask], 64);
                    let result = code.compute(Xor, [base, changes], 64, bits);
                    code.unless(is_outside, result)
                })
            }
            (
                Op::SDot | Op::UDot | Op::SUDot | Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat,
                _,
            ) => self.integer_dot(it),
            (op, &[value]) => self.componentwise(unary(op)?, [value; 2], self.scalar(it.ty)?.bits),
            (op, &[a, b]) => {
                let (op, is_mirrored) = binary(op)?;
                self.componentwise(
                    op,
                    if is_mirrored { [b, a] } else { [a, b] },
                    self.scalar(it.ty)?.bits,
                )
            }
            _ => None,
        }
    }

    pub(super) fn componentwise(
        &mut self,
        op: Arithmetic,
        ids: [u32; 2],
        result_bits: u8,
    ) -> Option<Vec<Slot>> {
        let bits = self.value(ids[0])?.scalar.bits;
        self.each(ids, |code, operands| code.compute(op, operands, bits, result_bits))
    }

    /// A shift that is always defined, and whether the field leaves a number of `bits`.
    fn bit_field(&mut self, offset: u32, count: u32, bits: u8) -> Option<(Slot, Slot)> {
        let (offset, count, width) =
            (self.single(offset)?, self.single(count)?, self.literal(bits.into()));
        let end = self.integer(Arithmetic::AddSaturating, [offset, count], 64);
        Some((
            self.integer_by(Arithmetic::Min, offset, 63, 64),
            self.integer(Arithmetic::Less, [width, end], 64),
        ))
    }

    fn integer_dot(&mut self, it: Operation) -> Option<Vec<Slot>> {
        use Arithmetic::*;
        let (extensions, saturating) = match it.op {
            Op::SDot | Op::SDotAccSat => ([ExtendSigned; 2], AddSaturatingSigned),
            Op::SUDot | Op::SUDotAccSat => ([ExtendSigned, Extend], AddSaturatingSigned),
            _ => ([Extend; 2], AddSaturating),
        };
        let (result_bits, mut factors) = (self.scalar(it.ty)?.bits, [Vec::new(), Vec::new()]);
        for ((&id, extension), factors) in it.operands.iter().zip(extensions).zip(&mut factors) {
            let value = self.value(id)?;
            let bits = if value.slots.len() == 1 { 8 } else { value.scalar.bits };
            for part in self.regrouped(&value.slots, value.scalar.bits, bits)? {
                factors.push(self.compute(extension, [part; 2], bits, result_bits));
            }
        }
        let mut sum = self.literal(0);
        for (&a, &b) in factors[0].iter().zip(&factors[1]) {
            let product = self.integer(Multiply, [a, b], result_bits);
            sum = self.integer(Add, [sum, product], result_bits);
        }
        if matches!(it.op, Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat) {
            sum = self.integer(saturating, [sum, self.single(*it.operands.get(2)?)?], result_bits);
        }
        Some(vec![sum])
    }
}
