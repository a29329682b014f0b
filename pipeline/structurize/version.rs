//! The built-in versions, each a small set of choices for one builder.

use std::fmt;
use std::str::FromStr;

use super::{Refusal, Structurizer, builder, yields};
use crate::flow::Function;
use crate::outcome::Category;
use crate::spirv::{Block, Terminator};
use crate::tree::Tree;

/// A built-in structurizer.
///
/// The first eight replay, one change at a time, how MLIR and Tint arrived at today's handling.
/// They are frozen: their results change only where one was wrong.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Version {
    /// Moves a selection's whole header block into it. No value leaves a construct.
    Sink,
    /// [`Self::Sink`], with every `OpVariable` moved to the top of the function.
    Hoist,
    /// [`Self::Sink`], but first splits each header that ends in `OpBranchConditional`.
    SplitAlways,
    /// Splits only a header that holds more than phis, its merge instruction and its branch.
    Split,
    /// [`Self::Split`], and constructs yield merge phis and whatever is used outside them.
    Yield,
    /// [`Self::Yield`], and also splits a header that is a merge block.
    SplitMerge,
    /// [`Self::SplitMerge`], with `OpSwitch` headers treated alike. This is MLIR 22's rule.
    SplitSwitch,
    /// [`Self::SplitSwitch`], and leaves out an unreachable continue construct, as Tint does.
    SkipDeadContinue,
    /// Keeps a header's code ahead of its selection, and takes every valid function.
    #[default]
    Scoped,
}

impl Version {
    /// Every version, oldest first.
    pub const ALL: &[Self] = &[
        Self::Sink,
        Self::Hoist,
        Self::SplitAlways,
        Self::Split,
        Self::Yield,
        Self::SplitMerge,
        Self::SplitSwitch,
        Self::SkipDeadContinue,
        Self::Scoped,
    ];

    /// What the version does, in one line.
    pub fn summary(self) -> &'static str {
        match self {
            Self::Sink => "moves the whole header into its selection; no value leaves a construct",
            Self::Hoist => "sink, with variables moved to the top of the function",
            Self::SplitAlways => "sink, after splitting every conditional header",
            Self::Split => "sink, after splitting conditional headers that hold code",
            Self::Yield => "split, and constructs yield values",
            Self::SplitMerge => "yield, and also splits headers that are merge blocks",
            Self::SplitSwitch => "split-merge, and splits switch headers alike (MLIR 22's rule)",
            Self::SkipDeadContinue => "split-switch, without unreachable continue constructs",
            Self::Scoped => "keeps header code ahead of its selection; takes every valid function",
        }
    }

    fn choices(self) -> Choices {
        match self {
            Self::Sink => Choices::default(),
            Self::Hoist => Choices { hoists_variables: true, ..Self::Sink.choices() },
            Self::SplitAlways => Choices { splits: Splits::Always, ..Self::Sink.choices() },
            Self::Split => Choices { splits: Splits::WithCode, ..Self::Sink.choices() },
            Self::Yield => Choices { yields: true, ..Self::Split.choices() },
            Self::SplitMerge => {
                Choices { splits: Splits::WithCodeOrMerge, ..Self::Yield.choices() }
            }
            Self::SplitSwitch => Choices { splits_switches: true, ..Self::SplitMerge.choices() },
            Self::SkipDeadContinue => {
                Choices { skips_dead_continue: true, ..Self::SplitSwitch.choices() }
            }
            Self::Scoped => Choices { scoped: true, ..Self::SkipDeadContinue.choices() },
        }
    }
}

impl Structurizer for Version {
    fn name(&self) -> &str {
        self.into()
    }

    fn structurize(&self, function: &Function) -> Result<Tree, Refusal> {
        let choices = self.choices();
        if !function.is_structured() && !choices.scoped {
            let detail =
                format!("the branches of {} lack merge instructions to match", function.id());
            return Err(Refusal::unsupported(Category::Unstructured, detail));
        }
        let mut tree = builder::build(function, choices);
        if choices.yields && function.is_structured() {
            yields::add(function, &mut tree);
        }
        Ok(tree)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A name that no built-in version has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a built-in version; those are {all}", all = all_names())]
pub struct UnknownVersion(String);

fn all_names() -> String {
    Version::ALL.iter().map(Version::name).collect::<Vec<_>>().join(", ")
}

impl FromStr for Version {
    type Err = UnknownVersion;

    fn from_str(name: &str) -> Result<Self, UnknownVersion> {
        let found = Self::ALL.iter().find(|version| version.name() == name);
        found.copied().ok_or_else(|| UnknownVersion(name.to_owned()))
    }
}

/// Which selection headers are split.
#[derive(Clone, Copy, Default)]
enum Splits {
    #[default]
    Never,
    Always,
    WithCode,
    WithCodeOrMerge,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Choices {
    splits: Splits,
    splits_switches: bool,
    pub(super) hoists_variables: bool,
    pub(super) yields: bool,
    pub(super) skips_dead_continue: bool,
    /// Sinks nothing, and so has nothing to split.
    scoped: bool,
}

/// Where a header's code goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Header {
    /// Ahead of the selection, in the same block as the branch.
    Ahead,
    /// Ahead of the selection, with a new block for the branch.
    Split,
    /// Into the construct.
    Sunk,
}

impl Choices {
    /// Unreachable constructs hide nothing and count for nothing, so every version leaves them be.
    pub(super) fn sinks(self, function: &Function, header: Block) -> bool {
        !self.scoped && function.is_reachable(header)
    }

    pub(super) fn selection_header(self, function: &Function, header: Block) -> Header {
        if !self.sinks(function, header) {
            return Header::Ahead;
        }
        let data = function.data(header);
        let splits = match self.splits {
            _ if data.terminator == Terminator::Switch && !self.splits_switches => false,
            Splits::Never => false,
            Splits::Always => true,
            Splits::WithCode => data.has_operations,
            Splits::WithCodeOrMerge => data.has_operations || function.is_merge_block(header),
        };
        if splits { Header::Split } else { Header::Sunk }
    }
}
