//! Where a stored module came from.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{self, Path, PathBuf};

use rusqlite::params;

use super::{Error, InputFile, RunId, Store, sql};
use crate::corpus::Digest;

/// One copy of a module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Source {
    pub(crate) game: String,
    /// As the sweep's user saw it.
    pub(crate) path: String,
    pub(crate) member: Option<String>,
    /// Where the file was, from any working directory.
    pub(crate) absolute: PathBuf,
    /// Whether the sweep ran with `--carve`.
    pub(crate) carved: bool,
}

/// Some of a store's sweeps.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Sweeps {
    All,
    Of(RunId),
    Holding(Digest),
}

impl Store {
    /// Whether one of the sweeps found a module in this file.
    pub(crate) fn swept(&self, file: &Path, sweeps: Sweeps) -> Result<bool, Error> {
        let (run, module) = match sweeps {
            Sweeps::All => (None, None),
            Sweeps::Of(run) => (Some(run), None),
            Sweeps::Holding(module) => (None, Some(module.to_string())),
        };
        let names = |path: &Path| [path::absolute(path), path.canonicalize()].into_iter().flatten();
        let own = Vec::from_iter(names(file));
        let folders = self.rows(sql!("sources", "folders"), [], |row| {
            let (id, typed, absolute): (i64, String, Vec<u8>) = row.try_into()?;
            // The path as typed still leads there if the dump and the store have moved together.
            Ok((id, [Path::new(".").join(typed), OsStr::from_bytes(&absolute).into()]))
        })?;
        for (id, paths) in folders {
            for folder in paths.iter().flat_map(|path| names(path)) {
                for below in own.iter().flat_map(|name| name.strip_prefix(&folder)) {
                    let values = params![id, below.to_string_lossy(), run, module];
                    if self.rows(sql!("sources", "swept"), values, |row| row.get(0))?[0] {
                        return Ok(true);
                    }
                }
            }
        }
        Ok(false)
    }

    /// Up to `limit` hex digests that start with `prefix`, in order.
    pub(crate) fn digests_with_prefix(
        &self,
        prefix: &str,
        limit: u32,
    ) -> Result<Vec<String>, Error> {
        let prefix = prefix.to_ascii_lowercase();
        self.rows(sql!("sources", "digests_with_prefix"), params![prefix, limit], |row| row.get(0))
    }

    /// The distinct copies of a module in one run, or in all with the latest first.
    pub(crate) fn sources(&self, digest: &str, run: Option<RunId>) -> Result<Vec<Source>, Error> {
        self.rows(sql!("sources", "of_module"), params![digest, run], |row| {
            Ok(Source {
                game: row.get("game")?,
                path: row.get("path")?,
                member: row.get("member")?,
                absolute: InputFile::read(row)?.absolute(),
                carved: row.get("carved")?,
            })
        })
    }
}
