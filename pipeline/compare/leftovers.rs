//! The functions that found no counterpart, remembered so that they can be paired in another way.

use rustc_hash::FxHashSet;

use super::record::Entry;
use crate::store::ModuleId;

/// Those of one side.
#[derive(Clone, Default)]
pub(super) struct Leftovers {
    functions: FxHashSet<(ModuleId, Option<u32>)>,
    pub(super) have_a_skeleton: bool,
}

fn key(entry: Entry<'_>) -> (ModuleId, Option<u32>) {
    (entry.module.id, entry.row.function)
}

impl Leftovers {
    pub(super) fn insert(&mut self, entry: Entry<'_>) {
        self.functions.insert(key(entry));
        self.have_a_skeleton |= entry.row.skeleton.is_some();
    }

    pub(super) fn remove(&mut self, entry: Entry<'_>) {
        self.functions.remove(&key(entry));
    }

    pub(super) fn contains(&self, entry: Entry<'_>) -> bool {
        self.functions.contains(&key(entry))
    }

    pub(super) fn count(&self) -> u64 {
        self.functions.len() as u64
    }

    /// In order, and each once.
    pub(super) fn modules(&self) -> Vec<ModuleId> {
        let mut modules = Vec::from_iter(self.functions.iter().map(|&(module, _)| module));
        modules.sort_unstable();
        modules.dedup();
        modules
    }
}
