//! `spvsweep check`.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use anyhow::Context;
use rayon::prelude::*;

use super::supervision::{Jobs, Supervision};
use super::target;
use super::{Exit, Globals, sweep};
use crate::check::LOW_COVERAGE;
use crate::corpus::Pick;
use crate::interrupt;
use crate::outcome::{Outcome, Status};
use crate::report::escape;
use crate::report::output::note;
use crate::report::table::{Cell, Format, Table};
use crate::spirv::{Module, unstructured};
use crate::subject::{self, Subject};
use crate::sweep::Choice;

/// Judge a few modules at once, without a sweep or a store
///
/// The exit code suits `git bisect run`. It is 0 if every function passes, 1 if any does not, 2 on an
/// error, 3 if a file could not be read, and 125 if a structurizer cannot be run.
#[derive(clap::Args)]
pub(super) struct Args {
    /// Files, folders such as the one that `triage` wrote, or the first hex digits of a stored module's digest
    #[arg(required = true, value_name = "TARGET")]
    targets: Vec<PathBuf>,
    /// The structurizer to run, which `spvsweep structurizers` lists. Repeat -s to see several side by side
    #[arg(short, long, required = true, value_name = "[LABEL=]STRUCTURIZER")]
    structurizer: Vec<String>,
    /// Exit 2, and not 125, if a structurizer is mistyped, or its program or script does not exist
    #[arg(long)]
    must_exist: bool,
    #[command(flatten)]
    jobs: Jobs,
    /// How to print the outcomes
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    supervision: Supervision,
}

/// A function's id, or `None` for a module as a whole, with its outcome.
type Row = (Option<u32>, Outcome);

pub(super) fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    args.jobs.apply()?;
    let (catalog, named) =
        (globals.catalog(), sweep::choices(&args.structurizer, &args.supervision, globals)?);
    args.supervision.warn_if_ignored(&named);
    named.iter().try_for_each(|it| catalog.check(&it.spec))?;
    let target::All { modules, losses } = target::all(&args.targets, globals)?;
    interrupt::catch_signals().context("cannot catch Ctrl-C")?;

    let judge = |choice: &Choice| {
        let subject = args.supervision.open(choice, None, &catalog)?;
        let rows = modules.par_iter().map(|module| rows(&*subject, &module.words, choice));
        let rows = rows.collect::<Result<Vec<_>, _>>();
        subject::warning(&*subject, &choice.label).into_iter().for_each(note);
        rows
    };
    let runs: Vec<Vec<Vec<Row>>> = match named.iter().map(judge).collect() {
        Ok(runs) => runs,
        Err(error @ subject::Error::Misnamed { .. }) if args.must_exist => return Err(error.into()),
        Err(
            error @ (subject::Error::Unusable { .. }
            | subject::Error::Misnamed { .. }
            | subject::Error::Run { .. }
            | subject::Error::Changed(_)),
        ) => {
            note(format_args!("error: {:#}", anyhow::Error::from(error)));
            return Ok(Exit::CannotRun);
        }
        Err(error) => return Err(error.into()),
    };
    losses.iter().for_each(|loss| note(format!("not checked: {}", escape::terminal(loss))));
    let outcomes = || runs.iter().flatten().flatten().map(|(_, outcome)| outcome);
    if outcomes().next().is_none() {
        note("no SPIR-V function was found");
        return Ok(Exit::NoVerdict);
    }
    let labels = Vec::from_iter(named.into_iter().map(|it| it.label));
    let table = if args.format.is_for_people() { side_by_side } else { one_by_one };
    table(&modules, &labels, &runs).print(args.format)?;
    warn_of_low_coverage(&modules, &labels, &runs);
    if outcomes().any(|outcome| !outcome.status.passes()) {
        return Ok(Exit::Regression);
    }
    Ok(if losses.is_empty() { Exit::Done } else { Exit::NoVerdict })
}

fn rows(subject: &dyn Subject, words: &[u32], choice: &Choice) -> Result<Vec<Row>, subject::Error> {
    match Module::parse(&unstructured::strip_if(choice.unstructured, words)) {
        Ok(module) if choice.whole_modules => {
            Ok(vec![(None, subject::examine_whole(subject, &module)?.0)])
        }
        Ok(module) => subject::judge_module(subject, &module),
        Err(invalid) => Ok(vec![(None, invalid.outcome())]),
    }
}

fn warn_of_low_coverage(modules: &[Pick], labels: &[String], runs: &[Vec<Vec<Row>>]) {
    for (label, run) in labels.iter().zip(runs) {
        for (module, rows) in modules.iter().zip(run) {
            for (function, outcome) in rows {
                if let Some(share) = outcome.coverage
                    && outcome.status == Status::Ok
                    && share < LOW_COVERAGE
                {
                    let function = function.map(|id| format!("%{id} of ")).unwrap_or_default();
                    note(format!(
                        "{label}: low coverage for {function}{}: `ok`, but checked on \
                         {:.0}% of its edges",
                        escape::terminal(&module.place),
                        100.0 * share
                    ));
                }
            }
        }
    }
}

/// A column for each structurizer. A lone one has room for its reasons.
fn side_by_side(modules: &[Pick], labels: &[String], runs: &[Vec<Vec<Row>>]) -> Table {
    let why = (labels.len() == 1).then_some("detail");
    let mut table = Table::new(
        ["target", "function"].into_iter().chain(labels.iter().map(String::as_str)).chain(why),
    );
    for (at, module) in modules.iter().enumerate() {
        // One structurizer may have a row for each function, and another one for the module.
        let (mut functions, mut seen) = (Vec::new(), HashSet::new());
        functions.extend(
            runs.iter().flat_map(|run| &run[at]).map(|row| row.0).filter(|&it| seen.insert(it)),
        );
        let columns = Vec::from_iter(
            runs.iter()
                .map(|run| HashMap::<_, _>::from_iter(run[at].iter().map(|(id, it)| (*id, it)))),
        );
        for function in functions {
            let outcomes =
                columns.iter().map(|column| column.get(&function).map(|it| it.heading()).into());
            let first = columns[0].get(&function);
            let detail =
                why.map(|_| first.and_then(|it| it.detail().or(it.note.as_deref())).into());
            table.push(
                [module.place.as_str().into(), function.into()]
                    .into_iter()
                    .chain(outcomes)
                    .chain(detail),
            );
        }
    }
    table
}

fn one_by_one(modules: &[Pick], labels: &[String], runs: &[Vec<Vec<Row>>]) -> Table {
    let mut table = Table::new([
        "target",
        "module",
        "function",
        "run",
        "status",
        "category",
        "detail",
        "signature",
        "note",
        "coverage",
    ]);
    for (label, run) in labels.iter().zip(runs) {
        for (module, rows) in modules.iter().zip(run) {
            for (function, outcome) in rows {
                table.push([
                    module.place.as_str().into(),
                    Cell::text(module.digest),
                    (*function).into(),
                    Cell::text(label),
                    Cell::text(outcome.status),
                    outcome.category().map(ToString::to_string).into(),
                    outcome.detail().into(),
                    outcome.failure.as_ref().map(|failure| failure.signature()).into(),
                    outcome.note.as_deref().into(),
                    outcome.coverage.into(),
                ]);
            }
        }
    }
    table
}
