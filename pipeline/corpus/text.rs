//! Modules in text, in whatever encoding an editor or a shell saved it.

use std::borrow::Cow;

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::limits::MIB;
use super::origin::Origin;
use super::output::Output;
use super::skip::{Problem, Reason};
use super::stream::Stream;
use super::{hex, payload};
use crate::spirv::asm;

/// A longer text, such as a log, is read only if this much of it shows signs of a module.
pub(super) const ALWAYS_READ: usize = 8 * MIB;

pub(super) fn is_text(head: &[u8]) -> bool {
    let is_binary = |c: char| c.is_ascii_control() && !c.is_whitespace() && c != '\x1b';
    let text = decode(head);
    // Decoding drops trailing zeros, but text ends in one terminator at most.
    !text.contains(is_binary) && head.iter().rev().take(4).any(|&byte| byte != 0)
}

pub(super) fn is_worth_reading(stream: &mut Stream<'_>) -> bool {
    let start = stream.peek(ALWAYS_READ);
    start.len() < ALWAYS_READ || {
        let start = decode(start);
        asm::starts_as_assembly(&start) || payload::is_export(&start) || hex::has_module(&start)
    }
}

pub(super) fn no_module() -> Problem {
    Reason::OtherText.because("neither assembly, hex words nor Fossilize JSON")
}

pub(super) fn report(output: Output<'_>, origin: &Origin, bytes: &[u8]) {
    // A Fossilize payload can end in a binary area, which decoding would spoil.
    if payload::is_payload(bytes) && payload::report_file(output, origin, bytes) {
        return;
    }
    let text = decode(bytes);
    let was_recoded = text.len() != bytes.len();
    if was_recoded
        && payload::is_payload(text.as_bytes())
        && payload::report_file(output, origin, text.as_bytes())
    {
        return;
    }
    let starts_as_assembly = asm::starts_as_assembly(&text);
    if !starts_as_assembly && hex::report(output, origin, &text) {
        return;
    }
    // Assembly under a stray line deserves the error that points at that line.
    if !starts_as_assembly && !text.lines().any(opens_a_module) {
        return output.skip(origin, no_module());
    }
    match asm::assemble(&text) {
        Ok(words) => output.module(origin, &words),
        Err(error) => output.skip(origin, Reason::AssemblyError.because(error.to_string())),
    }
}

fn opens_a_module(line: &str) -> bool {
    matches!(line.split_whitespace().next(), Some("OpCapability" | "OpMemoryModel"))
}

/// The text with `\n` for every line ending, and without byte-order mark or DOS end-of-file mark.
fn decode(bytes: &[u8]) -> Cow<'_, str> {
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
