//! How new, known and fixed bugs are shown.

use super::table::{Cell, Table};
use crate::compare::gate::Standing;

/// `Bugs: 1 new, 2 fixed, 5 known.` `None` if there are none.
pub(crate) fn counts(standings: &[Standing]) -> Option<String> {
    let alike = standings.chunk_by(|one, other| one.state() == other.state());
    let counts =
        alike.map(|alike| format!("{} {}", alike.len(), alike[0].state().replace('-', " ")));
    counts.reduce(|all, next| format!("{all}, {next}")).map(|all| format!("Bugs: {all}."))
}

pub(crate) fn table<'a>(standings: impl IntoIterator<Item = &'a Standing>) -> Table {
    let mut table = Table::new(["state", "known", "bug", "functions", "title", "link"]);
    for standing in standings {
        let (id, functions) =
            standing.found.as_ref().map(|bug| (bug.name.id.0, bug.functions)).unzip();
        let [name, title, link] = [standing.name(), standing.title(), standing.link()]
            .map(|it| Cell::from(it.map(str::to_owned)));
        table.push([standing.state().into(), name, id.into(), functions.into(), title, link]);
    }
    table
}
