//! How the gate's verdict is shown.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::commands::{Commands, RunPair};
use super::document::Document;
use super::remedy::Remedy;
use super::table::{Cell, Format, Table};
use super::{changes, json, standing};
use crate::compare::gate::{Concern, Finding, Ruling, Shortfall, Verdict, WaiverUse};
use crate::compare::{Change, Comparison};
use crate::plural::counted;
use crate::store;

/// What the reader of a verdict can do next.
pub(crate) struct NextSteps {
    remedies: Vec<Remedy>,
    /// The command that shows the first function that fails the gate.
    show: Option<String>,
}

impl NextSteps {
    pub(crate) fn new(
        runs: RunPair,
        comparison: &Comparison,
        verdict: &Verdict,
    ) -> Result<Self, store::Error> {
        let mut groups = verdict.blocking.sorted().into_iter();
        let failing = groups.find(|(concern, _)| concern.ruling() == Ruling::Fail);
        let commands = Commands::new(runs.candidate, runs.setting)?;
        Ok(Self {
            remedies: Remedy::all(runs, comparison, verdict)?,
            show: failing.map(|(_, group)| commands.show(&group.smallest)),
        })
    }
}

pub(crate) fn write(
    out: &mut dyn Write,
    format: Format,
    comparison: &Comparison,
    verdict: &Verdict,
    steps: &NextSteps,
) -> io::Result<()> {
    match format {
        Format::Table | Format::Markdown => document(comparison, verdict, steps).write(out, format),
        Format::Csv => checks(verdict).write(out, format),
        Format::Json => write_json(out, comparison, verdict, &steps.remedies),
    }
}

pub(super) fn ruling_word(ruling: Ruling) -> &'static str {
    match ruling {
        Ruling::Pass => "PASS",
        Ruling::NoVerdict => "NO VERDICT",
        Ruling::Fail => "FAIL",
    }
}

/// The ruling's grounds in a few words: those of the first check that decided it.
pub(super) fn grounds(verdict: &Verdict, comparison: &Comparison) -> String {
    let (ruling, unit) = (verdict.ruling(), comparison.candidate.unit());
    if ruling == Ruling::Pass {
        let waived = verdict.findings.iter().any(|finding| finding.waiver.is_some());
        let mut grounds =
            format!("no regression{}", if waived { " that is not waived" } else { "" });
        for (count, what) in
            [(verdict.new_failures, "new and failing"), (verdict.not_compared, "not compared")]
        {
            grounds.extend((count > 0).then(|| format!("; {} {what}", counted(count, unit))));
        }
        let [_, has_branch] = comparison.tested_a_branch;
        grounds.extend((!has_branch).then_some("; no function with a branch was tested"));
        return grounds;
    }
    let mut deciding = verdict.checks.iter().filter(|check| check.ruling == ruling);
    let first = deciding.next().map_or("", |check| &check.message);
    match deciding.count() {
        0 => first.to_owned(),
        more => format!("{first} (and {})", counted(more as u64, "more check")),
    }
}

fn document(comparison: &Comparison, verdict: &Verdict, steps: &NextSteps) -> Document {
    let mut document = Document::default();
    let grounds = grounds(verdict, comparison);
    document.title(format!("{}: {grounds}", ruling_word(verdict.ruling())));
    for Remedy { advice, command } in &steps.remedies {
        document.sentence(advice);
        command.iter().for_each(|command| document.command(command));
    }
    comparison.remarks().into_iter().for_each(|remark| document.sentence(remark));
    document.table(runs(comparison));
    document.table(changes::totals(comparison));
    document.sentence(changes::counts(comparison));
    document.sentence(policy(verdict));
    document.table(checks(verdict));
    let games = changes::coverage(&comparison.summary, changes::Games::PartlyCompared);
    document.section(changes::COVERAGE, games);
    let groups = verdict.blocking.sorted();
    for (concern, heading, outcome) in [
        (Concern::Regressed, "Regressed", "now"),
        (Concern::New, "New functions that are wrong, crashed, timed out or flaky", "now"),
        (Concern::Missing, "Missing from the candidate", "was"),
        (Concern::Ambiguous, changes::ambiguity(comparison.matching), "outcome"),
    ] {
        let groups = groups.iter().filter(|group| group.0 == concern).map(|group| group.1);
        document.section(heading, changes::group_table(outcome, groups));
    }
    if let Some(command) = &steps.show {
        document.sentence("To see the first of these failures, run:");
        document.command(command);
    }
    if verdict.lacks_triage {
        document.sentence(
            "To tell new bugs from known ones, run `spvsweep triage` on the candidate first.",
        );
    }
    standing::counts(&verdict.standings).into_iter().for_each(|counts| document.sentence(counts));
    document.section("New, fixed and known bugs", standing::table(&verdict.standings));
    document.section("Waivers", waivers(verdict));
    let gained = comparison.summary.count(Change::Fixed) + comparison.summary.count(Change::New);
    if comparison.base.is_baseline && gained > 0 && verdict.ruling() == Ruling::Pass {
        document.sentence(format!(
            "The baseline does not yet protect {}: to refresh it, run spvsweep baseline.",
            counted(gained, "fixed or new function")
        ));
    }
    document
}

pub(super) fn runs(comparison: &Comparison) -> Table {
    let mut table =
        Table::new(["side", "from", "structurizer", "tool version", "started", "inputs"]);
    for (role, run, _) in comparison.sides() {
        let about =
            [&run.place, &run.structurizer, &run.tool_version, &run.started, &run.inputs.join(" ")];
        table.push([Cell::text(role)].into_iter().chain(about.map(Cell::text)));
    }
    table
}

pub(super) fn policy(verdict: &Verdict) -> String {
    match verdict.policy_file {
        Some(file) => format!("Policy: {}.", file.display()),
        None => "Policy: the default, since there is no spvsweep.toml here.".to_owned(),
    }
}

/// The deciding checks come first, so that a table which is cut short keeps them.
pub(super) fn checks(verdict: &Verdict) -> Table {
    let mut checks: Vec<_> = verdict.checks.iter().collect();
    checks.sort_by_key(|check| std::cmp::Reverse(check.ruling));
    let mut table = Table::new(["result", "check", "detail"]);
    for check in checks {
        table.push([Cell::text(check.ruling), Cell::text(&check.name), Cell::text(&check.message)]);
    }
    table
}

/// Those that need attention come first.
pub(super) fn waivers(verdict: &Verdict) -> Table {
    let mut waivers: Vec<_> = verdict.waivers.iter().collect();
    waivers.sort_by_key(|used| (!used.expired, used.fell_short.is_none(), used.functions > 0));
    let mut table = Table::new(["line", "state", "functions", "reason", "note"]);
    for used in waivers {
        let (line, reason) = (used.waiver.line.into(), used.waiver.reason().into());
        table.push([
            line,
            state(used).into(),
            used.functions.into(),
            reason,
            note(used, verdict).into(),
        ]);
    }
    table
}

fn state(used: &WaiverUse) -> &'static str {
    match used.functions {
        _ if used.expired => "expired",
        0 => "unused",
        _ => "used",
    }
}

fn note(used: &WaiverUse, verdict: &Verdict) -> Option<String> {
    match &used.fell_short {
        Some(Shortfall::NotCovered(harm)) => Some(format!(
            "selects a function that is {harm}, but `covers` does not list \"{harm}\""
        )),
        Some(Shortfall::SharedWith { game }) => {
            Some(format!("selects a module that is also in {game}, which is not waived"))
        }
        None if used.functions == 0 && !used.expired && used.waiver.names_a_motif() => {
            Some("a built-in run has motifs only after `triage`".to_owned())
        }
        None if !used.expired
            && let Some(name) = used.waiver.bug()
            && used.functions == 0 =>
        {
            Some(match verdict.standings.iter().find(|it| it.name() == Some(name)) {
                Some(bug) if bug.found.is_some() => format!("no regression has the bug {name}"),
                Some(bug) => format!("the bug {name} is {}", bug.state().replace('-', " ")),
                None => format!("the candidate was not triaged with a known bug named {name}"),
            })
        }
        None => used.waiver.expires().map(|last_day| format!("last day {last_day}")),
    }
}

fn write_json(
    out: &mut dyn Write,
    comparison: &Comparison,
    verdict: &Verdict,
    remedies: &[Remedy],
) -> io::Result<()> {
    let mut members = serde_json::Map::new();
    members.insert("verdict".to_owned(), verdict.ruling().to_string().into());
    members
        .insert("policy".to_owned(), verdict.policy_file.map(|file| file.to_string_lossy()).into());
    members.extend(changes::overview_json(comparison));
    members.insert("findings_left_out".to_owned(), verdict.findings_left_out.into());
    members.insert("new_failures".to_owned(), verdict.new_failures.into());
    let remedies = remedies.iter().map(|it| json!({"advice": it.advice, "command": it.command}));
    members.insert("next_steps".to_owned(), remedies.collect());
    let groups = verdict.blocking.sorted().into_iter().map(|(concern, group)| {
        let (status, category) = (group.smallest.row.status.to_string(), &group.smallest.row.category);
        let bug = group.smallest.row.bug.as_ref();
        json!({"concern": concern.to_string(), "status": status, "category": category, "functions": group.functions,
               "bug": bug.map(|it| it.id.0), "bug_title": bug.map(|it| &it.title), "known": bug.and_then(|it| it.known())})
    });
    let arrays = [
        ("checks", array(checks(verdict).into_objects())?),
        ("waivers", array(waivers(verdict).into_objects())?),
        ("bugs", array(standing::table(&verdict.standings).into_objects())?),
        ("blocking", array(groups)?),
        ("findings", array(verdict.findings.iter().map(finding_json))?),
    ];
    json::write_object(out, &members, arrays)
}

fn array(mut items: impl Iterator<Item = Value>) -> io::Result<json::LongArray> {
    let mut array = json::LongArray::new();
    items.try_for_each(|item| array.push(&item))?;
    Ok(array)
}

fn finding_json(Finding { concern, subject, base, waiver }: &Finding) -> Value {
    json!({
        "concern": concern.to_string(),
        "module": subject.digest.to_string(),
        "function": subject.row.function,
        "function_name": subject.row.name,
        "skeleton": subject.row.skeleton.map(|digest| digest.to_string()),
        "game": subject.place.game,
        "path": subject.place.path,
        "member": subject.place.member,
        "status": subject.row.status.to_string(),
        "category": subject.row.category,
        "detail": subject.row.detail,
        "lost_kinds": changes::lost_kinds(&subject.row),
        "base_status": base.as_ref().map(|row| row.status.to_string()),
        "bug": subject.row.bug.as_ref().map(|bug| bug.id.0),
        "bug_title": subject.row.bug.as_ref().map(|bug| &bug.title),
        "known": subject.row.bug.as_ref().and_then(|bug| bug.known()),
        "waiver_line": waiver.map(|waiver| waiver.line),
    })
}
