//! SPIR-V's rules for control flow, each checked in time about linear in the function.
//!
//! Where the specification leaves room, these follow `spirv-val`, so that `invalid` means to a user
//! what that tool's refusal does.

pub(super) mod dominance;
mod fallthrough;
pub(super) mod phis;
pub(super) mod reconvergence;
pub(super) mod structure;

use std::fmt;

use crate::outcome::Category;
use crate::spirv::Invalid;

#[cold]
#[inline(never)]
fn rejection(category: Category, detail: fmt::Arguments) -> Invalid {
    Invalid::new(category, detail.to_string())
}

/// Returns `Invalid` with a category and a formatted detail.
macro_rules! reject {
    ($category:ident, $($detail:tt)*) => {
        return Err($crate::flow::rules::rejection(
            $crate::outcome::Category::$category,
            format_args!($($detail)*),
        ))
    };
}
pub(super) use reject;
