//! What a bug's issue, reproducer and test say.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::mock::{self, spec};
use crate::support::{Scratch, repo};
use crate::triage::{texts, triage};
use crate::{DIAMOND, case, sweep};

/// The folder of the worst bug of the latest run.
fn first_bug(scratch: &Scratch) -> PathBuf {
    scratch.path(texts(&triage(scratch, &[]), "repro")[0]).parent().unwrap().to_owned()
}

#[track_caller]
fn read_saying(file: &Path, parts: &[&str]) -> String {
    let text = fs::read_to_string(file).unwrap();
    for part in parts {
        assert!(text.contains(part), "{part} is not in\n{text}");
    }
    text
}

#[test]
fn an_issue_has_the_commands_and_the_output_but_no_name_from_the_dump() {
    let scratch = mock::scratch();
    let text = fs::read(case("valid/loop_continue_from_nested_if")).unwrap();
    scratch.write("dump/secret-game/secret-shader.spvasm", text);
    sweep(&scratch, "dump", &spec("refuse-loops"), &[]);
    let folder = first_bug(&scratch);
    let parts = [
        "1 function, in 1 game",
        "./tool refuse-loops repro.spv",
        "mock: error: no loops",
        "```mermaid",
    ];
    assert!(!read_saying(&folder.join("issue.md"), &parts).contains("secret"));
    read_saying(
        &folder.join("repro.svg"),
        &["<svg", "block cause", "OpLoopMerge %merge %continue"],
    );
}

#[test]
fn an_issue_of_generated_shapes_has_no_game_and_no_folder_of_this_machine() {
    let scratch = mock::scratch();
    scratch.ok(&["generate", "-o", "shapes", "--count", "20"]);
    let tool = format!("cmd:{} abort-in-home {{in}}", scratch.path("tool").display());
    sweep(&scratch, "shapes", &tool, &[]);
    let folder = first_bug(&scratch);
    let parts = [
        ": crash (the block is not cached)",
        "synthetic tests",
        "panicked at src/back.rs:7",
        "\ntool abort-in-home",
    ];
    let texts = [
        read_saying(&folder.join("issue.md"), &parts),
        read_saying(&folder.join("repro.spvasm"), &[]),
    ];
    for word in ["game", "someone", scratch.path("").to_str().unwrap()] {
        assert!(texts.iter().all(|text| !text.contains(word)), "{word}: {texts:#?}");
    }
}

#[test]
fn a_reproducer_is_short_has_names_and_runs_as_it_is() {
    let scratch = mock::scratch();
    sweep(&scratch, &repo("data/orbit-rally"), &spec("refuse"), &[]);
    let repro = first_bug(&scratch).join("repro.spvasm");
    let text = read_saying(
        &repro,
        &[": failed (cannot-leave-block)\n", "%header = OpLabel", "%merge = OpLabel"],
    );
    assert!(text.lines().filter(|line| !line.starts_with(';')).count() <= 21, "{text}");
    let outcomes = sweep(&scratch, repro.to_str().unwrap(), &spec("refuse"), &[]);
    assert_eq!(outcomes, ["failed|cannot-leave-block"]);
    assert_eq!(scratch.rows("SELECT skeleton = module FROM results WHERE run_id = 2"), ["1"]);
}

#[test]
fn a_miscompile_is_explained_with_its_path_both_texts_and_its_two_steps() {
    let scratch = mock::scratch();
    let preset = "[presets.mine]\nrun = 'sh -c \"./tool miscompile:default $0 $1.spv && echo its own text >$1\" {in} {mid}'\n\
                  write_back = 'sh -c \"cp $0.spv $1\" {mid} {out}'\n\
                  [presets.mine.test]\nextension = 'vk{version_tag}.{stage}'\n\
                  template = \"{wrong_result}{assembly}\"\nwrong_result = \"; {fault}\\n; NOT {output}\\n\"";
    scratch.write("spvsweep.toml", preset);
    sweep(&scratch, &case("valid/base_switch"), "mine", &[]);
    let folder = first_bug(&scratch);
    let fault = "the default (%default) is skipped";
    read_saying(
        &folder.join("issue.md"),
        &[
            ": wrong result (a block is skipped)",
            fault,
            "`%header` → `%default` → `%merge`",
            "either may be at fault",
            "its own text",
            "SPIR-V that comes back",
        ],
    );
    read_saying(
        &folder.join("test.vk.comp"),
        &[fault, "; NOT OpReturn\n; NOT OpFunctionEnd\n; SPIR-V"],
    );
    read_saying(&folder.join("repro.svg"), &["in the output, this block is skipped"]);
}

#[test]
fn a_sweep_says_what_first_went_otherwise() {
    let scratch = mock::scratch();
    sweep(&scratch, DIAMOND, &spec("swap"), &[]);
    let [row] = &scratch.rows("SELECT signature, detail FROM results")[..] else { panic!() };
    assert!(row.starts_with("a block runs that should not|the arm (%"), "{row}");
}

#[test]
#[ignore = "needs spirv-cross and glslang"]
fn a_test_for_spirv_cross_has_the_name_that_its_runner_wants() {
    let scratch = Scratch::new();
    sweep(&scratch, &repo("reproducers/spirv-cross/equal-targets.spvasm"), "spirv-cross", &[]);
    let folder = first_bug(&scratch);
    read_saying(&folder.join("test.asm.vk.nocompat.comp"), &["fails only against a reference"]);
    assert!(!read_saying(&folder.join("issue.md"), &["#version 460"]).contains("It prints"));
}

#[test]
fn the_name_of_a_test_can_say_its_version() {
    let scratch = mock::scratch();
    let preset = "[presets.mine]\nrun = './tool refuse {in}'\ntest = { extension = 'vk{version_tag}.{stage}', template = '' }";
    scratch.write("spvsweep.toml", preset);
    let text = fs::read_to_string(DIAMOND).unwrap();
    for (version, name) in [("1.4", "test.vk.spv14.comp"), ("1.5", "test.vk.spv16.comp")] {
        scratch
            .write("a.spvasm", format!("; Version: {version}\n{}", text.replace("; Version", ";")));
        sweep(&scratch, "a.spvasm", "mine", &["--whole-modules"]);
        assert!(first_bug(&scratch).join(name).exists(), "{name}");
    }
}

/// Runs the file under LLVM's own test runner, with `programs` ahead of the usual ones.
fn passes_lit(scratch: &Scratch, test: &Path, programs: &str) -> bool {
    let config = "import lit.formats\nconfig.test_format = lit.formats.ShTest()\n\
                  config.available_features.add('spirv-tools')\nconfig.suffixes = ['.spvasm']\n";
    scratch.write("suite/lit.cfg", config);
    fs::copy(test, scratch.path("suite/test.spvasm")).unwrap();
    let path = format!(
        "{}:/usr/lib/llvm-22/bin:{}",
        scratch.path(programs).display(),
        std::env::var("PATH").unwrap()
    );
    let ran = Command::new("lit").env("PATH", path).arg(scratch.path("suite")).output().unwrap();
    let said = String::from_utf8_lossy(&ran.stdout);
    assert!(said.contains("Passed: 1") || said.contains("Failed: 1"), "{said}");
    ran.status.success()
}

#[test]
#[ignore = "needs mlir-translate-22, lit, FileCheck and SPIRV-Tools"]
fn each_test_for_mlir_fails_on_it_and_passes_on_a_tool_without_the_fault() {
    let scratch = Scratch::new();
    let script =
        "#!/bin/sh\ncase $1 in --de*) echo spirv.module; base64;; *) sed 1d | base64 -d;; esac\n";
    let fixed = scratch.write("fixed/mlir-translate", script);
    fs::set_permissions(fixed, fs::Permissions::from_mode(0o755)).unwrap();
    for name in
        ["loop-merges-at-loop", "value-on-back-edge", "two-loop-controls", "if-merges-at-loop"]
    {
        let file = repo(&format!("reproducers/mlir/{name}.spvasm"));
        sweep(&scratch, &file, "mlir:mlir-translate-22", &["--timeout", "300"]);
        let test = first_bug(&scratch).join("test.spvasm");
        assert!(
            !passes_lit(&scratch, &test, "none") && passes_lit(&scratch, &test, "fixed"),
            "{name}"
        );
    }
}

/// MLIR sends the second loop's back edge to the first loop's header.
#[test]
#[ignore = "needs mlir-translate-22"]
fn a_shortened_reproducer_blames_the_same_block() {
    let (scratch, file) = (Scratch::new(), "shapes/0001992-165b5aadb27b.spv");
    scratch.ok(&["generate", "-o", "shapes"]);
    sweep(&scratch, file, "mlir:mlir-translate-22", &["--timeout", "300"]);
    read_saying(&first_bug(&scratch).join("issue.md"), &["the header (%header_1) runs too often"]);
}
