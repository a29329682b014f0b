//! Spreads the decoding of a container's members over the thread pool.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::origin::Origin;
use super::output::Output;
use super::payload::{self, Packing};
use super::{binary, text};

/// A piece of a file that can be decoded with no knowledge of the rest.
pub(super) struct Job {
    pub(super) origin: Origin,
    pub(super) kind: Kind,
    pub(super) bytes: Vec<u8>,
}

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Module,
    Text,
    Record(Packing),
}

/// Large enough that handing a batch over costs little beside its work.
const BATCH_BYTES: usize = 128 << 10;

/// What a job holds besides its bytes, roughly.
const JOB_BYTES: usize = 256;

/// The weight of the batches that wait for a thread. All files share one bound, so that memory
/// does not grow with the square of the number of threads.
static WAITING: AtomicUsize = AtomicUsize::new(0);

/// Collects jobs into batches. When enough batches wait, the caller does the work itself, so it
/// never blocks and never runs far ahead.
pub(super) struct Batcher<'a, 'scope> {
    scope: &'a rayon::Scope<'scope>,
    output: Output<'scope>,
    jobs: Vec<Job>,
    weight: usize,
    total_weight: usize,
}

impl<'a, 'scope> Batcher<'a, 'scope> {
    pub(super) fn new(scope: &'a rayon::Scope<'scope>, output: Output<'scope>) -> Self {
        Self { scope, output, jobs: Vec::new(), weight: 0, total_weight: 0 }
    }

    pub(super) fn push(&mut self, job: Job) {
        // Batches start as single jobs, so that a small container also spreads out, which
        // matters when an external tool takes seconds over each module.
        if self.weight > BATCH_BYTES.min(self.total_weight / 256) {
            self.dispatch();
        }
        let weight = job.bytes.capacity() + JOB_BYTES;
        self.weight += weight;
        self.total_weight = self.total_weight.saturating_add(weight);
        self.jobs.push(job);
    }

    pub(super) fn finish(self) {
        run(self.output, self.jobs);
    }

    fn dispatch(&mut self) {
        let (output, jobs) = (self.output, std::mem::take(&mut self.jobs));
        // A small batch counts as a full one, which also bounds how many wait.
        let weight = std::mem::take(&mut self.weight).max(BATCH_BYTES);
        let others = rayon::current_num_threads() - 1;
        if WAITING.load(Relaxed) >= others * 32 * BATCH_BYTES {
            return run(output, jobs);
        }
        WAITING.fetch_add(weight, Relaxed);
        self.scope.spawn(move |_| {
            WAITING.fetch_sub(weight, Relaxed);
            run(output, jobs);
        });
    }
}

fn run(output: Output<'_>, jobs: Vec<Job>) {
    for Job { origin, kind, bytes } in jobs.into_iter().take_while(|_| !output.sink.stopped()) {
        match kind {
            Kind::Module => binary::report_bytes(output, &origin, &bytes),
            Kind::Text => text::report(output, &origin, &bytes),
            Kind::Record(packing) => {
                payload::report_record(output, &origin, packing, &bytes);
            }
        }
    }
}
