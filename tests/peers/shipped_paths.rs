//! The presets for text back ends and optimizers, and SPIR-T's adapter, on the real tools.

use std::collections::BTreeMap;
use std::fs;

use crate::real::outcomes;
use crate::support::{Scratch, repo};
use crate::triage::{texts, triage};
use crate::{DIAMOND, case, sweep};

/// Most valid cases come back and are checked, as skeletons, and so does a whole module.
fn assert_is_checked(spec: &str) -> BTreeMap<String, String> {
    let scratch = Scratch::new();
    let outcomes = outcomes(&scratch, "valid", spec);
    assert!(outcomes.values().filter(|it| *it == "ok|").count() >= 50, "{outcomes:#?}");
    let ran = scratch.run(&["check", DIAMOND, &case("valid/base_while"), "-s", spec]).exits(0);
    assert!(!ran.stderr.contains("suspect"), "{}", ran.stderr);
    let whole = if spec.starts_with("llvm") { "unsupported|untranslatable" } else { "ok|" };
    assert_eq!(sweep(&scratch, DIAMOND, spec, &["--whole-modules"]), [whole]);
    outcomes
}

#[test]
#[ignore = "needs naga"]
fn naga_wgsl_is_checked_and_knows_its_limit() {
    let outcomes = assert_is_checked("naga-wgsl");
    assert_eq!(outcomes["switch_fallthrough_chain"], "unsupported|fallthrough");
    assert_eq!(outcomes["escape_pointer_from_if"], "failed|escaping-value");
}

#[test]
#[ignore = "needs naga and glslang"]
fn naga_glsl_shows_what_its_spirv_does_not() {
    assert_is_checked("naga-glsl");
    let (scratch, input) = (Scratch::new(), case("check/loop_without_a_store"));
    assert_eq!(sweep(&scratch, &input, "naga", &[]), ["ok|"]);
    assert_eq!(sweep(&scratch, &input, "naga-glsl", &[]), ["wrong|wrong-behaviour"]);
    // OpenGL has no samplers of their own.
    assert_eq!(sweep(&scratch, &case("kinds/image_out_of_if"), "naga-glsl", &[]), ["ok|"]);
}

#[test]
#[ignore = "needs tint"]
fn tint_wgsl_is_checked() {
    assert_is_checked("tint-wgsl");
}

#[test]
#[ignore = "needs spirv-opt"]
fn spirv_opt_raises_no_alarm_on_the_valid_cases() {
    assert!(assert_is_checked("spirv-opt").values().all(|it| !it.starts_with("wrong")));
}

#[test]
#[ignore = "needs llc-22 and opt-22"]
fn llvm_is_checked_behind_its_optimizer_and_takes_kernels() {
    let outcomes = assert_is_checked("llvm-O3:llc-22");
    assert_eq!(outcomes["kernel_diamond"], "ok|");
    let scratch = Scratch::new();
    let shown = scratch.ok(&["show", DIAMOND, "-s", "llvm-O3:llc-22"]);
    assert!(shown.contains("-O3 -S in.ll -o mid.ll") && shown.contains("It wrote `mid.ll`"));
    let irreducible = case("valid/kernel_irreducible");
    assert_eq!(sweep(&scratch, &irreducible, "llvm:llc-22", &[]), ["crashed|sigabrt"]);
    assert!(texts(&triage(&scratch, &[]), "title")[0].starts_with("a loop with several entries"));
}

#[test]
#[ignore = "needs naga and glslang"]
fn glslangs_hlsl_is_a_suspect_way_back() {
    let scratch = Scratch::new();
    scratch.write(
        "spvsweep.toml",
        "[presets.hlsl]\nextends = 'naga-glsl'\nrun = '{program} {in} {mid}.hlsl'\n\
         write_back = '{helper} -V -D -e main -S {stage} {mid}.hlsl -o {out}'",
    );
    let ran = scratch.run(&["sweep", DIAMOND, "-s", "hlsl"]).exits(0);
    assert!(ran.stderr.contains("the set-up is suspect"), "{}", ran.stderr);
}

#[test]
#[ignore = "needs spirt"]
fn the_manuals_preset_for_spirt_structurizes_any_graph() {
    let manual = fs::read_to_string(repo("docs/unstructured.md")).unwrap();
    let preset = manual.split("```toml").nth(1).unwrap().split("```").next().unwrap();
    let scratch = Scratch::new();
    scratch.write("spvsweep.toml", preset);
    for name in ["base_while", "kernel_short_circuit", "kernel_two_level_break"] {
        let input = case(&format!("valid/{name}"));
        assert_eq!(sweep(&scratch, &input, "spirt:spirt", &["--unstructured"]), ["ok|"], "{name}");
    }
}
