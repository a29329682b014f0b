//! What a tool does, and the outcome that it gets for it.

use std::fs;

use crate::mock::{self, spec};
use crate::{DIAMOND, case, sweep};

#[test]
fn a_result_is_ok_only_if_it_was_run_and_behaved_alike() {
    let scratch = mock::scratch();
    assert_eq!(sweep(&scratch, DIAMOND, &spec("copy"), &[]), ["ok|"]);
    assert_eq!(sweep(&scratch, DIAMOND, "cmd:./tool copy {in}", &[]), ["accepted|"]);
    assert_eq!(sweep(&scratch, DIAMOND, &spec("exotic"), &[]), ["accepted|"]);
    assert_eq!(
        scratch.rows("SELECT note, coverage FROM results ORDER BY run_id"),
        [
            "|1",
            "the tool's command has no {out}, so there is no SPIR-V to check|",
            "the output runs OpUAverageINTEL, which the check cannot follow|1",
        ]
    );
}

#[test]
fn a_lost_value_or_store_is_wrong_however_deep_it_lies() {
    let scratch = mock::scratch();
    for (name, behaviour) in [
        ("phi_of_true", "lose-true"),
        ("store_in_nine_ifs", "lose-last-store"),
        ("store_after_ten_returns", "lose-last-store"),
    ] {
        let input = case(&format!("check/{name}"));
        assert_eq!(
            sweep(&scratch, &input, &spec(behaviour), &[]),
            ["wrong|wrong-behaviour"],
            "{name}"
        );
    }
    assert_eq!(scratch.rows("SELECT DISTINCT coverage FROM results"), ["1"]);
}

#[test]
fn no_failure_of_the_way_back_is_a_pass() {
    let scratch = mock::scratch();
    for (behaviour, flags, expected) in [
        ("abort", &[][..], "crashed|sigabrt"),
        ("hang", &["--timeout", "1"], "timeout|time-limit"),
        ("refuse", &[], "wrong|write-back-refused"),
        ("refuse", &["--whole-modules"], "accepted|"),
        ("no-output", &[], "wrong|no-output"),
        ("overrun", &[], "wrong|wrong-behaviour"),
    ] {
        let preset = format!(
            "[presets.two]\nrun = './tool copy {{in}} {{mid}}'\nwrite_back = './tool {behaviour} {{mid}} {{out}}'"
        );
        scratch.write("spvsweep.toml", preset);
        assert_eq!(sweep(&scratch, DIAMOND, "two", flags), [expected]);
    }
    assert!(
        scratch.rows("SELECT note FROM results WHERE status = 'accepted'")[0]
            .contains("cannot leave")
    );
}

#[test]
fn one_wrong_attempt_makes_the_outcome_wrong() {
    let scratch = mock::scratch();
    let outcome = sweep(&scratch, DIAMOND, &spec("swap-second"), &["--repeat", "3"]);
    assert_eq!(outcome, ["wrong|wrong-behaviour"]);
}

#[test]
fn every_kind_survives_a_copy_and_is_run() {
    let scratch = mock::scratch();
    assert_eq!(
        sweep(&scratch, &crate::support::repo("tests/cases/kinds"), &spec("copy"), &[]),
        ["ok|"; 11]
    );
    assert_eq!(scratch.rows("SELECT left_out, check_version FROM runs"), ["|6"]);
}

#[test]
fn a_miscompile_is_wrong_with_the_input_that_shows_it() {
    let scratch = mock::scratch();
    assert_eq!(sweep(&scratch, DIAMOND, &spec("swap"), &[]), ["wrong|wrong-behaviour"]);
    assert!(scratch.rows("SELECT detail FROM results")[0].contains("on the input buffer ["));
}

#[test]
fn output_that_breaks_the_rules_is_wrong() {
    let scratch = mock::scratch();
    for behaviour in ["cut", "lose-target", "lose-capability", "mistype"] {
        assert_eq!(sweep(&scratch, DIAMOND, &spec(behaviour), &[]), ["wrong|invalid-output"]);
    }
}

#[test]
fn a_refusal_is_grouped_by_its_message_without_ids() {
    let scratch = mock::scratch();
    assert_eq!(sweep(&scratch, DIAMOND, &spec("refuse"), &[]), ["failed|cannot-leave-block"]);
    assert!(scratch.rows("SELECT detail FROM results")[0].starts_with("cannot leave block %"));
}

#[test]
fn a_kind_that_a_tool_refuses_in_one_block_is_left_out_and_named() {
    let scratch = mock::scratch();
    let ran =
        scratch.run(&["sweep", &case("kinds/image_out_of_if"), "-s", &spec("no-images")]).exits(0);
    assert!(ran.stderr.contains("left out of its skeletons: image, image-array"), "{}", ran.stderr);
    assert_eq!(
        scratch.rows("SELECT status, note FROM results"),
        ["ok|the skeleton does without image"]
    );
    assert_eq!(
        scratch.rows("SELECT left_out FROM runs"),
        ["image, image-array, sampler, sampler-array"]
    );
}

/// The unknown instruction may define `%pick`, so the reader lets the later definition pass.
#[test]
fn no_tool_is_blamed_for_a_skeleton_that_would_be_invalid() {
    let scratch = mock::scratch();
    scratch.write(
        "twice.spvasm",
        "OpCapability Shader
         OpMemoryModel Logical GLSL450
         OpEntryPoint GLCompute %main \"main\"
         %void = OpTypeVoid
         %uint = OpTypeInt 32 0
         %fn = OpTypeFunction %void
         %one = OpConstant %uint 1
         %main = OpFunction %void None %fn
         %entry = OpLabel
         OpUnknown(631, 4) %uint %pick %one
         OpSelectionMerge %end None
         OpSwitch %pick %end
         %end = OpLabel
         %pick = OpIAdd %uint %one %one
         OpReturn
         OpFunctionEnd",
    );
    let copy = spec("copy");
    assert_eq!(sweep(&scratch, "twice.spvasm", &copy, &[]), ["unsupported|untranslatable"]);
    let checked = scratch.run(&["check", "twice.spvasm", "-s", &copy]).exits(1).stdout;
    assert!(checked.contains("its skeleton would be invalid"), "{checked}");
    assert!(scratch.ok(&["show", "twice.spvasm", "-s", &copy]).contains("untranslatable"));
    scratch.run(&["repro", "twice.spvasm", "-s", &copy, "-o", "-"]).exits(3);
    assert!(mock::calls(&scratch).is_empty());
}

#[test]
fn the_tool_never_sees_an_unstructured_or_invalid_function() {
    let scratch = mock::scratch();
    let outcome = |name, flags| sweep(&scratch, &case(name), &spec("copy"), flags);
    assert_eq!(outcome("valid/kernel_diamond", &[]), ["unsupported|unstructured"]);
    for flags in [&[][..], &["--whole-modules"]] {
        assert_eq!(outcome("invalid/selection_without_merge", flags), ["invalid|missing-merge"]);
    }
    assert!(mock::calls(&scratch).is_empty());
}

#[test]
fn equal_skeletons_run_once_in_each_run() {
    let scratch = mock::scratch();
    let text = fs::read_to_string(DIAMOND).unwrap();
    for factor in 40..48 {
        let variant = text.replace("OpConstant %uint 31", &format!("OpConstant %uint {factor}"));
        scratch.write(format!("dump/{factor}.spvasm"), variant);
    }
    for run in 1..=2 {
        assert_eq!(sweep(&scratch, "dump", &spec("copy"), &["--jobs", "4"]), ["ok|"; 8]);
        assert_eq!(mock::calls(&scratch).len(), run);
    }
}

#[test]
fn a_whole_module_gets_one_row() {
    let scratch = mock::scratch();
    let outcome = |behaviour| sweep(&scratch, DIAMOND, &spec(behaviour), &["--whole-modules"]);
    assert_eq!(outcome("copy"), ["ok|"]);
    assert_eq!(outcome("cut"), ["wrong|invalid-output"]);
    assert_eq!(scratch.rows("SELECT count(*), count(function) FROM results"), ["2|0"]);
}

#[test]
fn a_crash_is_recorded_only_if_it_happens_twice() {
    let scratch = mock::scratch();
    assert_eq!(sweep(&scratch, DIAMOND, &spec("abort-first"), &[]), ["flaky|differing-outcomes"]);
    assert_eq!(sweep(&scratch, DIAMOND, &spec("abort"), &[]), ["crashed|sigabrt"]);
    assert_eq!(mock::calls(&scratch).len(), 4);
}

#[test]
fn repeating_finds_a_tool_that_only_sometimes_passes() {
    let scratch = mock::scratch();
    let thrice = || sweep(&scratch, DIAMOND, &spec("refuse-second"), &["--repeat", "3"]);
    assert_eq!(thrice(), ["flaky|differing-outcomes"]);
    assert_eq!(thrice(), ["ok|"]);
    assert_eq!(mock::calls(&scratch).len(), 3 + 3);
}

#[test]
fn another_workgroup_size_is_wrong_and_another_binding_is_noted() {
    let scratch = mock::scratch();
    assert_eq!(sweep(&scratch, DIAMOND, &spec("local-size"), &[]), ["wrong|wrong-behaviour"]);
    assert_eq!(sweep(&scratch, DIAMOND, &spec("rebind"), &[]), ["ok|"]);
    assert_eq!(
        scratch.rows("SELECT coalesce(detail, note) FROM results ORDER BY run_id"),
        [
            "the output has the workgroup size [64, 1, 1] where the original has [1, 1, 1]",
            "the output has moved a resource to DescriptorSet 0, Binding 7"
        ]
    );
}

#[test]
fn a_loop_that_only_a_subgroup_operation_ends_still_repeats() {
    let (scratch, waterfall) = (mock::scratch(), case("check/waterfall_loop"));
    let ran = scratch.run(&["sweep", &waterfall, "-s", &spec("copy")]).exits(0);
    assert!(!ran.stderr.contains("coverage"), "{}", ran.stderr);
    assert_eq!(scratch.rows("SELECT status, coverage FROM results"), ["ok|1"]);
    assert_eq!(sweep(&scratch, &waterfall, &spec("always-true"), &[]), ["wrong|wrong-behaviour"]);
}

#[test]
fn sweep_and_check_say_when_coverage_is_low() {
    let scratch = mock::scratch();
    // A saved skeleton runs as it is, and no longer changes its hash in its loops.
    let text = std::fs::read_to_string(case("check/fifth_iteration")).unwrap();
    let lines = Vec::from_iter(text.lines().filter(|line| !line.contains("OpStore")));
    scratch.write("stuck.spvasm", lines.join("\n"));
    for command in ["sweep", "check"] {
        let ran = scratch.run(&[command, "stuck.spvasm", "-s", &spec("copy")]).exits(0);
        assert!(ran.stderr.contains("low coverage"), "{}", ran.stderr);
    }
}
