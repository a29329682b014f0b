//! `spvsweep completions` and `spvsweep man`.

use std::fs;
use std::path::PathBuf;

use anyhow::Context;

use super::{Exit, interface};
use crate::report::output;

/// Print a script with which a shell completes commands and options
#[derive(clap::Args)]
pub(super) struct Completions {
    shell: clap_complete::Shell,
}

/// Print the man page, or write one for each command
#[derive(clap::Args)]
pub(super) struct Man {
    /// The folder to write spvsweep.1, spvsweep-sweep.1 and the others to
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
}

pub(super) fn completions(args: Completions) -> anyhow::Result<Exit> {
    // The generator panics if a write fails, as one to a closed pipe does.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut interface(), "spvsweep", &mut script);
    output::print(|out| out.write_all(&script))?;
    Ok(Exit::Done)
}

pub(super) fn man(args: Man) -> anyhow::Result<Exit> {
    let interface = interface().disable_help_subcommand(true);
    match args.output {
        None => output::print(|out| clap_mangen::Man::new(interface).render(out))?,
        Some(folder) => fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(interface, &folder))
            .with_context(|| format!("cannot write to {}", folder.display()))?,
    }
    Ok(Exit::Done)
}
