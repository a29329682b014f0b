//! Names each scalar of an input or an output by its location or built-in, however a module groups them.

use rspirv::spirv::{BuiltIn, Decoration, ExecutionModel, StorageClass};

use super::code::Code;
use super::types::Shape;
use crate::interpret::resource::{Varying, VaryingName};
use crate::interpret::value::Kind;

/// The next scalar's name, as decorations and the scalars ahead of it have left it.
#[derive(Clone, Copy, Default)]
struct Cursor {
    built_in: Option<BuiltIn>,
    location: Option<u32>,
    index: u8,
    component: u32,
    vertex: Option<u8>,
    is_flat: bool,
}

impl Code<'_> {
    pub(super) fn varyings(
        &mut self,
        id: u32,
        class: StorageClass,
        ty: u32,
    ) -> Option<Vec<Varying>> {
        let mut varyings = Vec::with_capacity(self.size(ty)?);
        let is_fragment_input =
            (self.launch.stage, class) == (ExecutionModel::Fragment, StorageClass::Input);
        let mut cursor = Cursor { is_flat: !is_fragment_input, ..Cursor::default() };
        self.decorate(&mut cursor, id, None)?;
        match self.types.repeated(ty).filter(|_| self.is_per_vertex(id, class, ty, cursor)) {
            Some((element, count)) => {
                for vertex in 0..count? {
                    let vertex = Some(vertex.try_into().ok()?);
                    self.add_varyings(
                        element,
                        &mut Cursor { vertex, is_flat: true, ..cursor },
                        &mut varyings,
                    )?;
                }
            }
            None => self.add_varyings(ty, &mut cursor, &mut varyings)?,
        }
        Some(varyings)
    }

    /// Whether its outermost array has an element for each vertex.
    fn is_per_vertex(&self, id: u32, class: StorageClass, ty: u32, cursor: Cursor) -> bool {
        let has = |decoration| {
            let first_member = self.types.get(ty).map_or((0, None), |it| (it.innermost, Some(0)));
            [(id, None), first_member]
                .iter()
                .any(|&it| self.decorations.of_target(it, decoration).is_some())
        };
        let sees_vertices = match self.launch.stage {
            ExecutionModel::TessellationControl => true,
            ExecutionModel::TessellationEvaluation | ExecutionModel::Geometry => {
                class == StorageClass::Input
            }
            _ => has(Decoration::PerVertexKHR),
        };
        let is_of_vertex = |built_in| {
            use BuiltIn::*;
            matches!(built_in, Position | PointSize | ClipDistance | CullDistance)
        };
        sees_vertices && !has(Decoration::Patch) && cursor.built_in.is_none_or(is_of_vertex)
    }

    fn decorate(&self, cursor: &mut Cursor, id: u32, member: Option<u32>) -> Option<()> {
        let get = |decoration| self.decorations.of_target((id, member), decoration);
        if let Some(built_in) = get(Decoration::BuiltIn) {
            cursor.built_in = Some(BuiltIn::from_u32(built_in)?);
        }
        cursor.location = get(Decoration::Location).or(cursor.location);
        cursor.index = get(Decoration::Index).map_or(cursor.index, |index| index as u8);
        cursor.component = get(Decoration::Component).unwrap_or(0);
        cursor.is_flat |= get(Decoration::Flat).is_some();
        Some(())
    }

    fn add_varyings(
        &self,
        ty: u32,
        cursor: &mut Cursor,
        varyings: &mut Vec<Varying>,
    ) -> Option<()> {
        match self.types.shape(ty)? {
            Shape::Struct(members) if !members.is_empty() => {
                for (index, &(member, _)) in (0..).zip(members) {
                    let mut own = *cursor;
                    self.decorate(&mut own, ty, Some(index))?;
                    self.add_varyings(member, &mut own, varyings)?;
                    cursor.location = own.location;
                }
            }
            Shape::Matrix { .. } | Shape::Array { .. } => {
                let (element, count) = self.types.repeated(ty)?;
                for _ in 0..count? {
                    self.add_varyings(element, cursor, varyings)?;
                }
            }
            _ => self.add_vector(ty, cursor, varyings)?,
        }
        Some(())
    }

    /// A scalar or a vector starts a location. A built-in's scalars are only counted.
    fn add_vector(&self, ty: u32, cursor: &mut Cursor, varyings: &mut Vec<Varying>) -> Option<()> {
        let ty = self.types.get(ty)?;
        let (scalar, count) = (ty.scalar, ty.scalars as u32);
        let width = if scalar.bits == 64 && cursor.built_in.is_none() { 2 } else { 1 };
        for at in 0..count {
            let component = cursor.component.checked_add(at * width)?;
            let (name, component) = match cursor.built_in {
                Some(built_in) => (VaryingName::BuiltIn(built_in), component),
                None => {
                    let location = cursor.location?.checked_add(component / 4)?.try_into().ok()?;
                    (VaryingName::Location(location, cursor.index), component % 4)
                }
            };
            varyings.push(Varying {
                name,
                vertex: cursor.vertex,
                component: component.try_into().ok()?,
                bits: scalar.bits,
                is_interpolated: scalar.kind == Kind::Float
                    && !cursor.is_flat
                    && cursor.built_in.is_none(),
            });
        }
        match cursor.built_in {
            Some(_) => cursor.component += count,
            None => cursor.location = Some(cursor.location? + (count * width).div_ceil(4)),
        }
        Some(())
    }
}
