use crate::case::{Case, Scope};
use crate::outcome::{Outcome, Status};
use crate::spirv::asm::assemble;

/// With places for the stage and its modes, and for the code.
const MODULE: &str = r#"
    OpCapability Shader; %glsl = OpExtInstImport "GLSL.std.450"; OpMemoryModel Logical GLSL450
    OpEntryPoint {stage}
    OpDecorate %in Location 0; OpDecorate %out Location 0; OpDecorate %lane BuiltIn LocalInvocationIndex
    OpDecorate %uints ArrayStride 4; OpDecorate %Data Block
    OpMemberDecorate %Data 0 Offset 0; OpMemberDecorate %Data 1 Offset 4; OpMemberDecorate %Data 2 Offset 16
    OpDecorate %data DescriptorSet 0; OpDecorate %data Binding 0
    OpDecorate %albedo DescriptorSet 0; OpDecorate %albedo Binding 1
    OpDecorate %normals DescriptorSet 0; OpDecorate %normals Binding 2
    OpDecorate %counts DescriptorSet 0; OpDecorate %counts Binding 3
    OpDecorate %mode SpecId 7
    %void = OpTypeVoid; %fn = OpTypeFunction %void; %bool = OpTypeBool; %uint = OpTypeInt 32 0
    %float = OpTypeFloat 32; %vec2 = OpTypeVector %float 2; %vec4 = OpTypeVector %float 4
    %uvec2 = OpTypeVector %uint 2; %uints = OpTypeRuntimeArray %uint
    %0u = OpConstant %uint 0; %1u = OpConstant %uint 1; %2u = OpConstant %uint 2; %3u = OpConstant %uint 3
    %odd = OpConstant %uint 48271; %mode = OpSpecConstant %uint 0
    %0f = OpConstant %float 0; %1f = OpConstant %float 1; %3f = OpConstant %float 3; %half = OpConstant %float 0.5
    %third = OpConstant %float 0.33333334; %big = OpConstant %float 100000; %origin = OpConstantNull %vec2
    %corner = OpConstantComposite %uvec2 %1u %2u; %anything = OpUndef %float
    %Data = OpTypeStruct %float %uint %uints; %Image = OpTypeImage %float 2D 0 0 0 1 Unknown
    %Texture = OpTypeSampledImage %Image; %Counts = OpTypeImage %uint 2D 0 0 0 2 R32ui
    %to_data = OpTypePointer StorageBuffer %Data; %to_uint = OpTypePointer StorageBuffer %uint
    %to_float = OpTypePointer StorageBuffer %float; %to_shared = OpTypePointer Workgroup %uint
    %to_in = OpTypePointer Input %float; %to_out = OpTypePointer Output %float; %to_lane = OpTypePointer Input %uint
    %to_texture = OpTypePointer UniformConstant %Texture; %to_counts = OpTypePointer UniformConstant %Counts
    %to_texel = OpTypePointer Image %uint; %to_address = OpTypePointer PhysicalStorageBuffer %uint
    %data = OpVariable %to_data StorageBuffer; %shared = OpVariable %to_shared Workgroup
    %in = OpVariable %to_in Input; %out = OpVariable %to_out Output; %lane = OpVariable %to_lane Input
    %albedo = OpVariable %to_texture UniformConstant; %normals = OpVariable %to_texture UniformConstant
    %counts = OpVariable %to_counts UniformConstant
    %main = OpFunction %void None %fn; %entry = OpLabel
    %px = OpAccessChain %to_float %data %0u; %x = OpLoad %float %px
    %pn = OpAccessChain %to_uint %data %1u; %n = OpLoad %uint %pn
    %first = OpAccessChain %to_uint %data %2u %0u
    {body}
    OpReturn; OpFunctionEnd
"#;
const FRAGMENT: &str = r#"Fragment %main "main" %in %out"#;
const COMPUTE: &str = r#"GLCompute %main "main" %lane; OpExecutionMode %main LocalSize 8 1 1"#;
const GEOMETRY: &str = r#"Geometry %main "main" %out"#;
const BARRIER: &str = "OpControlBarrier %2u %2u %0u";

fn text(stage: &str, body: &str) -> String {
    MODULE.replace("{stage}", stage).replace("{body}", body)
}

fn judged(original: &str, output: &str) -> Outcome {
    let [original, output] = [original, output].map(|it| assemble(&it.replace(';', "\n")).unwrap());
    super::compare(&Case::of_valid(Scope::WholeModule, original), &output).outcome
}

/// The status, and then the detail or the note.
fn told(outcome: Outcome) -> String {
    format!(
        "{}: {}",
        outcome.status,
        outcome.detail().or(outcome.note.as_deref()).unwrap_or_default()
    )
}

#[track_caller]
fn assert_verdict(stage: &str, [original, output]: [&str; 2], start: &str) {
    let verdict = told(judged(&text(stage, original), &text(stage, output)));
    assert!(verdict.starts_with(start), "{verdict}");
}

/// A body that makes `%y` and writes it out.
fn giving(y: &str) -> String {
    format!("{y}; OpStore %out %y")
}

fn only_if(condition: &str, then: &str) -> String {
    format!(
        "%c = {condition}; OpSelectionMerge %end None; OpBranchConditional %c %then %end
             %then = OpLabel; {then}; OpBranch %end; %end = OpLabel"
    )
}

#[test]
fn other_rounding_is_no_difference() {
    let cancelled = "%a = OpFAdd %float %x %big; %y = OpFSub %float %a %big";
    let floored = |quotient| format!("%q = {quotient}; %y = OpExtInst %float %glsl Floor %q");
    let noise = |scaled| {
        format!("%s = {scaled}; %w = OpExtInst %float %glsl Sin %s; %v = OpFMul %float %w %big
                                  %f = OpExtInst %float %glsl Fract %v; OpStore %px %f; %y = OpCopyObject %float %x")
    };
    for (original, output) in [
        (cancelled.to_owned(), "%y = OpCopyObject %float %x".to_owned()),
        (floored("OpFDiv %float %x %3f"), floored("OpFMul %float %x %third")),
        (noise("OpFDiv %float %x %3f"), noise("OpFMul %float %x %third")),
        ("%y = OpFMul %float %x %0f".to_owned(), "%y = OpCopyObject %float %0f".to_owned()),
    ] {
        assert_verdict(FRAGMENT, [&giving(&original), &giving(&output)], "ok");
    }
}

#[test]
fn a_small_fault_in_a_float_is_named_by_its_place_and_both_values() {
    let [original, output] =
        ["%y = OpFMul %float %x %third", "%y = OpFMul %float %x %half"].map(giving);
    let verdict = told(judged(
        &text(FRAGMENT, &original),
        &text(FRAGMENT, &output).replace("%float 0.5", "%float 0.3337"),
    ));
    let parts = [
        "wrong: the output leaves 0.",
        " at output Location 0, component 0 where the original leaves 0.",
        "[DescriptorSet 0, Binding 0, offset 0 = 0.",
    ];
    assert!(parts.iter().all(|part| verdict.contains(part)), "{verdict}");
}

#[test]
fn a_float_that_is_stored_as_an_integer_keeps_its_tolerance() {
    let stored = |y| format!("%y = {y}; %bits = OpBitcast %uint %y; OpStore %first %bits");
    let divided = stored("OpFDiv %float %x %3f");
    assert_verdict(COMPUTE, [&divided, &stored("OpFMul %float %x %third")], "ok");
    assert_verdict(
        COMPUTE,
        [&divided, &stored("OpFMul %float %x %half")],
        "wrong: the output leaves the bits of",
    );
}

#[test]
fn what_the_original_leaves_undefined_is_not_compared() {
    let keeps_one = |y| format!("OpStore %first %n; {}", giving(y));
    let output = keeps_one("%y = OpCopyObject %float %3f");
    for undefined in [
        "%y = OpFAdd %float %anything %1f",
        "%y = OpFDiv %float %x %0f",
        "%m = OpFSub %float %0f %3f; %y = OpExtInst %float %glsl Pow %m %3f",
        "%y = OpExtInst %float %glsl FClamp %x %3f %1f",
        "%q = OpUDiv %uint %n %0u; %y = OpConvertUToF %float %q",
        "%y = OpLoad %float %out",
    ] {
        assert_verdict(
            FRAGMENT,
            [&keeps_one(undefined), &output],
            "ok: no defined value to compare in output Location 0",
        );
        assert_verdict(
            FRAGMENT,
            [&giving(undefined), &output],
            "accepted: the module has no defined result",
        );
    }
    let undecided = only_if("OpFOrdLessThan %bool %anything %x", "OpStore %out %x");
    assert_verdict(
        FRAGMENT,
        [&undecided, ""],
        "accepted: the module has no defined result on the inputs that were tried: it branches",
    );
}

#[test]
fn an_undefined_value_in_the_output_is_wrong_only_where_it_shows() {
    let original = giving("%y = OpCopyObject %float %x");
    assert_verdict(FRAGMENT, [&original, &giving("%y = OpFAdd %float %x %anything")], "wrong");
    assert_verdict(FRAGMENT, [&original, &format!("OpStore %out %anything; {original}")], "ok");
}

#[test]
fn a_result_that_only_the_output_leaves_open_is_never_ok() {
    let storing = |y: &str| format!("OpStore %first %n; {y}; OpStore %px %y");
    let root =
        |of| storing(&format!("%a = OpFSub %float {of}; %y = OpExtInst %float %glsl Sqrt %a"));
    assert_verdict(COMPUTE, [&root("%big %x"), &root("%x %big")], "wrong");
    let overflowing = storing("%y = OpExtInst %float %glsl Exp %big");
    assert_verdict(
        COMPUTE,
        [&root("%big %x"), &overflowing],
        "accepted: the output leaves an undefined or imprecise value",
    );
}

#[test]
fn a_store_that_is_lost_or_added_is_wrong_unless_it_changes_nothing() {
    assert_verdict(
        COMPUTE,
        ["OpStore %first %odd", ""],
        "wrong: the output leaves nothing at DescriptorSet 0, Binding 0, offset 16",
    );
    assert_verdict(
        COMPUTE,
        ["OpStore %px %1f", "OpStore %px %1f; OpStore %pn %odd"],
        "wrong: the output leaves 48271",
    );
    assert_verdict(COMPUTE, ["OpStore %px %1f; OpStore %pn %n", "OpStore %px %1f"], "ok");
    assert_verdict(COMPUTE, ["OpStore %px %1f", "OpStore %px %1f; OpStore %pn %n"], "ok");
}

#[test]
fn the_search_finds_the_value_that_a_comparison_wants() {
    let guarded = |then| {
        format!(
            "%k = OpIAdd %uint %n %odd; %m = OpIMul %uint %odd %3u; OpStore %px %1f; {}",
            only_if("OpIEqual %bool %k %m", then)
        )
    };
    let outcome = judged(
        &text(COMPUTE, &guarded("OpStore %first %1u")),
        &text(COMPUTE, &guarded("OpStore %first %1u")),
    );
    assert_eq!((outcome.status, outcome.coverage), (Status::Ok, Some(1.0)));
    assert_verdict(
        COMPUTE,
        [&guarded("OpStore %first %1u"), &guarded("OpStore %first %2u")],
        "wrong",
    );
}

#[test]
fn a_fault_behind_a_specialization_constant_shows_unless_the_tool_fixed_that() {
    let (original, output) =
        (text(COMPUTE, "OpStore %first %mode"), text(COMPUTE, "OpStore %first %0u"));
    assert!(told(judged(&original, &output)).contains("on the input [SpecId 7 = 1"));
    assert_eq!(
        judged(&original, &output.replace("OpDecorate %mode SpecId 7", "")).status,
        Status::Ok
    );
}

/// A compute shader with a variable of the type `%Local`, which `types` declare.
fn with_local(types: &str) -> String {
    text(COMPUTE, "OpStore %first %n")
        .replace(
            "%main = ",
            &format!("{types}; %to_local = OpTypePointer Function %Local; %main = "),
        )
        .replace("%entry = OpLabel", "%entry = OpLabel; %local = OpVariable %to_local Function")
}

#[test]
fn specialization_constants_that_make_the_module_invalid_are_not_tried() {
    let module = with_local(
        "%length = OpSpecConstantOp %uint ISub %1u %mode; %Local = OpTypeArray %uint %length",
    );
    assert_eq!(told(judged(&module, &module)), "ok: ");
    let module = module.replace("ISub %1u", "ISub %0u");
    assert!(told(judged(&module, &module)).contains("no valid length with the default constants"));
}

#[test]
fn the_note_names_the_type_that_is_not_understood() {
    let module = with_local("%Local = OpTypeRayQueryKHR");
    let note = "accepted: the module uses OpTypeRayQueryKHR, which the check cannot follow";
    assert_eq!(told(judged(&module, &module)), note);
}

#[test]
fn a_demotion_stands_for_a_kill() {
    let discarding = |how| {
        format!(
            "OpStore %out %x; {}; OpStore %first %n",
            only_if("OpFOrdLessThan %bool %x %half", how)
        )
    };
    let (kills, demotes) =
        (discarding("OpKill; %dead = OpLabel"), discarding("OpDemoteToHelperInvocation"));
    assert_verdict(FRAGMENT, [&kills, &demotes], "ok");
    assert_verdict(
        FRAGMENT,
        [&kills, &discarding("OpNop")],
        "wrong: the output keeps the fragment",
    );
}

fn sampling(texture: &str, how: &str) -> String {
    giving(&format!("%t = OpLoad %Texture {texture}; %i = OpLoad %float %in; %uv = OpCompositeConstruct %vec2 %i %x
                     %texel = {how}; %y = OpCompositeExtract %float %texel 1"))
}

#[test]
fn a_sample_depends_on_all_that_selects_it() {
    let at_level =
        |level| sampling("%albedo", &format!("OpImageSampleExplicitLod %vec4 %t %uv {level}"));
    assert_verdict(FRAGMENT, [&at_level("Lod %0f"), &at_level("Grad %origin %origin")], "ok");
    for other in [
        at_level("Lod %1f"),
        at_level("Lod|ConstOffset %0f %corner"),
        sampling("%albedo", "OpImageSampleImplicitLod %vec4 %t %uv"),
        sampling("%albedo", "OpImageGather %vec4 %t %uv %1u"),
        sampling("%albedo", "OpImageSampleExplicitLod %vec4 %t %origin Lod %0f"),
        sampling("%normals", "OpImageSampleExplicitLod %vec4 %t %uv Lod %0f"),
    ] {
        let verdict = told(judged(&text(FRAGMENT, &at_level("Lod %0f")), &text(FRAGMENT, &other)));
        assert!(
            verdict.starts_with("wrong")
                || other.contains("%normals") && verdict.contains("bindings are exchanged"),
            "{other}: {verdict}"
        );
    }
}

#[test]
fn renumbered_bindings_are_paired_and_noted() {
    let original = text(FRAGMENT, &sampling("%albedo", "OpImageSampleImplicitLod %vec4 %t %uv"));
    let moved = original.replace("%albedo Binding 1", "%albedo Binding 9");
    let note = "ok: the output has moved DescriptorSet 0, Binding 1 to DescriptorSet 0, Binding 9";
    assert_eq!(told(judged(&original, &moved)), note);
    assert_eq!(judged(&original, &moved.replace("%texel 1", "%texel 2")).status, Status::Wrong);
}

#[test]
fn a_changed_interface_is_only_accepted() {
    let original = text(FRAGMENT, &giving("%y = OpLoad %float %in"));
    for (old, new) in [("%in Location 0", "%in Location 5"), ("%out Location 0", "%out Location 5")]
    {
        assert_eq!(
            judged(&original, &original.replace(old, new)).status,
            Status::Accepted,
            "{new}"
        );
    }
}

#[test]
fn a_texel_pointer_and_a_write_reach_the_same_texel() {
    let adds = "%p = OpImageTexelPointer %to_texel %counts %corner %0u; %old = OpAtomicIAdd %uint %p %1u %0u %n";
    let writes = |op| {
        format!(
            "%image = OpLoad %Counts %counts; %old = OpImageRead %uint %image %corner
                               %new = {op} %uint %old %n; OpImageWrite %image %corner %new"
        )
    };
    assert_verdict(COMPUTE, [adds, &writes("OpIAdd")], "ok");
    let verdict = told(judged(&text(COMPUTE, adds), &text(COMPUTE, &writes("OpISub"))));
    assert!(verdict.contains("Binding 3, texel (1, 2, 0), component 0"), "{verdict}");
}

#[test]
fn a_buffer_address_is_a_place() {
    let through =
        |value| format!("%p = OpConvertUToPtr %to_address %n; OpStore %p {value} Aligned 4");
    assert_verdict(COMPUTE, [&through("%1u"), &through("%1u")], "ok");
    assert_verdict(
        COMPUTE,
        [&through("%1u"), &through("%2u")],
        "wrong: the output leaves 2 at address 0x",
    );
}

#[test]
fn each_emitted_vertex_is_compared() {
    let strip = |second| {
        format!(
            "OpStore %out %1f; OpEmitVertex; OpStore %out {second}; OpEmitVertex; OpEndPrimitive"
        )
    };
    assert_verdict(GEOMETRY, [&strip("%x"), &format!("{}; OpStore %out %3f", strip("%x"))], "ok");
    assert_verdict(
        GEOMETRY,
        [&strip("%x"), &strip("%3f")],
        "wrong: the output leaves 3.0 at Location 0, component 0 of emission 1",
    );
    assert_verdict(GEOMETRY, [&strip("%x"), "OpEmitVertex"], "wrong: the output emits 1");
}

const OWN_WORD: &str = "%me = OpLoad %uint %lane; %mine = OpAccessChain %to_uint %data %2u %me";

#[test]
fn a_barrier_orders_the_lanes_of_a_workgroup() {
    let last_writes = only_if("OpUGreaterThan %bool %me %3u", "OpStore %shared %n");
    let passing = |between| {
        format!(
            "{OWN_WORD}; {last_writes}; {between}; %got = OpLoad %uint %shared; OpStore %mine %got; {BARRIER}"
        )
    };
    assert_verdict(COMPUTE, [&passing(BARRIER), &passing(BARRIER)], "ok");
    assert_verdict(COMPUTE, [&passing(BARRIER), &passing("OpNop")], "wrong");
    let divergent = format!("{OWN_WORD}; {}", only_if("OpUGreaterThan %bool %me %0u", BARRIER));
    assert_verdict(
        COMPUTE,
        [&passing(BARRIER), &divergent],
        "wrong: the output reaches a barrier with only some",
    );
}

#[test]
fn a_race_or_the_order_of_atomics_is_never_wrong() {
    let racing = |value| {
        format!(
            "{OWN_WORD}; OpStore %mine %n; %rest = OpISub %uint %odd %me; OpStore %px {value}; {BARRIER}"
        )
    };
    let [first, last] = ["%me", "%rest"].map(|it| {
        racing("%f").replace("OpStore %px", &format!("%f = OpConvertUToF %float {it}; OpStore %px"))
    });
    assert_ne!(judged(&text(COMPUTE, &first), &text(COMPUTE, &last)).status, Status::Wrong);

    let tickets = |order: &str| {
        format!(
            "{OWN_WORD}; OpStore %shared %0u; {BARRIER}
        %ticket = OpAtomicIIncrement %uint %shared %2u %0u; {order}; OpStore %mine %own"
        )
    };
    let [rising, falling] =
        ["%own = OpCopyObject %uint %ticket", "%own = OpBitwiseXor %uint %ticket %3u"].map(tickets);
    assert_verdict(
        COMPUTE,
        [&rising, &falling],
        "accepted: the results differ where they depend on the order of atomics",
    );

    let sums = |value| {
        format!("{OWN_WORD}; {BARRIER}; %unused = OpAtomicIAdd %uint %first %1u %0u {value}")
    };
    assert_verdict(COMPUTE, [&sums("%me"), &sums("%1u")], "wrong");
}

#[test]
fn variables_that_share_a_binding_see_each_other_only_if_aliased() {
    let with_twin = |decorations: &str, value: &str| {
        let body = format!(
            "OpStore %pn %odd; %p = OpAccessChain %to_uint %twin %1u; %seen = OpLoad %uint %p; OpStore %first {value}"
        );
        text(COMPUTE, &body)
            .replace("OpDecorate %mode", &format!("OpDecorate %twin DescriptorSet 0; OpDecorate %twin Binding 0; {decorations}; OpDecorate %mode"))
            .replace("%shared =", "%twin = OpVariable %to_data StorageBuffer; %shared =")
    };
    let aliased = "OpDecorate %twin Aliased; OpDecorate %data Aliased";
    assert_eq!(judged(&with_twin("", "%seen"), &with_twin("", "%n")).status, Status::Ok);
    assert_eq!(
        judged(&with_twin(aliased, "%seen"), &with_twin(aliased, "%n")).status,
        Status::Wrong
    );
}

#[test]
fn each_entry_point_is_run() {
    let second = |value| {
        text(COMPUTE, "OpStore %first %n")
            .replace("OpEntryPoint", r#"OpEntryPoint Fragment %other "other" %out; OpEntryPoint"#)
            + &format!(
                "%other = OpFunction %void None %fn; %start = OpLabel; OpStore %out {value}; OpReturn; OpFunctionEnd"
            )
    };
    assert!(told(judged(&second("%1f"), &second("%3f"))).starts_with("wrong: in entry point"));
    let only_one = text(COMPUTE, "OpStore %first %n");
    assert_eq!(
        told(judged(&second("%1f"), &only_one)),
        "accepted: the output lacks one of the entry points"
    );
}

#[test]
fn what_cannot_be_run_is_accepted_with_the_reason() {
    let spins = "OpBranch %spin; %spin = OpLabel; OpBranch %spin; %after = OpLabel";
    let unknown = "%y = OpUAverageINTEL %uint %n %n; OpStore %first %y";
    for (stage, bodies, reason) in [
        (r#"MeshEXT %main "main""#, ["", ""], "the module is a MeshEXT shader"),
        (COMPUTE, [unknown, ""], "the module uses OpUAverageINTEL"),
        (COMPUTE, ["OpStore %first %n", unknown], "the output uses OpUAverageINTEL"),
        (&COMPUTE.replace("8 1 1", "4096 4096 1"), [BARRIER, ""], "the module has too many lanes"),
        (
            COMPUTE,
            [spins, ""],
            "the module has no defined result on the inputs that were tried: it spends its budget",
        ),
    ] {
        assert_verdict(stage, bodies, &format!("accepted: {reason}"));
    }
    assert_verdict(COMPUTE, ["OpStore %first %n", spins], "wrong: the output still runs");
}

#[test]
fn damaged_words_cause_no_panic() {
    let body = format!(
        "{}; {BARRIER}; %p = OpConvertUToPtr %to_address %n; OpStore %p %n",
        sampling("%albedo", "OpImageSampleImplicitLod %vec4 %t %uv")
    );
    let original = assemble(&text(FRAGMENT, &body).replace(';', "\n")).unwrap();
    let (mut random, mut statuses) = (fastrand::Rng::with_seed(1), Vec::new());
    for _ in 0..300 {
        let mut damaged = original.clone();
        for _ in 0..3 {
            let word = &mut damaged[random.usize(5..original.len())];
            *word = *word & 0xffff_0000 | random.u32(..100);
        }
        statuses.push(
            super::compare(&Case::of_valid(Scope::WholeModule, damaged), &original).outcome.status,
        );
    }
    assert!([Status::Ok, Status::Accepted, Status::Wrong].iter().all(|it| statuses.contains(it)));
}

#[test]
fn an_image_that_was_combined_with_its_sampler_is_not_wrong() {
    let sample = "%v = OpImageSampleExplicitLod %vec4 %t %origin Lod %0f; %y = OpCompositeExtract %float %v 0";
    let combined = text(FRAGMENT, &giving(&format!("%t = OpLoad %Texture %albedo; {sample}")));
    let parts = "%i = OpLoad %Image %albedo; %s = OpLoad %Sampler %normals; %t = OpSampledImage %Texture %i %s";
    let apart = text(FRAGMENT, &giving(&format!("{parts}; {sample}"))).replace(
        "%albedo = OpVariable %to_texture UniformConstant; %normals = OpVariable %to_texture",
        "%Sampler = OpTypeSampler; %to_sampler = OpTypePointer UniformConstant %Sampler
         %to_image = OpTypePointer UniformConstant %Image
         %albedo = OpVariable %to_image UniformConstant; %normals = OpVariable %to_sampler",
    );
    assert!(told(judged(&apart, &combined)).starts_with("accepted: the output combines"));
}
