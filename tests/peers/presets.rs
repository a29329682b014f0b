//! Presets in `spvsweep.toml`.

use std::fs;

use crate::mock::{self, spec};
use crate::support::repo;
use crate::triage::{texts, triage};
use crate::{DIAMOND, add_cases, sweep};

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
fn the_manuals_examples_are_valid_presets() {
    let manual = fs::read_to_string(repo("docs/external-tools.md")).unwrap();
    let examples = manual.split("```toml").skip(1).map(|it| it.split("```").next().unwrap());
    let scratch = mock::scratch();
    scratch.write("spvsweep.toml", String::from_iter(examples));
    let listed = scratch.ok(&["structurizers"]);
    assert!(["mine", "naga-msl", "tint-strict"].iter().all(|name| listed.contains(name)));
}

#[test]
fn a_preset_that_extends_another_keeps_the_keys_that_it_does_not_give() {
    const VARIANTS: &str = r#"
        [presets.kept]
        extends = "picky"
        program = "./tool"

        [presets.no-rules]
        extends = "kept"
        rules = false

        [presets.one-step]
        extends = "two-steps"
        run = "{program} copy {in} {out}"
        write_back = false

        # It would inherit a batch that runs other commands.
        [presets.mlir]
        extends = "mlir"
        program = "./tool"
        run = "{program} copy {in} {mid}"
        write_back = "{program} copy {mid} {out}"

        [presets.my-tint]
        extends = "tint-wgsl"
        program = "sh"
        run = "{program} -c './tool refuse {in} {mid} || { echo x is not in scope; exit 1; } >&2'"
        write_back = "./tool copy {mid} {out}"
        message = '(x .*)'
    "#;
    let scratch = mock::scratch();
    scratch.write("spvsweep.toml", [PRESETS, VARIANTS].concat());
    assert_eq!(sweep(&scratch, DIAMOND, "kept", &[]), ["unsupported|early-exit"]);
    assert!(sweep(&scratch, DIAMOND, "no-rules", &[])[0].starts_with("failed|"));
    assert_eq!(sweep(&scratch, DIAMOND, "one-step", &[]), ["ok|"]);
    assert_eq!(sweep(&scratch, DIAMOND, "my-tint", &[]), ["failed|escaping-value"]);
    assert!(!scratch.run(&["sweep", DIAMOND, "-s", "mlir"]).exits(0).stderr.contains("batch"));
}

#[test]
fn a_step_that_prepares_is_part_of_the_tool_and_comes_from_its_folder() {
    let scratch = mock::scratch();
    let preset = |name, first, second| {
        format!(
            "[presets.{name}]\nprogram = 'absent'\nhelper = 'tool'\n\
             prepare = '{{helper}} {first} {{in}} {{mid}}'\nrun = '{{program}} {second} {{mid}} {{out}}'\n\
             rules = [{{ match = 'leave block', category = 'early-exit' }}]\n"
        )
    };
    let presets = [("a", "copy", "copy"), ("b", "refuse", "copy"), ("c", "copy", "refuse")];
    scratch.write("spvsweep.toml", presets.map(|(name, a, b)| preset(name, a, b)).concat());
    assert_eq!(sweep(&scratch, DIAMOND, "a:./tool", &[]), ["ok|"]);
    for (spec, commands) in [("b:./tool", 1), ("c:./tool", 2)] {
        assert_eq!(sweep(&scratch, DIAMOND, spec, &[]), ["failed|early-exit"]);
        assert_eq!(scratch.ok(&["show", DIAMOND, "-s", spec]).matches("\n$ ").count(), commands);
    }
}

#[test]
fn a_set_up_that_gets_a_plain_construct_wrong_is_suspect_in_the_sweep_and_each_issue() {
    const SUSPECT: &str = "the set-up is suspect: even a plain";
    let scratch = mock::scratch();
    scratch.write("spvsweep.toml", PRESETS);
    let (only_loops, only_defaults) = (spec("miscompile:continue"), spec("miscompile:default"));
    add_cases(&scratch, &["base_if_else", "base_switch", "loop_single_block"]);
    for (spec, said) in
        [("two-steps", Some("`if`")), (&only_loops, Some("loop")), (&only_defaults, None)]
    {
        let ran = scratch.run(&["sweep", "dump", "-s", spec]).exits(0);
        assert_eq!(ran.stderr.matches(SUSPECT).count(), usize::from(said.is_some()), "{spec}");
        let bugs = triage(&scratch, &[]);
        assert!(!bugs.is_empty(), "{spec}");
        for repro in texts(&bugs, "repro") {
            let issue = fs::read_to_string(scratch.path(repro).with_file_name("issue.md")).unwrap();
            let after = issue.split_once(SUSPECT).and_then(|it| it.1.split_whitespace().next());
            assert_eq!(after, said, "{issue}");
        }
    }
}

#[test]
fn runs_tells_two_builds_with_one_version_apart() {
    let scratch = mock::scratch();
    scratch.write("spvsweep.toml", PRESETS);
    fs::copy(scratch.path("tool"), scratch.path("same")).unwrap();
    fs::copy(scratch.path("tool"), scratch.path("other")).unwrap();
    scratch.write("other", [fs::read(scratch.path("tool")).unwrap(), vec![0]].concat());
    for (spec, timeout) in
        [("two-steps", "30"), ("two-steps:./same", "9"), ("two-steps:./other", "30")]
    {
        sweep(&scratch, DIAMOND, spec, &["--timeout", timeout]);
    }
    assert_eq!(scratch.rows("SELECT DISTINCT tool_version FROM runs"), ["version 1.2"]);
    let builds = scratch.rows("SELECT tool_build FROM runs");
    assert!(builds[0] == builds[1] && builds[1] != builds[2], "{builds:?}");
    assert!(scratch.ok(&["runs"]).contains(&format!("version 1.2   {}", builds[2])));
}
