//! What another `--match` would make of the functions that were not compared.

use clap::ValueEnum;

use super::change::{Change, Pair};
use super::leftovers::Leftovers;
use super::pairing::Match;
use super::record::Entry;
use super::side::Side;
use super::skeletons::{self, Leftover};
use super::walk::walk;
use crate::store::{self, Order, SweptModule};

/// What a pairing by skeleton cannot vouch for, as it holds many functions against many.
#[derive(Default)]
pub(super) struct Unsettled {
    /// Of each side, those that were not paired one to one, nor found to have regressed.
    pub(super) without_twin: [Leftovers; 2],
    /// Those of the base whose skeleton the candidate has less often.
    pub(super) outnumbered: Leftovers,
}

#[derive(Debug)]
pub(crate) struct Alternative {
    pub(crate) matching: Match,
    /// How many of the base's leftovers it finds a counterpart for.
    pub(crate) compared: u64,
    /// How many it still finds none for.
    pub(crate) left_over: u64,
    regressions: Vec<[SweptModule; 2]>,
}

impl Alternative {
    pub(crate) fn regressions(&self) -> impl ExactSizeIterator<Item = Pair<'_>> {
        self.regressions.iter().map(|[base, candidate]| Pair::Both {
            base: Entry::only(base),
            candidate: Entry::only(candidate),
        })
    }

    fn try_out(
        matching: Match,
        [base, candidate]: [&mut Side; 2],
        leftovers: &[Leftovers; 2],
        unsettled: &Unsettled,
    ) -> Result<Self, store::Error> {
        let (mut still_left, mut regressions) = (leftovers[0].clone(), Vec::new());
        let mut see = |pair: Pair<'_>| {
            if let (Pair::Both { base, candidate }, Some(Change::Regressed)) = (pair, pair.change())
            {
                regressions.push([base, candidate].map(Entry::to_module));
            }
        };
        if matching == Match::Skeleton {
            skeletons::pair([base, candidate], Order::Stored, leftovers, |leftover| {
                match leftover {
                    Leftover::Candidate(pair) => see(pair),
                    Leftover::Base(entry, fate) if fate.is_compared() => still_left.remove(entry),
                    Leftover::Base(..) => {}
                }
                Ok::<_, store::Error>(())
            })?;
        } else {
            let order = if matching == Match::Path { Order::Path } else { Order::Digest };
            let [old, new] = unsettled.without_twin.each_ref().map(Leftovers::modules);
            walk([base, candidate], order, [Some(&old), Some(&new)], [None, None], |pair| {
                let Pair::Both { base, candidate } = pair else { return Ok(()) };
                let is_open = unsettled.without_twin[0].contains(base)
                    && (unsettled.outnumbered.contains(base) || leftovers[1].contains(candidate));
                if is_open || leftovers[0].contains(base) {
                    still_left.remove(base);
                    see(pair);
                }
                Ok::<_, store::Error>(())
            })?;
        }
        let left_over = still_left.count();
        Ok(Self { matching, compared: leftovers[0].count() - left_over, left_over, regressions })
    }
}

/// Those that compare more than `used` did, the best first.
pub(super) fn find(
    [base, candidate]: [&mut Side; 2],
    used: Match,
    leftovers: &[Leftovers; 2],
    unsettled: &Unsettled,
) -> Result<Vec<Alternative>, store::Error> {
    let may_help = |matching: &Match| match matching {
        _ if *matching == used || unsettled.without_twin.iter().any(|side| side.count() == 0) => {
            false
        }
        Match::Digest => used == Match::Path,
        Match::Path => true,
        Match::Skeleton => leftovers.iter().all(|side| side.have_a_skeleton),
    };
    let mut alternatives = Vec::new();
    for matching in Match::value_variants().iter().copied().filter(may_help) {
        let tried = Alternative::try_out(matching, [base, candidate], leftovers, unsettled)?;
        alternatives.extend((tried.compared > 0 || !tried.regressions.is_empty()).then_some(tried));
    }
    alternatives.sort_by_key(|it| std::cmp::Reverse(it.compared));
    Ok(alternatives)
}
