//! Instructions that put several scalars into one, or take them out.

use rspirv::spirv::GlslStd450Op;

use super::code::Code;
use crate::interpret::program::Slot;
use crate::interpret::{Arithmetic, Float};

impl Code<'_> {
    pub(super) fn bitcast(&mut self, id: u32, ty: u32) -> Option<Vec<Slot>> {
        let (slots, bits) = (self.slots(id)?, self.value(id)?.scalar.bits);
        self.regrouped(&slots, bits, self.scalar(ty)?.bits)
    }

    /// The same bits as scalars of another width, the lowest first.
    pub(super) fn regrouped(
        &mut self,
        slots: &[Slot],
        bits: u8,
        new_bits: u8,
    ) -> Option<Vec<Slot>> {
        let mut results = Vec::new();
        if bits == new_bits {
            results.extend(slots);
        } else if bits.min(new_bits) < 8 {
            return None;
        } else if bits > new_bits {
            for &slot in slots {
                for shift in (0..bits).step_by(new_bits.into()) {
                    let shift = self.literal(shift.into());
                    results.push(self.compute(
                        Arithmetic::ShiftRight,
                        [slot, shift],
                        bits,
                        new_bits,
                    ));
                }
            }
        } else {
            for parts in slots.chunks((new_bits / bits).into()) {
                let mut whole = parts[0];
                for (&part, at) in parts.iter().zip(0..).skip(1) {
                    let shifted = self.integer_by(
                        Arithmetic::ShiftLeft,
                        part,
                        at * u64::from(bits),
                        new_bits,
                    );
                    whole = self.integer(Arithmetic::Or, [whole, shifted], new_bits);
                }
                results.push(whole);
            }
        }
        Some(results)
    }

    pub(super) fn packing(&mut self, op: GlslStd450Op, id: u32, ty: u32) -> Option<Vec<Slot>> {
        use GlslStd450Op::*;
        let bits = if matches!(op, PackSnorm4x8 | PackUnorm4x8 | UnpackSnorm4x8 | UnpackUnorm4x8) {
            8
        } else {
            16
        };
        let is_signed =
            matches!(op, PackSnorm4x8 | PackSnorm2x16 | UnpackSnorm4x8 | UnpackSnorm2x16);
        let scale = f64::from((1 << (bits - u8::from(is_signed))) - 1);
        let least = if is_signed { -1.0 } else { 0.0 };
        match op {
            PackDouble2x32 | UnpackDouble2x32 => self.bitcast(id, ty),
            PackHalf2x16 => {
                let halves = self.each([id], |code, [it]| {
                    // A tool that folds a constant may round it otherwise.
                    let is_constant = code.is_constant[it as usize];
                    code.convert(
                        if is_constant { Float::Convert } else { Float::RoundToHalf },
                        it,
                        32,
                        16,
                    )
                })?;
                self.regrouped(&halves, 16, 32)
            }
            PackSnorm4x8 | PackUnorm4x8 | PackSnorm2x16 | PackUnorm2x16 => {
                let parts = self.each([id], |code, [it]| {
                    let mut floats = code.floats_of(32);
                    let [least, most, scale] = [least, 1.0, scale].map(|it| floats.number(it));
                    let clamped = floats.clamp(it, least, most);
                    let scaled = floats.multiply(clamped, scale);
                    let rounded = floats.unary(Float::Round, scaled);
                    code.convert(
                        if is_signed { Float::ToSigned } else { Float::ToUnsigned },
                        rounded,
                        32,
                        bits,
                    )
                })?;
                self.regrouped(&parts, bits, 32)
            }
            UnpackHalf2x16 => {
                let halves = self.regrouped(&[self.single(id)?], 32, 16)?;
                Some(
                    halves.into_iter().map(|it| self.convert(Float::Convert, it, 16, 32)).collect(),
                )
            }
            UnpackSnorm4x8 | UnpackUnorm4x8 | UnpackSnorm2x16 | UnpackUnorm2x16 => {
                let mut parts = self.regrouped(&[self.single(id)?], 32, bits)?;
                for part in &mut parts {
                    let whole = self.convert(
                        if is_signed { Float::FromSigned } else { Float::FromUnsigned },
                        *part,
                        bits,
                        32,
                    );
                    let mut floats = self.floats_of(32);
                    let [least, scale] = [least, scale].map(|it| floats.number(it));
                    let scaled = floats.binary(Float::Divide, whole, scale);
                    *part = floats.binary(Float::Max, scaled, least);
                }
                Some(parts)
            }
            _ => None,
        }
    }
}
