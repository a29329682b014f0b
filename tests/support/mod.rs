//! Runs the real binary in a scratch folder, for every suite of tests.

#![allow(dead_code, reason = "each suite compiles this file and uses a part of it")]

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use rusqlite::types::Value;

/// A file or folder of the repository.
pub(crate) fn repo(path: &str) -> String {
    format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))
}

/// A temporary working directory, which holds the default store.
pub(crate) struct Scratch(tempfile::TempDir);

/// A finished command.
#[derive(Debug)]
pub(crate) struct Ran {
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Ran {
    fn of(mut command: Command) -> Self {
        let output = command.output().unwrap();
        let stderr = without_progress(&String::from_utf8_lossy(&output.stderr));
        let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
        Self { code: output.status.code(), stdout, stderr }
    }

    #[track_caller]
    pub(crate) fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }
}

impl Scratch {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a file, with the folders above it.
    pub(crate) fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    pub(crate) fn command(&self, args: &[impl AsRef<OsStr>]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_spvsweep"));
        command.current_dir(self.0.path()).args(args);
        command
    }

    pub(crate) fn run(&self, args: &[&str]) -> Ran {
        Ran::of(self.command(args))
    }

    /// Runs a script in which `spvsweep` is the binary under test.
    pub(crate) fn shell(&self, script: &str) -> Ran {
        let own = Path::new(env!("CARGO_BIN_EXE_spvsweep")).parent().unwrap();
        let path = format!("{}:{}", own.display(), std::env::var("PATH").unwrap());
        let mut shell = Command::new("bash");
        shell.args(["-c", script]).env("PATH", path).current_dir(self.0.path());
        Ran::of(shell)
    }

    /// Runs a command that must succeed, and returns its standard output.
    #[track_caller]
    pub(crate) fn ok(&self, args: &[&str]) -> String {
        self.run(args).exits(0).stdout
    }

    /// The rows of a query on the default store, as the `sqlite3` shell prints them: `a|b|c`.
    #[track_caller]
    pub(crate) fn rows(&self, sql: &str) -> Vec<String> {
        self.rows_in("spvsweep.db", sql)
    }

    #[track_caller]
    pub(crate) fn rows_in(&self, store: &str, sql: &str) -> Vec<String> {
        let connection = rusqlite::Connection::open(self.path(store)).unwrap();
        let mut statement = connection.prepare(sql).unwrap();
        let columns = statement.column_count();
        let rows = statement.query_map([], |row| {
            let cells = (0..columns).map(|column| match row.get_unwrap(column) {
                Value::Null => String::new(),
                Value::Integer(number) => number.to_string(),
                Value::Real(number) => number.to_string(),
                Value::Text(text) => text,
                Value::Blob(bytes) => format!("{bytes:02x?}"),
            });
            Ok(cells.collect::<Vec<_>>().join("|"))
        });
        rows.unwrap().map(Result::unwrap).collect()
    }
}

/// Whether a command is slow enough to log its progress depends on the machine.
pub(crate) fn without_progress(log: &str) -> String {
    log.split_inclusive('\n').filter(|line| !line.starts_with("[00:")).collect()
}

pub(crate) fn is_running(id: i32) -> bool {
    // A container may have no process that reaps orphans.
    let is_zombie =
        fs::read_to_string(format!("/proc/{id}/stat")).is_ok_and(|it| it.contains(") Z"));
    !is_zombie
        && rustix::process::test_kill_process(rustix::process::Pid::from_raw(id).unwrap()).is_ok()
}
