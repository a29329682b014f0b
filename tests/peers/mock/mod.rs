//! A scratch folder with the mock tool in it, as `./tool`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use crate::support::{Scratch, repo};

/// Compiled once for each state of its source, by the `rustc` beside the `cargo` that built this.
static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let program =
        folder.join(format!("mock-{}", &blake3::hash(include_bytes!("tool.rs")).to_hex()[..16]));
    if !program.exists() {
        fs::create_dir_all(folder).unwrap();
        let draft = tempfile::tempdir_in(folder).unwrap();
        let beside_cargo = Some(Path::new(env!("CARGO")).with_file_name("rustc"));
        let mut rustc =
            Command::new(beside_cargo.filter(|it| it.exists()).unwrap_or("rustc".into()));
        rustc.args(["--edition=2024", "-Cstrip=symbols", &repo("tests/peers/mock/tool.rs")]);
        assert!(rustc.arg("--out-dir").arg(draft.path()).status().unwrap().success());
        fs::rename(draft.path().join("tool"), &program).unwrap();
    }
    program
});

pub(crate) fn scratch() -> Scratch {
    let scratch = Scratch::new();
    std::os::unix::fs::symlink(&*PROGRAM, scratch.path("tool")).unwrap();
    scratch
}

/// The structurizer that runs the mock with one of its behaviours.
pub(crate) fn spec(behaviour: &str) -> String {
    format!("cmd:./tool {behaviour} {{in}} {{out}}")
}

/// The ids of the processes that the mock ran as or started, other than for the probe.
pub(crate) fn calls(scratch: &Scratch) -> Vec<i32> {
    let calls = fs::read_to_string(scratch.path("calls")).unwrap_or_default();
    calls.lines().map(|id| id.parse().unwrap()).collect()
}

#[track_caller]
pub(crate) fn eventually(what: &str, holds: impl Fn() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(60), "waited in vain until {what}");
        thread::sleep(Duration::from_millis(10));
    }
}
