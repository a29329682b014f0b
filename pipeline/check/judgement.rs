//! An outcome, with what there is to show for it.

use super::difference::Difference;
use crate::case::Case;
use crate::outcome::{Category, Outcome, Status};

pub(crate) struct Judgement {
    pub(crate) outcome: Outcome,
    /// What came back, if that keeps the rules.
    pub(crate) output: Option<Case>,
    /// An input that shows the output to be wrong.
    pub(crate) difference: Option<Difference>,
}

impl From<Outcome> for Judgement {
    fn from(outcome: Outcome) -> Self {
        Self { outcome, output: None, difference: None }
    }
}

impl From<Difference> for Judgement {
    fn from(difference: Difference) -> Self {
        let outcome =
            Outcome::not_passed(Status::Wrong, Category::WrongBehaviour, difference.to_string());
        let outcome = outcome.with_signature(difference.signature);
        Self { outcome, output: None, difference: Some(difference) }
    }
}
