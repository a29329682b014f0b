//! The folders `reproducers/` and `reproducers-unstructured/`. The first line of each file is
//! `; TOOL: STATUS (CATEGORY)`.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::drivers::lavapipe;
use crate::support::{Scratch, repo};
use crate::sweep;
use crate::unstructured::control;

const UNSTRUCTURED: &str = "reproducers-unstructured";

fn check(folder: &str, spec: &str, exit: i32) -> Vec<Value> {
    let path = repo(folder);
    let mut arguments = vec!["check", &path, "-s", spec, "--timeout", "300", "--format", "json"];
    arguments.extend(folder.starts_with(UNSTRUCTURED).then_some("--unstructured"));
    serde_json::from_str(&Scratch::new().run(&arguments).exits(exit).stdout).unwrap()
}

/// Returns how many files the folder has: two tools may fail on one module, which is one row.
fn assert_manual_lists(manual: &str, folder: &str) -> usize {
    let entries = |folder| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = Vec::from_iter(entries(PathBuf::from(repo(folder))).flat_map(entries));
    for file in &files {
        let [name, tool] =
            [file, file.parent().unwrap()].map(|it| it.file_stem().unwrap().display());
        let start = format!("| [`{tool}`](../{folder}/{tool})");
        let line = manual.lines().find(|line| line.starts_with(&start)).unwrap();
        assert!(line.contains(&format!("`{name}`")), "{tool}/{name}");
    }
    files.len()
}

#[test]
fn each_unstructured_one_is_listed_and_can_be_structurized() {
    assert_manual_lists(&fs::read_to_string(repo("docs/peers.md")).unwrap(), UNSTRUCTURED);
    check(UNSTRUCTURED, &control(), 0);
}

#[test]
fn each_is_a_sound_skeleton_that_the_manual_lists() {
    let manual = fs::read_to_string(repo("docs/peers.md")).unwrap();
    let count = assert_manual_lists(&manual, "reproducers");
    assert!(manual.contains(&format!("## {count} crashes and miscompiles")));
    check("reproducers", "cmd:cp {in} {out}", 0);

    let scratch = Scratch::new();
    assert_eq!(sweep(&scratch, &repo("reproducers"), "scoped", &[]).last().unwrap(), "ok|");
    scratch.ok(&["export", "-o", "again"]);
    let others = "SELECT count(*) FROM results WHERE skeleton IS NOT module OR status != 'ok'";
    assert_eq!(scratch.rows(others), ["0"]);
}

#[test]
#[ignore = "needs spirv-val"]
fn each_passes_spirv_val() {
    let rows = check("reproducers", "cmd:spirv-val --target-env vulkan1.2 {in}", 0);
    assert!(rows.iter().all(|row| row["status"] == "accepted"));
}

/// Tint, SwiftShader and the later SPIRV-Cross are left out, as Debian moves them on.
#[test]
#[ignore = "needs naga, mlir-translate-22, spirv-cross, glslang, spirv-opt, LLVM 22, lavapipe 22 and spirt"]
fn each_fails_as_its_first_line_says() {
    for (folder, spec) in [
        ("reproducers/naga", "naga"),
        ("reproducers/naga-wgsl", "naga-wgsl"),
        ("reproducers/naga-glsl", "naga-glsl"),
        ("reproducers/mlir", "mlir:mlir-translate-22"),
        ("reproducers/spirv-cross", "spirv-cross"),
        ("reproducers/spirv-opt", "spirv-opt"),
        ("reproducers/llvm", "llvm:llc-22"),
        ("reproducers/llvm-O3", "llvm-O3:llc-22"),
        ("reproducers/lavapipe", &lavapipe()),
        ("reproducers-unstructured/llvm", "llvm:llc-22"),
        ("reproducers-unstructured/spirt", "cmd:spirt {in} {out}"),
    ] {
        for row in check(folder, spec, 1) {
            let [path, status, category] =
                ["target", "status", "category"].map(|key| row[key].as_str().unwrap_or_default());
            let text = fs::read_to_string(path).unwrap();
            let stated = text.lines().next().unwrap();
            assert!(stated.ends_with(&format!(": {status} ({category})")), "{row}");
        }
    }
}

#[test]
#[ignore = "needs naga, llc-22, spirv-cross and glslang"]
fn those_of_a_variant_pass_on_the_tool_that_it_varies() {
    for (folder, spec) in [
        ("naga-wgsl", "naga"),
        ("naga-glsl", "naga"),
        ("llvm-O3", "llvm:llc-22"),
        ("spirv-cross-2026", "spirv-cross"),
    ] {
        check(&format!("reproducers/{folder}"), spec, 0);
    }
}
