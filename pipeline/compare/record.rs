//! What a run recorded, in one shape for stores and baselines.

use crate::corpus::Digest;
use crate::replay::StoredRun;
use crate::skeleton::{Kind, Kinds};
use crate::store::{Location, Row, Shard, SweptModule};

/// A row with the module that it belongs to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry<'a> {
    pub(crate) module: &'a SweptModule,
    pub(crate) row: &'a Row,
}

impl<'a> Entry<'a> {
    pub(crate) fn all(module: &'a SweptModule) -> impl Iterator<Item = Self> {
        module.rows.iter().map(move |row| Self { module, row })
    }

    /// Its module, with this row alone.
    pub(super) fn to_module(self) -> SweptModule {
        let (SweptModule { id, digest, places, also_in, .. }, row) = (self.module, self.row);
        let (places, also_in) = (places.clone(), also_in.clone());
        SweptModule { id: *id, digest: *digest, places, also_in, rows: vec![row.clone()] }
    }

    /// The row of a module that [`Self::to_module`] made.
    pub(super) fn only(module: &'a SweptModule) -> Self {
        Self { module, row: &module.rows[0] }
    }

    /// The copy that stands for all of them in a listing.
    pub(crate) fn place(self) -> Option<&'a Location> {
        self.module.places.iter().min()
    }

    pub(crate) fn to_example(self) -> Example {
        let place = self.place().cloned().unwrap_or_default();
        Example { digest: self.module.digest, place, row: self.row.clone() }
    }
}

/// An [`Entry`] that is kept to be shown.
#[derive(Clone, Debug)]
pub(crate) struct Example {
    pub(crate) digest: Digest,
    pub(crate) place: Location,
    pub(crate) row: Row,
}

impl Example {
    /// Enough of the digest for `show`, `extract` and a waiver.
    pub(crate) fn short_digest(&self) -> String {
        self.digest.to_string()[..12].to_owned()
    }

    /// Keeps whichever has fewer blocks. Ties are broken so that the order of offers is no matter.
    pub(crate) fn keep_smaller(&mut self, other: Entry<'_>) {
        let key = |digest, row: &Row| (row.blocks.unwrap_or(u32::MAX), digest, row.function);
        if key(other.module.digest, other.row) < key(self.digest, &self.row) {
            *self = other.to_example();
        }
    }
}

/// What a verdict says of a run, besides its rows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Provenance {
    pub(crate) label: String,
    /// Where the run is kept: `run 3 of spvsweep.db`, or a baseline's file name.
    pub(crate) place: String,
    pub(crate) is_baseline: bool,
    pub(crate) structurizer: String,
    pub(crate) tool_version: String,
    /// In UTC, as RFC 3339.
    pub(crate) started: String,
    pub(crate) inputs: Vec<String>,
    pub(crate) whole_modules: bool,
    pub(crate) unstructured: bool,
    /// 1 for a structurizer in this process.
    pub(crate) trips: u32,
    /// The version of the check that judged an external tool.
    pub(crate) check: Option<u32>,
    /// A digest of an external tool, with its libraries and limits.
    pub(crate) tool: Option<String>,
    /// The kinds that its skeletons do without.
    pub(crate) left_out: Option<String>,
    /// How many skeletons a tool's run has a verdict on, and how many of them `--cache` gave.
    pub(crate) skeletons: Option<(u32, u32)>,
    pub(crate) partial: Option<Partial>,
}

/// Why a run holds only a part of its inputs. It prints as the end of a sentence about the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub(crate) enum Partial {
    #[strum(to_string = "is unfinished")]
    Unfinished,
    #[strum(to_string = "is only shard {0}: `spvsweep merge` joins shards")]
    Shard(Shard),
}

impl Provenance {
    /// What each of its outcomes is of.
    pub(crate) fn unit(&self) -> &'static str {
        if self.whole_modules { "module" } else { "function" }
    }

    /// Those that its skeletons do without, though the base was tried on them.
    pub(super) fn kinds_lost_since(&self, base: &Self) -> Kinds {
        let left_out = |run: &Self| Kind::named(run.left_out.as_deref().unwrap_or_default());
        // The first check's skeletons had no kinds.
        if base.check == Some(1) { Kinds::new() } else { &left_out(self) - &left_out(base) }
    }

    pub(crate) fn of(StoredRun { store, run }: &StoredRun) -> Self {
        let partial = match run.shard.filter(|shard| shard.count > 1) {
            _ if !run.is_finished() => Some(Partial::Unfinished),
            shard => shard.map(Partial::Shard),
        };
        let own_version = format!("spvsweep {}", run.spvsweep_version);
        Self {
            label: run.label.clone(),
            place: format!("run {} of {}", run.id, store.path().display()),
            is_baseline: false,
            structurizer: run.structurizer.clone(),
            tool_version: match &run.tool_version {
                Some(version) => format!("{version}, under {own_version}"),
                None => own_version,
            },
            started: format!("{:.0}", run.started_at),
            inputs: run.inputs.clone(),
            whole_modules: run.whole_modules,
            unstructured: run.unstructured,
            trips: run.trips.unwrap_or(1),
            check: run.check,
            tool: run.tool.clone(),
            left_out: run.left_out.clone(),
            skeletons: run.skeletons,
            partial,
        }
    }
}
