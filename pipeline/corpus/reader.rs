//! The one thread that goes through a file in order.

use super::batch::{Batcher, Job, Kind};
use super::limits::{self, Budget};
use super::origin::Origin;
use super::output::Output;
use super::skip::{Problem, Reason};

/// Choices that change which modules a file gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Options {
    /// Look for modules embedded in files of no known form.
    pub(crate) carve: bool,
}

pub(super) struct Reader<'a, 'scope> {
    pub(super) output: Output<'scope>,
    pub(super) budget: &'a Budget<'a>,
    pub(super) options: Options,
    batcher: Batcher<'a, 'scope>,
    depth: usize,
}

impl<'a, 'scope> Reader<'a, 'scope> {
    pub(super) fn new(
        scope: &'a rayon::Scope<'scope>,
        output: Output<'scope>,
        budget: &'a Budget<'a>,
        options: Options,
    ) -> Self {
        Self { output, budget, options, batcher: Batcher::new(scope, output), depth: 0 }
    }

    pub(super) fn submit(&mut self, origin: Origin, kind: Kind, bytes: Vec<u8>) {
        self.batcher.push(Job { origin, kind, bytes });
    }

    /// Once the budget is spent, one row for the file says so, rather than one for each level.
    pub(super) fn skip(&self, origin: &Origin, problem: Problem) {
        if !self.budget.halted() {
            self.output.skip(origin, problem);
        }
    }

    /// Runs `read` one container deeper.
    pub(super) fn nested(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        if self.depth == limits::NESTING {
            let detail = format!("over the limit of {} nested containers", limits::NESTING);
            return Err(Reason::TooDeep.because(detail));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    pub(super) fn finish(self) {
        self.batcher.finish();
    }
}
