//! Each `console` block prints what it shows. `…` stands for any text, and alone for any lines.

use std::os::unix::fs::symlink;

use regex::Regex;

use crate::markdown;
use crate::support::{Scratch, repo, without_progress};

/// Printed after each command, to tell their outputs apart.
const END: &str = "\u{1e}";

/// Each command of the page, with the output that the page gives for it.
fn transcript(page: &str) -> Vec<(String, String)> {
    let mut steps: Vec<(String, String)> = Vec::new();
    for line in markdown::blocks(page, "console").concat().lines() {
        let is_open =
            |command: &str| command.ends_with("\\\n") || command.matches('"').count() % 2 == 1;
        match (line.strip_prefix("$ "), steps.last_mut()) {
            (Some(command), _) => steps.push((format!("{command}\n"), String::new())),
            (None, Some((command, _))) if is_open(command) => *command += &format!("{line}\n"),
            (None, Some((_, output))) => *output += &format!("{line}\n"),
            (None, None) => panic!("{page} shows output without a command"),
        }
    }
    steps
}

fn fits(shown: &str, printed: &str) -> bool {
    let lines = shown.lines().map(|line| match line.trim() {
        "…" => r"(?:.*\n)*".to_owned(),
        _ => regex::escape(line).replace('…', ".*") + " *\n",
    });
    Regex::new(&format!("^{}$", String::from_iter(lines))).unwrap().is_match(printed)
}

/// Runs the page's commands in one shell, in a folder that looks like a fresh clone. `before` makes
/// what the page takes for granted.
fn follow(page: &str, before: &str) {
    let (scratch, steps) = (Scratch::new(), transcript(page));
    assert!(!steps.is_empty(), "{page} has no example");
    for folder in ["data", "tests"] {
        symlink(repo(folder), scratch.path(folder)).unwrap();
    }
    scratch.shell(before).exits(0);
    let mut script = "exec 2>&1\n".to_owned();
    for (command, _) in &steps {
        // The binary under test is the one that `cargo run` would build.
        script += &command.replace("cargo run -q -- ", "spvsweep ");
        script += &format!("code=$?; printf '{END}'; (exit $code)\n");
    }
    let printed = scratch.shell(&script).stdout;
    assert_eq!(printed.matches(END).count(), steps.len(), "{printed}");
    for ((command, shown), printed) in steps.iter().zip(printed.split(END)) {
        assert!(
            fits(shown, &without_progress(printed)),
            "{page}: $ {command}\nshows:\n{shown}\nprints:\n{printed}"
        );
    }
}

#[test]
fn an_ellipsis_stands_for_text_and_nothing_else_may_differ() {
    assert!(fits("a … d\n…\nz\n", "a b c d\nx\ny\nz\n"));
    assert!(
        !fits("a … d\nz\n", "a b\nc d\nz\n") && !fits("a\n", "a\nb\n") && !fits("a.\n", "ab\n")
    );
}

#[test]
fn the_readme_and_the_tutorial_are_true() {
    follow("README.md", "");
    follow("docs/tutorial.md", "");
}

#[test]
fn the_pages_that_need_no_other_program_are_true() {
    for page in ["gate", "known-bugs", "structurizers", "sweeping", "unstructured"] {
        follow(&format!("docs/{page}.md"), "");
    }
    follow("docs/reports.md", "spvsweep sweep data -s old=yield -s new=split");
    follow("docs/store.md", "spvsweep sweep data -s old=yield -s new=split");
}

#[test]
#[ignore = "needs naga and spirv-opt"]
fn the_pages_that_run_real_tools_are_true() {
    for page in ["external-tools", "outcomes", "whole-modules"] {
        follow(&format!("docs/{page}.md"), "");
    }
}
