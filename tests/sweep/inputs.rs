//! What a sweep records of its inputs, and how it fails.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;

use crate::fixtures::{contents, dump, module, says, states};
use crate::support::{Scratch, repo};

#[test]
fn a_module_is_judged_once_and_each_copy_is_a_source() {
    let scratch = dump(2);
    let ran = scratch.run(&["sweep", "dump", "-s", "old=sink", "-s", "scoped"]).exits(0);
    says(&ran.stderr, "found 3 copies of 2 modules\nskipped 1");
    says(&ran.stdout, "4 escaping-value");
    assert_eq!(
        scratch.rows("SELECT run, status, category, count(*) FROM results GROUP BY 1, 2, 3"),
        ["old|failed|escaping-value|4", "old|ok||2", "scoped|ok||6"]
    );
    assert_eq!(
        scratch.rows("SELECT game, path, member IS NULL FROM sources WHERE run = 'old' ORDER BY 2"),
        [
            "even|dump/even/0000.spvasm|1",
            "odd|dump/odd/0001.spvasm|1",
            "odd|dump/odd/again.spvasm|1"
        ]
    );
    assert_eq!(
        scratch.rows("SELECT run_id, path, reason FROM skipped ORDER BY 1"),
        ["1|dump/even/.notes|other-text", "2|dump/even/.notes|other-text"]
    );
    assert_eq!(scratch.rows("SELECT DISTINCT blocks FROM results ORDER BY 1"), ["1", "3", "5"]);
}

#[test]
fn the_summary_as_json_has_the_views_sums() {
    let scratch = dump(2);
    let printed = scratch.ok(&["sweep", "dump", "-s", "split", "--format", "json"]);
    let runs: serde_json::Value = serde_json::from_str(&printed).unwrap();
    let cells = ["run_id", "functions", "passed", "block_splits", "escaping_values"];
    assert_eq!(cells.map(|name| runs[0][name].as_u64().unwrap()), [1, 6, 6, 6, 0]);
}

#[test]
fn rows_do_not_depend_on_jobs() {
    let scratch = Scratch::new();
    scratch.write("large.spvasm", module(0, 0..70));
    for jobs in ["1", "7"] {
        let (data, db) = (repo("data"), format!("{jobs}.db"));
        let structurizers = ["-s", "sink", "-s", "scoped"];
        let args = ["sweep", &data, "large.spvasm", "--jobs", jobs, "--db", &db];
        scratch.ok(&[&args[..], &structurizers].concat());
    }
    assert_eq!(contents(&scratch, "1.db"), contents(&scratch, "7.db"));
    let of_large = "SELECT count(*) FROM results JOIN sources USING (run_id, module) \
                    WHERE path = 'large.spvasm' AND run_id = 1";
    assert_eq!(scratch.rows_in("7.db", of_large), ["70"]);
}

#[test]
fn an_unreadable_module_is_one_row_and_an_invalid_function_spares_its_siblings() {
    let scratch = Scratch::new();
    scratch.write("dump/cut.spv", [3, 2, 0x23, 7, 0, 0, 1, 0, 0, 0, 0, 0, 9, 0, 0, 0, 0, 0, 0, 0]);
    scratch.write("dump/bad.spvasm", module(0, [0, 1]).replace("OpSelectionMerge %b1_1 None", ""));
    scratch.ok(&["sweep", "dump"]);
    assert_eq!(
        scratch.rows("SELECT function IS NULL, status, category FROM results ORDER BY 1, 2"),
        ["0|invalid|missing-merge", "0|ok|", "1|invalid|malformed-module"]
    );
}

#[test]
fn link_cycles_and_dead_links_are_skipped_rows() {
    let scratch = dump(1);
    symlink("..", scratch.path("dump/odd/up")).unwrap();
    symlink("nowhere", scratch.path("dump/dead")).unwrap();
    scratch.ok(&["sweep", "dump/"]);
    assert_eq!(
        scratch.rows("SELECT path, reason FROM skipped ORDER BY 1"),
        ["dump/dead|unreadable", "dump/even/.notes|other-text", "dump/odd/up|link-cycle"]
    );
}

#[test]
fn overlapping_paths_are_read_once() {
    let scratch = dump(2);
    scratch.write("beside.spvasm", module(9, [0]));
    scratch.ok(&[
        "sweep",
        "dump/odd",
        "dump",
        "./dump/",
        "dump/../beside.spvasm",
        "dump/../dump/even",
    ]);
    assert_eq!(
        scratch.rows("SELECT path FROM sources UNION ALL SELECT path FROM skipped ORDER BY 1"),
        [
            "dump/../beside.spvasm",
            "dump/even/.notes",
            "dump/even/0000.spvasm",
            "dump/odd/0001.spvasm",
            "dump/odd/again.spvasm"
        ]
    );
}

#[test]
#[cfg(target_os = "linux")]
fn names_that_are_not_utf8_stay_apart() {
    let scratch = Scratch::new();
    scratch.write(OsStr::from_bytes(b"dump/\xfe"), module(0, [0]));
    scratch.write(OsStr::from_bytes(b"dump/\xff"), module(0, [0]));
    scratch.ok(&["sweep", "dump"]);
    assert_eq!(scratch.rows("SELECT path FROM sources"), ["dump/\u{fffd}", "dump/\u{fffd}"]);
}

#[test]
fn the_store_is_no_input_of_its_own_sweep() {
    let scratch = dump(1);
    symlink("spvsweep.db", scratch.path("alias")).unwrap();
    scratch.ok(&["sweep", "."]);
    assert_eq!(scratch.rows("SELECT path FROM skipped"), ["./dump/even/.notes"]);
}

#[test]
fn finding_nothing_is_no_verdict() {
    let scratch = Scratch::new();
    scratch.write("dump/notes", "no shader");
    says(&scratch.run(&["sweep", "dump"]).exits(3).stderr, "no SPIR-V function was found");
    scratch.run(&["sweep", "dump", "--shard", "1/2"]).exits(3);
}

#[test]
fn a_failed_sweep_hides_the_older_run() {
    let scratch = dump(1);
    scratch.ok(&["sweep", "dump", "-s", "new=scoped"]);
    let missing_path = scratch.run(&["sweep", "dump", "gone", "-s", "new=scoped"]).exits(2);
    says(&missing_path.stderr, "cannot sweep gone: No such file");
    scratch.run(&["sweep", "dump", "-s", "new=cmd:./no-such-tool {in}"]).exits(2);
    scratch.run(&["sweep", "dump", "-s", "new=scopd"]).exits(2);
    scratch.write("spvsweep.toml", "not toml");
    scratch.run(&["sweep", "dump", "-s", "new=mlir"]).exits(2);
    assert_eq!(states(&scratch), ["1|new|1", "2|new|0", "3|new|0", "4|new|0", "5|new|0"]);
}

#[test]
fn a_wrong_request_makes_no_store() {
    let scratch = dump(1);
    for (args, message) in [
        (&["-s", "12=scoped"][..], "cannot be a label"),
        (&["-s", "=scoped"], "cannot be a label"),
        (&["-s", "all", "-s", "sink"], "two runs would be labelled `sink`"),
        (&["-s", "x=all"], "several runs"),
        (&["-s", "scopd"], "no structurizer `scopd`"),
        (&["--shard", "0/2"], "I from 1 to N"),
        (&["--shard", "3/2"], "I from 1 to N"),
        (&["--timeout", "nan"], "seconds"),
        (&["--timeout", "1e300"], "seconds"),
        (&["--jobs", "0"], "--jobs"),
        (&["--repeat", "0"], "--repeat"),
    ] {
        says(&scratch.run(&[&["sweep", "dump"], args].concat()).exits(2).stderr, message);
    }
    assert_eq!(fs::read_dir(scratch.path("")).unwrap().count(), 1);
}
