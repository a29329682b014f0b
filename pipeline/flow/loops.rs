//! The natural loops of a reducible graph, found by collapsing each into its header, inner first.

use super::dominators::Dominators;
use super::{Graph, order};
use crate::index::{IndexVec, Sets};
use crate::spirv::Block;

#[derive(Clone, Copy, Debug)]
pub(super) enum Anchor {
    /// The immediate dominator, which lies in no loop that the block is outside of.
    Under(Block),
    /// The header of the outermost loop that holds the immediate dominator and not the block.
    AfterLoop(Block),
}

pub(super) struct Loops {
    pub(super) heads_loop: IndexVec<Block, bool>,
    pub(super) anchors: IndexVec<Block, Anchor>,
    /// Each header, or the entry, with each block of which it is the innermost loop around.
    pub(super) members: Vec<(Block, Block)>,
}

impl Loops {
    pub(super) fn new(graph: &Graph, dominators: &Dominators) -> Self {
        let predecessors = order::reversed(graph, dominators.order());
        let mut heads_loop = IndexVec::filled(graph.len(), false);
        let mut anchors = IndexVec::filled(graph.len(), Anchor::Under(Block::ENTRY));
        let mut collapsed = Sets::new(graph.len());
        let mut claimed = IndexVec::filled(graph.len(), false);
        let (mut work, mut members) = (Vec::new(), Vec::new());
        for &header in dominators.order().iter().rev() {
            if header == Block::ENTRY {
                // The function takes what no loop has claimed.
                work.extend(dominators.order());
            } else {
                work.extend(
                    predecessors[header].iter().filter(|&&it| dominators.retreats(it, header)),
                );
            }
            let (has_back_edge, start) =
                (header != Block::ENTRY && !work.is_empty(), members.len());
            while let Some(block) = work.pop() {
                let member = collapsed.root(block);
                if member != header && !std::mem::replace(&mut claimed[member], true) {
                    members.push((header, member));
                    work.extend(&predecessors[member]);
                }
            }
            for &(_, member) in &members[start..] {
                let above = collapsed.root(dominators.parent(member));
                anchors[member] =
                    if heads_loop[above] { Anchor::AfterLoop(above) } else { Anchor::Under(above) };
            }
            members[start..].iter().for_each(|&(_, member)| collapsed.attach(member, header));
            heads_loop[header] = has_back_edge;
        }
        Self { heads_loop, anchors, members }
    }
}
