//! Turns the instructions inside a block into steps. `None` means that the machine cannot run one.

use rspirv::spirv::Op;

use super::arithmetic::Arithmetic;
use super::layout::{Layout, Shape, Slots};
use super::program::{Slot, Step};

#[derive(Default)]
pub(super) struct Code {
    pub(super) layout: Layout,
    pub(super) steps: Vec<Step>,
    pub(super) glsl: Option<u32>,
    pub(super) buffer_words: u64,
}

impl Code {
    pub(super) fn slots(&self, id: u32) -> Option<Slots> {
        Some(self.layout.value(id)?.slots.clone())
    }

    /// The first slot of an operand that has `size` of them. Each use of an `OpUndef` is a step.
    pub(super) fn read(&mut self, id: u32, size: usize) -> Option<Slot> {
        let value = self.layout.value(id).filter(|value| value.slots.widths.len() == size)?;
        if value.is_undefined {
            self.steps.extend(value.slots.each().map(|(to, bits)| Step::Undefined { to, bits }));
        }
        Some(value.slots.first)
    }

    /// The slot of a pointer to something of `size` slots.
    pub(super) fn pointer(&mut self, id: u32, size: usize) -> Option<Slot> {
        let pointee = self.layout.pointee(self.layout.value(id)?.ty)?;
        (self.layout.widths(pointee)?.len() == size).then_some(())?;
        self.read(id, 1)
    }

    pub(super) fn copy(&mut self, to: &Slots, from: u32) -> Option<()> {
        let from = self.read(from, to.widths.len())?;
        self.copy_slots(to.first, from, to.widths.len());
        Some(())
    }

    pub(super) fn copy_slots(&mut self, to: Slot, from: Slot, size: usize) {
        self.steps.extend((0..size as Slot).map(|at| Step::Copy { to: to + at, from: from + at }));
    }

    pub(super) fn load(&mut self, to: &Slots, pointer: Slot) {
        let loads =
            to.each().zip(0..).map(|((to, bits), offset)| Step::Load { to, pointer, offset, bits });
        self.steps.extend(loads);
    }

    pub(super) fn store(&mut self, pointer: Slot, value: u32, size: usize) -> Option<()> {
        let first = self.read(value, size)?;
        let stores = (0..size as u16).map(|offset| Step::Store {
            pointer,
            offset,
            from: first + Slot::from(offset),
        });
        self.steps.extend(stores);
        Some(())
    }

    pub(super) fn operation(&mut self, op: Op, ty: u32, id: u32, operands: &[u32]) -> Option<()> {
        let to = self.slots(id)?;
        let (size, first) = (to.widths.len(), to.first);
        match (op, operands) {
            (Op::CopyObject | Op::CopyLogical, &[from]) => self.copy(&to, from)?,
            (Op::Bitcast, &[from]) => {
                let source = self.layout.value(from).filter(|it| it.slots.widths == to.widths)?;
                [ty, source.ty].iter().all(|&ty| self.layout.pointee(ty).is_none()).then_some(())?;
                self.copy(&to, from)?;
            }
            (Op::Load, &[pointer, ..]) => {
                let pointer = self.pointer(pointer, size)?;
                self.load(&to, pointer);
            }
            (Op::Select, &[condition, if_true, if_false]) => {
                let conditions = self.slots(condition)?.widths.len();
                let condition = self.read(condition, conditions)?;
                let (if_true, if_false) = (self.read(if_true, size)?, self.read(if_false, size)?);
                self.steps.extend((0..size as Slot).map(|at| Step::Select {
                    to: first + at,
                    condition: condition + at % conditions as Slot,
                    if_true: if_true + at,
                    if_false: if_false + at,
                }));
            }
            (Op::All | Op::Any, &[vector]) => {
                let count = self.slots(vector)?.widths.len();
                let (from, op) = (
                    self.read(vector, count)?,
                    if op == Op::All { Arithmetic::And } else { Arithmetic::Or },
                );
                self.copy_slots(first, from, 1);
                let rest = (from..).take(count).skip(1);
                self.steps.extend(rest.map(|right| Step::Compute {
                    to: first,
                    op,
                    left: first,
                    right,
                    bits: 1,
                    result_bits: 1,
                }));
            }
            (Op::ArrayLength, &[buffer, 0]) => {
                self.slots(buffer)?;
                self.steps.push(Step::BufferLength { to: first });
            }
            (Op::ExtInst, &[set, number, left, right]) if Some(set) == self.glsl => {
                self.compute(&to, Arithmetic::extended(number)?, left, right)?;
            }
            (Op::SampledImage, &[image, sampler]) => {
                self.compute(&to, Arithmetic::Sample, image, sampler)?
            }
            (Op::ImageSampleExplicitLod, &[both, ..]) => {
                let from = self.read(both, 1)?;
                self.steps.extend(to.each().map(|(to, _)| Step::Copy { to, from }));
            }
            (Op::Variable, [_, initializer @ ..]) => {
                let storage = self.layout.reserve(self.layout.pointee(ty)?)?;
                let size = storage.widths.len();
                self.layout.fix(first, storage.first.into());
                self.steps.push(Step::Forget { first: storage.first, count: size as u16 });
                initializer.iter().try_for_each(|&value| self.store(first, value, size))?;
            }
            (Op::AccessChain | Op::InBoundsAccessChain, &[base, ref indices @ ..]) => {
                self.access_chain(first, base, indices)?;
            }
            (Op::CompositeConstruct | Op::CompositeExtract | Op::CompositeInsert, _) => {
                self.composite(op, &to, operands)?;
            }
            (_, &[operand]) => self.compute(&to, Arithmetic::unary(op)?, operand, operand)?,
            (_, &[left, right]) => match Arithmetic::binary(op)? {
                (op, false) => self.compute(&to, op, left, right)?,
                (op, true) => self.compute(&to, op, right, left)?,
            },
            _ => return None,
        }
        Some(())
    }

    fn compute(&mut self, to: &Slots, op: Arithmetic, left: u32, right: u32) -> Option<()> {
        let (size, bits) = (to.widths.len(), self.slots(left)?.widths[0]);
        let (left, right) = (self.read(left, size)?, self.read(right, size)?);
        self.steps.extend(to.each().zip(0..).map(|((to, result_bits), at)| Step::Compute {
            to,
            op,
            left: left + at,
            right: right + at,
            bits,
            result_bits,
        }));
        Some(())
    }

    /// A chain of constants takes no step, which lets the search see what each access touches.
    fn access_chain(&mut self, to: Slot, base: u32, indices: &[u32]) -> Option<()> {
        let mut ty = self.layout.pointee(self.layout.value(base)?.ty)?;
        let (known, mut base) = (self.layout.constant(base), self.read(base, 1)?);
        let is_in_buffer = self.layout.buffer_pointers.contains(&base);
        let mut offset = 0_u64;
        for &index in indices {
            let constant = self.layout.constant(index);
            let (element, count) = match *self.layout.shape(ty)? {
                Shape::Repeated { element, count } => (element, count),
                Shape::Words { element } => {
                    self.buffer_words =
                        self.buffer_words.max(constant.map_or(0, |at| at.saturating_add(1)));
                    (element, u32::MAX)
                }
                _ => {
                    let (member, ahead) = self.layout.part(ty, constant?)?;
                    (ty, offset) = (member, offset + ahead as u64);
                    continue;
                }
            };
            let stride = self.layout.widths(element)?.len() as u16;
            match constant.filter(|&at| at < count.into()) {
                Some(at) => offset += at * u64::from(stride),
                None => {
                    let index = self.read(index, 1)?;
                    self.steps.push(Step::Index { to, base, index, stride, count });
                    base = to;
                }
            }
            ty = element;
        }
        match known.filter(|_| base != to) {
            Some(address) => {
                self.layout.fix(to, address.saturating_add(offset));
                self.layout.buffer_pointers.extend(is_in_buffer.then_some(to));
            }
            None => {
                let right = self.layout.literal(offset);
                self.steps.push(Step::Compute {
                    to,
                    op: Arithmetic::Add,
                    left: base,
                    right,
                    bits: 64,
                    result_bits: 64,
                });
            }
        }
        Some(())
    }

    fn composite(&mut self, op: Op, to: &Slots, operands: &[u32]) -> Option<()> {
        let size = to.widths.len();
        match (op, operands) {
            (Op::CompositeExtract, &[whole, ref path @ ..]) => {
                let (ahead, _) = self.part(whole, path).filter(|&(_, own)| own == size)?;
                let from = self.read(whole, self.slots(whole)?.widths.len())?;
                self.copy_slots(to.first, from + ahead, size);
            }
            (Op::CompositeInsert, &[value, whole, ref path @ ..]) => {
                let (ahead, size) = self.part(whole, path)?;
                self.copy(to, whole)?;
                let from = self.read(value, size)?;
                self.copy_slots(to.first + ahead, from, size);
            }
            (Op::CompositeConstruct, parts) => {
                let mut filled = 0;
                for &part in parts {
                    let own =
                        Some(self.slots(part)?.widths.len()).filter(|own| filled + own <= size)?;
                    let from = self.read(part, own)?;
                    self.copy_slots(to.first + filled as Slot, from, own);
                    filled += own;
                }
                (filled == size).then_some(())?;
            }
            _ => return None,
        }
        Some(())
    }

    /// How many slots of the value `whole` lie ahead of the part at `path`, and how many it has.
    fn part(&self, whole: u32, path: &[u32]) -> Option<(Slot, usize)> {
        let (mut ty, mut at) = (self.layout.value(whole)?.ty, 0);
        for &index in path {
            let (part, ahead) = self.layout.part(ty, index.into())?;
            (ty, at) = (part, at + ahead);
        }
        Some((at as Slot, self.layout.widths(ty)?.len()))
    }
}
