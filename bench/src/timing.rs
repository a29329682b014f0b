//! Runs contenders in turns, so that a slow spell of the machine falls on all alike.

use std::path::Path;
use std::thread;
use std::time::Instant;

use anyhow::{Result, anyhow};
use rustix::thread::{CpuSet, sched_getcpu, sched_setaffinity};

/// The work that is timed. It is given a path where it may make a store.
pub type Contender<'a> = Box<dyn Fn(&Path) -> Result<()> + Sync + 'a>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cores {
    /// A sweep's writer then shares the core with its one worker.
    One,
    All,
}

/// Each contender's median time, in seconds.
pub fn medians(rounds: u32, cores: Cores, contenders: Vec<Contender>) -> Result<Vec<f64>> {
    let measure = || {
        if cores == Cores::One {
            pin_to_this_core()?;
        }
        let mut times = vec![Vec::new(); contenders.len()];
        let mut turns = Vec::from_iter(contenders.iter().zip(&mut times));
        for _ in 0..rounds {
            // Whoever follows a peer finds the caches cold.
            turns.reverse();
            for (work, times) in &mut turns {
                let folder = tempfile::tempdir()?;
                let start = Instant::now();
                work(&folder.path().join("bench.db"))?;
                times.push(start.elapsed());
            }
        }
        let middle = rounds as usize / 2;
        Ok(times.iter_mut().map(|it| it.select_nth_unstable(middle).1.as_secs_f64()).collect())
    };
    // On a thread of its own, which takes the pinning with it when it ends.
    thread::scope(|scope| scope.spawn(measure).join())
        .map_err(|_| anyhow!("a contender panicked"))?
}

/// Processes that this thread starts inherit it.
fn pin_to_this_core() -> Result<()> {
    let mut set = CpuSet::new();
    set.set(sched_getcpu());
    Ok(sched_setaffinity(None, &set)?)
}
