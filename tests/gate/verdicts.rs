//! Each exit code of the gate, and each way in which it must not pass.

use std::fs;

use crate::fixture::{Faulty, LOOP_MERGE, module, six_cases};

#[test]
fn a_regression_fails_and_a_fix_passes() {
    let scratch = six_cases();
    scratch.sweep("dump", &["split", "yield"]);
    let started = scratch.rows("SELECT substr(started_at, 1, 19) FROM runs").remove(0);
    let version = concat!("spvsweep ", env!("CARGO_PKG_VERSION"));
    scratch
        .line("gate split yield")
        .exits(0)
        .says("PASS")
        .says(&started)
        .says(version)
        .says("dump");
    scratch.line("gate yield split").exits(1).says("FAIL: 1 function regressed");
    assert_eq!(scratch.json("gate yield split")["verdict"], "fail");
}

#[test]
fn a_refusal_that_became_a_crash_fails() {
    let scratch = six_cases();
    scratch.sweep_faulty("dump", Faulty::Refuses);
    scratch.sweep_faulty("dump", Faulty::Crashes);
    scratch.line("gate refuses crashes").exits(1);
    scratch.line("gate crashes refuses").exits(0);
}

#[test]
fn a_new_function_fails_if_it_is_crashed_or_wrong() {
    for (faulty, code) in [(Faulty::Refuses, 0), (Faulty::Crashes, 1), (Faulty::Miscompiles, 1)] {
        let scratch = six_cases();
        scratch.sweep_faulty("dump/red", faulty);
        scratch.sweep_faulty("dump", faulty);
        scratch.line("gate 1 2").exits(code).says("3 new");
    }
}

#[test]
fn a_new_function_that_hangs_or_is_flaky_blocks_and_one_that_fails_is_counted() {
    let scratch = six_cases();
    scratch.sweep("dump/red", &["old=sink"]);
    scratch.sweep("dump", &["new=sink"]);
    scratch.line("gate old new").exits(0).says("PASS: no regression; 3 functions new and failing");
    assert_eq!(scratch.json("gate old new")["new_failures"], 3);

    scratch.sweep("dump/red/1.spvasm", &["one=cmd:true {in}"]);
    for (on_loops, status) in
        [("sleep 60", "timeout"), ("rm \"$0.seen\" && exit 1; touch \"$0.seen\"", "flaky")]
    {
        let tool = format!("two={}", scratch.tool(status, LOOP_MERGE, on_loops));
        let inputs = ["sweep", "dump/red/1.spvasm", "dump/blue/5.spvasm", "-s", &tool];
        scratch.ok(&[&inputs[..], &["--timeout", "2", "--repeat", "2"]].concat());
        scratch
            .line("gate one two")
            .exits(1)
            .says("1 new function with the status")
            .says(&format!("{status} ("));
    }
}

#[test]
fn a_tool_that_differs_from_itself_is_pointed_to_repeat() {
    let scratch = six_cases();
    let tool = scratch.tool("moody", LOOP_MERGE, "test -e \"$0.cross\" && exit 1");
    scratch.sweep("dump", &[&format!("a={tool}")]);
    scratch.line("baseline a -o a.tsv").exits(0);
    scratch.write("moody.cross", "");
    scratch.sweep("dump", &[&format!("b={tool}")]);
    scratch.line("gate a b").exits(1).says("--repeat");
    scratch.line("gate a.tsv b").exits(1).says("--repeat");
    scratch.sweep("dump", &[&format!("c={}", scratch.tool("moody", LOOP_MERGE, "exit 1"))]);
    assert!(!scratch.line("gate a c").exits(1).stdout.contains("--repeat"));
}

#[test]
fn lost_inputs_give_no_verdict_and_a_regression_outranks_that() {
    let scratch = six_cases();
    scratch.sweep("dump", &["base=scoped"]);
    scratch.remove("dump/red/2.spvasm");
    scratch.sweep("dump", &["scoped", "sink"]);
    scratch.line("gate base scoped").exits(3).says("red/2.spvasm");
    scratch.line("gate base sink").exits(1);
    scratch.line("compare base scoped").exits(0).says("1 missing");
}

#[test]
fn an_empty_or_unfinished_run_on_either_side_gives_no_verdict() {
    let scratch = six_cases();
    scratch.sweep("dump", &["good=scoped", "new=scoped"]);
    scratch.write("nothing/notes.txt", "no shaders");
    scratch.line("sweep nothing -s empty=scoped").exits(3);
    // The label now names the failed sweep, and not the good run before it.
    scratch.line("sweep nowhere -s new=scoped").exits(2);
    for pair in ["good empty", "empty good", "good new", "new good"] {
        scratch.line(&format!("gate {pair}")).exits(3);
    }
    scratch.line("gate 1 2").exits(0);
    scratch.rows("UPDATE sweep SET finished_at = NULL");
    scratch.line("gate 1 2").exits(3).says("the candidate is unfinished");
}

#[test]
fn a_lone_shard_gives_no_verdict() {
    let scratch = six_cases();
    (0..20).for_each(|salt| drop(scratch.write(format!("dump/{salt}"), module(salt, &["f"]))));
    scratch.line("sweep dump -s a=scoped -s b=scoped --shard 1/2").exits(0);
    scratch.sweep("dump", &["whole=scoped"]);
    scratch.line("gate a b").exits(3).says("shard 1/2");
    scratch.line("gate a whole").exits(3).says("shard 1/2");
}

#[test]
fn whole_modules_are_not_judged_against_functions() {
    let scratch = six_cases();
    scratch.sweep("dump", &["functions=scoped"]);
    scratch.ok(&["sweep", "dump", "--whole-modules", "-s", "modules=cmd:true {in}"]);
    scratch.line("gate functions modules").exits(3).says("--whole-modules");
    scratch.line("gate modules functions").exits(3).says("--whole-modules");
}

#[test]
fn a_run_against_itself_or_an_unknown_one_is_an_error() {
    let scratch = six_cases();
    scratch.line("gate a b").exits(2).says("no store");
    scratch.sweep("dump", &["scoped"]);
    scratch.line("gate 1 scoped").exits(2).says("itself");
    scratch.line("gate typo scoped").exits(2).says("`typo`");
    fs::copy(scratch.path("spvsweep.db"), scratch.path("copy.db")).unwrap();
    scratch.line("gate scoped scoped --base-db copy.db").exits(2).says("itself");
}

#[test]
fn the_base_may_be_in_another_store() {
    let scratch = six_cases();
    // There the modules are met in another order, and so get other row ids.
    scratch.line("sweep dump/red/3.spvasm --db other.db").exits(0);
    scratch.line("sweep dump -s yield --db other.db").exits(0);
    scratch.sweep("dump", &["split", "yield"]);
    scratch.line("gate yield yield --base-db other.db").exits(0).says("6 unchanged");
    scratch.line("gate yield split --base-db other.db").exits(1).says("blue/4.spvasm");
}

#[test]
fn junit_counts_its_failures_and_errors() {
    let scratch = six_cases();
    scratch.sweep("dump", &["yield"]);
    scratch.remove("dump/red/2.spvasm");
    scratch.sweep("dump", &["split"]);
    scratch.line("gate yield split --junit out.xml").exits(1);
    let xml = scratch.read("out.xml");
    let document = roxmltree::Document::parse(&xml).unwrap();
    let count = |tag| document.descendants().filter(|node| node.has_tag_name(tag)).count();
    assert_eq!([count("testcase"), count("failure"), count("error")], [6, 2, 2]);
    let stated = ["tests", "failures", "errors"]
        .map(|name| document.root_element().attribute(name).unwrap());
    assert_eq!(stated, ["6", "2", "2"]);
    scratch.line("gate yield split --junit spvsweep.db").exits(2).says("left untouched");
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_exit_code() {
    let scratch = six_cases();
    scratch.sweep("dump", &["scoped", "sink"]);
    let endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n";
    for (args, code) in [
        (&["gate", "scoped", "sink", "--junit", "out.xml"][..], 1),
        (&["compare", "scoped", "sink", "--format", "csv"], 0),
        (&["query", "--sql", endless], 0),
        (&["show", "dump/red/1.spvasm"], 0),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = scratch.command(args).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(code), vec![]), "{args:?}");
    }
    assert!(scratch.path("out.xml").exists());
}
