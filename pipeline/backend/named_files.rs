//! The files that a tool's command lines and its preset name, beside its programs.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::LazyLock;

use regex::Regex;
use walkdir::{DirEntry, WalkDir};

use super::program::under_home;
use super::template::Template;

static REDIRECTED_OUTPUT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r">\s*[^\s;|&)]+").expect("the pattern is valid"));

/// Each that an argument is or holds, as in `--config=a.toml` and `sh -c 'python3 tool {in}'`.
pub(super) fn in_arguments(command: &Template) -> BTreeSet<PathBuf> {
    let mut words = Vec::new();
    for argument in command.arguments() {
        let script = REDIRECTED_OUTPUT.replace_all(argument, "");
        let is_separator = |c: char| c.is_whitespace() || ";|&()<=,:@'\"`".contains(c);
        words.extend(script.split(is_separator).map(str::to_owned));
        // These keep the spaces in a file's name.
        words.extend(shlex::split(&script).unwrap_or_default());
        words.extend(argument.split_once('=').map(|(_, value)| value.to_owned()));
        words.push(argument.clone());
    }
    let is_file = |path: &PathBuf| path.is_file() && !path.starts_with("/dev");
    words.iter().map(|word| under_home(word)).filter(is_file).collect()
}

/// The files of a preset's key `files`, in order. The error names what is not there.
pub(super) fn listed(paths: &[String]) -> Result<Vec<PathBuf>, String> {
    // Running a tool may write to these.
    let is_source = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !name.starts_with('.') && name != "__pycache__"
    };
    let mut files = Vec::new();
    for path in paths {
        let walk = WalkDir::new(under_home(path)).follow_links(true).sort_by_file_name();
        for entry in walk.into_iter().filter_entry(is_source) {
            let entry = entry.map_err(|error| format!("in the preset's `files`, {error}"))?;
            files.extend(entry.file_type().is_file().then(|| entry.into_path()));
        }
    }
    Ok(files)
}
