//! Each game's pass rate and changes.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::Context;
use super::cause::Kind;
use super::sample::Sample;
use super::text::{self, Bar, Capped, Count};
use crate::store::PassCount;

const MAX_GAMES: usize = 200;

pub(super) struct Games {
    /// The least compared first, and then the hardest hit. A game's position is its number in links.
    pub(super) table: Capped<Game>,
    /// Whether any function of the base had no counterpart.
    pub(super) are_partly_compared: bool,
    numbers: BTreeMap<String, usize>,
}

pub(super) struct Game {
    pub(super) name: String,
    /// In the candidate.
    pub(super) functions: Count,
    /// For each run. `None` if it has no function of the game.
    pub(super) rates: Vec<Option<Bar>>,
    /// The share of its functions in the base that had a counterpart.
    pub(super) compared: Option<Bar>,
    kinds: BTreeMap<Kind, u64>,
}

impl Game {
    pub(super) fn count(&self, kind: &Kind) -> Count {
        Count(self.kinds.get(kind).copied().unwrap_or(0))
    }

    pub(super) fn total(&self) -> Count {
        Count(self.kinds.values().sum())
    }
}

impl Games {
    /// `focus` is the kind that the page leads with, or `None` for all alike.
    pub(super) fn new(context: &Context, sample: &Sample, focus: Option<Kind>) -> Self {
        let mut kinds = sample.kinds_by_game();
        let summary = context.gate.map(|(comparison, _)| &comparison.summary);
        let names =
            BTreeSet::from_iter(context.runs.iter().flat_map(|run| run.totals.games.keys()));
        let mut games = Vec::from_iter(names.into_iter().map(|name| {
            let counts = context.runs.iter().map(|run| run.totals.games.get(name).copied());
            let counts = Vec::from_iter(counts.map(Option::unwrap_or_default));
            let game = Game {
                name: text::name(name),
                functions: Count(counts.last().map_or(0, |count| count.functions)),
                rates: counts.into_iter().map(pass_rate).collect(),
                compared: summary.and_then(|it| it.game_coverage.get(name)?.percent()).map(share),
                kinds: kinds.remove(name.as_str()).unwrap_or_default(),
            };
            (name, game)
        }));
        games.sort_by_key(|(_, game)| Reverse((focus.map(|kind| game.count(&kind)), game.total())));
        let kept = games.len().min(MAX_GAMES);
        games[..kept]
            .sort_by_key(|(_, game)| game.compared.as_ref().map_or(100, |bar| bar.percent));
        let numbers = games.iter().take(MAX_GAMES).zip(0..).map(|(it, at)| (it.0.clone(), at));
        Self {
            numbers: numbers.collect(),
            are_partly_compared: summary
                .is_some_and(|it| it.coverage.compared < it.coverage.functions),
            table: Capped::new(MAX_GAMES, games.into_iter().map(|(_, game)| game)),
        }
    }

    pub(super) fn number_of(&self, game: &str) -> Option<usize> {
        self.numbers.get(game).copied()
    }

    /// By name, each with its number.
    pub(super) fn choices(&self) -> impl Iterator<Item = (usize, &str)> {
        self.numbers.values().map(|&number| (number, self.table.rows[number].name.as_str()))
    }
}

pub(super) fn pass_rate(count: PassCount) -> Option<Bar> {
    count.percent().map(share)
}

fn share(percent: f64) -> Bar {
    Bar { label: format!("{percent:.2}%"), percent: percent as u64 }
}
