//! What passed and what failed, and how well a cause tells the two apart.

use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::cause::{Cause, Condition};
use super::reproducer::Symptom;
use super::traits::Traits;

/// Where a case comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    /// The run, or the generator.
    Independent,
    /// An edit of a failure. It can refute a cause, but a hundred that fail say little more than one.
    Derived,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Tally {
    pub(super) failing: usize,
    pub(super) passing: usize,
    /// Those that fail in another way. A tool shows only its first fault, so they may have this too.
    pub(super) masked: usize,
}

impl Tally {
    /// Without the masked ones.
    pub(super) fn total(self) -> usize {
        self.failing + self.passing
    }

    /// Whether at least half fail.
    pub(super) fn is_likely(self) -> bool {
        self.failing >= self.passing.max(1)
    }

    pub(super) fn odds(self) -> f64 {
        self.failing as f64 / (self.passing + 1) as f64
    }

    pub(super) fn precision(self) -> f64 {
        self.failing as f64 / self.total().max(1) as f64
    }
}

/// Of the cases in which a cause holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Fit {
    pub(super) all: Tally,
    pub(super) independent: Tally,
}

/// A part of the evidence, sorted as a [`Tally`] counts it.
pub(super) struct Cases {
    failing: FixedBitSet,
    passing: FixedBitSet,
    masked: FixedBitSet,
}

#[derive(Default)]
pub(super) struct Evidence {
    /// The exact causes so far.
    settled: FxHashSet<(Cause, Symptom)>,
    cases: Vec<Traits>,
    independent: FixedBitSet,
    /// The cases with each symptom. `None` has those that pass.
    outcomes: FxHashMap<Option<Symptom>, FixedBitSet>,
    /// The cases in which each holds, as far as they have been looked at.
    holders: FxHashMap<Condition, FixedBitSet>,
}

impl Evidence {
    pub(super) fn add(&mut self, traits: Traits, symptom: Option<&Symptom>, source: Source) {
        let outcome = self.outcomes.entry(symptom.map(Symptom::general)).or_default();
        outcome.grow_and_insert(self.cases.len());
        if source == Source::Independent {
            self.independent.grow_and_insert(self.cases.len());
        }
        self.cases.push(traits);
    }

    /// Takes note that this cause is enough to bring about failures with this symptom.
    pub(super) fn settle(&mut self, cause: &Cause, symptom: &Symptom) {
        self.settled.insert((cause.clone(), symptom.general()));
    }

    /// The cases that can tell of the cause of these reproducers. A failure that the cause of
    /// another bug explains cannot.
    pub(super) fn bearing_on(&mut self, examples: &[&Traits], symptom: &Symptom) -> Cases {
        let outcome = |outcome| self.outcomes.get(&outcome).cloned().unwrap_or_default();
        let (mut failing, passing) = (outcome(Some(symptom.general())), outcome(None));
        let mut masked = self.holding(&Cause::default());
        masked.difference_with(&(&failing | &passing));
        for (cause, own) in self.settled.clone() {
            if own == symptom.general() && !examples.iter().any(|it| cause.holds_in(it)) {
                failing.difference_with(&self.holding(&cause));
            }
        }
        Cases { failing, passing, masked }
    }

    pub(super) fn fit(&mut self, cause: &Cause, among: &Cases) -> Fit {
        let holding = self.holding(cause);
        let tally = |cases: &FixedBitSet| Tally {
            failing: among.failing.intersection_count(cases),
            passing: among.passing.intersection_count(cases),
            masked: among.masked.intersection_count(cases),
        };
        Fit { all: tally(&holding), independent: tally(&(&holding & &self.independent)) }
    }

    /// Whether `then` holds in each case in which `given` does.
    pub(super) fn implies(&mut self, given: &Cause, then: &Cause) -> bool {
        self.holding(given).is_subset(&self.holding(then))
    }

    fn holding(&mut self, cause: &Cause) -> FixedBitSet {
        let mut holding = FixedBitSet::with_capacity(self.cases.len());
        holding.insert_range(..);
        for condition in &cause.0 {
            let holders = self.holders.entry(condition.clone()).or_default();
            let seen = holders.len();
            holders.grow(self.cases.len());
            for (at, traits) in self.cases.iter().enumerate().skip(seen) {
                holders.set(at, condition.holds_in(traits));
            }
            holding.intersect_with(holders);
        }
        holding
    }
}
