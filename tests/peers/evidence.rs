//! Signatures, and what `show` prints and keeps of a tool's work.

use std::fs;
use std::process::Command;

use crate::mock::{self, spec};
use crate::{DIAMOND, add_cases, ladders, sweep};

#[test]
fn one_fault_has_one_signature_and_two_have_two() {
    let scratch = mock::scratch();
    ladders(&scratch, 1..=100);
    add_cases(&scratch, &["base_while"]);
    for (behaviour, expected) in [
        (
            "assert",
            ["a.cpp:7: Assertion `!loops' failed|1", "a.cpp:90: Assertion `!ifs' failed|100"],
        ),
        ("stack", ["sink_loop|1", "sink_if|100"]),
    ] {
        sweep(&scratch, "dump", &spec(behaviour), &[]);
        let signatures = "SELECT signature, count(DISTINCT skeleton) FROM results
                          WHERE run_id = (SELECT max(run_id) FROM runs) GROUP BY 1 ORDER BY 2";
        assert_eq!(scratch.rows(signatures), expected);
    }
    assert!(scratch.ok(&["query", "signatures", "--format", "csv"]).contains("\n100,100,crashed,"));
}

#[test]
fn every_other_failure_has_a_signature_too() {
    let scratch = mock::scratch();
    for behaviour in ["refuse", "abort", "lose-capability"] {
        sweep(&scratch, DIAMOND, &spec(behaviour), &[]);
    }
    sweep(&scratch, &crate::case("versions/1_variable_in_header"), "sink", &[]);
    assert_eq!(
        scratch.rows("SELECT signature, length(skeleton) FROM results ORDER BY run_id"),
        [
            "cannot leave block %N|64",
            "SIGABRT|64",
            "the output has lost the Shader capability|64",
            "escaping-variable|"
        ]
    );
}

#[test]
fn show_prints_what_the_tool_said_and_made() {
    let scratch = mock::scratch();
    let refused = scratch.ok(&["show", DIAMOND, "-s", &spec("refuse")]);
    assert!(refused.contains("  mock: error: cannot leave block %"), "{refused}");
    assert!(refused.contains("$ ./tool refuse in.spv out.spv"), "{refused}");
    let grown = scratch.ok(&["show", DIAMOND, "-s", &spec("add-two")]);
    assert!(grown.contains("5 blocks: ok") && grown.contains("main, 7 blocks"), "{grown}");
    assert!(grown.contains("added_blocks 2") && grown.contains("block_splits not measured"));
}

#[test]
fn the_kept_commands_make_the_kept_files_again() {
    let scratch = mock::scratch();
    let preset = "[presets.two]\nrun = './tool add-two {in} {mid}.own'\nwrite_back = './tool copy {mid}.own {out}'";
    scratch.write("spvsweep.toml", preset);
    let show = ["show", DIAMOND, "-s", "two", "--keep", "my files", "--trips", "2"];
    scratch.ok(&show);
    let kept = |name: &str| fs::read(scratch.path("my files").join(name)).unwrap();
    assert_eq!(kept("trip-2/in.spv"), kept("out.spv"));
    assert_eq!(kept("mid.own"), kept("out.spv"));
    assert!(kept("run.stderr").is_empty() && kept("write_back.stdout").is_empty());

    let output = kept("out.spv");
    fs::remove_file(scratch.path("my files/out.spv")).unwrap();
    let again =
        Command::new("sh").arg("my files/commands.sh").current_dir(scratch.path("")).status();
    assert!(again.unwrap().success() && kept("out.spv") == output);
    assert!(scratch.run(&show).exits(2).stderr.contains("not empty"));
}
