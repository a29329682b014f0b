//! The same test for whole modules: spoil real shaders, and expect the check to notice.
//!
//! No second opinion tells which mutants are equivalent, so all of those count as missed.

use std::collections::BTreeMap;

use fastrand::Rng;
use rayon::prelude::*;
use rspirv::spirv::Op;

use super::mutants::Fault;
use super::real_modules;
use crate::case::Case;
use crate::check::compare_whole;
use crate::flow::Function;
use crate::outcome::Status;
use crate::spirv::text;

/// For each fault that is planted where a run gets to, whether it is caught.
fn verdicts(case: &Case, random: &mut Rng) -> Vec<(Fault, bool)> {
    let (module, mut verdicts) = (case.module(), Vec::new());
    let is_wrong = |words: &[u32]| compare_whole(case, words).outcome.status == Status::Wrong;
    for function in module.bodies().iter().flat_map(|body| Function::analyse(&module, body)) {
        for block in function.blocks() {
            let (last, mut cut) = (function.terminator_instruction(block), case.words().to_vec());
            cut.splice(
                last.offset().words()..last.end().words(),
                [1 << 16 | Op::Unreachable as u32],
            );
            if !is_wrong(&cut) {
                continue;
            }
            for fault in [Fault::SwapArms, Fault::DropStore] {
                let Some(mutant) = fault.plant(&function, block, random) else { continue };
                let outcome = compare_whole(case, &mutant).outcome;
                if outcome.status != Status::Wrong {
                    let word = case.words().iter().zip(&mutant).position(|(a, b)| a != b).unwrap();
                    let spoilt = module.instructions().find(|it| it.end().words() > word).unwrap();
                    let spoilt = text::instruction(&module, spoilt);
                    println!(
                        "missed in {:.8}: {spoilt}: {} {:?}",
                        case.digest(),
                        outcome.status,
                        outcome.note
                    );
                }
                verdicts.push((fault, outcome.status == Status::Wrong));
            }
        }
    }
    verdicts
}

#[test]
fn mutants_of_real_modules_are_caught() {
    let cases = real_modules();
    let of_case = |(seed, case)| verdicts(case, &mut Rng::with_seed(seed as u64));
    let mut scores: BTreeMap<Fault, [u32; 2]> = BTreeMap::new();
    for (fault, is_caught) in
        cases.par_iter().enumerate().flat_map_iter(of_case).collect::<Vec<_>>()
    {
        let [caught, planted] = scores.entry(fault).or_default();
        (*caught, *planted) = (*caught + u32::from(is_caught), *planted + 1);
    }
    println!("{} modules, caught and planted: {scores:?}", cases.len());
    let [[arms, of_arms], [stores, of_stores]] =
        [Fault::SwapArms, Fault::DropStore].map(|it| scores[&it]);
    assert!(of_arms.min(of_stores) >= 30 && 100 * (arms + stores) >= 85 * (of_arms + of_stores));
}
