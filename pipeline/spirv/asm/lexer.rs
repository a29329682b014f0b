//! Splits assembly text into tokens.

use super::Error;

/// A word, an `=`, or a string with its quotes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub(super) text: &'a str,
    pub(super) offset: usize,
}

impl Token<'_> {
    pub(super) fn is_id(self) -> bool {
        self.text.starts_with('%')
    }

    pub(super) fn is_opcode(self) -> bool {
        matches!(self.text.as_bytes(), [b'O', b'p', b'A'..=b'Z', ..])
    }

    /// The contents of a string, in which a backslash stands for the character after it.
    pub(super) fn string(self) -> Option<String> {
        let mut chars = self.text.strip_prefix('"')?.strip_suffix('"')?.chars();
        let unescaped =
            || chars.next().and_then(|c| if c == '\\' { chars.next() } else { Some(c) });
        Some(std::iter::from_fn(unescaped).collect())
    }

    /// The token as a message quotes it.
    pub(super) fn shown(self) -> String {
        let mut chars = self.text.chars();
        let start = chars.by_ref().take(60).map(|c| if c.is_control() { '\u{fffd}' } else { c });
        let start: String = start.collect();
        format!("`{start}{}`", if chars.next().is_some() { "..." } else { "" })
    }
}

/// Cheap to copy, which is how callers look ahead.
#[derive(Clone, Copy)]
pub(super) struct Lexer<'a> {
    text: &'a str,
    offset: usize,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, offset: 0 }
    }

    pub(super) fn next(&mut self) -> Result<Option<Token<'a>>, Error> {
        let rest = skip_blanks_and_comments(&self.text[self.offset..]);
        let offset = self.text.len() - rest.len();
        let length = match rest.as_bytes().first() {
            None => return Ok(None),
            Some(b'=') => 1,
            Some(b'"') => string_length(rest).ok_or_else(|| {
                Error::at(self.text, offset, "this string has no closing quote".into())
            })?,
            Some(_) => {
                rest.find(|c| is_blank(c) || matches!(c, ';' | '=' | '"')).unwrap_or(rest.len())
            }
        };
        self.offset = offset + length;
        Ok(Some(Token { text: &rest[..length], offset }))
    }

    /// Takes everything up to and including the next `end`.
    pub(super) fn through(&mut self, from: Token<'a>, end: char) -> Option<&'a str> {
        let rest = &self.text[from.offset..];
        let length = rest.find(end)? + 1;
        self.offset = from.offset + length;
        Some(&rest[..length])
    }
}

/// Text copied from a web page or joined from several files has invisible characters in it.
pub(crate) fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}')
}

fn skip_blanks_and_comments(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(is_blank);
        if !text.starts_with(';') {
            return text;
        }
        text = text.split_once('\n').map_or("", |(_, rest)| rest);
    }
}

/// Of the string that the text starts with, its quotes included.
pub(crate) fn string_length(text: &str) -> Option<usize> {
    let mut bytes = text.bytes().enumerate().skip(1);
    loop {
        match bytes.next()? {
            (index, b'"') => return Some(index + 1),
            (_, b'\\') => drop(bytes.next()),
            _ => {}
        }
    }
}
