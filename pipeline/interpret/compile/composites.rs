//! Instructions that move scalars without changing them.

use rspirv::spirv::Op;

use super::code::{Code, Operation};
use crate::interpret::Arithmetic;
use crate::interpret::program::Slot;

impl Code<'_> {
    pub(super) fn composites(&mut self, it: Operation) -> Option<Vec<Slot>> {
        Some(match (it.op, it.operands) {
            (Op::Undef, []) => self.undefined_value(it.ty)?,
            (Op::CopyObject | Op::CopyLogical | Op::ArithmeticFenceEXT, &[value])
            | (Op::ExpectKHR, &[value, _]) => self.slots(value)?,
            (Op::CompositeConstruct | Op::ConstantComposite | Op::SpecConstantComposite, parts) => {
                let mut slots = Vec::new();
                for &part in parts {
                    slots.extend(self.slots(part)?);
                }
                if parts.is_empty() { vec![self.literal(0)] } else { slots }
            }
            (
                Op::CompositeConstructReplicateEXT
                | Op::ConstantCompositeReplicateEXT
                | Op::SpecConstantCompositeReplicateEXT,
                &[part],
            ) => self.slots(part)?.into_iter().cycle().take(self.size(it.ty)?).collect(),
            (Op::CompositeExtract, &[whole, ref path @ ..]) => {
                let (ahead, count) = (self.ahead(whole, path)?, self.size(it.ty)?);
                self.value(whole)?.slots.get(ahead..)?.get(..count)?.to_vec()
            }
            (Op::CompositeInsert, &[part, whole, ref path @ ..]) => {
                let (mut slots, part) = (self.slots(whole)?, self.slots(part)?);
                slots
                    .get_mut(self.ahead(whole, path)?..)?
                    .get_mut(..part.len())?
                    .copy_from_slice(&part);
                slots
            }
            (Op::VectorShuffle, &[first, second, ref components @ ..]) => {
                let both = [self.slots(first)?, self.slots(second)?].concat();
                let undefined = Self::undefined(self.scalar(it.ty)?.bits);
                components
                    .iter()
                    .map(|&at| both.get(at as usize).copied().unwrap_or(undefined))
                    .collect()
            }
            (Op::Select, &[condition, if_true, if_false]) => {
                self.each([condition, if_true, if_false], |code, [it, a, b]| code.select(it, a, b))?
            }
            (Op::VectorExtractDynamic, &[vector, index]) => {
                let (slots, is_outside) = (self.slots(vector)?, self.is_outside(vector, index)?);
                let mut chosen = slots[0];
                for (at, &slot) in (0..).zip(&slots).skip(1) {
                    let is_this = self.is_index(index, at)?;
                    chosen = self.select(is_this, slot, chosen);
                }
                vec![self.unless(is_outside, chosen)]
            }
            (Op::VectorInsertDynamic, &[vector, component, index]) => {
                let (mut slots, is_outside) =
                    (self.slots(vector)?, self.is_outside(vector, index)?);
                for (at, slot) in (0..).zip(&mut slots) {
                    let is_this = self.is_index(index, at)?;
                    let chosen = self.select(is_this, self.single(component)?, *slot);
                    *slot = self.unless(is_outside, chosen);
                }
                slots
            }
            _ => return None,
        })
    }

    pub(super) fn slots(&mut self, id: u32) -> Option<Vec<Slot>> {
        let slots = self.value(id)?.slots;
        self.charge(slots.len()).map(|_| slots.to_vec())
    }

    /// How many scalars of the value `whole` lie ahead of the part at `path`.
    fn ahead(&self, whole: u32, path: &[u32]) -> Option<usize> {
        let (mut ty, mut at) = (self.value(whole)?.ty, 0);
        for &index in path {
            let (part, ahead) = self.types.part(ty, index)?;
            (ty, at) = (part, at + ahead as usize);
        }
        Some(at)
    }

    fn is_index(&mut self, index: u32, at: u64) -> Option<Slot> {
        Some(self.integer_by(Arithmetic::Equal, self.single(index)?, at, 64))
    }

    fn is_outside(&mut self, vector: u32, index: u32) -> Option<Slot> {
        let count = self.literal(self.value(vector)?.slots.len() as u64);
        Some(self.integer(Arithmetic::LessOrEqual, [count, self.single(index)?], 64))
    }
}
