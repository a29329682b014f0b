//! `--cache`.

use std::fs;

use crate::mock::{self, spec};
use crate::support::Scratch;
use crate::{ladders, latest_rows};

/// Sweeps with `--cache`, and returns how many skeletons the tool got.
fn tried(scratch: &Scratch, spec: &str, flags: &[&str]) -> usize {
    let _ = fs::remove_file(scratch.path("calls"));
    scratch.ok(&[&["sweep", "dump", "--cache", "-s", spec], flags].concat());
    mock::calls(scratch).len()
}

fn grow(scratch: &Scratch, file: &str) {
    let mut bytes = fs::read(scratch.path(file)).unwrap();
    bytes.push(b'\n');
    fs::write(scratch.path(file), bytes).unwrap();
}

#[test]
fn the_next_dump_costs_only_its_new_skeletons() {
    let scratch = mock::scratch();
    ladders(&scratch, 1..=3);
    scratch.ok(&["sweep", "dump", "-s", &spec("add-two")]);
    let first = latest_rows(&scratch);
    assert_eq!(tried(&scratch, &spec("add-two"), &[]), 0);
    assert_eq!(latest_rows(&scratch), first);

    ladders(&scratch, [4]);
    fs::remove_file(scratch.path("dump/1.spvasm")).unwrap();
    let ran = scratch.run(&["sweep", "dump", "--cache", "-s", &spec("add-two")]).exits(0);
    assert!(ran.stderr.contains("reused 2 of 3 skeletons"), "{}", ran.stderr);
    assert_eq!(scratch.rows("SELECT skeletons, reused FROM runs"), ["3|0", "3|3", "3|2"]);

    scratch.ok(&["runs", "remove", "1", "2"]);
    assert_eq!(tried(&scratch, &spec("add-two"), &[]), 0);
}

#[test]
fn another_command_or_limit_runs_everything() {
    let scratch = mock::scratch();
    ladders(&scratch, 1..=2);
    assert_eq!(tried(&scratch, &spec("copy"), &[]), 2);
    assert_eq!(tried(&scratch, &spec("add-two"), &[]), 2);
    assert_eq!(tried(&scratch, &spec("copy"), &["--timeout", "31"]), 2);
    assert_eq!(tried(&scratch, &spec("copy"), &["--trips", "2"]), 4);
}

#[test]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn a_changed_program_or_library_runs_everything_even_behind_a_script() {
    let scratch = mock::scratch();
    ladders(&scratch, 1..=2);
    let maps = fs::read_to_string("/proc/self/maps").unwrap();
    let library = maps.split_whitespace().find(|word| word.contains("/libgcc_s.so")).unwrap();
    fs::copy(library, scratch.path("libextra.so")).unwrap();
    fs::copy(scratch.path("tool"), scratch.path("program")).unwrap();
    scratch.write("wrap.sh", "LD_PRELOAD=./libextra.so ./program copy \"$@\"");
    let wrapped = "cmd:sh wrap.sh {in} {out}";
    for changed in ["libextra.so", "program", "wrap.sh"] {
        assert_eq!(tried(&scratch, wrapped, &[]), 2, "before {changed}");
        assert_eq!(tried(&scratch, wrapped, &[]), 0);
        grow(&scratch, changed);
    }
    assert_eq!(tried(&scratch, wrapped, &[]), 2);
}

#[test]
fn merged_shards_equal_one_sweep_and_feed_the_cache() {
    let scratch = mock::scratch();
    ladders(&scratch, 1..=6);
    let tool = spec("add-two");
    for (shard, store) in [("1/2", "a.db"), ("2/2", "b.db")] {
        scratch.ok(&["sweep", "dump", "-s", &tool, "--shard", shard, "--db", store]);
    }
    scratch.ok(&["merge", "a.db", "b.db"]);
    let merged = latest_rows(&scratch);
    assert_eq!(tried(&scratch, &tool, &[]), 0);
    scratch.ok(&["sweep", "dump", "-s", &tool]);
    assert_eq!(latest_rows(&scratch), merged);
}

#[test]
fn a_flaky_outcome_is_tried_again() {
    let scratch = mock::scratch();
    ladders(&scratch, [1]);
    scratch.ok(&["sweep", "dump", "-s", &spec("abort-first")]);
    scratch.ok(&["sweep", "dump", "--cache", "-s", &spec("abort-first")]);
    assert_eq!(scratch.rows("SELECT status FROM results ORDER BY run_id"), ["flaky", "ok"]);
}
