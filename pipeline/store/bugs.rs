//! What `triage` reads of a run, and the bugs that it finds there.

use std::fmt;
use std::path::PathBuf;

use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr};

use super::columns::{malformed, parse, parse_optional, read_outcome};
use super::skeletons::{pack, unpack};
use super::{BugId, Error, Run, RunId, Store, sql};
use crate::case::Case;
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
    /// The store's own numbers for those that hold it.
    pub(crate) games: Vec<i64>,
    pub(crate) outcome: Outcome,
}

/// All that a triage leaves in the store.
#[derive(Default)]
pub(crate) struct Triage {
    /// The worst first.
    pub(crate) bugs: Vec<Bug>,
    pub(crate) blames: Vec<(FunctionKey, BugId)>,
    pub(crate) known: Vec<KnownBug>,
}

/// It prints as `bug 2 (new): fallthrough: wrong result`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct BugName {
    pub(crate) id: BugId,
    pub(crate) title: String,
    /// `None` if the triage had no folder of known bugs.
    pub(crate) novelty: Option<Novelty>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Novelty {
    New,
    /// With its name in the folder of known bugs.
    Known(String),
}

impl BugName {
    /// From the columns `title`, `known` and `is_new`, which start at `first`.
    pub(super) fn read(id: BugId, row: &Row, first: usize) -> rusqlite::Result<Self> {
        let novelty = match (row.get(first + 1)?, row.get::<_, Option<bool>>(first + 2)?) {
            (Some(name), _) => Some(Novelty::Known(name)),
            (None, is_new) => is_new.map(|_| Novelty::New),
        };
        Ok(Self { id, title: row.get(first)?, novelty })
    }

    pub(crate) fn known(&self) -> Option<&str> {
        if let Some(Novelty::Known(name)) = &self.novelty { Some(name) } else { None }
    }
}

impl fmt::Display for BugName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { id, title, novelty } = self;
        match novelty {
            None => write!(f, "bug {id}: {title}"),
            Some(Novelty::New) => write!(f, "bug {id} (new): {title}"),
            Some(Novelty::Known(name)) => write!(f, "bug {id} (known as {name}): {title}"),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Bug {
    pub(crate) name: BugName,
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
    /// `None` in an earlier release's triage.
    pub(crate) filed: Option<Filed>,
}

/// What was written for a bug.
#[derive(Clone, Debug)]
pub(crate) struct Filed {
    pub(crate) folder: PathBuf,
    /// Of the reproducer.
    pub(crate) digest: Digest,
    /// The reproducer, unless it holds code of a shader.
    pub(crate) skeleton: Option<Case>,
    pub(crate) marks: Vec<Mark>,
}

/// A part of a reproducer that is its bug's cause, by the ids in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Mark {
    Block(u32),
    Edge(u32, u32),
    Value(u32),
}

/// One bug of the user's folder, and what became of it in a run.
#[derive(Clone, Debug)]
pub(crate) struct KnownBug {
    pub(crate) name: String,
    pub(crate) state: KnownState,
    pub(crate) title: Option<String>,
    pub(crate) link: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum KnownState {
    /// Some failure was put down to it.
    #[strum(serialize = "known")]
    Met,
    /// None was, and its reproducer still fails.
    NotMet,
    /// Its reproducer fails with another status or category than it says.
    Changed,
    /// Its reproducer passes.
    Fixed,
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
                games: serde_json::from_str(row.get_ref(3)?.as_str()?).map_err(malformed)?,
                outcome: read_outcome(row, 4)?,
            })
        })
    }

    /// A sample of the skeletons, or the whole modules, that passed. It lacks those whose output
    /// was to be run, and could not be.
    pub(crate) fn passing(&self, run: &Run, most: u32) -> Result<Vec<Digest>, Error> {
        self.rows(sql!("bugs", "passing"), (run.id, run.whole_modules, most), |row| parse(row, 0))
    }

    /// In place of any that the run had.
    pub(crate) fn set_triage(&self, run: RunId, triage: &Triage) -> Result<(), Error> {
        self.write(|| self.insert_triage(run, triage))
    }

    pub(super) fn insert_triage(&self, run: RunId, triage: &Triage) -> Result<(), Error> {
        self.script(sql!("bugs", "clear"), run)?;
        triage.bugs.iter().try_for_each(|bug| self.insert_bug(run, bug))?;
        for (FunctionKey { module, function }, bug) in &triage.blames {
            self.execute(sql!("bugs", "blame"), (run, module.to_string(), function, bug))?;
        }
        for KnownBug { name, state, title, link } in &triage.known {
            self.execute(
                sql!("bugs", "insert_known"),
                (run, name, state.to_string(), title, link),
            )?;
        }
        Ok(())
    }

    fn insert_bug(&self, run: RunId, bug: &Bug) -> Result<(), Error> {
        let Bug { name, signature, functions, games, blocks, would_pass, .. } = bug;
        let (status, motifs) = (bug.status.to_string(), bug.motifs.to_string());
        let (tried, confirmed) = bug.confirmation.map(|it| (it.tried, it.confirmed)).unzip();
        let is_new = name.novelty.as_ref().map(|novelty| *novelty == Novelty::New);
        let filed = bug.filed.as_ref();
        let folder = filed.map(|it| it.folder.to_string_lossy());
        let digest = filed.map(|it| it.digest.to_string());
        let packed = filed.and_then(|it| it.skeleton.as_ref()).map(pack);
        let marks = filed.map(|it| serde_json::json!(it.marks).to_string());
        let values = params![
            run,
            name.id,
            name.title,
            status,
            signature,
            motifs,
            functions,
            games,
            blocks,
            would_pass,
            tried,
            confirmed,
            name.known(),
            is_new,
            folder,
            digest,
            packed,
            marks
        ];
        self.execute(sql!("bugs", "insert"), values)
    }

    pub(super) fn triage(&self, run: RunId) -> Result<Triage, Error> {
        let blames = self.rows(sql!("bugs", "blames"), [run], |row| {
            Ok((FunctionKey { module: parse(row, 0)?, function: row.get(1)? }, row.get(2)?))
        })?;
        Ok(Triage { bugs: self.bugs(run)?, blames, known: self.known_bugs(run)? })
    }

    /// The worst first. Empty if the run was not triaged.
    pub(crate) fn bugs(&self, run: RunId) -> Result<Vec<Bug>, Error> {
        self.rows(sql!("bugs", "of_run"), [run], |row| {
            Ok(Bug {
                name: BugName::read(row.get(0)?, row, 1)?,
                status: parse(row, 4)?,
                signature: row.get(5)?,
                motifs: Motifs::named(row.get_ref(6)?.as_str()?),
                functions: row.get(7)?,
                games: row.get(8)?,
                blocks: row.get(9)?,
                would_pass: row.get(10)?,
                confirmation: Option::zip(row.get(11)?, row.get(12)?)
                    .map(|(tried, confirmed)| Confirmation { tried, confirmed }),
                filed: parse_optional(row, 13)?
                    .map(|digest| Filed::read(digest, row))
                    .transpose()?,
            })
        })
    }

    /// By name.
    pub(crate) fn known_bugs(&self, run: RunId) -> Result<Vec<KnownBug>, Error> {
        self.rows(sql!("bugs", "known"), [run], |row| {
            Ok(KnownBug {
                name: row.get(0)?,
                state: parse(row, 1)?,
                title: row.get(2)?,
                link: row.get(3)?,
            })
        })
    }
}

impl Filed {
    fn read(digest: Digest, row: &Row) -> rusqlite::Result<Self> {
        let packed = row.get_ref(15)?.as_blob_or_null()?;
        Ok(Self {
            folder: row.get::<_, String>(14)?.into(),
            digest,
            skeleton: packed.map(|packed| unpack(packed, digest)).transpose()?,
            marks: serde_json::from_str(row.get_ref(16)?.as_str()?).map_err(malformed)?,
        })
    }
}
