//! Where a stored module came from.

use std::path::PathBuf;

use rusqlite::params;

use super::{Error, InputFile, RunId, Store, sql};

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

impl Store {
    /// Up to `limit` hex digests that start with `prefix`, in order.
    pub(crate) fn digests_with_prefix(
        &self,
        prefix: &str,
        limit: u32,
    ) -> Result<Vec<String>, Error> {
        let prefix = prefix.to_ascii_lowercase();
        self.rows(sql!("digests_with_prefix"), params![prefix, limit], |row| row.get(0))
    }

    /// The distinct copies of a module in one run, or in all with the latest first.
    pub(crate) fn sources(&self, digest: &str, run: Option<RunId>) -> Result<Vec<Source>, Error> {
        self.rows(sql!("sources_of_module"), params![digest, run], |row| {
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
