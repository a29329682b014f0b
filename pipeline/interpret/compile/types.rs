//! The types that the machine can hold. Nothing that uses another can be compiled.

use rspirv::spirv::{Dim, ImageFormat, Op, StorageClass};
use rustc_hash::FxHashMap;

use crate::interpret::resource::Image;
use crate::interpret::value::{Kind, Scalar};

/// Walks over a type recurse.
const MAX_DEPTH: u8 = 32;

#[derive(Clone, Debug)]
pub(super) enum Shape {
    Scalar,
    Pointer {
        class: StorageClass,
        pointee: u32,
    },
    Vector {
        element: u32,
        count: u32,
    },
    Matrix {
        column: u32,
        count: u32,
    },
    /// A runtime array has no count.
    Array {
        element: u32,
        count: Option<u32>,
    },
    /// Each member's type, with the scalars ahead of it.
    Struct(Vec<(u32, u64)>),
    Image {
        image: Image,
        is_depth: bool,
        has_sampler: bool,
    },
    Sampler,
}

pub(super) struct Type {
    pub(super) shape: Shape,
    /// Saturates, as for a runtime array. An empty struct counts as one.
    pub(super) scalars: u64,
    /// Its first.
    pub(super) scalar: Scalar,
    /// The type below all its arrays.
    pub(super) innermost: u32,
    depth: u8,
}

#[derive(Default)]
pub(super) struct Types(FxHashMap<u32, Type>);

impl Types {
    pub(super) fn get(&self, ty: u32) -> Option<&Type> {
        self.0.get(&ty)
    }

    pub(super) fn shape(&self, ty: u32) -> Option<&Shape> {
        Some(&self.get(ty)?.shape)
    }

    pub(super) fn pointer(&self, ty: u32) -> Option<(StorageClass, u32)> {
        match *self.shape(ty)? {
            Shape::Pointer { class, pointee } => Some((class, pointee)),
            _ => None,
        }
    }

    /// The type of the parts of a vector, a matrix or an array, and how many it has.
    pub(super) fn repeated(&self, ty: u32) -> Option<(u32, Option<u32>)> {
        match *self.shape(ty)? {
            Shape::Vector { element, count } | Shape::Matrix { column: element, count } => {
                Some((element, Some(count)))
            }
            Shape::Array { element, count } => Some((element, count)),
            _ => None,
        }
    }

    /// The type of a composite's part, and the scalars ahead of it.
    pub(super) fn part(&self, ty: u32, index: u32) -> Option<(u32, u64)> {
        if let Shape::Struct(members) = self.shape(ty)? {
            return members.get(index as usize).copied();
        }
        let (element, _) = self.repeated(ty).filter(|&(_, count)| Some(index) < count)?;
        Some((element, self.get(element)?.scalars.checked_mul(index.into())?))
    }

    /// `length` is the value of an array's second operand, if that is a constant.
    pub(super) fn declare(&mut self, op: Op, operands: &[u32], length: Option<u64>) -> Option<()> {
        let (&id, operands) = operands.split_first()?;
        let single = |shape, kind, bits| Type {
            shape,
            scalars: 1,
            scalar: Scalar { kind, bits },
            innermost: id,
            depth: 0,
        };
        let repeated = |shape, element, count: Option<u32>| {
            let part = self.get(element).filter(|_| count != Some(0))?;
            let scalars = part.scalars.saturating_mul(count.map_or(u64::MAX, u64::from));
            let innermost =
                if op == Op::TypeVector || op == Op::TypeMatrix { id } else { part.innermost };
            Some(Type { shape, scalars, scalar: part.scalar, innermost, depth: part.depth + 1 })
        };
        let ty = match (op, operands) {
            (Op::TypeBool, []) => single(Shape::Scalar, Kind::Boolean, 1),
            (Op::TypeInt, &[bits @ (8 | 16 | 32 | 64), 0]) => {
                single(Shape::Scalar, Kind::Unsigned, bits as u8)
            }
            (Op::TypeInt, &[bits @ (8 | 16 | 32 | 64), _]) => {
                single(Shape::Scalar, Kind::Signed, bits as u8)
            }
            (Op::TypeFloat, &[bits @ (16 | 32 | 64)]) => {
                single(Shape::Scalar, Kind::Float, bits as u8)
            }
            // A forward pointer has no pointee until its declaration follows.
            (Op::TypePointer | Op::TypeForwardPointer, &[class, ref pointee @ ..]) => {
                let (class, pointee) =
                    (StorageClass::from_u32(class)?, pointee.first().copied().unwrap_or(0));
                single(Shape::Pointer { class, pointee }, Kind::Pointer, 64)
            }
            (Op::TypeSampler, []) => single(Shape::Sampler, Kind::Handle, 64),
            (Op::TypeImage, &[_, dim, depth, arrayed, multisampled, sampled, format, ..]) => {
                let image = Image {
                    dim: Dim::from_u32(dim)?,
                    is_arrayed: arrayed == 1,
                    is_multisampled: multisampled == 1,
                    format: ImageFormat::from_u32(format).filter(|_| sampled == 2),
                };
                single(
                    Shape::Image { image, is_depth: depth == 1, has_sampler: false },
                    Kind::Handle,
                    64,
                )
            }
            (Op::TypeSampledImage, &[image]) => {
                let &Shape::Image { image, is_depth, .. } = self.shape(image)? else { return None };
                single(Shape::Image { image, is_depth, has_sampler: true }, Kind::Handle, 64)
            }
            (Op::TypeVector, &[element, count @ 1..=16])
                if matches!(self.shape(element)?, Shape::Scalar) =>
            {
                repeated(Shape::Vector { element, count }, element, Some(count))?
            }
            (Op::TypeMatrix, &[column, count @ 1..=4])
                if matches!(self.shape(column)?, Shape::Vector { .. }) =>
            {
                repeated(Shape::Matrix { column, count }, column, Some(count))?
            }
            (Op::TypeArray, &[element, _]) => {
                let count = Some(u32::try_from(length?).ok()?);
                repeated(Shape::Array { element, count }, element, count)?
            }
            (Op::TypeRuntimeArray, &[element]) => {
                repeated(Shape::Array { element, count: None }, element, None)?
            }
            (Op::TypeStruct, members) => self.structure(id, members)?,
            _ => return None,
        };
        // A second definition could make a type a part of itself.
        let is_new = self.get(id).is_none() || op == Op::TypePointer && self.pointer(id).is_some();
        (is_new && ty.depth <= MAX_DEPTH).then(|| drop(self.0.insert(id, ty)))
    }

    fn structure(&self, id: u32, members: &[u32]) -> Option<Type> {
        let (mut parts, mut scalars, mut depth) = (Vec::new(), 0_u64, 0);
        for &member in members {
            let part = self.get(member)?;
            parts.push((member, scalars));
            (scalars, depth) = (scalars.saturating_add(part.scalars), depth.max(part.depth + 1));
        }
        let scalar =
            members.first().and_then(|&it| self.get(it)).map_or(Scalar::WORD, |it| it.scalar);
        Some(Type {
            shape: Shape::Struct(parts),
            scalars: scalars.max(1),
            scalar,
            innermost: id,
            depth,
        })
    }
}
