//! Copies a finished sweep's rows from one store to another.

use std::sync::Arc;

use rusqlite::{Params, Row};

use super::resume::read_digest;
use super::runs::malformed;
use super::{
    Error, Extent, FunctionRows, InputFile, Record, Recorder, RunId, Store, StoredSweep,
    WHOLE_MODULE,
};
use crate::outcome::{Category, Failure, Figures, Outcome};

impl Store {
    /// Adds the copies and outcomes of `sweep` to the runs of `target` that have the same labels.
    pub(super) fn export_modules(
        &self,
        sweep: &StoredSweep,
        target: &StoredSweep,
        recorder: &mut Recorder,
    ) -> Result<(), Error> {
        self.export(sql!("export_copies"), [sweep.id], recorder, |row| {
            Ok(Record::Copy {
                file: Arc::new(InputFile::read(row)?),
                digest: read_digest(row)?,
                member: row.get("member")?,
                game: row.get("game")?,
            })
        })?;
        for (&into, run) in target.runs.iter().zip(&target.plan.runs) {
            let values = (sweep.id, &run.label, WHOLE_MODULE);
            self.export(sql!("export_outcomes"), values, recorder, |row| read_outcome(row, into))?;
        }
        Ok(())
    }

    pub(super) fn export_skips(
        &self,
        sweep: &StoredSweep,
        recorder: &mut Recorder,
    ) -> Result<(), Error> {
        self.export(sql!("export_skips"), [sweep.id], recorder, |row| {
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

/// Columns are taken by position, because a name is looked up anew in each of millions of rows.
fn read_outcome(row: &Row, run: RunId) -> rusqlite::Result<Record> {
    let failure = match row.get_ref(5)?.as_str_or_null()? {
        Some(category) => {
            Some(Failure { category: Category::named(category), detail: row.get(6)? })
        }
        None => None,
    };
    let outcome = Outcome {
        status: row.get_ref(4)?.as_str()?.parse().map_err(malformed)?,
        failure,
        figures: Figures {
            block_splits: row.get(7)?,
            superfluous_branches: row.get(8)?,
            empty_splits: row.get(9)?,
            escaping_values: row.get(10)?,
        },
    };
    let function = FunctionRows {
        id: row.get(1)?,
        name: row.get(2)?,
        blocks: row.get(3)?,
        outcomes: vec![(run, outcome)],
    };
    Ok(Record::Outcomes {
        digest: read_digest(row)?,
        functions: vec![function],
        extent: Extent::All,
    })
}
