//! Functions with no merge instructions: `--unstructured`, and the shapes that are made for it.

use std::fs;

use crate::mock::{self, spec};
use crate::support::{Scratch, repo};
use crate::triage::{texts, triage};
use crate::{DIAMOND, add_cases, case, ladders, sweep};

const FLAG: &str = "--unstructured";
pub(crate) const MOTIFS: [&str; 6] = [
    "shared-tail",
    "threaded-jump",
    "several-loop-exits",
    "exit-from-several-loops",
    "several-latches",
    "irreducible",
];

/// `scoped`, as a program.
pub(crate) fn control() -> String {
    format!("cmd:{} show {FLAG} --emit spirv {{in}} -o {{out}}", env!("CARGO_BIN_EXE_spvsweep"))
}

fn shapes(scratch: &Scratch, count: &str) {
    scratch.ok(&["generate", FLAG, "-o", "shapes", "--count", count]);
}

#[test]
fn a_copy_of_each_shape_is_wrong_and_the_control_passes() {
    let scratch = mock::scratch();
    shapes(&scratch, "80");
    let copied = sweep(&scratch, "shapes", &spec("copy"), &[FLAG]);
    assert!(copied.len() >= 80 && copied.iter().all(|it| it == "wrong|invalid-output"));
    let rebuilt = sweep(&scratch, "shapes", &control(), &[FLAG]);
    assert!(rebuilt.iter().all(|it| it == "ok|" || it == "accepted|"), "{rebuilt:?}");
    assert!(rebuilt.iter().filter(|it| *it == "ok|").count() >= 75);
    for motif in MOTIFS {
        let having = format!("SELECT 1 FROM motifs WHERE motif = '{motif}'");
        assert!(!scratch.rows(&having).is_empty(), "{motif}");
    }
}

#[test]
fn the_shapes_are_small_first_and_irreducible_later() {
    let scratch = Scratch::new();
    shapes(&scratch, "2000");
    assert!(sweep(&scratch, "shapes", "scoped", &[FLAG]).iter().all(|it| it == "ok|"));
    scratch.ok(&["export", "-o", "again"]);
    assert_eq!(scratch.rows("SELECT count(*) FROM results WHERE skeleton IS NOT module"), ["0"]);
    let between = |first: u32, last: u32| {
        scratch.rows(&format!(
            "SELECT max(blocks) > 4, count(DISTINCT motifs.skeleton)
             FROM results JOIN sources USING (run_id, module)
             LEFT JOIN motifs ON motifs.skeleton = module AND motif = 'irreducible'
             WHERE path BETWEEN 'shapes/{first:07}' AND 'shapes/{last:07}z'"
        ))
    };
    assert!(between(1, 200)[0].starts_with("0|"));
    assert_eq!(between(210, 1100), ["1|0"]);
    assert_eq!(between(1201, 1300), ["1|100"]);
}

#[test]
fn the_flag_makes_any_dump_a_test_of_such_a_tool() {
    let scratch = mock::scratch();
    for flags in [&[FLAG][..], &[FLAG, "--whole-modules"]] {
        assert_eq!(sweep(&scratch, DIAMOND, &spec("copy"), flags), ["wrong|invalid-output"]);
        assert_eq!(sweep(&scratch, DIAMOND, &control(), flags), ["ok|"]);
    }
    let lacks_merge = case("invalid/selection_without_merge");
    assert_eq!(sweep(&scratch, &lacks_merge, &control(), &[FLAG]), ["ok|"]);
    let breaks_another_rule = case("invalid/use_not_dominated");
    assert!(sweep(&scratch, &breaks_another_rule, &control(), &[FLAG])[0].starts_with("invalid|"));
    let kernel = case("valid/kernel_irreducible");
    assert_eq!(sweep(&scratch, &kernel, &control(), &[]), ["unsupported|unstructured"]);
    assert_eq!(sweep(&scratch, &kernel, &control(), &[FLAG]), ["ok|"]);
    let whole = sweep(&scratch, &kernel, &spec("copy"), &[FLAG, "--whole-modules"]);
    assert_eq!(whole, ["wrong|invalid-output"]);

    for (folder, flags) in [("valid", &[FLAG][..]), ("real", &[FLAG, "--whole-modules"])] {
        let all = sweep(&scratch, &repo(&format!("tests/cases/{folder}")), &control(), flags);
        assert!(all.iter().all(|it| it == "ok|" || it == "accepted|"), "{all:?}");
    }
}

#[test]
fn one_sweep_can_have_runs_of_both_sorts_and_a_gate_tells_them_apart() {
    let scratch = Scratch::new();
    let runs =
        "[structurizers]\nkept = 'sink'\ndropped = { structurizer = 'sink', unstructured = true }";
    scratch.write("spvsweep.toml", runs);
    scratch.ok(&["sweep", DIAMOND]);
    let rows = "SELECT runs.run, unstructured, status FROM results JOIN runs USING (run_id)";
    assert_eq!(scratch.rows(rows), ["kept|0|ok", "dropped|1|unsupported"]);
    scratch.ok(&["baseline", "dropped", "-o", "base.tsv"]);
    let verdict = scratch.run(&["gate", "base.tsv", "kept"]).exits(3).stdout;
    assert!(verdict.contains("only one of the runs was swept with --unstructured"), "{verdict}");
}

#[test]
fn a_bug_is_reduced_and_named_and_its_folder_shows_it_again() {
    let scratch = mock::scratch();
    add_cases(
        &scratch,
        &["base_if_else", "base_while", "switch_fallthrough_chain", "deep_nesting"],
    );
    let tool = format!("cmd:sh -c './tool refuse-switches {{in}} && {}'", &control()[4..]);
    sweep(&scratch, "dump", &tool, &[FLAG]);
    let bugs = triage(&scratch, &[]);
    assert_eq!(texts(&bugs, "title"), ["a switch: no such switch"]);
    assert!(bugs[0]["blocks"].as_u64() <= Some(3) && bugs[0]["confirmed"].as_u64() >= Some(1));
    let repro = texts(&bugs, "repro")[0];
    let text = fs::read_to_string(scratch.path(repro)).unwrap();
    assert!(text.contains("OpSwitch") && !text.contains("Merge "), "{text}");
    assert!(scratch.run(&["check", repro, "-s", &tool, FLAG]).exits(1).stdout.contains("no such"));
    scratch.ok(&["check", repro, "-s", &control(), FLAG]);

    let input = case("valid/switch_fallthrough_chain");
    assert!(scratch.ok(&["repro", &input, "-s", &tool, FLAG, "-o", "-"]).contains("OpSwitch"));
}

#[test]
fn a_tool_of_llvm_ir_takes_such_functions_as_they_are() {
    let scratch = Scratch::new();
    let tokens = |name| {
        assert_eq!(sweep(&scratch, &case(name), "cmd:cp {llvm_ir} seen.ll", &[]), ["accepted|"]);
        scratch.ok(&["show", &case(name), "-s", "cmd:cp {llvm_ir} seen.ll"]);
        fs::read_to_string(scratch.path("seen.ll")).unwrap().matches("convergence.loop()").count()
    };
    assert_eq!(tokens("valid/kernel_two_level_break"), 2);
    assert_eq!(tokens("valid/kernel_irreducible"), 0);
}

#[test]
fn a_run_that_tests_no_branch_says_so_and_so_does_its_gate() {
    const WARNING: &str = "no function with a branch";
    let scratch = mock::scratch();
    add_cases(&scratch, &["kernel_diamond"]);
    ladders(&scratch, [0]);
    let tool = format!("copy={}", spec("copy"));
    for (label, spec, is_said) in [("copy", tool.as_str(), true), ("scoped", "scoped", false)] {
        assert_eq!(scratch.run(&["sweep", "dump", "-s", spec]).stderr.contains(WARNING), is_said);
        scratch.ok(&["baseline", label, "-o", &format!("{label}.tsv")]);
        scratch.ok(&["sweep", "dump", "-s", spec]);
        let verdict = scratch.ok(&["gate", &format!("{label}.tsv"), label]);
        assert_eq!(verdict.lines().next().unwrap().contains(WARNING), is_said, "{verdict}");
        assert_eq!(verdict.contains("Neither run tested"), is_said, "{verdict}");
    }
}

#[test]
#[ignore = "needs spirv-val"]
fn what_the_control_writes_passes_spirv_val() {
    let scratch = Scratch::new();
    shapes(&scratch, "150");
    let tool =
        format!("cmd:sh -c '{} && spirv-val --target-env vulkan1.2 {{out}}'", &control()[4..]);
    let outcomes = sweep(&scratch, "shapes", &tool, &[FLAG]);
    assert!(outcomes.iter().all(|it| it == "ok|" || it == "accepted|"), "{outcomes:?}");
    assert_eq!(scratch.rows("SELECT left_out FROM runs"), [""]);
}
