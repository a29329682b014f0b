//! Follows the function's own control flow through the tree.

mod constructs;

use self::constructs::Progress;
use super::Findings;
use super::fault::{Faults, Wrong, wrong};
use super::nesting::Nesting;
use super::scopes::Scopes;
use crate::flow::Function;
use crate::index::{IndexVec, Key};
use crate::spirv::{Block, Id, Offset, PhiInput, Terminator, Use};
use crate::tree::{Arg, Code, ConstructId, Event, Tree};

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

pub(super) struct Walk<'a> {
    function: &'a Function<'a>,
    tree: &'a Tree,
    position: Position,
    progress: IndexVec<ConstructId, Progress>,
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
            progress: IndexVec::filled(tree.constructs.len(), Progress::default()),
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

    #[inline(always)]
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

    #[inline(always)]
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

    #[inline(always)]
    fn take_edge(&mut self, from: Block, index: usize) {
        self.position = Position::Edge { from, to: self.function.successors(from)[index] };
    }

    #[inline(always)]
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

    #[inline(always)]
    fn check_use(&mut self, used: &Use, block: Block) {
        if self.deadness == 0 {
            self.scopes.live_use(used, block, &mut self.faults);
        } else {
            self.scopes.dead_use(used, block, &mut self.faults);
        }
    }

    #[inline(always)]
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
    #[inline(always)]
    fn destination(&self) -> Result<Block, Wrong> {
        match self.position {
            Position::Edge { to, .. } | Position::Before(to) => Ok(to),
            _ => wrong!(WrongEdge, "an edge stands where {} should", self.expected()),
        }
    }

    /// Checks what the current edge carries, and returns its destination.
    #[inline(always)]
    fn carry(&mut self, args: &[Arg]) -> Result<Block, Wrong> {
        let to = self.destination()?;
        if !args.is_empty() || self.function.data(to).phis > 0 {
            self.carry_to_phis(args, to)?;
        }
        Ok(to)
    }

    fn carry_to_phis(&mut self, args: &[Arg], to: Block) -> Result<(), Wrong> {
        let Position::Edge { from, .. } = self.position else {
            if !args.is_empty() {
                let to = self.label(to);
                wrong!(WrongPhiInput, "the phis of block {to} are given values a second time");
            }
            return Ok(());
        };
        let inputs = self.function.inputs(from, to);
        if !inputs.iter().map(|it| (it.phi, it.value)).eq(args.iter().map(|it| (it.phi, it.value)))
        {
            let [from, to] = [from, to].map(|it| self.label(it));
            wrong!(
                WrongPhiInput,
                "the edge from {from} to {to} carries other values than its phis take"
            );
        }
        self.use_phi_inputs(inputs, from);
        Ok(())
    }

    #[inline]
    fn use_phi_inputs(&mut self, inputs: &[PhiInput], from: Block) {
        for used in inputs.iter().filter_map(PhiInput::as_use) {
            self.check_use(&used, from);
        }
    }
}
