//! What the first release stored still opens, whole.
//!
//! Commit 2b68961 wrote `store.db`, the baselines and `views/` from `dump/`, with the runs `sink`,
//! `scoped`, `copy` (`cmd:cp {in} {out}`) and `mlir` (MLIR 22). They are never written again.

#[path = "../support/mod.rs"]
mod support;

mod second;

use std::fs;
use std::os::unix::fs::symlink;

use support::{Scratch, repo};

fn released(name: &str) -> String {
    repo(&format!("tests/released/{name}"))
}

/// The fixtures of one release.
struct Release {
    folder: &'static str,
    views: &'static [&'static str],
}

const FIRST: Release =
    Release { folder: ".", views: &["results", "sources", "skipped", "totals", "runs"] };

impl Release {
    fn file(&self, name: &str) -> String {
        released(&format!("{}/{name}", self.folder))
    }

    fn with_store(&self, name: &str) -> Scratch {
        let scratch = Scratch::new();
        scratch.write(name, fs::read(self.file("store.db")).unwrap());
        symlink(self.file("dump"), scratch.path("dump")).unwrap();
        scratch
    }

    /// Each view has the rows that the release printed, in the columns that it had.
    #[track_caller]
    fn assert_whole(&self, scratch: &Scratch) {
        for &view in self.views {
            let expected = fs::read_to_string(self.file(&format!("views/{view}.csv"))).unwrap();
            let columns = expected.lines().next().unwrap();
            let order = if view == "motifs" { "1, 2" } else { "1, 3, 4, 5" };
            let sql = format!("SELECT {columns} FROM {view} ORDER BY {order}");
            assert_eq!(scratch.ok(&["query", "--sql", &sql, "--format", "csv"]), expected);
        }
    }
}

#[test]
fn the_store_opens_whole_with_the_schema_of_a_new_one() {
    let scratch = FIRST.with_store("spvsweep.db");
    FIRST.assert_whole(&scratch);
    scratch.ok(&["sweep", "dump", "--db", "new.db"]);
    let schema = "SELECT name, sql FROM sqlite_schema ORDER BY name";
    assert_eq!(scratch.rows(schema), scratch.rows_in("new.db", schema));
    let unknown = "SELECT count(added_blocks), count(skeleton), count(coverage) FROM results";
    assert_eq!(scratch.rows(unknown), ["0|0|0"]);
}

#[test]
fn the_store_merges_whole() {
    let scratch = FIRST.with_store("old.db");
    scratch.ok(&["merge", "old.db"]);
    FIRST.assert_whole(&scratch);
    scratch.ok(&["compare", "sink", "scoped", "--base-db", "old.db"]);
    assert!(fs::read(scratch.path("old.db")).unwrap() == fs::read(released("store.db")).unwrap());
}

#[test]
fn a_store_that_cannot_be_written_is_read_as_it_is() {
    let scratch = FIRST.with_store("spvsweep.db");
    // Permissions do not bind root. A later file format than SQLite's own binds everyone.
    let mut bytes = fs::read(scratch.path("spvsweep.db")).unwrap();
    bytes[18..20].copy_from_slice(&[3, 1]);
    scratch.write("spvsweep.db", &bytes);
    FIRST.assert_whole(&scratch);
    assert!(fs::read(scratch.path("spvsweep.db")).unwrap() == bytes);
}

#[test]
fn its_runs_and_baselines_gate_a_new_sweep() {
    let scratch = FIRST.with_store("spvsweep.db");
    let copy = "same=cmd:cp {in} {out}";
    scratch.ok(&["sweep", "dump", "--cache", "-s", copy, "-s", "again=sink"]);
    assert_eq!(scratch.rows("SELECT reused FROM runs WHERE run = 'same'"), ["0"]);
    for (base, candidate, code) in
        [("copy", "same", 0), ("mlir", "same", 0), ("sink", "again", 0), ("copy", "again", 1)]
    {
        for base in [base.to_owned(), released(&format!("{base}.tsv"))] {
            scratch.run(&["gate", &base, candidate]).exits(code);
        }
    }
    assert!(scratch.ok(&["gate", &released("copy.tsv"), "same"]).contains("newly seen"));
    assert!(!scratch.ok(&["gate", &released("sink.tsv"), "again"]).contains("newly seen"));
    let against_itself = scratch.ok(&["compare", &released("sink.tsv"), "again"]);
    assert!(against_itself.contains("6 unchanged"), "{against_itself}");
}

#[test]
fn a_copy_of_the_store_holds_the_same_runs() {
    let scratch = FIRST.with_store("old.db");
    scratch.ok(&["merge", "old.db"]);
    scratch.run(&["gate", "sink", "sink", "--base-db", "old.db"]).exits(2);
    assert_eq!(scratch.rows("SELECT count(*) FROM runs WHERE ordinal != run_id"), ["0"]);
}
