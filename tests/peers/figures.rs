//! What a tool adds to its input, and where that shows.

use crate::mock::{self, spec};
use crate::{DIAMOND, sweep};

#[test]
fn added_blocks_and_superfluous_branches_add_up_over_trips() {
    let scratch = mock::scratch();
    sweep(&scratch, DIAMOND, &spec("copy"), &[]);
    sweep(&scratch, DIAMOND, &spec("add-two"), &[]);
    sweep(&scratch, DIAMOND, &spec("add-two"), &["--trips", "2"]);
    sweep(&scratch, DIAMOND, &spec("add-two"), &["--whole-modules"]);
    sweep(&scratch, DIAMOND, "cmd:./tool copy {in}", &[]);
    for view in ["results", "totals"] {
        let figures =
            format!("SELECT added_blocks, superfluous_branches FROM {view} ORDER BY run_id");
        assert_eq!(scratch.rows(&figures), ["0|0", "2|2", "4|4", "2|2", "|"]);
    }
}

#[test]
fn a_trip_that_fails_is_the_last() {
    let scratch = mock::scratch();
    assert_eq!(
        sweep(&scratch, DIAMOND, &spec("refuse-second"), &["--trips", "3"]),
        ["failed|not-again"]
    );
    assert_eq!(
        scratch.rows("SELECT detail, signature FROM results"),
        ["on trip 2, not again|not again"]
    );
    assert_eq!(
        sweep(&scratch, DIAMOND, &spec("swap"), &["--trips", "2"]),
        ["wrong|wrong-behaviour"]
    );
    let ran =
        scratch.run(&["sweep", DIAMOND, "-s", "cmd:./tool copy {in}", "--trips", "2"]).exits(2);
    assert!(ran.stderr.contains("no {out}"), "{}", ran.stderr);
}

#[test]
fn they_reach_compare_budgets_baselines_and_the_report() {
    let scratch = mock::scratch();
    let [old, new] =
        [("old", "copy"), ("new", "add-two")].map(|(label, it)| format!("{label}={}", spec(it)));
    scratch.ok(&["sweep", DIAMOND, "-s", &old, "-s", &new]);
    let compared = scratch.ok(&["compare", "old", "new", "--format", "json"]);
    let compared: serde_json::Value = serde_json::from_str(&compared).unwrap();
    assert_eq!(compared["summary"]["worse"], 1);
    assert_eq!(compared["changes"][0]["candidate"]["added_blocks"], 2);

    scratch.ok(&["baseline", "old", "-o", "old.tsv"]);
    for (budget, code) in [(2, 0), (1, 1)] {
        scratch.write("spvsweep.toml", format!("[budgets]\nadded_blocks = {budget}"));
        scratch.run(&["gate", "old.tsv", "new"]).exits(code);
    }
    let page = scratch.ok(&["report", "old", "new", "-o", "-"]);
    assert!(page.contains(r#"data-label="added" data-n="2" data-was="0""#), "{page}");
    assert!(scratch.ok(&["query", "superfluous", "--format", "csv"]).contains("\n2,,,"));
}

#[test]
fn a_figure_that_was_not_measured_says_so() {
    let scratch = mock::scratch();
    let table = scratch.ok(&["sweep", DIAMOND, "-s", "scoped", "-s", "blind=cmd:./tool copy {in}"]);
    assert!(table.lines().nth(2).unwrap().contains("not measured"), "{table}");
    let ran = scratch.run(&["query", "superfluous"]).exits(0);
    assert!(
        ran.stderr.contains("superfluous_branches was not measured in run 2"),
        "{}",
        ran.stderr
    );
    assert!(scratch.run(&["query", "superfluous", "--run", "scoped"]).stderr.contains("(no rows)"));
    for command in ["query splits", "compare scoped blind", "report scoped blind -o -"] {
        let shown = scratch.ok(&command.split(' ').collect::<Vec<_>>());
        assert!(shown.contains("not measured"), "{command}: {shown}");
    }
}
