//! `spvsweep repro`.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Context, ensure};

use super::supervision::{Jobs, Supervision};
use super::target::Target;
use super::{Exit, Globals, save, save_module};
use crate::case::Case;
use crate::flow::Function;
use crate::interrupt;
use crate::outcome::{Category, Outcome};
use crate::plural::counted;
use crate::progress;
use crate::report::reproducer::{Account, Named, is_assembly};
use crate::report::{escape, output};
use crate::skeleton::Kinds;
use crate::spirv::{Body, Module, unstructured};
use crate::subject::{self, Order, Reception, Subject};
use crate::triage::Experiments;

/// Shrink one failing function to a small reproducer
///
/// The reproducer is a skeleton: it has the function's control flow, and none of the shader's code.
/// With --whole-modules the real module is shrunk, so the result still holds some of its code.
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    target: Target,
    /// The structurizer that fails: a built-in version, a preset or cmd:COMMAND
    #[arg(short, long, value_name = "STRUCTURIZER")]
    structurizer: String,
    /// Where to write the result: as assembly for .spvasm, .asm, .txt or -, else as a binary
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    jobs: Jobs,
    #[command(flatten)]
    supervision: Supervision,
}

/// A whole module, or a function's skeleton, that does not pass.
struct Fault {
    name: String,
    /// In instructions or in blocks.
    size: u64,
    case: Case,
    outcome: Outcome,
}

pub(super) fn run(mut args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let choice = args.target.choose(&args.structurizer, &args.supervision, globals)?;
    args.structurizer.clone_from(&choice.spec);
    let folder = args.output.parent().filter(|folder| !folder.as_os_str().is_empty());
    ensure!(
        folder.is_none_or(Path::is_dir),
        "cannot write {}: no such folder",
        args.output.display()
    );
    args.jobs.apply()?;
    let resolved = args.target.resolve(globals)?;
    resolved.refuse_as_output(&args.output, globals)?;
    let words = unstructured::strip_if(choice.unstructured, &resolved.module.words);
    let module = Module::parse(&words)
        .with_context(|| escape::terminal(&resolved.module.place).to_string())?;
    let bodies = if choice.whole_modules { Vec::new() } else { args.target.bodies(&module)? };
    interrupt::catch_signals()?;
    let subject = &*args.supervision.open(&choice, None, &globals.catalog())?;

    let (fault, unit) = match choice.whole_modules {
        true => (whole_fault(subject, &module)?, "instruction"),
        false => (worst_fault(subject, &module, &bodies)?, "block"),
    };
    let Some(Fault { name, size, case, outcome }) = fault else { return Ok(Exit::NoVerdict) };
    output::note(format!("shrinking {name}: {}, {}", counted(size, unit), outcome.heading()));
    let left = AtomicU64::new(size);
    let status = || {
        let left = left.load(Relaxed);
        let text = format!("down to {}", counted(left, unit));
        progress::Status { share: (size.saturating_sub(left), size), text }
    };
    let keep = |now| left.store(now as u64, Relaxed);
    let reduced = progress::shown(status, || {
        Experiments::new(subject, None).reproduce(case, &outcome, &keep)
    });
    let Some(reproducer) = reduced? else {
        output::note(
            "it did not fail in the same way again: --repeat shows whether the tool is flaky",
        );
        return Ok(Exit::NoVerdict);
    };

    let named = Named { subject, spec: &args.structurizer, config: globals.config.as_deref() };
    let account = Account::new(named, &reproducer)?;
    let is_printed = args.output == Path::new("-");
    let lines = account.lines(if is_printed { Path::new("repro.spvasm") } else { &args.output });
    match is_assembly(&args.output) {
        true => save(&args.output, |out| out.write_all(account.assembly(&lines).as_bytes()))?,
        false => save_module(&args.output, reproducer.case.words())?,
    }
    if !is_printed {
        let file = escape::terminal(&args.output.to_string_lossy()).to_string();
        let left = if choice.whole_modules {
            reproducer.instructions()
        } else {
            reproducer.blocks().into()
        };
        let wrote = format!("{file}: {left} of {size} remain");
        output::print(|out| writeln!(out, "{wrote}\n{}", lines.join("\n")))?;
    }
    if interrupt::requested() {
        output::note("interrupted: that is the smallest so far, and `repro` can go on from it");
        return Ok(Exit::NoVerdict);
    }
    Ok(Exit::Done)
}

/// If the module passes or is invalid, says so.
fn whole_fault(subject: &dyn Subject, module: &Module) -> anyhow::Result<Option<Fault>> {
    let why = match Case::of_module(module) {
        Err(invalid) => format!("is invalid ({invalid})"),
        Ok(case) => match subject.judge(&[&case])?.remove(0) {
            outcome if outcome.status.passes() => {
                let note = outcome.note.map(|note| format!(" ({note})"));
                format!("is `{}`{}", outcome.status, note.unwrap_or_default())
            }
            outcome => {
                let size = module.instructions().count() as u64;
                return Ok(Some(Fault { name: "the module".to_owned(), size, case, outcome }));
            }
        },
    };
    output::note(format!("there is nothing to shrink: the module {}", escape::terminal(&why)));
    Ok(None)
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
        let order = match Function::analyse(module, body).map(|it| (subject.receive(&it), it)) {
            Ok((Reception::Wants(order), _)) => order,
            Ok((Reception::Judged(outcome), _))
                if outcome.category() == Some(&Category::Unstructured) =>
            {
                reasons.push(format!(
                    "{function} is not structured: {}",
                    outcome.detail().unwrap_or_default()
                ));
                continue;
            }
            Ok((_, analysed)) => Order::new(&analysed, &Kinds::new()),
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
            faults.push(Fault { name: function, size: body.block_count().into(), case, outcome });
        } else if let Some(fault) = subject::grave_kind_fault(subject, &order) {
            let (heading, detail) = (fault.heading(), fault.detail().unwrap_or_default());
            reasons.push(format!("{function} is {heading}, but not because of its control flow: the tool fails {detail}"));
        } else {
            reasons.push(format!("{function} passes"));
        }
    }
    if faults.is_empty() {
        output::note(format!("there is nothing to shrink:\n  {}", reasons.join("\n  ")));
    }
    Ok(faults.into_iter().min_by_key(|it| (Reverse(it.outcome.status.rank()), it.size)))
}
