//! The folder of known bugs that a user commits.
//!
//! A subfolder with a `repro.spvasm` is a bug, and so is an assembly file on its own.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{fs, io};

use regex::Regex;
use serde::Deserialize;

use crate::case::Case;
use crate::compare::text;
use crate::signature::{one_line, regex};
use crate::spirv::{Module, asm};

pub(crate) const REPRO: &str = "repro.spvasm";
pub(crate) const ISSUE: &str = "issue.md";
const NOTES: &str = "bug.toml";

const HEADING: &str = r"((?:wrong|crashed|timeout|flaky|failed|unsupported) \([a-z0-9-]+\))";
/// A first line such as `; naga 30.0.1: wrong (wrong-behaviour)`, and a title below it.
static IN_REPRO: LazyLock<Regex> =
    LazyLock::new(|| regex(&format!(r"^\s*;.*: {HEADING}[ \t]*\n(?:\s*; (.+))?")));
/// An earlier release states it only in the issue.
static IN_ISSUE: LazyLock<Regex> = LazyLock::new(|| regex(&format!("(?m)^{HEADING}: ")));

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("cannot read the known bugs in {}", path.display())]
    Read { path: PathBuf, source: io::Error },
    #[error("the known bug in {} cannot be used: {reason}", path.display())]
    Invalid { path: PathBuf, reason: String },
    #[error("{} has two known bugs named `{name}`", path.display())]
    Twice { path: PathBuf, name: String },
}

pub(crate) struct Known {
    pub(crate) name: String,
    pub(super) notes: Notes,
    pub(super) case: Case,
    /// The status and the category that its file states.
    pub(super) heading: Option<String>,
}

/// What a user may add to a bug's folder.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Notes {
    pub(super) title: Option<String>,
    pub(super) link: Option<String>,
}

pub(crate) struct Folder {
    /// By name.
    pub(crate) bugs: Vec<Known>,
    /// The subfolders that hold no reproducer.
    pub(crate) others: Vec<PathBuf>,
}

/// A folder for several structurizers has a subfolder for each. The first of `names` that is one
/// stands for the whole.
pub(crate) fn read(root: &Path, names: &[&str]) -> Result<Folder, Error> {
    let is_tool = |path: &PathBuf| path.is_dir() && !path.join(REPRO).exists();
    let is_plain = |name: &&&str| Path::new(name).file_name() == Some(name.as_ref());
    let own = names.iter().filter(is_plain).map(|name| root.join(name)).find(is_tool);
    let root = own.as_deref().unwrap_or(root);
    let unreadable = |source| Error::Read { path: root.into(), source };
    let entries: Result<Vec<_>, _> = fs::read_dir(root).map_err(unreadable)?.collect();
    let mut paths = Vec::from_iter(entries.map_err(unreadable)?.iter().map(fs::DirEntry::path));
    paths.sort();

    let mut folder = Folder { bugs: Vec::new(), others: Vec::new() };
    for path in paths {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_assembly = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("spvasm"));
        let bug = if name.starts_with('.') {
            continue;
        } else if is_tool(&path) {
            folder.others.push(path);
            continue;
        } else if path.is_dir() {
            let bug = read_bug(&name, &path.join(REPRO), &path.join(NOTES))?;
            let in_issue =
                || Some(IN_ISSUE.captures(&read_text(&path.join(ISSUE)).ok()?)?[1].to_owned());
            Known { heading: bug.heading.or_else(in_issue), ..bug }
        } else if is_assembly {
            let name = path.file_stem().unwrap_or_default().to_string_lossy();
            read_bug(&name, &path, &path.with_extension("toml"))?
        } else {
            continue;
        };
        if folder.bugs.iter().any(|other| other.name == bug.name) {
            return Err(Error::Twice { path: root.into(), name: bug.name });
        }
        folder.bugs.push(bug);
    }
    Ok(folder)
}

fn read_bug(name: &str, reproducer: &Path, notes: &Path) -> Result<Known, Error> {
    let text = read_text(reproducer)?;
    // Text that was copied from a web page may have spaces that do not break.
    let plain = text.replace('\u{a0}', " ");
    let comments = IN_REPRO.captures(&plain);
    let heading = comments.as_ref().map(|found| found[1].to_owned());
    let mut notes = if notes.exists() { read_notes(notes)? } else { Notes::default() };
    // In what `repro` writes, a detail and commands follow instead.
    let title = comments.and_then(|found| Some(one_line(found.get(2)?.as_str())));
    notes.title =
        notes.title.or(title.filter(|it| !it.starts_with("SPIR-V") && !plain.contains("\n; $ ")));
    Ok(Known { name: name.to_owned(), notes, case: assemble(&text, reproducer)?, heading })
}

/// That of a bug's folder, if it can be read.
pub(crate) fn reproducer(folder: &Path) -> Option<Case> {
    let file = folder.join(REPRO);
    assemble(&read_text(&file).ok()?, &file).ok()
}

fn assemble(text: &str, file: &Path) -> Result<Case, Error> {
    let invalid = |reason: String| Error::Invalid { path: file.into(), reason };
    let words = asm::assemble(text).map_err(|error| invalid(error.to_string()))?;
    let case = Module::parse(&words).and_then(|module| Case::of_module(&module));
    let case = case.map_err(|error| invalid(error.to_string()))?;
    if case.module().bodies().is_empty() {
        return Err(invalid("it has no function".to_owned()));
    }
    Ok(case)
}

fn read_notes(path: &Path) -> Result<Notes, Error> {
    let text = read_text(path)?;
    let notes: Notes = toml::from_str(&text).map_err(|error| {
        let line = text::line_at(&text, error.span().map_or(0, |span| span.start));
        Error::Invalid { path: path.into(), reason: format!("line {line}: {}", error.message()) }
    })?;
    let tidy = |text: Option<String>| text.map(|it| one_line(&it)).filter(|it| !it.is_empty());
    Ok(Notes { title: tidy(notes.title), link: tidy(notes.link) })
}

fn read_text(path: &Path) -> Result<String, Error> {
    // A pipe or a device might never end.
    let text =
        if path.is_file() { text::read(path) } else { Err(io::Error::other("it is not a file")) };
    text.map_err(|source| Error::Read { path: path.into(), source })
}
