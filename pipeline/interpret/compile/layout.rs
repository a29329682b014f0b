//! Where the parts of a type lie behind a pointer.

use rspirv::spirv::{Decoration, StorageClass};

use super::code::Code;
use super::types::Shape;
use crate::interpret::program::Space;
use crate::interpret::resource::Pointer;
use crate::interpret::value::Scalar;

/// What a struct's member says of the matrices in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct MatrixLayout {
    stride: u32,
    is_row_major: bool,
}

/// What a pointer points at.
#[derive(Clone, Copy)]
pub(super) struct Pointee {
    pub(super) ty: u32,
    pub(super) class: StorageClass,
    pub(super) matrix: Option<MatrixLayout>,
}

impl Pointee {
    pub(super) fn space(self) -> Space {
        match self.class {
            StorageClass::Function | StorageClass::Private => Space::Lane,
            StorageClass::PhysicalStorageBuffer => Space::Physical,
            _ => Space::Resource,
        }
    }

    /// The same type in a lane's slots.
    pub(super) fn in_slots(ty: u32) -> Self {
        Self { ty, class: StorageClass::Function, matrix: None }
    }
}

impl Code<'_> {
    /// Whether offsets count bytes, as decorations give them. Otherwise they count scalars.
    pub(super) fn is_explicit(&self, class: StorageClass) -> bool {
        use StorageClass::*;
        matches!(class, Uniform | StorageBuffer | PushConstant | PhysicalStorageBuffer)
            || class == Workgroup && self.has_explicit_workgroup
    }

    /// Whether it is an array whose elements are descriptors.
    pub(super) fn holds_descriptors(&self, whole: Pointee) -> bool {
        let is_array = matches!(self.types.shape(whole.ty), Some(Shape::Array { .. }));
        let is_block = |decoration| {
            self.types
                .get(whole.ty)
                .and_then(|it| self.decorations.get(it.innermost, decoration))
                .is_some()
        };
        is_array
            && match whole.class {
                StorageClass::UniformConstant => true,
                StorageClass::Uniform | StorageClass::StorageBuffer => {
                    is_block(Decoration::Block) || is_block(Decoration::BufferBlock)
                }
                _ => false,
            }
    }

    /// A member of a struct, and its offset.
    pub(super) fn member(&self, whole: Pointee, index: u32) -> Option<(Pointee, u64)> {
        let (ty, scalars) = self.types.part(whole.ty, index)?;
        if !self.is_explicit(whole.class) {
            return Some((Pointee { ty, ..whole }, scalars));
        }
        let decoration = |it| self.decorations.of_target((whole.ty, Some(index)), it);
        let has_matrices =
            matches!(self.types.shape(self.types.get(ty)?.innermost)?, Shape::Matrix { .. });
        let matrix = match has_matrices {
            true => Some(MatrixLayout {
                stride: decoration(Decoration::MatrixStride)?,
                is_row_major: decoration(Decoration::RowMajor).is_some(),
            }),
            false => None,
        };
        let offset = decoration(Decoration::Offset).or((index == 0).then_some(0))?;
        Some((Pointee { ty, matrix, ..whole }, offset.into()))
    }

    /// An element of a vector, a matrix or an array, with their stride and their number.
    pub(super) fn element(&self, whole: Pointee) -> Option<(Pointee, u64, Option<u32>)> {
        let (ty, count) = self.types.repeated(whole.ty)?;
        let (part, element) = (Pointee { ty, ..whole }, self.types.get(ty)?);
        if self.holds_descriptors(whole) {
            let inner = self.types.repeated(ty).map_or(Some(1), |(_, count)| count)?;
            let most = Pointer::MAX_ELEMENTS / inner;
            return Some((
                part,
                Pointer::ELEMENT_STRIDE * u64::from(inner),
                Some(count.unwrap_or(most).min(most)),
            ));
        } else if !self.is_explicit(whole.class) {
            return Some((part, element.scalars, Some(count?)));
        }
        let (bytes, plain) = (element.scalar.bytes().into(), Pointee { matrix: None, ..part });
        let (part, stride) = match (self.types.shape(whole.ty)?, whole.matrix) {
            (Shape::Array { .. }, _) => {
                (part, self.decorations.get(whole.ty, Decoration::ArrayStride)?)
            }
            (Shape::Matrix { .. }, None) => return None,
            (Shape::Matrix { .. }, Some(matrix)) if matrix.is_row_major => (part, bytes),
            // The columns of a column-major matrix, or the components of a row-major one's column.
            (_, Some(matrix)) => (plain, matrix.stride),
            (_, None) => (plain, bytes),
        };
        Some((part, stride.into(), count))
    }

    /// Each of its scalars, with its offset.
    pub(super) fn leaves(&mut self, whole: Pointee) -> Option<Vec<(Scalar, u64)>> {
        let mut leaves = Vec::with_capacity(self.size(whole.ty)?);
        self.add_leaves(whole, 0, &mut leaves)?;
        Some(leaves)
    }

    fn add_leaves(&self, whole: Pointee, at: u64, leaves: &mut Vec<(Scalar, u64)>) -> Option<()> {
        let ty = self.types.get(whole.ty)?;
        match &ty.shape {
            Shape::Struct(members) if !members.is_empty() => {
                for index in 0..members.len() as u32 {
                    let (member, offset) = self.member(whole, index)?;
                    self.add_leaves(member, at.checked_add(offset)?, leaves)?;
                }
            }
            Shape::Struct(_) if self.is_explicit(whole.class) => return None,
            Shape::Vector { .. } | Shape::Matrix { .. } | Shape::Array { .. } => {
                let (element, stride, count) = self.element(whole)?;
                for index in 0..u64::from(count?) {
                    self.add_leaves(element, at.checked_add(index.checked_mul(stride)?)?, leaves)?;
                }
            }
            _ => leaves.push((ty.scalar, at)),
        }
        Some(())
    }
}
