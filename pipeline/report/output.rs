//! Standard output, standard error and output files. `println!` would panic on a closed pipe.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use super::escape;

/// Lets `write` write to standard output. A reader that leaves early, as `head` does, stops
/// `write` and is no error, so the command goes on to its own exit code.
pub(crate) fn print<E: From<io::Error>>(
    write: impl FnOnce(&mut dyn Write) -> Result<(), E>,
) -> Result<(), E> {
    let mut out = BufWriter::new(Pipe { inner: io::stdout().lock(), closed: false });
    let written = write(&mut out).and_then(|()| Ok(out.flush()?));
    if out.get_ref().closed { Ok(()) } else { written }
}

/// Writes a message and a line break to standard error, with control characters spelled out.
pub(crate) fn note(message: impl Display) {
    // There is nowhere left to report a failure to.
    let _ = writeln!(io::stderr(), "{}", escape::terminal_lines(&message.to_string()));
}

/// Remembers that the reader left, whatever the layers above make of the error.
struct Pipe<W> {
    inner: W,
    closed: bool,
}

impl<W> Pipe<W> {
    fn watch<T>(&mut self, result: io::Result<T>) -> io::Result<T> {
        result.inspect_err(|error| self.closed |= error.kind() == io::ErrorKind::BrokenPipe)
    }
}

impl<W: Write> Write for Pipe<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let result = self.inner.write(bytes);
        self.watch(result)
    }

    fn flush(&mut self) -> io::Result<()> {
        let result = self.inner.flush();
        self.watch(result)
    }
}

/// Lets `write` write the file that `-o` names, or standard output for `-`. A regular file is
/// replaced only once the new one is complete.
pub(crate) fn save<E: From<io::Error>>(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> Result<(), E>,
) -> Result<(), E> {
    if path == Path::new("-") {
        return print(write);
    }
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return fill(&File::create(path)?, write);
    }
    if is_database(path) {
        return Err(io::Error::other("it is a SQLite database, and was left untouched").into());
    }
    let path = fs::canonicalize(path).unwrap_or_else(|_| PathBuf::from(path));
    let folder = path.parent().unwrap_or(Path::new("."));
    let draft = tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    fill(draft.as_file(), write)?;
    draft.persist(&path).map_err(io::Error::from)?;
    Ok(())
}

/// One slip between `-o` and `--db` would otherwise replace every stored run.
fn is_database(path: &Path) -> bool {
    let mut start = [0; 16];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && &start == b"SQLite format 3\0"
}

fn fill<E: From<io::Error>>(
    file: &File,
    write: impl FnOnce(&mut dyn Write) -> Result<(), E>,
) -> Result<(), E> {
    let mut out = BufWriter::new(file);
    write(&mut out)?;
    Ok(out.flush()?)
}
