//! Holds what came back from a tool against what it was given. It runs no program.

mod behaviour;
mod crash;
mod difference;
mod explain;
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
mod trace;
mod typing;
mod whole;

use crate::case::{Case, Scope};
#[cfg(test)]
pub(crate) use behaviour::{Behaviour, compare as compare_with};
pub(crate) use difference::{Deviation, Difference, OTHER_BEHAVIOUR};
pub(crate) use job::Job;
#[cfg(test)]
pub(crate) use job::compare_buffers;
pub(crate) use judge::{judge, words_of};
pub(crate) use judgement::Judgement;
pub(crate) use message::{Dialect, FigureSource, Pattern, Rule};
#[cfg(test)]
pub(crate) use oracle::differ_at_random;
pub(crate) use whole::Definedness;
#[cfg(any(test, feature = "fuzzing"))]
pub(crate) use whole::compare as compare_whole;

/// An `ok` whose inputs took a smaller share of the edges is pointed out.
pub(crate) const LOW_COVERAGE: f64 = 0.75;

/// Rises whenever the check, or what a skeleton keeps, changes so that a verdict could.
pub(crate) const VERSION: u32 = 6;

/// Whether `output` does what `original` does.
#[cfg(test)]
pub(crate) fn compare(original: &[u32], output: &[u32]) -> Behaviour {
    behaviour::compare(&Case::of_valid(Scope::Skeleton, original.to_vec()), output)
}

/// How much of what a case leaves is defined.
pub(crate) fn definedness(case: &Case) -> Definedness {
    match case.scope() {
        Scope::WholeModule => whole::definedness(case),
        Scope::Skeleton if search::inputs(case).is_ok() => Definedness::Full,
        Scope::Skeleton => Definedness::Unknown,
    }
}

pub(crate) fn is_well_typed(case: &Case) -> bool {
    typing::check(&case.module()).is_ok()
}
