//! Turns how a tool ended, and what it said, into a status and a category.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::LazyLock;

use regex::Regex;

use super::preset::Preset;
use crate::outcome::{Category, Outcome, Status};

const MAX_MESSAGE_CHARS: usize = 400;
const MAX_CATEGORY_WORDS: usize = 12;
const MAX_CATEGORY_CHARS: usize = 100;

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

static COLOUR: LazyLock<Regex> = LazyLock::new(|| regex(r"\x1b\[[0-9;]*[A-Za-z]|\r"));
static PANIC: LazyLock<Regex> = LazyLock::new(|| regex(r"thread '.*panicked at .*\n?(.*)"));
static ASSERTION: LazyLock<Regex> = LazyLock::new(|| regex(r"(Assertion .* failed)"));
static ERROR: LazyLock<Regex> = LazyLock::new(|| regex(r"(?i)error(?:\[\w+\])?: +(.+)"));
static OUT_OF_MEMORY: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"(?i)bad_alloc|out of memory|memory allocation of \d+|MemoryError|cannot allocate mem")
});
/// Paths, ids such as `%12` or `^bb3`, hexadecimal numbers, and digits that end no word.
static PARTICULARS: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"(^|[\s'`(])\.{0,2}/\S+|\b(in|out)\.spv\b|[%^][\w.]+|\b0x[0-9a-fA-F]+|\b\d+|_\d+\b")
});

/// The outcome of a tool that exited with an error or died. `output` is all that it printed.
pub(super) fn classify(preset: &Preset, exit: ExitStatus, output: &str) -> Outcome {
    let output = COLOUR.replace_all(output, "");
    let message = pick_message(preset, &output);
    let (status, category, detail) = match crash(exit, &output) {
        Some(category) => (Status::Crashed, category, described(exit, &message)),
        None if message.is_empty() => {
            (Status::Failed, Category::named("no-message"), described(exit, ""))
        }
        None => (Status::Failed, group(&message), message.clone()),
    };
    match preset.rules.iter().find(|rule| rule.pattern.0.is_match(&message)) {
        Some(rule) => {
            let status = rule.status.map_or(status, Status::from);
            Outcome::not_passed(status, Category::named(&rule.category), detail)
        }
        None => Outcome::not_passed(status, category, detail),
    }
}

/// The kind of crash, if it was one and not a refusal.
fn crash(exit: ExitStatus, output: &str) -> Option<Category> {
    const RUST_PANIC: i32 = 101;
    // A wrapper script reports its child's signal as 128 plus the number.
    let through_shell = exit.code().map(|code| code - 128).filter(|signal| {
        [libc::SIGILL, libc::SIGTRAP, libc::SIGABRT, libc::SIGBUS, libc::SIGFPE].contains(signal)
            || [libc::SIGKILL, libc::SIGSEGV, libc::SIGXFSZ].contains(signal)
    });
    if OUT_OF_MEMORY.is_match(output) {
        Some(Category::named("out-of-memory"))
    } else if exit.code() == Some(RUST_PANIC) && PANIC.is_match(output) {
        Some(Category::Panic)
    } else if output.contains("ERROR: AddressSanitizer") {
        Some(Category::named("sanitizer"))
    } else {
        exit.signal().or(through_shell).map(|signal| Category::named(signal_name(signal)))
    }
}

fn signal_name(signal: i32) -> &'static str {
    signal_hook::low_level::signal_name(signal).unwrap_or("signal")
}

fn described(exit: ExitStatus, message: &str) -> String {
    let end = match exit.signal() {
        Some(signal) => format!("killed by {} ({signal})", signal_name(signal)),
        None => format!("exit code {}", exit.code().unwrap_or_default()),
    };
    if message.is_empty() { end } else { format!("{end}: {message}") }
}

/// The one line that says what went wrong.
fn pick_message(preset: &Preset, output: &str) -> String {
    let own = preset.message.iter().map(|pattern| &pattern.0);
    let found = own.chain([&*PANIC, &*ASSERTION, &*ERROR]).find_map(|pattern| {
        let groups = pattern.captures(output)?;
        groups.iter().skip(1).flatten().next().or(groups.get(0)).map(|group| group.as_str())
    });
    let first_line = || output.lines().find(|line| !line.trim().is_empty());
    one_line(found.or_else(first_line).unwrap_or_default())
}

/// Text that is safe to print and to store.
pub(super) fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    words.join(" ").chars().take(MAX_MESSAGE_CHARS).collect()
}

/// A category that messages share when they differ only in ids and numbers.
fn group(message: &str) -> Category {
    let general = PARTICULARS.replace_all(message, " ").replace('\'', "");
    let words = general.split(|c: char| !c.is_ascii_alphanumeric());
    let words = words.filter(|word| word.contains(|c: char| c.is_ascii_alphabetic()));
    // Names such as `bb12` and `v3` are numbered too.
    let words = words.map(|word| word.trim_end_matches(|c: char| c.is_ascii_digit()));
    let mut name = words.take(MAX_CATEGORY_WORDS).collect::<Vec<_>>().join("-");
    name.truncate(MAX_CATEGORY_CHARS);
    Category::named(&name)
}

#[cfg(test)]
mod tests {
    use super::super::Presets;
    use super::*;

    fn verdict(spec: &str, wait_status: i32, output: &str) -> String {
        let preset = Presets::load(None).unwrap().resolve(spec).unwrap();
        let outcome = classify(&preset, ExitStatus::from_raw(wait_status), output);
        format!("{} {}", outcome.status, outcome.failure.unwrap().category)
    }

    fn refusal(spec: &str, output: &str) -> String {
        verdict(spec, 1 << 8, output)
    }

    #[test]
    fn mlir_messages_that_mean_a_built_in_category_get_its_name() {
        let escape = |op, what| {
            let prefix = "failed control flow structurization";
            refusal("mlir", &format!("<unknown>:0: error: {op} {prefix}: {what} has uses outside"))
        };
        assert_eq!(escape("'spirv.Variable' op", "it"), "failed escaping-variable");
        assert_eq!(escape("'spirv.Load' op", "value"), "failed escaping-value");
        assert_eq!(escape("", "block argument"), "failed escaping-value");
        assert_eq!(escape("", "block"), "failed block-has-uses-outside");
    }

    #[test]
    fn other_messages_are_grouped_without_ids_numbers_and_paths() {
        for output in [
            "warning: slow\n\x1b[31merror:\x1b[0m /a/b.spv:3: block %12 (bb4) can't reach 0x1f\r\n",
            "in.spv: Error: block %exit_7 (bb51) can't reach 77",
            "\nblock 3 (bb0) can't reach #2\nmore",
        ] {
            assert_eq!(refusal("cmd:x {in}", output), "failed block-bb-cant-reach", "{output}");
        }
        assert_eq!(refusal("cmd:x {in}", " \n"), "failed no-message");
    }

    #[test]
    fn crashes_are_told_from_refusals() {
        let panic = "\nthread 'main' (7) panicked at a.rs:1:2:\nno block\n";
        assert_eq!(verdict("naga", 101 << 8, panic), "crashed panic");
        assert_eq!(verdict("naga", 101 << 8, "no block"), "failed no-block");
        assert_eq!(verdict("mlir", libc::SIGSEGV, "Stack dump:"), "crashed sigsegv");
        assert_eq!(verdict("mlir", (128 + libc::SIGABRT) << 8, ""), "crashed sigabrt");
        assert_eq!(verdict("mlir", libc::SIGABRT, "std::bad_alloc"), "crashed out-of-memory");
    }
}
