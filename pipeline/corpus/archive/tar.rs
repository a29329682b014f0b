//! Lists a tar archive.

use std::cell::Cell;
use std::io::{self, Read, Seek, SeekFrom};

use tar::{Archive, Entry, EntryType};

use super::entries::{Entries, ReadEntry};
use crate::corpus::limits::MIB;
use crate::corpus::origin::Origin;
use crate::corpus::reader::Reader;
use crate::corpus::skip::{Problem, Reason};
use crate::corpus::stream::{Source, Stream};

/// The tar crate reads long names and extended headers whole, whatever size they claim.
const HEADER_BYTES: u64 = MIB as u64;

/// Goes by the header's checksum, since the oldest form has no signature.
pub(in crate::corpus) fn is_tar(head: &[u8]) -> bool {
    const CHECKSUM: std::ops::Range<usize> = 148..156;
    let Some(block) = head.get(..512) else { return false };
    let sum = |bytes: &[u8]| bytes.iter().copied().map(u32::from).sum::<u32>();
    let actual = sum(block) - sum(&block[CHECKSUM]) + sum(&[b' '; 8]);
    tar::Header::from_byte_slice(block).cksum().is_ok_and(|stored| stored == actual)
}

pub(in crate::corpus) fn read(
    reader: &mut Reader<'_, '_>,
    origin: &Origin,
    stream: &mut Stream<'_>,
    read_entry: ReadEntry,
) -> Result<(), Problem> {
    Entries::read(reader, origin, read_entry, |entries| {
        loop {
            let start = stream.position();
            let damage = list(entries, stream).err();
            // What follows the end marker or a damaged header can hold more entries. Reading on
            // also makes a decompressor verify its checksum.
            let more = skip_to_header(stream, start);
            match (stream.failure().or(damage), more) {
                (problem, false) => return problem.map_or(Ok(()), Err),
                (Some(problem), true) => entries.reader.skip(origin, problem),
                (None, true) => {}
            }
            if !entries.admit() {
                return Ok(());
            }
        }
    })
}

fn skip_to_header(stream: &mut Stream<'_>, start: u64) -> bool {
    let next = stream.position().max(start + 1).next_multiple_of(512);
    stream.skip(next - stream.position());
    while !is_tar(stream.peek(512)) {
        if !stream.skip(512) {
            return false;
        }
    }
    true
}

fn list(entries: &mut Entries<'_, '_, '_>, stream: &mut Stream<'_>) -> Result<(), Problem> {
    let (is_unpacked, start) = (stream.is_unpacked(), stream.position());
    let allowance = Cell::new(HEADER_BYTES);
    let mut archive = Archive::new(Forward { stream, start, allowance: &allowance });
    for entry in archive.entries_with_seek()? {
        let mut entry = entry.map_err(header_problem)?;
        if is_unpacked {
            entries.reader.budget.foresee(entry.size());
        }
        if !entries.admit() {
            break;
        }
        allowance.set(u64::MAX);
        add(entries, &mut entry);
        allowance.set(HEADER_BYTES);
    }
    Ok(())
}

/// The crate's messages quote the damaged bytes.
fn header_problem(error: io::Error) -> Problem {
    match Problem::from(error) {
        Problem { reason: Reason::Damaged, .. } => Reason::Damaged.because("a damaged tar header"),
        other => other,
    }
}

fn add(entries: &mut Entries<'_, '_, '_>, entry: &mut Entry<'_, Forward<'_, '_>>) {
    let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
    let size = entry.size();
    match entry.header().entry_type() {
        EntryType::Directory | EntryType::XGlobalHeader => {}
        EntryType::Regular if path.ends_with('/') => {}
        EntryType::Regular | EntryType::Continuous => {
            entries.add(&path, size, Source::Stored(entry))
        }
        EntryType::GNUSparse => entries.add(&path, size, Source::Unpacked(entry)),
        _ => {
            let detail = match entry.link_name_bytes() {
                Some(target) => format!("a link to {}", String::from_utf8_lossy(&target)),
                None => "not a regular file".to_owned(),
            };
            entries.skip(&path, Reason::SpecialFile.because(detail));
        }
    }
}

/// A stream as the tar crate needs it: it can seek, if only forwards, and it fails at its end,
/// where the crate would take a cut entry for a short one.
struct Forward<'a, 'source> {
    stream: &'a mut Stream<'source>,
    start: u64,
    allowance: &'a Cell<u64>,
}

impl Forward<'_, '_> {
    fn cut_off(&self) -> io::Error {
        let detail = format!("the tar archive breaks off after {} bytes", self.stream.position());
        io::Error::other(self.stream.failure().unwrap_or(Reason::Truncated.because(detail)))
    }
}

impl Read for Forward<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.stream.read(buffer)?;
        if count == 0 && !buffer.is_empty() {
            return Err(self.cut_off());
        }
        let left = self.allowance.get().checked_sub(count as u64).ok_or_else(|| {
            io::Error::other(Reason::TooLarge.because("a tar header is over the limit of 1 MiB"))
        })?;
        self.allowance.set(left);
        Ok(count)
    }
}

impl Seek for Forward<'_, '_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let SeekFrom::Current(distance @ 0..) = to else {
            return Err(io::ErrorKind::Unsupported.into());
        };
        match self.stream.skip(distance.unsigned_abs()) {
            true => Ok(self.stream.position() - self.start),
            false => Err(self.cut_off()),
        }
    }
}
