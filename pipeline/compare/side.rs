//! One side of a comparison: a stored run or a baseline, read as a sorted stream of modules.

use std::ops::ControlFlow;

use super::baseline::Baseline;
use super::record::{Entry, Provenance};
use super::summary::Totals;
use crate::replay::StoredRun;
use crate::skeleton::Kinds;
use crate::store::{self, ModuleId, Order, SweptModule};

pub(crate) enum Side {
    /// With the kinds that it has lost since the other side, which its rows then name.
    Run(Box<StoredRun>, Kinds),
    Baseline(Box<Baseline>),
}

/// The ids of the modules to read, in order, or `None` for all.
pub(super) type Only<'a> = Option<&'a [ModuleId]>;

impl From<StoredRun> for Side {
    fn from(run: StoredRun) -> Self {
        Self::Run(run.into(), Kinds::new())
    }
}

impl Side {
    /// Makes it the candidate that is held against `base`.
    pub(super) fn note_lost_kinds(&mut self, base: &Self) {
        let kinds = self.provenance().kinds_lost_since(&base.provenance());
        if let Self::Run(_, lost) = self {
            *lost = kinds;
        }
    }

    pub(crate) fn provenance(&self) -> Provenance {
        match self {
            Self::Run(run, _) => Provenance::of(run),
            Self::Baseline(baseline) => baseline.provenance.clone(),
        }
    }

    pub(crate) fn stored(&self) -> Option<&StoredRun> {
        match self {
            Self::Run(run, _) => Some(run),
            Self::Baseline(_) => None,
        }
    }

    /// Whether its structurizer was tried on any function of several blocks.
    pub(super) fn has_tested_a_branch(&self) -> Result<bool, store::Error> {
        match self {
            Self::Run(stored, _) => stored.store.has_tested_a_branch(&stored.run),
            Self::Baseline(baseline) => Ok(baseline.has_tested_a_branch()),
        }
    }

    /// Whether both are runs of one store, and so give a module the same id.
    pub(super) fn shares_store(&self, other: &Self) -> bool {
        self.stored().zip(other.stored()).is_some_and(|(a, b)| a.store.path() == b.store.path())
    }

    /// Shows `visit` every function once, and returns their totals.
    pub(crate) fn survey(&self, mut visit: impl FnMut(Entry<'_>)) -> Result<Totals, store::Error> {
        let mut totals = Totals::default();
        self.each_module(Order::Stored, None, |module| {
            totals.add(&module);
            Entry::all(&module).for_each(&mut visit);
            ControlFlow::Continue(())
        })?;
        Ok(totals)
    }

    /// Stops at the first error of `visit`.
    pub(super) fn each_entry<E: From<store::Error>>(
        &self,
        order: Order,
        only: Only,
        mut visit: impl FnMut(Entry<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut visited = Ok(());
        self.each_module(order, only, |module| {
            visited = Entry::all(&module).try_for_each(&mut visit);
            if visited.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        visited
    }

    pub(super) fn each_module(
        &self,
        order: Order,
        only: Only,
        visit: impl FnMut(SweptModule) -> ControlFlow<()>,
    ) -> Result<(), store::Error> {
        match self {
            Self::Run(run, lost) => run.store.each_module(&run.run, order, only, lost, visit),
            Self::Baseline(baseline) => {
                let is_wanted = |id| only.is_none_or(|only| only.binary_search(&id).is_ok());
                let _ = baseline.modules(order).filter(|it| is_wanted(it.id)).try_for_each(visit);
                Ok(())
            }
        }
    }
}
