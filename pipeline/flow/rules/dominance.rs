//! Blocks follow their dominators, and definitions dominate their uses.

use std::borrow::Cow;
use std::cell::OnceCell;

use super::reject;
use crate::flow::dominators::Dominators;
use crate::index::{IndexVec, Lists};
use crate::spirv::{Block, Blocks, Invalid, PhiInput, Use};

/// Dominance along real edges.
///
/// Structural dominance implies it and answers nearly every question, so most functions never need
/// a second dominator tree.
pub(in crate::flow) struct Dominance<'a, 'b> {
    blocks: &'b Blocks,
    reachable: &'a IndexVec<Block, bool>,
    structural: &'a Dominators,
    real: OnceCell<Dominators>,
}

impl<'a, 'b> Dominance<'a, 'b> {
    pub(in crate::flow) fn new(
        blocks: &'b Blocks,
        reachable: &'a IndexVec<Block, bool>,
        structural: &'a Dominators,
    ) -> Self {
        Self { blocks, reachable, structural, real: OnceCell::new() }
    }

    fn real(&self) -> &Dominators {
        self.real.get_or_init(|| Dominators::new(&self.blocks.successors))
    }

    pub(in crate::flow) fn into_real(self) -> Dominators {
        self.real.into_inner().unwrap_or_else(|| Dominators::new(&self.blocks.successors))
    }

    #[inline]
    fn dominates(&self, dominator: Block, block: Block) -> bool {
        self.structural.dominates(dominator, block) || self.real().dominates(dominator, block)
    }

    fn reachable_blocks(&self) -> impl Iterator<Item = Block> {
        self.blocks.data.keys().filter(|&block| self.reachable[block])
    }

    pub(in crate::flow) fn check_order(&self) -> Result<(), Invalid> {
        for block in self.reachable_blocks() {
            if self.real().parent(block) > block {
                let [block, parent] =
                    [block, self.real().parent(block)].map(|it| self.blocks.data[it].label);
                reject!(BlockOrder, "block {block} is laid out ahead of its dominator {parent}");
            }
        }
        Ok(())
    }

    pub(in crate::flow) fn check_uses(&self) -> Result<(), Invalid> {
        for block in self.reachable_blocks() {
            for used in &self.blocks.uses[block] {
                self.check_use(used, block)?;
            }
            for used in self.blocks.phi_inputs[block].iter().filter_map(PhiInput::as_use) {
                self.check_use(&used, block)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn check_use(&self, used: &Use, block: Block) -> Result<(), Invalid> {
        if self.structural.dominates(used.defined_in, block) {
            return Ok(());
        }
        self.check_along_real_edges(used, block)
    }

    #[cold]
    fn check_along_real_edges(&self, used: &Use, block: Block) -> Result<(), Invalid> {
        if !self.real().dominates(used.defined_in, block) {
            let [home, block] = [used.defined_in, block].map(|it| self.blocks.data[it].label);
            let value = used.value;
            reject!(
                UseNotDominated,
                "{value} is used in block {block}, which its block {home} does not dominate"
            );
        }
        Ok(())
    }

    /// The sure uses, and the possible ones that a valid function could hold. The others were
    /// literals, and a literal must not make a function invalid.
    pub(in crate::flow) fn uses(&self) -> Cow<'b, Lists<Block, Use>> {
        let Blocks { data, uses, possible_uses, .. } = self.blocks;
        if possible_uses.is_empty() {
            return Cow::Borrowed(uses);
        }
        let sure = data.keys().flat_map(|block| uses[block].iter().map(move |&used| (block, used)));
        let likely =
            possible_uses.iter().filter(|(block, used)| self.dominates(used.defined_in, *block));
        let mut all: Vec<_> = sure.chain(likely.copied()).collect();
        all.sort_by_key(|(_, used)| used.at);
        Cow::Owned(Lists::grouped(data.len(), &all))
    }
}
