//! No output is written over an input.

use std::fs;
use std::os::unix::fs::symlink;

use crate::fixture::six_cases;
use crate::support::Scratch;

#[track_caller]
fn assert_spared(scratch: &Scratch, line: &str, file: &str) {
    let before = fs::read(scratch.path(file)).unwrap();
    scratch.line(line).exits(2).says("left untouched");
    assert!(fs::read(scratch.path(file)).unwrap() == before, "{line}");
}

#[test]
fn a_baseline_is_spared_under_any_name() {
    let scratch = six_cases();
    scratch.sweep("dump", &["new=scoped"]);
    scratch.line("baseline new -o b.tsv").exits(0);
    symlink("b.tsv", scratch.path("link")).unwrap();
    for line in [
        "gate b.tsv new --junit b.tsv",
        "gate b.tsv new --junit dump/../b.tsv",
        "gate link new --junit b.tsv",
        "gate new b.tsv --junit b.tsv",
        "gate b.tsv new --junit b.tsv --config absent.toml",
        "report b.tsv new -o link",
    ] {
        assert_spared(&scratch, line, "b.tsv");
    }
}

#[test]
fn stores_the_configuration_and_dumps_are_spared_by_every_command() {
    let scratch = six_cases();
    scratch.write("spvsweep.toml", "# ours");
    scratch.write("dump/notes", "no shader");
    scratch.sweep("dump", &["scoped", "sink"]);
    let digest = scratch.digest_of("1.spvasm");
    for command in [
        "gate scoped sink --junit",
        "report scoped sink -o",
        "report -o",
        "baseline sink -o",
        &format!("extract {digest} -o"),
        &format!("show {digest} -o"),
        &format!("repro {digest} -s sink -o"),
    ] {
        for file in ["spvsweep.db", "spvsweep.toml", "dump/red/1.spvasm", "./dump/blue/4.spvasm"] {
            assert_spared(&scratch, &format!("{command} {file}"), file);
        }
    }
    scratch.line("report -o dump/notes").exits(0);

    fs::copy(scratch.path("dump/red/2.spvasm"), scratch.path("theirs")).unwrap();
    scratch.line("sweep theirs --db other.db").exits(0);
    for file in ["other.db", "theirs"] {
        assert_spared(&scratch, &format!("gate 1 sink --base-db other.db --junit {file}"), file);
    }
}

#[test]
fn an_extracted_module_that_was_swept_can_be_replaced_by_another() {
    let scratch = six_cases();
    scratch.sweep("dump", &["scoped"]);
    for file in ["1.spvasm", "2.spvasm"] {
        scratch.ok(&["extract", &scratch.digest_of(file), "-o", "m.spv"]);
        scratch.sweep("m.spv", &["scoped"]);
    }
}

#[test]
fn triage_spares_the_reproducers_that_its_run_swept() {
    let scratch = six_cases();
    scratch.sweep("dump", &["sink"]);
    scratch.line("triage -o bugs").exits(0);
    scratch.sweep("bugs", &["again=sink"]);
    scratch.line("triage again -o bugs").exits(2).says("left untouched");
    scratch.line("triage sink -o bugs").exits(0);
}
