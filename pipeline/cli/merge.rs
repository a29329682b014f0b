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
    let (mut sources, mut errors) = (Vec::new(), Vec::new());
    for path in &args.stores {
        Store::open_unchanged(path).map_or_else(|it| errors.push(it), |it| sources.push(it));
    }
    let are_absent = errors.iter().all(|error| matches!(error, store::Error::Missing(_)));
    let merged = (are_absent && !sources.is_empty()).then(|| merge(&sources, globals));
    let exit = match merged.transpose().map_err(|error| errors.push(error)) {
        Ok(Some((store, merged))) => Some(conclude(&store, &merged, args.format)?),
        _ => None,
    };
    errors.iter().for_each(|error| note(format!("error: {error}")));
    if exit.is_none() {
        mark_unmerged(&sources, globals)?;
    }
    Ok(exit.filter(|_| errors.is_empty()).unwrap_or(Exit::Error))
}

fn merge(sources: &[Store], globals: &Globals) -> Result<(Store, Vec<Merged>), store::Error> {
    Store::check_mergeable(sources)?;
    let store = Store::open_for_writing(&globals.db)?;
    let merged = store.merge(sources)?;
    Ok((store, merged))
}

/// Keeps a gate from judging the runs that these stores were to replace.
fn mark_unmerged(sources: &[Store], globals: &Globals) -> Result<(), store::Error> {
    let store = (!sources.is_empty()).then(|| Store::open_existing(&globals.db).ok());
    let Some(store) = store.flatten() else { return Ok(()) };
    for id in store.mark_unmerged(sources)? {
        let label = store.run(&id.to_string())?.label;
        note(format!(
            "run {id} ({label}) is left unfinished, so that the gate does not judge an older run in its place"
        ));
    }
    Ok(())
}

fn conclude(store: &Store, merged: &[Merged], format: Format) -> anyhow::Result<Exit> {
    let all = store.runs()?;
    let mut runs = all.clone();
    runs.retain(|run| merged.iter().any(|merged| merged.runs.contains(&run.id)));
    super::runs::table(store, &runs, format)?.print(format)?;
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
    let latest =
        |run: &Run| all.iter().rfind(|it| it.label == run.label).map_or(run.id, |it| it.id);
    let is_latest = |run: &Run| latest(run) == run.id;
    for run in runs.iter().filter(|run| runs.iter().all(|it| it.id != latest(run))) {
        let (id, label, latest) = (run.id, &run.label, latest(run));
        note(format!("run {id} was swept before run {latest}, which `{label}` still names"));
    }
    let mut exit = Exit::Done;
    for run in runs.iter().filter(|run| !run.is_finished() && is_latest(run)) {
        let of_run = merged.iter().filter(|merged| merged.runs.contains(&run.id));
        let why = of_run.max_by_key(|merged| merged.missing.len()).map(lacking);
        note(format!("run {} ({}) is unfinished: {}", run.id, run.label, why.unwrap_or_default()));
        exit = Exit::NoVerdict;
    }
    for run in runs.iter().filter(|run| run.is_finished() && is_latest(run)) {
        if store.totals(run)?.all.functions == 0 {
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
