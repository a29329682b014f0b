//! The rules of structured control flow: merges, back edges, and how constructs are left.

use super::{fallthrough, reject};
use crate::flow::Graph;
use crate::flow::constructs::{Constructs, Duty};
use crate::flow::dominators::Dominators;
use crate::flow::order::{self, Visit};
use crate::index::IndexVec;
use crate::spirv::{Block, Blocks, Id, Invalid, Merge, Module, Terminator};

/// The rules for merge instructions that hold with or without the `Shader` capability.
pub(in crate::flow) fn check_merges(blocks: &Blocks) -> Result<(), Invalid> {
    let mut owners = IndexVec::filled(blocks.data.len(), None);
    for data in blocks.data.values() {
        let Some(merge) = data.merge else { continue };
        let (header, label) = (data.label, blocks.data[merge.block()].label);
        if let Some(other) = owners[merge.block()].replace(header) {
            reject!(BadMerge, "{label} is the merge block of both {other} and {header}");
        }
        if merge.continue_target().is_some() && label == header {
            reject!(BadMerge, "the loop header {header} is its own merge block");
        }
        if merge.continue_target() == Some(merge.block()) {
            reject!(BadContinue, "{label} is both merge block and continue target of {header}");
        }
    }
    Ok(())
}

/// The two targets of a conditional differ. `rule` names what demands it.
pub(in crate::flow) fn check_distinct_targets(blocks: &Blocks, rule: &str) -> Result<(), Invalid> {
    for block in blocks.data.keys() {
        if let [first, second] = blocks.successors[block]
            && first == second
        {
            let [block, target] = [block, first].map(|it| blocks.data[it].label);
            reject!(
                BadBranchTarget,
                "both targets of block {block} are {target}, which {rule} forbids"
            );
        }
    }
    Ok(())
}

/// Holds a function against the rules for shaders. `graph` and `dominators` are the structural ones.
pub(in crate::flow) fn check(
    module: &Module,
    blocks: &Blocks,
    graph: &Graph,
    dominators: &Dominators,
) -> Result<Constructs, Invalid> {
    let constructs = Constructs::new(blocks, dominators);
    let rules = Rules { blocks, dominators, constructs: &constructs };
    let back_edge_blocks = rules.back_edges()?;
    if dominators.order().len() < graph.len() {
        rules.unreachable_cycles(graph)?;
    }
    for block in blocks.data.keys() {
        rules.header(block, back_edge_blocks[block])?;
    }
    rules.branches_have_merges()?;
    for &block in dominators.order() {
        rules.edges(block, &back_edge_blocks)?;
    }
    fallthrough::check(module, blocks, dominators, &constructs)?;
    Ok(constructs)
}

struct Rules<'a> {
    blocks: &'a Blocks,
    dominators: &'a Dominators,
    constructs: &'a Constructs,
}

impl Rules<'_> {
    fn label(&self, block: Block) -> Id {
        self.blocks.data[block].label
    }

    fn is_loop_header(&self, block: Block) -> bool {
        matches!(self.blocks.data[block].merge, Some(Merge::Loop { .. }))
    }

    fn back_edge(&self, from: Block, to: Block) -> Result<(), Invalid> {
        if !self.is_loop_header(to) {
            let [from, to] = [from, to].map(|it| self.label(it));
            reject!(BadBackEdge, "block {from} branches back to {to}, which is not a loop header");
        }
        Ok(())
    }

    /// Finds each loop's one back-edge block.
    fn back_edges(&self) -> Result<IndexVec<Block, Option<Block>>, Invalid> {
        let mut sources = IndexVec::filled(self.blocks.data.len(), None);
        for &from in self.dominators.order() {
            for &to in &self.blocks.successors[from] {
                if !self.dominators.retreats(from, to) {
                    continue;
                }
                self.back_edge(from, to)?;
                if let Some(other) = sources[to].replace(from).filter(|&other| other != from) {
                    let [to, other, from] = [to, other, from].map(|it| self.label(it));
                    reject!(
                        BadBackEdge,
                        "the loop {to} has back edges from both {other} and {from}"
                    );
                }
            }
        }
        let mut order = self.dominators.order().iter();
        if let Some(&header) = order.find(|&&it| self.is_loop_header(it) && sources[it].is_none()) {
            reject!(BadBackEdge, "the loop {} has no back edge", self.label(header));
        }
        Ok(sources)
    }

    /// Even a cycle that nothing reaches needs a loop header.
    fn unreachable_cycles(&self, graph: &Graph) -> Result<(), Invalid> {
        let mut has_predecessor = IndexVec::filled(graph.len(), false);
        graph.items().iter().for_each(|&block| has_predecessor[block] = true);
        let all = order::all_blocks(graph);
        let roots = all.clone().filter(|&block| !has_predecessor[block]).chain(all.clone());
        let (mut finished, mut clock) = (IndexVec::filled(graph.len(), 0_u32), 0);
        order::search(graph, roots, |visit| {
            if let Visit::Leave(block) = visit {
                clock += 1;
                finished[block] = clock;
            }
        });
        for from in all {
            for &to in
                self.blocks.successors[from].iter().filter(|&&to| finished[to] >= finished[from])
            {
                self.back_edge(from, to)?;
            }
        }
        Ok(())
    }

    /// A header dominates the blocks that it names. One that nothing reaches may name any merge.
    fn header(&self, block: Block, back_edge_block: Option<Block>) -> Result<(), Invalid> {
        let Some(merge) = self.blocks.data[block].merge else { return Ok(()) };
        let header = self.label(block);
        let dominates = self.dominators.parent(merge.block()) == block && merge.block() != block;
        if self.dominators.reaches(block) && !dominates {
            let merge = self.label(merge.block());
            reject!(
                BadMerge,
                "the merge block {merge} can be reached without passing its header {header}"
            );
        }
        if merge.continue_target() == Some(block) && back_edge_block.is_some_and(|it| it != block) {
            reject!(
                BadContinue,
                "the loop {header} is its own continue target, but has other blocks"
            );
        }
        if let Some(target) = merge.continue_target()
            && target != block
            && self.dominators.reaches(target)
            && self.dominators.parent(target) != block
        {
            let target = self.label(target);
            reject!(
                BadContinue,
                "the continue target {target} can be reached from outside its loop {header}"
            );
        }
        Ok(())
    }

    /// Without a selection merge, a conditional may open only one new way: its other target must
    /// have been named before, as a merge block, a continue target or another branch's target.
    fn branches_have_merges(&self) -> Result<(), Invalid> {
        let mut named = IndexVec::filled(self.blocks.data.len(), false);
        for &block in self.dominators.order() {
            let data = &self.blocks.data[block];
            if matches!(data.terminator, Terminator::Stop) {
                continue;
            }
            if let Some(merge) = data.merge {
                named[merge.block()] = true;
                merge.continue_target().into_iter().for_each(|target| named[target] = true);
            }
            if data.terminator == Terminator::Branch {
                continue;
            }
            let targets = self.blocks.successors[block].iter();
            let new = targets.filter(|&&to| !std::mem::replace(&mut named[to], true)).count();
            let is_selection = matches!(data.merge, Some(Merge::Selection { .. }));
            if !is_selection && (new > 1 || data.terminator == Terminator::Switch) {
                reject!(
                    MissingMerge,
                    "the branch that ends block {} needs an OpSelectionMerge",
                    data.label
                );
            }
        }
        Ok(())
    }

    fn edges(
        &self,
        from: Block,
        back_edge_blocks: &IndexVec<Block, Option<Block>>,
    ) -> Result<(), Invalid> {
        let nesting = self.constructs.members[from].inside;
        let successors = &self.blocks.successors[from];
        if successors.is_empty() && nesting.within_continuing {
            reject!(
                BadContinue,
                "block {} ends the function inside a continue construct",
                self.label(from)
            );
        }
        // The loop whose continue construct this block ends.
        let ends = nesting
            .innermost
            .filter(|&header| nesting.continuing && back_edge_blocks[header] == Some(from));
        for &to in successors {
            let target = &self.constructs.members[to];
            let owner = Some(self.dominators.parent(to));
            let allowed = match target.duty {
                _ if self.dominators.retreats(from, to) => ends == Some(to),
                Duty::Merge if owner == nesting.innermost_loop => {
                    !nesting.continuing || owner == ends
                }
                _ if ends.is_some() => false,
                Duty::Merge => owner == nesting.innermost || owner == nesting.innermost_switch,
                Duty::ContinueTarget => owner == nesting.innermost_loop && !nesting.continuing,
                Duty::None => target.around == nesting,
            };
            if !allowed {
                return self.bad_edge(from, to);
            }
        }
        Ok(())
    }

    #[cold]
    fn bad_edge(&self, from: Block, to: Block) -> Result<(), Invalid> {
        let (nesting, target) =
            (self.constructs.members[from].inside, &self.constructs.members[to]);
        let (source, label) = (self.label(from), self.label(to));
        if self.dominators.retreats(from, to) {
            reject!(
                BadContinue,
                "the back edge from {source} to {label} does not end that loop's continue construct"
            );
        }
        let contains = |header: Block, block: Block| {
            let merge = self.blocks.data[header].merge.map_or(header, Merge::block);
            self.dominators.dominates(header, block) && !self.dominators.dominates(merge, block)
        };
        match nesting.innermost {
            Some(header) if nesting.continuing && nesting.innermost_loop == Some(header) => {
                let header = self.label(header);
                reject!(
                    BadContinue,
                    "block {source} branches to {label}, out of the continue construct of {header}"
                );
            }
            Some(header) if !contains(header, to) => {
                let header = self.label(header);
                reject!(
                    BadConstructExit,
                    "block {source} leaves the construct at {header} for {label}, by no break or continue"
                );
            }
            _ => {
                let entered =
                    self.label(target.around.innermost.unwrap_or(self.dominators.parent(to)));
                reject!(
                    BadConstructEntry,
                    "block {source} branches to {label}, into the construct at {entered}"
                );
            }
        }
    }
}
