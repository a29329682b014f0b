//! Two ways to run fewer statements: remember ids, and insert rows together.

use std::hash::Hash;

use rusqlite::types::Value;
use rusqlite::{CachedStatement, Connection, Params, Result, params_from_iter};
use rustc_hash::FxHashMap;

/// The most ids that are remembered of one table. Rows that belong together arrive close together.
const REMEMBERED_IDS: usize = 1024;
/// Starting and ending a statement costs about as much as inserting a row.
const ROWS_PER_INSERT: usize = 16;

/// A table that holds each value once, under an id.
pub(super) struct Pool<'c> {
    connection: &'c Connection,
    insert: CachedStatement<'c>,
    select: &'static str,
    /// Whether the last value was there already, which foretells the next: a dump is mostly new to
    /// the store, or mostly known.
    was_known: bool,
}

impl Pool<'_> {
    pub(super) fn id(&mut self, value: impl Params + Copy) -> Result<i64> {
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

/// A [`Pool`] with its recent ids.
pub(super) struct Interned<'c, K> {
    table: Pool<'c>,
    recent: FxHashMap<K, i64>,
}

impl<'c, K: Hash + Eq> Interned<'c, K> {
    /// `script` has a statement that inserts a value unless it is there, and one that finds it.
    pub(super) fn new(connection: &'c Connection, script: &'static str) -> Result<Self> {
        let (insert, select) = script.split_once(';').expect("the script has two statements");
        let insert = connection.prepare_cached(insert)?;
        let table = Pool { connection, insert, select, was_known: false };
        Ok(Self { table, recent: FxHashMap::default() })
    }

    pub(super) fn id(
        &mut self,
        key: K,
        ask: impl FnOnce(&K, &mut Pool) -> Result<i64>,
    ) -> Result<i64> {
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
pub(super) struct Batch<'c> {
    connection: &'c Connection,
    insert_one: &'static str,
    insert_many: CachedStatement<'c>,
    columns: usize,
    values: Vec<Value>,
}

impl<'c> Batch<'c> {
    /// `insert_one` ends in one row of unnumbered parameters.
    pub(super) fn new(connection: &'c Connection, insert_one: &'static str) -> Result<Self> {
        let (head, row) = insert_one.rsplit_once("VALUES").expect("the statement inserts values");
        let insert_many = format!("{head} VALUES {}", [row; ROWS_PER_INSERT].join(","));
        let insert_many = connection.prepare_cached(&insert_many)?;
        let columns = row.matches('?').count();
        Ok(Self { connection, insert_one, insert_many, columns, values: Vec::new() })
    }

    pub(super) fn push(&mut self, row: impl IntoIterator<Item = Value>) -> Result<()> {
        self.values.extend(row);
        if self.values.len() == ROWS_PER_INSERT * self.columns {
            self.insert_many.execute(params_from_iter(&self.values))?;
            self.values.clear();
        }
        Ok(())
    }

    pub(super) fn flush(&mut self) -> Result<()> {
        for row in std::mem::take(&mut self.values).chunks(self.columns) {
            self.connection.prepare_cached(self.insert_one)?.execute(params_from_iter(row))?;
        }
        Ok(())
    }
}
