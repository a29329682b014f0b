//! Reduces failures.

use crate::check::Case;
use crate::outcome::Outcome;
use crate::skeleton::{self, Skeleton};
use crate::subject::{Error, Subject};

/// A small skeleton that fails as `outcome` says. `progress` hears the size of each that does.
pub(crate) fn reduce(
    subject: &dyn Subject,
    skeleton: Skeleton,
    outcome: &Outcome,
    progress: impl Fn(usize),
) -> Result<Skeleton, Error> {
    skeleton::shrink(skeleton, |candidate| {
        let case = Case::of_words(candidate.module().words().to_vec()).expect("it was analysed");
        let still_fails = subject.judge(&[&case])?[0].heading() == outcome.heading();
        if still_fails {
            progress(candidate.block_count());
        }
        Ok(still_fails)
    })
}
