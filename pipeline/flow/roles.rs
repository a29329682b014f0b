//! The part that each block plays, by which a person can find it.

use super::Function;
use crate::index::IndexVec;
use crate::spirv::{Block, Merge, Terminator};

/// A block that plays several has the last of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Role {
    Block,
    Entry,
    Body,
    Else,
    Then,
    /// Several edges lead to it, and no merge instruction names it.
    Join,
    Case,
    Default,
    Dead,
    Header,
    Continue,
    Merge,
    MergeAndHeader,
}

impl Role {
    /// As the subject of a sentence.
    pub(crate) fn describe(self) -> &'static str {
        match self {
            Self::Block => "the block",
            Self::Entry => "the entry block",
            Self::Body => "the loop's body",
            Self::Else | Self::Then => "the arm",
            Self::Join => "the block that several paths reach",
            Self::Case => "the case",
            Self::Default => "the default",
            Self::Dead => "the unreachable block",
            Self::Header => "the header",
            Self::Continue => "the continue block",
            Self::Merge | Self::MergeAndHeader => "the merge block",
        }
    }
}

impl Function<'_> {
    /// Each block's role, with the header of the construct in which it plays that.
    pub(crate) fn roles(&self) -> IndexVec<Block, (Role, Option<Block>)> {
        let mut roles = IndexVec::filled(self.block_count(), (Role::Block, None));
        let mut give = |block: Block, role: Role, header: Option<Block>| {
            roles[block] = roles[block].max((role, header));
        };
        give(Block::ENTRY, Role::Entry, None);
        let mut is_entered = IndexVec::filled(self.block_count(), false);
        for block in self.blocks() {
            let mut targets = self.successors(block).to_vec();
            targets.dedup();
            if !self.is_reachable(block) {
                give(block, Role::Dead, None);
            }
            for &target in targets.iter().filter(|_| self.is_reachable(block)) {
                if std::mem::replace(&mut is_entered[target], true) {
                    give(target, Role::Join, None);
                }
            }
            if self.shape().heads_loop(block) {
                give(block, Role::Header, Some(block));
            }
            let Some(merge) = self.merge(block) else { continue };
            let [first, others] = match (merge, self.terminator(block)) {
                (Merge::Loop { .. }, _) => [Role::Body; 2],
                (_, Terminator::Switch) => [Role::Default, Role::Case],
                _ => [Role::Then, Role::Else],
            };
            for (at, &target) in targets.iter().enumerate() {
                give(target, if at == 0 { first } else { others }, Some(block));
            }
            give(block, Role::Header, Some(block));
            if let Some(target) = merge.continue_target().filter(|&target| target != block) {
                give(target, Role::Continue, Some(block));
            }
            let heads = self.merge(merge.block()).is_some();
            give(
                merge.block(),
                if heads { Role::MergeAndHeader } else { Role::Merge },
                Some(block),
            );
        }
        roles
    }
}
