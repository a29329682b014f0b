//! The arguments that name two runs, which `compare`, `gate` and `report` share.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};

use super::Globals;
use super::inputs::Inputs;
use crate::compare::baseline::{self, Baseline};
use crate::compare::{Match, Side};
use crate::replay::StoredRun;
use crate::report::output::note;
use crate::store::{self, Sweeps};

#[derive(clap::Args)]
pub(super) struct Runs {
    /// A run's id or label, or a baseline file (- is standard input)
    pub(super) base: String,
    /// A run's id or label
    pub(super) candidate: String,
}

#[derive(clap::Args)]
pub(super) struct Pairing {
    /// The store that holds BASE, if it is not --db
    #[arg(long, value_name = "FILE")]
    pub(super) base_db: Option<PathBuf>,
    /// How a function is paired with its counterpart
    #[arg(long = "match", value_name = "BY", value_enum, default_value_t)]
    pub(super) matching: Match,
}

impl Pairing {
    /// What a command reads that compares the runs or baselines with these names.
    pub(super) fn inputs<'a>(
        &self,
        names: impl IntoIterator<Item = &'a String>,
        globals: &Globals,
    ) -> Inputs {
        let inputs = Inputs::of(globals).dumps(&globals.db, Sweeps::All);
        let inputs = self.base_db.iter().fold(inputs, |it, db| it.store(db).dumps(db, Sweeps::All));
        names.into_iter().fold(inputs, |it, name| it.file(baseline_file(name), "the baseline"))
    }
}

pub(super) struct Sides {
    pub(super) base: Side,
    pub(super) candidate: Side,
}

impl Sides {
    pub(super) fn open(runs: &Runs, pairing: &Pairing, globals: &Globals) -> anyhow::Result<Self> {
        let candidate = Side::from(StoredRun::open(&globals.db, &runs.candidate)?);
        let base = match &pairing.base_db {
            Some(store) => {
                Side::from(StoredRun::of(store::Store::open_unchanged(store)?, Some(&runs.base))?)
            }
            None => run_or_baseline(&runs.base, &globals.db)?,
        };
        if pairing.matching == Match::Skeleton {
            let own = base.stored().filter(|_| pairing.base_db.is_none());
            own.into_iter().chain(candidate.stored()).for_each(attach_skeletons);
        }
        Ok(Self { base, candidate })
    }

    pub(super) fn both(&mut self) -> [&mut Side; 2] {
        [&mut self.base, &mut self.candidate]
    }

    pub(super) fn candidate(&self) -> &StoredRun {
        self.candidate.stored().expect("only the base can be a baseline")
    }

    /// A run always passes against itself, so asking for that verdict is a mistake.
    pub(super) fn require_two_runs(&self) -> anyhow::Result<()> {
        if let Some((base, candidate)) = self.base.stored().zip(self.candidate.stored())
            && base.run.uid == candidate.run.uid
        {
            bail!(
                "the base and the candidate are both run {} (`{}`), or merged copies of it: a run \
                 cannot be judged against itself. A label names its latest run, and `spvsweep runs` lists the ids",
                candidate.run.id,
                candidate.run.label
            );
        }
        Ok(())
    }
}

/// For a command that can do without them.
pub(super) fn attach_skeletons(stored: &StoredRun) {
    if let Err(error) = stored.attach_skeletons() {
        let run = stored.run.id;
        note(format_args!("warning: run {run} could not be given its skeletons: {error}"));
    }
}

fn baseline_file(name: &str) -> &Path {
    Path::new(if name == "-" { "/dev/stdin" } else { name })
}

fn run_or_baseline(name: &str, store: &Path) -> anyhow::Result<Side> {
    let file = baseline_file(name);
    let is_file = file.exists() && !file.is_dir();
    match (StoredRun::open(store, name), is_file.then(|| Baseline::read(file))) {
        (Ok(run), None | Some(Err(baseline::Error::Foreign(_)))) => Ok(run.into()),
        (Ok(run), Some(_)) => {
            bail!("`{name}` is both a run and a baseline file: write {} or ./{name}", run.run.id)
        }
        (Err(store::Error::NoSuchRun { .. }), Some(baseline)) => {
            Ok(Side::Baseline(baseline?.into()))
        }
        (Err(error @ store::Error::NoSuchRun { .. }), None) => {
            Err(error).with_context(|| format!("the base `{name}` is neither a file nor a run"))
        }
        (Err(error), _) => Err(error.into()),
    }
}
