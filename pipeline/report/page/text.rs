//! Text and numbers as the page writes them.

use std::fmt;

use crate::plural::plural;
use crate::report::document::shorten;
use crate::report::escape;

const NAME_CHARS: usize = 120;
const PROSE_CHARS: usize = 600;

/// What every value in a template passes through. Besides markup, it defuses control and
/// bidirectional characters.
#[derive(Clone, Copy)]
pub(crate) struct Escaper;

impl askama::filters::Escaper for Escaper {
    fn write_escaped_str<W: fmt::Write>(&self, mut out: W, text: &str) -> fmt::Result {
        out.write_str(&escape::xml(text))
    }
}

/// One line of a dump's text, cut to a length that keeps the page small.
pub(super) fn name(raw: &str) -> String {
    shorten(&escape::terminal(raw), NAME_CHARS)
}

/// Like [`name`], with room for a few sentences.
pub(super) fn prose(raw: &str) -> String {
    shorten(&escape::terminal(raw), PROSE_CHARS)
}

/// Prints as `1,234,567`.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Count(pub(super) u64);

impl Count {
    /// `1 game`, `1,200 games`.
    pub(super) fn of(self, noun: &str) -> String {
        format!("{self} {noun}{}", plural(self.0, "", "s"))
    }

    pub(super) fn any(self) -> bool {
        self.0 > 0
    }
}

impl From<usize> for Count {
    fn from(count: usize) -> Self {
        Self(count as u64)
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            small @ ..1000 => write!(f, "{small}"),
            large => write!(f, "{},{:03}", Self(large / 1000), large % 1000),
        }
    }
}

/// The first rows of a table, and how many more it has.
pub(super) struct Capped<T> {
    pub(super) rows: Vec<T>,
    pub(super) left_out: Count,
}

impl<T> Capped<T> {
    pub(super) fn new(limit: usize, rows: impl ExactSizeIterator<Item = T>) -> Self {
        Self { left_out: rows.len().saturating_sub(limit).into(), rows: rows.take(limit).collect() }
    }
}

/// A number beside a bar that is filled to `percent`.
pub(super) struct Bar {
    pub(super) label: String,
    pub(super) percent: u64,
}

impl Bar {
    pub(super) fn new(value: u64, largest: u64) -> Self {
        Self { label: Count(value).to_string(), percent: (100 * value).div_ceil(largest.max(1)) }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn digits_come_in_threes() {
        let written = [0, 999, 1000, 120_056, 1_234_567].map(|it| super::Count(it).to_string());
        assert_eq!(written, ["0", "999", "1,000", "120,056", "1,234,567"]);
    }
}
