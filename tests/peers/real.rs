//! The real peers on the test cases. `.ci/install-tools` installs the versions that these expect.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use crate::support::{Scratch, repo};
use crate::triage::{texts, triage};
use crate::{DIAMOND, case, latest_rows, sweep};

const PATIENT: [&str; 2] = ["--timeout", "300"];

/// `status|category` for each case in a folder of `tests/cases`, by name.
pub(crate) fn outcomes(scratch: &Scratch, folder: &str, spec: &str) -> BTreeMap<String, String> {
    sweep(scratch, &repo(&format!("tests/cases/{folder}")), spec, &PATIENT);
    let rows = scratch
        .rows("SELECT path, status, category FROM results JOIN sources USING (run_id, module)");
    let by_name = |row: &String| {
        let (path, outcome) = row.split_once(".spvasm|")?;
        Some((path.rsplit('/').next()?.to_owned(), outcome.to_owned()))
    };
    rows.iter().filter_map(by_name).collect()
}

/// The valid cases that a tool gets wrong. It must be checked on all that it accepts.
fn miscompiled(spec: &str) -> Vec<String> {
    let mut outcomes = outcomes(&Scratch::new(), "valid", spec);
    assert!(outcomes.values().filter(|outcome| *outcome == "ok|").count() >= 50, "{outcomes:#?}");
    assert!(outcomes.values().all(|outcome| outcome != "accepted|"), "{outcomes:#?}");
    outcomes.retain(|_, outcome| outcome.starts_with("wrong"));
    outcomes.into_keys().collect()
}

#[test]
#[ignore = "needs mlir-translate-19"]
fn mlir_19_lets_no_variable_out_of_a_header() {
    let input = case("versions/1_variable_in_header");
    let outcome = sweep(&Scratch::new(), &input, "mlir:mlir-translate-19", &PATIENT);
    assert_eq!(outcome, ["failed|escaping-variable"]);
}

#[test]
#[ignore = "needs mlir-translate-22"]
fn mlir_22_refuses_a_dead_continue_and_moves_a_selection_into_a_loop() {
    let scratch = Scratch::new();
    let outcomes = outcomes(&scratch, "versions", "mlir:mlir-translate-22");
    let statuses: Vec<&str> = outcomes.values().map(|it| it.split('|').next().unwrap()).collect();
    assert_eq!(statuses, ["ok", "ok", "ok", "ok", "failed", "wrong"]);
    let splits = "SELECT block_splits FROM results JOIN sources USING (run_id, module)
                  WHERE path LIKE '%.spvasm' ORDER BY path";
    assert_eq!(scratch.rows(splits), ["1", "0", "2", "1", "", "0"]);
}

#[test]
#[ignore = "needs mlir-translate-19 and mlir-translate-22"]
fn batches_change_no_row_of_mlir_22_and_fail_their_probe_with_19() {
    let (scratch, cases) = (Scratch::new(), repo("tests/cases/valid"));
    let probe_fails = |program: &str, input: &str, flags: &[&str]| {
        let spec = format!("mlir:{program}");
        let ran = scratch.run(&[&["sweep", input, "-s", &spec], flags].concat()).exits(0);
        ran.stderr.contains("a process of its own")
    };
    assert!(probe_fails("mlir-translate-19", DIAMOND, &[]));
    assert!(!probe_fails("mlir-translate-22", &cases, &[]));
    let together = latest_rows(&scratch);
    assert!(together.iter().any(|row| row.contains("Deserializer::structurizeControlFlow")));
    probe_fails("mlir-translate-22", &cases, &["--batch", "1"]);
    assert_eq!(latest_rows(&scratch), together);
}

/// Debian unstable's Tint moves, so nothing here depends on one of its bugs.
#[test]
#[ignore = "needs tint"]
fn tint_is_checked_and_measured() {
    let scratch = Scratch::new();
    let outcomes = outcomes(&scratch, "valid", "tint");
    assert!(outcomes.values().filter(|outcome| *outcome == "ok|").count() >= 50, "{outcomes:#?}");
    assert_eq!(outcomes["base_while"], "ok|");
    let unmeasured = "SELECT count(*) FROM results WHERE status = 'ok' AND added_blocks IS NULL";
    assert_eq!(scratch.rows(unmeasured), ["0"]);
    let unread = "SELECT count(*) FROM results
                  WHERE category = 'sigill' OR detail LIKE '%internal compiler error%'";
    assert_eq!(scratch.rows(unread), ["0"]);
}

#[test]
#[ignore = "needs naga"]
fn naga_miscompiles_six_cases() {
    let known = [
        "dead_block_feeds_phi",
        "if_arms_join_before_merge",
        "switch_breaks_loop",
        "switch_conditional_fallthrough",
        "switch_default_falls_into_case",
        "switch_shared_targets",
    ];
    assert_eq!(miscompiled("naga"), known);
}

#[test]
#[ignore = "needs spirv-cross and glslang"]
fn spirv_cross_miscompiles_two_cases() {
    assert_eq!(miscompiled("spirv-cross"), ["if_both_targets_are_merge", "loop_continue_has_loop"]);
}

#[test]
#[ignore = "needs spirv-cross, glslang, naga, mlir-translate-19 and mlir-translate-22"]
fn the_kinds_show_what_each_tool_trips_over() {
    let expected: [(&str, &[(&str, &str)]); 4] = [
        (
            "spirv-cross",
            &[
                ("glsl_load_kept_across_loop", "wrong|wrong-behaviour"),
                ("insert_into_outer_value", "wrong|wrong-behaviour"),
                ("relaxed_phi_out_of_loop", "wrong|write-back-refused"),
                ("chain_of_chain_out_of_if", "wrong|write-back-refused"),
                ("switch_u64", "failed|"),
                // Its load is of another word than the loop stores to.
                ("loop_dependency_length", "ok|"),
            ],
        ),
        (
            "naga",
            &[
                ("indexed_image_out_of_loop", "wrong|invalid-output"),
                ("pointer_phi", "failed|escaping-value"),
                ("switch_u64", "crashed|panic"),
            ],
        ),
        (
            "mlir:mlir-translate-22",
            &[
                ("image_out_of_if", "ok|"),
                ("switch_u64", "failed|"),
                ("switch_i16", "wrong|"),
                ("loop_dependency_length", "wrong|invalid-output"),
            ],
        ),
        ("mlir:mlir-translate-19", &[("local_undef_out_of_loop", "ok|")]),
    ];
    for (spec, rows) in expected {
        let outcomes = outcomes(&Scratch::new(), "kinds", spec);
        for (name, start) in rows {
            assert!(outcomes[*name].starts_with(start), "{spec}: {name} is {}", outcomes[*name]);
        }
    }
}

/// Whatever this Tint makes of the module, it has to make of the skeleton.
#[test]
#[ignore = "needs tint"]
fn tint_gets_the_image_that_leaves_an_if() {
    let (scratch, input) = (Scratch::new(), case("kinds/image_out_of_if"));
    let whole = sweep(&scratch, &input, "tint", &["--whole-modules"]).remove(0);
    assert_eq!(sweep(&scratch, &input, "tint", &[]), [whole.replace("accepted", "ok")]);
    assert_eq!(scratch.rows("SELECT note FROM results WHERE run_id = 2"), [""]);
}

#[test]
#[ignore = "needs mlir-translate-22"]
fn a_loop_control_that_lost_its_literal_is_invalid_input() {
    let scratch = Scratch::new();
    scratch.ok(&[
        "show",
        &case("kinds/loop_dependency_length"),
        "-s",
        "mlir:mlir-translate-22",
        "--keep",
        "kept",
    ]);
    assert_eq!(sweep(&scratch, "kept/out.spv", "scoped", &[]), ["invalid|malformed-function"]);
}

#[test]
#[ignore = "needs spirv-val"]
fn every_skeleton_is_valid() {
    for path in ["tests/cases/valid", "tests/cases/versions", "tests/cases/kinds", "data"] {
        let (scratch, validator) = (Scratch::new(), "cmd:spirv-val --target-env vulkan1.2 {in}");
        let outcomes = sweep(&scratch, &repo(path), validator, &PATIENT);
        assert_eq!(scratch.rows("SELECT left_out FROM runs"), [""]);
        let is_fine = |it: &String| it == "accepted|" || it == "unsupported|unstructured";
        assert!(!outcomes.is_empty() && outcomes.iter().all(is_fine), "{outcomes:?}");
    }
}

#[test]
#[ignore = "needs naga, spirv-as and spirv-val"]
fn a_reduced_miscompile_is_valid_and_shows_the_fault_once_assembled() {
    let scratch = Scratch::new();
    let input = case("valid/switch_breaks_loop");
    scratch.ok(&["repro", &input, "-s", "naga", "-o", "bug.spvasm", "--timeout", "300"]);
    let text = fs::read_to_string(scratch.path("bug.spvasm")).unwrap();
    let commands = text.lines().filter_map(|line| line.strip_prefix("; $ "));
    for line in commands.take(2).chain(["spirv-val --target-env vulkan1.1 bug.spv"]) {
        let words = shlex::split(line).unwrap();
        let status =
            Command::new(&words[0]).args(&words[1..]).current_dir(scratch.path("")).status();
        assert!(status.unwrap().success(), "{line}");
    }
    assert!(scratch.path("bug.out.spv").exists());
    assert_eq!(sweep(&scratch, "bug.spv", "naga", &["--whole-modules"]), ["wrong|wrong-behaviour"]);
}

#[test]
#[ignore = "needs mlir-translate-22"]
fn a_reduction_for_mlir_keeps_its_break() {
    let (scratch, input) = (Scratch::new(), case("check/break_from_if_in_two_loops"));
    sweep(&scratch, &input, "mlir:mlir-translate-22", &PATIENT);
    let bugs = triage(&scratch, &[]);
    assert_eq!(texts(&bugs, "motifs"), ["if loop if-in-loop loop-break-from-if"]);
}

#[test]
#[ignore = "needs mlir-translate-22, spirv-as and spirv-val"]
fn each_mlir_reproducer_is_valid_and_its_issues_commands_fail_as_it_says() {
    let scratch = Scratch::new();
    sweep(&scratch, &repo("data"), "mlir:mlir-translate-22", &PATIENT);
    let bugs = triage(&scratch, &[]);
    assert!(bugs.len() >= 3, "{bugs:#?}");
    for bug in bugs.iter().filter(|bug| bug["status"] == "failed") {
        let repro = scratch.path(bug["repro"].as_str().unwrap());
        let issue = fs::read_to_string(repro.with_file_name("issue.md")).unwrap();
        let block = |start: &str| issue.split_once(start).unwrap().1.split_once("```").unwrap().0;
        let run = |script: &str| {
            let mut shell = Command::new("sh");
            shell.args(["-ec", script]).current_dir(repro.parent().unwrap()).output().unwrap()
        };
        let pasted = run(block("```sh\n"));
        assert!(!pasted.status.success(), "{issue}");
        assert_eq!(pasted.stderr, block("It prints:\n\n```text\n").as_bytes(), "{issue}");
        assert!(run("spirv-val --target-env vulkan1.2 repro.spv").status.success(), "{issue}");
        let test = fs::read_to_string(repro.with_file_name("test.spvasm")).unwrap();
        assert!(test.starts_with("; RUN: "), "{test}");
    }
}
