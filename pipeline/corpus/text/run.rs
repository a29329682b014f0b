//! The bytes of one run of hex, and the modules among them.

use std::ops::RangeInclusive;

use rspirv::spirv::MAGIC_NUMBER;

use crate::corpus::extent::{self, SIGNATURE};
use crate::corpus::skip::{Problem, Reason};

pub(super) struct HexModule<'a> {
    /// The variable that its run initialises.
    pub(super) name: Option<&'a str>,
    pub(super) lines: RangeInclusive<usize>,
    /// Whether it needs no member if the text holds nothing else.
    pub(super) may_be_the_file: bool,
    pub(super) bytes: Result<Vec<u8>, Problem>,
}

/// How a run ends.
pub(super) enum Ending {
    /// As its syntax says, so an unfinished module is as its author left it.
    Closed,
    /// Where other text starts, or perhaps at damage: this is the fault of an unfinished module.
    Open(Problem),
    /// At damage, with more of the run behind it.
    Broken(Problem),
}

impl Ending {
    pub(super) fn at_line(line: usize) -> Self {
        Self::Open(
            Reason::Truncated.because(format!("the hex ends at line {line}, inside a module")),
        )
    }
}

#[derive(Default)]
pub(super) struct Run<'a> {
    pub(super) name: Option<&'a str>,
    /// Whether it is a list of numbers, as a compiler writes one into a file of its own.
    pub(super) is_list: bool,
    pub(super) bytes: Vec<u8>,
    /// The offset of the first byte on each line, and that line.
    lines: Vec<(usize, usize)>,
}

impl<'a> Run<'a> {
    pub(super) fn list(name: Option<&'a str>) -> Self {
        Self { name, is_list: true, ..Self::default() }
    }

    /// Says where the next bytes stand.
    pub(super) fn go_to(&mut self, line: usize) {
        if self.lines.last().is_none_or(|&(_, last)| last != line) {
            self.lines.push((self.bytes.len(), line));
        }
    }

    pub(super) fn last_line(&self) -> usize {
        self.line_of(self.bytes.len().saturating_sub(1))
    }

    fn line_of(&self, offset: usize) -> usize {
        let lines = &self.lines[..self.lines.partition_point(|&(start, _)| start <= offset)];
        lines.last().map_or(1, |&(_, line)| line)
    }

    /// Each module, without the bytes around it.
    pub(super) fn modules(mut self, ending: &Ending) -> Vec<HexModule<'a>> {
        let (mut modules, mut next) = (Vec::new(), self.orient());
        let may_be_the_file = self.is_list || self.line_of(0) == 1;
        while let Some(start) = next {
            let rest = &self.bytes[start..];
            let length =
                rest.get(SIGNATURE..).and_then(extent::find_header).map(|at| SIGNATURE + at);
            let stretch = &rest[..length.unwrap_or(rest.len())];
            next = length.map(|length| start + length);
            let ending = if next.is_some() { &Ending::Closed } else { ending };
            let bytes = match (extent::whole_length(stretch), ending) {
                // The damage may be where the next function started.
                (Some(whole), Ending::Broken(problem)) if stretch.len() - whole < 4 => {
                    Err(problem.clone())
                }
                (Some(whole), _) => Ok(stretch[..whole].to_vec()),
                (None, Ending::Closed) if stretch.len() < SIGNATURE => {
                    Err(Reason::Truncated.because("the hex holds no more than a module's header"))
                }
                (None, Ending::Closed) => Ok(stretch.to_vec()),
                (None, Ending::Open(problem) | Ending::Broken(problem)) => Err(problem.clone()),
            };
            modules.push(HexModule {
                name: self.name,
                lines: self.line_of(start)..=self.line_of(start + stretch.len() - 1),
                may_be_the_file,
                bytes,
            });
        }
        modules
    }

    /// Brings the bytes into the order in which they hold a module, and returns its offset. Many
    /// tools print groups of two or four bytes as numbers, with the last byte first.
    fn orient(&mut self) -> Option<usize> {
        [1, 4, 2].into_iter().find_map(|group| {
            let turn = |bytes: &mut [u8]| bytes.chunks_exact_mut(group).for_each(<[u8]>::reverse);
            turn(&mut self.bytes);
            let starts_here = self.bytes.starts_with(&MAGIC_NUMBER.to_le_bytes());
            let start = if starts_here { Some(0) } else { extent::find_header(&self.bytes) };
            if start.is_none() {
                turn(&mut self.bytes);
            }
            start
        })
    }
}

/// The bytes of a token that is nothing but pairs of hex digits.
pub(super) fn pairs(token: &str) -> Option<impl Iterator<Item = u8>> {
    let (pairs, []) = token.as_bytes().as_chunks::<2>() else { return None };
    let value = |digit: u8| char::from(digit).to_digit(16).unwrap_or(0) as u8;
    let bytes = pairs.iter().map(move |&[high, low]| value(high) << 4 | value(low));
    token.bytes().all(|digit| digit.is_ascii_hexdigit()).then_some(bytes)
}
