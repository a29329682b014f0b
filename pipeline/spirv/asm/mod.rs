//! Assembly text to words, in the syntax of `spirv-as` and `spirv-dis`.
//!
//! Only syntax is checked: a branch to a label that nothing defines still assembles, so that the
//! reader can say what is wrong with it.

mod encode;
mod ids;
mod lexer;
mod names;
mod number;
mod supplement;
#[cfg(test)]
mod tests;
mod version;

use lexer::{Lexer, Token};
pub(crate) use lexer::{is_blank, string_length};

/// What is wrong with a text, and where. Lines and columns count from 1, in characters.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {message}")]
pub(crate) struct Error {
    pub(crate) line: usize,
    pub(crate) column: usize,
    pub(crate) message: String,
}

impl Error {
    /// An error at a byte offset of `text`.
    fn at(text: &str, offset: usize, message: String) -> Self {
        let before = &text[..offset];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let line = before.matches('\n').count() + 1;
        Self { line, column: before[line_start..].chars().count() + 1, message }
    }
}

/// Assembles a module whose lines end in `\n` or `\r\n`.
///
/// Numeric ids keep their numbers. Named ids take the unused numbers from 1 up, in the order of
/// their first words in the module.
pub(crate) fn assemble(text: &str) -> Result<Vec<u32>, Error> {
    assemble_under("", text)
}

/// The same for a listing under a line of other text, which may name its version as Amber's do.
pub(crate) fn assemble_under(heading: &str, text: &str) -> Result<Vec<u32>, Error> {
    encode::module(text, version::declared(heading, text))
}

pub(crate) fn is_opcode(name: &str) -> bool {
    names::opcode(name).is_some()
}

/// Whether the text opens as assembly does, whatever errors follow.
pub(crate) fn starts_as_assembly(text: &str) -> bool {
    let mut lexer = Lexer::new(text);
    let mut next = || lexer.next().ok().flatten();
    match next() {
        Some(first) if first.is_id() => {
            next().is_some_and(|second| second.text == "=") && next().is_some_and(Token::is_opcode)
        }
        Some(Token { text: name, .. }) if is_opcode(name) => true,
        Some(_) => text.trim_start().starts_with("; SPIR-V"),
        None => false,
    }
}
