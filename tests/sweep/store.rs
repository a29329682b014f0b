//! Which files are taken for a store, and how its views are planned.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use rusqlite::Connection;

use crate::fixtures::{dump, says};
use crate::support::Scratch;

fn files(scratch: &Scratch) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(scratch.path("")).unwrap().map(|entry| entry.unwrap().path());
    paths
        .filter(|path| path.is_file())
        .map(|path| (path.clone(), fs::read(path).unwrap()))
        .collect()
}

#[track_caller]
fn assert_refused(scratch: &Scratch, message: &str) {
    let before = files(scratch);
    let merge = ["merge", "spvsweep.db", "--db", "other.db"];
    for args in [&["sweep", "dump"][..], &["runs"], &["runs", "remove", "1"], &merge] {
        says(&scratch.run(args).exits(2).stderr, message);
        assert!(files(scratch) == before, "{args:?} changed the folder");
    }
}

#[test]
fn a_file_that_is_no_database_is_left_untouched() {
    for contents in ["x".to_owned(), "a line of notes\n".repeat(500)] {
        let scratch = dump(1);
        scratch.write("spvsweep.db", contents);
        assert_refused(&scratch, "spvsweep.db is not a spvsweep store");
    }
}

#[test]
fn another_programs_database_is_left_untouched() {
    for mode in ["DELETE", "WAL"] {
        let scratch = dump(1);
        let script = format!("PRAGMA journal_mode = {mode}; CREATE TABLE runs (id)");
        Connection::open(scratch.path("spvsweep.db")).unwrap().execute_batch(&script).unwrap();
        assert_refused(&scratch, "not a spvsweep store");
    }
}

#[test]
fn a_newer_store_is_left_untouched() {
    let scratch = dump(1);
    scratch.ok(&["sweep", "dump"]);
    scratch.rows("PRAGMA user_version = 1000");
    assert_refused(&scratch, "written by a newer spvsweep");
}

#[test]
fn reading_makes_no_file_and_changes_none() {
    let scratch = dump(1);
    says(&scratch.run(&["runs"]).exits(2).stderr, "there is no store at spvsweep.db");
    scratch.run(&["runs", "rename", "a", "b"]).exits(2);
    assert!(files(&scratch).is_empty());
    scratch.ok(&["sweep", "dump"]);
    let before = files(&scratch);
    assert_eq!(before.len(), 1);
    scratch.ok(&["runs"]);
    assert!(files(&scratch) == before);
}

#[test]
fn any_path_names_a_file_and_an_empty_one_becomes_a_store() {
    let scratch = dump(1);
    scratch.write("empty", "");
    for db in ["empty", ":memory:", "file:a?mode=ro#b%20", "new/folder/runs.db"] {
        scratch.ok(&["sweep", "dump", "--db", db]);
        assert!(scratch.path(db).metadata().unwrap().len() > 0);
        says(&scratch.ok(&["runs", "--db", db]), "scoped");
    }
}

#[test]
fn the_views_keep_their_columns() {
    let scratch = dump(1);
    scratch.ok(&["sweep", "dump"]);
    let figures = "block_splits superfluous_branches empty_splits escaping_values added_blocks";
    for (view, columns) in [
        (
            "results",
            format!(
                "module function function_name status category detail blocks {figures} \
 skeleton signature note coverage bug"
            ),
        ),
        ("totals", format!("status category functions {figures}")),
        ("sources", "module game path member".to_owned()),
        ("skipped", "path member reason detail".to_owned()),
        (
            "runs",
            "structurizer tool_version spvsweep_version started_at finished_at inputs shard \
             carved whole_modules trips skeletons reused check_version left_out ordinal \
 unstructured tool_build"
                .to_owned(),
        ),
    ] {
        let names = scratch.rows(&format!("SELECT name FROM pragma_table_info('{view}')"));
        assert_eq!(names.join(" "), format!("run_id run {columns}"));
    }
}

#[test]
fn joining_two_views_looks_each_module_up() {
    let scratch = dump(1);
    scratch.ok(&["sweep", "dump"]);
    for other in ["results", "sources"] {
        let plan = scratch.rows(&format!(
            "EXPLAIN QUERY PLAN SELECT * FROM results a JOIN {other} b USING (module) \
             WHERE a.run_id = 1 AND b.run = 'scoped'"
        ));
        let plan = plan.join("\n");
        says(&plan, "module_by_digest (digest=?)");
        assert!(!plan.contains("SCAN") && !plan.contains("AUTOMATIC"), "{plan}");
        assert_eq!(
            plan.matches("(run=?)").count() + plan.matches("(sweep=?)").count(),
            1,
            "{plan}"
        );
    }
}
