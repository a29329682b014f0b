//! External tools in a sweep: their flags, and what an interruption does to them.

use std::fs;

use rustix::process::Signal;

use crate::fixtures::{
    Running, StandIn, committed, contents, dump, let_files_settle, module, says, states, wait_until,
};
use crate::support::Scratch;
use crate::support::is_running;

/// One module of eight functions, no two with the same skeleton.
fn large_module() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("dump/large.spvasm", module(0, 1..=8));
    scratch
}

/// A sweep of `large_module` that has committed three outcomes and waits for the fourth.
fn held(scratch: &Scratch, tool: &StandIn, args: &[&str]) -> Running {
    tool.hold_after(4);
    let running = Running::start(scratch, args);
    wait_until(|| committed(scratch) == 3 && tool.calls().len() == 5);
    running
}

#[test]
fn whole_modules_gives_a_tool_one_row_for_each_and_leaves_built_ins_alone() {
    let scratch = dump(2);
    let tool = StandIn::new(&scratch);
    scratch.ok(&["sweep", "dump", "--whole-modules", "-s", &tool.spec, "-s", "scoped"]);
    let rows = "SELECT run, whole_modules, function IS NULL, status, count(*), sum(blocks) \
                FROM results JOIN runs USING (run_id, run) GROUP BY 1, 3, 4";
    assert_eq!(scratch.rows(rows), ["scoped|0|0|ok|6|18", "tool|1|1|accepted|2|18"]);
}

#[test]
fn a_command_may_hold_an_equals_sign() {
    let scratch = dump(1);
    let command = format!("{} --level=3", &StandIn::new(&scratch).spec["tool=".len()..]);
    scratch.ok(&["sweep", "dump", "-s", &command]);
    assert_eq!(scratch.rows("SELECT run FROM runs WHERE run = structurizer"), [command]);
}

#[test]
fn repeat_and_memory_reach_the_tool() {
    let scratch = Scratch::new();
    scratch.write("one.spvasm", module(0, [1]));
    let tool = StandIn::new(&scratch);
    tool.build("ulimit -d > cap; [ $call -ne 3 ]");
    let args = ["sweep", "one.spvasm", "-s", &tool.spec, "--repeat", "3", "--memory", "300"];
    says(&scratch.ok(&args), "flaky");
    assert_eq!(fs::read_to_string(scratch.path("cap")).unwrap().trim(), (300 << 10).to_string());
}

#[test]
fn the_timeout_reaches_the_tool() {
    let scratch = dump(1);
    let tool = StandIn::new(&scratch);
    tool.hold_after(0);
    let ran = scratch.run(&["sweep", "dump", "-s", &tool.spec, "--timeout", "0.05"]).exits(2);
    says(&ran.stderr, "0.05");
}

#[test]
fn the_functions_of_one_module_use_every_job() {
    let scratch = large_module();
    let tool = StandIn::new(&scratch);
    tool.hold_after(1);
    let running = Running::start(&scratch, &["sweep", "dump", "-s", &tool.spec, "--jobs", "4"]);
    wait_until(|| tool.calls().len() == 5);
    tool.release();
    running.wait().exits(0);
    assert_eq!(committed(&scratch), 8);
}

#[test]
fn ctrl_c_ends_the_tool_and_resume_redoes_nothing() {
    for signal in [Signal::INT, Signal::TERM, Signal::KILL] {
        let scratch = large_module();
        let tool = StandIn::new(&scratch);
        let args = ["sweep", "dump", "-s", &tool.spec, "--jobs", "1"];
        let ran = held(&scratch, &tool, &args).end_with(signal);
        if signal != Signal::KILL {
            says(&ran.exits(3).stderr, "run the same command again with --resume");
            assert!(!tool.calls().into_iter().any(is_running));
            assert_eq!(fs::read_dir(scratch.path("tmp")).unwrap().count(), 0);
        }
        assert_eq!(scratch.rows("SELECT status, functions FROM totals"), ["accepted|3"]);

        tool.release();
        let resumed = scratch.run(&[&args[..], &["--resume"]].concat()).exits(0);
        says(&resumed.stderr, "continuing run 1");
        assert_eq!(tool.calls().len(), 5 + 1 + 5, "a probe, and the five functions left");
        assert_eq!(states(&scratch), ["1|tool|1"]);
        scratch.ok(&[&args[..], &["--db", "calm.db"]].concat());
        assert_eq!(contents(&scratch, "spvsweep.db"), contents(&scratch, "calm.db"));
    }
}

#[test]
fn a_tool_starts_over_unless_it_is_resumed_and_unchanged() {
    for (flags, rebuilt, message) in [
        (&[][..], false, "only --resume continues"),
        (&["--resume"], true, "digest differs"),
        (&["--resume", "--timeout", "99"], false, "a limit on the tool differs"),
    ] {
        let scratch = large_module();
        let tool = StandIn::new(&scratch);
        let args = ["sweep", "dump", "-s", &tool.spec, "--jobs", "1"];
        held(&scratch, &tool, &args).end_with(Signal::INT).exits(3);
        tool.release();
        if rebuilt {
            tool.build("# a new build");
        }
        says(&scratch.run(&[&args, flags].concat()).exits(0).stderr, message);
        assert_eq!(scratch.rows("SELECT run_id, functions FROM totals ORDER BY 1"), ["1|3", "2|8"]);
        assert_eq!(states(&scratch), ["1|tool|0", "2|tool|1"]);
    }
}

#[test]
fn a_resume_that_cannot_start_keeps_the_run_for_the_next() {
    let scratch = large_module();
    let tool = StandIn::new(&scratch);
    let args = ["sweep", "dump", "-s", &tool.spec, "--jobs", "1", "--resume"];
    held(&scratch, &tool, &args).end_with(Signal::INT).exits(3);
    tool.release();
    tool.build("exit 1");
    scratch.run(&args).exits(2);
    tool.build("");
    says(&scratch.run(&args).exits(0).stderr, "continuing run 1");
}

#[test]
fn a_copy_whose_original_went_before_it_was_judged_is_judged() {
    let scratch = Scratch::new();
    for name in ["dump/a.spvasm", "dump/b.spvasm"] {
        scratch.write(name, module(0, [1]));
    }
    let_files_settle();
    let tool = StandIn::new(&scratch);
    tool.hold_after(1);
    let args = ["sweep", "dump", "-s", &tool.spec, "--jobs", "2", "--resume"];
    let running = Running::start(&scratch, &args);
    // One worker waits in the tool, and the other is done with its file.
    wait_until(|| tool.calls().len() == 2);
    wait_until(|| scratch.rows("SELECT count(*) FROM sources") == ["2"]);
    running.end_with(Signal::KILL);
    let done = scratch.rows("SELECT below FROM file_done JOIN file ON file.id = file");
    let original = if done == ["a.spvasm"] { "dump/b.spvasm" } else { "dump/a.spvasm" };
    fs::remove_file(scratch.path(original)).unwrap();
    tool.release();
    scratch.ok(&args);
    assert_eq!(scratch.rows("SELECT run_id, status FROM results"), ["1|accepted"]);
}

#[test]
fn a_live_sweep_can_be_read_but_not_taken_over_or_removed() {
    let scratch = large_module();
    let tool = StandIn::new(&scratch);
    let args = ["sweep", "dump", "-s", &tool.spec, "--jobs", "1", "--resume"];
    let first = held(&scratch, &tool, &args);
    says(&scratch.ok(&["runs", "--format", "csv"]), "1,tool,unfinished,3,3");
    says(&scratch.run(&["runs", "remove", "1"]).exits(2).stderr, "run 1 is being swept");

    let second = Running::start(&scratch, &args);
    wait_until(|| states(&scratch).len() == 2);
    scratch.ok(&["sweep", "dump"]);
    scratch.ok(&["runs", "remove", "scoped"]);
    tool.release();
    first.wait().exits(0);
    second.wait().exits(0);
    assert_eq!(states(&scratch), ["1|tool|1", "2|tool|1"]);
    assert_eq!(scratch.rows("SELECT count(path) FROM sources GROUP BY run_id"), ["1", "1"]);
    assert_eq!(scratch.rows("SELECT count(blocks) FROM results GROUP BY run_id"), ["8", "8"]);
}
