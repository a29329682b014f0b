//! Gives a module's constants, variables and values their places in the machine's memory.
//!
//! An id that the machine cannot hold gets no place, so nothing that uses it can be compiled.

use rspirv::spirv::{Decoration, Op, StorageClass};
use rustc_hash::{FxHashMap, FxHashSet};

use super::machine::{BUFFER_ADDRESS, JUNK, Place};

const MAX_TYPE_WORDS: usize = 1 << 12;
const MAX_MEMORY_WORDS: usize = 1 << 24;

#[derive(Clone, Debug)]
pub(super) enum Shape {
    /// A 32-bit integer or a boolean.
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

#[derive(Clone, Copy, Debug)]
pub(super) struct Value {
    pub(super) place: Place,
    pub(super) ty: u32,
    pub(super) is_constant: bool,
}

#[derive(Default)]
pub(super) struct Layout {
    pub(super) image: Vec<u32>,
    pub(super) buffers: usize,
    /// With the width in words, which is 0 for the buffer's types.
    types: FxHashMap<u32, (Shape, usize)>,
    values: FxHashMap<u32, Value>,
    /// Types with a stride or an offset that a plain array of words does not have.
    padded: FxHashSet<u32>,
}

impl Layout {
    pub(super) fn shape(&self, ty: u32) -> Option<&Shape> {
        self.types.get(&ty).map(|(shape, _)| shape)
    }

    /// The width of a type that a value can have.
    pub(super) fn words(&self, ty: u32) -> Option<usize> {
        self.types.get(&ty).map(|&(_, words)| words).filter(|&words| words > 0)
    }

    pub(super) fn value(&self, id: u32) -> Option<Value> {
        self.values.get(&id).copied()
    }

    pub(super) fn constant(&self, id: u32) -> Option<u32> {
        let value = self.value(id).filter(|value| value.is_constant && value.place.words == 1)?;
        Some(self.image[value.place.at])
    }

    pub(super) fn pointee(&self, ty: u32) -> Option<u32> {
        match self.shape(ty)? {
            Shape::Pointer { pointee } => Some(*pointee),
            _ => None,
        }
    }

    /// The type of a composite's part, and the words ahead of it.
    pub(super) fn part(&self, ty: u32, index: u32) -> Option<(u32, usize)> {
        match *self.shape(ty)? {
            Shape::Repeated { element, count } if index < count => {
                Some((element, index as usize * self.words(element)?))
            }
            Shape::Struct { ref members } => {
                let ahead = members.get(..index as usize)?.iter().map(|&member| self.words(member));
                Some((*members.get(index as usize)?, ahead.sum::<Option<usize>>()?))
            }
            Shape::Wrapper { member } if index == 0 => Some((member, 0)),
            _ => None,
        }
    }

    /// Reserves memory for something of type `ty`.
    pub(super) fn reserve(&mut self, ty: u32) -> Option<Place> {
        let place = Place { at: self.image.len(), words: self.words(ty)? };
        (place.at < MAX_MEMORY_WORDS).then(|| {
            self.image.resize(place.at + place.words, JUNK);
            place
        })
    }

    /// Gives `id` a place that holds junk.
    pub(super) fn define(&mut self, ty: u32, id: u32) -> Option<Place> {
        let place = self.reserve(ty)?;
        self.values.insert(id, Value { place, ty, is_constant: false });
        Some(place)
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
                let ty = self.measure(id, op, operands)?;
                self.types.entry(id).or_insert(ty);
            }
            (Op::Undef, &[ty, id]) if self.pointee(ty).is_none() => drop(self.define(ty, id)?),
            (Op::Variable, &[ty, id, class, ref initializer @ ..]) => {
                self.global_variable(ty, id, class, initializer.first().copied())?;
            }
            (_, &[ty, id, ref operands @ ..]) => {
                let words = self.constant_words(op, ty, operands)?;
                self.define_constant(ty, id, &words)?;
            }
            _ => {}
        }
        Some(())
    }

    fn measure(&self, id: u32, op: Op, operands: &[u32]) -> Option<(Shape, usize)> {
        let repeated = |element, count: u32| {
            Some((Shape::Repeated { element, count }, self.words(element)? * count as usize))
        };
        let is_packed = !self.padded.contains(&id);
        let is_buffer = |ty| self.types.get(&ty).is_some_and(|&(_, words)| words == 0);
        let (shape, words) = match (op, operands) {
            (Op::TypeBool, []) | (Op::TypeInt, [32, _]) => (Shape::Scalar, 1),
            (Op::TypePointer, &[_, pointee]) => (Shape::Pointer { pointee }, 1),
            (Op::TypeVector, &[element, count]) => repeated(element, count)?,
            (Op::TypeArray, &[element, count]) => repeated(element, self.constant(count)?)?,
            (Op::TypeRuntimeArray, &[element]) if is_packed => {
                let is_scalar = matches!(self.shape(element)?, Shape::Scalar);
                return is_scalar.then_some((Shape::Words { element }, 0));
            }
            (Op::TypeStruct, &[member]) if is_packed && is_buffer(member) => {
                return Some((Shape::Wrapper { member }, 0));
            }
            (Op::TypeStruct, members) => {
                let words = members.iter().map(|&member| self.words(member));
                (Shape::Struct { members: members.to_vec() }, words.sum::<Option<usize>>()?)
            }
            _ => return None,
        };
        (1..=MAX_TYPE_WORDS).contains(&words).then_some((shape, words))
    }

    fn constant_words(&self, op: Op, ty: u32, operands: &[u32]) -> Option<Vec<u32>> {
        match (op, operands) {
            (Op::ConstantTrue, []) => Some(vec![1]),
            (Op::ConstantFalse, []) => Some(vec![0]),
            (Op::Constant, &[word]) => Some(vec![word]),
            (Op::ConstantNull, []) if self.pointee(ty).is_none() => Some(vec![0; self.words(ty)?]),
            (Op::ConstantComposite, parts) => {
                let mut words = Vec::new();
                for &part in parts {
                    words.extend(self.initial_words(part)?);
                    (words.len() <= MAX_TYPE_WORDS).then_some(())?;
                }
                Some(words)
            }
            _ => None,
        }
    }

    fn initial_words(&self, id: u32) -> Option<&[u32]> {
        let Place { at, words } = self.value(id)?.place;
        Some(&self.image[at..at + words])
    }

    fn define_constant(&mut self, ty: u32, id: u32, words: &[u32]) -> Option<()> {
        let place = self.reserve(ty).filter(|place| place.words == words.len())?;
        self.image[place.at..].copy_from_slice(words);
        self.values.insert(id, Value { place, ty, is_constant: true });
        Some(())
    }

    fn global_variable(&mut self, ty: u32, id: u32, class: u32, first: Option<u32>) -> Option<()> {
        let pointee = self.pointee(ty)?;
        let address = match StorageClass::from_u32(class)? {
            StorageClass::StorageBuffer | StorageClass::Uniform => {
                self.buffers += 1;
                matches!(self.shape(pointee)?, Shape::Wrapper { .. }).then_some(BUFFER_ADDRESS)?
            }
            StorageClass::Private => {
                let storage = self.reserve(pointee)?;
                if let Some(initializer) = first {
                    let words = self.initial_words(initializer)?.to_vec();
                    (words.len() == storage.words).then_some(())?;
                    self.image[storage.at..].copy_from_slice(&words);
                }
                storage.at as u32
            }
            _ => return None,
        };
        self.define_constant(ty, id, &[address])
    }
}
