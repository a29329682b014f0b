//! `spvsweep merge`.

use std::path::PathBuf;

use super::{Exit, Globals};
use crate::report::output::note;
use crate::report::table::Format;
use crate::store::{self, Merged, Run, Store};

/// Join shards, or other people's runs, into the store
#[derive(clap::Args)]
pub(super) struct Args {
    /// The stores to take runs from. They are not changed
    #[arg(required = true, value_name = "STORE")]
    stores: Vec<PathBuf>,
    /// How to print the merged runs
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub(super) fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    super::sweep::survive_file_size_limit()?;
    // A job that never started leaves no store. The other shards still make their unfinished run, or
    // a gate would judge an older one.
    let opened = args.stores.iter().map(|path| Store::open_unchanged(path));
    let (absent, present): (Vec<_>, Vec<_>) =
        opened.partition(|it| matches!(it, Err(store::Error::Missing(_))));
    let sources: Vec<Store> = present.into_iter().collect::<Result<_, _>>()?;
    let exit =
        if sources.is_empty() { Exit::Error } else { merge(&sources, args.format, globals)? };
    absent
        .iter()
        .filter_map(|it| it.as_ref().err())
        .for_each(|error| note(format!("error: {error}")));
    Ok(if absent.is_empty() { exit } else { Exit::Error })
}

fn merge(sources: &[Store], format: Format, globals: &Globals) -> anyhow::Result<Exit> {
    Store::check_mergeable(sources)?;
    let store = Store::open_for_writing(&globals.db)?;
    let merged = store.merge(sources)?;

    let mut runs = store.runs()?;
    runs.retain(|run| merged.iter().any(|merged| merged.runs.contains(&run.id)));
    super::runs::table(&store, &runs, format)?.print(format)?;
    if runs.is_empty() {
        note("the stores hold no runs");
        return Ok(Exit::NoVerdict);
    }
    if merged.iter().all(|merged| !merged.changed) {
        note("nothing new: all of it was merged before");
    }

    for shard in merged.iter().flat_map(|merged| &merged.stale) {
        note(format!("shard {shard} is left out: it belongs to an earlier run, so sweep it again"));
    }

    // An unfinished run that a later one has replaced is only history.
    let is_latest = |run: &Run| runs.iter().all(|it| it.label != run.label || it.id <= run.id);
    let mut exit = Exit::Done;
    for run in runs.iter().filter(|run| !run.is_finished() && is_latest(run)) {
        let of_run = merged.iter().filter(|merged| merged.runs.contains(&run.id));
        let why = of_run.max_by_key(|merged| merged.missing.len()).map(lacking);
        note(format!("run {} ({}) is unfinished: {}", run.id, run.label, why.unwrap_or_default()));
        exit = Exit::NoVerdict;
    }
    for run in runs.iter().filter(|run| run.is_finished() && is_latest(run)) {
        if store.totals(run)?.functions == 0 {
            note(format!("run {} ({}) is empty", run.id, run.label));
            exit = Exit::NoVerdict;
        }
    }
    Ok(exit)
}

fn lacking(Merged { missing, missing_count, .. }: &Merged) -> String {
    if missing.is_empty() {
        return "merge it again when it has finished in its own store".to_owned();
    }
    let mut shards: Vec<String> = missing.iter().map(ToString::to_string).collect();
    if *missing_count > missing.len() {
        shards.push(format!("and {} more", missing_count - missing.len()));
    }
    format!("missing or unfinished shards: {}", shards.join(", "))
}
