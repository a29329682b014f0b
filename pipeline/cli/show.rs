//! `spvsweep show`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};

use super::sweep::Supervision;
use super::target::{Resolved, Target};
use super::{Exit, Globals, save, save_module};
use crate::external::{Presets, Tool};
use crate::report::escape;
use crate::report::graph::{Captioned, dot, svg};
use crate::report::specimen::Specimen;
use crate::spirv::Module;
use crate::structurize::Version;
use crate::{emit, interrupt};

/// Show what a structurizer makes of a module: its trees, its graphs, or the module rebuilt
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    target: Target,
    /// A built-in version, or an external tool, of which only the outcome can be shown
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
    #[command(flatten)]
    supervision: Supervision,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Emit {
    /// Each function's tree, with the instructions behind a failure marked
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

pub(super) fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let emit = args.emit.unwrap_or_else(|| Emit::for_file(&args.output));
    ensure!(emit == Emit::Spirv || !args.collapse, "--collapse needs --emit spirv");
    let resolved = args.target.resolve(globals)?;
    resolved.refuse_as_output(&args.output)?;
    let module = Module::parse(&resolved.words)
        .with_context(|| format!("{} is invalid", escape::terminal(&resolved.place)))?;
    if emit == Emit::Spirv {
        return rebuild(&module, &args).map(|()| Exit::Done);
    }
    let specimens = examine(&module, &args, globals)?;
    match emit {
        Emit::Dot => save(&args.output, |out| dot::write(out, &captioned(&specimens)))?,
        Emit::Svg => save_svg(&args.output, &specimens)?,
        _ => save(&args.output, |out| write_text(out, &resolved, &args.structurizer, &specimens))?,
    }
    Ok(Exit::Done)
}

fn rebuild(module: &Module, args: &Args) -> anyhow::Result<()> {
    ensure!(
        args.target.function.is_none(),
        "--emit spirv writes the whole module: drop --function"
    );
    let version: Version =
        args.structurizer.parse().context("--emit spirv needs a built-in version")?;
    let words = emit::module(module, version, emit::Options { collapse: args.collapse })?;
    save_module(&args.output, &words)
}

fn examine<'m>(
    module: &'m Module,
    args: &Args,
    globals: &Globals,
) -> anyhow::Result<Vec<Specimen<'m>>> {
    let bodies = args.target.bodies(module)?;
    let under = |version| bodies.iter().map(|body| Specimen::new(module, body, version)).collect();
    if let Ok(version) = args.structurizer.parse() {
        return Ok(under(version));
    }
    let presets = Presets::load(globals.config_file().as_deref())?;
    if !presets.knows(&args.structurizer) {
        bail!(
            "there is no structurizer `{}`; `spvsweep structurizers` lists them",
            args.structurizer
        );
    }
    interrupt::catch_signals()?;
    let tool = Tool::open(&args.structurizer, &presets, args.supervision.options())?;
    let mut specimens: Vec<Specimen> = under(Version::default());
    for specimen in &mut specimens {
        if let Some(function) = specimen.function() {
            specimen.set_outcome(tool.judge_function(function)?);
        }
    }
    Ok(specimens)
}

fn captioned(specimens: &[Specimen]) -> Vec<Captioned> {
    let captioned = specimens.iter().map(|specimen| Captioned {
        caption: [specimen.headline()]
            .into_iter()
            .chain(specimen.detail().map(str::to_owned))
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
    module: &Resolved,
    structurizer: &str,
    specimens: &[Specimen],
) -> io::Result<()> {
    let heading = format!("module {:.12} in {}, under {structurizer}", module.digest, module.place);
    writeln!(out, "{}", escape::terminal(&heading))?;
    if structurizer.parse::<Version>().is_err() {
        writeln!(
            out,
            "An external tool gives no tree. These are those of {}.",
            Version::default()
        )?;
    }
    for specimen in specimens {
        writeln!(out, "\n{}", escape::terminal(&specimen.headline()))?;
        let remarks = specimen.detail().map(str::to_owned).into_iter().chain(specimen.figures());
        for remark in remarks {
            writeln!(out, "{}", escape::terminal(&remark))?;
        }
        write!(out, "\n{}", escape::terminal_lines(&specimen.listing()))?;
    }
    Ok(())
}
