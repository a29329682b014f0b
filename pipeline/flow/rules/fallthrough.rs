//! The rules for the cases of a switch: each falls into at most one other, the one listed next.

use super::reject;
use crate::flow::constructs::{Constructs, Duty};
use crate::flow::dominators::Dominators;
use crate::index::IndexVec;
use crate::spirv::{Block, Blocks, Id, Invalid, Module, Terminator};

#[derive(Clone, Copy, Default)]
struct Case {
    is_target: bool,
    /// For a block directly in a switch, the first block of its case.
    start: Option<Block>,
    falls_into: Option<Block>,
    falls_from: Option<Block>,
}

pub(super) fn check(
    module: &Module,
    blocks: &Blocks,
    dominators: &Dominators,
    constructs: &Constructs,
) -> Result<(), Invalid> {
    let is_switch = |&&block: &&Block| blocks.data[block].terminator == Terminator::Switch;
    let headers: Vec<Block> = dominators.order().iter().filter(is_switch).copied().collect();
    if headers.is_empty() {
        return Ok(());
    }
    let cases = IndexVec::filled(blocks.data.len(), Case::default());
    let mut rules = Rules { blocks, dominators, constructs, cases };
    for &header in &headers {
        rules.mark_targets(header)?;
    }
    for &block in dominators.order() {
        rules.follow_edges(block)?;
    }
    headers.iter().try_for_each(|&header| rules.check_order(module, header))
}

struct Rules<'a> {
    blocks: &'a Blocks,
    dominators: &'a Dominators,
    constructs: &'a Constructs,
    cases: IndexVec<Block, Case>,
}

impl Rules<'_> {
    fn label(&self, block: Block) -> Id {
        self.blocks.data[block].label
    }

    fn mark_targets(&mut self, header: Block) -> Result<(), Invalid> {
        for &target in &self.blocks.successors[header] {
            if self.dominators.parent(target) != header {
                let [header, target] = [header, target].map(|it| self.label(it));
                reject!(
                    BadConstructExit,
                    "the switch in {header} has the case {target}, which lies outside it"
                );
            }
            self.cases[target].is_target = self.constructs.members[target].duty == Duty::None;
        }
        Ok(())
    }

    fn follow_edges(&mut self, from: Block) -> Result<(), Invalid> {
        let member = &self.constructs.members[from];
        let header = member.around.innermost_switch;
        if header.is_none() || header != member.around.innermost {
            return Ok(());
        }
        let parent = self.dominators.parent(from);
        self.cases[from].start = match self.cases[from].is_target {
            true => Some(from),
            false if Some(parent) == header => None,
            false => self.cases[parent].start,
        };
        // Only an edge that its case can really take is a fallthrough.
        let taken = |&start: &Block| self.constructs.members[start].origin == member.origin;
        let Some(start) = self.cases[from].start.filter(taken) else { return Ok(()) };
        for &to in &self.blocks.successors[from] {
            let is_merge = self.constructs.members[to].duty == Duty::Merge;
            if Some(self.dominators.parent(to)) == header && to != start && !is_merge {
                self.fall(start, to)?;
            }
        }
        Ok(())
    }

    fn fall(&mut self, from: Block, to: Block) -> Result<(), Invalid> {
        let (source, target) = (self.label(from), self.label(to));
        if !self.cases[to].is_target {
            reject!(BadFallthrough, "the case {source} branches to {target}, which starts no case");
        }
        if let Some(other) = self.cases[from].falls_into.replace(to).filter(|&other| other != to) {
            reject!(
                BadFallthrough,
                "the case {source} falls into both {} and {target}",
                self.label(other)
            );
        }
        if let Some(other) = self.cases[to].falls_from.replace(from).filter(|&other| other != from)
        {
            reject!(
                BadFallthrough,
                "the cases {} and {source} both fall into {target}",
                self.label(other)
            );
        }
        Ok(())
    }

    fn check_order(&self, module: &Module, header: Block) -> Result<(), Invalid> {
        let switch = module.at(self.blocks.data[header].terminator_at);
        let block = |label| module.definition(label).and_then(|definition| definition.block());
        let mut listed: Vec<Block> =
            module.cases(switch).filter_map(|(_, label)| block(label)).collect();
        listed.dedup();
        let default = self.blocks.successors[header][0];
        let default_is_listed = listed.contains(&default);
        for (position, &case) in listed.iter().enumerate() {
            // A default with no literal has no place in the list, so look through it.
            let next = match self.cases[case].falls_into {
                Some(next) if next == default && !default_is_listed => {
                    self.cases[default].falls_into
                }
                next => next,
            };
            if let Some(next) = next.filter(|next| listed.get(position + 1) != Some(next)) {
                let [case, next] = [case, next].map(|it| self.label(it));
                reject!(
                    BadFallthrough,
                    "the case {case} falls into {next}, but is not listed just before it"
                );
            }
        }
        Ok(())
    }
}
