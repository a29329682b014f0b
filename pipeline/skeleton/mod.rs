//! A function's control flow alone, as a module: build it, run it, shrink it.
//!
//! A skeleton keeps a function's blocks, edges, merges, phis and uses across blocks, and nothing
//! else of the shader. In place of the shader's work it folds what each block reads into a hash,
//! so that two runs end alike only if they took the same path with the same values.

mod edit;
mod encode;
mod extract;
mod facts;
mod interpreter;
mod shape;
mod shrink;
mod usage;
mod writer;

pub(crate) use extract::removed_features;
pub(crate) use interpreter::{Behaviour, Difference, compare};
pub(crate) use shape::Skeleton;
pub(crate) use shrink::shrink;
pub(crate) use writer::is_skeleton;

#[cfg(test)]
mod tests;
