//! Orders shapes so that any first part of them is a fair sample of all.

use fastrand::Rng;

use super::Shape;
use crate::skeleton::{Motifs, Skeleton};

/// What goes with each skeleton: first that of a few that have every motif between them, and then
/// the rest at random.
pub(super) fn fairly<T>(mut skeletons: Vec<(Skeleton, T)>, random: &mut Rng) -> Vec<T> {
    random.shuffle(&mut skeletons);
    let motifs_of = |skeleton| Shape::new(skeleton).map(|shape| shape.motifs).unwrap_or_default();
    let mut rest =
        Vec::from_iter(skeletons.into_iter().map(|(skeleton, item)| (motifs_of(skeleton), item)));
    let (mut ordered, mut covered) = (Vec::new(), Motifs::default());
    // A tool shows only its first fault in a function, so each motif comes in its plainest shape.
    while let Some(at) = (0..rest.len())
        .filter(|&at| !covered.has_all(rest[at].0))
        .min_by_key(|&at| rest[at].0.len())
    {
        let (motifs, item) = rest.remove(at);
        covered = covered.union(motifs);
        ordered.push(item);
    }
    ordered.extend(rest.into_iter().map(|(_, item)| item));
    ordered
}
