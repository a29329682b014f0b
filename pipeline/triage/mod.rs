//! From many failures to the few bugs behind them, each with a small reproducer.
//!
//! The smallest failure that no bug explains yet is reduced. If nothing that passes has all that
//! remains, that is taken for the cause, and explains each failure with the same symptom that has
//! it. Two reductions are one bug if they end alike, or if what they share is such a cause.

mod experiments;
mod group;
mod rank;
mod reduce;
mod title;
mod traits;

use std::collections::{BTreeMap, VecDeque};

pub(crate) use experiments::Experiments;
pub(crate) use reduce::{Reproducer, Symptom};

use self::group::{Failure, Groups};
use self::traits::Traits;
use crate::corpus::Digest;
use crate::skeleton::Motifs;
use crate::store::{self, Bug, BugId, Failing, FunctionKey, RunId, Store};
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
    pub(crate) without_skeleton: usize,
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
    /// What is left of the skeleton that is being reduced.
    pub(crate) blocks: usize,
}

/// `failing` are functions of the run. If the user interrupts, what was found until then is returned.
pub(crate) fn triage(
    store: &Store,
    run: RunId,
    subject: &dyn Subject,
    failing: Vec<Failing>,
    progress: &dyn Fn(Progress),
) -> Result<Findings, Error> {
    let (total, mut experiments, mut groups) =
        (failing.len(), Experiments::new(subject), Groups::default());
    let mut open = by_skeleton(store, failing)?;
    let count = |open: &VecDeque<Failure>| open.iter().map(|it| it.functions.len()).sum::<usize>();
    let mut findings = Findings { without_skeleton: total - count(&open), ..Findings::default() };
    if !open.is_empty() {
        for (skeleton, motifs) in store.passing_skeletons(run)? {
            experiments.passing.insert(traits(store, skeleton, motifs)?);
        }
    }
    while let Some(failure) = open.pop_front() {
        let Some(failure) = groups.explain(failure) else { continue };
        let functions = failure.functions.len();
        if crate::interrupt::requested() {
            findings.not_reached += functions;
            continue;
        }
        let (settled, bugs) = (total - count(&open) - functions, groups.0.len());
        let report = |blocks| progress(Progress { settled, bugs, blocks });
        match experiments.reduce(
            store.skeleton(failure.skeleton)?,
            &failure.functions[0].outcome,
            &report,
        ) {
            Ok(Some(reproducer)) => {
                findings.has_whole_bug |= !crate::interrupt::requested();
                open.extend(groups.file(reproducer, failure, &mut experiments)?)
            }
            Ok(None) => findings.not_reproduced += functions,
            Err(subject::Error::Interrupted) => findings.not_reached += functions,
            Err(error) => return Err(error.into()),
        }
    }
    rank::rank(groups.0, &experiments, &mut findings);
    Ok(findings)
}

fn traits(store: &Store, skeleton: Digest, motifs: Motifs) -> Result<Traits, store::Error> {
    Ok(store.skeleton(skeleton)?.with_function(|function| Traits::new(function, motifs)))
}

/// The smallest first, as those reduce quickest and have the fewest causes at once.
fn by_skeleton(store: &Store, failing: Vec<Failing>) -> Result<VecDeque<Failure>, store::Error> {
    let mut alike: BTreeMap<(Digest, Symptom), Vec<Failing>> = BTreeMap::new();
    for function in failing {
        if let Some(key) = function.skeleton.zip(Symptom::of(&function.outcome)) {
            alike.entry(key).or_default().push(function);
        }
    }
    let mut failures = Vec::new();
    for ((skeleton, symptom), functions) in alike {
        let traits = traits(store, skeleton, functions[0].motifs)?;
        failures.push(Failure { skeleton, symptom, traits, functions });
    }
    failures.sort_by_key(|failure| failure.traits.count(traits::Measure::Blocks));
    Ok(failures.into())
}
