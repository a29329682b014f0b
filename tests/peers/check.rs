//! `spvsweep check`, and bisecting with it.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::{env, fs, iter};

use crate::mock::{self, spec};
use crate::support::repo;
use crate::{DIAMOND, add_cases};

#[test]
fn the_exit_code_is_the_one_that_bisect_expects() {
    let scratch = mock::scratch();
    for (tool, code) in [
        (spec("copy"), 0),
        (spec("refuse"), 1),
        (spec("swap"), 1),
        (spec("broken"), 125),
        ("cmd:./absent {in}".to_owned(), 125),
        ("no-such-preset".to_owned(), 2),
    ] {
        scratch.run(&["check", DIAMOND, "-s", &tool]).exits(code);
    }
    scratch.run(&["check", "absent.spv", "-s", "scoped"]).exits(2);
    assert!(!scratch.path("spvsweep.db").exists());
}

#[test]
fn several_structurizers_stand_side_by_side() {
    let scratch = mock::scratch();
    add_cases(&scratch, &["base_if_else", "loop_continue_from_nested_if"]);
    let old = format!("old={}", spec("refuse-loops"));
    let printed = scratch.run(&["check", "dump", "-s", &old, "-s", "scoped"]).exits(1).stdout;
    let columns = |line: &str| Vec::from_iter(line.split_whitespace().skip(2)).join(" ");
    let rows = Vec::from_iter(printed.lines().map(columns));
    assert_eq!(rows, ["old scoped", "ok ok", "failed (no-loops) ok"]);
}

#[test]
fn a_damaged_file_in_a_folder_is_named_and_leaves_no_verdict() {
    for (name, contents) in [
        ("cut.spvasm", &b"; SPIR-V\nOpCapability Shader\nOpMemoryModel Logic"[..]),
        ("cut.spv.gz", b"\x1f\x8b\x08\0\0\0\0\0\0\x03\x63"),
        ("empty.spv", b""),
        ("garbled.spv", b"\xff\0\x23\x07\0\0\x01\0"),
    ] {
        let scratch = mock::scratch();
        add_cases(&scratch, &["base_if_else"]);
        scratch.write("dump/notes.txt", "Nothing to check");
        scratch.ok(&["check", "dump", "-s", "scoped"]);
        scratch.write(format!("dump/{name}"), contents);
        let ran = scratch.run(&["check", "dump", "-s", "scoped"]).exits(3);
        assert!(ran.stderr.contains(&format!("not checked: dump/{name}")), "{}", ran.stderr);
        scratch.run(&["check", "dump", "-s", &spec("refuse")]).exits(1);
    }
}

#[test]
fn the_bisect_script_stops_on_a_mistyped_program() {
    let scratch = mock::scratch();
    for (build, tool, code) in [
        ("true", "naga:build/nagga", 255),
        ("true", "cmd:no-such-program {in}", 255),
        ("true", "cmd:sh no-such-script.sh {in}", 255),
        ("true", "vulkan:no-such-manifest.json", 255),
        ("no-such-builder", &spec("copy"), 255),
        ("false", &spec("copy"), 125),
        ("true", &spec("broken"), 125),
    ] {
        let mut script = Command::new(repo("examples/bisect.sh"));
        script.args([build, DIAMOND, "-s", tool]).current_dir(scratch.path(""));
        let ran = script.env("PATH", path_with_spvsweep()).output().unwrap();
        assert_eq!(ran.status.code(), Some(code), "{build}, {tool}: {ran:?}");
    }
}

fn path_with_spvsweep() -> OsString {
    let installed = Path::new(env!("CARGO_BIN_EXE_spvsweep")).parent().unwrap().to_owned();
    let inherited = env::var_os("PATH").unwrap();
    env::join_paths(iter::once(installed).chain(env::split_paths(&inherited))).unwrap()
}

#[test]
#[ignore = "needs git"]
fn the_bisect_script_blames_the_bug_and_not_a_commit_that_does_not_build() {
    bisect_past("rm -f built; exit 1");
}

#[test]
#[ignore = "needs git"]
fn the_bisect_script_blames_the_bug_and_not_a_commit_whose_tool_fails_on_everything() {
    bisect_past(&builds("broken"));
}

fn builds(behaviour: &str) -> String {
    format!("echo './tool {behaviour} \"$@\"' > built")
}

/// Bisects a history whose middle commit has the build script `unjudgeable`. Only that commit is
/// sure to be tried: git's later choices depend on hashes, and so on the clock.
fn bisect_past(unjudgeable: &str) {
    let (scratch, path) = (mock::scratch(), path_with_spvsweep());
    let git = |args: &[&str]| {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.org"]).args(args);
        let output = git.current_dir(scratch.path("")).env("PATH", &path).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    git(&["init", "-q"]);
    for at in 0..=8 {
        let build = match at {
            4 => unjudgeable.to_owned(),
            ..6 => builds("copy"),
            _ => builds("swap"),
        };
        scratch.write("build.sh", format!("# {at}\n{build}\n"));
        git(&["add", "build.sh"]);
        git(&["commit", "-qm", &format!("commit {at}")]);
    }
    git(&["bisect", "start", "HEAD", "HEAD~8"]);
    let (script, tool) = (repo("examples/bisect.sh"), "cmd:sh built {in} {out}");
    git(&["bisect", "run", &script, "sh build.sh", DIAMOND, "-s", tool]);
    assert_eq!(git(&["log", "-1", "--format=%s", "refs/bisect/bad"]), "commit 6\n");
    let log = fs::read_to_string(scratch.path(".git/BISECT_LOG")).unwrap();
    assert!(log.lines().any(|it| it.starts_with("# skip") && it.ends_with("commit 4")), "{log}");
}
