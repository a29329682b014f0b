//! Other projects' structurizers, as child processes.
//!
//! What a tool does with a module is an outcome. What goes wrong around it, such as a full disk or
//! a program that vanishes, is an [`Error`], and is never held against the tool.

mod attempt;
mod driver;
mod message;
mod mlir;
mod preset;
mod process;
mod program;
mod template;
mod tool;
mod workspace;

use std::io;
use std::path::PathBuf;
use std::time::Duration;

pub(crate) use preset::Presets;
pub(crate) use tool::Tool;

/// How a tool is supervised.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Options {
    /// For each process.
    pub(crate) timeout: Duration,
    /// The cap on each process's writable memory, in bytes.
    pub(crate) memory: Option<u64>,
    /// How often each input is run. One that crashes or times out is run at least twice.
    pub(crate) repeat: u32,
}

impl Default for Options {
    fn default() -> Self {
        Self { timeout: Duration::from_secs(30), memory: Some(4 << 30), repeat: 1 }
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("{}: {}", path.display(), reason.trim_end())]
    Config { path: PathBuf, reason: String },
    #[error("cannot use `{spec}`: {reason}")]
    Unusable { spec: String, reason: String },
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
