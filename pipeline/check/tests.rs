use super::*;
use crate::spirv::asm::assemble;

const GLOBALS: &str = r#"
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint Fragment %main "main"
    OpDecorate %words ArrayStride 4
    %void = OpTypeVoid
    %bool = OpTypeBool
    %uint = OpTypeInt 32 0
    %float = OpTypeFloat 32
    %pair = OpTypeVector %uint 2
    %fn = OpTypeFunction %void
    %words = OpTypeRuntimeArray %uint
    %Buffer = OpTypeStruct %words
    %to_buffer = OpTypePointer StorageBuffer %Buffer
    %to_word = OpTypePointer StorageBuffer %uint
    %to_local = OpTypePointer Function %uint
    %buffer = OpVariable %to_buffer StorageBuffer
    %zero = OpConstant %uint 0
    %one = OpConstant %uint 1
    %two = OpConstant %uint 2
    %half = OpConstant %uint 2147483648
    %main = OpFunction %void None %fn
    %entry = OpLabel
    %local = OpVariable %to_local Function
    %hash = OpAccessChain %to_word %buffer %zero %zero
    %x = OpLoad %uint %hash
    %low = OpULessThan %bool %x %half
"#;
const DOUBLES: &str = "%y = OpIAdd %uint %x %x; OpStore %hash %y; OpReturn";
const SPINS: &str = "OpBranch %spin; %spin = OpLabel; OpBranch %spin";

fn module(body: &str) -> Vec<u32> {
    assemble(&format!("{GLOBALS}{}\nOpFunctionEnd", body.replace(';', "\n"))).unwrap()
}

/// Half of all inputs double the hash, and the others run `rest`.
fn doubles_or(rest: &str) -> String {
    format!("OpBranchConditional %low %a %b; %a = OpLabel; {DOUBLES}; %b = OpLabel; {rest}")
}

fn verdict(original: &str, output: &str) -> String {
    match compare(&module(original), &module(output)) {
        Behaviour::Same => "same".into(),
        Behaviour::Different(difference) => difference.what,
        Behaviour::Unchecked(_) => "unchecked".into(),
    }
}

#[test]
fn other_code_with_the_same_effect_is_the_same() {
    let through_a_vector = "%v = OpCompositeConstruct %pair %one %x; %w = OpIAdd %pair %v %v;
        %y = OpCompositeExtract %uint %w 1; OpStore %local %y; %z = OpLoad %uint %local;
        OpStore %hash %z; OpReturn";
    assert_eq!(verdict(DOUBLES, through_a_vector), "same");
    assert_eq!(verdict(DOUBLES, "%y = OpIMul %uint %x %two; OpStore %hash %y; OpReturn"), "same");
}

#[test]
fn each_kind_of_difference_is_found() {
    let against = |rest| verdict(DOUBLES, &doubles_or(rest));
    assert!(against("OpReturn").contains("in word 0"));
    assert!(against("%u = OpLoad %uint %local; OpStore %hash %u; OpReturn").contains("in word 0"));
    assert!(against("OpKill").starts_with("the output ends in OpKill"));
    assert!(against("OpUnreachable").starts_with("the output reaches OpUnreachable"));
    assert!(against(SPINS).starts_with("the output still runs"));
}

#[test]
fn a_demotion_stands_for_a_kill_only_if_the_run_goes_on_to_end() {
    let against = |rest: &str| {
        verdict(&doubles_or("OpKill"), &doubles_or(&format!("OpDemoteToHelperInvocation; {rest}")))
    };
    assert_eq!(against("OpStore %hash %one; OpReturn"), "same");
    assert!(against("OpUnreachable").starts_with("the output reaches OpUnreachable"));
    assert_eq!(against(SPINS), "unchecked");
}

#[test]
fn a_wide_shift_or_a_stray_pointer_matters_only_where_it_is_used() {
    for unused in ["OpShiftLeftLogical %uint %x %half", "OpAccessChain %to_word %buffer %zero %x"] {
        assert_eq!(verdict(DOUBLES, &format!("%u = {unused}; {DOUBLES}")), "same");
    }
    let used = "%u = OpShiftRightLogical %uint %x %half; OpStore %hash %u; OpReturn";
    assert!(verdict("OpStore %hash %zero; OpReturn", used).contains("if undefined values are"));
}

#[test]
fn a_fault_on_the_fifth_iteration_of_either_loop_shows() {
    let text = include_str!("../../tests/cases/check/fifth_iteration.spvasm");
    let (reset, check) = (
        "OpStore %count %uint_0",
        "%old = OpLoad %uint %count; %new = OpIAdd %uint %old %uint_1; OpStore %count %new;
         %fifth = OpIEqual %bool %new %uint_5; %more = OpSelect %uint %fifth %uint_1 %uint_0;
         %was = OpLoad %uint %23; %now = OpIAdd %uint %was %more; OpStore %23 %now",
    );
    let globals = "%to_count = OpTypePointer Private %uint; %count = OpVariable %to_count Private";
    let insert = |text: &str, ahead: &str, code: &str| {
        assert!(text.contains(ahead));
        text.replacen(ahead, &format!("{}\n{ahead}", code.replace(';', "\n")), 1)
    };
    // Ahead of each loop, and in its continue block.
    for (entry, latch) in [("OpBranch %9", "OpBranch %9\n         %17"), ("%43 =", "OpBranch %11")]
    {
        let faulty = insert(&insert(text, latch, check), entry, reset);
        let faulty = assemble(&insert(&faulty, "%19 = OpFunction", globals)).unwrap();
        let behaviour = compare(&assemble(text).unwrap(), &faulty);
        assert!(matches!(behaviour, Behaviour::Different(_)), "{latch}: {behaviour:?}");
    }
}

#[test]
fn inputs_on_which_the_original_does_not_end_are_discarded() {
    assert_eq!(verdict(&doubles_or(SPINS), &doubles_or("OpKill")), "same");
    assert_eq!(verdict(&doubles_or("OpUnreachable"), &doubles_or("OpKill")), "same");
    assert_eq!(verdict(SPINS, DOUBLES), "unchecked");
}

#[test]
fn what_is_not_understood_is_never_a_difference() {
    for rest in [
        "%y = OpUAverageINTEL %uint %x %x; OpReturn",
        "%f = OpConvertUToF %float %x; %g = OpFMul %float %f %f; %y = OpBitcast %uint %g; OpStore %hash %y; OpReturn",
        "OpEmitVertex; OpReturn",
    ] {
        let output = format!("OpBranch %b; %b = OpLabel; {rest}");
        assert_eq!(verdict(DOUBLES, &output), "unchecked", "{rest}");
    }
}

#[test]
fn a_trap_is_a_difference() {
    for rest in [
        "%q = OpUDiv %uint %x %zero; OpStore %hash %q; OpReturn",
        "%p = OpAccessChain %to_word %buffer %zero %half; OpStore %p %x; OpReturn",
        "%r = OpFunctionCall %void %main; OpReturn",
    ] {
        assert!(verdict(DOUBLES, rest).contains("out of bounds, divides by zero"), "{rest}");
    }
}

#[test]
fn an_undefined_value_is_no_one_value() {
    for test in ["OpIEqual", "OpINotEqual"] {
        for source in ["OpUndef %uint", "OpLoad %uint %local"] {
            let output = format!(
                "%u = {source}; %c = {test} %bool %u %zero; OpBranchConditional %c %a %b;
                 %a = OpLabel; {DOUBLES}; %b = OpLabel; OpReturn"
            );
            assert!(verdict(DOUBLES, &output).contains("if undefined values are"), "{output}");
        }
    }
    let masked = "%u = OpUndef %uint; %m = OpBitwiseAnd %uint %u %zero; %s = OpIAdd %uint %x %m;
        %y = OpIAdd %uint %s %x; OpStore %hash %y; OpReturn";
    assert_eq!([verdict(DOUBLES, masked), verdict(masked, DOUBLES)], ["same"; 2]);
    assert_eq!(verdict("%u = OpUndef %uint; OpStore %hash %u; OpReturn", DOUBLES), "unchecked");
}

#[test]
fn each_type_rule_is_held() {
    let broken = |body: &str| {
        let words = module(&format!("{body}; OpReturn"));
        typing::check(&crate::spirv::Module::parse(&words).unwrap()).err().map(|it| it.detail)
    };
    assert_eq!(broken("%v = OpCompositeConstruct %pair %x %x; %w = OpIAdd %pair %v %v"), None);
    for (body, rule) in [
        ("%y = OpIAdd %bool %x %x", "wrong result type"),
        ("%y = OpIAdd %uint %x %low", "operand of the wrong type"),
        ("%y = OpIMul %uint %x %uint", "no value"),
        ("%y = OpIEqual %uint %x %x", "wrong result type"),
        ("%y = OpLogicalNot %bool %x", "operand of the wrong type"),
        ("%y = OpSelect %uint %x %x %x", "operand of the wrong type"),
        ("%y = OpUConvert %uint %x", "operand of the wrong type"),
        ("%y = OpBitcast %pair %x", "operand of the wrong type"),
        ("%y = OpLoad %bool %hash", "wrong result type"),
        ("%y = OpLoad %uint %x", "needs a pointer"),
        ("OpStore %hash %low", "operand of the wrong type"),
        ("%y = OpAccessChain %to_local %buffer %zero %zero", "wrong result type"),
        ("%y = OpAccessChain %to_word %buffer %one %zero", "no member"),
        ("%y = OpCompositeConstruct %pair %x", "number of parts"),
        (
            "%v = OpCompositeConstruct %pair %x %x; %y = OpCompositeExtract %uint %v 2",
            "out of bounds",
        ),
        ("%y = OpFunctionCall %void %main %x", "number of arguments"),
        ("%y = OpCopyObject %x %x", "no type"),
        ("OpBranch %a; %a = OpLabel; %y = OpPhi %uint %low %entry", "operand of the wrong type"),
        ("OpBranchConditional %x %a %a; %a = OpLabel", "no boolean"),
        ("OpSwitch %x %a 1 %a 1 %a; %a = OpLabel", "literal twice"),
        ("OpReturnValue %x; %a = OpLabel", "operand of the wrong type"),
    ] {
        assert!(broken(body).is_some_and(|it| it.contains(rule)), "{body}: {:?}", broken(body));
    }
}

#[test]
fn the_phis_of_a_block_take_their_values_at_once() {
    let swaps = "OpBranch %head; %head = OpLabel;
        %a = OpPhi %uint %x %entry %b %head; %b = OpPhi %uint %one %entry %a %head;
        %i = OpPhi %uint %zero %entry %one %head; %again = OpIEqual %bool %i %zero;
        OpBranchConditional %again %head %exit; %exit = OpLabel; OpStore %hash %b; OpReturn";
    assert_eq!(verdict("OpReturn", swaps), "same");
}

#[test]
fn damaged_words_cause_no_panic() {
    let original = module(&doubles_or("OpKill"));
    let mut random = fastrand::Rng::with_seed(1);
    let mut differing = 0;
    for _ in 0..400 {
        let mut damaged = original.clone();
        for _ in 0..2 {
            let word = &mut damaged[random.usize(..original.len())];
            *word = *word & 0xffff_0000 | random.u32(..40);
        }
        differing += u32::from(matches!(compare(&original, &damaged), Behaviour::Different(_)));
    }
    assert!(differing > 0);
}

/// `[A]`, `[B]` and `[C]` each fold a number of their own into the hash, and `[P]` the phi.
fn traced(blocks: &str) -> Vec<u32> {
    let mut body = blocks.to_owned();
    for (name, number) in [("A", "%one"), ("B", "%two"), ("C", "%half"), ("P", "%phi")] {
        let code = format!(
            "%old{name} = OpLoad %uint %hash; %sum{name} = OpIAdd %uint %old{name} {number}; \
             %new{name} = OpIMul %uint %sum{name} %sum{name}; OpStore %hash %new{name}"
        );
        body = body.replace(&format!("[{name}]"), &code);
    }
    module(&body)
}

#[test]
fn a_difference_is_explained_in_the_originals_blocks() {
    let diamond = |then: &str, other: &str, merge: &str| {
        format!(
            "OpSelectionMerge %m None; OpBranchConditional %low %a %b; %a = OpLabel; {then}; \
             %b = OpLabel; {other}; %m = OpLabel; {merge}"
        )
    };
    let cycle = |exit: &str| {
        format!(
            "OpBranch %h; %h = OpLabel; [A]; OpLoopMerge %m %h None; {exit}; %m = OpLabel; OpReturn"
        )
    };
    let joined = diamond("[A]; OpBranch %b", "[B]; OpBranch %m", "[C]; OpReturn");
    let with_phi = |second: &str| {
        diamond(
            "OpBranch %m",
            "OpBranch %m",
            &format!("%phi = OpPhi %uint %one %a {second} %b; [P]; OpReturn"),
        )
    };
    let dead = "OpBranch %m; %d = OpLabel; [A]; OpBranch %m; %m = OpLabel; OpReturn";
    let apart = diamond("[A]; OpBranch %m", "[B]; OpBranch %m", "OpReturn");
    for (original, output, signature, sentence) in [
        (joined.clone(), joined.replace("[A]; OpBranch %b", "[A]; OpBranch %m"), "a block is skipped", "the block that several paths reach"),
        (apart.clone(), apart.replace("%low %a %b", "%low %a %a"), "a block runs that should not", "the arm"),
        (dead.to_owned(), dead.replacen("%m", "%d", 1), "an unreachable block runs", "the unreachable block"),
        ("[A]; OpBranch %m; %m = OpLabel; OpReturn".to_owned(), "OpReturn".to_owned(), "a block is skipped", "the entry block"),
        (with_phi("%two"), with_phi("%half"), "a value arrives wrong", "the merge block"),
        (cycle("OpBranchConditional %low %h %m"), cycle("OpBranch %h"), "a loop does not end", "the header"),
        (
            "OpBranch %a; %a = OpLabel; [A]; OpBranch %m; %m = OpLabel; OpReturn".to_owned(),
            "[A]; %again = OpIAdd %uint %newA %one; %y = OpIMul %uint %again %again; OpStore %hash %y; OpReturn".to_owned(),
            "a block runs too often",
            "the block",
        ),
    ] {
        let Behaviour::Different(found) = compare(&traced(&original), &traced(&output)) else { panic!("{output}") };
        assert_eq!(found.signature, signature, "{found}");
        assert!(found.to_string().starts_with(&format!("{sentence} (%")), "{found}");
    }
}

#[test]
fn a_loop_that_stores_nothing_shows_a_wrong_value_by_running_on() {
    let text = include_str!("../../tests/cases/check/loop_without_a_store.spvasm");
    let early = text
        .replace("%scaled = OpIMul %uint %old %marker", "")
        .replace("%to_hash =", "%scaled = OpIMul %uint %new %marker\n%to_hash =");
    let [original, early] = [text, &early].map(|text| assemble(text).unwrap());
    assert_eq!(compare(&original, &original), Behaviour::Same);
    assert!(matches!(compare(&original, &early), Behaviour::Different(_)));
}
