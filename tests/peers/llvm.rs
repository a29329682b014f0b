//! Skeletons as LLVM IR, and the structurizer `llvm`.

use std::fs;
use std::process::Command;

use crate::support::Scratch;
use crate::triage::{texts, triage};
use crate::{add_cases, case, sweep};

const SAVES_IT: &str = "cmd:cp {llvm_ir} seen.ll";

#[test]
fn any_command_can_ask_for_llvm_ir() {
    let (scratch, input) = (Scratch::new(), case("check/break_from_if_in_two_loops"));
    scratch.ok(&["show", &input, "-s", SAVES_IT, "--keep", "kept"]);
    let ir = fs::read_to_string(scratch.path("seen.ll")).unwrap();
    assert_eq!(fs::read_to_string(scratch.path("kept/in.ll")).unwrap(), ir);
    assert_eq!(ir.matches("convergence.entry()").count(), 1);
    assert_eq!(ir.matches("convergence.loop()").count(), 2);

    assert_eq!(
        sweep(&scratch, &input, SAVES_IT, &["--whole-modules"]),
        ["unsupported|untranslatable"]
    );
    assert!(scratch.rows("SELECT left_out FROM runs")[0].contains("pointer-phi"));
}

#[test]
#[ignore = "needs llc-22 and spirv-val"]
fn llcs_invalid_output_is_reduced_to_ir_that_shows_it() {
    let scratch = Scratch::new();
    add_cases(&scratch, &["base_if_else", "base_while", "term_kill_nested"]);
    scratch.write("dump/returns.spvasm", fs::read(case("check/llc_early_returns")).unwrap());
    let outcomes = sweep(&scratch, "dump", "llvm:llc-22", &["--timeout", "300"]);
    assert_eq!(outcomes, ["ok|", "ok|", "ok|", "wrong|invalid-output"]);

    let repro = scratch.path(texts(&triage(&scratch, &[]), "repro")[0]);
    let issue = fs::read_to_string(repro.with_file_name("issue.md")).unwrap();
    assert!(issue.contains(fs::read_to_string(repro.with_extension("ll")).unwrap().trim()));
    let script = issue.split_once("```sh\n").unwrap().1.split_once("```").unwrap().0;
    let pasted = Command::new("sh")
        .args(["-ec", script])
        .current_dir(repro.parent().unwrap())
        .output()
        .unwrap();
    assert!(!pasted.status.success() && repro.with_extension("out.spv").exists(), "{issue}");
}
