//! What is timed. Each contender starts from a folder on disk.

use std::fs::File;
use std::hint::black_box;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::rc::Rc;

use anyhow::{Context, Result, anyhow, ensure};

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

/// A `spvsweep` executable, of any release.
pub struct Build(pub PathBuf);

impl Build {
    /// Sweeps `path`, with the process's start and the store's closing.
    pub fn sweep(&self, path: &Path, options: &[&str], store: &Path) -> Result<()> {
        self.run(self.command(store).arg("sweep").arg(path).args(options))
    }

    /// Runs a command that reads the store.
    pub fn read(&self, arguments: &[&str], store: &Path) -> Result<()> {
        self.run(self.command(store).args(arguments))
    }

    fn command(&self, store: &Path) -> Command {
        let mut command = Command::new(&self.0);
        command.arg("--db").arg(store).stdout(Stdio::null());
        command
    }

    fn run(&self, command: &mut Command) -> Result<()> {
        let ran = command.output().with_context(|| format!("cannot run {}", self.0.display()))?;
        // 1 is a gate's verdict.
        let is_done = matches!(ran.status.code(), Some(0 | 1));
        ensure!(is_done, "{command:?}: {}, {}", ran.status, String::from_utf8_lossy(&ran.stderr));
        Ok(())
    }
}
