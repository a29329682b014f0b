//! What takes the findings of a read.

use super::skip::Skipped;

/// One copy of a module, lent to a [`Sink`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Found<'a> {
    /// In the machine's byte order, without padding. They start with the magic number, and
    /// nothing else about them has been checked.
    pub(crate) words: &'a [u32],
    /// Unique among the file's modules, and the same on every read. `None` for a whole file.
    pub(crate) member: Option<&'a str>,
    pub(crate) game: &'a str,
}

/// Takes what one file holds, from several threads at once and in no fixed order.
pub(crate) trait Sink: Sync {
    fn module(&self, found: Found<'_>);

    /// Several skips can share a member, with each other or with a module.
    fn skipped(&self, skipped: Skipped);

    /// Asked before a member is opened. On `false`, neither it nor its own members are reported.
    fn wants(&self, _member: &str) -> bool {
        true
    }

    /// Polled often. Once it is true it must stay true.
    fn stopped(&self) -> bool {
        false
    }
}

/// The sink asked to stop, so it may have had only a part of the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("stopped before the end of the file")]
pub(crate) struct Stopped;
