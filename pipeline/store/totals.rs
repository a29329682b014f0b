//! A run's outcomes in sum.

use std::cmp::Reverse;

use super::columns::malformed;
use super::{Error, Run, Store, SweepId, sql};
use crate::corpus::Reason;
use crate::figure::FigureSums;
use crate::outcome::{Category, Status};

/// How many functions passed, out of how many.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct PassCount {
    pub(crate) functions: u64,
    pub(crate) passed: u64,
    /// Those of the passed whose result was not checked.
    pub(crate) accepted: u64,
}

impl PassCount {
    pub(crate) fn of(statuses: impl Iterator<Item = Status>) -> Self {
        let mut count = Self::default();
        for status in statuses {
            count.record(status, 1);
        }
        count
    }

    fn record(&mut self, status: Status, functions: u64) {
        self.functions += functions;
        self.passed += if status.passes() { functions } else { 0 };
        self.accepted += if status == Status::Accepted { functions } else { 0 };
    }

    pub(crate) fn ok(self) -> u64 {
        self.passed - self.accepted
    }

    /// Rounded down, so that 100 means that nothing failed.
    pub(crate) fn percent(self) -> Option<f64> {
        (self.passed * 10_000).checked_div(self.functions).map(|parts| parts as f64 / 100.0)
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.functions += other.functions;
        self.passed += other.passed;
        self.accepted += other.accepted;
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Totals {
    pub(crate) all: PassCount,
    /// How many functions have each status and category, the commonest first.
    pub(crate) kinds: Vec<(Status, Option<Category>, u64)>,
    pub(crate) figures: FigureSums,
}

impl Store {
    /// Quick for a finished run. An unfinished one's outcomes are counted.
    pub(crate) fn totals(&self, run: &Run) -> Result<Totals, Error> {
        let mut totals = Totals::default();
        self.rows(sql!("totals", "outcomes"), [run.id], |row| {
            let status: Status = row.get::<_, String>(0)?.parse().map_err(malformed)?;
            let category = row.get::<_, Option<String>>(1)?.as_deref().map(Category::named);
            let functions = row.get::<_, i64>(2)?.unsigned_abs();
            totals.all.record(status, functions);
            totals.kinds.push((status, category, functions));
            totals.figures.add(FigureSums::try_from_fn(|figure| {
                row.get::<_, Option<i64>>(3 + figure as usize).map(|sum| sum.map(i64::unsigned_abs))
            })?);
            Ok(())
        })?;
        totals.kinds.sort_by_key(|(status, category, functions)| {
            (Reverse(*functions), category.clone(), *status as u8)
        });
        Ok(totals)
    }

    /// How many of the run's functions are `ok` with a coverage below `share`.
    pub(crate) fn count_low_coverage(&self, run: &Run, share: f64) -> Result<u64, Error> {
        let count: i64 =
            self.rows(sql!("totals", "low_coverage"), (run.id, share), |row| row.get(0))?[0];
        Ok(count.cast_unsigned())
    }

    /// Whether the run's structurizer was tried on any function of several blocks.
    pub(crate) fn has_tested_a_branch(&self, run: &Run) -> Result<bool, Error> {
        Ok(self.rows(sql!("totals", "tested_a_branch"), [run.id], |row| row.get(0))?[0])
    }

    /// How many `skipped` rows a sweep has for each reason.
    pub(crate) fn skip_counts(&self, sweep: SweepId) -> Result<Vec<(Reason, u64)>, Error> {
        self.rows(sql!("totals", "skips"), [sweep], |row| {
            let reason = row.get::<_, String>(0)?.parse().map_err(malformed)?;
            Ok((reason, row.get::<_, i64>(1)?.unsigned_abs()))
        })
    }

    pub(crate) fn count_skips_saying(&self, sweep: SweepId, text: &str) -> Result<u64, Error> {
        let counts =
            self.rows(sql!("totals", "skips_saying"), (sweep, text), |row| row.get::<_, i64>(0))?;
        Ok(counts[0].unsigned_abs())
    }

    /// How many copies a sweep found, and of how many modules.
    pub(crate) fn copy_counts(&self, sweep: SweepId) -> Result<(i64, i64), Error> {
        Ok(self.rows(sql!("totals", "copies"), [sweep], |row| row.try_into())?[0])
    }

    /// Whether a finished sweep met any module, in its own shard or another.
    pub(crate) fn found_modules(&self, sweep: SweepId) -> Result<bool, Error> {
        Ok(self.sweeps()?.iter().any(|it| it.id == sweep && it.corpus_sum != Some(0)))
    }
}
