//! The skeletons themselves, which hold control flow and nothing else of a shader.

use std::io;

use rusqlite::Row;

use super::columns::{malformed, parse};
use super::{Error, FunctionKey, InputFile, Record, Run, RunId, Store, sql};
use crate::case::{Case, Scope};
use crate::corpus::Digest;
use crate::skeleton::Motifs;

pub(crate) struct StoredSkeleton {
    pub(crate) digest: Digest,
    /// Its words, in Zstandard.
    pub(super) packed: Vec<u8>,
    pub(super) motifs: Motifs,
}

impl StoredSkeleton {
    pub(crate) fn new(case: &Case, motifs: Motifs) -> Self {
        Self { digest: case.digest(), packed: pack(case), motifs }
    }

    pub(super) fn read(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            digest: parse(row, 0)?,
            packed: row.get(1)?,
            motifs: Motifs::named(row.get_ref(2)?.as_str()?),
        })
    }

    pub(super) fn unpack(&self) -> rusqlite::Result<Case> {
        unpack(&self.packed, self.digest)
    }
}

pub(super) fn pack(case: &Case) -> Vec<u8> {
    zstd::bulk::compress(&case.bytes(), 1).expect("any bytes can be compressed")
}

pub(super) fn unpack(packed: &[u8], digest: Digest) -> rusqlite::Result<Case> {
    let bytes = zstd::decode_all(packed).map_err(malformed)?;
    let words = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    let case = Case::new(Scope::Skeleton, words)
        .ok()
        .filter(|it| it.digest() == digest && !it.module().bodies().is_empty());
    case.ok_or_else(|| malformed(io::Error::other("a stored skeleton is damaged")))
}

impl Store {
    pub(crate) fn skeleton(&self, digest: Digest) -> Result<Case, Error> {
        self.stored_skeleton(digest)?.unpack().map_err(|error| self.error(error))
    }

    pub(super) fn stored_skeleton(&self, digest: Digest) -> Result<StoredSkeleton, Error> {
        let found =
            self.rows(sql!("skeletons", "find"), [digest.to_string()], StoredSkeleton::read);
        found?.pop().ok_or_else(|| self.error(rusqlite::Error::QueryReturnedNoRows))
    }

    pub(crate) fn skeletons_of(&self, run: RunId) -> Result<Vec<Digest>, Error> {
        self.rows(sql!("skeletons", "digests"), [run], |row| parse(row, 0))
    }

    /// How many of the run's valid functions name no skeleton.
    pub(crate) fn count_without_skeleton(&self, run: RunId) -> Result<u64, Error> {
        let count: i64 = self.rows(sql!("skeletons", "count_without"), [run], |row| row.get(0))?[0];
        Ok(count.cast_unsigned())
    }

    /// Whether any of the run's rows names its skeleton.
    pub(crate) fn has_skeletons(&self, run: RunId) -> Result<bool, Error> {
        Ok(self.rows(sql!("skeletons", "any"), [run], |row| row.get(0))?[0])
    }

    /// The modules with a valid function whose row names no skeleton, each with a file that holds it.
    pub(crate) fn lacking_skeletons(&self, run: &Run) -> Result<Vec<(Digest, InputFile)>, Error> {
        self.rows(sql!("skeletons", "lacking"), (run.id, run.sweep), |row| {
            Ok((parse(row, 0)?, InputFile::read(row)?))
        })
    }

    pub(crate) fn attach_skeletons(
        &self,
        run: &Run,
        skeletons: Vec<StoredSkeleton>,
        functions: &[(FunctionKey, Digest)],
    ) -> Result<(), Error> {
        self.write(|| {
            let mut recorder = self.recorder(run.sweep)?;
            skeletons.into_iter().try_for_each(|it| recorder.record(Record::Skeleton(it)))?;
            functions.iter().try_for_each(|(FunctionKey { module, function }, skeleton)| {
                let values = (run.id, module.to_string(), function, skeleton.to_string());
                self.execute(sql!("skeletons", "attach"), values)
            })
        })
    }
}
