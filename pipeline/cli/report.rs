//! `spvsweep report`.

use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};

use super::reopen::reopen;
use super::sides::{Pairing, Runs, Sides};
use super::{Exit, Globals, save};
use crate::backend::COMMAND_PREFIX;
use crate::compare::gate::Judge;
use crate::compare::{Sequence, Side, StoredRun, compare};
use crate::interrupt;
use crate::report::output;
use crate::report::page::{self, Base, Options, Sample};
use crate::store::Store;
use crate::subject::Subject;

/// Write one self-contained HTML page about a pair of runs, or about one
///
/// It exits 0 whatever its verdict: `gate` is the command for scripts. To draw what came back from
/// an external tool, it runs that tool again on a few skeletons.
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
    /// Leave out all shader code, for sharing: pictures, and messages that may quote it
    #[arg(long)]
    no_code: bool,
    /// Which external tools may be run again
    #[arg(long, value_enum, default_value_t = Tools::Known)]
    tools: Tools,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Tools {
    /// Draw only what was sent
    None,
    /// Presets, and the structurizers of spvsweep.toml
    Known,
    /// Also any `cmd:` that the store names
    All,
}

pub(super) fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let names = args.base.iter().chain(&args.candidate);
    args.pairing.inputs(names, globals).refuse_as_output(&args.output)?;
    let config = globals.config_file();
    let reopen = |run: &_| tool_of(run, args.tools, globals).map_err(|error| format!("{error:#}"));
    let options = Options { with_code: !args.no_code, config: config.as_deref(), reopen: &reopen };
    let page = match (args.base, args.candidate) {
        (Some(base), Some(candidate)) => {
            pair(&Runs { base, candidate }, &args.pairing, options, globals)?
        }
        (run, _) => {
            ensure!(args.pairing.base_db.is_none(), "--base-db needs a base and a candidate");
            single(run, options, globals)?
        }
    };
    ensure!(!interrupt::requested(), "interrupted, so no page was written");
    save(&args.output, |out| out.write_all(page.as_bytes()))?;
    if args.output.is_file() {
        output::note(format_args!("wrote {}", args.output.display()));
    }
    Ok(Exit::Done)
}

fn pair(
    runs: &Runs,
    pairing: &Pairing,
    options: Options,
    globals: &Globals,
) -> anyhow::Result<String> {
    let policy = &globals.settings.policy;
    let mut sides = Sides::open(runs, pairing, globals)?;
    sides.require_two_runs()?;
    let (mut judge, mut sample) = (Judge::new(policy), Sample::default());
    let comparison = compare(sides.both(), pairing.matching, Sequence::Any, |pair| {
        judge.see(pair);
        sample.see_pair(pair);
        anyhow::Ok(())
    })?;
    let candidate = sides.candidate.stored().expect("only the base can be a baseline");
    let verdict = judge.verdict(&comparison);
    let base = sides.base.stored().map_or(Base::Baseline(Path::new(&runs.base)), Base::Run);
    Ok(page::pair((base, candidate), &comparison, &verdict, sample, options)?)
}

fn single(name: Option<String>, options: Options, globals: &Globals) -> anyhow::Result<String> {
    let store = Store::open_read_only(&globals.db)?;
    let run = store.run_or_latest(name.as_deref())?;
    let side = Side::Run(StoredRun { store, run }.into());
    let mut sample = Sample::default();
    let totals = side.survey(|entry| sample.see_entry(entry))?;
    Ok(page::single(side.stored().expect("made from a run above"), &totals, sample, options)?)
}

/// A store may come from anyone, and so may the commands in it.
fn tool_of(
    StoredRun { store, run }: &StoredRun,
    tools: Tools,
    globals: &Globals,
) -> anyhow::Result<Box<dyn Subject>> {
    let spec = &run.structurizer;
    let is_users_own = globals.settings.structurizers.iter().any(|(_, own)| own == spec);
    match tools {
        Tools::None => bail!("the page was written with `--tools none`"),
        Tools::Known if spec.starts_with(COMMAND_PREFIX) && !is_users_own => {
            output::note(format_args!("not running `{spec}`: `--tools all` draws what comes back"));
            bail!("a command from the store is only run with `--tools all`")
        }
        Tools::Known | Tools::All => {}
    }
    interrupt::catch_signals()?;
    output::note(format_args!("running `{spec}` again, to draw what comes back"));
    reopen(store, run, globals)
}
