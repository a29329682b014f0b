//! `spvsweep sweep`.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};

use super::{Exit, Globals};
use crate::external::Options;
use crate::outcome::Status;
use crate::report::output::note;
use crate::report::table::{Cell, Format, Table};
use crate::store::{Run, Shard, Store, Totals};
use crate::structurize::Version;
use crate::sweep::{Error, Subject, Sweep, Tools};
use crate::{corpus, interrupt};

const TOP_CATEGORIES: usize = 3;
const LONGEST_TIMEOUT: Duration = Duration::from_secs(7 * 24 * 60 * 60);
const TOOLS: &str = "External tools";

/// Run structurizers over shader dumps, and store each function's outcome
#[derive(clap::Args)]
pub(super) struct Args {
    /// Folders, archives, captures or single modules
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Makes one run. Repeat it for more; `all` is every built-in. See `spvsweep structurizers`
    #[arg(short, long, value_name = "[LABEL=]STRUCTURIZER", default_value = "scoped")]
    structurizer: Vec<String>,
    /// Worker threads, and so tools running at once [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    jobs: Option<u16>,
    /// Also look for modules embedded in executables, libraries and packs
    #[arg(long)]
    carve: bool,
    /// Take only share I of N, counted from 1. `spvsweep merge` joins the shares
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// How to print the runs
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// Give tools the original modules instead of a skeleton of each function
    #[arg(long, help_heading = TOOLS)]
    whole_modules: bool,
    #[command(flatten)]
    supervision: Supervision,
    /// Continue the unfinished run of the same command, if the tool's program is the same.
    /// Built-in versions continue without it
    #[arg(long, help_heading = TOOLS)]
    resume: bool,
}

// The limits on an external tool. A doc comment here would replace the command's own in --help.
#[derive(clap::Args)]
pub(super) struct Supervision {
    /// The time that each process gets
    #[arg(long, help_heading = TOOLS, value_name = "SECONDS", value_parser = seconds,
          default_value_t = Options::default().timeout.as_secs_f64())]
    timeout: f64,
    /// The memory that each process gets. 0 is no cap, as sanitizer builds need
    #[arg(long, help_heading = TOOLS, value_name = "MIB",
          default_value_t = Options::default().memory.map_or(0, |bytes| (bytes >> 20) as u32))]
    memory: u32,
    /// Run each input this often. Differing outcomes are `flaky`
    #[arg(long, help_heading = TOOLS, value_name = "N", default_value_t = Options::default().repeat,
          value_parser = clap::value_parser!(u32).range(1..))]
    repeat: u32,
}

impl Supervision {
    pub(super) fn options(&self) -> Options {
        Options {
            timeout: Duration::from_secs_f64(self.timeout),
            memory: (self.memory > 0).then_some(u64::from(self.memory) << 20),
            repeat: self.repeat,
        }
    }
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    let in_range = |seconds: &f64| (0.001..=LONGEST_TIMEOUT.as_secs_f64()).contains(seconds);
    text.parse().ok().filter(in_range).ok_or("expected a number of seconds, from 0.001 to a week")
}

pub(super) fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let mut subjects = Vec::new();
    for argument in &args.structurizer {
        subjects.extend(parse_subjects(argument)?);
    }
    let external = subjects.iter().any(|(_, subject)| matches!(subject, Subject::External(_)));
    if args.whole_modules && !external {
        note("warning: --whole-modules is for external tools; built-in versions ignore it");
    }
    let options = args.supervision.options();
    let sweep = Sweep::new(args.paths)
        .jobs(args.jobs.unwrap_or(0).into())
        .carve(args.carve)
        .shard(args.shard)
        .resume(args.resume)
        .progress(true)
        .tools(Tools { config: globals.config_file(), options, whole_modules: args.whole_modules })
        .notify(|message| note(message));
    let sweep = subjects.into_iter().fold(sweep, |sweep, (label, it)| sweep.subject(label, it));

    interrupt::catch_signals().context("cannot catch Ctrl-C")?;
    survive_file_size_limit()?;
    match sweep.execute(&globals.db) {
        Ok((store, runs)) => conclude(&store, &runs, args.format),
        // A wait for the store ends as an error of SQLite's.
        Err(error) if matches!(error, Error::Interrupted) || interrupt::requested() => {
            let flag = if external && !args.resume { " with --resume" } else { "" };
            note(format!("interrupted: to resume, run the same command again{flag}"));
            Ok(Exit::NoVerdict)
        }
        Err(error) => Err(error.into()),
    }
}

/// Makes a write past `ulimit -f` an error to report, as on a full disk, and not sudden death.
pub(super) fn survive_file_size_limit() -> anyhow::Result<()> {
    let caught = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
    caught.map(drop).context("cannot catch SIGXFSZ")
}

/// The runs that one `-s` asks for, with their labels.
fn parse_subjects(argument: &str) -> anyhow::Result<Vec<(String, Subject<'static>)>> {
    // A command or a program's path may hold `=` too, but only after a `:`.
    let labelled = argument.split_once('=').filter(|(label, _)| !label.contains(':'));
    let (label, name) = labelled.unwrap_or((argument, argument));
    if name == "all" {
        ensure!(labelled.is_none(), "`all` is several runs, so it cannot take the label `{label}`");
        let each = Version::ALL.iter().map(|&version| Subject::BuiltIn(version));
        return Ok(each.map(|subject| (subject.name().to_owned(), subject)).collect());
    }
    let subject = name.parse().map_or_else(|_| Subject::External(name.into()), Subject::BuiltIn);
    Ok(vec![(label.to_owned(), subject)])
}

/// Prints the runs side by side, and an account of the inputs.
fn conclude(store: &Store, runs: &[Run], format: Format) -> anyhow::Result<Exit> {
    let Run { sweep, shard, .. } = runs[0];
    let totals: Vec<Totals> = runs.iter().map(|run| store.totals(run)).collect::<Result<_, _>>()?;
    let (copies, modules) = store.copy_counts(sweep)?;
    let share = shard.map(|shard| format!(" in shard {shard}")).unwrap_or_default();
    let plural = |count, one, many| format!("{count} {}", if count == 1 { one } else { many });
    let (copies, modules) =
        (plural(copies, "copy", "copies"), plural(modules, "module", "modules"));
    note(format!("found {copies} of {modules}{share}"));
    corpus::skip_summary(store.skip_counts(sweep)?).into_iter().for_each(note);
    summary(runs, &totals, format).print(format)?;

    // A shard may be empty by chance, while the others are not.
    let found = totals.iter().any(|totals| totals.functions > 0)
        || shard.is_some() && store.found_modules(sweep)?;
    if !found {
        note("no SPIR-V function was found; `spvsweep query skipped` says what was looked at");
    }
    Ok(if found { Exit::Done } else { Exit::NoVerdict })
}

/// A line for each run.
fn summary(runs: &[Run], totals: &[Totals], format: Format) -> Table {
    // Programs get the views' column names, and people get a table that fits a terminal.
    let figures = match format {
        Format::Table | Format::Markdown => ["splits", "superfluous", "empty", "escaping"],
        Format::Json | Format::Csv => {
            ["block_splits", "superfluous_branches", "empty_splits", "escaping_values"]
        }
    };
    let columns = ["run_id", "run", "functions", "passed"].into_iter().chain(figures);
    let mut table = Table::new(columns.chain(["top_failures"]));
    for (run, totals) in runs.iter().zip(totals) {
        let counts = [totals.functions, totals.passed].map(Cell::from);
        let cells = [run.id.0.into(), Cell::text(&run.label)].into_iter().chain(counts);
        let cells = cells.chain(totals.figures.map(Cell::from));
        table.push(cells.chain([top_failures(totals).into()]));
    }
    table
}

/// The commonest categories. A crash or a wrong result is never left out for being rare.
fn top_failures(totals: &Totals) -> Option<String> {
    let failures = totals.kinds.iter().filter_map(|(status, category, count)| {
        let label = match (status, category.as_ref()?) {
            (Status::Failed, category) => format!("{count} {category}"),
            (status, category) if category.as_str() == status.to_string() => {
                format!("{count} {status}")
            }
            (status, category) => format!("{count} {category} ({status})"),
        };
        Some((*status, *count, label))
    });
    let (mut shown, mut statuses, mut others) = (Vec::new(), Vec::new(), 0);
    for (status, count, label) in failures {
        let grave = status.rank() > Status::Failed.rank() && !statuses.contains(&status);
        if shown.len() < TOP_CATEGORIES || grave {
            shown.push(label);
            statuses.push(status);
        } else {
            others += count;
        }
    }
    shown.extend((others > 0).then(|| format!("{others} other")));
    (!shown.is_empty()).then(|| shown.join(", "))
}
