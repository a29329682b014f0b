//! The variables that lie outside a lane, and the pointers into them.

use rspirv::spirv::{BuiltIn, Dim, ImageFormat};

use super::value::{Scalar, Value};

/// A pointer holds a resource's number, an index into its descriptors, and an offset. Its upper half
/// alone is the handle of an image or a sampler.
#[derive(Clone, Copy)]
pub(super) struct Pointer {
    pub(super) resource: usize,
    pub(super) element: u16,
    pub(super) offset: u32,
}

impl Pointer {
    pub(super) const ELEMENT_STRIDE: u64 = 1 << 32;
    pub(super) const MAX_ELEMENTS: u32 = 1 << 16;
    pub(super) const MAX_RESOURCES: usize = 1 << 13;
    /// One that may be made, but not used. No offset brings it back into memory.
    pub(super) const OUT_OF_BOUNDS: u64 = 1 << 62;

    pub(super) fn to(resource: usize) -> u64 {
        (resource as u64 + 1) << 48
    }

    #[inline(always)]
    pub(super) fn of(bits: u64) -> Self {
        let resource = ((bits >> 48) as usize).wrapping_sub(1);
        Self { resource, element: (bits >> 32) as u16, offset: bits as u32 }
    }

    pub(super) fn of_handle(handle: u64) -> Self {
        Self::of(handle << 32)
    }
}

/// In an offset into an image, the strides of a component, then x, y, z and the level or sample.
pub(super) const TEXEL_STRIDES: [u64; 5] = [8, 1 << 5, 1 << 15, 1 << 24, 1 << 29];

#[derive(Clone, Debug)]
pub(crate) struct Resource {
    pub(crate) usage: Usage,
    /// Its debug name, which may be empty.
    pub(crate) name: String,
    /// Whether the entry point's code names it.
    pub(crate) is_used: bool,
    /// Whether another variable has its binding, and need not see its stores for lack of `Aliased`.
    pub(super) shares_binding: bool,
    /// The scalars that an output starts with. Empty if it has no initializer.
    pub(super) initializer: Vec<(Scalar, Value)>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Usage {
    Bound(Binding, Descriptor),
    PushConstants,
    /// One of several with an explicit layout shares their memory. In any other, offsets count scalars.
    Workgroup {
        is_explicit: bool,
        is_zeroed: bool,
    },
    /// With what each of its scalars is.
    Input(Vec<Varying>),
    Output(Vec<Varying>),
    /// A sampler that a tool has parted from its image.
    OwnSampler,
    /// One that a tool has added. What it holds is unknown.
    Added,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Binding {
    pub(crate) set: u32,
    pub(crate) binding: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Descriptor {
    UniformBuffer,
    StorageBuffer,
    Image(Image),
    Sampler,
    ImageWithSampler(Image),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Image {
    pub(super) dim: Dim,
    pub(super) is_arrayed: bool,
    pub(super) is_multisampled: bool,
    /// `None` unless it is a storage image.
    pub(super) format: Option<ImageFormat>,
}

/// One scalar that passes between stages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Varying {
    pub(crate) name: VaryingName,
    /// Where the stage sees several.
    pub(crate) vertex: Option<u8>,
    pub(crate) component: u8,
    pub(crate) bits: u8,
    /// Whether it is a fragment's input that differs from pixel to pixel.
    pub(crate) is_interpolated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum VaryingName {
    /// With the index for dual-source blending.
    Location(u16, u8),
    BuiltIn(BuiltIn),
    /// One that a tool has added. What it holds is unknown.
    Added,
}
