//! The records of a stream archive, found again after damage.

use std::io::BufRead;

use memchr::memmem;

use crate::corpus::limits;
use crate::corpus::payload::{Packing, RecordName};
use crate::corpus::skip::{Problem, Reason};
use crate::corpus::stream::{CHUNK, Stream};

const FILE_HEADER: usize = 16;
const HEADER: usize = 56;
const NAME: usize = 40;

/// Fossilize's tags are small, so its names start like this, and other writers' do not.
const NAME_START: &[u8] = &[b'0'; 22];

const STORED: u32 = 1;
const DEFLATED: u32 = 2;

/// No deflate stream expands further.
const DEFLATE_RATIO: usize = 1032;

/// A record whose checksum and sizes are sound.
pub(super) struct Record<'a> {
    pub(super) name: RecordName,
    pub(super) packing: Packing,
    pub(super) stored: &'a [u8],
}

pub(super) struct Damage {
    pub(super) name: Option<RecordName>,
    pub(super) problem: Problem,
}

#[derive(Clone, Copy)]
struct Header {
    /// `None` for a name that is not Fossilize's.
    name: Option<RecordName>,
    stored_size: usize,
    encoding: u32,
    checksum: u32,
    decoded_size: usize,
}

impl Header {
    fn parse(bytes: &[u8]) -> Option<Self> {
        let (name, fields) = bytes.get(..HEADER)?.split_at(NAME);
        let field = |index: usize| u32::from_le_bytes(fields.as_chunks().0[index]);
        name.iter().all(u8::is_ascii_hexdigit).then(|| Self {
            name: RecordName::of_digits(name),
            stored_size: field(0) as usize,
            encoding: field(1),
            checksum: field(2),
            decoded_size: field(3) as usize,
        })
    }

    /// Empty, a timestamp or a driver's identifier, as in side files.
    fn is_bookkeeping(self) -> bool {
        self.decoded_size <= 32 && self.stored_size <= 64
    }

    fn check(self, stored: &[u8]) -> Result<Packing, Problem> {
        let size = self.decoded_size;
        let damaged = |detail: String| Err(Reason::Damaged.because(detail));
        match self.encoding {
            _ if self.checksum != 0 && self.checksum != crc32fast::hash(stored) => {
                damaged("the record's checksum does not match".into())
            }
            STORED if size == stored.len() => Ok(Packing::Stored),
            DEFLATED if size > limits::PIECE => Err(limits::piece_too_large("the decoded record")),
            DEFLATED if size / DEFLATE_RATIO <= stored.len() => Ok(Packing::Deflated { size }),
            STORED | DEFLATED => damaged(format!("{} bytes cannot decode to {size}", stored.len())),
            other => damaged(format!("the record has the unknown encoding {other}")),
        }
    }
}

/// Refuses other versions and, from their first records, the files that share the magic number
/// but hold no SPIR-V. Some of those are tens of gigabytes long.
pub(super) fn check_contents(stream: &mut Stream<'_>) -> Result<(), Problem> {
    const SAMPLE: usize = 16;
    let start = stream.peek(FILE_HEADER + (SAMPLE + 1) * (HEADER + 64));
    let Some((&[.., version], mut rest)) = start.split_first_chunk::<FILE_HEADER>() else {
        return Err(Reason::Truncated.because("cut off inside the file header"));
    };
    if !matches!(version, 5 | 6) {
        let detail = format!("Fossilize format {version}; only 5 and 6 are read");
        return Err(Reason::FossilizeVersion.because(detail));
    }
    if rest.is_empty() {
        return Err(stream
            .failure()
            .unwrap_or(Reason::Empty.because("a Fossilize file without records")));
    }
    if Header::parse(rest).is_some() && !rest.starts_with(NAME_START) {
        // One damaged name must not disown a whole capture.
        return match find_header(stream.peek(CHUNK)) {
            Some(_) => Ok(()),
            None => {
                Err(Reason::ForeignCache.because("a Mesa shader cache or a Proton media cache"))
            }
        };
    }
    let headers = std::iter::from_fn(|| {
        let header = Header::parse(rest)?;
        rest = rest.get(HEADER..)?.get(header.stored_size..).unwrap_or_default();
        Some(header)
    });
    let sample: Vec<_> = headers.take(SAMPLE).collect();
    let sample_is_whole = sample.len() == SAMPLE || rest.len() < HEADER;
    if !sample.is_empty() && sample_is_whole && sample.iter().all(|header| header.is_bookkeeping())
    {
        return Err(Reason::FossilizeSideFile.because("a list of hashes, such as a whitelist"));
    }
    Ok(())
}

/// The offset of the first whole header that is certainly Fossilize's.
fn find_header(bytes: &[u8]) -> Option<usize> {
    let finder = memmem::Finder::new(NAME_START);
    let mut from = 0;
    loop {
        // Matches can overlap: a header may follow other zeros.
        let offset = from + finder.find(&bytes[from..])?;
        let header = Header::parse(&bytes[offset..]);
        if header.is_some_and(|header| matches!(header.encoding, STORED | DEFLATED)) {
            return Some(offset);
        }
        from = offset + 1;
    }
}

pub(super) struct Records<'a, 'source> {
    stream: &'a mut Stream<'source>,
    /// 1 in a text database, which has a newline on each side of a payload.
    margin: usize,
    /// The length of the record last lent out, which is still in the stream.
    lent: usize,
}

impl<'a, 'source> Records<'a, 'source> {
    pub(super) fn new(stream: &'a mut Stream<'source>) -> Self {
        stream.skip(FILE_HEADER as u64);
        let start = stream.peek(HEADER + 2);
        let is_text = start.get(HEADER..) == Some(b"\n{");
        Self { stream, margin: is_text.into(), lent: 0 }
    }

    pub(super) fn next(&mut self) -> Option<Result<Record<'_>, Damage>> {
        let (header, length) = loop {
            self.stream.consume(std::mem::take(&mut self.lent));
            match self.frame()? {
                Ok((header, length)) if header.is_bookkeeping() => self.lent = length,
                Ok(frame) => break frame,
                Err(damage) => return Some(Err(damage)),
            }
        };
        self.lent = length;
        let offset = self.stream.position();
        let stored = &self.stream.peek(length)[HEADER + self.margin..][..header.stored_size];
        Some(match (header.name, header.check(stored)) {
            (Some(name), Ok(packing)) => Ok(Record { name, packing, stored }),
            (Some(name), Err(problem)) => Err(Damage { name: Some(name), problem }),
            (None, _) => {
                let detail = format!("the record at offset {offset} has a damaged name");
                Err(Damage { name: None, problem: Reason::Damaged.because(detail) })
            }
        })
    }

    /// The next record's header and whole length, or what lies before the next header.
    fn frame(&mut self) -> Option<Result<(Header, usize), Damage>> {
        let start = self.stream.peek(HEADER);
        if start.is_empty() {
            return None;
        }
        let Some(header) = Header::parse(start) else { return self.resynchronise(None).map(Err) };
        if header.stored_size > limits::PIECE {
            return self.resynchronise(Some(header)).map(Err);
        }
        let length = HEADER + header.stored_size + 2 * self.margin;
        let bytes = self.stream.peek(length + HEADER);
        // No checksum covers the size, but a wrong one shows in what seems to come next.
        let is_sound = bytes.len() == length
            || bytes.len() > length
                && (Header::parse(&bytes[length..]).is_some()
                    || find_header(&bytes[HEADER..]).is_none());
        if is_sound {
            Some(Ok((header, length)))
        } else {
            self.resynchronise(Some(header)).map(Err)
        }
    }

    /// Drops bytes up to the next header. `None` if the stream failed, which explains the damage.
    fn resynchronise(&mut self, header: Option<Header>) -> Option<Damage> {
        let offset = self.stream.position();
        let is_cut_header =
            matches!(self.stream.peek(HEADER), cut @ [b'0', ..] if cut.len() < HEADER);
        self.stream.consume(1);
        let more = self.stream.skip_to(HEADER, find_header);
        if !more && self.stream.failure().is_some() {
            return None;
        }
        let dropped = self.stream.position() - offset;
        let (reason, what) = match header {
            Some(header)
                if header.stored_size > limits::PIECE && dropped > limits::PIECE as u64 =>
            {
                return Some(Damage {
                    name: header.name,
                    problem: limits::piece_too_large("the record"),
                });
            }
            Some(_) if more => (Reason::Damaged, "a record with a wrong size"),
            None if !is_cut_header => (Reason::Damaged, "not a record"),
            _ => (Reason::Truncated, "the last record is cut off"),
        };
        let problem = reason.because(format!("{what}: {dropped} bytes dropped at offset {offset}"));
        Some(Damage { name: header.and_then(|header| header.name), problem })
    }
}
