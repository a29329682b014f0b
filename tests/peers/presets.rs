//! Presets in `spvsweep.toml`.

use std::fs;

use crate::support::repo;
use crate::{DIAMOND, mock, sweep};

const PRESETS: &str = r#"
[presets.two-steps]
summary = "Writes SPIR-V back in a second step"
program = ["not-installed", "./tool"]
version = "{program} --version"
run = "{program} copy {in} {mid}"
write_back = "{program} swap {mid} {out}"

[presets.no-way-back]
run = "./tool copy {in} {mid}"
write_back = "./tool refuse {mid} {out}"

[presets.picky]
program = "not-installed"
run = "{program} refuse {in}"
rules = [
    { match = "never said", category = "other" },
    { match = 'leave block %\d+', category = "early exit", status = "unsupported" },
]
"#;

#[test]
fn a_users_preset_runs_its_steps_and_applies_its_rules() {
    let scratch = mock::scratch();
    scratch.write("spvsweep.toml", PRESETS);
    assert_eq!(sweep(&scratch, DIAMOND, "two-steps", &[]), ["wrong|wrong-behaviour"]);
    assert_eq!(sweep(&scratch, DIAMOND, "no-way-back", &[]), ["wrong|write-back-refused"]);
    assert_eq!(sweep(&scratch, DIAMOND, "picky:./tool", &[]), ["unsupported|early-exit"]);
    assert!(scratch.ok(&["runs", "--format", "json"]).contains("version 1.2"));
    assert!(scratch.ok(&["structurizers", "--format", "csv"]).contains("in a second step"));
}

#[test]
fn a_faulty_preset_is_an_error_that_names_the_file_and_the_cause() {
    let scratch = mock::scratch();
    for (preset, cause) in [
        ("[presets.x]\nrun = 'a {in}'\nwriteback = 'b'", "unknown field `writeback`"),
        ("[presets.x]\nrun = 'a {in}'\nmessage = '('", "unclosed group"),
        ("[presets.x]\nrun = '{program} {in}'", "no `program` is set"),
        ("[presets.x]\nrun = 'a {in}'\nwrite_back = 'b'", "has no {out}"),
        ("[presets.x]\nprogram = 'a'", "missing field `run`"),
        ("[presets.scoped]\nrun = 'a {in}'", "is taken"),
    ] {
        scratch.write("tools.toml", preset);
        let ran = scratch.run(&["--config", "tools.toml", "sweep", DIAMOND, "-s", "x"]).exits(2);
        assert!(ran.stderr.contains("tools.toml") && ran.stderr.contains(cause), "{}", ran.stderr);
    }
}

#[test]
fn the_manuals_example_is_a_valid_preset() {
    let manual = fs::read_to_string(repo("docs/external-tools.md")).unwrap();
    let example = manual.split("```toml").nth(1).unwrap().split("```").next().unwrap();
    let scratch = mock::scratch();
    scratch.write("spvsweep.toml", example);
    assert!(scratch.ok(&["structurizers"]).contains("mine"));
}
