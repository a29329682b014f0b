//! The SQLite file that holds runs and their outcomes.
//!
//! The schema is in `schema/`. The views `runs`, `results`, `totals`, `sources`, `skipped`, `bugs` and
//! `motifs` are stable, and any SQLite client can read them.

mod bugs;
mod claim;
mod columns;
mod intern;
mod merge;
mod modules;
mod motifs;
mod notes;
mod open;
mod outlines;
mod record;
mod resume;
mod rows;
mod runs;
mod skeletons;
mod sources;
mod statements;
mod sweeps;
mod tidy;
mod totals;
mod transfer;
mod trials;

use std::path::{Path, PathBuf};

use rusqlite::Connection;
use rusqlite::fallible_iterator::FallibleIterator;

pub(crate) use bugs::{
    Bug, BugName, Confirmation, Failing, Filed, FunctionKey, KnownBug, KnownState, Mark, Novelty,
    Triage,
};
pub(crate) use claim::{Claim, OwnFiles};
pub(crate) use merge::Merged;
pub(crate) use modules::{Location, Order, Row, SweptModule};
pub(crate) use open::LOCK_POLL;
pub(crate) use outlines::Outline;
pub(crate) use record::{
    Extent, Folder, FunctionRows, InputFile, Record, Recorder, Trial, Verdict,
};
pub(crate) use resume::Committed;
pub(crate) use runs::{BugId, ModuleId, Run, SweepId, check_label};
pub use runs::{RunId, Shard};
pub(crate) use skeletons::StoredSkeleton;
pub(crate) use sources::Sweeps;
use statements::sql;
pub(crate) use sweeps::{RunPlan, StoredSweep, SweepPlan};
pub(crate) use totals::{PassCount, Totals};
pub(crate) use trials::Reused;

/// The `outcome.function` of an outcome of the whole module, which the views show as NULL.
pub(crate) const WHOLE_MODULE: i64 = -1;

/// Why a store could not be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no such file, or nothing was ever written to it.
    #[error("there is no store at {}: `spvsweep sweep` makes one, and --db names another", .0.display())]
    Missing(PathBuf),
    /// The file belongs to some other program.
    #[error("{} is not a spvsweep store, and was left untouched", .0.display())]
    Foreign(PathBuf),
    /// A later release wrote the file.
    #[error(
        "{} was written by a newer spvsweep (schema {version}; this one knows up to {}), and was \
         left untouched",
        path.display(),
        open::SCHEMA_VERSION
    )]
    Newer {
        /// The store.
        path: PathBuf,
        /// Its schema version.
        version: i64,
    },
    /// No run has this id or label.
    #[error("{} has no run `{name}`; `spvsweep runs` lists them", path.display())]
    NoSuchRun {
        /// The store.
        path: PathBuf,
        /// The id or label.
        name: String,
    },
    /// The store has no run at all.
    #[error("{} has no run", .0.display())]
    Empty(PathBuf),
    /// The text cannot be a run's label.
    #[error("`{0}` cannot be a label: a label is not empty, and not all digits as a run's id is")]
    BadLabel(String),
    /// Two runs of one sweep would have the same label.
    #[error("run {twin}, which was swept together with run {run}, has that label already")]
    LabelTaken {
        /// The run to be renamed.
        run: RunId,
        /// The run that has the label.
        twin: RunId,
    },
    /// A sweep is still writing this run.
    #[error("run {0} is being swept: stop that sweep first")]
    InUse(RunId),
    /// Bringing the file up to date would end a sweep that an older release is still running.
    #[error(
        "an older spvsweep is still sweeping into {}, which was left untouched: wait for that \
         sweep, or name another store with --db",
        .0.display()
    )]
    OlderSweep(PathBuf),
    /// The file was deleted under a sweep that is still running, and whose log lies in its place.
    #[error(
        "a sweep is still writing to {}, though it was deleted: stop that sweep first",
        .0.display()
    )]
    DeletedInUse(PathBuf),
    /// The shards given to `merge` do not make one sweep.
    #[error("{0}; nothing was merged")]
    Mismatch(String),
    /// SQLite or the file system refused.
    #[error("store {}: {cause}", path.display())]
    Access {
        /// The store.
        path: PathBuf,
        /// What went wrong, in words.
        cause: String,
    },
}

/// An open store.
pub(crate) struct Store {
    connection: Connection,
    path: PathBuf,
    // Declared after the connection, because it must run once that is closed.
    _tidy: Option<open::TidyUp>,
    /// The migrated copy that is read in place of an older store that cannot be written.
    _copy: Option<tempfile::TempDir>,
}

impl Store {
    pub(crate) fn connection(&self) -> &Connection {
        &self.connection
    }

    pub(crate) fn connection_mut(&mut self) -> &mut Connection {
        &mut self.connection
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Names this store in an error of SQLite's.
    pub(crate) fn error(&self, error: rusqlite::Error) -> Error {
        Error::sqlite(&self.path, &error)
    }

    /// Runs one statement.
    fn execute(&self, sql: &str, parameters: impl rusqlite::Params) -> Result<(), Error> {
        let statement = self.connection.prepare_cached(sql);
        let executed = statement.and_then(|mut statement| statement.execute(parameters));
        executed.map(drop).map_err(|error| self.error(error))
    }

    /// Runs each statement of a script, with `id` for its parameter if it has one.
    fn script(&self, sql: &str, id: impl rusqlite::ToSql) -> Result<(), Error> {
        let run = || {
            let mut statements = rusqlite::Batch::new(&self.connection, sql);
            while let Some(mut statement) = statements.next()? {
                match statement.parameter_count() {
                    0 => statement.execute([])?,
                    _ => statement.execute([&id])?,
                };
            }
            Ok(())
        };
        run().map_err(|error| self.error(error))
    }

    /// Every row of a query.
    fn rows<T>(
        &self,
        sql: &str,
        parameters: impl rusqlite::Params,
        read: impl FnMut(&rusqlite::Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>, Error> {
        let statement = self.connection.prepare_cached(sql);
        let rows = statement.and_then(|mut query| query.query_map(parameters, read)?.collect());
        rows.map_err(|error| self.error(error))
    }
}

impl Error {
    fn sqlite(path: &Path, error: &rusqlite::Error) -> Self {
        use rusqlite::ErrorCode::{CannotOpen, DiskFull, NotADatabase, ReadOnly, SystemIoFailure};
        let cause = match error.sqlite_error_code() {
            Some(NotADatabase) => return Self::Foreign(path.to_owned()),
            Some(DiskFull) => "the disk is full; what was committed is intact".to_owned(),
            Some(SystemIoFailure) => format!(
                "{error} (is the disk full, or a quota or file size limit reached?); what was \
                 committed is intact"
            ),
            Some(CannotOpen | ReadOnly) => {
                format!("{error} (check the permissions of the store and of its folder)")
            }
            _ => error.to_string(),
        };
        Self::Access { path: path.to_owned(), cause }
    }

    fn io(path: &Path, error: &std::io::Error) -> Self {
        Self::Access { path: path.to_owned(), cause: error.to_string() }
    }
}
