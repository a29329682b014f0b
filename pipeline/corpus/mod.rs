//! Finds modules in folders and containers, by content.
//!
//! [`walk`] lists files, and [`read`] hands each file's modules to a [`Sink`]. One thread goes
//! through a file's containers in order, so names, games and limits never depend on timing.
//! Decoding the modules, and the sink's own work, spread over the current rayon pool.

// Each module imports only from the groups above its own.
mod digest;
mod origin;
mod skip;

mod sink;

mod limits;
mod output;

mod binary;
mod stream;

mod compression;
mod extent;
mod payload;

mod text;
mod walk;

mod batch;

mod reader;

mod archive;
mod carve;
mod fossilize;

mod form;

mod file;

mod lookup;
mod pick;

pub(crate) use digest::Digest;
pub(crate) use file::read;
pub(crate) use lookup::{FindError, find};
pub(crate) use pick::{Pick, Picked, pick};
pub(crate) use reader::Options;
pub(crate) use sink::{Found, Sink};
pub(crate) use skip::{CARVING_FINDS, Reason, Skipped, skip_summary};
pub(crate) use walk::{Input, Stamp, walk};
