//! Shrinks any module for as long as it shows the same fault.
//!
//! Each step keeps the status, the category and the signature. It also keeps the module valid, and
//! its result as well defined as it was, since a tool may do anything with an undefined one.

use rustc_hash::FxHashSet;
use strum::VariantArray;

use super::plan::Plan;
use super::reproducer::{Reproducer, Symptom};
use crate::case::Case;
use crate::check::{self, Definedness};
use crate::corpus::Digest;
use crate::interrupt;
use crate::outcome::{Outcome, Status};
use crate::simplify::{Draft, Simplification, Size};
use crate::spirv::Module;
use crate::subject::{self, Error, Subject};

/// The candidates that are tried at once. It is fixed, so that no result depends on the number of jobs.
const ROUND: usize = 4;
/// The same for a tool with batches, whose start takes most of its time.
const BATCHED_ROUND: usize = 24;

/// `None` if the module no longer fails as `outcome` says. If the user interrupts, the best so far is
/// returned. `progress` hears how many instructions are left.
pub(crate) fn reduce_module(
    subject: &dyn Subject,
    case: Case,
    outcome: &Outcome,
    progress: &dyn Fn(usize),
) -> Result<Option<Reproducer>, Error> {
    let Some(wanted) = Symptom::of(outcome) else { return Ok(None) };
    if outcome.status == Status::Flaky {
        return Ok(Some(Reproducer::of_module(case, outcome.clone())));
    }
    let again = subject.judge(&[&case])?.remove(0);
    if !wanted.shows_in(&again) {
        return Ok(None);
    }
    // Each success would derail a batch.
    let is_batched = subject.batch_size() > 1 && !outcome.status.is_abrupt();
    let mut descent = Descent {
        subject,
        wanted,
        is_batched,
        is_well_typed: check::is_well_typed(&case),
        definedness: check::definedness(&case),
        draft: Draft::of(&case.module()),
        size: Size::of(&case.module()),
        tried: FxHashSet::default(),
        best: Reproducer::of_module(case, again),
    };
    match descent.descend(progress) {
        Ok(()) | Err(Error::Interrupted) => Ok(Some(descent.best)),
        Err(error) => Err(error),
    }
}

struct Descent<'a> {
    subject: &'a dyn Subject,
    wanted: Symptom,
    is_batched: bool,
    /// Those of the original.
    is_well_typed: bool,
    definedness: Definedness,
    best: Reproducer,
    draft: Draft,
    size: Size,
    /// The candidates that did not do.
    tried: FxHashSet<Digest>,
}

impl Descent<'_> {
    fn descend(&mut self, progress: &dyn Fn(usize)) -> Result<(), Error> {
        loop {
            let (before, mut plan) = (self.size, Plan::new(Simplification::VARIANTS.to_vec()));
            // What an edit leaves unused goes at once, until that first loses the fault.
            let mut sweeps = true;
            loop {
                progress(self.size.instructions());
                let (plans, cases) = self.next_round(&mut plan)?;
                if cases.is_empty() {
                    break;
                }
                let Some(first) = self.take_smallest(cases)? else { continue };
                // The others that failed may well work on the new module too.
                plan = plans[first].clone();
                let unused = Simplification::DropUnused;
                if sweeps
                    && let Some(case) =
                        self.candidate(unused.apply(&self.draft, 0..unused.sites(&self.draft)))
                {
                    sweeps = self.take_smallest(vec![case])?.is_some();
                }
            }
            if self.size == before {
                return Ok(());
            }
        }
    }

    /// The plan's next candidates, each with the plan as it was ahead of it.
    fn next_round(
        &mut self,
        plan: &mut Plan<Simplification>,
    ) -> Result<(Vec<Plan<Simplification>>, Vec<Case>), Error> {
        let (mut plans, mut cases) = (Vec::new(), Vec::<Case>::new());
        while cases.len() < if self.is_batched { BATCHED_ROUND } else { ROUND } {
            let here = plan.clone();
            let Some((edit, sites)) = plan.next(|edit| edit.sites(&self.draft)) else { break };
            if interrupt::requested() {
                return Err(Error::Interrupted);
            } else if let Some(case) = self.candidate(edit.apply(&self.draft, sites))
                && cases.iter().all(|other| other.digest() != case.digest())
            {
                plans.push(here);
                cases.push(case);
            }
        }
        Ok((plans, cases))
    }

    /// If the module is new, smaller and valid.
    fn candidate(&self, words: Vec<u32>) -> Option<Case> {
        let module =
            Module::parse(&words).ok().filter(|_| !self.tried.contains(&Digest::of(&words)))?;
        let case = (Size::of(&module) < self.size).then(|| Case::of_module(&module).ok())??;
        (!self.is_well_typed || check::is_well_typed(&case)).then_some(case)
    }

    /// Goes on from the smallest that shows the fault. Returns the position of the first that does.
    fn take_smallest(&mut self, cases: Vec<Case>) -> Result<Option<usize>, Error> {
        let most = if self.is_batched { BATCHED_ROUND } else { 1 };
        let outcomes = subject::screen_in_parallel(self.subject, &Vec::from_iter(&cases), most)?;
        let mut failing = Vec::new();
        for (at, (case, outcome)) in cases.into_iter().zip(outcomes).enumerate() {
            if self.wanted.shows_in(&outcome) {
                failing.push((Size::of(&case.module()), at, case, outcome));
            } else {
                self.tried.insert(case.digest());
            }
        }
        let first = failing.first().map(|&(_, at, ..)| at);
        failing.sort_by_key(|&(size, ..)| size);
        for (size, _, case, outcome) in failing {
            // A batch, or a busy machine, may have been the cause.
            let is_sure = !self.is_batched && !outcome.status.is_abrupt();
            let is_defined = self.definedness == Definedness::Unknown
                || check::definedness(&case) >= self.definedness;
            if is_defined && (is_sure || self.wanted.shows_in(&self.subject.judge(&[&case])?[0])) {
                (self.draft, self.size) = (Draft::of(&case.module()), size);
                self.best = Reproducer::of_module(case, outcome);
                return Ok(first);
            }
            self.tried.insert(case.digest());
        }
        Ok(None)
    }
}
