//! The structurizer `vulkan`, on Debian 12's lavapipe and on Chromium's SwiftShader.

use std::fs;

use crate::support::{Scratch, repo};
use crate::triage::{texts, triage};
use crate::{DIAMOND, add_cases, case, latest_rows, sweep};

const SWIFTSHADER: &str = "vulkan:/usr/lib/chromium/vk_swiftshader_icd.json";
const PATIENT: [&str; 2] = ["--timeout", "300"];

pub(crate) fn lavapipe() -> String {
    format!("vulkan:/usr/share/vulkan/icd.d/lvp_icd.{}.json", std::env::consts::ARCH)
}

#[test]
fn without_a_driver_the_error_says_what_to_install() {
    let scratch = Scratch::new();
    scratch.write("none.json", "{}");
    let ran = scratch.run(&["sweep", DIAMOND, "-s", "vulkan:none.json"]).exits(2);
    assert!(
        ran.stderr.contains("install") && ran.stderr.contains("mesa-vulkan-drivers"),
        "{}",
        ran.stderr
    );
    let ran = scratch.run(&["check", DIAMOND, "-s", "vulkan:absent.json"]).exits(125);
    assert!(ran.stderr.contains("no file `absent.json`"), "{}", ran.stderr);
}

#[test]
#[ignore = "needs lavapipe"]
fn the_devices_are_listed() {
    let list = Scratch::new().ok(&["structurizers", "--format", "csv"]);
    let row = list.lines().find(|line| line.starts_with(&lavapipe())).unwrap();
    assert!(row.contains("llvmpipe") && row.contains("Mesa 22."), "{list}");
}

#[test]
#[ignore = "needs SwiftShader"]
fn swiftshader_gets_each_kind_and_each_discard_right() {
    let scratch = Scratch::new();
    add_cases(&scratch, &["term_kill_nested", "base_while"]);
    scratch
        .ok(&[&["sweep", "dump", &repo("tests/cases/kinds"), "-s", SWIFTSHADER], &PATIENT[..]]
            .concat());
    assert_eq!(scratch.rows("SELECT DISTINCT status FROM results"), ["ok"]);
    assert!(scratch.rows("SELECT tool_version FROM runs")[0].contains("SwiftShader"));
    let left_out = scratch.rows("SELECT left_out FROM runs").remove(0);
    assert!(left_out.contains("selector-64") && !left_out.contains("image"), "{left_out}");
}

#[test]
#[ignore = "needs lavapipe 22 and SwiftShader"]
fn a_drivers_miscompile_is_found_gated_and_reduced() {
    let scratch = Scratch::new();
    add_cases(&scratch, &["base_while", "term_kill_nested"]);
    scratch.write("dump/wrong.spvasm", fs::read(case("check/lavapipe_22_wrong")).unwrap());
    assert_eq!(sweep(&scratch, "dump", SWIFTSHADER, &PATIENT), ["ok|"; 3]);
    let expected = ["ok|", "ok|", "wrong|wrong-behaviour"];
    assert_eq!(
        sweep(&scratch, "dump", &lavapipe(), &[&PATIENT[..], &["--batch", "1"]].concat()),
        expected
    );
    let alone = latest_rows(&scratch);
    sweep(&scratch, "dump", &lavapipe(), &PATIENT);
    assert_eq!(latest_rows(&scratch), alone);
    scratch.run(&["gate", "1", "3"]).exits(1);

    let bugs = triage(&scratch, &[]);
    assert_eq!(texts(&bugs, "status"), ["wrong"]);
    scratch.run(&["check", "bugs", "-s", &lavapipe()]).exits(1);
    scratch.run(&["check", "bugs", "-s", SWIFTSHADER]).exits(0);
}
