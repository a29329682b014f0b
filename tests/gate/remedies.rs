//! What the gate advises when it has no verdict. Each command that it gives must lead to one.

use crate::fixture::{case, module, six_cases};
use crate::support::Scratch;

/// The advice and the command of the only next step, which the table shows too.
#[track_caller]
fn remedy(scratch: &Scratch, gate: &str) -> (String, String) {
    let steps = scratch.json(gate)["next_steps"].take();
    let [step] = steps.as_array().unwrap().as_slice() else { panic!("{steps}") };
    let [advice, command] =
        ["advice", "command"].map(|key| step[key].as_str().unwrap_or_default().to_owned());
    scratch.line(gate).exits(3).says(&advice).says(&command);
    (advice, command)
}

#[test]
fn a_candidate_of_other_inputs_is_swept_again_as_the_base_was() {
    let scratch = six_cases();
    scratch.line("sweep dump -s old=yield --db runs.db").exits(0);
    scratch.line("baseline old -o old.tsv --db runs.db").exits(0);
    for base in ["old", "old.tsv"] {
        scratch.line("sweep dump/red -s new=scoped --db runs.db").exits(0);
        let gate = format!("gate {base} new --db runs.db");
        let (advice, command) = remedy(&scratch, &gate);
        assert!(advice.starts_with("The candidate swept `dump/red`, and the base swept `dump`."));
        assert_eq!(command, "spvsweep sweep dump -s 'new=scoped' --db runs.db");
        scratch.shell(&command).exits(0);
        scratch.line(&gate).exits(0);
        assert_eq!(scratch.json(&gate)["next_steps"], serde_json::json!([]));
    }
}

#[test]
fn a_flag_that_only_the_base_had_is_named() {
    let scratch = six_cases();
    scratch.ok(&["sweep", "dump", "--whole-modules", "-s", "old=cmd:cp {in} {out}"]);
    scratch.ok(&["sweep", "dump", "--timeout", "9", "-s", "new=cmd:cp {in} {out}"]);
    let (advice, command) = remedy(&scratch, "gate old new");
    assert!(advice.contains("the base swept `dump --whole-modules`"), "{advice}");
    assert!(command.contains("--timeout 9"), "{command}");
    scratch.shell(&command).exits(0);
    scratch.line("gate old new").exits(0);
}

#[test]
fn a_changed_dump_gets_the_match_that_works_and_no_other() {
    let scratch = six_cases();
    scratch.sweep("dump", &["old=yield"]);
    scratch.line("baseline old -o old.tsv").exits(0);
    let renamed = case(4).replacen("%void =", "OpName %void \"again\"\n%void =", 1);
    for (file, matching) in [("4.spvasm", "path"), ("other.spvasm", "skeleton")] {
        scratch.remove("dump/blue/4.spvasm");
        scratch.write(format!("dump/blue/{file}"), &renamed);
        scratch.sweep("dump", &["new=scoped"]);
        let (_, command) = remedy(&scratch, "gate old.tsv new");
        assert!(command.ends_with(&format!("--match {matching}")), "{command}");
        scratch.shell(&command).exits(0);
    }
}

#[test]
fn no_match_is_suggested_where_none_pairs_anything() {
    for flags in [&["-s", "yield"][..], &["--whole-modules", "-s", "cmd:cp {in} {out}"]] {
        let scratch = Scratch::new();
        scratch.write("dump/before.spvasm", case(1));
        scratch.ok(&[&["sweep", "dump"], flags].concat());
        scratch.line("baseline 1 -o old.tsv").exits(0);
        scratch.remove("dump/before.spvasm");
        scratch.write("dump/after.spvasm", case(5));
        scratch.ok(&[&["sweep", "dump"], flags].concat());
        for base in ["old.tsv", "1"] {
            let gate = scratch.line(&format!("gate {base} 2")).exits(3).says("its files changed");
            assert!(!gate.stdout.contains("--match"), "{gate:?}");
        }
        scratch.shell(&remedy(&scratch, "gate 1 2").1).exits(0);
        scratch.line("gate 3 2").exits(0);
    }
}

#[test]
fn a_large_dump_is_not_read_again_unasked() {
    let scratch = Scratch::new();
    let names = vec!["f"; 20_001];
    scratch.write("large/a.spvasm", module(0, &names));
    scratch.write("small/b.spvasm", module(1, &["g"]));
    scratch.sweep("large", &["old=scoped"]);
    scratch.sweep("small", &["new=scoped"]);
    scratch.line("gate old new").exits(3).says("Pairing by skeleton was not tried");
    assert_eq!(scratch.rows("SELECT count(skeleton) FROM results"), ["0"]);
}

#[test]
fn an_incomplete_run_and_a_limit_without_a_figure_each_have_their_advice() {
    let scratch = six_cases();
    scratch.write("notes/a.txt", "no shader");
    scratch.sweep("dump", &["old=yield", "new=scoped"]);
    scratch.line("sweep notes -s empty=scoped").exits(3);
    let (advice, command) = remedy(&scratch, "gate old empty");
    assert!(advice.contains("found no function in `notes`"), "{advice}");
    scratch.shell(&command).exits(0).says("a.txt");

    scratch.line("sweep dump -s part=scoped --shard 1/2").exits(0);
    assert!(remedy(&scratch, "gate old part").0.contains("spvsweep merge"));

    scratch.line("sweep later -s failed=scoped").exits(2);
    let (advice, command) = remedy(&scratch, "gate old failed");
    assert!(advice.contains("was interrupted or failed") && command.contains("sweep later"));

    scratch.write("spvsweep.toml", "[budgets]\nadded_blocks = 0");
    assert!(remedy(&scratch, "gate old new").0.starts_with("The budget for added_blocks cannot"));
}
