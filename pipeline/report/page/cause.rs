//! What the page groups functions by: what happened to each, and why.

use std::cmp::Reverse;

use super::text;
use crate::compare::{Change, Role, Row};
use crate::outcome::Status;
use crate::store::BugName;

/// Why a function is listed. Those that need attention come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Change(Change),
    Ambiguous,
    /// On the page of a single run.
    Failing(Severity),
}

/// A status, ordered with the most harmful first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Severity(pub(super) Status);

impl Ord for Severity {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        let key = |it: &Self| (Reverse(it.0.rank()), it.0 as u8);
        key(self).cmp(&key(other))
    }
}

impl PartialOrd for Severity {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl Kind {
    pub(super) const REGRESSED: Self = Self::Change(Change::Regressed);

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Change(change) => change.into(),
            Self::Ambiguous => "ambiguous",
            Self::Failing(Severity(status)) => status.into(),
        }
    }

    pub(super) fn meaning(self) -> &'static str {
        match self {
            Self::Change(Change::Regressed) => "fell to a lower status, or lost a kind",
            Self::Change(Change::Missing) => "only in the base",
            Self::Change(Change::Changed) => "another status or category, not lower",
            Self::Change(Change::Worse) => "still passes, but a figure rose",
            Self::Change(Change::Fixed) => "failed, and now passes",
            Self::Change(Change::Better) => "still passes, and a figure fell",
            Self::Change(Change::New) => "only in the candidate",
            Self::Ambiguous => "no single counterpart fits",
            Self::Failing(Severity(Status::Ok)) => "structurized and checked",
            Self::Failing(Severity(Status::Accepted)) => "structurized, but not checked",
            Self::Failing(Severity(Status::Failed)) => "refused, or the tree breaks a rule",
            Self::Failing(Severity(Status::Unsupported)) => "outside what the structurizer takes",
            Self::Failing(Severity(Status::Invalid)) => "the input breaks SPIR-V's rules",
            Self::Failing(Severity(Status::Timeout)) => "the tool ran out of time",
            Self::Failing(Severity(Status::Crashed)) => "the structurizer died",
            Self::Failing(Severity(Status::Flaky)) => "differing outcomes for one input",
            Self::Failing(Severity(Status::Wrong)) => "the result is invalid or misbehaves",
        }
    }
}

/// A bug where the run was triaged, else a category or a lost kind, else a passing status.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cause {
    pub(super) severity: Severity,
    pub(super) bug: Option<BugName>,
    /// Each run numbers its own bugs.
    is_bug_of_base: bool,
    category: Option<String>,
}

impl Cause {
    pub(super) fn of(role: Role, row: &Row) -> Self {
        Self {
            severity: Severity(row.status),
            bug: row.bug.clone(),
            is_bug_of_base: role == Role::Base && row.bug.is_some(),
            category: row
                .category
                .clone()
                .or_else(|| (!row.left_out.is_empty()).then(|| row.outcome())),
        }
    }

    pub(super) fn status(&self) -> Status {
        self.severity.0
    }

    pub(super) fn name(&self) -> String {
        match (&self.bug, &self.category) {
            (Some(bug), _) if self.is_bug_of_base => text::prose(&format!("base {bug}")),
            (Some(bug), _) => text::prose(&bug.to_string()),
            (None, Some(category)) => text::name(category),
            (None, None) => self.status().to_string(),
        }
    }
}
