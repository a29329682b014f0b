//! The one thread that writes a sweep's records, and when it commits.

use std::thread;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, TryRecvError};

use crate::store::{self, LOCK_POLL, Record, Recorder};

/// A record is committed within this time, unless commits have become costly.
const SHORTEST_TRANSACTION: Duration = Duration::from_millis(250);
const LONGEST_TRANSACTION: Duration = Duration::from_secs(5);
/// A commit rewrites the touched pages of the digest index, so its cost grows with the store. This
/// keeps that cost to a fixed share of the sweep's time.
const WORK_PER_COMMIT_TIME: u32 = 10;
/// Between batches the writer sleeps, which spares the workers a wake-up call for each record.
const NAP: Duration = Duration::from_millis(2);

/// Writes records until the senders are gone, and leaves the last transaction open. Unparking the
/// thread makes it notice the end at once.
pub(super) fn drain(
    records: Receiver<Record>,
    recorder: &mut Recorder,
) -> Result<(), store::Error> {
    let mut duration = SHORTEST_TRANSACTION;
    while let Ok(first) = records.recv() {
        recorder.begin()?;
        recorder.record(first)?;
        let deadline = Instant::now() + duration;
        while Instant::now() < deadline {
            match records.try_recv() {
                Ok(record) => recorder.record(record)?,
                Err(TryRecvError::Empty) => thread::park_timeout(NAP),
                Err(TryRecvError::Disconnected) => return Ok(()),
            }
        }
        recorder.commit()?;
        duration = (deadline.elapsed() * WORK_PER_COMMIT_TIME)
            .clamp(SHORTEST_TRANSACTION, LONGEST_TRANSACTION);
        // Gives another sweep that waits for the store its turn.
        thread::park_timeout(LOCK_POLL * 2);
    }
    Ok(())
}
