//! `spvsweep repro`.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use indicatif::ProgressBar;

use super::target::Target;
use super::{Exit, Globals};
use crate::check::Case;
use crate::flow::Function;
use crate::outcome::{Outcome, Status};
use crate::report::{escape, output};
use crate::skeleton::Skeleton;
use crate::spirv::{Body, Module, text};
use crate::subject::{Examination, Subject, shell};
use crate::{interrupt, triage};

/// Shrink a failing function to a minimal skeleton, which holds nothing else of the shader
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    target: Target,
    /// The structurizer that fails: a built-in version, a preset or cmd:COMMAND
    #[arg(short, long, value_name = "STRUCTURIZER")]
    structurizer: String,
    /// Where to write the skeleton: as assembly for .spvasm, .asm, .txt or -, else as a binary
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    supervision: super::supervision::Supervision,
}

/// A function whose skeleton does not pass.
struct Fault {
    function: String,
    skeleton: Skeleton,
    outcome: Outcome,
}

pub(super) fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let folder = args.output.parent().filter(|folder| !folder.as_os_str().is_empty());
    ensure!(
        folder.is_none_or(Path::is_dir),
        "cannot write {}: no such folder",
        args.output.display()
    );
    let resolved = args.target.resolve(globals)?;
    resolved.refuse_as_output(&args.output)?;
    let module = Module::parse(&resolved.words)
        .with_context(|| escape::terminal(&resolved.place).to_string())?;
    let bodies = args.target.bodies(&module)?;
    interrupt::catch_signals()?;
    let subject = globals.catalog().open(&args.structurizer, args.supervision.options(None))?;
    let subject = &*subject;

    let Some(fault) = worst_fault(subject, &module, &bodies)? else { return Ok(Exit::NoVerdict) };
    let blocks = fault.skeleton.block_count();
    output::note(format!(
        "shrinking {}: {blocks} blocks, {}",
        fault.function,
        fault.outcome.heading()
    ));
    let progress = ProgressBar::new_spinner();
    let small = triage::reduce(subject, fault.skeleton, &fault.outcome, |blocks| {
        progress.set_message(format!("{blocks} blocks"))
    })?;
    progress.finish_and_clear();

    let words = small.encode();
    let module = Module::parse(&words)?;
    let account = account(&args, globals, subject, &module)?;
    save(&args.output, &module, &account)?;
    if args.output != Path::new("-") {
        let file = escape::terminal(&args.output.to_string_lossy()).to_string();
        let wrote = format!("{file}: {} of {blocks} blocks remain", small.block_count());
        output::print(|out| writeln!(out, "{wrote}\n{}", account.join("\n")))?;
    }
    Ok(Exit::Done)
}

/// The smallest of the functions with the worst status. If there is none, says why not.
fn worst_fault(
    subject: &dyn Subject,
    module: &Module,
    bodies: &[&Body],
) -> anyhow::Result<Option<Fault>> {
    let (mut faults, mut reasons) = (Vec::new(), Vec::new());
    for body in bodies {
        let name = module.name(body.id()).map(|name| format!(" {}", escape::terminal(&name)));
        let function = format!("function {}{}", body.id(), name.unwrap_or_default());
        match Function::analyse(module, body).map(|function| Skeleton::of(&function)) {
            Err(invalid) => reasons.push(format!("{function} is invalid ({invalid})")),
            Ok(None) => {
                reasons.push(format!("{function} is not structured, so it has no skeleton"))
            }
            Ok(Some(skeleton)) => {
                match subject.judge(&[&Case::of_skeleton(&skeleton)])?.remove(0) {
                    outcome if outcome.status.passes() => {
                        reasons.push(format!("{function} passes"))
                    }
                    outcome => faults.push(Fault { function, skeleton, outcome }),
                }
            }
        }
    }
    if faults.is_empty() {
        output::note(format!("there is nothing to shrink:\n  {}", reasons.join("\n  ")));
    }
    let order = |it: &Fault| (Reverse(it.outcome.status.rank()), it.skeleton.block_count());
    Ok(faults.into_iter().min_by_key(order))
}

/// The fault and the commands that show it. It names nothing of the shader, as it is for others.
fn account(
    args: &Args,
    globals: &Globals,
    subject: &dyn Subject,
    skeleton: &Module,
) -> anyhow::Result<Vec<String>> {
    let (outcome, trips) =
        match subject.examine(&Function::analyse(skeleton, &skeleton.bodies()[0])?)? {
            Examination::Tree(examined) => (examined.outcome, Vec::new()),
            Examination::Trips { outcome, trips } => (outcome, trips),
        };
    let case = Case::of_words(skeleton.words().to_vec())?;
    let mut name = args.structurizer.clone();
    let mut detail = outcome.detail().unwrap_or_default().to_owned();
    let file = if args.output == Path::new("-") { Path::new("repro.spvasm") } else { &args.output };
    let commands = match subject.identity() {
        None => subject.command_lines(&case, file),
        Some(tool) => {
            let is_wrong = outcome.status == Status::Wrong;
            if let Some(difference) = trips.last().and_then(|it| it.judgement.difference.as_ref()) {
                detail = format!("{difference:#}");
            }
            let mut commands = tool_commands(subject, &case, file, is_wrong);
            commands.extend(is_wrong.then(|| check_command(&name, file, globals)));
            name +=
                &tool.version.as_ref().map(|version| format!(", {version}")).unwrap_or_default();
            commands
        }
    };
    let lines = [format!("{name}: {}", outcome.heading()), detail].into_iter();
    let lines = lines.chain(commands.iter().map(|command| format!("$ {command}")));
    Ok(lines.map(|line| escape::terminal(&line).to_string()).collect())
}

fn tool_commands(
    tool: &dyn Subject,
    skeleton: &Case,
    file: &Path,
    writes_back: bool,
) -> Vec<String> {
    let mut commands = Vec::new();
    let binary = if is_assembly(file) { file.with_extension("spv") } else { file.to_owned() };
    if is_assembly(file) {
        commands.push(shell(&[
            "spirv-as",
            "--target-env",
            "spv1.3",
            &lossy(file),
            "-o",
            &lossy(&binary),
        ]));
    }
    commands.extend(
        tool.command_lines(skeleton, &binary).into_iter().take(1 + usize::from(writes_back)),
    );
    commands
}

/// Sweeps the skeleton as it is, into a store of its own, where no gate will take it for a run.
fn check_command(spec: &str, file: &Path, globals: &Globals) -> String {
    let (store, file) = (lossy(&file.with_extension("check.db")), lossy(file));
    let mut words = vec!["spvsweep", "sweep", &file, "--whole-modules", "-s", spec, "--db", &store];
    let config = globals.config.as_deref().map(lossy);
    words.extend(config.iter().flat_map(|config| ["--config", config]));
    shell(&words)
}

fn lossy(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

fn is_assembly(file: &Path) -> bool {
    let is_text = |extension| ["spvasm", "asm", "txt"].iter().any(|text| extension == *text);
    file == Path::new("-")
        || file.extension().map(|it| it.to_ascii_lowercase()).is_some_and(is_text)
}

fn save(file: &Path, skeleton: &Module, account: &[String]) -> anyhow::Result<()> {
    if !is_assembly(file) {
        return super::save_module(file, skeleton.words());
    }
    super::save(file, |out| {
        account.iter().try_for_each(|line| writeln!(out, "; {line}"))?;
        out.write_all(text::module(skeleton).as_bytes())
    })
}
