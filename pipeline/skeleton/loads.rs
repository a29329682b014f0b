//! Finds the loaded values whose place is written while they are still needed.

use std::iter;

use rspirv::spirv::Op;

use super::usage::{Site, Usage};
use crate::flow::Function;
use crate::index::IndexVec;
use crate::spirv::{Block, Id, Instruction};

/// Of a deeper nest around a use, the outer loops are passed over.
const MAX_LOOPS: usize = 8;
/// How many of the stores to one variable are looked at for each load.
const MAX_STORES: usize = 256;

pub(super) struct Loads<'a> {
    usage: &'a Usage,
    /// By layout, the header and the merge block of the innermost loop around each block.
    loops: IndexVec<Block, Option<(Block, Block)>>,
    /// The same for each loop's header, without its own loop.
    outer: IndexVec<Block, Option<(Block, Block)>>,
}

impl<'a> Loads<'a> {
    pub(super) fn new(function: &Function, usage: &'a Usage) -> Self {
        let (mut loops, mut outer) = (IndexVec::default(), IndexVec::default());
        let mut open: Vec<(Block, Block)> = Vec::new();
        for block in function.blocks() {
            while open.pop_if(|&mut (_, merge)| merge <= block).is_some() {}
            outer.push(open.last().copied());
            let own = function.merge(block).filter(|merge| merge.continue_target().is_some());
            open.extend(own.map(|merge| (block, merge.block())));
            loops.push(open.last().copied());
        }
        Self { usage, loops, outer }
    }

    /// The variable that `definition` loads from, if that may be written before its last use.
    pub(super) fn overwritten(
        &self,
        definition: Instruction,
        home: Block,
        sites: &[Site],
    ) -> Option<Id> {
        let place = self.usage.address(definition.is(Op::Load).then(|| definition.id(3))?);
        let stores = self.usage.stores.get(&place.base)?;
        let horizon = sites.iter().map(|site| self.horizon(home, site.block())).max()?;
        let later = &stores[stores.partition_point(|&(_, at, _)| at < definition.offset())..];
        let mut between = later.iter().take(MAX_STORES).take_while(|&&(block, ..)| block < horizon);
        between.any(|(.., address)| address.may_overlap(&place)).then_some(place.base)
    }

    /// The block that follows all that may run between `home` and a use.
    fn horizon(&self, home: Block, user: Block) -> Block {
        let around = iter::successors(self.loops[user], |&(header, _)| self.outer[header]);
        let repeated = around.take(MAX_LOOPS).take_while(|&(header, _)| header > home);
        repeated.last().map_or(user, |(_, merge)| merge)
    }
}
