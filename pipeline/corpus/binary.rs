//! Binary modules in either byte order, perhaps padded.

use std::borrow::Cow;

use rspirv::spirv::MAGIC_NUMBER;

use super::origin::Origin;
use super::output::Output;
use super::skip::Reason;
use crate::spirv::HEADER_WORDS;

pub(super) fn has_magic(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC_NUMBER.to_le_bytes()) || bytes.starts_with(&MAGIC_NUMBER.to_be_bytes())
}

/// Reports bytes that start with the magic number. Aligned ones are not copied.
pub(super) fn report_bytes(output: Output<'_>, origin: &Origin, bytes: &[u8]) {
    let (whole, stray) = bytes.split_at(bytes.len() & !3);
    let words = bytemuck::try_cast_slice(whole).map_or_else(
        |_| Cow::Owned(whole.as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word)).collect()),
        Cow::Borrowed,
    );
    if stray.iter().any(|&byte| byte != 0) {
        let detail = format!("ends inside a word: the last {} of 4 bytes left out", stray.len());
        output.skip(origin, Reason::Truncated.because(detail));
    }
    report_words(output, origin, &words);
}

pub(super) fn report_words(output: Output<'_>, origin: &Origin, words: &[u32]) {
    match words.first() {
        Some(&MAGIC_NUMBER) => output.module(origin, without_padding(words)),
        Some(first) if first.swap_bytes() == MAGIC_NUMBER => {
            let swapped: Vec<_> = words.iter().map(|word| word.swap_bytes()).collect();
            output.module(origin, without_padding(&swapped));
        }
        _ => output.skip(origin, Reason::Damaged.because("the code lacks SPIR-V's magic number")),
    }
}

/// Drops zeros where an instruction should start. A zero that ends an instruction is an operand.
fn without_padding(words: &[u32]) -> &[u32] {
    let zeros_from = words.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1);
    if zeros_from == words.len() {
        return words;
    }
    let mut next = HEADER_WORDS;
    while next < zeros_from {
        match words[next] >> 16 {
            0 => return words,
            count => next += count as usize,
        }
    }
    words.get(..next).unwrap_or(words)
}
