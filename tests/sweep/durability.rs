//! Built-in sweeps that are killed, starved of disk, or run side by side.

use std::fs;
use std::path::Path;
use std::thread::sleep;
use std::time::Duration;

use rustix::process::Signal;

use crate::fixtures::{
    Running, committed, contents, dump, let_files_settle, module, says, states, wait_until,
};
use crate::support::{Ran, Scratch, repo};

const MODULES: u32 = 600;
const SWEEP: &[&str] = &["sweep", "dump", "-s", "sink", "-s", "scoped"];

/// Signals `SWEEP` once it has committed some outcomes and before it has finished.
///
/// Commits go by the clock, so the sweep is mostly kept stopped while the clock runs. On a busy
/// machine it can still slip through to its end, and is then tried again.
fn interrupt_midway(scratch: &Scratch, signal: Signal) -> Ran {
    let_files_settle();
    for _ in 0..20 {
        let running = Running::start(scratch, &[SWEEP, &["--jobs", "2"]].concat());
        wait_until(|| {
            running.signal(Signal::CONT);
            sleep(Duration::from_millis(2));
            running.signal(Signal::STOP);
            sleep(Duration::from_millis(40));
            committed(scratch) > 100
        });
        running.signal(signal);
        let ran = running.end_with(Signal::CONT);
        if states(scratch) == ["1|sink|0", "2|scoped|0"] {
            return ran;
        }
        // Reading the states has folded any log into the store.
        fs::remove_file(scratch.path("spvsweep.db")).unwrap();
    }
    panic!("the sweep always finished before it could be interrupted");
}

#[track_caller]
fn assert_equals_a_calm_sweep(scratch: &Scratch) {
    scratch.ok(&[SWEEP, &["--db", "calm.db"]].concat());
    assert!(contents(scratch, "spvsweep.db") == contents(scratch, "calm.db"));
    let sum = "SELECT corpus_sum FROM sweep ORDER BY id DESC LIMIT 1";
    assert_eq!(scratch.rows(sum), scratch.rows_in("calm.db", sum));
    assert_eq!(scratch.rows("PRAGMA integrity_check"), ["ok"]);
}

#[test]
fn a_new_store_takes_nothing_from_the_log_of_a_deleted_one() {
    let scratch = dump(MODULES);
    let running = Running::start(&scratch, &["sweep", "dump", "-s", "cmd:sh -c 'sleep 0.1' {in}"]);
    wait_until(|| scratch.path("spvsweep.db-sweep-1").exists());
    running.signal(Signal::STOP);
    fs::remove_file(scratch.path("spvsweep.db")).unwrap();
    says(&scratch.run(SWEEP).exits(2).stderr, "stop that sweep first");
    running.end_with(Signal::KILL);
    assert!(scratch.path("spvsweep.db-wal").metadata().unwrap().len() > 0);

    scratch.ok(SWEEP);
    assert_eq!(states(&scratch), ["1|sink|1", "2|scoped|1"]);
    assert_equals_a_calm_sweep(&scratch);
}

#[test]
fn a_killed_sweep_continues_and_reads_changed_files_again() {
    let scratch = dump(MODULES);
    interrupt_midway(&scratch, Signal::KILL);
    let read = scratch.rows(
        "SELECT path FROM sources WHERE run_id = 1 AND module IN (SELECT module FROM results) \
         ORDER BY path LIMIT 3",
    );
    // The same size and modification time, as some copying tools leave them.
    let modified = scratch.path(&read[1]).metadata().unwrap().modified().unwrap();
    let changed = fs::read_to_string(scratch.path(&read[1])).unwrap();
    let changed = scratch.write(&read[1], changed.replace("32 0", "32 1"));
    fs::File::open(changed).unwrap().set_modified(modified).unwrap();
    fs::remove_file(scratch.path(&read[2])).unwrap();
    scratch.write("dump/added/new.spvasm", module(MODULES, [4]));

    says(&scratch.run(SWEEP).exits(0).stderr, "continuing runs 1, 2");
    assert_eq!(states(&scratch), ["1|sink|1", "2|scoped|1"]);
    assert_equals_a_calm_sweep(&scratch);
    assert!(!scratch.path("spvsweep.db-sweep-1").exists());
}

#[test]
fn a_record_is_read_again_once_a_sibling_no_longer_names_its_game() {
    let scratch = dump(MODULES);
    for entry in fs::read_dir(repo("tests/formats/samples/foz/dirdb")).unwrap().map(Result::unwrap)
    {
        scratch.write(
            Path::new("dump/capture").join(entry.file_name()),
            fs::read(entry.path()).unwrap(),
        );
    }
    interrupt_midway(&scratch, Signal::KILL);
    assert_ne!(scratch.rows("SELECT count(*) FROM sources WHERE game = 'Example Game.exe'"), ["0"]);
    fs::remove_file(scratch.path("dump/capture/00.98772e41e4914461.json")).unwrap();
    scratch.ok(SWEEP);
    assert_equals_a_calm_sweep(&scratch);
}

#[test]
fn ctrl_c_says_how_to_resume_and_committed_work_is_not_redone() {
    let scratch = dump(MODULES);
    says(&interrupt_midway(&scratch, Signal::INT).exits(3).stderr, "run the same command again\n");
    let before = committed(&scratch).to_string();
    // Marks that would be lost if an outcome were judged again, or a finished file read again.
    scratch.rows("UPDATE outcome SET empty_splits = 77");
    scratch.rows("UPDATE copy SET member = 'old' WHERE file IN (SELECT file FROM file_done)");
    scratch.ok(SWEEP);
    assert_eq!(scratch.rows("SELECT count(*) FROM results WHERE empty_splits = 77"), [before]);
    assert_ne!(scratch.rows("SELECT count(*) FROM sources WHERE member = 'old'"), ["0"]);
    assert_eq!(committed(&scratch), 2 * 3 * MODULES);
}

/// A scratch folder in which `SWEEP` has left unfinished runs, and can now succeed.
fn unfinished() -> Scratch {
    let scratch = Scratch::new();
    scratch.run(SWEEP).exits(2);
    scratch.write("dump/a.spvasm", module(0, [1]));
    scratch
}

#[test]
fn another_build_starts_over() {
    let scratch = unfinished();
    scratch.rows("UPDATE sweep SET spvsweep_build = 'earlier'");
    says(&scratch.run(SWEEP).exits(0).stderr, "spvsweep's build differs");
    assert_eq!(states(&scratch), ["1|sink|0", "2|scoped|0", "3|sink|1", "4|scoped|1"]);
}

#[test]
fn only_the_same_command_continues_a_run() {
    let db = |scratch: &Scratch| scratch.path("spvsweep.db").display().to_string();
    let first_is_finished = |scratch: &Scratch| states(scratch)[0] == "1|sink|1";

    let scratch = unfinished();
    scratch.ok(&[SWEEP, &["--jobs", "3", "--format", "csv"]].concat());
    assert!(first_is_finished(&scratch));

    for more in [&["--carve"][..], &["--shard", "1/1"], &["-s", "hoist"], &["dump/a.spvasm"]] {
        let scratch = unfinished();
        scratch.ok(&[SWEEP, more].concat());
        assert!(!first_is_finished(&scratch), "{more:?}");
    }

    let scratch = unfinished();
    dump(1).ok(&[SWEEP, &["--db", &db(&scratch)]].concat());
    assert!(!first_is_finished(&scratch), "another working directory");

    let scratch = unfinished();
    scratch.ok(&["sweep", "dump", "-s", "sink"]);
    scratch.ok(SWEEP);
    assert!(!first_is_finished(&scratch), "the label has gone to a later run");
}

#[test]
fn a_full_disk_is_a_clear_error_and_the_store_stays_sound() {
    let scratch = dump(MODULES);
    scratch.ok(&["sweep", "dump/odd/again.spvasm", "-s", "earlier=scoped"]);
    // The shell counts in blocks of 512 bytes.
    let limited = ["-c", r#"ulimit -f 300 && exec "$0" "$@""#, env!("CARGO_BIN_EXE_spvsweep")];
    let mut command = std::process::Command::new("sh");
    let output = command.args(limited).args(SWEEP).current_dir(scratch.path("")).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    says(&String::from_utf8_lossy(&output.stderr), "disk full");
    assert_eq!(states(&scratch), ["1|earlier|1", "2|sink|0", "3|scoped|0"]);

    scratch.ok(SWEEP);
    assert_eq!(states(&scratch), ["1|earlier|1", "2|sink|1", "3|scoped|1"]);
    scratch.ok(&["runs", "remove", "earlier"]);
    assert_equals_a_calm_sweep(&scratch);
}

#[test]
fn sweeps_that_start_together_into_a_new_store_all_finish() {
    let scratch = dump(50);
    let running = [(); 4].map(|()| Running::start(&scratch, SWEEP));
    for sweep in running {
        sweep.wait().exits(0);
    }
    let whole = "SELECT count(*) FROM runs WHERE finished_at IS NOT NULL \
                 AND (SELECT count(*) FROM results WHERE run_id = runs.run_id) = 150";
    assert_eq!(scratch.rows(whole), ["8"]);
    assert_equals_a_calm_sweep(&scratch);
}
