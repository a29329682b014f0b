//! Reads a run out of a store, a module at a time.

use std::ops::ControlFlow;
use std::path::Path;

use rusqlite::{Statement, params};

use super::record::{Module, Place, Provenance, Row};
use super::side::{Key, Order};
use crate::skeleton::Motifs;
use crate::store::columns::{parse, read_figures};
use crate::store::{Error, Run, Store, with_columns};

/// A run, with a connection of its own so that two can be read at once.
pub(crate) struct StoredRun {
    pub(crate) store: Store,
    pub(crate) run: Run,
}

impl StoredRun {
    pub(crate) fn open(store: &Path, name: &str) -> Result<Self, Error> {
        Self::of(Store::open_read_only(store)?, name)
    }

    pub(crate) fn of(store: Store, name: &str) -> Result<Self, Error> {
        Ok(Self { run: store.run(name)?, store })
    }

    pub(crate) fn provenance(&self) -> Provenance {
        let run = &self.run;
        let partial = match run.shard.filter(|shard| shard.count > 1) {
            _ if !run.is_finished() => Some("is unfinished".to_owned()),
            Some(shard) => Some(format!("is only shard {shard}: `spvsweep merge` joins shards")),
            None => None,
        };
        let own_version = format!("spvsweep {}", run.spvsweep_version);
        Provenance {
            label: run.label.clone(),
            origin: format!("run {} of {}", run.id, self.store.path().display()),
            is_baseline: false,
            structurizer: run.structurizer.clone(),
            tool_version: match &run.tool_version {
                Some(version) => format!("{version}, under {own_version}"),
                None => own_version,
            },
            started: format!("{:.0}", run.started_at),
            inputs: run.inputs.clone(),
            whole_modules: run.whole_modules,
            trips: run.trips.unwrap_or(1),
            check: run.check,
            partial,
        }
    }

    /// Whether both are one run, even if one is read from a copy of the other's store.
    pub(crate) fn is(&self, other: &Self) -> Result<bool, Error> {
        Ok(self.run.id == other.run.id && self.sweep_uid()? == other.sweep_uid()?)
    }

    fn sweep_uid(&self) -> Result<String, Error> {
        let sql = include_str!("sql/sweep_uid.sql");
        let uid = self.store.connection().query_row(sql, [self.run.sweep], |row| row.get(0));
        uid.map_err(|error| self.store.error(error))
    }

    pub(super) fn each_module(
        &self,
        order: Order,
        mut visit: impl FnMut(Key, Module) -> ControlFlow<()>,
    ) -> rusqlite::Result<()> {
        let connection = self.store.connection();
        let mut rows = connection.prepare(&with_columns(include_str!("sql/rows_of_module.sql")))?;
        let mut copies = connection.prepare(match order {
            Order::Stored => include_str!("sql/copies_by_id.sql"),
            Order::Digest => include_str!("sql/copies_by_digest.sql"),
            Order::Path => include_str!("sql/copies_by_path.sql"),
        })?;
        let mut copies = copies.query(params![self.run.id, self.run.sweep])?;
        let mut open: Option<(Key, Module)> = None;
        while let Some(copy) = copies.next()? {
            let (id, digest, place) = (copy.get(0)?, parse(copy, 1)?, place(copy)?);
            let key = match order {
                Order::Stored => Key::Stored(id),
                Order::Digest => Key::Digest(digest),
                Order::Path => Key::path(&place.clone().unwrap_or_default()),
            };
            let same =
                |(open, module): &&mut (Key, Module)| *open == key && module.digest == digest;
            if let Some((_, module)) = open.as_mut().filter(same) {
                module.places.extend(place);
                continue;
            }
            let rows = self.rows_of(id, &mut rows)?;
            let module = Module { digest, places: Vec::from_iter(place), rows };
            if let Some((key, module)) = open.replace((key, module))
                && visit(key, module).is_break()
            {
                return Ok(());
            }
        }
        if let Some((key, module)) = open {
            let _ = visit(key, module);
        }
        Ok(())
    }

    fn rows_of(&self, module: i64, statement: &mut Statement) -> rusqlite::Result<Vec<Row>> {
        let read = |row: &rusqlite::Row| {
            Ok(Row {
                function: row.get(0)?,
                name: row.get(1)?,
                status: parse(row, 2)?,
                category: row.get(3)?,
                detail: row.get(4)?,
                blocks: row.get(5)?,
                figures: read_figures(row, 9)?,
                motifs: row.get_ref(6)?.as_str_or_null()?.map(Motifs::named).unwrap_or_default(),
                bug: Option::zip(row.get(7)?, row.get(8)?),
            })
        };
        statement.query_map(params![self.run.id, module], read)?.collect()
    }
}

/// `None` for a module whose copies an unfinished sweep has not recorded yet.
fn place(copy: &rusqlite::Row) -> rusqlite::Result<Option<Place>> {
    let Some(below) = copy.get::<_, Option<String>>(3)? else { return Ok(None) };
    let path = [copy.get_ref(2)?.as_str()?, &below].concat();
    Ok(Some(Place { path, below, member: copy.get(4)?, game: copy.get(5)? }))
}
