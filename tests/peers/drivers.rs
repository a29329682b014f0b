//! The structurizer `vulkan`, on Debian 12's lavapipe and on Chromium's SwiftShader.

use std::fs;
use std::process::Stdio;

use crate::support::{Scratch, repo};
use crate::triage::{texts, triage};
use crate::{DIAMOND, add_cases, case, ladders, latest_rows, mock, sweep};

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

/// Puts the manifests of both drivers into `icd/`.
fn two_drivers() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("icd/a.json", fs::read(&lavapipe()["vulkan:".len()..]).unwrap());
    let manifest = fs::read_to_string(&SWIFTSHADER["vulkan:".len()..]).unwrap();
    scratch.write("icd/b.json", manifest.replace("./libvk", "/usr/lib/chromium/libvk"));
    scratch
}

#[test]
#[ignore = "needs lavapipe and SwiftShader"]
fn a_manifest_that_goes_away_ends_the_sweep_and_is_no_outcome() {
    for spec in ["vulkan", "vulkan:icd/a.json"] {
        let scratch = two_drivers();
        ladders(&scratch, 1..=200);
        let mut sweep = scratch.command(&["sweep", "dump", "-s", spec, "--batch", "1"]);
        let sweep = sweep.env("VK_DRIVER_FILES", "icd").stderr(Stdio::piped()).spawn().unwrap();
        let has_rows =
            || scratch.run(&["query", "--sql", "SELECT status FROM results"]).stdout.contains("ok");
        mock::eventually("the sweep has begun", has_rows);
        fs::remove_file(scratch.path("icd/a.json")).unwrap();
        let ended = sweep.wait_with_output().unwrap();
        assert_eq!(ended.status.code(), Some(2), "{ended:?}");
        assert_eq!(scratch.rows("SELECT DISTINCT status FROM results"), ["ok"]);
    }
}

#[test]
#[ignore = "needs lavapipe"]
fn another_device_never_stands_in_for_one_that_is_gone() {
    let scratch = Scratch::new();
    let mut check = scratch.command(&["check", DIAMOND, "-s", &lavapipe()]);
    let ran = check.env("SPVSWEEP_VULKAN_DEVICE", "A card, 1.0").output().unwrap();
    assert_eq!(ran.status.code(), Some(125));
    assert!(String::from_utf8_lossy(&ran.stderr).contains("is gone: A card"), "{ran:?}");
}

#[test]
#[ignore = "needs lavapipe and SwiftShader"]
fn manifests_are_found_and_devices_chosen_as_the_loader_does() {
    let scratch = two_drivers();
    scratch.write("home/vulkan/icd.d/b.json", fs::read(scratch.path("icd/b.json")).unwrap());
    let list = |variables: &[(&str, &str)]| {
        let mut list = scratch.command(&["structurizers", "--format", "csv"]);
        String::from_utf8(list.envs(variables.iter().copied()).output().unwrap().stdout).unwrap()
    };
    for (variable, value) in [
        ("VK_DRIVER_FILES", "icd"),
        ("VK_ADD_DRIVER_FILES", "icd/b.json"),
        ("XDG_DATA_HOME", "home"),
        ("XDG_CONFIG_HOME", "home"),
    ] {
        assert!(list(&[(variable, value)]).contains("b.json,device,,\"SwiftShader"), "{variable}");
    }
    for (ids, device) in [("0x10005:0x0", "llvmpipe"), ("0x1ae0:0xc0de", "SwiftShader")] {
        let listed = list(&[("VK_DRIVER_FILES", "icd"), ("VK_LOADER_DEVICE_SELECT", ids)]);
        assert!(listed.contains(&format!("\nvulkan,preset,\"{device}")), "{listed}");
    }
}

#[test]
#[ignore = "needs lavapipe"]
fn no_implicit_layer_is_loaded() {
    let scratch = Scratch::new();
    let mut show = scratch.command(&["show", DIAMOND, "-s", &lavapipe()]);
    let shown = String::from_utf8(show.env("VK_LOADER_DEBUG", "layer").output().unwrap().stdout);
    let shown = shown.unwrap();
    assert!(shown.contains("VK_LAYER_MESA_device_select"), "{shown}");
    assert!(!shown.contains("Insert instance layer"), "{shown}");
}
