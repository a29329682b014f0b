//! What predicts the failure of some reproducers.

use super::cause::Cause;
use super::evidence::{Evidence, Fit};
use super::experiments::Experiments;
use super::predict::{Lead, Predictor};
use super::reduce::Reduced;
use super::traits::Traits;
use crate::case::Scope;
use crate::subject::Error;

/// How often a diagnosis is tried on generated skeletons and made again.
const CHALLENGES: usize = 3;
/// How many of the reproducers are searched for a cause of their own, and from how many leads.
const MAX_NARROWED: usize = 6;
const MAX_LEADS: usize = 3;

#[derive(Clone, Default)]
pub(super) struct Diagnosis {
    /// It holds in at least one of them. The rarest of its conditions comes first.
    pub(super) cause: Cause,
    pub(super) fit: Fit,
    /// Whether the cause holds in them all, and is shown to bring the failure about.
    pub(super) is_exact: bool,
    /// They all have it.
    pub(super) lead: Option<Lead>,
}

impl Diagnosis {
    /// Of reproducers with one general symptom. A dump may lack the skeleton that has a cause and
    /// passes, so generated ones are tried too. After an interruption, it is the best so far.
    pub(super) fn of(examples: &[&Reduced], experiments: &mut Experiments) -> Result<Self, Error> {
        if examples[0].is_flaky() {
            return Ok(Self::default());
        }
        let example = &examples[0].reproducer.case;
        let is_of_skeletons = example.scope() == Scope::Skeleton;
        let mut challenges = if is_of_skeletons { CHALLENGES } else { 0 };
        loop {
            let (diagnosis, mut doubtful) =
                Self::from_evidence(examples, &mut experiments.evidence);
            doubtful.retain(|cause| !cause.0.is_empty());
            match (challenges > 0 && !doubtful.is_empty())
                .then(|| experiments.challenge(&doubtful, example.is_unstructured()))
            {
                Some(Ok(true)) => challenges -= 1,
                None | Some(Ok(false) | Err(Error::Interrupted)) => return Ok(diagnosis),
                Some(Err(error)) => return Err(error),
            }
        }
    }

    /// With the causes that more evidence should be sought for.
    fn from_evidence(examples: &[&Reduced], evidence: &mut Evidence) -> (Self, Vec<Cause>) {
        let symptom = &examples[0].symptom;
        let traits: Vec<&Traits> = examples.iter().map(|reduced| &reduced.traits).collect();
        let mut predictor = Predictor::new(evidence, symptom, &traits);
        let (mut leads, (common, fit)) = (predictor.leads(&traits), predictor.best_cause(&traits));
        leads.truncate(MAX_LEADS);
        let is_exact = fit.is_exact();
        let mut rivals = Vec::new();
        for example in traits.chunks(1).take(if is_exact { 0 } else { MAX_NARROWED }) {
            for lead in predictor.leads(example).iter().take(MAX_LEADS) {
                rivals.push(predictor.narrowed(lead, example));
            }
        }
        // Short of being exact, several conditions mostly fit the evidence by chance.
        if rivals.is_empty() || common.0.len() == 1 {
            rivals.push((common.clone(), fit));
        }
        let (mut cause, fit) = predictor.choose(rivals).unwrap_or_default();
        if cause.is_general() && !fit.all.is_likely() {
            cause = Cause::default();
        } else if symptom.is_wrong_result() {
            cause = cause.without_effects();
        }
        cause.0.sort_by_cached_key(|it| predictor.fit(&Cause(vec![it.clone()])).all.total());
        let doubtful = [common, cause.clone()]
            .into_iter()
            .chain(leads.iter().map(|it| it.cause.clone()))
            .collect();
        (Self { cause, fit, is_exact, lead: leads.into_iter().next() }, doubtful)
    }
}
