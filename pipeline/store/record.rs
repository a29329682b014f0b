//! What a sweep finds, and the recorder that writes it.

use std::ffi::OsString;
use std::hash::{Hash, Hasher};
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::sync::Arc;

use rusqlite::{Row, Transaction};

use super::rows::Rows;
use super::sweeps::now;
use super::{Error, RunId, Store, StoredSkeleton, SweepId, sql};
use crate::corpus::{Digest, Reason};
use crate::outcome::Outcome;

/// A swept folder, or the folder that holds a swept file.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Folder {
    /// As typed: empty, or ending in a separator.
    pub(crate) prefix: String,
    pub(crate) absolute: PathBuf,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct InputFile {
    pub(crate) folder: Arc<Folder>,
    pub(crate) below: PathBuf,
}

impl Hash for InputFile {
    /// Leaves out the folder, which is long and seldom differs.
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.below.as_os_str().hash(hasher);
    }
}

impl InputFile {
    pub(super) fn read(row: &Row) -> rusqlite::Result<Self> {
        let path = |bytes| PathBuf::from(OsString::from_vec(bytes));
        let folder = Folder { prefix: row.get("prefix")?, absolute: path(row.get("absolute")?) };
        let raw: Vec<u8> = row.get("raw_below")?;
        let below = if raw.is_empty() { row.get::<_, String>("below")?.into() } else { path(raw) };
        Ok(Self { folder: Arc::new(folder), below })
    }

    pub(crate) fn absolute(&self) -> PathBuf {
        self.folder.absolute.join(&self.below)
    }
}

/// A function, or a whole module, with its outcome in some runs.
pub(crate) struct FunctionRows {
    /// `None` for the whole module.
    pub(crate) id: Option<u32>,
    pub(crate) name: Option<String>,
    pub(crate) blocks: Option<u32>,
    pub(crate) is_unstructured: bool,
    pub(crate) outcomes: Vec<(RunId, Verdict)>,
}

impl FunctionRows {
    pub(crate) fn of_module(blocks: Option<u32>, outcomes: Vec<(RunId, Verdict)>) -> Self {
        Self { id: None, name: None, blocks, is_unstructured: false, outcomes }
    }
}

/// What one run makes of a function.
pub(crate) enum Verdict {
    /// With the skeleton that it is the outcome of, if any.
    Known(Outcome, Option<Digest>),
    /// Whatever the run's [`Trial`] of this skeleton says, which may be recorded sooner or later.
    Awaited { skeleton: Digest, omission: Option<String> },
}

/// One run's outcome for one skeleton.
pub(crate) struct Trial {
    pub(crate) run: RunId,
    pub(crate) skeleton: Digest,
    /// `None` for a whole module.
    pub(crate) stored: Option<StoredSkeleton>,
    pub(crate) outcome: Outcome,
    pub(crate) is_reused: bool,
}

/// How much of a module's outcomes a record holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Extent {
    All,
    /// Some, and more will follow.
    Part,
    /// Whatever the parts left.
    Rest,
}

/// One finding. A commit may fall between any two.
pub(crate) enum Record {
    Copy {
        file: Arc<InputFile>,
        digest: Digest,
        member: Option<String>,
        game: String,
    },
    Skip {
        file: Arc<InputFile>,
        member: Option<String>,
        reason: Reason,
        detail: String,
    },
    Outcomes {
        digest: Digest,
        functions: Vec<FunctionRows>,
        extent: Extent,
    },
    Trial(Box<Trial>),
    /// One that `triage` made for a built-in run, whose outcomes already name it.
    Skeleton(StoredSkeleton),
    /// Follows every other record that the file gave.
    FileDone {
        file: Arc<InputFile>,
        stamp: i64,
        corpus_sum: i64,
    },
}

/// Writes one sweep's records, in transactions that the caller ends.
pub(crate) struct Recorder<'s> {
    store: &'s Store,
    rows: Rows<'s>,
    transaction: Option<Transaction<'s>>,
}

impl Store {
    pub(crate) fn recorder(&self, sweep: SweepId) -> Result<Recorder<'_>, Error> {
        let rows = Rows::new(&self.connection, sweep).map_err(|error| self.error(error))?;
        Ok(Recorder { store: self, rows, transaction: None })
    }
}

impl Recorder<'_> {
    /// Starts a transaction unless one is open.
    pub(crate) fn begin(&mut self) -> Result<(), Error> {
        if self.transaction.is_none() {
            self.transaction = Some(self.store.transaction()?);
        }
        Ok(())
    }

    pub(crate) fn record(&mut self, record: Record) -> Result<(), Error> {
        debug_assert!(!self.store.connection.is_autocommit());
        self.rows.insert(record).map_err(|error| self.store.error(error))
    }

    /// Writes the rows that are held back, for a caller that has its own transaction.
    pub(super) fn flush(&mut self) -> Result<(), Error> {
        self.rows.flush().map_err(|error| self.store.error(error))
    }

    pub(crate) fn commit(&mut self) -> Result<(), Error> {
        let Some(transaction) = self.transaction.take() else { return Ok(()) };
        self.flush()?;
        transaction.commit().map_err(|error| self.store.error(error))
    }

    /// Commits, with the runs marked finished. `corpus_sum` covers every file.
    pub(crate) fn finish(mut self, corpus_sum: i64, resumed: bool) -> Result<(), Error> {
        self.begin()?;
        self.rows.forget_done_files();
        self.flush()?;
        if resumed {
            self.store.script(sql!("resume", "drop_vanished_modules"), self.rows.sweep)?;
        }
        self.store.mark_finished(self.rows.sweep, corpus_sum, &now())?;
        self.commit()
    }
}
