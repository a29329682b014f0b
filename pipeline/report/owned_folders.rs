//! A directory in which `triage` replaces the folders that it wrote, and touches nothing else.
//!
//! Each folder has a list of what was written to it. One that differs from its list in any way, or
//! has none, is the user's.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

const LIST: &str = ".spvsweep";

/// The contents of a folder, by name.
pub(crate) type Files = BTreeMap<String, Vec<u8>>;

pub(crate) struct OwnedFolders {
    root: PathBuf,
    _locked: File,
}

impl OwnedFolders {
    /// Makes the directory if need be, and keeps any other process out until this is dropped.
    pub(crate) fn lock(root: &Path) -> io::Result<Self> {
        fs::create_dir_all(root)?;
        let directory = File::open(root)?;
        match directory.try_lock() {
            Ok(()) => Ok(Self { root: root.to_owned(), _locked: directory }),
            Err(TryLockError::WouldBlock) => {
                Err(io::Error::other("another triage is writing there"))
            }
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    /// Those that lie there now, links included, in order.
    pub(crate) fn folders(&self) -> io::Result<Vec<PathBuf>> {
        let mut folders = Vec::new();
        for entry in fs::read_dir(&self.root)? {
            folders.extend(Some(entry?.path()).filter(|path| path.is_dir()));
        }
        folders.sort();
        Ok(folders)
    }

    /// Removes each folder that is still as it was written.
    pub(crate) fn clear(&self) -> io::Result<()> {
        for folder in self.folders()? {
            if let Some(names) = untouched_files(&folder) {
                names.iter().try_for_each(|name| fs::remove_file(folder.join(name)))?;
                fs::remove_dir(&folder)?;
            }
        }
        Ok(())
    }

    /// Returns the folder. It has a number after `name` if the user has something else there.
    pub(crate) fn add(&self, name: &str, files: &Files) -> io::Result<PathBuf> {
        let (mut folder, mut number) = (self.root.join(name), 1);
        while folder.symlink_metadata().is_ok() {
            let is_there = |(name, bytes)| contents(&folder.join(name)).as_ref() == Some(bytes);
            if !folder.is_symlink() && files.iter().all(is_there) {
                return Ok(folder);
            }
            number += 1;
            folder = self.root.join(format!("{name}.{number}"));
        }
        fs::create_dir(&folder)?;
        let write = |name: &str, bytes| File::create_new(folder.join(name))?.write_all(bytes);
        let list = list(&folder, files);
        write(LIST, list.as_bytes())?;
        for (name, bytes) in files {
            write(name, bytes)?;
        }
        Ok(folder)
    }
}

/// It has the folder's name too, so that a copy or a renamed folder is the user's.
fn list(folder: &Path, files: &Files) -> String {
    let own = folder.file_name().unwrap_or_default().to_string_lossy();
    let mut list =
        "spvsweep triage replaces this folder only while it holds just these:\n".to_owned();
    for (name, bytes) in files {
        list += &format!("{own}/{name} blake3={}\n", blake3::hash(bytes));
    }
    list
}

/// The names of its files, if they are exactly those that were written.
fn untouched_files(folder: &Path) -> Option<Vec<String>> {
    let written = contents(&folder.join(LIST)).filter(|_| !folder.is_symlink())?;
    let mut files = Files::new();
    for entry in fs::read_dir(folder).ok()? {
        let name = entry.ok()?.file_name().into_string().ok()?;
        if name != LIST {
            // What the list does not name may be of any size, and is not read.
            memchr::memmem::find(&written, format!("/{name} ").as_bytes())?;
            files.insert(name.clone(), contents(&folder.join(name))?);
        }
    }
    let is_untouched = list(folder, &files).as_bytes() == written;
    is_untouched.then(|| files.into_keys().chain([LIST.to_owned()]).collect())
}

/// `None` for anything but a plain file.
fn contents(file: &Path) -> Option<Vec<u8>> {
    file.symlink_metadata().ok().filter(|it| it.is_file()).and_then(|_| fs::read(file).ok())
}
