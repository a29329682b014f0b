//! Function to tree: the [`Structurizer`] trait, and the built-in [`Version`]s.

mod builder;
mod figures;
mod judge;
mod panics;
mod version;
mod yields;

pub(crate) use judge::{Examined, examine, judge};
pub use version::{UnknownVersion, Version};

use crate::flow::Function;
use crate::outcome::{Category, Status};
use crate::tree::Tree;

/// Turns a function's blocks and branches into nested constructs.
///
/// A sweep calls it from many threads, verifies every tree that it returns, and records a panic as
/// `crashed` for that function alone.
pub trait Structurizer: Send + Sync {
    /// The name under which its runs are stored.
    fn name(&self) -> &str;

    /// Builds the tree of one valid function.
    ///
    /// # Errors
    ///
    /// If the structurizer gives up on this function.
    fn structurize(&self, function: &Function) -> Result<Tree, Refusal>;
}

/// A structurizer's reason for giving no tree.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{category}: {detail}")]
pub struct Refusal {
    status: Status,
    category: Category,
    detail: String,
}

impl Refusal {
    /// The function is one that the structurizer should take. Recorded as `failed`.
    pub fn failed(category: Category, detail: impl Into<String>) -> Self {
        Self { status: Status::Failed, category, detail: detail.into() }
    }

    /// The function is outside the structurizer's stated limits. Recorded as `unsupported`.
    pub fn unsupported(category: Category, detail: impl Into<String>) -> Self {
        Self { status: Status::Unsupported, category, detail: detail.into() }
    }
}
