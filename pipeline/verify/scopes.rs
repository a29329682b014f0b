//! Which values each point of the tree can see.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::fault::{Fault, Faults, Hidden, Wrong, wrong};
use crate::flow::Function;
use crate::index::{IndexVec, Key, define_key};
use crate::spirv::{Block, Id, Offset, Use};
use crate::tree::Code;

define_key! {
    /// The function itself, then the constructs that hide values, in the order that they open.
    struct ScopeId;
}

struct Scope {
    header: Block,
    parent: ScopeId,
    is_open: bool,
}

/// Where a block's code lies. It can move only inwards, as nothing closes in mid-block.
#[derive(Clone, Copy)]
struct Placement {
    scope: ScopeId,
    /// The later parts, if they lie in other scopes: a range of `Scopes::parts`.
    parts: (u32, u32),
}

pub(super) struct Scopes<'a> {
    function: &'a Function<'a>,
    scopes: IndexVec<ScopeId, Scope>,
    current: ScopeId,
    placements: IndexVec<Block, Option<Placement>>,
    parts: Vec<(Offset, ScopeId)>,
    /// The scope that each yielded value gets out to.
    yielded: FxHashMap<Id, ScopeId>,
    escaping: Vec<Id>,
}

impl<'a> Scopes<'a> {
    pub(super) fn new(function: &'a Function<'a>, constructs: usize) -> Self {
        let mut scopes = IndexVec::with_capacity(constructs + 1);
        let current =
            scopes.push(Scope { header: Block::ENTRY, parent: ScopeId::new(0), is_open: true });
        let placements = IndexVec::filled(function.block_count(), None);
        let (parts, yielded, escaping) = Default::default();
        Self { function, scopes, current, placements, parts, yielded, escaping }
    }

    pub(super) fn is_placed(&self, block: Block) -> bool {
        self.placements[block].is_some()
    }

    pub(super) fn open(&mut self, header: Block, yields: &[Id]) {
        for &value in yields {
            self.yielded.entry(value).or_insert(self.current);
        }
        self.current = self.scopes.push(Scope { header, parent: self.current, is_open: true });
    }

    pub(super) fn close(&mut self, yields: &[Id]) -> Result<(), Wrong> {
        let Scope { header, parent, .. } = self.scopes[self.current];
        for &value in yields {
            let at = self.function.module().definition(value).map(|definition| definition.at);
            let home =
                self.function.block_of(value).zip(at).and_then(|(block, at)| self.home(block, at));
            // Every scope that opened after this one lies inside it.
            if home.is_none_or(|home| home < self.current) {
                let header = self.function.label(header);
                wrong!(
                    WrongNesting,
                    "the construct at {header} yields {value}, which it does not define"
                );
            }
        }
        self.scopes[self.current].is_open = false;
        self.current = parent;
        Ok(())
    }

    #[inline(always)]
    pub(super) fn place(&mut self, code: Code) {
        let next = self.parts.len() as u32;
        match &mut self.placements[code.block] {
            Some(placement) => {
                self.parts.push((code.start, self.current));
                placement.parts.1 += 1;
            }
            unplaced => *unplaced = Some(Placement { scope: self.current, parts: (next, next) }),
        }
    }

    /// The scope that defines the instruction, if it has been placed.
    #[inline(always)]
    fn home(&self, block: Block, at: Offset) -> Option<ScopeId> {
        let Placement { scope, parts: (first, end) } = self.placements[block]?;
        Some(if first == end { scope } else { self.later_home(first..end, at).unwrap_or(scope) })
    }

    #[cold]
    fn later_home(&self, parts: Range<u32>, at: Offset) -> Option<ScopeId> {
        let parts = &self.parts[parts.start as usize..parts.end as usize];
        let started = &parts[..parts.partition_point(|&(start, _)| start <= at)];
        started.last().map(|&(_, scope)| scope)
    }

    /// Checks a use in reachable code.
    #[inline(always)]
    pub(super) fn live_use(&mut self, used: &Use, used_in: Block, faults: &mut Faults) {
        // A definition dominates its live uses, so a tree that keeps the edges has placed it. Only
        // the cases of a dispatch can come in another order, and they hide nothing.
        if let Some(home) = self.home(used.defined_in, used.defined_at)
            && !self.scopes[home].is_open
        {
            self.escape(Hidden { used: *used, used_in, header: self.scopes[home].header }, faults);
        }
    }

    #[inline(never)]
    fn escape(&mut self, hidden: Hidden, faults: &mut Faults) {
        self.escaping.push(hidden.used.value);
        if self.is_yielded_here(hidden.used.value) {
            return;
        }
        let module = self.function.module();
        faults.report(if module.is_variable(module.at(hidden.used.defined_at)) {
            Fault::EscapingVariable(hidden)
        } else {
            Fault::EscapingValue(hidden)
        });
    }

    fn is_yielded_here(&self, value: Id) -> bool {
        self.yielded.get(&value).is_some_and(|&scope| self.scopes[scope].is_open)
    }

    /// Checks a use in a continue construct that nothing reaches. No scope opens in there, so the
    /// current one is the loop. No edge carries a value in, so a yield helps only ahead of the loop.
    #[cold]
    pub(super) fn dead_use(&self, used: &Use, used_in: Block, faults: &mut Faults) {
        let sees = |home: ScopeId| {
            self.scopes[home].is_open || home < self.current && self.is_yielded_here(used.value)
        };
        if !self.home(used.defined_in, used.defined_at).is_some_and(sees) {
            let header = self.scopes[self.current].header;
            faults.report(Fault::DeadContinueUse(Hidden { used: *used, used_in, header }));
        }
    }

    pub(super) fn escaping_values(mut self) -> u32 {
        self.escaping.sort_unstable();
        self.escaping.dedup();
        self.escaping.len() as u32
    }
}
