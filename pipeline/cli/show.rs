//! `spvsweep show`.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use super::supervision::Supervision;
use super::target::Target;
use super::{Exit, Globals, save, save_module};
use crate::corpus::Pick;
use crate::flow::Function;
use crate::report::graph::{Captioned, dot, svg};
use crate::report::specimen::Specimen;
use crate::report::{escape, output, transcript};
use crate::spirv::{Module, unstructured};
use crate::structurize::Version;
use crate::subject::{self, Origin, Subject};
use crate::{emit, interrupt};

/// Show what a structurizer makes of a module: its trees, its graphs, or the module rebuilt
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    target: Target,
    /// A built-in version, a preset or cmd:COMMAND
    #[arg(short, long, default_value_t = Version::default().to_string())]
    structurizer: String,
    /// What to write [default: by the extension of -o, else text]
    #[arg(long, value_enum)]
    emit: Option<Emit>,
    /// With --emit spirv, merge the blocks that superfluous branches separate
    #[arg(long)]
    collapse: bool,
    /// Where to write it
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// Leave an external tool's files here: its input, what it printed and wrote, its commands
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    #[command(flatten)]
    supervision: Supervision,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Emit {
    /// Each function's tree, with the instructions behind a failure marked. For a tool, what it
    /// said and wrote
    Text,
    /// Each function's control-flow graph, for Graphviz
    Dot,
    /// The same, drawn
    Svg,
    /// The whole module, with each function rebuilt from its tree
    Spirv,
}

impl Emit {
    fn for_file(file: &Path) -> Self {
        match file.extension().and_then(|extension| extension.to_str()) {
            Some("dot" | "gv") => Self::Dot,
            Some("svg") => Self::Svg,
            Some("spv") => Self::Spirv,
            _ => Self::Text,
        }
    }
}

pub(super) fn run(mut args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let choice = args.target.choose(&args.structurizer, &args.supervision, globals)?;
    args.structurizer.clone_from(&choice.spec);
    let emit = args.emit.unwrap_or_else(|| Emit::for_file(&args.output));
    ensure!(emit == Emit::Spirv || !args.collapse, "--collapse needs --emit spirv");
    let origin = Origin::of_name(&args.structurizer);
    ensure!(
        args.keep.is_none() || origin == Origin::Tool,
        "--keep leaves the files of an external tool, and `{}` is built in",
        args.structurizer
    );
    let resolved = args.target.resolve(globals)?;
    resolved.refuse_as_output(&args.output, globals)?;
    let words = unstructured::strip_if(choice.unstructured, &resolved.module.words);
    let module = Module::parse(&words)
        .with_context(|| format!("{} is invalid", escape::terminal(&resolved.module.place)))?;
    if emit == Emit::Spirv {
        return rebuild(&module, &args).map(|()| Exit::Done);
    }
    let bodies = if choice.whole_modules { Vec::new() } else { args.target.bodies(&module)? };
    if origin == Origin::Tool {
        interrupt::catch_signals()?;
    }
    let subject = args.supervision.open(&choice, NonZeroUsize::new(1), &globals.catalog())?;
    let mut specimens = Vec::new();
    for body in bodies {
        let examined = match Function::analyse(&module, body) {
            Ok(function) => {
                let examination = subject.examine(&function)?;
                Ok((function, examination))
            }
            Err(invalid) => Err(invalid),
        };
        specimens.push(Specimen::of(&module, body, examined));
    }
    if choice.whole_modules {
        let (outcome, trips) = subject::examine_whole(&*subject, &module)?;
        specimens.push(Specimen::whole(&module, outcome, trips));
    }
    subject::warning(&*subject, &choice.label).into_iter().for_each(output::note);
    if let Some(folder) = &args.keep {
        keep(&*subject, &specimens, folder)?;
    }
    match emit {
        Emit::Dot => save(&args.output, |out| dot::write(out, &captioned(&specimens)))?,
        Emit::Svg => save_svg(&args.output, &specimens)?,
        _ => save(&args.output, |out| {
            write_text(out, &resolved.module, &args.structurizer, &*subject, &specimens)
        })?,
    }
    Ok(Exit::Done)
}

fn rebuild(module: &Module, args: &Args) -> anyhow::Result<()> {
    ensure!(
        args.target.function.is_none(),
        "--emit spirv writes the whole module: drop --function"
    );
    let version: Version = args
        .structurizer
        .parse()
        .ok()
        .context("--emit spirv needs a built-in version; --keep has a tool's output")?;
    let words = emit::module(module, version, emit::Options { collapse: args.collapse })?;
    save_module(&args.output, &words)
}

/// Several functions each get a folder of their own.
fn keep(subject: &dyn Subject, specimens: &[Specimen], folder: &Path) -> anyhow::Result<()> {
    // Files of an earlier call would pass for this one's.
    ensure!(
        folder.read_dir().map_or(true, |mut files| files.next().is_none()),
        "{} is not empty, and was left untouched",
        folder.display()
    );
    for specimen in specimens.iter().filter(|specimen| !specimen.trips().is_empty()) {
        let own = specimen.function().filter(|_| specimens.len() > 1);
        let own = own.map_or(folder.into(), |it| folder.join(format!("function-{}", it.id().0)));
        transcript::keep(subject, specimen.trips(), &own)
            .with_context(|| format!("cannot write to {}", own.display()))?;
        output::note(format_args!("kept the files in `{}`", own.display()));
    }
    Ok(())
}

fn captioned(specimens: &[Specimen]) -> Vec<Captioned> {
    let captioned = specimens.iter().map(|specimen| Captioned {
        caption: [specimen.headline()]
            .into_iter()
            .chain(specimen.outcome().detail().map(str::to_owned))
            .collect(),
        graph: specimen.graph(),
    });
    captioned.collect()
}

fn save_svg(file: &Path, specimens: &[Specimen]) -> anyhow::Result<()> {
    let functions = captioned(specimens);
    for Captioned { caption, graph } in &functions {
        ensure!(
            graph.as_ref().is_none_or(|graph| graph.block_count() <= svg::MAX_BLOCKS),
            "{}: SVG is drawn for up to {} blocks, and --emit dot has no limit",
            escape::terminal(&caption[0]),
            svg::MAX_BLOCKS
        );
    }
    save(file, |out| svg::write(out, &functions))
}

fn write_text(
    out: &mut dyn Write,
    module: &Pick,
    structurizer: &str,
    subject: &dyn Subject,
    specimens: &[Specimen],
) -> io::Result<()> {
    let heading = format!("module {:.12} in {}, under {structurizer}", module.digest, module.place);
    writeln!(out, "{}", escape::terminal(&heading))?;
    for specimen in specimens {
        writeln!(out, "\n{}", escape::terminal(&specimen.headline()))?;
        for remark in specimen.remarks() {
            writeln!(out, "{}", escape::terminal(&remark))?;
        }
        write!(out, "\n{}", escape::terminal_lines(&specimen.account(subject)))?;
    }
    Ok(())
}
