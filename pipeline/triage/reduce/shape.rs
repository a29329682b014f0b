//! A skeleton, as a candidate of a reduction.
//!
//! No edit may give it a motif. One message may have many causes, and left free, a reduction would
//! slide to whichever is smallest.

use std::ops::Range;
use std::sync::Arc;

use strum::VariantArray;

use super::descent::Candidate;
use crate::case::{Case, Scope};
use crate::index::IndexVec;
use crate::skeleton::{Edit, Kinds, Motifs, Skeleton};
use crate::spirv::Block;
use crate::triage::cause::Condition;
use crate::triage::traits::{Properties, Traits};

pub(in crate::triage) struct Shape {
    pub(in crate::triage) skeleton: Skeleton,
    pub(in crate::triage) case: Case,
    pub(in crate::triage) properties: IndexVec<Block, Properties>,
    motifs: Motifs,
    /// Constructs may come to lie as any did in the original. Any other motif is gone for good.
    general: Motifs,
    /// None of these may come to hold.
    forbidden: Arc<[Condition]>,
    enclosing: IndexVec<Block, Option<Block>>,
}

impl Shape {
    /// `None` for a whole module.
    pub(in crate::triage) fn of(case: Case) -> Option<Self> {
        if case.scope() != Scope::Skeleton {
            return None;
        }
        let shape = Self::new(case.with_function(Skeleton::of), case, Motifs::default());
        Some(Self { general: shape.motifs.iter().filter(|it| it.is_general()).collect(), ..shape })
    }

    fn new(skeleton: Skeleton, case: Case, general: Motifs) -> Self {
        let (properties, enclosing) = case.with_function(|function| {
            let enclosing = function.blocks().map(|it| function.enclosing_header(it)).collect();
            (Properties::by_block(&skeleton, function), enclosing)
        });
        let motifs = Traits::of_blocks(properties.values()).motifs();
        Self { skeleton, case, properties, motifs, general, forbidden: Arc::default(), enclosing }
    }

    pub(super) fn forbidding(self, conditions: &[Condition]) -> Self {
        Self { forbidden: conditions.into(), ..self }
    }

    /// `None` if it has none of these kinds.
    pub(super) fn without(self, kinds: &Kinds) -> Option<Case> {
        let has_any = !self.skeleton.kinds().is_disjoint(kinds);
        has_any.then(|| Case::new(Scope::Skeleton, self.skeleton.without(kinds).encode()).ok())?
    }

    /// `None` unless the result `is_wanted` and valid.
    pub(in crate::triage) fn with_edit(
        &self,
        edit: Edit,
        sites: &[usize],
        is_wanted: impl FnOnce(&Skeleton) -> bool,
    ) -> Option<Self> {
        let skeleton = edit.apply(&self.skeleton, sites, &self.enclosing).filter(is_wanted)?;
        let case = Case::new(Scope::Skeleton, skeleton.encode()).ok()?;
        Some(Self { forbidden: self.forbidden.clone(), ..Self::new(skeleton, case, self.general) })
    }

    /// Whether it has gained nothing since it was `earlier`.
    pub(in crate::triage) fn is_faithful_to(&self, earlier: &Self) -> bool {
        earlier.motifs.union(self.general).has_all(self.motifs)
            && !self.forbidden.iter().any(|condition| condition.holds_in(&self.traits()))
    }
}

impl Candidate for Shape {
    type Edit = Edit;
    type Size = [usize; 4];

    fn case(&self) -> &Case {
        &self.case
    }

    fn size(&self) -> Self::Size {
        self.skeleton.size()
    }

    fn extent(&self) -> usize {
        self.skeleton.block_count()
    }

    fn traits(&self) -> Traits {
        Traits::of_blocks(self.properties.values())
    }

    /// The control flow goes first, so that there is little left to clear of its values.
    fn edits(&self) -> Vec<Vec<Edit>> {
        let (structural, others) = Edit::VARIANTS.iter().partition(|edit| edit.is_structural());
        vec![structural, others]
    }

    fn sites(&self, edit: Edit) -> usize {
        edit.sites(&self.skeleton)
    }

    fn edited(&self, edit: Edit, sites: Range<usize>) -> Option<Self> {
        self.with_edit(edit, &Vec::from_iter(sites), |edited| edited.size() < self.size())
            .filter(|edited| edited.is_faithful_to(self))
    }
}
