//! `show --emit spirv`, and round trips through it.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use rspirv::binary::Disassemble;

use crate::support::{Scratch, repo};
use crate::{kernel, module, shader};

fn cases() -> impl Iterator<Item = PathBuf> {
    let files = ["valid", "versions"]
        .map(|folder| fs::read_dir(repo(&format!("tests/cases/{folder}"))).unwrap());
    files.into_iter().flatten().map(|entry| entry.unwrap().path())
}

fn trip(scratch: &Scratch, from: &str, to: &str, options: &[&str]) {
    scratch.ok(&[&["show", from, "--emit", "spirv", "-o", to], options].concat());
}

/// The blocks of a module, and the splits that `split-always` would make, then the empty ones.
fn measure(scratch: &Scratch, file: &str) -> String {
    scratch.ok(&["sweep", file, "-s", "split-always"]);
    let sql = "SELECT blocks, block_splits, empty_splits FROM results ORDER BY run_id DESC LIMIT 1";
    scratch.rows(sql).remove(0)
}

fn rebuilt(text: &str, options: &[&str]) -> String {
    let scratch = Scratch::new();
    scratch.write("in", text);
    trip(&scratch, "in", "out", options);
    rspirv::dr::load_bytes(fs::read(scratch.path("out")).unwrap()).unwrap().disassemble()
}

/// Two selections, whose headers hold code that only they use.
fn two_selections() -> Scratch {
    let scratch = Scratch::new();
    let blocks = "%a = OpLabel; %x = OpIEqual %bool %one %one
                  OpSelectionMerge %m None; OpBranchConditional %x %b %m
                  %b = OpLabel; %y = OpIEqual %bool %one %one
                  OpSelectionMerge %n None; OpBranchConditional %y %d %n
                  %d = OpLabel; OpBranch %n; %n = OpLabel; OpBranch %m; %m = OpLabel; OpReturn";
    scratch.write("0", shader(blocks));
    scratch
}

fn three_trips(options: &[&str]) -> [String; 4] {
    let scratch = two_selections();
    for (from, to) in [("0", "1"), ("1", "2"), ("2", "3")] {
        trip(&scratch, from, to, options);
    }
    ["0", "1", "2", "3"].map(|file| measure(&scratch, file))
}

#[test]
fn split_always_adds_an_empty_block_for_each_header_on_each_trip() {
    assert_eq!(three_trips(&["-s", "split-always"]), ["5|2|0", "7|2|2", "9|2|2", "11|2|2"]);
}

#[test]
fn split_adds_blocks_on_the_first_trip_only() {
    assert_eq!(three_trips(&["-s", "split"]), ["5|2|0", "7|2|2", "7|2|2", "7|2|2"]);
}

#[test]
fn collapse_leaves_out_superfluous_splits() {
    assert_eq!(three_trips(&["-s", "split-always", "--collapse"]), ["5|2|0"; 4]);
}

#[test]
fn collapse_undoes_the_splits_of_earlier_trips() {
    let scratch = two_selections();
    trip(&scratch, "0", "1", &["-s", "split-always"]);
    trip(&scratch, "1", "2", &["-s", "split-always"]);
    trip(&scratch, "2", "collapsed", &["--collapse"]);
    assert_eq!(measure(&scratch, "collapsed"), "5|2|0");
}

#[test]
fn collapse_keeps_a_split_that_protects_a_value() {
    let scratch = Scratch::new();
    let case = repo("tests/cases/versions/1_variable_in_header.spvasm");
    trip(&scratch, &case, "1", &["-s", "split", "--collapse"]);
    trip(&scratch, "1", "2", &["--collapse"]);
    assert_eq!(["1", "2"].map(|file| measure(&scratch, file)), ["4|1|1"; 2]);
}

#[test]
fn a_second_trip_under_scoped_changes_no_case() {
    let scratch = Scratch::new();
    for case in cases() {
        trip(&scratch, case.to_str().unwrap(), "1", &[]);
        trip(&scratch, "1", "2", &[]);
        let [once, twice] = ["1", "2"].map(|file| scratch.path(file).metadata().unwrap().len());
        assert_eq!(once, twice, "{}", case.display());
    }
}

#[test]
fn an_unsound_tree_is_not_written() {
    let scratch = Scratch::new();
    let case = repo("tests/cases/versions/3_merge_is_next_header.spvasm");
    let ran = scratch.run(&["show", &case, "-s", "sink", "--emit", "spirv", "-o", "out"]).exits(2);
    assert!(ran.stderr.contains("merge-phi"), "{}", ran.stderr);
    assert!(!scratch.path("out").exists());
}

#[test]
fn names_decorations_lines_and_controls_stay_unless_their_code_is_dead() {
    let text = shader(
        "%a = OpLabel; OpLine %file 7 1; %100 = OpIAdd %uint %one %one; OpBranch %200
         %200 = OpLabel; OpLoopMerge %202 %201 DependencyLength 3; OpBranch %b
         %b = OpLabel; OpSelectionMerge %203 Flatten; OpBranchConditional %c %202 %203 5 9
         %203 = OpLabel; OpBranch %202
         %201 = OpLabel; %101 = OpIAdd %uint %100 %one; OpBranch %200
         %202 = OpLabel; OpReturn",
    );
    let annotations = "%file = OpString \"f\"\nOpName %100 \"live\"\nOpName %101 \"dead\"\n\
                       OpDecorate %100 RelaxedPrecision\nOpDecorate %101 RelaxedPrecision\n%void = ";
    let text = rebuilt(&text.replace("%void = ", annotations), &[]);
    for kept in [
        "OpName %100 \"live\"",
        "OpDecorate %100 RelaxedPrecision",
        " 7 1\n%100 = OpIAdd",
        "OpLoopMerge %202 %201 DependencyLength 3",
        "OpSelectionMerge %203 Flatten",
        "%202 %203 5 9",
        "%201 = OpLabel\nOpBranch %200",
    ] {
        assert!(text.contains(kept), "{kept} in\n{text}");
    }
    assert!(!text.contains("%101"), "{text}");
}

#[test]
fn a_plain_diamond_gains_nothing_but_a_merge_instruction() {
    let text = kernel(
        "%a = OpLabel; OpBranchConditional %c %b %d
         %b = OpLabel; OpBranch %100; %d = OpLabel; OpBranch %100; %100 = OpLabel; OpReturn",
    );
    let text = rebuilt(&text, &[]);
    assert!(text.contains("OpSelectionMerge %100 None"), "{text}");
    assert_eq!(text.matches("OpLabel").count(), 4);
}

#[test]
fn an_image_and_a_pointer_that_a_relay_cuts_off_are_made_again() {
    let globals = "%float = OpTypeFloat 32; %Image = OpTypeImage %float 2D 0 0 0 1 Unknown
                   %to_image = OpTypePointer UniformConstant %Image; %texture = OpVariable %to_image UniformConstant";
    // `%use` is two loops away from its only predecessor, and shares its way out with another exit.
    let blocks = "%a = OpLabel; %var = OpVariable %local Function; OpBranch %outer
                  %outer = OpLabel; OpLoopMerge %use %latch Unroll; OpBranch %inner
                  %inner = OpLabel; OpBranchConditional %c %latch %define
                  %define = OpLabel; %100 = OpLoad %Image %texture; %101 = OpAccessChain %local %var
                  OpBranchConditional %c %inner %use
                  %latch = OpLabel; OpBranchConditional %c %outer %end
                  %use = OpLabel; %levels = OpImageQueryLevels %uint %100; OpStore %101 %levels; OpReturn
                  %end = OpLabel; OpReturn";
    let text = module("OpCapability Kernel", globals, blocks)
        .replace("%void = ", "OpDecorate %100 NonUniform\n%void = ");
    let text = rebuilt(&text, &[]);
    let counts = ["OpAccessChain", "NonUniform", "Unroll", "OpPhi", "OpTypePointer"]
        .map(|it| text.matches(it).count());
    assert_eq!(counts, [2, 2, 1, 0, 2], "{text}");
}

#[test]
#[ignore = "needs spirv-val"]
fn every_case_passes_spirv_val_after_every_sound_version() {
    let scratch = Scratch::new();
    for case in cases() {
        let text = fs::read_to_string(&case).unwrap();
        let environment =
            text.lines().find_map(|line| line.strip_prefix("; --target-env ")).unwrap();
        for version in ["scoped", "hoist", "split-always", "split-switch"] {
            let ran = scratch.run(&[
                "show",
                case.to_str().unwrap(),
                "-s",
                version,
                "--emit",
                "spirv",
                "-o",
                "out",
            ]);
            if version != "scoped" && ran.stderr.contains("no sound tree") {
                continue;
            }
            ran.exits(0);
            let validator = Command::new("spirv-val")
                .args(["--target-env", environment])
                .arg(scratch.path("out"))
                .output();
            let validator = validator.expect("spirv-val is on the PATH");
            let message = String::from_utf8_lossy(&validator.stderr);
            assert!(validator.status.success(), "{} under {version}: {message}", case.display());
        }
    }
}
