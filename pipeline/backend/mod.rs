//! Gets an answer from another project's structurizer, and judges nothing.
//!
//! What a tool does with a module is evidence. What goes wrong around it, such as a full disk or a
//! program that vanishes, is an [`Error`], and is never held against the tool.

mod batch;
#[cfg(test)]
mod dialects;
mod files;
mod form;
mod launcher;
mod libraries;
mod named_files;
mod preset;
mod preset_file;
mod process;
mod program;
mod runner;
mod template;
pub(crate) mod vulkan;
mod workspace;

use std::io;
use std::path::PathBuf;
use std::time::Duration;

pub(crate) use files::stage;
pub(crate) use form::Form;
pub(crate) use launcher::{launch_if_asked, this_program};
pub(crate) use libraries::{Fingerprints, Libraries};
pub(crate) use preset::{PresetName, Presets, TestTemplate};
pub(crate) use preset_file::OwnPresets;
pub(crate) use runner::Runner;

/// What each process may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Limits {
    pub(crate) timeout: Duration,
    /// Of writable memory, in bytes.
    pub(crate) memory: Option<u64>,
}

impl Default for Limits {
    fn default() -> Self {
        Self { timeout: Duration::from_secs(30), memory: Some(4 << 30) }
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(
        "there is no structurizer `{0}`: `spvsweep structurizers` lists them, and a command is \
         given as `cmd:COMMAND`"
    )]
    Unknown(String),
    #[error("cannot use `{spec}`: {reason}")]
    Unusable { spec: String, reason: String },
    /// What the user typed cannot work with any build of the tool, as when a file is not there.
    #[error("cannot use `{spec}`: {reason}")]
    Misnamed { spec: String, reason: String },
    #[error("cannot run {}", program.display())]
    Run { program: PathBuf, source: io::Error },
    #[error("{} was changed or removed while it was in use", .0.display())]
    Changed(PathBuf),
    #[error("cannot write to the temporary folder {} (set TMPDIR to use another)", folder.display())]
    Scratch { folder: PathBuf, source: io::Error },
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    fn scratch(source: io::Error) -> Self {
        Self::Scratch { folder: std::env::temp_dir(), source }
    }
}
