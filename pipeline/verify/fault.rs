//! What the verifier can find, and the sentences that explain it.

use std::fmt;

use rspirv::spirv::Op;

use crate::flow::Function;
use crate::outcome::{Category, Failure};
use crate::spirv::{Block, Id, PhiInput, Use};
use crate::tree::{Marks, Site};

/// The tree is not the function. Boxed, so that the verifier's results stay small.
#[derive(Debug)]
pub(crate) struct Wrong(pub(crate) Box<Failure>);

impl Wrong {
    #[cold]
    #[inline(never)]
    pub(super) fn new(category: Category, detail: fmt::Arguments) -> Self {
        Self(Box::new(Failure::new(category, detail.to_string())))
    }
}

/// Returns [`Wrong`] with a category and a formatted detail.
macro_rules! wrong {
    ($category:ident, $($detail:tt)*) => {
        return Err($crate::verify::Wrong::new(
            $crate::outcome::Category::$category,
            format_args!($($detail)*),
        ))
    };
}
pub(super) use wrong;

/// A use that cannot see its definition.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hidden {
    pub(super) used: Use,
    pub(super) used_in: Block,
    /// The header of the construct that hides it, or for a dead use, of the loop that holds it.
    pub(super) header: Block,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Fault {
    EscapingVariable(Hidden),
    EscapingValue(Hidden),
    MergePhi { input: PhiInput, from: Block, header: Block },
    MalformedNesting { inner: Block, outer: Block },
    DeadContinueUse(Hidden),
}

/// Keeps the first fault of the kind that ranks highest.
#[derive(Default)]
pub(super) struct Faults(pub(super) Option<Fault>);

impl Faults {
    pub(super) fn report(&mut self, fault: Fault) {
        if self.0.is_none_or(|first| fault.rank() < first.rank()) {
            self.0 = Some(fault);
        }
    }
}

impl Fault {
    fn rank(self) -> u8 {
        match self {
            Self::EscapingVariable(_) => 0,
            Self::EscapingValue(_) => 1,
            Self::MergePhi { .. } => 2,
            Self::MalformedNesting { .. } => 3,
            Self::DeadContinueUse(_) => 4,
        }
    }

    pub(crate) fn failure(self, function: &Function) -> Failure {
        let label = |block| function.label(block);
        let construct = |header| name(function, header);
        let escape = |Hidden { used, used_in, header }| {
            format!(
                "{} is defined in block {} inside {}, and {} outside it",
                used.value,
                label(used.defined_in),
                construct(header),
                usage(function, &used, label(used_in)),
            )
        };
        let (category, detail) = match self {
            Self::EscapingVariable(hidden) => (Category::EscapingVariable, escape(hidden)),
            Self::EscapingValue(hidden) => (Category::EscapingValue, escape(hidden)),
            Self::MergePhi { input, header, .. } => (
                Category::MergePhi,
                format!(
                    "{} does not yield phi {} of its merge block {}",
                    construct(header),
                    input.phi,
                    label(input.to)
                ),
            ),
            Self::MalformedNesting { inner, outer } => (
                Category::MalformedNesting,
                format!(
                    "{} lies inside the header of {}, which should follow it",
                    construct(inner),
                    construct(outer)
                ),
            ),
            Self::DeadContinueUse(Hidden { used, used_in, header }) => (
                Category::DeadContinueUse,
                format!(
                    "{} of block {} is {}, in the unreachable continue construct of {}, which cannot see it",
                    used.value,
                    label(used.defined_in),
                    usage(function, &used, label(used_in)),
                    construct(header),
                ),
            ),
        };
        Failure::new(category, detail)
    }

    pub(crate) fn marks(self, function: &Function) -> Marks {
        let merge_instruction = |block| Site { block, at: function.data(block).end };
        let (definition, usage) = match self {
            Self::EscapingVariable(it) | Self::EscapingValue(it) | Self::DeadContinueUse(it) => (
                Site { block: it.used.defined_in, at: it.used.defined_at },
                Site { block: it.used_in, at: it.used.at },
            ),
            Self::MergePhi { input, from, .. } => (
                Site { block: input.to, at: input.phi_at },
                Site { block: from, at: function.data(from).terminator_at },
            ),
            Self::MalformedNesting { inner, outer } => {
                (merge_instruction(inner), merge_instruction(outer))
            }
        };
        Marks { definition: Some(definition), usage: Some(usage) }
    }
}

fn name(function: &Function, header: Block) -> String {
    let is_loop = function.merge(header).is_some_and(|merge| merge.continue_target().is_some());
    format!("{} {}", if is_loop { "loop" } else { "selection" }, function.label(header))
}

fn usage(function: &Function, used: &Use, block: Id) -> String {
    match function.module().at(used.at) {
        phi if phi.is(Op::Phi) => format!("given to phi {} by block {block}", phi.id(2)),
        _ => format!("used in block {block}"),
    }
}
