//! Passes one file's findings to the sink.

use std::path::Path;

use super::origin::Origin;
use super::sink::{Found, Sink};
use super::skip::{Problem, Skipped};

#[derive(Clone, Copy)]
pub(super) struct Output<'a> {
    pub(super) path: &'a Path,
    pub(super) sink: &'a dyn Sink,
}

impl Output<'_> {
    pub(super) fn module(self, origin: &Origin, words: &[u32]) {
        if !self.sink.stopped() {
            self.sink.module(Found { words, member: origin.member.as_deref(), game: &origin.game });
        }
    }

    /// Says nothing after a stop, which makes sound input look cut off.
    pub(super) fn skip(self, origin: &Origin, Problem { reason, detail }: Problem) {
        if !self.sink.stopped() {
            let (path, member) = (self.path.to_owned(), origin.member.clone());
            self.sink.skipped(Skipped { path, member, reason, detail });
        }
    }

    pub(super) fn wants(self, origin: &Origin) -> bool {
        !self.sink.stopped()
            && origin.member.as_deref().is_none_or(|member| self.sink.wants(member))
    }
}
