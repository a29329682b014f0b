//! Reads two runs side by side as mere numbers, in the order of the disk and with no look-ups.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use rusqlite::{Rows, params};
use rustc_hash::FxHashMap;

use super::columns::{parse, read_figures};
use super::{Error, ModuleId, Run, Store, sql};
use crate::figure::Figures;
use crate::outcome::Status;

/// As much of a module as tells whether two runs of one store agree on it.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Outline {
    pub(crate) rows: Vec<OutlineRow>,
    /// Sorted, and each once.
    pub(crate) copies: Vec<OutlineCopy>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct OutlineRow {
    function: i64,
    /// Stands for the status and the category.
    kind: i64,
    pub(crate) status: Status,
    pub(crate) figures: Figures,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct OutlineCopy {
    /// A hash of the member and of the path below the swept folder, or 0 if those were not read.
    pub(crate) path: u64,
    /// A key of [`Store::games`].
    pub(crate) game: i64,
}

/// A query whose rows start with a module's id, and are in its order.
struct Cursor<'s, T, R> {
    rows: Rows<'s>,
    read: R,
    next: Option<(ModuleId, T)>,
}

impl<'s, T, R: Fn(&rusqlite::Row) -> rusqlite::Result<T>> Cursor<'s, T, R> {
    fn new(rows: Rows<'s>, read: R) -> rusqlite::Result<Self> {
        let mut cursor = Self { rows, read, next: None };
        cursor.advance().map(|_| cursor)
    }

    fn advance(&mut self) -> rusqlite::Result<Option<(ModuleId, T)>> {
        let next = match self.rows.next()? {
            Some(row) => Some((row.get(0)?, (self.read)(row)?)),
            None => None,
        };
        Ok(std::mem::replace(&mut self.next, next))
    }

    fn module(&self) -> Option<ModuleId> {
        self.next.as_ref().map(|next| next.0)
    }

    /// Moves past `module`, and leaves its rows alone in `items`.
    fn take(&mut self, module: ModuleId, items: &mut Vec<T>) -> rusqlite::Result<()> {
        items.clear();
        while self.module().is_some_and(|next| next <= module) {
            items.extend(self.advance()?.filter(|(id, _)| *id == module).map(|(_, item)| item));
        }
        Ok(())
    }
}

impl Store {
    pub(crate) fn games(&self) -> Result<FxHashMap<i64, String>, Error> {
        Ok(self.rows(sql!("outlines", "games"), [], |row| row.try_into())?.into_iter().collect())
    }

    /// A range that holds the run's modules.
    pub(crate) fn module_ids(&self, run: &Run) -> Result<Range<ModuleId>, Error> {
        let range = |row: &rusqlite::Row| Ok(row.get(0)?..row.get(1)?);
        Ok(self.rows(sql!("outlines", "range"), [run.id], range)?.remove(0))
    }

    /// Shows `visit` each module in `ids` that either run has. The other's outline has no rows.
    pub(crate) fn each_outline(
        &self,
        runs: [&Run; 2],
        ids: Range<ModuleId>,
        with_paths: bool,
        mut visit: impl FnMut(ModuleId, &[Outline; 2]),
    ) -> Result<(), Error> {
        let kinds = self.rows(sql!("outlines", "kinds"), [], |it| Ok((it.get(0)?, parse(it, 1)?)));
        let statuses: FxHashMap<i64, Status> = kinds?.into_iter().collect();
        let read_row = |row: &rusqlite::Row| {
            let (function, kind, figures) = (row.get(1)?, row.get(2)?, read_figures(row, 3)?);
            let status = *statuses.get(&kind).ok_or(rusqlite::Error::QueryReturnedNoRows)?;
            Ok(OutlineRow { function, kind, status, figures })
        };
        let read_copy = |row: &rusqlite::Row| {
            let path = if with_paths { hash_path(row)? } else { 0 };
            Ok(OutlineCopy { path, game: row.get(1)? })
        };
        let copies =
            if with_paths { sql!("outlines", "paths") } else { sql!("outlines", "copies") };
        let mut read = || {
            let prepare = || {
                let rows = self.connection.prepare(sql!("outlines", "rows"))?;
                Ok::<_, rusqlite::Error>((rows, self.connection.prepare(copies)?))
            };
            let (mut statements, mut cursors) = ([prepare()?, prepare()?], Vec::new());
            for ((rows, copies), run) in statements.iter_mut().zip(runs) {
                let rows = rows.query(params![run.id, ids.start, ids.end])?;
                let copies = copies.query(params![run.sweep, ids.start, ids.end])?;
                cursors.push((Cursor::new(rows, read_row)?, Cursor::new(copies, read_copy)?));
            }
            let mut outlines: [Outline; 2] = Default::default();
            while let Some(module) = cursors.iter().filter_map(|(rows, _)| rows.module()).min() {
                for ((rows, copies), outline) in cursors.iter_mut().zip(&mut outlines) {
                    rows.take(module, &mut outline.rows)?;
                    copies.take(module, &mut outline.copies)?;
                    outline.copies.sort_unstable();
                    outline.copies.dedup();
                }
                visit(module, &outlines);
            }
            Ok(())
        };
        read().map_err(|error| self.error(error))
    }
}

fn hash_path(row: &rusqlite::Row) -> rusqlite::Result<u64> {
    let mut hasher = DefaultHasher::new();
    (row.get_ref(2)?.as_bytes()?, row.get_ref(3)?.as_bytes()?).hash(&mut hasher);
    Ok(hasher.finish())
}
