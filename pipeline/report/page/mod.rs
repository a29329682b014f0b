//! One HTML file that needs no other. Each part has a cap in bytes, and together they stay under 5 MB.

mod charts;
mod exhibit;
mod html;
mod listing;

use strum::VariantArray;

use self::exhibit::Exhibit;
pub(crate) use self::listing::Listing;
use super::graph::svg;
use super::table::{Cell, Table};
use super::verdict;
use crate::compare::gate::Verdict;
use crate::compare::{Change, Comparison, Provenance, StoredRun, Totals};
use crate::figure::Figure;
use crate::store;

/// A run that the page is about.
struct Subject<'a> {
    role: &'static str,
    about: &'a Provenance,
    totals: &'a Totals,
    /// `None` for a baseline, which cannot lead back to the dump.
    stored: Option<&'a StoredRun>,
}

impl Subject<'_> {
    fn heading(&self) -> String {
        format!("{}: {}", self.role, self.about.label)
    }
}

/// The page for a pair of runs.
pub(crate) fn pair(
    (base, candidate): (Option<&StoredRun>, &StoredRun),
    comparison: &Comparison,
    verdict: &Verdict,
    listing: &Listing,
) -> Result<String, store::Error> {
    let sides = comparison.sides().into_iter().zip([base, Some(candidate)]);
    let subjects = sides.map(|((role, about, totals), stored)| Subject {
        role: role.into(),
        about,
        totals,
        stored,
    });
    let subjects = Vec::from_iter(subjects);
    let ruling = verdict.ruling();
    let mut body = banner(ruling.into(), verdict::ruling_word(ruling), &verdict::grounds(verdict));
    body.extend(comparison.remarks().iter().map(|remark| html::remark(remark)));
    let counts =
        Change::VARIANTS.iter().map(|&change| (change.into(), comparison.summary.count(change)));
    body += &tiles(counts.chain([("unchanged", comparison.summary.unchanged)]));
    body += &findings(candidate, &subjects)?;
    if !listing.is_empty() {
        let advice = "`spvsweep compare --format csv` lists every change.";
        let names = Vec::from_iter(Figure::all().map(|it| it.to_string().replace('_', " ")));
        let key = &format!("A pass shows its {}. A ? was not measured.", names.join(" / "));
        let table = listing.html(&["change", "base", "candidate"], advice) + &html::remark(key);
        body += &html::section("changes", "Changes", &table);
    }
    let mut grounds =
        html::table(&verdict::checks(verdict)) + &html::table(&verdict::runs(comparison));
    grounds.extend((!verdict.waivers.is_empty()).then(|| html::table(&verdict::waivers(verdict))));
    grounds += &html::remark(&verdict::policy(verdict));
    body += &html::section("grounds", "Grounds for the verdict", &grounds);
    Ok(document(
        &format!("{} against {}", comparison.candidate.label, comparison.base.label),
        &body,
    ))
}

/// The page for one run.
pub(crate) fn single(
    run: &StoredRun,
    totals: &Totals,
    listing: &Listing,
) -> Result<String, store::Error> {
    let (about, count) = (&run.provenance(), totals.all);
    let share = format!(
        "{} of {} functions pass",
        html::number(count.passed),
        html::number(count.functions)
    );
    let mut body = match (&about.partial, count.percent()) {
        (Some(partial), _) => {
            banner("no-verdict", "PARTIAL", &format!("{share}, but the run {partial}"))
        }
        (None, None) => banner("no-verdict", "EMPTY", "the run holds no function"),
        (None, Some(percent)) => {
            let class = if count.passed == count.functions { "pass" } else { "neutral" };
            banner(class, &format!("{percent}%"), &share)
        }
    };
    let failing = count.functions - count.passed;
    let games = totals.games.len() as u64;
    body += &tiles([
        ("games", games),
        ("modules", totals.modules),
        ("functions", count.functions),
        ("failing", failing),
    ]);
    body += &findings(run, &[Subject { role: "run", about, totals, stored: Some(run) }])?;
    if !listing.is_empty() {
        let table = listing.html(&["outcome"], "The view `results` has them all.");
        body += &html::section("failures", "Functions that do not pass", &table);
    }
    let mut table = Table::new(["from", "structurizer", "tool version", "started", "inputs"]);
    let inputs = about.inputs.join(" ");
    table.push(
        [&about.origin, &about.structurizer, &about.tool_version, &about.started, &inputs]
            .map(Cell::text),
    );
    body += &html::section("grounds", "The run", &html::table(&table));
    Ok(document(&about.label, &body))
}

/// The sections that one run and a pair have in common.
fn findings(stored: &StoredRun, subjects: &[Subject]) -> Result<String, store::Error> {
    let mut sections =
        charts::bugs(stored)?.map(|bugs| html::section("bugs", "Bugs", &bugs)).unwrap_or_default();
    sections += &html::section("runs", "Runs", &charts::runs(stored, subjects)?);
    let categories =
        charts::categories(subjects).unwrap_or_else(|| html::remark("No function fails."));
    sections += "<div class=\"columns\">\n";
    sections += &html::section("categories", "Failure categories", &categories);
    sections += &html::section("games", "Pass rate by game", &charts::games(subjects));
    sections += "</div>\n";
    // The candidate's categories, and then those that only the base has.
    let mut seen = std::collections::HashSet::new();
    let mut exhibits = Vec::new();
    for (subject, run) in
        subjects.iter().rev().filter_map(|subject| Some((subject, subject.stored?)))
    {
        let groups = subject.totals.failures.sorted().into_iter().map(|(_, group)| group);
        let groups = groups.filter(|group| {
            let row = &group.smallest.row;
            // A category that was triaged in one run is not shown again for the other.
            let is_new = seen.insert(row.outcome());
            is_new || row.bug.is_some() && std::ptr::eq(run, stored)
        });
        exhibits.extend(groups.map(|group| Exhibit { run, group }));
    }
    if !exhibits.is_empty() {
        sections +=
            &html::section("examples", "What each failure looks like", &exhibit::html(&exhibits));
    }
    Ok(sections)
}

fn banner(class: &str, word: &str, grounds: &str) -> String {
    format!(
        "<p id=\"verdict\" class=\"{class}\"><strong>{word}</strong> {}</p>\n",
        html::text(grounds)
    )
}

fn tiles(counts: impl IntoIterator<Item = (&'static str, u64)>) -> String {
    let tiles = counts.into_iter().map(|(name, count)| {
        let class = if count == 0 { "zero" } else { name };
        format!("<li class=\"{class}\"><b>{}</b> {name}</li>", html::number(count))
    });
    format!("<ul class=\"tiles\">{}</ul>\n", tiles.collect::<String>())
}

fn document(title: &str, body: &str) -> String {
    // The policy lets nothing load, and runs only the script that bears this. It depends on the
    // whole body, so no text in the body can hold it.
    let nonce = blake3::hash(body.as_bytes());
    format!(
        include_str!("page.html"),
        title = html::text(title),
        style = [include_str!("page.css"), svg::STYLE].concat(),
        script = include_str!("page.js"),
        version = env!("CARGO_PKG_VERSION"),
        nonce = nonce,
        body = body,
    )
}
