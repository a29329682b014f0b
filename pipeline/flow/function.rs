//! A valid function, analysed once for every structurizer that will see it.

use std::borrow::Cow;
use std::fmt;
use std::sync::OnceLock;

use super::constructs::{self, Constructs, Duty};
use super::dominators::Dominators;
use super::order;
use super::rules::dominance::Dominance;
use super::rules::{phis, reconvergence, structure};
use super::shape::Shape;
use crate::index::{IndexVec, Lists};
use crate::spirv::{
    Block, BlockData, Blocks, Body, Id, Instruction, Invalid, Merge, Module, Offset, PhiInput,
    Terminator, Use,
};

/// A function that keeps SPIR-V's rules for control flow: what a structurizer is given.
///
/// Its methods panic on a [`Block`] of another function.
pub struct Function<'a> {
    module: &'a Module<'a>,
    body: &'a Body,
    blocks: &'a Blocks,
    uses: Cow<'a, Lists<Block, Use>>,
    reachable: IndexVec<Block, bool>,
    /// Present if the function is structured.
    constructs: Option<Constructs>,
    shape: Shape,
    leaking_headers: OnceLock<IndexVec<Block, bool>>,
}

impl<'a> Function<'a> {
    /// Analyses one of `module`'s bodies.
    ///
    /// # Errors
    ///
    /// If it breaks SPIR-V's layout, branch, phi or dominance rules, or is a shader's and breaks
    /// the rules of structured control flow.
    pub fn analyse(module: &'a Module<'a>, body: &'a Body) -> Result<Self, Invalid> {
        let blocks = body.blocks.as_ref().map_err(Invalid::clone)?;
        if module.version() >= (1, 6) {
            structure::check_distinct_targets(blocks, "SPIR-V 1.6")?;
        }
        structure::check_merges(blocks)?;
        phis::check(module, blocks)?;

        // A block that a path reaches going forwards has its dominators ahead of it, on that path.
        let forwards = order::reachable_forwards(&blocks.successors);
        let is_in_order = forwards.is_some();
        let reachable = forwards.unwrap_or_else(|| order::reachable(&blocks.successors));
        let graph = constructs::structural_graph(blocks);
        let structural = Dominators::new(&graph);
        let dominance = Dominance::new(blocks, &reachable, &structural);
        if !is_in_order {
            dominance.check_order()?;
        }
        dominance.check_uses()?;
        let uses = dominance.uses();

        let (shape, constructs) = match structure::check(module, blocks, &graph, &structural) {
            Ok(constructs) => (Shape::declared(blocks, structural, &constructs), Some(constructs)),
            Err(invalid) if module.must_be_structured() => return Err(invalid),
            Err(_) => (Shape::derived(&blocks.successors, dominance.into_real()), None),
        };
        if module.reconverges_maximally(body.id()) {
            structure::check_distinct_targets(blocks, "maximal reconvergence")?;
            reconvergence::check(blocks)?;
        }
        let leaking_headers = OnceLock::new();
        Ok(Self { module, body, blocks, uses, reachable, constructs, shape, leaking_headers })
    }

    /// The first rule that any function of the module breaks.
    pub(crate) fn check_all(module: &Module) -> Result<(), Invalid> {
        module.bodies().iter().try_for_each(|body| Function::analyse(module, body).map(drop))
    }

    /// The function's result id.
    pub fn id(&self) -> Id {
        self.body.id()
    }

    /// Whether its merge instructions describe all its control flow. A shader's do, unless it is
    /// one that `--unstructured` made.
    pub fn is_structured(&self) -> bool {
        self.constructs.is_some()
    }

    /// The first block.
    pub fn entry(&self) -> Block {
        Block::ENTRY
    }

    /// Every block in the module's order, unreachable ones included.
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = Block> + Clone + use<> {
        self.blocks.data.keys()
    }

    /// Whether branches lead from the entry to the block.
    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.reachable[block]
    }

    /// The id of the block's `OpLabel`.
    pub fn label(&self, block: Block) -> Id {
        self.data(block).label
    }

    /// The block's instructions between its label and its merge instruction or terminator.
    pub fn instructions(&self, block: Block) -> impl Iterator<Item = Instruction<'a>> + use<'a> {
        self.module.between(self.data(block).start, self.data(block).end)
    }

    /// How the block ends.
    #[inline]
    pub fn terminator(&self, block: Block) -> Terminator {
        self.data(block).terminator
    }

    /// The instruction that ends the block.
    pub fn terminator_instruction(&self, block: Block) -> Instruction<'a> {
        self.module.at(self.data(block).terminator_at)
    }

    /// Where the block can branch to, in the order that [`Terminator`] gives.
    #[inline]
    pub fn successors(&self, block: Block) -> &'a [Block] {
        &self.blocks.successors[block]
    }

    /// The construct that the block heads. In a function that is not structured, merge
    /// instructions are only hints, and this is always `None`.
    #[inline]
    pub fn merge(&self, block: Block) -> Option<Merge> {
        self.data(block).merge.filter(|_| self.is_structured())
    }

    pub(crate) fn module(&self) -> &'a Module<'a> {
        self.module
    }

    pub(crate) fn body(&self) -> &'a Body {
        self.body
    }

    pub(crate) fn block_count(&self) -> usize {
        self.blocks.data.len()
    }

    #[inline]
    pub(crate) fn data(&self, block: Block) -> &'a BlockData {
        &self.blocks.data[block]
    }

    /// The block that holds a label, or a value other than a global or parameter.
    pub(crate) fn block_of(&self, id: Id) -> Option<Block> {
        let definition = self.module.definition(id)?;
        definition.block().filter(|_| self.body.span.contains(&definition.at))
    }

    /// Just past the last `OpVariable`, or the start of the entry block.
    pub(crate) fn variables_end(&self) -> Offset {
        self.blocks.variables_end
    }

    /// The block's uses of values from other blocks, in order, its terminator's included.
    #[inline]
    pub(crate) fn uses(&self, block: Block) -> &[Use] {
        &self.uses[block]
    }

    /// What the phis of `to` take when control comes from `from`, in order.
    #[inline]
    pub(crate) fn inputs(&self, from: Block, to: Block) -> &'a [PhiInput] {
        self.blocks.inputs(from, to)
    }

    /// [`Self::uses`], then the values that the block gives to phis.
    #[inline(always)]
    pub(crate) fn all_uses(&self, block: Block) -> impl Iterator<Item = Use> {
        let given = self.blocks.phi_inputs[block].iter().filter_map(PhiInput::as_use);
        self.uses(block).iter().copied().chain(given)
    }

    /// Structural ones if the function is structured, else real ones.
    pub(crate) fn dominators(&self) -> &Dominators {
        &self.shape.dominators
    }

    pub(crate) fn shape(&self) -> &Shape {
        &self.shape
    }

    /// The header of the innermost declared construct around the block, other than its own.
    pub(crate) fn enclosing_header(&self, block: Block) -> Option<Block> {
        self.constructs.as_ref()?.members[block].around.innermost
    }

    /// Whether the block lies in a declared continue construct, at any depth.
    pub(crate) fn is_within_continuing(&self, block: Block) -> bool {
        self.constructs.as_ref().is_some_and(|it| it.members[block].around.within_continuing)
    }

    /// Whether the block lies in the continue construct of the innermost loop around it.
    pub(crate) fn is_in_innermost_continuing(&self, block: Block) -> bool {
        self.constructs.as_ref().is_some_and(|it| it.members[block].around.continuing)
    }

    /// Whether the block is reachable once headers also lead to the blocks that they name.
    pub(crate) fn is_structurally_reachable(&self, block: Block) -> bool {
        self.shape.dominators.reaches(block)
    }

    pub(crate) fn is_merge_block(&self, block: Block) -> bool {
        self.constructs.as_ref().is_some_and(|it| it.members[block].duty == Duty::Merge)
    }

    /// Whether the block is in the construct that `header` declares.
    pub(crate) fn construct_contains(&self, header: Block, block: Block) -> bool {
        let dominators = &self.shape.dominators;
        self.merge(header).is_some_and(|merge| {
            dominators.dominates(header, block) && !dominators.dominates(merge.block(), block)
        })
    }

    /// Whether moving a selection header's branch to a new block would protect nothing.
    pub(crate) fn split_is_superfluous(&self, header: Block) -> bool {
        !self.is_merge_block(header) && !self.leaks_from_header(header)
    }

    /// Whether a reachable block outside the header's construct uses one of its values or phis.
    fn leaks_from_header(&self, header: Block) -> bool {
        self.leaking_headers.get_or_init(|| {
            let mut leaks = IndexVec::filled(self.block_count(), false);
            for block in self.blocks().filter(|&block| self.is_reachable(block)) {
                self.all_uses(block).for_each(|used| {
                    let home = used.defined_in;
                    leaks[home] = leaks[home] || !self.construct_contains(home, block);
                });
            }
            leaks
        })[header]
    }
}

impl fmt::Debug for Function<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Function").field("body", self.body).finish_non_exhaustive()
    }
}
