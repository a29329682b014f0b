//! What became of one function: its status, the category of a failure, and its figures.

use std::fmt;

use strum::{Display, EnumString, IntoStaticStr, VariantArray};

use crate::figure::Figures;

/// How a structurizer fared on one function. It prints and parses as its name in the store.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Status {
    /// Structurized, and the result was checked.
    Ok,
    /// An external tool succeeded, and its result could not be checked.
    Accepted,
    /// Refused, or the tree breaks a scoping or nesting rule.
    Failed,
    /// Outside what this structurizer takes.
    Unsupported,
    /// The input breaks SPIR-V's rules, so no structurizer saw it.
    Invalid,
    /// An external tool ran out of time.
    Timeout,
    /// The structurizer panicked or died.
    Crashed,
    /// An external tool gave different outcomes for the same input.
    Flaky,
    /// Reported success, but the result is invalid or behaves differently.
    Wrong,
}

impl Status {
    /// Whether the status counts as a pass.
    pub fn passes(self) -> bool {
        matches!(self, Self::Ok | Self::Accepted)
    }

    /// 0 for the best status, rising with harm. A move to a higher rank is a regression.
    pub(crate) fn rank(self) -> u8 {
        match self {
            Self::Ok => 0,
            Self::Accepted => 1,
            Self::Failed | Self::Unsupported | Self::Invalid => 2,
            Self::Timeout | Self::Crashed | Self::Flaky => 3,
            Self::Wrong => 4,
        }
    }

    /// Whether the process was cut short, which the machine may have caused, and which ends a batch.
    pub(crate) fn is_abrupt(self) -> bool {
        matches!(self, Self::Crashed | Self::Timeout)
    }

    /// Whether it is worse than a plain refusal.
    pub(crate) fn is_grave(self) -> bool {
        self.rank() > Self::Failed.rank()
    }
}

/// The kind of a failure. It prints as a kebab-case name, fit for `GROUP BY`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, EnumString, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Category {
    /// An `OpVariable` inside a construct is used outside it and not yielded.
    EscapingVariable,
    /// Another value inside a construct is used outside it and not yielded.
    EscapingValue,
    /// A reachable merge block has a phi that the construct does not yield.
    MergePhi,
    /// A construct lies inside the header of the one that follows it.
    MalformedNesting,
    /// An unreachable continue construct uses a value that it cannot see.
    DeadContinueUse,

    /// The function branches without merge instructions, which this structurizer needs.
    Unstructured,
    /// An in-process structurizer panicked.
    Panic,

    /// The tree drops, repeats or reorders code.
    WrongCode,
    /// An edge of the tree leads elsewhere than the function's.
    WrongEdge,
    /// An edge of the tree carries other phi inputs than the function's.
    WrongPhiInput,
    /// The tree's constructs are not those that the function declares.
    WrongNesting,
    /// An external tool wrote SPIR-V that breaks the rules.
    InvalidOutput,
    /// An external tool wrote SPIR-V that computes something else.
    WrongBehaviour,

    /// The words are no readable module.
    MalformedModule,
    /// An instruction is cut short, or stands where it may not.
    MalformedFunction,
    /// A block has no terminator.
    MissingTerminator,
    /// An id is used and never defined in the function or ahead of it.
    UndefinedId,
    /// A branch or merge instruction names something that it may not.
    BadBranchTarget,
    /// A phi does not have exactly one input for each predecessor.
    PhiMismatch,
    /// A block is laid out ahead of its dominator.
    BlockOrder,
    /// A value is used where its definition does not dominate.
    UseNotDominated,
    /// A shader branches two ways with no merge instruction.
    MissingMerge,
    /// A merge block is shared, or can be reached without passing its header.
    BadMerge,
    /// A cycle has no loop header, or a loop has other than one back edge.
    BadBackEdge,
    /// A continue construct is entered or left in a way that SPIR-V forbids.
    BadContinue,
    /// A branch enters a construct other than by its header.
    BadConstructEntry,
    /// A branch leaves a construct other than by a break or continue.
    BadConstructExit,
    /// Switch cases fall through in a way that SPIR-V forbids.
    BadFallthrough,
    /// Under maximal reconvergence, paths meet at a block that no construct declares.
    BadReconvergence,

    /// Any other kind, such as one made from an external tool's message. See [`Category::named`].
    #[strum(disabled)]
    #[non_exhaustive]
    Other(String),
}

impl Category {
    /// The category with this name, after the name is brought to kebab case.
    pub fn named(name: &str) -> Self {
        let words = name.split(|c: char| !c.is_ascii_alphanumeric());
        let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
        let name = match words.as_slice() {
            [] => "unnamed".to_owned(),
            _ => words.join("-").to_ascii_lowercase(),
        };
        name.parse().unwrap_or(Self::Other(name))
    }

    /// The kebab-case name.
    pub fn as_str(&self) -> &str {
        match self {
            Self::Other(name) => name,
            known => <&'static str>::from(known),
        }
    }
}

impl fmt::Display for Category {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// Why a function did not pass.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Failure {
    pub(crate) category: Category,
    /// One sentence that names the ids involved.
    pub(crate) detail: String,
    /// What tells this fault from others, where the category does not.
    pub(crate) signature: Option<String>,
}

impl Failure {
    pub(crate) fn new(category: Category, detail: impl Into<String>) -> Self {
        Self { category, detail: detail.into(), signature: None }
    }

    pub(crate) fn signature(&self) -> &str {
        self.signature.as_deref().unwrap_or(self.category.as_str())
    }
}

/// One row of a run.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Outcome {
    pub(crate) status: Status,
    /// Present exactly when the status does not pass.
    pub(crate) failure: Option<Failure>,
    pub(crate) figures: Figures,
    /// Why it is only `accepted`, and what the skeleton left out.
    pub(crate) note: Option<String>,
    /// The share of the skeleton's reachable edges that the check's inputs took.
    pub(crate) coverage: Option<f64>,
}

impl Outcome {
    pub(crate) fn ok() -> Self {
        let figures = Figures::default();
        Self { status: Status::Ok, failure: None, figures, note: None, coverage: None }
    }

    pub(crate) fn accepted(reason: impl Into<String>) -> Self {
        Self { status: Status::Accepted, note: Some(reason.into()), ..Self::ok() }
    }

    pub(crate) fn not_passed(
        status: Status,
        category: Category,
        detail: impl Into<String>,
    ) -> Self {
        debug_assert!(!status.passes());
        Self { status, failure: Some(Failure::new(category, detail)), ..Self::ok() }
    }

    pub(crate) fn with_figures(self, figures: Figures) -> Self {
        Self { figures, ..self }
    }

    pub(crate) fn with_signature(mut self, signature: impl Into<String>) -> Self {
        if let Some(failure) = &mut self.failure {
            failure.signature = Some(signature.into());
        }
        self
    }

    /// Adds to its note.
    pub(crate) fn noting(self, more: Option<String>) -> Self {
        let note = self.note.into_iter().chain(more).reduce(|note, more| format!("{note}; {more}"));
        Self { note, ..self }
    }

    pub(crate) fn category(&self) -> Option<&Category> {
        self.failure.as_ref().map(|failure| &failure.category)
    }

    pub(crate) fn detail(&self) -> Option<&str> {
        self.failure.as_ref().map(|failure| failure.detail.as_str())
    }

    /// `ok`, or `failed (merge-phi)`.
    pub(crate) fn heading(&self) -> String {
        match self.category() {
            Some(category) => format!("{} ({category})", self.status),
            None => self.status.to_string(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_become_kebab_case_and_known_ones_their_variant() {
        assert_eq!(Category::named("Merge phi!"), Category::MergePhi);
        assert_eq!(Category::named(" no  `OpKill` here").as_str(), "no-opkill-here");
        assert_eq!(Category::named("other").as_str(), "other");
        assert_eq!(Category::named("!").as_str(), "unnamed");
    }
}
