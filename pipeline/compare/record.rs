//! What a run recorded, in one shape for stores and baselines.

use std::fmt;

use crate::corpus::Digest;
use crate::figure::Figures;
use crate::outcome::Status;
use crate::skeleton::Motifs;
use crate::store::BugId;

/// The outcome of one function, or of a whole module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Row {
    /// The result id, or `None` for an outcome of the whole module.
    pub(crate) function: Option<u32>,
    pub(crate) name: Option<String>,
    pub(crate) status: Status,
    pub(crate) category: Option<String>,
    pub(crate) detail: Option<String>,
    pub(crate) blocks: Option<u32>,
    pub(crate) figures: Figures,
    /// Those of a failure's skeleton, where the store has that.
    pub(crate) motifs: Motifs,
    /// Its number and title, once the run is triaged.
    pub(crate) bug: Option<(BugId, String)>,
}

impl Row {
    /// `main (%4)`, `%4` or `whole module`.
    pub(crate) fn title(&self) -> String {
        match (self.function, &self.name) {
            (Some(id), Some(name)) => format!("{name} (%{id})"),
            (Some(id), None) => format!("%{id}"),
            (None, _) => "whole module".to_owned(),
        }
    }

    /// `bug 2: fallthrough: wrong result`
    pub(crate) fn bug_name(&self) -> Option<String> {
        self.bug.as_ref().map(|(id, title)| format!("bug {id}: {title}"))
    }

    /// `ok` or `failed (merge-phi)`.
    pub(crate) fn outcome(&self) -> String {
        match &self.category {
            Some(category) => format!("{} ({category})", self.status),
            None => self.status.to_string(),
        }
    }
}

/// Where one copy of a module was found.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place {
    /// As the user would type it. A baseline knows only `below`.
    pub(crate) path: String,
    /// The path below the swept folder.
    pub(crate) below: String,
    pub(crate) member: Option<String>,
    pub(crate) game: String,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.path)?;
        self.member.iter().try_for_each(|member| write!(f, " [{member}]"))
    }
}

/// A module's copies, and its rows in order of function id.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Module {
    pub(crate) digest: Digest,
    pub(crate) places: Vec<Place>,
    pub(crate) rows: Vec<Row>,
}

impl Module {
    /// The games that hold a copy, each once.
    pub(crate) fn games(&self) -> Vec<&str> {
        let mut games: Vec<&str> = self.places.iter().map(|place| place.game.as_str()).collect();
        games.sort_unstable();
        games.dedup();
        games
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        self.rows.iter().map(move |row| Entry { module: self, row })
    }
}

/// A row with the module that it belongs to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry<'a> {
    pub(crate) module: &'a Module,
    pub(crate) row: &'a Row,
}

impl<'a> Entry<'a> {
    /// The copy that stands for all of them in a listing.
    pub(crate) fn place(self) -> Option<&'a Place> {
        self.module.places.iter().min()
    }

    pub(crate) fn to_example(self) -> Example {
        let place = self.place().cloned().unwrap_or_default();
        Example { digest: self.module.digest, place, row: self.row.clone() }
    }
}

/// An [`Entry`] that is kept to be shown.
#[derive(Clone, Debug)]
pub(crate) struct Example {
    pub(crate) digest: Digest,
    pub(crate) place: Place,
    pub(crate) row: Row,
}

impl Example {
    /// Enough of the digest for `show`, `extract` and a waiver.
    pub(crate) fn short_digest(&self) -> String {
        self.digest.to_string()[..12].to_owned()
    }

    /// Keeps whichever has fewer blocks. Ties are broken so that the order of offers is no matter.
    pub(crate) fn keep_smaller(&mut self, other: Entry<'_>) {
        let key = |digest, row: &Row| (row.blocks.unwrap_or(u32::MAX), digest, row.function);
        if key(other.module.digest, other.row) < key(self.digest, &self.row) {
            *self = other.to_example();
        }
    }
}

/// What a verdict says of a run, besides its rows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Provenance {
    pub(crate) label: String,
    /// Where the run is kept: `run 3 of spvsweep.db`, or a baseline's file name.
    pub(crate) origin: String,
    pub(crate) is_baseline: bool,
    pub(crate) structurizer: String,
    pub(crate) tool_version: String,
    /// In UTC, as RFC 3339.
    pub(crate) started: String,
    pub(crate) inputs: Vec<String>,
    pub(crate) whole_modules: bool,
    /// 1 for a structurizer in this process.
    pub(crate) trips: u32,
    /// The version of the check that judged an external tool.
    pub(crate) check: Option<u32>,
    /// Why the run holds only a part of its inputs, as the end of a sentence about it.
    pub(crate) partial: Option<String>,
}
