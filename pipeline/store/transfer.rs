//! Copies a finished sweep's rows from one store to another.

use std::sync::Arc;

use rusqlite::{Params, Row};

use super::columns::{malformed, parse, parse_optional, read_outcome};
use super::resume::read_digest;
use super::{
    Error, Extent, FunctionRows, InputFile, Record, Recorder, RunId, Store, StoredSkeleton,
    StoredSweep, Trial, Verdict, WHOLE_MODULE, sql,
};

impl Store {
    /// Adds the copies and outcomes of `sweep` to the runs of `target` that have the same labels.
    pub(super) fn export_modules(
        &self,
        sweep: &StoredSweep,
        target: &StoredSweep,
        recorder: &mut Recorder,
    ) -> Result<(), Error> {
        self.export(sql!("transfer", "copies"), [sweep.id], recorder, |row| {
            Ok(Record::Copy {
                file: Arc::new(InputFile::read(row)?),
                digest: read_digest(row)?,
                member: row.get("member")?,
                game: row.get("game")?,
            })
        })?;
        for (&into, run) in target.runs.iter().zip(&target.plan.runs) {
            let values = (sweep.id, &run.label, WHOLE_MODULE);
            self.export(sql!("transfer", "outcomes"), values, recorder, |row| {
                read_function(row, into)
            })?;
            self.export(sql!("transfer", "trials"), (sweep.id, &run.label), recorder, |row| {
                Ok(Record::Trial(Box::new(Trial {
                    run: into,
                    skeleton: parse(row, 0)?,
                    stored: None,
                    is_reused: row.get(1)?,
                    outcome: read_outcome(row, 2)?,
                })))
            })?;
            let from = sweep.run(&run.label);
            self.export(sql!("skeletons", "of_run"), [from], recorder, |row| {
                StoredSkeleton::read(row).map(Record::Skeleton)
            })?;
        }
        Ok(())
    }

    pub(super) fn export_skips(
        &self,
        sweep: &StoredSweep,
        recorder: &mut Recorder,
    ) -> Result<(), Error> {
        self.export(sql!("transfer", "skips"), [sweep.id], recorder, |row| {
            Ok(Record::Skip {
                file: Arc::new(InputFile::read(row)?),
                member: row.get("member")?,
                reason: row.get_ref("reason")?.as_str()?.parse().map_err(malformed)?,
                detail: row.get("detail")?,
            })
        })
    }

    fn export(
        &self,
        sql: &str,
        parameters: impl Params,
        recorder: &mut Recorder,
        read: impl FnMut(&Row) -> rusqlite::Result<Record>,
    ) -> Result<(), Error> {
        let mut query = self.connection.prepare(sql).map_err(|error| self.error(error))?;
        let mut records = query.query_map(parameters, read).map_err(|error| self.error(error))?;
        records.try_for_each(|record| recorder.record(record.map_err(|error| self.error(error))?))
    }
}

fn read_function(row: &Row, run: RunId) -> rusqlite::Result<Record> {
    let verdict = Verdict::Known(read_outcome(row, 6)?, parse_optional(row, 5)?);
    let (id, name, blocks, is_unstructured) = (row.get(1)?, row.get(2)?, row.get(3)?, row.get(4)?);
    let functions =
        vec![FunctionRows { id, name, blocks, is_unstructured, outcomes: vec![(run, verdict)] }];
    Ok(Record::Outcomes { digest: parse(row, 0)?, functions, extent: Extent::All })
}
