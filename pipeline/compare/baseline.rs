//! A run as sorted text, for a team to commit.
//!
//! Fields are separated by tabs. A header is followed by a line for each function of each copy, so
//! that a changed line in a diff says where it belongs. The last line counts those lines: a file
//! that lost some would otherwise let their regressions through as new functions.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use super::record::Provenance;
use super::text;
use crate::corpus::Digest;
use crate::figure::{Figure, Figures};
use crate::outcome::Status;
use crate::replay::StoredRun;
use crate::skeleton::{Kinds, Motifs};
use crate::store::{self, Location, ModuleId, Order, Row, SweptModule};
use crate::subject::Origin;

const MAGIC: &str = "spvsweep-baseline";
/// Format 1 has fewer figures, no skeletons, and a header that ends with `whole_modules`.
const VERSION: u32 = 2;
/// The figures follow these, and then the skeleton.
const COLUMNS: &str =
    "path\tmember\tgame\tmodule\tfunction\tfunction_name\tstatus\tcategory\tblocks";
const SKELETON: &str = "skeleton";
/// A key of the header. It also stands in place of the skeleton of a function that was not tried
/// for lack of merge instructions.
const UNSTRUCTURED: &str = "unstructured";
const NULL: &str = "-";

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("cannot read {}", path.display())]
    Read { path: PathBuf, source: io::Error },
    #[error("{} is not a baseline: `spvsweep baseline` writes one, and --base-db names another store", .0.display())]
    Foreign(PathBuf),
    #[error("baseline {}, line {line}: {message}", path.display())]
    Invalid { path: PathBuf, line: usize, message: String },
}

pub(crate) struct Baseline {
    pub(super) provenance: Provenance,
    modules: BTreeMap<Digest, SweptModule>,
}

impl Baseline {
    pub(crate) fn read(path: &Path) -> Result<Self, Error> {
        let text = text::read_if_it_starts_with(path, MAGIC)
            .map_err(|source| Error::Read { path: path.into(), source })?
            .ok_or_else(|| Error::Foreign(path.into()))?;
        let mut lines = Lines { rest: text.lines(), number: 0 };
        let parsed = parse(&mut lines, format!("baseline {}", path.display()));
        parsed.map_err(|message| Error::Invalid { path: path.into(), line: lines.number, message })
    }

    pub(super) fn has_tested_a_branch(&self) -> bool {
        let mut rows = self.modules.values().flat_map(|module| &module.rows);
        rows.any(|row| {
            row.blocks > Some(1) && !matches!(row.status, Status::Invalid | Status::Unsupported)
        })
    }

    pub(super) fn modules(&self, order: Order) -> Box<dyn Iterator<Item = SweptModule> + '_> {
        let modules = self.modules.values();
        if order != Order::Path {
            return Box::new(modules.cloned());
        }
        let mut copies: BTreeMap<_, Vec<Location>> = BTreeMap::new();
        for module in modules {
            for place in &module.places {
                copies.entry((place.key(), module.digest)).or_default().push(place.clone());
            }
        }
        Box::new(copies.into_iter().map(|((_, digest), places)| {
            let SweptModule { id, rows, .. } = &self.modules[&digest];
            SweptModule { places, rows: rows.clone(), ..SweptModule::new(*id, digest) }
        }))
    }
}

/// The text of a baseline, and how many lines of functions it has.
pub(crate) fn render(run: &StoredRun) -> Result<(String, u64), store::Error> {
    let about = Provenance::of(run);
    let [version, trips] = [VERSION, about.trips].map(|number| number.to_string());
    let mut header = vec![
        (MAGIC, version.as_str()),
        ("label", &about.label),
        ("structurizer", &about.structurizer),
        ("tool_version", &about.tool_version),
        ("started", &about.started),
        ("whole_modules", if about.whole_modules { "true" } else { "false" }),
        ("trips", &trips),
    ];
    let check = about.check.map(|version| version.to_string());
    header.extend(check.as_deref().map(|version| ("check", version)));
    header.extend(about.tool.as_deref().map(|digest| ("tool", digest)));
    header.extend(about.left_out.as_deref().map(|kinds| ("left_out", kinds)));
    header.extend(about.unstructured.then_some((UNSTRUCTURED, "true")));
    header.extend(about.inputs.iter().map(|input| ("input", input.as_str())));
    let mut text: String =
        header.iter().map(|(key, value)| format!("{key}\t{}\n", field(Some(value)))).collect();
    text += COLUMNS;
    text.extend(Figure::all().map(|figure| format!("\t{figure}")));
    text += &format!("\t{SKELETON}\n");
    let mut count = 0;
    run.store.each_module(&run.run, Order::Path, None, &Kinds::new(), |mut module| {
        module.places.sort_by(|a, b| a.game.cmp(&b.game));
        module.places.dedup_by(|a, b| a.game == b.game);
        for place in &module.places {
            text.extend(module.rows.iter().map(|row| line(place, module.digest, row)));
            count += module.rows.len() as u64;
        }
        ControlFlow::Continue(())
    })?;
    Ok((format!("{text}end\t{count}\n"), count))
}

/// Whether the file says what `rendered` does, apart from the time and the tool's digest, and so
/// needs no commit.
pub(crate) fn is_current(path: &Path, rendered: &str) -> bool {
    fn timeless(text: &str) -> impl Iterator<Item = &str> {
        text.lines().filter(|line| {
            let key = line.split_once('\t').filter(|(_, value)| !value.contains('\t'));
            !matches!(key, Some(("started" | "tool", _)))
        })
    }
    Baseline::read(path).is_ok()
        && text::read(path).is_ok_and(|old| timeless(&old).eq(timeless(rendered)))
}

fn line(place: &Location, digest: Digest, row: &Row) -> String {
    let mut fields = vec![
        field(Some(&place.below)),
        field(place.member.as_ref()),
        field(Some(&place.game)),
        field(Some(digest)),
        field(row.function),
        field(row.name.as_ref()),
        field(Some(row.status)),
        field(row.category.as_ref()),
        field(row.blocks),
    ];
    fields.extend(row.figures.values().map(field));
    fields.push(if row.is_unstructured && row.skeleton.is_none() {
        UNSTRUCTURED.to_owned()
    } else {
        field(row.skeleton)
    });
    fields.join("\t") + "\n"
}

/// Text that could be mistaken for anything else, or harm a terminal, becomes a JSON string.
fn field(value: Option<impl Display>) -> String {
    let Some(text) = value.map(|value| value.to_string()) else { return NULL.to_owned() };
    let is_plain = |c: char| c.is_ascii_graphic() || c == ' ' || c.is_alphanumeric();
    let misleads =
        text.is_empty() || text.starts_with(['"', '-', '=', '+', '@']) || text.trim() != text;
    if !misleads && text.chars().all(is_plain) {
        return text;
    }
    let mut quoted = String::from('"');
    for c in text.chars() {
        if is_plain(c) && !matches!(c, '"' | '\\') {
            quoted.push(c);
        } else {
            quoted.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        }
    }
    quoted + "\""
}

fn optional<T: FromStr>(field: &str) -> Result<Option<T>, String> {
    let parsed = match field {
        NULL => return Ok(None),
        _ if field.starts_with('"') => {
            serde_json::from_str::<String>(field).ok().and_then(|text| text.parse().ok())
        }
        _ => field.parse().ok(),
    };
    parsed.map(Some).ok_or_else(|| format!("`{field}` does not fit its column"))
}

fn required<T: FromStr>(field: &str) -> Result<T, String> {
    optional(field)?.ok_or_else(|| "a value is missing".to_owned())
}

struct Lines<'a> {
    rest: std::str::Lines<'a>,
    number: usize,
}

impl<'a> Lines<'a> {
    /// The next line that is not blank.
    fn next(&mut self) -> Result<&'a str, String> {
        let mut lines = self.rest.by_ref().inspect(|_| self.number += 1).map(str::trim_end);
        lines.find(|line| !line.is_empty()).ok_or_else(|| "the file is cut short".to_owned())
    }

    fn value<T: FromStr>(&mut self, key: &str) -> Result<T, String> {
        let value = self.next()?.strip_prefix(key).and_then(|rest| rest.strip_prefix('\t'));
        required(value.ok_or_else(|| format!("expected `{key}`, a tab and a value"))?)
    }
}

fn parse(lines: &mut Lines, place: String) -> Result<Baseline, String> {
    let (provenance, columns) = parse_header(lines, place)?;
    let mut modules: BTreeMap<Digest, SweptModule> = BTreeMap::new();
    let mut count: u64 = 0;
    let promised: u64 = loop {
        match lines.next()?.split('\t').collect::<Vec<_>>().as_slice() {
            ["end", promised] => break required(promised)?,
            fields => add_line(fields, &columns, &mut modules)?,
        }
        count += 1;
    };
    if promised != count {
        return Err(format!("it was written with {promised} lines of functions, and has {count}"));
    }
    if lines.next().is_ok() {
        return Err("there is text after the end".to_owned());
    }
    Ok(Baseline { provenance, modules })
}

/// Those that a file has after [`COLUMNS`].
struct LaterColumns {
    figures: Vec<Figure>,
    has_skeleton: bool,
}

fn parse_header(lines: &mut Lines, place: String) -> Result<(Provenance, LaterColumns), String> {
    let version: String = lines.value(MAGIC)?;
    let Some(version) = version.parse().ok().filter(|number| (1..=VERSION).contains(number)) else {
        return Err(format!(
            "format {version} is from a newer spvsweep; this one reads up to {VERSION}"
        ));
    };
    let mut provenance = Provenance {
        label: lines.value("label")?,
        structurizer: lines.value("structurizer")?,
        tool_version: lines.value("tool_version")?,
        started: lines.value("started")?,
        whole_modules: lines.value("whole_modules")?,
        trips: if version > 1 { lines.value("trips")? } else { 1 },
        unstructured: false,
        check: None,
        tool: None,
        left_out: None,
        inputs: Vec::new(),
        skeletons: None,
        partial: None,
        is_baseline: true,
        place,
    };
    if version == 1 && Origin::of_name(&provenance.structurizer) == Origin::Tool {
        provenance.check = Some(1);
    }
    loop {
        let line = lines.next()?;
        match line.split_once('\t') {
            Some(("check", version)) => provenance.check = Some(required(version)?),
            Some(("tool", digest)) => provenance.tool = Some(required(digest)?),
            Some(("left_out", kinds)) => provenance.left_out = Some(required(kinds)?),
            Some((UNSTRUCTURED, flag)) => provenance.unstructured = required(flag)?,
            Some(("input", input)) => provenance.inputs.push(required(input)?),
            _ => {
                let columns = parse_columns(line).ok_or("expected the names of the columns")?;
                return Ok((provenance, columns));
            }
        }
    }
}

fn parse_columns(line: &str) -> Option<LaterColumns> {
    let mut names = Vec::from_iter(line.strip_prefix(COLUMNS)?.strip_prefix('\t')?.split('\t'));
    let has_skeleton = names.pop_if(|name| *name == SKELETON).is_some();
    let figures: Option<_> = names.iter().map(|name| name.parse().ok()).collect();
    Some(LaterColumns { figures: figures?, has_skeleton })
}

fn add_line(
    fields: &[&str],
    columns: &LaterColumns,
    modules: &mut BTreeMap<Digest, SweptModule>,
) -> Result<(), String> {
    let later = columns.figures.len() + usize::from(columns.has_skeleton);
    let split = fields.split_first_chunk().filter(|(_, values)| values.len() == later);
    let Some((&[path, member, game, digest, function, name, status, category, blocks], values)) =
        split
    else {
        let expected = COLUMNS.split('\t').count() + later;
        return Err(format!("expected {expected} fields between tabs, and found {}", fields.len()));
    };
    let mut figures = Figures::default();
    for (&figure, value) in columns.figures.iter().zip(values) {
        figures[figure] = optional(value)?;
    }
    let skeleton = values.get(columns.figures.len()).copied().unwrap_or(NULL);
    let is_unstructured = skeleton == UNSTRUCTURED;
    let below: String = required(path)?;
    let place =
        Location { path: below.clone(), below, member: optional(member)?, game: required(game)? };
    let row = Row {
        function: optional(function)?,
        name: optional(name)?,
        status: required(status)?,
        category: optional(category)?,
        detail: None,
        blocks: optional(blocks)?,
        figures,
        skeleton: if is_unstructured { None } else { optional(skeleton)? },
        is_unstructured,
        motifs: Motifs::default(),
        bug: None,
        left_out: Kinds::new(),
    };
    let digest = required(digest)?;
    let id = ModuleId(modules.len() as i64);
    let module = modules.entry(digest).or_insert_with(|| SweptModule::new(id, digest));
    if module.places.last() != Some(&place) {
        module.places.push(place);
    }
    match module.rows.binary_search_by_key(&row.function, |known| known.function) {
        Ok(at) if module.rows[at] != row => {
            return Err("an earlier line gives this function another outcome".to_owned());
        }
        Ok(_) => {}
        Err(at) => module.rows.insert(at, row),
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_survives_as_one_harmless_field() {
        for text in ["a b", "", "-", "\"a\"", "a\tb\r\n", " a ", "a\\n", "\u{202e}😀\x1b", "原神"]
        {
            let written = field(Some(text));
            assert!(!written.contains(|c: char| c.is_control() || c == '\u{202e}'), "{written}");
            assert_eq!(optional::<String>(&written), Ok(Some(text.to_owned())));
        }
        assert_eq!(optional::<String>(&field(None::<&str>)), Ok(None));
    }
}
