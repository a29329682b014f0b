//! `spvsweep report`.

use std::path::PathBuf;

use anyhow::ensure;

use super::sides::{Pairing, Runs, Sides};
use super::{Exit, Globals, save};
use crate::compare::gate::Judge;
use crate::compare::{Sequence, Side, StoredRun, compare};
use crate::report::output;
use crate::report::page::{self, Listing};
use crate::store::Store;

/// Write one self-contained HTML page about a pair of runs, or about one
///
/// It exits 0 whatever its verdict: `gate` is the command for scripts.
#[derive(clap::Args)]
pub(super) struct Args {
    /// A run's id or label, or with CANDIDATE also a baseline file [default: the latest run]
    base: Option<String>,
    /// The run to judge against BASE
    candidate: Option<String>,
    #[command(flatten)]
    pairing: Pairing,
    /// Where to write the page
    #[arg(short, long, value_name = "FILE", default_value = "spvsweep.html")]
    output: PathBuf,
}

pub(super) fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let names = args.base.iter().chain(&args.candidate);
    args.pairing.inputs(names, globals).refuse_as_output(&args.output)?;
    let page = match (args.base, args.candidate) {
        (Some(base), Some(candidate)) => pair(&Runs { base, candidate }, &args.pairing, globals)?,
        (run, _) => {
            ensure!(args.pairing.base_db.is_none(), "--base-db needs a base and a candidate");
            single(run, globals)?
        }
    };
    save(&args.output, |out| out.write_all(page.as_bytes()))?;
    if args.output.is_file() {
        output::note(format_args!("wrote {}", args.output.display()));
    }
    Ok(Exit::Done)
}

fn pair(runs: &Runs, pairing: &Pairing, globals: &Globals) -> anyhow::Result<String> {
    let policy = &globals.settings.policy;
    let mut sides = Sides::open(runs, pairing, globals)?;
    sides.require_two_runs()?;
    let (mut judge, mut listing) = (Judge::new(policy), Listing::default());
    let comparison = compare(sides.both(), pairing.matching, Sequence::Any, |pair| {
        judge.see(pair);
        listing.see_pair(pair);
        anyhow::Ok(())
    })?;
    let candidate = sides.candidate.stored().expect("only the base can be a baseline");
    let verdict = judge.verdict(&comparison);
    Ok(page::pair((sides.base.stored(), candidate), &comparison, &verdict, &listing)?)
}

fn single(name: Option<String>, globals: &Globals) -> anyhow::Result<String> {
    let store = Store::open_read_only(&globals.db)?;
    let run = store.run_or_latest(name.as_deref())?;
    let side = Side::Run(StoredRun { store, run }.into());
    let mut listing = Listing::default();
    let totals = side.survey(|entry| listing.see_entry(entry))?;
    Ok(page::single(side.stored().expect("made from a run above"), &totals, &listing)?)
}
