//! `spvsweep merge`.

use std::path::PathBuf;

use super::{Exit, Globals};
use crate::report::output::note;
use crate::report::table::Format;
use crate::store::{Merged, Run, Store};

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
    let sources = args.stores.iter().map(|path| Store::open_read_only(path));
    let sources: Vec<Store> = sources.collect::<Result<_, _>>()?;
    Store::check_mergeable(&sources)?;
    let store = Store::open_for_writing(&globals.db)?;
    let merged = store.merge(&sources)?;

    let mut runs = store.runs()?;
    runs.retain(|run| merged.iter().any(|merged| merged.runs.contains(&run.id)));
    super::runs::table(&store, &runs, args.format)?.print(args.format)?;
    if runs.is_empty() {
        note("the stores hold no runs");
        return Ok(Exit::NoVerdict);
    }
    if merged.iter().all(|merged| !merged.changed) {
        note("nothing new: all of it was merged before");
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
