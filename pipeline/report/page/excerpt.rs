//! The lines of a tree or of a tool's message that are worth a place beside a picture.

use super::text::{self, Count};

const MAX_LINES: usize = 28;
/// The lines of a long tree that are kept on each side of a mark.
const CONTEXT_LINES: usize = 6;
/// A message's lines are long, and wrap.
const MAX_TEXT_LINES: usize = 14;
const MAX_MARKS: usize = 4;
const MARK: &str = "    <-- ";

pub(super) enum Line {
    Plain(String),
    /// With the class of the mark.
    Marked(&'static str, String),
    /// Says what was left out.
    Gap(String),
}

/// A short tree whole, and of a long one the lines around its marks, or else its start.
pub(super) fn of_tree(listing: &str) -> Vec<Line> {
    let mut lines = fold(listing);
    let marks = (0..lines.len()).filter(|&at| matches!(lines[at], Line::Marked(..)));
    let marks = Vec::from_iter(marks.take(MAX_MARKS));
    if marks.is_empty() || lines.len() <= MAX_LINES {
        return keep(lines, |at| at < MAX_LINES);
    }
    let is_kept = |at| marks.iter().any(|mark: &usize| mark.abs_diff(at) <= CONTEXT_LINES);
    // Deep in a tree, what all these lines are indented by would fill a narrow screen.
    let kept = lines.iter_mut().enumerate().filter(|&(at, _)| is_kept(at));
    let kept =
        Vec::from_iter(kept.map(|(_, Line::Plain(it) | Line::Marked(_, it) | Line::Gap(it))| it));
    let shared = kept.iter().map(|text| indent(text)).min().unwrap_or(0);
    kept.into_iter().for_each(|text| text.replace_range(..shared, ""));
    keep(lines, is_kept)
}

pub(super) fn of_text(text: &str) -> Vec<Line> {
    let lines = text.lines().map(|line| Line::Plain(text::prose(&line.replace('\t', "  "))));
    keep(lines.collect(), |at| at < MAX_TEXT_LINES)
}

/// Folds each run of unmarked instructions into one line, which leaves the tree's shape.
fn fold(listing: &str) -> Vec<Line> {
    let is_plain = |line: &str| line.trim_start().starts_with(['%', 'O']) && !line.contains(MARK);
    let single = |line: &&str| match line.rsplit_once(MARK) {
        Some((_, note)) if note == "use" || note.starts_with("holds") => {
            Line::Marked("use", clipped(line))
        }
        Some(_) => Line::Marked("definition", clipped(line)),
        None => Line::Plain(clipped(line)),
    };
    let lines = Vec::from_iter(listing.lines());
    let runs = lines.chunk_by(|a, b| is_plain(a) && is_plain(b) && indent(a) == indent(b));
    let folded = runs.flat_map(|run| match run {
        [first, _, _, ..] => {
            vec![Line::Gap(format!("{:1$}⋯ {2} instructions", "", indent(first), run.len()))]
        }
        _ => run.iter().map(single).collect(),
    });
    folded.collect()
}

fn clipped(line: &str) -> String {
    let (margin, rest) = line.split_at(indent(line));
    margin.to_owned() + &text::name(rest)
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

fn keep(lines: Vec<Line>, is_kept: impl Fn(usize) -> bool) -> Vec<Line> {
    let (count, mut kept, mut skipped) = (lines.len(), Vec::new(), 0);
    for (at, line) in lines.into_iter().enumerate() {
        if is_kept(at) {
            kept.push(line);
            continue;
        }
        skipped += 1;
        if at + 1 == count || is_kept(at + 1) {
            let gap = Count(std::mem::take(&mut skipped)).of("line");
            kept.push(Line::Gap(format!("⋯ {gap} left out")));
        }
    }
    kept
}
