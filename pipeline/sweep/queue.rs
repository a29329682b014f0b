//! The bounded queue between the threads that read a dump and those that run tools.
//!
//! Each run gets each distinct skeleton once. A reader never waits for a verdict, only for room.

use std::mem;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock};

use crossbeam_channel::{Receiver, Sender};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::case::Case;
use crate::corpus::Digest;
use crate::outcome::Outcome;
use crate::skeleton::{Motifs, Skeleton};
use crate::store::{Committed, RunId};
use crate::subject::Order;

/// A batch is full at this size, so that large members do not add up to a timeout.
const MAX_BATCH_WORDS: usize = 1 << 20;
/// The skeletons whose digests are remembered have at most this many blocks in all.
const MAX_REMEMBERED_BLOCKS: usize = 1 << 17;

/// A case that one run has yet to try.
pub(super) struct Work {
    run: RunId,
    member: Member,
}

/// A case, with its motifs unless it is a whole module.
pub(super) type Member = (Arc<Case>, Option<Motifs>);

pub(super) struct Batch {
    pub(super) run: RunId,
    pub(super) members: Vec<Member>,
}

/// One run's share of the queue.
pub(super) struct Lane {
    /// The cases that it has a verdict on or has queued, by [`Committed::key`].
    claimed: FxHashSet<u128>,
    batch_size: usize,
    filling: Vec<Member>,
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

    /// Returns the module's digest, and adds it to `work` if it is new to the run.
    pub(super) fn claim_module(
        &self,
        run: RunId,
        case: &Arc<Case>,
        work: &mut Vec<Work>,
    ) -> Digest {
        work.extend(
            self.claim(run, case.digest()).then(|| Work { run, member: (Arc::clone(case), None) }),
        );
        case.digest()
    }

    /// The same for a skeleton. One that no tool may be given has its outcome at once.
    pub(super) fn claim_skeleton(
        &self,
        run: RunId,
        order: Order,
        work: &mut Vec<Work>,
    ) -> Result<Digest, Box<Outcome>> {
        let recent = self.recent.read().unwrap_or_else(PoisonError::into_inner);
        let known =
            recent.digests.get(&order.skeleton).copied().filter(|_| order.verbatim.is_none());
        drop(recent);
        if let Some(digest) =
            known.filter(|&it| self.lane(run).claimed.contains(&Committed::key(it)))
        {
            return Ok(digest);
        }
        // Runs that are given one skeleton share it, and so the search for its inputs.
        let mut twins = work.iter().rev().take(self.lanes.len()).map(|work| &work.member);
        let member = match twins.find(|(case, _)| Some(case.digest()) == known) {
            Some(twin) => twin.clone(),
            None => {
                let case = order.case()?;
                let motifs = order.motifs(&case);
                (case.into(), Some(motifs))
            }
        };
        let digest = member.0.digest();
        work.extend(self.claim(run, digest).then_some(Work { run, member }));
        if order.verbatim.is_none() {
            self.remember(order.skeleton, digest);
        }
        Ok(digest)
    }

    fn claim(&self, run: RunId, digest: Digest) -> bool {
        self.lane(run).claimed.insert(Committed::key(digest))
    }

    fn remember(&self, skeleton: Skeleton, digest: Digest) {
        let mut recent = self.recent.write().unwrap_or_else(PoisonError::into_inner);
        if recent.blocks > MAX_REMEMBERED_BLOCKS {
            *recent = Recent::default();
        }
        recent.blocks += skeleton.block_count();
        recent.digests.insert(skeleton, digest);
    }

    /// Waits while the queue is full.
    pub(super) fn push(&self, Work { run, member }: Work) {
        let mut lane = self.lane(run);
        lane.filling.push(member);
        let words: usize = lane.filling.iter().map(|(case, _)| case.words().len()).sum();
        if lane.filling.len() >= lane.batch_size || words >= MAX_BATCH_WORDS {
            let members = mem::take(&mut lane.filling);
            drop(lane);
            self.send(Batch { run, members });
        }
    }

    /// Sends the batches that are not full. Its receivers end once they have taken all.
    pub(super) fn close(self) {
        for &run in self.lanes.keys() {
            let members = mem::take(&mut self.lane(run).filling);
            if !members.is_empty() {
                self.send(Batch { run, members });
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
