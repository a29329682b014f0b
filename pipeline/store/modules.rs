//! Reads a run a module at a time.

use std::fmt;
use std::ops::ControlFlow;

use rusqlite::{Statement, params};

use super::columns::{parse, parse_optional, read_figures};
use super::{BugName, Error, ModuleId, Run, Store, sql};
use crate::corpus::Digest;
use crate::figure::Figures;
use crate::outcome::Status;
use crate::skeleton::{Kind, Kinds, Motifs};
use crate::subject;

/// The outcome of one function, or of a whole module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Row {
    /// The result id, or `None` for an outcome of the whole module.
    pub(crate) function: Option<u32>,
    pub(crate) name: Option<String>,
    pub(crate) status: Status,
    pub(crate) category: Option<String>,
    pub(crate) detail: Option<String>,
    pub(crate) blocks: Option<u32>,
    pub(crate) figures: Figures,
    /// `None` if no tool could be given one, and in a built-in run until skeletons are attached.
    pub(crate) skeleton: Option<Digest>,
    /// Whether it is known to lack merge instructions.
    pub(crate) is_unstructured: bool,
    /// Those of a failure's skeleton, where the store has that.
    pub(crate) motifs: Motifs,
    /// Once the run is triaged.
    pub(crate) bug: Option<BugName>,
    /// The kinds that its skeleton does without, among those that the reader asked about.
    pub(crate) left_out: Kinds,
}

impl Row {
    /// `main (%4)`, `%4` or `whole module`.
    pub(crate) fn title(&self) -> String {
        match (self.function, &self.name) {
            (Some(id), Some(name)) => format!("{name} (%{id})"),
            (Some(id), None) => format!("%{id}"),
            (None, _) => "whole module".to_owned(),
        }
    }

    /// `ok` or `failed (merge-phi)`.
    pub(crate) fn heading(&self) -> String {
        match &self.category {
            Some(category) => format!("{} ({category})", self.status),
            None => self.status.to_string(),
        }
    }

    /// The same, or `ok without vector`.
    pub(crate) fn outcome(&self) -> String {
        let without = Kind::names(&self.left_out).map(|names| format!(" without {names}"));
        self.heading() + &without.unwrap_or_default()
    }
}

/// Where one copy of a module was found.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Location {
    /// As the user would type it. A baseline knows only `below`.
    pub(crate) path: String,
    /// The path below the swept folder.
    pub(crate) below: String,
    pub(crate) member: Option<String>,
    pub(crate) game: String,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.path)?;
        self.member.iter().try_for_each(|member| write!(f, " [{member}]"))
    }
}

/// A module's copies, and its rows in order of function id.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SweptModule {
    pub(crate) id: ModuleId,
    pub(crate) digest: Digest,
    pub(crate) places: Vec<Location>,
    /// Where it stands in for other modules, their games.
    pub(crate) also_in: Vec<String>,
    pub(crate) rows: Vec<Row>,
}

impl SweptModule {
    pub(crate) fn new(id: ModuleId, digest: Digest) -> Self {
        Self { id, digest, places: Vec::new(), also_in: Vec::new(), rows: Vec::new() }
    }

    /// The games that hold a copy, each once.
    pub(crate) fn games(&self) -> Vec<&str> {
        let own = self.places.iter().map(|place| &place.game);
        let mut games: Vec<&str> = own.chain(&self.also_in).map(String::as_str).collect();
        games.sort_unstable();
        games.dedup();
        games
    }

    /// What [`Order::Path`] sorts by.
    pub(crate) fn path(&self) -> Option<(&str, Option<&str>)> {
        self.places.first().map(Location::key)
    }
}

impl Location {
    pub(crate) fn key(&self) -> (&str, Option<&str>) {
        (&self.below, self.member.as_deref())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    /// By id, as the rows lie on disk. It is the quickest, and only runs of one store share it.
    Stored,
    Digest,
    /// A module comes once for each path that holds it.
    Path,
}

impl Store {
    /// Shows `visit` the run's modules, or `only` those with these ids, which are in order. Each
    /// row says which of `kinds` it does without.
    pub(crate) fn each_module(
        &self,
        run: &Run,
        order: Order,
        only: Option<&[ModuleId]>,
        kinds: &Kinds,
        visit: impl FnMut(SweptModule) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        self.read_modules(run, order, only, kinds, visit).map_err(|error| self.error(error))
    }

    fn read_modules(
        &self,
        run: &Run,
        order: Order,
        only: Option<&[ModuleId]>,
        kinds: &Kinds,
        mut visit: impl FnMut(SweptModule) -> ControlFlow<()>,
    ) -> rusqlite::Result<()> {
        let mut rows = self.connection.prepare(sql!("modules", "rows"))?;
        let source = match (only, order) {
            (Some(_), _) => sql!("modules", "some"),
            (None, Order::Path) => sql!("modules", "all_copies"),
            (None, _) => sql!("modules", "all"),
        };
        let sorting = match (order, only) {
            (Order::Stored, None) => "module.id",
            (Order::Stored, Some(_)) => "wanted.rowid",
            (Order::Digest, _) => "module.digest",
            (Order::Path, _) => "file.below, copy.member, module.digest",
        };
        let columns = sql!("modules", "columns");
        let mut copies =
            self.connection.prepare(&format!("{columns}\n{source}\nORDER BY {sorting}"))?;
        let mut copies = match only {
            None => copies.query(params![run.id, run.sweep])?,
            Some(ids) => {
                let ids = format!("{:?}", Vec::from_iter(ids.iter().map(|id| id.0)));
                copies.query(params![run.id, run.sweep, ids])?
            }
        };
        let mut open: Option<SweptModule> = None;
        while let Some(copy) = copies.next()? {
            let (id, place) = (copy.get(0)?, read_location(copy)?);
            let goes_on = |open: &&mut SweptModule| {
                let is_same_path = || open.path() == place.as_ref().map(Location::key);
                open.id == id && (order != Order::Path || is_same_path())
            };
            if let Some(module) = open.as_mut().filter(goes_on) {
                module.places.extend(place);
                continue;
            }
            let (places, rows) = (Vec::from_iter(place), read_rows(&mut rows, run, id, kinds)?);
            let module = SweptModule { places, rows, ..SweptModule::new(id, parse(copy, 1)?) };
            if open.replace(module).is_some_and(|done| visit(done).is_break()) {
                return Ok(());
            }
        }
        let _ = open.map(visit);
        Ok(())
    }
}

fn read_rows(
    statement: &mut Statement,
    run: &Run,
    module: ModuleId,
    kinds: &Kinds,
) -> rusqlite::Result<Vec<Row>> {
    let read = |row: &rusqlite::Row| {
        let left_out = row.get_ref(13)?.as_str_or_null()?.map(subject::Order::left_out_in);
        Ok(Row {
            function: row.get(0)?,
            name: row.get(1)?,
            status: parse(row, 2)?,
            category: row.get(3)?,
            detail: row.get(4)?,
            blocks: row.get(5)?,
            skeleton: parse_optional(row, 6)?,
            motifs: row.get_ref(7)?.as_str_or_null()?.map(Motifs::named).unwrap_or_default(),
            bug: row.get::<_, Option<_>>(8)?.map(|id| BugName::read(id, row, 9)).transpose()?,
            is_unstructured: row.get(12)?,
            figures: read_figures(row, 14)?,
            left_out: left_out.map(|all| &all & kinds).unwrap_or_default(),
        })
    };
    statement.query_map(params![run.id, module, !kinds.is_empty()], read)?.collect()
}

/// `None` for a module whose copies an unfinished sweep has not recorded yet.
fn read_location(copy: &rusqlite::Row) -> rusqlite::Result<Option<Location>> {
    let Some(below) = copy.get::<_, Option<String>>(3)? else { return Ok(None) };
    let path = [copy.get_ref(2)?.as_str()?, &below].concat();
    Ok(Some(Location { path, below, member: copy.get(4)?, game: copy.get(5)? }))
}
