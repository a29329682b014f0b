//! Names the entries of an archive and passes them on.

use std::collections::HashMap;
use std::sync::Arc;

use crate::corpus::batch::Kind;
use crate::corpus::limits::{self, MIB};
use crate::corpus::origin::{Names, Origin};
use crate::corpus::payload::{self, Packing, RecordName, Tag};
use crate::corpus::reader::Reader;
use crate::corpus::skip::{Problem, Reason};
use crate::corpus::stream::{Source, Stream};

/// Accounts for whatever an entry holds, which may be another archive.
pub(in crate::corpus) type ReadEntry = fn(&mut Reader<'_, '_>, &Origin, &mut Stream<'_>);

/// How many bytes of a Fossilize database's modules may wait for its application record.
const HELD_BYTES: usize = 16 * MIB;

pub(super) struct Entries<'r, 'a, 'scope> {
    pub(super) reader: &'r mut Reader<'a, 'scope>,
    read_entry: ReadEntry,
    archive: &'r Origin,
    names: Names,
    /// The application of each folder that is a Fossilize database.
    applications: HashMap<String, Arc<str>>,
    held: Vec<Held>,
    held_bytes: usize,
    /// Why the archive gave nothing, for as long as that is so.
    nothing: Option<Problem>,
}

/// A module of a Fossilize database whose game is not yet known.
struct Held {
    folder: String,
    origin: Origin,
    bytes: Vec<u8>,
}

impl<'r, 'a, 'scope> Entries<'r, 'a, 'scope> {
    /// Runs `list`, which adds the entries, and accounts for an archive without any.
    pub(super) fn read(
        reader: &'r mut Reader<'a, 'scope>,
        archive: &'r Origin,
        read_entry: ReadEntry,
        list: impl FnOnce(&mut Self) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        let mut entries = Self {
            reader,
            read_entry,
            archive,
            names: Names::default(),
            applications: HashMap::new(),
            held: Vec::new(),
            held_bytes: 0,
            nothing: Some(Reason::Empty.because("an archive without files")),
        };
        let listed = list(&mut entries);
        entries.release();
        listed.and(entries.nothing.map_or(Ok(()), Err))
    }

    /// Charges for the next entry, of any type. False if the reading is over.
    pub(super) fn admit(&self) -> bool {
        self.reader.budget.charge(limits::ENTRY_COST);
        !self.reader.budget.halted()
    }

    pub(super) fn skip(&mut self, path: &str, problem: Problem) {
        let origin = self.origin(path, tidy(path));
        self.reader.skip(&origin, problem);
    }

    pub(super) fn add(&mut self, path: &str, size: u64, source: Source<'_>) {
        let path = tidy(path);
        let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        let mut stream = Stream::new(source.shorten(), self.reader.budget).expecting(size);
        // Other things are named by 40 hex digits too, so the contents must agree.
        let record = RecordName::of_zip_entry(name).or_else(|| RecordName::of_file(name));
        match record.filter(|_| payload::is_payload(stream.peek(16))) {
            Some(record) => self.add_record(folder, name, record, &mut stream),
            None => {
                let origin = self.origin(path, path);
                if self.reader.output.wants(&origin) {
                    (self.read_entry)(self.reader, &origin, &mut stream);
                }
            }
        }
    }

    /// Treats a database's entries as the records of a `.foz`: only modules are accounted for.
    fn add_record(
        &mut self,
        folder: &str,
        name: &str,
        record: RecordName,
        stream: &mut Stream<'_>,
    ) {
        if record.tag == Tag::Application
            && let Some(game) = payload::application_name(stream.peek(payload::SMALL_RECORD))
        {
            self.applications.entry(folder.to_owned()).or_insert(game);
        }
        if record.tag != Tag::Module {
            self.nothing = self.nothing.take().map(|_| payload::no_shaders());
            return;
        }
        let origin = self.origin(&format!("{folder}{name}"), &format!("{folder}{record}"));
        if !self.reader.output.wants(&origin) {
            return;
        }
        let bytes = match stream.take_rest("the record") {
            Ok(bytes) => bytes,
            Err(problem) => return self.reader.skip(&origin, problem),
        };
        self.held_bytes += bytes.len();
        self.held.push(Held { folder: folder.to_owned(), origin, bytes });
        if self.held_bytes > HELD_BYTES {
            self.release();
        }
    }

    fn release(&mut self) {
        self.held_bytes = 0;
        for Held { folder, origin, bytes } in self.held.drain(..) {
            let origin = match self.applications.get(&folder) {
                Some(game) => origin.of_game(Arc::clone(game)),
                None => origin,
            };
            self.reader.submit(origin, Kind::Record(Packing::Stored), bytes);
        }
    }

    fn origin(&mut self, path: &str, member: &str) -> Origin {
        self.nothing = None;
        self.archive.file(path).member(&self.names.unique(member))
    }
}

fn tidy(path: &str) -> &str {
    path.trim_start_matches("./")
}
