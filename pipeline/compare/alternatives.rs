//! What another `--match` would make of the functions that were not compared.

use clap::ValueEnum;

use super::change::{Change, Pair};
use super::leftovers::Leftovers;
use super::pairing::Match;
use super::record::Entry;
use super::side::Side;
use super::skeletons::{self, Fate, Leftover};
use super::walk::walk;
use crate::store::{self, Order, SweptModule};

#[derive(Debug)]
pub(crate) struct Alternative {
    pub(crate) matching: Match,
    /// How many of the base's leftovers it finds a counterpart for.
    pub(crate) compared: u64,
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
                    Leftover::Base(entry, Fate::Compared) => still_left.remove(entry),
                    Leftover::Base(..) => {}
                }
                Ok::<_, store::Error>(())
            })?;
        } else {
            let order = if matching == Match::Path { Order::Path } else { Order::Digest };
            let [old, new] = leftovers.each_ref().map(Leftovers::modules);
            walk([base, candidate], order, [Some(&old), Some(&new)], [None, None], |pair| {
                if let Pair::Both { base, .. } = pair
                    && leftovers[0].contains(base)
                {
                    still_left.remove(base);
                    see(pair);
                }
                Ok::<_, store::Error>(())
            })?;
        }
        Ok(Self { matching, compared: leftovers[0].count() - still_left.count(), regressions })
    }
}

/// Those that compare more than `used` did, the best first.
pub(super) fn find(
    [base, candidate]: [&mut Side; 2],
    used: Match,
    leftovers: &[Leftovers; 2],
) -> Result<Vec<Alternative>, store::Error> {
    let may_help = |matching: &Match| match matching {
        _ if *matching == used || leftovers.iter().any(|side| side.count() == 0) => false,
        Match::Digest => used == Match::Path,
        Match::Path => true,
        Match::Skeleton => leftovers.iter().all(|side| side.have_a_skeleton),
    };
    let mut alternatives = Vec::new();
    for matching in Match::value_variants().iter().copied().filter(may_help) {
        let tried = Alternative::try_out(matching, [base, candidate], leftovers)?;
        alternatives.extend((tried.compared > 0).then_some(tried));
    }
    alternatives.sort_by_key(|it| std::cmp::Reverse(it.compared));
    Ok(alternatives)
}
