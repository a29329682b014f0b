//! The entries of zip and tar archives, whatever each holds.

mod tar;
mod zip;

use std::collections::HashMap;
use std::sync::Arc;

pub(super) use self::tar::read as read_tar;
pub(super) use self::zip::read as read_zip;
use super::Reason;
use super::batch::Kind;
use super::file::Reader;
use super::fossilize::{self, Packing, RecordName, Tag};
use super::limits::{self, MIB};
use super::place::{Names, Place};
use super::skip::Problem;
use super::stream::{Source, Stream};

/// How many bytes of a Fossilize database's modules may wait for its application record.
const HELD_BYTES: usize = 16 * MIB;

/// Names an archive's entries and passes them on.
struct Entries<'r, 'a, 'scope> {
    reader: &'r mut Reader<'a, 'scope>,
    archive: &'r Place,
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
    place: Place,
    bytes: Vec<u8>,
}

impl<'r, 'a, 'scope> Entries<'r, 'a, 'scope> {
    /// Runs `list`, which adds the entries, and accounts for an archive without any.
    fn read(
        reader: &'r mut Reader<'a, 'scope>,
        archive: &'r Place,
        list: impl FnOnce(&mut Self) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        let mut entries = Self {
            reader,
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
    fn admit(&self) -> bool {
        self.reader.budget.charge(limits::ENTRY_COST);
        !self.reader.budget.halted()
    }

    fn skip(&mut self, path: &str, problem: Problem) {
        let place = self.place(path, tidy(path));
        self.reader.skip(&place, problem);
    }

    fn add(&mut self, path: &str, size: u64, source: Source<'_>) {
        let path = tidy(path);
        let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        let mut stream = Stream::new(source.shorten(), self.reader.budget).expecting(size);
        // Other things are named by 40 hex digits too, so the contents must agree.
        let record = RecordName::of_zip_entry(name).or_else(|| RecordName::of_file(name));
        match record.filter(|_| fossilize::is_payload(stream.peek(16))) {
            Some(record) => self.add_record(folder, name, record, &mut stream),
            None => {
                let place = self.place(path, path);
                if self.reader.output.wants(&place) {
                    self.reader.read(&place, &mut stream);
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
            && let Some(game) = fossilize::application_name(stream.peek(fossilize::SMALL_RECORD))
        {
            self.applications.entry(folder.to_owned()).or_insert(game);
        }
        if record.tag != Tag::Module {
            self.nothing = self.nothing.take().map(|_| fossilize::no_shaders());
            return;
        }
        let place = self.place(&format!("{folder}{name}"), &format!("{folder}{record}"));
        if !self.reader.output.wants(&place) {
            return;
        }
        let bytes = match stream.take_rest("the record") {
            Ok(bytes) => bytes,
            Err(problem) => return self.reader.skip(&place, problem),
        };
        self.held_bytes += bytes.len();
        self.held.push(Held { folder: folder.to_owned(), place, bytes });
        if self.held_bytes > HELD_BYTES {
            self.release();
        }
    }

    fn release(&mut self) {
        self.held_bytes = 0;
        for Held { folder, place, bytes } in self.held.drain(..) {
            let place = match self.applications.get(&folder) {
                Some(game) => place.of_game(Arc::clone(game)),
                None => place,
            };
            self.reader.submit(place, Kind::Record(Packing::Stored), bytes);
        }
    }

    fn place(&mut self, path: &str, member: &str) -> Place {
        self.nothing = None;
        self.archive.file(path).member(&self.names.unique(member))
    }
}

fn tidy(path: &str) -> &str {
    path.trim_start_matches("./")
}
