//! What stands in the way of a release, and how much it weighs.

use strum::{Display, IntoStaticStr};

use crate::compare::change::{Change, Pair};
use crate::compare::pairing::Match;

/// In rising order of precedence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Ruling {
    Pass,
    NoVerdict,
    Fail,
}

impl Ruling {
    pub(super) fn passes_if(holds: bool) -> Self {
        if holds { Self::Pass } else { Self::Fail }
    }
}

/// Why one function stands in the way of a release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Concern {
    Regressed,
    /// A new function does worse than fail.
    New,
    Missing,
    Ambiguous,
}

impl Concern {
    pub(super) fn of(pair: Pair<'_>) -> Option<Self> {
        match pair {
            Pair::Both { .. } => {
                (pair.change() == Some(Change::Regressed)).then_some(Self::Regressed)
            }
            Pair::New(entry) => entry.row.status.is_grave().then_some(Self::New),
            Pair::Missing(_) => Some(Self::Missing),
            Pair::Ambiguous(..) => Some(Self::Ambiguous),
        }
    }

    /// What it makes of the verdict unless it is waived.
    pub(crate) fn ruling(self) -> Ruling {
        match self {
            Self::Regressed | Self::New => Ruling::Fail,
            Self::Missing | Self::Ambiguous => Ruling::NoVerdict,
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally {
    pub(super) blocking: u64,
    pub(super) waived: u64,
}

/// What the functions of a comparison came to.
#[derive(Debug, Default)]
pub(super) struct Tallies {
    /// By [`Concern`].
    pub(super) concerns: [Tally; 4],
    /// New functions that do not pass, and are no concern.
    pub(super) new_failures: u64,
    /// The regressions, waivers aside, that only another way of matching shows.
    pub(super) unseen: Vec<(Match, u64)>,
}
