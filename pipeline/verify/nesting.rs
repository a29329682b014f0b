//! Checks that a structured function's tree has its declared constructs, with the right blocks in
//! them. That decides where invocations reconverge, so keeping the edges is not enough.

use super::fault::{Fault, Faults, Wrong, wrong};
use crate::flow::Function;
use crate::index::IndexVec;
use crate::spirv::{Block, Merge};
use crate::tree::Code;

struct Open {
    header: Block,
    merge: Merge,
    /// Whether the walk has come to the header.
    started: bool,
}

pub(super) struct Nesting<'a> {
    function: &'a Function<'a>,
    open: Vec<Open>,
    /// The merge blocks of the open constructs.
    awaited: IndexVec<Block, bool>,
}

impl<'a> Nesting<'a> {
    pub(super) fn new(function: &'a Function<'a>) -> Self {
        let awaited = IndexVec::filled(function.block_count(), false);
        Self { function, open: Vec::with_capacity(8), awaited }
    }

    /// The number of declared constructs that are open.
    pub(super) fn depth(&self) -> u32 {
        self.open.len() as u32
    }

    pub(super) fn open(
        &mut self,
        header: Block,
        is_loop: bool,
        faults: &mut Faults,
    ) -> Result<(), Wrong> {
        let declared = self.function.merge(header);
        let Some(merge) = declared.filter(|merge| merge.continue_target().is_some() == is_loop)
        else {
            let kind = if is_loop { "loop" } else { "selection" };
            wrong!(WrongNesting, "block {} declares no {kind}", self.function.label(header));
        };
        if std::mem::replace(&mut self.awaited[merge.block()], true) {
            wrong!(WrongNesting, "the construct at {} lies in itself", self.function.label(header));
        }
        if let Some(outer) = self.open.last().filter(|outer| !outer.started) {
            faults.report(Fault::MalformedNesting { inner: header, outer: outer.header });
        }
        self.open.push(Open { header, merge, started: false });
        Ok(())
    }

    pub(super) fn close(&mut self) -> Result<(), Wrong> {
        let closed = self.open.pop().expect("a walk closes what it opened");
        self.awaited[closed.merge.block()] = false;
        if !closed.started {
            wrong!(
                WrongNesting,
                "the construct at {} lacks its header",
                self.function.label(closed.header)
            );
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn code(&mut self, code: Code) -> Result<(), Wrong> {
        if self.awaited[code.block] {
            wrong!(
                WrongNesting,
                "the merge block {} lies inside its construct",
                self.function.label(code.block)
            );
        }
        self.start(code.block, code.start == self.function.data(code.block).start)
    }

    /// A header's branch stands directly in its own construct.
    #[inline(always)]
    pub(super) fn terminator(&mut self, block: Block) -> Result<(), Wrong> {
        self.start(block, false)?;
        if self.function.merge(block).is_some()
            && self.open.last().is_none_or(|it| it.header != block)
        {
            wrong!(
                WrongNesting,
                "the construct that block {} declares is missing",
                self.function.label(block)
            );
        }
        Ok(())
    }

    /// A construct starts with its header: a selection anywhere in it, a loop at its top.
    #[inline(always)]
    fn start(&mut self, block: Block, at_top: bool) -> Result<(), Wrong> {
        let Some(open) = self.open.last_mut().filter(|open| !open.started) else { return Ok(()) };
        if open.header != block || matches!(open.merge, Merge::Loop { .. }) && !at_top {
            let header = self.function.label(open.header);
            wrong!(WrongNesting, "the construct at {header} does not start where that block does");
        }
        open.started = true;
        Ok(())
    }
}
