//! How a comparison is shown: in sum for people, and change by change for programs.

use serde_json::{Map, Value, json};
use strum::VariantArray;

use super::document::Document;
use super::table::{Cell, Table};
use crate::compare::{
    Change, Comparison, Entry, Example, Group, Match, Pair, Provenance, Role, Row, Summary, Totals,
};
use crate::figure::Figure;

/// Totals first, and then each kind of change by category, with the smallest example of each.
pub(crate) fn document(comparison: &Comparison) -> Document {
    let mut document = Document::default();
    document.table(totals(comparison));
    document.sentence(counts(comparison));
    comparison.remarks().into_iter().for_each(|remark| document.sentence(remark));
    document.section(COVERAGE, coverage(&comparison.summary, Games::PartlyCompared));
    let groups = comparison.summary.groups.sorted();
    for &change in Change::VARIANTS {
        let (heading, outcome) = match change {
            Change::Regressed => ("Regressed", "now"),
            Change::Missing => ("Missing from the candidate", "was"),
            Change::Changed => ("Changed", "now"),
            Change::Worse => ("Worse figures", "now"),
            Change::Fixed => ("Fixed", "was"),
            Change::Better => ("Better figures", "now"),
            Change::New => ("New in the candidate", "now"),
        };
        let groups = groups.iter().filter(|group| group.0 == change).map(|group| group.1);
        document.section(heading, group_table(outcome, groups));
    }
    let ambiguous = comparison.summary.ambiguous.sorted().into_iter().map(|group| group.1);
    document.section(ambiguity(comparison.matching), group_table("outcome", ambiguous));
    document
}

pub(super) fn ambiguity(matching: Match) -> &'static str {
    match matching {
        Match::Skeleton => "Ambiguous: in the base, one skeleton has several outcomes",
        Match::Digest | Match::Path => "Ambiguous: several functions have the same path and name",
    }
}

pub(super) const COVERAGE: &str = "Games that were not compared in full";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Games {
    All,
    PartlyCompared,
}

/// How much of each game of the base was compared, the least first.
pub(super) fn coverage(summary: &Summary, which: Games) -> Table {
    let mut games = Vec::from_iter(&summary.game_coverage);
    games.retain(|(_, it)| which == Games::All || it.compared < it.functions);
    games.sort_by_key(|(_, it)| it.compared * 10_000 / it.functions.max(1));
    let mut table = Table::new(["game", "functions", "compared", "percent"]);
    for (game, it) in games {
        table.push([
            Cell::text(game),
            it.functions.into(),
            it.compared.into(),
            it.percent().into(),
        ]);
    }
    table
}

pub(super) fn totals(comparison: &Comparison) -> Table {
    let figures = Figure::all().map(<&str>::from);
    let mut table = Table::new(
        ["side", "run", "functions", "passed", "ok", "accepted", "percent"]
            .into_iter()
            .chain(figures),
    );
    for (role, run, totals) in comparison.sides() {
        let count = totals.all;
        let start = [Cell::text(role), run.label.as_str().into(), count.functions.into()];
        let passed =
            [count.passed.into(), count.ok().into(), count.accepted.into(), count.percent().into()];
        table
            .push(start.into_iter().chain(passed).chain(totals.figures.values().map(Cell::figure)));
    }
    table
}

pub(super) fn counts(Comparison { summary, candidate, .. }: &Comparison) -> String {
    let units = if candidate.whole_modules { "Modules" } else { "Functions" };
    let counts =
        Change::VARIANTS.iter().map(|&change| format!("{} {change}", summary.count(change)));
    let mut counts: Vec<String> = counts.collect();
    counts.push(format!("{} unchanged", summary.unchanged));
    let ambiguous = summary.ambiguous_count();
    counts.extend((ambiguous > 0).then(|| format!("{ambiguous} ambiguous")));
    format!("{units}: {}.", counts.join(", "))
}

pub(super) fn group_table<'a>(outcome: &str, groups: impl Iterator<Item = &'a Group>) -> Table {
    let columns = ["functions", outcome, "smallest example", "module", "file", "bug"];
    let mut table = Table::new(columns);
    for Group { functions, smallest } in groups {
        let Example { place, row, .. } = smallest;
        let example = [row.outcome(), row.title(), smallest.short_digest(), place.to_string()];
        table.push(
            [Cell::from(*functions)].into_iter().chain(example.map(Cell::from)).chain([row
                .bug
                .as_ref()
                .map(ToString::to_string)
                .into()]),
        );
    }
    let is_triaged = table.rows.iter().any(|row| row.last() != Some(&Cell::Null));
    table.select(&columns[..columns.len() - usize::from(!is_triaged)])
}

/// The members that the JSON of `compare` and of `gate` share.
pub(crate) fn overview_json(comparison: &Comparison) -> Map<String, Value> {
    let summary = &comparison.summary;
    let counts = Change::VARIANTS.iter().map(|&change| (change.to_string(), summary.count(change)));
    let mut object = Map::new();
    object.insert("summary".to_owned(), counts.collect());
    object.insert("unchanged".to_owned(), summary.unchanged.into());
    object.insert("match".to_owned(), comparison.matching.to_string().into());
    for (role, run, totals) in comparison.sides() {
        object.insert(role.to_string(), run_json(run, totals));
    }
    object.insert("remarks".to_owned(), comparison.remarks().into());
    object.insert("games".to_owned(), coverage(summary, Games::All).into_objects().collect());
    let alternatives = comparison.alternatives.iter().map(|it| {
        let (matching, regressed) = (it.matching.to_string(), it.regressions().len());
        json!({"match": matching, "compared": it.compared, "regressed": regressed})
    });
    object.insert("other_matches".to_owned(), alternatives.collect());
    object
}

fn run_json(run: &Provenance, totals: &Totals) -> Value {
    let mut object = json!({
        "run": run.label,
        "from": run.place,
        "structurizer": run.structurizer,
        "tool_version": run.tool_version,
        "started_at": run.started,
        "inputs": run.inputs,
        "trips": run.trips,
        "check_version": run.check,
        "skeletons": run.skeletons.map(|(all, _)| all),
        "reused": run.skeletons.map(|(_, reused)| reused),
        "complete": run.partial.is_none(),
        "functions": totals.all.functions,
        "passed": totals.all.passed,
        "ok": totals.all.ok(),
        "accepted": totals.all.accepted,
        "whole_modules": run.whole_modules,
        "unstructured": run.unstructured,
    });
    for figure in Figure::all() {
        object[figure.to_string()] = totals.figures[figure].into();
    }
    object
}

/// What a listing calls the pair, or `None` if it is unchanged.
pub(crate) fn change_name(pair: Pair<'_>) -> Option<&'static str> {
    match pair {
        Pair::Ambiguous(..) => Some("ambiguous"),
        _ => pair.change().map(Into::into),
    }
}

const SUBJECT: [&str; 7] =
    ["change", "module", "function", "function_name", "game", "path", "member"];
const OUTCOME: [&str; 5] = ["module", "function", "status", "category", "detail"];

fn subject_cells(pair: Pair<'_>) -> [Cell; 7] {
    let entry = pair.subject();
    let place = entry.place();
    [
        change_name(pair).into(),
        Cell::text(entry.module.digest),
        entry.row.function.into(),
        entry.row.name.as_deref().into(),
        place.map(|place| place.game.as_str()).into(),
        place.map(|place| place.path.as_str()).into(),
        place.and_then(|place| place.member.as_deref()).into(),
    ]
}

/// A digest and a function id are the same on both sides only if digests are matched.
fn outcome_columns(matching: Match) -> impl Iterator<Item = &'static str> {
    let shared = if matching == Match::Digest { 2 } else { 0 };
    OUTCOME[shared..].iter().copied().chain(Figure::all().map(<&str>::from))
}

fn outcome_cells(entry: Entry<'_>, matching: Match) -> impl Iterator<Item = Cell> {
    let Row { function, status, category, detail, figures, .. } = entry.row;
    let identity =
        (matching != Match::Digest).then(|| [Cell::text(entry.module.digest), (*function).into()]);
    let outcome = [Cell::text(status), category.as_deref().into(), detail.as_deref().into()];
    identity.into_iter().flatten().chain(outcome).chain(figures.values().map(Cell::figure))
}

/// The subject, the base's and the candidate's outcome, and then the appended figures of both.
fn csv_order<T>(subject: [T; 7], mut sides: [Vec<T>; 2]) -> Vec<T> {
    let count = Figure::all().filter(|figure| figure.is_appended()).count();
    let appended = sides.each_mut().map(|side| side.split_off(side.len() - count));
    subject.into_iter().chain(sides.into_iter().chain(appended).flatten()).collect()
}

pub(crate) fn csv_columns(matching: Match) -> Vec<String> {
    let of = |side| outcome_columns(matching).map(|column| format!("{side}_{column}")).collect();
    csv_order(SUBJECT.map(str::to_owned), [Role::Base, Role::Candidate].map(of))
}

pub(crate) fn csv_row(pair: Pair<'_>, matching: Match) -> Vec<Cell> {
    let sides = [pair.base(), pair.candidate()].map(|side| match side {
        Some(entry) => outcome_cells(entry, matching).collect(),
        None => outcome_columns(matching).map(|_| Cell::Null).collect(),
    });
    csv_order(subject_cells(pair), sides)
}

pub(super) fn lost_kinds(row: &Row) -> Value {
    row.left_out.iter().map(ToString::to_string).collect()
}

pub(crate) fn change_json(pair: Pair<'_>, matching: Match) -> Value {
    let outcome = |side: Option<Entry>| {
        side.map_or(Value::Null, |entry| {
            outcome_columns(matching).zip(outcome_cells(entry, matching)).collect()
        })
    };
    let mut object: Value = SUBJECT.into_iter().zip(subject_cells(pair)).collect();
    object["base"] = outcome(pair.base());
    object["candidate"] = outcome(pair.candidate());
    object["lost_kinds"] = lost_kinds(pair.subject().row);
    object["skeleton"] = pair.subject().row.skeleton.map(|digest| digest.to_string()).into();
    object
}
