//! Turns the labels in branches, merge instructions and phis into blocks, once all are known.

use rspirv::spirv::Op;

use super::body::{Block, BlockData, Merge, PhiInput, Terminator};
use super::body_reader::{ForwardReference, malformed};
use super::definitions::Definitions;
use super::instruction::{Id, Instruction, Offset};
use super::invalid::Invalid;
use crate::index::{IndexVec, Lists};
use crate::outcome::Category;

type BlockTable = IndexVec<Block, BlockData>;

#[cold]
fn bad_target(from: Id, label: Id, problem: &str) -> Invalid {
    Invalid::new(
        Category::BadBranchTarget,
        format!("block {from} leads to {label}, which is {problem}"),
    )
}

pub(super) struct Resolver<'r, 'a> {
    definitions: &'r Definitions<'a>,
    function_start: Offset,
}

impl<'r, 'a> Resolver<'r, 'a> {
    pub(super) fn new(definitions: &'r Definitions<'a>, function_start: Offset) -> Self {
        Self { definitions, function_start }
    }

    fn at(&self, offset: Offset) -> Instruction<'a> {
        Instruction::read(self.definitions.words(), offset).expect("the reader has been here")
    }

    #[inline(always)]
    fn block(&self, blocks: &BlockTable, label: Id) -> Option<Block> {
        let block = self.definitions.get(label)?.block()?;
        (blocks.get(block)?.label == label).then_some(block)
    }

    #[inline(always)]
    fn target(&self, blocks: &BlockTable, from: Block, label: Id) -> Result<Block, Invalid> {
        match self.named(blocks, from, label)? {
            Block::ENTRY => Err(bad_target(blocks[from].label, label, "the entry block")),
            block => Ok(block),
        }
    }

    #[inline(always)]
    fn named(&self, blocks: &BlockTable, by: Block, label: Id) -> Result<Block, Invalid> {
        let block = self.block(blocks, label);
        block.ok_or_else(|| bad_target(blocks[by].label, label, "no block of this function"))
    }

    /// Fills in each block's merge instruction, and returns the successors.
    pub(super) fn edges(&self, blocks: &mut BlockTable) -> Result<Lists<Block, Block>, Invalid> {
        let mut successors = Lists::with_capacity(blocks.len(), blocks.len() * 2);
        let mut last_switch_to = IndexVec::default();
        for block in blocks.keys() {
            let BlockData { end, terminator_at, terminator, .. } = blocks[block];
            let branch = self.at(terminator_at);
            let target = |label| self.target(blocks, block, label);
            match terminator {
                Terminator::Stop => {}
                Terminator::Branch => successors.push(target(branch.id(1))?),
                Terminator::Conditional => {
                    successors.push(target(branch.id(2))?);
                    successors.push(target(branch.id(3))?);
                }
                Terminator::Switch => {
                    if last_switch_to.len() == 0 {
                        last_switch_to = IndexVec::filled(blocks.len(), None);
                    }
                    for label in self.switch_labels(branch, blocks[block].label)? {
                        let case = target(label)?;
                        if last_switch_to[case].replace(block) != Some(block) {
                            successors.push(case);
                        }
                    }
                }
            }
            successors.close();
            if end != terminator_at {
                let declared = self.at(end);
                let named = |word| self.named(blocks, block, declared.id(word));
                let merge = named(1)?;
                blocks[block].merge = Some(if declared.is(Op::LoopMerge) {
                    Merge::Loop { merge, continue_target: named(2)? }
                } else {
                    Merge::Selection { merge }
                });
            }
        }
        Ok(successors)
    }

    /// The default's label, then each case's.
    fn switch_labels(
        &self,
        switch: Instruction<'a>,
        block: Id,
    ) -> Result<impl Iterator<Item = Id>, Invalid> {
        let selector = switch.id(1);
        let Some(width) = self.definitions.literal_words(selector) else {
            return Err(malformed(format!("block {block} switches on {selector}, no integer")));
        };
        let labels = &switch.words()[2..];
        if !(labels.len() - 1).is_multiple_of(width + 1) {
            return Err(malformed(format!("the last case of the switch in {block} is cut short")));
        }
        Ok(labels.iter().step_by(width + 1).map(|&label| Id(label)))
    }

    pub(super) fn phi_inputs(
        &self,
        blocks: &BlockTable,
        phis: &[(Block, Offset)],
        forward: &mut Vec<ForwardReference>,
    ) -> Result<Lists<Block, PhiInput>, Invalid> {
        let mut inputs = Vec::with_capacity(phis.len() * 2);
        for &(to, phi_at) in phis {
            let instruction = self.at(phi_at);
            let phi = instruction.id(2);
            for word in (3..instruction.words().len()).step_by(2) {
                let (value, parent) = (instruction.id(word), instruction.id(word + 1));
                let Some(from) = self.block(blocks, parent) else {
                    let detail =
                        format!("phi {phi} takes {value} from {parent}, which is not a block");
                    return Err(Invalid::new(Category::PhiMismatch, detail));
                };
                let mut definition = self.definitions.get_or_none(value);
                if definition.at < self.function_start && !definition.is_global() {
                    forward.push(ForwardReference { id: value, user: blocks[to].label });
                    // The module accepts the reference only if it turns out to be global.
                    definition = super::Definition::global(definition.at);
                } else if self.block(blocks, value).is_some() {
                    return Err(malformed(format!("phi {phi} takes the label {value} as a value")));
                }
                inputs.push((from, PhiInput { to, phi, phi_at, value, definition }));
            }
        }
        Ok(Lists::grouped(blocks.len(), &inputs))
    }
}
