//! Fossilize captures as a stream of records.

mod games;
mod records;

use std::collections::HashMap;

use games::Games;
use records::{Damage, Record, Records};

use super::batch::Kind;
use super::origin::Origin;
use super::payload::{Packing, Tag, no_shaders};
use super::reader::Reader;
use super::skip::{Problem, Reason};
use super::stream::Stream;

pub(super) const MAGIC: &[u8] = b"\x81FOSSILIZEDB";

/// Reads a `.foz` or a text database.
pub(super) fn read(
    reader: &mut Reader<'_, '_>,
    origin: &Origin,
    stream: &mut Stream<'_>,
) -> Result<(), Problem> {
    records::check_contents(stream)?;
    let mut games = Games::new(stream, reader.budget);
    let mut capture = Capture { reader, origin, seen: HashMap::new(), accounted: false };
    let mut records = Records::new(stream);
    while !capture.reader.budget.halted()
        && let Some(record) = records.next()
    {
        match record {
            Ok(record) if record.name.tag == Tag::Module => {
                let game = games.of_module(record.name.hash);
                capture.module(
                    &record,
                    game.map_or_else(|| origin.clone(), |game| origin.of_game(game)),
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
    origin: &'r Origin,
    /// How many sound records each module hash has had.
    seen: HashMap<u64, u32>,
    accounted: bool,
}

impl Capture<'_, '_, '_> {
    fn module(&mut self, record: &Record<'_>, capture: Origin) {
        self.accounted = true;
        let (hash, packing) = (record.name.hash, record.packing);
        let origin = capture.member(&record.name.to_string());
        let count = self.seen.entry(hash).or_default();
        *count = count.saturating_add(1);
        if *count > 1 {
            let detail = format!("record {count} with this hash; as in Fossilize, the first wins");
            return self.reader.skip(&origin, Reason::DuplicateRecord.because(detail));
        }
        if let Packing::Deflated { size } = packing {
            self.reader.budget.charge(size as u64);
        }
        if self.reader.output.wants(&origin) {
            self.reader.submit(origin, Kind::Record(packing), record.stored.to_vec());
        }
    }

    fn damage(&mut self, Damage { name, problem }: Damage) {
        self.accounted = true;
        match name {
            Some(name) => self.reader.skip(&self.origin.member(&name.to_string()), problem),
            None => self.reader.skip(self.origin, problem),
        }
    }
}
