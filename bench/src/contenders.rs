//! What is timed. Each contender starts from a folder on disk.

use std::fs::File;
use std::hint::black_box;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::rc::Rc;

use anyhow::{Result, anyhow, ensure};
use spvsweep::structurize::Version;
use spvsweep::sweep::Sweep;

pub fn files(folder: &Path) -> impl Iterator<Item = Result<PathBuf, walkdir::Error>> {
    let entries = walkdir::WalkDir::new(folder).into_iter();
    let entries =
        entries.filter(|entry| entry.as_ref().map_or(true, |it| it.file_type().is_file()));
    entries.map(|entry| entry.map(walkdir::DirEntry::into_path))
}

pub fn each_file(folder: &Path, work: fn(&[u8]) -> Result<()>) -> Result<()> {
    let mut bytes = Vec::new();
    for path in files(folder) {
        bytes.clear();
        File::open(path?)?.read_to_end(&mut bytes)?;
        work(&bytes)?;
    }
    Ok(())
}

pub fn hash(bytes: &[u8]) -> Result<()> {
    black_box(blake3::hash(bytes));
    Ok(())
}

pub fn rspirv(bytes: &[u8]) -> Result<()> {
    black_box(rspirv::dr::load_bytes(bytes).map_err(|error| anyhow!("{error}"))?);
    Ok(())
}

pub fn spirt(bytes: &[u8]) -> Result<()> {
    let context = Rc::new(spirt::Context::new());
    let mut module = spirt::Module::lower_from_spv_bytes(context, bytes.to_vec())?;
    spirt::passes::legalize::structurize_func_cfgs(&mut module);
    black_box(module);
    Ok(())
}

/// From the walk to a new store, committed and closed.
pub fn sweep(path: &Path, versions: &[Version], jobs: usize, store: &Path) -> Result<()> {
    let sweep =
        versions.iter().fold(Sweep::new([path]), |sweep, &version| sweep.structurizer(version));
    let runs = sweep.jobs(jobs).run(store)?;
    ensure!(runs.iter().all(|run| run.functions > 0), "{} holds no function", path.display());
    Ok(())
}

/// The same through an executable, which may be another release.
pub fn command(executable: &Path, path: &Path, structurizer: &str, store: &Path) -> Result<()> {
    let mut command = Command::new(executable);
    let ran =
        command.arg("sweep").arg(path).args(["-s", structurizer, "--db"]).arg(store).output()?;
    ensure!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stderr));
    Ok(())
}
