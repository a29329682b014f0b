//! A sweep's own rows: what it set out to do, and whether it got there.

use jiff::Timestamp;
use rusqlite::{Row, params};
use rustc_hash::FxHashMap;

use super::columns::malformed;
use super::{Claim, Error, RunId, Shard, Store, SweepId, sql};
use crate::backend::Fingerprints;
use crate::skeleton::Kind;
use crate::subject::Identity;

/// What a sweep sets out to do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SweepPlan {
    /// The paths as typed.
    pub(crate) inputs: Vec<String>,
    /// A digest of the paths, as typed and in full. `None` for a merged sweep.
    pub(crate) resume_key: Option<String>,
    pub(crate) spvsweep_version: String,
    pub(crate) spvsweep_build: String,
    pub(crate) carved: bool,
    pub(crate) shard: Option<Shard>,
    pub(crate) runs: Vec<RunPlan>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct RunPlan {
    pub(crate) label: String,
    pub(crate) structurizer: String,
    pub(crate) whole_modules: bool,
    pub(crate) unstructured: bool,
    /// `None` for a structurizer in this process, and until an external tool has been tried.
    pub(crate) tool: Option<Identity>,
}

#[derive(Clone, Debug)]
pub(crate) struct StoredSweep {
    pub(crate) id: SweepId,
    pub(crate) plan: SweepPlan,
    /// One for each of the plan's runs.
    pub(crate) runs: Vec<RunId>,
    pub(super) uid: String,
    pub(super) corpus_sum: Option<i64>,
    pub(super) started_at: String,
    /// Its place among the sweeps of any store: when it began, in nanoseconds.
    pub(super) moment: i64,
    pub(super) finished_at: Option<String>,
}

impl SweepPlan {
    /// Whether both come from the same command line, limits aside.
    pub(super) fn same_command(&self, other: &Self) -> bool {
        let same_run = |(a, b): (&RunPlan, &RunPlan)| {
            (&a.label, &a.structurizer, a.whole_modules, a.unstructured)
                == (&b.label, &b.structurizer, b.whole_modules, b.unstructured)
        };
        (&self.resume_key, self.carved, self.shard)
            == (&other.resume_key, other.carved, other.shard)
            && self.runs.len() == other.runs.len()
            && self.runs.iter().zip(&other.runs).all(same_run)
    }

    pub(super) fn run(&self, label: &str) -> Option<&RunPlan> {
        self.runs.iter().find(|run| run.label == label)
    }

    /// Why the outcomes of two sweeps with the same labels cannot stand in one run, in words.
    pub(crate) fn difference(&self, other: &Self) -> Option<String> {
        let of_runs = self.runs.iter().find_map(|run| run.difference(other.run(&run.label)?));
        of_runs
            .or_else(|| differ("--carve", on_or_off(self.carved), on_or_off(other.carved)))
            .or_else(|| {
                differ("spvsweep's version", &self.spvsweep_version, &other.spvsweep_version)
            })
            .or_else(|| differ("spvsweep's build", &self.spvsweep_build, &other.spvsweep_build))
    }
}

impl RunPlan {
    fn difference(&self, other: &Self) -> Option<String> {
        let [ours, theirs] = [self, other].map(Self::facts);
        let known = |fact: &Option<String>| fact.clone().unwrap_or_else(|| "unknown".to_owned());
        let mut pairs = ours.iter().zip(&theirs);
        pairs.find_map(|((what, ours), (_, theirs))| differ(what, &known(ours), &known(theirs)))
    }

    fn facts(&self) -> [(&'static str, Option<String>); 8] {
        let tool = self.tool.as_ref();
        [
            ("the structurizer", Some(self.structurizer.clone())),
            ("--whole-modules", Some(on_or_off(self.whole_modules).to_owned())),
            ("--unstructured", Some(on_or_off(self.unstructured).to_owned())),
            ("the tool's version", tool.and_then(|tool| tool.version.clone())),
            ("the tool's digest", tool.map(|tool| tool.digest.clone())),
            ("a limit on the tool", tool.map(|tool| tool.limits.clone())),
            ("--trips", tool.map(|tool| tool.trips.to_string())),
            (
                "what its skeletons leave out",
                tool.map(|tool| Kind::names(&tool.left_out).unwrap_or("nothing".into())),
            ),
        ]
    }

    /// Machines of one cluster may differ in these, so they are no part of [`Self::difference`].
    pub(crate) fn libraries(&self) -> Option<&Fingerprints> {
        self.tool.as_ref()?.libraries.as_ref()
    }

    fn read(row: &Row) -> rusqlite::Result<(RunId, Self)> {
        let tool = match row.get("tool_digest")? {
            Some(digest) => Some(Identity {
                version: row.get("tool_version")?,
                digest,
                libraries: row.get::<_, Option<_>>("tool_libraries")?.map(Fingerprints),
                limits: row.get("tool_limits")?,
                trips: row.get("trips")?,
                check: row.get("check_version")?,
                left_out: Kind::named(
                    row.get_ref("left_out")?.as_str_or_null()?.unwrap_or_default(),
                ),
            }),
            None => None,
        };
        let run = Self {
            label: row.get("label")?,
            structurizer: row.get("structurizer")?,
            whole_modules: row.get("whole_modules")?,
            unstructured: row.get("unstructured")?,
            tool,
        };
        Ok((row.get("id")?, run))
    }
}

fn on_or_off(flag: bool) -> &'static str {
    if flag { "on" } else { "off" }
}

fn differ(what: &str, ours: &str, theirs: &str) -> Option<String> {
    (ours != theirs).then(|| format!("{what} differs ({ours}, against {theirs})"))
}

impl StoredSweep {
    fn read(row: &Row) -> rusqlite::Result<Self> {
        let plan = SweepPlan {
            inputs: serde_json::from_str(&row.get::<_, String>("inputs")?).map_err(malformed)?,
            resume_key: row.get("resume_key")?,
            spvsweep_version: row.get("spvsweep_version")?,
            spvsweep_build: row.get("spvsweep_build")?,
            carved: row.get("carved")?,
            shard: Shard::read(row)?,
            runs: Vec::new(),
        };
        Ok(Self {
            id: row.get("id")?,
            plan,
            runs: Vec::new(),
            uid: row.get("uid")?,
            corpus_sum: row.get("corpus_sum")?,
            started_at: row.get("started_at")?,
            moment: row.get("moment")?,
            finished_at: row.get("finished_at")?,
        })
    }

    pub(super) fn run(&self, label: &str) -> Option<RunId> {
        self.plan.runs.iter().position(|run| run.label == label).map(|at| self.runs[at])
    }

    pub(super) fn is_finished(&self) -> bool {
        self.finished_at.is_some()
    }
}

/// The present as the store spells it, which sorts as text.
pub(super) fn now() -> String {
    format!("{:.0}", Timestamp::now())
}

pub(super) fn this_moment() -> i64 {
    Timestamp::now().as_nanosecond().try_into().unwrap_or(i64::MAX)
}

impl Store {
    /// Every sweep, oldest first.
    pub(super) fn sweeps(&self) -> Result<Vec<StoredSweep>, Error> {
        let mut sweeps = self.rows(sql!("sweeps", "all"), [], StoredSweep::read)?;
        let places: FxHashMap<SweepId, usize> = sweeps.iter().map(|it| it.id).zip(0..).collect();
        self.rows(sql!("sweeps", "run_plans"), [], |row| {
            let (id, run) = RunPlan::read(row)?;
            if let Some(&at) = places.get(&row.get("sweep")?) {
                sweeps[at].runs.push(id);
                sweeps[at].plan.runs.push(run);
            }
            Ok(())
        })?;
        Ok(sweeps)
    }

    /// What the run's external tool was.
    pub(crate) fn tool(&self, run: RunId) -> Result<Option<Identity>, Error> {
        let mut runs =
            self.sweeps()?.into_iter().flat_map(|it| it.runs.into_iter().zip(it.plan.runs));
        Ok(runs.find(|&(id, _)| id == run).and_then(|(_, plan)| plan.tool))
    }

    /// Adds an unfinished run for each of the plan's.
    pub(crate) fn begin(&self, plan: &SweepPlan) -> Result<(StoredSweep, Claim), Error> {
        let insert = || {
            // It is the latest here, even if the clock has been set back.
            let moment = self.sweeps()?.iter().map(|it| it.moment).fold(this_moment(), i64::max);
            let sweep = self.insert_sweep(plan, None, &now(), moment)?;
            // Claimed ahead of the commit, so that nobody sees it unclaimed.
            let claim = self.claim(sweep.id)?.ok_or(Error::InUse(sweep.runs[0]))?;
            Ok((sweep, claim))
        };
        // An unfinished run must be on the disk as soon as there is an older one for it to hide.
        if self.sweeps()?.is_empty() {
            self.unsynced(|| self.write(insert))
        } else {
            self.write(insert)
        }
    }

    /// Records what the tools of a begun sweep turned out to be.
    pub(crate) fn identify_tools(&self, runs: &[RunId], plan: &SweepPlan) -> Result<(), Error> {
        self.write(|| runs.iter().zip(&plan.runs).try_for_each(|(&id, run)| self.set_run(id, run)))
    }

    pub(super) fn set_run(&self, id: RunId, run: &RunPlan) -> Result<(), Error> {
        let tool = run.tool.as_ref();
        let values = params![
            id,
            run.structurizer,
            run.whole_modules,
            tool.map(|tool| &tool.version),
            tool.map(|tool| &tool.digest),
            tool.map(|tool| &tool.limits),
            run.libraries().map(|libraries| &libraries.0),
            tool.map(|tool| tool.trips),
            tool.map(|tool| tool.check),
            tool.map(|it| Kind::names(&it.left_out)),
            run.unstructured,
            tool.map(Identity::build),
        ];
        self.execute(sql!("sweeps", "set_run"), values)
    }

    /// A sweep gets a random `uid` unless it is the copy of another store's.
    pub(super) fn insert_sweep(
        &self,
        plan: &SweepPlan,
        uid: Option<&str>,
        started_at: &str,
        moment: i64,
    ) -> Result<StoredSweep, Error> {
        let values = params![
            uid,
            serde_json::Value::from(plan.inputs.as_slice()).to_string(),
            plan.resume_key,
            plan.spvsweep_version,
            plan.spvsweep_build,
            plan.carved,
            plan.shard.map(|shard| shard.index),
            plan.shard.map(|shard| shard.count),
            started_at,
            moment,
        ];
        let mut sweep = self.rows(sql!("sweeps", "insert"), values, StoredSweep::read)?.remove(0);
        sweep.plan.runs.clone_from(&plan.runs);
        for run in &plan.runs {
            let values =
                params![sweep.id, run.label, run.structurizer, run.whole_modules, run.unstructured];
            self.execute(sql!("sweeps", "insert_run"), values)?;
            sweep.runs.push(RunId(self.connection.last_insert_rowid()));
        }
        Ok(sweep)
    }

    pub(super) fn mark_finished(&self, sweep: SweepId, sum: i64, at: &str) -> Result<(), Error> {
        self.script(sql!("sweeps", "close"), sweep)?;
        self.execute(sql!("sweeps", "mark_finished"), params![sweep, sum, at])
    }
}
