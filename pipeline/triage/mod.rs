//! From many failures to the few bugs behind them, each with a small reproducer.
//!
//! The smallest failure that no bug explains is reduced. Of all that its reproducer has, the cause
//! is what best tells failing cases from passing ones. Another failure with that cause has the same
//! bug if a repair confirms it: with the cause taken out, the failure is gone.

mod cause;
mod confirm;
mod detail;
mod diagnosis;
mod evidence;
mod experiments;
mod failure;
mod features;
mod group;
pub(crate) mod known;
mod marks;
mod phrase;
mod predict;
mod rank;
mod reduce;
mod repair;
mod reproducer;
mod sort;
mod title;
mod traits;

pub(crate) use experiments::Experiments;
pub(crate) use reproducer::Reproducer;

use self::known::Known;
use self::sort::Sorter;
use crate::outcome::Outcome;
use crate::replay::StoredRun;
use crate::store::{self, Bug, BugId, Failing, FunctionKey, KnownBug, Mark};
use crate::subject::{self, Subject};

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Store(#[from] store::Error),
    #[error(transparent)]
    Tool(#[from] subject::Error),
}

/// What to triage.
pub(crate) struct Task<'a> {
    pub(crate) stored: &'a StoredRun,
    pub(crate) subject: &'a dyn Subject,
    /// Of the run.
    pub(crate) failing: Vec<Failing>,
    /// The structurizer that those regressed from, if it can be run.
    pub(crate) base: Option<&'a dyn Subject>,
    /// Whether a function passed in the base.
    pub(crate) has_passed: &'a dyn Fn(&FunctionKey) -> bool,
    /// `None` if the user has no folder of known bugs.
    pub(crate) known: Option<&'a [Known]>,
}

/// One bug, with all that its folder is made from.
pub(crate) struct Found {
    pub(crate) bug: Bug,
    pub(crate) reproducer: Reproducer,
    /// In words. `None` if nothing predicts the failure.
    pub(crate) cause: Option<String>,
    pub(crate) marks: Vec<Mark>,
    /// What the base makes of the reproducer.
    pub(crate) in_base: Option<Outcome>,
    pub(crate) modules: usize,
    /// Whether those were skeletons already, as generated ones are.
    pub(crate) is_synthetic: bool,
}

#[derive(Default)]
pub(crate) struct Findings {
    /// The worst first.
    pub(crate) bugs: Vec<Found>,
    pub(crate) blames: Vec<(FunctionKey, BugId)>,
    pub(crate) known: Vec<KnownBug>,
    pub(crate) unexplained: Unexplained,
    /// Whether any reduction ran to its end.
    pub(crate) has_whole_bug: bool,
}

/// How many failures have no bug, for each reason.
#[derive(Clone, Copy, Default)]
pub(crate) struct Unexplained {
    pub(crate) without_case: usize,
    pub(crate) not_reproduced: usize,
    /// Those that an interruption left.
    pub(crate) not_reached: usize,
}

/// How far a triage has come.
#[derive(Clone, Copy, Default)]
pub(crate) struct Progress {
    /// Of the failing functions.
    pub(crate) settled: usize,
    pub(crate) bugs: usize,
    /// The blocks of the skeleton that is being reduced, or the instructions of the module.
    pub(crate) size: usize,
}

/// If the user interrupts, what was found until then is returned.
pub(crate) fn triage(task: Task, progress: &dyn Fn(Progress)) -> Result<Findings, Error> {
    let Task { stored, subject, failing, base, has_passed, known } = task;
    let mut sorter = Sorter::new(stored, Experiments::new(subject, base), failing, progress)?;
    sorter.put_first(has_passed);
    let states = sorter.recall(known.unwrap_or_default())?;
    sorter.sort()?;
    let mut findings = rank::rank(sorter, known.map(|known| (known, states)))?;
    if !stored.run.whole_modules {
        confirm::confirm(stored, subject, &mut findings)?;
    }
    Ok(findings)
}
