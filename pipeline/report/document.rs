//! Headings, sentences and tables, written once for the terminal and for Markdown.

use std::io::{self, Write};

use super::escape;
use super::table::{Cell, Format, Table};
use crate::plural::counted;

/// A comment on a pull request holds 65,536 characters, and few people read a tenth of that.
const MARKDOWN_ROWS: usize = 10;
const TERMINAL_ROWS: usize = 25;
const MAX_CHARS: usize = 200;

enum Block {
    Title(String),
    Heading(String),
    Sentence(String),
    Command(String),
    Table(Table),
}

/// A short account, whose tables are cut to their first rows. Its text is raw until it is written.
#[derive(Default)]
pub(crate) struct Document(Vec<Block>);

impl Document {
    pub(super) fn title(&mut self, text: impl Into<String>) {
        self.0.push(Block::Title(text.into()));
    }

    /// `text` must start with words of our own.
    pub(super) fn sentence(&mut self, text: impl Into<String>) {
        self.0.push(Block::Sentence(text.into()));
    }

    pub(super) fn command(&mut self, line: impl Into<String>) {
        self.0.push(Block::Command(line.into()));
    }

    pub(super) fn table(&mut self, mut table: Table) {
        let unmeasured = table.drop_unmeasured();
        self.0.push(Block::Table(table));
        self.0.extend(unmeasured.map(Block::Sentence));
    }

    /// A table under a heading, or nothing if it has no rows.
    pub(super) fn section(&mut self, heading: &str, table: Table) {
        if !table.rows.is_empty() {
            self.0.extend([Block::Heading(heading.to_owned()), Block::Table(table)]);
        }
    }

    pub(crate) fn write(self, out: &mut dyn Write, format: Format) -> io::Result<()> {
        let markdown = format == Format::Markdown;
        let mut gap = "";
        for block in self.0 {
            write!(out, "{gap}")?;
            gap = if !markdown && matches!(block, Block::Heading(_)) { "" } else { "\n" };
            match block {
                Block::Table(table) => write_first_rows(table, out, format)?,
                // In Markdown, the indentation makes it code, which nothing in it can end.
                Block::Command(line) => writeln!(out, "    {}", escape::terminal(&line))?,
                Block::Title(text) if markdown => writeln!(out, "### {}", escape::markdown(&text))?,
                Block::Heading(text) if markdown => {
                    writeln!(out, "#### {}", escape::markdown(&text))?
                }
                Block::Sentence(text) if markdown => writeln!(out, "{}", escape::markdown(&text))?,
                Block::Heading(text) => writeln!(out, "{}:", escape::terminal(&text))?,
                Block::Title(text) | Block::Sentence(text) => {
                    writeln!(out, "{}", escape::terminal(&text))?;
                }
            }
        }
        Ok(())
    }
}

fn write_first_rows(mut table: Table, out: &mut dyn Write, format: Format) -> io::Result<()> {
    let (limit, gap) =
        if format == Format::Markdown { (MARKDOWN_ROWS, "\n") } else { (TERMINAL_ROWS, "") };
    let left_out = table.rows.len().saturating_sub(limit);
    table.rows.truncate(limit);
    for cell in table.rows.iter_mut().flatten() {
        if let Cell::Text(text) = cell {
            *text = shorten(text, MAX_CHARS);
        }
    }
    table.write(out, format)?;
    if left_out > 0 {
        writeln!(
            out,
            "{gap}({} left out; --format json has all)",
            counted(left_out as u64, "row")
        )?;
    }
    Ok(())
}

/// Drops the middle of a long text, since a path's end says as much as its start.
pub(super) fn shorten(text: &str, max_chars: usize) -> String {
    let length = text.chars().count();
    if length <= max_chars {
        return text.to_owned();
    }
    let kept = (max_chars - 1) / 2;
    text.chars().take(kept).chain(['…']).chain(text.chars().skip(length - kept)).collect()
}
