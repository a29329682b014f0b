//! The check's own test: spoil skeletons as a structurizer might, and expect it to notice.
//!
//! A mutant that passes may be equivalent. It counts as missed if brute force tells it from its
//! skeleton.

use std::collections::BTreeMap;
use std::fs;

use fastrand::Rng;
use rayon::prelude::*;
use rspirv::spirv::Op;
use strum::VariantArray;

use super::{modules_in, sample_dump, seeds, structured_module};
use crate::case::{Case, Scope};
use crate::check::{self, Behaviour};
use crate::flow::Function;
use crate::skeleton::Skeleton;
use crate::spirv::{BOUND_WORD, Block, Id, Instruction, Meaning, Module};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, VariantArray)]
pub(super) enum Fault {
    SwapArms,
    RetargetExit,
    ChangePhiInput,
    DropStore,
    MoveStore,
    RepeatBlock,
}

impl Fault {
    /// The words with this fault in the block, if it has a place for one.
    pub(super) fn plant(
        self,
        function: &Function,
        block: Block,
        random: &mut Rng,
    ) -> Option<Vec<u32>> {
        let (module, last) = (function.module(), function.terminator_instruction(block));
        let mut words = module.words().to_vec();
        let span = |it: Instruction| it.offset().words()..it.end().words();
        let any = |op, random: &mut Rng| {
            random.choice(Vec::from_iter(function.instructions(block).filter(|it| it.is(op))))
        };
        let at = last.offset().words();
        match self {
            Self::SwapArms if last.is(Op::BranchConditional) => words.swap(at + 2, at + 3),
            Self::SwapArms if last.is(Op::Switch) => words.swap(at + 2, last.end().words() - 1),
            Self::SwapArms => return None,
            Self::RetargetExit => {
                let loops = function.blocks().filter_map(|header| {
                    let merge = function.merge(header)?;
                    Some([merge.block(), merge.continue_target()?].map(|it| function.label(it).0))
                });
                let (word, [merge, next]) = loops
                    .into_iter()
                    .find_map(|exits| {
                        Some((span(last).skip(1).rfind(|&at| exits.contains(&words[at]))?, exits))
                    })
                    .filter(|_| !last.is(Op::Switch))?;
                words[word] = if words[word] == merge { next } else { merge };
            }
            Self::ChangePhiInput => {
                let phi = any(Op::Phi, random)?;
                let word = random.choice(Vec::from_iter(span(phi).skip(3).step_by(2)))?;
                let constants =
                    module.instructions().filter(|it| it.op().is_some_and(|op| op.is_constant()));
                let others = constants
                    .map(|it| it.id(2))
                    .chain(span(phi).skip(3).step_by(2).map(|at| Id(words[at])));
                words[word] = random
                    .choice(Vec::from_iter(
                        others.filter(|&it| module.type_of(it) == Some(phi.id(1))),
                    ))?
                    .0;
            }
            Self::DropStore => drop(words.drain(span(any(Op::Store, random)?))),
            Self::MoveStore => {
                let store = any(Op::Store, random)?;
                let next =
                    *random.choice(function.successors(block)).filter(|&&next| next > block)?;
                words[store.offset().words()..function.data(next).end.words()]
                    .rotate_left(store.words().len());
            }
            Self::RepeatBlock => {
                let (mut renamed, mut copy) = (BTreeMap::new(), Vec::new());
                for instruction in function
                    .instructions(block)
                    .filter(|it| !it.is(Op::Phi) && !it.is(Op::Variable))
                {
                    let start = copy.len();
                    copy.extend(instruction.words());
                    module.operands(instruction, |operand| {
                        let new = renamed
                            .get(&operand.words[0])
                            .filter(|_| operand.meaning == Meaning::Id);
                        new.into_iter().for_each(|&new| copy[start + operand.word] = new);
                    });
                    if let Some(word) = module.result_word(instruction) {
                        renamed.insert(
                            std::mem::replace(&mut copy[start + word], words[BOUND_WORD]),
                            words[BOUND_WORD],
                        );
                        words[BOUND_WORD] += 1;
                    }
                }
                any(Op::Store, random)?;
                let end = function.data(block).end.words();
                words.splice(end..end, copy);
            }
        }
        Some(words).filter(|words| words != module.words())
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Score {
    caught: u32,
    missed: u32,
    equivalent: u32,
}

/// Plants each fault up to `per_fault` times in each skeleton. Only valid mutants count, since any
/// other is caught before it runs.
fn score(skeletons: Vec<Skeleton>, per_fault: usize, brute_force: u64) -> BTreeMap<Fault, Score> {
    let of_skeleton = |(seed, skeleton): (usize, &Skeleton)| {
        let (case, mut random) = (Case::of_skeleton(skeleton), Rng::with_seed(seed as u64));
        let module = case.module();
        let function = Function::analyse(&module, &module.bodies()[0]).unwrap();
        let mut blocks = Vec::from_iter(function.blocks().filter(|&it| function.is_reachable(it)));
        let mut verdicts = Vec::new();
        for &fault in Fault::VARIANTS {
            random.shuffle(&mut blocks);
            let mutants =
                blocks.iter().filter_map(|&block| fault.plant(&function, block, &mut random));
            for mutant in mutants.flat_map(|it| Case::new(Scope::Skeleton, it)).take(per_fault) {
                let is_caught =
                    matches!(check::compare_with(&case, mutant.words()), Behaviour::Different(_));
                let is_missed = !is_caught
                    && check::differ_at_random(case.words(), mutant.words(), brute_force);
                if is_missed {
                    let name = format!("spvsweep-missed-{seed}-{fault:?}");
                    for (end, words) in [("spv", case.words()), ("mutant.spv", mutant.words())] {
                        let path = std::env::temp_dir().join(&name).with_extension(end);
                        fs::write(&path, bytemuck::cast_slice(words)).unwrap();
                        println!("wrote {}", path.display());
                    }
                }
                verdicts.push((fault, is_caught, is_missed));
            }
        }
        verdicts
    };
    let mut scores: BTreeMap<Fault, Score> = BTreeMap::new();
    for (fault, is_caught, is_missed) in
        skeletons.par_iter().enumerate().flat_map_iter(of_skeleton).collect::<Vec<_>>()
    {
        let score = scores.entry(fault).or_default();
        *(if is_caught {
            &mut score.caught
        } else if is_missed {
            &mut score.missed
        } else {
            &mut score.equivalent
        }) += 1;
    }
    println!("{} skeletons: {scores:#?}", skeletons.len());
    scores
}

fn skeletons_of(words: &[u32]) -> Vec<Skeleton> {
    let module = Module::parse(words).unwrap();
    let functions = module.bodies().iter().flat_map(|body| Function::analyse(&module, body));
    functions.map(|function| Skeleton::of(&function)).collect()
}

/// Each fault is caught somewhere, and at least that share of all that are not equivalent.
#[track_caller]
fn assert_catches(scores: &BTreeMap<Fault, Score>, share: f64) {
    for fault in Fault::VARIANTS {
        assert!(scores.get(fault).is_some_and(|score| score.caught > 0), "no {fault:?} is caught");
    }
    let caught: u32 = scores.values().map(|score| score.caught).sum();
    let missed: u32 = scores.values().map(|score| score.missed).sum();
    println!("caught {caught}, missed {missed}");
    assert!(f64::from(caught) >= share * f64::from(caught + missed), "{missed} are missed");
}

fn distinct_skeletons(modules: impl IntoIterator<Item = Case>) -> Vec<Skeleton> {
    let all = modules.into_iter().flat_map(|case| skeletons_of(case.words()));
    BTreeMap::from_iter(all.map(|it| (Case::of_skeleton(&it).digest(), it))).into_values().collect()
}

/// The search has a budget, so a few may be missed in a large dump. None may in the sample's folders.
#[test]
fn mutants_of_real_skeletons_are_caught() {
    if let Some(dump) = std::env::var_os("SPVSWEEP_MUTATE") {
        assert_catches(&score(distinct_skeletons(modules_in(dump.as_ref())), 2, 400), 0.99);
    } else {
        let folders = ["harbor-lights", "orbit-rally", "version-cases"];
        let modules = folders.iter().flat_map(|name| modules_in(&sample_dump().join(name)));
        assert_catches(&score(distinct_skeletons(modules), 2, 100), 1.0);
    }
}

#[test]
fn no_mutant_of_a_generated_skeleton_is_missed() {
    let skeletons =
        seeds(40).flat_map(|seed| skeletons_of(&structured_module(&mut Rng::with_seed(seed))));
    assert_catches(&score(skeletons.collect(), 2, 100), 1.0);
}
