//! Turns how a tool ended, and what it said, into a status, a category and a signature.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::crash;
use crate::case::{End, Finished};
use crate::outcome::{Category, Outcome, Status};
use crate::signature::{self, one_line, regex};

const MAX_CATEGORY_WORDS: usize = 12;
const MAX_CATEGORY_CHARS: usize = 100;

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

/// How to read one tool's words and output: the part of a preset that the check needs.
#[derive(Clone, Copy, Default)]
pub(crate) struct Dialect<'a> {
    pub(crate) message: Option<&'a Pattern>,
    pub(crate) internal_error: Option<&'a Pattern>,
    pub(crate) rules: &'a [Rule],
    pub(crate) figures: Option<FigureSource>,
    pub(crate) changes_behaviour: bool,
}

/// Gives the messages that match a category, and perhaps another status.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Rule {
    #[serde(rename = "match")]
    pattern: Pattern,
    category: String,
    status: Option<RuleStatus>,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
enum RuleStatus {
    Failed,
    Unsupported,
    Crashed,
}

impl From<RuleStatus> for Status {
    fn from(status: RuleStatus) -> Self {
        match status {
            RuleStatus::Failed => Self::Failed,
            RuleStatus::Unsupported => Self::Unsupported,
            RuleStatus::Crashed => Self::Crashed,
        }
    }
}

/// A form of `{mid}` from which figures can be counted.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum FigureSource {
    Mlir,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Pattern(pub(crate) Regex);

impl TryFrom<String> for Pattern {
    type Error = regex::Error;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Regex::new(&text).map(Self)
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.0.as_str().to_owned()
    }
}

/// The outcome of a process that did not succeed.
pub(super) fn classify(dialect: Dialect, finished: &Finished) -> Outcome {
    let exit = match finished.end {
        End::Exited(exit) => exit,
        End::TimedOut(limit) => {
            let detail = format!("still running after {} s", limit.as_secs_f64());
            return Outcome::not_passed(Status::Timeout, Category::named("time-limit"), detail);
        }
    };
    let said = finished.said();
    let said = COLOUR.replace_all(&said, "");
    let (message, mut outcome) = internal_error(dialect, exit, &said).unwrap_or_else(|| {
        let (message, is_marked) = pick_message(dialect, &said);
        let outcome = match crash_kind(exit, &said) {
            Some(category) => crashed(category, exit, &said, &message, is_marked),
            None => refused(exit, &message),
        };
        (message, outcome)
    });
    if let Some(rule) = dialect.rules.iter().find(|rule| rule.pattern.0.is_match(&message))
        && let Some(failure) = &mut outcome.failure
    {
        failure.category = Category::named(&rule.category);
        outcome.status = rule.status.map_or(outcome.status, Status::from);
    }
    outcome
}

fn internal_error(dialect: Dialect, exit: ExitStatus, said: &str) -> Option<(String, Outcome)> {
    let found = dialect.internal_error?.0.captures(said)?;
    let message = one_line(found.name("message").unwrap_or(found.get_match()).as_str());
    let signature = signature::placed(found.name("place").map(|it| it.as_str()), &message);
    let outcome = Outcome::not_passed(Status::Crashed, group(&message), described(exit, &message));
    Some((message, outcome.with_signature(signature)))
}

fn refused(exit: ExitStatus, message: &str) -> Outcome {
    if message.is_empty() {
        let detail = described(exit, "");
        return Outcome::not_passed(Status::Failed, Category::named("no-message"), &detail)
            .with_signature(detail);
    }
    Outcome::not_passed(Status::Failed, group(message), message)
        .with_signature(signature::of_message(message))
}

fn crashed(
    category: Category,
    exit: ExitStatus,
    said: &str,
    message: &str,
    is_marked: bool,
) -> Outcome {
    let (detail, signature) = match (crash::last_words(said), crash::top_frames(said)) {
        // Where memory runs out says nothing of why.
        _ if category.as_str() == "out-of-memory" => (message.to_owned(), category.to_string()),
        (Some(words), _) => (words.message, words.signature),
        (None, Some(frames)) if is_marked => (format!("{message}, in {frames}"), frames),
        (None, Some(frames)) => (format!("in {frames}"), frames),
        (None, None) if is_marked => (message.to_owned(), signature::of_message(message)),
        (None, None) => (message.to_owned(), category.as_str().to_ascii_uppercase()),
    };
    Outcome::not_passed(Status::Crashed, category, described(exit, &detail))
        .with_signature(signature)
}

/// The kind of crash, if it was one and not a refusal.
fn crash_kind(exit: ExitStatus, output: &str) -> Option<Category> {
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

/// The one line that says what went wrong, and whether the tool marked it as an error.
fn pick_message(dialect: Dialect, output: &str) -> (String, bool) {
    let own = dialect.message.map(|pattern| &pattern.0);
    let found = own.into_iter().chain([&*PANIC, &*ASSERTION, &*ERROR]).find_map(|pattern| {
        let groups = pattern.captures(output)?;
        groups.iter().skip(1).flatten().next().or(groups.get(0)).map(|group| group.as_str())
    });
    let first_line = || output.lines().find(|line| !line.trim().is_empty());
    let message = one_line(found.or_else(first_line).unwrap_or_default());
    let is_marked = found.is_some() && !message.is_empty();
    (message, is_marked)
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
