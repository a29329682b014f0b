//! Counts what a tool added to a module.

use crate::figure::{Figure, Figures};
use crate::flow::Function;
use crate::index::IndexVec;
use crate::spirv::{Merge, Module, Terminator};

/// Both modules are valid.
pub(super) fn count(input: &Module, output: &Module) -> Figures {
    let (before, after) = (Census::of(input), Census::of(output));
    Figures::from_iter([
        (Figure::AddedBlocks, after.blocks.saturating_sub(before.blocks)),
        (Figure::SuperfluousBranches, after.collapsible.saturating_sub(before.collapsible)),
    ])
}

/// Of reachable blocks alone.
#[derive(Default)]
struct Census {
    blocks: u32,
    /// Branches whose two blocks could be one.
    collapsible: u32,
}

impl Census {
    fn of(module: &Module) -> Self {
        let mut census = Self::default();
        let functions = module.bodies().iter().flat_map(|body| Function::analyse(module, body));
        functions.for_each(|function| census.add(&function));
        census
    }

    fn add(&mut self, function: &Function) {
        let reachable = function.blocks().filter(|&block| function.is_reachable(block));
        let mut ways_in = IndexVec::filled(function.block_count(), 0_u32);
        let mut is_declared = IndexVec::filled(function.block_count(), false);
        for block in reachable.clone() {
            function.successors(block).iter().for_each(|&next| ways_in[next] += 1);
            if let Some(merge) = function.data(block).merge {
                is_declared[merge.block()] = true;
                merge.continue_target().into_iter().for_each(|target| is_declared[target] = true);
            }
        }
        let heads_loop = |block| matches!(function.data(block).merge, Some(Merge::Loop { .. }));
        for block in reachable {
            self.blocks += 1;
            if function.terminator(block) == Terminator::Branch {
                let next = function.successors(block)[0];
                let is_needed = is_declared[next] || heads_loop(block) || heads_loop(next);
                self.collapsible += u32::from(ways_in[next] == 1 && !is_needed);
            }
        }
    }
}
