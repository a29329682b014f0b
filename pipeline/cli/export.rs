//! `spvsweep export`.

use std::path::PathBuf;

use anyhow::ensure;

use super::skeleton_folder::SkeletonFolder;
use super::{Exit, Globals};
use crate::plural::counted;
use crate::replay::StoredRun;
use crate::report::output::note;
use crate::store::Store;

/// Write a run's skeletons to a folder, to share the control flow of a private dump
///
/// A skeleton is a small shader with one function's control flow. It has none of the original's names,
/// paths, constants or arithmetic.
#[derive(clap::Args)]
pub(super) struct Args {
    /// A run's id or label [default: the latest]
    run: Option<String>,
    /// The folder to write to. Each skeleton becomes DIGEST.spv
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
}

pub(super) fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let stored = StoredRun::of(Store::open_existing(&globals.db)?, args.run.as_deref())?;
    let StoredRun { store, run } = &stored;
    let name = format!("run {} (`{}`)", run.id, run.label);
    if !run.is_finished() {
        note(format!("{name} is unfinished: finish its sweep first"));
        return Ok(Exit::NoVerdict);
    }
    ensure!(!run.whole_modules, "{name} has no skeletons: sweep again without --whole-modules");
    stored.attach_skeletons()?;

    let mut folder = SkeletonFolder::create(&args.output)?;
    for digest in store.skeletons_of(run.id)? {
        folder.add(digest, store.skeleton(digest)?.words())?;
    }
    let lost = store.count_without_skeleton(run.id)?;
    if lost > 0 {
        note(format!(
            "no skeleton for {}: the tool was given none, or the function is no longer where it was swept",
            counted(lost, "valid function")
        ));
    }
    folder.finish()
}
