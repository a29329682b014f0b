//! Shrinks a case for as long as it shows the same fault: first its shape, then its instructions.
//!
//! Each step keeps the status, the category and the signature. Where there is a base, it also
//! keeps the case a regression.

mod descent;
mod instructions;
mod plan;
mod shape;

pub(super) use self::descent::Candidate;
use self::descent::{Descent, Wanted};
use self::instructions::{Instructions, Rules};
pub(super) use self::shape::Shape;
use super::cause::{Cause, Condition};
use super::diagnosis::Diagnosis;
use super::experiments::Experiments;
use super::reproducer::{Reproducer, Symptom};
use super::traits::Traits;
use super::{features, repair};
use crate::case::{Case, Scope};
use crate::outcome::{Outcome, Status};
use crate::skeleton::{Motif, Motifs, Trait};
use crate::subject::Error;

/// A reproducer in which the fault can be told from all else.
#[derive(Clone)]
pub(super) struct Reduced {
    pub(super) reproducer: Reproducer,
    pub(super) symptom: Symptom,
    pub(super) traits: Traits,
    /// Whether there is a base, and it was reduced from what that passes.
    pub(super) passes_in_base: bool,
}

impl Reduced {
    /// What varies from run to run cannot be reduced, and is left as it was.
    pub(super) fn is_flaky(&self) -> bool {
        self.reproducer.outcome.status == Status::Flaky
    }
}

impl Experiments<'_> {
    /// Both reductions, for a case on its own. `None` if it no longer fails as `outcome` says. If
    /// the user interrupts, the best so far is returned. `progress` hears how many blocks of a
    /// skeleton, or instructions of a whole module, are left.
    pub(crate) fn reproduce(
        &mut self,
        case: Case,
        outcome: &Outcome,
        progress: &dyn Fn(usize),
    ) -> Result<Option<Reproducer>, Error> {
        let Some(reduced) = self.reduce(case, outcome, &[], progress)? else { return Ok(None) };
        let is_skeleton = reduced.reproducer.case.scope() == Scope::Skeleton;
        let diagnosis =
            if is_skeleton { Diagnosis::of(&[&reduced], self)? } else { Diagnosis::default() };
        self.shorten(&reduced, &diagnosis.cause).map(Some)
    }

    /// A skeleton's shape, in which nothing `forbidden` comes to hold, or all of a whole module.
    pub(super) fn reduce(
        &mut self,
        case: Case,
        outcome: &Outcome,
        forbidden: &[Condition],
        progress: &dyn Fn(usize),
    ) -> Result<Option<Reduced>, Error> {
        let Some(symptom) = Symptom::of(outcome) else { return Ok(None) };
        let original = Reproducer { case, outcome: outcome.clone() };
        if outcome.status == Status::Flaky {
            return Ok(Some(Reduced {
                traits: Traits::of(&original.case),
                reproducer: original,
                symptom,
                passes_in_base: false,
            }));
        }
        let case = self.as_the_base_takes_it(original.case, &symptom)?;
        let Some(wanted) = Wanted::of(self.judge(&case)?, &symptom) else { return Ok(None) };
        let passes_in_base = wanted.passes_in_base();
        let (reproducer, mut traits) = if case.scope() == Scope::WholeModule {
            let rules = Rules::for_whole_module(&case);
            Descent::new(Instructions::new(case, &rules), wanted).run(self, progress)?
        } else {
            let Some(shape) = Shape::of(case) else { return Ok(None) };
            Descent::new(shape.forbidding(forbidden), wanted).run(self, progress)?
        };
        features::drop_idle_requirements(
            &mut traits.features,
            reproducer.outcome.detail().unwrap_or_default(),
        );
        let symptom = Symptom::of(&reproducer.outcome).unwrap_or(symptom);
        Ok(Some(Reduced { reproducer, symptom, traits, passes_in_base }))
    }

    /// The base's sweep did without the kinds that the base fails on.
    fn as_the_base_takes_it(&self, case: Case, symptom: &Symptom) -> Result<Case, Error> {
        let left_out = self.base.and_then(|base| base.identity()).map(|tool| &tool.left_out);
        match left_out.and_then(|kinds| Shape::of(case.clone())?.without(kinds)) {
            Some(plain) if symptom.resembles(&self.judge(&plain)?.outcome) => Ok(plain),
            _ => Ok(case),
        }
    }

    /// Takes a skeleton's instructions out, which are mostly its hash, and numbers the ids anew.
    pub(super) fn shorten(
        &mut self,
        reduced: &Reduced,
        cause: &Cause,
    ) -> Result<Reproducer, Error> {
        match self.try_to_shorten(reduced, cause) {
            Ok(Some(short)) => Ok(short),
            Ok(None) | Err(Error::Interrupted) => Ok(reduced.reproducer.clone()),
            Err(error) => Err(error),
        }
    }

    fn try_to_shorten(
        &mut self,
        reduced: &Reduced,
        cause: &Cause,
    ) -> Result<Option<Reproducer>, Error> {
        let (case, symptom) = (&reduced.reproducer.case, &reduced.symptom);
        let wanted = (!reduced.is_flaky()).then(|| self.judge(case)).transpose()?;
        let Some(wanted) = wanted.and_then(|trial| Wanted::of(trial, symptom)) else {
            return Ok(None);
        };
        let mut short = reduced.reproducer.clone();
        if case.scope() == Scope::Skeleton {
            // A constant in place of each decision saves the most, but may bring a fault of its own.
            let bare = [Trait::ConstantCondition, Trait::EmptyHeader, Trait::PhiOnlyHeader];
            for gains in [bare.map(Motif::Trait).into_iter().collect(), Motifs::default()] {
                let rules = Rules::for_skeleton(case, cause, gains);
                let descent = Descent::new(
                    Instructions::new(case.clone(), &rules),
                    wanted.at_the_same_block(),
                );
                short = descent.run(self, &|_| ())?.0;
                if !self.has_gained_a_fault(&short.case, reduced, cause)? {
                    break;
                }
            }
        }
        let Some(case) = instructions::as_assembled(&short.case) else { return Ok(Some(short)) };
        let trial = self.judge(&case)?;
        Ok(Some(if wanted.is_met_by(&trial) {
            Reproducer { case, outcome: trial.outcome }
        } else {
            short
        }))
    }

    /// Whether the motifs that `short` has gained may fail in the same way without the cause.
    fn has_gained_a_fault(
        &mut self,
        short: &Case,
        long: &Reduced,
        cause: &Cause,
    ) -> Result<bool, Error> {
        let has_gained = !long.traits.motifs().has_all(Traits::of(short).motifs());
        if !has_gained {
            return Ok(false);
        }
        let Some(repaired) = cause.0.first().and_then(|it| repair::repair(short, it)) else {
            return Ok(true);
        };
        Ok(long.symptom.resembles(&self.judge(&repaired.shape.case)?.outcome))
    }
}
