//! Modules written out as numbers: bare lists, and arrays in C, Rust or Python.

use rayon::prelude::*;

use super::binary;
use super::origin::{Names, Origin};
use super::output::Output;
use super::skip::Reason;
use crate::spirv::asm;

pub(super) fn has_module(text: &str) -> bool {
    Lists::new(text).next().is_some()
}

/// Reports each list that starts as a module does. False if there is none.
pub(super) fn report(output: Output<'_>, origin: &Origin, text: &str) -> bool {
    let lists: Vec<_> = Lists::new(text).take_while(|_| !output.sink.stopped()).collect();
    let deliver = |origin: &Origin, list: &List<'_>| match &list.bytes {
        Ok(bytes) => binary::report_bytes(output, origin, bytes),
        Err(error) => output.skip(origin, Reason::HexTextError.because(error.to_string())),
    };
    if let [only] = &lists[..] {
        deliver(origin, only);
    } else {
        let mut names = Names::default();
        let origins =
            lists.iter().map(|list| origin.member(&names.unique(list.name.unwrap_or("array"))));
        let members: Vec<_> =
            origins.zip(&lists).filter(|(origin, _)| output.wants(origin)).collect();
        members.par_iter().for_each(|(origin, list)| deliver(origin, list));
    }
    !lists.is_empty()
}

struct List<'a> {
    /// The variable that it initialises.
    name: Option<&'a str>,
    bytes: Result<Vec<u8>, asm::Error>,
}

/// How a list spells its bytes.
#[derive(Clone, Copy)]
enum Element {
    Word,
    Byte,
    /// Pairs of hex digits with no `0x`, as from `xxd -p`.
    Digits,
}

impl Element {
    fn append(self, token: &str, bytes: &mut Vec<u8>) -> Option<()> {
        match self {
            Self::Word => {
                let number = number(token).filter(|n| (-(1 << 31)..1 << 32).contains(n))?;
                bytes.extend((number as u32).to_le_bytes());
            }
            Self::Byte => bytes.push(number(token).filter(|n| (-128..256).contains(n))? as u8),
            Self::Digits => {
                let (pairs, []) = token.as_bytes().as_chunks::<2>() else { return None };
                for pair in pairs {
                    let [high, low] = pair.map(|digit| char::from(digit).to_digit(16));
                    bytes.push((high? << 4 | low?) as u8);
                }
            }
        }
        Some(())
    }

    fn description(self) -> &'static str {
        match self {
            Self::Word => "a 32-bit number",
            Self::Byte => "a byte",
            Self::Digits => "pairs of hex digits",
        }
    }

    /// Whether the tokens, read this way, give the magic number and a version 1.x. Source code
    /// that only mentions the number does not.
    fn starts_module(self, mut tokens: Tokens<'_>, bytes: &mut Vec<u8>) -> bool {
        bytes.clear();
        while bytes.len() < 8 {
            let appended = tokens.next().and_then(|token| self.append(token, bytes));
            if appended.is_none() || !matches!(bytes.first(), Some(3 | 7)) {
                return false;
            }
        }
        matches!(bytes[..8], [3, 2, 0x23, 7, 0, _, 1, 0] | [7, 0x23, 2, 3, 0, 1, _, 0])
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

/// Words and single marks, without blanks, commas and comments.
#[derive(Clone, Copy)]
struct Tokens<'a>(&'a str);

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let is_blank = |c: char| c.is_whitespace() || matches!(c, ',' | '\\' | '\u{feff}');
        loop {
            self.0 = self.0.trim_start_matches(is_blank);
            let closer = match self.0.as_bytes() {
                [b'/', b'/', ..] | [b'#', b' ', ..] => "\n",
                [b'/', b'*', ..] => "*/",
                _ => break,
            };
            self.0 = self.0[2..].split_once(closer).map_or("", |(_, rest)| rest);
        }
        let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let length = match self.0.chars().next()? {
            first if is_word(first) || first == '-' => {
                self.0[1..].find(|c| !is_word(c)).map_or(self.0.len(), |end| end + 1)
            }
            mark => mark.len_utf8(),
        };
        let token;
        (token, self.0) = self.0.split_at(length);
        Some(token)
    }
}

struct Lists<'a> {
    text: &'a str,
    tokens: Tokens<'a>,
    /// The offset, line and column of the last error, so that many errors take linear time.
    counted: (usize, usize, usize),
}

impl<'a> Lists<'a> {
    fn new(text: &'a str) -> Self {
        Self { text, tokens: Tokens(text), counted: (0, 1, 1) }
    }

    fn elements(&mut self, element: Element) -> Result<Vec<u8>, asm::Error> {
        let mut bytes = Vec::new();
        while let Some(token) = self.tokens.next().filter(|&token| !"}]);".contains(token)) {
            if element.append(token, &mut bytes).is_none() {
                let shown: String = token.escape_debug().take(40).collect();
                let offset = self.text.len() - self.tokens.0.len() - token.len();
                let message = format!("expected {}, found `{shown}`", element.description());
                return Err(self.error(offset, message));
            }
        }
        Ok(bytes)
    }

    fn error(&mut self, offset: usize, message: String) -> asm::Error {
        let (from, line, column) = self.counted;
        let mut error = asm::Error::at(&self.text[from..], offset - from, message);
        if error.line == 1 {
            error.column += column - 1;
        }
        error.line += line - 1;
        self.counted = (offset, error.line, error.column);
        error
    }
}

impl<'a> Iterator for Lists<'a> {
    type Item = List<'a>;

    fn next(&mut self) -> Option<List<'a>> {
        let (mut name, mut identifier, mut in_brackets) = (None, None, false);
        let mut scratch = Vec::new();
        loop {
            let before = self.tokens;
            let token = self.tokens.next()?;
            match token.as_bytes()[0] {
                b'0'..=b'9' => {
                    // Bare digits occur in too much other text, unless they come first.
                    let first = (before.0.len() == self.text.len()).then_some(Element::Digits);
                    let mut elements = [Element::Word, Element::Byte].into_iter().chain(first);
                    if let Some(element) = elements.find(|e| e.starts_module(before, &mut scratch))
                    {
                        self.tokens = before;
                        return Some(List { name, bytes: self.elements(element) });
                    }
                }
                b'[' | b']' => in_brackets = token == "[",
                b'=' | b'{' => name = identifier,
                b'a'..=b'z' | b'A'..=b'Z' | b'_' if !in_brackets => identifier = Some(token),
                _ => {}
            }
        }
    }
}
