//! Turns records into rows. This is the serial part of a sweep, so it runs few statements.

use std::collections::HashMap;
use std::hash::Hash;
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;

use rusqlite::types::Value;
use rusqlite::{CachedStatement, Connection, Params, Result, params_from_iter};

use super::{Extent, Folder, FunctionRows, InputFile, Record, SweepId, WHOLE_MODULE};
use crate::corpus::Digest;
use crate::outcome::{Category, Figures, Outcome, Status};

/// The most ids that are remembered of one table. Rows that belong together arrive close together.
const REMEMBERED_IDS: usize = 1024;
/// Starting and ending a statement costs about as much as inserting a row.
const ROWS_PER_INSERT: usize = 16;

/// A remembered id stays good across commits, because a row of this sweep refers to it, and the
/// runs of a live sweep cannot be removed.
pub(super) struct Rows<'c> {
    connection: &'c Connection,
    pub(super) sweep: SweepId,
    modules: Interned<'c, Digest>,
    folders: Interned<'c, Arc<Folder>>,
    files: Interned<'c, Arc<InputFile>>,
    games: Interned<'c, String>,
    details: Interned<'c, String>,
    kinds: Interned<'c, (Status, Option<Category>)>,
    functions: Batch<'c, 4>,
    outcomes: Batch<'c, 9>,
    copies: Batch<'c, 5>,
    /// Held until the commit, since a sweep that finishes first has no use for them.
    done_files: Vec<[i64; 4]>,
}

impl<'c> Rows<'c> {
    pub(super) fn new(connection: &'c Connection, sweep: SweepId) -> Result<Self> {
        Ok(Self {
            connection,
            sweep,
            modules: Interned::new(connection, sql!("intern_module"))?,
            folders: Interned::new(connection, sql!("intern_folder"))?,
            files: Interned::new(connection, sql!("intern_file"))?,
            games: Interned::new(connection, sql!("intern_game"))?,
            details: Interned::new(connection, sql!("intern_detail"))?,
            kinds: Interned::new(connection, sql!("intern_kind"))?,
            functions: Batch::new(connection, sql!("insert_function"))?,
            outcomes: Batch::new(connection, sql!("insert_outcome"))?,
            copies: Batch::new(connection, sql!("insert_copy"))?,
            done_files: Vec::new(),
        })
    }

    pub(super) fn insert(&mut self, record: Record) -> Result<()> {
        let sweep = self.sweep.0;
        match record {
            Record::Copy { file, digest, member, game } => {
                let (module, file) = (self.module(digest)?, self.file(file)?);
                let game = self.games.id(game, |name, table| table.id([name]))?;
                let member = member.unwrap_or_default();
                self.copies.push([
                    sweep.into(),
                    module.into(),
                    file.into(),
                    member.into(),
                    game.into(),
                ])
            }
            Record::Skip { file, member, reason, detail } => {
                let values = (sweep, self.file(file)?, member, reason.name(), self.detail(detail)?);
                self.execute(sql!("insert_skip"), values)
            }
            Record::Outcomes { digest, functions, extent } => {
                let module = self.module(digest)?;
                functions.into_iter().try_for_each(|rows| self.insert_function(module, rows))?;
                match extent {
                    Extent::All => Ok(()),
                    Extent::Part => self.execute(sql!("mark_module_begun"), [sweep, module]),
                    Extent::Rest => self.execute(sql!("mark_module_done"), [sweep, module]),
                }
            }
            Record::FileDone { file, stamp, corpus_sum } => {
                let file = self.file(file)?;
                self.done_files.push([sweep, file, stamp, corpus_sum]);
                Ok(())
            }
        }
    }

    /// Writes every row that is held back.
    pub(super) fn flush(&mut self) -> Result<()> {
        self.functions.flush()?;
        self.outcomes.flush()?;
        self.copies.flush()?;
        let done = std::mem::take(&mut self.done_files);
        done.into_iter().try_for_each(|row| self.execute(sql!("mark_file_done"), row))
    }

    pub(super) fn forget_done_files(&mut self) {
        self.done_files.clear();
    }

    fn insert_function(&mut self, module: i64, rows: FunctionRows) -> Result<()> {
        let function = rows.id.map_or(WHOLE_MODULE, i64::from);
        self.functions.push([
            module.into(),
            function.into(),
            rows.name.into(),
            rows.blocks.into(),
        ])?;
        for (run, Outcome { status, failure, figures }) in rows.outcomes {
            let (category, detail) = failure.map(|it| (it.category, it.detail)).unzip();
            let detail = detail.map(|detail| self.detail(detail)).transpose()?;
            let kind = self.kinds.id((status, category), |(status, category), table| {
                table.id((<&str>::from(status), category.as_ref().map(Category::as_str)))
            })?;
            let Figures { block_splits, superfluous_branches, empty_splits, escaping_values } =
                figures;
            self.outcomes.push([
                run.0.into(),
                module.into(),
                function.into(),
                kind.into(),
                detail.into(),
                block_splits.into(),
                superfluous_branches.into(),
                empty_splits.into(),
                escaping_values.into(),
            ])?;
        }
        Ok(())
    }

    fn execute(&self, sql: &str, values: impl Params) -> Result<()> {
        self.connection.prepare_cached(sql)?.execute(values).map(drop)
    }

    fn module(&mut self, digest: Digest) -> Result<i64> {
        self.modules.id(digest, |it, table| table.id([blake3::Hash::from(it.0).to_hex().as_str()]))
    }

    fn detail(&mut self, text: String) -> Result<i64> {
        self.details.id(text, |text, table| table.id([text]))
    }

    fn file(&mut self, file: Arc<InputFile>) -> Result<i64> {
        self.files.id(file, |file, files| {
            let folder = self.folders.id(Arc::clone(&file.folder), |folder, folders| {
                folders.id((&folder.prefix, folder.absolute.as_os_str().as_bytes()))
            })?;
            let raw = file.below.to_str().map_or(file.below.as_os_str().as_bytes(), |_| b"");
            files.id((folder, &*file.below.to_string_lossy(), raw))
        })
    }
}

/// A table that holds each value once, under an id.
struct Table<'c> {
    connection: &'c Connection,
    insert: CachedStatement<'c>,
    select: &'static str,
    /// Whether the last value was there already, which foretells the next: a dump is mostly new to
    /// the store, or mostly known.
    was_known: bool,
}

impl Table<'_> {
    fn id(&mut self, value: impl Params + Copy) -> Result<i64> {
        let find = || self.connection.prepare_cached(self.select)?.query_row(value, |r| r.get(0));
        if self.was_known {
            match find() {
                Err(rusqlite::Error::QueryReturnedNoRows) => {}
                found => return found,
            }
        }
        self.was_known = self.insert.execute(value)? == 0;
        if self.was_known { find() } else { Ok(self.connection.last_insert_rowid()) }
    }
}

/// A [`Table`] with its recent ids.
struct Interned<'c, K> {
    table: Table<'c>,
    recent: HashMap<K, i64>,
}

impl<'c, K: Hash + Eq> Interned<'c, K> {
    /// `script` has a statement that inserts a value unless it is there, and one that finds it.
    fn new(connection: &'c Connection, script: &'static str) -> Result<Self> {
        let (insert, select) = script.split_once(';').expect("the script has two statements");
        let insert = connection.prepare_cached(insert)?;
        let table = Table { connection, insert, select, was_known: false };
        Ok(Self { table, recent: HashMap::new() })
    }

    fn id(&mut self, key: K, ask: impl FnOnce(&K, &mut Table) -> Result<i64>) -> Result<i64> {
        if let Some(&id) = self.recent.get(&key) {
            return Ok(id);
        }
        if self.recent.len() == REMEMBERED_IDS {
            self.recent.clear();
        }
        let id = ask(&key, &mut self.table)?;
        self.recent.insert(key, id);
        Ok(id)
    }
}

/// Rows that wait to be inserted together.
struct Batch<'c, const COLUMNS: usize> {
    connection: &'c Connection,
    insert_one: &'static str,
    insert_many: CachedStatement<'c>,
    rows: Vec<[Value; COLUMNS]>,
}

impl<'c, const COLUMNS: usize> Batch<'c, COLUMNS> {
    /// `insert_one` ends in one row of unnumbered parameters.
    fn new(connection: &'c Connection, insert_one: &'static str) -> Result<Self> {
        let (head, row) = insert_one.rsplit_once("VALUES").expect("the statement inserts values");
        let insert_many = format!("{head} VALUES {}", [row; ROWS_PER_INSERT].join(","));
        let insert_many = connection.prepare_cached(&insert_many)?;
        Ok(Self { connection, insert_one, insert_many, rows: Vec::with_capacity(ROWS_PER_INSERT) })
    }

    fn push(&mut self, row: [Value; COLUMNS]) -> Result<()> {
        self.rows.push(row);
        if self.rows.len() == ROWS_PER_INSERT {
            self.insert_many.execute(params_from_iter(self.rows.as_flattened()))?;
            self.rows.clear();
        }
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        for row in self.rows.drain(..) {
            self.connection.prepare_cached(self.insert_one)?.execute(params_from_iter(row))?;
        }
        Ok(())
    }
}
