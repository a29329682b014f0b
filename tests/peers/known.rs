//! The folder of known bugs, in `triage`, the gate and the report.

use std::fs;

use serde_json::Value;

use crate::grouping::REFUSALS;
use crate::mock::{self, spec};
use crate::support::{Scratch, repo};
use crate::triage::{texts, triage};
use crate::{add_cases, sweep};

/// Finds each of these planted faults in the cases, and keeps it in `known/` under its own name.
fn keeping(faults: &[&str]) -> Scratch {
    let scratch = mock::scratch();
    fs::create_dir(scratch.path("known")).unwrap();
    for fault in faults {
        sweep(&scratch, &repo("tests/cases/valid"), &spec(&format!("planted:{fault}")), &[]);
        let repro = scratch.path(texts(&triage(&scratch, &[]), "repro")[0]);
        fs::rename(repro.parent().unwrap(), scratch.path("known").join(fault)).unwrap();
    }
    scratch
}

fn known_names(bugs: &[Value]) -> Vec<&str> {
    let mut names = Vec::from_iter(bugs.iter().map(|bug| bug["known"].as_str().unwrap_or("new")));
    names.sort_unstable();
    names
}

#[test]
fn a_kept_bug_is_known_in_another_dump_and_another_with_its_message_is_new() {
    let scratch = keeping(&["wide-switch", "two-loops"]);
    scratch.ok(&["generate", "-o", "shapes", "--count", "300", "--seed", "3"]);
    sweep(&scratch, "shapes", &format!("all={}", spec("planted")), &[]);
    let bugs = triage(&scratch, &["--known", "known"]);
    assert_eq!(bugs.len(), REFUSALS.len());
    assert_eq!(known_names(&bugs), ["new", "new", "two-loops", "wide-switch"]);
    for bug in bugs.iter().filter(|bug| bug["known"].is_string()) {
        let [repro, name] = ["repro", "known"].map(|key| bug[key].as_str().unwrap());
        scratch.run(&["check", repro, "-s", &spec(&format!("planted:{name}"))]).exits(1);
    }
    let stored = "SELECT known FROM bugs WHERE run = 'all' ORDER BY 1";
    assert_eq!(scratch.rows(stored), ["", "", "two-loops", "wide-switch"]);
}

#[test]
fn a_waiver_covers_its_known_bug_alone_and_the_gate_and_the_report_say_new_known_or_fixed() {
    let scratch = keeping(&["wide-switch", "two-loops"]);
    scratch.write(
        "known/wide-switch/bug.toml",
        "\u{feff}title = 'Wide <b>switch'\r\nlink = 'https://example.org/7'\r\n",
    );
    let waivers = ["wide-switch", "two-loops"]
        .map(|it| format!("[[waivers]]\nbug = '{it}'\nreason = 'Filed'\n"));
    scratch.write("spvsweep.toml", format!("known_bugs = 'known'\n{}", waivers.concat()));
    let dump = repo("tests/cases/valid");
    sweep(&scratch, &dump, &format!("old={}", spec("copy")), &[]);
    let gate = |code| scratch.run(&["gate", "old", "new"]).exits(code).stdout;
    let says = |text: String, parts: &[&str]| {
        assert!(parts.iter().all(|part| text.contains(part)), "{text}");
    };

    sweep(&scratch, &dump, &format!("new={}", spec("planted:wide-switch")), &[]);
    says(gate(1), &["run `spvsweep triage`", "not triaged with a known bug named wide-switch"]);
    let listed = scratch.ok(&["triage", "-o", "bugs"]);
    assert!(
        listed.lines().any(|it| it.starts_with("two-loops") && it.contains("fixed")),
        "{listed}"
    );
    says(
        gate(0),
        &["Bugs: 1 fixed, 1 known.", "the bug two-loops is fixed", "https://example.org/7"],
    );

    // This has the wide phi too, under the same message.
    sweep(&scratch, &dump, &format!("new={}", spec("planted:wide")), &[]);
    triage(&scratch, &[]);
    says(gate(1), &["Bugs: 1 new, 1 fixed, 1 known.", "(new): "]);
    let json: Value =
        serde_json::from_str(&scratch.run(&["gate", "old", "new", "--format", "json"]).stdout)
            .unwrap();
    assert_eq!(texts(json["bugs"].as_array().unwrap(), "state"), ["new", "fixed", "known"]);
    for finding in json["findings"].as_array().unwrap() {
        assert_eq!(finding["known"].is_string(), finding["waiver_line"].is_number(), "{finding}");
    }
    scratch.ok(&["report", "old", "new", "-o", "page.html"]);
    let page = fs::read_to_string(scratch.path("page.html")).unwrap();
    says(
        page,
        &[
            "1 new, 1 fixed, 1 known",
            "(known as wide-switch): Wide &lt;b&gt;switch",
            "href=\"https://example.org/7\"",
        ],
    );

    scratch.ok(&["--db", "merged.db", "merge", "spvsweep.db"]);
    for sql in ["SELECT * FROM bugs", "SELECT * FROM known_bugs"] {
        assert_eq!(scratch.rows_in("merged.db", sql), scratch.rows(sql));
    }
}

#[test]
fn a_reproducer_that_now_fails_otherwise_hides_nothing() {
    let scratch = mock::scratch();
    add_cases(&scratch, &["base_if_else"]);
    sweep(&scratch, "dump", &spec("refuse"), &[]);
    let text = fs::read_to_string(scratch.path(texts(&triage(&scratch, &[]), "repro")[0])).unwrap();
    fs::rename(scratch.path("bugs"), scratch.path("known")).unwrap();
    scratch.write("known/pasted.spvasm", text.replace(' ', "\u{a0}").replace('\n', "\r\n"));
    sweep(&scratch, "dump", &spec("abort"), &[]);
    assert_eq!(known_names(&triage(&scratch, &["--known", "known"])), ["new"]);
    assert_eq!(scratch.rows("SELECT state FROM known_bugs"), ["changed"; 2]);
}

#[test]
fn a_folder_may_have_plain_files_and_a_subfolder_for_each_structurizer() {
    let scratch = Scratch::new();
    let text = fs::read(crate::case("versions/3_merge_is_next_header")).unwrap();
    scratch.write("known/split/phi.spvasm", &text);
    scratch.write("known/split/README.md", "Ours");
    scratch.write("known/sink/other.spvasm", &text);
    sweep(&scratch, &repo("tests/cases/versions"), "split", &[]);
    for folder in ["known", "known/split"] {
        let bugs = triage(&scratch, &["--known", folder]);
        let known = Vec::from_iter(bugs.iter().filter(|bug| bug["known"] == "phi"));
        assert!(
            matches!(known[..], [bug] if bug["title"] == "a phi after an if: merge phi"),
            "{bugs:#?}"
        );
        assert_eq!(scratch.rows("SELECT name, state FROM known_bugs"), ["phi|known"]);
    }
}

#[test]
fn a_bad_folder_is_refused_with_the_file_and_the_cause() {
    let scratch = Scratch::new();
    sweep(&scratch, &repo("tests/cases/versions"), "split", &[]);
    let text = fs::read_to_string(crate::case("valid/base_if_else")).unwrap();
    scratch.write("cut/a/repro.spvasm", "OpCapability Shader\nOpNonsense");
    scratch.write("typo/a/repro.spvasm", &text);
    scratch.write("typo/a/bug.toml", "\ntitel = 'x'");
    scratch.write("twice/a/repro.spvasm", &text);
    scratch.write("twice/a.spvasm", &text);
    scratch.write("fine/a/repro.spvasm", &text);
    for (known, output, words) in [
        ("none", "bugs", "cannot read the known bugs in none"),
        ("cut", "bugs", "cut/a/repro.spvasm cannot be used: line 2"),
        ("typo", "bugs", "typo/a/bug.toml cannot be used: line 2"),
        ("twice", "bugs", "two known bugs named `a`"),
        ("fine", "./fine/", "would replace the known bugs"),
    ] {
        let ran = scratch.run(&["triage", "--known", known, "-o", output]).exits(2);
        assert!(ran.stderr.contains(words), "{}", ran.stderr);
    }
    assert!(!scratch.path("bugs").exists());
}
