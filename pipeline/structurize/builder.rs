//! The one tree builder behind every version.
//!
//! It works outside in. A construct is added with empty regions, and the blocks that fill and
//! follow it go on a work list, so the depth of the input never reaches the call stack.

use super::version::{Choices, Header};
use crate::flow::{Follower, Function, Shape};
use crate::index::IndexVec;
use crate::spirv::{Block, Merge, Terminator};
use crate::tree::{Arg, Code, ConstructId, End, Exit, Kind, Node, RegionId, Target, Tree};

pub(super) fn build(function: &Function, choices: Choices) -> Tree {
    let blocks = function.block_count();
    let tree = Tree::with_capacity(blocks + blocks / 4 + 1, blocks / 3);
    let mut work = Vec::with_capacity(16);
    work.push((tree.root(), function.entry()));
    let ways = IndexVec::filled(blocks, Ways::default());
    let mut builder = Builder { function, shape: function.shape(), choices, tree, ways, work };
    while let Some((region, block)) = builder.work.pop() {
        builder.block(region, block);
    }
    builder.tree
}

/// How edges get to a block. Its dominators fill this in before any edge to it is built.
#[derive(Clone, Copy, Default)]
struct Ways {
    forward: Option<Target>,
    /// The loop that it heads.
    back: Option<ConstructId>,
    /// Whether forward edges leave its phis without values.
    drops_args: bool,
}

struct Builder<'a> {
    function: &'a Function<'a>,
    shape: &'a Shape,
    choices: Choices,
    tree: Tree,
    ways: IndexVec<Block, Ways>,
    /// Blocks to append, each to the end of its region.
    work: Vec<(RegionId, Block)>,
}

impl Builder<'_> {
    fn block(&mut self, mut region: RegionId, block: Block) {
        let code = Code::of(self.function, block);
        if let Some(Merge::Selection { merge }) = self.function.merge(block) {
            region = self.selection(region, code, merge);
        } else {
            if let Some(Merge::Loop { merge, continue_target }) = self.function.merge(block) {
                region = self.declared_loop(region, block, merge, continue_target);
            } else if self.shape.heads_loop(block) {
                region = self.derived_loop(region, block);
            }
            self.push(region, Node::Code(code));
        }
        region = self.wrap(region, self.shape.joins(block));
        self.terminator(region, block);
    }

    #[inline(always)]
    fn push(&mut self, region: RegionId, node: Node) {
        self.tree[region].nodes.push(node);
    }

    /// Places a header's code and its selection, and returns the region for its branch.
    fn selection(&mut self, region: RegionId, mut code: Code, merge: Block) -> RegionId {
        let header = code.block();
        let placement = self.choices.selection_header(self.function, header);
        let kind = Kind::Selection { header, split: placement == Header::Split };
        if placement != Header::Sunk {
            self.push(region, Node::Code(code));
            let selection = self.declare(region, kind, header, merge, false);
            return self.tree[selection].body;
        }
        if self.choices.hoists_variables && header == self.function.entry() {
            let variables;
            (variables, code) = code.split_at(self.function.variables_end());
            if !variables.is_empty() {
                self.push(region, Node::Code(variables));
            }
        }
        let selection = self.declare(region, kind, header, merge, true);
        let body = self.tree[selection].body;
        self.push(body, Node::Code(code));
        body
    }

    fn declared_loop(
        &mut self,
        region: RegionId,
        header: Block,
        merge: Block,
        target: Block,
    ) -> RegionId {
        let is_skipped = self.choices.skips_dead_continue && !self.function.is_reachable(target);
        let continuing = (target != header && !is_skipped).then(|| self.tree.add_region());
        let sinks = self.choices.sinks(self.function, header);
        let construct =
            self.declare(region, Kind::Loop { header, continuing }, header, merge, sinks);
        self.ways[header].back = Some(construct);
        if let Some(continuing) = continuing {
            self.ways[target].forward = Some(Target::Continue(construct));
            self.work.push((continuing, target));
        }
        self.tree[construct].body
    }

    /// Adds a construct that a merge instruction declares, and has its merge block follow.
    fn declare(
        &mut self,
        region: RegionId,
        kind: Kind,
        header: Block,
        merge: Block,
        sinks: bool,
    ) -> ConstructId {
        // To a sinking structurizer a construct is the first thing in its merge block, so it goes
        // along when that block is sunk in turn.
        let sunk_along = sinks && self.function.is_merge_block(header);
        let previous = if sunk_along { self.tree[region].nodes.pop() } else { None };
        let construct = self.tree.add_construct(region, kind);
        if let Some(previous) = previous {
            self.push(self.tree[construct].body, previous);
        }

        let is_kept = self.shape.is_kept(merge);
        let can_yield = self.choices.yields || !self.function.is_reachable(header);
        self.ways[merge].forward = Some(Target::Leave(construct));
        self.ways[merge].drops_args = !(is_kept && can_yield);
        if is_kept {
            self.work.push((region, merge));
        }
        construct
    }

    fn derived_loop(&mut self, region: RegionId, header: Block) -> RegionId {
        // Leaving the loop serves the first block after it. The others need joins.
        let mut followers = self.shape.after_loop(header);
        let first = match self.shape.after_loop(header).next() {
            Some(Follower::Block(first)) => followers.next().and(Some(first)),
            _ => None,
        };
        let region = self.wrap(region, followers);
        let construct = self.tree.add_construct(region, Kind::Loop { header, continuing: None });
        self.ways[header].back = Some(construct);
        if let Some(first) = first {
            self.follow(region, construct, first);
        }
        self.tree[construct].body
    }

    /// Nests a join or dispatch for each follower, the last outermost. Returns the innermost body.
    fn wrap<'f>(
        &mut self,
        mut region: RegionId,
        followers: impl DoubleEndedIterator<Item = Follower<'f>>,
    ) -> RegionId {
        for follower in followers.rev() {
            let construct = match follower {
                Follower::Block(block) => {
                    let join = self.tree.add_construct(region, Kind::Join);
                    self.follow(region, join, block);
                    join
                }
                Follower::Dispatch(entries) => self.dispatch(region, entries),
            };
            region = self.tree[construct].body;
        }
        region
    }

    fn follow(&mut self, region: RegionId, construct: ConstructId, block: Block) {
        self.ways[block].forward = Some(Target::Leave(construct));
        self.work.push((region, block));
    }

    fn dispatch(&mut self, region: RegionId, entries: &[Block]) -> ConstructId {
        let cases: Vec<_> = entries.iter().map(|&entry| (entry, self.tree.add_region())).collect();
        self.work.extend(cases.iter().map(|&(entry, region)| (region, entry)));
        let dispatch = self.tree.add_construct(region, Kind::Dispatch { cases });
        for (index, &entry) in (0..).zip(entries) {
            self.ways[entry].forward = Some(Target::Case(dispatch, index));
        }
        dispatch
    }

    fn terminator(&mut self, region: RegionId, block: Block) {
        let is_header = matches!(self.function.merge(block), Some(Merge::Selection { .. }));
        match (self.function.terminator(block), self.function.successors(block)) {
            (Terminator::Stop, _) => self.tree[region].end = End::Stop(block),
            (Terminator::Branch, &[to]) => self.edge(region, block, to),
            (Terminator::Conditional, &[on_true, on_false]) if !is_header => {
                // A repeat reads best at the end of its region, so the guard takes the other edge.
                let guarded = [(true, on_true, on_false), (false, on_false, on_true)]
                    .into_iter()
                    .filter(|&(_, to, _)| self.target(block, to).is_some())
                    .min_by_key(|&(_, to, _)| self.shape.is_back_edge(block, to));
                match guarded
                    .and_then(|(when, to, other)| Some((when, self.exit(block, to)?, other)))
                {
                    Some((when, exit, other)) => {
                        self.push(region, Node::Guard { block, when, exit });
                        self.edge(region, block, other);
                    }
                    None => self.branch(region, block),
                }
            }
            _ => self.branch(region, block),
        }
    }

    fn branch(&mut self, region: RegionId, block: Block) {
        let successors = self.function.successors(block).iter();
        let arms = successors.map(|&to| {
            let arm = self.tree.add_region();
            self.edge(arm, block, to);
            arm
        });
        let arms = arms.collect();
        self.tree[region].end = End::Branch { block, arms };
    }

    /// Goes on along an edge at the end of a region: by an exit, or with the block itself.
    #[inline(always)]
    fn edge(&mut self, region: RegionId, from: Block, to: Block) {
        if let Some(exit) = self.exit(from, to) {
            self.tree[region].end = End::Exit(exit);
            return;
        }
        let args = Arg::along(self.function, from, to);
        if !args.is_empty() {
            self.push(region, Node::Pass(args));
        }
        self.work.push((region, to));
    }

    /// `None` if the block goes at the edge itself.
    #[inline(always)]
    fn target(&self, from: Block, to: Block) -> Option<Target> {
        match self.ways[to] {
            Ways { back: Some(header), .. } if self.shape.is_back_edge(from, to) => {
                Some(Target::Repeat(header))
            }
            Ways { forward, .. } => forward,
        }
    }

    #[inline(always)]
    fn exit(&self, from: Block, to: Block) -> Option<Exit> {
        let target = self.target(from, to)?;
        let drops_args = matches!(target, Target::Leave(_)) && self.ways[to].drops_args;
        let args = if drops_args { Vec::new() } else { Arg::along(self.function, from, to) };
        Some(Exit { target, args })
    }
}
