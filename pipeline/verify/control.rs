//! Follows the function's own control flow through the tree.

use super::Findings;
use super::fault::{Fault, Faults, Wrong, wrong};
use super::nesting::Nesting;
use super::scopes::Scopes;
use crate::flow::Function;
use crate::index::{Key, Table};
use crate::spirv::{Block, Id, Merge, Offset, Terminator, Use};
use crate::tree::{Arg, Code, ConstructId, Event, Exit, Kind, Target, Tree};

/// Where the function's control is, at this point of the tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Position {
    /// On an edge that has yet to carry its phi inputs.
    Edge {
        from: Block,
        to: Block,
    },
    Before(Block),
    Within {
        block: Block,
        next: Offset,
    },
    Nowhere,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Stage {
    #[default]
    Ahead,
    Body,
    Continuing,
    Closed,
}

/// What the walk knows of one construct.
#[derive(Clone, Copy, Default)]
struct Progress {
    stage: Stage,
    /// The blocks that exits to it have been bound for.
    leaves_to: Option<Block>,
    continues_to: Option<Block>,
    /// The block that its current region must start with, where [`Nesting`] does not see to that.
    head: Option<Block>,
    /// `Nesting::depth` and `Walk::deadness` inside it.
    depth: u32,
    deadness: u32,
}

pub(super) struct Walk<'a> {
    function: &'a Function<'a>,
    tree: &'a Tree,
    position: Position,
    progress: Table<ConstructId, Progress>,
    /// How many of the continuing regions around this point no exit leads to.
    deadness: u32,
    nesting: Nesting<'a>,
    scopes: Scopes<'a>,
    faults: Faults,
    split_headers: Vec<Block>,
}

impl<'a> Walk<'a> {
    pub(super) fn new(function: &'a Function<'a>, tree: &'a Tree) -> Self {
        Self {
            function,
            tree,
            position: Position::Before(Block::ENTRY),
            progress: Table::filled(tree.constructs.len(), Progress::default()),
            deadness: 0,
            nesting: Nesting::new(function),
            scopes: Scopes::new(function, tree.constructs.len()),
            faults: Faults::default(),
            split_headers: Vec::new(),
        }
    }

    pub(super) fn findings(self) -> Findings {
        let Self { faults, scopes, split_headers, .. } = self;
        Findings { fault: faults.0, escaping_values: scopes.escaping_values(), split_headers }
    }

    #[inline]
    pub(super) fn event(&mut self, event: Event) -> Result<(), Wrong> {
        match event {
            Event::Code(code) => self.code(code)?,
            Event::Pass(args) => self.position = Position::Before(self.carry(args)?),
            Event::Guard { block, when, exit } => {
                self.terminator(block, |it| it == Terminator::Conditional)?;
                self.take_edge(block, usize::from(!when));
                self.exit(exit)?;
                self.take_edge(block, usize::from(when));
            }
            Event::Open(construct) => self.open(construct)?,
            Event::Continuing(construct) => self.continuing(construct),
            Event::Case(construct, _, block) => self.head(construct, block)?,
            Event::Close(construct) => self.close(construct)?,
            Event::Exit(exit) => self.exit(exit)?,
            Event::Branch { block, arms } => {
                self.terminator(block, |it| {
                    matches!(it, Terminator::Conditional | Terminator::Switch)
                })?;
                if arms != self.function.successors(block).len() {
                    wrong!(WrongEdge, "the branch of block {} has {arms} arms", self.label(block));
                }
            }
            Event::Arm(block, index) => self.take_edge(block, index),
            Event::Stop(block) => self.terminator(block, |it| it == Terminator::Stop)?,
            Event::Unreachable if self.position != Position::Nowhere => {
                wrong!(WrongCode, "a region ends where {} should come", self.expected());
            }
            Event::Unreachable | Event::EndBranch => {}
            Event::Dangling => wrong!(WrongNesting, "the tree names a part of another tree"),
        }
        Ok(())
    }

    fn label(&self, block: Block) -> Id {
        self.function.label(block)
    }

    #[inline]
    fn own(&self, block: Block) -> Result<Block, Wrong> {
        if block.index() >= self.function.block_count() {
            wrong!(WrongCode, "the tree names a block of another function");
        }
        Ok(block)
    }

    #[cold]
    fn expected(&self) -> String {
        match self.position {
            Position::Edge { to, .. } | Position::Before(to) => format!("block {}", self.label(to)),
            Position::Within { block, next } if next == self.function.data(block).end => {
                format!("the terminator of block {}", self.label(block))
            }
            Position::Within { block, .. } => format!("the rest of block {}", self.label(block)),
            Position::Nowhere => "nothing".to_owned(),
        }
    }

    #[inline]
    fn take_edge(&mut self, from: Block, index: usize) {
        self.position = Position::Edge { from, to: self.function.successors(from)[index] };
    }

    #[inline]
    fn code(&mut self, code: Code) -> Result<(), Wrong> {
        let block = self.own(code.block)?;
        let data = self.function.data(block);
        let is_first = match self.position {
            Position::Within { block: current, next } if (current, next) == (block, code.start) => {
                false
            }
            Position::Edge { to, .. } | Position::Before(to)
                if (to, data.start) == (block, code.start) =>
            {
                true
            }
            _ => wrong!(
                WrongCode,
                "code of block {} stands where {} should",
                data.label,
                self.expected()
            ),
        };
        if is_first && self.scopes.is_placed(block) || code.end > data.end {
            wrong!(WrongCode, "code of block {} is there twice", data.label);
        }
        if is_first {
            self.carry(&[])?;
        }
        self.nesting.code(code)?;
        self.scopes.place(code);
        if is_first {
            // The rest of the block can only lie further in, where no less is visible.
            for used in self.function.uses(block) {
                self.check_use(used, block);
            }
        }
        self.position = Position::Within { block, next: code.end };
        if data.terminator == Terminator::Branch && code.end == data.end {
            self.nesting.terminator(block)?;
            self.take_edge(block, 0);
        }
        Ok(())
    }

    #[inline]
    fn check_use(&mut self, used: &Use, block: Block) {
        if self.deadness == 0 {
            self.scopes.live_use(used, block, &mut self.faults);
        } else {
            self.scopes.dead_use(used, block, &mut self.faults);
        }
    }

    #[inline]
    fn terminator(&mut self, block: Block, fits: impl Fn(Terminator) -> bool) -> Result<(), Wrong> {
        let data = self.function.data(self.own(block)?);
        if self.position != (Position::Within { block, next: data.end }) {
            wrong!(
                WrongCode,
                "the end of block {} stands where {} should",
                data.label,
                self.expected()
            );
        }
        if !fits(data.terminator) {
            wrong!(WrongEdge, "block {} ends otherwise than in the function", data.label);
        }
        self.position = Position::Nowhere;
        self.nesting.terminator(block)
    }

    /// The block that control is about to enter.
    #[inline]
    fn destination(&self) -> Result<Block, Wrong> {
        match self.position {
            Position::Edge { to, .. } | Position::Before(to) => Ok(to),
            _ => wrong!(WrongEdge, "an edge stands where {} should", self.expected()),
        }
    }

    /// Checks what the current edge carries, and returns its destination.
    #[inline]
    fn carry(&mut self, args: &[Arg]) -> Result<Block, Wrong> {
        let to = self.destination()?;
        let inputs = match self.position {
            Position::Edge { from, .. } => self.function.inputs(from, to),
            _ => &[],
        };
        if !inputs.iter().map(|it| (it.phi, it.value)).eq(args.iter().map(|it| (it.phi, it.value)))
        {
            let to = self.label(to);
            match self.position {
                Position::Edge { from, .. } => {
                    wrong!(
                        WrongPhiInput,
                        "the edge from {} to {to} carries other values than its phis take",
                        self.label(from)
                    )
                }
                _ => wrong!(WrongPhiInput, "the phis of block {to} are given values a second time"),
            }
        }
        self.use_phi_inputs();
        Ok(to)
    }

    #[inline]
    fn use_phi_inputs(&mut self) {
        if let Position::Edge { from, to } = self.position {
            for used in self.function.inputs(from, to).iter().filter_map(|input| input.as_use()) {
                self.check_use(&used, from);
            }
        }
    }

    /// The header and merge instruction of a construct that the function declares.
    #[inline]
    fn declared(&self, construct: ConstructId) -> Option<(Block, Merge)> {
        match self.tree[construct].kind {
            Kind::Selection { header, .. } | Kind::Loop { header, .. } => {
                Some((header, self.function.merge(header)?))
            }
            Kind::Join | Kind::Dispatch { .. } => None,
        }
    }

    fn open(&mut self, id: ConstructId) -> Result<(), Wrong> {
        if self.progress[id].stage != Stage::Ahead {
            wrong!(
                WrongCode,
                "a construct is there twice, the second time before {}",
                self.expected()
            );
        }
        let construct = &self.tree[id];
        match construct.kind {
            Kind::Join => {}
            Kind::Dispatch { .. } if self.function.is_structured() => {
                wrong!(
                    WrongNesting,
                    "a structured function has a dispatch, before {}",
                    self.expected()
                );
            }
            Kind::Dispatch { .. } => {}
            Kind::Loop { header, .. } if !self.function.is_structured() => {
                if self.carry(&[])? != self.own(header)? {
                    wrong!(
                        WrongNesting,
                        "the loop at {} starts with {}",
                        self.label(header),
                        self.expected()
                    );
                }
                self.head(id, header)?;
            }
            Kind::Loop { header, .. } | Kind::Selection { header, .. } => {
                let is_loop = matches!(construct.kind, Kind::Loop { .. });
                self.nesting.open(self.own(header)?, is_loop, &mut self.faults)?;
                if self.deadness == 0 {
                    self.scopes.open(header, &construct.yields);
                    if matches!(construct.kind, Kind::Selection { split: true, .. }) {
                        self.split_headers.push(header);
                    }
                }
            }
        }
        let (depth, deadness) = (self.nesting.depth(), self.deadness);
        self.progress[id] = Progress { stage: Stage::Body, depth, deadness, ..self.progress[id] };
        Ok(())
    }

    /// Starts a region that exits can come back to. It must hold its first block itself: one that
    /// only passed control on could spin for ever and run nothing.
    fn head(&mut self, id: ConstructId, block: Block) -> Result<(), Wrong> {
        self.check_head(id)?;
        if self.scopes.is_placed(self.own(block)?) {
            wrong!(
                WrongNesting,
                "a loop starts with block {}, which lies outside it",
                self.label(block)
            );
        }
        self.progress[id].head = Some(block);
        self.position = Position::Before(block);
        Ok(())
    }

    fn check_head(&self, id: ConstructId) -> Result<(), Wrong> {
        if let Some(head) = self.progress[id].head.filter(|&head| !self.scopes.is_placed(head)) {
            wrong!(WrongCode, "a loop that starts with block {} lacks it", self.label(head));
        }
        Ok(())
    }

    fn continuing(&mut self, id: ConstructId) {
        self.progress[id].stage = Stage::Continuing;
        let start = self.progress[id].continues_to.or_else(|| {
            self.deadness += 1;
            self.declared(id)?.1.continue_target()
        });
        self.position = start.map_or(Position::Nowhere, Position::Before);
    }

    fn close(&mut self, id: ConstructId) -> Result<(), Wrong> {
        self.check_head(id)?;
        let Progress { leaves_to, deadness, .. } = self.progress[id];
        self.progress[id].stage = Stage::Closed;
        self.deadness = deadness;
        self.position = leaves_to.map_or(Position::Nowhere, Position::Before);
        if self.declared(id).is_some() {
            self.nesting.close()?;
            if deadness == 0 {
                self.scopes.close(&self.tree[id].yields)?;
            }
        }
        Ok(())
    }

    fn exit(&mut self, exit: &Exit) -> Result<(), Wrong> {
        let to = self.destination()?;
        let id = exit.target.construct();
        let is_open = |it: &&Progress| matches!(it.stage, Stage::Body | Stage::Continuing);
        let Some(&progress) = self.progress.get(id).filter(is_open) else {
            wrong!(WrongEdge, "the exit to block {} names no construct around it", self.label(to));
        };
        let declared = self.declared(id);
        let is_only = |first: Option<Block>| first.is_none_or(|first| first == to);
        let leads_there = match (exit.target, &self.tree[id].kind) {
            (Target::Leave(_), _) => match declared {
                Some((_, merge)) => merge.block() == to,
                None => is_only(progress.leaves_to),
            },
            (Target::Continue(_), Kind::Loop { continuing: Some(_), .. }) => {
                progress.stage == Stage::Body
                    && is_only(progress.continues_to)
                    && declared.is_none_or(|(_, merge)| merge.continue_target() == Some(to))
            }
            (Target::Repeat(_), &Kind::Loop { header, .. }) => header == to,
            (Target::Case(_, index), Kind::Dispatch { cases }) => {
                cases.get(index as usize).is_some_and(|&(block, _)| block == to)
            }
            _ => false,
        };
        if !leads_there {
            wrong!(
                WrongEdge,
                "an exit that should lead to block {} leads elsewhere",
                self.label(to)
            );
        }
        if declared.is_none() && progress.depth != self.nesting.depth() {
            wrong!(
                WrongNesting,
                "block {} lies outside a construct that it belongs to",
                self.label(to)
            );
        }

        let is_taken = progress.deadness == self.deadness;
        match (exit.target, declared) {
            (Target::Leave(_), Some((header, _))) if exit.args.is_empty() => {
                self.leave_bare(header, is_taken)
            }
            _ => drop(self.carry(&exit.args)?),
        }
        match exit.target {
            Target::Leave(_) if is_taken => self.progress[id].leaves_to = Some(to),
            Target::Continue(_) => self.progress[id].continues_to = Some(to),
            _ => {}
        }
        self.position = Position::Nowhere;
        Ok(())
    }

    /// An exit to a merge block that carries nothing, which is a fault if phis wait there.
    #[inline]
    fn leave_bare(&mut self, header: Block, is_taken: bool) {
        if let Position::Edge { from, to } = self.position
            && let Some(&input) = self.function.inputs(from, to).first()
            && is_taken
        {
            self.faults.report(Fault::MergePhi { input, from, header });
            self.use_phi_inputs();
        }
    }
}
