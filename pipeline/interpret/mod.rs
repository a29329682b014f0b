//! Runs a module, whether a skeleton or a real shader. It reads raw words, and shares nothing with
//! the code that writes them.
//!
//! `compile` turns an entry point into steps on scalars. SPIR-V has no recursion, so each scalar of
//! each value and variable has a fixed slot. `run` performs the steps in one lane or several, and a
//! `device` stands for all that lies outside the lanes.

mod arithmetic;
mod compile;
mod device;
mod float;
mod program;
mod resource;
mod run;
mod value;

pub(crate) use arithmetic::Arithmetic;
pub(crate) use compile::{EntryPoint, Shader, SpecConstant, Specialization};
pub(crate) use device::{
    Area, BufferMachine, Destination, Effect, Input, Literals, Pipeline, Place, Role,
    compile_for_buffer, texel,
};
pub(crate) use float::Float;
pub(crate) use program::{Edge, Ending, Label, Launch, Program, Slot, Space, Step};
pub(crate) use resource::{Binding, Descriptor, Resource, Usage, Varying, VaryingName};
pub(crate) use run::{Doubt, Fuel, JUNK, Machine, Observer, Run};
pub(crate) use value::{Kind, Scalar, Value};
