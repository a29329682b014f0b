//! The simple constants that stand in for values.

use rspirv::spirv::{Capability, Op};

use super::draft::{Draft, Line};

/// A type with more is left alone, as the walk over it recurses.
const MAX_PARTS: u32 = 200;

impl Draft {
    /// One or zero in each scalar. An array or a struct is always zero. `None` if the module may
    /// have no constant of this type.
    pub(super) fn simple(&mut self, ty: u32, is_one: bool) -> Option<u32> {
        self.has_constants(ty).then_some(())?;
        let number = |one: u64, bits: u32| {
            let value = if is_one { one } else { 0 };
            [value as u32, (value >> 32) as u32][..bits.div_ceil(32).min(2) as usize].to_vec()
        };
        let (op, operands) = match self.global(ty)? {
            (Op::TypeBool, _) => {
                (if is_one { Op::ConstantTrue } else { Op::ConstantFalse }, Vec::new())
            }
            (Op::TypeInt, &[bits, _]) => (Op::Constant, number(1, bits)),
            (Op::TypeFloat, &[bits @ 16]) => {
                (Op::Constant, number(half::f16::ONE.to_bits().into(), bits))
            }
            (Op::TypeFloat, &[bits @ 32]) => (Op::Constant, number(1_f32.to_bits().into(), bits)),
            (Op::TypeFloat, &[bits]) => (Op::Constant, number(1_f64.to_bits(), bits)),
            (Op::TypeVector | Op::TypeMatrix, &[part, count]) => {
                (Op::ConstantComposite, vec![self.simple(part, is_one)?; count as usize])
            }
            _ => (Op::ConstantNull, Vec::new()),
        };
        Some(self.constant(op, ty, &operands))
    }

    /// One that the module has, or else a new one.
    pub(super) fn constant(&mut self, op: Op, ty: u32, operands: &[u32]) -> u32 {
        let mut known = self.lines[..self.code().start].iter().chain(&self.constants);
        if let Some(line) =
            known.find(|it| it.is(op) && it.word(0) == ty && it.words[2..] == *operands)
        {
            return line.word(1);
        }
        let id = self.new_id();
        self.constants.push(Line::value(op, [ty, id], operands, op == Op::ConstantComposite));
        id
    }

    pub(super) fn has_constants(&self, ty: u32) -> bool {
        let mut budget = MAX_PARTS;
        self.is_plain(ty, &mut budget)
    }

    /// A narrow type may be there for storage alone.
    fn is_plain(&self, ty: u32, budget: &mut u32) -> bool {
        let has = |capability: Capability| {
            let mut capabilities = self.lines.iter().take_while(|it| it.is(Op::Capability));
            capabilities.any(|it| it.word(0) == capability as u32)
        };
        *budget = budget.saturating_sub(1);
        match self.global(ty).filter(|_| *budget > 0) {
            Some((Op::TypeBool, _) | (Op::TypeInt, [32 | 64, _]) | (Op::TypeFloat, [32 | 64])) => {
                true
            }
            Some((Op::TypeInt, [8, _])) => has(Capability::Int8),
            Some((Op::TypeInt, [16, _])) => has(Capability::Int16),
            Some((Op::TypeFloat, [16])) => has(Capability::Float16),
            Some(
                (Op::TypeVector | Op::TypeMatrix, &[part, 0..=16]) | (Op::TypeArray, &[part, _]),
            ) => self.is_plain(part, budget),
            Some((Op::TypeStruct, members)) => members.iter().all(|&it| self.is_plain(it, budget)),
            _ => false,
        }
    }
}
