//! `spvsweep gate`.

use std::path::PathBuf;

use super::sides::{Pairing, Runs, Sides};
use super::{Exit, Globals, save};
use crate::compare::gate::{Judge, Ruling, Standing};
use crate::compare::{Sequence, changes};
use crate::report::table::Format;
use crate::report::{junit, output, verdict};

/// Judge a candidate against a base, by the policy in spvsweep.toml
///
/// Exits 0 if it passes, 1 on a regression or a broken limit, 2 on an error, and 3 if no verdict is
/// possible: a run is empty or unfinished, or the candidate lacks functions that the base has.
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
    let verdict = judge.verdict(&comparison);
    output::print(|out| verdict::write(out, args.format, &comparison, &verdict))?;
    if let Some(file) = &args.junit {
        save(file, |out| junit::write(out, &comparison, &verdict))?;
    }
    Ok(match verdict.ruling() {
        Ruling::Pass => Exit::Done,
        Ruling::NoVerdict => Exit::NoVerdict,
        Ruling::Fail => Exit::Regression,
    })
}
