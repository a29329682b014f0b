//! From many failures to the few bugs behind them, each with a small reproducer.
//!
//! The smallest failure that no bug explains yet is reduced. If nothing that passes has all the
//! motifs that remain, they are taken for the cause, and explain each failure with the same symptom
//! that has them. Otherwise the cause is something that no motif names, and failures are grouped by
//! what remains of each.

mod rank;
mod reduce;
mod skeletons;
mod title;

use std::collections::BTreeMap;

pub(crate) use reduce::{Reducer, Reproducer, Symptom};
pub(crate) use skeletons::attach_skeletons;

use crate::corpus::Digest;
use crate::outcome::Status;
use crate::skeleton::Motifs;
use crate::store::{self, Bug, BugId, Failing, FunctionKey, Store};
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
    /// How many failures have no bug, for each reason.
    pub(crate) without_skeleton: usize,
    pub(crate) not_reproduced: usize,
    /// Those that an interruption left.
    pub(crate) not_reached: usize,
}

/// How far a triage has come.
pub(crate) struct Progress {
    /// Of the failing functions.
    pub(crate) settled: usize,
    pub(crate) bugs: usize,
    /// What is left of the skeleton that is being reduced.
    pub(crate) blocks: usize,
}

/// The functions that have one skeleton and one symptom.
struct Failure {
    skeleton: Digest,
    symptom: Symptom,
    motifs: Motifs,
    functions: Vec<Failing>,
}

/// One bug.
struct Group {
    reproducer: Reproducer,
    /// Whether its motifs are the cause.
    is_general: bool,
    failures: Vec<Failure>,
}

impl Group {
    fn explains(&self, failure: &Failure) -> bool {
        self.is_general
            && self.reproducer.symptom() == failure.symptom
            && failure.motifs.has_all(self.reproducer.motifs)
    }
}

/// `passing` has the motifs of the run's passing skeletons. If the user interrupts, what was found
/// until then is returned.
pub(crate) fn triage(
    store: &Store,
    subject: &dyn Subject,
    failing: Vec<Failing>,
    mut passing: Vec<Motifs>,
    progress: &dyn Fn(Progress),
) -> Result<Findings, Error> {
    let total = failing.len();
    let failures = by_skeleton(failing);
    let without_skeleton = total - failures.iter().map(|it| it.functions.len()).sum::<usize>();
    let mut findings = Findings { without_skeleton, ..Findings::default() };
    let (mut reducer, mut groups, mut settled) =
        (Reducer::new(subject), Vec::<Group>::new(), without_skeleton);
    for failure in failures {
        let count = failure.functions.len();
        if let Some(group) = groups.iter_mut().find(|group| group.explains(&failure)) {
            group.failures.push(failure);
        } else if crate::interrupt::requested() {
            findings.not_reached += count;
        } else {
            let report = |blocks| progress(Progress { settled, bugs: groups.len(), blocks });
            let case = store.skeleton(failure.skeleton)?;
            match reducer.reduce(case, &failure.functions[0].outcome, &report) {
                Ok(Some(reproducer)) => {
                    passing.extend(reducer.take_passing());
                    file(&mut groups, reproducer, failure, &passing);
                }
                Ok(None) => findings.not_reproduced += count,
                Err(subject::Error::Interrupted) => findings.not_reached += count,
                Err(error) => return Err(error.into()),
            }
        }
        settled += count;
    }
    rank::rank(groups, &passing, &mut findings);
    Ok(findings)
}

/// The smallest first, as those reduce quickest and have the fewest causes at once.
fn by_skeleton(failing: Vec<Failing>) -> Vec<Failure> {
    let mut failures: BTreeMap<(u32, Digest, Symptom), Failure> = BTreeMap::new();
    for function in failing {
        let Some((skeleton, symptom)) = function.skeleton.zip(Symptom::of(&function.outcome))
        else {
            continue;
        };
        let (key, motifs) = ((function.blocks, skeleton, symptom.clone()), function.motifs);
        let failure = failures.entry(key).or_insert(Failure {
            skeleton,
            symptom,
            motifs,
            functions: Vec::new(),
        });
        failure.functions.push(function);
    }
    failures.into_values().collect()
}

/// Adds a reduced failure to the group that it is like, or to a new one.
fn file(groups: &mut Vec<Group>, reproducer: Reproducer, failure: Failure, passing: &[Motifs]) {
    // What varies from run to run cannot be reduced, so only its symptom tells it apart.
    let is_flaky = reproducer.outcome.status == Status::Flaky;
    let is_like = |group: &&mut Group| {
        let own = &group.reproducer;
        own.symptom() == failure.symptom
            && (is_flaky
                || own.census == reproducer.census
                || group.is_general && reproducer.motifs.has_all(own.motifs))
    };
    match groups.iter_mut().find(is_like) {
        Some(group) => group.failures.push(failure),
        None => {
            let is_general =
                !passing.iter().any(|motifs| motifs.has_all(reproducer.motifs)) && !is_flaky;
            groups.push(Group { reproducer, is_general, failures: vec![failure] });
        }
    }
}
