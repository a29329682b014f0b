//! The built-in variables. The inputs among them have to agree with each other.

use rspirv::spirv::BuiltIn;

use super::input::Input;
use super::place::{Area, Place};
use crate::interpret::program::{Launch, SUBGROUP_SIZE};
use crate::interpret::resource::{Varying, VaryingName};

const SUBGROUP: u32 = SUBGROUP_SIZE as u32;

/// Where in a draw or a dispatch the lanes of a run lie.
pub(super) struct Invocations<'a> {
    pub(super) input: &'a Input,
    pub(super) launch: Launch,
    pub(super) lanes: u32,
}

impl Invocations<'_> {
    /// A number below `count`, which is the same in all lanes.
    fn choose(&self, built_in: BuiltIn, component: u8, count: u32) -> u32 {
        let varying = Varying {
            name: VaryingName::BuiltIn(built_in),
            vertex: None,
            component,
            bits: 32,
            is_interpolated: false,
        };
        self.input.choose(Place::of(Area::Input { lane: 0, varying }), count)
    }

    /// Shaders often leave all but their first invocations idle, so half of the inputs have those.
    fn early(&self, built_in: BuiltIn, component: u8, count: u32) -> u32 {
        if self.input.seed % 4 < 2 { 0 } else { self.choose(built_in, component, count) }
    }

    fn workgroup(&self) -> [u32; 3] {
        self.launch.workgroup.unwrap_or([SUBGROUP, 1, 1]).map(|side| side.clamp(1, 1 << 10))
    }

    fn local_index(&self, lane: u16) -> u32 {
        let groups = self.workgroup().iter().product::<u32>() / self.lanes;
        let limit = if self.input.seed.is_multiple_of(2) { 8 } else { u32::MAX };
        self.early(BuiltIn::LocalInvocationIndex, 0, groups.min(limit)) * self.lanes
            + u32::from(lane)
    }

    /// `None` for one that may be anything of its type.
    pub(super) fn built_in(&self, built_in: BuiltIn, component: u8, lane: u16) -> Option<f64> {
        let (size, axis) = (self.workgroup(), usize::from(component).min(2));
        let choose = |count| self.choose(built_in, component, count);
        let local = || self.local_index(lane) / size[..axis].iter().product::<u32>() % size[axis];
        let group = || self.early(BuiltIn::WorkgroupId, component, 3);
        let in_subgroup = || self.local_index(lane) % SUBGROUP;
        let mask = |mask: u32| if component == 0 { mask & ((1 << SUBGROUP) - 1) } else { 0 };
        let fraction = || f64::from(choose(1 << 12) + 1) / f64::from(1 << 13);
        let whole = match built_in {
            BuiltIn::LocalInvocationIndex => self.local_index(lane),
            BuiltIn::InvocationId if self.launch.workgroup.is_some() => self.local_index(lane),
            BuiltIn::LocalInvocationId => local(),
            BuiltIn::WorkgroupId => group(),
            BuiltIn::GlobalInvocationId => group() * size[axis] + local(),
            BuiltIn::NumWorkgroups => group() + 1 + choose(3),
            BuiltIn::WorkgroupSize => size[axis],
            BuiltIn::SubgroupSize => SUBGROUP,
            BuiltIn::NumSubgroups => size.iter().product::<u32>().div_ceil(SUBGROUP),
            BuiltIn::SubgroupId => self.local_index(lane) / SUBGROUP,
            BuiltIn::SubgroupLocalInvocationId => in_subgroup(),
            BuiltIn::SubgroupEqMask => mask(1 << in_subgroup()),
            BuiltIn::SubgroupGeMask => mask(!0 << in_subgroup()),
            BuiltIn::SubgroupGtMask => mask(!1 << in_subgroup()),
            BuiltIn::SubgroupLeMask => mask(!(!1 << in_subgroup())),
            BuiltIn::SubgroupLtMask => mask(!(!0 << in_subgroup())),
            BuiltIn::FragCoord if component < 2 => {
                let pixel = 2 * choose(8) + u32::from(lane >> component & 1);
                return Some(f64::from(pixel) + 0.5);
            }
            BuiltIn::FragCoord | BuiltIn::PointCoord | BuiltIn::SamplePosition => {
                return Some(2.0 * fraction() - 1.0 / f64::from(1 << 13));
            }
            BuiltIn::TessCoord => return Some(fraction()),
            BuiltIn::VertexIndex | BuiltIn::VertexId => choose(6) + u32::from(lane),
            BuiltIn::InstanceIndex | BuiltIn::InstanceId | BuiltIn::PrimitiveId => choose(6),
            BuiltIn::InvocationId | BuiltIn::SampleId | BuiltIn::Layer | BuiltIn::DrawIndex => {
                choose(4)
            }
            BuiltIn::ViewIndex | BuiltIn::ViewportIndex | BuiltIn::DeviceIndex => choose(2),
            BuiltIn::PatchVertices => 3 + choose(2),
            _ => return None,
        };
        Some(whole.into())
    }
}

pub(super) fn is_per_lane(built_in: BuiltIn) -> bool {
    use BuiltIn::*;
    matches!(built_in, LocalInvocationIndex | LocalInvocationId | GlobalInvocationId | InvocationId)
        || matches!(built_in, SubgroupId | SubgroupLocalInvocationId | SubgroupEqMask)
        || matches!(built_in, SubgroupGeMask | SubgroupGtMask | SubgroupLeMask | SubgroupLtMask)
        || matches!(built_in, FragCoord | VertexIndex | VertexId)
}

/// Whether a pipeline clamps this value of an output, or may do anything with it.
pub(super) fn is_out_of_range(name: VaryingName, number: f64) -> bool {
    match name {
        VaryingName::BuiltIn(BuiltIn::FragDepth) => !(0.0..=1.0).contains(&number),
        VaryingName::BuiltIn(BuiltIn::PointSize) => number <= 0.0,
        _ => false,
    }
}
