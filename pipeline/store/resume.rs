//! What an unfinished sweep left, for the one that continues it.

use rusqlite::Row;
use rustc_hash::{FxHashMap, FxHashSet};

use super::columns::malformed;
use super::{Claim, Error, Store, StoredSweep, SweepId, SweepPlan, WHOLE_MODULE, sql};
use crate::corpus::Digest;

/// The work that need not be done again.
#[derive(Default)]
pub(crate) struct Committed {
    /// The modules that have all their outcomes, by [`Committed::key`].
    pub(crate) modules: FxHashSet<u128>,
    /// The functions of other modules that have theirs. `None` is the whole module.
    pub(crate) functions: FxHashSet<(Digest, Option<u32>)>,
    /// The checksum of the files that are done.
    pub(crate) corpus_sum: i64,
}

impl Committed {
    /// Half of a digest, which is as good for telling modules apart and halves a large set.
    pub(crate) fn key(digest: Digest) -> u128 {
        u128::from_le_bytes(*digest.0.last_chunk().expect("a digest has 32 bytes"))
    }
}

pub(super) fn read_digest(row: &Row) -> rusqlite::Result<Digest> {
    row.get_ref("digest")?.as_str()?.parse().map_err(malformed)
}

impl Store {
    /// Claims the sweep that the same command left unfinished, unless it is still running. One
    /// whose label has since gone to another run is passed over, since the label would not name
    /// the result.
    pub(crate) fn claim_unfinished(
        &self,
        plan: &SweepPlan,
    ) -> Result<Option<(StoredSweep, Claim)>, Error> {
        let candidate = || -> Result<Option<StoredSweep>, Error> {
            let shares_label = |sweep: &StoredSweep| {
                // Shards may share a store, and only `merge` looks for them there.
                let sibling =
                    Option::zip(sweep.plan.shard, plan.shard).is_some_and(|(a, b)| a != b);
                !sibling && plan.runs.iter().any(|run| sweep.plan.run(&run.label).is_some())
            };
            let latest = self.sweeps()?.into_iter().rfind(shares_label);
            Ok(latest.filter(|sweep| !sweep.is_finished() && sweep.plan.same_command(plan)))
        };
        let Some(id) = candidate()?.map(|sweep| sweep.id) else { return Ok(None) };
        let Some(claim) = self.claim(id)? else { return Ok(None) };
        // Its last holder may have finished it just before letting go.
        Ok(candidate()?.filter(|sweep| sweep.id == id).map(|sweep| (sweep, claim)))
    }

    /// The ids of the files whose every module has its outcomes, by their stamps.
    pub(crate) fn done_files(&self, sweep: SweepId) -> Result<FxHashMap<i64, i64>, Error> {
        Ok(self
            .rows(sql!("resume", "done_files"), [sweep], |row| row.try_into())?
            .into_iter()
            .collect())
    }

    /// Forgets what the sweep found in all files but those to keep, and returns what is left.
    pub(crate) fn rewind(&self, sweep: SweepId, keep: &FxHashSet<i64>) -> Result<Committed, Error> {
        let mut committed = Committed::default();
        self.write(|| {
            let files: Vec<(i64, i64)> =
                self.rows(sql!("resume", "file_sums"), [sweep], |r| r.try_into())?;
            for (file, sum) in files {
                if keep.contains(&file) {
                    committed.corpus_sum = committed.corpus_sum.wrapping_add(sum);
                } else {
                    self.execute(sql!("resume", "unmark_file"), (sweep, file))?;
                }
            }
            self.script(sql!("resume", "drop_undone_files"), sweep)
        })?;
        self.rows(sql!("resume", "done_modules"), [sweep], |row| {
            committed.modules.insert(Committed::key(read_digest(row)?));
            Ok(())
        })?;
        self.rows(sql!("resume", "done_functions"), (sweep, WHOLE_MODULE), |row| {
            committed.functions.insert((read_digest(row)?, row.get("function")?));
            Ok(())
        })?;
        Ok(committed)
    }
}
