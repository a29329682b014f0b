//! Holds what came back from a tool against what it was given. It runs no program.

mod case;
mod crash;
mod evidence;
mod figures;
mod interpreter;
mod judge;
mod message;
mod mlir;

pub(crate) use case::Case;
pub(crate) use evidence::{End, Evidence, File, Finished, Product};
#[cfg(test)]
pub(crate) use interpreter::{Behaviour, compare};
pub(crate) use judge::{Judgement, judge};
pub(crate) use message::{Dialect, FigureSource, Pattern, Rule};
