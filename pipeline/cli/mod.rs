//! The command line. It is public for the binary's sake only.

mod baseline;
mod check;
mod compare;
pub(crate) mod config;
mod drive;
mod examples;
mod export;
mod extract;
mod gate;
mod generate;
mod inputs;
mod manual;
mod merge;
mod query;
mod regressions;
mod report;
mod repro;
mod runs;
mod show;
mod sides;
mod skeleton_folder;
mod structurizers;
mod supervision;
mod sweep;
mod target;
mod triage;

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use self::config::Config;
use crate::report::output;
use crate::subject::Catalog;

/// Runs SPIR-V structurizers over shader dumps, stores each function's outcome, and compares runs.
#[derive(Parser)]
#[command(name = "spvsweep", version)]
struct Cli {
    #[command(flatten)]
    globals: Globals,
    #[command(subcommand)]
    command: Command,
}

/// The options that every command takes.
#[derive(clap::Args)]
struct Globals {
    /// The store, which is the SQLite file that holds the runs
    #[arg(long, global = true, value_name = "FILE", default_value = "spvsweep.db")]
    db: PathBuf,
    /// The configuration file, with dumps, structurizers, presets and the gate's policy [default: spvsweep.toml, if there is one]
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// What that file says.
    #[arg(skip)]
    settings: Config,
}

impl Globals {
    /// The configuration file to read: the one named, else the default one if it exists.
    fn config_file(&self) -> Option<PathBuf> {
        let default = PathBuf::from("spvsweep.toml");
        // A link that leads nowhere is a policy that got lost, and not the want of one.
        let is_absent =
            default.symlink_metadata().is_err_and(|it| it.kind() == ErrorKind::NotFound);
        self.config.clone().or((!is_absent).then_some(default))
    }

    fn catalog(&self) -> Catalog {
        Catalog::new(self.settings.presets.clone())
    }
}

#[derive(Subcommand)]
enum Command {
    Sweep(sweep::Args),
    Triage(triage::Args),
    Check(check::Args),
    Generate(generate::Args),
    Export(export::Args),
    Structurizers(structurizers::Args),
    Runs(runs::Args),
    Compare(compare::Args),
    Gate(gate::Args),
    Baseline(baseline::Args),
    Query(query::Args),
    Report(report::Args),
    Show(show::Args),
    Extract(extract::Args),
    Repro(repro::Args),
    Merge(merge::Args),
    Completions(manual::Completions),
    Man(manual::Man),
    #[command(hide = true)]
    Drive(drive::Args),
}

/// How a command ended. An error ends it as `Error`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Exit {
    Done = 0,
    Regression = 1,
    Error = 2,
    NoVerdict = 3,
    /// What makes `git bisect run` skip a commit.
    CannotRun = 125,
}

/// Writes the file that an option such as `-o` names, and names it in an error.
fn save(file: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    output::save(file, write).with_context(|| format!("cannot write {}", file.display()))
}

/// Writes binary SPIR-V, in the byte order that its digest is taken in.
fn save_module(file: &Path, words: &[u32]) -> anyhow::Result<()> {
    let to_terminal = file == Path::new("-") && io::stdout().is_terminal();
    ensure!(!to_terminal, "binary SPIR-V does not belong on a terminal: name a file with -o");
    save(file, |out| words.iter().try_for_each(|word| out.write_all(&word.to_le_bytes())))
}

/// Every command and option, with the examples.
fn interface() -> clap::Command {
    examples::add(Cli::command())
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    crate::backend::launch_if_asked();
    let cli = Cli::from_arg_matches(&interface().get_matches()).unwrap_or_else(|it| it.exit());
    let exit = run(cli).unwrap_or_else(|error| {
        output::note(format_args!("error: {error:#}"));
        Exit::Error
    });
    ExitCode::from(exit as u8)
}

fn run(Cli { mut globals, command }: Cli) -> anyhow::Result<Exit> {
    match globals.config_file().map(|file| Config::read(&file)).transpose() {
        Ok(settings) => globals.settings = settings.unwrap_or_default(),
        Err(error) => {
            // What an earlier call left must not pass for this one's result.
            match &command {
                Command::Sweep(args) => sweep::abandon(args, &globals),
                Command::Gate(args) => gate::clear_junit(args, &globals)?,
                _ => {}
            }
            return Err(error.into());
        }
    }
    match command {
        Command::Sweep(args) => sweep::run(args, &globals),
        Command::Triage(args) => triage::run(args, &globals),
        Command::Check(args) => check::run(args, &globals),
        Command::Generate(args) => generate::run(args, &globals),
        Command::Export(args) => export::run(args, &globals),
        Command::Drive(args) => drive::run(args, &globals),
        Command::Structurizers(args) => structurizers::run(args, &globals),
        Command::Runs(args) => runs::run(args, &globals),
        Command::Compare(args) => compare::run(args, &globals),
        Command::Gate(args) => gate::run(args, &globals),
        Command::Baseline(args) => baseline::run(args, &globals),
        Command::Query(args) => query::run(args, &globals),
        Command::Report(args) => report::run(args, &globals),
        Command::Show(args) => show::run(args, &globals),
        Command::Extract(args) => extract::run(args, &globals),
        Command::Repro(args) => repro::run(args, &globals),
        Command::Merge(args) => merge::run(args, &globals),
        Command::Completions(args) => manual::completions(args),
        Command::Man(args) => manual::man(args),
    }
}
