//! Reads what a dying tool printed: a failed assertion, a panic, or a stack.

use std::sync::LazyLock;

use regex::Regex;

use crate::signature::{self, regex};

/// Enough to tell callers of one shared helper apart.
const TOP_FRAMES: usize = 3;

/// Each form in which a program says why it gives up. `text` is fixed in its source, and `message`
/// may hold ids.
static LAST_WORDS: LazyLock<[Regex; 6]> = LazyLock::new(|| {
    [
        r"thread '.*panicked at (?<place>.*?):?\n(?<message>.*)",
        r"(?:(?<place>[^\s:]+:\d+):.*?)?(?<text>Assertion .* failed|Assertion failed.*)",
        r"(?:(?<message>.*)\n)?UNREACHABLE executed(?: at (?<place>\S+:\d+))?",
        r"LLVM ERROR: (?<message>.+)",
        r"terminate called after throwing an instance of (?<message>.+(?:\n +what\(\):.*)?)",
        r"(?<place>\S+\.\w+:\d+)\S* (?<message>(?:runtime error|Check failed|Fatal error):.*)",
    ]
    .map(regex)
});

/// A frame with a name, as LLVM prints it without a symbolizer, and as sanitizers, debuggers and
/// LLVM with a symbolizer do.
static FRAME: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?m)^ *(?:\d+ +\S+ +0x[0-9a-f]+|#\d+ +0x[0-9a-f]+(?: in)?) +((?:\(anonymous namespace\))?[^(\s/][^(\n]*?) *(?:\(|\+ \d+$| /|$)",
    )
});

/// LLVM's passes have no symbols in a shared library, so its name for the innermost stands first.
static PASS: LazyLock<Regex> = LazyLock::new(|| regex(r"(?m)^\d+\.\tRunning pass '(.+?)' on "));

/// Frames that print the stack or deliver the signal, and are the same for every crash.
static MACHINERY: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"PrintStackTrace|SignalHandler|^(?:__\w+|_*(?:raise|gsignal|abort|pthread_kill|backtrace)\w*)$|^__sanitizer::",
    )
});

/// The tool's own account of why it stopped.
pub(super) struct LastWords {
    pub(super) message: String,
    pub(super) signature: String,
}

pub(super) fn last_words(output: &str) -> Option<LastWords> {
    let found = LAST_WORDS.iter().find_map(|form| form.captures(output))?;
    let group = |name| found.name(name).map(|group| group.as_str());
    let message = signature::one_line(group("text").or(group("message")).unwrap_or_default());
    let signature = match group("text") {
        Some(text) => {
            let place = group("place").map(|place| signature::placed(Some(place), "") + ": ");
            place.unwrap_or_default() + &signature::without_folders(text)
        }
        None => signature::placed(group("place"), &message),
    };
    (!signature.is_empty()).then_some(LastWords { message, signature })
}

/// The innermost functions of the first stack that it printed, as `callee < caller`.
pub(super) fn top_frames(output: &str) -> Option<String> {
    let frames = PASS.captures_iter(output).last().into_iter().chain(FRAME.captures_iter(output));
    let names = frames.map(|frame| signature::one_line(&frame[1]));
    let names: Vec<String> = names.filter(|it| !MACHINERY.is_match(it)).take(TOP_FRAMES).collect();
    (!names.is_empty()).then(|| signature::one_line(&names.join(" < ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_of_last_words_keeps_its_place_and_loses_its_particulars() {
        for (output, signature) in [
            (
                "tool: /b/lib/Loop.cpp:41: void f(int): Assertion `n < 4' failed.",
                "Loop.cpp:41: Assertion `n < 4' failed",
            ),
            ("thread 'main' (7) panicked at src/a.rs:1:2:\nno block 9\n", "a.rs:1: no block N"),
            ("bad edge %3\nUNREACHABLE executed at /b/X.cpp:5!", "X.cpp:5: bad edge %N"),
            ("LLVM ERROR: cannot select %7", "cannot select %N"),
            (
                "terminate called after throwing an instance of 'E'\n  what():  at 12",
                "'E' what(): at N",
            ),
        ] {
            assert_eq!(last_words(output).unwrap().signature, signature);
        }
        assert!(last_words("Segmentation fault").is_none());
    }

    #[test]
    fn a_stack_gives_the_same_frames_however_it_is_printed() {
        for stack in [
            "0  libLLVM.so 0x7f01 llvm::sys::PrintStackTrace(llvm::raw_ostream&, int) + 54\n\
             1  libLLVM.so 0x7f02\n2  libc.so.6 0x7f03 abort + 211\n\
             3  tool 0x5501 a::get() const + 6\n4  tool 0x5502 a::walk(int) + 469\n\
             5  tool 0x5503 main + 12\n6  tool 0x5504 _start + 33",
            " #0 0x7f01 llvm::sys::RunSignalHandlers() (/lib/libLLVM.so+0x12)\n\
             #1 0x7f02 (/lib/libc.so.6+0x3c050)\n #2 0x5501 a::get() const /src/a.cpp:3:1\n\
             #3 0x5502 a::walk(int) (/bin/tool+0x77)\n#4 0x5503 main (/bin/tool+0x9)",
            "    #0 0x5501 in a::get() const /src/a.cpp:3\n    #1 0x5502 in a::walk(int) a.cpp:9\n\
             #2 0x5503 in main /src/main.cpp:2",
        ] {
            assert_eq!(top_frames(stack).unwrap(), "a::get < a::walk < main");
        }
    }

    #[test]
    fn llvms_innermost_pass_stands_ahead_of_the_frames() {
        let output = "1.\tRunning pass 'Manager' on module 'a'.\n\
            2.\tRunning pass 'structurize SPIRV' on function '@main'\n\
            4  libLLVM.so 0x7f04\n5  libLLVM.so 0x7f05 llvm::run(llvm::Function&) + 646\n";
        assert_eq!(top_frames(output).unwrap(), "structurize SPIRV < llvm::run");
    }
}
