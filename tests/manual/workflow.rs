//! The recipe of `docs/ci.md`, with the mock as the maintainer's tool.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::{Ran, Scratch, repo};
use crate::{markdown, mock};

const WORKFLOW: &str = ".github/workflows/spvsweep.yml";

/// Stands for the maintainer's build.
fn build(scratch: &Scratch, behaviour: &str) {
    let script = format!("#!/bin/sh\nexec ../tool {behaviour} \"$@\"\n");
    fs::set_permissions(scratch.write("build/importer", script), fs::Permissions::from_mode(0o755))
        .unwrap();
}

/// Runs the steps that follow the build in a clean checkout, as the runner does. Returns the last
/// that ran, with the job's summary as its output.
fn job(scratch: &Scratch) -> Ran {
    scratch.shell("cd shader-tests && rm -rf results spvsweep.db* summary.md").exits(0);
    let workflow = fs::read_to_string(scratch.path(WORKFLOW)).unwrap();
    let steps = workflow.split_once("make -C").unwrap().1.split("run: |\n").skip(1);
    let mut script =
        "set -e -o pipefail; cd shader-tests; GITHUB_STEP_SUMMARY=summary.md\n".to_owned();
    for step in steps {
        script += step.split_once("\n\n").unwrap().0;
        script += "\n";
    }
    let ran = scratch.shell(&script);
    let summary = fs::read_to_string(scratch.path("shader-tests/summary.md"));
    Ran { stdout: summary.unwrap_or_else(|_| panic!("{ran:?}")), ..ran }
}

#[test]
fn the_job_passes_then_fails_on_a_regression_and_passes_once_the_bug_is_known() {
    let scratch = mock::scratch();
    let [copy, shaders, baseline, accept] =
        markdown::blocks("docs/ci.md", "sh").try_into().unwrap();
    build(&scratch, "copy");
    scratch.shell(&format!("set -e; SPVSWEEP='{}'\n{copy}{shaders}{baseline}", repo(""))).exits(0);
    assert!(job(&scratch).exits(0).stdout.starts_with("### PASS"));

    build(&scratch, "miscompile:continue");
    assert!(job(&scratch).exits(1).stdout.starts_with("### FAIL"));
    for kept in ["report.html", "gate.xml", "baseline.tsv"] {
        assert!(scratch.path("shader-tests/results").join(kept).is_file(), "{kept}");
    }

    scratch.shell(&format!("set -e; cd shader-tests\n{accept}")).exits(0);
    let summary = job(&scratch).exits(0).stdout;
    assert!(summary.starts_with("### PASS: no regression that is not waived"), "{summary}");

    build(&scratch, "copy");
    fs::remove_file(scratch.path("shader-tests/dump/harbor-lights/water.frag.spv")).unwrap();
    let summary = job(&scratch).exits(3).stdout;
    for words in ["### NO VERDICT", "its files changed in between", "the bug first-bug is fixed"] {
        assert!(summary.contains(words), "{summary}");
    }
}
