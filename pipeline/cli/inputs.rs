//! Keeps a command from writing over what it reads.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::bail;

use super::Globals;
use crate::store::{Store, Sweeps};

/// The files that one command depends on.
#[derive(Default)]
pub(super) struct Inputs {
    /// Each with what it is to the command.
    files: Vec<(PathBuf, &'static str)>,
    /// The store holds no shader bytes, so a dump that is written over is lost.
    dumps: Vec<(PathBuf, Sweeps)>,
}

impl Inputs {
    /// The store and the configuration.
    pub(super) fn of(globals: &Globals) -> Self {
        let inputs = Self::default().store(&globals.db);
        globals.config_file().iter().fold(inputs, |inputs, it| inputs.file(it, "the configuration"))
    }

    pub(super) fn file(mut self, file: impl Into<PathBuf>, role: &'static str) -> Self {
        self.files.push((file.into(), role));
        self
    }

    pub(super) fn store(mut self, store: &Path) -> Self {
        self.files.extend(Store::files(store).map(|file| (file, "a file of the store")));
        self
    }

    /// The files in which these sweeps of the store found modules.
    pub(super) fn dumps(mut self, store: &Path, sweeps: Sweeps) -> Self {
        self.dumps.push((store.into(), sweeps));
        self
    }

    /// Fails if one of them is in a folder that an earlier `triage` left in `output`.
    pub(super) fn refuse_as_bug_folders(&self, output: &Path) -> anyhow::Result<()> {
        let mut folders = output.read_dir().into_iter().flatten().flatten();
        folders.try_for_each(|folder| self.refuse_as_output(&folder.path().join("repro.spvasm")))
    }

    /// Fails if `output` is one of them, under whatever name.
    pub(super) fn refuse_as_output(&self, output: &Path) -> anyhow::Result<()> {
        let Some(own) = identity(output).filter(|_| output != Path::new("-")) else {
            return Ok(());
        };
        // A store that cannot be read is for the command itself to report.
        let is_in_dump = |(store, sweeps): &(PathBuf, Sweeps)| {
            Store::open_unchanged(store).and_then(|it| it.swept(output, *sweeps)).unwrap_or(false)
        };
        let role = match self.files.iter().find(|(file, _)| identity(file) == Some(own)) {
            Some((_, role)) => role,
            None if self.dumps.iter().any(is_in_dump) => "a part of a swept dump",
            None => return Ok(()),
        };
        bail!("cannot write {}: it is {role}, and was left untouched", output.display())
    }
}

/// The device and inode of a regular file. Writing to a terminal or a pipe loses nothing.
fn identity(path: &Path) -> Option<(u64, u64)> {
    path.metadata().ok().filter(|file| file.is_file()).map(|file| (file.dev(), file.ino()))
}
