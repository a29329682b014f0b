//! Counts every function that the page could list, and keeps a few thousand of what may be millions.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use super::cause::{Cause, Kind, Severity};
use super::figures::Sums;
use crate::compare::{Change, Entry, Example, Pair, Role};
use crate::corpus::Digest;
use crate::store::PassCount;

const MAX_FUNCTIONS: usize = 5000;
/// The surplus is dropped each time that this many more were taken.
const INTAKE: usize = 3 * MAX_FUNCTIONS;
/// This many regressions of a cause and game are kept for each lesser change of one.
const REGRESSION_WEIGHT: usize = 8;

/// The lowest is kept first: the smallest failure, or the pass whose figures moved most.
type Priority = (u64, Digest, Option<u32>);

/// A function that was kept.
pub(super) struct Sampled {
    pub(super) kind: Kind,
    pub(super) cause: Cause,
    pub(super) base: Option<Example>,
    pub(super) candidate: Option<Example>,
    pub(super) games: Vec<String>,
    pub(super) priority: Priority,
}

impl Sampled {
    /// The candidate's side, if there is one.
    pub(super) fn subject(&self) -> (Role, &Example) {
        let candidate = self.candidate.as_ref().map(|it| (Role::Candidate, it));
        candidate.or(self.base.as_ref().map(|it| (Role::Base, it))).expect("it is in some run")
    }

    /// The side that its cause is taken from.
    pub(super) fn explanation(&self) -> (Role, &Example) {
        match &self.base {
            Some(base) if self.kind == Kind::Change(Change::Fixed) => (Role::Base, base),
            _ => self.subject(),
        }
    }
}

/// The functions of one kind and cause.
#[derive(Default)]
pub(super) struct Cohort {
    pub(super) functions: u64,
    /// A function that several games hold is in each.
    pub(super) games: BTreeMap<String, Share>,
}

/// One game's part of a [`Cohort`].
#[derive(Default)]
pub(super) struct Share {
    pub(super) functions: u64,
    kept: Vec<Rc<Sampled>>,
    /// The best that was dropped. Nothing after it can be kept any more.
    cutoff: Option<Priority>,
}

/// Every cause and game gets its turn, so that a rare one is not crowded out by a common one.
#[derive(Default)]
pub(crate) struct Sample {
    pub(super) cohorts: BTreeMap<(Kind, Cause), Cohort>,
    /// Of every function, changed or not.
    pub(super) sums: Sums,
    /// In the base and in the candidate, of the functions that both have.
    pub(super) paired: [PassCount; 2],
    taken: usize,
}

impl Sample {
    /// Takes a function of two runs.
    pub(crate) fn see_pair(&mut self, pair: Pair<'_>) {
        let (base, candidate) = (pair.base(), pair.candidate());
        self.sums.add(base.map(|it| it.row), candidate.map(|it| it.row));
        if let Pair::Both { base, candidate } = pair {
            for (count, entry) in self.paired.iter_mut().zip([base, candidate]) {
                count.add(PassCount::of([entry.row.status].into_iter()));
            }
        }
        let kind = match (pair.change(), pair) {
            (Some(change), _) => Kind::Change(change),
            (None, Pair::Ambiguous(..)) => Kind::Ambiguous,
            (None, _) => return,
        };
        let cause = match base {
            Some(base) if kind == Kind::Change(Change::Fixed) || candidate.is_none() => {
                Cause::of(Role::Base, base.row)
            }
            _ => Cause::of(Role::Candidate, pair.subject().row),
        };
        self.offer(kind, cause, pair.subject(), [base, candidate]);
    }

    /// Takes a function of a single run.
    pub(crate) fn see_entry(&mut self, entry: Entry<'_>) {
        self.sums.add(None, Some(entry.row));
        if !entry.row.status.passes() {
            let kind = Kind::Failing(Severity(entry.row.status));
            self.offer(kind, Cause::of(Role::Candidate, entry.row), entry, [None, Some(entry)]);
        }
    }

    fn offer(&mut self, kind: Kind, cause: Cause, subject: Entry<'_>, sides: [Option<Entry>; 2]) {
        let size = match sides {
            [Some(base), Some(candidate)] if cause.status().passes() => {
                let figures = base.row.figures.values().zip(candidate.row.figures.values());
                let moves = figures.filter_map(|(old, new)| Some(u64::from(old?.abs_diff(new?))));
                u64::MAX - moves.sum::<u64>()
            }
            _ => subject.row.blocks.map_or(u64::MAX, u64::from),
        };
        let priority = (size, subject.module.digest, subject.row.function);
        let games = subject.module.games();
        let cohort = self.cohorts.entry((kind, cause.clone())).or_default();
        cohort.functions += 1;
        let mut sampled = None;
        // An unfinished sweep may not have recorded any copy yet.
        for &game in games.iter().chain(games.is_empty().then_some(&"")) {
            let share = cohort.games.entry(game.to_owned()).or_default();
            share.functions += 1;
            if share.cutoff.is_none_or(|cutoff| priority < cutoff) {
                share.kept.push(Rc::clone(sampled.get_or_insert_with(|| {
                    let [base, candidate] = sides.map(|side| side.map(Entry::to_example));
                    let games = games.iter().map(|&game| game.to_owned()).collect();
                    Rc::new(Sampled {
                        kind,
                        cause: cause.clone(),
                        base,
                        candidate,
                        games,
                        priority,
                    })
                })));
            }
        }
        self.taken += usize::from(sampled.is_some());
        if self.taken == INTAKE {
            self.thin_out();
        }
    }

    /// Drops the surplus, and returns the rest with the most deserving first.
    pub(super) fn thin_out(&mut self) -> Vec<Rc<Sampled>> {
        let mut turns = Vec::new();
        for ((kind, _), cohort) in &mut self.cohorts {
            let step = if *kind == Kind::REGRESSED { 1 } else { REGRESSION_WEIGHT };
            cohort.games.values_mut().for_each(|share| share.kept.sort_by_key(|it| it.priority));
            let shares = || cohort.games.values().map(|share| &share.kept);
            let best = shares().filter_map(|kept| Some(kept.first()?.priority)).min();
            for (at, sampled) in shares().flat_map(|kept| kept.iter().enumerate()) {
                let turn = if Some(sampled.priority) == best { 0 } else { 1 + at * step };
                turns.push((turn, Rc::clone(sampled)));
            }
        }
        turns.sort_by_key(|(turn, sampled)| (*turn, sampled.kind, sampled.priority));
        let mut chosen = HashSet::new();
        let distinct = turns.into_iter().map(|it| it.1).filter(|it| chosen.insert(Rc::as_ptr(it)));
        let kept = Vec::from_iter(distinct.take(MAX_FUNCTIONS));
        for share in self.cohorts.values_mut().flat_map(|cohort| cohort.games.values_mut()) {
            let dropped = share.kept.extract_if(.., |it| !chosen.contains(&Rc::as_ptr(it)));
            share.cutoff = dropped.map(|it| it.priority).chain(share.cutoff).min();
        }
        self.taken = 0;
        kept
    }

    /// By kind, and then the most harmful and the largest first.
    pub(super) fn ranked(&self) -> Vec<(Kind, &Cause, &Cohort)> {
        let cohorts = self.cohorts.iter().map(|((kind, cause), cohort)| (*kind, cause, cohort));
        let mut cohorts = Vec::from_iter(cohorts);
        cohorts.sort_by_key(|&(kind, cause, it)| (kind, cause.severity, u64::MAX - it.functions));
        cohorts
    }

    /// How many functions there are of each kind that occurs.
    pub(super) fn kinds(&self) -> BTreeMap<Kind, u64> {
        let mut kinds = BTreeMap::new();
        for ((kind, _), cohort) in &self.cohorts {
            *kinds.entry(*kind).or_default() += cohort.functions;
        }
        kinds
    }

    /// The same for each game.
    pub(super) fn kinds_by_game(&self) -> BTreeMap<&str, BTreeMap<Kind, u64>> {
        let mut games = BTreeMap::<_, BTreeMap<_, _>>::new();
        for ((kind, _), cohort) in &self.cohorts {
            for (game, share) in &cohort.games {
                *games.entry(game.as_str()).or_default().entry(*kind).or_default() +=
                    share.functions;
            }
        }
        games
    }
}
