//! Passes one file's findings to the sink.

use std::path::Path;

use super::place::Place;
use super::skip::Problem;
use super::{Found, Sink, Skipped};

#[derive(Clone, Copy)]
pub(super) struct Output<'a> {
    pub(super) path: &'a Path,
    pub(super) sink: &'a dyn Sink,
}

impl Output<'_> {
    pub(super) fn module(self, place: &Place, words: &[u32]) {
        if !self.sink.stopped() {
            self.sink.module(Found { words, member: place.member.as_deref(), game: &place.game });
        }
    }

    /// Says nothing after a stop, which makes sound input look cut off.
    pub(super) fn skip(self, place: &Place, Problem { reason, detail }: Problem) {
        if !self.sink.stopped() {
            let (path, member) = (self.path.to_owned(), place.member.clone());
            self.sink.skipped(Skipped { path, member, reason, detail });
        }
    }

    pub(super) fn wants(self, place: &Place) -> bool {
        !self.sink.stopped() && place.member.as_deref().is_none_or(|member| self.sink.wants(member))
    }
}
