//! `spvsweep baseline`.

use std::path::PathBuf;

use super::inputs::Inputs;
use super::{Exit, Globals, save, sides};
use crate::compare::{Provenance, baseline};
use crate::plural::counted;
use crate::replay::StoredRun;
use crate::report::output;
use crate::store::Sweeps;

/// Write a run as a sorted text file, to commit and to gate against
#[derive(clap::Args)]
pub(super) struct Args {
    /// A run's id or label
    run: String,
    /// The file to write or refresh
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
}

pub(super) fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    Inputs::of(globals).dumps(&globals.db, Sweeps::All).refuse_as_output(&args.output)?;
    let run = StoredRun::open(&globals.db, &args.run)?;
    sides::attach_skeletons(&run);
    let about = Provenance::of(&run);
    let (text, lines) = baseline::render(&run)?;
    if let Some(fault) =
        about.partial.map(|it| it.to_string()).or((lines == 0).then(|| "is empty".to_owned()))
    {
        output::note(format_args!("no baseline was written: {} {fault}", about.place));
        return Ok(Exit::NoVerdict);
    }
    let file = args.output.display();
    if args.output.is_file() && baseline::is_current(&args.output, &text) {
        output::note(format_args!("{file} is up to date"));
    } else {
        save(&args.output, |out| out.write_all(text.as_bytes()))?;
        if args.output.is_file() {
            output::note(format_args!("wrote {} to {file}", counted(lines, "outcome")));
        }
    }
    Ok(Exit::Done)
}
