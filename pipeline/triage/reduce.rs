//! Shrinks a skeleton for as long as it shows the same fault.
//!
//! A reduction is faithful: it keeps the status, the category and the signature, and gains no motif.
//! One message may have many causes, and left free, it would slide to whichever is smallest.

use std::ops::Range;

use strum::VariantArray;

use super::experiments::Experiments;
use super::plan::Plan;
use super::reproducer::{Reproducer, Symptom};
use super::traits::Traits;
use crate::case::{Case, Scope};
use crate::index::IndexVec;
use crate::interrupt;
use crate::outcome::{Outcome, Status};
use crate::skeleton::{Edit, Motifs, Skeleton};
use crate::spirv::Block;
use crate::subject::Error;

/// A larger batch would mostly hold candidates that an earlier success makes pointless.
const MAX_BATCH: usize = 24;
/// The candidates that are tried together have at most about this many blocks for each job.
const MAX_BLOCKS_IN_FLIGHT: usize = 1500;

/// What two reductions of one fault have in common, however their blocks are ordered: the motifs,
/// and for each block its ways out, the blocks that it declares, and its phis.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Census(Motifs, Vec<[usize; 3]>);

pub(crate) struct Reduced {
    pub(crate) reproducer: Reproducer,
    pub(super) traits: Traits,
    pub(super) census: Census,
}

/// A valid skeleton, with what edits need to know of it.
struct Candidate {
    skeleton: Skeleton,
    case: Case,
    traits: Traits,
    size: [usize; 4],
    enclosing: IndexVec<Block, Option<Block>>,
}

impl Candidate {
    fn new(skeleton: Skeleton, case: Case) -> Self {
        let (traits, enclosing) = case.with_function(|function| {
            (
                Traits::new(function, skeleton.motifs(function)),
                function.blocks().map(|it| function.enclosing_header(it)).collect(),
            )
        });
        Self { size: skeleton.size(), skeleton, case, traits, enclosing }
    }

    fn into_reduced(self, outcome: Outcome) -> Reduced {
        let nodes = self.skeleton.nodes.values();
        let mut blocks = Vec::from_iter(
            nodes.map(|it| [it.exit.targets().len(), it.declared().count(), it.phis.len()]),
        );
        blocks.sort_unstable();
        let Self { case, traits, .. } = self;
        Reduced {
            reproducer: Reproducer { case, outcome, blocks: blocks.len() as u32 },
            traits,
            census: Census(traits.motifs, blocks),
        }
    }
}

/// One reduction.
struct Descent {
    wanted: Symptom,
    /// Constructs may come to lie as any did in the original. Any other motif is gone for good.
    general: Motifs,
    /// Each that failed as wanted, the smallest last.
    path: Vec<(Candidate, Outcome)>,
    /// How many candidates one job gets at once.
    batch: usize,
}

impl Descent {
    fn best(&self) -> &Candidate {
        &self.path.last().expect("the path starts with the original").0
    }

    fn candidate(&self, edit: Edit, sites: Range<usize>) -> Option<Candidate> {
        let best = self.best();
        let skeleton = edit
            .apply(&best.skeleton, sites, &best.enclosing)
            .filter(|it| it.size() < best.size)?;
        let case = Case::new(Scope::Skeleton, skeleton.encode()).ok()?;
        let allowed = best.traits.motifs.union(self.general);
        Some(Candidate::new(skeleton, case))
            .filter(|candidate| allowed.has_all(candidate.traits.motifs))
    }
}

impl Experiments<'_> {
    /// `None` if the skeleton no longer fails as `outcome` says. If the user interrupts, the best so
    /// far is returned. `progress` hears how many blocks are left.
    pub(crate) fn reduce(
        &mut self,
        case: Case,
        outcome: &Outcome,
        progress: &dyn Fn(usize),
    ) -> Result<Option<Reduced>, Error> {
        let Some((wanted, skeleton)) = Symptom::of(outcome).zip(case.with_function(Skeleton::of))
        else {
            return Ok(None);
        };
        let original = Candidate::new(skeleton, case);
        progress(original.size[0]);
        if outcome.status == Status::Flaky {
            return Ok(Some(original.into_reduced(outcome.clone())));
        }
        let again = self.subject.judge(&[&original.case])?.remove(0);
        if !wanted.shows_in(&again) {
            return Ok(None);
        }
        // Each success would derail a batch.
        let batch =
            if outcome.status.is_abrupt() { 1 } else { self.subject.batch_size().min(MAX_BATCH) };
        let general = original.traits.motifs.iter().filter(|motif| motif.is_general()).collect();
        let mut descent = Descent { wanted, general, path: vec![(original, again)], batch };
        match self.descend(&mut descent, progress).and_then(|()| self.confirm(&mut descent)) {
            Ok(()) | Err(Error::Interrupted) => {}
            Err(error) => return Err(error),
        }
        Ok(descent.path.pop().map(|(best, outcome)| best.into_reduced(outcome)))
    }

    /// Candidates were only screened, so the result has to fail in processes of its own too.
    fn confirm(&self, descent: &mut Descent) -> Result<(), Error> {
        while descent.path.len() > 1
            && !descent.wanted.shows_in(&self.subject.judge(&[&descent.best().case])?[0])
        {
            descent.path.pop();
        }
        Ok(())
    }

    /// Tries each edit on all its sites at once, then on halves, and so on down to each alone. The
    /// control flow goes first, so that there is little left to clear of its values.
    fn descend(&mut self, descent: &mut Descent, progress: &dyn Fn(usize)) -> Result<(), Error> {
        loop {
            let before = descent.best().size;
            for is_structural in [true, false] {
                let edits = Vec::from_iter(
                    Edit::VARIANTS.iter().copied().filter(|it| it.is_structural() == is_structural),
                );
                let mut plan = Plan::new(edits);
                while self.step(descent, &mut plan)? {
                    progress(descent.best().size[0]);
                }
            }
            if descent.best().size == before {
                return Ok(());
            }
        }
    }

    /// Tries the plan's next candidates together, and takes the smallest that fails. Returns whether
    /// there were any.
    fn step(&mut self, descent: &mut Descent, plan: &mut Plan<Edit>) -> Result<bool, Error> {
        let jobs = rayon::current_num_threads();
        let batch = descent.batch.min(MAX_BLOCKS_IN_FLIGHT / descent.best().size[0]).max(1);
        let mut candidates: Vec<(Plan<Edit>, Candidate)> = Vec::new();
        while candidates.len() < batch * jobs && !interrupt::requested() {
            let here = plan.clone();
            let Some((edit, sites)) = plan.next(|it| it.sites(&descent.best().skeleton)) else {
                break;
            };
            let Some(candidate) = descent.candidate(edit, sites) else { continue };
            let digest = candidate.case.digest();
            match self.outcome(&candidate.case).map(Symptom::of) {
                Some(known) if known.as_ref() != Some(&descent.wanted) => {}
                _ if candidates.iter().any(|(_, other)| other.case.digest() == digest) => {}
                _ => candidates.push((here, candidate)),
            }
        }
        if interrupt::requested() {
            return Err(Error::Interrupted);
        } else if candidates.is_empty() {
            return Ok(false);
        }
        self.screen(candidates.iter().map(|(_, it)| (&it.case, it.traits)))?;
        let outcome = |it: &Candidate| self.outcome(&it.case).expect("it has been tried");
        candidates.retain(|(_, it)| descent.wanted.shows_in(outcome(it)));
        // The others that failed may well work on the new skeleton too.
        *plan = candidates.first().map_or(plan.clone(), |(first, _)| first.clone());
        if let Some((_, best)) = candidates.into_iter().min_by_key(|(_, candidate)| candidate.size)
        {
            let outcome = outcome(&best).clone();
            descent.path.push((best, outcome));
        }
        Ok(true)
    }
}
