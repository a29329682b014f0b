//! A tool's temporary folder, and the warden that cleans up if this process is killed.

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, PoisonError};

use tempfile::TempDir;

/// Each line of input lists the process groups that are running. The input ends when this process
/// does, however it does.
const WARDEN: &str = r#"
trap '' HUP INT TERM
while read -r line; do groups=$line; done
for group in $groups; do kill -s KILL -- "-$group"; done
command -p rm -rf -- "$1" || { command -p sleep 1; command -p rm -rf -- "$1"; }
"#;

pub(super) struct Workspace {
    folder: TempDir,
    warden: Mutex<Warden>,
}

struct Warden {
    /// Absent on a system without a shell, where only an orderly exit cleans up.
    process: Option<Child>,
    groups: Vec<u32>,
}

impl Workspace {
    pub(super) fn new() -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("spvsweep-").tempdir()?;
        let mut warden = Command::new("/bin/sh");
        warden.args(["-c", WARDEN, "spvsweep-warden"]).arg(folder.path()).process_group(0);
        warden.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let warden = Warden { process: warden.spawn().ok(), groups: Vec::new() };
        Ok(Self { folder, warden: Mutex::new(warden) })
    }

    pub(super) fn path(&self) -> &Path {
        self.folder.path()
    }

    /// A folder for one attempt, removed when it is dropped.
    pub(super) fn scratch(&self) -> io::Result<TempDir> {
        tempfile::Builder::new().prefix("run-").tempdir_in(self.path())
    }

    pub(super) fn watch(&self, group: u32) {
        self.tell_warden(|groups| groups.push(group));
    }

    pub(super) fn forget(&self, group: u32) {
        self.tell_warden(|groups| groups.retain(|&other| other != group));
    }

    fn tell_warden(&self, change: impl FnOnce(&mut Vec<u32>)) {
        let mut warden = self.warden.lock().unwrap_or_else(PoisonError::into_inner);
        change(&mut warden.groups);
        let groups: Vec<String> = warden.groups.iter().map(u32::to_string).collect();
        if let Some(Child { stdin: Some(input), .. }) = &mut warden.process {
            // A warden that someone killed is no reason to stop the sweep.
            let _ = input.write_all((groups.join(" ") + "\n").as_bytes());
        }
    }
}

impl Drop for Warden {
    fn drop(&mut self) {
        if let Some(process) = &mut self.process {
            // Waiting closes its input first.
            let _ = process.wait();
        }
    }
}
