//! A run's failures, and what passed beside them.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::Error;
use super::evidence::Source;
use super::experiments::Experiments;
use super::reproducer::Symptom;
use super::traits::Traits;
use crate::case::Case;
use crate::corpus::Digest;
use crate::interrupt;
use crate::replay::{self, StoredRun};
use crate::store::Failing;

/// How many of the run's skeletons that pass, or that have one symptom, are taken as evidence. The
/// second is for whole modules that pass, each of which is read from the dump again.
const SKELETONS_PER_OUTCOME: u32 = 5000;
const PASSING_MODULES: u32 = 200;

/// The functions that have one skeleton and one symptom, or one whole module.
pub(super) struct Failure {
    /// Of the skeleton or the module.
    pub(super) digest: Digest,
    pub(super) symptom: Symptom,
    pub(super) traits: Traits,
    pub(super) functions: Vec<Failing>,
    /// What still fails after the repair of other bugs, with its traits.
    pub(super) remainder: Option<(Case, Traits)>,
    /// Those bugs, by their positions. None is repaired twice.
    pub(super) repaired: Vec<usize>,
}

impl Failure {
    /// Of what is left to explain.
    pub(super) fn open_traits(&self) -> &Traits {
        self.remainder.as_ref().map_or(&self.traits, |(_, traits)| traits)
    }

    /// What is left to explain. `None` for a module that has left the dump.
    pub(super) fn open_case(&self, stored: &StoredRun) -> Result<Option<Case>, Error> {
        match &self.remainder {
            Some((case, _)) => Ok(Some(case.clone())),
            None => case(stored, self.digest),
        }
    }
}

fn case(StoredRun { store, run }: &StoredRun, digest: Digest) -> Result<Option<Case>, Error> {
    Ok(match run.whole_modules {
        true => replay::reread_case(store, digest, Some(run)).ok(),
        false => Some(store.skeleton(digest)?),
    })
}

/// Those that have a case, the smallest first, as those reduce quickest and have the fewest causes
/// at once. They become evidence, and so does what passed.
pub(super) fn load(
    stored: &StoredRun,
    failing: Vec<Failing>,
    experiments: &mut Experiments,
) -> Result<VecDeque<Failure>, Error> {
    let is_whole = stored.run.whole_modules;
    let mut alike: FxHashMap<(Digest, Symptom), Vec<Failing>> = FxHashMap::default();
    for function in failing {
        let digest = if is_whole { Some(function.key.module) } else { function.skeleton };
        if let Some(key) = digest.zip(Symptom::of(&function.outcome)) {
            alike.entry(key).or_default().push(function);
        }
    }
    let mut failures = Vec::new();
    let mut alike = Vec::from_iter(alike);
    alike.sort_by_key(|((digest, _), functions)| (*digest, functions[0].key));
    let mut counts = FxHashMap::<Symptom, u32>::default();
    for ((digest, symptom), functions) in alike {
        let traits = match interrupt::requested() {
            true => Some(Traits::default()),
            false => case(stored, digest)?.as_ref().map(Traits::of),
        };
        if let Some(traits) = traits {
            let count = counts.entry(symptom.general()).or_default();
            *count += 1;
            if *count <= SKELETONS_PER_OUTCOME {
                experiments.add_evidence(
                    digest,
                    || traits.clone(),
                    Some(&symptom),
                    Source::Independent,
                );
            }
            failures.push(Failure {
                digest,
                symptom,
                traits,
                functions,
                remainder: None,
                repaired: Vec::new(),
            });
        }
    }
    let most = if is_whole { PASSING_MODULES } else { SKELETONS_PER_OUTCOME };
    for digest in stored.store.passing(&stored.run, most)? {
        if failures.is_empty() || interrupt::requested() {
            break;
        } else if let Some(case) = case(stored, digest)? {
            experiments.add_evidence(digest, || Traits::of(&case), None, Source::Independent);
        }
    }
    failures.sort_by_key(|failure| failure.traits.block_count());
    Ok(failures.into())
}
