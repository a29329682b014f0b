//! `spvsweep repro`.

use std::fs;

use crate::mock::{self, spec};
use crate::support::Scratch;
use crate::{DIAMOND, case, sweep};

fn blocks(scratch: &Scratch, file: &str) -> usize {
    fs::read_to_string(scratch.path(file)).unwrap().matches("OpLabel").count()
}

/// Runs the `spvsweep` command among those that `repro` printed, and returns what it prints.
fn rerun(scratch: &Scratch, printed: &str) -> String {
    let line = printed.lines().find_map(|line| line.strip_prefix("$ spvsweep ")).unwrap();
    let words = shlex::split(line).unwrap();
    scratch.run(&words.iter().map(String::as_str).collect::<Vec<_>>()).stdout
}

#[test]
fn a_built_in_failure_shrinks_to_a_binary_or_to_assembly_that_still_fails() {
    let scratch = Scratch::new();
    let input = case("versions/6_merge_is_loop_header");
    for file in ["bug.spv", "my bug.spvasm"] {
        let printed = scratch.ok(&["repro", &input, "-s", "split-switch", "-o", file]);
        assert!(rerun(&scratch, &printed).contains("malformed-nesting"));
        assert_eq!(sweep(&scratch, file, "split-switch", &[]), ["failed|malformed-nesting"]);
    }
    assert!(blocks(&scratch, "my bug.spvasm") <= 5);
    assert!(fs::read(scratch.path("bug.spv")).unwrap().starts_with(&[3, 2, 0x23, 7]));
}

#[test]
fn a_refusal_shrinks_to_what_causes_it() {
    let scratch = mock::scratch();
    let (input, tool) = (case("valid/loop_continue_from_nested_if"), spec("refuse-loops"));
    let printed = scratch.ok(&["repro", &input, "-s", &tool, "-o", "bug.spvasm"]);
    assert!(printed.contains("$ ./tool refuse-loops bug.spv bug.out.spv"), "{printed}");
    assert!(blocks(&scratch, "bug.spvasm") <= 5);
    assert_eq!(sweep(&scratch, "bug.spvasm", &tool, &["--whole-modules"]), ["failed|no-loops"]);
}

#[test]
fn a_miscompile_comes_with_its_input_and_a_command_that_checks_it() {
    let scratch = mock::scratch();
    let printed = scratch.ok(&["repro", DIAMOND, "-s", &spec("swap"), "-o", "bug.spv"]);
    assert!(printed.contains("on the input buffer ["), "{printed}");
    assert!(rerun(&scratch, &printed).contains("wrong-behaviour"));
}

#[test]
fn a_stored_module_is_found_by_its_digest() {
    let scratch = Scratch::new();
    sweep(&scratch, &case("versions/1_variable_in_header"), "sink", &[]);
    let digest = &scratch.rows("SELECT module FROM results")[0][..12];
    let printed = scratch.ok(&["repro", digest, "-s", "sink", "-o", "-"]);
    assert!(printed.contains("escaping-variable") && printed.contains("OpSelectionMerge"));
}

#[test]
fn nothing_is_written_when_nothing_fails() {
    let scratch = Scratch::new();
    for (name, reason) in [
        ("valid/base_if_else", "passes"),
        ("valid/kernel_diamond", "not structured"),
        ("invalid/selection_without_merge", "missing-merge"),
    ] {
        let ran =
            scratch.run(&["repro", &case(name), "-s", "split-switch", "-o", "bug.spv"]).exits(3);
        assert!(ran.stderr.contains(reason), "{}", ran.stderr);
    }
    assert!(!scratch.path("bug.spv").exists());
}
