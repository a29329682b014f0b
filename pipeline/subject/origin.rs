//! Where a structurizer comes from, which decides who can run it, and on what.

use crate::structurize::Version;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    BuiltIn(Version),
    /// A library user's, which only their program has.
    Library,
    /// Another program, which is given skeletons or whole modules.
    Tool,
}

impl Origin {
    /// Of what follows `-s`.
    pub(crate) fn of_name(spec: &str) -> Self {
        spec.parse().map_or(Self::Tool, Self::BuiltIn)
    }
}
