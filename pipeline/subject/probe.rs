//! Tries a tool on known modules, before any outcome is held against it.

use std::time::{Duration, Instant};

use rayon::prelude::*;
use strum::VariantArray;

use super::Error;
use crate::backend::{Form, Libraries, Runner};
use crate::check::{self, Case, Evidence};
use crate::outcome::{Outcome, Status};
use crate::skeleton::{Feature, Features, Skeleton};
use crate::spirv::asm;

/// A loop with a `continue` inside an `if`. MLIR 19 and 21 refuse it and leave their heap damaged,
/// so that a later member of the batch crashes or hangs.
const HARD_SHAPE: &str = include_str!("trial.spvasm");
const TRIAL_ROUNDS: usize = 8;
const SHORTEST_TRIAL: Duration = Duration::from_secs(2);

/// How the tool fared on the least that it must take.
pub(super) struct Plain {
    case: Case,
    outcome: Outcome,
    took: Duration,
}

fn outcome(runner: &Runner, case: &Case, evidence: &Evidence) -> Outcome {
    check::judge(case, case, evidence, runner.dialect()).outcome
}

/// A tool that does not pass a module of one block is broken, or is not set up.
pub(super) fn one_block(spec: &str, runner: &Runner) -> Result<(Plain, Libraries), Error> {
    let case = Case::of_skeleton(&Skeleton::one_block());
    let attempt = || {
        let started = Instant::now();
        let (evidence, libraries) = runner.watched(&case)?;
        let outcome = outcome(runner, &case, &evidence);
        Ok((Plain { case: case.clone(), outcome, took: started.elapsed() }, libraries))
    };
    let mut tried = attempt()?;
    if matches!(tried.0.outcome.status, Status::Crashed | Status::Timeout) {
        tried = attempt()?;
    }
    let Outcome { status, failure: Some(failure), .. } = &tried.0.outcome else { return Ok(tried) };
    let reason =
        format!("on a valid module of one block, its outcome is `{status}` ({})", failure.detail);
    Err(Error::Unusable { spec: spec.to_owned(), reason })
}

/// The batch size that the tool bears, of `size` and 1, and the features that it refuses.
pub(super) fn batches_and_features(
    runner: &Runner,
    plain: &Plain,
    size: usize,
) -> Result<(usize, Features), Error> {
    let size = if size > 1 && batches_work(runner, plain)? { size } else { 1 };
    Ok((size, refused_features(runner, plain, size)?))
}

/// The features with which the tool fares worse in one block than without. That is no fault of its
/// structurizer, and would hide any that it has.
fn refused_features(
    runner: &Runner,
    plain: &Plain,
    batch_size: usize,
) -> Result<Features, Error> {
    let probe = |&feature: &Feature| Some((feature, Case::of_words(feature.in_one_block()?).ok()?));
    let probes = Vec::from_iter(Feature::VARIANTS.iter().filter_map(probe));
    let of_batch = |batch: &[(Feature, Case)]| {
        let answers = runner.together(&Vec::from_iter(batch.iter().map(|(_, case)| case)))?;
        let is_worse = |((_, case), evidence): &(&(Feature, Case), Evidence)| {
            outcome(runner, case, evidence).status.rank() > plain.outcome.status.rank()
        };
        Ok(Vec::from_iter(batch.iter().zip(answers).filter(is_worse).map(|(probe, _)| probe.0)))
    };
    let refused: Result<Vec<_>, Error> = probes.par_chunks(batch_size).map(of_batch).collect();
    Ok(refused?.into_iter().flatten().collect())
}

/// Whether one process takes a hard shape and the plain module in turns, and is as good at the end
/// as at the start. A version number would not tell.
fn batches_work(runner: &Runner, plain: &Plain) -> Result<bool, Error> {
    let hard = asm::assemble(HARD_SHAPE).ok().and_then(|words| Case::of_words(words).ok());
    let mut hard = hard.expect("the trial is a valid module");
    if runner.form() != Form::Spirv {
        hard = Case::of_skeleton(&hard.with_function(Skeleton::of).expect("it is structured"));
    }
    let cases = [&hard, &plain.case].repeat(TRIAL_ROUNDS);
    let patience = SHORTEST_TRIAL.max(plain.took * cases.len() as u32);
    let answers = runner.strictly_together(&cases, patience)?;
    let outcomes =
        cases.iter().zip(&answers).map(|(case, it)| Some(outcome(runner, case, it.as_ref()?)));
    let outcomes: Vec<Option<Outcome>> = outcomes.collect();
    Ok(outcomes
        .chunks(2)
        .all(|round| round[0] == outcomes[0] && round[1].as_ref() == Some(&plain.outcome)))
}
