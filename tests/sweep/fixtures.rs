//! Dumps, stand-in tools and running sweeps for these tests.

use std::fmt::Write;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use rusqlite::{Connection, OpenFlags};

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Ran, Scratch};

/// Far more than anything here takes. It only keeps a broken build from hanging.
const PATIENCE: Duration = Duration::from_secs(120);

/// A module with a function for each of `shapes`, which has that many selections in a row. Each
/// one's header defines a value that is used after it, which `sink` cannot take.
pub(crate) fn module(seed: u32, shapes: impl IntoIterator<Item = u32>) -> String {
    let mut text = format!(
        "; SPIR-V\nOpCapability Shader\nOpCapability Linkage\nOpMemoryModel Logical GLSL450\n\
         %void = OpTypeVoid\n%fn = OpTypeFunction %void\n%bool = OpTypeBool\n\
         %uint = OpTypeInt 32 0\n%seed = OpConstant %uint {seed}\n"
    );
    for f in shapes {
        writeln!(text, "%f{f} = OpFunction %void None %fn\n%b{f}_0 = OpLabel").unwrap();
        for at in 0..f {
            let (here, next) = (format!("{f}_{at}"), format!("%b{f}_{}", at + 1));
            writeln!(
                text,
                "%c{here} = OpIEqual %bool %seed %seed\nOpSelectionMerge {next} None\n\
                 OpBranchConditional %c{here} %t{here} {next}\n%t{here} = OpLabel\n\
                 OpBranch {next}\n{next} = OpLabel\n%u{here} = OpLogicalNot %bool %c{here}"
            )
            .unwrap();
        }
        text += "OpReturn\nOpFunctionEnd\n";
    }
    text
}

/// A scratch folder whose `dump/` has two games, `count` modules of three functions each, a second
/// copy of the first, and one file that is no shader.
pub(crate) fn dump(count: u32) -> Scratch {
    let scratch = Scratch::new();
    for seed in 0..count {
        let game = if seed % 2 == 0 { "even" } else { "odd" };
        scratch.write(format!("dump/{game}/{seed:04}.spvasm"), module(seed, [0, 1, 2]));
    }
    scratch.write("dump/odd/again.spvasm", module(0, [0, 1, 2]));
    scratch.write("dump/even/.notes", "no shader");
    scratch
}

/// The rows of the three views for the latest run of each label, without the run's id.
pub(crate) fn contents(scratch: &Scratch, store: &str) -> Vec<String> {
    let views = [
        "module, function, function_name, status, category, detail, blocks, block_splits, \
         superfluous_branches, empty_splits, escaping_values FROM results",
        "status, category, functions, block_splits, escaping_values FROM totals",
        "module, game, path, member FROM sources",
        "path, member, reason, detail FROM skipped",
    ];
    let latest = "run_id IN (SELECT max(run_id) FROM runs GROUP BY run)";
    let rows = |view| scratch.rows_in(store, &format!("SELECT run, {view} WHERE {latest}"));
    let mut rows: Vec<String> = views.into_iter().flat_map(rows).collect();
    rows.sort();
    assert!(!rows.is_empty());
    rows
}

/// Each run of the default store as `id|label|finished`.
pub(crate) fn states(scratch: &Scratch) -> Vec<String> {
    scratch.rows("SELECT run_id, run, finished_at IS NOT NULL FROM runs ORDER BY run_id")
}

/// The number of outcomes committed to the default store, or 0 while it cannot be read.
pub(crate) fn committed(scratch: &Scratch) -> u32 {
    let count = || {
        let path = scratch.path("spvsweep.db");
        let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        connection.busy_timeout(Duration::ZERO)?;
        connection.query_row("SELECT count(*) FROM results", [], |row| row.get(0))
    };
    count().unwrap_or(0)
}

#[track_caller]
pub(crate) fn wait_until(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < PATIENCE, "the condition never came true");
        sleep(Duration::from_millis(5));
    }
}

/// Lets new files age, since a sweep does not trust the times of one that was only just written.
pub(crate) fn let_files_settle() {
    sleep(Duration::from_millis(50));
}

/// The probes of the kinds follow the first probe, and are the only other modules with no branch.
const IS_KIND_PROBE: &str =
    "[ -z \"$LD_DEBUG\" ] && ! od -An -v -tx4 \"$1\" | grep -q 000[24]00f[9a]";

/// A tool that accepts everything, counts its calls, and can be made to wait.
pub(crate) struct StandIn<'a> {
    scratch: &'a Scratch,
    /// What follows `-s`. The label is `tool`.
    pub(crate) spec: String,
}

impl<'a> StandIn<'a> {
    pub(crate) fn new(scratch: &'a Scratch) -> Self {
        let spec = format!("tool=cmd:'{}' {{in}}", scratch.path("tool").display());
        let tool = Self { scratch, spec };
        tool.build("");
        tool
    }

    /// Writes the program, which ends with the shell commands in `tail`. There `$call` counts the
    /// calls from 1. The first probe is one, and those of the kinds are passed over.
    pub(crate) fn build(&self, tail: &str) {
        let script = format!(
            "#!/bin/sh\nif {IS_KIND_PROBE}; then exit 0; fi\ncd '{}'\necho $$ >> calls\ncall=$(wc -l < calls)\n\
             while [ -e hold ] && [ $call -gt \"$(cat hold)\" ]; do sleep 0.02; done\n{tail}\n",
            self.scratch.path("").display()
        );
        let path = self.scratch.write("tool", script);
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// Makes every call after the first `calls` wait. The probe is one.
    pub(crate) fn hold_after(&self, calls: usize) {
        self.scratch.write("hold", calls.to_string());
    }

    pub(crate) fn release(&self) {
        fs::remove_file(self.scratch.path("hold")).unwrap();
    }

    /// The process id of each call so far.
    pub(crate) fn calls(&self) -> Vec<i32> {
        let calls = fs::read_to_string(self.scratch.path("calls")).unwrap_or_default();
        calls.lines().map(|pid| pid.parse().unwrap()).collect()
    }
}

/// A command in the background, which is killed if the test ends first.
pub(crate) struct Running(Option<Child>);

impl Running {
    pub(crate) fn start(scratch: &Scratch, args: &[&str]) -> Self {
        // A killed sweep cannot remove its tools' files.
        fs::create_dir_all(scratch.path("tmp")).unwrap();
        let mut command = scratch.command(args);
        command.env("TMPDIR", scratch.path("tmp")).stdout(Stdio::piped()).stderr(Stdio::piped());
        Self(Some(command.spawn().unwrap()))
    }

    pub(crate) fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(self.0.as_ref().unwrap()), signal).unwrap();
    }

    pub(crate) fn wait(mut self) -> Ran {
        wait_until(|| self.0.as_mut().unwrap().try_wait().unwrap().is_some());
        let output = self.0.take().unwrap().wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    pub(crate) fn end_with(self, signal: Signal) -> Ran {
        self.signal(signal);
        self.wait()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}

#[track_caller]
pub(crate) fn says(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in:\n{text}");
}
