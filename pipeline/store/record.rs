//! Writes what a sweep finds.

use std::collections::HashMap;
use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;
use std::sync::Arc;

use rusqlite::{Connection, Params, Row, Statement, Transaction, params};
use rustc_hash::FxHashMap;

use super::sweeps::now;
use super::{Error, RunId, Store, SweepId, WHOLE_MODULE};
use crate::corpus::{Digest, Reason};
use crate::outcome::{Category, Outcome, Status};

/// The most ids that are remembered of one table. Rows that belong together arrive close together.
const REMEMBERED_IDS: usize = 4096;

/// A swept folder, or the folder that holds a swept file.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Folder {
    /// As typed: empty, or ending in a separator.
    pub(crate) prefix: String,
    pub(crate) absolute: PathBuf,
}

#[derive(Debug)]
pub(crate) struct InputFile {
    pub(crate) folder: Arc<Folder>,
    pub(crate) below: PathBuf,
}

impl InputFile {
    pub(super) fn read(row: &Row) -> rusqlite::Result<Self> {
        let path = |bytes| PathBuf::from(OsString::from_vec(bytes));
        let folder = Folder { prefix: row.get("prefix")?, absolute: path(row.get("absolute")?) };
        let raw: Vec<u8> = row.get("raw_below")?;
        let below = if raw.is_empty() { row.get::<_, String>("below")?.into() } else { path(raw) };
        Ok(Self { folder: Arc::new(folder), below })
    }

    pub(super) fn absolute(&self) -> PathBuf {
        self.folder.absolute.join(&self.below)
    }
}

/// A function, or a whole module, with its outcome in some runs.
pub(crate) struct FunctionRows {
    /// `None` for the whole module.
    pub(crate) id: Option<u32>,
    pub(crate) name: Option<String>,
    pub(crate) blocks: Option<u32>,
    pub(crate) outcomes: Vec<(RunId, Outcome)>,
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

    pub(crate) fn commit(&mut self) -> Result<(), Error> {
        let Some(transaction) = self.transaction.take() else { return Ok(()) };
        let committed = self.rows.insert_done_files().and_then(|()| transaction.commit());
        committed.map_err(|error| self.store.error(error))
    }

    /// Commits, with the runs marked finished. `corpus_sum` covers every file.
    pub(crate) fn finish(mut self, corpus_sum: i64, resumed: bool) -> Result<(), Error> {
        self.begin()?;
        self.rows.done_files.clear();
        if resumed {
            self.store.script(sql!("drop_vanished_modules"), self.rows.sweep)?;
        }
        self.store.mark_finished(self.rows.sweep, corpus_sum, &now())?;
        self.commit()
    }
}

/// A table that holds each value once, under an id.
struct Interned<'s> {
    connection: &'s Connection,
    insert: Statement<'s>,
    select: &'static str,
}

impl<'s> Interned<'s> {
    /// `script` has a statement that inserts a value unless it is there, and one that finds it.
    fn new(connection: &'s Connection, script: &'static str) -> rusqlite::Result<Self> {
        let (insert, select) = script.split_once(';').expect("the script has two statements");
        Ok(Self { connection, insert: connection.prepare(insert)?, select })
    }

    fn id(&mut self, value: impl Params + Copy) -> rusqlite::Result<i64> {
        match self.insert.execute(value)? {
            0 => self.connection.prepare_cached(self.select)?.query_row(value, |row| row.get(0)),
            _ => Ok(self.connection.last_insert_rowid()),
        }
    }
}

/// Looks `key` up among recent ids, and else asks `find`.
fn remembered<K: std::hash::Hash + Eq, S: std::hash::BuildHasher>(
    recent: &mut HashMap<K, i64, S>,
    key: K,
    find: impl FnOnce(&K) -> rusqlite::Result<i64>,
) -> rusqlite::Result<i64> {
    if let Some(&id) = recent.get(&key) {
        return Ok(id);
    }
    if recent.len() == REMEMBERED_IDS {
        recent.clear();
    }
    let id = find(&key)?;
    recent.insert(key, id);
    Ok(id)
}

/// The statements that turn records into rows. A remembered id stays good across commits, because
/// a row of this sweep refers to it, and the runs of a live sweep cannot be removed.
struct Rows<'s> {
    connection: &'s Connection,
    sweep: SweepId,
    modules: (Interned<'s>, FxHashMap<Digest, i64>),
    folders: (Interned<'s>, FxHashMap<Arc<Folder>, i64>),
    games: (Interned<'s>, HashMap<String, i64>),
    details: (Interned<'s>, HashMap<String, i64>),
    kinds: (Interned<'s>, FxHashMap<(Status, Option<Category>), i64>),
    files: (Interned<'s>, Option<(Arc<InputFile>, i64)>),
    function: Statement<'s>,
    outcome: Statement<'s>,
    copy: Statement<'s>,
    /// Held until the commit, since a sweep that finishes first has no use for them.
    done_files: Vec<(Arc<InputFile>, i64, i64)>,
}

impl<'s> Rows<'s> {
    fn new(connection: &'s Connection, sweep: SweepId) -> rusqlite::Result<Self> {
        let table = |script| Interned::new(connection, script);
        Ok(Self {
            connection,
            sweep,
            modules: (table(sql!("intern_module"))?, FxHashMap::default()),
            folders: (table(sql!("intern_folder"))?, FxHashMap::default()),
            games: (table(sql!("intern_game"))?, HashMap::new()),
            details: (table(sql!("intern_detail"))?, HashMap::new()),
            kinds: (table(sql!("intern_kind"))?, FxHashMap::default()),
            files: (table(sql!("intern_file"))?, None),
            function: connection.prepare(sql!("insert_function"))?,
            outcome: connection.prepare(sql!("insert_outcome"))?,
            copy: connection.prepare(sql!("insert_copy"))?,
            done_files: Vec::new(),
        })
    }

    fn insert(&mut self, record: Record) -> rusqlite::Result<()> {
        match record {
            Record::Copy { file, digest, member, game } => {
                let (module, file) = (self.module(digest)?, self.file(&file)?);
                let (games, recent) = &mut self.games;
                let game = remembered(recent, game, |game| games.id([game]))?;
                self.copy.execute((self.sweep, module, file, member.unwrap_or_default(), game))?;
            }
            Record::Skip { file, member, reason, detail } => {
                let (file, detail) = (self.file(&file)?, self.detail(detail)?);
                let values = (self.sweep, file, member, reason.name(), detail);
                self.connection.prepare_cached(sql!("insert_skip"))?.execute(values)?;
            }
            Record::Outcomes { digest, functions, extent } => {
                let module = self.module(digest)?;
                functions.into_iter().try_for_each(|rows| self.insert_function(module, rows))?;
                let mark = match extent {
                    Extent::All => return Ok(()),
                    Extent::Part => sql!("mark_module_begun"),
                    Extent::Rest => sql!("mark_module_done"),
                };
                self.connection.prepare_cached(mark)?.execute((self.sweep, module))?;
            }
            Record::FileDone { file, stamp, corpus_sum } => {
                self.done_files.push((file, stamp, corpus_sum));
            }
        }
        Ok(())
    }

    fn insert_function(&mut self, module: i64, rows: FunctionRows) -> rusqlite::Result<()> {
        let function = rows.id.map_or(WHOLE_MODULE, i64::from);
        self.function.execute((module, function, rows.name, rows.blocks))?;
        for (run, Outcome { status, failure, figures }) in rows.outcomes {
            let (category, detail) = failure.map(|it| (it.category, it.detail)).unzip();
            let detail = detail.map(|detail| self.detail(detail)).transpose()?;
            let (kinds, recent) = &mut self.kinds;
            let kind = remembered(recent, (status, category), |(status, category)| {
                kinds.id((<&str>::from(status), category.as_ref().map(Category::as_str)))
            })?;
            self.outcome.execute(params![
                run,
                module,
                function,
                kind,
                detail,
                figures.block_splits,
                figures.superfluous_branches,
                figures.empty_splits,
                figures.escaping_values,
            ])?;
        }
        Ok(())
    }

    fn insert_done_files(&mut self) -> rusqlite::Result<()> {
        let mut insert = self.connection.prepare_cached(sql!("mark_file_done"))?;
        for (file, stamp, corpus_sum) in std::mem::take(&mut self.done_files) {
            insert.execute((self.sweep, self.file(&file)?, stamp, corpus_sum))?;
        }
        Ok(())
    }

    fn module(&mut self, digest: Digest) -> rusqlite::Result<i64> {
        let (modules, recent) = &mut self.modules;
        remembered(recent, digest, |it| modules.id([blake3::Hash::from(it.0).to_hex().as_str()]))
    }

    fn detail(&mut self, text: String) -> rusqlite::Result<i64> {
        let (details, recent) = &mut self.details;
        remembered(recent, text, |text| details.id([text]))
    }

    fn file(&mut self, file: &Arc<InputFile>) -> rusqlite::Result<i64> {
        let (files, last) = &mut self.files;
        if let Some((_, id)) = last.as_ref().filter(|(last, _)| Arc::ptr_eq(last, file)) {
            return Ok(*id);
        }
        let (folders, recent) = &mut self.folders;
        let folder = remembered(recent, Arc::clone(&file.folder), |folder| {
            folders.id((&folder.prefix, folder.absolute.as_os_str().as_bytes()))
        })?;
        let raw = file.below.to_str().map_or(file.below.as_os_str().as_bytes(), |_| b"");
        let id = files.id((folder, &*file.below.to_string_lossy(), raw))?;
        *last = Some((Arc::clone(file), id));
        Ok(id)
    }
}
