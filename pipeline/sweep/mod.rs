//! Runs structurizers over folders of shaders, in parallel, into a store.
//!
//! ```no_run
//! use spvsweep::structurize::Version;
//! use spvsweep::sweep::Sweep;
//!
//! let sweep = Sweep::new(["dumps"]).structurizer(Version::Sink).labelled("new", Version::Scoped);
//! for run in sweep.run("spvsweep.db")? {
//!     println!("{}: {} of {} pass", run.label, run.passed, run.functions);
//! }
//! # Ok::<(), spvsweep::sweep::Error>(())
//! ```

mod build_id;
mod cache;
mod games;
mod inputs;
mod judge;
mod progress;
mod queue;
mod start;
mod workers;
mod writer;

use std::io;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

pub(crate) use self::games::Games;
use crate::store::{self, Run, RunId, Shard, Store};
use crate::structurize::Structurizer;
use crate::subject::{self, Catalog, Origin};

/// A sweep to be run: some paths, and one run for each structurizer.
#[must_use]
pub struct Sweep<'a> {
    paths: Vec<PathBuf>,
    entries: Vec<Entry<'a>>,
    jobs: Option<NonZeroUsize>,
    carve: bool,
    games: Games,
    shard: Option<Shard>,
    resume: bool,
    progress: bool,
    tools: Tools,
    notify: fn(&str),
}

/// One run to be made.
struct Entry<'a> {
    label: String,
    /// As typed, or as a library user's structurizer calls itself.
    name: String,
    /// A library user's. Any other is found by its name.
    own: Option<Box<dyn Structurizer + 'a>>,
    whole_modules: bool,
    unstructured: bool,
}

/// A structurizer as a user has asked for it by name.
#[derive(Clone, Debug)]
pub(crate) struct Choice {
    pub(crate) label: String,
    pub(crate) spec: String,
    /// Only an external tool can take them.
    pub(crate) whole_modules: bool,
    /// Whether its inputs lose their merge instructions.
    pub(crate) unstructured: bool,
}

impl Entry<'_> {
    fn origin(&self) -> Origin {
        if self.own.is_some() { Origin::Library } else { Origin::of_name(&self.name) }
    }
}

/// How external tools are found and run.
#[derive(Default)]
pub(crate) struct Tools {
    pub(crate) catalog: Catalog,
    pub(crate) options: subject::Options,
    /// Whether the store's earlier verdicts stand in for running the same tool again.
    pub(crate) cache: bool,
}

/// A finished run in brief. The store has the rest.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RunSummary {
    /// The `run_id` of its rows.
    pub id: RunId,
    /// The name by which commands find it.
    pub label: String,
    /// How many outcomes it has.
    pub functions: u64,
    /// How many of them pass.
    pub passed: u64,
}

/// Why a sweep did not finish. What a structurizer gets wrong is an outcome, and never an error.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no path, or no structurizer.
    #[error("a sweep needs at least one path and one structurizer")]
    Empty,
    /// Two runs would have this label.
    #[error("two runs would be labelled `{0}`: give each its own label")]
    DuplicateLabel(String),
    /// No built-in version or preset has this name.
    #[error(
        "there is no structurizer `{0}`: `spvsweep structurizers` lists them, and a command is \
         given as `cmd:COMMAND`"
    )]
    UnknownStructurizer(String),
    /// One of the paths to sweep is not there.
    #[error("cannot sweep {}", path.display())]
    Path {
        /// The path as given.
        path: PathBuf,
        /// Why not.
        source: io::Error,
    },
    /// An external tool could not be run.
    #[error(transparent)]
    Tool(Box<dyn std::error::Error + Send + Sync>),
    /// The threads could not be started.
    #[error("cannot start the workers: {0}")]
    Threads(String),
    /// The user asked to stop. What was done so far is committed.
    #[error("interrupted")]
    Interrupted,
    /// The store could not be opened or written.
    #[error(transparent)]
    Store(#[from] store::Error),
}

impl From<subject::Error> for Error {
    fn from(error: subject::Error) -> Self {
        match error {
            subject::Error::Interrupted => Self::Interrupted,
            subject::Error::Unknown(name) => Self::UnknownStructurizer(name),
            error => Self::Tool(error.into()),
        }
    }
}

impl<'a> Sweep<'a> {
    /// A sweep of these files and folders, with no structurizer yet.
    pub fn new(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self {
            paths: paths.into_iter().map(Into::into).collect(),
            entries: Vec::new(),
            jobs: None,
            carve: false,
            games: Games::default(),
            shard: None,
            resume: false,
            progress: false,
            tools: Tools::default(),
            notify: |_| {},
        }
    }

    /// Adds a run of this structurizer, labelled with its name.
    pub fn structurizer(self, structurizer: impl Structurizer + 'a) -> Self {
        let label = structurizer.name().to_owned();
        self.labelled(label, structurizer)
    }

    /// Adds a run of this structurizer under a label, which may not be empty or all digits.
    pub fn labelled(
        mut self,
        label: impl Into<String>,
        structurizer: impl Structurizer + 'a,
    ) -> Self {
        let (label, name) = (label.into(), structurizer.name().to_owned());
        self.entries.push(Entry {
            label,
            name,
            own: Some(Box::new(structurizer)),
            whole_modules: false,
            unstructured: false,
        });
        self
    }

    /// Sets the number of worker threads. The default, and 0, is one for each core.
    pub fn jobs(self, jobs: usize) -> Self {
        Self { jobs: NonZeroUsize::new(jobs), ..self }
    }

    /// Also looks for modules embedded in executables, libraries and packs.
    pub fn carve(self, carve: bool) -> Self {
        Self { carve, ..self }
    }

    /// Takes only this share of the modules. `spvsweep merge` joins the shares.
    pub fn shard(self, shard: Option<Shard>) -> Self {
        Self { shard, ..self }
    }

    /// Continues the same sweep if this same executable left it unfinished, on the caller's word
    /// that the structurizers still behave as they did.
    pub fn resume(self, resume: bool) -> Self {
        Self { resume, ..self }
    }

    /// Shows progress on standard error: a bar on a terminal, and else a line now and then.
    pub fn progress(self, progress: bool) -> Self {
        Self { progress, ..self }
    }

    /// Adds a run of whatever the catalog knows by this name.
    pub(crate) fn named(
        mut self,
        Choice { label, spec, whole_modules, unstructured }: Choice,
    ) -> Self {
        self.entries.push(Entry { label, name: spec, own: None, whole_modules, unstructured });
        self
    }

    pub(crate) fn games(self, games: Games) -> Self {
        Self { games, ..self }
    }

    pub(crate) fn tools(self, tools: Tools) -> Self {
        Self { tools, ..self }
    }

    /// Sets who is told that a run is continued, or why it is not.
    pub(crate) fn notify(self, notify: fn(&str)) -> Self {
        Self { notify, ..self }
    }

    /// Sweeps into the store at `db`, which is made if there is none.
    ///
    /// # Errors
    ///
    /// If the sweep cannot start or go on. Once the store is open, that leaves its runs unfinished.
    pub fn run(&self, db: impl AsRef<Path>) -> Result<Vec<RunSummary>, Error> {
        let (store, runs) = self.execute(db.as_ref())?;
        let summary = |run: Run| {
            let store::PassCount { functions, passed, .. } = store.totals(&run)?.all;
            Ok(RunSummary { id: run.id, label: run.label, functions, passed })
        };
        runs.into_iter().map(summary).collect()
    }

    pub(crate) fn execute(&self, db: &Path) -> Result<(Store, Vec<Run>), Error> {
        let plan = self.plan(db)?;
        let store = Store::open_for_writing(db)?;
        let started = self.start(&store, plan)?;
        let sweep = started.claim.sweep;
        workers::sweep(self, &store, started)?;
        let mut runs = store.runs()?;
        runs.retain(|run| run.sweep == sweep);
        Ok((store, runs))
    }
}
