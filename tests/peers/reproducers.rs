//! The folder `reproducers/`. The first line of each file is `; TOOL: STATUS (CATEGORY)`.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::drivers::lavapipe;
use crate::support::{Scratch, repo};
use crate::sweep;

fn check(folder: &str, spec: &str, exit: i32) -> Vec<Value> {
    let arguments = ["check", &repo(folder), "-s", spec, "--timeout", "300", "--format", "json"];
    serde_json::from_str(&Scratch::new().run(&arguments).exits(exit).stdout).unwrap()
}

#[test]
fn each_is_a_sound_skeleton_that_the_manual_lists() {
    let manual = fs::read_to_string(repo("docs/peers.md")).unwrap();
    // Files, and not rows: two tools may fail on one module, which `check` judges once.
    let entries = |folder| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = Vec::from_iter(entries(PathBuf::from(repo("reproducers"))).flat_map(entries));
    assert!(manual.contains(&format!("## {} crashes and miscompiles", files.len())));
    for file in &files {
        let [name, tool] =
            [file, file.parent().unwrap()].map(|it| it.file_stem().unwrap().display());
        let line = manual.lines().find(|line| line.starts_with(&format!("| [`{tool}`]"))).unwrap();
        assert!(line.contains(&format!("`{name}`")), "{tool}/{name}");
    }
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

/// Tint and SwiftShader are left out, as Debian moves them on.
#[test]
#[ignore = "needs naga, mlir-translate-22, spirv-cross, glslang, llc-22 and lavapipe 22"]
fn each_fails_as_its_first_line_says() {
    for (tool, spec) in [
        ("naga", "naga"),
        ("mlir", "mlir:mlir-translate-22"),
        ("spirv-cross", "spirv-cross"),
        ("llvm", "llvm:llc-22"),
        ("lavapipe", &lavapipe()),
    ] {
        for row in check(&format!("reproducers/{tool}"), spec, 1) {
            let [path, status, category] =
                ["target", "status", "category"].map(|key| row[key].as_str().unwrap_or_default());
            let text = fs::read_to_string(path).unwrap();
            let stated = text.lines().next().unwrap();
            assert!(stated.ends_with(&format!(": {status} ({category})")), "{row}");
        }
    }
}
