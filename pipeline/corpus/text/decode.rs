//! Text in whatever encoding an editor or a shell saved it.

use std::borrow::Cow;

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};

pub(in crate::corpus) fn is_text(head: &[u8]) -> bool {
    let is_binary = |c: char| c.is_ascii_control() && !c.is_whitespace() && c != '\x1b';
    let text = decode(head);
    // The strings of assembly hold any character but zero: MSVC starts a mangled name with 1.
    let first_string = text.find("Op").and_then(|op| Some(op + text[op..].find('"')?));
    let (plain, rest) = text.split_at(first_string.unwrap_or(text.len()));
    // Decoding drops trailing zeros, but text ends in one terminator at most.
    let ends_as_text = head.iter().rev().take(4).any(|&byte| byte != 0);
    !plain.contains(is_binary) && !rest.contains('\0') && ends_as_text
}

/// The text with `\n` for every line ending, and without byte-order mark or DOS end-of-file mark.
pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    fn trim(text: &str) -> &str {
        text.trim_start_matches('\u{feff}').trim_end_matches(['\x1a', '\0'])
    }
    let text = without_colours(characters(bytes));
    match text {
        // A tool that converts line endings twice writes `\r\r\n`.
        _ if text.contains('\r') => {
            trim(&text).replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n").into()
        }
        Cow::Borrowed(text) => trim(text).into(),
        Cow::Owned(text) => trim(&text).to_owned().into(),
    }
}

/// Drops the terminal codes that `spirv-dis --color` writes.
fn without_colours(text: Cow<'_, str>) -> Cow<'_, str> {
    if !text.contains('\x1b') {
        return text;
    }
    let mut parts = text.split("\x1b[");
    let first = parts.next();
    let rest = parts.map(|part| {
        let after_numbers = part.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';');
        after_numbers.strip_prefix('m').unwrap_or(part)
    });
    first.into_iter().chain(rest).collect()
}

/// Goes by the byte-order mark, else by the zeros around ASCII, else by what is valid UTF-8.
fn characters(bytes: &[u8]) -> Cow<'_, str> {
    let utf_32 = |unit: fn([u8; 4]) -> u32| {
        let characters = bytes.as_chunks().0.iter().map(|&bytes| char::from_u32(unit(bytes)));
        characters.map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
    };
    match bytes {
        [0xff, 0xfe, 0, 0, ..] => utf_32(u32::from_le_bytes),
        [0, 0, 0xfe, 0xff, ..] => utf_32(u32::from_be_bytes),
        [0xff, 0xfe, ..] | [1..=127, 0, 1..=127, 0, 1..=127, 0, ..] => {
            UTF_16LE.decode_without_bom_handling(bytes).0
        }
        [0xfe, 0xff, ..] | [0, 1..=127, 0, 1..=127, 0, 1..=127, ..] => {
            UTF_16BE.decode_without_bom_handling(bytes).0
        }
        [0xef, 0xbb, 0xbf, ..] => String::from_utf8_lossy(bytes),
        _ => str::from_utf8(bytes)
            .map_or_else(|_| WINDOWS_1252.decode_without_bom_handling(bytes).0, Cow::Borrowed),
    }
}
