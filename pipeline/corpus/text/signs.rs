//! Signs of a module that no search has read, so that none is lost without a row in `skipped`.
//!
//! Every module holds the magic number, and every listing an `OpMemoryModel`. Those survive quoting
//! that the searches do not know.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::corpus::skip::{CARVING_FINDS, Problem, Reason};

const MEMORY_MODEL: &str = "OpMemoryModel";
const BINARY: &str = "SPIR-V's magic number in binary";

/// How the magic number starts in Base64, in either byte order.
const BASE_64: [&str; 2] = ["AwIjB", "ByMCA"];

/// The instruction, or the magic number: in Base64, as a word in hex or decimal, as two halves, as
/// four bytes in either order, as Python prints bytes, and in binary.
static SIGN: LazyLock<Regex> = LazyLock::new(|| {
    let between = r"(?:[^0-9a-z]{0,16}(?:0?x)?0{0,3})";
    let pattern = format!(
        r"(?-u){MEMORY_MODEL}|(?:{})[0-9A-Za-z+/]{{20}}|(?i:
            (?:\b|x)0?723_?0203(?:\b|[ul_]|0001)|\b119734787(?:\b|[ul_])|03022307|\b0203\s+0723\b
            |(?:\b|x)0?3{between}2{between}(?:23|35){between}7\b|(?:\b|x)07{between}23{between}2{between}3\b
            |x03.x02\#.x07|\x03\x02\#\x07)",
        BASE_64.join("|")
    );
    Regex::new(&format!("(?x){pattern}")).expect("the pattern is valid")
});

/// Of one text. More rows would say nothing new, and would each take memory.
const MAX_SIGNS: usize = 1000;

/// A module's numbers follow its magic number: this many digits within so many bytes.
const DIGITS_OF_A_MODULE: (usize, usize) = (24, 400);

pub(super) struct Sign {
    pub(super) line: usize,
    what: &'static str,
    /// Otherwise the text seems only to speak of it, as a manual or a parser's source does.
    pub(super) has_module: bool,
}

impl Sign {
    pub(super) fn problem(&self) -> Problem {
        let Self { line, what, .. } = self;
        if self.has_module && *what == BINARY {
            Reason::UnreadModule.because(format!("{CARVING_FINDS} in binary at line {line}"))
        } else if self.has_module {
            Reason::UnreadModule.because(format!(
                "line {line} has {what}, but the module there is quoted or encoded in a way that \
                 spvsweep does not read"
            ))
        } else {
            Reason::OtherText.because(format!("line {line} has {what}, but no module follows"))
        }
    }
}

/// The signs that belong to none of the modules on the lines `read`. Of those that seem to have no
/// module, only the first is given.
pub(super) fn unread(text: &str, mut read: Vec<RangeInclusive<usize>>) -> Vec<Sign> {
    read.sort_by_key(|lines| *lines.start());
    let mut read = read.into_iter().peekable();
    let mut matches = SIGN.find_iter(text.as_bytes()).peekable();
    let (mut signs, mut has_mention) = (Vec::<Sign>::new(), false);
    let (mut line, mut counted_to, mut is_comment) = (1, 0, text.starts_with(';'));
    // The last line of the modules that start above `line`, and of all that were seen.
    let (mut read_from_above, mut read_to) = (0, 0);
    while let Some(found) = matches.next().filter(|_| signs.len() < MAX_SIGNS) {
        let passed = &text[counted_to..found.start()];
        if let Some((_, start)) = passed.rsplit_once('\n') {
            line += passed.matches('\n').count();
            is_comment = start.trim_start().starts_with(';');
            read_from_above = read_to;
        }
        counted_to = found.start();
        while let Some(lines) = read.next_if(|lines| *lines.start() < line) {
            read_to = read_to.max(*lines.end());
            read_from_above = read_to;
        }
        // A module accounts for one sign on its first line, which it may share with another module.
        if let Some(lines) = read.next_if(|lines| *lines.start() == line && !is_comment) {
            read_to = read_to.max(*lines.end());
            continue;
        }
        // What FileCheck expects is a pattern, and no module.
        let is_pattern = passed.rsplit('\n').next().is_some_and(|lead| lead.contains("CHECK"));
        if is_pattern || line <= read_from_above && !is_comment {
            continue;
        }
        let next = matches.peek().map_or(text.len(), |next| next.start());
        let sign = judge(line, &text[found.start()..next]);
        let is_repeated = match sign.has_module {
            true => signs.last().is_some_and(|last| last.line == line && last.has_module),
            false => std::mem::replace(&mut has_mention, true),
        };
        if !is_repeated {
            signs.push(sign);
        }
    }
    signs
}

/// `text` runs from a sign up to the next.
fn judge(line: usize, text: &str) -> Sign {
    if let Some(rest) = text.strip_prefix(MEMORY_MODEL) {
        let has_operand =
            ["Logical", "Physical"].iter().any(|it| rest.trim_start().starts_with(it));
        let has_module = has_operand && rest.contains("OpType") && rest.contains("OpFunction");
        return Sign { line, what: "an OpMemoryModel", has_module };
    }
    let (digits, within) = DIGITS_OF_A_MODULE;
    let is_data = |byte: &u8| byte.is_ascii_digit() || *byte == 0;
    let has_module = BASE_64.iter().any(|start| text.starts_with(start))
        || text.bytes().take(within).filter(is_data).count() >= digits;
    let what = if text.starts_with('\x03') { BINARY } else { "SPIR-V's magic number" };
    Sign { line, what, has_module }
}
