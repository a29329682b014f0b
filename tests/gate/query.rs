//! Named reports and the user's own SQL.

use std::fs;

use crate::fixture::{case, six_cases};
use crate::support::{Scratch, repo};

/// Case 4 is in both games. The latest run, `split`, fails cases 3 to 6, each in its own category.
fn swept() -> Scratch {
    let scratch = six_cases();
    scratch.write("dump/red/copy", case(4));
    scratch.write("dump/green/copy", case(3));
    scratch.write("dump/notes.txt", "hello");
    scratch.sweep("dump", &["split-always", "yield", "split"]);
    scratch
}

/// Some columns of each row, joined by spaces.
fn columns(scratch: &Scratch, query: &str, names: &[&str]) -> Vec<String> {
    let rows = scratch.json(&format!("query {query}"));
    let cells = |row: &serde_json::Value| {
        Vec::from_iter(names.iter().map(|name| row[name].to_string().replace('"', "")))
    };
    rows.as_array().unwrap().iter().map(|row| cells(row).join(" ")).collect()
}

#[test]
fn every_file_is_listed_and_runs_unbound_on_the_stable_views() {
    let scratch = swept();
    scratch.sweep("dump", &["split=split-always"]);
    scratch.ok(&["triage", "-o", "bugs"]);
    let listed = columns(&Scratch::new(), "--db absent.db", &["name"]);
    assert_eq!(listed.len(), fs::read_dir(repo("queries")).unwrap().count());
    // A store of nothing but the views' rows, queried as the sqlite3 shell would.
    let views = rusqlite::Connection::open_in_memory().unwrap();
    views.execute("ATTACH ?1 AS store", [scratch.path("spvsweep.db").to_str()]).unwrap();
    for view in ["runs", "results", "sources", "skipped", "totals", "bugs", "motifs"] {
        views.execute_batch(&format!("CREATE TABLE {view} AS SELECT * FROM store.{view}")).unwrap();
    }
    views.execute_batch("DETACH store").unwrap();
    for name in listed {
        let sql = scratch.ok(&["query", &name, "--print-sql"]);
        assert!(views.prepare(&sql).unwrap().raw_query().next().unwrap().is_some(), "{name}");
        assert!(scratch.ok(&["query", &name]).lines().count() > 1, "{name}");
        scratch.ok(&["query", &name, "--run", "yield"]);
    }
}

#[test]
fn categories_and_what_to_fix_first() {
    let scratch = swept();
    assert_eq!(
        columns(&scratch, "categories --run yield", &["category", "functions", "path"])[1..],
        ["dead-continue-use 1 dump/blue/5.spvasm"]
    );
    let smallest = scratch.rows("SELECT count(*) || ' ' || min(blocks) FROM results WHERE run = 'yield' AND category = 'malformed-nesting'");
    assert_eq!(
        columns(&scratch, "categories --run yield --limit 1", &["functions", "blocks"]),
        smallest
    );
    assert_eq!(
        columns(&scratch, "fix-first", &["category", "modules_freed", "games_freed", "games"]),
        [
            "merge-phi 1 1 2",
            "dead-continue-use 1 0 1",
            "escaping-value 1 0 2",
            "malformed-nesting 1 0 1"
        ]
    );
}

#[test]
fn games_duplicates_and_skips() {
    let scratch = swept();
    scratch.write("dump/red/again", case(4));
    scratch.sweep("dump", &["split"]);
    let games = columns(&scratch, "games", &["game", "functions", "percent"]);
    assert_eq!(games, ["blue 3 0.0", "green 1 0.0", "red 4 50.0"]);
    assert_eq!(columns(&scratch, "duplicates", &["copies", "games"]), ["3 2", "2 2"]);
    assert_eq!(columns(&scratch, "skipped", &["inputs", "path"]), ["1 dump/notes.txt"]);
}

#[test]
fn reports_across_runs() {
    let scratch = swept();
    let matrix = columns(&scratch, "matrix", &["category", "split-always", "yield", "split"]);
    assert_eq!(matrix[..2], ["null 2 3 2", "malformed-nesting 1 2 1"]);
    let splits = columns(
        &scratch,
        "splits --run 1 --run split",
        &["run", "block_splits", "percent_superfluous"],
    );
    assert_eq!(splits, ["split-always 6 66.67", "split 2 50.0"]);
    assert_eq!(
        columns(&scratch, "superfluous", &["superfluous_branches", "path"]),
        ["1 dump/green/copy"]
    );
    let history =
        format!("history --module {} --function main", &scratch.digest_of("4.spvasm")[..8]);
    assert_eq!(
        columns(&scratch, &history, &["run", "status"]),
        ["split-always failed", "yield ok", "split failed"]
    );
    assert_eq!(columns(&scratch, "history", &["run"]).len(), 2 * 3);
}

#[test]
fn each_games_trend_follows_the_latest_label() {
    let scratch = swept();
    assert_eq!(columns(&scratch, "trend", &["run"]).len(), 3 * 3);
    for version in ["scoped", "sink", "yield"] {
        scratch.sweep("dump", &[&format!("nightly={version}")]);
    }
    let rows = columns(&scratch, "trend", &["game", "run_id", "passed", "percent", "change"]);
    assert_eq!(rows[..3], ["blue 4 3 100.0 null", "blue 5 0 0.0 -100.0", "blue 6 1 33.33 33.33"]);
    assert_eq!(rows[6..], ["red 4 4 100.0 null", "red 5 1 25.0 -75.0", "red 6 3 75.0 50.0"]);
    assert_eq!(columns(&scratch, "trend --limit 1", &["run_id"]), ["6"; 3]);
    assert_eq!(columns(&scratch, "trend --run 1 --run 3", &["block_splits"])[2..4], ["2", "1"]);
}

#[test]
fn growth_lists_the_figures_that_rose_most() {
    let scratch = six_cases();
    scratch.sweep("dump", &["nightly=scoped", "split", "other=sink"]);
    scratch.sweep("dump", &["nightly=split-always"]);
    let names = ["rise", "figure", "base", "candidate", "path", "base_run_id"];
    assert_eq!(
        columns(&scratch, "growth --limit 1", &names),
        ["2 block_splits 0 2 dump/red/3.spvasm 1"]
    );
    let named = columns(&scratch, "growth --run split --run nightly", &names);
    assert!(named.contains(&"1 block_splits 1 2 dump/red/3.spvasm 2".to_owned()), "{named:?}");
    assert!(
        columns(&scratch, "growth --run nightly --run 1", &["figure"])
            .iter()
            .all(|it| it == "escaping_values")
    );
}

#[test]
fn own_sql_takes_parameters_and_no_option_is_ignored() {
    let scratch = swept();
    scratch.write("mine.sql", "\u{feff}-- mine\r\nSELECT count(*) AS n FROM results WHERE run_id = :run AND status = 'ok'; -- end\r\n");
    assert_eq!(columns(&scratch, "mine.sql --run yield", &["n"]), ["3"]);
    scratch.write("cr.sql", "SELECT 1 -- one\r+ 1 AS n");
    assert_eq!(columns(&scratch, "cr.sql", &["n"]), ["2"]);
    scratch.write("nul.sql", "SELECT 1\n\0+ 1");
    scratch.line("query nul.sql").exits(2).says("line 2");
    scratch.line("query mine.sql --limit 1").exits(2).says(":limit");
    scratch.line("query games --run 1 --run 2").exits(2).says("one --run");
    scratch.line("query gmaes").exits(2).says("games");
    scratch.run(&["query", "--sql", "SELECT :typo"]).exits(2).says(":typo");
    scratch.run(&["query", "--sql", "SELECT\nnope FROM results"]).exits(2).says("line 2");
    scratch
        .run(&["query", "--sql", "SELECT name FROM pragma_table_info('results')"])
        .exits(0)
        .says("function_name");
}

#[test]
fn own_sql_cannot_write_anything() {
    let scratch = swept();
    let before = fs::read(scratch.path("spvsweep.db")).unwrap();
    for sql in [
        "DELETE FROM outcome",
        "WITH x AS (SELECT 1) UPDATE run SET label = 'x' RETURNING id",
        "DROP VIEW results",
        "CREATE TEMP TABLE t (a)",
        "ATTACH 'made.db' AS made",
        "VACUUM INTO 'made.db'",
        "VACUUM",
        "PRAGMA user_version = 9",
        "PRAGMA journal_mode = DELETE",
        "SELECT 1; DELETE FROM outcome",
        "SELECT load_extension('made.db')",
        "",
    ] {
        scratch.run(&["query", "--sql", sql]).exits(2);
    }
    assert!(!scratch.path("made.db").exists());
    assert!(before == fs::read(scratch.path("spvsweep.db")).unwrap());
}
