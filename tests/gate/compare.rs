//! What changed, by digest and by path.

use serde_json::json;

use crate::fixture::{case, module, six_cases};
use crate::support::Scratch;

#[test]
fn json_has_all_seven_counts_and_every_change() {
    let scratch = six_cases();
    scratch.sweep("dump", &["split", "yield", "split-switch"]);
    let result = scratch.json("compare split split-switch");
    let counts = json!({"regressed": 0, "missing": 0, "changed": 0, "worse": 0, "fixed": 2, "better": 0, "new": 0});
    assert_eq!(result["summary"], counts);
    assert_eq!(result["unchanged"], 4);

    let result = scratch.json("compare yield split");
    let changes = result["changes"].as_array().unwrap();
    let of = |kind| changes.iter().find(|change| change["change"] == kind).unwrap();
    assert_eq!(changes.len(), 2);
    assert_eq!(of("regressed")["path"], "dump/blue/4.spvasm");
    assert_eq!(of("regressed")["candidate"]["category"], "escaping-value");
    assert_eq!(of("changed")["base"]["category"], "malformed-nesting");
    assert_eq!(scratch.json("compare yield split-switch")["summary"]["worse"], 1);
    assert_eq!(scratch.line("compare yield split --format csv").exits(0).stdout.lines().count(), 3);
}

#[test]
fn totals_come_first_and_then_an_example_of_each_regression() {
    let scratch = six_cases();
    scratch.sweep("dump", &["scoped", "sink"]);
    let text = scratch.ok(&["compare", "scoped", "sink"]);
    let (totals, regressions) = text.split_once("Regressed:").unwrap();
    assert!(totals.contains("5 regressed"), "{text}");
    let group = regressions.lines().find(|line| line.contains("merge-phi")).unwrap();
    assert!(group.contains("main") && group.contains("dump/red/3.spvasm"), "{group}");
}

#[test]
fn paths_pair_modules_whose_bytes_changed() {
    let scratch = Scratch::new();
    scratch.write("old/game/a", case(2));
    scratch.write("new/game/a", case(1));
    scratch.write("old/game/b", module(0, &["f", "g"]));
    scratch.write("new/game/b", module(3, &["g", "h", "f"]));
    scratch.sweep("old", &["old=sink"]);
    scratch.sweep("new", &["new=sink"]);
    scratch.line("gate old new").exits(3).says("--match path");
    let result = scratch.json("compare old new --match path");
    let summary = &result["summary"];
    assert_eq!(
        [&summary["regressed"], &summary["new"], &summary["missing"], &result["unchanged"]],
        [1, 1, 0, 2]
    );
    scratch.line("gate old new --match path").exits(1);
}

#[test]
fn ambiguous_names_and_paths_are_reported_and_not_guessed() {
    let scratch = Scratch::new();
    scratch.write("old/a", module(0, &["f", "f", "g"]));
    scratch.write("new/a", module(1, &["f", "f", "g"]));
    scratch.write("more/a", module(2, &["g"]));
    scratch.sweep("old", &["old=scoped"]);
    scratch.sweep("new", &["new=scoped"]);
    let result = scratch.json("compare old new --match path");
    assert_eq!(
        (result["ambiguous"].as_array().unwrap().len(), &result["unchanged"]),
        (4, &json!(1))
    );
    scratch.line("gate old new --match path").exits(3).says("Ambiguous");

    scratch.line("sweep new more -s both=scoped").exits(0);
    assert_eq!(
        scratch.json("compare old both --match path")["ambiguous"].as_array().unwrap().len(),
        7
    );
    // Unchanged bytes need no names.
    scratch.line("gate new both --match path").exits(0);
}

#[test]
fn a_module_that_became_unreadable_is_a_regression_of_each_function() {
    let scratch = Scratch::new();
    scratch.write("old/a", module(0, &["f", "g"]));
    let words: [u32; 6] = [0x0723_0203, 0x1_0000, 0, 9, 0, 0x0009_0011];
    scratch.write("new/a", words.map(u32::to_le_bytes).concat());
    scratch.sweep("old", &["old=scoped"]);
    scratch.sweep("new", &["new=scoped"]);
    scratch.line("gate old new --match path").exits(1).says("2 functions regressed");
    assert_eq!(scratch.json("compare new old --match path")["summary"]["fixed"], 2);
}

#[test]
fn branches_that_are_counted_in_two_ways_get_a_remark() {
    let scratch = six_cases();
    let copy = "cmd:cp {in} {out}";
    scratch.sweep("dump", &["split", "yield", &format!("a={copy}"), &format!("b={copy}")]);
    for (runs, is_remarked) in
        [("split a", true), ("a split", true), ("a b", false), ("split yield", false)]
    {
        let text = scratch.line(&format!("compare {runs}")).exits(0).stdout;
        assert_eq!(text.contains("not comparable"), is_remarked, "{text}");
    }
}

/// Within one store the modules that are alike are only counted. Across two, all are read.
#[test]
fn the_result_is_the_same_from_one_store_as_from_two() {
    let scratch = six_cases();
    for salt in 0..12 {
        scratch.write(format!("dump/green/{salt}"), module(salt, &["f", "g"]));
    }
    scratch.write("dump/red/copy", case(4));
    scratch.write("dump/red/again", case(4));
    scratch.write("dump/red/twin", case(2));
    scratch.write("more/red/twin", case(2));
    scratch.line("sweep dump more -s split-merge -s sink").exits(0);
    scratch.remove("dump/green/3");
    scratch.write("dump/green/4", module(40, &["f", "h"]));
    std::fs::rename(scratch.path("dump/green/5"), scratch.path("dump/green/moved")).unwrap();
    std::fs::rename(scratch.path("dump/green/6"), scratch.path("dump/blue/6")).unwrap();
    scratch.line("sweep dump more -s split-switch").exits(0);
    // A store in `--base-db` is not written to, so its runs need their skeletons beforehand.
    for run in ["split-merge", "sink", "split-switch"] {
        scratch.ok(&["baseline", run]);
    }
    scratch.line("merge spvsweep.db --db other.db").exits(0);
    scratch.write("spvsweep.toml", "[budgets]\nblock_splits = 0\n[pass_rate]\neach_game = '100%'");
    for command in ["compare", "gate"] {
        for runs in ["split-merge split-switch", "split-switch sink", "sink split-merge"] {
            for matching in ["digest", "path"] {
                let line = format!("{command} {runs} --match {matching}");
                let [one, two] = ["", " --base-db other.db"].map(|more| {
                    let mut result = scratch.json(&format!("{line}{more}"));
                    result["base"]["from"].take();
                    let steps = result.get_mut("next_steps").and_then(|it| it.as_array_mut());
                    steps.into_iter().flatten().for_each(|step| drop(step["command"].take()));
                    let findings = result.get_mut("findings").and_then(|it| it.as_array_mut());
                    findings.into_iter().for_each(|it| it.sort_by_key(ToString::to_string));
                    result
                });
                assert_eq!(one, two, "{line}");
            }
        }
    }
}
