//! Runs contenders in turns, so that a slow spell of the machine falls on all alike.

use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};

/// A name, and the work. It is given a path where it may make a store.
pub type Contender<'a> = (&'a str, &'a (dyn Fn(&Path) -> Result<()> + Sync));

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cores {
    /// A sweep's writer then shares the core with its one worker.
    One,
    All,
}

pub struct Timer {
    pub rounds: u32,
}

impl Timer {
    /// Prints each contender's time, and its ratio to the first one's.
    pub fn compare(&self, title: &str, cores: Cores, contenders: &[Contender]) -> Result<()> {
        // On a thread of its own, which takes the pinning with it when it ends.
        let times =
            std::thread::scope(|scope| scope.spawn(|| self.measure(cores, contenders)).join());
        let times = times.map_err(|_| anyhow!("a contender panicked"))??;
        let milliseconds = |times: &[Duration], at: usize| times[at].as_secs_f64() * 1e3;
        let middle = self.rounds as usize / 2;
        let mut out = io::stdout().lock();
        writeln!(out, "{title}")?;
        for ((name, _), own) in contenders.iter().zip(&times) {
            let [least, median, most] = [0, middle, own.len() - 1].map(|at| milliseconds(own, at));
            let ratio = median / milliseconds(&times[0], middle);
            writeln!(
                out,
                "  {name:<22}{median:>9.1} ms {ratio:>7.2}x   ({least:.1} to {most:.1})"
            )?;
        }
        Ok(())
    }

    /// Each contender's times, sorted.
    fn measure(&self, cores: Cores, contenders: &[Contender]) -> Result<Vec<Vec<Duration>>> {
        if cores == Cores::One {
            pin_to_this_core()?;
        }
        let mut times = vec![Vec::new(); contenders.len()];
        for _ in 0..self.rounds {
            for ((_, work), times) in contenders.iter().zip(&mut times) {
                let folder = tempfile::tempdir()?;
                let start = Instant::now();
                work(&folder.path().join("bench.db"))?;
                times.push(start.elapsed());
            }
        }
        times.iter_mut().for_each(|times| times.sort());
        Ok(times)
    }
}

/// Threads that this one starts inherit it.
fn pin_to_this_core() -> Result<()> {
    // SAFETY: all zeros is an empty set, and the set outlives the call that reads it.
    let status = unsafe {
        let mut set: libc::cpu_set_t = std::mem::zeroed();
        libc::CPU_SET(libc::sched_getcpu().try_into()?, &mut set);
        libc::sched_setaffinity(0, size_of_val(&set), &set)
    };
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error().into()) }
}
