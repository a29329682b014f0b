//! Many skeletons in one process.

use std::fs;

use crate::support::Scratch;
use crate::{add_cases, ladders, latest_rows, mock, sweep};

const PRESETS: &str = r#"
[presets.tells]
run = "./tool member {in} {out}"
batch.size = 64
batch.run = { command = "./tool batch {in}", join = "@@@@", split = "@@@@", split_messages = '-- next\n' }

[presets.silent]
run = "./tool member {in} {out}"
batch.size = 64
batch.run = { command = "./tool batch {in}", join = "@@@@", split = "@@@@" }

[presets.leaky]
run = "./tool member {in} {out}"
batch.size = 64
batch.run = { command = "./tool leaky-batch {in}", join = "@@@@", split = "@@@@", split_messages = '-- next\n' }
"#;

fn dump(cases: &[&str]) -> Scratch {
    let scratch = mock::scratch();
    scratch.write("spvsweep.toml", PRESETS);
    ladders(&scratch, 1..=12);
    add_cases(&scratch, &["base_while", "loop_phi_at_merge"]);
    add_cases(&scratch, cases);
    scratch
}

/// The rows, and how many processes made them.
fn run(scratch: &Scratch, preset: &str, flags: &[&str]) -> (Vec<String>, usize) {
    let _ = fs::remove_file(scratch.path("calls"));
    sweep(scratch, "dump", preset, flags);
    (latest_rows(scratch), mock::calls(scratch).len())
}

#[test]
fn one_process_gives_the_rows_of_many() {
    let scratch = dump(&[]);
    let (alone, many) = run(&scratch, "tells", &["--batch", "1"]);
    let (together, few) = run(&scratch, "tells", &[]);
    assert_eq!(together, alone);
    assert_eq!(alone.iter().filter(|row| row.contains("a loop in")).count(), 2);
    assert!(many > 14);
    assert_eq!(few, 4, "the first probe, the batch probe, the skeletons, and the refused ones");
    let (in_sevens, more) = run(&scratch, "tells", &["--batch", "7"]);
    assert!(in_sevens == alone && few < more && more < many);
}

#[test]
fn a_crash_and_a_hang_are_pinned_on_their_members() {
    let scratch = dump(&["base_switch", "term_kill_nested"]);
    let (alone, _) = run(&scratch, "tells", &["--batch", "1", "--timeout", "1"]);
    let grave = "SELECT path, status FROM results JOIN sources USING (run_id, module)
                 WHERE status IN ('crashed', 'timeout') ORDER BY path";
    assert_eq!(
        scratch.rows(grave),
        ["dump/base_switch.spvasm|crashed", "dump/term_kill_nested.spvasm|timeout"]
    );
    for preset in ["tells", "silent"] {
        assert_eq!(run(&scratch, preset, &["--timeout", "1"]).0, alone, "{preset}");
    }
}

#[test]
fn members_that_run_again_alone_keep_to_the_number_of_jobs() {
    let scratch = dump(&["base_switch", "switch_breaks_loop", "switch_fallthrough_chain"]);
    let (one_job, _) = run(&scratch, "tells", &["--jobs", "1"]);
    assert_eq!(one_job.iter().filter(|row| row.contains("|crashed|")).count(), 3);
    assert!(!scratch.path("overlap").exists());
    assert_eq!(run(&scratch, "tells", &["--jobs", "4"]).0, one_job);
}

#[test]
fn a_tool_that_fails_the_batch_probe_runs_each_skeleton_alone() {
    let scratch = dump(&[]);
    let (alone, _) = run(&scratch, "leaky", &["--batch", "1"]);
    let ran = scratch.run(&["sweep", "dump", "-s", "leaky"]).exits(0);
    assert!(ran.stderr.contains("a process of its own"), "{}", ran.stderr);
    assert_eq!(latest_rows(&scratch), alone);
}

#[test]
fn a_refusal_that_another_member_caused_is_not_taken() {
    let scratch = dump(&[]);
    ladders(&scratch, [20, 21, 100]);
    let (alone, _) = run(&scratch, "tells", &["--batch", "1"]);
    assert_eq!(alone.iter().filter(|row| row.contains("|failed|")).count(), 2);
    for mode in ["tired-batch", "dazed-batch"] {
        scratch.write("spvsweep.toml", PRESETS.replace("leaky-batch", mode));
        let ran = scratch.run(&["sweep", "dump", "-s", "leaky", "--jobs", "1"]).exits(0);
        assert!(!ran.stderr.contains("a process of its own"), "{}", ran.stderr);
        assert_eq!(latest_rows(&scratch), alone, "{mode}");
    }
}
