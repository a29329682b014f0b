//! Shrinks a skeleton for as long as it shows a fault.

use strum::VariantArray;

use super::edit::Edit;
use super::shape::{Exit, Node, Skeleton};
use crate::flow::Function;
use crate::spirv::Module;

/// A skeleton that `still_fails`, and that no single edit makes simpler. `still_fails` is given
/// the first function of each candidate that keeps the rules of a shader.
pub(crate) fn shrink<E>(
    mut best: Skeleton,
    mut still_fails: impl FnMut(&Function) -> Result<bool, E>,
) -> Result<Skeleton, E> {
    loop {
        let before = size(&best);
        for &edit in Edit::VARIANTS {
            best = exhaust(edit, best, &mut still_fails)?;
        }
        if size(&best) == before {
            return Ok(best);
        }
    }
}

/// Tries an edit on all its sites at once, then on halves, and so on down to each alone.
fn exhaust<E>(
    edit: Edit,
    mut best: Skeleton,
    still_fails: &mut impl FnMut(&Function) -> Result<bool, E>,
) -> Result<Skeleton, E> {
    let mut width = edit.sites(&best).next_power_of_two();
    while width > 0 {
        let mut start = 0;
        while start < edit.sites(&best) {
            let candidate = edit.apply(&best, start..edit.sites(&best).min(start + width));
            if size(&candidate) < size(&best) && shows_fault(&candidate, still_fails)? {
                best = candidate;
            } else {
                start += width;
            }
        }
        width /= 2;
    }
    Ok(best)
}

fn shows_fault<E>(
    candidate: &Skeleton,
    still_fails: &mut impl FnMut(&Function) -> Result<bool, E>,
) -> Result<bool, E> {
    let words = candidate.encode();
    let Ok(module) = Module::parse(&words) else { return Ok(false) };
    match Function::analyse(&module, &module.bodies()[0]) {
        Ok(function) => still_fails(&function),
        Err(_) => Ok(false),
    }
}

/// Each accepted edit lowers this, so shrinking ends.
fn size(skeleton: &Skeleton) -> [usize; 3] {
    let sum = |measure: fn(&Node) -> usize| skeleton.nodes.values().map(measure).sum::<usize>();
    let structure = sum(|node| node.exit.targets().len() + node.declared().count());
    let contents = sum(|node| {
        let flags =
            [node.operates, node.traces, matches!(node.exit, Exit::Stop(_))].map(usize::from);
        node.reads.len() + node.writes.len() + flags.iter().sum::<usize>()
    });
    let values = skeleton.kinds.len() + usize::from(skeleton.returns.is_some());
    [skeleton.nodes.len(), structure, contents + values]
}
