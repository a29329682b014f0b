//! `spvsweep triage`.

use std::path::{self, Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::inputs::Inputs;
use super::regressions::Regressions;
use super::supervision::Jobs;
use super::{Exit, Globals};
use crate::case::Scope;
use crate::compare::gate::Standing;
use crate::outcome::Status;
use crate::plural::counted;
use crate::replay::{StoredRun, Trust};
use crate::report::issue::Since;
use crate::report::output::{self, note};
use crate::report::owned_folders::OwnedFolders;
use crate::report::reproducer::{Account, Named};
use crate::report::table::{Cell, Format, Table};
use crate::report::{bug_folder, standing};
use crate::store::{Bug, Filed, Run, Store, Sweeps, Triage};
use crate::subject::Origin;
use crate::triage::known::{self, Known, REPRO};
use crate::triage::{self, Findings, Found, Progress, Reproducer, Task};
use crate::{interrupt, progress, subject};

/// Find the few bugs behind a run's failures, and write a reproducer, an issue and a test for each
#[derive(clap::Args)]
pub(super) struct Args {
    /// A run's id or label [default: the latest]
    run: Option<String>,
    /// Where to write a folder for each bug. The folders of an earlier triage are replaced, unless you
    /// have changed them
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Take only the functions that regressed since this run or baseline
    #[arg(long, value_name = "BASE")]
    since: Option<String>,
    /// A folder of reproducers that you kept, to tell known bugs from new ones [default: `known_bugs` in
    /// spvsweep.toml]
    #[arg(long, value_name = "DIR")]
    known: Option<PathBuf>,
    /// Take only the failures with these statuses, such as `wrong,crashed`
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
    let known = args.known.as_ref().or(globals.settings.policy.known_bugs.as_ref());
    let known = known.map(|folder| read_known(folder, run, &args.output)).transpose()?;
    let since = args.since.map(|base| Regressions::since(base, run, globals)).transpose()?;
    interrupt::catch_signals()?;
    // To ask for the triage of a run is to ask for its tool to be run.
    let subject = &*stored.reopen(&globals.catalog(), Trust::All)?;
    let cannot_write = || format!("cannot write to {}", args.output.display());
    let folders = OwnedFolders::lock(&args.output).with_context(cannot_write)?;
    stored.attach_skeletons()?;
    let mut failing = store.failing(run)?;
    failing.retain(|it| since.as_ref().is_none_or(|since| since.functions.contains_key(&it.key)));
    failing.retain(|it| args.status.is_empty() || args.status.contains(&it.outcome.status));

    let failures = failing.len() as u64;
    let base = since.as_ref().filter(|_| !failing.is_empty()).and_then(|it| it.open_base(globals));
    let has_passed = &|key: &_| since.as_ref().is_some_and(|since| since.functions[key]);
    let task = Task {
        has_passed,
        stored: &stored,
        subject,
        failing,
        base: base.as_deref(),
        known: known.as_deref(),
    };
    let latest = Mutex::new(Progress::default());
    let status = || {
        let Progress { settled, bugs, size } = *latest.lock().expect("a copy cannot panic");
        let (all, bugs) = (counted(failures, "failure"), counted(bugs as u64, "bug"));
        let mut text = format!("sorted {settled} of {all} into {bugs}");
        if size > 0 {
            let unit = if run.whole_modules { "instruction" } else { "block" };
            text += &format!("; the failure being reduced has {}", counted(size as u64, unit));
        }
        progress::Status { share: (settled as u64, failures), text }
    };
    let keep = |now| *latest.lock().expect("a copy cannot panic") = now;
    let mut findings = progress::shown(status, || triage::triage(task, &keep))?;

    if interrupt::requested() && !findings.has_whole_bug {
        let is_first = store.bugs(run.id)?.is_empty() && folders.folders()?.is_empty();
        if !is_first {
            note("interrupted before the first bug: the last triage's result was left as it is");
            return Ok(Exit::NoVerdict);
        }
    }
    let config = globals.config_file();
    let named = Named { subject, spec: &run.structurizer, config: config.as_deref() };
    let earlier = since.as_ref().map(Regressions::earlier);
    let files =
        write_folders(&folders, named, earlier, &mut findings.bugs).with_context(cannot_write)?;
    let bugs = Vec::from_iter(findings.bugs.iter().map(|found| found.bug.clone()));
    let triage = Triage { bugs, blames: findings.blames.clone(), known: findings.known.clone() };
    store.set_triage(run.id, &triage)?;
    if !triage.bugs.is_empty() || !args.format.is_for_people() {
        table(&triage.bugs, &files, args.format).print(args.format)?;
    }
    subject::warning(subject, &run.label).into_iter().for_each(note);
    list_known(&Standing::all(&stored)?, args.format)?;
    Ok(conclude(run, &findings, &args.output))
}

fn read_known(folder: &Path, run: &Run, output: &Path) -> anyhow::Result<Vec<Known>> {
    let preset = run.structurizer.split(':').next().unwrap_or_default();
    let known = known::read(folder, &[&run.label, preset])?;
    let output = output.canonicalize().or_else(|_| path::absolute(output))?;
    ensure!(
        !output.starts_with(folder.canonicalize()?),
        "cannot write to {}: a later triage would replace the known bugs there. Name another folder with -o",
        output.display()
    );
    for other in known.others {
        note(format!(
            "warning: {} is not taken as a known bug, because it has no {REPRO}",
            other.display()
        ));
    }
    Ok(known.bugs)
}

/// In place of those of the last triage. Returns the path of each reproducer.
fn write_folders(
    folders: &OwnedFolders,
    named: Named,
    since: Option<Since>,
    bugs: &mut [Found],
) -> anyhow::Result<Vec<PathBuf>> {
    // All is made first, as the tool may yet fail.
    let mut made = Vec::new();
    for found in &*bugs {
        made.push(bug_folder::files(found, &Account::new(named, &found.reproducer)?, since)?);
    }
    folders.clear()?;
    let mut written = Vec::new();
    for (Found { bug, reproducer: Reproducer { case, .. }, marks, .. }, files) in
        bugs.iter_mut().zip(&made)
    {
        let folder = folders.add(&bug_folder::name(&bug.name), files)?;
        let skeleton = (case.scope() == Scope::Skeleton).then(|| case.clone());
        let (digest, marks) = (case.digest(), marks.clone());
        bug.filed = Some(Filed { folder: path::absolute(&folder)?, digest, skeleton, marks });
        written.push(folder);
    }
    for folder in folders.folders()?.iter().filter(|folder| !written.contains(folder)) {
        note(format!(
            "left {} as it is: it has files that triage did not write, or that were edited since",
            folder.display()
        ));
    }
    Ok(written.iter().map(|folder| folder.join(REPRO)).collect())
}

/// The known bugs that the table of bugs lacks. A format for programs has room for one table.
fn list_known(standings: &[Standing], format: Format) -> anyhow::Result<()> {
    let absent = Vec::from_iter(standings.iter().filter(|standing| standing.found.is_none()));
    if format.is_for_people() && !absent.is_empty() {
        output::print(|out| {
            writeln!(out, "\nKnown bugs that no failure of this run belongs to:\n")
        })?;
        standing::table(absent).select(&["known", "state", "title", "link"]).print(format)?;
    } else {
        for bug in absent {
            note(format!("known bug {}: {}", bug.name().unwrap_or_default(), bug.state()));
        }
    }
    standing::counts(standings).into_iter().for_each(note);
    Ok(())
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
        "known",
    ]);
    for (bug, file) in bugs.iter().zip(files) {
        let texts = [
            Cell::text(&bug.name.title),
            Cell::text(bug.status),
            Cell::text(&bug.signature),
            Cell::text(bug.motifs),
        ];
        let counts = [bug.functions, bug.games, bug.blocks].map(Cell::from);
        let (tried, confirmed) = bug.confirmation.map(|it| (it.tried, it.confirmed)).unzip();
        let rest = [
            Cell::text(file.display()),
            bug.would_pass.into(),
            tried.into(),
            confirmed.into(),
            bug.name.known().map(str::to_owned).into(),
        ];
        table.push([bug.name.id.0.into()].into_iter().chain(texts).chain(counts).chain(rest));
    }
    if format != Format::Table {
        return table;
    }
    let mut shown = vec!["bug", "status", "functions", "would_pass"];
    if bugs.iter().any(|bug| bug.confirmation.is_some()) {
        shown.extend(["tried", "confirmed"]);
    }
    shown.extend(["games", "blocks"]);
    if bugs.iter().any(|bug| bug.name.novelty.is_some()) {
        shown.push("known");
        let known = table.rows.iter_mut().filter_map(|row| row.last_mut());
        known.filter(|cell| **cell == Cell::Null).for_each(|cell| *cell = "(new)".into());
    }
    shown.push("title");
    table.select(&shown)
}

fn conclude(run: &Run, findings: &Findings, folder: &Path) -> Exit {
    let (bugs, failures) = (
        counted(findings.bugs.len() as u64, "bug"),
        counted(findings.blames.len() as u64, "failure"),
    );
    let folders = (!findings.bugs.is_empty())
        .then(|| format!("; each has a folder in `{}`", folder.display()));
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
            "`would_pass` is how many functions should pass, as skeletons, once that bug alone is fixed. The tool was also `tried` on the real shaders, and `confirmed` counts those that failed in the same way",
        );
    }
    for Found { bug, in_base, .. } in &findings.bugs {
        if let Some(old) = in_base.as_ref().filter(|old| !old.status.passes()) {
            note(format!(
                "the reproducer of bug {} cannot be bisected: in the base it is {}",
                bug.name.id,
                old.heading()
            ));
        }
    }
    let (without_case, not_reproduced) = match run.whole_modules {
        true => (
            "the module is no longer where it was swept",
            "the module did not fail in the same way again",
        ),
        false => (
            "the tool was given no skeleton, or the function is no longer where it was swept",
            "the skeleton did not fail in the same way again",
        ),
    };
    for (count, reason) in [
        (findings.unexplained.without_case, without_case),
        (findings.unexplained.not_reproduced, not_reproduced),
        (findings.unexplained.not_reached, "the triage was interrupted"),
    ] {
        if count > 0 {
            note(format!("no bug for {}: {reason}", counted(count as u64, "failure")));
        }
    }
    if interrupt::requested() { Exit::NoVerdict } else { Exit::Done }
}
