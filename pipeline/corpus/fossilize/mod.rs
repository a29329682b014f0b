//! Fossilize captures: the `.foz` stream, and the payloads that all database forms share.

mod games;
mod name;
mod payload;
mod records;
mod varint;

use std::collections::HashMap;

use games::Games;
pub(super) use name::{RecordName, Tag};
pub(super) use payload::{
    Packing, SMALL_RECORD, application_name, is_export, is_payload, report_file, report_record,
};
use records::{Damage, Record, Records};

use super::Reason;
use super::batch::Kind;
use super::file::Reader;
use super::place::Place;
use super::skip::Problem;
use super::stream::Stream;

pub(super) const MAGIC: &[u8] = b"\x81FOSSILIZEDB";

pub(super) fn no_shaders() -> Problem {
    Reason::FossilizeMetadata.because("Fossilize records, none of them a shader module")
}

/// Reads a `.foz` or a text database.
pub(super) fn read(
    reader: &mut Reader<'_, '_>,
    place: &Place,
    stream: &mut Stream<'_>,
) -> Result<(), Problem> {
    records::check_contents(stream)?;
    let mut games = Games::new(stream, reader.budget);
    let mut capture = Capture { reader, place, seen: HashMap::new(), accounted: false };
    let mut records = Records::new(stream);
    while !capture.reader.budget.halted()
        && let Some(record) = records.next()
    {
        match record {
            Ok(record) if record.name.tag == Tag::Module => {
                let game = games.of_module(record.name.hash);
                capture.module(
                    &record,
                    game.map_or_else(|| place.clone(), |game| place.of_game(game)),
                );
            }
            Ok(record) => games.note(&record),
            Err(damage) => capture.damage(damage),
        }
    }
    match stream.failure() {
        Some(failure) => Err(failure),
        None if capture.accounted => Ok(()),
        None => Err(no_shaders()),
    }
}

struct Capture<'r, 'a, 'scope> {
    reader: &'r mut Reader<'a, 'scope>,
    place: &'r Place,
    /// How many sound records each module hash has had.
    seen: HashMap<u64, u32>,
    accounted: bool,
}

impl Capture<'_, '_, '_> {
    fn module(&mut self, record: &Record<'_>, capture: Place) {
        self.accounted = true;
        let (hash, packing) = (record.name.hash, record.packing);
        let place = capture.member(&record.name.to_string());
        let count = self.seen.entry(hash).or_default();
        *count = count.saturating_add(1);
        if *count > 1 {
            let detail = format!("record {count} with this hash; as in Fossilize, the first wins");
            return self.reader.skip(&place, Reason::DuplicateRecord.because(detail));
        }
        if let Packing::Deflated { size } = packing {
            self.reader.budget.charge(size as u64);
        }
        if self.reader.output.wants(&place) {
            self.reader.submit(place, Kind::Record(packing), record.stored.to_vec());
        }
    }

    fn damage(&mut self, Damage { name, problem }: Damage) {
        self.accounted = true;
        match name {
            Some(name) => self.reader.skip(&self.place.member(&name.to_string()), problem),
            None => self.reader.skip(self.place, problem),
        }
    }
}
