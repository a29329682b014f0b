//! `spvsweep gate`.

use std::path::PathBuf;

use super::sides::{Pairing, Runs, Sides};
use super::{Exit, Globals, save};
use crate::compare::gate::{Judge, Ruling, Standing};
use crate::compare::{Sequence, changes};
use crate::report::commands::{Folder, Setting};
use crate::report::table::Format;
use crate::report::verdict::NextSteps;
use crate::report::{junit, output, verdict};

/// Decide whether a candidate run may be released, by comparing it with a base run
///
/// The waivers and limits in spvsweep.toml apply. Exits 0 if the candidate passes. Exits 1 if a function
/// regressed, if a new function crashes, hangs, is flaky or is wrong, or if a limit is broken. Exits 2
/// on an error. Exits 3 if there is no verdict, as when the candidate lacks functions that the base
/// has; the output then says what to do.
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    runs: Runs,
    #[command(flatten)]
    pairing: Pairing,
    /// Also write the verdict as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// How to print the verdict
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

/// If an error follows, CI must not publish the last verdict as this one.
pub(super) fn clear_junit(args: &Args, globals: &Globals) -> anyhow::Result<()> {
    let Some(file) = args.junit.as_deref().filter(|file| file.is_file()) else { return Ok(()) };
    args.pairing.inputs([&args.runs.base, &args.runs.candidate], globals).refuse_as_output(file)?;
    save(file, |_| Ok(()))
}

pub(super) fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    clear_junit(&args, globals)?;
    let mut sides = Sides::open(&args.runs, &args.pairing, globals)?;
    sides.require_two_runs()?;
    let mut judge = Judge::new(&globals.settings.policy, Standing::all(sides.candidate())?);
    let comparison = changes(sides.both(), args.pairing.matching, Sequence::Any, |pair| {
        judge.see(pair);
        anyhow::Ok(())
    })?;
    let comparison = sides.try_skeletons(comparison)?;
    let verdict = judge.verdict(&comparison);
    let config = globals.config_file();
    let runs = sides.pair(Setting { folder: Folder::Current, config: config.as_deref() });
    let steps = NextSteps::new(runs, &comparison, &verdict)?;
    output::print(|out| verdict::write(out, args.format, &comparison, &verdict, &steps))?;
    if let Some(file) = &args.junit {
        save(file, |out| junit::write(out, &comparison, &verdict))?;
    }
    Ok(match verdict.ruling() {
        Ruling::Pass => Exit::Done,
        Ruling::NoVerdict => Exit::NoVerdict,
        Ruling::Fail => Exit::Regression,
    })
}
