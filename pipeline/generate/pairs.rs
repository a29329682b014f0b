//! Shapes that between them have each motif, and each pair of motifs that one function can have.

use std::cmp::Reverse;

use fastrand::Rng;

use super::graft::graft;
use super::{Profile, Shape, one};
use crate::skeleton::{Motif, Motifs};

/// The search for each motif's plainest example takes at least this many shapes.
const LEAST_DRAWS: usize = 2000;
/// A motif that this many do not show is one that the generator cannot make, and is left out.
const MOST_DRAWS: usize = 100_000;
/// A pair that this many grafts do not give is taken to be impossible.
const TRIES_PER_PAIR: usize = 200;
/// How many more motifs a pair's shape is offered, so that it covers many pairs at once.
const EXTRAS: usize = 4;

pub(super) fn cover(mut random: Rng) -> Vec<Shape> {
    let examples = examples(MOST_DRAWS, &mut random);
    let (mut met, mut shapes) =
        (Met(Vec::from_iter(examples.iter().map(|it| (it.0, Motifs::default())))), Vec::new());
    for (_, example) in &examples {
        if met.add(example.motifs) {
            shapes.push(example.clone());
        }
    }
    // The rarest first, as the common ones come along unasked.
    for (at, (first, one)) in examples.iter().enumerate().rev() {
        for (second, other) in examples[..at].iter().rev() {
            if met.0[at].1.contains(*second) {
                continue;
            }
            let wanted = Motifs::from_iter([*first, *second]);
            let Some(mut shape) = join([one, other], wanted, TRIES_PER_PAIR, &mut random) else {
                continue;
            };
            for _ in 0..EXTRAS {
                let gain = |(at, _): &(usize, _)| Reverse(met.strangers(*at, shape.motifs));
                let Some((_, (_, extra))) = examples.iter().enumerate().min_by_key(gain) else {
                    break;
                };
                let all = shape.motifs.union(extra.motifs);
                let is_gain = met.new_pairs(all) > met.new_pairs(shape.motifs);
                let joined = is_gain.then(|| join([&shape, extra], all, 4, &mut random));
                shape = joined.flatten().unwrap_or(shape);
            }
            met.add(shape.motifs);
            shapes.push(shape);
        }
    }
    shapes
}

/// For each motif in order, the plainest shape with it that turned up.
pub(super) fn examples(most_draws: usize, random: &mut Rng) -> Vec<(Motif, Shape)> {
    let mut best = Vec::from_iter(Motif::structured().map(|motif| (motif, None::<Shape>)));
    let weight = |shape: &Shape| (shape.motifs.len(), shape.skeleton.block_count());
    for draws in 0..most_draws {
        if draws >= LEAST_DRAWS && best.iter().all(|(_, shape)| shape.is_some()) {
            break;
        }
        let skeleton = one(random.u32(1..=2), &Profile::random(random), random);
        let can_graft = skeleton.parameters.is_empty() && skeleton.returns.is_none();
        let Some(shape) = Shape::new(skeleton).filter(|it| can_graft && it.returns()) else {
            continue;
        };
        for (_, old) in best.iter_mut().filter(|(motif, _)| shape.motifs.contains(*motif)) {
            if old.as_ref().is_none_or(|old| weight(&shape) < weight(old)) {
                *old = Some(shape.clone());
            }
        }
    }
    best.into_iter().filter_map(|(motif, shape)| Some((motif, shape?))).collect()
}

/// Either inside the other.
fn join(mut both: [&Shape; 2], wanted: Motifs, tries: usize, random: &mut Rng) -> Option<Shape> {
    (0..tries).find_map(|_| {
        both.reverse();
        let joined = graft(&both[0].skeleton, &both[1].skeleton, random)?;
        Shape::new(joined).filter(|shape| shape.motifs.has_all(wanted))
    })
}

/// For each motif with an example, those that some shape has together with it.
struct Met(Vec<(Motif, Motifs)>);

impl Met {
    /// Returns whether that covers anything new.
    fn add(&mut self, motifs: Motifs) -> bool {
        let is_new = self.new_pairs(motifs) > 0;
        for (_, met) in self.0.iter_mut().filter(|(it, _)| motifs.contains(*it)) {
            *met = met.union(motifs);
        }
        is_new
    }

    fn strangers(&self, at: usize, motifs: Motifs) -> usize {
        motifs.len() - motifs.intersection(self.0[at].1).len()
    }

    fn new_pairs(&self, motifs: Motifs) -> usize {
        let own = self.0.iter().enumerate().filter(|(_, (motif, _))| motifs.contains(*motif));
        own.map(|(at, _)| self.strangers(at, motifs)).sum()
    }
}
