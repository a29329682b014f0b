//! What a tool is to be given in place of a function.

use crate::case::{Case, Scope};
use crate::flow::Function;
use crate::outcome::{Category, Outcome, Status};
use crate::skeleton::{self, Kind, Kinds, Motifs, Skeleton};

const OMISSION: &str = "the skeleton does without ";

/// A skeleton whose outcome is to be a function's.
pub(crate) struct Order {
    pub(crate) skeleton: Skeleton,
    /// The kinds of the function that it does without.
    pub(crate) left_out: Kinds,
    /// All that it leaves out of the function, in words.
    pub(crate) omission: Option<String>,
    /// The function's module, if that is a skeleton already. It then runs as it is.
    pub(crate) verbatim: Option<Case>,
}

impl Order {
    /// `left_out` is what the skeleton has to do without.
    pub(crate) fn new(function: &Function, left_out: &Kinds) -> Self {
        let module = function.module();
        let verbatim = (Scope::of(module) == Scope::Skeleton)
            .then(|| Case::new(Scope::Skeleton, module.words().to_vec()).ok())
            .flatten();
        let skeleton = match &verbatim {
            Some(case) => case.with_function(Skeleton::of),
            None => Skeleton::of(function),
        };
        let gone: Kinds = skeleton.kinds().intersection(left_out).copied().collect();
        let removed =
            gone.iter().map(Kind::to_string).chain(skeleton::replaced_terminators(function));
        let removed = removed.reduce(|all, next| format!("{all}, {next}"));
        let omission = removed.map(|all| format!("{OMISSION}{all}"));
        match gone.is_empty() {
            true => Self { skeleton, left_out: gone, omission, verbatim },
            false => {
                Self { skeleton: skeleton.without(&gone), left_out: gone, omission, verbatim: None }
            }
        }
    }

    /// The kinds in a stored note that ends with an order's omission.
    pub(crate) fn left_out_in(note: &str) -> Kinds {
        note.rsplit_once(OMISSION).map(|(_, names)| Kind::named(names)).unwrap_or_default()
    }

    /// A function may be faulty in ways that the reader cannot see, as with ill-typed operands or
    /// unknown instructions. If its skeleton shows that, no tool may be blamed for it.
    pub(crate) fn case(&self) -> Result<Case, Box<Outcome>> {
        let case = self
            .verbatim
            .clone()
            .map_or_else(|| Case::new(Scope::Skeleton, self.skeleton.encode()), Ok);
        case.map_err(|invalid| {
            let detail = format!("its skeleton would be invalid: {invalid}");
            Outcome::not_passed(Status::Unsupported, Category::named("untranslatable"), detail)
                .into()
        })
    }

    pub(crate) fn motifs(&self, case: &Case) -> Motifs {
        case.with_function(|function| self.skeleton.motifs(function))
    }
}
