//! Gives a module's constants, variables and values their slots.
//!
//! An id that the machine cannot hold gets none, so nothing that uses it can be compiled.

use std::rc::Rc;

use rspirv::spirv::{Decoration, Op, StorageClass};
use rustc_hash::{FxHashMap, FxHashSet};

use super::arithmetic::low_bits;
use super::program::Slot;
use super::run::{JUNK, UNWRITTEN};

const MAX_TYPE_SLOTS: usize = 1 << 12;
const MAX_SLOTS: usize = 1 << 24;

#[derive(Clone, Debug)]
pub(super) enum Shape {
    /// An integer, a boolean, the bits of a float, or the place of an image or sampler.
    Scalar,
    Pointer {
        pointee: u32,
    },
    /// A vector or an array.
    Repeated {
        element: u32,
        count: u32,
    },
    Struct {
        members: Vec<u32>,
    },
    /// The runtime array of words that is the buffer.
    Words {
        element: u32,
    },
    /// A struct whose only member is `Words`, or another such struct.
    Wrapper {
        member: u32,
    },
}

/// Slots in a row, with the width of each.
#[derive(Clone, Debug)]
pub(super) struct Slots {
    pub(super) first: Slot,
    pub(super) widths: Rc<[u8]>,
}

impl Slots {
    pub(super) fn each(&self) -> impl Iterator<Item = (Slot, u8)> + use<> {
        let Self { first, widths } = self.clone();
        (0..widths.len()).map(move |at| (first + at as Slot, widths[at]))
    }
}

#[derive(Clone, Debug)]
pub(super) struct Value {
    pub(super) slots: Slots,
    pub(super) ty: u32,
    pub(super) is_undefined: bool,
}

#[derive(Default)]
pub(super) struct Layout {
    pub(super) image: Vec<u64>,
    pub(super) is_constant: Vec<bool>,
    pub(super) privates: Vec<Slot>,
    /// The constants that point into the buffer, counted from its start until its place is known.
    pub(super) buffer_pointers: FxHashSet<Slot>,
    pub(super) buffers: usize,
    /// With the width of each scalar. The buffer's types have none.
    types: FxHashMap<u32, (Shape, Rc<[u8]>)>,
    values: FxHashMap<u32, Value>,
    /// Types with a stride or an offset that a plain array of words does not have.
    padded: FxHashSet<u32>,
}

impl Layout {
    pub(super) fn shape(&self, ty: u32) -> Option<&Shape> {
        self.types.get(&ty).map(|(shape, _)| shape)
    }

    /// Of a type that a value can have.
    pub(super) fn widths(&self, ty: u32) -> Option<&Rc<[u8]>> {
        self.types.get(&ty).map(|(_, widths)| widths).filter(|widths| !widths.is_empty())
    }

    pub(super) fn value(&self, id: u32) -> Option<&Value> {
        self.values.get(&id)
    }

    pub(super) fn constant(&self, id: u32) -> Option<u64> {
        let slots = &self.value(id).filter(|value| !value.is_undefined)?.slots;
        let at = slots.first as usize;
        (self.is_constant[at] && slots.widths.len() == 1).then(|| self.image[at])
    }

    pub(super) fn pointee(&self, ty: u32) -> Option<u32> {
        match self.shape(ty)? {
            Shape::Pointer { pointee } => Some(*pointee),
            _ => None,
        }
    }

    /// The type of a composite's part, and the slots ahead of it.
    pub(super) fn part(&self, ty: u32, index: u64) -> Option<(u32, usize)> {
        let size = |ty| Some(self.widths(ty)?.len());
        match *self.shape(ty)? {
            Shape::Repeated { element, count } if index < count.into() => {
                Some((element, index as usize * size(element)?))
            }
            Shape::Struct { ref members } => {
                let ahead = members.get(..index as usize)?.iter().map(|&member| size(member));
                Some((*members.get(index as usize)?, ahead.sum::<Option<usize>>()?))
            }
            Shape::Wrapper { member } if index == 0 => Some((member, 0)),
            _ => None,
        }
    }

    pub(super) fn reserve(&mut self, ty: u32) -> Option<Slots> {
        let widths = Rc::clone(self.widths(ty).filter(|_| self.image.len() < MAX_SLOTS)?);
        let first = self.image.len() as Slot;
        self.image.resize(self.image.len() + widths.len(), 0);
        self.is_constant.resize(self.image.len(), false);
        Some(Slots { first, widths })
    }

    pub(super) fn define(&mut self, ty: u32, id: u32, is_undefined: bool) -> Option<Slots> {
        let slots = self.reserve(ty).filter(|_| !is_undefined || self.pointee(ty).is_none())?;
        self.values.insert(id, Value { slots: slots.clone(), ty, is_undefined });
        Some(slots)
    }

    pub(super) fn fix(&mut self, slot: Slot, value: u64) {
        (self.image[slot as usize], self.is_constant[slot as usize]) = (value, true);
    }

    /// A new slot that always holds this value.
    pub(super) fn literal(&mut self, value: u64) -> Slot {
        self.image.push(value);
        self.is_constant.push(true);
        self.image.len() as Slot - 1
    }

    /// Takes note of an instruction outside any function, if it declares something known.
    pub(super) fn declare(&mut self, op: Op, operands: &[u32]) -> Option<()> {
        const ARRAY_STRIDE: u32 = Decoration::ArrayStride as u32;
        const OFFSET: u32 = Decoration::Offset as u32;
        match (op, operands) {
            (Op::Decorate, &[ty, ARRAY_STRIDE, bytes]) if bytes != 4 => {
                self.padded.insert(ty);
            }
            (Op::MemberDecorate, &[ty, _, OFFSET, bytes]) if bytes != 0 => {
                self.padded.insert(ty);
            }
            (_, &[id, ref operands @ ..]) if op.is_type() => {
                let (shape, widths) = self.measure(id, op, operands)?;
                self.types.entry(id).or_insert((shape, widths.into()));
            }
            (Op::Undef, &[ty, id]) => drop(self.define(ty, id, true)?),
            (Op::Variable, &[ty, id, class, ref initializer @ ..]) => {
                self.global_variable(ty, id, class, initializer.first().copied())?;
            }
            (_, &[ty, id, ref operands @ ..]) => {
                let scalars = self.scalars(op, ty, operands)?;
                (scalars.len() == self.widths(ty)?.len()).then_some(())?;
                for ((slot, bits), scalar) in self.define(ty, id, false)?.each().zip(scalars) {
                    self.fix(slot, low_bits(scalar, bits));
                }
            }
            _ => {}
        }
        Some(())
    }

    fn measure(&self, id: u32, op: Op, operands: &[u32]) -> Option<(Shape, Vec<u8>)> {
        let repeated = |element, count: u64| {
            let widths = self.widths(element).filter(|_| count <= MAX_TYPE_SLOTS as u64)?;
            Some((Shape::Repeated { element, count: count as u32 }, widths.repeat(count as usize)))
        };
        let is_packed = !self.padded.contains(&id);
        let is_buffer = |ty| self.types.get(&ty).is_some_and(|(_, widths)| widths.is_empty());
        let (shape, widths) = match (op, operands) {
            (Op::TypeBool, []) => (Shape::Scalar, vec![1]),
            (Op::TypeInt, &[bits @ (8 | 16 | 32 | 64), _]) | (Op::TypeFloat, &[bits @ 32]) => {
                (Shape::Scalar, vec![bits as u8])
            }
            (Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage, _) => {
                (Shape::Scalar, vec![32])
            }
            (Op::TypePointer, &[_, pointee]) => (Shape::Pointer { pointee }, vec![64]),
            (Op::TypeVector, &[element, count]) => repeated(element, count.into())?,
            (Op::TypeArray, &[element, count]) => repeated(element, self.constant(count)?)?,
            (Op::TypeRuntimeArray, &[element]) if is_packed => {
                return (**self.widths(element)? == [32])
                    .then_some((Shape::Words { element }, Vec::new()));
            }
            (Op::TypeStruct, &[member]) if is_packed && is_buffer(member) => {
                return Some((Shape::Wrapper { member }, Vec::new()));
            }
            (Op::TypeStruct, members) => {
                let mut widths = Vec::new();
                for &member in members {
                    widths.extend_from_slice(
                        self.widths(member).filter(|_| widths.len() <= MAX_TYPE_SLOTS)?,
                    );
                }
                (Shape::Struct { members: members.to_vec() }, widths)
            }
            _ => return None,
        };
        (1..=MAX_TYPE_SLOTS).contains(&widths.len()).then_some((shape, widths))
    }

    fn scalars(&self, op: Op, ty: u32, operands: &[u32]) -> Option<Vec<u64>> {
        match (op, operands) {
            (Op::ConstantTrue, []) => Some(vec![1]),
            (Op::ConstantFalse, []) => Some(vec![0]),
            (Op::Constant, &[word]) => Some(vec![word.into()]),
            (Op::Constant, &[low, high]) => Some(vec![u64::from(high) << 32 | u64::from(low)]),
            (Op::ConstantNull, []) if self.pointee(ty).is_none() => {
                Some(vec![0; self.widths(ty)?.len()])
            }
            (Op::ConstantComposite, parts) => {
                let mut scalars = Vec::new();
                for &part in parts {
                    scalars.extend(self.initial(part).filter(|_| scalars.len() <= MAX_TYPE_SLOTS)?);
                }
                Some(scalars)
            }
            _ => None,
        }
    }

    fn initial(&self, id: u32) -> Option<Vec<u64>> {
        let Value { slots, is_undefined, .. } = self.value(id)?;
        let scalar = |(slot, bits)| {
            if *is_undefined { low_bits(JUNK[2], bits) } else { self.image[slot as usize] }
        };
        Some(slots.each().map(scalar).collect())
    }

    fn global_variable(&mut self, ty: u32, id: u32, class: u32, first: Option<u32>) -> Option<()> {
        let pointee = self.pointee(ty)?;
        let class = StorageClass::from_u32(class)?;
        if let StorageClass::StorageBuffer | StorageClass::Uniform = class {
            self.buffers += 1;
            matches!(self.shape(pointee)?, Shape::Wrapper { .. }).then_some(())?;
            let pointer = self.define(ty, id, false)?.first;
            self.buffer_pointers.insert(pointer);
            self.fix(pointer, 0);
            return Some(());
        }
        let storage = self.reserve(pointee)?;
        let size = storage.widths.len();
        let scalars = match (class, first) {
            (StorageClass::Private, Some(initializer)) => self.initial(initializer)?,
            (StorageClass::Private, None) => vec![UNWRITTEN; size],
            (StorageClass::UniformConstant, _) => (0..size as u64).collect(),
            _ => return None,
        };
        (scalars.len() == size).then_some(())?;
        self.image[storage.first as usize..].copy_from_slice(&scalars);
        self.privates.extend(storage.each().map(|(slot, _)| slot));
        let pointer = self.define(ty, id, false)?.first;
        self.fix(pointer, storage.first.into());
        Some(())
    }
}
