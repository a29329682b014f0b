//! Lets each loop of a skeleton repeat and still end.
//!
//! A real loop may end through what a skeleton drops, such as a subgroup operation or a load of
//! shared memory. An iteration would then change nothing that its decisions read, so that no run
//! which ends could take it. Such a loop gets a side effect, in a block that already holds code.

use rustc_hash::FxHashSet;

use super::shape::{BlockShape, Operand, Skeleton};
use super::value_type::Value;
use crate::flow::Dominators;
use crate::index::{IndexVec, Lists};
use crate::spirv::Block;

/// Each back edge costs a walk over its loop. Without merge instructions there is no limit on how
/// many a loop has, or on how deep loops lie, so the walks get this many blocks in all.
const UNSTRUCTURED_BUDGET: usize = 1 << 20;

pub(super) fn let_loops_repeat(skeleton: &mut Skeleton) {
    let declares_loop = |node: &BlockShape| node.header.is_some_and(|header| header.is_loop());
    if skeleton.is_structured && !skeleton.nodes.values().any(declares_loop) {
        return;
    }
    let (predecessors, origins) = (skeleton.predecessors(), Origins::new(skeleton));
    let dominators = &skeleton.dominators();
    let latches = |header: Block| {
        predecessors[header].iter().copied().filter(move |&from| dominators.dominates(header, from))
    };
    let heads_loop = |it| declares_loop(&skeleton.nodes[it]) || latches(it).next().is_some();
    let heads_loop: IndexVec<Block, bool> = skeleton.nodes.keys().map(heads_loop).collect();
    let mut budget = if skeleton.is_structured { usize::MAX } else { UNSTRUCTURED_BUDGET };
    // An inner loop comes later, and what it gets may serve the outer one too.
    for header in skeleton.nodes.keys().rev() {
        for latch in latches(header) {
            if budget == 0 || skeleton.nodes[header].traces || skeleton.nodes[latch].traces {
                continue;
            }
            let blocks = leading_to(latch, header, &predecessors, |it| dominators.reaches(it));
            budget = budget.saturating_sub(blocks.len());
            let cycle = Cycle { skeleton, dominators, origins: &origins, header, latch, blocks };
            if let Some(block) = cycle.block_to_trace(&predecessors, &heads_loop) {
                skeleton.nodes[block].traces = true;
            }
        }
    }
    // A loop with several entries has no iteration to examine, so it gets a side effect in any case.
    for &from in dominators.order() {
        for to in skeleton.nodes[from].exit.targets().to_vec() {
            let nodes = &mut skeleton.nodes;
            if dominators.retreats(from, to)
                && !dominators.dominates(to, from)
                && !nodes[from].traces
                && let Some(block) = [to, from].into_iter().find(|&it| nodes[it].operates)
            {
                nodes[block].traces = true;
            }
        }
    }
}

/// The blocks that lead to `latch` within one iteration, through those alone that it `admits`.
fn leading_to(
    latch: Block,
    header: Block,
    predecessors: &IndexVec<Block, Vec<Block>>,
    admits: impl Fn(Block) -> bool,
) -> FxHashSet<Block> {
    let (mut found, mut pending) = (FxHashSet::default(), vec![latch]);
    while let Some(block) = pending.pop() {
        if admits(block) && found.insert(block) && block != header {
            pending.extend(&predecessors[block]);
        }
    }
    found
}

/// Where each value comes from.
struct Origins {
    /// The block that defines it, with its place among that block's phis if it is one.
    homes: IndexVec<Value, (Block, Option<usize>)>,
    writers: Lists<Value, Block>,
}

impl Origins {
    fn new(skeleton: &Skeleton) -> Self {
        let mut homes = IndexVec::filled(skeleton.types.len(), (Block::ENTRY, None));
        let mut writes = Vec::new();
        for block in skeleton.nodes.keys() {
            let node = &skeleton.nodes[block];
            node.defines.iter().for_each(|&value| homes[value] = (block, None));
            node.phis.iter().enumerate().for_each(|(at, phi)| homes[phi.value] = (block, Some(at)));
            let places = node.writes.iter().filter(|&&it| skeleton.types[it].is_place());
            writes.extend(places.map(|&place| (place, block)));
        }
        Self { homes, writers: Lists::grouped(skeleton.types.len(), &writes) }
    }
}

/// The blocks of one loop from which it can still repeat.
struct Cycle<'a> {
    skeleton: &'a Skeleton,
    dominators: &'a Dominators,
    origins: &'a Origins,
    header: Block,
    /// The source of the back edge.
    latch: Block,
    blocks: FxHashSet<Block>,
}

impl Cycle<'_> {
    /// The one that is to get a side effect, if an iteration may change nothing without that.
    fn block_to_trace(
        &self,
        predecessors: &IndexVec<Block, Vec<Block>>,
        heads_loop: &IndexVec<Block, bool>,
    ) -> Option<Block> {
        let Self { skeleton, dominators, header, latch, ref blocks, .. } = *self;
        let changing = self.changing_blocks()?;
        let changes = |it: &Block| changing.contains(it) || skeleton.nodes[*it].traces;
        // The change may lie in an inner loop, which no run has to skip.
        let has_change = blocks.iter().any(changes);
        let may_change = |it| has_change && it != header && heads_loop[it];
        let is_idle = |it| blocks.contains(&it) && !changes(&it) && !may_change(it);
        if !leading_to(latch, header, predecessors, is_idle).contains(&header) {
            return None;
        }
        let fits = |&it: &Block| skeleton.nodes[it].operates && dominators.dominates(it, latch);
        blocks.iter().copied().filter(fits).min()
    }

    /// Those that change, for the next iteration, a value on which its way out depends. `None` if
    /// no decision or computed value bears on that way, as in an endless loop.
    fn changing_blocks(&self) -> Option<FxHashSet<Block>> {
        let nodes = &self.skeleton.nodes;
        let leaves =
            |&it: &Block| nodes[it].exit.targets().iter().any(|to| !self.blocks.contains(to));
        let exits = Vec::from_iter(self.blocks.iter().copied().filter(leaves));
        let mut slice = Slice::default();
        exits.iter().for_each(|&block| slice.add_branch(block, self));
        slice.depends_on_path = exits.iter().any(|&it| !self.dominators.dominates(it, self.latch));
        slice.complete(self);
        if slice.depends_on_path {
            self.blocks.iter().for_each(|&block| slice.add_branch(block, self));
            slice.complete(self);
        }
        (!slice.blocks.is_empty()).then_some(slice.changing)
    }
}

/// What some branches of a [`Cycle`] depend on, within one iteration.
#[derive(Default)]
struct Slice {
    /// Those whose reads count.
    blocks: FxHashSet<Block>,
    /// Each value with a block that uses it.
    pending: Vec<(Value, Block)>,
    phis: FxHashSet<Value>,
    changing: FxHashSet<Block>,
    /// Whether the other branches count too, as they choose an exit, a phi's input or a write.
    depends_on_path: bool,
}

impl Slice {
    fn add_branch(&mut self, block: Block, cycle: &Cycle) {
        match cycle.skeleton.nodes[block].exit.operand() {
            Some(Operand::Value(value)) => self.pending.push((value, block)),
            Some(Operand::Decision) => self.add_block(block, cycle),
            _ => {}
        }
    }

    fn add_block(&mut self, block: Block, cycle: &Cycle) {
        if self.blocks.insert(block) {
            self.pending.extend(cycle.skeleton.nodes[block].reads.iter().map(|&it| (it, block)));
        }
    }

    fn complete(&mut self, cycle: &Cycle) {
        while let Some((value, user)) = self.pending.pop() {
            let writers = cycle.origins.writers[value].iter().copied();
            let writers = Vec::from_iter(writers.filter(|it| cycle.blocks.contains(it)));
            // A block reads before it writes.
            if writers.iter().any(|&it| it != user && cycle.dominators.dominates(it, user)) {
                self.depends_on_path |= writers.len() > 1;
                writers.iter().for_each(|&writer| self.add_block(writer, cycle));
            } else {
                self.changing.extend(writers);
            }
            match cycle.origins.homes[value] {
                (home, _) if !cycle.blocks.contains(&home) => {}
                (home, None) => self.add_block(home, cycle),
                (home, Some(_)) if home == cycle.header => drop(self.changing.insert(home)),
                (home, Some(at)) if self.phis.insert(value) => {
                    self.depends_on_path = true;
                    for &(input, from) in &cycle.skeleton.nodes[home].phis[at].inputs {
                        self.pending.extend(input.value().map(|input| (input, from)));
                    }
                }
                _ => {}
            }
        }
    }
}
