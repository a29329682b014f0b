//! `spvsweep query`.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};

use super::{Exit, Globals};
use crate::compare::text;
use crate::figure::Figure;
use crate::report::output;
use crate::report::query::{self, NAMED, Named, Parameters, Query};
use crate::report::table::{Format, Table};
use crate::store::{Run, Store};

/// Run a named report, or your own SQL. Without an argument, list the reports
///
/// Your own SQL can read the views results, sources, skipped, runs, totals, bugs, known_bugs and
/// motifs, and cannot write. The options below set its parameters, such as :run.
#[derive(clap::Args)]
pub(super) struct Args {
    /// A report's name, or a .sql file
    #[arg(value_name = "NAME|FILE")]
    report: Option<PathBuf>,
    /// One SQL statement
    #[arg(long, value_name = "TEXT", conflicts_with = "report", allow_hyphen_values = true)]
    sql: Option<String>,
    /// A run's id or label, which sets :run. Repeat the option to put several into :runs [default: the latest]
    #[arg(long = "run", value_name = "RUN")]
    runs: Vec<String>,
    /// The first hex digits of a module's digest, which set :module
    #[arg(long, value_name = "DIGEST")]
    module: Option<String>,
    /// A function's name or id, which sets :function
    #[arg(long, value_name = "NAME|ID")]
    function: Option<String>,
    /// How many rows to list, which sets :limit
    #[arg(long, value_name = "N")]
    limit: Option<u32>,
    /// Print the SQL, to adapt it or to use it in the sqlite3 shell
    #[arg(long, requires = "report")]
    print_sql: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub(super) fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let sql = match (&args.sql, &args.report) {
        (Some(sql), _) => sql.clone(),
        (None, Some(report)) => sql_of(report)?,
        (None, None) => return list(args.format),
    };
    if args.print_sql {
        output::print(|out| out.write_all(sql.as_bytes()))?;
        return Ok(Exit::Done);
    }
    let mut store = Store::open_read_only(&globals.db)?;
    let named_runs = args.runs.iter().map(|name| store.run(name)).collect::<Result<Vec<_>, _>>()?;
    let latest = store.runs()?.pop();
    let parameters = Parameters {
        runs: named_runs.iter().map(|run| run.id.0).collect(),
        module: args.module.clone(),
        function: args.function.clone(),
        limit: args.limit,
    };
    query::restrict(store.connection_mut())?;
    let query = Query::new(store.connection(), &sql, &parameters)?;
    refuse_unused_options(&query, &args)?;

    let defaults = named_runs.is_empty();
    let default_run = latest.filter(|_| defaults && (query.takes(":run") || query.takes(":runs")));
    if let Some(run) =
        default_run.as_ref().filter(|_| query.takes(":run") && args.format == Format::Table)
    {
        output::note(format_args!(
            "run {} (`{}`), the latest; --run names another",
            run.id, run.label
        ));
    }
    named_runs.iter().chain(&default_run).for_each(warn_if_unfinished);
    let unmeasured = match named_runs
        .last()
        .or(default_run.as_ref())
        .filter(|_| query.takes(":run"))
    {
        Some(run) if sql.contains("JOIN motifs") && !store.has_skeletons(run.id)? => Some(format!(
            "run {} (`{}`) has no skeletons, and so no motifs. A run of a built-in version gets them from `spvsweep triage`",
            run.id, run.label
        )),
        Some(run) => unmeasured(&store, run, &query.figures())?,
        None => None,
    };
    let mut rows = None;
    output::print(|out| query.write(out, args.format).map(|count| rows = Some(count)))?;
    match unmeasured {
        _ if rows != Some(0) => {}
        Some(reason) => output::note(reason),
        None if args.format == Format::Table => output::note("(no rows)"),
        None => {}
    }
    Ok(Exit::Done)
}

/// Says so if the run lacks the figure that a query leads with, since no rows would read as none.
fn unmeasured(store: &Store, run: &Run, figures: &[Figure]) -> anyhow::Result<Option<String>> {
    let Some(&figure) = figures.first() else { return Ok(None) };
    let is_missing = store.totals(run)?.figures[figure].is_none();
    Ok(is_missing.then(|| format!("{figure} was not measured in run {} (`{}`)", run.id, run.label)))
}

fn list(format: Format) -> anyhow::Result<Exit> {
    let mut table = Table::new(["name", "summary"]);
    NAMED.iter().for_each(|named| table.push([named.name.into(), named.summary().into()]));
    table.print(format)?;
    Ok(Exit::Done)
}

fn sql_of(report: &Path) -> anyhow::Result<String> {
    let name = report.to_string_lossy();
    if let Some(named) = Named::find(&name) {
        return Ok(named.sql());
    }
    if !report.exists() && !name.ends_with(".sql") {
        let names: Vec<_> = NAMED.iter().map(|named| named.name).collect();
        bail!("`{name}` is neither a file nor one of {}; SQL goes after --sql", names.join(", "));
    }
    text::read(report).with_context(|| format!("cannot read {name}"))
}

/// An option that the query ignores would make its answer seem narrower than it is.
fn refuse_unused_options(query: &Query, args: &Args) -> anyhow::Result<()> {
    let takes_several = query.takes(":runs");
    for (option, given) in [
        ("run", !args.runs.is_empty() && !takes_several),
        ("module", args.module.is_some()),
        ("function", args.function.is_some()),
        ("limit", args.limit.is_some()),
    ] {
        let is_used = query.takes(&format!(":{option}"));
        ensure!(
            is_used || !given,
            "this query has no parameter :{option}, so --{option} does not apply"
        );
    }
    ensure!(takes_several || args.runs.len() <= 1, "this query takes one --run");
    Ok(())
}

fn warn_if_unfinished(run: &Run) {
    if !run.is_finished() {
        output::note(format_args!("warning: run {} (`{}`) is unfinished", run.id, run.label));
    }
}
