//! Times a whole sweep beside its peers, and beside merely reading the files.

mod contenders;
mod timing;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use spvsweep::structurize::Version;

use timing::{Cores, Timer};

// The allocator of the `spvsweep` binary. The peers get it too.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Times a whole sweep beside rspirv's loader, SPIR-T, and merely reading and hashing the files.
#[derive(Parser)]
struct Args {
    /// A folder of binary SPIR-V modules
    folder: PathBuf,
    /// Also time one job against two on this file or folder, such as one large capture
    #[arg(long, value_name = "PATH")]
    also: Vec<PathBuf>,
    /// Time these two `spvsweep` executables against each other instead, the newer first
    #[arg(long, num_args = 2, value_names = ["NEW", "OLD"])]
    builds: Vec<PathBuf>,
    /// With --builds, what they sweep with. Repeat it for more
    #[arg(short, long, default_value = "scoped")]
    structurizer: Vec<String>,
    /// How many times to run each contender. The median counts
    #[arg(long, default_value_t = 11, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
}

fn main() -> Result<()> {
    let Args { folder, also, builds, structurizer, rounds } = Args::parse();
    let timer = Timer { rounds };
    if let [new, old] = builds.as_slice() {
        return structurizer.iter().try_for_each(|spec| {
            timer.compare(
                &format!("sweep -s {spec}, on every core"),
                Cores::All,
                &[
                    ("new", &|store| contenders::command(new, &folder, spec, store)),
                    ("old", &|store| contenders::command(old, &folder, spec, store)),
                ],
            )
        });
    }
    let common = tempfile::tempdir()?;
    let (modules, bytes) = copy_what_peers_read(&folder, common.path())?;
    ensure!(modules > 0, "{} holds no module that both peers read", folder.display());

    let common = common.path();
    // Shows what making and closing a store costs, whatever the input.
    let first = common.join("0.spv");
    let scoped = [Version::Scoped];
    timer.compare(
        &format!(
            "The {modules} modules ({:.1} MB) that both peers read, on one core",
            bytes as f64 / 1e6
        ),
        Cores::One,
        &[
            ("sweep -s scoped", &|store| contenders::sweep(common, &scoped, 1, store)),
            ("the same, one module", &|store| contenders::sweep(&first, &scoped, 1, store)),
            ("read and hash", &|_| contenders::each_file(common, contenders::hash)),
            ("rspirv, loading only", &|_| contenders::each_file(common, contenders::rspirv)),
            ("SPIR-T", &|_| contenders::each_file(common, contenders::spirt)),
        ],
    )?;
    timer.compare(
        "The whole folder, on one core",
        Cores::One,
        &[
            ("sweep -s scoped", &|store| contenders::sweep(&folder, &scoped, 1, store)),
            ("read and hash", &|_| contenders::each_file(&folder, contenders::hash)),
            ("sweep -s all", &|store| contenders::sweep(&folder, Version::ALL, 1, store)),
        ],
    )?;
    for path in [&folder].into_iter().chain(&also) {
        timer.compare(
            &format!("{}, on every core", path.display()),
            Cores::All,
            &[
                ("sweep --jobs 2", &|store| contenders::sweep(path, &scoped, 2, store)),
                ("sweep --jobs 1", &|store| contenders::sweep(path, &scoped, 1, store)),
            ],
        )?;
    }
    Ok(())
}

/// Returns how many modules and bytes there are.
fn copy_what_peers_read(folder: &Path, into: &Path) -> Result<(usize, usize)> {
    // Both peers panic on some valid modules.
    std::panic::set_hook(Box::new(|_| {}));
    let (mut modules, mut bytes) = (0, 0);
    for path in contenders::files(folder) {
        let path = path?;
        let module = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let both = || contenders::rspirv(&module).and_then(|()| contenders::spirt(&module));
        if matches!(std::panic::catch_unwind(both), Ok(Ok(()))) {
            fs::write(into.join(format!("{modules}.spv")), &module)?;
            modules += 1;
            bytes += module.len();
        }
    }
    drop(std::panic::take_hook());
    Ok((modules, bytes))
}
