//! `--cache`.

use std::fs;

use crate::mock::{self, spec};
use crate::support::Scratch;
use crate::{add_cases, ladders, latest_rows};

/// Sweeps with `--cache`, and returns how many skeletons it did not reuse.
fn tried(scratch: &Scratch, spec: &str, flags: &[&str]) -> usize {
    scratch.ok(&[&["sweep", "dump", "--cache", "-s", spec], flags].concat());
    scratch.rows("SELECT skeletons - reused FROM runs ORDER BY run_id DESC")[0].parse().unwrap()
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
    assert_eq!(tried(&scratch, &spec("copy"), &["--trips", "2"]), 2);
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

#[test]
fn eight_skeletons_are_tried_again_and_the_gate_says_what_was_reused() {
    let scratch = mock::scratch();
    ladders(&scratch, 1..=20);
    assert_eq!(tried(&scratch, &spec("copy"), &[]), 20);
    assert_eq!(tried(&scratch, &spec("copy"), &[]), 0);
    assert_eq!(mock::calls(&scratch).len(), 20 + 8);
    assert!(scratch.ok(&["gate", "1", "2"]).contains("The candidate reused 20 of 20 skeletons"));
    assert!(scratch.ok(&["gate", "1", "2", "--format", "json"]).contains("\"reused\":20"));
}

#[test]
fn each_file_that_a_command_line_names_counts_but_for_its_logs() {
    let scratch = mock::scratch();
    ladders(&scratch, 1..=2);
    let files = ["inner.sh", "no-extension", "my settings", "flags.txt"];
    files.iter().for_each(|file| drop(scratch.write(file, "")));
    let tool = "cmd:sh -c 'sh inner.sh;sh no-extension --with=flags.txt \"my settings\" && \
                echo | tee -a log >>calls; cp {in} {out}'";
    for changed in files {
        assert_eq!(tried(&scratch, tool, &[]), 2, "before {changed}");
        assert_eq!(tried(&scratch, tool, &[]), 0);
        grow(&scratch, changed);
    }
    assert_eq!(tried(&scratch, tool, &[]), 2);
}

#[test]
fn a_preset_lists_the_files_that_nothing_else_names() {
    let scratch = mock::scratch();
    ladders(&scratch, 1..=2);
    scratch.write("spvsweep.toml", "[presets.mine]\nrun = 'cp {in} {out}'\nfiles = ['package']");
    let ran = scratch.run(&["sweep", "dump", "-s", "mine"]).exits(2);
    assert!(ran.stderr.contains("`files`") && ran.stderr.contains("package"), "{}", ran.stderr);
    scratch.write("package/passes/loops.py", "");
    assert_eq!(tried(&scratch, "mine", &[]), 2);
    scratch.write("package/__pycache__/loops.pyc", "");
    assert_eq!(tried(&scratch, "mine", &[]), 0);
    grow(&scratch, "package/passes/loops.py");
    assert_eq!(tried(&scratch, "mine", &[]), 2);
}

#[test]
fn a_change_that_only_the_outcomes_show_drops_the_cache_for_good() {
    for flags in [&[][..], &["--whole-modules"]] {
        let (scratch, tool) = (mock::scratch(), spec("configured"));
        // A sample of whole modules knows no motifs, so it has to hold them all.
        let count = if flags.is_empty() { 30 } else { 7 };
        ladders(&scratch, 1..=count);
        add_cases(&scratch, &["base_while"]);
        scratch.write("behaviour", "copy");
        tried(&scratch, &tool, flags);
        assert_eq!(tried(&scratch, &tool, flags), 0);
        scratch.write("behaviour", "refuse-loops");
        assert_eq!(tried(&scratch, &tool, flags), count as usize + 1);
        scratch.run(&["gate", "2", "3"]).exits(1);

        scratch.ok(&["runs", "remove", "3"]);
        scratch.write("behaviour", "copy");
        assert_eq!(tried(&scratch, &tool, flags), count as usize + 1);
    }
}
