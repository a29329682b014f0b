//! What a record is called, in each database form.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::corpus) enum Tag {
    Application,
    Module,
    /// Ties another record to an application.
    Link,
    Other(u32),
}

impl Tag {
    pub(super) fn new(number: u32) -> Self {
        match number {
            0 => Self::Application,
            4 => Self::Module,
            8 => Self::Link,
            other => Self::Other(other),
        }
    }
}

/// Prints as a module's hash, which is what Fossilize's tools take, or else as `<tag>.<hash>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::corpus) struct RecordName {
    pub(in crate::corpus) tag: Tag,
    pub(in crate::corpus) hash: u64,
}

impl RecordName {
    /// 24 hex digits of tag, then 16 of hash.
    pub(in crate::corpus) fn of_digits(digits: &[u8]) -> Option<Self> {
        let (tag, hash) = digits.strip_prefix(&[b'0'; 16])?.split_at_checked(8)?;
        Some(Self { tag: Tag::new(hex(tag)? as u32), hash: parse_hash(hash)? })
    }

    pub(in crate::corpus) fn of_zip_entry(name: &str) -> Option<Self> {
        Self::of_digits(name.as_bytes())
    }

    /// `<2 hex digits>.<16 hex digits>.json`, in a directory database.
    pub(in crate::corpus) fn of_file(name: &str) -> Option<Self> {
        let [high, low, b'.', hash @ ..] = name.strip_suffix(".json")?.as_bytes() else {
            return None;
        };
        Some(Self { tag: Tag::new(hex(&[*high, *low])? as u32), hash: parse_hash(hash)? })
    }
}

impl fmt::Display for RecordName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tag = match self.tag {
            Tag::Module => return write!(f, "{:016x}", self.hash),
            Tag::Application => 0,
            Tag::Link => 8,
            Tag::Other(tag) => tag,
        };
        write!(f, "{tag:02x}.{:016x}", self.hash)
    }
}

pub(super) fn parse_hash(digits: &[u8]) -> Option<u64> {
    hex(digits).filter(|_| digits.len() == 16)
}

fn hex(digits: &[u8]) -> Option<u64> {
    let mut digits = digits.iter().map(|&digit| char::from(digit).to_digit(16));
    digits.try_fold(0, |value: u64, digit| Some(value << 4 | u64::from(digit?)))
}
