//! SPIR-V's rules for control flow, each checked in time about linear in the function.
//!
//! Where the specification leaves room, these follow `spirv-val`, so that `invalid` means to a user
//! what that tool's refusal does.

pub(super) mod dominance;
mod fallthrough;
pub(super) mod phis;
pub(super) mod reconvergence;
pub(super) mod structure;

/// Returns `Invalid` with a category and a formatted detail.
macro_rules! reject {
    ($category:ident, $($detail:tt)*) => {
        return Err($crate::spirv::Invalid::new(
            $crate::outcome::Category::$category,
            format!($($detail)*),
        ))
    };
}
pub(super) use reject;
