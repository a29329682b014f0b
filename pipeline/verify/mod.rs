//! Holds a tree against its function.
//!
//! The verifier shares nothing with the builder but those two types, and reads no dominators or
//! constructs from the function: only blocks, edges, phis and uses. It walks the tree once while it
//! tracks where the function's own control would be.
//!
//! - [`control`] shows that code is there once and in order, and that each edge leads where the
//!   function's does with the same phi inputs. The walk starts at the entry and every edge of a
//!   placed block must end at a placed block, so no reachable block can be missing.
//! - [`nesting`] shows that the tree's selections and loops are the declared ones.
//! - [`scopes`] shows that each use sees its definition. With the edges kept, definitions still
//!   dominate their uses, so only hiding is left to check.
//!
//! A tree that is not the function at all is [`Wrong`], and ends the walk. A tree that is the
//! function but breaks a rule of structured IRs has a [`Fault`], and is walked to its end for the
//! sake of the figures and of faults that rank higher.

mod control;
mod fault;
mod nesting;
mod scopes;

pub(crate) use fault::{Fault, Wrong};

use crate::flow::Function;
use crate::spirv::Block;
use crate::tree::Tree;

/// What was found in a tree that is not wrong.
pub(crate) struct Findings {
    /// The first fault of the kind that ranks highest.
    pub(crate) fault: Option<Fault>,
    /// Distinct values placed inside a construct and used outside it, yielded or not.
    pub(crate) escaping_values: u32,
    /// The reachable headers whose branch has moved to a block of its own.
    pub(crate) split_headers: Vec<Block>,
}

pub(crate) fn verify(function: &Function, tree: &Tree) -> Result<Findings, Wrong> {
    let mut walk = control::Walk::new(function, tree);
    for event in tree.events() {
        walk.event(event)?;
    }
    Ok(walk.findings())
}
