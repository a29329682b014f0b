//! The search for ever smaller candidates that fail, whatever they are made of.

use std::ops::Range;

use super::plan::Plan;
use crate::case::Case;
use crate::check::Deviation;
use crate::interrupt;
use crate::outcome::{Category, Outcome, Status};
use crate::subject::Error;
use crate::triage::evidence::Source;
use crate::triage::experiments::{Experiments, Trial};
use crate::triage::reproducer::{Reproducer, Symptom};
use crate::triage::traits::Traits;

/// A tool with batches spends most of its time starting, so the best of this many is taken. More
/// would mostly be candidates that an earlier success makes pointless.
const MAX_ROUND: usize = 32;
/// The candidates of a round have at most about this many words.
const MAX_WORDS_IN_ROUND: usize = 150_000;

/// A valid case, with the edits that can make it smaller.
pub(in crate::triage) trait Candidate: Sized {
    type Edit: Copy;
    type Size: Ord;

    fn case(&self) -> &Case;

    fn size(&self) -> Self::Size;

    /// In the unit that progress is shown in.
    fn extent(&self) -> usize;

    fn traits(&self) -> Traits;

    /// Each list is tried to its end before the next.
    fn edits(&self) -> Vec<Vec<Self::Edit>>;

    fn sites(&self, edit: Self::Edit) -> usize;

    /// `None` unless the result is valid, smaller, and faithful to the original.
    fn edited(&self, edit: Self::Edit, sites: Range<usize>) -> Option<Self>;

    /// The edit that clears away what the others leave.
    const TIDY: Option<Self::Edit> = None;

    /// What is too slow to check before a candidate is known to fail.
    fn is_sound(&self) -> bool {
        true
    }

    /// Whether what happens to it is evidence of a cause.
    fn is_evidence(&self) -> bool {
        true
    }
}

/// What each candidate has to show.
#[derive(Clone)]
pub(super) struct Wanted {
    symptom: Symptom,
    outcome: Outcome,
    /// The worst rank that it may have in the base.
    base_rank: Option<u8>,
    /// The id of the block that a wrong result has to be explained by.
    block: Option<String>,
}

impl Wanted {
    /// `None` if the original's trial has no symptom like this one.
    pub(super) fn of(original: Trial, symptom: &Symptom) -> Option<Self> {
        let in_base = original.in_base.filter(|_| !original.is_old());
        Some(Self {
            symptom: Symptom::of(&original.outcome)
                .filter(|_| symptom.resembles(&original.outcome))?,
            base_rank: in_base.map(|status| status.rank().max(Status::Accepted.rank())),
            outcome: original.outcome,
            block: None,
        })
    }

    /// With less code, two blocks may store alike, and one then be blamed for the other.
    pub(super) fn at_the_same_block(&self) -> Self {
        Self { block: deviating_block(&self.outcome).map(str::to_owned), ..self.clone() }
    }

    pub(super) fn passes_in_base(&self) -> bool {
        self.base_rank == Some(Status::Accepted.rank())
    }

    pub(super) fn is_met_by(&self, trial: &Trial) -> bool {
        let is_new = |worst| trial.in_base.is_some_and(|status| status.rank() <= worst);
        self.symptom.shows_in(&trial.outcome)
            && self.base_rank.is_none_or(is_new)
            && self.block.as_deref().is_none_or(|it| deviating_block(&trial.outcome) == Some(it))
    }
}

fn deviating_block(outcome: &Outcome) -> Option<&str> {
    let is_wrong_result = outcome.category() == Some(&Category::WrongBehaviour);
    Deviation::block_in(outcome.detail().filter(|_| is_wrong_result)?)
}

/// A candidate, with the plan as it was ahead of it.
type Planned<C> = (Plan<<C as Candidate>::Edit>, C);

/// One reduction. Its result does not depend on the number of jobs.
pub(super) struct Descent<C> {
    wanted: Wanted,
    best: C,
    /// The words and the outcome of each that was the best, from the original on.
    path: Vec<(Vec<u32>, Outcome)>,
    /// Until that first loses the fault.
    tidies: bool,
}

impl<C: Candidate> Descent<C> {
    pub(super) fn new(original: C, wanted: Wanted) -> Self {
        let path = vec![(original.case().words().to_vec(), wanted.outcome.clone())];
        Self { wanted, best: original, path, tidies: true }
    }

    /// If the user interrupts, the best so far is returned.
    pub(super) fn run(
        mut self,
        experiments: &mut Experiments,
        progress: &dyn Fn(usize),
    ) -> Result<(Reproducer, Traits), Error> {
        match self.descend(experiments, progress).and_then(|()| self.confirm(experiments)) {
            Ok(()) | Err(Error::Interrupted) => {}
            Err(error) => return Err(error),
        }
        let reproducer = self.last();
        let is_best = reproducer.case.digest() == self.best.case().digest();
        let traits = if is_best { self.best.traits() } else { Traits::of(&reproducer.case) };
        Ok((reproducer, traits))
    }

    fn last(&self) -> Reproducer {
        let (words, outcome) = self.path.last().expect("the path starts with the original").clone();
        Reproducer { case: Case::of_valid(self.best.case().scope(), words), outcome }
    }

    /// Candidates were only screened, so the result has to fail in processes of its own too.
    fn confirm(&mut self, experiments: &Experiments) -> Result<(), Error> {
        while self.path.len() > 1 && !self.wanted.is_met_by(&experiments.judge(&self.last().case)?)
        {
            self.path.pop();
        }
        Ok(())
    }

    /// Tries each edit on all its sites at once, then on halves, and so on down to each alone.
    fn descend(
        &mut self,
        experiments: &mut Experiments,
        progress: &dyn Fn(usize),
    ) -> Result<(), Error> {
        loop {
            let before = self.best.size();
            self.tidies = true;
            for edits in self.best.edits() {
                let mut plan = Plan::new(edits);
                progress(self.best.extent());
                while self.step(experiments, &mut plan)? {
                    progress(self.best.extent());
                }
            }
            if self.best.size() == before {
                return Ok(());
            }
        }
    }

    /// Tries the plan's next candidates, and returns whether there were any. Jobs that a round
    /// leaves idle work ahead on the next rounds, which count only if it has no success.
    fn step(
        &mut self,
        experiments: &mut Experiments,
        plan: &mut Plan<C::Edit>,
    ) -> Result<bool, Error> {
        // Each crash would derail a batch.
        let batch = if self.wanted.outcome.status.is_abrupt() {
            1
        } else {
            experiments.subject.batch_size()
        };
        let room = MAX_WORDS_IN_ROUND / self.best.case().words().len();
        let round = batch.min(MAX_ROUND).min(room).max(1);
        let candidates =
            self.candidates(experiments, plan, round, round.max(rayon::current_num_threads()))?;
        let has_any = !candidates.is_empty();
        experiments.screen(candidates.iter().map(|(_, it)| it.case()), batch)?;

        let mut candidates = candidates.into_iter().peekable();
        while candidates.peek().is_some() {
            let (plans, tried): (Vec<_>, Vec<C>) = candidates.by_ref().take(round).unzip();
            if let Some(first) = self.take_smallest(experiments, tried) {
                // The others that failed may well work on the new candidate too.
                *plan = plans[first].clone();
                self.tidy(experiments)?;
                break;
            }
        }
        Ok(has_any)
    }

    /// At most `count`. None comes twice in a round.
    fn candidates(
        &self,
        experiments: &Experiments,
        plan: &mut Plan<C::Edit>,
        round: usize,
        count: usize,
    ) -> Result<Vec<Planned<C>>, Error> {
        let mut candidates: Vec<Planned<C>> = Vec::new();
        while candidates.len() < count.next_multiple_of(round) {
            if interrupt::requested() {
                return Err(Error::Interrupted);
            }
            let here = plan.clone();
            let Some((edit, sites)) = plan.next(|edit| self.best.sites(edit)) else { break };
            let Some(candidate) = self.best.edited(edit, sites) else { continue };
            let case = candidate.case();
            let is_twin =
                candidates.iter().any(|(_, other)| other.case().digest() == case.digest());
            if !is_twin && !experiments.has_ruled_out(case, |trial| self.wanted.is_met_by(trial)) {
                candidates.push((here, candidate));
            }
        }
        Ok(candidates)
    }

    /// Goes on from the smallest that fails as wanted. Returns the position of the first that does.
    fn take_smallest(&mut self, experiments: &mut Experiments, tried: Vec<C>) -> Option<usize> {
        let mut failing = Vec::new();
        for (at, candidate) in tried.into_iter().enumerate() {
            let traits = candidate.is_evidence().then_some(|| candidate.traits());
            let trial = experiments.consult(candidate.case(), traits, Source::Derived);
            if self.wanted.is_met_by(trial) {
                failing.push((at, trial.outcome.clone(), candidate));
            }
        }
        let first = failing.first()?.0;
        failing.sort_by_key(|(.., candidate)| candidate.size());
        let (_, outcome, best) = failing.into_iter().find(|(.., it)| it.is_sound())?;
        // A wrong result keeps the first explanation that it gets.
        self.wanted.symptom = Symptom::of(&outcome)?;
        self.path.push((best.case().words().to_vec(), outcome));
        self.best = best;
        Some(first)
    }

    fn tidy(&mut self, experiments: &mut Experiments) -> Result<(), Error> {
        let edit = C::TIDY.filter(|_| self.tidies);
        if let Some(tidied) = edit.and_then(|edit| self.best.edited(edit, 0..self.best.sites(edit)))
        {
            experiments.screen([tidied.case()], 1)?;
            self.tidies = self.take_smallest(experiments, vec![tidied]).is_some();
        }
        Ok(())
    }
}
