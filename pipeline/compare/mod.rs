//! Changes between runs, and the release gate.
//!
//! Each side is read on its own thread as a stream of modules in one order, and the two streams
//! are merged. Memory grows only with what differs, and by skeleton with the distinct skeletons.

// Each module imports only from those in the groups above it.
mod record;
pub(crate) mod text;

mod change;
mod leftovers;

pub(crate) mod baseline;
mod pairing;
mod summary;

mod side;
mod skim;

mod skeletons;
mod walk;

mod alternatives;

mod comparison;

pub(crate) mod gate;
mod run;

pub(crate) use change::{Change, Pair, Role};
pub(crate) use comparison::Comparison;
pub(crate) use pairing::Match;
pub(crate) use record::{Entry, Example, Partial, Provenance};
pub(crate) use run::{Sequence, changes, compare};
pub(crate) use side::Side;
pub(crate) use summary::{Group, Summary, Totals};

pub(crate) use crate::store::Row;
