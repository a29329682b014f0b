//! `spvsweep triage`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use indicatif::{ProgressBar, ProgressStyle};

use super::inputs::Inputs;
use super::sides::{Pairing, Runs, Sides};
use super::supervision::Jobs;
use super::{Exit, Globals};
use crate::compare::{Change, Match, Sequence, compare};
use crate::outcome::Status;
use crate::plural::counted;
use crate::replay::{StoredRun, Trust};
use crate::report::bug_folder;
use crate::report::output::note;
use crate::report::owned_folders::OwnedFolders;
use crate::report::reproducer::{Account, Named};
use crate::report::table::{Cell, Format, Table};
use crate::store::{Bug, FunctionKey, Run, Store, Sweeps};
use crate::subject::Origin;
use crate::triage::{self, Findings, Progress};
use crate::{interrupt, subject};

const PROGRESS: &str =
    "{spinner} {elapsed_precise} [{bar:24}] {human_pos}/{human_len} failures, {msg}";

/// Find the few bugs behind a run's failures, and write a reproducer, an issue and a test for each
#[derive(clap::Args)]
pub(super) struct Args {
    /// A run's id or label [default: the latest]
    run: Option<String>,
    /// Where to write a folder for each bug. Those of an earlier triage are replaced, unless you
    /// have changed them
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Only the bugs behind what regressed since this run or baseline
    #[arg(long, value_name = "BASE")]
    since: Option<String>,
    /// Only the failures with these statuses, such as `wrong,crashed`
    #[arg(long, value_name = "STATUS", value_delimiter = ',', value_parser = failing_status())]
    status: Vec<Status>,
    #[command(flatten)]
    jobs: Jobs,
    /// How to print the bugs
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

fn failing_status() -> impl TypedValueParser<Value = Status> {
    use Status::{Crashed, Failed, Flaky, Timeout, Unsupported, Wrong};
    let names = [Wrong, Crashed, Timeout, Flaky, Failed, Unsupported].map(<&str>::from);
    PossibleValuesParser::new(names).try_map(|name| name.parse::<Status>())
}

pub(super) fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    args.jobs.apply()?;
    let stored = StoredRun::of(Store::open_existing(&globals.db)?, args.run.as_deref())?;
    let StoredRun { store, run } = &stored;
    if !run.is_finished() {
        note(format!("run {} (`{}`) is unfinished: finish its sweep first", run.id, run.label));
        return Ok(Exit::NoVerdict);
    }
    Inputs::of(globals)
        .dumps(&globals.db, Sweeps::Of(run.id))
        .refuse_as_bug_folders(&args.output)?;
    let regressed = args.since.map(|base| regressions(base, run, globals)).transpose()?;
    interrupt::catch_signals()?;
    // To ask for the triage of a run is to ask for its tool to be run.
    let subject = &*stored.reopen(&globals.catalog(), Trust::All)?;
    let cannot_write = || format!("cannot write to {}", args.output.display());
    let folders = OwnedFolders::lock(&args.output).with_context(cannot_write)?;
    stored.attach_skeletons()?;
    let mut failing = store.failing(run)?;
    failing.retain(|it| regressed.as_ref().is_none_or(|regressed| regressed.contains(&it.key)));
    failing.retain(|it| args.status.is_empty() || args.status.contains(&it.outcome.status));

    let style = ProgressStyle::with_template(PROGRESS).expect("the template is valid");
    let bar = ProgressBar::new(failing.len() as u64).with_style(style.progress_chars("=> "));
    bar.enable_steady_tick(Duration::from_millis(100));
    let findings =
        triage::triage(&stored, subject, failing, &|Progress { settled, bugs, size }| {
            let size =
                counted(size as u64, if run.whole_modules { "instruction" } else { "block" });
            bar.set_position(settled as u64);
            bar.set_message(format!("{}, reducing {size}", counted(bugs as u64, "bug")));
        });
    bar.finish_and_clear();
    let findings = findings?;

    if interrupt::requested() && !findings.has_whole_bug {
        let is_first = store.bugs(run.id)?.is_empty() && folders.folders()?.is_empty();
        if !is_first {
            note("interrupted before the first bug: the last triage's result was left as it is");
            return Ok(Exit::NoVerdict);
        }
    }
    let config = globals.config_file();
    let named = Named { subject, spec: &run.structurizer, config: config.as_deref() };
    let files = write_folders(&folders, named, &findings).with_context(cannot_write)?;
    let bugs = Vec::from_iter(findings.bugs.iter().map(|(bug, _)| bug.clone()));
    store.set_bugs(run.id, &bugs, &findings.blames)?;
    if !bugs.is_empty() || !args.format.is_for_people() {
        table(&bugs, &files, args.format).print(args.format)?;
    }
    Ok(conclude(run, &findings, &args.output))
}

/// In place of those of the last triage. Returns the path of each reproducer.
fn write_folders(
    folders: &OwnedFolders,
    named: Named,
    findings: &Findings,
) -> anyhow::Result<Vec<PathBuf>> {
    // All is made first, as the tool may yet fail.
    let mut made = Vec::new();
    for (bug, reproducer) in &findings.bugs {
        let trips = subject::trips(named.subject, &reproducer.case)?;
        let files = bug_folder::files(bug, &Account { named, reproducer, trips })?;
        made.push((bug_folder::name(bug), files));
    }
    folders.clear()?;
    let mut written = Vec::new();
    for (name, files) in &made {
        written.push(folders.add(name, files)?);
    }
    for folder in folders.folders()?.iter().filter(|folder| !written.contains(folder)) {
        note(format!("left {} as it is: triage did not write all that it holds", folder.display()));
    }
    Ok(written.iter().map(|folder| folder.join(bug_folder::REPRO)).collect())
}

/// The functions of the run that regressed.
fn regressions(base: String, run: &Run, globals: &Globals) -> anyhow::Result<HashSet<FunctionKey>> {
    let pairing = Pairing { base_db: None, matching: Match::Digest };
    let mut sides = Sides::open(&Runs { base, candidate: run.id.to_string() }, &pairing, globals)?;
    sides.require_two_runs()?;
    let (mut regressed, mut by_kind) = (HashSet::new(), 0);
    let comparison = compare(sides.both(), pairing.matching, Sequence::Any, |pair| {
        let entry = pair.subject();
        if pair.change() == Some(Change::Regressed) {
            regressed
                .insert(FunctionKey { module: entry.module.digest, function: entry.row.function });
            by_kind += u64::from(!entry.row.left_out.is_empty());
        }
        anyhow::Ok(())
    })?;
    if by_kind > 0 {
        note(format!(
            "no bug for the kinds that {} lost, as the tool fails on those in one block: \
             `spvsweep compare` names them",
            counted(by_kind, "function")
        ));
    }
    comparison.doubts().iter().for_each(|doubt| note(format_args!("warning: {doubt}")));
    Ok(regressed)
}

/// The terminal's table leaves out what each bug's issue has.
fn table(bugs: &[Bug], files: &[PathBuf], format: Format) -> Table {
    let mut table = Table::new([
        "bug",
        "title",
        "status",
        "signature",
        "motifs",
        "functions",
        "games",
        "blocks",
        "repro",
        "would_pass",
        "tried",
        "confirmed",
    ]);
    for (bug, file) in bugs.iter().zip(files) {
        let texts = [
            Cell::text(&bug.title),
            Cell::text(bug.status),
            Cell::text(&bug.signature),
            Cell::text(bug.motifs),
        ];
        let counts = [bug.functions, bug.games, bug.blocks].map(Cell::from);
        let (tried, confirmed) = bug.confirmation.map(|it| (it.tried, it.confirmed)).unzip();
        let rest =
            [Cell::text(file.display()), bug.would_pass.into(), tried.into(), confirmed.into()];
        table.push([bug.id.0.into()].into_iter().chain(texts).chain(counts).chain(rest));
    }
    if format != Format::Table {
        return table;
    }
    let mut shown = vec!["bug", "status", "functions", "would_pass"];
    if bugs.iter().any(|bug| bug.confirmation.is_some()) {
        shown.extend(["tried", "confirmed"]);
    }
    shown.extend(["games", "blocks", "title"]);
    table.select(&shown)
}

fn conclude(run: &Run, findings: &Findings, folder: &Path) -> Exit {
    let (bugs, failures) = (
        counted(findings.bugs.len() as u64, "bug"),
        counted(findings.blames.len() as u64, "failure"),
    );
    let folders = (!findings.bugs.is_empty())
        .then(|| format!("; {} has a folder for each", folder.display()));
    note(format!(
        "run {} (`{}`): {bugs} behind {failures}{}",
        run.id,
        run.label,
        folders.unwrap_or_default()
    ));
    if run.whole_modules && !findings.bugs.is_empty() {
        note("each reproducer still holds some of its shader's code");
    } else if run.origin() == Origin::Tool && !findings.bugs.is_empty() {
        note(
            "`would_pass` is a forecast for skeletons; `confirmed` counts the real modules, of those `tried`, that fail in the same way",
        );
    }
    if findings.without_cause > 1 {
        note(format!(
            "no motif names the cause of {}, whose titles count their blocks: some may be forms of \
             one fault",
            findings.without_cause
        ));
    }
    let (without_case, not_reproduced) = match run.whole_modules {
        true => (
            "the module is no longer where it was swept",
            "the module did not fail in the same way again",
        ),
        false => (
            "the function is not structured, or is no longer where it was swept",
            "the skeleton did not fail in the same way again",
        ),
    };
    for (count, reason) in [
        (findings.without_case, without_case),
        (findings.not_reproduced, not_reproduced),
        (findings.not_reached, "the triage was interrupted"),
    ] {
        if count > 0 {
            note(format!("no bug for {}: {reason}", counted(count as u64, "failure")));
        }
    }
    if interrupt::requested() { Exit::NoVerdict } else { Exit::Done }
}
