//! Finds the motifs that only the graph can tell, in a skeleton with no merge instructions.

use std::iter;

use rustc_hash::FxHashSet;

use super::motif::{Construct, Motif, Motifs, Trait, Unstructured};
use super::shape::{Exit, Skeleton};
use crate::flow::{Dominators, LoopNest};
use crate::index::IndexVec;
use crate::spirv::Block;

/// How many of the joins that dominate an edge are looked at, which keeps the work linear.
const MAX_JOINS_ABOVE: usize = 64;

pub(super) struct Finder<'a> {
    pub(super) skeleton: &'a Skeleton,
    pub(super) dominators: &'a Dominators,
    pub(super) loops: &'a LoopNest,
    pub(super) predecessors: &'a IndexVec<Block, Vec<Block>>,
    pub(super) motifs: &'a mut IndexVec<Block, Motifs>,
}

impl Finder<'_> {
    pub(super) fn find(mut self) {
        let dominators = self.dominators;
        // The nearest block with several ways in that dominates each, other than itself.
        let mut joins_above = IndexVec::filled(self.skeleton.block_count(), None);
        let mut is_join = IndexVec::filled(self.skeleton.block_count(), false);
        for &block in dominators.order() {
            let parent = dominators.parent(block);
            is_join[block] = self.ways_in(block).nth(1).is_some();
            joins_above[block] = if is_join[parent] { Some(parent) } else { joins_above[parent] };
            self.loop_header(block);
            self.branch(block);
        }
        let joins_from = |block: Block| {
            let first = if is_join[block] { Some(block) } else { joins_above[block] };
            iter::successors(first, |&it| joins_above[it]).take(MAX_JOINS_ABOVE)
        };
        for &block in dominators.order().iter().filter(|&&it| is_join[it]) {
            self.bypassed_joins(block, joins_from);
        }
        self.loop_exits();
    }

    fn note(&mut self, block: Block, holds: bool, motif: Motif) {
        if holds {
            self.motifs[block].insert(motif);
        }
    }

    /// The sources of the edges into the block that close no cycle.
    fn ways_in(&self, block: Block) -> impl Iterator<Item = Block> {
        let is_forward = move |&from: &Block| {
            self.dominators.reaches(from) && !self.dominators.retreats(from, block)
        };
        self.predecessors[block].iter().copied().filter(is_forward)
    }

    fn loop_header(&mut self, block: Block) {
        let (loops, node) = (self.loops, &self.skeleton.nodes[block]);
        let Some(own) = loops.innermost(block) else { return };
        let around = if loops.is_header(block) { loops.around(own) } else { Some(own) };
        let is_entry = around.is_some_and(|it| {
            loops.header(it).is_none() && self.ways_in(block).any(|from| !loops.contains(it, from))
        });
        self.note(block, is_entry, Motif::Unstructured(Unstructured::Irreducible));
        if !loops.is_header(block) {
            return;
        }
        let latches = self.predecessors[block].iter().filter(|&&from| loops.contains(own, from));
        let (count, is_own_latch) = (latches.count(), node.exit.targets().contains(&block));
        self.note(block, true, Motif::Has(Construct::Loop));
        self.note(block, around.is_some(), Motif::Nested(Construct::Loop, Construct::Loop));
        self.note(block, !node.phis.is_empty(), Motif::Trait(Trait::LoopHeaderPhi));
        self.note(block, is_own_latch && count == 1, Motif::Trait(Trait::SingleBlockLoop));
        self.note(block, count > 1, Motif::Unstructured(Unstructured::SeveralLatches));
    }

    /// A conditional branch that leaves its loop is that loop's test, and no `if`.
    fn branch(&mut self, block: Block) {
        let (loops, exit) = (self.loops, &self.skeleton.nodes[block].exit);
        let own = loops.innermost(block);
        let leaves = |own| exit.targets().iter().any(|&to| !loops.contains(own, to));
        let construct = match exit {
            Exit::Switch(..) => Some(Construct::Switch),
            Exit::Conditional(..) if !own.is_some_and(leaves) => Some(Construct::If),
            _ => None,
        };
        if let Some(construct) = construct {
            self.note(block, true, Motif::Has(construct));
            self.note(block, own.is_some(), Motif::Nested(construct, Construct::Loop));
        }
        let Some(own) = own.filter(|&it| leaves(it)) else { return };
        let repeats =
            loops.header(own).is_some_and(|it| it != block && exit.targets().contains(&it));
        self.note(block, repeats, Motif::Trait(Trait::BreakFromLatch));
        let leaves_several = loops.around(own).is_some_and(leaves);
        self.note(block, leaves_several, Motif::Unstructured(Unstructured::ExitFromSeveralLoops));
    }

    fn loop_exits(&mut self) {
        let mut first_exits = IndexVec::filled(self.skeleton.block_count(), None);
        for &from in self.dominators.order() {
            let own = self.loops.innermost(from);
            let Some((own, header)) = own.and_then(|it| Some((it, self.loops.header(it)?))) else {
                continue;
            };
            for &to in self.skeleton.nodes[from].exit.targets() {
                let is_another =
                    !self.loops.contains(own, to) && *first_exits[header].get_or_insert(to) != to;
                self.note(header, is_another, Motif::Unstructured(Unstructured::SeveralLoopExits));
            }
        }
    }

    /// Finds each join that leads to `target`, while another path from the branch that it joins gets
    /// there without it. No nest of `if`s can say that without a flag or a copy.
    fn bypassed_joins<I: Iterator<Item = Block>>(
        &mut self,
        target: Block,
        joins_from: impl Fn(Block) -> I,
    ) {
        let (dominators, loops) = (self.dominators, self.loops);
        let mut sources = Vec::from_iter(self.ways_in(target));
        sources.sort_unstable_by_key(|&it| dominators.preorder(it));
        let sources_under = |top: Block| {
            let first =
                sources.partition_point(|&it| dominators.preorder(it) < dominators.preorder(top));
            sources[first..].partition_point(|&it| dominators.dominates(top, it))
        };
        let mut seen = FxHashSet::default();
        for &source in &sources {
            for join in joins_from(source).take_while(|&it| !dominators.dominates(it, target)) {
                if !seen.insert(join) {
                    break;
                }
                let branch = dominators.parent(join);
                let is_break =
                    loops.innermost(branch).is_some_and(|it| !loops.contains(it, target));
                // Which edges of such a loop lead forwards is a matter of chance.
                let is_in_irreducible =
                    loops.innermost(join).is_some_and(|it| loops.header(it).is_none());
                let exit = &self.skeleton.nodes[join].exit;
                let motif = match exit.targets() {
                    targets @ [_, _, ..] if targets.contains(&target) => Unstructured::ThreadedJump,
                    _ => Unstructured::SharedTail,
                };
                let is_bypassed = sources_under(branch) > sources_under(join);
                self.note(
                    join,
                    is_bypassed && !is_break && !is_in_irreducible,
                    Motif::Unstructured(motif),
                );
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::flow::Function;
    use crate::index::Key;
    use crate::skeleton::{BlockShape, Operand};
    use crate::spirv::Module;

    /// The graph has a word for each block, and in it a digit for each target.
    fn motifs(graph: &str) -> String {
        let node = |targets: &str| {
            let targets = targets.chars().filter_map(|digit| digit.to_digit(10));
            let exit = match Vec::from_iter(targets.map(|it| Block::new(it as usize)))[..] {
                [target] => Exit::Branch(target),
                [one, other] => Exit::Conditional(Operand::Decision, [one, other]),
                _ => Exit::Return(Operand::Numbered),
            };
            BlockShape { exit, ..BlockShape::default() }
        };
        let skeleton = Skeleton::of_nodes(graph.split(' ').map(node).collect()).without_merges();
        let words = skeleton.encode();
        let module = Module::parse(&words).unwrap();
        let found =
            skeleton.motifs_by_block(&Function::analyse(&module, &module.bodies()[0]).unwrap());
        let own = found.keys().flat_map(|block| found[block].iter().map(move |it| (block, it)));
        let own = own.filter(|(_, motif)| matches!(motif, Motif::Unstructured(_)));
        Vec::from_iter(own.map(|(block, motif)| format!("{motif} {}", block.index()))).join(", ")
    }

    #[test]
    fn each_trait_is_found_at_its_block_and_plain_nests_have_none() {
        for (graph, expected) in [
            ("12 3 3 45 6 6 -", ""),
            ("16 23 4 4 5 6 -", ""),
            ("1 25 34 2 1 -", ""),
            ("12 23 4 4 -", "shared-tail 2"),
            ("12 24 34 4 -", "threaded-jump 2"),
            ("1 23 1 14 -", "several-latches 1"),
            ("1 23 14 4 -", "several-loop-exits 1"),
            ("1 25 34 25 1 -", "several-loop-exits 2, exit-from-several-loops 3"),
            ("12 23 13 -", "irreducible 1, irreducible 2"),
        ] {
            assert_eq!(motifs(graph), expected, "{graph}");
        }
    }
}
