//! Puts each failure down to a bug, by a repair or else by a reduction.

use std::cmp::Reverse;
use std::collections::VecDeque;

use rayon::prelude::*;

use super::diagnosis::Diagnosis;
use super::evidence::Source;
use super::experiments::Experiments;
use super::failure::{self, Failure};
use super::group::Group;
use super::known::Known;
use super::reduce::{Candidate, Shape};
use super::repair::{Repaired, repair};
use super::reproducer::Symptom;
use super::{Error, Progress, Unexplained, confirm};
use crate::case::{Case, Scope};
use crate::interrupt;
use crate::replay::StoredRun;
use crate::store::{Failing, FunctionKey, KnownState};
use crate::subject;

/// How many failures are repaired at once.
const MAX_REPAIRS: usize = 96;
/// How often a failure is reduced again because its reduction slid to another bug.
const MAX_RETRIES: usize = 2;

/// What the repair of a failure has shown.
enum Repair {
    Confirms,
    /// The failure has another bug with the same symptom, and this still shows that.
    Leaves(Box<Shape>),
    Impossible,
}

pub(super) struct Sorter<'a> {
    stored: &'a StoredRun,
    pub(super) experiments: Experiments<'a>,
    open: VecDeque<Failure>,
    pub(super) groups: Vec<Group>,
    pub(super) unexplained: Unexplained,
    /// Whether any reduction ran to its end.
    pub(super) has_whole_bug: bool,
    total: usize,
    progress: &'a dyn Fn(Progress),
}

impl<'a> Sorter<'a> {
    pub(super) fn new(
        stored: &'a StoredRun,
        mut experiments: Experiments<'a>,
        failing: Vec<Failing>,
        progress: &'a dyn Fn(Progress),
    ) -> Result<Self, Error> {
        let total = failing.len();
        let open = failure::load(stored, failing, &mut experiments)?;
        let unexplained =
            Unexplained { without_case: total - functions(&open), ..Unexplained::default() };
        Ok(Self {
            stored,
            experiments,
            open,
            groups: Vec::new(),
            unexplained,
            has_whole_bug: false,
            total,
            progress,
        })
    }

    /// Only a function that passed in the base is sure to give a reproducer that does.
    pub(super) fn put_first(&mut self, has_passed: &dyn Fn(&FunctionKey) -> bool) {
        self.open.make_contiguous().sort_by_key(|it| !has_passed(&it.functions[0].key));
    }

    /// Tries each known bug's reproducer, and makes a bug of each whose symptom the run has.
    /// Returns their states, of which none is `Met` yet. An interruption cuts the list short.
    pub(super) fn recall(&mut self, known: &[Known]) -> Result<Vec<KnownState>, Error> {
        let mut states = Vec::new();
        for (at, bug) in known.iter().enumerate() {
            match self.recall_one(at, bug) {
                Ok(state) => states.push(state),
                Err(subject::Error::Interrupted) => break,
                Err(error) => return Err(error.into()),
            }
        }
        Ok(states)
    }

    fn recall_one(&mut self, at: usize, bug: &Known) -> Result<KnownState, subject::Error> {
        let outcome = confirm::worst_outcome(self.experiments.subject, &bug.case)?;
        let Some(symptom) = Symptom::of(&outcome) else {
            return Ok(KnownState::Fixed);
        };
        if bug.heading.as_ref().is_some_and(|heading| *heading != outcome.heading()) {
            return Ok(KnownState::Changed);
        }
        if self.open.iter().any(|failure| failure.symptom.general() == symptom.general())
            && let Some(reduced) =
                self.experiments.reduce(bug.case.clone(), &outcome, &[], &|_| ())?
        {
            self.groups.push(Group::new(reduced, Some(at), &mut self.experiments)?);
        }
        Ok(KnownState::NotMet)
    }

    pub(super) fn sort(&mut self) -> Result<(), Error> {
        self.sort_open()?;
        self.reopen_redundant()?;
        self.sort_open()?;
        self.unexplained.not_reached += functions(&self.open);
        Ok(self.join_groups()?)
    }

    fn sort_open(&mut self) -> Result<(), Error> {
        while !self.open.is_empty() && !interrupt::requested() {
            let before = functions(&self.open);
            let sorted = self.sorted();
            match self.step() {
                // What the step had in hand is lost to it.
                Err(Error::Tool(subject::Error::Interrupted)) => {
                    self.unexplained.not_reached +=
                        before - functions(&self.open) - (self.sorted() - sorted);
                }
                other => other?,
            }
        }
        Ok(())
    }

    /// A bug may have been made before the causes of those that explain it were clear.
    fn reopen_redundant(&mut self) -> Result<(), subject::Error> {
        for group in &mut self.groups {
            group.reconsider(&mut self.experiments)?;
        }
        for at in (0..self.groups.len()).rev().take_while(|_| !interrupt::requested()) {
            let group = self.groups.remove(at);
            if group.is_redundant_beside(&self.groups) {
                let anew = |failure| Failure { remainder: None, repaired: Vec::new(), ..failure };
                self.open.extend(group.failures.into_iter().map(anew));
            } else {
                self.groups.insert(at, group);
            }
        }
        Ok(())
    }

    fn sorted(&self) -> usize {
        self.groups.iter().map(|group| functions(&group.failures)).sum()
    }

    /// Repairs the next failures for as long as each has the cause of a bug, or else reduces one.
    fn step(&mut self) -> Result<(), Error> {
        let mut suspects = Vec::new();
        while suspects.len() < MAX_REPAIRS
            && let Some(group) = self.open.front().and_then(|next| self.suspect(next))
        {
            suspects.extend(self.open.pop_front().map(|failure| (failure, group)));
        }
        if suspects.is_empty() {
            return self.open.pop_front().map_or(Ok(()), |failure| self.reduce(failure));
        }
        let repairs = self.repair(&suspects)?;
        let (mut unrepaired, mut remainders) = (Vec::new(), Vec::new());
        for ((failure, group), repair) in suspects.into_iter().zip(repairs) {
            match repair {
                Repair::Impossible if !self.groups[group].explains_unrepaired(&failure) => {
                    unrepaired.push(failure)
                }
                Repair::Confirms | Repair::Impossible => self.groups[group].failures.push(failure),
                Repair::Leaves(rest) => remainders.push(failure.leaving(*rest, group)),
            }
        }
        // That reduction may make the others needless.
        let mut unrepaired = unrepaired.into_iter();
        let first = unrepaired.next();
        unrepaired.chain(remainders).rev().for_each(|failure| self.open.push_front(failure));
        first.map_or(Ok(()), |failure| self.reduce(failure))
    }

    /// Of the bugs whose cause the failure has, the one that predicts best.
    fn suspect(&self, failure: &Failure) -> Option<usize> {
        let suspects = (0..self.groups.len()).filter(|&at| {
            !failure.repaired.contains(&at) && self.groups[at].suspicion(failure).is_some()
        });
        suspects.max_by(|&one, &other| {
            let [one, other] = [one, other].map(|at| &self.groups[at].diagnosis);
            let by_precision = one.fit.all.precision().total_cmp(&other.fit.all.precision());
            one.fit.is_exact().cmp(&other.fit.is_exact()).then(by_precision)
        })
    }

    fn repair(&mut self, suspects: &[(Failure, usize)]) -> Result<Vec<Repair>, Error> {
        let mut cases: Vec<(Option<Case>, _)> = Vec::new();
        for (failure, group) in suspects {
            let is_repairable = !self.stored.run.whole_modules && !self.groups[*group].is_flaky();
            let case = is_repairable.then(|| failure.open_case(self.stored)).transpose()?;
            let cause = self.groups[*group].suspicion(failure).or(self.groups[*group].cause());
            cases.push((case.flatten(), cause.and_then(|cause| cause.0.first())));
        }
        let repaired: Vec<Option<Repaired>> = cases
            .par_iter()
            .map(|(case, condition)| repair(case.as_ref()?, (*condition)?))
            .collect();
        self.experiments.screen(repaired.iter().flatten().map(|it| &it.shape.case), usize::MAX)?;

        let mut repairs = Vec::new();
        for ((failure, _), repaired) in suspects.iter().zip(repaired) {
            repairs.push(repaired.map_or(Repair::Impossible, |Repaired { shape, is_faithful }| {
                let traits = || shape.traits();
                let trial = self.experiments.consult(&shape.case, Some(traits), Source::Derived);
                let remains = failure.symptom.resembles(&trial.outcome) && !trial.is_old();
                match (remains, is_faithful) {
                    (false, _) => Repair::Confirms,
                    (true, true) => Repair::Leaves(Box::new(shape)),
                    (true, false) => Repair::Impossible,
                }
            }));
        }
        Ok(repairs)
    }

    fn reduce(&mut self, mut failure: Failure) -> Result<(), Error> {
        let count = failure.functions.len();
        let Some(case) = failure.open_case(self.stored)? else {
            self.unexplained.without_case += count;
            return Ok(());
        };
        let Some(new) = self.reduce_faithfully(&failure, &case)? else {
            match failure.repaired.last() {
                Some(&group) => self.groups[group].failures.push(failure),
                None => self.unexplained.not_reproduced += count,
            }
            return Ok(());
        };
        self.has_whole_bug |= !interrupt::requested();
        let Some(group) = self.file(new)? else {
            self.groups.last_mut().expect("it has been filed").failures.push(failure);
            return Ok(());
        };
        // A reduction may have slid to an older bug, which must not hide the function's own.
        let is_second_time = failure.repaired.contains(&group);
        let suspect = [(failure, group)];
        let repair = if is_second_time || interrupt::requested() {
            None
        } else {
            self.repair(&suspect)?.pop()
        };
        [(failure, _)] = suspect;
        match repair {
            Some(Repair::Leaves(rest)) => self.open.push_front(failure.leaving(*rest, group)),
            _ => self.groups[group].failures.push(failure),
        }
        Ok(())
    }

    /// A group of its own for the reproducer. `None` if the case does not fail again.
    fn reduce_faithfully(
        &mut self,
        failure: &Failure,
        case: &Case,
    ) -> Result<Option<Group>, subject::Error> {
        let outcome = match &failure.remainder {
            Some(_) => self.experiments.judge(case)?.outcome,
            None => failure.functions[0].outcome.clone(),
        };
        if !failure.symptom.resembles(&outcome) {
            return Ok(None);
        }
        let settled = self.total - functions(&self.open) - failure.functions.len();
        let bugs = self.groups.iter().filter(|group| !group.failures.is_empty()).count();
        let report = |size| (self.progress)(Progress { settled, bugs, size });
        let mut forbidden = Vec::new();
        loop {
            let Some(reduced) =
                self.experiments.reduce(case.clone(), &outcome, &forbidden, &report)?
            else {
                return Ok(None);
            };
            let group = Group::new(reduced, None, &mut self.experiments)?;
            // A cause that the function lacks was made by the reduction, and is another bug's.
            let foreign = group
                .likely_cause()
                .and_then(|it| it.0.first())
                .filter(|it| !it.holds_in(failure.open_traits()));
            let may_retry = forbidden.len() < MAX_RETRIES
                && case.scope() == Scope::Skeleton
                && !interrupt::requested();
            match foreign.filter(|_| may_retry) {
                Some(condition) => forbidden.push(condition.clone()),
                None => return Ok(Some(group)),
            }
        }
    }

    /// Returns the group that takes it in. If none does, it becomes the last.
    fn file(&mut self, new: Group) -> Result<Option<usize>, subject::Error> {
        let mut best: Option<(usize, Diagnosis, (bool, bool, f64))> = None;
        for (at, group) in self.groups.iter().enumerate() {
            let Some(common) = group.common_diagnosis(&new, &mut self.experiments)? else {
                continue;
            };
            // Of those that explain it, the first came from the plainest failure.
            let explains = group.explains(&new);
            let precision = if explains { 1.0 } else { common.fit.all.precision() };
            let likeness = (group.has_twin_in(&new), explains, precision);
            if best.as_ref().is_none_or(|(.., most)| likeness > *most) {
                best = Some((at, common, likeness));
            }
        }
        let Some((at, common, _)) = best else {
            self.groups.push(new);
            return Ok(None);
        };
        self.groups[at].absorb(new, common);
        Ok(Some(at))
    }

    /// What was learnt later may show that two bugs are one.
    fn join_groups(&mut self) -> Result<(), subject::Error> {
        for group in &mut self.groups {
            group.reconsider(&mut self.experiments)?;
        }
        for group in std::mem::take(&mut self.groups) {
            self.file(group)?;
        }
        // The one with the most failures gives its cause to the whole.
        self.groups.sort_by_key(|group| Reverse(group.failures.len()));
        for group in std::mem::take(&mut self.groups) {
            match self.groups.iter_mut().find(|host| host.stops_with(&group)) {
                Some(host) => host.absorb(group, host.diagnosis.clone()),
                None => self.groups.push(group),
            }
        }
        Ok(())
    }
}

impl Failure {
    fn leaving(mut self, rest: Shape, repaired: usize) -> Self {
        self.repaired.push(repaired);
        let traits = rest.traits();
        Self { remainder: Some((rest.case, traits)), ..self }
    }
}

fn functions<'f>(failures: impl IntoIterator<Item = &'f Failure>) -> usize {
    failures.into_iter().map(|failure| failure.functions.len()).sum()
}
