//! Runs SPIR-V control-flow structurizers over shader dumps and stores an outcome per function.

// Each module imports only from those above it.
mod figure;
mod index;
mod interrupt;
mod plural;
mod progress;
mod signature;

pub mod outcome;

pub mod spirv;

mod corpus;

pub mod flow;

pub mod tree;

mod verify;

pub mod structurize;

mod emit;

mod simplify;

mod skeleton;

mod generate;

mod interpret;

mod case;

mod check;

mod backend;

mod subject;

pub mod store;

mod replay;

pub mod sweep;

mod compare;

mod triage;

mod report;

#[doc(hidden)]
pub mod cli;

// Tests that need the private modules. The package in `.fuzz/` calls the second.
#[cfg(test)]
#[path = "../tests/properties/mod.rs"]
mod properties;

#[cfg(any(test, feature = "fuzzing"))]
#[path = "../tests/properties/parsers.rs"]
pub mod parsers;
