//! `spvsweep triage`, and the bugs that it leaves in the store.

use std::fs;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::mock::{self, spec};
use crate::support::{Scratch, repo};
use crate::{add_cases, case, ladders, sweep};

/// Triages the latest run into `bugs/`.
pub(crate) fn triage(scratch: &Scratch, flags: &[&str]) -> Vec<Value> {
    let args = [&["triage", "-o", "bugs", "--format", "json"], flags].concat();
    serde_json::from_str(&scratch.ok(&args)).unwrap()
}

pub(crate) fn texts<'a>(bugs: &'a [Value], key: &str) -> Vec<&'a str> {
    bugs.iter().map(|bug| bug[key].as_str().unwrap()).collect()
}

fn versions() -> Scratch {
    let scratch = Scratch::new();
    let dump = repo("tests/cases/versions");
    scratch.ok(&["sweep", &dump, "-s", "scoped", "-s", "split"]);
    scratch
}

#[test]
fn a_reduction_keeps_its_own_assertion() {
    let scratch = mock::scratch();
    add_cases(&scratch, &["base_if_else", "loop_continue_from_nested_if"]);
    sweep(&scratch, "dump", &spec("assert"), &[]);
    let bugs = triage(&scratch, &[]);
    assert_eq!(bugs.len(), 2);
    for bug in bugs {
        let text = fs::read_to_string(scratch.path(bug["repro"].as_str().unwrap())).unwrap();
        let signature = bug["signature"].as_str().unwrap();
        assert_eq!(text.contains("OpLoopMerge"), signature.contains("!loops"), "{signature}");
    }
}

#[test]
fn a_changed_tool_stops_the_triage() {
    let scratch = mock::scratch();
    let mut program = fs::read(scratch.path("tool")).unwrap();
    fs::rename(scratch.path("tool"), scratch.path("link")).unwrap();
    fs::copy(scratch.path("link"), scratch.path("tool")).unwrap();
    sweep(&scratch, &case("valid/base_if_else"), &spec("refuse"), &[]);
    program.push(0);
    fs::write(scratch.path("tool"), program).unwrap();
    let ran = scratch.run(&["triage", "-o", "bugs"]).exits(2);
    assert!(ran.stderr.contains("no longer the tool"), "{}", ran.stderr);
    assert_eq!(scratch.rows("SELECT count(*) FROM bugs"), ["0"]);
}

#[test]
fn an_interrupted_triage_keeps_the_best_so_far() {
    let scratch = mock::scratch();
    ladders(&scratch, [40]);
    sweep(&scratch, "dump", &spec("refuse-then-hang"), &[]);
    let mut child = scratch.command(&["triage", "-o", "bugs", "-j", "1"]).spawn().unwrap();
    mock::eventually("the tool hangs", || scratch.path("hanging").exists());
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(3));
    let blocks: u32 = scratch.rows("SELECT blocks FROM bugs")[0].parse().unwrap();
    assert!(blocks < 81, "{blocks}");
    scratch.run(&["check", "bugs", "-s", &spec("refuse")]).exits(1);
}

#[test]
fn a_built_in_run_is_triaged_and_its_bugs_appear_wherever_categories_do() {
    let scratch = versions();
    let bugs = triage(&scratch, &[]);
    let titles = texts(&bugs, "title");
    assert!(titles.contains(&"a phi after an if: merge phi"), "{titles:?}");
    let unexplained = "SELECT count(*) FROM results WHERE status = 'failed' AND bug IS NULL";
    assert_eq!(scratch.rows(unexplained), ["0"]);

    let fix_first = scratch.ok(&["query", "fix-first"]);
    let gate = scratch.run(&["gate", "scoped", "split", "--junit", "gate.xml"]).exits(1).stdout;
    scratch.ok(&["report", "scoped", "split", "-o", "report.html"]);
    let read = |file| fs::read_to_string(scratch.path(file)).unwrap();
    for text in [fix_first, gate, read("gate.xml"), read("report.html")] {
        assert!(text.contains("a phi after an if: merge phi"), "{text}");
    }

    scratch.ok(&["--db", "merged.db", "merge", "spvsweep.db"]);
    for sql in ["SELECT * FROM bugs", "SELECT module, bug FROM results ORDER BY 1, 2"] {
        assert_eq!(scratch.rows_in("merged.db", sql), scratch.rows(sql));
    }
}

#[test]
fn since_leaves_out_what_failed_before_and_replaces_the_folders() {
    let scratch = versions();
    scratch.ok(&["sweep", &repo("tests/cases/versions"), "-s", "sink"]);
    let (all, new) = (triage(&scratch, &[]), triage(&scratch, &["--since", "split"]));
    assert!(!new.is_empty() && new.len() < all.len(), "{new:#?}");
    assert!(!texts(&new, "title").contains(&"a phi after an if: merge phi"));
    assert_eq!(fs::read_dir(scratch.path("bugs")).unwrap().count(), new.len());
}

/// The base refuses a switch without a case, which is where a reduction would end.
#[test]
fn with_since_a_reproducer_passes_in_the_base_or_says_that_this_is_not_known() {
    let scratch = mock::scratch();
    let [old, new] = ["refuse-bare-switches", "refuse-switches"].map(spec);
    let runs = [format!("old={old}"), format!("new={new}")];
    scratch.ok(&["sweep", &repo("tests/cases/valid"), "-s", &runs[0], "-s", &runs[1]]);
    scratch.ok(&["baseline", "old", "-o", "old.tsv"]);
    for (base, in_base, words) in [
        ("old", 0, "passes with the earlier version"),
        ("old.tsv", 1, "it is not known whether the module below passes"),
    ] {
        let bugs = triage(&scratch, &["--since", base]);
        let [repro] = texts(&bugs, "repro")[..] else { panic!("{bugs:#?}") };
        scratch.run(&["check", repro, "-s", &new]).exits(1);
        scratch.run(&["check", repro, "-s", &old]).exits(in_base);
        let issue = fs::read_to_string(scratch.path(repro).with_file_name("issue.md")).unwrap();
        assert!(issue.contains(words), "{issue}");
    }
}

#[test]
fn a_query_lists_the_games_files_and_functions_of_each_bug() {
    let scratch = versions();
    triage(&scratch, &[]);
    let listed = scratch.ok(&["query", "bug", "--format", "csv"]);
    let failed = scratch.rows("SELECT * FROM results WHERE status = 'failed'");
    assert_eq!(listed.lines().count(), 1 + failed.len(), "{listed}");
    let row = listed.lines().find(|row| row.contains("3_merge_is")).unwrap();
    assert!(row.contains(",versions,") && row.ends_with("a phi after an if: merge phi"), "{row}");
}

#[test]
fn status_picks_the_failures() {
    let scratch = versions();
    assert_eq!(triage(&scratch, &["--status", "wrong,crashed"]).len(), 0);
    assert_eq!(triage(&scratch, &["--status", "failed"]), triage(&scratch, &[]));
    scratch.run(&["triage", "-o", "bugs", "--status", "ok"]).exits(2);
}

#[test]
fn a_waiver_covers_the_functions_that_have_its_motif() {
    let scratch = mock::scratch();
    add_cases(&scratch, &["base_if_else", "loop_continue_from_nested_if"]);
    let (old, new) = (format!("old={}", spec("copy")), format!("new={}", spec("refuse-loops")));
    scratch.ok(&["sweep", "dump", "-s", &old, "-s", &new]);
    for (motif, code) in [("continue-from-if", 0), ("switch", 1), ("continue-from-iff", 2)] {
        scratch.write("spvsweep.toml", format!("[[waivers]]\nmotif = '{motif}'\nreason = 'Known'"));
        scratch.run(&["gate", "old", "new"]).exits(code);
    }
}

#[test]
fn a_motif_waiver_says_that_a_built_in_run_needs_its_triage() {
    let scratch = versions();
    scratch.write("spvsweep.toml", "[[waivers]]\nmotif = 'if-merge-phi'\nreason = 'Known'");
    let gate = || scratch.run(&["gate", "scoped", "split"]).stdout;
    assert!(gate().contains("only after `triage`"));
    triage(&scratch, &[]);
    assert!(!gate().contains("unused"));
}

#[test]
fn the_queries_name_what_predicts_a_failure_and_what_the_dump_lacks() {
    let scratch = mock::scratch();
    add_cases(&scratch, &["base_if_else", "loop_continue_from_nested_if"]);
    sweep(&scratch, "dump", &spec("refuse-loops"), &[]);
    let predictors = scratch.ok(&["query", "predictors", "--format", "csv"]);
    assert!(predictors.contains("no-loops,1,continue-from-if,1,0,"), "{predictors}");
    let motifs = scratch.ok(&["query", "motifs", "--format", "csv"]);
    assert!(motifs.contains("\nswitch,0,0,") && motifs.contains("\nif,2,2,1"), "{motifs}");
}
