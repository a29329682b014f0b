//! Modules written out as numbers: bare lists, and arrays in C, Rust or Python.

use super::run::{self, Ending, HexModule, Run};
use crate::corpus::extent::{self, SIGNATURE};
use crate::corpus::skip::Reason;

/// From this many digits on, a token may hold a module anywhere, as a line of `xxd -p` does.
const LONG_DIGITS: usize = 32;

/// Damage with fewer elements behind it than this has cost no function.
const SHORTEST_FUNCTION: usize = 8;

/// The modules of a text whose first line has this number.
pub(super) fn search(text: &str, first_line: usize) -> Vec<HexModule<'_>> {
    let mut tokens = Tokens::new(text, first_line);
    let (mut modules, mut naming, mut is_first) = (Vec::new(), Naming::default(), true);
    while let (before, Some(token)) = (tokens, tokens.next()) {
        match Element::starting(token.text, before, is_first) {
            Some(element) => {
                tokens = before;
                let name = std::mem::take(&mut naming).name;
                let mut run = if element.is_bare() { Run::default() } else { Run::list(name) };
                let ending = read(&mut tokens, element, is_first, &mut run);
                modules.extend(run.modules(&ending));
            }
            None => naming.note(token.text),
        }
        is_first = false;
    }
    modules
}

/// Appends elements up to the first token that is none, which it leaves.
fn read(tokens: &mut Tokens<'_>, element: Element, is_first: bool, run: &mut Run<'_>) -> Ending {
    let stop = loop {
        let mut ahead = *tokens;
        let Some(token) = ahead.next() else { break None };
        run.go_to(token.line);
        if element.append(token.text, &mut run.bytes).is_none() {
            break Some((token, ahead)).filter(|_| !"}]);".contains(token.text));
        }
        *tokens = ahead;
    };
    let Some((Token { text, line, column }, behind)) = stop else {
        let has_syntax = is_first || matches!(element, Element::Word | Element::Byte);
        return if has_syntax { Ending::Closed } else { Ending::at_line(run.last_line()) };
    };
    let (expected, found) =
        (element.description(), String::from_iter(text.escape_debug().take(40)));
    let problem = Reason::HexTextError
        .because(format!("line {line}, column {column}: expected {expected}, found `{found}`"));
    let elements =
        behind.take(SHORTEST_FUNCTION).map_while(|it| element.append(it.text, &mut Vec::new()));
    if elements.count() == SHORTEST_FUNCTION && !element.starts_module(behind, false) {
        Ending::Broken(problem)
    } else {
        Ending::Open(problem)
    }
}

/// Follows the source code around a list, for the variable that the list initialises.
#[derive(Default)]
struct Naming<'a> {
    name: Option<&'a str>,
    identifier: Option<&'a str>,
    in_brackets: bool,
}

impl<'a> Naming<'a> {
    fn note(&mut self, token: &'a str) {
        match token.as_bytes()[0] {
            b'[' | b']' => self.in_brackets = token == "[",
            b'=' | b'{' => self.name = self.identifier,
            b';' | b'`' => self.name = None,
            b'a'..=b'z' | b'A'..=b'Z' | b'_' if !self.in_brackets => self.identifier = Some(token),
            _ => {}
        }
    }
}

/// How a list spells its bytes.
#[derive(Clone, Copy)]
enum Element {
    Word,
    Byte,
    /// `\x03` in a string, which may be several joined.
    Escape,
    /// Pairs of hex digits with no `0x`, as from `xxd -p`.
    Digits,
    /// A word in hex with no `0x` and perhaps no leading zeros, as in vkrunner's scripts.
    BareWord,
}

impl Element {
    /// The kind of the list that starts with `token`, which is the first of `tokens`.
    fn starting(token: &str, tokens: Tokens<'_>, is_first: bool) -> Option<Self> {
        let kinds: &[Self] = match token.as_bytes() {
            b"x03" => &[Self::Escape],
            [b'0'..=b'9', ..] => &[Self::Word, Self::Byte, Self::Digits, Self::BareWord],
            _ => &[],
        };
        let is_long = token.len() >= LONG_DIGITS && run::pairs(token).is_some();
        let kind = kinds.iter().copied().find(|kind| kind.starts_module(tokens, is_first));
        kind.or(is_long.then_some(Self::Digits))
    }

    fn is_bare(self) -> bool {
        matches!(self, Self::Digits | Self::BareWord)
    }

    fn append(self, token: &str, bytes: &mut Vec<u8>) -> Option<()> {
        match self {
            Self::Word => {
                let number = number(token).filter(|n| (-(1 << 31)..1 << 32).contains(n))?;
                bytes.extend((number as u32).to_le_bytes());
            }
            Self::Byte => bytes.push(number(token).filter(|n| (-128..256).contains(n))? as u8),
            Self::Escape if matches!(token, "\"" | "'" | "b" | "+") => {}
            Self::Escape => bytes.extend(run::pairs(token.strip_prefix('x')?)?),
            Self::Digits => bytes.extend(run::pairs(token)?),
            Self::BareWord => bytes.extend(u32::from_str_radix(token, 16).ok()?.to_le_bytes()),
        }
        Some(())
    }

    fn description(self) -> &'static str {
        match self {
            Self::Word => "a 32-bit number",
            Self::Byte => "a byte",
            Self::Escape => "a byte such as `\\x03`",
            Self::Digits => "pairs of hex digits",
            Self::BareWord => "a word in hex",
        }
    }

    /// Whether the tokens, read this way, give the magic number and a version 1.x. Source code
    /// that only mentions the number does not. Bare digits and escapes are common in prose about
    /// SPIR-V, so those need a whole header unless they come first.
    fn starts_module(self, tokens: Tokens<'_>, is_first: bool) -> bool {
        let needs_header = !is_first && !matches!(self, Self::Word | Self::Byte);
        let (mut tokens, mut bytes) = (tokens.take(2 * SIGNATURE), Vec::new());
        while bytes.len() < if needs_header { SIGNATURE } else { 8 } {
            let appended = tokens.next().and_then(|token| self.append(token.text, &mut bytes));
            if appended.is_none() || !matches!(bytes.first(), Some(3 | 7)) {
                return false;
            }
        }
        if bytes[0] == 7 {
            bytes.chunks_exact_mut(4).for_each(<[u8]>::reverse);
        }
        matches!(bytes[..8], [3, 2, 0x23, 7, 0, _, 1, 0])
            && (!needs_header || extent::has_header(&bytes))
    }
}

/// A decimal or `0x` literal, with a suffix of C's or Rust's.
fn number(token: &str) -> Option<i64> {
    let (literal, suffix) = token.split_at(token.find(['u', 'U', 'l', 'L']).unwrap_or(token.len()));
    let is_suffix = matches!(suffix, "u8" | "u32") || suffix.chars().all(|c| "uUlL".contains(c));
    let literal = literal.trim_end_matches('_');
    match literal.strip_prefix("0x").or_else(|| literal.strip_prefix("0X")) {
        _ if !is_suffix => None,
        Some(digits) if digits.contains('_') => {
            i64::from_str_radix(&digits.replace('_', ""), 16).ok()
        }
        Some(digits) => i64::from_str_radix(digits, 16).ok(),
        None => literal.parse().ok(),
    }
}

#[derive(Clone, Copy)]
struct Token<'a> {
    text: &'a str,
    line: usize,
    column: usize,
}

/// Words and single marks, without blanks, commas and comments.
#[derive(Clone, Copy)]
struct Tokens<'a> {
    rest: &'a str,
    line: usize,
    column: usize,
    /// How much of the text is left at its last `*/`. A later `/*` opens no comment.
    last_comment_end: usize,
}

impl<'a> Tokens<'a> {
    fn new(text: &'a str, line: usize) -> Self {
        let last_comment_end = text.len() - text.rfind("*/").unwrap_or(0);
        Self { rest: text, line, column: 1, last_comment_end }
    }

    fn advance(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        for c in taken.chars() {
            (self.line, self.column) =
                if c == '\n' { (self.line + 1, 1) } else { (self.line, self.column + 1) };
        }
        taken
    }

    fn length_while(&self, from: usize, fits: impl Fn(char) -> bool) -> usize {
        self.rest.len() - self.rest[from..].trim_start_matches(fits).len()
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        let is_blank = |c: char| c.is_whitespace() || matches!(c, ',' | '\\' | '\u{feff}');
        loop {
            self.advance(self.length_while(0, is_blank));
            let closer = match self.rest.as_bytes() {
                [b'/', b'/', ..] | [b'#', b' ', ..] => "\n",
                // Neither `shaders/*.spv` nor a `/*` that nothing closes is a comment.
                [b'/', b'*', next, ..]
                    if *next != b'.' && self.rest.len() > self.last_comment_end + 1 =>
                {
                    "*/"
                }
                _ => break,
            };
            self.advance(
                self.rest[2..].find(closer).map_or(self.rest.len(), |at| 2 + at + closer.len()),
            );
        }
        let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let length = match self.rest.chars().next()? {
            first if is_word(first) || first == '-' => self.length_while(1, is_word),
            mark => mark.len_utf8(),
        };
        let (line, column) = (self.line, self.column);
        Some(Token { text: self.advance(length), line, column })
    }
}
