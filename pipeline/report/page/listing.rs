//! The table of functions to filter and sort: a bounded sample of what may be millions.

use std::collections::BTreeMap;

use super::html;
use crate::compare::{Change, Entry, Pair};
use crate::report::changes::change_name;

const MAX_ROWS: usize = 5000;
const MAX_BYTES: usize = 2_000_000;
/// Once this many rows are held, only the first of each group is still taken.
const MAX_HELD: usize = 50_000;
/// This many regressions of a category are shown for each lesser change of one.
const REGRESSION_WEIGHT: usize = 8;

/// A change and the rank of its status, the worst first, and its category.
type GroupKey = (Option<Change>, std::cmp::Reverse<u8>, Option<String>);

/// Rows of HTML, sampled by group so that a rare category is not crowded out by a common one.
#[derive(Default)]
pub(crate) struct Listing {
    groups: BTreeMap<GroupKey, Vec<String>>,
    held: usize,
    seen: u64,
}

impl Listing {
    /// Takes a function of two runs, if it changed.
    pub(crate) fn see_pair(&mut self, pair: Pair<'_>) {
        let Some(name) = change_name(pair) else { return };
        self.offer(pair.change(), pair.subject(), || {
            let (base, candidate) = (outcome(pair.base()), outcome(pair.candidate()));
            format!("<td><span class=\"tag {name}\">{name}</span></td>{base}{candidate}")
        });
    }

    /// Takes a function of a single run, if it did not pass.
    pub(crate) fn see_entry(&mut self, entry: Entry<'_>) {
        if !entry.row.status.passes() {
            self.offer(None, entry, || outcome(Some(entry)));
        }
    }

    fn offer(
        &mut self,
        change: Option<Change>,
        entry: Entry<'_>,
        first_cells: impl FnOnce() -> String,
    ) {
        self.seen += 1;
        let key = (change, std::cmp::Reverse(entry.row.status.rank()), entry.row.category.clone());
        let rows = self.groups.entry(key).or_default();
        if rows.is_empty() || (rows.len() < MAX_ROWS && self.held < MAX_HELD) {
            rows.push(format!("<tr>{}{}</tr>\n", first_cells(), identity(entry)));
            self.held += 1;
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.seen == 0
    }

    pub(super) fn html(&self, first_columns: &[&str], advice: &str) -> String {
        let mut ranked = Vec::new();
        for (group, ((change, ..), rows)) in self.groups.iter().enumerate() {
            let step = if *change == Some(Change::Regressed) { 1 } else { REGRESSION_WEIGHT };
            ranked.extend(rows.iter().enumerate().map(|(at, row)| (at * step, group, row)));
        }
        ranked.sort_unstable();
        let mut bytes = 0;
        ranked.retain(|(.., row)| {
            bytes += row.len();
            bytes <= MAX_BYTES
        });
        ranked.truncate(MAX_ROWS);
        ranked.sort_unstable_by_key(|&(_, group, row)| (group, row));

        let head = html::head(
            &[first_columns, &["function", "#blocks", "game", "module", "file"]].concat(),
        );
        let body: String = ranked.iter().map(|(.., row)| row.as_str()).collect();
        format!(
            "<p class=\"controls\"><input id=\"filter\" type=\"search\" aria-label=\"Filter\" \
             placeholder=\"Filter by any words\"/> <output id=\"shown\"></output></p>\n\
             <div class=\"scroll\"><table id=\"listing\">{head}<tbody>\n{body}</tbody></table></div>\n{}",
            html::left_out(self.seen - ranked.len() as u64, "functions", advice)
        )
    }
}

/// A failure's category, or a pass's figures.
fn outcome(entry: Option<Entry<'_>>) -> String {
    let Some(Entry { row, .. }) = entry else { return "<td></td>".to_owned() };
    let figures = row.figures.values().map(|it| it.map_or("?".to_owned(), |it| it.to_string()));
    let rest = match &row.category {
        Some(category) => {
            let bug =
                row.bug.as_ref().map(|(id, _)| format!(" <span class=\"tag\">bug {id}</span>"));
            html::text(category) + &bug.unwrap_or_default()
        }
        None => format!("<small>{}</small>", Vec::from_iter(figures).join("/")),
    };
    let detail = row.detail.as_ref().map(|detail| format!(" title=\"{}\"", html::text(detail)));
    format!("<td{}>{} {rest}</td>", detail.unwrap_or_default(), row.status)
}

fn identity(entry: Entry<'_>) -> String {
    let cells = [
        entry.row.title().into(),
        entry.row.blocks.into(),
        entry.module.games().join(", ").into(),
        format!("{:.12}", entry.module.digest).into(),
        entry.place().map(ToString::to_string).into(),
    ];
    cells.iter().map(html::cell).collect()
}
