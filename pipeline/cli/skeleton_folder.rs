//! The folder that `generate` and `export` fill.

use std::fmt::Display;
use std::fs;
use std::path::Path;

use anyhow::Context;

use super::{Exit, save_module};
use crate::plural::counted;
use crate::report::output::note;

pub(super) struct SkeletonFolder<'a> {
    path: &'a Path,
    written: u64,
}

impl<'a> SkeletonFolder<'a> {
    pub(super) fn create(path: &'a Path) -> anyhow::Result<Self> {
        fs::create_dir_all(path).with_context(|| format!("cannot write to {}", path.display()))?;
        Ok(Self { path, written: 0 })
    }

    /// Each name holds its skeleton's digest, so a file that is replaced had the same one.
    pub(super) fn add(&mut self, name: impl Display, words: &[u32]) -> anyhow::Result<()> {
        self.written += 1;
        save_module(&self.path.join(format!("{name}.spv")), words)
    }

    pub(super) fn finish(self) -> anyhow::Result<Exit> {
        let path = self.path.display();
        note(format!("wrote {} to {path}", counted(self.written, "skeleton")));
        let all = fs::read_dir(self.path).with_context(|| format!("cannot read {path}"))?.count();
        if let others @ 1.. = (all as u64).saturating_sub(self.written) {
            note(format!("{path} also holds {} from before", counted(others, "other file")));
        }
        Ok(if self.written == 0 { Exit::NoVerdict } else { Exit::Done })
    }
}
