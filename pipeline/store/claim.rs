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

    /// A test for the store's own files, given a path and its inode. A sweep must not open them:
    /// closing one would drop the locks that SQLite holds on it.
    pub(crate) fn own_files(&self) -> impl Fn(&Path, u64) -> bool + Sync + use<> {
        let identity = |path: &Path| fs::metadata(path).ok().map(|file| (file.dev(), file.ino()));
        let files = ["", "-wal", "-shm"].map(|suffix| identity(&beside(&self.path, suffix)));
        let claims = beside(&self.path, CLAIM_SUFFIX);
        let claims = claims.file_name().unwrap_or_default().as_encoded_bytes().to_vec();
        move |path, inode| {
            let name = path.file_name().unwrap_or_default().as_encoded_bytes();
            let number = name.strip_prefix(claims.as_slice());
            number.is_some_and(|number| number.iter().all(u8::is_ascii_digit))
                || files.iter().any(|&own| {
                    own.is_some_and(|(_, own_inode)| own_inode == inode) && identity(path) == own
                })
        }
    }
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
