//! The page's tables with bars: runs, categories and games.

use std::collections::{BTreeMap, BTreeSet};

use super::{Subject, html};
use crate::compare::{PassCount, StoredRun};
use crate::figure::{Figure, FigureSums};
use crate::report::table::{Cell, Table};
use crate::store::{self, Run};

const CHARTED_RUNS: usize = 16;

struct Charted {
    label: String,
    role: &'static str,
    count: PassCount,
    figures: FigureSums,
}

fn label(run: &Run) -> String {
    let shard = run.shard.map(|shard| format!(", shard {shard}")).unwrap_or_default();
    format!(
        "{} (run {}{shard}{})",
        run.label,
        run.id,
        if run.is_finished() { "" } else { ", unfinished" }
    )
}

fn pass_bar(count: PassCount) -> String {
    match count.percent() {
        Some(percent) => html::bar("pass", percent / 100.0, &format!("{percent:.2}%")),
        None => html::cell(&Cell::Null),
    }
}

/// Pass rate and figures of the page's own runs, and of the latest others in the store.
pub(super) fn runs(stored: &StoredRun, subjects: &[Subject]) -> Result<String, store::Error> {
    let store = &stored.store;
    let role_of = |run: &Run| {
        let is_it = |own: &StoredRun| own.store.path() == store.path() && own.run.id == run.id;
        subjects
            .iter()
            .find(|subject| subject.stored.is_some_and(is_it))
            .map(|subject| subject.role)
    };
    let elsewhere =
        subjects.iter().filter(|it| it.stored.is_none_or(|own| own.store.path() != store.path()));
    let mut charted =
        Vec::from_iter(elsewhere.map(|Subject { role, about, totals, .. }| Charted {
            label: format!("{} ({})", about.label, about.origin),
            role,
            count: totals.all,
            figures: totals.figures,
        }));
    let (runs, mut left_out) = (store.runs()?, 0);
    for (at, run) in runs.iter().enumerate() {
        let role = role_of(run);
        if role.is_none() && at + CHARTED_RUNS < runs.len() {
            left_out += 1;
            continue;
        }
        let totals = store.totals(run)?;
        let count = PassCount { functions: totals.functions, passed: totals.passed };
        charted.push(Charted {
            label: label(run),
            role: role.unwrap_or(""),
            count,
            figures: totals.figures,
        });
    }
    Ok(run_table(&charted) + &html::left_out(left_out, "older runs", "`spvsweep runs` lists them."))
}

fn run_table(charted: &[Charted]) -> String {
    let largest = |figure| charted.iter().filter_map(|run| run.figures[figure]).max().unwrap_or(0);
    let rows = charted.iter().map(|Charted { label, role, count, figures }| {
        let tag = if role.is_empty() {
            String::new()
        } else {
            format!(" <span class=\"tag\">{role}</span>")
        };
        let bars = figures.iter().map(|(figure, value)| match value {
            Some(value) => html::bar(
                "figure",
                value as f64 / largest(figure).max(1) as f64,
                &html::number(value),
            ),
            None => html::cell(&Cell::Unmeasured),
        });
        let (functions, bars) = (html::cell(&count.functions.into()), bars.collect::<String>());
        format!("<td>{}{tag}</td>{functions}{}{bars}", html::text(label), pass_bar(*count))
    });
    let mut headings = ["run", "#functions", "pass rate"].map(str::to_owned).to_vec();
    headings.extend(Figure::all().map(|figure| figure.to_string().replace('_', " ")));
    html::rows(&headings, rows)
}

/// Functions in each failure category, the last subject's commonest first. `None` if all pass.
pub(super) fn categories(subjects: &[Subject]) -> Option<String> {
    let mut counts: BTreeMap<(Option<&str>, &str), Vec<u64>> = BTreeMap::new();
    for (at, subject) in subjects.iter().enumerate() {
        for ((), group) in subject.totals.failures.sorted() {
            let row = &group.smallest.row;
            let key = (row.category.as_deref(), row.status.into());
            counts.entry(key).or_insert(vec![0; subjects.len()])[at] += group.functions;
        }
    }
    let largest = counts.values().flatten().copied().max()?;
    let mut counts = Vec::from_iter(counts);
    counts.sort_by(|(_, a), (_, b)| b.iter().rev().cmp(a.iter().rev()));
    let rows = counts.into_iter().map(|((category, status), counts)| {
        let bar = |count| html::bar("failure", count as f64 / largest as f64, &html::number(count));
        let names = [category.into(), status.into()].map(|cell| html::cell(&cell));
        names.into_iter().chain(counts.into_iter().map(bar)).collect()
    });
    let labels = subjects.iter().map(Subject::heading);
    Some(html::rows(
        &Vec::from_iter(["category", "status"].map(str::to_owned).into_iter().chain(labels)),
        rows,
    ))
}

/// `None` if the run was not triaged, or has no bug.
pub(super) fn bugs(StoredRun { store, run }: &StoredRun) -> Result<Option<String>, store::Error> {
    let mut table = Table::new(["bug", "title", "status", "functions", "would pass", "games"]);
    for bug in store.bugs(run.id)? {
        let counts = [bug.functions, bug.would_pass, bug.games].map(Cell::from);
        table.push(
            [bug.id.0.into(), bug.title.into(), Cell::text(bug.status)].into_iter().chain(counts),
        );
    }
    Ok((!table.rows.is_empty()).then(|| html::table(&table)))
}

/// Each game's pass rate, with the last subject's lowest first.
pub(super) fn games(subjects: &[Subject]) -> String {
    let names: BTreeSet<&String> = subjects.iter().flat_map(|it| it.totals.games.keys()).collect();
    let counts = |game: &String| -> Vec<PassCount> {
        subjects.iter().map(|it| it.totals.games.get(game).copied().unwrap_or_default()).collect()
    };
    let mut games: Vec<(&String, Vec<PassCount>)> =
        names.into_iter().map(|game| (game, counts(game))).collect();
    let last = |counts: &[PassCount]| counts.last().copied().unwrap_or_default();
    let rate = |counts: &[PassCount]| last(counts).percent().unwrap_or(-1.0);
    games.sort_by(|(_, a), (_, b)| rate(a).total_cmp(&rate(b)));
    let rows = games.iter().map(|(game, counts)| {
        let PassCount { functions, passed } = last(counts);
        let cells = [game.as_str().into(), functions.into(), (functions - passed).into()];
        cells.iter().map(html::cell).chain(counts.iter().copied().map(pass_bar)).collect()
    });
    let headings = ["game", "#functions", "#not passing"].map(str::to_owned);
    html::rows(
        &Vec::from_iter(headings.into_iter().chain(subjects.iter().map(Subject::heading))),
        rows,
    )
}
