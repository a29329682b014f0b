//! Tries a tool on known modules, before any outcome is held against it.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use strum::VariantArray;

use super::Error;
use crate::backend::{Form, Libraries, Runner};
use crate::case::{Case, Evidence, Scope};
use crate::check;
use crate::outcome::{Outcome, Status};
use crate::skeleton::{Kind, Skeleton};
use crate::spirv::asm;

/// A loop with a `continue` inside an `if`. MLIR 19 and 21 refuse it and leave their heap damaged,
/// so that a later member of the batch crashes or hangs.
const HARD_SHAPE: &str = include_str!("hard_shape.spvasm");
const BATCH_ROUNDS: usize = 8;
const LEAST_PATIENCE: Duration = Duration::from_secs(2);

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
    if tried.0.outcome.status.is_abrupt() {
        tried = attempt()?;
    }
    let Outcome { status, failure: Some(failure), .. } = &tried.0.outcome else { return Ok(tried) };
    if let Some(script) = runner.absent_script() {
        let reason = format!("`{script}` does not exist ({})", failure.detail);
        return Err(Error::Misnamed { spec: spec.to_owned(), reason });
    }
    let reason =
        format!("on a valid module of one block, its outcome is `{status}` ({})", failure.detail);
    Err(Error::Unusable { spec: spec.to_owned(), reason })
}

/// What to say of a tool that gets a plain `if` or a plain loop wrong. No structurizer in use does,
/// so the fault is more likely in how it is run, or in the program that compiles its output back.
pub(super) fn plain_constructs(
    runner: &Runner,
    unstructured: bool,
) -> Result<Option<String>, Error> {
    for (name, skeleton) in [("`if`", Skeleton::one_if()), ("loop", Skeleton::one_loop())] {
        let skeleton = if unstructured { skeleton.without_merges() } else { skeleton };
        let case = Case::of_skeleton(&skeleton);
        let evidence = runner.alone(&case)?;
        let outcome = outcome(runner, &case, &evidence);
        let way_back = evidence.write_back.as_ref();
        if outcome.status == Status::Wrong || way_back.is_some_and(|it| !it.succeeded()) {
            let culprit = match (way_back, unstructured) {
                (_, true) => "the tool may need merge instructions",
                (Some(_), _) => {
                    "the fault may lie in `write_back`, which makes SPIR-V of the tool's output"
                }
                (None, _) => "the tool may be run in the wrong way",
            };
            let heading = outcome.heading();
            return Ok(Some(format!(
                "the set-up is suspect: even a plain {name} is {heading}, so {culprit}"
            )));
        }
    }
    Ok(None)
}

/// The batch size that the tool bears, of `size` and 1, and its outcome on each kind with which it
/// fares worse in one block than without. That is no fault of its structurizer, and would hide any
/// that it has.
pub(super) fn batches_and_kinds(
    runner: &Runner,
    plain: &Plain,
    size: usize,
) -> Result<(usize, BTreeMap<Kind, Outcome>), Error> {
    let probe = |&kind: &Kind| Some((kind, Case::new(Scope::Skeleton, kind.in_one_block()?).ok()?));
    let (kinds, probes): (Vec<_>, Vec<_>) = Kind::VARIANTS.iter().filter_map(probe).unzip();
    let probes = Vec::from_iter(&probes);
    let apart = |size| -> Result<_, Error> {
        let batches = probes.par_chunks(size).map(|batch| runner.together(batch));
        Ok((size, batches.collect::<Result<Vec<_>, _>>()?.concat()))
    };
    // One batch settles both, unless a kind derails it.
    let (size, answers) = if size == 1 {
        apart(1)?
    } else if let Some(answers) = probe_batch(runner, plain, &probes)? {
        (size, answers)
    } else {
        apart(probe_batch(runner, plain, &[])?.map_or(1, |_| size))?
    };
    let is_worse = |it: &Outcome| it.status.rank() > plain.outcome.status.rank();
    let confirm = |(case, evidence): (&&Case, &Evidence)| {
        let first = outcome(runner, case, evidence);
        // A lost kind fails a gate, so the machine or another member must not be its cause.
        match is_worse(&first) && first.status.is_grave() {
            true => Ok(outcome(runner, case, &runner.alone(case)?)),
            false => Ok(first),
        }
    };
    let outcomes: Vec<Outcome> =
        probes.par_iter().zip(&answers).map(confirm).collect::<Result<_, Error>>()?;
    Ok((size, kinds.into_iter().zip(outcomes).filter(|(_, it)| is_worse(it)).collect()))
}

/// One process takes a hard shape and the plain module in turns, and then `riders`. Returns the
/// riders' answers if it was as good at the end as at the start. A version number would not tell.
fn probe_batch(
    runner: &Runner,
    plain: &Plain,
    riders: &[&Case],
) -> Result<Option<Vec<Evidence>>, Error> {
    let hard =
        asm::assemble(HARD_SHAPE).ok().and_then(|words| Case::new(Scope::WholeModule, words).ok());
    let mut hard = hard.expect("the hard shape is a valid module");
    if runner.form() != Form::Spirv {
        hard = Case::of_skeleton(&hard.with_function(Skeleton::of));
    }
    let rounds = [&hard, &plain.case].repeat(BATCH_ROUNDS);
    let patience = LEAST_PATIENCE.max(plain.took * rounds.len() as u32);
    let mut answers = runner.strictly_together(&[&rounds, riders].concat(), patience)?;
    let of_riders = answers.split_off(rounds.len());
    let outcomes =
        rounds.iter().zip(&answers).map(|(case, it)| Some(outcome(runner, case, it.as_ref()?)));
    let outcomes: Vec<Option<Outcome>> = outcomes.collect();
    let is_steady =
        |round: &[_]| round[0] == outcomes[0] && round[1] == Some(plain.outcome.clone());
    if !outcomes.chunks(2).all(is_steady) {
        return Ok(None);
    }
    Ok(Some(runner.or_alone(of_riders, riders)?))
}
