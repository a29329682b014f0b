//! A run, with the store that holds it.

use std::path::Path;

use crate::store::{Error, Run, Store};

/// It has a connection of its own, so that two runs can be read at once.
pub(crate) struct StoredRun {
    pub(crate) store: Store,
    pub(crate) run: Run,
}

impl StoredRun {
    pub(crate) fn open(store: &Path, name: &str) -> Result<Self, Error> {
        Self::of(Store::open_read_only(store)?, Some(name))
    }

    /// The latest run, if none is named.
    pub(crate) fn of(store: Store, name: Option<&str>) -> Result<Self, Error> {
        Ok(Self { run: store.run_or_latest(name)?, store })
    }
}
