//! `spvsweep sweep`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, ensure};

use super::supervision::{Jobs, Supervision, TOOLS};
use super::{Exit, Globals};
use crate::check::LOW_COVERAGE;
use crate::figure::Figure;
use crate::outcome::{Category, Status};
use crate::plural::{counted, plural};
use crate::report::output::note;
use crate::report::table::{Cell, Format, Table};
use crate::store::{Run, Shard, Store, Totals};
use crate::structurize::Version;
use crate::subject::Origin;
use crate::sweep::{Choice, Error, Games, Sweep, Tools};
use crate::{corpus, interrupt};

const TOP_CATEGORIES: usize = 3;

/// Run structurizers over shader dumps, and store each function's outcome
///
/// Each structurizer makes one run in the store. An external tool gets a skeleton of each function,
/// which is a small shader with the function's control flow and none of its arithmetic.
///
/// Exits 0 when the runs are finished, whatever failures they hold. Exits 2 on an error, and 3 if no
/// function was found or the sweep was interrupted.
#[derive(clap::Args)]
pub(super) struct Args {
    /// Folders, archives, captures or single modules [default: `dumps` of spvsweep.toml]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The structurizer to run, which `spvsweep structurizers` lists. Repeat -s for more runs, or
    /// give `all` for every built-in version
    /// [default: the `structurizers` of spvsweep.toml, else scoped]
    #[arg(short, long, value_name = "[LABEL=]STRUCTURIZER")]
    structurizer: Vec<String>,
    #[command(flatten)]
    jobs: Jobs,
    /// Also look for modules embedded in executables, libraries and packs
    #[arg(long)]
    carve: bool,
    /// Count every module below PATH under the game NAME. Repeat the option for more games
    #[arg(long = "game", value_name = "NAME=PATH", value_parser = named_path)]
    games: Vec<(String, PathBuf)>,
    /// Name each game after its first N folders below the swept path, and not after the application in its captures. With 0, the swept path is one game
    #[arg(long, value_name = "N")]
    game_depth: Option<u8>,
    /// Split the modules into N shards, and sweep only shard I, counted from 1. `spvsweep merge` joins the shards
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// How to print the runs
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    supervision: Supervision,
    /// Give each process of the tool at most this many skeletons, if its preset can take several. With 1, each skeleton gets a process of its own
    #[arg(long, help_heading = TOOLS, value_name = "N")]
    batch: Option<NonZeroUsize>,
    /// Do not run the tool on a skeleton if an earlier run in the store has its outcome, from the same tool under the same limits
    #[arg(long, help_heading = TOOLS)]
    cache: bool,
    /// Continue an interrupted run of the same command, if the tool is unchanged. A run of a built-in
    /// version continues without this option
    #[arg(long, help_heading = TOOLS)]
    resume: bool,
}

pub(super) fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let settings = &globals.settings;
    let paths = if args.paths.is_empty() { &settings.dumps } else { &args.paths };
    ensure!(
        !paths.is_empty(),
        "there is nothing to sweep: give a PATH, or `dumps` in spvsweep.toml"
    );
    let subjects = subjects(&args, globals)?;
    let external = subjects.iter().any(|it| Origin::of_name(&it.spec) == Origin::Tool);
    let cache = args.cache;
    args.supervision.warn_if_ignored(&subjects);
    let options = args.supervision.options(args.batch);
    for (flag, given) in [("trips", options.trips > 1), ("cache", cache)] {
        if given && !external {
            note(format!("warning: --{flag} is for external tools; built-in versions ignore it"));
        }
    }
    let sweep = Sweep::new(paths)
        .games(games(&args, &settings.games))
        .jobs(args.jobs.count())
        .carve(args.carve)
        .shard(args.shard)
        .resume(args.resume)
        .progress(true)
        .tools(Tools { catalog: globals.catalog(), options, cache })
        .notify(|message| note(message));
    let sweep = subjects.into_iter().fold(sweep, Sweep::named);

    interrupt::catch_signals().context("cannot catch Ctrl-C")?;
    survive_file_size_limit()?;
    match sweep.execute(&globals.db) {
        Ok((store, runs)) => conclude(&store, &runs, cache, args.format),
        // A wait for the store ends as an error of SQLite's.
        Err(error) if matches!(error, Error::Interrupted) || interrupt::requested() => {
            let flag = if external && !args.resume { " with --resume" } else { "" };
            note(format!("interrupted: to resume, run the same command again{flag}"));
            Ok(Exit::NoVerdict)
        }
        Err(error) => Err(error.into()),
    }
}

/// For a sweep that cannot even read its configuration.
pub(super) fn abandon(args: &Args, globals: &Globals) {
    let named = subjects(args, globals).unwrap_or_default().into_iter();
    let sweep = named.fold(Sweep::new(&args.paths), Sweep::named);
    // The runs of a bare `sweep` are named in that file alone.
    if !(args.paths.is_empty() && args.structurizer.is_empty())
        && let Err(error) = sweep.abandon(&globals.db)
    {
        note(format_args!("warning: {error}"));
    }
}

fn subjects(args: &Args, globals: &Globals) -> anyhow::Result<Vec<Choice>> {
    let names = match (args.structurizer.as_slice(), globals.settings.structurizers.as_slice()) {
        ([], []) => vec![Version::default().to_string()],
        ([], named) => named.iter().map(|it| it.label.clone()).collect(),
        (typed, _) => typed.to_vec(),
    };
    choices(&names, &args.supervision, globals)
}

fn games(args: &Args, configured: &Games) -> Games {
    let named = [args.games.as_slice(), &configured.named].concat();
    for (game, path) in named.iter().filter(|(_, path)| !path.exists()) {
        note(format_args!(
            "warning: the path {} of the game `{game}` does not exist",
            path.display()
        ));
    }
    Games { depth: args.game_depth.or(configured.depth), named }
}

fn named_path(text: &str) -> Result<(String, PathBuf), &'static str> {
    let parts = text.split_once('=').filter(|(name, path)| !name.is_empty() && !path.is_empty());
    parts.map(|(name, path)| (name.to_owned(), path.into())).ok_or("expected NAME=PATH")
}

/// Makes a write past `ulimit -f` an error to report, as on a full disk, and not sudden death.
pub(super) fn survive_file_size_limit() -> anyhow::Result<()> {
    let caught = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
    caught.map(drop).context("cannot catch SIGXFSZ")
}

/// What the `-s` arguments ask for.
pub(super) fn choices(
    arguments: &[String],
    supervision: &Supervision,
    globals: &Globals,
) -> anyhow::Result<Vec<Choice>> {
    let each: anyhow::Result<Vec<_>> = arguments.iter().map(|it| parse_subjects(it)).collect();
    let resolve =
        |(label, name): (_, String)| Choice { label, ..supervision.choose(&name, globals) };
    Ok(each?.into_iter().flatten().map(resolve).collect())
}

fn parse_subjects(argument: &str) -> anyhow::Result<Vec<(String, String)>> {
    // A command or a program's path may hold `=` too, but only after a `:`.
    let labelled = argument.split_once('=').filter(|(label, _)| !label.contains(':'));
    let (label, name) = labelled.unwrap_or((argument, argument));
    if name == "all" {
        ensure!(labelled.is_none(), "`all` is several runs, so it cannot take the label `{label}`");
        return Ok(Version::ALL.iter().map(|it| (it.to_string(), it.to_string())).collect());
    }
    Ok(vec![(label.to_owned(), name.to_owned())])
}

/// Prints the runs side by side, and an account of the inputs.
fn conclude(store: &Store, runs: &[Run], cache: bool, format: Format) -> anyhow::Result<Exit> {
    let Run { sweep, shard, .. } = runs[0];
    let totals: Vec<Totals> = runs.iter().map(|run| store.totals(run)).collect::<Result<_, _>>()?;
    let (copies, modules) = store.copy_counts(sweep)?;
    let share = shard.map(|shard| format!(" in shard {shard}")).unwrap_or_default();
    let copies = format!("{copies} {}", plural(copies as u64, "copy", "copies"));
    note(format!("found {copies} of {}{share}", counted(modules as u64, "module")));
    let to_carve = store.count_skips_saying(sweep, corpus::CARVING_FINDS)?;
    corpus::skip_summary(store.skip_counts(sweep)?, to_carve).into_iter().for_each(note);
    for run in runs.iter().filter(|_| cache) {
        if let Some((all, reused)) = run.skeletons {
            let unit = if run.whole_modules { "module" } else { "skeleton" };
            note(format!("{}: reused {reused} of {}", run.label, counted(all.into(), unit)));
        }
    }
    for run in runs.iter().filter(|run| run.origin() == Origin::Tool) {
        if let count @ 1.. = store.count_low_coverage(run, LOW_COVERAGE)? {
            note(format!(
                "{}: low coverage for {}: the outcome is `ok`, but the test inputs took under {}% of \
                 the edges, as happens when a condition is constant. See `coverage` in the view `results`",
                run.label,
                counted(count, if run.whole_modules { "module" } else { "function" }),
                100.0 * LOW_COVERAGE
            ));
        }
    }
    for (run, totals) in runs.iter().zip(&totals) {
        if totals.all.functions > 0 && !store.has_tested_a_branch(run)? {
            let lacks_merges =
                |it: &Category| matches!(it, Category::Unstructured | Category::MissingMerge);
            let has_remedy =
                !run.unstructured && totals.kinds.iter().flat_map(|it| &it.1).any(lacks_merges);
            note(format!(
                "warning: {}: no function with a branch was tested, so this run says nothing about \
                 control flow{}",
                run.label,
                if has_remedy {
                    ". If the structurizer needs no merge instructions, add --unstructured"
                } else {
                    ""
                }
            ));
        }
    }
    let mut table = summary(runs, &totals, format);
    let unmeasured = format.is_for_people().then(|| table.drop_unmeasured()).flatten();
    table.print(format)?;
    unmeasured.into_iter().for_each(note);

    // A shard may be empty by chance, while the others are not.
    let found = totals.iter().any(|totals| totals.all.functions > 0)
        || shard.is_some() && store.found_modules(sweep)?;
    if !found {
        note("no SPIR-V function was found; `spvsweep query skipped` says what was looked at");
    }
    Ok(if found { Exit::Done } else { Exit::NoVerdict })
}

/// A line for each run.
fn summary(runs: &[Run], totals: &[Totals], format: Format) -> Table {
    // Programs get the views' column names, and people get a table that fits a terminal.
    let for_people = format.is_for_people();
    let name = |figure: Figure| if for_people { figure.short_name() } else { figure.into() };
    let (late, early): (Vec<_>, Vec<_>) =
        Figure::all().partition(|it| it.is_appended() && !for_people);
    let mut columns = vec!["run_id", "run", "functions", "passed"];
    columns.extend(early.iter().copied().map(name).chain(["top_failures"]));
    columns.extend(late.iter().copied().map(name).chain(["ok", "accepted"]));
    let mut table = Table::new(columns);
    for (run, totals) in runs.iter().zip(totals) {
        let cell = |&figure: &Figure| Cell::figure(totals.figures[figure]);
        let counts = [totals.all.functions, totals.all.passed].map(Cell::from);
        let cells = [run.id.0.into(), Cell::text(&run.label)].into_iter().chain(counts);
        let cells = cells.chain(early.iter().map(cell)).chain([top_failures(totals).into()]);
        let passes = [totals.all.ok(), totals.all.accepted].map(Cell::from);
        table.push(cells.chain(late.iter().map(cell)).chain(passes));
    }
    table.moved_for_people(&["ok", "accepted"], "passed", format)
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
        let grave = status.is_grave() && !statuses.contains(&status);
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
