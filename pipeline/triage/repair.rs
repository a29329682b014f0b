//! Takes a cause out of a skeleton, and as little else as it can.

use strum::VariantArray;

use super::cause::Condition;
use super::detail::Detail;
use super::reduce::Shape;
use super::traits::{Properties, Property};
use crate::case::Case;
use crate::skeleton::Edit;
use crate::spirv::Block;

/// For one try at a repair. Each writes and analyses the whole skeleton.
const MAX_EDITS: usize = 60;

pub(super) struct Repaired {
    pub(super) shape: Shape,
    /// Whether it has gained no motif and no unreachable block. If it has, a failure may be due to that.
    pub(super) is_faithful: bool,
}

/// The skeleton without one condition of a cause. `None` for a whole module, and if no edits take
/// that out.
pub(super) fn repair(case: &Case, condition: &Condition) -> Option<Repaired> {
    let &Condition::Blocks(pattern, least) = condition else { return None };
    let original = Shape::of(case.clone())?;
    [true, false].into_iter().find_map(|is_faithful| {
        let mut repairer = Repairer { pattern, is_faithful, budget: MAX_EDITS };
        Some(Repaired { shape: repairer.remove(&original, least as usize)?, is_faithful })
    })
}

struct Repairer {
    pattern: Properties,
    is_faithful: bool,
    budget: usize,
}

impl Repairer {
    /// Leaves fewer than `least` blocks that fit the pattern.
    fn remove(&mut self, original: &Shape, least: usize) -> Option<Shape> {
        let mut repaired = None;
        loop {
            let shape = repaired.as_ref().unwrap_or(original);
            let blocks = self.fitting(shape);
            if blocks.len() < least {
                return repaired;
            }
            // The last lie deepest, so their removal takes the least with it.
            let (surplus, last) = (&blocks[least - 1..], &blocks[blocks.len() - 1..]);
            let at_once = (surplus != last).then(|| self.lessen(shape, surplus)).flatten();
            repaired = Some(at_once.or_else(|| self.lessen(shape, last))?);
        }
    }

    fn fitting(&self, shape: &Shape) -> Vec<Block> {
        shape.properties.keys().filter(|&it| shape.properties[it].has_all(&self.pattern)).collect()
    }

    /// The mildest edit, at these blocks or at those that lead to them, after which fewer blocks fit.
    fn lessen(&mut self, shape: &Shape, blocks: &[Block]) -> Option<Shape> {
        let (nodes, before) = (&shape.skeleton.nodes, self.fitting(shape).len());
        let is_one = |block: Block| blocks.binary_search(&block).is_ok();
        let sources = Vec::from_iter(
            nodes.keys().filter(|&it| nodes[it].exit.targets().iter().any(|&to| is_one(to))),
        );
        let headers = Vec::from_iter(nodes.keys().filter(|&it| nodes[it].declared().any(is_one)));
        for &edit in Edit::VARIANTS.iter().rev().filter(|&&edit| edit != Edit::Isolate) {
            let places = [blocks, &sources, &headers];
            for place in &places[..if edit.is_structural() { places.len() } else { 1 }] {
                let has_budget = |_: &_| {
                    self.budget = self.budget.saturating_sub(1);
                    self.budget > 0
                };
                if let Some(edited) =
                    shape.with_edit(edit, &edit.sites_in(&shape.skeleton, place), has_budget)
                    && (!self.is_faithful || is_faithful(&edited, shape))
                    && self.fitting(&edited).len() < before
                {
                    return Some(edited);
                }
            }
        }
        None
    }
}

/// A block that is cut off loses its motifs, but a tool may still trip over its edges.
fn is_faithful(edited: &Shape, earlier: &Shape) -> bool {
    let dead = Properties::default().with(Property::Detail(Detail::Dead));
    let count = |shape: &Shape| shape.properties.values().filter(|it| it.has_all(&dead)).count();
    edited.is_faithful_to(earlier) && count(edited) <= count(earlier)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::Scope;
    use crate::generate;
    use crate::skeleton::Motif;
    use crate::triage::reduce::Candidate;
    use crate::triage::traits::Traits;

    #[test]
    fn a_faithful_repair_takes_an_exit_out_and_cuts_no_block_off() {
        let dead = Properties::default().with(Property::Detail(Detail::Dead));
        let mut repairs = 0;
        for (number, words) in generate::modules(0, true).take(400) {
            let case = Case::new(Scope::Skeleton, words).unwrap();
            let before = Traits::of(&case);
            for motif in before.motifs().iter().filter(|it| matches!(it, Motif::From(..))) {
                let exit = Condition::Blocks(Properties::default().with(Property::Motif(motif)), 1);
                if let Some(Repaired { shape, is_faithful: true }) = repair(&case, &exit) {
                    let after = shape.traits();
                    assert!(!exit.holds_in(&after), "{number}: {motif}");
                    assert!(after.count(&dead) <= before.count(&dead), "{number}: {motif}");
                    repairs += 1;
                }
            }
        }
        assert!(repairs > 100, "{repairs}");
    }
}
