//! Limits, cleaning up, and faults that are not the tool's.

use std::fs;
use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use crate::mock::{self, eventually, spec};
use crate::support::Scratch;
use crate::support::is_running;
use crate::{DIAMOND, sweep};

/// Starts a sweep whose temporary files go to `tmp` in the scratch folder.
fn start(scratch: &Scratch, behaviour: &str, flags: &[&str]) -> Child {
    fs::create_dir(scratch.path("tmp")).unwrap();
    let mut command =
        scratch.command(&[&["sweep", DIAMOND, "-s", &spec(behaviour)], flags].concat());
    command.env("TMPDIR", scratch.path("tmp")).stdout(Stdio::null()).stderr(Stdio::null());
    command.spawn().unwrap()
}

#[track_caller]
fn assert_nothing_is_left(scratch: &Scratch) {
    let processes = mock::calls(scratch);
    assert!(processes.len() >= 2, "the tool and its child never ran");
    eventually("the processes end", || !processes.iter().any(|&id| is_running(id)));
    eventually("the files go", || fs::read_dir(scratch.path("tmp")).unwrap().count() == 0);
}

#[test]
fn a_missing_or_broken_tool_is_an_error_with_the_reason() {
    let scratch = mock::scratch();
    scratch.write("notes.txt", "");
    for (spec, reason) in [
        ("cmd:no-such-structurizer {in}", "is not on PATH"),
        ("mlir:build/mlir-translate", "does not exist"),
        ("naga:./notes.txt", "is not an executable file"),
        ("cmd:./tool broken {in}", "no licence"),
        ("cmd:./tool copy {in} elsewhere.spv {out}", "no module at {out}"),
        ("cmd:./tool copy", "has no {in}"),
        ("cmd:./tool copy {in} > {out}", "without a shell"),
        ("cmd:./tool 'copy {in}", "unclosed quote"),
    ] {
        let ran = scratch.run(&["sweep", DIAMOND, "-s", spec]).exits(2);
        assert!(ran.stderr.contains(reason), "{spec}: {}", ran.stderr);
    }
    assert!(mock::calls(&scratch).is_empty());
}

#[test]
fn no_shell_sees_the_command() {
    let scratch = mock::scratch();
    sweep(&scratch, DIAMOND, "cmd:./tool copy {in} '$(x) *;y'", &[]);
    assert!(scratch.path("$(x) *;y").exists());
}

#[test]
fn a_tool_that_hangs_times_out_and_leaves_nothing() {
    let scratch = mock::scratch();
    assert!(start(&scratch, "hang", &["--timeout", "2"]).wait().unwrap().success());
    assert_eq!(scratch.rows("SELECT status, category FROM results"), ["timeout|time-limit"]);
    assert_nothing_is_left(&scratch);
}

#[test]
fn what_a_successful_tool_leaves_is_removed_and_not_waited_for() {
    let scratch = mock::scratch();
    assert!(start(&scratch, "litter", &[]).wait().unwrap().success());
    assert_eq!(scratch.rows("SELECT status FROM results"), ["ok"]);
    assert_nothing_is_left(&scratch);
}

#[test]
fn a_signal_to_the_sweep_ends_the_tool_and_records_no_verdict() {
    for signal in [Signal::INT, Signal::TERM, Signal::KILL] {
        let scratch = mock::scratch();
        let mut sweep = start(&scratch, "hang", &["--timeout", "200"]);
        eventually("the tool hangs", || mock::calls(&scratch).len() == 2);
        kill_process(Pid::from_child(&sweep), signal).unwrap();
        assert_nothing_is_left(&scratch);
        assert!(!sweep.wait().unwrap().success());
        assert_eq!(scratch.rows("SELECT count(*) FROM results"), ["0"]);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn memory_is_capped() {
    let scratch = mock::scratch();
    let outcome = |cap| sweep(&scratch, DIAMOND, &spec("allocate"), &["--memory", cap]);
    assert_eq!(outcome("256"), ["crashed|out-of-memory"]);
    assert_eq!(outcome("0"), ["ok|"]);
}

#[test]
fn the_message_is_found_at_the_end_of_a_flood() {
    let scratch = mock::scratch();
    assert_eq!(sweep(&scratch, DIAMOND, &spec("flood"), &[]), ["failed|after-the-flood"]);
}

#[test]
fn a_fault_of_the_machine_is_an_error_and_no_verdict() {
    for (behaviour, reason) in [("no-space", "temporary folder"), ("vanish", "changed or removed")]
    {
        let scratch = mock::scratch();
        let ran = scratch.run(&["sweep", DIAMOND, "-s", &spec(behaviour)]).exits(2);
        assert!(ran.stderr.contains(reason), "{}", ran.stderr);
        assert_eq!(scratch.rows("SELECT count(*) FROM results"), ["0"]);
    }
}
