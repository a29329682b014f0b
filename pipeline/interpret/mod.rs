//! Runs a module. It reads raw words, and shares nothing with the code that writes them.
//!
//! A module has one entry point and one buffer of words, computes with integers and booleans, and
//! may have any control flow. SPIR-V has no recursion, so each scalar of each value and variable
//! has a fixed slot in one array, which ends with the buffer.

mod arithmetic;
mod compile;
mod layout;
mod operations;
mod program;
mod run;

pub(crate) use arithmetic::Arithmetic;
pub(crate) use compile::compile;
pub(crate) use program::{Edge, Ending, Label, Program, Slot, Step};
pub(crate) use run::{JUNK, Machine, Observer};
