//! Input that breaks SPIR-V's rules is `invalid`, by the rule that it breaks.

use crate::support::{Scratch, repo};
use crate::{kernel, module, shader, swept, swept_cases};

#[test]
fn each_invalid_case_has_its_category_and_names_ids() {
    assert_eq!(
        swept_cases("invalid", "scoped", "status, category, detail GLOB '*%[0-9]*'"),
        [
            "back_edge_without_loop_merge|invalid|bad-back-edge|1",
            "block_without_terminator|invalid|missing-terminator|1",
            "branch_into_construct|invalid|bad-merge|1",
            "branch_to_missing_label|invalid|bad-branch-target|1",
            "loop_header_is_continue_target|invalid|bad-continue|1",
            "loop_header_splits_into_body|invalid|missing-merge|1",
            "merge_shared_by_two_headers|invalid|bad-merge|1",
            "phi_missing_predecessor|invalid|phi-mismatch|1",
            "selection_merge_is_continue_target|invalid|bad-merge|1",
            "selection_without_merge|invalid|missing-merge|1",
            "switch_target_is_loop_merge|invalid|bad-construct-exit|1",
            "two_cases_fall_into_one|invalid|bad-fallthrough|1",
            "use_not_dominated|invalid|use-not-dominated|1",
        ]
    );
}

#[track_caller]
fn is_invalid(blocks: &str, category: &str) {
    assert_eq!(
        swept(shader(blocks), "scoped", "status, category"),
        [format!("invalid|{category}")]
    );
}

#[test]
fn layout() {
    let malformed = "malformed-function";
    is_invalid(
        "%a = OpLabel; %x = OpIAdd %uint %one %one; %v = OpVariable %local Function; OpReturn",
        malformed,
    );
    is_invalid(
        "%a = OpLabel; OpBranch %b; %b = OpLabel; OpNop; %p = OpPhi %uint %one %a; OpReturn",
        malformed,
    );
    is_invalid(
        "%a = OpLabel; OpSelectionMerge %b None; OpBranch %b; %b = OpLabel; OpReturn",
        malformed,
    );
    is_invalid("%a = OpLabel; OpReturn; OpReturn", malformed);
    is_invalid(
        "%a = OpLabel; OpBranch %c2; %b = OpLabel; OpReturn; %c2 = OpLabel; OpBranch %b",
        "block-order",
    );
    is_invalid("%a = OpLabel; OpBranch %a", "bad-branch-target");
    is_invalid("%a = OpLabel; OpBranch %one", "bad-branch-target");
}

#[test]
fn values() {
    is_invalid("%a = OpLabel; %x = OpIAdd %uint %nowhere %one; OpReturn", "undefined-id");
    is_invalid("%a = OpLabel; %x = OpIAdd %uint %x %one; OpReturn", "use-not-dominated");
    let phi = |inputs| {
        format!("%a = OpLabel; OpBranch %b; %b = OpLabel; %p = OpPhi %uint {inputs}; OpReturn")
    };
    is_invalid(&phi("%nowhere %a"), "undefined-id");
    is_invalid(&phi("%p %a"), "use-not-dominated");
    is_invalid(&phi("%one %a %one %a"), "phi-mismatch");
    is_invalid(&phi("%one %a %one %b"), "phi-mismatch");
}

#[test]
fn a_branch_from_a_merge_back_into_its_construct() {
    is_invalid(
        "%a = OpLabel; OpSelectionMerge %m None; OpBranchConditional %c %then %m
         %then = OpLabel; OpReturn
         %m = OpLabel; OpBranch %then",
        "bad-construct-entry",
    );
}

#[test]
fn an_unreachable_loop_may_not_name_a_reachable_continue_target() {
    is_invalid(
        "%a = OpLabel; OpBranch %b; %b = OpLabel; OpReturn
         %dead = OpLabel; OpLoopMerge %m %b None; OpBranch %m; %m = OpLabel; OpReturn",
        "bad-continue",
    );
}

#[test]
fn a_loop_may_not_continue_at_the_entry() {
    is_invalid(
        "%a = OpLabel; OpBranch %h; %h = OpLabel; OpLoopMerge %m %a None; OpBranch %m
         %m = OpLabel; OpReturn; %dead = OpLabel; OpBranch %h",
        "bad-back-edge",
    );
}

#[test]
fn an_unreachable_selection_may_name_any_merge_block() {
    let blocks = "%a = OpLabel; OpBranch %b; %b = OpLabel; OpReturn
                  %dead = OpLabel; OpSelectionMerge %a None; OpSwitch %one %b";
    assert_eq!(swept(shader(blocks), "scoped", "status"), ["ok"]);
}

#[test]
fn equal_targets_are_invalid_from_version_1_6() {
    let text = shader("%a = OpLabel; OpBranchConditional %c %b %b; %b = OpLabel; OpReturn");
    assert_eq!(swept(&text, "scoped", "status"), ["ok"]);
    assert_eq!(swept(text.replace("1.3", "1.6"), "scoped", "category"), ["bad-branch-target"]);
}

#[test]
fn structure_is_demanded_by_any_capability_that_implies_shader() {
    let blocks = "%a = OpLabel; OpBranchConditional %c %b %d; %b = OpLabel; OpReturn; %d = OpLabel; OpReturn";
    assert_eq!(swept(kernel(blocks), "scoped", "status"), ["ok"]);
    let geometry = module("OpCapability GeometryStreams", "", blocks);
    assert_eq!(swept(geometry, "scoped", "category"), ["missing-merge"]);
}

#[test]
fn siblings_of_an_invalid_function_still_run() {
    let text = shader(
        "%a = OpLabel; %x = OpIAdd %uint %one %one; OpReturn; OpFunctionEnd
         %unfinished = OpFunction %void None %fn; %b = OpLabel; %b2 = OpLabel; OpFunctionEnd
         %borrower = OpFunction %void None %fn; %d = OpLabel; %y = OpIAdd %uint %x %x; OpReturn; OpFunctionEnd
         %last = OpFunction %void None %fn; %e = OpLabel; OpReturn",
    );
    assert_eq!(
        swept(text, "scoped", "status, category, blocks"),
        ["ok||1", "invalid|missing-terminator|2", "invalid|undefined-id|1", "ok||1"]
    );
}

#[test]
fn the_rules_of_extensions_hold() {
    assert_eq!(
        swept_cases("rules", "scoped", "status, category"),
        [
            "abort_in_mid_block|invalid|malformed-function",
            "abort_then_no_scope|ok|",
            "maximal_reconvergence_join|invalid|bad-reconvergence",
        ]
    );
}

#[test]
fn a_graph_needs_no_function_but_must_be_whole() {
    let text = std::fs::read_to_string(repo("tests/cases/rules/graph_only.spvasm")).unwrap();
    let scratch = Scratch::new();
    scratch.write("dump/whole", &text);
    scratch.write("dump/cut", text.replace("OpGraphEndARM", ""));
    scratch.ok(&["sweep", "dump"]);
    assert_eq!(
        scratch
            .rows("SELECT path, category FROM sources LEFT JOIN results USING (module) ORDER BY 1"),
        ["dump/cut|malformed-module", "dump/whole|"]
    );
}

#[test]
fn the_message_of_an_abort_is_a_use() {
    is_invalid("%a = OpLabel; OpAbortKHR %uint %nowhere", "undefined-id");
}

const RECONVERGES: &str = "OpExecutionMode %main MaximallyReconvergesKHR";

#[test]
fn maximal_reconvergence_binds_the_entry_point_and_its_callees_alone() {
    let joining = |name: &str| {
        "OpFunctionEnd; %@ = OpFunction %void None %fn
         %@h = OpLabel; OpSelectionMerge %@m None; OpBranchConditional %c %@a %@j
         %@a = OpLabel; OpBranch %@j; %@j = OpLabel; OpBranch %@m; %@m = OpLabel; OpReturn"
            .replace('@', name)
    };
    let blocks = format!(
        "%a = OpLabel; %x = OpFunctionCall %void %middle; OpReturn; OpFunctionEnd
         %middle = OpFunction %void None %fn; %b = OpLabel; %y = OpFunctionCall %void %leaf; OpReturn
         {}; {}",
        joining("leaf"),
        joining("uncalled")
    );
    let verdicts = |mode| {
        swept(module("OpCapability Shader", mode, &blocks), "scoped", "coalesce(category, status)")
    };
    assert_eq!(verdicts(RECONVERGES), ["ok", "ok", "bad-reconvergence", "ok"]);
    assert_eq!(verdicts(""), ["ok"; 4]);
}

#[test]
fn maximal_reconvergence_allows_declared_joins_and_no_equal_targets() {
    let verdict = |blocks| {
        let text = module("OpCapability Shader", RECONVERGES, blocks);
        swept(text, "scoped", "coalesce(category, status)")
    };
    let declared = "%a = OpLabel; OpBranch %loop
        %loop = OpLabel; OpLoopMerge %out %next None; OpBranchConditional %c %switch %next
        %switch = OpLabel; OpSelectionMerge %m None; OpSwitch %one %m 0 %first 1 %second
        %first = OpLabel; OpBranch %second; %second = OpLabel; OpBranch %m
        %m = OpLabel; OpBranch %next
        %next = OpLabel; OpBranchConditional %c %loop %out; %out = OpLabel; OpReturn";
    assert_eq!(verdict(declared), ["ok"]);
    let equal = "%a = OpLabel; OpBranchConditional %c %b %b; %b = OpLabel; OpReturn";
    assert_eq!(verdict(equal), ["bad-branch-target"]);
}
