//! Holds each pair against the waivers, and gathers the verdict.

use std::path::Path;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::checks::{self, Check};
use super::concern::{Concern, Ruling, Tallies};
use super::policy::Policy;
use super::standing::Standing;
use super::waiver::{Harm, Waiver};
use crate::compare::change::Pair;
use crate::compare::comparison::Comparison;
use crate::compare::record::Example;
use crate::compare::summary::Groups;
use crate::store::Row;

/// How many findings of each concern, waived or not, are kept to be listed. All are counted.
const MAX_LISTED: usize = 250;

/// One function with a concern.
#[derive(Debug)]
pub(crate) struct Finding<'p> {
    pub(crate) concern: Concern,
    pub(crate) subject: Example,
    /// What a regressed function was.
    pub(crate) base: Option<Row>,
    pub(crate) waiver: Option<&'p Waiver>,
}

/// What came of one waiver.
#[derive(Debug)]
pub(crate) struct WaiverUse<'p> {
    pub(crate) waiver: &'p Waiver,
    pub(crate) expired: bool,
    pub(crate) functions: u64,
    /// Why it did not cover some function that it selects.
    pub(crate) fell_short: Option<Shortfall>,
}

#[derive(Debug)]
pub(crate) enum Shortfall {
    NotCovered(Harm),
    SharedWith { game: String },
}

/// Sees each pair of a comparison, and then gives the verdict.
pub(crate) struct Judge<'p> {
    policy: &'p Policy,
    tallies: Tallies,
    verdict: Verdict<'p>,
}

/// The answer to "may I release?", and the grounds for it.
#[derive(Debug, Default)]
pub(crate) struct Verdict<'p> {
    /// Named in the verdict, since a policy that was not found sets no limit.
    pub(crate) policy_file: Option<&'p Path>,
    pub(crate) checks: Vec<Check>,
    /// Every finding that is not waived, by its outcome.
    pub(crate) blocking: Groups<Concern>,
    pub(crate) findings: Vec<Finding<'p>>,
    pub(crate) findings_left_out: u64,
    /// New functions that fail in a way that does not block.
    pub(crate) new_failures: u64,
    /// Functions of the base.
    pub(crate) not_compared: u64,
    pub(crate) waivers: Vec<WaiverUse<'p>>,
    /// Of the candidate's bugs. They bear on the ruling only through waivers.
    pub(crate) standings: Vec<Standing>,
    /// Whether the policy has known bugs, and some failure that blocks was not held against them.
    pub(crate) lacks_triage: bool,
}

impl Verdict<'_> {
    pub(crate) fn ruling(&self) -> Ruling {
        self.checks.iter().map(|check| check.ruling).max().unwrap_or(Ruling::NoVerdict)
    }
}

impl<'p> Judge<'p> {
    pub(crate) fn new(policy: &'p Policy, standings: Vec<Standing>) -> Self {
        // In UTC, so that a waiver ends at the same moment on every machine.
        let today = Timestamp::now().to_zoned_datetime(TimeZone::UTC).date();
        let waivers = policy.waivers.iter().map(|waiver| WaiverUse {
            waiver,
            expired: waiver.expires().is_some_and(|last_day| last_day < today),
            functions: 0,
            fell_short: None,
        });
        let policy_file = policy.file.as_deref();
        let verdict =
            Verdict { policy_file, waivers: waivers.collect(), standings, ..Verdict::default() };
        Self { policy, tallies: Default::default(), verdict }
    }

    pub(crate) fn see(&mut self, pair: Pair<'_>) {
        let Some(concern) = Concern::of(pair) else {
            let fails = matches!(pair, Pair::New(entry) if !entry.row.status.passes());
            self.tallies.new_failures += u64::from(fails);
            return;
        };
        let waiver = self.waive(pair);
        let tally = &mut self.tallies.concerns[concern as usize];
        let count = if waiver.is_some() { &mut tally.waived } else { &mut tally.blocking };
        *count += 1;
        if waiver.is_none() {
            self.verdict.blocking.add(concern, pair.subject());
            let row = pair.subject().row;
            let is_untried = row.bug.as_ref().is_none_or(|bug| bug.novelty.is_none());
            let has_bug = concern.ruling() == Ruling::Fail && !row.status.passes();
            self.verdict.lacks_triage |= self.policy.known_bugs.is_some() && has_bug && is_untried;
        }
        if *count > MAX_LISTED as u64 {
            self.verdict.findings_left_out += 1;
            return;
        }
        let base =
            pair.base().filter(|_| concern == Concern::Regressed).map(|base| base.row.clone());
        let subject = pair.subject().to_example();
        self.verdict.findings.push(Finding { concern, subject, base, waiver });
    }

    /// Credits the waivers that cover the pair, and returns the first of them.
    fn waive(&mut self, pair: Pair<'_>) -> Option<&'p Waiver> {
        let mut selecting: Vec<&mut WaiverUse> = self
            .verdict
            .waivers
            .iter_mut()
            .filter(|used| !used.expired && used.waiver.selects(pair.subject()))
            .collect();
        if selecting.is_empty() {
            return None;
        }
        // A game that held the module in either run is affected.
        let entries = pair.base().into_iter().chain(pair.candidate());
        let games: Vec<&str> = entries.flat_map(|entry| entry.module.games()).collect();
        selecting.retain(|used| used.waiver.game().is_none_or(|game| games.contains(&game)));

        let harm = Harm::of(pair);
        for used in selecting.extract_if(.., |used| !used.waiver.covers(harm)) {
            used.fell_short.get_or_insert(Shortfall::NotCovered(harm));
        }
        let is_waived = |game: &str| {
            selecting.iter().any(|used| used.waiver.game().is_none_or(|named| named == game))
        };
        if let Some(&game) = games.iter().find(|game| !is_waived(game)) {
            for used in selecting {
                used.fell_short.get_or_insert_with(|| Shortfall::SharedWith { game: game.into() });
            }
            return None;
        }
        selecting.iter_mut().for_each(|used| used.functions += 1);
        selecting.first().map(|used| used.waiver)
    }

    pub(crate) fn verdict(mut self, comparison: &Comparison) -> Verdict<'p> {
        for alternative in &comparison.alternatives {
            let count =
                alternative.regressions().filter(|&pair| self.waive(pair).is_none()).count();
            self.tallies.unseen.extend((count > 0).then_some((alternative.matching, count as u64)));
        }
        let coverage = comparison.summary.coverage;
        self.verdict.not_compared = coverage.functions - coverage.compared;
        self.verdict.new_failures = self.tallies.new_failures;
        self.verdict.checks = checks::all(self.policy, comparison, &self.tallies);
        self.verdict.findings.sort_by_key(|finding| (finding.waiver.is_some(), finding.concern));
        self.verdict
    }
}
