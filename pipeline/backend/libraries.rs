//! Learns which files a tool really loads, from the log of glibc's dynamic loader.
//!
//! Unlike `ldd`, that sees through a wrapper script, the preset's environment and `dlopen`.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{fs, io};

use regex::bytes::Regex;

use super::program::{self, Pinned};
use crate::signature;

const LOG: &str = "loader-log";

static LOADED: LazyLock<Regex> = LazyLock::new(|| {
    let line = r"(?m-u)(?:trying file=|calling init: |initialize program: )(.+)$";
    Regex::new(line).expect("the pattern is valid")
});

/// The programs and shared libraries that ran.
#[derive(Default)]
pub(crate) struct Libraries(BTreeSet<PathBuf>);

impl Libraries {
    /// The environment under which each process writes its log to `folder`.
    pub(super) fn logging_to(folder: &Path) -> [(&'static str, OsString); 2] {
        [("LD_DEBUG", "libs".into()), ("LD_DEBUG_OUTPUT", folder.join(LOG).into())]
    }

    pub(super) fn logged_in(folder: &Path) -> Self {
        let files = fs::read_dir(folder).into_iter().flatten().flatten();
        let logs = files.filter(|file| file.file_name().to_string_lossy().starts_with(LOG));
        let mut paths = BTreeSet::new();
        for log in logs.flat_map(|file| fs::read(file.path())) {
            for line in LOADED.captures_iter(&log) {
                let name = String::from_utf8_lossy(&line[1]).into_owned();
                let path =
                    if name.contains('/') { Ok(name.into()) } else { program::locate(&[name]) };
                paths.extend(path.ok().filter(|path| path.is_file() && !path.starts_with(folder)));
            }
        }
        Self(paths)
    }

    /// Each file but those in `known`, and this program.
    pub(super) fn fingerprint(self, known: &[Pinned]) -> Vec<Fingerprint> {
        let real = |path: &Path| path.canonicalize().ok();
        let mut seen: BTreeSet<_> = known.iter().map(|file| real(&file.path)).collect();
        seen.insert(super::this_program().ok().as_deref().and_then(real));
        let new = self.0.iter().filter(|path| seen.insert(real(path)));
        new.flat_map(|path| Fingerprint::new(path)).collect()
    }
}

/// A file that a tool reads, as it was.
#[derive(Clone)]
pub(super) struct Fingerprint {
    pub(super) file: Pinned,
    line: String,
}

impl Fingerprint {
    pub(super) fn new(path: &Path) -> io::Result<Self> {
        let mut digest = blake3::Hasher::new();
        let file = Pinned::new(path, &mut digest)?;
        let name = signature::one_line(&path.file_name().unwrap_or_default().to_string_lossy());
        Ok(Self { file, line: format!("{:.32} {name}\n", digest.finalize().to_hex()) })
    }
}

/// A line for each file: its digest and its name. Where it lies may differ between machines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Fingerprints(pub(crate) String);

impl Fingerprints {
    pub(super) fn of<'a>(files: impl Iterator<Item = &'a Fingerprint>) -> Self {
        Self(BTreeSet::from_iter(files.map(|file| file.line.as_str())).into_iter().collect())
    }

    /// The name of a file that both have, with other contents. A script may well run a program on
    /// one day and not on the next, so a file that only one has is no change.
    pub(crate) fn changed<'a>(&'a self, other: &Self) -> Option<&'a str> {
        let mut gone = self.0.lines().filter(|line| other.0.lines().all(|own| own != *line));
        gone.find_map(|line| {
            let (_, name) = line.split_once(' ')?;
            let is_named = |line: &str| line.split_once(' ').is_some_and(|(_, own)| own == name);
            other.0.lines().any(is_named).then_some(name)
        })
    }
}
