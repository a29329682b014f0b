//! Holds what came back from a tool against what it was given. It runs no program.

mod behaviour;
mod case;
mod crash;
mod evidence;
mod figures;
mod job;
mod judge;
mod machine;
mod message;
mod mlir;
#[cfg(test)]
mod oracle;
mod search;
#[cfg(test)]
mod tests;
mod typing;

#[cfg(test)]
pub(crate) use behaviour::Behaviour;
pub(crate) use case::Case;
pub(crate) use evidence::{End, Evidence, File, Finished, Product};
pub(crate) use job::Job;
#[cfg(test)]
pub(crate) use job::compare_buffers;
pub(crate) use judge::{Judgement, judge};
pub(crate) use message::{Dialect, FigureSource, Pattern, Rule};
#[cfg(test)]
pub(crate) use oracle::differ_at_random;

/// Rises whenever the check, or what a skeleton keeps, changes so that a verdict could.
pub(crate) const VERSION: u32 = 2;

/// Whether `output` does what `original` does.
#[cfg(test)]
pub(crate) fn compare(original: &[u32], output: &[u32]) -> Behaviour {
    Case::of_valid(original.to_vec()).compare(output)
}

#[cfg(test)]
pub(crate) fn is_well_typed(words: &[u32]) -> bool {
    Case::of_words(words.to_vec()).is_ok_and(|case| typing::check(&case.module()).is_ok())
}
