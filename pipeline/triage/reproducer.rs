//! What a reduction keeps, and what it ends with.

use crate::case::Case;
use crate::check::OTHER_BEHAVIOUR;
use crate::outcome::{Category, Outcome, Status};
use crate::spirv::Body;

/// What a reduction keeps of an outcome.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Symptom {
    status: Status,
    category: Category,
    signature: String,
}

impl Symptom {
    /// `None` for a pass.
    pub(super) fn of(outcome: &Outcome) -> Option<Self> {
        let failure = outcome.failure.as_ref()?;
        let (category, signature) = (failure.category.clone(), failure.signature().to_owned());
        Some(Self { status: outcome.status, category, signature })
    }

    pub(super) fn is_wrong_result(&self) -> bool {
        self.category == Category::WrongBehaviour
    }

    /// The line of the tool's source at which it crashed, as `parser.cc:12`.
    pub(super) fn place(&self) -> Option<&str> {
        let (place, _) = self.signature.split_once(": ")?;
        let is_line = place.split_once(':').is_some_and(|(_, line)| line.parse::<u32>().is_ok());
        (is_line && self.status == Status::Crashed).then_some(place)
    }

    /// Without what may differ between the failures of one fault. It may skip a block in one
    /// function, and lose the value that such a block computes in another. And ahead of its last
    /// words, a crash names whichever line and instruction met the fault. A compiler's error names a
    /// variable.
    pub(super) fn general(&self) -> Self {
        let signature = match self.signature.rsplit_once(": ") {
            _ if self.is_wrong_result() => OTHER_BEHAVIOUR,
            Some((_, last)) if self.place().is_some() => last,
            _ if self.category.as_str() == "write-back-refused" => longest_clause(&self.signature),
            _ => &self.signature,
        };
        Self { signature: signature.to_owned(), ..self.clone() }
    }

    /// Whether one fault may be behind both.
    pub(super) fn resembles(&self, outcome: &Outcome) -> bool {
        Self::of(outcome).is_some_and(|other| other.general() == self.general())
    }

    /// Whether `other` is the same, or explains a wrong result that this does not.
    pub(super) fn covers(&self, other: &Self) -> bool {
        self == other || other.is_wrong_result() && other.general() == *self
    }

    pub(super) fn shows_in(&self, outcome: &Outcome) -> bool {
        Self::of(outcome).is_some_and(|other| self.covers(&other))
    }
}

/// Of a message such as `mid:3: 'x' : undeclared identifier`.
pub(super) fn longest_clause(message: &str) -> &str {
    message
        .split(": ")
        .filter(|it| !it.starts_with('\''))
        .max_by_key(|it| it.len())
        .unwrap_or(message)
        .trim()
}

#[derive(Clone)]
pub(crate) struct Reproducer {
    pub(crate) case: Case,
    pub(crate) outcome: Outcome,
}

impl Reproducer {
    /// Without those of a skeleton's caller.
    pub(crate) fn blocks(&self) -> u32 {
        let module = self.case.module();
        self.case.bodies(&module).iter().map(Body::block_count).sum()
    }

    pub(crate) fn instructions(&self) -> u64 {
        self.case.module().instructions().count() as u64
    }
}
