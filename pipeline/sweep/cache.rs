//! `--cache`: takes earlier runs' verdicts, once the tool has shown that it still gives them.
//!
//! A tool may read files that nothing names, so its identity alone is not enough.

use fastrand::Rng;
use rayon::prelude::*;

use super::Error;
use crate::case::Case;
use crate::outcome::Outcome;
use crate::replay;
use crate::skeleton::Motifs;
use crate::store::{Reused, RunId, Store};
use crate::subject::Subject;

const SAMPLE_SIZE: usize = 8;
/// Whole modules are read from their dump, which may have gone.
const MAX_LOOKUPS: usize = 4 * SAMPLE_SIZE;

/// Returns why nothing is reused, if there was something that could have been.
pub(super) fn reuse(
    store: &Store,
    run: RunId,
    subject: &dyn Subject,
    pool: &rayon::ThreadPool,
) -> Result<Option<String>, Error> {
    let reused = store.reuse_trials(run)?;
    if reused.is_empty() {
        return Ok(None);
    }
    let sample = sample(store, run, reused);
    let judge = |(case, _): &(Case, _)| subject.judge(&[case]).map(|mut it| it.remove(0));
    let again: Vec<Outcome> =
        pool.install(|| sample.par_iter().map(judge).collect::<Result<_, _>>())?;
    let differing = sample.iter().zip(&again).find(|((_, old), new)| !is_same(old, new));
    let why = match differing {
        Some(((case, old), new)) => {
            store.drop_cache(run)?;
            let (old, new) = (old.heading(), new.heading());
            let now = if old == new {
                "has other figures or messages".into()
            } else {
                format!("is {new}")
            };
            format!(
                "the tool behaves differently, though its files are the same: {:.12} was {old}, and {now}",
                case.digest()
            )
        }
        None if sample.is_empty() => {
            "none of the earlier modules could be read again to check that the tool is unchanged"
                .to_owned()
        }
        None => return Ok(None),
    };
    store.forget_reused(run)?;
    Ok(Some(why))
}

/// A detail may hold an address or a process id.
fn is_same(old: &Outcome, new: &Outcome) -> bool {
    let signature =
        |it: &Outcome| it.failure.as_ref().map(|failure| failure.signature().to_owned());
    old.heading() == new.heading() && signature(old) == signature(new) && old.figures == new.figures
}

/// As many motifs as a few cases can have. Most are ones that passed, as a false pass does most harm.
fn sample(store: &Store, run: RunId, mut rest: Vec<Reused>) -> Vec<(Case, Outcome)> {
    // Each run breaks ties in another way, so that in time more is tried.
    Rng::with_seed(run.0.cast_unsigned()).shuffle(&mut rest);
    let (mut sample, mut seen) = (Vec::new(), [Motifs::default(); 2]);
    for _ in 0..MAX_LOOKUPS {
        let wants_pass = sample.len() % 4 != 3;
        let merit = |&at: &usize| {
            let (motifs, passes) = (rest[at].motifs, rest[at].outcome.status.passes());
            (passes == wants_pass, motifs.union(seen[usize::from(passes)]).len())
        };
        let Some(at) = (0..rest.len()).max_by_key(merit).filter(|_| sample.len() < SAMPLE_SIZE)
        else {
            break;
        };
        let reused = rest.swap_remove(at);
        let seen = &mut seen[usize::from(reused.outcome.status.passes())];
        *seen = seen.union(reused.motifs);
        sample.extend(case(store, &reused).map(|case| (case, reused.outcome)));
    }
    sample
}

fn case(store: &Store, reused: &Reused) -> Option<Case> {
    if !reused.is_in_dump {
        return store.skeleton(reused.case).ok();
    }
    replay::reread_case(store, reused.case, None).ok()
}
