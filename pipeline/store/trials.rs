//! Each run's verdict on each skeleton.

use rustc_hash::FxHashSet;

use super::columns::parse;
use super::{Committed, Error, RunId, Store, SweepId, sql};

impl Store {
    /// Gives a run the verdicts of every other that had the same tool, limits and check.
    pub(crate) fn reuse_trials(&self, run: RunId) -> Result<(), Error> {
        self.write(|| self.execute(sql!("trials", "reuse"), [run]))
    }

    /// The skeletons on which the run has a verdict, by [`Committed::key`].
    pub(crate) fn tried(&self, run: RunId) -> Result<FxHashSet<u128>, Error> {
        let key = |row: &rusqlite::Row| parse(row, 0).map(Committed::key);
        Ok(self.rows(sql!("trials", "tried"), [run], key)?.into_iter().collect())
    }

    /// Drops the functions that still waited for a verdict, so that they are read again.
    pub(crate) fn forget_awaited(&self, sweep: SweepId) -> Result<(), Error> {
        self.write(|| self.script(sql!("trials", "forget_awaited"), sweep))
    }
}
