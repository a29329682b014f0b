//! Finds the superfluous branches that the input already has, as after an earlier round trip.

use crate::flow::Function;
use crate::index::IndexVec;
use crate::spirv::{Block, Merge, Terminator};

/// The blocks that can be merged into their predecessor: each holds nothing but the way to a
/// selection's branch, and had it been split off, the split would count as superfluous.
pub(super) fn absorbed(function: &Function) -> IndexVec<Block, bool> {
    let blocks = function.block_count();
    let reachable = function.blocks().filter(|&block| function.is_reachable(block));
    let mut ways_in = IndexVec::filled(blocks, 0_u32);
    let mut predecessor = IndexVec::filled(blocks, None);
    for block in function.blocks().filter(|&block| function.is_structurally_reachable(block)) {
        let named =
            function.merge(block).map(|merge| [Some(merge.block()), merge.continue_target()]);
        for next in
            function.successors(block).iter().copied().chain(named.into_iter().flatten().flatten())
        {
            ways_in[next] += 1;
            predecessor[next] = Some(block);
        }
    }
    let above = |block: Block| {
        let data = function.data(block);
        predecessor[block].filter(|&above| {
            !data.has_operations
                && data.phis == 0
                && ways_in[block] == 1
                && function.terminator(above) == Terminator::Branch
                && function.merge(above).is_none()
                && !function.is_merge_block(above)
        })
    };

    // Each block that could take in a header's branch, with that header.
    let mut leads_to = IndexVec::filled(blocks, None);
    for header in
        reachable.clone().filter(|&it| matches!(function.merge(it), Some(Merge::Selection { .. })))
    {
        std::iter::successors(above(header), |&block| above(block))
            .for_each(|it| leads_to[it] = Some(header));
    }
    for block in reachable {
        for used in function.all_uses(block).filter(|used| used.defined_in != block) {
            leads_to[used.defined_in]
                .take_if(|header| !function.construct_contains(*header, block));
        }
    }
    function
        .blocks()
        .map(|block| above(block).is_some_and(|above| leads_to[above].is_some()))
        .collect()
}
