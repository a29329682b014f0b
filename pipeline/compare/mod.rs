//! Changes between runs, and the release gate.
//!
//! Each side is read on its own thread as a stream of modules in one order, and the two streams
//! are merged. Memory does not grow with the runs.

pub(crate) mod baseline;
mod change;
pub(crate) mod gate;
mod pairing;
mod record;
mod side;
mod stored;
mod summary;
pub(crate) mod text;
mod walk;

pub(crate) use change::{Change, Pair, Role};
pub(crate) use pairing::Match;
pub(crate) use record::{Entry, Example, Provenance, Row};
pub(crate) use side::Side;
pub(crate) use stored::StoredRun;
pub(crate) use summary::{Group, PassCount, Summary, Totals};
pub(crate) use walk::{Sequence, compare};

/// Two runs, and what changed between them in sum.
#[derive(Debug)]
pub(crate) struct Comparison {
    pub(crate) base: Provenance,
    pub(crate) candidate: Provenance,
    pub(crate) matching: Match,
    pub(crate) summary: Summary,
}

impl Comparison {
    pub(crate) fn sides(&self) -> [(Role, &Provenance, &Totals); 2] {
        [
            (Role::Base, &self.base, &self.summary.base),
            (Role::Candidate, &self.candidate, &self.summary.candidate),
        ]
    }

    /// What a reader should know of how the runs were made. None of it bears on the verdict.
    pub(crate) fn remarks(&self) -> Vec<String> {
        let (base, candidate) = (&self.base, &self.candidate);
        let checks = base.check.zip(candidate.check).filter(|(old, new)| old != new).map(|(old, new)| {
            format!(
                "The base was judged by check {old} and the candidate by check {new}, so a regression \
                 may be an old fault that is newly seen. Sweep the base again to tell."
            )
        });
        let trips = (base.trips != candidate.trips).then(|| {
            format!(
                "The base had {}, and the candidate {}.",
                counted(base.trips.into(), "trip"),
                candidate.trips
            )
        });
        checks.into_iter().chain(trips).collect()
    }

    /// Each reason why the absence of regressions would prove nothing.
    pub(crate) fn doubts(&self) -> Vec<String> {
        let mut doubts = Vec::new();
        for (role, run, totals) in self.sides() {
            match &run.partial {
                Some(partial) => doubts.push(format!("the {role} {partial}")),
                None if totals.all.functions == 0 => doubts.push(format!("the {role} is empty")),
                None => {}
            }
        }
        if self.base.whole_modules != self.candidate.whole_modules {
            doubts.push("only one of the runs was swept with --whole-modules".to_owned());
        }
        if doubts.is_empty() && self.summary.paired == 0 {
            let hint = match self.matching {
                Match::Digest => "`--match path` pairs modules whose bytes changed",
                Match::Path => "paths are taken below the swept folder",
            };
            doubts.push(format!("the runs have no function in common ({hint})"));
        }
        doubts
    }
}

/// `1 function`, `2 functions`.
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
