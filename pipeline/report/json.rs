//! A JSON object whose arrays may be too long to hold in memory.

use std::io::{self, BufWriter, Seek, Write};

use serde_json::{Map, Value};
use tempfile::SpooledTempFile;

use super::escape;

const BYTES_IN_MEMORY: usize = 16 << 20;

/// An array that waits, on disk once it is long, until the members ahead of it are known.
pub(crate) struct LongArray {
    items: BufWriter<SpooledTempFile>,
    is_empty: bool,
}

impl LongArray {
    pub(crate) fn new() -> Self {
        Self { items: BufWriter::new(SpooledTempFile::new(BYTES_IN_MEMORY)), is_empty: true }
    }

    pub(crate) fn push(&mut self, item: &Value) -> io::Result<()> {
        let comma = if std::mem::take(&mut self.is_empty) { "" } else { "," };
        write!(self.items, "{comma}\n    {}", escape::json(item))
    }

    fn write(self, out: &mut dyn Write) -> io::Result<()> {
        let mut items = self.items.into_inner()?;
        items.rewind()?;
        write!(out, "[")?;
        io::copy(&mut items, out)?;
        write!(out, "{}]", if self.is_empty { "" } else { "\n  " })
    }
}

/// Writes `members` and then `arrays`, with a line for each member and for each array's item.
pub(crate) fn write_object(
    out: &mut dyn Write,
    members: &Map<String, Value>,
    arrays: impl IntoIterator<Item = (&'static str, LongArray)>,
) -> io::Result<()> {
    let mut separator = '{';
    for (name, value) in members {
        write!(out, "{separator}\n  \"{name}\": {}", escape::json(value))?;
        separator = ',';
    }
    for (name, array) in arrays {
        write!(out, "{separator}\n  \"{name}\": ")?;
        array.write(out)?;
        separator = ',';
    }
    writeln!(out, "\n}}")
}
