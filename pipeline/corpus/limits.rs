//! What one file may cost. `docs/inputs.md` lists the same numbers.

use std::cell::Cell;

use super::sink::Sink;
use super::skip::{Problem, Reason};

pub(super) const MIB: usize = 1 << 20;

/// The most that is held in memory as one piece: a module, its text, a Fossilize record, a nested
/// zip, or a decompressor's window.
pub(super) const PIECE: usize = 256 * MIB;

/// Containers inside containers. A `.tar.gz` counts as two.
pub(super) const NESTING: usize = 8;

/// How often one game enters a folder by links that lie in linked folders. Only those multiply.
pub(super) const LINKED_VISITS: u32 = 8;

/// A file may unpack to this many bytes, plus `UNPACKED_RATIO` times its size.
const UNPACKED_BASE: u64 = 4 << 30;
const UNPACKED_RATIO: u64 = 2000;

/// What an archive's entry costs besides its bytes, which bounds the number of empty ones.
pub(super) const ENTRY_COST: u64 = 4096;

pub(super) fn piece_too_large(what: &str) -> Problem {
    Reason::TooLarge.because(format!("{what} is over the limit of {} MiB", PIECE / MIB))
}

/// Decides whether the reading of a file goes on.
pub(super) struct Budget<'a> {
    sink: &'a dyn Sink,
    allowed: u64,
    unpacked: Cell<u64>,
}

impl<'a> Budget<'a> {
    pub(super) fn new(file_size: u64, sink: &'a dyn Sink) -> Self {
        let allowed = UNPACKED_BASE.saturating_add(file_size.saturating_mul(UNPACKED_RATIO));
        Self { sink, allowed, unpacked: Cell::new(0) }
    }

    pub(super) fn charge(&self, bytes: u64) {
        self.unpacked.set(self.unpacked.get().saturating_add(bytes));
    }

    /// Gives up at once if `bytes` more, which cannot be avoided, would not fit.
    pub(super) fn foresee(&self, bytes: u64) {
        if self.unpacked.get().saturating_add(bytes) > self.allowed {
            self.charge(bytes);
        }
    }

    pub(super) fn overrun(&self) -> Option<Problem> {
        (self.unpacked.get() > self.allowed).then(|| {
            Reason::TooLarge.because(format!(
                "unpacks to more than the limit of {} GiB plus {UNPACKED_RATIO} times its size; \
                 the rest was not read",
                UNPACKED_BASE >> 30
            ))
        })
    }

    pub(super) fn halted(&self) -> bool {
        self.unpacked.get() > self.allowed || self.sink.stopped()
    }
}
