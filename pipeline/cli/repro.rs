//! `spvsweep repro`.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use indicatif::ProgressBar;

use super::supervision::{Jobs, Supervision};
use super::target::Target;
use super::{Exit, Globals, save, save_module};
use crate::case::Case;
use crate::flow::Function;
use crate::interrupt;
use crate::outcome::Outcome;
use crate::plural::counted;
use crate::report::reproducer::{Account, Named, is_assembly};
use crate::report::{escape, output};
use crate::skeleton::Kinds;
use crate::spirv::{Body, Module};
use crate::subject::{self, Order, Subject};
use crate::triage::Experiments;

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
    jobs: Jobs,
    #[command(flatten)]
    supervision: Supervision,
}

/// A function whose skeleton does not pass.
struct Fault {
    function: String,
    blocks: u32,
    case: Case,
    outcome: Outcome,
}

pub(super) fn run(mut args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    args.structurizer = globals.settings.structurizer(&args.structurizer).to_owned();
    let folder = args.output.parent().filter(|folder| !folder.as_os_str().is_empty());
    ensure!(
        folder.is_none_or(Path::is_dir),
        "cannot write {}: no such folder",
        args.output.display()
    );
    args.jobs.apply()?;
    let resolved = args.target.resolve(globals)?;
    resolved.refuse_as_output(&args.output, globals)?;
    let module = Module::parse(&resolved.module.words)
        .with_context(|| escape::terminal(&resolved.module.place).to_string())?;
    let bodies = args.target.bodies(&module)?;
    interrupt::catch_signals()?;
    let subject = &*globals.catalog().open(&args.structurizer, args.supervision.options(None))?;

    let Some(Fault { function, blocks, case, outcome }) = worst_fault(subject, &module, &bodies)?
    else {
        return Ok(Exit::NoVerdict);
    };
    let blocks = counted(blocks.into(), "block");
    output::note(format!("shrinking {function}: {blocks}, {}", outcome.heading()));
    let spinner = ProgressBar::new_spinner();
    let reduced = Experiments::new(subject)
        .reduce(case, &outcome, &|left| spinner.set_message(format!("{left} blocks")));
    spinner.finish_and_clear();
    let Some(reproducer) = reduced? else {
        output::note(
            "it did not fail in the same way again: --repeat shows whether the tool is flaky",
        );
        return Ok(Exit::NoVerdict);
    };

    let named = Named { subject, spec: &args.structurizer, config: globals.config.as_deref() };
    let trips = subject::trips(subject, &reproducer.case)?;
    let account = Account { named, reproducer: &reproducer, trips };
    let is_printed = args.output == Path::new("-");
    let lines = account.lines(if is_printed { Path::new("repro.spvasm") } else { &args.output });
    match is_assembly(&args.output) {
        true => save(&args.output, |out| out.write_all(account.assembly(&lines).as_bytes()))?,
        false => save_module(&args.output, reproducer.case.words())?,
    }
    if !is_printed {
        let file = escape::terminal(&args.output.to_string_lossy()).to_string();
        let wrote = format!("{file}: {} of {blocks} remain", reproducer.blocks);
        output::print(|out| writeln!(out, "{wrote}\n{}", lines.join("\n")))?;
    }
    if interrupt::requested() {
        output::note("interrupted: that is the smallest so far, and `repro` can go on from it");
        return Ok(Exit::NoVerdict);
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
    let left_out = subject.identity().map_or(Kinds::new(), |tool| tool.left_out.clone());
    for body in bodies {
        let name = module.name(body.id()).map(|name| format!(" {}", escape::terminal(&name)));
        let function = format!("function {}{}", body.id(), name.unwrap_or_default());
        let order = match Function::analyse(module, body).map(|it| Order::new(&it, &left_out)) {
            Ok(Some(order)) => order,
            Ok(None) => {
                reasons.push(format!("{function} is not structured, so it has no skeleton"));
                continue;
            }
            Err(invalid) => {
                reasons.push(format!("{function} is invalid ({invalid})"));
                continue;
            }
        };
        let Ok(case) = order.case() else {
            reasons.push(format!("{function} has no valid skeleton"));
            continue;
        };
        let outcome = subject.judge(&[&case])?.remove(0);
        if !outcome.status.passes() {
            faults.push(Fault { function, blocks: body.block_count(), case, outcome });
        } else if let Some(fault) = subject::grave_kind_fault(subject, &order) {
            let (heading, detail) = (fault.heading(), fault.detail().unwrap_or_default());
            reasons.push(format!("{function} is {heading} whatever its control flow, {detail}"));
        } else {
            reasons.push(format!("{function} passes"));
        }
    }
    if faults.is_empty() {
        output::note(format!("there is nothing to shrink:\n  {}", reasons.join("\n  ")));
    }
    Ok(faults.into_iter().min_by_key(|it| (Reverse(it.outcome.status.rank()), it.blocks)))
}
