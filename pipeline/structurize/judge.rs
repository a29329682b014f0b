//! Runs one structurizer on one function, and has the verifier judge the tree.

use super::{Refusal, Structurizer, figures, panics};
use crate::flow::Function;
use crate::outcome::{Category, Failure, Outcome, Status};
use crate::signature;
use crate::tree::{Marks, Tree};
use crate::verify::{self, Wrong};

/// An outcome, with what it takes to show it.
pub(crate) struct Examined {
    pub(crate) outcome: Outcome,
    /// Present if the outcome is `ok`, or `failed` by the verifier's word.
    pub(crate) tree: Option<Tree>,
    pub(crate) marks: Marks,
}

pub(crate) fn judge(structurizer: &(impl Structurizer + ?Sized), function: &Function) -> Outcome {
    examine(structurizer, function).outcome
}

pub(crate) fn examine(
    structurizer: &(impl Structurizer + ?Sized),
    function: &Function,
) -> Examined {
    let without_tree = |status, category, detail| Examined {
        outcome: Outcome::not_passed(status, category, detail),
        tree: None,
        marks: Marks::default(),
    };
    let tree = match panics::catch(|| structurizer.structurize(function)) {
        Ok(Ok(tree)) => tree,
        Ok(Err(Refusal { status, category, detail })) => {
            return without_tree(status, category, detail);
        }
        Err(panic) => {
            let examined = without_tree(Status::Crashed, Category::Panic, panic.to_string());
            let signature = signature::placed(panic.place.as_deref(), &panic.message);
            return Examined { outcome: examined.outcome.with_signature(signature), ..examined };
        }
    };
    let findings = match verify::verify(function, &tree) {
        Ok(findings) => findings,
        Err(Wrong(failure)) => {
            return without_tree(Status::Wrong, failure.category, failure.detail);
        }
    };
    let (outcome, marks) = match findings.fault {
        None => (Outcome::ok(), Marks::default()),
        Some(fault) => {
            let Failure { category, detail, .. } = fault.failure(function);
            (Outcome::not_passed(Status::Failed, category, detail), fault.marks(function))
        }
    };
    let outcome = outcome.with_figures(figures::count(function, &findings));
    Examined { outcome, tree: Some(tree), marks }
}
