//! Opens a store: tells ours from other files, and brings its schema up to date.

use std::fmt::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io, thread};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags, Transaction, TransactionBehavior};

use super::{Error, Store, claim, sql};
use crate::interrupt;

/// Each script takes the schema from the version before it to its own. A released one never changes.
const MIGRATIONS: &[&str] = &[
    include_str!("../../schema/0001_runs_and_outcomes.sql"),
    include_str!("../../schema/0002_skeletons_and_evidence.sql"),
    include_str!("../../schema/0003_motif_set_and_stale_runs.sql"),
    include_str!("../../schema/0004_confirmed_bugs.sql"),
    include_str!("../../schema/0005_known_bugs.sql"),
    include_str!("../../schema/0006_unstructured_runs_and_builds.sql"),
];
pub(super) const SCHEMA_VERSION: i64 = MIGRATIONS.len() as i64;

const APPLICATION_ID: i64 = i32::from_be_bytes(*b"SPVS") as i64;
const SMALLEST_DATABASE: u64 = 512;

/// How often a connection that waits for another's lock tries again.
pub(crate) const LOCK_POLL: Duration = Duration::from_millis(2);
/// How many more tries a wait gets once the user has asked to stop.
const TRIES_WHEN_STOPPING: i32 = 200;

impl Store {
    /// Opens an existing store, through a connection that cannot write. An older one is migrated,
    /// or if that cannot be done now, a copy of it is.
    pub(crate) fn open_read_only(path: &Path) -> Result<Self, Error> {
        Self::open_to_read(path, || Self::open_for_writing(path).is_ok())
    }

    /// The same for a store that may be someone else's, whose release must still open it.
    pub(crate) fn open_unchanged(path: &Path) -> Result<Self, Error> {
        Self::open_to_read(path, || false)
    }

    fn open_to_read(path: &Path, migrate_in_place: impl Fn() -> bool) -> Result<Self, Error> {
        if !inspect(path)? {
            return Err(Error::Missing(path.to_owned()));
        }
        let tidy = TidyUp(path.to_owned());
        let (connection, header) = connect_to_read(path).map_err(|e| Error::sqlite(path, &e))?;
        let store = Self { connection, path: path.to_owned(), _tidy: Some(tidy), _copy: None };
        match header.schema_version(path)? {
            0 => Err(Error::Missing(path.to_owned())),
            SCHEMA_VERSION if store.new_motifs()?.len() == 0 => Ok(store),
            _older if migrate_in_place() => Self::open_unchanged(path),
            _older => Self::open_migrated_copy(path, &store.connection),
        }
    }

    /// Reads an older store that is not ours to change, such as one in a read-only folder.
    fn open_migrated_copy(path: &Path, older: &Connection) -> Result<Self, Error> {
        let folder = tempfile::tempdir().map_err(|error| Error::io(path, &error))?;
        let copy = folder.path().join("copy.db");
        let copied = older.execute("VACUUM INTO ?1", [uri(&copy, "mode=rwc")]);
        copied.map_err(|error| Error::sqlite(&copy, &error))?;
        Self::open_for_writing(&copy)?;
        let (connection, _) = connect_to_read(&copy).map_err(|e| Error::sqlite(&copy, &e))?;
        Ok(Self { connection, path: path.to_owned(), _tidy: None, _copy: Some(folder) })
    }

    /// Opens a store to write to, which is made if there is none.
    pub(crate) fn open_for_writing(path: &Path) -> Result<Self, Error> {
        let exists = inspect(path)?;
        if let Some(folder) = path.parent().filter(|_| !exists) {
            fs::create_dir_all(folder).map_err(|error| Error::io(path, &error))?;
            // Another sweep may have made the store since the look above.
            if claim::is_being_swept(path) && !path.exists() {
                return Err(Error::DeletedInUse(path.to_owned()));
            }
        }
        let connection = connect(path, "mode=rwc").map_err(|e| Error::sqlite(path, &e))?;
        let store = Self { connection, path: path.to_owned(), _tidy: None, _copy: None };
        let version = store.schema_version()?;
        store.refuse_to_migrate_under_a_sweep(version)?;
        store.configure_for_writing().map_err(|error| store.error(error))?;
        if version < SCHEMA_VERSION {
            store.migrate()?;
        }
        store.refresh_motifs()?;
        Ok(store)
    }

    /// Commits `change` without waiting for the disk. It survives the death of the process, and the
    /// next commit's sync covers it. Only for a store with no run yet, which has nothing to lose.
    pub(super) fn unsynced<T>(
        &self,
        change: impl FnOnce() -> Result<T, Error>,
    ) -> Result<T, Error> {
        let set = |level| {
            self.connection.pragma_update(None, "synchronous", level).map_err(|e| self.error(e))
        };
        // Not OFF, under which a power cut could damage the file.
        set("NORMAL")?;
        let changed = change();
        set("FULL")?;
        changed
    }

    /// Opens a store to change, without making one.
    pub(crate) fn open_existing(path: &Path) -> Result<Self, Error> {
        Self::open_read_only(path)?;
        Self::open_for_writing(path)
    }

    /// Starts to write, once any other writer has committed.
    pub(super) fn transaction(&self) -> Result<Transaction<'_>, Error> {
        let begun = Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate);
        begun.map_err(|error| self.error(error))
    }

    /// Runs `change` in one transaction.
    pub(super) fn write<T>(&self, change: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        let transaction = self.transaction()?;
        let value = change()?;
        transaction.commit().map_err(|error| self.error(error))?;
        Ok(value)
    }

    fn schema_version(&self) -> Result<i64, Error> {
        Header::read(&self.connection).map_err(|e| self.error(e))?.schema_version(&self.path)
    }

    fn configure_for_writing(&self) -> rusqlite::Result<()> {
        // SQLite does not wait for the lock that changing the journal mode needs.
        let mut tries = 0;
        loop {
            match self.connection.execute_batch(sql!("open", "configure_writer")) {
                Err(error) if is(&error, ErrorCode::DatabaseBusy) && wait_for_lock(tries) => {}
                ended => return ended,
            }
            tries += 1;
        }
    }

    /// A sweep of this release would have migrated the store before it began.
    fn refuse_to_migrate_under_a_sweep(&self, version: i64) -> Result<(), Error> {
        let is_older = (1..SCHEMA_VERSION).contains(&version);
        if is_older && claim::is_being_swept(&self.path) && self.schema_version()? == version {
            return Err(Error::OlderSweep(self.path.clone()));
        }
        Ok(())
    }

    fn migrate(&self) -> Result<(), Error> {
        self.write(|| {
            // Read again under the lock: another process may have got here first.
            let version = self.schema_version()?;
            self.refuse_to_migrate_under_a_sweep(version)?;
            let pending = &MIGRATIONS[version as usize..];
            let apply = || {
                pending.iter().try_for_each(|script| self.connection.execute_batch(script))?;
                self.connection.pragma_update(None, "application_id", APPLICATION_ID)?;
                self.connection.pragma_update(None, "user_version", SCHEMA_VERSION)
            };
            apply().map_err(|error| self.error(error))
        })
    }
}

/// What a SQLite file says of itself.
struct Header {
    application_id: i64,
    user_version: i64,
    has_tables: bool,
}

impl Header {
    fn read(connection: &Connection) -> rusqlite::Result<Self> {
        connection.query_row(sql!("open", "header"), [], |row| {
            let (application_id, user_version, has_tables) = row.try_into()?;
            Ok(Self { application_id, user_version, has_tables })
        })
    }

    /// The version of our schema, or 0 for a blank file.
    fn schema_version(&self, path: &Path) -> Result<i64, Error> {
        match (self.application_id, self.user_version) {
            (0, 0) if !self.has_tables => Ok(0),
            (APPLICATION_ID, version @ 1..=SCHEMA_VERSION) => Ok(version),
            (APPLICATION_ID, version @ 1..) => Err(Error::Newer { path: path.to_owned(), version }),
            _ => Err(Error::Foreign(path.to_owned())),
        }
    }
}

/// Whether the file exists. Refuses one that is plainly not ours before an ordinary connection
/// could replay its journal or put files beside it.
fn inspect(path: &Path) -> Result<bool, Error> {
    let metadata = match fs::metadata(path) {
        Ok(metadata) => metadata,
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(false),
        Err(error) => return Err(Error::io(path, &error)),
    };
    if !metadata.is_file() || (1..SMALLEST_DATABASE).contains(&metadata.len()) {
        return Err(Error::Foreign(path.to_owned()));
    }
    // Through SQLite, since closing a descriptor of our own would drop this process's locks.
    match connect(path, "mode=ro&immutable=1").and_then(|connection| Header::read(&connection)) {
        Ok(header) => header.schema_version(path).map(|_| true),
        Err(error) if is(&error, ErrorCode::NotADatabase) => Err(Error::Foreign(path.to_owned())),
        // This look takes no lock, so it may have met a write in progress.
        Err(_) => Ok(true),
    }
}

fn connect_to_read(path: &Path) -> rusqlite::Result<(Connection, Header)> {
    let attempt = |parameters| {
        let connection = connect(path, parameters)?;
        Header::read(&connection).map(|header| (connection, header))
    };
    match attempt("mode=ro") {
        // A reader needs a log beside the store. Where it can make none and finds none, nobody is
        // writing.
        Err(error)
            if (is(&error, ErrorCode::ReadOnly) || is(&error, ErrorCode::CannotOpen))
                && !beside(path, "-wal").exists() =>
        {
            attempt("mode=ro&immutable=1")
        }
        ended => ended,
    }
}

fn connect(path: &Path, parameters: &str) -> rusqlite::Result<Connection> {
    let access = if parameters.starts_with("mode=ro") {
        OpenFlags::SQLITE_OPEN_READ_ONLY
    } else {
        OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE
    };
    let flags = access | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let mut connection = Connection::open_with_flags(uri(path, parameters), flags)?;
    connection.busy_handler(Some(wait_for_lock))?;
    // Else SQLite compiles a query again whenever a value that it looks up changes.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    connection.set_prepared_statement_cache_capacity(64);
    Ok(connection)
}

/// A URI in which no path is special, not even `:memory:`.
fn uri(path: &Path, parameters: &str) -> String {
    let mut uri = String::from(if path.is_absolute() { "file://" } else { "file:./" });
    for &byte in path.as_os_str().as_bytes() {
        match byte {
            b'/' | b'.' | b'-' | b'_' => uri.push(byte.into()),
            _ if byte.is_ascii_alphanumeric() => uri.push(byte.into()),
            _ => write!(uri, "%{byte:02x}").expect("a String takes any text"),
        }
    }
    format!("{uri}?{parameters}")
}

/// Waits for as long as another writer takes, unless the user wants to stop.
fn wait_for_lock(tries: i32) -> bool {
    thread::sleep(LOCK_POLL);
    tries < TRIES_WHEN_STOPPING || !interrupt::requested()
}

fn is(error: &rusqlite::Error, code: ErrorCode) -> bool {
    error.sqlite_error_code() == Some(code)
}

/// The file whose name is the store's with a suffix, next to the real file if `path` is a link.
pub(super) fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()).into_os_string();
    name.push(suffix);
    name.into()
}

/// Removes the empty log that a read-only connection leaves beside the store.
pub(super) struct TidyUp(PathBuf);

impl Drop for TidyUp {
    fn drop(&mut self) {
        // SQLite deletes the log when the last connection closes, if that one may write.
        if fs::metadata(beside(&self.0, "-wal")).is_ok_and(|log| log.len() == 0) {
            let _ = connect(&self.0, "mode=rw").and_then(|connection| Header::read(&connection));
        }
    }
}
