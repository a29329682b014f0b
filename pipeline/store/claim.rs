//! Tells a sweep that is running from one that died.

use std::fs::{self, File, TryLockError};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::open::beside;
use super::{Error, Store, SweepId};

const CLAIM_SUFFIX: &str = "-sweep-";

/// The right to write one sweep: a locked file beside the store. The kernel lifts the lock however
/// its holder ends, and no process id has to mean the same to everyone who shares the store.
pub(crate) struct Claim {
    pub(crate) sweep: SweepId,
    path: PathBuf,
    _locked: File,
}

impl Drop for Claim {
    fn drop(&mut self) {
        // A file that stays does no harm: it is the lock that counts.
        let _ = fs::remove_file(&self.path);
    }
}

impl Store {
    /// `None` if a live process holds the sweep.
    pub(super) fn claim(&self, sweep: SweepId) -> Result<Option<Claim>, Error> {
        let path = beside(&self.path, &format!("{CLAIM_SUFFIX}{sweep}"));
        let locked = lock(&path).map_err(|error| Error::io(&path, &error))?;
        Ok(locked.map(|file| Claim { sweep, path, _locked: file }))
    }

    /// The store at `path`, and SQLite's log beside it.
    pub(crate) fn files(path: &Path) -> [PathBuf; 3] {
        ["", "-wal", "-shm"].map(|suffix| beside(path, suffix))
    }

    pub(crate) fn own_files(&self) -> OwnFiles {
        let claims = beside(&self.path, CLAIM_SUFFIX);
        OwnFiles {
            identities: Self::files(&self.path).iter().filter_map(|path| identity(path)).collect(),
            claim_prefix: name(&claims).to_vec(),
        }
    }
}

/// Whether a live process holds a sweep of the store at `path`.
pub(super) fn is_being_swept(path: &Path) -> bool {
    let claims = std::path::absolute(beside(path, CLAIM_SUFFIX)).unwrap_or_default();
    let files = claims.parent().and_then(|folder| folder.read_dir().ok());
    for file in files.into_iter().flatten().flatten().map(|entry| entry.path()) {
        if is_claim(&file, name(&claims))
            && let Ok(file) = File::open(file)
            && matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock))
        {
            return true;
        }
    }
    false
}

fn is_claim(path: &Path, prefix: &[u8]) -> bool {
    name(path).strip_prefix(prefix).is_some_and(|number| number.iter().all(u8::is_ascii_digit))
}

/// The files of an open store. A sweep must not read them: closing one would drop the locks that
/// SQLite holds on it.
pub(crate) struct OwnFiles {
    identities: Vec<(u64, u64)>,
    claim_prefix: Vec<u8>,
}

impl OwnFiles {
    /// The inode spares nearly every file a system call.
    pub(crate) fn contains(&self, path: &Path, inode: u64) -> bool {
        is_claim(path, &self.claim_prefix)
            || self.identities.iter().any(|&own| own.1 == inode && identity(path) == Some(own))
    }
}

/// A file's device and inode.
fn identity(path: &Path) -> Option<(u64, u64)> {
    fs::metadata(path).ok().map(|file| (file.dev(), file.ino()))
}

fn name(path: &Path) -> &[u8] {
    path.file_name().unwrap_or_default().as_encoded_bytes()
}

fn lock(path: &Path) -> io::Result<Option<File>> {
    loop {
        // Another user's file can still be locked through a descriptor that only reads.
        let file = File::create(path).or_else(|error| File::open(path).map_err(|_| error))?;
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => return Ok(None),
            Err(TryLockError::Error(error)) => return Err(error),
        }
        // The last holder may have removed the file between our opening and our locking it.
        let inode = file.metadata()?.ino();
        if fs::metadata(path).is_ok_and(|named| named.ino() == inode) {
            return Ok(Some(file));
        }
    }
}
