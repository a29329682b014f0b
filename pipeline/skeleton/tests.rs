use std::fs;

use super::*;
use crate::check::{Behaviour, compare};
use crate::flow::Function;
use crate::outcome::{Category, Status};
use crate::spirv::{Module, asm, text};
use crate::structurize::{Version, judge};

fn with_function<T>(words: &[u32], look: impl FnOnce(&Function) -> T) -> T {
    let module = Module::parse(words).unwrap();
    look(&Function::analyse(&module, &module.bodies()[0]).unwrap())
}

fn skeleton(words: &[u32]) -> Skeleton {
    with_function(words, Skeleton::of)
}

fn kind(version: Version, function: &Function) -> (Status, Option<Category>) {
    let outcome = judge(&version, function);
    (outcome.status, outcome.failure.map(|failure| failure.category))
}

fn kinds(words: &[u32]) -> Vec<(Status, Option<Category>)> {
    with_function(words, |function| Version::ALL.iter().map(|&it| kind(it, function)).collect())
}

/// Each structured case, by file name.
fn cases() -> Vec<(String, Vec<u32>)> {
    let folder = |name| fs::read_dir(format!("{}/tests/cases/{name}", env!("CARGO_MANIFEST_DIR")));
    let files = ["valid", "versions", "kinds"].into_iter().flat_map(|name| folder(name).unwrap());
    let files = files.map(|file| file.unwrap().path());
    let cases =
        files.filter(|path| path.extension().is_some_and(|it| it == "spvasm")).map(|path| {
            (path.display().to_string(), asm::assemble(&fs::read_to_string(path).unwrap()).unwrap())
        });
    let cases = cases.filter(|(_, words)| with_function(words, |it| it.is_structured()));
    let cases: Vec<_> = cases.collect();
    assert!(cases.len() >= 70);
    cases
}

fn shader(body: &str) -> Vec<u32> {
    let globals = r#"OpCapability Shader; OpMemoryModel Logical GLSL450;
        OpEntryPoint GLCompute %main "main"; OpName %main "secret";
        %void = OpTypeVoid; %bool = OpTypeBool; %float = OpTypeFloat 32; %fn = OpTypeFunction %void;
        %to_private = OpTypePointer Private %float; %to_local = OpTypePointer Function %float;
        %global = OpVariable %to_private Private; %pi = OpConstant %float 3.14;
        %option = OpSpecConstantTrue %bool; %main = OpFunction %void None %fn; %entry = OpLabel;"#;
    asm::assemble(&format!("{globals}{body}; OpFunctionEnd").replace(';', "\n")).unwrap()
}

fn listing(words: &[u32]) -> String {
    text::module(&Module::parse(&skeleton(words).encode()).unwrap())
}

#[test]
fn a_loop_promises_no_independent_iterations() {
    let text = listing(&shader(
        "OpBranch %head; %head = OpLabel; OpStore %global %pi;
         OpLoopMerge %end %head DependencyInfinite; OpBranchConditional %option %head %end;
         %end = OpLabel; OpReturn",
    ));
    assert!(text.contains("DependencyLength 1") && !text.contains("Infinite"), "{text}");
}

#[test]
fn a_loop_gets_a_side_effect_only_if_an_iteration_would_change_nothing() {
    let traces = |first: &str, arm: &str| {
        let words = shader(&format!(
            "%a = OpVariable %to_local Function; %b = OpVariable %to_local Function; OpBranch %head;
             %head = OpLabel; OpLoopMerge %end %next None; OpBranch %first;
             %first = OpLabel; {first}; OpBranch %test;
             %test = OpLabel; %x = OpLoad %float %a; %c = OpFOrdLessThan %bool %x %pi;
             OpBranchConditional %c %body %end;
             %body = OpLabel; OpSelectionMerge %join None; OpBranchConditional %option %arm %join;
             %arm = OpLabel; {arm}; OpBranch %join; %join = OpLabel; OpBranch %next;
             %next = OpLabel; OpBranch %head; %end = OpLabel; OpReturn"
        ));
        skeleton(&words).nodes.values().filter(|node| node.traces).count()
    };
    let counts = "%old = OpLoad %float %a; %new = OpFAdd %float %old %pi; OpStore %a %new";
    assert_eq!(traces(counts, ""), 0);
    // What changes has no bearing on the exit, is set anew each time, or changes on one path alone.
    assert_eq!(traces(&counts.replace("%a", "%b"), ""), 1);
    assert_eq!(traces("OpStore %a %pi", ""), 1);
    assert_eq!(traces("", counts), 1);
    assert_eq!(traces("", "OpStore %global %pi"), 2);
}

#[test]
fn each_version_gives_a_skeleton_the_outcome_of_its_function() {
    for (name, words) in cases() {
        let encoded = skeleton(&words).encode();
        assert_eq!(kinds(&encoded), kinds(&words), "{name}");
        let blocks = |words| with_function(words, |function| function.block_count());
        assert_eq!(blocks(&encoded), blocks(&words), "{name}");
    }
}

#[test]
fn each_skeleton_can_be_checked() {
    for (name, words) in cases() {
        let encoded = skeleton(&words).encode();
        assert_eq!(compare(&encoded, &encoded), Behaviour::Same, "{name}");
    }
}

#[test]
fn functions_that_differ_only_in_their_arithmetic_have_one_skeleton() {
    let with = |arithmetic| {
        shader(&format!(
            "%x = OpLoad %float %global; {arithmetic}; OpBranch %next;
            %next = OpLabel; %z = OpFAdd %float %x %y; OpStore %global %z; OpReturn"
        ))
    };
    let (one, other) = (with("%y = OpFMul %float %x %pi"), with("%y = OpCopyObject %float %pi"));
    assert_eq!(skeleton(&one).encode(), skeleton(&other).encode());
    let listing = listing(&one);
    assert!(!listing.contains("secret") && !listing.contains("Float"), "{listing}");
}

#[test]
fn a_header_that_branches_on_a_specialization_constant_keeps_its_outcomes() {
    let first = "%x = OpLoad %float %global; %c = OpFOrdLessThan %bool %x %pi;";
    let rest = "OpSelectionMerge %end None; OpBranchConditional %option %b %end;
        %b = OpLabel; OpBranch %end; %end = OpLabel; OpStore %global %p; OpReturn";
    let as_merge_block = shader(&format!(
        "{first} %p = OpCopyObject %float %x; OpSelectionMerge %head None;
        OpBranchConditional %c %a %head; %a = OpLabel; OpBranch %head; %head = OpLabel; {rest}"
    ));
    let with_phi = shader(&format!(
        "{first} OpBranch %head; %head = OpLabel; %p = OpPhi %float %x %entry; {rest}"
    ));
    for words in [as_merge_block, with_phi] {
        assert_eq!(kinds(&skeleton(&words).encode()), kinds(&words));
    }
}

#[test]
fn a_variable_is_initialized_only_if_it_may_be_read_first() {
    let is_initialized = |in_entry| {
        let listing = listing(&shader(&format!(
            "%v = OpVariable %to_local Function; {in_entry}; OpSelectionMerge %end None;
            OpBranchConditional %option %arm %end; %arm = OpLabel; OpStore %v %pi; OpBranch %end;
            %end = OpLabel; %x = OpLoad %float %v; OpStore %global %x; OpReturn"
        )));
        let variable =
            listing.lines().find(|it| it.contains("OpVariable") && it.contains("Function"));
        !variable.unwrap().ends_with("Function")
    };
    assert!(is_initialized(""));
    assert!(!is_initialized("OpStore %v %pi"));
}

#[test]
fn a_damaged_function_that_is_still_valid_has_a_valid_skeleton() {
    let (mut random, mut survivors) = (fastrand::Rng::with_seed(5), 0);
    for (name, original) in cases() {
        for _ in 0..100 {
            let mut words = original.clone();
            let word = &mut words[random.usize(original.len() / 2..original.len())];
            *word = *word & 0xffff_0000 | random.u32(..original[3]);
            let Ok(module) = Module::parse(&words) else { continue };
            let functions = module.bodies().iter().flat_map(|it| Function::analyse(&module, it));
            for skeleton in functions.map(|function| Skeleton::of(&function)) {
                let is_structured = with_function(&skeleton.encode(), |it| it.is_structured());
                assert!(is_structured || !skeleton.is_structured, "{name}");
                survivors += 1;
            }
        }
    }
    assert!(survivors > 1000);
}

#[test]
fn deep_nesting_is_reduced_and_run() {
    const DEPTH: usize = 1000;
    let header = |i| {
        let next = i + 1;
        format!(
            "%h{i} = OpLabel; OpSelectionMerge %m{i} None; OpBranchConditional %option %h{next} %m{i};"
        )
    };
    let merge = |i| format!("OpBranch %m{i}; %m{i} = OpLabel;");
    let headers: String = (0..DEPTH).map(header).collect();
    let merges: String = (0..DEPTH).rev().map(merge).collect();
    let deep = skeleton(&shader(&format!(
        "OpBranch %h0; {headers} %h{DEPTH} = OpLabel; OpStore %global %pi; {merges} OpReturn"
    )));
    assert_eq!(compare(&deep.encode(), &deep.encode()), Behaviour::Same);
}

#[test]
fn each_case_has_the_motif_that_it_is_named_for() {
    let cases = cases();
    let motifs = |name: &str| {
        let (_, words) =
            cases.iter().find(|(path, _)| path.ends_with(&format!("/{name}.spvasm"))).unwrap();
        with_function(words, |function| Skeleton::of(function).motifs(function))
    };
    assert_eq!(motifs("base_if_else").to_string(), "if");
    let plain = ["base_if_else", "base_switch", "base_while"].map(motifs);
    for (name, motif) in [
        ("loop_break_from_nested_if", "loop-break-from-if"),
        ("loop_continue_from_nested_if", "continue-from-if"),
        ("loop_continue_from_nested_if", "if-in-loop"),
        ("switch_break_from_nested_if", "switch-break-from-if"),
        ("switch_breaks_loop", "loop-break-from-switch"),
        ("switch_continues_loop", "continue-from-switch"),
        ("term_return_nested", "return-from-loop"),
        ("term_kill_nested", "kill-from-if"),
        ("if_header_value_used_after", "value-from-if"),
        ("1_variable_in_header", "variable-from-if"),
        ("if_phi_at_merge", "if-merge-phi"),
        ("loop_phi_at_merge", "loop-merge-phi"),
        ("if_unreachable_merge", "dead-merge"),
        ("5_dead_continue", "dead-continue"),
        ("dead_block_feeds_phi", "dead-block"),
        ("if_merge_is_loop_header", "merge-is-loop-header"),
        ("if_merge_is_next_header", "merge-is-selection-header"),
        ("loop_single_block", "single-block-loop"),
        ("if_both_targets_are_merge", "equal-targets"),
        ("switch_shared_targets", "shared-case"),
        ("switch_fallthrough_chain", "fallthrough"),
        ("if_arms_join_before_merge", "early-join"),
        ("loop_back_edge_break_if", "break-from-latch"),
        ("loop_continue_has_selection", "construct-in-continue"),
        ("switch_zero_wrapper", "constant-condition"),
        ("term_unreachable_case", "unreachable"),
        ("phi_undef_input", "undef-phi"),
        ("switch_64_bit_selector", "selector-64"),
    ] {
        let motif = motif.parse().unwrap();
        assert!(motifs(name).contains(motif), "{name} has {}", motifs(name));
        assert!(!plain.iter().any(|plain| plain.contains(motif)), "{motif}");
    }
}

#[test]
fn an_early_join_may_stand_before_an_arm_that_leads_to_it() {
    let words = shader(
        "OpSelectionMerge %end None; OpBranchConditional %option %arm %join;
         %join = OpLabel; OpBranch %end; %end = OpLabel; OpReturn; %arm = OpLabel; OpBranch %join",
    );
    let motifs = with_function(&words, |it| Skeleton::of(it).motifs(it));
    assert!(motifs.contains("early-join".parse().unwrap()), "{motifs}");
}

#[test]
fn the_manual_has_every_motif() {
    let read = |file| fs::read_to_string(format!("{}/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let manual = read("docs/triage.md") + &read("docs/skeletons.md");
    for motif in Motif::all().filter(|it| matches!(it, Motif::Trait(_) | Motif::Kind(_))) {
        assert!(manual.contains(&format!("`{motif}`")), "{motif}");
    }
}

#[test]
fn a_skeleton_without_its_kinds_is_valid_and_has_none() {
    for (name, words) in cases() {
        let original = skeleton(&words);
        for kind in original.kinds() {
            let plainer = original.clone().without(&Kinds::from([kind]));
            assert!(!plainer.kinds().contains(&kind), "{name}: {kind}");
            assert!(
                crate::check::is_well_typed(&crate::case::Case::of_skeleton(&plainer)),
                "{name}: {kind}"
            );
        }
    }
}
