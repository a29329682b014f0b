//! Variables, pointers, loads and stores.

use rspirv::spirv::{Decoration, Op, StorageClass};

use super::code::{Code, Operation};
use super::layout::Pointee;
use super::types::Shape;
use crate::interpret::Arithmetic;
use crate::interpret::program::{Order, Question, Slot, Space, Step};

/// How many elements a pointer may be moved by, where no type says.
const MAX_UNBOUNDED_INDEX: u32 = 1 << 24;

impl Code<'_> {
    pub(super) fn pointer(&self, id: u32) -> Option<(Slot, Pointee)> {
        let value = self.values.get(&id)?;
        let (class, ty) = self.types.pointer(value.ty)?;
        Some((value.slots[0], Pointee { ty, class, matrix: value.matrix }))
    }

    pub(super) fn memory(&mut self, it: Operation) -> Option<Vec<Slot>> {
        match (it.op, it.operands) {
            (Op::Load, &[pointer, ..]) => {
                let (pointer, pointee) = self.pointer(pointer)?;
                return self.load(pointer, pointee, Order::Plain);
            }
            (Op::Store, &[pointer, value, ..]) => {
                let (pointer, pointee) = self.pointer(pointer)?;
                self.store(pointer, pointee, &self.value(value)?.slots, Order::Plain)?;
            }
            (Op::CopyMemory, &[to, from, ..]) => {
                let ((to, target), (from, source)) = (self.pointer(to)?, self.pointer(from)?);
                let slots = self.load(from, source, Order::Plain)?;
                self.store(to, target, &slots, Order::Plain)?;
            }
            (Op::Variable, [_, initializer @ ..]) => {
                let pointee = Pointee::in_slots(self.types.pointer(it.ty)?.1);
                let count = self.size(pointee.ty)?;
                let first = self.reserve(count).start;
                let pointer = self.literal(first.into());
                self.push(Step::Forget { first, count: count as u32 });
                if let Some(&value) = initializer.first() {
                    self.store(pointer, pointee, &self.value(value)?.slots, Order::Plain)?;
                }
                return Some(vec![pointer]);
            }
            (Op::ArrayLength, &[structure, member]) => {
                let (array, _) = self.member(self.pointer(structure)?.1, member)?;
                let (_, stride, _) = self.element(array)?;
                self.measures_arrays = true;
                return Some(vec![self.length(stride)]);
            }
            (Op::MemoryBarrier | Op::LifetimeStart | Op::LifetimeStop | Op::AssumeTrueKHR, _) => {}
            _ => return None,
        }
        Some(Vec::new())
    }

    /// Of a runtime array.
    pub(super) fn length(&mut self, stride: u64) -> Slot {
        let stride = self.literal(stride);
        self.ask(Question::Length, [stride; 2])
    }

    pub(super) fn load(
        &mut self,
        pointer: Slot,
        pointee: Pointee,
        order: Order,
    ) -> Option<Vec<Slot>> {
        let (space, mut slots) = (pointee.space(), Vec::new());
        for (scalar, offset) in self.leaves(pointee)? {
            slots.push(if pointee.class == StorageClass::UniformConstant {
                let pointer = self.moved(pointer, offset);
                self.integer_by(Arithmetic::ShiftRight, pointer, 32, 64)
            } else {
                let offset = offset.try_into().ok()?;
                self.result(|to| Step::Load { to, pointer, offset, scalar, space, order })
            });
        }
        Some(slots)
    }

    pub(super) fn store(
        &mut self,
        pointer: Slot,
        pointee: Pointee,
        slots: &[Slot],
        order: Order,
    ) -> Option<()> {
        let leaves = self.leaves(pointee).filter(|leaves| leaves.len() == slots.len())?;
        for ((scalar, offset), &from) in leaves.into_iter().zip(slots) {
            let (offset, space) = (offset.try_into().ok()?, pointee.space());
            self.push(Step::Store { pointer, offset, from, scalar, space, order });
        }
        Some(())
    }

    fn moved(&mut self, pointer: Slot, offset: u64) -> Slot {
        if offset == 0 { pointer } else { self.integer_by(Arithmetic::Add, pointer, offset, 64) }
    }

    pub(super) fn index(&mut self, base: Slot, index: Slot, stride: u64, count: Slot) -> Slot {
        let stride = self.literal(stride);
        self.result(|to| Step::Index { to, base, index, stride, count })
    }

    /// An index as 64 bits. It is signed, whatever its type says.
    fn wide_index(&mut self, id: u32) -> Option<Slot> {
        let (index, bits) = (self.single(id)?, self.value(id)?.scalar.bits);
        Some(self.compute(Arithmetic::ExtendSigned, [index; 2], bits, 64))
    }

    /// Defines its result itself, as a pointer into a matrix carries that matrix's layout. A chain of
    /// constants takes no step, which lets a skeleton's search see what each access touches.
    pub(super) fn access_chain(&mut self, it: Operation) -> Option<()> {
        let ((mut pointer, mut pointee), indices) = match (it.op, it.operands) {
            (Op::AccessChain | Op::InBoundsAccessChain, &[base, ref indices @ ..])
            | (Op::CopyObject, &[base, ref indices @ ..]) => (self.pointer(base)?, indices),
            (
                Op::PtrAccessChain | Op::InBoundsPtrAccessChain,
                &[base, element, ref indices @ ..],
            ) => ((self.neighbour(base, element)?, self.pointer(base)?.1), indices),
            _ => return None,
        };
        let mut offset = 0_u64;
        for &id in indices {
            let constant = self.constant(id).and_then(|it| u32::try_from(it).ok());
            if let Shape::Struct(_) = self.types.shape(pointee.ty)? {
                let (member, ahead) = self.member(pointee, constant?)?;
                (pointee, offset) = (member, offset.checked_add(ahead)?);
                continue;
            }
            let (element, stride, count) = self.element(pointee)?;
            let is_physical = pointee.space() == Space::Physical;
            pointee = element;
            if let Some(at) = constant.filter(|&at| at < count.unwrap_or(MAX_UNBOUNDED_INDEX)) {
                offset = offset.checked_add(stride.checked_mul(at.into())?)?;
                let reach = (u64::from(at) + 1).saturating_mul(stride).div_ceil(4);
                self.buffer_words = self.buffer_words.max(if count.is_none() { reach } else { 0 });
                continue;
            }
            let count = match count.or(is_physical.then_some(MAX_UNBOUNDED_INDEX)) {
                Some(count) => self.literal(count.into()),
                None => self.length(stride),
            };
            let is_narrow = self.value(id)?.scalar.bits < 32;
            let index = if is_narrow { self.wide_index(id)? } else { self.single(id)? };
            let base = self.moved(pointer, std::mem::take(&mut offset));
            pointer = self.index(base, index, stride, count);
        }
        let pointer = self.moved(pointer, offset);
        self.define(it.ty, it.id, &[pointer])?.matrix = pointee.matrix;
        Some(())
    }

    /// The pointer to another element of the array that `base` points into.
    fn neighbour(&mut self, base: u32, element: u32) -> Option<Slot> {
        let (pointer, pointee) = self.pointer(base).filter(|it| it.1.space() != Space::Lane)?;
        let stride = match self.is_explicit(pointee.class) {
            _ if self.constant(element) == Some(0) => return Some(pointer),
            true => self.decorations.get(self.values[&base].ty, Decoration::ArrayStride)?.into(),
            false => self.types.get(pointee.ty)?.scalars,
        };
        let index = self.wide_index(element)?;
        let distance = self.integer_by(Arithmetic::Multiply, index, stride, 64);
        Some(self.integer(Arithmetic::Add, [pointer, distance], 64))
    }
}
