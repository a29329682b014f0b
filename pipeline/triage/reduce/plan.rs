//! The order in which a reduction tries its edits.

use std::ops::Range;

/// Which edit to try next, and on which of how many equal parts of its sites.
#[derive(Clone)]
pub(super) struct Plan<E> {
    edits: Vec<E>,
    parts: usize,
    edit: usize,
    part: usize,
}

impl<E: Copy> Plan<E> {
    pub(super) fn new(edits: Vec<E>) -> Self {
        Self { edits, parts: 1, edit: 0, part: 0 }
    }

    /// Each edit gets its coarse parts before any gets finer ones, so that something large shrinks
    /// before anything is tried on each of its sites.
    pub(super) fn next(&mut self, sites_of: impl Fn(E) -> usize) -> Option<(E, Range<usize>)> {
        loop {
            let Some(&edit) = self.edits.get(self.edit) else {
                if self.edits.iter().all(|&edit| sites_of(edit) <= self.parts) {
                    return None;
                }
                (self.parts, self.edit, self.part) = (2 * self.parts, 0, 0);
                continue;
            };
            let sites = sites_of(edit);
            let width = sites.div_ceil(self.parts);
            let start = self.part * width;
            if start < sites {
                self.part += 1;
                return Some((edit, start..sites.min(start + width)));
            }
            (self.edit, self.part) = (self.edit + 1, 0);
        }
    }
}
