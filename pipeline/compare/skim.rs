//! Sets aside the modules on which two runs of one store agree, which as a rule is nearly all.
//!
//! They are counted from their outlines alone. Only the others are then read in full, and sorted.

use std::ops::Range;
use std::{panic, thread};

use rustc_hash::FxHashMap;

use super::summary::{Growth, Summary, of_game};
use crate::figure::{FigureSums, PerFigure};
use crate::replay::StoredRun;
use crate::store::{self, ModuleId, Outline, PassCount, Run, Store};

/// What one range of modules came to.
#[derive(Default)]
struct Skimmed {
    /// The modules of each run that are left to be compared.
    differing: [Vec<ModuleId>; 2],
    modules: u64,
    all: Count,
    games: FxHashMap<i64, Count>,
    figures: FigureSums,
    growth: PerFigure<Growth>,
}

#[derive(Default)]
struct Count {
    functions: PassCount,
    /// By path, a function is in a pair for each copy.
    pairs: u64,
}

/// Adds the modules that are alike to `summary`, and returns the others of each run.
pub(super) fn skim(
    [base, candidate]: [&mut StoredRun; 2],
    by_path: bool,
    summary: &mut Summary,
) -> Result<[Vec<ModuleId>; 2], store::Error> {
    // Each side's connection takes half of the modules, for both runs.
    let Range { start, end } = candidate.store.module_ids(&candidate.run)?;
    let middle = ModuleId(start.0.midpoint(end.0));
    let runs = [&base.run, &candidate.run];
    let halves = [
        (&mut base.store, ModuleId(i64::MIN)..middle),
        (&mut candidate.store, middle..ModuleId(i64::MAX)),
    ];
    let halves = thread::scope(|scope| {
        let readers =
            halves.map(|(store, ids)| scope.spawn(move || Skimmed::of(store, runs, ids, by_path)));
        readers.map(|reader| reader.join().unwrap_or_else(|panic| panic::resume_unwind(panic)))
    });
    let games = base.store.games()?;
    let mut differing: [Vec<ModuleId>; 2] = Default::default();
    for half in halves {
        let half = half?;
        half.add_to(summary, &games);
        differing.iter_mut().zip(half.differing).for_each(|(all, more)| all.extend(more));
    }
    Ok(differing)
}

impl Skimmed {
    fn of(
        store: &Store,
        runs: [&Run; 2],
        ids: Range<ModuleId>,
        by_path: bool,
    ) -> Result<Self, store::Error> {
        let mut skimmed = Self::default();
        store.each_outline(runs, ids, by_path, |id, outlines| {
            if outlines[0] == outlines[1] && !outlines[0].copies.is_empty() {
                return skimmed.count(&outlines[0]);
            }
            for (differing, outline) in skimmed.differing.iter_mut().zip(outlines) {
                differing.extend((!outline.rows.is_empty()).then_some(id));
            }
        })?;
        Ok(skimmed)
    }

    fn count(&mut self, Outline { rows, copies }: &Outline) {
        let paths = copies.chunk_by(|a, b| a.path == b.path).count() as u64;
        let count = PassCount::of(rows.iter().map(|row| row.status));
        self.modules += 1;
        self.all.functions.add(count);
        self.all.pairs += count.functions * paths;
        for row in rows {
            self.figures.add(row.figures);
            for (figure, value) in row.figures.iter() {
                let growth = &mut self.growth[figure];
                growth.base += u64::from(value.unwrap_or(0)) * paths;
                growth.compared += u64::from(value.is_some()) * paths;
            }
        }
        let mut games = Vec::from_iter(copies.iter().map(|copy| copy.game));
        games.sort_unstable();
        for copies in games.chunk_by(PartialEq::eq) {
            let game = self.games.entry(copies[0]).or_default();
            game.functions.add(count);
            game.pairs += count.functions * copies.len() as u64;
        }
    }

    fn add_to(&self, summary: &mut Summary, names: &FxHashMap<i64, String>) {
        let games = self.games.iter().filter_map(|(id, count)| Some((names.get(id)?, count)));
        for totals in [&mut summary.base, &mut summary.candidate] {
            totals.modules += self.modules;
            totals.all.add(self.all.functions);
            totals.figures.add(self.figures);
            for (game, count) in games.clone() {
                of_game(&mut totals.games, game).add(count.functions);
            }
        }
        summary.paired += self.all.pairs;
        summary.unchanged += self.all.pairs;
        summary.coverage.add(self.all.pairs, true);
        for (game, count) in games {
            of_game(&mut summary.game_coverage, game).add(count.pairs, true);
        }
        for (figure, alike) in self.growth.iter() {
            let growth = &mut summary.growth[figure];
            growth.base += alike.base;
            growth.candidate += alike.base;
            growth.compared += alike.compared;
        }
    }
}
