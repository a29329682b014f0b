//! Turns an entry point into a [`Program`](super::Program).
//!
//! Each family of instructions has a file, whose method takes an [`Operation`](code::Operation) and
//! gives the slots of its result. `None` means that it is of another family, or cannot be run.

mod atomics;
mod code;
mod composites;
mod decorations;
mod floats;
mod functions;
mod globals;
mod glsl;
mod images;
mod integers;
mod layout;
mod matrices;
mod memory;
mod packing;
mod retype;
mod shader;
mod subgroups;
mod types;
mod varyings;

pub(crate) use shader::{EntryPoint, Shader, SpecConstant, Specialization};
