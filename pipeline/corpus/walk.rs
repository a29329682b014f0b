//! The files below a swept path.

use std::collections::HashMap;
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::{DirEntry, WalkDir};

use super::limits::LINKED_VISITS;
use super::origin::Origin;
use super::payload::{self, RecordName, Tag};
use super::skip::{Reason, Skipped};

/// A regular file to read.
#[derive(Clone, Debug)]
pub(crate) struct Input {
    /// The swept path as it was given, joined with `relative`.
    pub(crate) path: PathBuf,
    /// The path below the swept folder, or the file's name if it was swept by itself.
    pub(crate) relative: PathBuf,
    pub(crate) stamp: Stamp,
    pub(super) origin: Origin,
}

impl Input {
    /// The game as far as the walk can tell. It may come from a sibling, which no stamp shows.
    pub(crate) fn game(&self) -> &str {
        &self.origin.game
    }
}

/// Differs once a file has been written to or replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Stamp {
    pub(crate) size: u64,
    pub(crate) modified_ns: i64,
    /// The status change time, which also moves when a tool restores the modification time.
    pub(crate) changed_ns: i64,
    pub(crate) inode: u64,
}

impl Stamp {
    fn of(file: &Metadata) -> Self {
        let ns = |seconds: i64, ns: i64| seconds.wrapping_mul(1_000_000_000).wrapping_add(ns);
        Self {
            size: file.len(),
            modified_ns: ns(file.mtime(), file.mtime_nsec()),
            changed_ns: ns(file.ctime(), file.ctime_nsec()),
            inode: file.ino(),
        }
    }
}

/// Lists a file, or the files below a folder, lazily and sorted by name. Follows links.
pub(crate) fn walk(root: &Path) -> impl Iterator<Item = Result<Input, Skipped>> + Send + use<> {
    // Siblings share their folder's bytes, so whole paths sort as names do, without parsing.
    let entries = WalkDir::new(root)
        .follow_links(true)
        .sort_by(|a, b| a.path().as_os_str().cmp(b.path().as_os_str()));
    Walker {
        entries: entries.into_iter(),
        root: root.to_owned(),
        swept: Origin::swept(&name_of(root)),
        applications: HashMap::new(),
        outermost_link: None,
        visits: HashMap::new(),
    }
}

struct Walker {
    entries: walkdir::IntoIter,
    root: PathBuf,
    swept: Origin,
    /// The application of each folder that is a Fossilize database.
    applications: HashMap<PathBuf, Arc<str>>,
    /// The depth of the first link on the way to the current folder.
    outermost_link: Option<usize>,
    /// How often further links have led the current game to each device and inode.
    visits: HashMap<(u64, u64), u32>,
}

impl Iterator for Walker {
    type Item = Result<Input, Skipped>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            match self.entries.next()? {
                Ok(folder) if folder.file_type().is_dir() && self.may_enter(&folder) => {}
                Ok(link) if link.file_type().is_dir() => {
                    self.entries.skip_current_dir();
                    let detail = format!(
                        "links inside linked folders have led this game here {LINKED_VISITS} times"
                    );
                    let (path, reason) = (link.into_path(), Reason::LinkLimit);
                    return Some(Err(Skipped { path, member: None, reason, detail }));
                }
                Ok(entry) => return Some(self.input(entry)),
                Err(error) => return Some(Err(self.failure(&error))),
            }
        }
    }
}

impl Walker {
    fn may_enter(&mut self, folder: &DirEntry) -> bool {
        let depth = folder.depth();
        if depth == 1 {
            self.visits.clear();
        }
        self.outermost_link = self.outermost_link.filter(|&link| link < depth);
        if depth == 0
            || !folder.path_is_symlink()
            || *self.outermost_link.get_or_insert(depth) == depth
        {
            return true;
        }
        // The walk reports a folder that it cannot read.
        let Ok(target) = fs::metadata(folder.path()) else { return true };
        let visits = self.visits.entry((target.dev(), target.ino())).or_default();
        *visits += 1;
        *visits <= LINKED_VISITS
    }

    fn input(&mut self, entry: DirEntry) -> Result<Input, Skipped> {
        let skip =
            |reason, detail| Skipped { path: entry.path().into(), member: None, reason, detail };
        let metadata = fs::metadata(entry.path())
            .map_err(|error| skip(Reason::Unreadable, error.to_string()))?;
        if !metadata.is_file() {
            let detail = "a pipe, socket or device, not a regular file".to_owned();
            return Err(skip(Reason::SpecialFile, detail));
        }
        let (relative, origin) = match entry.path().strip_prefix(&self.root) {
            Ok(below) if entry.depth() > 0 => (below, self.swept.file(&below.to_string_lossy())),
            _ => (Path::new(entry.file_name()), self.swept.clone()),
        };
        let relative = relative.to_owned();
        let origin = match self.application(&entry, metadata.len()) {
            Some(application) => origin.of_game(application),
            None => origin,
        };
        Ok(Input { path: entry.into_path(), relative, stamp: Stamp::of(&metadata), origin })
    }

    /// A database's application record sorts ahead of its modules.
    fn application(&mut self, entry: &DirEntry, size: u64) -> Option<Arc<str>> {
        let record = RecordName::of_file(entry.file_name().to_str()?)?;
        let folder = entry.path().parent()?;
        if record.tag == Tag::Application && size <= payload::SMALL_RECORD as u64 {
            let name = payload::application_name(&fs::read(entry.path()).ok()?)?;
            self.applications.entry(folder.to_owned()).or_insert(name);
        }
        self.applications.get(folder).cloned()
    }

    fn failure(&self, error: &walkdir::Error) -> Skipped {
        let (reason, detail) = match (error.loop_ancestor(), error.io_error()) {
            (Some(ancestor), _) => {
                (Reason::LinkCycle, format!("leads back to {}", ancestor.display()))
            }
            (_, Some(cause)) if cause.raw_os_error() == Some(libc::ELOOP) => {
                (Reason::LinkCycle, cause.to_string())
            }
            (_, Some(cause)) => (Reason::Unreadable, cause.to_string()),
            (None, None) => (Reason::Unreadable, error.to_string()),
        };
        Skipped { path: error.path().unwrap_or(&self.root).into(), member: None, reason, detail }
    }
}

/// The last component, looked up for paths such as `.` that have none.
fn name_of(path: &Path) -> String {
    let name = path.file_name().map(ToOwned::to_owned);
    let name = name.or_else(|| path.canonicalize().ok()?.file_name().map(ToOwned::to_owned));
    name.as_deref().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}
