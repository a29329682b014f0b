//! Graph, dominators, constructs, and SPIR-V's control-flow rules.

mod constructs;
mod dominators;
mod function;
mod irreducible;
mod loop_nest;
mod loops;
mod order;
mod roles;
mod rules;
mod shape;

pub(crate) use dominators::Dominators;
pub use function::Function;
pub(crate) use loop_nest::LoopNest;
pub(crate) use roles::Role;
pub(crate) use shape::{Follower, Shape};

use crate::index::Lists;
use crate::spirv::Block;

/// Each block's successors. The entry is [`Block::ENTRY`].
pub(crate) type Graph = Lists<Block, Block>;
