//! Prints a table of spvsweep's times, beside its peers and beside merely reading the files.

mod contenders;
mod timing;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Parser;

use contenders::{Build, each_file};
use timing::{Contender, Cores, medians};

// The allocator of the `spvsweep` binary. The peers get it too.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// So many of each module that making the store is not what is measured.
const VARIANTS: u32 = 10;
const GENERATOR_BYTES: std::ops::Range<usize> = 8..12;

/// Times spvsweep beside rspirv's loader, SPIR-T, and reading and hashing the files.
#[derive(Parser)]
struct Args {
    /// A folder of binary SPIR-V modules
    folder: PathBuf,
    /// The executable to measure
    #[arg(long, default_value = "target/release/spvsweep")]
    new: PathBuf,
    /// Another build to measure beside it, such as an earlier release
    #[arg(long)]
    old: Option<PathBuf>,
    /// Also time a sweep of the whole folder with this structurizer. Repeat it for more
    #[arg(short, long)]
    structurizer: Vec<String>,
    /// Also time `spirv-opt -O` on the whole modules of this dump
    #[arg(long, value_name = "PATH")]
    graphics: Option<PathBuf>,
    /// Also time the gate on two runs of this dump
    #[arg(long, value_name = "PATH")]
    large: Option<PathBuf>,
    /// How many times to run each contender. The median counts
    #[arg(long, default_value_t = 11, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
}

fn main() -> Result<()> {
    let Args { folder, new, old, structurizer, graphics, large, rounds } = Args::parse();
    let builds = Vec::from_iter([new].into_iter().chain(old).map(Build));
    match builds.len() {
        1 => println!("| | spvsweep |\n|---|--:|"),
        _ => println!("| | New | Old | Old / new |\n|---|--:|--:|--:|"),
    }
    beside_peers(&builds, &folder, rounds)?;
    let sweeps =
        |dump: &Path, options: &[&str]| medians(rounds, Cores::All, sweeps(&builds, dump, options));
    for spec in &structurizer {
        print_times(&format!("The whole folder, `-s {spec}`"), &sweeps(&folder, &["-s", spec])?);
    }
    if let Some(dump) = graphics {
        let times = sweeps(&dump, &["--whole-modules", "-s", "cmd:spirv-opt -O {in} -o {out}"])?;
        print_times("Graphics shaders as whole modules, through `spirv-opt -O`", &times);
    }
    large.map_or(Ok(()), |dump| gates(&builds, &dump, rounds))
}

fn sweeps<'a>(builds: &'a [Build], dump: &'a Path, options: &'a [&str]) -> Vec<Contender<'a>> {
    let sweep = |build: &'a Build| -> Contender {
        Box::new(move |store| build.sweep(dump, options, store))
    };
    builds.iter().map(sweep).collect()
}

fn beside_peers(builds: &[Build], folder: &Path, rounds: u32) -> Result<()> {
    let common = tempfile::tempdir()?;
    let (modules, bytes) = vary_what_peers_read(folder, common.path())?;
    ensure!(modules > 0, "{} holds no module that both peers read", folder.display());
    let common = common.path();
    let peer = |work| -> Contender { Box::new(move |_| each_file(common, work)) };
    let one_job = || sweeps(builds, common, &["--jobs", "1"]);

    let peers = [contenders::hash, contenders::rspirv, contenders::spirt].map(peer);
    let times = medians(rounds, Cores::One, peers.into_iter().chain(one_job()).collect())?;
    let (&[floor, rspirv, spirt], own) = times.split_first_chunk().expect("each has a time");
    print_times(&format!("{modules} modules, {:.0} MB, on one core", bytes as f64 / 1e6), own);
    print_ratios(&format!("Times as fast as SPIR-T ({})", shown(spirt)), own, |it| spirt / it);
    let loading = format!("Times as fast as rspirv only loading ({})", shown(rspirv));
    print_ratios(&loading, own, |it| rspirv / it);
    let hashing = format!("Times as long as only reading and hashing ({})", shown(floor));
    print_ratios(&hashing, own, |it| it / floor);

    let mut contenders = vec![peer(contenders::spirt)];
    contenders.extend(one_job().into_iter().chain(sweeps(builds, common, &["--jobs", "2"])));
    let times = medians(rounds, Cores::All, contenders)?;
    let (one, two) = times[1..].split_at(builds.len());
    print_times("The same with one job, and the writer on another core", one);
    print_ratios("Times as fast as SPIR-T", one, |it| times[0] / it);
    print_times("The same with two jobs", two);
    Ok(())
}

/// Each build reads a store that it wrote. The two runs differ only on a dead continue construct.
fn gates(builds: &[Build], dump: &Path, rounds: u32) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let stores = ["new.db", "old.db"].map(|name| folder.path().join(name));
    for (build, store) in builds.iter().zip(&stores) {
        build.sweep(dump, &["-s", "base=skip-dead-continue"], store)?;
        build.sweep(dump, &["-s", "next=split-switch"], store)?;
    }
    for command in ["gate", "gate --match path", "compare --format json"] {
        let arguments = &Vec::from_iter(command.split(' ').chain(["base", "next"]));
        let reads = builds
            .iter()
            .zip(&stores)
            .map(|(build, store)| -> Contender { Box::new(move |_| build.read(arguments, store)) });
        let times = medians(rounds, Cores::All, reads.collect())?;
        print_times(&format!("The large dump, `{command}`"), &times);
    }
    Ok(())
}

/// `times` has one for each build.
fn print_times(what: &str, times: &[f64]) {
    match *times {
        [new, old] => println!("| {what} | {} | {} | {:.2} |", shown(new), shown(old), old / new),
        _ => println!("| {what} | {} |", shown(times[0])),
    }
}

fn print_ratios(what: &str, times: &[f64], ratio: impl Fn(f64) -> f64) {
    match *times {
        [new, old] => println!("| ↳ {what} | {:.2} | {:.2} | |", ratio(new), ratio(old)),
        _ => println!("| ↳ {what} | {:.2} |", ratio(times[0])),
    }
}

fn shown(seconds: f64) -> String {
    if seconds < 1.0 { format!("{:.0} ms", seconds * 1e3) } else { format!("{seconds:.2} s") }
}

/// Writes each module several times, with different generator words. Returns how many modules and
/// bytes that makes.
fn vary_what_peers_read(folder: &Path, into: &Path) -> Result<(usize, usize)> {
    // Both peers panic on some valid modules.
    std::panic::set_hook(Box::new(|_| {}));
    let (mut modules, mut bytes) = (0, 0);
    for path in contenders::files(folder) {
        let path = path?;
        let mut module =
            fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let both = || contenders::rspirv(&module).and_then(|()| contenders::spirt(&module));
        if !matches!(std::panic::catch_unwind(both), Ok(Ok(()))) {
            continue;
        }
        for _ in 0..VARIANTS {
            module[GENERATOR_BYTES].copy_from_slice(&(modules as u32).to_le_bytes());
            fs::write(into.join(format!("{modules}.spv")), &module)?;
            modules += 1;
            bytes += module.len();
        }
    }
    drop(std::panic::take_hook());
    Ok((modules, bytes))
}
