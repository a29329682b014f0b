//! Under maximal reconvergence, paths meet only where a construct says that they do.

use super::reject;
use crate::index::IndexVec;
use crate::spirv::{Blocks, Invalid, Terminator};

/// Unreachable blocks count as predecessors too.
pub(in crate::flow) fn check(blocks: &Blocks) -> Result<(), Invalid> {
    let mut may_join = IndexVec::filled(blocks.data.len(), false);
    for block in blocks.data.keys() {
        if let Some(merge) = blocks.data[block].merge {
            may_join[merge.block()] = true;
            if let Some(target) = merge.continue_target() {
                (may_join[block], may_join[target]) = (true, true);
            }
        }
        if blocks.data[block].terminator == Terminator::Switch {
            blocks.successors[block].iter().for_each(|&case| may_join[case] = true);
        }
    }
    let mut predecessors = IndexVec::filled(blocks.data.len(), None);
    for from in blocks.data.keys() {
        for &to in blocks.successors[from].iter().filter(|&&to| !may_join[to]) {
            if let Some(other) = predecessors[to].replace(from).filter(|&other| other != from) {
                let [other, from, to] = [other, from, to].map(|it| blocks.data[it].label);
                reject!(
                    BadReconvergence,
                    "blocks {other} and {from} meet at {to}, which maximal reconvergence forbids"
                );
            }
        }
    }
    Ok(())
}
