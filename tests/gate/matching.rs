//! How much was compared, and what another `--match` would add.

use serde_json::json;

use crate::fixture::{case, six_cases};
use crate::support::Scratch;

const WAIVER: &str =
    "[[waivers]]\ngame = 'blue'\ncovers = ['missing']\nreason = 'captured again'\n";

/// The same cases in `blue`, with other bytes.
fn recapture(scratch: &Scratch, suffix: &str) {
    for number in 4..=6 {
        scratch.remove(&format!("dump/blue/{number}.spvasm"));
        let text = case(number).replacen("%void =", "OpName %void \"again\"\n%void =", 1);
        scratch.write(format!("dump/blue/{number}.spvasm{suffix}"), text);
    }
}

#[test]
fn a_recaptured_game_is_named_with_the_match_that_compares_it() {
    let scratch = six_cases();
    scratch.sweep("dump", &["old=yield"]);
    scratch.line("baseline old -o old.tsv").exits(0);
    recapture(&scratch, "");
    scratch.sweep("dump", &["same=yield"]);
    for base in ["old", "old.tsv"] {
        let line = format!("gate {base} same");
        scratch.line(&line).exits(3).says("3 of the base's 6").says("With --match path, 3 more");
        let result = scratch.json(&format!("compare {base} same"));
        let game = |name, compared| json!({"game": name, "functions": 3, "compared": compared, "percent": f64::from(compared) / 0.03});
        assert_eq!(result["games"], json!([game("blue", 0), game("red", 3)]));
        assert_eq!(
            result["other_matches"],
            json!([{"match": "path", "compared": 3, "regressed": 0}])
        );
    }
    scratch.write("spvsweep.toml", WAIVER);
    scratch.line("gate old same").exits(0).says("3 functions not compared").says("blue");
}

#[test]
fn waiving_what_is_missing_hides_no_regression_that_another_match_finds() {
    let scratch = six_cases();
    scratch.sweep("dump", &["old=yield"]);
    recapture(&scratch, "");
    scratch.sweep("dump", &["new=split"]);
    scratch.write("spvsweep.toml", WAIVER);
    scratch.line("gate old new").exits(3).says("--match path finds 1 regression");
    scratch.line("report old new -o -").exits(0).says("NO VERDICT");
    scratch.line("gate old new --match path").exits(1);
    let known = "[[waivers]]\ncategory = 'escaping-value'\nreason = 'known'";
    scratch.write("spvsweep.toml", format!("{WAIVER}{known}"));
    scratch.line("gate old new").exits(0);
}

#[test]
fn moved_files_are_pointed_to_digests_and_changed_ones_to_skeletons() {
    let scratch = six_cases();
    scratch.write("spvsweep.toml", WAIVER);
    scratch.sweep("dump", &["old=cmd:cp {in} {out}", "own=scoped"]);
    std::fs::rename(scratch.path("dump/blue/4.spvasm"), scratch.path("dump/blue/moved")).unwrap();
    scratch.sweep("dump", &["split"]);
    scratch.line("gate own split --match path").exits(1).says("With --match digest, 1 more");

    std::fs::rename(scratch.path("dump/blue/moved"), scratch.path("dump/blue/4.spvasm")).unwrap();
    recapture(&scratch, ".new");
    let tool = scratch.tool("worse", crate::fixture::LOOP_MERGE, "exit 1");
    scratch.sweep("dump", &[&format!("new={tool}"), "scoped"]);
    scratch.line("gate old new").exits(3).says("--match skeleton finds 2 regressions");
    // The base's dump has changed, so its skeletons can no longer be made.
    let gate = scratch.line("gate own scoped").exits(0);
    assert!(!gate.stdout.contains("--match"), "{gate:?}");
}
