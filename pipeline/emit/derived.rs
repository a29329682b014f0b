//! Lowers the tree of an unstructured function to constructs that SPIR-V can declare.
//!
//! A join becomes the merge of the branch that it wraps where SPIR-V allows, and else a switch with
//! only a default. Phis become variables, stored in each predecessor, since an edge may now pass
//! through merge blocks that are not its destination.

use std::collections::HashMap;

use rspirv::spirv::Op;

use super::draft::{Draft, Line};
use super::frames::{Depth, FrameKind, Frames, Jump};
use super::globals::Globals;
use super::{Error, words};
use crate::flow::Function;
use crate::index::IndexVec;
use crate::spirv::{Block, Id, Terminator};
use crate::tree::{ConstructId, End, Event, Exit, Kind, Node, Target, Tree};

/// One `OpSwitch` has room for no more.
const MAX_DISPATCH_CASES: usize = (u16::MAX as usize - 1) / 2;

pub(super) fn lower(
    function: &Function,
    tree: &Tree,
    globals: &mut Globals,
) -> Result<Draft, Error> {
    let is_too_wide = |it: ConstructId| matches!(&tree[it].kind, Kind::Dispatch { cases } if cases.len() > MAX_DISPATCH_CASES);
    if tree.constructs().any(is_too_wide) {
        return Err(Error::TooManyEntries(function.id()));
    }
    let mut lowering = Lowering {
        function,
        tree,
        frames: Frames::new(globals),
        merges_branch: joins_that_merge_their_branch(function, tree),
        jumps: IndexVec::filled(tree.constructs.len(), None),
        arms: Vec::new(),
        branch_has_frame: false,
        phi_variables: HashMap::new(),
        next_case: None,
    };
    tree.events().for_each(|event| lowering.event(event));
    Ok(lowering.frames.draft)
}

/// For each join that can be the merge of the branch that its body starts with, that branch's block.
fn joins_that_merge_their_branch(
    function: &Function,
    tree: &Tree,
) -> IndexVec<ConstructId, Option<Block>> {
    let first_branch = |construct: ConstructId| {
        let body = &tree[tree[construct].body];
        match (&tree[construct].kind, body.nodes.first(), &body.end) {
            (Kind::Join, Some(&Node::Guard { block, .. }), _) => Some(block),
            (Kind::Join, None, &End::Branch { block, .. }) => Some(block),
            _ => None,
        }
    };
    let mut branches: IndexVec<_, _> = tree.constructs().map(first_branch).collect();
    // The constructs and branches around the walk. A branch stands as its join, if it has one.
    let mut around: Vec<Option<ConstructId>> = Vec::new();
    tree.events().for_each(|event| match event {
        Event::Open(construct) => around.push(Some(construct)),
        Event::Branch { block, .. } => {
            let join = around.last().copied().flatten();
            around.push(join.filter(|&join| first_branch(join) == Some(block)));
        }
        Event::Close(_) | Event::EndBranch => drop(around.pop()),
        Event::Exit(exit) | Event::Guard { exit, .. } => {
            let join = exit.target.construct();
            let is_nested = around.last() != Some(&Some(join));
            branches[join]
                .take_if(|block| is_nested && function.terminator(*block) != Terminator::Switch);
        }
        _ => {}
    });
    branches
}

/// The arms of an open branch, or the cases of an open dispatch.
struct Arms {
    blocks: Vec<Block>,
    /// Whether its frame closes with it, rather than with a join.
    owns_frame: bool,
}

struct Lowering<'a, 'g> {
    function: &'a Function<'a>,
    tree: &'a Tree,
    frames: Frames<'g>,
    merges_branch: IndexVec<ConstructId, Option<Block>>,
    /// How an exit gets to each open construct: to its end, or for a dispatch, to its header.
    jumps: IndexVec<ConstructId, Option<Jump>>,
    arms: Vec<Arms>,
    /// Whether a join has already opened the frame of the branch that comes next.
    branch_has_frame: bool,
    phi_variables: HashMap<Id, Id>,
    /// The variable that tells a dispatching header where to go.
    next_case: Option<Id>,
}

impl Lowering<'_, '_> {
    fn event(&mut self, event: Event) {
        match event {
            Event::Code(code) => self.code(code.block()),
            Event::Guard { block, when, exit } => self.guard(block, when, exit),
            Event::Open(construct) => self.open(construct),
            Event::Case(construct, index, _) => {
                if index == 0 {
                    self.dispatching_header(construct);
                }
                self.start_arm(index);
            }
            Event::Close(construct) => {
                if let Kind::Dispatch { .. } = self.tree[construct].kind {
                    self.close_arms();
                }
                self.frames.close();
            }
            Event::Exit(exit) => {
                let (to, _) = self.prepare(exit);
                self.frames.end_if_open(Line::branch(to));
            }
            Event::Branch { block, .. } => self.branch(block),
            Event::Arm(_, index) => self.start_arm(index),
            Event::EndBranch => self.close_arms(),
            Event::Stop(block) => self.frames.end_if_open(self.terminator(block)),
            Event::Unreachable => self.frames.end_if_open(Line::new(Op::Unreachable, &[])),
            Event::Pass(_) | Event::Continuing(_) | Event::Dangling => {}
        }
    }

    fn terminator(&self, block: Block) -> Line {
        Line::copy(self.function.module(), self.function.terminator_instruction(block))
    }

    /// The control mask and its parameters, from a merge instruction that the block had as a hint.
    fn control(&self, block: Block, merge: Op) -> Vec<u32> {
        let hint = self.function.module().at(self.function.data(block).end);
        let labels = if merge == Op::LoopMerge { 2 } else { 1 };
        if hint.is(merge) { hint.words()[1 + labels..].to_vec() } else { vec![0] }
    }

    fn phi_variable(&mut self, phi: Id) -> Id {
        let ty = self.function.module().type_of(phi).expect("a phi has a type");
        let Frames { draft, globals, .. } = &mut self.frames;
        *self.phi_variables.entry(phi).or_insert_with(|| draft.add_variable(globals, ty, None))
    }

    fn code(&mut self, block: Block) {
        let function = self.function;
        self.frames.start_original(function.label(block));
        for instruction in words::before_label(function, block).chain(function.instructions(block))
        {
            let line = if instruction.is(Op::Phi) {
                Line::load(
                    instruction.id(1),
                    instruction.id(2),
                    self.phi_variable(instruction.id(2)),
                )
            } else {
                Line::copy(function.module(), instruction)
            };
            self.frames.push(line);
        }
        // A phi's variable is read only on entering its block, so a store for an edge that is not
        // taken does no harm, and the edges need no blocks of their own.
        for &to in function.successors(block) {
            for input in function.inputs(block, to) {
                let variable = self.phi_variable(input.phi);
                self.frames.push(Line::store(variable, input.value));
            }
        }
    }

    fn open_selection(&mut self, block: Block) -> Depth {
        let is_switch = self.function.terminator(block) == Terminator::Switch;
        let kind = if is_switch { FrameKind::Switch } else { FrameKind::If };
        self.frames.open_selection(kind, &self.control(block, Op::SelectionMerge))
    }

    fn open(&mut self, construct: ConstructId) {
        let depth = match (&self.tree[construct].kind, self.merges_branch[construct]) {
            (&Kind::Loop { header, .. }, _) => {
                self.frames.open_loop(&self.control(header, Op::LoopMerge))
            }
            (_, Some(block)) => {
                self.branch_has_frame = true;
                self.open_selection(block)
            }
            (_, None) => self.frames.open_breakable(),
        };
        self.jumps[construct] = Some(Jump::Leave(depth));
    }

    fn next_case(&mut self) -> Id {
        let Frames { draft, globals, .. } = &mut self.frames;
        *self.next_case.get_or_insert_with(|| {
            let ty = globals.uint_type();
            draft.add_variable(globals, ty, None)
        })
    }

    /// Ends the body of a dispatch, and opens a loop round a switch over its cases.
    fn dispatching_header(&mut self, construct: ConstructId) {
        let Kind::Dispatch { cases } = &self.tree[construct].kind else { return };
        self.frames.close();
        self.jumps[construct] = Some(Jump::Continue(self.frames.open_loop(&[0])));
        let variable = self.next_case();
        let selector = self.frames.load(variable);
        self.frames.open_selection(FrameKind::Switch, &[0]);
        let blocks: Vec<Block> = cases.iter().map(|_| self.frames.draft.reserve()).collect();
        // Case 0 is the default, which puts the selector where its literal would be.
        let mut operands: Vec<u32> =
            (0..blocks.len() as u32).flat_map(|index| [index, 0]).collect();
        operands[0] = selector.0;
        let labels = (2..).step_by(2).zip(blocks.iter().copied());
        self.frames.end_if_open(Line::new(Op::Switch, &operands).with_labels(labels));
        self.arms.push(Arms { blocks, owns_frame: true });
    }

    fn prepare(&mut self, exit: &Exit) -> (Block, bool) {
        let jump = self.jumps[exit.target.construct()].expect("an exit names an open construct");
        match (exit.target, jump) {
            (Target::Repeat(_), Jump::Leave(depth)) => self.frames.prepare(Jump::Continue(depth)),
            (Target::Case(_, index), _) => {
                let variable = self.next_case();
                self.frames.store(variable, index);
                self.frames.prepare(jump)
            }
            _ => self.frames.prepare(jump),
        }
    }

    fn guard(&mut self, block: Block, when: bool, exit: &Exit) {
        self.branch_has_frame = false;
        let (to, has_set_way) = self.prepare(exit);
        let rest = self.frames.draft.reserve();
        let labels = if when { [(2, to), (3, rest)] } else { [(2, rest), (3, to)] };
        self.frames.end_if_open(self.terminator(block).with_labels(labels));
        self.frames.start(rest);
        self.frames.reset_way_if(has_set_way);
    }

    fn branch(&mut self, block: Block) {
        let owns_frame = !std::mem::take(&mut self.branch_has_frame);
        if owns_frame {
            self.open_selection(block);
        }
        let successors = self.function.successors(block);
        let blocks: Vec<Block> = successors.iter().map(|_| self.frames.draft.reserve()).collect();
        let labels = successors.iter().map(|&successor| self.function.label(successor).0);
        let arms: HashMap<u32, Block> = labels.zip(blocks.iter().copied()).collect();
        let line = self.terminator(block);
        // After the condition or selector, the ids are the labels.
        let slots = line.operands[1..].iter().filter(|&&(_, is_id)| is_id);
        let slots: Vec<_> = slots.map(|&(word, _)| (word, arms[&line.words[word]])).collect();
        self.frames.end_if_open(line.with_labels(slots));
        self.arms.push(Arms { blocks, owns_frame });
    }

    fn start_arm(&mut self, index: usize) {
        let arms = self.arms.last().expect("an arm follows its branch");
        self.frames.start(arms.blocks[index]);
    }

    fn close_arms(&mut self) {
        if self.arms.pop().is_some_and(|arms| arms.owns_frame) {
            self.frames.close();
            self.frames.end_if_open(Line::new(Op::Unreachable, &[]));
        }
    }
}
