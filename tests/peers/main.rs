//! External tools and `repro`, through the real binary: a mock tool, and the real peers if asked.

#[path = "../support/mod.rs"]
mod support;

mod mock;
mod presets;
mod real;
mod repro;
mod supervision;
mod verdicts;

/// An if-else with a side effect in each arm.
const DIAMOND: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/valid/base_if_else.spvasm");

/// Sweeps with one structurizer, and returns `status|category` for each row of that run.
#[track_caller]
fn sweep(scratch: &support::Scratch, path: &str, spec: &str, flags: &[&str]) -> Vec<String> {
    scratch.ok(&[&["sweep", path, "-s", spec], flags].concat());
    scratch.rows(
        "SELECT status, category FROM results
         WHERE run_id = (SELECT max(run_id) FROM results) ORDER BY status",
    )
}

fn case(name: &str) -> String {
    support::repo(&format!("tests/cases/{name}.spvasm"))
}
