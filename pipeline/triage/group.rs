//! Which reproducers are one bug.
//!
//! Two with one symptom are, if one cause that predicts well holds in both. Where the evidence shows
//! no such cause, they are if they have the same lead.

use super::cause::Cause;
use super::diagnosis::Diagnosis;
use super::evidence::Evidence;
use super::experiments::Experiments;
use super::failure::Failure;
use super::predict::Lead;
use super::reduce::Reduced;
use super::reproducer::Symptom;
use super::traits::Traits;
use crate::case::Scope;
use crate::subject::Error;

/// A cause that predicts poorly explains no failure until so many reductions have ended in it.
const REDUCTIONS_OF_A_DOUBTFUL_CAUSE: usize = 3;
/// A cause that predicts so well takes in any reproducer that has it.
const GOOD_PRECISION: f64 = 0.75;
/// The lead that two groups share has to say this much of what each one's own does.
const LEAST_GAIN_KEPT: f64 = 0.5;

/// One bug.
pub(super) struct Group {
    /// The reductions of the run's failures that ended in it.
    pub(super) forms: Vec<Reduced>,
    /// Its position among the known bugs, with that one's reproducer, reduced.
    pub(super) known: Option<(usize, Reduced)>,
    pub(super) diagnosis: Diagnosis,
    pub(super) failures: Vec<Failure>,
}

impl Group {
    pub(super) fn new(
        reduced: Reduced,
        known: Option<usize>,
        experiments: &mut Experiments,
    ) -> Result<Self, Error> {
        let (forms, known) = match known {
            Some(known) => (Vec::new(), Some((known, reduced))),
            None => (vec![reduced], None),
        };
        let mut group =
            Self { forms, known, diagnosis: Diagnosis::default(), failures: Vec::new() };
        group.reconsider(experiments)?;
        Ok(group)
    }

    fn examples(&self) -> impl Iterator<Item = &Reduced> {
        self.forms.iter().chain(self.known.iter().map(|(_, reduced)| reduced))
    }

    fn first(&self) -> &Reduced {
        self.examples().next().expect("a group starts with a reproducer")
    }

    fn symptom(&self) -> Symptom {
        self.first().symptom.general()
    }

    /// Only its symptom tells such a bug from another.
    pub(super) fn is_flaky(&self) -> bool {
        self.first().is_flaky()
    }

    /// `None` if nothing predicts it.
    pub(super) fn cause(&self) -> Option<&Cause> {
        Some(&self.diagnosis.cause).filter(|cause| !cause.0.is_empty())
    }

    /// Its cause, if most cases that have that fail.
    pub(super) fn likely_cause(&self) -> Option<&Cause> {
        self.cause().filter(|_| self.diagnosis.fit.all.is_likely())
    }

    /// Its cause or else its lead, if the failure has that and a repair is worth trying.
    pub(super) fn suspicion(&self, failure: &Failure) -> Option<&Cause> {
        let Diagnosis { cause, lead, .. } = &self.diagnosis;
        // A real shader may be refused for what no trait tells, such as its stage.
        let needs_no_cause = self.is_of_whole_modules() && !self.symptom().is_wrong_result();
        let is_tried =
            self.is_flaky() || self.is_well_tried() && (self.cause().is_some() || needs_no_cause);
        let cause = self.likely_cause().or(is_tried.then_some(cause));
        let lead = lead.as_ref().filter(|_| self.is_well_tried()).map(|lead| &lead.cause);
        let is_alike = self.forms.iter().any(|form| failure.symptom.covers(&form.symptom));
        cause.into_iter().chain(lead).find(|it| is_alike && it.holds_in(failure.open_traits()))
    }

    /// Whether its cause may explain a failure that cannot be repaired, as no whole module can.
    pub(super) fn explains_unrepaired(&self, failure: &Failure) -> bool {
        let is_certain = self.diagnosis.fit.all.passing == 0 && !self.symptom().is_wrong_result();
        let is_sure =
            self.is_flaky() || is_certain || self.is_of_whole_modules() && self.is_well_tried();
        is_sure && self.diagnosis.cause.holds_in(failure.open_traits())
    }

    fn is_of_whole_modules(&self) -> bool {
        self.first().reproducer.case.scope() == Scope::WholeModule
    }

    fn is_well_tried(&self) -> bool {
        self.forms.len() >= REDUCTIONS_OF_A_DOUBTFUL_CAUSE
    }

    /// Seeks its cause, in all the evidence that there is now.
    pub(super) fn reconsider(&mut self, experiments: &mut Experiments) -> Result<(), Error> {
        self.diagnosis = Diagnosis::of(&Vec::from_iter(self.examples()), experiments)?;
        if self.diagnosis.is_exact {
            experiments.evidence.settle(&self.diagnosis.cause, &self.symptom());
        }
        Ok(())
    }

    /// The diagnosis of both, if they are one bug.
    pub(super) fn common_diagnosis(
        &self,
        other: &Self,
        experiments: &mut Experiments,
    ) -> Result<Option<Diagnosis>, Error> {
        if !self.may_be(other) {
            return Ok(None);
        }
        let common =
            Diagnosis::of(&Vec::from_iter(self.examples().chain(other.examples())), experiments)?;
        let both = [&self.diagnosis, &other.diagnosis];
        let is_one = self.is_flaky()
            || self.has_twin_in(other)
            || self.explains(other)
            || other.explains(self)
            || have_one_cause(both, &common)
            || self.shares_lead(other, &common, &mut experiments.evidence);
        Ok(is_one.then_some(common))
    }

    fn shares_lead(&self, other: &Self, common: &Diagnosis, evidence: &mut Evidence) -> bool {
        let both = [&self.diagnosis, &other.diagnosis];
        // A refusal or a crash shows whenever it is there, so its exact cause is all of it.
        let is_settled = !self.symptom().is_wrong_result() && both.iter().all(|own| own.is_exact);
        // All wrong results look alike, and no repair of a whole module can show that two are one.
        let is_untestable = self.symptom().is_wrong_result() && self.is_of_whole_modules();
        let Some(lead) = common.lead.as_ref().filter(|_| !is_settled && !is_untestable) else {
            return false;
        };
        let says_as_much = |own: &Option<Lead>| match own {
            // No generated case can put a whole module's lead to the test, so no other will do.
            _ if self.is_of_whole_modules() => {
                own.as_ref().is_some_and(|it| it.cause == lead.cause)
            }
            Some(own) => lead.gain >= LEAST_GAIN_KEPT * own.gain,
            None => true,
        };
        both.iter().all(|own| {
            // What an exact cause does without is only scenery.
            says_as_much(&own.lead) && (!own.is_exact || evidence.implies(&own.cause, &lead.cause))
        })
    }

    /// Whether a reproducer of each has the same traits.
    pub(super) fn has_twin_in(&self, other: &Self) -> bool {
        let are_twins = |one: &Traits, other: &Traits| match self.is_of_whole_modules() {
            // The blocks of real code differ in ways that no reduction evens out.
            true => one.features == other.features && one.motifs() == other.motifs(),
            false => one == other,
        };
        self.examples().any(|one| other.examples().any(|it| are_twins(&one.traits, &it.traits)))
    }

    /// Whether all the other's reproducers have its cause, and that predicts well.
    pub(super) fn explains(&self, other: &Self) -> bool {
        self.may_be(other) && other.examples().all(|form| self.explains_form(form, other))
    }

    /// Whether each of its reproducers has the cause of one of these, so that its own cause only
    /// fits the evidence by chance.
    pub(super) fn is_redundant_beside(&self, others: &[Self]) -> bool {
        let is_explained =
            |form| others.iter().any(|it| it.may_be(self) && it.explains_form(form, self));
        self.known.is_none() && self.forms.iter().all(is_explained)
    }

    fn explains_form(&self, form: &Reduced, owner: &Self) -> bool {
        let (own, other) = (&self.diagnosis, &owner.diagnosis);
        let is_good = own.is_exact || own.fit.all.precision() >= GOOD_PRECISION;
        let prevails = match (other.is_exact, self.symptom().is_wrong_result()) {
            (false, _) => is_good,
            // A refusal or a crash shows whenever it is there.
            (true, false) => own.is_exact,
            // A narrower cause may hold in a reproducer only because that is so small.
            (true, true) => is_good && own.fit.independent.failing >= other.fit.independent.failing,
        };
        prevails && self.cause().is_some_and(|it| it.holds_in(&form.traits))
    }

    /// Whether both stop at one place in the tool's source, and neither has an exact cause to set
    /// it apart. Their causes are then taken for ways to one fault.
    pub(super) fn stops_with(&self, other: &Self) -> bool {
        let is_vague = |group: &Self| !group.diagnosis.is_exact;
        let is_at = |place| other.examples().any(|it| it.symptom.place() == Some(place));
        let shares_place = self.examples().filter_map(|it| it.symptom.place()).any(is_at);
        self.may_be(other) && shares_place && is_vague(self) && is_vague(other)
    }

    /// The user has said that two known bugs are two.
    fn may_be(&self, other: &Self) -> bool {
        self.symptom() == other.symptom() && (self.known.is_none() || other.known.is_none())
    }

    pub(super) fn absorb(&mut self, other: Self, diagnosis: Diagnosis) {
        self.forms.extend(other.forms);
        self.failures.extend(other.failures);
        self.known = self.known.take().or(other.known);
        self.diagnosis = diagnosis;
    }
}

fn have_one_cause([one, other]: [&Diagnosis; 2], common: &Diagnosis) -> bool {
    // Some intricate cause may fit any two faults, so two exact ones give way only to one as plain.
    let is_as_good = common.fit.independent.passing == 0
        && common.cause.size() <= one.cause.size().max(other.cause.size());
    let is_same = one.cause == other.cause && !one.cause.0.is_empty();
    // With two faults in loops, nearly every loop fails.
    let is_better = (!one.is_exact || !other.is_exact) && !common.cause.is_general();
    is_same || common.is_exact && (is_as_good || is_better)
}
