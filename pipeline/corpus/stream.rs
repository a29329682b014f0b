//! Bytes read once, front to back, with as much lookahead as a format needs.

use std::fs::File;
use std::io::{self, BufRead, Read, Seek, SeekFrom};
use std::os::unix::fs::FileExt;

use super::limits::{self, Budget, MIB};
use super::skip::{Problem, Reason};

/// The least that is read at a time.
pub(super) const CHUNK: usize = 64 << 10;

/// A position of its own in an open file.
#[derive(Clone, Copy)]
pub(super) struct FileCursor<'a> {
    file: &'a File,
    size: u64,
    offset: u64,
}

impl<'a> FileCursor<'a> {
    pub(super) fn new(file: &'a File, size: u64) -> Self {
        Self { file, size, offset: 0 }
    }
}

impl Read for FileCursor<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read_at(buffer, self.offset)?;
        self.offset += count as u64;
        Ok(count)
    }
}

impl Seek for FileCursor<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let offset = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(distance) => self.size.checked_add_signed(distance),
            SeekFrom::Current(distance) => self.offset.checked_add_signed(distance),
        };
        let offset = offset.filter(|&offset| i64::try_from(offset).is_ok());
        self.offset = offset.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.offset)
    }
}

pub(super) enum Source<'a> {
    File(FileCursor<'a>),
    /// Bytes that lie in their container as they are.
    Stored(&'a mut dyn Read),
    /// Bytes that count against the budget.
    Unpacked(&'a mut dyn Read),
}

impl Source<'_> {
    /// The same source for a shorter time, which `&mut dyn` does not allow unasked.
    pub(super) fn shorten<'a>(self) -> Source<'a>
    where
        Self: 'a,
    {
        match self {
            Self::File(cursor) => Source::File(cursor),
            Self::Stored(reader) => Source::Stored(reader),
            Self::Unpacked(reader) => Source::Unpacked(reader),
        }
    }
}

/// A failing source looks as if it ended there, so that all before the damage is still used.
/// [`Stream::failure`] tells the two apart.
pub(super) struct Stream<'a> {
    source: Source<'a>,
    budget: &'a Budget<'a>,
    buffer: Vec<u8>,
    /// The first byte of `buffer` not yet consumed.
    start: usize,
    position: u64,
    end: Option<Result<(), Problem>>,
}

impl<'a> Stream<'a> {
    pub(super) fn new(source: Source<'a>, budget: &'a Budget<'a>) -> Self {
        Self { source, budget, buffer: Vec::new(), start: 0, position: 0, end: None }
    }

    /// Saves regrowing the buffer for a source that claims this size.
    pub(super) fn expecting(mut self, size: u64) -> Self {
        self.buffer.reserve(size.min(MIB as u64) as usize + 1);
        self
    }

    /// A new cursor at the start, if this is a file on disk.
    pub(super) fn file(&self) -> Option<FileCursor<'a>> {
        match self.source {
            Source::File(cursor) => Some(FileCursor { offset: 0, ..cursor }),
            _ => None,
        }
    }

    pub(super) fn is_unpacked(&self) -> bool {
        matches!(self.source, Source::Unpacked(_))
    }

    /// How many bytes have been consumed.
    pub(super) fn position(&self) -> u64 {
        self.position
    }

    pub(super) fn failure(&self) -> Option<Problem> {
        self.end.clone()?.err()
    }

    /// The next `count` bytes, or fewer at the end. Memory grows with what really arrives.
    pub(super) fn peek(&mut self, count: usize) -> &[u8] {
        while self.buffered() < count && self.end.is_none() {
            self.fill((count - self.buffered()).clamp(CHUNK, MIB));
        }
        &self.buffer[self.start..][..count.min(self.buffered())]
    }

    /// Passes over `count` bytes. False if there were fewer.
    pub(super) fn skip(&mut self, mut count: u64) -> bool {
        loop {
            let step = count.min(self.buffered() as u64);
            self.consume(step as usize);
            count -= step;
            if let Source::File(cursor) = &mut self.source {
                let step = count.min(cursor.size.saturating_sub(cursor.offset));
                cursor.offset += step;
                self.position += step;
                count -= step;
            }
            if count == 0 || self.peek(1).is_empty() {
                return count == 0;
            }
        }
    }

    /// Consumes bytes up to the first match, or to the end. `find` gives the offset of a match of
    /// `length` bytes that lies wholly in its argument.
    pub(super) fn skip_to(&mut self, length: usize, find: impl Fn(&[u8]) -> Option<usize>) -> bool {
        self.skip_to_before(u64::MAX, length, find)
    }

    /// The same, but it gives up once the position has reached `end`.
    pub(super) fn skip_to_before(
        &mut self,
        end: u64,
        length: usize,
        find: impl Fn(&[u8]) -> Option<usize>,
    ) -> bool {
        while self.position < end {
            let window = self.peek(CHUNK);
            let (found, size) = (find(window), window.len());
            match found {
                Some(offset) => self.consume(offset),
                None if size < CHUNK => self.consume(size),
                None => {
                    self.consume(size - (length - 1));
                    continue;
                }
            }
            return found.is_some();
        }
        false
    }

    /// All the rest, if it is sound and within the limit. `what` names it for the message.
    pub(super) fn take_rest(&mut self, what: &str) -> Result<Vec<u8>, Problem> {
        let on_disk = self.file().map_or(0, |file| file.size);
        if on_disk > limits::PIECE as u64 || self.peek(limits::PIECE + 1).len() > limits::PIECE {
            return Err(limits::piece_too_large(what));
        }
        if let Some(failure) = self.failure() {
            return Err(failure);
        }
        self.position += self.buffered() as u64;
        self.buffer.drain(..std::mem::take(&mut self.start));
        Ok(std::mem::take(&mut self.buffer))
    }

    fn buffered(&self) -> usize {
        self.buffer.len() - self.start
    }

    fn fill(&mut self, count: usize) {
        if self.budget.halted() {
            self.end = Some(Err(Reason::Truncated.because("the reading was stopped")));
            return;
        }
        // Moving no more than was consumed keeps long lookaheads linear.
        if self.start >= self.buffered() {
            self.buffer.drain(..std::mem::take(&mut self.start));
        }
        let before = self.buffer.len();
        let reader: &mut dyn Read = match &mut self.source {
            Source::File(cursor) => cursor,
            Source::Stored(reader) | Source::Unpacked(reader) => reader,
        };
        let result = reader.take(count as u64).read_to_end(&mut self.buffer);
        if self.is_unpacked() {
            self.budget.charge((self.buffer.len() - before) as u64);
        }
        match result {
            Ok(read) if read == count => {}
            Ok(_) => self.end = Some(Ok(())),
            Err(error) => self.end = Some(Err(error.into())),
        }
    }
}

impl Read for Stream<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}

impl BufRead for Stream<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.peek(1).is_empty()
            && let Some(failure) = self.failure()
        {
            return Err(io::Error::other(failure));
        }
        Ok(&self.buffer[self.start..])
    }

    fn consume(&mut self, count: usize) {
        self.start += count;
        self.position += count as u64;
    }
}
