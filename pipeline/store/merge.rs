//! Joins the sweeps of other stores into this one.
//!
//! An unsharded sweep is taken as shard 1 of 1, so both kinds go the same way. The table `part`
//! says which shards a merged sweep holds, which makes a merge safe to repeat.

use std::collections::{BTreeMap, BTreeSet};

use rusqlite::params;

use super::sweeps::{now, this_moment};
use super::{Error, RunId, RunPlan, Shard, Store, StoredSweep, SweepId, SweepPlan, sql};

/// What became of one sweep, or one set of shards.
pub(crate) struct Merged {
    pub(crate) runs: Vec<RunId>,
    /// False if the store held it all before.
    pub(crate) changed: bool,
    /// The first few shards that are absent or unfinished. Empty for an unsharded sweep.
    pub(crate) missing: Vec<Shard>,
    pub(crate) missing_count: usize,
    /// The shards that were left out because they are an earlier sweep's.
    pub(crate) stale: Vec<Shard>,
}

const MISSING_SHARDS_NAMED: usize = 20;

/// A sweep in another store.
struct Incoming<'a> {
    store: &'a Store,
    sweep: StoredSweep,
}

/// The shards of one sweep, by index.
type Group<'a> = BTreeMap<u32, Incoming<'a>>;

/// A shard that a merged sweep knows of.
struct Part {
    shard: Shard,
    uid: String,
    copied: bool,
}

impl Incoming<'_> {
    fn shard(&self) -> Shard {
        self.sweep.plan.shard.unwrap_or(Shard::WHOLE)
    }

    /// Another machine's clock must not put it ahead of what is swept here tomorrow.
    fn moment(&self) -> i64 {
        self.sweep.moment.min(this_moment())
    }

    fn describe(&self) -> String {
        let labels = Vec::from_iter(labels(&self.sweep.plan)).join(", ");
        format!("shard {} of `{labels}` in {}", self.shard(), self.store.path.display())
    }

    /// Refuses to join this finished shard to others, which `others` names.
    fn check_against(&self, other: &StoredSweep, others: &str) -> Result<(), Error> {
        let other_inputs = || {
            (self.sweep.corpus_sum != other.corpus_sum)
                .then(|| "they did not find the same modules in the same games".to_owned())
        };
        match self.sweep.plan.difference(&other.plan).or_else(other_inputs) {
            Some(why) => Err(mismatch(self, others, &why)),
            None => Ok(()),
        }
    }
}

fn mismatch(shard: &Incoming, others: &str, why: &str) -> Error {
    Error::Mismatch(format!("{} does not go with {others}: {why}", shard.describe()))
}

fn labels(plan: &SweepPlan) -> BTreeSet<&str> {
    plan.runs.iter().map(|run| run.label.as_str()).collect()
}

fn first<'g, 'a>(group: &'g Group<'a>) -> &'g Incoming<'a> {
    group.values().next().expect("a group is never empty")
}

fn finished<'g, 'a>(group: &'g Group<'a>) -> impl Iterator<Item = &'g Incoming<'a>> {
    group.values().filter(|shard| shard.sweep.is_finished())
}

fn is_complete(group: &Group) -> bool {
    group.len() == first(group).shard().count as usize
}

/// A store's unsharded sweeps, and of its shards those that no later sweep has replaced.
fn offered(store: &Store) -> Result<Vec<Incoming<'_>>, Error> {
    let mut sweeps: Vec<StoredSweep> = Vec::new();
    for later in store.sweeps()? {
        sweeps.retain(|earlier| match (earlier.plan.shard, later.plan.shard) {
            (Some(old), Some(new)) if labels(&earlier.plan) == labels(&later.plan) => {
                old.count == new.count && old.index != new.index
            }
            _ => true,
        });
        sweeps.push(later);
    }
    Ok(sweeps.into_iter().map(|sweep| Incoming { store, sweep }).collect())
}

/// Puts shards with the same labels together. Groups come in the order of their last members.
fn group(stores: &[Store]) -> Result<Vec<Group<'_>>, Error> {
    let mut groups: Vec<Group> = Vec::new();
    for store in stores {
        for shard in offered(store)? {
            let plan = &shard.sweep.plan;
            let kin = groups.iter().position(|group| {
                let other = &first(group).sweep.plan;
                plan.shard.is_some() && other.shard.is_some() && labels(plan) == labels(other)
            });
            let mut group = kin.map(|at| groups.remove(at)).unwrap_or_default();
            add(&mut group, shard)?;
            groups.push(group);
        }
    }
    check_for_strays(&groups)?;
    Ok(groups)
}

fn add<'a>(group: &mut Group<'a>, shard: Incoming<'a>) -> Result<(), Error> {
    if let Some(other) = group.values().next().filter(|it| it.shard().count != shard.shard().count)
    {
        return Err(mismatch(&shard, &other.describe(), "the number of shards differs"));
    }
    match group.get(&shard.shard().index) {
        Some(twin) if twin.sweep.uid != shard.sweep.uid => {
            return Err(mismatch(&shard, &twin.describe(), "they are the same shard, swept twice"));
        }
        Some(twin) if twin.sweep.is_finished() => return Ok(()),
        _ => {}
    }
    if let Some(other) = finished(group).next().filter(|_| shard.sweep.is_finished()) {
        shard.check_against(&other.sweep, &other.describe())?;
    }
    group.insert(shard.shard().index, shard);
    Ok(())
}

/// Refuses shards that fill each other's gaps but were swept with different structurizers.
fn check_for_strays(groups: &[Group]) -> Result<(), Error> {
    let partial: Vec<&Group> = groups.iter().filter(|group| !is_complete(group)).collect();
    for (at, a) in partial.iter().enumerate() {
        for b in &partial[..at] {
            let same_count = first(a).shard().count == first(b).shard().count;
            if same_count && a.keys().all(|index| !b.contains_key(index)) {
                let why = "their structurizers or labels differ";
                return Err(mismatch(first(a), &first(b).describe(), why));
            }
        }
    }
    Ok(())
}

impl Store {
    /// Checks that the sweeps of `sources` fit together, as far as that shows without a target.
    pub(crate) fn check_mergeable(sources: &[Self]) -> Result<(), Error> {
        group(sources).map(drop)
    }

    /// Merges the sweeps of `sources` in one transaction.
    pub(crate) fn merge(&self, sources: &[Self]) -> Result<Vec<Merged>, Error> {
        // Each source is read as of one moment, whatever a sweep is adding to it.
        let snapshot = |source: &'_ Self| source.connection.execute_batch("BEGIN");
        sources.iter().try_for_each(|source| snapshot(source).map_err(|e| source.error(e)))?;
        let groups = group(sources)?;
        self.write(|| groups.iter().map(|group| self.merge_group(group)).collect())
    }

    /// After a merge has failed, puts an unfinished run over each finished one that it would have
    /// replaced as the latest of its label. Returns the new runs.
    pub(crate) fn mark_unmerged(&self, sources: &[Self]) -> Result<Vec<RunId>, Error> {
        let incoming = Vec::from_iter(sources.iter().flat_map(offered).flatten());
        self.write(|| {
            let mut marked = Vec::new();
            for Incoming { sweep, .. } in &incoming {
                for run in &sweep.plan.runs {
                    let has_label = |it: &StoredSweep| it.run(&run.label).is_some();
                    let latest = self.sweeps()?.into_iter().rfind(has_label);
                    let Some(old) =
                        latest.filter(|it| it.is_finished() && it.moment < sweep.moment)
                    else {
                        continue;
                    };
                    let runs = vec![RunPlan { tool: None, ..run.clone() }];
                    let plan =
                        SweepPlan { resume_key: None, shard: None, runs, ..sweep.plan.clone() };
                    // No later than the old one, so that a merge that succeeds comes after both.
                    marked.extend(self.insert_sweep(&plan, None, &now(), old.moment)?.runs);
                }
            }
            Ok(marked)
        })
    }

    fn merge_group(&self, group: &Group) -> Result<Merged, Error> {
        let (mut target, mut changed) = match self.target_for(group)? {
            Some(target) => (target, false),
            None => (self.new_target(first(group))?, true),
        };
        // A sweep that comes back to the store where it was swept, or put together.
        let native = target.uid == first(group).sweep.uid
            && self.parts(target.id)?.iter().all(|part| part.uid != target.uid);
        let stale = if target.is_finished() { Vec::new() } else { self.stale_shards(group)? };
        if !target.is_finished() && (changed || !native) {
            for shard in group.values().filter(|it| !stale.contains(&it.shard())) {
                changed |= self.add_part(&mut target, shard)?;
            }
        }
        let Shard { count, .. } = first(group).shard();
        let parts = self.parts(target.id)?;
        let copied: BTreeSet<u32> =
            parts.iter().filter(|part| part.copied).map(|part| part.shard.index).collect();
        let missing = (1..=count).filter(|index| count > 1 && !copied.contains(index));
        Ok(Merged {
            runs: target.runs,
            changed,
            stale,
            missing: missing
                .take(MISSING_SHARDS_NAMED)
                .map(|index| Shard { index, count })
                .collect(),
            missing_count: count as usize - copied.len().min(count as usize),
        })
    }

    /// The shards that a finished sweep here was made of, if the rest of the group was swept since.
    /// Such a store is one whose job did not run this time, and it must not stand in for that job.
    fn stale_shards(&self, group: &Group) -> Result<Vec<Shard>, Error> {
        let mut stale = Vec::new();
        for sweep in self.sweeps()?.iter().filter(|sweep| sweep.is_finished()) {
            let parts = self.parts(sweep.id)?;
            let used =
                group.values().filter(|shard| parts.iter().any(|it| it.uid == shard.sweep.uid));
            if used.clone().count() < group.len() {
                stale.extend(used.map(Incoming::shard));
            }
        }
        Ok(stale)
    }

    /// The sweep here that holds the group already, or that waits for it.
    fn target_for(&self, group: &Group) -> Result<Option<StoredSweep>, Error> {
        let head = first(group);
        let wanted = labels(&head.sweep.plan);
        let mut label_moved_on = false;
        for sweep in self.sweeps()?.into_iter().rev() {
            let parts = self.parts(sweep.id)?;
            let part = |shard: &Incoming| parts.iter().find(|part| part.shard == shard.shard());
            let known = |shard: &Incoming| part(shard).is_some_and(|it| it.uid == shard.sweep.uid);
            let same_labels = labels(&sweep.plan) == wanted;
            // Labels may have been renamed since, but a removed run is merged anew.
            let has_runs = sweep.runs.len() >= wanted.len() && (same_labels || sweep.is_finished());
            let itself = head.sweep.plan.shard.is_none() && sweep.uid == head.sweep.uid;
            let up_to_date = sweep.is_finished() || !head.sweep.is_finished();
            if has_runs && (group.values().all(known) || itself && up_to_date) {
                return Ok(Some(sweep));
            }
            let waits = !sweep.is_finished()
                && parts.first().is_some_and(|part| part.shard.count == head.shard().count)
                && group.values().all(|it| known(it) || part(it).is_none_or(|part| !part.copied))
                && (!is_complete(group) || group.values().any(known));
            if same_labels && waits && !label_moved_on {
                return Ok(Some(sweep));
            }
            label_moved_on |= !labels(&sweep.plan).is_disjoint(&wanted);
        }
        Ok(None)
    }

    fn new_target(&self, head: &Incoming) -> Result<StoredSweep, Error> {
        let plan = SweepPlan { resume_key: None, shard: None, ..head.sweep.plan.clone() };
        let uid = head.sweep.plan.shard.is_none().then_some(head.sweep.uid.as_str());
        self.insert_sweep(&plan, uid, &head.sweep.started_at, head.moment())
    }

    fn parts(&self, sweep: SweepId) -> Result<Vec<Part>, Error> {
        self.rows(sql!("merge", "parts"), [sweep], |row| {
            let (index, count, uid, copied) = row.try_into()?;
            Ok(Part { shard: Shard { index, count }, uid, copied })
        })
    }

    /// Copies a finished shard, or notes an unfinished one. Returns whether anything was copied.
    fn add_part(&self, target: &mut StoredSweep, shard: &Incoming) -> Result<bool, Error> {
        let (Shard { index, count }, sweep) = (shard.shard(), &shard.sweep);
        let mut copied = self.parts(target.id)?;
        copied.retain(|part| part.copied);
        if copied.iter().any(|part| part.shard.index == index) {
            return Ok(false);
        }
        let part = (target.id, index, count, &sweep.uid, &sweep.started_at, &sweep.finished_at);
        self.execute(sql!("merge", "set_part"), part)?;
        self.execute(sql!("merge", "advance"), (target.id, shard.moment()))?;
        if !sweep.is_finished() {
            return Ok(false);
        }

        let mut recorder = self.recorder(target.id)?;
        if copied.is_empty() {
            self.take_identity(target, sweep)?;
            // Every shard reads every file, so each has all the skips.
            shard.store.export_skips(sweep, &mut recorder)?;
        } else {
            let (run, store) = (target.runs[0], self.path.display());
            shard.check_against(target, &format!("the shards of run {run} in {store}"))?;
            self.forget_differing_libraries(target, sweep)?;
        }
        shard.store.export_modules(sweep, target, &mut recorder)?;
        recorder.flush()?;
        if copied.len() + 1 == count as usize {
            self.script(sql!("sweeps", "close"), target.id)?;
            self.script(sql!("merge", "finish"), target.id)?;
        }
        // The name and the bugs of one shard are not those of the whole.
        for (&into, run) in target.runs.iter().zip(&target.plan.runs).filter(|_| count == 1) {
            let from = sweep.run(&run.label).expect("the labels are the same");
            self.insert_triage(into, &shard.store.triage(from)?)?;
            let uid = shard.store.run(&from.to_string())?.uid;
            self.execute(sql!("merge", "set_run_uid"), (into, uid))?;
        }
        Ok(true)
    }

    /// A run whose shards loaded different libraries is of no use to `--cache`.
    fn forget_differing_libraries(
        &self,
        target: &mut StoredSweep,
        shard: &StoredSweep,
    ) -> Result<(), Error> {
        for (&id, run) in target.runs.iter().zip(&mut target.plan.runs) {
            if shard.plan.run(&run.label).and_then(RunPlan::libraries) != run.libraries() {
                run.tool.iter_mut().for_each(|tool| tool.libraries = None);
                self.set_run(id, run)?;
            }
        }
        Ok(())
    }

    /// Makes a merged sweep say what its first finished shard says. An unfinished one may not even
    /// have tried its tools.
    fn take_identity(&self, target: &mut StoredSweep, shard: &StoredSweep) -> Result<(), Error> {
        for (&id, run) in target.runs.iter().zip(&mut target.plan.runs) {
            run.clone_from(shard.plan.run(&run.label).expect("the labels are the same"));
            self.set_run(id, run)?;
        }
        let plan = &shard.plan;
        target.plan = SweepPlan { runs: std::mem::take(&mut target.plan.runs), ..plan.clone() };
        target.corpus_sum = shard.corpus_sum;
        let values = params![
            target.id,
            plan.spvsweep_version,
            plan.spvsweep_build,
            plan.carved,
            shard.corpus_sum,
        ];
        self.execute(sql!("merge", "set_identity"), values)
    }
}
