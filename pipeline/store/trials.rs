//! Each run's verdict on each skeleton.

use rustc_hash::FxHashSet;

use super::columns::{parse, read_outcome};
use super::{Committed, Error, RunId, Store, SweepId, sql};
use crate::corpus::Digest;
use crate::outcome::Outcome;
use crate::skeleton::Motifs;

/// A trial that a run has taken from an earlier one.
pub(crate) struct Reused {
    pub(crate) case: Digest,
    pub(crate) motifs: Motifs,
    /// The store holds no whole module.
    pub(crate) is_in_dump: bool,
    pub(crate) outcome: Outcome,
}

impl Store {
    /// Gives a run the verdicts of every other that had the same tool, limits and check.
    pub(crate) fn reuse_trials(&self, run: RunId) -> Result<Vec<Reused>, Error> {
        self.write(|| {
            self.for_same_tool(run, |old| self.execute(sql!("trials", "reuse"), [run, old]))
        })?;
        self.rows(sql!("trials", "reused"), [run], |row| {
            Ok(Reused {
                case: parse(row, 0)?,
                motifs: Motifs::named(row.get_ref(1)?.as_str()?),
                is_in_dump: row.get(2)?,
                outcome: read_outcome(row, 3)?,
            })
        })
    }

    /// Takes back what [`Self::reuse_trials`] gave.
    pub(crate) fn forget_reused(&self, run: RunId) -> Result<(), Error> {
        self.write(|| self.execute(sql!("trials", "forget_reused"), [run]))
    }

    /// Keeps every later run too from reusing what this one could.
    pub(crate) fn drop_cache(&self, run: RunId) -> Result<(), Error> {
        self.write(|| {
            self.for_same_tool(run, |old| self.execute(sql!("trials", "mark_stale"), [old]))
        })
    }

    fn for_same_tool(
        &self,
        run: RunId,
        visit: impl FnMut(RunId) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.rows(sql!("trials", "same_tool"), [run], |row| row.get(0))?
            .into_iter()
            .try_for_each(visit)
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
