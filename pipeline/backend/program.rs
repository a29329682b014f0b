//! Finds a tool's programs, and notices when they change.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, io};

/// The first of `names` that is a path to an executable file, or the name of one on `PATH`.
pub(super) fn locate(names: &[String]) -> Result<PathBuf, String> {
    let search_path = env::var_os("PATH").unwrap_or_default();
    let find = |name: &String| {
        if name.contains('/') {
            return Some(under_home(name)).filter(|path| is_executable(path));
        }
        // An empty entry means the working directory.
        let folders = env::split_paths(&search_path).map(|folder| Path::new(".").join(folder));
        folders.map(|folder| folder.join(name)).find(|path| is_executable(path))
    };
    names.iter().find_map(find).ok_or_else(|| match names {
        [path] if path.contains('/') && under_home(path).exists() => {
            format!("`{path}` is not an executable file")
        }
        [path] if path.contains('/') => format!("`{path}` does not exist"),
        [name] => format!("`{name}` is not on PATH"),
        _ if names.iter().all(|name| name.contains('/')) => {
            format!("none of `{}` exists", names.join("`, `"))
        }
        _ => format!("none of `{}` is on PATH", names.join("`, `")),
    })
}

/// A shell leaves the tilde in `mlir:~/build/bin/mlir-translate` alone.
pub(super) fn under_home(path: &str) -> PathBuf {
    match (path.strip_prefix("~/"), env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => path.into(),
    }
}

fn is_executable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

/// Whether an argument names code, as in `python3 tool.py` or `nice ./tool`, and not data or a log.
pub(super) fn is_code(argument: &Path) -> bool {
    is_executable(argument) || is_script(argument) && argument.is_file()
}

/// By its name alone.
pub(super) fn is_script(path: &Path) -> bool {
    const SCRIPTS: [&str; 9] = ["py", "sh", "js", "mjs", "pl", "rb", "lua", "jar", "wasm"];
    path.extension().is_some_and(|end| SCRIPTS.iter().any(|own| end == *own))
}

/// A file that is part of a tool, as it was when the tool was opened.
#[derive(Clone)]
pub(super) struct Pinned {
    pub(super) path: PathBuf,
    stamp: (u64, SystemTime),
}

impl Pinned {
    /// Pins the file, and adds its contents to `digest`.
    pub(super) fn new(path: &Path, digest: &mut blake3::Hasher) -> io::Result<Self> {
        let stamp = stamp(path)?;
        digest.update(&stamp.0.to_le_bytes()).update_reader(File::open(path)?)?;
        Ok(Self { path: path.to_owned(), stamp })
    }

    pub(super) fn has_changed(&self) -> bool {
        stamp(&self.path).ok() != Some(self.stamp)
    }
}

fn stamp(path: &Path) -> io::Result<(u64, SystemTime)> {
    let file = fs::metadata(path)?;
    Ok((file.len(), file.modified()?))
}
