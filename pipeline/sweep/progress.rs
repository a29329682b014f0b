//! How far a sweep has come.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::inputs::Inputs;
use crate::plural::counted;
use crate::progress::Status;

/// How long each look at the progress may spend on counting the files that are still to come.
const COUNTING: Duration = Duration::from_millis(500);

/// One capture can be most of a sweep, so functions are counted as well as files.
#[derive(Default)]
pub(super) struct Progress {
    files: AtomicU64,
    functions: AtomicU64,
    cases: AtomicU64,
}

impl Progress {
    pub(super) fn file_done(&self) {
        self.files.fetch_add(1, Relaxed);
    }

    pub(super) fn functions_done(&self, count: usize) {
        self.functions.fetch_add(count as u64, Relaxed);
    }

    pub(super) fn skeletons_done(&self, count: usize) {
        self.cases.fetch_add(count as u64, Relaxed);
    }

    /// Walks the inputs a second time to learn how many files there are, but only once it is asked.
    pub(super) fn status(&self, inputs: &Inputs) -> impl FnMut() -> Status + Send {
        let (mut visits, mut found, mut is_counted) = (inputs.visits(), 0, false);
        move || {
            let start = Instant::now();
            while !is_counted && start.elapsed() < COUNTING {
                is_counted = visits.next().is_none();
                found += u64::from(!is_counted);
            }
            let [files, functions, cases] =
                [&self.files, &self.functions, &self.cases].map(|count| count.load(Relaxed));
            let all = counted(found.max(files), "file");
            let bound = if is_counted { "" } else { "at least " };
            let mut text =
                format!("read {files} of {bound}{all}, with {}", counted(functions, "function"));
            if cases > 0 {
                text += &format!("; tools have run on {}", counted(cases, "input"));
            }
            Status { share: (files, found), text }
        }
    }
}
