//! Skeletons that no dump holds: every small shape, each pair of motifs, bare ones, random ones.

mod furnish;
mod graft;
mod layout;
mod nest;
mod pairs;
mod plain;
mod profile;
mod rewire;
mod sample;
mod small;
#[cfg(test)]
mod tests;
mod unstructured;

use std::iter;

use fastrand::Rng;
use rustc_hash::FxHashSet;

#[cfg(test)]
pub(crate) use self::{
    furnish::furnish, layout::shuffled, nest::nest, rewire::rewire,
    unstructured::graph as unstructured_graph,
};
pub(crate) use profile::Profile;

use self::profile::Liberty;
use crate::corpus::Digest;
use crate::flow::Function;
use crate::index::IndexVec;
use crate::skeleton::{BlockShape, Exit, Motif, Motifs, Skeleton, Unstructured};
use crate::spirv::{Block, Module};

/// So many hold every small shape and each pair of motifs, and as many larger ones again.
pub(crate) const DEFAULT_COUNT: u32 = 2000;
/// A tool shows only its first fault in a function, so most shapes are small.
const USUAL_CONSTRUCTS: u32 = 4;
const MOST_CONSTRUCTS: u32 = 16;
/// Of the unstructured shapes that follow the small ones.
const OPTIMIZED_COUNT: usize = 900;
const IRREDUCIBLE_COUNT: usize = 300;

/// Blocks with their merges and branches, which hold nothing yet.
pub(crate) type Graph = IndexVec<Block, BlockShape>;

/// A valid skeleton, with the motifs that a sweep finds in it.
#[derive(Clone)]
struct Shape {
    skeleton: Skeleton,
    motifs: Motifs,
}

impl Shape {
    /// Takes out each kind that a sweep would not find, such as that of a value with no use. It
    /// could not be left out for a tool that refuses it.
    fn new(mut skeleton: Skeleton) -> Option<Self> {
        loop {
            let (found, motifs) = if_valid(&skeleton, |function| {
                let own = Skeleton::of(function);
                (own.kinds(), own.motifs(function))
            })?;
            let hidden = &skeleton.kinds() - &found;
            if hidden.is_empty() {
                return Some(Self { skeleton, motifs });
            }
            skeleton = skeleton.without(&hidden);
        }
    }

    fn returns(&self) -> bool {
        self.skeleton.nodes.values().any(|node| matches!(node.exit, Exit::Return(_)))
    }
}

/// Distinct modules without end, each with its number. They depend on the seed alone.
pub(crate) fn modules(seed: u64, are_structured: bool) -> impl Iterator<Item = (u32, Vec<u32>)> {
    let random = Rng::with_seed(seed);
    let all: Box<dyn Iterator<Item = Skeleton>> = match are_structured {
        true => Box::new(all_structured(random)),
        false => Box::new(all_unstructured(random)),
    };
    let mut seen = FxHashSet::default();
    let mut distinct = all
        .map(|skeleton| (skeleton.encode(), skeleton))
        .filter(move |(words, _)| seen.insert(Digest::of(words)))
        .zip(1..)
        .map(|((words, skeleton), number)| (skeleton, (number, words)));
    let first = Vec::from_iter(distinct.by_ref().take(DEFAULT_COUNT as usize));
    let sample = sample::fairly(first, &mut Rng::with_seed(seed));
    sample.into_iter().chain(distinct.map(|(_, module)| module))
}

fn all_structured(mut random: Rng) -> impl Iterator<Item = Skeleton> {
    let (for_small, for_pairs) = (random.fork(), random.fork());
    let pairs = pairs::cover(for_pairs).into_iter().map(|shape| shape.skeleton);
    small::every(for_small).chain(pairs).chain(plain::every()).chain(at_random(random))
}

fn all_unstructured(mut random: Rng) -> impl Iterator<Item = Skeleton> {
    let mut with = |is_wanted: fn(Motifs) -> bool, count| {
        unstructured_shapes(random.fork()).filter(move |it| is_wanted(it.motifs)).take(count)
    };
    const IRREDUCIBLE: Motif = Motif::Unstructured(Unstructured::Irreducible);
    let is_optimized = |motifs: Motifs| {
        !motifs.contains(IRREDUCIBLE)
            && motifs.iter().any(|it| matches!(it, Motif::Unstructured(_)))
    };
    let larger = with(is_optimized, OPTIMIZED_COUNT)
        .chain(with(|motifs| motifs.contains(IRREDUCIBLE), IRREDUCIBLE_COUNT))
        .chain(with(|_| true, usize::MAX));
    small::every_unstructured(random).chain(larger.map(|shape| shape.skeleton))
}

/// Valid skeletons without end.
pub(crate) fn at_random(mut random: Rng) -> impl Iterator<Item = Skeleton> {
    let skeletons = iter::repeat_with(move || {
        one(construct_count(&mut random), &Profile::random(&mut random), &mut random)
    });
    skeletons.map(|skeleton| Shape::new(skeleton).expect("each keeps the rules").skeleton)
}

/// The same without merge instructions. Each needs some, and has a path to a return.
pub(crate) fn unstructured_at_random(random: Rng) -> impl Iterator<Item = Skeleton> {
    unstructured_shapes(random).map(|shape| shape.skeleton)
}

fn unstructured_shapes(mut random: Rng) -> impl Iterator<Item = Shape> {
    let shapes = iter::repeat_with(move || {
        let (constructs, profile) = (construct_count(&mut random), Profile::random(&mut random));
        let graph =
            Some(unstructured::graph(constructs, &profile, &mut random)).filter(needs_structure)?;
        let skeleton = furnish::furnish(graph, &profile, &mut random).without_merges();
        Some(Shape::new(skeleton).expect("each keeps the other rules"))
    });
    shapes.flatten()
}

fn construct_count(random: &mut Rng) -> u32 {
    let most = if random.u8(..8) == 0 { MOST_CONSTRUCTS } else { USUAL_CONSTRUCTS };
    random.u32(1..=most)
}

/// Whether a graph with no merge instructions and no dead block is a test of a structurizer.
fn needs_structure(graph: &Graph) -> bool {
    graph.values().any(|node| matches!(node.exit, Exit::Return(_))) && !is_valid(graph)
}

/// A valid skeleton with at most that many constructs.
pub(crate) fn one(constructs: u32, profile: &Profile, random: &mut Rng) -> Skeleton {
    let mut graph = nest::nest(constructs, profile, random);
    // The nests have what anyone would think of. These steps lead on to all that the rules allow.
    for _ in (0..4 * graph.len()).filter(|_| profile.allows(Liberty::Rewiring)) {
        let mut changed = graph.clone();
        rewire::rewire(&mut changed, random);
        changed = layout::nested(changed);
        if changed.len() >= graph.len() && is_valid(&changed) {
            graph = changed;
        }
    }
    if profile.allows(Liberty::DeadBlock) {
        nest::add_dead_blocks(&mut graph, random);
    }
    if profile.allows(Liberty::AnyLayout) {
        graph = layout::shuffled(graph, random);
    }
    furnish::furnish(graph, profile, random)
}

fn is_valid(graph: &Graph) -> bool {
    if_valid(&Skeleton::of_nodes(graph.clone()), |_| ()).is_some()
}

fn if_valid<T>(skeleton: &Skeleton, look: impl FnOnce(&Function) -> T) -> Option<T> {
    let words = skeleton.encode();
    let module = Module::parse(&words).ok()?;
    Some(look(&Function::analyse(&module, &module.bodies()[0]).ok()?))
}
