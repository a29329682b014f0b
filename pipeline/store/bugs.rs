//! What `triage` reads of a run, and the bugs that it finds there.

use rusqlite::params;

use super::columns::{malformed, parse, parse_optional, read_outcome};
use super::{BugId, Error, Run, RunId, Store, sql};
use crate::corpus::Digest;
use crate::outcome::{Outcome, Status};
use crate::skeleton::Motifs;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FunctionKey {
    pub(crate) module: Digest,
    /// `None` for the whole module.
    pub(crate) function: Option<u32>,
}

/// A valid function, or a whole module, that did not pass.
pub(crate) struct Failing {
    pub(crate) key: FunctionKey,
    pub(crate) skeleton: Option<Digest>,
    pub(crate) motifs: Motifs,
    pub(crate) blocks: u32,
    /// The store's own numbers for those that hold it.
    pub(crate) games: Vec<i64>,
    pub(crate) outcome: Outcome,
}

#[derive(Clone, Debug)]
pub(crate) struct Bug {
    pub(crate) id: BugId,
    pub(crate) title: String,
    pub(crate) status: Status,
    pub(crate) signature: String,
    /// Those of its reproducer.
    pub(crate) motifs: Motifs,
    pub(crate) functions: u32,
    pub(crate) games: u32,
    pub(crate) blocks: u32,
    /// The functions in which no other bug is known.
    pub(crate) would_pass: u32,
    /// `None` for a bug of whole modules, and in an earlier release's triage.
    pub(crate) confirmation: Option<Confirmation>,
}

/// How a skeleton's bug fared on the modules that it came from.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Confirmation {
    pub(crate) tried: u32,
    /// Those that failed in the same way.
    pub(crate) confirmed: u32,
}

impl Store {
    pub(crate) fn failing(&self, run: &Run) -> Result<Vec<Failing>, Error> {
        self.rows(sql!("bugs", "failing"), (run.id, run.sweep), |row| {
            Ok(Failing {
                key: FunctionKey { module: parse(row, 0)?, function: row.get(1)? },
                skeleton: parse_optional(row, 2)?,
                motifs: Motifs::named(row.get_ref(3)?.as_str_or_null()?.unwrap_or_default()),
                games: serde_json::from_str(row.get_ref(4)?.as_str()?).map_err(malformed)?,
                blocks: row.get(5)?,
                outcome: read_outcome(row, 6)?,
            })
        })
    }

    /// Without those whose output was to be run, and could not be.
    pub(crate) fn passing_skeletons(&self, run: RunId) -> Result<Vec<(Digest, Motifs)>, Error> {
        self.rows(sql!("bugs", "passing"), [run], |row| {
            Ok((parse(row, 0)?, Motifs::named(row.get_ref(1)?.as_str()?)))
        })
    }

    /// In place of any that the run had.
    pub(crate) fn set_bugs(
        &self,
        run: RunId,
        bugs: &[Bug],
        blames: &[(FunctionKey, BugId)],
    ) -> Result<(), Error> {
        self.write(|| self.insert_bugs(run, bugs, blames))
    }

    pub(super) fn insert_bugs(
        &self,
        run: RunId,
        bugs: &[Bug],
        blames: &[(FunctionKey, BugId)],
    ) -> Result<(), Error> {
        self.script(sql!("bugs", "clear"), run)?;
        for bug in bugs {
            let Bug { id, title, signature, functions, games, blocks, would_pass, .. } = bug;
            let (status, motifs) = (bug.status.to_string(), bug.motifs.to_string());
            let (tried, confirmed) = bug.confirmation.map(|it| (it.tried, it.confirmed)).unzip();
            let values = params![
                run, id, title, status, signature, motifs, functions, games, blocks, would_pass,
                tried, confirmed
            ];
            self.execute(sql!("bugs", "insert"), values)?;
        }
        blames.iter().try_for_each(|(FunctionKey { module, function }, bug)| {
            self.execute(sql!("bugs", "blame"), (run, module.to_string(), function, bug))
        })
    }

    /// The worst first. Empty if the run was not triaged.
    pub(crate) fn bugs(&self, run: RunId) -> Result<Vec<Bug>, Error> {
        self.rows(sql!("bugs", "of_run"), [run], |row| {
            Ok(Bug {
                id: row.get(0)?,
                title: row.get(1)?,
                status: parse(row, 2)?,
                signature: row.get(3)?,
                motifs: Motifs::named(row.get_ref(4)?.as_str()?),
                functions: row.get(5)?,
                games: row.get(6)?,
                blocks: row.get(7)?,
                would_pass: row.get(8)?,
                confirmation: Option::zip(row.get(9)?, row.get(10)?)
                    .map(|(tried, confirmed)| Confirmation { tried, confirmed }),
            })
        })
    }

    pub(super) fn blames(&self, run: RunId) -> Result<Vec<(FunctionKey, BugId)>, Error> {
        self.rows(sql!("bugs", "blames"), [run], |row| {
            Ok((FunctionKey { module: parse(row, 0)?, function: row.get(1)? }, row.get(2)?))
        })
    }
}
