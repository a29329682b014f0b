//! SPIR-V constructs under construction, and exits that cross more of them than SPIR-V allows.
//!
//! SPIR-V can leave only the innermost selection, switch or loop, or continue that loop. Any other
//! exit stores the code of its target in one variable, `way`, and breaks. Each merge block on the
//! way out tests it and breaks again, so a construct costs the same however many exits cross it.

use rspirv::spirv::Op;

use super::draft::{Draft, Line};
use super::globals::Globals;
use crate::spirv::{Block, Id};

/// What `way` holds while no exit is under way. Codes fall towards the outside, so it is past all.
const NO_WAY: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FrameKind {
    /// Can be left only from directly within it.
    If,
    Switch,
    Loop {
        header: Block,
        continue_target: Block,
    },
}

/// A frame's place in the stack of open ones.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Depth(usize);

#[derive(Clone, Copy)]
pub(super) enum Jump {
    Leave(Depth),
    Continue(Depth),
}

impl Jump {
    fn code(self) -> u32 {
        match self {
            Self::Leave(depth) => 2 * depth.0 as u32,
            Self::Continue(depth) => 2 * depth.0 as u32 + 1,
        }
    }
}

struct Frame {
    kind: FrameKind,
    merge: Block,
    /// The innermost switch or loop, and the innermost loop, from this frame outwards.
    breakable: Option<usize>,
    innermost_loop: Option<usize>,
    /// The outermost frame that the exits by `way` to this one's merge block are to leave.
    relays_to: Option<usize>,
    /// Whether exits by `way` arrive at its merge block or continue target, which then reset it.
    awaits_leave: bool,
    awaits_continue: bool,
    /// Whether a continue is under way out of the breakable frame that is open within it.
    continue_pending: bool,
}

pub(super) struct Frames<'g> {
    pub(super) draft: Draft,
    pub(super) globals: &'g mut Globals,
    /// The block being filled, unless the last one has its terminator.
    current: Option<Block>,
    open: Vec<Frame>,
    way: Option<Id>,
}

impl<'g> Frames<'g> {
    pub(super) fn new(globals: &'g mut Globals) -> Self {
        Self { draft: Draft::default(), globals, current: None, open: Vec::new(), way: None }
    }

    fn current(&self) -> Block {
        self.current.expect("a verified tree has no code where control cannot be")
    }

    /// Lays out a reserved block next. The block before falls into it if it has not ended.
    pub(super) fn start(&mut self, block: Block) {
        self.end_if_open(Line::branch(block));
        self.draft.order.push(block);
        self.current = Some(block);
    }

    /// Starts an original block. A new block that is still empty can become it.
    pub(super) fn start_original(&mut self, label: Id) {
        let blocks = &self.draft.blocks;
        if !self.current.is_some_and(|it| blocks[it].label.is_none() && blocks[it].code.is_empty())
        {
            let block = self.draft.reserve();
            self.start(block);
        }
        let current = self.current();
        self.draft.blocks[current].label = Some(label);
    }

    pub(super) fn push(&mut self, line: Line) {
        let current = self.current();
        self.draft.blocks[current].code.push(line);
    }

    pub(super) fn end_if_open(&mut self, terminator: Line) {
        if let Some(current) = self.current.take() {
            self.draft.blocks[current].terminator = terminator;
        }
    }

    pub(super) fn store(&mut self, variable: Id, value: u32) {
        let value = self.globals.uint(value);
        self.push(Line::store(variable, value));
    }

    pub(super) fn load(&mut self, variable: Id) -> Id {
        let (ty, result) = (self.globals.uint_type(), self.globals.fresh());
        self.push(Line::load(ty, result, variable));
        result
    }

    /// Makes the current block the header of a selection. Its branch is the caller's to add.
    pub(super) fn open_selection(&mut self, kind: FrameKind, control: &[u32]) -> Depth {
        let merge = self.draft.reserve();
        self.open(kind, merge, Line::new(Op::SelectionMerge, &[&[0], control].concat()))
    }

    /// Opens a switch with only a default, so that what follows can be broken out of.
    pub(super) fn open_breakable(&mut self) -> Depth {
        let depth = self.open_selection(FrameKind::Switch, &[0]);
        let (zero, body) = (self.globals.uint(0), self.draft.reserve());
        self.end_if_open(Line::new(Op::Switch, &[zero.0, 0]).with_labels([(2, body)]));
        self.start(body);
        depth
    }

    pub(super) fn open_loop(&mut self, control: &[u32]) -> Depth {
        let [header, body, continue_target, merge] = [(); 4].map(|()| self.draft.reserve());
        self.start(header);
        let instruction = Line::new(Op::LoopMerge, &[&[0, 0], control].concat());
        let kind = FrameKind::Loop { header, continue_target };
        let depth = self.open(kind, merge, instruction.with_labels([(2, continue_target)]));
        self.start(body);
        depth
    }

    fn open(&mut self, kind: FrameKind, merge: Block, instruction: Line) -> Depth {
        let (current, depth, outer) = (self.current(), self.open.len(), self.open.last());
        self.draft.blocks[current].merge = Some(instruction.with_labels([(1, merge)]));
        let is_loop = matches!(kind, FrameKind::Loop { .. });
        self.open.push(Frame {
            kind,
            merge,
            breakable: if kind == FrameKind::If {
                outer.and_then(|it| it.breakable)
            } else {
                Some(depth)
            },
            innermost_loop: if is_loop {
                Some(depth)
            } else {
                outer.and_then(|it| it.innermost_loop)
            },
            relays_to: None,
            awaits_leave: false,
            awaits_continue: false,
            continue_pending: false,
        });
        Depth(depth)
    }

    /// Closes the innermost frame, and goes on in or after its merge block.
    pub(super) fn close(&mut self) {
        let frame = self.open.pop().expect("a walk closes what it opened");
        if let FrameKind::Loop { header, continue_target } = frame.kind {
            self.start(continue_target);
            self.reset_way_if(frame.awaits_continue);
            self.end_if_open(Line::branch(header));
        }
        self.start(frame.merge);
        if frame.kind != FrameKind::If {
            self.relay(&frame);
        }
        self.reset_way_if(frame.awaits_leave);
    }

    /// Sends on the exits that only pass through a closed frame's merge block.
    fn relay(&mut self, closed: &Frame) {
        let Some(outer) = self.open.last().and_then(|frame| frame.breakable) else { return };
        if std::mem::take(&mut self.open[outer].continue_pending) {
            let jump = Jump::Continue(Depth(outer));
            self.test_way(Op::IEqual, jump.code(), self.block_of(jump));
        }
        let Some(target) = closed.relays_to.filter(|&target| target <= outer) else { return };
        self.pass_through(outer, target);
        let own_code = Jump::Leave(Depth(self.open.len())).code();
        self.test_way(Op::ULessThan, own_code, self.open[outer].merge);
    }

    fn pass_through(&mut self, frame: usize, target: usize) {
        let relays_to = &mut self.open[frame].relays_to;
        *relays_to = Some(relays_to.map_or(target, |other| other.min(target)));
    }

    fn test_way(&mut self, comparison: Op, code: u32, exit: Block) {
        let variable = self.way();
        let (way, code) = (self.load(variable), self.globals.uint(code));
        let (ty, condition, rest) =
            (self.globals.bool_type(), self.globals.fresh(), self.draft.reserve());
        self.push(Line::new(comparison, &[ty.0, condition.0, way.0, code.0]));
        let branch = Line::new(Op::BranchConditional, &[condition.0, 0, 0]);
        self.end_if_open(branch.with_labels([(2, exit), (3, rest)]));
        self.start(rest);
    }

    fn way(&mut self) -> Id {
        *self.way.get_or_insert_with(|| {
            let (ty, initial) = (self.globals.uint_type(), self.globals.uint(NO_WAY));
            self.draft.add_variable(self.globals, ty, Some(initial))
        })
    }

    pub(super) fn reset_way_if(&mut self, needed: bool) {
        if needed {
            let way = self.way();
            self.store(way, NO_WAY);
        }
    }

    fn block_of(&self, jump: Jump) -> Block {
        match jump {
            Jump::Leave(depth) => self.open[depth.0].merge,
            Jump::Continue(depth) => match self.open[depth.0].kind {
                FrameKind::Loop { continue_target, .. } => continue_target,
                _ => unreachable!("the verifier lets only loops be repeated"),
            },
        }
    }

    /// Prepares a jump from the current block. Returns where to branch, and whether `way` was set.
    pub(super) fn prepare(&mut self, jump: Jump) -> (Block, bool) {
        let (Jump::Leave(Depth(target)) | Jump::Continue(Depth(target))) = jump;
        let innermost = self.open.last().expect("an exit has a construct around it");
        let is_direct = self.open[target].kind == FrameKind::If
            || [innermost.breakable, innermost.innermost_loop].contains(&Some(target));
        let Some(first) = innermost.breakable.filter(|_| !is_direct) else {
            return (self.block_of(jump), false);
        };
        let frame = &mut self.open[target];
        // A continue leaves every frame within its loop, and not the loop.
        let last_left = if let Jump::Continue(_) = jump {
            (frame.awaits_continue, frame.continue_pending) = (true, true);
            target + 1
        } else {
            frame.awaits_leave = true;
            target
        };
        self.pass_through(first, last_left);
        let way = self.way();
        self.store(way, jump.code());
        (self.open[first].merge, true)
    }
}
