//! Names a byte outside the lanes in terms that two modules share.

use std::fmt;

use rspirv::spirv::BuiltIn;

use crate::interpret::resource::{Binding, TEXEL_STRIDES, Varying, VaryingName};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Area {
    Output {
        lane: u16,
        varying: Varying,
    },
    /// An output as a lane's signal with this number emitted it.
    Vertex {
        lane: u16,
        number: u16,
        varying: Varying,
    },
    /// What each of a geometry shader's signals was.
    Signals {
        lane: u16,
    },
    /// With the index into its descriptors.
    Buffer(Binding, u16),
    Image(Binding, u16),
    Physical,
    PushConstants,
    Input {
        lane: u16,
        varying: Varying,
    },
    /// By the number of its variable.
    Workgroup(u16),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Place {
    pub(crate) area: Area,
    pub(crate) offset: u64,
}

impl Area {
    /// Of an input that the pipeline makes up, with the component.
    pub(crate) fn built_in(self) -> Option<(BuiltIn, u8)> {
        let Self::Input { varying: Varying { name, vertex: None, component, .. }, .. } = self
        else {
            return None;
        };
        if let VaryingName::BuiltIn(built_in) = name { Some((built_in, component)) } else { None }
    }

    /// The output or the resource that it is a part of, if others can see that.
    pub(crate) fn destination(self) -> Option<Destination> {
        match self {
            Self::Output { varying, .. } | Self::Vertex { varying, .. } => {
                Some(Destination::Output(varying.name))
            }
            Self::Buffer(binding, _) | Self::Image(binding, _) => {
                Some(Destination::Resource(binding))
            }
            Self::Physical => Some(Destination::Physical),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Destination {
    Output(VaryingName),
    Resource(Binding),
    Physical,
}

impl fmt::Display for Destination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Output(name) => write!(f, "output {name}"),
            Self::Resource(binding) => binding.fmt(f),
            Self::Physical => write!(f, "buffer addresses"),
        }
    }
}

impl Place {
    pub(super) fn of(area: Area) -> Self {
        Self { area, offset: 0 }
    }

    pub(crate) fn plus(self, bytes: u64) -> Self {
        Self { offset: self.offset + bytes, ..self }
    }

    /// A seed for what is drawn here, which is the same on every machine.
    pub(super) fn seed(self, of_input: u64) -> u64 {
        let parts: [u64; 4] = match self.area {
            Area::Buffer(Binding { set, binding }, element) => {
                [1, set.into(), binding.into(), element.into()]
            }
            Area::Image(Binding { set, binding }, element) => {
                [2, set.into(), binding.into(), element.into()]
            }
            Area::Input { lane, varying: Varying { name, vertex, component, .. } } => {
                let name = match name {
                    VaryingName::Location(location, _) => location.into(),
                    VaryingName::BuiltIn(built_in) => !(built_in as u64),
                    VaryingName::Added => 0,
                };
                let within = u64::from(vertex.unwrap_or(0)) << 8 | u64::from(component);
                [3, lane.into(), name, within]
            }
            Area::PushConstants => [4; 4],
            _ => [0; 4],
        };
        let mix = |seed: u64, part: u64| fastrand::Rng::with_seed(seed ^ part).u64(..);
        parts.into_iter().chain([self.offset]).fold(mix(of_input, 0), mix)
    }
}

impl fmt::Display for VaryingName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            VaryingName::Location(location, 0) => write!(f, "Location {location}"),
            VaryingName::Location(location, index) => {
                write!(f, "Location {location}, Index {index}")
            }
            VaryingName::BuiltIn(built_in) => write!(f, "BuiltIn {built_in:?}"),
            VaryingName::Added => write!(f, "an added input"),
        }
    }
}

impl fmt::Display for Varying {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, component {}", self.name, self.component)?;
        self.vertex.map_or(Ok(()), |vertex| write!(f, " of vertex {vertex}"))
    }
}

impl fmt::Display for Binding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "DescriptorSet {}, Binding {}", self.set, self.binding)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unless_first = |what: &str, number: u16| {
            if number == 0 { String::new() } else { format!("{what} {number}") }
        };
        let offset = self.offset;
        match self.area {
            Area::Output { lane, varying } => {
                write!(f, "output {varying}{}", unless_first(" in lane", lane))
            }
            Area::Input { lane, varying } => {
                write!(f, "input {varying}{}", unless_first(" in lane", lane))
            }
            Area::Vertex { number, varying, .. } => write!(f, "{varying} of emission {number}"),
            Area::Signals { .. } => write!(f, "the kind of emission {}", offset / 8),
            Area::Buffer(binding, element) => {
                write!(f, "{binding}{}, offset {offset}", unless_first(", descriptor", element))
            }
            Area::Image(binding, element) => {
                let mut rest = offset;
                let mut parts = TEXEL_STRIDES;
                for part in parts.iter_mut().rev() {
                    (*part, rest) = (rest / *part, rest % *part);
                }
                let [component, x, y, z, level] = parts;
                let (element, level) = (
                    unless_first(", descriptor", element),
                    unless_first(", level or sample", level as u16),
                );
                write!(f, "{binding}{element}, texel ({x}, {y}, {z}){level}, component {component}")
            }
            Area::Physical => write!(f, "address {offset:#x}"),
            Area::PushConstants => write!(f, "the push constants, offset {offset}"),
            Area::Workgroup(_) => write!(f, "workgroup memory"),
        }
    }
}
