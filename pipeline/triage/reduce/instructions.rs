//! Any module, as a candidate of a reduction.
//!
//! It stays valid, and its result stays as well defined as it was, since a tool may do anything
//! with an undefined one.

use std::cell::OnceCell;
use std::ops::Range;

use strum::VariantArray;

use super::descent::Candidate;
use crate::case::Case;
use crate::check::{self, Definedness};
use crate::simplify::{Draft, Simplification, Size};
use crate::skeleton::{self, Motifs};
use crate::spirv::{Module, asm, text};
use crate::triage::cause::Cause;
use crate::triage::traits::Traits;

/// What each candidate keeps of the original.
pub(super) struct Rules {
    is_well_typed: bool,
    definedness: Definedness,
    /// For a skeleton whose shape has been reduced, its cause and the motifs that it may have.
    shape: Option<(Cause, Motifs)>,
}

impl Rules {
    pub(super) fn for_whole_module(original: &Case) -> Self {
        let (is_well_typed, definedness) =
            (check::is_well_typed(original), check::definedness(original));
        Self { is_well_typed, definedness, shape: None }
    }

    pub(super) fn for_skeleton(original: &Case, cause: &Cause, gains: Motifs) -> Self {
        let traits = Traits::of(original);
        // A kind that never leaves its block is written, but not read back.
        let cause = Cause(cause.0.iter().filter(|it| it.holds_in(&traits)).cloned().collect());
        Self {
            shape: Some((cause, traits.motifs().union(gains))),
            ..Self::for_whole_module(original)
        }
    }

    fn allow(&self, case: &Case) -> bool {
        let keeps_shape = |(cause, motifs): &(Cause, Motifs)| {
            let traits = Traits::of(case);
            cause.holds_in(&traits) && motifs.has_all(traits.motifs())
        };
        (!self.is_well_typed || check::is_well_typed(case))
            && self.shape.as_ref().is_none_or(keeps_shape)
    }
}

pub(super) struct Instructions<'r> {
    rules: &'r Rules,
    case: Case,
    size: Size,
    draft: OnceCell<Draft>,
}

impl<'r> Instructions<'r> {
    pub(super) fn new(case: Case, rules: &'r Rules) -> Self {
        let size = Size::of(&case.module());
        Self { rules, case, size, draft: OnceCell::new() }
    }

    fn draft(&self) -> &Draft {
        self.draft.get_or_init(|| {
            let module = self.case.module();
            let mut draft = Draft::of(&module);
            // With its marker, a skeleton's file runs as it is.
            draft.kept = skeleton::marker(&module).map(|id| id.0);
            draft
        })
    }
}

impl Candidate for Instructions<'_> {
    type Edit = Simplification;
    type Size = Size;

    const TIDY: Option<Simplification> = Some(Simplification::DropUnused);

    fn case(&self) -> &Case {
        &self.case
    }

    fn size(&self) -> Size {
        self.size
    }

    fn extent(&self) -> usize {
        self.size.instructions()
    }

    fn traits(&self) -> Traits {
        Traits::of(&self.case)
    }

    fn edits(&self) -> Vec<Vec<Simplification>> {
        let is_useful = |edit: &Simplification| self.rules.shape.is_none() || !edit.is_structural();
        vec![Simplification::VARIANTS.iter().copied().filter(is_useful).collect()]
    }

    fn sites(&self, edit: Simplification) -> usize {
        edit.sites(self.draft())
    }

    fn edited(&self, edit: Simplification, sites: Range<usize>) -> Option<Self> {
        let words = edit.apply(self.draft(), sites);
        let module = Module::parse(&words).ok().filter(|module| Size::of(module) < self.size)?;
        let case = Case::of_module(&module).ok().filter(|it| it.scope() == self.case.scope())?;
        self.rules.allow(&case).then(|| Self::new(case, self.rules))
    }

    fn is_sound(&self) -> bool {
        self.rules.definedness == Definedness::Unknown
            || check::definedness(&self.case) >= self.rules.definedness
    }

    /// The shortened forms of one skeleton would only repeat what it shows.
    fn is_evidence(&self) -> bool {
        self.rules.shape.is_none()
    }
}

/// The module that its text assembles to, with the ids that an assembler gives to names. `None` if it
/// is that already.
pub(super) fn as_assembled(case: &Case) -> Option<Case> {
    let mut draft = Draft::of(&case.module());
    draft.renumber();
    let words = asm::assemble(&text::module(&Module::parse(&draft.encode()).ok()?)).ok()?;
    Case::new(case.scope(), words).ok().filter(|new| new.digest() != case.digest())
}
