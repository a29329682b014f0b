//! Depth must never reach the call stack, nor make the output grow faster than the input.

use crate::support::Scratch;
use crate::{kernel, shader};

const DEPTH: usize = 10_000;

fn levels(level: impl Fn(usize, usize) -> String) -> String {
    (0..DEPTH).map(|index| level(index, index + 1) + "\n").collect()
}

/// Sweeps, prints and rebuilds the module, and returns how many values escape.
fn passes(text: String) -> String {
    let scratch = Scratch::new();
    scratch.write("deep.spvasm", &text);
    scratch.ok(&["show", "deep.spvasm", "--emit", "spirv", "-o", "rebuilt.spv"]);
    assert!(scratch.path("rebuilt.spv").metadata().unwrap().len() < 10 * text.len() as u64);
    assert!(scratch.ok(&["show", "deep.spvasm"]).len() < 40 * text.len());
    scratch.ok(&["sweep", "deep.spvasm", "-s", "scoped", "-s", "sink"]);
    let statuses = scratch.rows("SELECT status FROM results ORDER BY run_id");
    assert!(
        statuses[0] == "ok" && ["failed", "unsupported"].contains(&&*statuses[1]),
        "{statuses:?}"
    );
    scratch.rows("SELECT escaping_values FROM results WHERE run = 'scoped'").remove(0)
}

#[test]
fn nested_loops_whose_values_are_all_used_outside() {
    let heads = levels(|i, next| {
        format!(
            "%h{i} = OpLabel; %v{i} = OpIAdd %uint %one %one; OpLoopMerge %m{i} %k{i} None; OpBranch %h{next}"
        )
    });
    let tails = levels(|i, _| {
        let i = DEPTH - 1 - i;
        format!(
            "OpBranch %k{i}; %k{i} = OpLabel; OpBranchConditional %c %h{i} %m{i}; %m{i} = OpLabel"
        )
    });
    let uses = levels(|i, _| format!("%u{i} = OpIAdd %uint %v{i} %one"));
    let text = shader(&format!(
        "%a = OpLabel; OpBranch %h0; {heads} %h{DEPTH} = OpLabel; {tails} {uses} OpReturn"
    ));
    assert_eq!(passes(text), DEPTH.to_string());
}

#[test]
fn selections_that_each_swallow_the_one_before() {
    let chain = levels(|i, next| {
        format!(
            "%h{i} = OpLabel; OpSelectionMerge %h{next} None; OpBranchConditional %c %t{i} %h{next}; %t{i} = OpLabel; OpBranch %h{next}"
        )
    });
    assert_eq!(passes(shader(&format!("{chain} %h{DEPTH} = OpLabel; OpReturn"))), "0");
}

#[test]
fn unstructured_loops_with_exits_across_all_of_them() {
    let heads = levels(|i, next| format!("%h{i} = OpLabel; OpBranchConditional %c %h{next} %end"));
    let tails = levels(|i, next| {
        format!("%k{i} = OpLabel; OpBranchConditional %c %h{} %k{next}", DEPTH - next)
    });
    let text = kernel(&format!(
        "%a = OpLabel; OpBranch %h0; {heads} %h{DEPTH} = OpLabel; OpBranch %k0
         {tails} %k{DEPTH} = OpLabel; OpBranch %end; %end = OpLabel; OpReturn"
    ));
    assert_eq!(passes(text), "0");
}

#[test]
fn irreducible_loops_within_one_another() {
    let heads = levels(|i, next| {
        format!(
            "%e{i} = OpLabel; OpBranchConditional %c %a{i} %b{i}; %b{i} = OpLabel; OpBranch %a{i}; %a{i} = OpLabel; OpBranch %e{next}"
        )
    });
    let tails = levels(|i, next| {
        format!("%k{i} = OpLabel; OpBranchConditional %c %b{} %k{next}", DEPTH - next)
    });
    let text = kernel(&format!(
        "{heads} %e{DEPTH} = OpLabel; OpBranch %k0; {tails} %k{DEPTH} = OpLabel; OpReturn"
    ));
    assert_eq!(passes(text), "0");
}
