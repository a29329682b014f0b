//! What has been tried on one structurizer, and what that shows of a bug's cause.

use fastrand::Rng;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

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

pub(crate) struct Experiments<'a> {
    pub(super) subject: &'a dyn Subject,
    outcomes: FxHashMap<Digest, Outcome>,
    /// Of the skeletons that are known to pass, in the run or here.
    pub(super) passing: FxHashSet<Traits>,
    /// The plainest first. Empty until a cause needs them.
    generated: Vec<(Case, Traits)>,
}

impl<'a> Experiments<'a> {
    pub(crate) fn new(subject: &'a dyn Subject) -> Self {
        let (outcomes, passing) = Default::default();
        Self { subject, outcomes, passing, generated: Vec::new() }
    }

    pub(super) fn outcome(&self, case: &Case) -> Option<&Outcome> {
        self.outcomes.get(&case.digest())
    }

    /// Tries those that are new, on all jobs.
    pub(super) fn screen<'c>(
        &mut self,
        cases: impl Iterator<Item = (&'c Case, Traits)>,
    ) -> Result<(), Error> {
        let (cases, all_traits): (Vec<&Case>, Vec<Traits>) =
            cases.filter(|(case, _)| self.outcome(case).is_none()).unzip();
        let outcomes = subject::screen_in_parallel(self.subject, &cases, usize::MAX)?;
        for ((case, traits), outcome) in cases.into_iter().zip(all_traits).zip(outcomes) {
            // One that was to be run, and could not be, may well have been miscompiled.
            let is_unrun = outcome.status == Status::Accepted && outcome.coverage.is_some();
            self.passing.extend((outcome.status.passes() && !is_unrun).then_some(traits));
            self.outcomes.insert(case.digest(), outcome);
        }
        Ok(())
    }

    /// Whether a skeleton that has all of this is known to pass.
    pub(super) fn refutes(&self, cause: &Traits) -> bool {
        self.passing.iter().any(|traits| traits.has_all(cause))
    }

    /// The motifs of `traits`, or else all of it, if nothing that has that much passes.
    pub(super) fn cause_in(&mut self, traits: Traits) -> Result<Option<Traits>, Error> {
        for cause in [Traits::of_motifs(traits.motifs), traits] {
            if self.withstands(&cause)? {
                return Ok(Some(cause));
            }
        }
        Ok(None)
    }

    /// A dump may lack the skeleton that would pass, so generated ones are tried too.
    fn withstands(&mut self, cause: &Traits) -> Result<bool, Error> {
        if self.generated.is_empty() && !self.refutes(cause) {
            self.generated = generated(self.subject.identity().map(|tool| &tool.left_out));
        }
        let fitting = self.generated.iter().filter(|(_, traits)| traits.has_all(cause));
        let fitting = Vec::from_iter(fitting.take(TRIES_PER_CAUSE).cloned());
        for round in fitting.chunks(self.subject.batch_size() * rayon::current_num_threads()) {
            if !self.refutes(cause) {
                self.screen(round.iter().map(|(case, traits)| (case, *traits)))?;
            }
        }
        Ok(!self.refutes(cause))
    }
}

fn generated(left_out: Option<&Kinds>) -> Vec<(Case, Traits)> {
    let skeletons = Vec::from_iter(generate::at_random(Rng::with_seed(0)).take(GENERATED));
    let usable = |it: &_| left_out.is_none_or(|gone| gone.is_disjoint(it));
    let described = skeletons.par_iter().filter(|it| usable(&it.kinds())).map(|skeleton| {
        let case = Case::of_skeleton(skeleton);
        let traits = case.with_function(|it| Traits::new(it, skeleton.motifs(it)));
        (case, traits)
    });
    let mut all: Vec<_> = described.collect();
    all.sort_by_key(|(_, traits)| traits.intricacy());
    all
}
