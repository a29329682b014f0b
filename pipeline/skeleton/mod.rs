//! A function's control flow alone, as a module: extract it, edit it, write it.
//!
//! A skeleton keeps a function's blocks, edges, merges, phis and uses across blocks, and nothing
//! else of the shader. In place of the shader's work it folds what each block reads into a hash,
//! so that two runs end alike only if they took the same path with the same values.

mod edit;
mod encode;
mod extract;
mod facts;
mod shape;
mod shrink;
mod usage;
mod writer;

pub(crate) use extract::removed_features;
pub(crate) use shape::Skeleton;
pub(crate) use shrink::shrink;
pub(crate) use writer::{FIRST_THRESHOLD, is_skeleton};

#[cfg(test)]
mod tests;
