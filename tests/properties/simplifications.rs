//! Each edit of the reducer leaves a real module valid, unless it breaks a rule of control flow.

use std::collections::BTreeSet;

use fastrand::Rng;
use rayon::prelude::*;
use strum::VariantArray;

use super::{listing, piped, real_modules};
use crate::case::Case;
use crate::check;
use crate::simplify::{Draft, Simplification, Size};
use crate::spirv::Module;

/// Edits at random, each on the last result. Returns those that keep the rules, with their edits.
fn descent(mut case: Case, steps: usize, random: &mut Rng) -> Vec<(Simplification, Case)> {
    let mut path = Vec::new();
    for _ in 0..steps {
        let (edit, draft) =
            (*random.choice(Simplification::VARIANTS).unwrap(), Draft::of(&case.module()));
        let first = random.usize(..edit.sites(&draft).max(1));
        let words = edit.apply(&draft, first..edit.sites(&draft).min(first + random.usize(1..4)));
        let smaller =
            Module::parse(&words).ok().filter(|it| Size::of(it) < Size::of(&case.module()));
        if let Some(next) = smaller.and_then(|module| Case::of_module(&module).ok()) {
            assert!(check::is_well_typed(&next), "{edit:?}\n{}", listing(&words));
            path.push((edit, next.clone()));
            case = next;
        }
    }
    path
}

fn descents(steps: usize) -> Vec<(Simplification, Case)> {
    let of_case = |(seed, case)| descent(case, steps, &mut Rng::with_seed(seed as u64));
    real_modules().into_par_iter().enumerate().flat_map_iter(of_case).collect()
}

#[test]
fn each_edit_makes_some_module_smaller_and_keeps_its_types() {
    let made = BTreeSet::from_iter(descents(120).into_iter().map(|(edit, _)| edit as usize));
    let unmade = Vec::from_iter(
        Simplification::VARIANTS.iter().filter(|&&it| !made.contains(&(it as usize))),
    );
    // No sample has two entry points, which a test of `repro` covers.
    assert_eq!(unmade, [&Simplification::DropEntryPoints]);
}

#[test]
#[ignore = "needs spirv-val"]
fn spirv_val_accepts_what_the_edits_leave() {
    descents(120).par_iter().for_each(|(edit, case)| {
        if let Err(complaint) = piped(
            &["spirv-val", "--target-env", "vulkan1.3", "--scalar-block-layout", "-"],
            &case.bytes(),
        ) {
            panic!("{edit:?}: {complaint}\n{}", listing(case.words()));
        }
    });
}
