//! The part of the walk that opens and closes constructs, and ties each exit to its block.

use super::{Position, Walk};
use crate::spirv::{Block, Merge};
use crate::tree::{ConstructId, Exit, Kind, Target};
use crate::verify::fault::{Fault, Wrong, wrong};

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
pub(super) struct Progress {
    stage: Stage,
    /// The blocks that exits to it have been bound for.
    leaves_to: Option<Block>,
    continues_to: Option<Block>,
    /// The block that its current region must start with, where `Nesting` does not see to that.
    head: Option<Block>,
    /// `Nesting::depth` and `Walk::deadness` inside it.
    depth: u32,
    deadness: u32,
}

impl Walk<'_> {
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

    pub(super) fn open(&mut self, id: ConstructId) -> Result<(), Wrong> {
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
    pub(super) fn head(&mut self, id: ConstructId, block: Block) -> Result<(), Wrong> {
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

    pub(super) fn continuing(&mut self, id: ConstructId) {
        self.progress[id].stage = Stage::Continuing;
        let start = self.progress[id].continues_to.or_else(|| {
            self.deadness += 1;
            self.declared(id)?.1.continue_target()
        });
        self.position = start.map_or(Position::Nowhere, Position::Before);
    }

    pub(super) fn close(&mut self, id: ConstructId) -> Result<(), Wrong> {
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

    pub(super) fn exit(&mut self, exit: &Exit) -> Result<(), Wrong> {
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
            && let inputs @ &[input, ..] = self.function.inputs(from, to)
            && is_taken
        {
            self.faults.report(Fault::MergePhi { input, from, header });
            self.use_phi_inputs(inputs, from);
        }
    }
}
