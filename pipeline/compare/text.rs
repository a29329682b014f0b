//! Reads the text files that people edit and commit.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::UTF_8;

/// Reads UTF-8, or the UTF-16 with a byte-order mark that Windows tools write, with any line ending.
pub(crate) fn read(path: &Path) -> io::Result<String> {
    decode(&fs::read(path)?)
}

/// `None` unless the text starts with a short `prefix`. The rest, which may be huge, is then not
/// read. The file is opened once, as it may be a pipe.
pub(super) fn read_if_it_starts_with(path: &Path, prefix: &str) -> io::Result<Option<String>> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    (&file).take(256).read_to_end(&mut bytes)?;
    if !UTF_8.decode(&bytes).0.trim_start().starts_with(prefix) {
        return Ok(None);
    }
    file.read_to_end(&mut bytes)?;
    decode(&bytes).map(Some)
}

fn decode(bytes: &[u8]) -> io::Result<String> {
    let (text, _, malformed) = UTF_8.decode(bytes);
    // SQLite would take a NUL for the end of a query.
    if let Some(at) = text.find(|c| c == '\0' || (malformed && c == char::REPLACEMENT_CHARACTER)) {
        let message = format!("line {} is not UTF-8 text", line_at(&text, at));
        return Err(io::Error::new(io::ErrorKind::InvalidData, message));
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// The number of the line that holds a byte offset, from 1.
pub(crate) fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}
