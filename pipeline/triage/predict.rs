//! Seeks what predicts a failure, among all that its reproducers have.

use rustc_hash::FxHashSet;

use super::cause::{Cause, Condition};
use super::detail::Detail;
use super::evidence::{Cases, Evidence, Fit, Tally};
use super::reproducer::Symptom;
use super::traits::{Properties, Property, Traits};

/// The causes that are refined further in each step of the search, and the number of steps.
const BEAM: usize = 8;
const STEPS: usize = 4;
/// A cause is rated as if it also held in this many cases that pass, so that a few prove little.
const DOUBT: f64 = 2.0;
/// What a derived case counts for, beside an independent one.
const DERIVED_WEIGHT: f64 = 0.2;
/// How much a case that fails in another way speaks against a cause, beside one that passes.
const MASKED_WEIGHT: f64 = 0.25;
/// What each thing that a cause asks for takes from its rating.
const PRICE: f64 = 0.08;
const PRICE_OF_NARROWING: f64 = 0.2;
/// How much its number of failures counts, beside its precision.
const BREADTH: f64 = 0.1;
/// An exact cause has at least this precision, and this many independent failures.
const EXACT: f64 = 0.95;
const LEAST_SUPPORT: usize = 6;
const EXACT_BONUS: f64 = 0.1;
const GENERAL_PENALTY: f64 = 0.5;
/// With the lead, the odds of a failure are at least this many times the usual ones.
const LEAST_ODDS_RATIO: f64 = 2.0;
/// Of a lead's failures, the share that a narrower cause has to keep.
const LEAST_SHARE: f64 = 0.5;

impl Fit {
    /// Whether it is shown to bring the failure about.
    pub(super) fn is_exact(self) -> bool {
        self.all.precision() >= EXACT && self.independent.failing >= LEAST_SUPPORT
    }

    /// Rises with its precision and its number of failures, on a scale of logarithms.
    fn merit(self) -> f64 {
        let weighed = |count: fn(Tally) -> usize| {
            let (independent, derived) =
                (count(self.independent), count(self.all) - count(self.independent));
            independent as f64 + DERIVED_WEIGHT * derived as f64
        };
        let failing = weighed(|it| it.failing);
        (failing / (weighed(Tally::total) + MASKED_WEIGHT * weighed(|it| it.masked) + DOUBT)).ln()
            + BREADTH * failing.ln()
    }
}

/// One unusual thing that says much about whether a case fails. It need not be enough for a
/// failure: a block that is skipped, for one, shows only if it has an effect.
#[derive(Clone)]
pub(super) struct Lead {
    pub(super) cause: Cause,
    /// How much it says.
    pub(super) gain: f64,
    /// The independent failures that have it.
    failing: usize,
}

/// The search for one bug's cause. What it finds holds in each of the `examples` that it is given.
pub(super) struct Predictor<'a> {
    evidence: &'a mut Evidence,
    cases: Cases,
    /// Of all the independent ones.
    usual: Tally,
    is_wrong_result: bool,
}

impl<'a> Predictor<'a> {
    /// `reproducers` are all those of the bug.
    pub(super) fn new(
        evidence: &'a mut Evidence,
        symptom: &Symptom,
        reproducers: &[&Traits],
    ) -> Self {
        let cases = evidence.bearing_on(reproducers, symptom);
        Self {
            usual: evidence.fit(&Cause::default(), &cases).independent,
            cases,
            evidence,
            is_wrong_result: symptom.is_wrong_result(),
        }
    }

    pub(super) fn fit(&mut self, cause: &Cause) -> Fit {
        self.evidence.fit(cause, &self.cases)
    }

    /// How much a cause says about whether a case fails, less what it takes to say it.
    fn gain(&self, cause: &Cause, fit: Fit) -> f64 {
        information(fit.independent, self.usual) - self.weight(cause)
    }

    /// The one that says most comes first.
    pub(super) fn leads(&mut self, examples: &[&Traits]) -> Vec<Lead> {
        let mut leads = Vec::new();
        for cause in Cause::default().refinements(examples).into_iter().filter(Cause::is_unusual) {
            let fit = self.fit(&cause);
            let (own, gain) = (fit.independent, self.gain(&cause, fit));
            if own.odds() >= LEAST_ODDS_RATIO * self.usual.odds() && gain > 0.0 {
                leads.push(Lead { cause, gain, failing: own.failing });
            }
        }
        leads.sort_by(|one, other| other.gain.total_cmp(&one.gain));
        leads
    }

    /// It is empty if nothing that they share predicts the failure.
    pub(super) fn best_cause(&mut self, examples: &[&Traits]) -> (Cause, Fit) {
        let mut best = self.rated(Cause::default(), PRICE);
        let (mut beam, mut seen) = (vec![Cause::default()], FxHashSet::default());
        for _ in 0..STEPS {
            let mut refinements =
                Vec::from_iter(beam.iter().flat_map(|it| it.refinements(examples)));
            refinements.retain(|cause| seen.insert(cause.clone()));
            let mut next = Vec::from_iter(refinements.into_iter().map(|it| self.rated(it, PRICE)));
            next.sort_by(|one, other| other.rating.total_cmp(&one.rating));
            // Causes that hold in the same cases would crowd out the others.
            next.dedup_by_key(|rated| rated.fit);
            beam = next.iter().take(BEAM).map(|rated| rated.cause.clone()).collect();
            if let Some(first) = next.into_iter().next().filter(|it| it.rating > best.rating) {
                best = first;
            }
        }
        self.without_implied(best.cause, best.fit)
    }

    /// The lead, with one more thing that its block has in most of its failures, if that predicts
    /// far better. More would mostly fit the evidence by chance.
    pub(super) fn narrowed(&mut self, lead: &Lead, examples: &[&Traits]) -> (Cause, Fit) {
        let mut best = self.rated(lead.cause.clone(), PRICE_OF_NARROWING);
        for cause in lead.cause.refinements(examples).into_iter().filter(|it| it.0.len() == 1) {
            let rated = self.rated(cause, PRICE_OF_NARROWING);
            let is_wide = rated.fit.independent.failing as f64 >= LEAST_SHARE * lead.failing as f64;
            if is_wide && rated.rating > best.rating {
                best = rated;
            }
        }
        self.without_implied(best.cause, best.fit)
    }

    /// A later step may have made what an earlier one asked for needless.
    fn without_implied(&mut self, cause: Cause, fit: Fit) -> (Cause, Fit) {
        match cause.generalizations().into_iter().find(|it| self.fit(it) == fit) {
            Some(plainer) => self.without_implied(plainer, fit),
            None => (cause, fit),
        }
    }

    fn rated(&mut self, cause: Cause, price: f64) -> Rated {
        let fit = self.fit(&cause);
        Rated { rating: self.rating(&cause, fit, price), cause, fit }
    }

    /// Of several causes, the best rated of those that speak for more than a few of the failures.
    pub(super) fn choose(&self, rivals: Vec<(Cause, Fit)>) -> Option<(Cause, Fit)> {
        let gain = |(cause, fit): &(Cause, Fit)| self.gain(cause, *fit);
        let rating = |(cause, fit): &(Cause, Fit)| self.rating(cause, *fit, PRICE_OF_NARROWING);
        let most = rivals.iter().map(gain).fold(f64::MIN, f64::max);
        let wide = rivals.into_iter().filter(|rival| gain(rival) >= most - most.abs() / 2.0);
        wide.max_by(|one, other| rating(one).total_cmp(&rating(other)))
    }

    fn rating(&self, cause: &Cause, fit: Fit, price: f64) -> f64 {
        let bonus = match fit.is_exact() {
            true => EXACT_BONUS,
            // Where faults are many, most loops may fail, each for a reason of its own.
            false if cause.is_general() => -GENERAL_PENALTY,
            false => 0.0,
        };
        fit.merit() + bonus - price * self.weight(cause)
    }

    /// Of two causes that predict alike, the one that a person would name weighs less.
    fn weight(&self, cause: &Cause) -> f64 {
        let mut weight = 0.0;
        for condition in &cause.0 {
            weight += 0.5;
            let Condition::Blocks(pattern, least) = condition else {
                weight += 0.8;
                continue;
            };
            for property in pattern.iter() {
                weight += match property {
                    // A wrong result shows only through a store, so to ask for one costs nothing.
                    Property::Detail(Detail::Effect) if self.is_wrong_result => 0.0,
                    Property::Motif(_) if property.is_unusual() => 0.7,
                    Property::Motif(_) => 0.9,
                    _ if property.is_unusual() => 0.9,
                    Property::Detail(Detail::Effect) => 1.2,
                    _ if property.is_commonplace() && *least == 1 => 3.0,
                    _ => 1.2,
                };
            }
            if *least > 1 {
                weight += if *pattern == Properties::default() { 2.5 } else { 1.0 };
            }
        }
        weight
    }
}

struct Rated {
    cause: Cause,
    fit: Fit,
    rating: f64,
}

/// The log of how much likelier the outcomes are if those in `part` have a rate of their own.
fn information(part: Tally, all: Tally) -> f64 {
    let likelihood = |tally: Tally| {
        let term = |count: usize| {
            if count == 0 { 0.0 } else { count as f64 * (count as f64 / tally.total() as f64).ln() }
        };
        term(tally.failing) + term(tally.passing)
    };
    let rest = Tally {
        failing: all.failing - part.failing,
        passing: all.passing - part.passing,
        masked: 0,
    };
    likelihood(part) + likelihood(rest) - likelihood(all)
}
