//! Shows on standard error how far a long command has come: as a bar on a terminal, and anywhere
//! else, as in the log of a CI job, as a line now and then.

use std::io::{self, IsTerminal, Write};
use std::thread;
use std::time::Duration;

use crossbeam_channel::RecvTimeoutError::Timeout;
use indicatif::{FormattedDuration, ProgressBar, ProgressStyle};

/// A command that is quicker than this logs nothing.
const FIRST_LINE: Duration = Duration::from_secs(10);
const BETWEEN_LINES: Duration = Duration::from_secs(30);
const BETWEEN_FRAMES: Duration = Duration::from_millis(100);

#[derive(Clone, Default)]
pub(crate) struct Status {
    /// How much of the work is done, out of how much.
    pub(crate) share: (u64, u64),
    pub(crate) text: String,
}

/// Does `work`, while another thread asks for its `status` and shows that.
pub(crate) fn shown<T>(mut status: impl FnMut() -> Status + Send, work: impl FnOnce() -> T) -> T {
    // Nothing is sent. Dropping the sender ends the other thread's wait.
    let (running, ended) = crossbeam_channel::bounded::<()>(0);
    let show = move || {
        let style = ProgressStyle::with_template("{spinner} {elapsed_precise} [{bar:24}] {msg}");
        let style = style.expect("the template is valid").progress_chars("=> ");
        let (bar, is_terminal) =
            (ProgressBar::new(0).with_style(style), io::stderr().is_terminal());
        let mut wait = if is_terminal { BETWEEN_FRAMES } else { FIRST_LINE };
        while ended.recv_timeout(wait) == Err(Timeout) {
            let Status { share: (done, all), text } = status();
            if is_terminal {
                bar.set_length(all.max(1));
                bar.set_position(done);
                bar.set_message(text);
            } else {
                let _ = writeln!(io::stderr(), "[{}] {text}", FormattedDuration(bar.elapsed()));
                wait = BETWEEN_LINES;
            }
        }
        bar.finish_and_clear();
    };
    thread::scope(|threads| {
        let _running = running;
        // With no thread to spare, the work is done in silence.
        let _ = thread::Builder::new().spawn_scoped(threads, show);
        work()
    })
}
