//! Totals of a run, and of the changes between two. Their size does not grow with the functions.

use std::collections::BTreeMap;

use strum::VariantArray;

use super::change::{Change, Pair};
use super::record::{Entry, Example};
use crate::figure::{Figure, FigureSums, PerFigure};
use crate::outcome::Status;
use crate::skeleton::Kind;
use crate::store::{BugId, PassCount, SweptModule};

/// Functions that have something in common, and the smallest of them.
#[derive(Clone, Debug)]
pub(crate) struct Group {
    pub(crate) functions: u64,
    pub(crate) smallest: Example,
}

/// Groups by a key of the caller's, a status, a bug and a category.
#[derive(Clone, Debug)]
pub(crate) struct Groups<K>(BTreeMap<(K, &'static str, Option<BugId>), BTreeMap<String, Group>>);

impl<K> Default for Groups<K> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<K: Ord + Copy> Groups<K> {
    /// Counts `entry` under its own status, bug and category, or if it passes, the kinds that it lost.
    pub(crate) fn add(&mut self, key: K, entry: Entry<'_>) {
        let categories = self
            .0
            .entry((key, entry.row.status.into(), entry.row.bug.as_ref().map(|bug| bug.id)))
            .or_default();
        let lost = Kind::names(&entry.row.left_out);
        let category = entry.row.category.as_deref().or(lost.as_deref()).unwrap_or_default();
        if let Some(group) = categories.get_mut(category) {
            group.functions += 1;
            group.smallest.keep_smaller(entry);
        } else {
            let group = Group { functions: 1, smallest: entry.to_example() };
            categories.insert(category.to_owned(), group);
        }
    }

    /// In order of key, and within a key the most harmful and then the largest first.
    pub(crate) fn sorted(&self) -> Vec<(K, &Group)> {
        let groups = self.0.iter().flat_map(|(&(key, ..), categories)| {
            categories.values().map(move |group| (key, group))
        });
        let mut groups: Vec<_> = groups.collect();
        groups.sort_by_key(|&(key, group)| {
            (key, std::cmp::Reverse((group.smallest.row.status.rank(), group.functions)))
        });
        groups
    }
}

/// What one run adds up to.
#[derive(Clone, Debug, Default)]
pub(crate) struct Totals {
    pub(crate) modules: u64,
    pub(crate) all: PassCount,
    pub(crate) figures: FigureSums,
    /// A module that several games hold counts in each.
    pub(crate) games: BTreeMap<String, PassCount>,
    /// Only of the functions that were visited.
    pub(crate) failures: Groups<()>,
}

impl Totals {
    pub(crate) fn add(&mut self, module: &SweptModule) {
        let count = PassCount::of(module.rows.iter().map(|row| row.status));
        for entry in Entry::all(module) {
            if !entry.row.status.passes() {
                self.failures.add((), entry);
            }
            self.figures.add(entry.row.figures);
        }
        self.modules += 1;
        self.all.add(count);
        for game in module.games() {
            of_game(&mut self.games, game).add(count);
        }
    }
}

/// Copies the name only the first time.
pub(super) fn of_game<'a, T: Default>(games: &'a mut BTreeMap<String, T>, game: &str) -> &'a mut T {
    if !games.contains_key(game) {
        games.insert(game.to_owned(), T::default());
    }
    games.get_mut(game).expect("it is there now")
}

/// How many of the base's functions had a counterpart, out of how many.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Coverage {
    pub(crate) functions: u64,
    pub(crate) compared: u64,
}

impl Coverage {
    pub(super) fn add(&mut self, functions: u64, are_compared: bool) {
        self.functions += functions;
        self.compared += if are_compared { functions } else { 0 };
    }

    pub(crate) fn percent(self) -> Option<f64> {
        PassCount { functions: self.functions, passed: self.compared, accepted: 0 }.percent()
    }
}

/// One figure, summed over the functions that have it in both runs. New and missing functions
/// are left out, so that a change of inputs is neither growth nor a way to hide it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Growth {
    pub(crate) base: u64,
    pub(crate) candidate: u64,
    pub(crate) compared: u64,
    /// Functions that pass in both runs, and have the figure in only one.
    pub(crate) one_sided: u64,
}

/// What two runs, and the changes between them, add up to.
#[derive(Clone, Debug, Default)]
pub(crate) struct Summary {
    pub(crate) base: Totals,
    pub(crate) candidate: Totals,
    counts: [u64; Change::VARIANTS.len()],
    pub(crate) paired: u64,
    pub(crate) unchanged: u64,
    /// Functions of either run that could not be paired.
    pub(crate) ambiguous: Groups<()>,
    pub(crate) coverage: Coverage,
    /// By the base's games.
    pub(crate) game_coverage: BTreeMap<String, Coverage>,
    pub(crate) growth: PerFigure<Growth>,
    /// By the outcome that explains the change: the base's for a fix, else the candidate's.
    pub(crate) groups: Groups<Change>,
}

impl Summary {
    pub(crate) fn count(&self, change: Change) -> u64 {
        self.counts[change as usize]
    }

    pub(crate) fn ambiguous_count(&self) -> u64 {
        self.ambiguous.sorted().iter().map(|(_, group)| group.functions).sum()
    }

    /// Counts one function of the base.
    pub(super) fn cover(&mut self, entry: Entry<'_>, is_compared: bool) {
        self.coverage.add(1, is_compared);
        for game in entry.module.games() {
            of_game(&mut self.game_coverage, game).add(1, is_compared);
        }
    }

    pub(super) fn add(&mut self, pair: Pair<'_>) {
        match (pair.change(), pair) {
            (Some(change), _) => {
                self.counts[change as usize] += 1;
                let explains = pair.base().filter(|_| change == Change::Fixed);
                self.groups.add(change, explains.unwrap_or(pair.subject()));
            }
            (None, Pair::Ambiguous(_, entry)) => self.ambiguous.add((), entry),
            (None, _) => self.unchanged += 1,
        }
        let Pair::Both { base, candidate } = pair else { return };
        self.paired += 1;
        let both_pass = [base.row.status, candidate.row.status].into_iter().all(Status::passes);
        for figure in Figure::all() {
            let growth = &mut self.growth[figure];
            match (base.row.figures[figure], candidate.row.figures[figure]) {
                (Some(old), Some(new)) => {
                    growth.base += u64::from(old);
                    growth.candidate += u64::from(new);
                    growth.compared += 1;
                }
                (None, None) => {}
                _ => growth.one_sided += u64::from(both_pass),
            }
        }
    }
}
