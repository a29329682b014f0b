//! Modules that are newer than the grammar, or damaged.

use crate::support::{Scratch, repo};
use crate::{module, shader, swept};

/// A switch whose case defines ids 900 and 901 and whose merge block has `user`.
fn escape_to(globals: &str, definition: &str, user: &str) -> Vec<String> {
    let blocks = format!(
        "%a = OpLabel; %var = OpVariable %local Function; OpBranch %head
         %head = OpLabel; OpSelectionMerge %m None; OpSwitch %one %case
         %case = OpLabel; {definition}; OpBranch %m
         %m = OpLabel; {user}; OpReturn"
    );
    let capabilities = r#"OpCapability Shader; OpCapability !70000
        %notes = OpExtInstImport "NonSemantic.Notes"; %novel = OpExtInstImport "Novel.std""#;
    swept(module(capabilities, globals, &blocks), "sink", "coalesce(category, status)")
}

const VALUE: &str = "%900 = OpIAdd %uint %one %one";
const ESCAPES: [&str; 1] = ["escaping-value"];

#[test]
fn an_unknown_instruction_defines_a_value_if_it_starts_with_a_type() {
    let user = "%x = OpIAdd %uint %900 %one";
    assert_eq!(escape_to("", "OpNop; !0x0004fff0 %uint %900 %one", user), ESCAPES);
    // Also where the type itself is unknown.
    assert_eq!(
        escape_to(
            "%u = OpUndef %uint; !0x0003ffe0 %800 %uint",
            "OpNop; !0x0003fff0 %800 %900",
            user
        ),
        ESCAPES
    );
}

#[test]
fn unknown_words_may_be_uses() {
    assert_eq!(escape_to("", VALUE, "OpNop; !0x0002fff1 %900; OpNop"), ESCAPES);
    assert_eq!(escape_to("", VALUE, "OpNop; !0x0005003e %var %one !0x40000000 %900"), ESCAPES);
    assert_eq!(escape_to("", VALUE, "OpNop; !0x0006000c %uint %x %novel !1 %900"), ESCAPES);
}

#[test]
fn literals_and_debug_operands_are_no_uses() {
    assert_eq!(escape_to("", VALUE, "OpStore %var %one Aligned 900"), ["ok"]);
    assert_eq!(escape_to("", VALUE, "%x = OpCompositeExtract %uint %one 900"), ["ok"]);
    assert_eq!(escape_to("", VALUE, "%x = OpExtInst %void %notes 1 %900"), ["ok"]);
    assert_eq!(
        escape_to("", VALUE, "OpStore %var %one Aligned|MakePointerAvailable 4 %900"),
        ESCAPES
    );
}

#[test]
fn an_unknown_word_never_makes_a_function_invalid() {
    let text = shader(&format!(
        "%a = OpLabel; OpSelectionMerge %m None; OpBranchConditional %c %then %m
         %then = OpLabel; {VALUE}; OpBranch %m
         %m = OpLabel; OpNop; !0x0004fff1 %900 %then !123456; OpReturn"
    ));
    assert_eq!(swept(text, "sink", "status"), ["ok"]);
}

#[test]
fn an_unknown_instruction_that_ends_a_block_is_its_terminator() {
    let text = shader("%a = OpLabel; OpNop; !0x0002fff2 %one");
    assert_eq!(swept(text, "scoped", "status"), ["ok"]);
    let notes = r#"OpCapability Shader; %notes = OpExtInstImport "NonSemantic.Notes""#;
    let noted = "%a = OpLabel; OpNop; !0x0002fff2 %one; %n = OpExtInst %void %notes 1";
    assert_eq!(swept(module(notes, "", noted), "scoped", "status"), ["ok"]);
}

#[test]
fn an_unknown_instruction_may_be_a_new_kind_of_variable() {
    let text =
        shader("%a = OpLabel; !0x0003fff3 %local %900; %v = OpVariable %local Function; OpReturn");
    assert_eq!(swept(text, "hoist", "status"), ["ok"]);
}

#[test]
fn ids_far_apart_cost_no_memory() {
    let text =
        shader("%4000000000 = OpLabel; OpBranch %3000000000; %3000000000 = OpLabel; OpReturn");
    assert_eq!(swept(text, "scoped", "status, blocks"), ["ok|2"]);
}

#[test]
fn a_module_cut_anywhere_is_one_invalid_row() {
    let scratch = Scratch::new();
    let case = repo("tests/cases/versions/1_variable_in_header.spvasm");
    scratch.ok(&["show", &case, "--emit", "spirv", "-o", "whole.spv"]);
    let whole = std::fs::read(scratch.path("whole.spv")).unwrap();
    let cuts = (20..whole.len()).step_by(4);
    for len in cuts.clone() {
        scratch.write(format!("cut/{len}"), &whole[..len]);
    }
    scratch.ok(&["sweep", "cut"]);
    assert_eq!(
        scratch.rows("SELECT status, category, function, count(*) FROM results GROUP BY 1, 2, 3"),
        [format!("invalid|malformed-module||{}", cuts.count())]
    );
}

#[test]
fn a_function_is_named_by_its_debug_name_or_entry_point() {
    let text = shader("%a = OpLabel; OpReturn");
    assert_eq!(swept(&text, "scoped", "function_name"), ["main"]);
    let named = text.replace("%void = ", "OpName %main \"blur(vf2\"\n%void = ");
    assert_eq!(swept(named, "scoped", "function_name"), ["blur(vf2"]);
}
