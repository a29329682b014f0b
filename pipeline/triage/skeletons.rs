//! The bugs behind the failures of skeletons.
//!
//! The smallest failure that no bug explains yet is reduced. If nothing that passes has all that
//! remains, that is taken for the cause, and explains each failure with the same symptom that has
//! it. Two reductions are one bug if they end alike, or if what they share is such a cause.

use std::collections::{BTreeMap, VecDeque};

use super::experiments::Experiments;
use super::group::{Failure, Groups};
use super::reproducer::Symptom;
use super::traits::{Measure, Traits};
use super::{Error, Findings, Progress, rank};
use crate::corpus::Digest;
use crate::skeleton::Motifs;
use crate::store::{self, Failing, RunId, Store};
use crate::subject::{self, Subject};

pub(super) fn triage(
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
    let mut findings = Findings { without_case: total - count(&open), ..Findings::default() };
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
        let report = |size| progress(Progress { settled, bugs, size });
        match experiments.reduce(
            store.skeleton(failure.skeleton)?,
            &failure.functions[0].outcome,
            &report,
        ) {
            Ok(Some(reduced)) => {
                findings.has_whole_bug |= !crate::interrupt::requested();
                open.extend(groups.file(reduced, failure, &mut experiments)?)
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
    failures.sort_by_key(|failure| failure.traits.count(Measure::Blocks));
    Ok(failures.into())
}
