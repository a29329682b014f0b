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
    for behaviour in ["cut", "lose-target", "lose-capability"] {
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
fn a_failure_names_what_the_skeleton_lacks() {
    let scratch = mock::scratch();
    sweep(&scratch, &case("valid/term_terminate_invocation_nested"), &spec("refuse"), &[]);
    assert!(scratch.rows("SELECT note FROM results")[0].contains("OpTerminateInvocation"));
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
fn a_whole_module_gets_one_row_and_its_output_is_only_validated() {
    let scratch = mock::scratch();
    let outcome = |behaviour| sweep(&scratch, DIAMOND, &spec(behaviour), &["--whole-modules"]);
    assert_eq!(outcome("copy"), ["accepted|"]);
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
