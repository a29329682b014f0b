//! A long command says how far it has come, also where standard error is no terminal.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use crate::mock::{self, spec};
use crate::{DIAMOND, sweep};

#[test]
fn a_slow_sweep_triage_and_repro_each_log_a_line() {
    let (scratch, tool) = (mock::scratch(), spec("configured"));
    scratch.write("behaviour", "refuse");
    sweep(&scratch, DIAMOND, &tool, &[]);
    scratch.write("behaviour", "hang");
    let commands = [
        (&["sweep", DIAMOND, "-s", &tool, "--db", "other.db"][..], "read 1 of 1 file"),
        (&["triage", "-o", "bugs"], "sorted 0 of 1 failure into 0 bugs"),
        (&["repro", DIAMOND, "-s", &tool, "--timeout", "4", "-o", "-"], "down to "),
    ];
    let children = commands.map(|(arguments, words)| {
        let mut command = scratch.command(arguments);
        (command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap(), words)
    });
    for (mut child, words) in children {
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
        let line = lines.find(|line| line.starts_with("[00:"));
        kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
        child.wait().unwrap();
        assert!(line.as_ref().is_some_and(|line| line.contains(words)), "{line:?}");
    }
}
