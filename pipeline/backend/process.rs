//! Runs one child process for a limited time, and leaves nothing of it behind.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, retry_on_intr};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};

use super::workspace::Workspace;
use crate::case::End;
use crate::interrupt;

const CHUNK_BYTES: usize = 64 << 10;
/// The longest that a request to stop goes unnoticed. Output and exit wake the wait at once.
const INTERRUPT_LATENCY: Duration = Duration::from_millis(100);

/// How a process ended, and what it printed.
pub(super) struct Output {
    pub(super) end: End,
    pub(super) stdout: Vec<u8>,
    pub(super) stderr: Vec<u8>,
    /// Whether the middle of a stream was dropped.
    pub(super) is_clipped: bool,
}

/// Runs `command` in a process group of its own, and kills the whole group afterwards. Of each
/// output stream, the first and last `kept` bytes are kept. `None` if the user asked to stop.
pub(super) fn run(
    mut command: Command,
    timeout: Duration,
    kept: usize,
    workspace: &Workspace,
) -> io::Result<Option<Output>> {
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
    let (exited, exit_signal) = io::pipe()?;
    let mut child = command.spawn()?;
    let (group, leader) = (child.id(), Pid::from_child(&child));
    workspace.watch(group);

    let mut streams = Capture::of(&mut child, kept);
    let has_exited = thread::scope(|scope| {
        let waiter = thread::Builder::new().spawn_scoped(scope, move || {
            await_exit(leader);
            drop(exit_signal);
        });
        let has_exited = waiter.and_then(|_| pump(&mut streams, &exited, timeout));
        let _ = kill_process_group(leader, Signal::KILL);
        // In case the leader has moved to another group.
        let _ = child.kill();
        has_exited
    });
    // Until the leader is reaped, no other process can be given the group's number.
    workspace.forget(group);
    let status = child.wait()?;

    let end = if has_exited? { End::Exited(status) } else { End::TimedOut(timeout) };
    let is_clipped = streams.iter().any(|stream| stream.is_clipped);
    let [stdout, stderr] = streams.map(|stream| stream.bytes);
    // Whoever signalled this process may have signalled the child too, which is then no crash.
    Ok((!interrupt::requested()).then_some(Output { end, stdout, stderr, is_clipped }))
}

/// Blocks until the child has ended, without reaping it.
fn await_exit(child: Pid) {
    let options = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
    let _ = retry_on_intr(|| waitid(WaitId::Pid(child), options));
}

/// Reads the child's output until `exited` closes (`true`) or the child has to be stopped.
fn pump(
    streams: &mut [Capture; 2],
    exited: &io::PipeReader,
    timeout: Duration,
) -> io::Result<bool> {
    let started = Instant::now();
    loop {
        let left = timeout.saturating_sub(started.elapsed());
        let fds = [streams[0].fd(), streams[1].fd(), Some(exited.as_fd())];
        let [stdout, stderr, has_exited] = readable(fds, left.min(INTERRUPT_LATENCY))?;
        for (stream, ready) in streams.iter_mut().zip([stdout, stderr]) {
            if ready {
                stream.read_once()?;
            }
        }
        if has_exited {
            streams.iter_mut().try_for_each(Capture::drain)?;
            return Ok(true);
        } else if interrupt::requested() || left.is_zero() {
            return Ok(false);
        }
    }
}

/// Which descriptors can be read without blocking, after waiting at most `wait` for one.
fn readable<const N: usize>(fds: [Option<BorrowedFd>; N], wait: Duration) -> io::Result<[bool; N]> {
    let mut polled = Vec::from_iter(fds.iter().flatten().map(|fd| PollFd::new(fd, PollFlags::IN)));
    match poll(&mut polled, Some(&Timespec::try_from(wait).map_err(io::Error::other)?)) {
        Ok(_) | Err(Errno::INTR) => {}
        Err(error) => return Err(error.into()),
    }
    let mut are_ready = polled.iter().map(|entry| !entry.revents().is_empty());
    Ok(fds.map(|fd| fd.is_some() && are_ready.next() == Some(true)))
}

/// The beginning and the end of what a child wrote to one pipe.
struct Capture {
    pipe: Option<File>,
    bytes: Vec<u8>,
    kept: usize,
    is_clipped: bool,
}

impl Capture {
    fn of(child: &mut Child, kept: usize) -> [Self; 2] {
        let pipes =
            [child.stdout.take().map(OwnedFd::from), child.stderr.take().map(OwnedFd::from)];
        pipes.map(|pipe| Self {
            pipe: pipe.map(File::from),
            bytes: Vec::new(),
            kept,
            is_clipped: false,
        })
    }

    fn fd(&self) -> Option<BorrowedFd<'_>> {
        self.pipe.as_ref().map(File::as_fd)
    }

    fn read_once(&mut self) -> io::Result<()> {
        let Some(pipe) = &mut self.pipe else { return Ok(()) };
        let mut chunk = [0; CHUNK_BYTES];
        match pipe.read(&mut chunk)? {
            0 => self.pipe = None,
            length => self.bytes.extend_from_slice(&chunk[..length]),
        }
        if self.bytes.len() > 2 * self.kept {
            self.bytes.drain(self.kept..self.bytes.len() - self.kept);
            self.is_clipped = true;
        }
        Ok(())
    }

    /// Takes what the pipe holds now. A grandchild may keep it open, and even keep writing.
    fn drain(&mut self) -> io::Result<()> {
        const LARGEST_PIPE_BYTES: usize = 1 << 20;
        for _ in 0..LARGEST_PIPE_BYTES / CHUNK_BYTES {
            if readable([self.fd()], Duration::ZERO)? == [false] {
                break;
            }
            self.read_once()?;
        }
        Ok(())
    }
}
