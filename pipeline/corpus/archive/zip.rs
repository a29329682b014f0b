//! Lists a zip archive.

use std::io::{BufReader, Cursor, Read, Seek};

use zip::ZipReadOptions;
use zip::read::{ArchiveOffset, Config, ZipFile, ZipFileEntry, read_zipfile_from_stream};
use zip::result::ZipError;
use zip::unstable::read::ZipIterable;

use super::entries::{Entries, ReadEntry};
use crate::corpus::limits;
use crate::corpus::origin::Origin;
use crate::corpus::reader::Reader;
use crate::corpus::skip::{Problem, Reason};
use crate::corpus::stream::{Source, Stream};

pub(in crate::corpus) fn read(
    reader: &mut Reader<'_, '_>,
    origin: &Origin,
    stream: &mut Stream<'_>,
    read_entry: ReadEntry,
) -> Result<(), Problem> {
    Entries::read(reader, origin, read_entry, |entries| {
        let listed = match stream.file() {
            Some(file) => by_directory(entries, || BufReader::new(file)),
            None => match stream.peek(limits::PIECE + 1) {
                bytes if bytes.len() <= limits::PIECE => {
                    by_directory(entries, || Cursor::new(bytes))
                }
                // The directory is at the end, out of reach.
                _ => return by_local_headers(entries, stream),
            },
        };
        match listed {
            Some(listed) => listed.and(stream.failure().map_or(Ok(()), Err)),
            None => {
                // A cut download has lost its directory, but most entries are still there.
                let salvaged = by_local_headers(entries, stream);
                let cause = salvaged.err().map(|cause| format!(" ({cause})")).unwrap_or_default();
                let detail = format!("the zip directory is missing; read from the front{cause}");
                Err(stream.failure().unwrap_or(Reason::Truncated.because(detail)))
            }
        }
    })
}

/// Goes through the central directory without holding it in memory. `None` if there is none.
fn by_directory<R: Read + Seek>(
    entries: &mut Entries<'_, '_, '_>,
    open: impl Fn() -> R,
) -> Option<Result<(), Problem>> {
    // A guessed offset would take the directory of a zip stored in a cut one for the cut one's.
    let config = Config { archive_offset: ArchiveOffset::Known(0) };
    let mut archive = ZipIterable::try_new(open(), config).ok()?;
    let mut contents = open();
    for entry in archive.files().ok()? {
        let entry = match entry {
            Ok(entry) if entries.admit() => entry,
            Ok(_) => break,
            Err(error) => return Some(Err(problem(error))),
        };
        let path = path(&entry);
        match entry.with_reader(&mut contents, ZipReadOptions::new()) {
            Ok(mut file) => add(entries, &mut file),
            Err(error) => entries.skip(&path, problem(error)),
        }
    }
    Some(Ok(()))
}

fn by_local_headers(
    entries: &mut Entries<'_, '_, '_>,
    stream: &mut Stream<'_>,
) -> Result<(), Problem> {
    while entries.admit()
        && let Some(mut file) = read_zipfile_from_stream(stream).map_err(problem)?
    {
        add(entries, &mut file);
    }
    Ok(())
}

fn add<R: Read>(entries: &mut Entries<'_, '_, '_>, file: &mut ZipFile<'_, R>) {
    let path = path(&file.entry());
    if file.is_symlink() {
        entries.skip(&path, Reason::SpecialFile.because("a link"));
    } else if !zip::SUPPORTED_COMPRESSION_METHODS.contains(&file.compression()) {
        let detail = format!("compressed by the zip method {}", file.compression());
        entries.skip(&path, Reason::UnsupportedContainer.because(detail));
    } else if !path.ends_with('/') {
        entries.add(&path, file.size(), Source::Unpacked(file));
    }
}

/// Some Windows tools write backslashes.
fn path(entry: &ZipFileEntry<'_>) -> String {
    entry.name().unwrap_or_else(|_| String::from_utf8_lossy(entry.name_raw())).replace('\\', "/")
}

fn problem(error: ZipError) -> Problem {
    match error {
        ZipError::Io(error) => error.into(),
        ZipError::UnsupportedArchive(_)
        | ZipError::InvalidPassword
        | ZipError::CompressionMethodNotSupported(_) => {
            Reason::UnsupportedContainer.because(error.to_string())
        }
        _ => Reason::Damaged.because(error.to_string()),
    }
}
