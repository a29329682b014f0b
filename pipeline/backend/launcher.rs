//! Starts a tool under limits, by way of a fresh copy of this program.
//!
//! Limits have to be set between the start of a process and that of its program. To run code there,
//! a sweep would have to fork, which costs more than most tools take, and grows with its memory.

use std::env;
use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{self, Command};

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// The first argument of a launcher. Then come the memory cap, the environment, `--` and the command.
const FLAG: &str = "--launch-tool";
/// What a launcher prints ahead of the reason that its tool did not start.
const FAILURE: &str = "spvsweep could not start the tool: ";
/// The largest file that a tool may write.
const MAX_FILE_BYTES: u64 = 1 << 30;

/// Under `/proc`, the link still leads here after a rebuild has replaced the file.
pub(crate) fn this_program() -> io::Result<PathBuf> {
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { env::current_exe() }
}

/// The environment is only the tool's, as a `LD_PRELOAD` in it might not suit the launcher.
pub(super) fn command<'a>(
    words: &[OsString],
    environment: impl Iterator<Item = (&'a str, &'a OsStr)>,
    memory: Option<u64>,
) -> io::Result<Command> {
    let mut command = Command::new(this_program()?);
    command.arg(FLAG).arg(memory.unwrap_or(0).to_string());
    command
        .args(environment.flat_map(|(name, value)| [name.as_ref(), value]))
        .arg("--")
        .args(words);
    Ok(command)
}

/// Why the tool did not start, if that is what its launcher printed.
pub(super) fn failure(stderr: &[u8]) -> Option<io::Error> {
    Some(io::Error::other(String::from_utf8_lossy(stderr.strip_prefix(FAILURE.as_bytes())?)))
}

/// Does not return if this process was started as a launcher.
pub(crate) fn launch_if_asked() {
    let mut arguments = env::args_os().skip(1);
    if arguments.next().is_none_or(|first| first != FLAG) {
        return;
    }
    let memory = arguments.next().and_then(|bytes| bytes.to_str()?.parse().ok());
    let settings = Vec::from_iter(arguments.by_ref().take_while(|word| word != "--"));
    let mut command = Command::new(arguments.next().unwrap_or_default());
    command.args(arguments).envs(settings.as_chunks().0.iter().map(|[name, value]| (name, value)));
    confine(memory.filter(|&bytes| bytes > 0));
    let error = command.exec();
    let _ = write!(io::stderr(), "{FAILURE}{error}");
    process::exit(127)
}

fn confine(memory: Option<u64>) {
    // Covers the moment before the workspace's warden knows of this process.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL));
    // `Data` counts writable memory only, so runtimes that reserve address space still start.
    let caps = [
        (Resource::Core, Some(0)),
        (Resource::Fsize, Some(MAX_FILE_BYTES)),
        (Resource::Data, memory),
    ];
    for (resource, cap) in caps {
        if let Some(cap) = cap {
            let cap = Some(getrlimit(resource).current.map_or(cap, |current| current.min(cap)));
            let _ = setrlimit(resource, Rlimit { current: cap, maximum: cap });
        }
    }
}
