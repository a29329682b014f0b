//! A function's control flow alone, as a module: extract it, edit it, write it.
//!
//! A skeleton keeps a function's blocks, edges, merges, phis, uses across blocks and the kinds of
//! their values, and nothing else of the shader. In place of the shader's work it folds what each
//! block reads into a hash, so that two runs end alike only if they took the same path with the
//! same values.

mod classify;
mod edit;
mod encode;
mod extract;
mod facts;
mod kind;
mod llvm;
mod loads;
mod marks;
mod mend;
mod motif;
mod probe;
mod progress;
mod recognize;
mod recognize_unstructured;
mod shape;
mod usage;
mod value_type;
mod values;
mod writer;

pub(crate) use edit::Edit;
pub(crate) use kind::{Kind, Kinds};
pub(crate) use llvm::llvm_ir;
pub(crate) use marks::replaced_terminators;
pub(crate) use motif::{Construct, Crossing, Motif, Motifs, Trait, Unstructured};
pub(crate) use shape::{BlockShape, Exit, Header, Literals, Operand, Phi, Skeleton, Stop};
pub(crate) use value_type::{Value, ValueType, Width};
pub(crate) use writer::{FIRST_THRESHOLD, RESOURCES, marker};

#[cfg(test)]
mod tests;
