//! `spvsweep drive`, the child that the structurizer `vulkan` runs.

use std::path::PathBuf;
use std::{env, fs};

use anyhow::{Context, bail};

use super::{Exit, Globals};
use crate::backend::vulkan::{CANNOT_OPEN, DEVICE_VARIABLE, Fault, Gpu};
use crate::report::output::{note, print};

/// What the preset's batches look for between two jobs, on each stream.
const NEXT: &str = "-- next job";

/// Run skeletons on a Vulkan driver, and print the buffers that they leave
#[derive(clap::Args)]
pub(super) struct Args {
    /// A job on each line, as `show --keep` leaves it. Without one, the device is named
    jobs: Option<PathBuf>,
    /// Where to write the buffers of a single job
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
}

pub(super) fn run(args: Args, _: &Globals) -> anyhow::Result<Exit> {
    let gpu = Gpu::open(env::var(DEVICE_VARIABLE).ok().as_deref()).context(CANNOT_OPEN)?;
    let Some(file) = args.jobs else {
        print(|out| writeln!(out, "{}", gpu.description))?;
        return Ok(Exit::Done);
    };
    let jobs =
        fs::read_to_string(&file).with_context(|| format!("cannot read {}", file.display()))?;
    let mut exit = Exit::Done;
    for (at, line) in jobs.lines().enumerate() {
        if at > 0 {
            print(|out| writeln!(out, "{NEXT}"))?;
            note(NEXT);
        }
        let job = serde_json::from_str(line).map_err(|error| Fault::Job(error.to_string()));
        match job.and_then(|job| gpu.run(&job)) {
            Ok(buffers) => {
                super::save(&args.output, |out| Ok(serde_json::to_writer(out, &buffers)?))?
            }
            Err(fault @ Fault::Broken(_)) => bail!(fault),
            Err(fault) => {
                note(format_args!("error: {fault}"));
                exit = Exit::Error;
            }
        }
    }
    Ok(exit)
}
