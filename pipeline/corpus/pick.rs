//! Takes a few modules into memory, from a path that may hold millions.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::{Digest, Found, Options, Sink, Skipped, read, walk};

const MAX_LOSSES: usize = 100;

/// A module, with one of its copies.
pub(crate) struct Pick {
    pub(crate) words: Vec<u32>,
    pub(crate) digest: Digest,
    pub(crate) file: PathBuf,
    /// Its file and member, unescaped.
    pub(crate) place: String,
    is_member: bool,
}

impl Pick {
    /// `path` is the file as the user knows it.
    pub(crate) fn new(
        words: Vec<u32>,
        digest: Digest,
        file: PathBuf,
        path: &str,
        member: Option<&str>,
    ) -> Self {
        Self { words, digest, file, place: place(path, member), is_member: member.is_some() }
    }
}

#[derive(Default)]
pub(crate) struct Picked {
    pub(crate) modules: BTreeMap<Digest, Pick>,
    /// The first thing that gave no module.
    pub(crate) obstacle: Option<Skipped>,
    /// The first few places where a module was probably lost, each with the reason.
    pub(crate) losses: Vec<String>,
}

/// The modules whose digests start with `prefix`. It stops once it has more than `limit`.
pub(crate) fn pick(path: &Path, prefix: &str, limit: usize) -> Picked {
    let picked = Mutex::default();
    for input in walk(path) {
        match input {
            Ok(input) => {
                let sink = Picker { path: &input.path, prefix, limit, picked: &picked };
                if read(&input, &Options::default(), &sink).is_err() {
                    break;
                }
            }
            Err(skipped) => Picker { path, prefix, limit, picked: &picked }.skipped(skipped),
        }
    }
    picked.into_inner().unwrap_or_else(PoisonError::into_inner)
}

struct Picker<'a> {
    path: &'a Path,
    prefix: &'a str,
    limit: usize,
    picked: &'a Mutex<Picked>,
}

impl Picker<'_> {
    fn picked(&self) -> MutexGuard<'_, Picked> {
        self.picked.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Sink for Picker<'_> {
    fn module(&self, Found { words, member, .. }: Found<'_>) {
        let digest = Digest::of(words);
        if !digest.to_string().starts_with(self.prefix) {
            return;
        }
        let new =
            Pick::new(words.into(), digest, self.path.into(), &self.path.to_string_lossy(), member);
        let mut picked = self.picked();
        // One place stands for all copies, in whatever order they are met: the first by name, but a
        // whole file ahead of a member, such as a listing in the issue beside it.
        let known = picked.modules.get(&digest);
        if known.is_none_or(|known| (new.is_member, &new.place) < (known.is_member, &known.place)) {
            picked.modules.insert(digest, new);
        }
    }

    fn skipped(&self, skipped: Skipped) {
        let mut picked = self.picked();
        if skipped.is_loss() && picked.losses.len() < MAX_LOSSES {
            let place = place(&skipped.path.to_string_lossy(), skipped.member.as_deref());
            picked.losses.push(format!("{place} ({}): {}", skipped.reason, skipped.detail));
        }
        picked.obstacle.get_or_insert(skipped);
    }

    fn stopped(&self) -> bool {
        self.picked().modules.len() > self.limit
    }
}

fn place(path: &str, member: Option<&str>) -> String {
    member.map_or(path.to_owned(), |member| format!("{path} [{member}]"))
}
