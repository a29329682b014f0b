//! `spvsweep runs`.

use super::{Exit, Globals};
use crate::report::output::note;
use crate::report::table::{Cell, Format, Table};
use crate::store::{Run, Store};

/// How many of a run's inputs a table for people names. A shell pattern can give thousands.
const INPUTS_SHOWN: usize = 3;

/// List the runs in the store, remove some, or rename a label
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(subcommand)]
    change: Option<Change>,
    /// How to print the runs
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Change {
    /// Remove runs, and the stored data that no other run uses
    #[command(visible_alias = "rm")]
    Remove {
        /// A run's id, or a label for its latest run
        #[arg(required = true, value_name = "RUN")]
        runs: Vec<String>,
    },
    /// Give runs another label
    Rename {
        /// A run's id, or a label for all its runs
        run: String,
        /// The new label
        label: String,
    },
}

pub(super) fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    match args.change {
        None => {
            let store = Store::open_read_only(&globals.db)?;
            table(&store, &store.runs()?, args.format)?.print(args.format)?;
        }
        Some(Change::Remove { runs }) => {
            for run in Store::open_existing(&globals.db)?.remove_runs(&runs)? {
                note(format!("removed run {} ({})", run.id, run.label));
            }
        }
        Some(Change::Rename { run, label }) => {
            for run in Store::open_existing(&globals.db)?.rename(&run, &label)? {
                note(format!("renamed run {} from {} to {label}", run.id, run.label));
            }
        }
    }
    Ok(Exit::Done)
}

pub(super) fn table(store: &Store, runs: &[Run], format: Format) -> anyhow::Result<Table> {
    let mut table = Table::new([
        "run_id",
        "run",
        "state",
        "functions",
        "passed",
        "started_at",
        "structurizer",
        "tool_version",
        "shard",
        "inputs",
        "whole_modules",
        "ok",
        "accepted",
        "tool_build",
        "unstructured",
    ]);
    for run in runs {
        let count = store.totals(run)?.all;
        table.push([
            run.id.0.into(),
            Cell::text(&run.label),
            Cell::text(if run.is_finished() { "finished" } else { "unfinished" }),
            count.functions.into(),
            count.passed.into(),
            Cell::text(run.started_at),
            Cell::text(&run.structurizer),
            run.tool_version.clone().into(),
            run.shard.map(|shard| shard.to_string()).into(),
            inputs(&run.inputs, format).into(),
            u64::from(run.whole_modules).into(),
            count.ok().into(),
            count.accepted.into(),
            run.tool_build.clone().into(),
            u64::from(run.unstructured).into(),
        ]);
    }
    let table = table.moved_for_people(&["ok", "accepted"], "passed", format);
    Ok(table.moved_for_people(&["tool_build"], "tool_version", format))
}

fn inputs(paths: &[String], format: Format) -> String {
    match (format, paths.split_at_checked(INPUTS_SHOWN)) {
        (Format::Table | Format::Markdown, Some((shown, rest))) if rest.len() > 1 => {
            format!("{} and {} more", shown.join(" "), rest.len())
        }
        _ => paths.join(" "),
    }
}
