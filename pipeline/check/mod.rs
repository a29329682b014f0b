//! Holds what came back from a tool against what it was given. It runs no program.

mod behaviour;
mod crash;
mod difference;
mod figures;
mod interface;
mod job;
mod judge;
mod judgement;
mod message;
mod mlir;
#[cfg(test)]
mod oracle;
mod search;
#[cfg(test)]
mod tests;
mod typing;
mod whole;

use crate::case::Case;
#[cfg(test)]
use crate::case::Scope;
#[cfg(test)]
pub(crate) use behaviour::{Behaviour, compare as compare_with};
pub(crate) use job::Job;
#[cfg(test)]
pub(crate) use job::compare_buffers;
pub(crate) use judge::judge;
pub(crate) use judgement::Judgement;
pub(crate) use message::{Dialect, FigureSource, Pattern, Rule};
#[cfg(test)]
pub(crate) use oracle::differ_at_random;
#[cfg(any(test, feature = "fuzzing"))]
pub(crate) use whole::compare as compare_whole;
pub(crate) use whole::{Definedness, definedness};

/// An `ok` whose inputs took a smaller share of the edges is pointed out.
pub(crate) const LOW_COVERAGE: f64 = 0.75;

/// Rises whenever the check, or what a skeleton keeps, changes so that a verdict could.
pub(crate) const VERSION: u32 = 4;

/// Whether `output` does what `original` does.
#[cfg(test)]
pub(crate) fn compare(original: &[u32], output: &[u32]) -> Behaviour {
    behaviour::compare(&Case::of_valid(Scope::Skeleton, original.to_vec()), output)
}

pub(crate) fn is_well_typed(case: &Case) -> bool {
    typing::check(&case.module()).is_ok()
}
