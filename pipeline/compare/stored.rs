//! A run in a store, as one side of a comparison.

use std::path::Path;

use super::record::Provenance;
use crate::store::{Error, Run, Store};

/// A run, with a connection of its own so that two can be read at once.
pub(crate) struct StoredRun {
    pub(crate) store: Store,
    pub(crate) run: Run,
}

impl StoredRun {
    pub(crate) fn open(store: &Path, name: &str) -> Result<Self, Error> {
        Self::of(Store::open_read_only(store)?, name)
    }

    pub(crate) fn of(store: Store, name: &str) -> Result<Self, Error> {
        Ok(Self { run: store.run(name)?, store })
    }

    pub(crate) fn provenance(&self) -> Provenance {
        let run = &self.run;
        let partial = match run.shard.filter(|shard| shard.count > 1) {
            _ if !run.is_finished() => Some("is unfinished".to_owned()),
            Some(shard) => Some(format!("is only shard {shard}: `spvsweep merge` joins shards")),
            None => None,
        };
        let own_version = format!("spvsweep {}", run.spvsweep_version);
        Provenance {
            label: run.label.clone(),
            origin: format!("run {} of {}", run.id, self.store.path().display()),
            is_baseline: false,
            structurizer: run.structurizer.clone(),
            tool_version: match &run.tool_version {
                Some(version) => format!("{version}, under {own_version}"),
                None => own_version,
            },
            started: format!("{:.0}", run.started_at),
            inputs: run.inputs.clone(),
            whole_modules: run.whole_modules,
            trips: run.trips.unwrap_or(1),
            check: run.check,
            tool: run.tool.clone(),
            left_out: run.left_out.clone(),
            partial,
        }
    }
}
