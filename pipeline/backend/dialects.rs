//! The built-in presets, held against what their tools really print.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use super::Presets;
use crate::case::{Case, End, Evidence, Finished};
use crate::check;
use crate::outcome::Outcome;
use crate::skeleton::Skeleton;

fn outcome(spec: &str, wait_status: i32, stderr: &str) -> Outcome {
    let preset = Presets::load(&Default::default()).resolve(spec).unwrap();
    let end = End::Exited(ExitStatus::from_raw(wait_status));
    let evidence = Evidence::of_run(Finished { end, stdout: String::new(), stderr: stderr.into() });
    let case = Case::of_skeleton(&Skeleton::one_block());
    check::judge(&case, &case, &evidence, preset.dialect()).outcome
}

fn verdict(spec: &str, wait_status: i32, stderr: &str) -> String {
    let outcome = outcome(spec, wait_status, stderr);
    format!("{} {}", outcome.status, outcome.category().unwrap())
}

fn refusal(spec: &str, output: &str) -> String {
    verdict(spec, 1 << 8, output)
}

#[test]
fn mlir_messages_that_mean_a_built_in_category_get_its_name() {
    let escape = |op, what| {
        let prefix = "failed control flow structurization";
        refusal("mlir", &format!("<unknown>:0: error: {op} {prefix}: {what} has uses outside"))
    };
    assert_eq!(escape("'spirv.Variable' op", "it"), "failed escaping-variable");
    assert_eq!(escape("'spirv.Load' op", "value"), "failed escaping-value");
    assert_eq!(escape("", "block argument"), "failed escaping-value");
    assert_eq!(escape("", "block"), "failed block-has-uses-outside");
}

#[test]
fn other_messages_are_grouped_without_ids_numbers_and_paths() {
    for output in [
        "warning: slow\n\x1b[31merror:\x1b[0m /a/b.spv:3: block %12 (bb4) can't reach 0x1f\r\n",
        "in.spv: Error: block %exit_7 (bb51) can't reach 77",
        "\nblock 3 (bb0) can't reach #2\nmore",
    ] {
        assert_eq!(refusal("cmd:x {in}", output), "failed block-bb-cant-reach", "{output}");
    }
    assert_eq!(refusal("cmd:x {in}", " \n"), "failed no-message");
}

#[test]
fn crashes_are_told_from_refusals() {
    let panic = "\nthread 'main' (7) panicked at a.rs:1:2:\nno block\n";
    assert_eq!(verdict("naga", 101 << 8, panic), "crashed panic");
    assert_eq!(verdict("naga", 101 << 8, "no block"), "failed no-block");
    assert_eq!(verdict("mlir", libc::SIGSEGV, "Stack dump:"), "crashed sigsegv");
    assert_eq!(verdict("mlir", (128 + libc::SIGABRT) << 8, ""), "crashed sigabrt");
    assert_eq!(verdict("mlir", libc::SIGABRT, "std::bad_alloc"), "crashed out-of-memory");
}

#[test]
fn tints_internal_errors_are_told_apart_by_their_message() {
    let of_validator = |line: u32, rule: &str| {
        format!(
            "./src/ir/validate.cc:78 internal compiler error: \n====\n== IR validation failed:\n\
             ====\n:{line}:5 error: {rule}\n    %9 = loop\n"
        )
    };
    let signature = |said: &str| outcome("tint", libc::SIGILL, said).failure.unwrap().signature;
    let arity = of_validator(17, "break_if: provides 2 values but 'loop' expects 3");
    assert_eq!(verdict("tint", libc::SIGILL, &arity), "crashed wrong-number-of-values");
    assert_eq!(signature(&arity), signature(&arity.replace("17", "40").replace('2', "5")));
    assert_ne!(signature(&arity), signature(&of_validator(17, "loop: result type is bad")));
    assert_eq!(
        signature("./src/parser.cc:2999 internal compiler error: TINT_ASSERT(header) \n").unwrap(),
        "parser.cc:2999: TINT_ASSERT(header)"
    );
    let fallthrough = "Failed to parse SPIR-V: switch fallthrough not supported by the reader";
    assert_eq!(refusal("tint", fallthrough), "unsupported fallthrough");
}
