//! From many failures to the few bugs behind them, each with a small reproducer.

mod confirm;
mod experiments;
mod features;
mod group;
mod modules;
mod plan;
mod rank;
mod reduce;
mod reduce_module;
mod reproducer;
mod skeletons;
mod title;
mod traits;

pub(crate) use experiments::Experiments;
pub(crate) use reduce_module::reduce_module;
pub(crate) use reproducer::Reproducer;

use crate::replay::StoredRun;
use crate::store::{self, Bug, BugId, Failing, FunctionKey};
use crate::subject::{self, Subject};

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Store(#[from] store::Error),
    #[error(transparent)]
    Tool(#[from] subject::Error),
}

#[derive(Default)]
pub(crate) struct Findings {
    /// The worst first.
    pub(crate) bugs: Vec<(Bug, Reproducer)>,
    pub(crate) blames: Vec<(FunctionKey, BugId)>,
    /// How many bugs have a cause that no motif names, and so may be one fault in several forms.
    pub(crate) without_cause: usize,
    /// How many failures have no bug, for each reason.
    pub(crate) without_case: usize,
    pub(crate) not_reproduced: usize,
    /// Those that an interruption left.
    pub(crate) not_reached: usize,
    /// Whether any reduction ran to its end.
    pub(crate) has_whole_bug: bool,
}

/// How far a triage has come.
pub(crate) struct Progress {
    /// Of the failing functions.
    pub(crate) settled: usize,
    pub(crate) bugs: usize,
    /// The blocks of the skeleton that is being reduced, or the instructions of the module.
    pub(crate) size: usize,
}

/// `failing` are of the run. If the user interrupts, what was found until then is returned.
pub(crate) fn triage(
    stored: &StoredRun,
    subject: &dyn Subject,
    failing: Vec<Failing>,
    progress: &dyn Fn(Progress),
) -> Result<Findings, Error> {
    if stored.run.whole_modules {
        return modules::triage(stored, subject, failing, progress);
    }
    let mut findings = skeletons::triage(&stored.store, stored.run.id, subject, failing, progress)?;
    confirm::confirm(stored, subject, &mut findings)?;
    Ok(findings)
}
