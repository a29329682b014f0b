//! The arguments that name two runs, which `compare`, `gate` and `report` share.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};

use super::Globals;
use super::inputs::Inputs;
use crate::compare::baseline::{self, Baseline};
use crate::compare::{self, Comparison, Match, Sequence, Side};
use crate::progress::{self, Status};
use crate::replay::StoredRun;
use crate::report::commands::{Base, RunPair, Setting};
use crate::report::output::note;
use crate::store::{self, Sweeps};

/// The most functions whose skeletons are made unasked. That takes a few seconds.
const MAX_TRIED: u64 = 20_000;

#[derive(clap::Args)]
pub(super) struct Runs {
    /// The run to compare with: its id or label, or a baseline file (- is standard input)
    pub(super) base: String,
    /// The run to judge: its id or label
    pub(super) candidate: String,
}

#[derive(clap::Args)]
pub(super) struct Pairing {
    /// The store that holds BASE, if it is not --db
    #[arg(long, value_name = "FILE")]
    pub(super) base_db: Option<PathBuf>,
    /// How each function of the base is paired with a function of the candidate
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
    base_name: String,
    /// A store in `--base-db` is never written to.
    is_base_elsewhere: bool,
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
        let (base_name, is_base_elsewhere) = (runs.base.clone(), pairing.base_db.is_some());
        let sides = Self { base, candidate, base_name, is_base_elsewhere };
        if pairing.matching == Match::Skeleton {
            sides.own_runs().for_each(attach_skeletons);
        }
        Ok(sides)
    }

    fn own_runs(&self) -> impl Iterator<Item = &StoredRun> {
        let base = self.base.stored().filter(|_| !self.is_base_elsewhere);
        base.into_iter().chain(self.candidate.stored())
    }

    /// Finds out what `--match skeleton` would make of the functions that are left over, so that it
    /// is suggested only where it helps. A built-in run has no skeletons until they are asked for.
    pub(super) fn try_skeletons(
        &mut self,
        mut comparison: Comparison,
    ) -> anyhow::Result<Comparison> {
        let is_needed = comparison.lacks_skeletons
            && comparison.matching != Match::Skeleton
            && comparison.alternatives.iter().all(|it| it.left_over > 0);
        // A run of whole modules never has any, and that of a tool has all that it can get.
        let is_whole = comparison.base.whole_modules || comparison.candidate.whole_modules;
        if !is_needed || is_whole || self.own_runs().all(|it| it.run.has_own_skeletons()) {
            return Ok(comparison);
        }
        if comparison.sides().iter().any(|(.., it)| it.all.functions > MAX_TRIED) {
            comparison.are_skeletons_untried = true;
            return Ok(comparison);
        }
        // In a store that cannot be written to, `--match skeleton` would not work either.
        if self.own_runs().any(|run| make_skeletons(run).is_err()) {
            return Ok(comparison);
        }
        let matching = comparison.matching;
        let again = compare::changes(self.both(), matching, Sequence::Any, |_| anyhow::Ok(()))?;
        comparison.alternatives = again.alternatives;
        Ok(comparison)
    }

    pub(super) fn pair<'a>(&'a self, setting: Setting<'a>) -> RunPair<'a> {
        let baseline = Base::Baseline(baseline_file(&self.base_name));
        let base = self.base.stored().map_or(baseline, Base::Run);
        RunPair { base, candidate: self.candidate(), setting }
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

/// For a command that can go on without them.
pub(super) fn attach_skeletons(stored: &StoredRun) {
    if let Err(error) = make_skeletons(stored) {
        let run = stored.run.id;
        note(format_args!("warning: run {run} could not be given its skeletons: {error}"));
    }
}

fn make_skeletons(stored: &StoredRun) -> Result<(), store::Error> {
    let text = format!("reading the dump of run {} again, to make its skeletons", stored.run.id);
    progress::shown(
        || Status { text: text.clone(), ..Status::default() },
        || stored.attach_skeletons(),
    )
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
