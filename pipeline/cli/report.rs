//! `spvsweep report`.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::ensure;

use super::sides::{Pairing, Runs, Sides};
use super::{Exit, Globals, save};
use crate::case::Case;
use crate::compare::gate::{Judge, Standing};
use crate::compare::{Sequence, Side, compare};
use crate::interrupt;
use crate::outcome::Outcome;
use crate::replay::{StoredRun, Trust};
use crate::report::commands::{Folder, Setting};
use crate::report::output;
use crate::report::page::{self, Options, Sample};
use crate::store::Store;
use crate::subject::{Catalog, Subject, Trip};

/// Write one self-contained HTML page about a pair of runs, or about one
///
/// It exits 0 whatever its verdict: `gate` is the command for scripts. To draw what came back from
/// an external tool, it runs that tool again on a few skeletons or modules.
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
    /// Which external tools may be run again, to draw their output
    #[arg(long, value_enum, default_value_t = Tools::Known)]
    tools: Tools,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Tools {
    /// Run no tool, and draw only its input
    None,
    /// The programs that presets name, and the structurizers of spvsweep.toml
    Known,
    /// Also any other program or command that the store names
    All,
}

pub(super) fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let names = args.base.iter().chain(&args.candidate);
    args.pairing.inputs(names, globals).refuse_as_output(&args.output)?;
    let config = globals.config_file();
    let own = Vec::from_iter(globals.settings.structurizers.iter().map(|it| it.spec.as_str()));
    let trust = match args.tools {
        Tools::None => Trust::None,
        Tools::Known => Trust::Known(&own),
        Tools::All => Trust::All,
    };
    let reruns = Reruns { catalog: globals.catalog(), trust, tools: RefCell::default() };
    let answer = |run: &_, case: &_| reruns.answer(run, case);
    let setting = Setting { folder: Folder::Any, config: config.as_deref() };
    let options = Options { with_code: !args.no_code, setting, answer: &answer };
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
    let (mut judge, mut sample) =
        (Judge::new(policy, Standing::all(sides.candidate())?), Sample::default());
    let comparison = compare(sides.both(), pairing.matching, Sequence::Any, |pair| {
        judge.see(pair);
        sample.see_pair(pair);
        anyhow::Ok(())
    })?;
    let comparison = sides.try_skeletons(comparison)?;
    let verdict = judge.verdict(&comparison);
    Ok(page::pair(sides.pair(options.setting), &comparison, &verdict, sample, options)?)
}

fn single(name: Option<String>, options: Options, globals: &Globals) -> anyhow::Result<String> {
    let stored = StoredRun::of(Store::open_read_only(&globals.db)?, name.as_deref())?;
    let side = Side::from(stored);
    let mut sample = Sample::default();
    let totals = side.survey(|entry| sample.see_entry(entry))?;
    Ok(page::single(side.stored().expect("made from a run above"), &totals, sample, options)?)
}

/// A tool, or why it cannot be run.
type Opened = Result<Box<dyn Subject>, String>;

/// Runs the tools of the page's runs again. Each is opened when it is first needed, which takes a
/// moment.
struct Reruns<'a> {
    catalog: Catalog,
    trust: Trust<'a>,
    /// By the `uid` of the run.
    tools: RefCell<HashMap<String, Opened>>,
}

impl Reruns<'_> {
    fn answer(&self, stored: &StoredRun, case: &Case) -> Result<(Outcome, Vec<Trip>), String> {
        let mut tools = self.tools.borrow_mut();
        let tool = tools.entry(stored.run.uid.clone()).or_insert_with(|| self.open(stored));
        let tool = tool.as_ref().map_err(String::clone)?;
        tool.examine_case(case).map_err(|error| error.to_string())
    }

    fn open(&self, stored: &StoredRun) -> Opened {
        interrupt::catch_signals().map_err(|error| error.to_string())?;
        let tool = stored.reopen(&self.catalog, self.trust);
        let tool = tool.map_err(|error| format!("{:#}", anyhow::Error::from(error)));
        let spec = &stored.run.structurizer;
        match (&tool, self.trust) {
            (Ok(_), _) => output::note(format!("running `{spec}` again, to draw what comes back")),
            (Err(_), Trust::None) => {}
            (Err(why), _) => output::note(format!("not drawing what comes back: {why}")),
        }
        tool
    }
}
