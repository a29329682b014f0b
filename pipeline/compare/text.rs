//! Reads the text files that people edit and commit.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::UTF_8;

/// Reads UTF-8, or the UTF-16 with a byte-order mark that Windows tools write, with any line ending.
pub(crate) fn read(path: &Path) -> io::Result<String> {
    let bytes = fs::read(path)?;
    let (text, _, malformed) = UTF_8.decode(&bytes);
    // SQLite would take a NUL for the end of a query.
    if let Some(at) = text.find(|c| c == '\0' || (malformed && c == char::REPLACEMENT_CHARACTER)) {
        let message = format!("line {} is not UTF-8 text", line_at(&text, at));
        return Err(io::Error::new(io::ErrorKind::InvalidData, message));
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// Whether the text starts with a short `prefix`. The rest, which may be huge, is not read.
pub(super) fn starts_with(path: &Path, prefix: &str) -> io::Result<bool> {
    let mut start = Vec::new();
    File::open(path)?.take(256).read_to_end(&mut start)?;
    Ok(UTF_8.decode(&start).0.trim_start().starts_with(prefix))
}

/// The number of the line that holds a byte offset, from 1.
pub(super) fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}
