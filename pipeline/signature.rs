//! Frees a message of its particulars, so that one fault gives one text wherever it shows.

use std::sync::LazyLock;

use regex::{Captures, Regex};

const MAX_MESSAGE_CHARS: usize = 400;

pub(crate) fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// The folders of an absolute path, or of any path to a file with an extension.
static FOLDERS: LazyLock<Regex> = LazyLock::new(|| {
    regex(r#"(^|[\s'"`(\[=])(?:\.{0,2}/(?:[^\s/]+/)*|(?:[^\s/'"`(\[=]+/)+([\w-]+\.\w))"#)
});

/// What is `kept` says which fault it is: an opcode, a source line, or the width in a type's name.
/// A `counted` noun becomes a plural, whatever the count.
static PARTICULARS: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?x)
          (?<kept> (?i:opcode):?\ \d+ | \w\.(?:c|cc|cpp|cxx|h|hpp|inc|rs):\d+
                   | \b(?:[suif]|[su]i|u?int|Int|float|Float|[biu]?vec)\d+\b )
        | (?<sigil> [%^]) [\w.]+
        | \b0x[0-9a-fA-F]+
        | \b\d+\ (?<counted> value|operand|argument|parameter|result|element) s?\b
        | \d+",
    )
});

/// Text that is safe to print and to store.
pub(crate) fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    words.join(" ").chars().take(MAX_MESSAGE_CHARS).collect()
}

pub(crate) fn without_folders(text: &str) -> String {
    FOLDERS.replace_all(&one_line(text), "$1$2").into_owned()
}

/// The message without folders, and with `N` for each id, address and other number.
pub(crate) fn of_message(message: &str) -> String {
    let general = |found: &Captures| match (found.name("kept"), found.name("counted")) {
        (Some(kept), _) => kept.as_str().to_owned(),
        (_, Some(noun)) => format!("N {}s", noun.as_str()),
        _ => format!("{}N", found.name("sigil").map_or("", |sigil| sigil.as_str())),
    };
    PARTICULARS.replace_all(&without_folders(message), general).into_owned()
}

/// The same after the place in the tool's source that raised it, as `file.rs:12`.
pub(crate) fn placed(place: Option<&str>, message: &str) -> String {
    let place = place.map(|place| {
        let file = place.rsplit('/').next().unwrap_or(place);
        file.split(':').take(2).collect::<Vec<_>>().join(":")
    });
    match (place, of_message(message)) {
        (Some(place), message) if message.is_empty() => place,
        (Some(place), message) => format!("{place}: {message}"),
        (None, message) => message,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn particulars_go_and_what_names_the_fault_stays() {
        for (message, signature) in [
            ("block %12 (^bb4) can't reach 0x1f", "block %N (^N) can't reach N"),
            ("'_123' : undeclared identifier", "'_N' : undeclared identifier"),
            ("cannot read /tmp/a-1/b/in.spv, or './x/y'", "cannot read in.spv, or 'y'"),
            ("at src/front/mod.rs:77 in a selection/loop", "at mod.rs:77 in a selection/loop"),
            ("provides 1 value but expects 2 values", "provides N values but expects N values"),
            ("unhandled opcode 251 on i64", "unhandled opcode 251 on i64"),
        ] {
            assert_eq!(of_message(message), signature);
        }
        assert_eq!(placed(Some("/src/a/b.rs:3:9"), "no block 7"), "b.rs:3: no block N");
    }
}
