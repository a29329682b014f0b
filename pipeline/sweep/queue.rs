//! The bounded queue between the threads that read a dump and those that run tools.
//!
//! Each run gets each distinct skeleton once. A reader never waits for a verdict, only for room.

use std::mem;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock};

use crossbeam_channel::{Receiver, Sender};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::check::Case;
use crate::corpus::Digest;
use crate::skeleton::Skeleton;
use crate::store::{Committed, RunId};

/// A batch is full at this size, so that large members do not add up to a timeout.
const MAX_BATCH_WORDS: usize = 1 << 20;
/// The skeletons whose digests are remembered have at most this many blocks in all.
const MAX_REMEMBERED_BLOCKS: usize = 1 << 17;

/// A case that one run has yet to try.
pub(super) struct Work {
    run: RunId,
    case: Arc<Case>,
}

pub(super) struct Batch {
    pub(super) run: RunId,
    pub(super) cases: Vec<Arc<Case>>,
}

/// One run's share of the queue.
pub(super) struct Lane {
    /// The cases that it has a verdict on or has queued, by [`Committed::key`].
    claimed: FxHashSet<u128>,
    batch_size: usize,
    filling: Vec<Arc<Case>>,
}

impl Lane {
    pub(super) fn new(tried: FxHashSet<u128>, batch_size: usize) -> Self {
        Self { claimed: tried, batch_size, filling: Vec::new() }
    }
}

pub(super) struct Queue {
    lanes: FxHashMap<RunId, Mutex<Lane>>,
    batches: Sender<Batch>,
    recent: RwLock<Recent>,
}

/// Most functions have a skeleton that was seen before, and encoding costs more than looking.
#[derive(Default)]
struct Recent {
    digests: FxHashMap<Skeleton, Digest>,
    blocks: usize,
}

impl Queue {
    /// `room` counts batches.
    pub(super) fn new(lanes: Vec<(RunId, Lane)>, room: usize) -> (Self, Receiver<Batch>) {
        let (batches, receiver) = crossbeam_channel::bounded(room);
        let lanes = lanes.into_iter().map(|(run, lane)| (run, Mutex::new(lane))).collect();
        (Self { lanes, batches, recent: RwLock::default() }, receiver)
    }

    /// Returns the case's digest, and adds it to `work` if it is new to the run.
    pub(super) fn claim(&self, run: RunId, case: &Arc<Case>, work: &mut Vec<Work>) -> Digest {
        if self.lane(run).claimed.insert(Committed::key(case.digest())) {
            // Runs that are given one skeleton share it, and so the search for its inputs.
            let twin = work
                .iter()
                .rev()
                .take(self.lanes.len())
                .find(|it| it.case.digest() == case.digest());
            work.push(Work { run, case: Arc::clone(twin.map_or(case, |twin| &twin.case)) });
        }
        case.digest()
    }

    pub(super) fn claim_skeleton(
        &self,
        run: RunId,
        skeleton: Skeleton,
        work: &mut Vec<Work>,
    ) -> Digest {
        let known = self
            .recent
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .digests
            .get(&skeleton)
            .copied();
        if let Some(digest) =
            known.filter(|&it| self.lane(run).claimed.contains(&Committed::key(it)))
        {
            return digest;
        }
        let digest = self.claim(run, &Case::of_skeleton(&skeleton).into(), work);
        let mut recent = self.recent.write().unwrap_or_else(PoisonError::into_inner);
        if recent.blocks > MAX_REMEMBERED_BLOCKS {
            *recent = Recent::default();
        }
        recent.blocks += skeleton.block_count();
        recent.digests.insert(skeleton, digest);
        digest
    }

    /// Waits while the queue is full.
    pub(super) fn push(&self, Work { run, case }: Work) {
        let mut lane = self.lane(run);
        lane.filling.push(case);
        let words: usize = lane.filling.iter().map(|case| case.words().len()).sum();
        if lane.filling.len() >= lane.batch_size || words >= MAX_BATCH_WORDS {
            let cases = mem::take(&mut lane.filling);
            drop(lane);
            self.send(Batch { run, cases });
        }
    }

    /// Sends the batches that are not full. Its receivers end once they have taken all.
    pub(super) fn close(self) {
        for &run in self.lanes.keys() {
            let cases = mem::take(&mut self.lane(run).filling);
            if !cases.is_empty() {
                self.send(Batch { run, cases });
            }
        }
    }

    fn send(&self, batch: Batch) {
        // The receivers leave early only when the sweep has failed.
        let _ = self.batches.send(batch);
    }

    fn lane(&self, run: RunId) -> MutexGuard<'_, Lane> {
        self.lanes[&run].lock().unwrap_or_else(PoisonError::into_inner)
    }
}
