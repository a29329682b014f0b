//! What a reduction keeps, and what it ends with.

use crate::case::Case;
use crate::outcome::{Category, Outcome};
use crate::spirv::Body;

/// What a reduction keeps of an outcome.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Symptom {
    status: &'static str,
    category: Category,
    signature: String,
}

impl Symptom {
    /// `None` for a pass.
    pub(super) fn of(outcome: &Outcome) -> Option<Self> {
        let failure = outcome.failure.as_ref()?;
        let (category, signature) = (failure.category.clone(), failure.signature().to_owned());
        Some(Self { status: outcome.status.into(), category, signature })
    }

    pub(super) fn shows_in(&self, outcome: &Outcome) -> bool {
        Self::of(outcome).as_ref() == Some(self)
    }
}

pub(crate) struct Reproducer {
    pub(crate) case: Case,
    pub(crate) outcome: Outcome,
    pub(crate) blocks: u32,
}

impl Reproducer {
    pub(super) fn of_module(case: Case, outcome: Outcome) -> Self {
        let blocks = case.module().bodies().iter().map(Body::block_count).sum();
        Self { case, outcome, blocks }
    }

    pub(crate) fn instructions(&self) -> u64 {
        self.case.module().instructions().count() as u64
    }
}
