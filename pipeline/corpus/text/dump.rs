//! Dumps with an offset ahead of each row, as `xxd`, `hexdump`, `od` and debuggers print them.
//!
//! The next row's offset says how long a row is, since the characters beside it may look like hex.

use std::ops::Range;

use super::run::{self, Ending, HexModule, Run};
use crate::corpus::limits::MIB;

/// How many bytes the `*` rows of one text may stand for, besides as many as the text has.
const REPEATED_BYTES: usize = MIB;

/// How many lines may pass before two successive rows show the radix of the offsets.
const LOOKAHEAD: usize = 6;

/// A dump that holds a module.
pub(super) struct Dump {
    /// Its whole lines in the text.
    pub(super) span: Range<usize>,
    pub(super) next_line: usize,
    pub(super) modules: Vec<HexModule<'static>>,
}

pub(super) fn search(text: &str) -> Vec<Dump> {
    let (mut dumps, mut start, mut line) = (Vec::new(), 0, 1);
    let mut repeats_left = REPEATED_BYTES + text.len();
    while start < text.len() {
        let rest = &text[start..];
        let run = radix(rest).map(|radix| read(rest, line, radix, &mut repeats_left));
        let lines = run.as_ref().map_or(1, |&(_, lines)| lines.max(1));
        let span =
            start..start + rest.split_inclusive('\n').take(lines).map(str::len).sum::<usize>();
        (start, line) = (span.end, line + lines);
        if let Some((run, _)) = run {
            let ending = Ending::at_line(run.last_line());
            let modules = run.modules(&ending);
            dumps.extend((!modules.is_empty()).then_some(Dump { span, next_line: line, modules }));
        }
    }
    dumps
}

#[derive(Clone, Copy)]
struct Row<'a> {
    offset: usize,
    groups: &'a str,
}

impl<'a> Row<'a> {
    fn parse(line: &'a str, radix: u32) -> Option<Self> {
        let line = line.trim_start();
        let (offset, groups) = line.split_once([':', ' ', '\t']).unwrap_or((line, ""));
        let digits = Some(offset.trim_start_matches("0x")).filter(|digits| digits.len() >= 4)?;
        Some(Self { offset: usize::from_str_radix(digits, radix).ok()?, groups })
    }

    /// Its bytes, and perhaps a few more.
    fn bytes(self) -> impl Iterator<Item = u8> + use<'a> {
        let groups = self.groups.split_whitespace().map(|group| group.trim_start_matches("0x"));
        let width = groups.clone().next().map_or(0, str::len);
        groups.map_while(move |group| run::pairs(group).filter(|_| group.len() <= width)).flatten()
    }
}

/// The radix of the offsets, if the text starts with a dump. `od` counts in octal.
fn radix(text: &str) -> Option<u32> {
    let lines = || text.lines().take(LOOKAHEAD);
    Row::parse(lines().next()?, 16)?;
    let (first, second) =
        lines().zip(lines().skip(1)).find(|&(a, b)| !is_star(a) && !is_star(b))?;
    [16, 10, 8].into_iter().find(|&radix| {
        Row::parse(first, radix).zip(Row::parse(second, radix)).is_some_and(|(first, second)| {
            let (step, length) =
                (second.offset.saturating_sub(first.offset), first.bytes().count());
            step >= 4 && (length.div_ceil(2)..=length).contains(&step)
        })
    })
}

/// Such a line stands for repeats of the row above it.
fn is_star(line: &str) -> bool {
    line.trim() == "*"
}

/// The bytes of the rows that the text starts with, and how many lines they take.
fn read(
    text: &str,
    first_line: usize,
    radix: u32,
    repeats_left: &mut usize,
) -> (Run<'static>, usize) {
    let (mut run, mut lines, mut row_length) = (Run::default(), 0, None);
    // The offset of the row above, and where it starts in the run.
    let mut above: Option<(usize, usize)> = None;
    for (index, line) in text.lines().enumerate() {
        if is_star(line) && index == lines {
            continue;
        }
        let Some(row) = Row::parse(line, radix) else { break };
        if let Some((offset, start)) = above {
            let (step, held) = (row.offset.saturating_sub(offset), run.bytes.len() - start);
            let (is_repeated, is_total) = (index > lines, row.groups.trim().is_empty());
            let length = if is_repeated { row_length.unwrap_or(held) } else { step };
            let fits = match is_repeated {
                true => length <= step && step <= *repeats_left,
                false => is_total || *row_length.get_or_insert(step) == step,
            };
            if !fits || !(1..=held).contains(&length) {
                break;
            }
            run.bytes.truncate(start + length);
            *repeats_left -= step - length;
            (start..start + step - length).for_each(|from| run.bytes.push(run.bytes[from]));
        }
        above = Some((row.offset, run.bytes.len()));
        run.go_to(first_line + index);
        run.bytes.extend(row.bytes());
        lines = index + 1;
    }
    (run, lines)
}
