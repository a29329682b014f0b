//! `--whole-modules` in each command, on the mock and on the real peers.

use std::fs;

use serde_json::Value;

use crate::mock::{self, spec};
use crate::support::{Scratch, repo};
use crate::triage::{texts, triage};
use crate::{case, latest_rows, sweep};

const WHOLE: [&str; 1] = ["--whole-modules"];
const SPIRV_OPT: &str = "cmd:spirv-opt -O {in} -o {out}";
const LIGHTING: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/data/harbor-lights/lighting.frag.spv");

/// Its row in `check`.
fn checked(scratch: &Scratch, file: &str, tool: &str) -> Value {
    let ran = scratch.run(&["check", file, "-s", tool, "--whole-modules", "--format", "json"]);
    let rows: Vec<Value> = serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{ran:?}"));
    let passes = ["ok", "accepted"].contains(&rows[0]["status"].as_str().unwrap());
    assert_eq!((rows.len(), ran.code), (1, Some(i32::from(!passes))));
    rows[0].clone()
}

fn instructions(scratch: &Scratch, file: &str) -> usize {
    let text = fs::read_to_string(scratch.path(file)).unwrap();
    text.lines().filter(|line| !line.starts_with(';')).count()
}

#[test]
fn a_copy_of_each_sample_is_ok_whatever_the_jobs() {
    let scratch = mock::scratch();
    let rows = ["1", "4"].map(|jobs| {
        let statuses = sweep(
            &scratch,
            &repo("data/harbor-lights"),
            &spec("copy"),
            &["--whole-modules", "--jobs", jobs],
        );
        assert_eq!(statuses, ["ok|"; 5]);
        latest_rows(&scratch)
    });
    assert_eq!(rows[0], rows[1]);
    assert_eq!(scratch.rows("SELECT count(function), min(coverage) > 0.9 FROM results"), ["0|1"]);
}

#[test]
fn swapped_operands_and_a_longer_loop_are_caught() {
    let scratch = mock::scratch();
    for behaviour in ["swap-fsub", "longer-loop"] {
        let row = checked(&scratch, LIGHTING, &spec(behaviour));
        assert_eq!([&row["status"], &row["category"]], ["wrong", "wrong-behaviour"], "{behaviour}");
        assert!(
            row["detail"].as_str().unwrap().contains("at output Location 0, component"),
            "{row}"
        );
    }
}

#[test]
fn show_has_the_verdict_on_the_module_and_keeps_its_files() {
    let (scratch, tool) = (mock::scratch(), spec("swap-fsub"));
    assert!(scratch.ok(&["show", LIGHTING, "-s", &tool]).contains(": ok"));
    let shown = scratch.ok(&["show", LIGHTING, "-s", &tool, "--whole-modules", "--keep", "kept"]);
    assert!(
        shown.contains("instructions: wrong (wrong-behaviour)") && !shown.contains(": ok"),
        "{shown}"
    );
    assert_eq!(fs::read(scratch.path("kept/in.spv")).unwrap(), fs::read(LIGHTING).unwrap());
    let refused = scratch
        .run(&["show", LIGHTING, "-s", &tool, "--whole-modules", "--function", "main"])
        .exits(2);
    assert!(refused.stderr.contains("drop --function"), "{}", refused.stderr);
}

#[test]
fn repro_shrinks_a_real_shader_and_says_that_it_is_one() {
    let (scratch, tool) = (mock::scratch(), spec("swap-fsub"));
    let said =
        scratch.ok(&["repro", LIGHTING, "-s", &tool, "--whole-modules", "-o", "small.spvasm"]);
    let before: usize = said.split(' ').nth(3).unwrap().parse().unwrap();
    assert!(before > 300 && instructions(&scratch, "small.spvasm") < 50, "{said}");
    let text = fs::read_to_string(scratch.path("small.spvasm")).unwrap();
    assert!(text.contains("still holds some of its code") && text.contains("OpFSub"), "{text}");
    assert_eq!(checked(&scratch, "small.spvasm", &tool)["status"], "wrong");

    let ran = scratch
        .run(&["repro", LIGHTING, "-s", &spec("copy"), "--whole-modules", "-o", "none.spv"])
        .exits(3);
    assert!(ran.stderr.contains("the module is `ok`"), "{}", ran.stderr);
}

/// Left free, the reduction of a refusal would drop the store that defines the result.
#[test]
fn a_reduction_keeps_one_entry_point_and_a_defined_result() {
    let (scratch, tool) = (mock::scratch(), spec("refuse-loops"));
    let text = fs::read_to_string(case("real/call_in_condition")).unwrap();
    let second = "OpEntryPoint GLCompute %main \"second\"\nOpExecutionMode";
    scratch.write("two.spvasm", text.replacen("OpExecutionMode", second, 1));
    scratch.ok(&["repro", "two.spvasm", "-s", &tool, "--whole-modules", "-o", "small.spvasm"]);
    let small = fs::read_to_string(scratch.path("small.spvasm")).unwrap();
    assert_eq!(small.matches("OpEntryPoint").count(), 1);
    assert_eq!(checked(&scratch, "small.spvasm", &tool)["category"], "no-loops");
    assert_eq!(checked(&scratch, "small.spvasm", &spec("copy"))["status"], "ok", "{small}");
}

#[test]
fn a_module_with_no_function_is_reduced_too() {
    let (scratch, tool) = (mock::scratch(), spec("refuse-imports-then-loops"));
    let library = "OpCapability Shader\nOpCapability Linkage\n%glsl = OpExtInstImport \"GLSL.std.450\"\n\
                   OpMemoryModel Logical GLSL450\n%uint = OpTypeInt 32 0\n";
    scratch.write("dump/plain.spvasm", library);
    // The constant by which a skeleton is known.
    scratch.write("dump/marked.spvasm", format!("{library}%marker = OpConstant %uint 1532946903"));
    for file in ["dump/plain.spvasm", "dump/marked.spvasm"] {
        scratch.ok(&["repro", file, "-s", &tool, "--whole-modules", "-o", "small.spvasm"]);
        assert_eq!(checked(&scratch, "small.spvasm", &tool)["category"], "no-imports");
        fs::remove_file(scratch.path("small.spvasm")).unwrap();
    }
    sweep(&scratch, "dump", &tool, &WHOLE);
    let bugs = triage(&scratch, &[]);
    assert!(bugs.len() == 1 && bugs[0]["functions"] == 2, "{bugs:#?}");
    scratch.ok(&["report", "--tools", "all", "-o", "page.html"]);
}

#[test]
fn triage_gate_and_report_take_a_run_of_whole_modules() {
    let (scratch, dump) = (mock::scratch(), repo("data/harbor-lights"));
    let [old, new] =
        [("old", "copy"), ("new", "swap-fsub")].map(|(label, it)| format!("{label}={}", spec(it)));
    scratch.ok(&["sweep", &dump, "--whole-modules", "-s", &old, "-s", &new]);
    let bugs = triage(&scratch, &["--since", "old"]);
    assert!(texts(&bugs, "title").iter().all(|title| title.contains("OpFSub")), "{bugs:#?}");
    let blamed = "SELECT count(*) > 1, count(*) = count(bug) FROM results WHERE status = 'wrong'";
    assert_eq!(scratch.rows(blamed), ["1|1"]);
    for repro in texts(&bugs, "repro") {
        assert_eq!(checked(&scratch, repro, &spec("swap-fsub"))["status"], "wrong");
        let issue = fs::read_to_string(scratch.path(repro).with_file_name("issue.md")).unwrap();
        assert!(issue.contains("--whole-modules") && issue.contains("some of its code"), "{issue}");
    }
    let verdict = scratch.run(&["gate", "old", "new"]).exits(1).stdout;
    for part in ["Modules: ", "modules regressed", "OpFSub", " --whole-modules -s "] {
        assert!(verdict.contains(part), "{verdict}");
    }
    scratch.ok(&["report", "old", "new", "--tools", "all", "-o", "page.html"]);
    let page = fs::read_to_string(scratch.path("page.html")).unwrap();
    assert!(page.contains("What came back: ") && page.contains("--whole-modules -s"));
    assert!(page.contains("In all: 5 modules"));
    assert!(scratch.ok(&["query", "fix-first", "--format", "csv"]).contains(",modules\n"));
}

#[test]
fn a_bug_of_skeletons_is_tried_on_their_modules() {
    let (scratch, dump) = (mock::scratch(), repo("data/harbor-lights"));
    let confirmation = |behaviour| {
        sweep(&scratch, &dump, &spec(behaviour), &[]);
        let bug = triage(&scratch, &[]).remove(0);
        let stored = scratch.rows("SELECT tried, confirmed FROM bugs ORDER BY run_id DESC LIMIT 1");
        assert_eq!(stored, [format!("{}|{}", bug["tried"], bug["confirmed"])]);
        [&bug["tried"], &bug["confirmed"]].map(|it| it.as_u64().unwrap())
    };
    let [tried, confirmed] = confirmation("refuse-loops");
    assert!(tried > 0 && confirmed == tried);
    // It refuses each of those shaders for another reason first.
    assert_eq!(confirmation("refuse-imports-then-loops"), [tried, 0]);
    let forecast = scratch.ok(&["query", "fix-first", "--format", "csv"]);
    assert!(forecast.contains(&format!(",{tried},0,skeletons\n")), "{forecast}");
}

#[test]
fn the_nightly_job_makes_both_kinds_of_run_and_tells_ok_from_accepted() {
    let scratch = mock::scratch();
    let config = format!(
        "dumps = '{LIGHTING}'
         [presets.instrument]
         run = './tool swap-fsub {{in}} {{out}}'
         changes_behaviour = true
         [structurizers]
         shapes = '{tool}'
         games = {{ structurizer = '{tool}', whole_modules = true }}
         traced = {{ structurizer = 'instrument', whole_modules = true }}",
        tool = spec("swap-fsub")
    );
    scratch.write("spvsweep.toml", config);
    let runs: Vec<Value> =
        serde_json::from_str(&scratch.ok(&["sweep", "--format", "json"])).unwrap();
    let counts = Vec::from_iter(
        runs.iter().map(|run| format!("{} {} {}", run["passed"], run["ok"], run["accepted"])),
    );
    assert_eq!(counts, ["3 3 0", "0 0 0", "1 0 1"]);
    assert_eq!(scratch.rows("SELECT whole_modules FROM runs ORDER BY run_id"), ["0", "1", "1"]);
    scratch.run(&["check", LIGHTING, "-s", "games"]).exits(1);
    let both = scratch.run(&["check", LIGHTING, "-s", "shapes", "-s", "games"]).exits(1).stdout;
    assert_eq!([both.matches(" ok").count(), both.matches("wrong (").count()], [3, 1], "{both}");
    assert!(scratch.ok(&["query", "games", "--format", "csv"]).ends_with(",0,1\n"));
}

#[test]
fn only_a_sweep_of_skeletons_speaks_of_the_kinds_that_they_lack() {
    let (scratch, tool) = (mock::scratch(), spec("refuse-extract"));
    let said = [&[][..], &WHOLE].map(|flags| {
        let ran = scratch.run(&[&["sweep", LIGHTING, "-s", &tool], flags].concat()).exits(0);
        ran.stderr.contains("left out of its skeletons")
    });
    assert_eq!(said, [true, false]);
}

/// Lanes meet after the loop in place of on its way out, in a module that was promised otherwise or not.
#[test]
fn lanes_that_meet_elsewhere_are_wrong_only_against_a_promise() {
    let scratch = mock::scratch();
    for (name, status) in [("break_block_maximal", "wrong"), ("break_block_melded", "accepted")] {
        let row = checked(&scratch, &case(&format!("real/{name}")), &spec("meld-break-block"));
        assert_eq!(row["status"], status, "{row}");
    }
}

#[track_caller]
fn assert_statuses(tool: &str, expected: &[(&str, &str)]) {
    let scratch = Scratch::new();
    for (name, status) in expected {
        let row = checked(&scratch, &case(&format!("real/{name}")), tool);
        assert_eq!(row["status"], *status, "{name}: {row}");
        assert!(*status != "accepted" || row["note"].is_string(), "{name}: {row}");
    }
}

#[test]
#[ignore = "needs SPIRV-Cross and glslang"]
fn spirv_cross_on_real_cases() {
    assert_statuses(
        "spirv-cross",
        &[
            ("aliased_pointer_parameter", "wrong"),
            ("call_subgroup_sunk", "wrong"),
            ("call_derivative_sunk", "wrong"),
            ("switch_on_spec_op", "failed"),
            ("phi_after_unreachable_else", "accepted"),
            ("continue_duplicated", "accepted"),
            ("call_in_condition", "ok"),
            ("load_before_barrier", "ok"),
        ],
    );
}

#[test]
#[ignore = "needs spirv-opt"]
fn spirv_opt_on_real_cases() {
    assert_statuses(
        SPIRV_OPT,
        &[
            ("unroll_test_value_used_after", "wrong"),
            ("call_in_condition", "ok"),
            ("load_before_barrier", "ok"),
        ],
    );
    assert_statuses(
        "cmd:spirv-opt --loop-unroll {in} -o {out}",
        &[("unroll_phi_before_test", "wrong")],
    );
    assert_statuses(
        "cmd:spirv-opt --merge-blocks {in} -o {out}",
        &[("break_block_maximal", "ok"), ("break_block_melded", "accepted")],
    );
}

#[test]
#[ignore = "needs Tint"]
fn tint_on_real_cases() {
    assert_statuses("tint", &[("call_in_condition", "ok"), ("load_before_barrier", "ok")]);
    let scratch = Scratch::new();
    let text = fs::read_to_string(case("real/call_in_condition")).unwrap();
    scratch.write("new.spvasm", text.replace("Version: 1.3", "Version: 1.6"));
    assert_eq!(checked(&scratch, "new.spvasm", "tint")["category"], "spirv-version");
}

/// As Tint of September 2026 does, whose version is not pinned.
#[test]
fn a_loop_that_only_a_kill_ended_is_wrong_once_that_is_a_demotion() {
    let row = checked(&mock::scratch(), &case("real/loop_ends_by_killing_call"), &spec("demote"));
    assert_eq!([&row["status"], &row["signature"]], ["wrong", "the output does not end"]);
}

#[test]
#[ignore = "needs spirv-opt, spirv-val, SPIRV-Cross and glslang"]
fn real_failures_reduce_to_valid_modules_that_fail_alike() {
    let scratch = Scratch::new();
    for (name, tool) in [
        ("unroll_phi_before_test", "cmd:spirv-opt --loop-unroll {in} -o {out}"),
        ("switch_on_spec_op", "spirv-cross"),
        ("call_derivative_sunk", "spirv-cross"),
    ] {
        let original = case(&format!("real/{name}"));
        scratch.ok(&["repro", &original, "-s", tool, "--whole-modules", "-o", "small.spv"]);
        let [old, new] = [&original, "small.spv"].map(|file| checked(&scratch, file, tool));
        assert_eq!(old["signature"], new["signature"]);
        assert_ne!(old["module"], new["module"]);
        assert_eq!(
            checked(&scratch, "small.spv", "cmd:spirv-val --target-env vulkan1.1 {in}")["status"],
            "accepted"
        );
    }
}

#[test]
#[ignore = "needs spirv-opt, naga, SPIRV-Cross and glslang"]
fn no_tool_is_wrong_on_the_sample_dump() {
    let scratch = Scratch::new();
    for tool in [SPIRV_OPT, "spirv-cross", "naga"] {
        let statuses = sweep(&scratch, &repo("data/orbit-rally"), tool, &WHOLE);
        let is_refusal = |it: &str| it.starts_with("failed") && tool == "naga";
        assert!(statuses.iter().all(|it| it == "ok|" || is_refusal(it)), "{tool}: {statuses:?}");
        assert!(statuses.contains(&"ok|".to_owned()));
    }
}
