//! Tries each bug of skeletons on the real modules that it came from.
//!
//! A skeleton's decisions are freer than its shader's, and a tool may refuse the shader for another
//! reason first. So a bug may never show on them.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::reproducer::Symptom;
use super::{Error, Findings, Found};
use crate::backend::Form;
use crate::case::{Case, Scope};
use crate::corpus::Digest;
use crate::outcome::{Category, Outcome};
use crate::replay::{self, StoredRun};
use crate::store::Confirmation;
use crate::subject::{self, Subject};
use crate::{interrupt, signature};

const MAX_TRIED: usize = 20;

/// After an interruption, the bugs that are left have no confirmation.
pub(super) fn confirm(
    stored: &StoredRun,
    subject: &dyn Subject,
    findings: &mut Findings,
) -> Result<(), Error> {
    // A module's outcomes, or none if it cannot be tried.
    let mut known: BTreeMap<Digest, Vec<Outcome>> = BTreeMap::new();
    let mut skeletons = BTreeSet::new();
    for Found { bug, reproducer, is_synthetic, .. } in &mut findings.bugs {
        let blamed = findings.blames.iter().filter(|(_, id)| *id == bug.name.id);
        // The order of digests is as good as a random one.
        let modules = Vec::from_iter(
            BTreeSet::from_iter(blamed.map(|(key, _)| key.module)).into_iter().take(MAX_TRIED),
        );
        // A case that has lost its merge instructions has another digest than its module.
        let (mut digests, mut cases) = (Vec::new(), Vec::new());
        for &digest in &modules {
            if interrupt::requested() {
                return Ok(());
            } else if let Entry::Vacant(untried) = known.entry(digest) {
                untried.insert(Vec::new());
                if let Ok(case) = replay::reread_case(&stored.store, digest, Some(&stored.run))
                    && (subject.form() == Form::Spirv || case.scope() == Scope::Skeleton)
                {
                    skeletons.extend((case.scope() == Scope::Skeleton).then_some(digest));
                    digests.push(digest);
                    cases.push(case);
                }
            }
        }
        *is_synthetic |= modules.iter().all(|digest| skeletons.contains(digest));
        match outcomes(subject, &cases) {
            Ok(outcomes) => known.extend(digests.into_iter().zip(outcomes)),
            Err(subject::Error::Interrupted) => return Ok(()),
            Err(error) => return Err(error.into()),
        }
        let mut confirmation = Confirmation::default();
        for outcomes in modules.iter().map(|digest| &known[digest]) {
            confirmation.tried += u32::from(!outcomes.is_empty());
            confirmation.confirmed +=
                u32::from(outcomes.iter().any(|it| fails_alike(&reproducer.outcome, it)));
        }
        bug.confirmation = Some(confirmation);
    }
    Ok(())
}

/// That of the case as it is, or for a structurizer in this process, of its worst function.
pub(super) fn worst_outcome(subject: &dyn Subject, case: &Case) -> Result<Outcome, subject::Error> {
    let outcomes = match subject.identity() {
        Some(_) => subject.judge(&[case])?,
        None => outcomes(subject, std::slice::from_ref(case))?.concat(),
    };
    Ok(outcomes.into_iter().max_by_key(|it| it.status.rank()).unwrap_or_else(Outcome::ok))
}

/// A tool has one for each module, and a structurizer in this process one for each function.
fn outcomes(subject: &dyn Subject, cases: &[Case]) -> Result<Vec<Vec<Outcome>>, subject::Error> {
    if subject.identity().is_none() {
        let of_functions = |case: &Case| {
            Ok(subject::judge_module(subject, &case.module())?.into_iter().map(|it| it.1).collect())
        };
        return cases.par_iter().map(of_functions).collect();
    }
    let outcomes =
        subject::screen_in_parallel(subject, &Vec::from_iter(cases), subject.batch_size())?;
    Ok(outcomes.into_iter().map(|outcome| vec![outcome]).collect())
}

fn fails_alike(of_skeleton: &Outcome, of_module: &Outcome) -> bool {
    match (of_skeleton.category(), of_module.category()) {
        // A real shader's wrong results have signatures of their own.
        (Some(Category::WrongBehaviour), other) => other == Some(&Category::WrongBehaviour),
        // It is only `accepted` where the way back refuses it, with the message as its note.
        (_, None) => {
            let [detail, note] = [of_skeleton.detail(), of_module.note.as_deref()]
                .map(|it| it.map(signature::of_message));
            detail == note
        }
        _ => Symptom::of(of_skeleton).is_some_and(|symptom| symptom.resembles(of_module)),
    }
}
