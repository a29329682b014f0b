//! The progress bar.

use std::fmt::Write;
use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use indicatif::{HumanCount, ProgressBar, ProgressState, ProgressStyle};

use super::inputs::Inputs;

const TEMPLATE: &str = "{spinner} {elapsed_precise} [{bar:24}] {human_pos}/{human_len} files, \
                        {functions} functions{msg}";

/// Files and functions so far. One capture can be most of a sweep, so both are shown.
pub(super) struct Progress {
    bar: Option<ProgressBar>,
    functions: Arc<AtomicU64>,
    skeletons: AtomicU64,
}

impl Progress {
    pub(super) fn new(wanted: bool) -> Self {
        let functions = Arc::<AtomicU64>::default();
        let bar = (wanted && io::stderr().is_terminal()).then(|| {
            let count = Arc::clone(&functions);
            let write_count = move |_: &ProgressState, out: &mut dyn Write| {
                let _ = write!(out, "{}", HumanCount(count.load(Relaxed)));
            };
            let style = ProgressStyle::with_template(TEMPLATE).expect("the template is valid");
            let style = style.with_key("functions", write_count).progress_chars("=> ");
            let bar = ProgressBar::new(0).with_style(style);
            bar.enable_steady_tick(Duration::from_millis(100));
            bar
        });
        Self { bar, functions, skeletons: 0.into() }
    }

    pub(super) fn is_shown(&self) -> bool {
        self.bar.is_some()
    }

    /// Walks ahead of the sweep to learn the bar's length, for as long as the bar is there.
    pub(super) fn count_files(&self, inputs: &Inputs) {
        if let Some(bar) = &self.bar {
            inputs.visits().take_while(|_| !bar.is_finished()).for_each(|_| bar.inc_length(1));
        }
    }

    pub(super) fn file_done(&self) {
        if let Some(bar) = &self.bar {
            bar.inc(1);
        }
    }

    pub(super) fn functions_done(&self, count: usize) {
        if self.is_shown() {
            self.functions.fetch_add(count as u64, Relaxed);
        }
    }

    pub(super) fn skeletons_done(&self, count: usize) {
        if let Some(bar) = &self.bar {
            let done = self.skeletons.fetch_add(count as u64, Relaxed) + count as u64;
            bar.set_message(format!(", {} skeletons tried", HumanCount(done)));
        }
    }

    pub(super) fn clear(&self) {
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
        }
    }
}
