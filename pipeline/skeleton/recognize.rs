//! Finds a skeleton's motifs. Only reachable blocks count, but for the motifs of dead ones.

use strum::VariantArray;

use super::motif::{Construct, Crossing, Motif, Motifs, Trait};
use super::recognize_unstructured as unstructured;
use super::shape::{BlockShape, Exit, Operand, Skeleton};
use super::value_type::{Value, ValueType};
use crate::flow::{Function, LoopNest};
use crate::index::IndexVec;
use crate::spirv::Block;

/// The header of the innermost construct of each sort around a block's branch, with its depth.
#[derive(Clone, Copy, Default)]
struct Nest([Option<(u32, Block)>; Construct::VARIANTS.len()]);

impl Nest {
    fn of(self, construct: Construct) -> Option<(u32, Block)> {
        self.0[construct as usize]
    }

    fn innermost(self) -> Option<(u32, Block)> {
        self.0.into_iter().flatten().max()
    }

    /// The sorts of construct that lie deeper than `depth`.
    fn below(self, depth: u32) -> impl Iterator<Item = Construct> {
        Construct::VARIANTS
            .iter()
            .copied()
            .filter(move |&it| self.of(it).is_some_and(|(own, _)| own > depth))
    }
}

impl BlockShape {
    fn construct(&self) -> Option<Construct> {
        self.header.map(|header| match self.exit {
            _ if header.is_loop() => Construct::Loop,
            Exit::Switch(..) => Construct::Switch,
            _ => Construct::If,
        })
    }
}

impl Skeleton {
    /// `function` has the skeleton's blocks: it is the one that it was made from, or its encoding.
    pub(crate) fn motifs(&self, function: &Function) -> Motifs {
        let kinds = self.kinds().into_iter().map(Motif::Kind).collect();
        self.motifs_by_block(function).values().fold(kinds, |all, &own| all.union(own))
    }

    /// Those that are no kinds. One of an edge stands at its source, one of a value at its use, and
    /// one of a merge block, a continue target or a join at that block.
    pub(crate) fn motifs_by_block(&self, function: &Function) -> IndexVec<Block, Motifs> {
        let mut finder = Finder::new(self, function);
        for block in self.nodes.keys() {
            if function.is_reachable(block) {
                finder.header(block);
                finder.exit(block);
                finder.uses(block);
            } else {
                finder.note(block, !finder.is_declared[block], Trait::DeadBlock);
            }
        }
        if let Finder { loops: Some(loops), predecessors, motifs, .. } = &mut finder {
            let dominators = function.dominators();
            unstructured::Finder { skeleton: self, dominators, loops, predecessors, motifs }.find();
        }
        finder.motifs
    }
}

struct Finder<'a> {
    skeleton: &'a Skeleton,
    function: &'a Function<'a>,
    nests: IndexVec<Block, Nest>,
    /// In place of those, if it has no merge instructions.
    loops: Option<LoopNest>,
    is_declared: IndexVec<Block, bool>,
    /// The switch of which each block is a case.
    case_of: IndexVec<Block, Option<Block>>,
    predecessors: IndexVec<Block, Vec<Block>>,
    homes: IndexVec<Value, Option<Block>>,
    motifs: IndexVec<Block, Motifs>,
}

impl<'a> Finder<'a> {
    fn new(skeleton: &'a Skeleton, function: &'a Function<'a>) -> Self {
        let nodes = &skeleton.nodes;
        let mut nests = IndexVec::filled(nodes.len(), Nest::default());
        let mut case_of = IndexVec::filled(nodes.len(), None);
        let mut homes = IndexVec::filled(skeleton.types.len(), None);
        // A reachable block follows the headers around it, as they dominate it.
        for block in nodes.keys().filter(|&block| function.is_reachable(block)) {
            let node = &nodes[block];
            let mut nest = function.enclosing_header(block).map_or(Nest::default(), |it| nests[it]);
            if let Some(construct) = node.construct() {
                nest.0[construct as usize] =
                    Some((nest.innermost().map_or(1, |(depth, _)| depth + 1), block));
            }
            nests[block] = nest;
            if node.construct() == Some(Construct::Switch) {
                node.exit.targets().iter().for_each(|&target| case_of[target] = Some(block));
            }
            node.defined().for_each(|value| homes[value] = Some(block));
        }
        let (is_declared, predecessors) = (skeleton.declared_blocks(), skeleton.predecessors());
        Self {
            skeleton,
            function,
            nests,
            loops: function.loop_nest(),
            is_declared,
            case_of,
            predecessors,
            homes,
            motifs: IndexVec::filled(nodes.len(), Motifs::default()),
        }
    }

    fn note(&mut self, block: Block, holds: bool, own: Trait) {
        if holds {
            self.motifs[block].insert(Motif::Trait(own));
        }
    }

    fn header(&mut self, block: Block) {
        let (nodes, function) = (&self.skeleton.nodes, self.function);
        let node = &nodes[block];
        let Some((header, construct)) = node.header.zip(node.construct()) else { return };
        self.motifs[block].insert(Motif::Has(construct));
        if let Some(outer) =
            function.enclosing_header(block).and_then(|outer| nodes[outer].construct())
        {
            self.motifs[block].insert(Motif::Nested(construct, outer));
        }
        self.note(block, function.is_within_continuing(block), Trait::ConstructInContinue);

        let (merge, is_reached) = (&nodes[header.merge], function.is_reachable(header.merge));
        self.note(header.merge, !is_reached, Trait::DeadMerge);
        if is_reached && !merge.phis.is_empty() {
            self.motifs[header.merge].insert(Motif::MergePhi(construct));
        }
        if let Some(next) = merge.header.filter(|_| is_reached) {
            self.note(
                header.merge,
                true,
                if next.is_loop() {
                    Trait::MergeIsLoopHeader
                } else {
                    Trait::MergeIsSelectionHeader
                },
            );
        }
        if let Some(continue_target) = header.continue_target {
            self.note(block, !node.phis.is_empty(), Trait::LoopHeaderPhi);
            self.note(
                continue_target,
                !function.is_reachable(continue_target),
                Trait::DeadContinue,
            );
            self.note(block, continue_target == block, Trait::SingleBlockLoop);
        } else {
            self.note(
                block,
                !node.has_code(),
                if node.phis.is_empty() { Trait::EmptyHeader } else { Trait::PhiOnlyHeader },
            );
        }
    }

    fn exit(&mut self, block: Block) {
        let exit = &self.skeleton.nodes[block].exit;
        match exit {
            Exit::Return(_) => self.cross(Crossing::Return, block, 0),
            Exit::Stop(_) => self.cross(Crossing::Kill, block, 0),
            Exit::Unreachable => self.note(block, true, Trait::Unreachable),
            Exit::Branch(_) => {}
            Exit::Conditional(by, _) | Exit::Switch(by, ..) => {
                self.note(
                    block,
                    matches!(by, Operand::Constant(_) | Operand::Numbered),
                    Trait::ConstantCondition,
                );
                let has_twins = self.function.successors(block).len() < exit.targets().len();
                match exit {
                    Exit::Conditional(_, [one, other]) => {
                        self.note(block, one == other, Trait::EqualTargets)
                    }
                    _ => self.note(block, has_twins, Trait::SharedCase),
                }
            }
        }
        if self.loops.is_none() {
            exit.targets().iter().for_each(|&target| self.edge(block, target));
        }
    }

    fn edge(&mut self, from: Block, to: Block) {
        let (nodes, nest) = (&self.skeleton.nodes, self.nests[from]);
        let with_header = |(depth, block): (u32, Block)| Some((depth, block, nodes[block].header?));
        let own_loop = nest.of(Construct::Loop).and_then(with_header);
        // No break passes a loop.
        let own_switch =
            nest.of(Construct::Switch).filter(|&it| Some(it) > nest.of(Construct::Loop));
        match (own_loop, own_switch.and_then(with_header)) {
            (Some((depth, block, header)), _) if to == header.merge => {
                self.cross(Crossing::LoopBreak, from, depth);
                self.note(
                    from,
                    from != block && nodes[from].exit.targets().contains(&block),
                    Trait::BreakFromLatch,
                );
            }
            (Some((depth, _, header)), _) if Some(to) == header.continue_target => {
                self.cross(Crossing::Continue, from, depth);
            }
            (_, Some((depth, _, header))) if to == header.merge => {
                self.cross(Crossing::SwitchBreak, from, depth)
            }
            (_, Some((_, block, _))) if self.case_of[to] == Some(block) => {
                self.note(from, from != block, Trait::Fallthrough)
            }
            _ if !self.is_declared[to] => {
                let is_latch = |it| to <= it && self.function.construct_contains(to, it);
                let ways_in = self.predecessors[to]
                    .iter()
                    .filter(|&&it| self.function.is_reachable(it) && !is_latch(it));
                self.note(to, ways_in.take(2).count() == 2, Trait::EarlyJoin);
            }
            _ => {}
        }
    }

    fn cross(&mut self, crossing: Crossing, from: Block, depth: u32) {
        for construct in self.nests[from].below(depth) {
            self.motifs[from].insert(Motif::From(crossing, construct));
        }
    }

    /// A phi uses its input in the predecessor.
    fn uses(&mut self, block: Block) {
        let node = &self.skeleton.nodes[block];
        let inputs = node.phis.iter().flat_map(|phi| &phi.inputs);
        let given = inputs.filter_map(|&(input, from)| Some((input.value()?, from)));
        for (value, user) in node.used().map(|value| (value, block)).chain(given) {
            let Some(home) = self.homes[value].filter(|_| self.function.is_reachable(user)) else {
                continue;
            };
            if let Some(loops) = &self.loops
                && loops.innermost(home).is_some_and(|it| !loops.contains(it, user))
            {
                self.motifs[user].insert(Motif::From(Crossing::Value, Construct::Loop));
            }
            let crossing = if self.skeleton.types[value] == ValueType::Variable {
                Crossing::Variable
            } else {
                Crossing::Value
            };
            for &construct in Construct::VARIANTS {
                if self.nests[home]
                    .of(construct)
                    .is_some_and(|(_, it)| !self.function.construct_contains(it, user))
                {
                    self.motifs[user].insert(Motif::From(crossing, construct));
                }
            }
        }
    }
}
