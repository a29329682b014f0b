//! The constructs that merge instructions declare, read off the structural dominator tree.
//!
//! The structural graph has an edge from each header to its merge block and continue target. What
//! is computed here means something only once the rules have accepted the function.

use super::Graph;
use super::dominators::Dominators;
use crate::index::IndexVec;
use crate::spirv::{Block, Blocks, Merge, Terminator};

pub(super) fn structural_graph(blocks: &Blocks) -> Graph {
    let mut graph = Graph::with_capacity(blocks.data.len(), 2 * blocks.successors.items().len());
    for block in blocks.data.keys() {
        if let Some(merge) = blocks.data[block].merge {
            graph.push(merge.block());
            merge.continue_target().into_iter().for_each(|target| graph.push(target));
        }
        blocks.successors[block].iter().for_each(|&successor| graph.push(successor));
        graph.close();
    }
    graph
}

/// The constructs around a point of the function, each named by its header.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Nesting {
    pub(super) innermost: Option<Block>,
    pub(super) innermost_loop: Option<Block>,
    /// Only one inside `innermost_loop`, as no break passes a loop.
    pub(super) innermost_switch: Option<Block>,
    /// Whether this is the continue construct of `innermost_loop`.
    pub(super) continuing: bool,
    /// Whether this is the continue construct of any loop.
    pub(super) within_continuing: bool,
}

impl Nesting {
    fn in_continuing(self) -> Self {
        Self { continuing: true, within_continuing: true, ..self }
    }
}

/// What its immediate dominator's merge instruction makes of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Duty {
    None,
    Merge,
    ContinueTarget,
}

#[derive(Clone, Copy)]
pub(super) struct Member {
    pub(super) duty: Duty,
    /// Leaves out the construct that the block itself heads.
    pub(super) around: Nesting,
    /// Where its branch stands.
    pub(super) inside: Nesting,
    /// The furthest dominator from which real edges lead here: the entry, if it is reachable.
    pub(super) origin: Block,
}

pub(super) struct Constructs {
    pub(super) members: IndexVec<Block, Member>,
}

impl Constructs {
    pub(super) fn new(blocks: &Blocks, dominators: &Dominators) -> Self {
        let outside = Nesting::default();
        let unreached =
            Member { duty: Duty::None, around: outside, inside: outside, origin: Block::ENTRY };
        let mut members = IndexVec::filled(blocks.data.len(), unreached);
        let mut entered = IndexVec::filled(blocks.data.len(), false);
        for &block in dominators.order() {
            let parent = dominators.parent(block);
            let above: &Member = &members[parent];
            let (duty, around) = match blocks.data[parent].merge {
                _ if block == Block::ENTRY => (Duty::None, outside),
                Some(merge) if merge.block() == block => (Duty::Merge, above.around),
                Some(merge) if merge.continue_target() == Some(block) => {
                    (Duty::ContinueTarget, above.inside.in_continuing())
                }
                _ => (Duty::None, above.inside),
            };
            let origin = if entered[block] { above.origin } else { block };
            members[block] = Member { duty, around, inside: enter(blocks, block, around), origin };
            for &next in &blocks.successors[block] {
                entered[next] |= members[dominators.parent(next)].origin == origin;
            }
        }
        Self { members }
    }
}

/// The nesting inside the construct that `block` heads, if it heads one.
fn enter(blocks: &Blocks, block: Block, around: Nesting) -> Nesting {
    let data = &blocks.data[block];
    let innermost = Some(block);
    match data.merge {
        None => around,
        Some(Merge::Selection { .. }) if data.terminator == Terminator::Switch => {
            Nesting { innermost, innermost_switch: innermost, ..around }
        }
        Some(Merge::Selection { .. }) => Nesting { innermost, ..around },
        Some(Merge::Loop { continue_target, .. }) => {
            let body = Nesting {
                innermost,
                innermost_loop: innermost,
                innermost_switch: None,
                continuing: false,
                within_continuing: around.within_continuing,
            };
            if continue_target == block { body.in_continuing() } else { body }
        }
    }
}
