//! One side of a comparison: a stored run or a baseline, read as a sorted stream of modules.

use std::ops::ControlFlow;

use super::baseline::Baseline;
use super::record::{Entry, Module, Place, Provenance};
use super::stored::StoredRun;
use super::summary::Totals;
use crate::corpus::Digest;
use crate::store;

pub(crate) enum Side {
    Run(Box<StoredRun>),
    Baseline(Box<Baseline>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Order {
    /// As the rows lie on disk. It is the quickest, and only runs of one store share it.
    Stored,
    Digest,
    /// A module comes once for each path that holds it.
    Path,
}

/// A module's position in an [`Order`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Key {
    Stored(i64),
    Digest(Digest),
    Path { below: String, member: Option<String> },
}

impl Key {
    pub(super) fn path(place: &Place) -> Self {
        Self::Path { below: place.below.clone(), member: place.member.clone() }
    }
}

impl Side {
    pub(crate) fn provenance(&self) -> Provenance {
        match self {
            Self::Run(run) => run.provenance(),
            Self::Baseline(baseline) => baseline.provenance.clone(),
        }
    }

    pub(crate) fn stored(&self) -> Option<&StoredRun> {
        match self {
            Self::Run(run) => Some(run),
            Self::Baseline(_) => None,
        }
    }

    /// Shows `visit` every function once, and returns their totals.
    pub(crate) fn survey(&self, mut visit: impl FnMut(Entry<'_>)) -> Result<Totals, store::Error> {
        let mut totals = Totals::default();
        self.each_module(Order::Stored, |_, module| {
            totals.add(&module);
            module.entries().for_each(&mut visit);
            ControlFlow::Continue(())
        })?;
        Ok(totals)
    }

    pub(super) fn each_module(
        &self,
        order: Order,
        mut visit: impl FnMut(Key, Module) -> ControlFlow<()>,
    ) -> Result<(), store::Error> {
        match self {
            Self::Run(run) => run.each_module(order, visit).map_err(|error| run.store.error(error)),
            Self::Baseline(baseline) => {
                let _ = baseline.modules(order).try_for_each(|(key, module)| visit(key, module));
                Ok(())
            }
        }
    }
}
