//! Tables of typed cells, in each of the four output formats.

use std::io::{self, Write};

use serde_json::Value;
use unicode_width::UnicodeWidthStr;

use super::escape;
use crate::plural::plural;

/// Column widths come from this many rows, so that a longer table streams in bounded memory.
const MEASURED_ROWS: usize = 2000;
/// A wider cell pushes its own row out of line, and leaves the others alone.
const MAX_PADDED_WIDTH: usize = 100;

pub(crate) const UNMEASURED: &str = "not measured";

/// How a table is printed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    #[default]
    Table,
    Json,
    Csv,
    Markdown,
}

impl Format {
    pub(crate) fn is_for_people(self) -> bool {
        matches!(self, Self::Table | Self::Markdown)
    }
}

/// One value. Text is kept raw, and escaped when it is written.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Cell {
    Null,
    /// A figure that was not measured. People are told so, and programs get NULL.
    Unmeasured,
    Integer(i64),
    Real(f64),
    Text(String),
}

impl Cell {
    pub(crate) fn text(value: impl ToString) -> Self {
        Self::Text(value.to_string())
    }

    pub(crate) fn figure(value: Option<impl Into<Self>>) -> Self {
        value.map_or(Self::Unmeasured, Into::into)
    }

    pub(crate) fn is_number(&self) -> bool {
        matches!(self, Self::Integer(_) | Self::Real(_))
    }

    /// The cell as text, with `escape` applied to anything but a number.
    pub(crate) fn render(&self, escape: impl Fn(&str) -> String) -> String {
        match self {
            Self::Null => String::new(),
            Self::Unmeasured => UNMEASURED.to_owned(),
            Self::Integer(number) => number.to_string(),
            Self::Real(number) => format!("{number:?}"),
            Self::Text(text) => escape(text),
        }
    }
}

impl From<Cell> for Value {
    fn from(cell: Cell) -> Self {
        match cell {
            Cell::Null | Cell::Unmeasured => Self::Null,
            Cell::Integer(number) => number.into(),
            Cell::Real(number) => number.into(),
            Cell::Text(text) => text.into(),
        }
    }
}

macro_rules! cell_from_integer {
    ($($integer:ty),*) => {$(
        impl From<$integer> for Cell {
            fn from(number: $integer) -> Self {
                i64::try_from(number).map_or(Self::Real(number as f64), Self::Integer)
            }
        }
    )*};
}
cell_from_integer!(i32, i64, u32, u64, usize);

impl From<f64> for Cell {
    fn from(number: f64) -> Self {
        Self::Real(number)
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::text(text)
    }
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

/// A table that is small enough to hold. [`TableWriter`] streams the others.
#[derive(Clone, Debug, Default)]
pub(crate) struct Table {
    pub(crate) columns: Vec<String>,
    pub(crate) rows: Vec<Vec<Cell>>,
}

impl Table {
    pub(crate) fn new(columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { columns: columns.into_iter().map(Into::into).collect(), rows: Vec::new() }
    }

    pub(crate) fn push(&mut self, row: impl IntoIterator<Item = Cell>) {
        self.rows.push(row.into_iter().collect());
    }

    pub(crate) fn write(&self, out: &mut dyn Write, format: Format) -> io::Result<()> {
        let mut writer = TableWriter::new(out, format, self.columns.clone());
        self.rows.iter().try_for_each(|row| writer.push(row.clone()))?;
        writer.finish()
    }

    /// Only these columns, in this order.
    pub(crate) fn select(self, names: &[&str]) -> Self {
        let places = Vec::from_iter(
            names.iter().filter_map(|name| self.columns.iter().position(|it| it == name)),
        );
        let rows = self.rows.iter().map(|row| places.iter().map(|&at| row[at].clone()).collect());
        Self {
            rows: rows.collect(),
            columns: places.iter().map(|&at| self.columns[at].clone()).collect(),
        }
    }

    /// Takes out the columns that hold no measurement at all, and returns a sentence that names them.
    pub(crate) fn drop_unmeasured(&mut self) -> Option<String> {
        let mut dropped = Vec::new();
        for at in (0..self.columns.len()).rev() {
            if !self.rows.is_empty() && self.rows.iter().all(|row| row[at] == Cell::Unmeasured) {
                self.rows.iter_mut().for_each(|row| drop(row.remove(at)));
                dropped.insert(0, self.columns.remove(at));
            }
        }
        let (noun, verb) = plural(dropped.len() as u64, ("figure", "was"), ("figures", "were"));
        let names = dropped.join("`, `");
        (!dropped.is_empty()).then(|| format!("The {noun} `{names}` {verb} not measured."))
    }

    pub(super) fn into_objects(self) -> impl Iterator<Item = Value> {
        self.rows.into_iter().map(move |row| self.columns.iter().cloned().zip(row).collect())
    }

    /// For people, these columns move up behind the one that they belong with. Programs find each
    /// column where it has always been.
    pub(crate) fn moved_for_people(self, moved: &[&str], behind: &str, format: Format) -> Self {
        if !format.is_for_people() {
            return self;
        }
        let (columns, mut names) = (self.columns.clone(), Vec::new());
        for name in columns.iter().map(String::as_str).filter(|name| !moved.contains(name)) {
            names.push(name);
            names.extend(moved.iter().filter(|_| name == behind));
        }
        self.select(&names)
    }

    pub(crate) fn print(&self, format: Format) -> io::Result<()> {
        super::output::print(|out| self.write(out, format))
    }
}

#[derive(Clone, Copy)]
struct Column {
    width: usize,
    numeric: bool,
}

/// Writes rows as they come. As JSON, a table is an array with an object for each row.
pub(crate) struct TableWriter<'a> {
    out: &'a mut dyn Write,
    format: Format,
    names: Vec<String>,
    /// The first rows, which wait until `layout` is measured.
    held: Vec<Vec<Cell>>,
    layout: Option<Vec<Column>>,
    written: usize,
}

impl<'a> TableWriter<'a> {
    pub(crate) fn new(out: &'a mut dyn Write, format: Format, mut names: Vec<String>) -> Self {
        if format == Format::Json {
            make_distinct(&mut names);
        }
        Self { out, format, names, held: Vec::new(), layout: None, written: 0 }
    }

    pub(crate) fn push(&mut self, row: Vec<Cell>) -> io::Result<()> {
        debug_assert_eq!(row.len(), self.names.len());
        if self.layout.is_some() {
            return self.write_row(row);
        }
        self.held.push(row);
        if self.held.len() == MEASURED_ROWS { self.start() } else { Ok(()) }
    }

    pub(crate) fn finish(mut self) -> io::Result<()> {
        if self.layout.is_none() {
            self.start()?;
        }
        match self.format {
            Format::Json if self.written == 0 => writeln!(self.out, "[]"),
            Format::Json => writeln!(self.out, "\n]"),
            _ => Ok(()),
        }
    }

    fn start(&mut self) -> io::Result<()> {
        let layout: Vec<Column> = (0..self.names.len()).map(|at| self.measure(at)).collect();
        let rule: String =
            layout.iter().map(|column| if column.numeric { "---:|" } else { "---|" }).collect();
        self.layout = Some(layout);
        if self.format != Format::Json {
            self.write_row(self.names.iter().map(Cell::text).collect())?;
        }
        if self.format == Format::Markdown {
            writeln!(self.out, "|{rule}")?;
        }
        std::mem::take(&mut self.held).into_iter().try_for_each(|row| self.write_row(row))
    }

    fn measure(&self, at: usize) -> Column {
        let cells = || self.held.iter().map(|row| &row[at]);
        let widths = cells().map(|cell| for_terminal(cell).width());
        let widest = widths.filter(|&width| width <= MAX_PADDED_WIDTH).max().unwrap_or(0);
        Column {
            width: widest.max(escape::terminal(&self.names[at]).width()),
            numeric: cells().any(Cell::is_number),
        }
    }

    fn write_row(&mut self, row: Vec<Cell>) -> io::Result<()> {
        self.written += 1;
        match self.format {
            Format::Table => {
                let line = aligned(&row, self.layout.as_deref().unwrap_or_default());
                writeln!(self.out, "{}", line.trim_end())
            }
            Format::Json => {
                let object = self.names.iter().cloned().zip(row).collect();
                let opening = if self.written == 1 { '[' } else { ',' };
                write!(self.out, "{opening}\n  {}", escape::json(&object))
            }
            Format::Csv => {
                let fields: Vec<String> = row.iter().map(csv_cell).collect();
                // Readers skip a blank line, which would lose a row of one empty field.
                let line = if fields == [""] { "\"\"".to_owned() } else { fields.join(",") };
                writeln!(self.out, "{line}")
            }
            Format::Markdown => {
                let cells: Vec<_> = row.iter().map(|cell| cell.render(escape::markdown)).collect();
                writeln!(self.out, "| {} |", cells.join(" | "))
            }
        }
    }
}

fn for_terminal(cell: &Cell) -> String {
    cell.render(|text| escape::terminal(text).into_owned())
}

fn aligned(row: &[Cell], layout: &[Column]) -> String {
    let mut line = String::new();
    for (cell, column) in row.iter().zip(layout) {
        let text = for_terminal(cell);
        let padding = " ".repeat(column.width.saturating_sub(text.width()));
        let (left, right) = if column.numeric { (padding, text) } else { (text, padding) };
        line.extend([left.as_str(), right.as_str(), "  "]);
    }
    line
}

fn csv_cell(cell: &Cell) -> String {
    if *cell == Cell::Unmeasured { String::new() } else { cell.render(csv_field) }
}

fn csv_field(text: &str) -> String {
    let field = escape::spreadsheet(text);
    // Spreadsheets also split at semicolons and tabs, depending on their settings.
    if field.contains([',', '"', '\n', ';', '\t']) {
        return format!("\"{}\"", field.replace('"', "\"\""));
    }
    field.into_owned()
}

/// A join can give two columns one name, and a JSON object would keep only one of them.
fn make_distinct(names: &mut [String]) {
    for at in 1..names.len() {
        while names[..at].contains(&names[at]) {
            names[at] = format!("{}:{}", names[at], at + 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(table: &Table, format: Format) -> String {
        let mut bytes = Vec::new();
        table.write(&mut bytes, format).unwrap();
        String::from_utf8(bytes).unwrap()
    }

    fn sample() -> Table {
        let mut table = Table::new(["game", "n"]);
        table.push(["=a,\"b|".into(), (-120).into()]);
        table.push(["原神".into(), Cell::Null]);
        table
    }

    #[test]
    fn each_format_escapes_text_and_leaves_numbers_alone() {
        let table = sample();
        assert_eq!(written(&table, Format::Table), "game       n\n=a,\"b|  -120\n原神\n");
        assert_eq!(written(&table, Format::Csv), "game,n\n\"'=a,\"\"b|\",-120\n原神,\n");
        assert_eq!(
            written(&table, Format::Markdown),
            "| game | n |\n|---|---:|\n| =a,\"b\\| | -120 |\n| 原神 |  |\n"
        );
        assert_eq!(
            written(&table, Format::Json),
            "[\n  {\"game\":\"=a,\\\"b|\",\"n\":-120},\n  {\"game\":\"原神\",\"n\":null}\n]\n"
        );
    }

    #[test]
    fn json_keeps_every_row_and_every_column() {
        let mut table = Table::new(["a", "a"]);
        assert_eq!(written(&table, Format::Json), "[]\n");
        (0..=MEASURED_ROWS).for_each(|row| table.push([row.into(), 7.into()]));
        let rows: Vec<Value> = serde_json::from_str(&written(&table, Format::Json)).unwrap();
        assert_eq!(rows.len(), MEASURED_ROWS + 1);
        assert_eq!(rows[MEASURED_ROWS], serde_json::json!({"a": MEASURED_ROWS, "a:2": 7}));
    }
}
