//! The files of a sweep, and which of them an earlier attempt has read.

use std::collections::HashSet;
use std::path::{self, Component, Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use rustc_hash::FxHashSet;

use super::{Error, Games};
use crate::corpus::{self, Input, Skipped, Stamp};
use crate::interrupt;
use crate::store::{Committed, Folder, InputFile, OwnFiles, Store, SweepId};

/// A file or folder that the user named.
pub(super) struct Root {
    path: PathBuf,
    /// The path itself, or the folder that holds it.
    folder: Arc<Folder>,
    is_folder: bool,
}

/// A file to read, or a path that could not be looked at.
pub(super) type Visit = (Arc<InputFile>, Result<Input, Skipped>);

/// A digest of the paths as typed, and of where they lead from the working directory, with
/// the rule for their games.
pub(super) fn resume_key(paths: &[PathBuf], games: &Games) -> String {
    let mut hasher = blake3::Hasher::new();
    hasher.update(format!("{games:?}\0").as_bytes());
    for path in paths {
        for form in [path, &path::absolute(path).unwrap_or_default()] {
            hasher.update(form.as_os_str().as_encoded_bytes()).update(b"\0");
        }
    }
    hasher.finalize().to_hex().to_string()
}

/// Checks that each path is there, and leaves out those that another one covers.
pub(super) fn roots(paths: &[PathBuf]) -> Result<Vec<Root>, Error> {
    let root = |path: &PathBuf| {
        Root::new(path).map_err(|source| Error::Path { path: path.clone(), source })
    };
    let roots: Vec<(Root, PathBuf)> = paths.iter().map(root).collect::<Result<_, _>>()?;
    let all: HashSet<PathBuf> = roots.iter().map(|(_, absolute)| absolute.clone()).collect();
    let mut taken = HashSet::new();
    let distinct = roots.into_iter().filter_map(|(root, absolute)| {
        let mut above = absolute.ancestors().skip(1);
        (!above.any(|folder| all.contains(folder)) && taken.insert(absolute)).then_some(root)
    });
    Ok(distinct.collect())
}

impl Root {
    /// Also returns an absolute path without `..`.
    fn new(path: &Path) -> std::io::Result<(Self, PathBuf)> {
        let is_folder = path.metadata()?.is_dir();
        let absolute = path::absolute(path)?;
        // Only the file system knows where `..` leads.
        let steps_up = absolute.components().any(|part| part == Component::ParentDir);
        let key = if steps_up { path.canonicalize()? } else { absolute.clone() };
        let folder = |path: &Path| {
            let folder = if is_folder { Some(path) } else { path.parent() };
            // Joining nothing adds the separator, where one is needed.
            folder.unwrap_or(path).join("")
        };
        let prefix = folder(path).to_string_lossy().into_owned();
        let folder = Arc::new(Folder { prefix, absolute: folder(&absolute) });
        Ok((Self { path: path.to_owned(), folder, is_folder }, key))
    }

    fn visits(&self) -> impl Iterator<Item = Visit> + Send {
        corpus::walk(&self.path).map(|entry| {
            let below = match &entry {
                Ok(input) => input.relative.as_path(),
                Err(skipped) if self.is_folder => {
                    skipped.path.strip_prefix(&self.path).unwrap_or(&skipped.path)
                }
                Err(skipped) => Path::new(skipped.path.file_name().unwrap_or_default()),
            };
            let file = InputFile { folder: Arc::clone(&self.folder), below: below.to_owned() };
            (Arc::new(file), entry)
        })
    }
}

/// The files that a sweep has yet to read.
pub(super) struct Inputs {
    roots: Vec<Root>,
    store_files: OwnFiles,
    /// The files that an earlier attempt read, by [`path_key`].
    done: FxHashSet<u128>,
}

impl Inputs {
    pub(super) fn new(roots: Vec<Root>, store: &Store) -> Self {
        Self { roots, store_files: store.own_files(), done: FxHashSet::default() }
    }

    pub(super) fn visits(&self) -> impl Iterator<Item = Visit> + Send {
        self.roots.iter().flat_map(Root::visits).filter(|(file, entry)| {
            let is_store =
                |input: &Input| self.store_files.contains(&input.path, input.stamp.inode);
            let is_done = !self.done.is_empty() && self.done.contains(&path_key(file));
            !is_done && !entry.as_ref().is_ok_and(is_store)
        })
    }

    /// Leaves out the files that the sweep has read and that are as they were. The store forgets
    /// what it found in all others.
    pub(super) fn resume(&mut self, store: &Store, sweep: SweepId) -> Result<Committed, Error> {
        store.forget_awaited(sweep)?;
        let read = store.done_files(sweep)?;
        let (mut keep, mut done) = (FxHashSet::default(), FxHashSet::default());
        for (file, entry) in self.visits() {
            if interrupt::requested() {
                return Err(Error::Interrupted);
            }
            if let Some(&id) = entry.ok().and_then(|input| read.get(&stamp(&file, &input))) {
                keep.insert(id);
                done.insert(path_key(&file));
            }
        }
        self.done = done;
        Ok(store.rewind(sweep, &keep)?)
    }
}

fn hash_path(file: &InputFile) -> blake3::Hasher {
    let mut hasher = blake3::Hasher::new();
    for path in [&file.folder.absolute, &file.below] {
        hasher.update(path.as_os_str().as_encoded_bytes()).update(b"\0");
    }
    hasher
}

fn leading<const N: usize>(hasher: &blake3::Hasher) -> [u8; N] {
    *hasher.finalize().as_bytes().first_chunk().expect("a digest has 32 bytes")
}

fn path_key(file: &InputFile) -> u128 {
    u128::from_le_bytes(leading(&hash_path(file)))
}

fn stamp(file: &InputFile, input: &Input) -> i64 {
    let Stamp { size, modified_ns, changed_ns, inode } = input.stamp;
    let facts = [size, modified_ns.cast_unsigned(), changed_ns.cast_unsigned(), inode];
    i64::from_le_bytes(leading(
        hash_path(file).update(bytemuck::cast_slice(&facts)).update(input.game().as_bytes()),
    ))
}

/// What will show that a file has not changed since this call. `None` if it was written so lately
/// that the file system might give another write the same time.
pub(super) fn settled_stamp(file: &InputFile, input: &Input) -> Option<i64> {
    let changed = input.stamp.changed_ns;
    let whole_seconds = changed % 1_000_000_000 == 0;
    let tick = Duration::from_millis(if whole_seconds { 2000 } else { 20 });
    let changed = SystemTime::UNIX_EPOCH + Duration::from_nanos(changed.max(0).cast_unsigned());
    changed.elapsed().is_ok_and(|age| age > tick).then(|| stamp(file, input))
}
