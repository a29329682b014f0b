//! Runs a structurizer on cases that no sweep gave it, and keeps what they show as evidence.

use std::collections::BTreeMap;

use fastrand::Rng;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::cause::Cause;
use super::evidence::{Evidence, Source};
use super::reproducer::Symptom;
use super::traits::Traits;
use crate::case::Case;
use crate::corpus::Digest;
use crate::generate;
use crate::outcome::{Outcome, Status};
use crate::skeleton::Kinds;
use crate::subject::{self, Error, Subject};

/// How many generated skeletons there are to test a cause with, and how many each cause gets.
const GENERATED: usize = 2000;
const TRIES_PER_CAUSE: usize = 12;

#[derive(Clone)]
pub(super) struct Trial {
    pub(super) outcome: Outcome,
    /// Of a case that fails, if there is a base.
    pub(super) in_base: Option<Status>,
}

impl Trial {
    /// Whether the base is known to do no better.
    pub(super) fn is_old(&self) -> bool {
        self.in_base.is_some_and(|status| status.rank() >= self.outcome.status.rank())
    }
}

pub(crate) struct Experiments<'a> {
    pub(super) subject: &'a dyn Subject,
    /// The structurizer that the failures regressed from.
    pub(super) base: Option<&'a dyn Subject>,
    pub(super) evidence: Evidence,
    trials: FxHashMap<Digest, Trial>,
    /// What idle jobs have tried ahead may bear on no result, or that would depend on their number.
    consulted: FxHashSet<Digest>,
    in_evidence: FxHashSet<Digest>,
    /// The structured and the unstructured ones, the plainest first. Empty until a cause needs them.
    generated: [Vec<(Case, Traits)>; 2],
}

impl<'a> Experiments<'a> {
    pub(crate) fn new(subject: &'a dyn Subject, base: Option<&'a dyn Subject>) -> Self {
        let (evidence, trials, consulted, in_evidence, generated) = Default::default();
        Self { subject, base, evidence, trials, consulted, in_evidence, generated }
    }

    /// In processes of its own, and twice if it crashes.
    pub(super) fn judge(&self, case: &Case) -> Result<Trial, Error> {
        let outcome = self.subject.judge(&[case])?.remove(0);
        let base = self.base.filter(|_| !outcome.status.passes());
        let in_base = base.map(|base| base.judge(&[case])).transpose()?.map(|it| it[0].status);
        Ok(Trial { outcome, in_base })
    }

    /// Tries those that are new, on all jobs, none of which takes more than `most` at once.
    pub(super) fn screen<'c>(
        &mut self,
        cases: impl IntoIterator<Item = &'c Case>,
        most: usize,
    ) -> Result<(), Error> {
        let cases = Vec::from_iter(
            cases.into_iter().filter(|case| !self.trials.contains_key(&case.digest())),
        );
        let outcomes = subject::screen_in_parallel(self.subject, &cases, most)?;
        let failing = cases.iter().zip(&outcomes).filter(|(_, it)| !it.status.passes());
        let failing = Vec::from_iter(failing.map(|(&case, _)| case));
        let in_base = self.base.map(|base| subject::screen_in_parallel(base, &failing, most));
        let mut in_base = in_base.transpose()?.into_iter().flatten();
        for (case, outcome) in cases.into_iter().zip(outcomes) {
            let in_base = if outcome.status.passes() { None } else { in_base.next() };
            self.trials
                .insert(case.digest(), Trial { outcome, in_base: in_base.map(|it| it.status) });
        }
        Ok(())
    }

    /// The trial of a screened case, which with its traits becomes evidence.
    pub(super) fn consult(
        &mut self,
        case: &Case,
        traits: Option<impl FnOnce() -> Traits>,
        source: Source,
    ) -> &Trial {
        self.consulted.insert(case.digest());
        let trial = &self.trials[&case.digest()];
        // One that was to be run, and could not be, may well have been miscompiled.
        let is_unrun = trial.outcome.status == Status::Accepted && trial.outcome.coverage.is_some();
        if let Some(traits) = traits.filter(|_| !is_unrun && !trial.is_old()) {
            self.add_evidence(case.digest(), traits, Symptom::of(&trial.outcome).as_ref(), source);
        }
        &self.trials[&case.digest()]
    }

    /// Whether a case is known to be of no use.
    pub(super) fn has_ruled_out(&self, case: &Case, is_of_use: impl Fn(&Trial) -> bool) -> bool {
        self.consulted.contains(&case.digest()) && !is_of_use(&self.trials[&case.digest()])
    }

    /// Each case counts once.
    pub(super) fn add_evidence(
        &mut self,
        case: Digest,
        traits: impl FnOnce() -> Traits,
        symptom: Option<&Symptom>,
        source: Source,
    ) {
        if self.in_evidence.insert(case) {
            self.evidence.add(traits(), symptom, source);
        }
    }

    /// Tries some generated skeletons that have each of these causes. Returns whether any was new.
    pub(super) fn challenge(
        &mut self,
        causes: &[Cause],
        unstructured: bool,
    ) -> Result<bool, Error> {
        let pool = &mut self.generated[usize::from(unstructured)];
        if pool.is_empty() {
            *pool = generated(self.subject.identity().map(|tool| &tool.left_out), unstructured);
        }
        let mut new = BTreeMap::new();
        for cause in causes {
            let fitting = pool.iter().filter(|(_, traits)| cause.holds_in(traits));
            for (case, traits) in fitting.take(TRIES_PER_CAUSE) {
                if !self.consulted.contains(&case.digest())
                    && !self.in_evidence.contains(&case.digest())
                {
                    new.insert(case.digest(), (case.clone(), traits.clone()));
                }
            }
        }
        self.screen(new.values().map(|(case, _)| case), usize::MAX)?;
        let has_new = !new.is_empty();
        for (case, traits) in new.into_values() {
            self.consult(&case, Some(|| traits), Source::Independent);
        }
        Ok(has_new)
    }
}

fn generated(left_out: Option<&Kinds>, unstructured: bool) -> Vec<(Case, Traits)> {
    let random = Rng::with_seed(0);
    let skeletons = match unstructured {
        true => Vec::from_iter(generate::unstructured_at_random(random).take(GENERATED)),
        false => Vec::from_iter(generate::at_random(random).take(GENERATED)),
    };
    let usable = |it: &_| left_out.is_none_or(|gone| gone.is_disjoint(it));
    let described = skeletons.par_iter().filter(|it| usable(&it.kinds())).map(|skeleton| {
        let case = Case::of_skeleton(skeleton);
        let traits = Traits::of(&case);
        (case, traits)
    });
    let mut all: Vec<_> = described.collect();
    all.sort_by_key(|(_, traits)| (traits.motifs().len(), traits.block_count()));
    all
}
