//! Orders shapes so that any first part of them is a fair sample of all.

use fastrand::Rng;

use super::Shape;
use crate::skeleton::{Motifs, Skeleton};

/// First a few that have every motif between them, and then the rest at random. Each keeps its
/// number.
pub(super) fn fairly(
    mut skeletons: Vec<(u32, Skeleton)>,
    random: &mut Rng,
) -> Vec<(u32, Skeleton)> {
    random.shuffle(&mut skeletons);
    let motifs_of = |skeleton: &Skeleton| Shape::new(skeleton.clone()).map(|shape| shape.motifs);
    let mut rest =
        Vec::from_iter(skeletons.into_iter().map(|it| (motifs_of(&it.1).unwrap_or_default(), it)));
    let (mut ordered, mut covered) = (Vec::new(), Motifs::default());
    // A tool shows only its first fault in a function, so each motif comes in its plainest shape.
    while let Some(at) = (0..rest.len())
        .filter(|&at| !covered.has_all(rest[at].0))
        .min_by_key(|&at| rest[at].0.len())
    {
        let (motifs, skeleton) = rest.remove(at);
        covered = covered.union(motifs);
        ordered.push(skeleton);
    }
    ordered.extend(rest.into_iter().map(|(_, skeleton)| skeleton));
    ordered
}
