//! Which failures are one bug.

use super::experiments::Experiments;
use super::reduce::Reduced;
use super::reproducer::Symptom;
use super::traits::Traits;
use crate::corpus::Digest;
use crate::outcome::Status;
use crate::store::Failing;
use crate::subject::Error;

/// The functions that have one skeleton and one symptom.
pub(super) struct Failure {
    pub(super) skeleton: Digest,
    pub(super) symptom: Symptom,
    pub(super) traits: Traits,
    pub(super) functions: Vec<Failing>,
}

/// One bug.
pub(super) struct Group {
    pub(super) reduced: Reduced,
    /// What each reduction of its failures has.
    shared: Traits,
    /// `None` if a skeleton with all of that passes.
    pub(super) cause: Option<Traits>,
    /// The reproducer comes from the first.
    pub(super) failures: Vec<Failure>,
}

#[derive(Default)]
pub(super) struct Groups(pub(super) Vec<Group>);

impl Groups {
    /// Gives the failure back unless it has a known bug's symptom and cause.
    pub(super) fn explain(&mut self, failure: Failure) -> Option<Failure> {
        let explains = |group: &&mut Group| {
            group.failures[0].symptom == failure.symptom
                && group.cause.is_some_and(|cause| failure.traits.has_all(&cause))
        };
        let Some(group) = self.0.iter_mut().find(explains) else { return Some(failure) };
        group.failures.push(failure);
        None
    }

    /// Adds a reduced failure to its bug, or as a new one. Returns the failures that were put down
    /// to a cause which has now turned out to be none.
    pub(super) fn file(
        &mut self,
        reduced: Reduced,
        failure: Failure,
        experiments: &mut Experiments,
    ) -> Result<Vec<Failure>, Error> {
        self.join(reduced, failure, experiments)?;
        let mut doubted = Vec::new();
        let is_refuted = |group: &Group, experiments: &Experiments| {
            group.cause.is_some_and(|it| experiments.refutes(&it))
        };
        while let Some(group) = self.0.iter_mut().find(|group| is_refuted(group, experiments)) {
            group.shared = group.reduced.traits;
            group.cause = cause_in(group.shared, experiments)?;
            doubted.extend(group.failures.drain(1..));
        }
        Ok(doubted)
    }

    fn join(
        &mut self,
        reduced: Reduced,
        failure: Failure,
        experiments: &mut Experiments,
    ) -> Result<(), Error> {
        // What varies from run to run cannot be reduced, so only its symptom tells it apart.
        let is_flaky = reduced.reproducer.outcome.status == Status::Flaky;
        let mut kin = Vec::from_iter(
            self.0.iter_mut().filter(|it| it.failures[0].symptom == failure.symptom),
        );
        if let Some(group) =
            kin.iter_mut().find(|it| is_flaky || it.reduced.census == reduced.census)
        {
            group.failures.push(failure);
            return Ok(());
        }
        for group in kin {
            let shared = group.shared.shared(&reduced.traits);
            if let Some(cause) = cause_in(shared, experiments)? {
                (group.shared, group.cause) = (shared, Some(cause));
                let is_plainer = reduced.traits.intricacy() < group.reduced.traits.intricacy();
                group.failures.insert(if is_plainer { 0 } else { group.failures.len() }, failure);
                if is_plainer {
                    group.reduced = reduced;
                }
                return Ok(());
            }
        }
        let shared = reduced.traits;
        let cause = if is_flaky { None } else { cause_in(shared, experiments)? };
        self.0.push(Group { reduced, shared, cause, failures: vec![failure] });
        Ok(())
    }
}

/// After an interruption, a bug is kept without its cause.
fn cause_in(traits: Traits, experiments: &mut Experiments) -> Result<Option<Traits>, Error> {
    match experiments.cause_in(traits) {
        Err(Error::Interrupted) => Ok(None),
        other => other,
    }
}
