//! Compares two sides, from the first look at them to the [`Comparison`].

use super::alternatives::Unsettled;
use super::change::{Change, Pair, Role};
use super::comparison::Comparison;
use super::leftovers::Leftovers;
use super::pairing::Match;
use super::side::Side;
use super::skeletons::{self, Fate, Leftover};
use super::summary::Summary;
use super::walk::walk;
use super::{alternatives, skim};
use crate::store::{self, ModuleId, Order};

/// Whether the caller cares in which order it sees the pairs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sequence {
    Any,
    /// By digest or path, whatever order the sweeps met the modules in.
    Sorted,
}

/// Shows `visit` every pair, changed or not.
pub(crate) fn compare<E: From<store::Error>>(
    [base, candidate]: [&mut Side; 2],
    matching: Match,
    sequence: Sequence,
    visit: impl FnMut(Pair<'_>) -> Result<(), E>,
) -> Result<Comparison, E> {
    candidate.note_lost_kinds(base);
    compare_rest([base, candidate], matching, sequence, (Summary::default(), None), visit)
}

/// The same, many times quicker, for a `visit` that can do without the unchanged pairs.
pub(crate) fn changes<E: From<store::Error>>(
    [base, candidate]: [&mut Side; 2],
    matching: Match,
    sequence: Sequence,
    visit: impl FnMut(Pair<'_>) -> Result<(), E>,
) -> Result<Comparison, E> {
    candidate.note_lost_kinds(base);
    let (mut summary, shares_store) = (Summary::default(), base.shares_store(candidate));
    let rest = match (&mut *base, &mut *candidate) {
        // Skimming reads no notes, which alone show a lost kind.
        (Side::Run(old, _), Side::Run(new, lost)) if shares_store && lost.is_empty() => {
            Some(skim::skim([old, new], matching == Match::Path, &mut summary)?)
        }
        _ => None,
    };
    compare_rest([base, candidate], matching, sequence, (summary, rest), visit)
}

/// `summary` covers all modules but the `rest`, which if it is `None` is every one.
fn compare_rest<E: From<store::Error>>(
    [base, candidate]: [&mut Side; 2],
    matching: Match,
    sequence: Sequence,
    (mut summary, rest): (Summary, Option<[Vec<ModuleId>; 2]>),
    mut visit: impl FnMut(Pair<'_>) -> Result<(), E>,
) -> Result<Comparison, E> {
    let order = match matching {
        Match::Path => Order::Path,
        _ if sequence == Sequence::Any && base.shares_store(candidate) => Order::Stored,
        _ => Order::Digest,
    };
    let only = [0, 1].map(|side| rest.as_ref().map(|rest| rest[side].as_slice()));
    let mut totals = [&mut summary.base, &mut summary.candidate].map(std::mem::take);
    let mut leftovers: [Leftovers; 2] = Default::default();
    walk([base, candidate], order, only, totals.each_mut().map(Some), |pair| {
        let is_paired = matches!(pair, Pair::Both { .. });
        if !is_paired {
            leave_over(pair, &mut leftovers);
            if matching == Match::Skeleton {
                return Ok(());
            }
        }
        pair.base().into_iter().for_each(|entry| summary.cover(entry, is_paired));
        summary.add(pair);
        visit(pair)
    })?;
    [summary.base, summary.candidate] = totals;

    let (mut shapeless, mut skeletons_unknown) = (0, [0; 2]);
    let mut unsettled = Unsettled { without_twin: leftovers.clone(), ..Unsettled::default() };
    if matching == Match::Skeleton {
        skeletons::pair([base, candidate], order, &std::mem::take(&mut leftovers), |leftover| {
            let pair = match leftover {
                Leftover::Candidate(pair) => pair,
                Leftover::Base(entry, fate) => {
                    summary.cover(entry, fate.is_compared());
                    match fate {
                        Fate::Compared => return Ok(()),
                        Fate::Outnumbered => {
                            unsettled.outnumbered.insert(entry);
                            return Ok(());
                        }
                        Fate::Shapeless => {
                            shapeless += 1;
                            leftovers[0].insert(entry);
                            return Ok(());
                        }
                        Fate::Missing => Pair::Missing(entry),
                    }
                }
            };
            for (count, entry) in skeletons_unknown.iter_mut().zip([pair.base(), pair.candidate()])
            {
                *count += u64::from(entry.is_some_and(|it| skeletons::is_unknown(it.row)));
            }
            if pair.change() == Some(Change::Regressed) {
                unsettled.without_twin[1].remove(pair.subject());
            }
            leave_over(pair, &mut leftovers);
            summary.add(pair);
            visit(pair)
        })?;
    }
    Ok(Comparison {
        base: base.provenance(),
        candidate: candidate.provenance(),
        matching,
        summary,
        alternatives: alternatives::find([base, candidate], matching, &leftovers, &unsettled)?,
        lacks_skeletons: leftovers.iter().all(|side| side.count() > 0)
            && !leftovers.iter().all(|side| side.have_a_skeleton),
        are_skeletons_untried: false,
        tested_a_branch: [base.has_tested_a_branch()?, candidate.has_tested_a_branch()?],
        shapeless,
        skeletons_unknown,
    })
}

fn leave_over(pair: Pair<'_>, [old, new]: &mut [Leftovers; 2]) {
    match pair {
        Pair::Both { .. } => {}
        Pair::Missing(entry) | Pair::Ambiguous(Role::Base, entry) => old.insert(entry),
        Pair::New(entry) | Pair::Ambiguous(Role::Candidate, entry) => new.insert(entry),
    }
}
