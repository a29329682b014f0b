//! Pairs by skeleton the functions that their digests left over.
//!
//! Any number of functions share a skeleton, and another number in the other run. So each of the
//! candidate's is held against one that stands in for all the base's, and counts once on both sides
//! of a total. A function of the base is compared as soon as the candidate has its skeleton, unless
//! the candidate has that less often and also has a failure with no counterpart: the one may have
//! become the other.

use rustc_hash::FxHashMap;

use super::change::{Pair, Role};
use super::leftovers::Leftovers;
use super::record::Entry;
use super::side::Side;
use crate::corpus::Digest;
use crate::figure::Figure;
use crate::outcome::Status;
use crate::store::{self, Order, Row, SweptModule};

/// A function, with what became of it.
pub(super) enum Leftover<'a> {
    /// A function of the candidate, with its stand-in if it has one.
    Candidate(Pair<'a>),
    Base(Entry<'a>, Fate),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    Compared,
    /// The same, but the candidate has fewer functions with its skeleton.
    Outnumbered,
    Missing,
    /// It is invalid or unstructured, so no export can hold it.
    Shapeless,
}

impl Fate {
    pub(super) fn is_compared(self) -> bool {
        matches!(self, Self::Compared | Self::Outnumbered)
    }
}

/// The base's functions with one skeleton.
struct StandIn {
    /// The one that fared best.
    best: SweptModule,
    worst_rank: u8,
    in_base: u64,
    in_candidate: u64,
    /// How many of the base's have been found missing.
    missing: u64,
}

impl StandIn {
    fn new(entry: Entry<'_>) -> Self {
        let mut best = entry.to_module();
        // A skeleton makes one value of those that are used alike.
        best.rows[0].figures[Figure::EscapingValues] = None;
        Self { best, worst_rank: entry.row.status.rank(), in_base: 1, in_candidate: 0, missing: 0 }
    }

    fn add(&mut self, entry: Entry<'_>) {
        self.in_base += 1;
        self.worst_rank = self.worst_rank.max(entry.row.status.rank());
        let merit = |it: Entry| (it.row.status.rank(), it.module.digest, it.row.function);
        let displaced = (merit(entry) < merit(Entry::only(&self.best)))
            .then(|| std::mem::replace(&mut self.best, Self::new(entry).best));
        for game in displaced.as_ref().unwrap_or(entry.module).games() {
            if !self.best.also_in.iter().any(|known| known == game) {
                self.best.also_in.push(game.to_owned());
            }
        }
    }

    /// Of one more of the base's functions.
    fn fate(&mut self, has_new_failure: bool) -> Fate {
        let surplus = self.in_base.saturating_sub(self.in_candidate);
        let passed = Entry::only(&self.best).row.status.passes();
        if self.in_candidate == 0 || has_new_failure && passed && self.missing < surplus {
            self.missing += 1;
            return Fate::Missing;
        }
        if surplus > 0 { Fate::Outnumbered } else { Fate::Compared }
    }

    fn pair<'a>(&'a self, candidate: Entry<'a>) -> Pair<'a> {
        let (base, rank) = (Entry::only(&self.best), candidate.row.status.rank());
        // A built-in gets the function itself, and so can treat two with one skeleton differently.
        if base.row.status.rank() < rank && rank <= self.worst_rank {
            return Pair::Ambiguous(Role::Candidate, candidate);
        }
        Pair::Both { base, candidate }
    }
}

pub(super) fn pair<E: From<store::Error>>(
    [base, candidate]: [&Side; 2],
    order: Order,
    [old, new]: &[Leftovers; 2],
    mut visit: impl FnMut(Leftover<'_>) -> Result<(), E>,
) -> Result<(), E> {
    if old.count() + new.count() == 0 {
        return Ok(());
    }
    let mut stand_ins: FxHashMap<Digest, StandIn> = FxHashMap::default();
    base.each_entry(Order::Stored, None, |entry| {
        if let Some(skeleton) = entry.row.skeleton.filter(|_| !is_caller(entry)) {
            let known = stand_ins.entry(skeleton).and_modify(|it| it.add(entry));
            known.or_insert_with(|| StandIn::new(entry));
        }
        Ok::<_, E>(())
    })?;
    let mut has_new_failure = false;
    candidate.each_entry(order, None, |entry| {
        if is_caller(entry) {
            return Ok(());
        }
        // An exported skeleton is still the base's, even if this tool had to leave more out of it.
        let mut names = entry.row.skeleton.map_or(Vec::new(), |own| vec![entry.module.digest, own]);
        names.dedup();
        let mut found = None;
        for name in names {
            if let Some(stand_in) = stand_ins.get_mut(&name) {
                stand_in.in_candidate += 1;
                found.get_or_insert(name);
            }
        }
        if !new.contains(entry) {
            return Ok(());
        }
        has_new_failure |= found.is_none() && !entry.row.status.passes();
        let pair = found.map_or(Pair::New(entry), |name| stand_ins[&name].pair(entry));
        visit(Leftover::Candidate(pair))
    })?;
    base.each_entry(order, Some(&old.modules()), |entry| {
        let fate = match entry.row.skeleton.map(|skeleton| stand_ins.get_mut(&skeleton)) {
            _ if !old.contains(entry) || is_caller(entry) => return Ok(()),
            Some(Some(stand_in)) => stand_in.fate(has_new_failure),
            None if can_have_none(entry.row) => Fate::Shapeless,
            _ => Fate::Missing,
        };
        visit(Leftover::Base(entry, fate))
    })
}

/// Whether it is the entry point that calls a skeleton with parameters or a result. In a sweep of
/// such a file it has a row, which names the skeleton of the function that it calls.
fn is_caller(Entry { module, row }: Entry<'_>) -> bool {
    let [first, second] = module.rows.as_slice() else { return false };
    let is_skeleton = first.blocks != second.blocks || first.skeleton == Some(module.digest);
    let caller = if first.blocks < second.blocks { first } else { second };
    row.skeleton.is_some()
        && first.skeleton == second.skeleton
        && is_skeleton
        && caller.function == row.function
}

/// Whether the row lacks a skeleton that its function may well have.
pub(super) fn is_unknown(row: &Row) -> bool {
    row.skeleton.is_none() && !can_have_none(row)
}

fn can_have_none(row: &Row) -> bool {
    row.status == Status::Invalid || row.is_unstructured
}
