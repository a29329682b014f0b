//! What each version makes of the cases.

use crate::{kernel, shader, swept, swept_cases};

const OUTCOME: &str = "coalesce(category, status) || ' ' || block_splits || ',' || \
                       superfluous_branches || ',' || empty_splits || ',' || escaping_values";

#[track_caller]
fn six_cases(version: &str, expected: [&str; 6]) {
    let rows = swept_cases("versions", version, OUTCOME);
    let outcomes: Vec<_> = rows
        .iter()
        .map(|row| row.split_once('|').unwrap().1.trim_end_matches(" 0,0,0,0"))
        .collect();
    assert_eq!(outcomes, expected);
}

const ESCAPES: &str = "escaping-value 0,0,0,1";
const DEAD: &str = "dead-continue-use";
const NESTING: &str = "malformed-nesting";
const SPLIT: &str = "ok 1,0,0,0";

#[test]
fn sink() {
    six_cases("sink", ["escaping-variable 0,0,0,1", "ok", "merge-phi", ESCAPES, DEAD, NESTING]);
}

#[test]
fn hoist() {
    six_cases("hoist", ["ok", "ok", "merge-phi", ESCAPES, DEAD, NESTING]);
}

#[test]
fn split_always() {
    let (dead, nesting) = ("dead-continue-use 1,1,1,0", "malformed-nesting 1,1,1,0");
    six_cases("split-always", [SPLIT, "ok 1,1,1,0", "merge-phi 2,1,0,0", ESCAPES, dead, nesting]);
}

#[test]
fn split() {
    six_cases("split", [SPLIT, "ok", "merge-phi 1,1,0,0", ESCAPES, DEAD, NESTING]);
}

#[test]
fn r#yield() {
    six_cases("yield", [SPLIT, "ok", "malformed-nesting 1,1,0,0", "ok 0,0,0,1", DEAD, NESTING]);
}

#[test]
fn split_merge() {
    six_cases("split-merge", [SPLIT, "ok", "ok 2,1,0,0", "ok 0,0,0,1", DEAD, NESTING]);
}

#[test]
fn split_switch() {
    six_cases("split-switch", [SPLIT, "ok", "ok 2,1,0,0", SPLIT, DEAD, NESTING]);
}

#[test]
fn skip_dead_continue() {
    six_cases("skip-dead-continue", [SPLIT, "ok", "ok 2,1,0,0", SPLIT, "ok", NESTING]);
}

#[test]
fn scoped() {
    six_cases("scoped", ["ok"; 6]);
}

#[test]
fn scoped_takes_every_valid_case() {
    let rows = swept_cases("valid", "scoped", "status, detail");
    assert_eq!(rows.iter().filter(|row| !row.ends_with("|ok|")).collect::<Vec<_>>(), [""; 0]);
    let mut cases: Vec<_> = rows.iter().map(|row| row.split_once('|').unwrap().0).collect();
    cases.dedup();
    assert_eq!(cases.len(), 68);
}

#[test]
fn frozen_versions_refuse_only_branches_without_merges() {
    let rows = swept_cases("valid", "skip-dead-continue", "status, category");
    assert_eq!(
        rows.iter().filter(|row| !row.ends_with("|ok|")).collect::<Vec<_>>(),
        [
            "if_merge_is_loop_header|failed|malformed-nesting",
            "kernel_diamond|unsupported|unstructured",
            "kernel_irreducible|unsupported|unstructured",
            "kernel_short_circuit|unsupported|unstructured",
            "kernel_two_level_break|unsupported|unstructured",
        ]
    );
}

#[test]
fn a_kernel_that_declares_its_merges_is_structured() {
    let module = kernel(
        "%entry = OpLabel; %x = OpIAdd %uint %one %one
         OpSelectionMerge %join None; OpBranchConditional %c %then %join
         %then = OpLabel; OpBranch %join
         %join = OpLabel; OpReturn",
    );
    assert_eq!(swept(module, "split", OUTCOME), ["ok 1,1,0,0"]);
}

/// A loop whose dead continue construct uses `%v`.
fn dead_continue(before: &str, body: &str, after: &str) -> String {
    shader(&format!(
        "%entry = OpLabel; {before}; OpBranch %head
         %head = OpLabel; OpLoopMerge %exit %latch None; OpBranch %body
         %body = OpLabel; {body}; OpBranch %exit
         %exit = OpLabel; {after}; OpReturn
         %latch = OpLabel; %w = OpIAdd %uint %v %one; OpBranch %head"
    ))
}

#[test]
fn a_dead_continue_construct_sees_only_what_needs_no_edge() {
    let define = "%v = OpIAdd %uint %one %one";
    let in_selection = format!(
        "OpSelectionMerge %m None; OpSwitch %one %case; %case = OpLabel; {define}; OpBranch %m
         %m = OpLabel; %u = OpIAdd %uint %v %one"
    );
    let outcome = |module| swept(module, "split-switch", "coalesce(category, status)");
    assert_eq!(outcome(dead_continue(define, "", "")), ["ok"]);
    assert_eq!(outcome(dead_continue("", define, "")), ["ok"]);
    assert_eq!(outcome(dead_continue(&in_selection, "", "")), ["ok"]);
    assert_eq!(outcome(dead_continue("", &in_selection, "")), [DEAD]);
    assert_eq!(outcome(dead_continue("", "", define)), [DEAD]);
}

#[test]
fn a_value_counts_once_however_far_and_often_it_escapes() {
    let module = shader(
        "%entry = OpLabel; OpSelectionMerge %outer None; OpSwitch %one %a
         %a = OpLabel; OpSelectionMerge %inner None; OpSwitch %one %b
         %b = OpLabel; %v = OpIAdd %uint %one %one; OpBranch %inner
         %inner = OpLabel; %x = OpIAdd %uint %v %v; OpBranch %outer
         %outer = OpLabel; %y = OpIAdd %uint %v %one; OpReturn",
    );
    assert_eq!(swept(module, "scoped", OUTCOME), ["ok 0,0,0,1"]);
}
