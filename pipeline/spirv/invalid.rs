//! A breach of SPIR-V's rules in the input.

use crate::outcome::{Category, Outcome, Status};

/// Why a module cannot be read, or a function cannot be structurized.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{category}: {detail}")]
#[non_exhaustive]
pub struct Invalid {
    /// The kind of rule that is broken.
    pub category: Category,
    /// One sentence that names the ids involved.
    pub detail: String,
}

impl Invalid {
    #[cold]
    pub(crate) fn new(category: Category, detail: impl Into<String>) -> Self {
        Self { category, detail: detail.into() }
    }

    pub(crate) fn outcome(&self) -> Outcome {
        Outcome::not_passed(Status::Invalid, self.category.clone(), self.detail.clone())
    }
}
