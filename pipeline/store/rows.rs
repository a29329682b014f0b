//! Turns records into rows. This is the serial part of a sweep, so it runs few statements.

use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;

use rusqlite::types::Value;
use rusqlite::{Connection, OptionalExtension, Params, Result, params_from_iter};

use super::columns::read_outcome;
use super::intern::{Batch, Interned, Pool};
use super::{
    Extent, Folder, FunctionRows, InputFile, Record, RunId, StoredSkeleton, SweepId, Trial,
    Verdict, WHOLE_MODULE, sql,
};
use crate::corpus::Digest;
use crate::outcome::{Category, Outcome, Status};

/// A function in the store.
#[derive(Clone, Copy)]
struct FunctionRow {
    module: i64,
    id: i64,
}

/// A remembered id stays good across commits, because a row of this sweep refers to it, and the
/// runs of a live sweep cannot be removed.
pub(super) struct Rows<'c> {
    connection: &'c Connection,
    pub(super) sweep: SweepId,
    modules: Interned<'c, Digest>,
    skeletons: Interned<'c, Digest>,
    folders: Interned<'c, Arc<Folder>>,
    files: Interned<'c, Arc<InputFile>>,
    games: Interned<'c, String>,
    details: Interned<'c, String>,
    kinds: Interned<'c, (Status, Option<Category>)>,
    functions: Batch<'c>,
    outcomes: Batch<'c>,
    copies: Batch<'c>,
    /// Held until the commit, since a sweep that finishes first has no use for them.
    done_files: Vec<[i64; 4]>,
}

impl<'c> Rows<'c> {
    pub(super) fn new(connection: &'c Connection, sweep: SweepId) -> Result<Self> {
        Ok(Self {
            connection,
            sweep,
            modules: Interned::new(connection, sql!("intern", "module"))?,
            skeletons: Interned::new(connection, sql!("intern", "skeleton"))?,
            folders: Interned::new(connection, sql!("intern", "folder"))?,
            files: Interned::new(connection, sql!("intern", "file"))?,
            games: Interned::new(connection, sql!("intern", "game"))?,
            details: Interned::new(connection, sql!("intern", "detail"))?,
            kinds: Interned::new(connection, sql!("intern", "kind"))?,
            functions: Batch::new(connection, sql!("insert", "function"))?,
            outcomes: Batch::new(connection, sql!("insert", "outcome"))?,
            copies: Batch::new(connection, sql!("insert", "copy"))?,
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
                self.execute(sql!("insert", "skip"), values)
            }
            Record::Outcomes { digest, functions, extent } => {
                let module = self.module(digest)?;
                functions.into_iter().try_for_each(|rows| self.insert_function(module, rows))?;
                match extent {
                    Extent::All => Ok(()),
                    Extent::Part => {
                        self.execute(sql!("resume", "mark_module_begun"), [sweep, module])
                    }
                    Extent::Rest => {
                        self.execute(sql!("resume", "mark_module_done"), [sweep, module])
                    }
                }
            }
            Record::Trial(trial) => self.insert_trial(*trial),
            Record::Skeleton(stored) => self.keep(stored),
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
        done.into_iter().try_for_each(|row| self.execute(sql!("resume", "mark_file_done"), row))
    }

    pub(super) fn forget_done_files(&mut self) {
        self.done_files.clear();
    }

    fn insert_function(&mut self, module: i64, rows: FunctionRows) -> Result<()> {
        let function = FunctionRow { module, id: rows.id.map_or(WHOLE_MODULE, i64::from) };
        self.functions.push([
            module.into(),
            function.id.into(),
            rows.name.into(),
            rows.blocks.into(),
            rows.is_unstructured.then_some(true).into(),
        ])?;
        for (run, verdict) in rows.outcomes {
            match verdict {
                Verdict::Known(outcome, skeleton) => {
                    let skeleton = skeleton.map(|digest| self.skeleton(digest)).transpose()?;
                    self.insert_outcome(run, function, skeleton, outcome)?;
                }
                Verdict::Awaited { skeleton, omission } => {
                    let skeleton = self.skeleton(skeleton)?;
                    let mut find = self.connection.prepare_cached(sql!("trials", "find"))?;
                    match find.query_row((run, skeleton), |row| read_outcome(row, 0)).optional()? {
                        Some(it) => {
                            self.insert_outcome(run, function, Some(skeleton), it.noting(omission))?
                        }
                        None => self.execute(
                            sql!("trials", "await"),
                            (run, skeleton, module, function.id, omission),
                        )?,
                    }
                }
            }
        }
        Ok(())
    }

    /// Also gives the outcome to each function that waits for it.
    fn insert_trial(&mut self, trial: Trial) -> Result<()> {
        let Trial { run, skeleton, stored, outcome, is_reused } = trial;
        let skeleton = self.skeleton(skeleton)?;
        stored.into_iter().try_for_each(|stored| self.keep(stored))?;
        let key = [run.0.into(), skeleton.into(), is_reused.into()];
        let values = key.into_iter().chain(self.values(outcome.clone())?);
        self.execute(sql!("trials", "insert"), params_from_iter(values))?;

        let mut take = self.connection.prepare_cached(sql!("trials", "take_awaited"))?;
        let awaited: Result<Vec<_>> =
            take.query_map((run, skeleton), |row| row.try_into())?.collect();
        for (module, id, omission) in awaited? {
            let own = outcome.clone().noting(omission);
            self.insert_outcome(run, FunctionRow { module, id }, Some(skeleton), own)?;
        }
        Ok(())
    }

    fn keep(&mut self, StoredSkeleton { digest, packed, motifs }: StoredSkeleton) -> Result<()> {
        let values = (self.skeleton(digest)?, packed, self.detail(motifs.to_string())?);
        self.execute(sql!("skeletons", "keep"), values)
    }

    fn insert_outcome(
        &mut self,
        run: RunId,
        function: FunctionRow,
        skeleton: Option<i64>,
        outcome: Outcome,
    ) -> Result<()> {
        let key = [run.0.into(), function.module.into(), function.id.into(), skeleton.into()];
        let values = self.values(outcome)?;
        self.outcomes.push(key.into_iter().chain(values))
    }

    /// The columns that `outcome` and `trial` share.
    fn values(&mut self, outcome: Outcome) -> Result<impl Iterator<Item = Value> + use<>> {
        let Outcome { status, failure, figures, note, coverage } = outcome;
        let (category, detail, signature) = match failure {
            Some(failure) => (Some(failure.category), Some(failure.detail), failure.signature),
            None => (None, None, None),
        };
        let kind = self.kinds.id((status, category), |(status, category), table| {
            table.id((<&str>::from(status), category.as_ref().map(Category::as_str)))
        })?;
        let mut text = |text: Option<String>| text.map(|text| self.detail(text)).transpose();
        let own = [
            kind.into(),
            text(detail)?.into(),
            text(signature)?.into(),
            text(note)?.into(),
            coverage.into(),
        ];
        Ok(own.into_iter().chain(figures.values().map(Value::from)))
    }

    fn execute(&self, sql: &str, values: impl Params) -> Result<()> {
        self.connection.prepare_cached(sql)?.execute(values).map(drop)
    }

    fn module(&mut self, digest: Digest) -> Result<i64> {
        self.modules.id(digest, digest_id)
    }

    fn skeleton(&mut self, digest: Digest) -> Result<i64> {
        self.skeletons.id(digest, digest_id)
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

fn digest_id(digest: &Digest, table: &mut Pool) -> Result<i64> {
    table.id([blake3::Hash::from(digest.0).to_hex().as_str()])
}
