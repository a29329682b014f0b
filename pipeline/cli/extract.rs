//! `spvsweep extract`.

use std::path::PathBuf;

use super::{Exit, Globals, save_module, target};
use crate::report::{escape, output};

/// Copy a stored module out of whatever held it, and check its digest
#[derive(clap::Args)]
pub(super) struct Args {
    /// The module's digest, or its first hex digits
    digest: String,
    /// Where to write it, as little-endian SPIR-V
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

pub(super) fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let resolved = target::stored(&args.digest, globals)?;
    resolved.refuse_as_output(&args.output, globals)?;
    let module = resolved.module;
    save_module(&args.output, &module.words)?;
    output::note(format_args!(
        "extracted {} from {}",
        module.digest,
        escape::terminal(&module.place)
    ));
    Ok(Exit::Done)
}
