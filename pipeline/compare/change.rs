//! How one function's outcome differs between two runs.

use std::cmp::Ordering;

use strum::{Display, IntoStaticStr, VariantArray};

use super::record::Entry;
use crate::outcome::Status;
use crate::store::Row;

/// The kinds of change, with those that need attention first.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Change {
    Regressed,
    Missing,
    Changed,
    Worse,
    Fixed,
    Better,
    New,
}

impl Change {
    fn between(base: &Row, candidate: &Row) -> Option<Self> {
        let (from, to) = (base.status, candidate.status);
        if to.rank() > from.rank() || !candidate.left_out.is_empty() {
            return Some(Self::Regressed);
        }
        // An unchecked result may be just as wrong as the checked one before it.
        let unproven = (from, to) == (Status::Wrong, Status::Accepted);
        if !from.passes() && to.passes() && !unproven {
            return Some(Self::Fixed);
        }
        if from != to || base.category != candidate.category {
            return Some(Self::Changed);
        }
        let moved = |direction| {
            let mut figures = base.figures.values().zip(candidate.figures.values());
            figures.any(|pair| matches!(pair, (Some(old), Some(new)) if new.cmp(&old) == direction))
        };
        match to.passes() {
            true if moved(Ordering::Greater) => Some(Self::Worse),
            true if moved(Ordering::Less) => Some(Self::Better),
            _ => None,
        }
    }
}

/// Which of two runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Role {
    Base,
    Candidate,
}

/// A function, and its counterpart in the other run if it has exactly one.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Pair<'a> {
    Both {
        base: Entry<'a>,
        candidate: Entry<'a>,
    },
    Missing(Entry<'a>),
    New(Entry<'a>),
    /// Several functions could be its counterpart, and it matters which.
    Ambiguous(Role, Entry<'a>),
}

impl<'a> Pair<'a> {
    /// `None` if nothing changed, or if the pair is ambiguous.
    pub(crate) fn change(self) -> Option<Change> {
        match self {
            Self::Both { base, candidate } => Change::between(base.row, candidate.row),
            Self::Missing(_) => Some(Change::Missing),
            Self::New(_) => Some(Change::New),
            Self::Ambiguous(..) => None,
        }
    }

    pub(crate) fn base(self) -> Option<Entry<'a>> {
        match self {
            Self::Both { base, .. } | Self::Missing(base) | Self::Ambiguous(Role::Base, base) => {
                Some(base)
            }
            _ => None,
        }
    }

    pub(crate) fn candidate(self) -> Option<Entry<'a>> {
        match self {
            Self::Both { candidate, .. }
            | Self::New(candidate)
            | Self::Ambiguous(Role::Candidate, candidate) => Some(candidate),
            _ => None,
        }
    }

    /// The entry that names the pair: the candidate's, if there is one.
    pub(crate) fn subject(self) -> Entry<'a> {
        match self {
            Self::Both { candidate: entry, .. }
            | Self::Missing(entry)
            | Self::New(entry)
            | Self::Ambiguous(_, entry) => entry,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::figure::Figure;

    fn row(status: Status, figures: [Option<u32>; 4]) -> Row {
        let category = (!status.passes()).then(|| "kind".to_owned());
        let figures =
            Figure::all().zip(figures).filter_map(|(figure, it)| Some((figure, it?))).collect();
        Row {
            function: Some(1),
            name: None,
            status,
            category,
            detail: None,
            blocks: None,
            figures,
            skeleton: None,
            is_unstructured: false,
            motifs: Default::default(),
            bug: None,
            left_out: Default::default(),
        }
    }

    #[test]
    fn every_pair_of_statuses_has_its_change() {
        // A row for each base status and a column for each candidate status, in declaration order.
        let expected = [
            ".RRRRRRRR", // ok
            "C.RRRRRRR", // accepted
            "FF.CCRRRR", // failed
            "FFC.CRRRR", // unsupported
            "FFCC.RRRR", // invalid
            "FFCCC.CCR", // timeout
            "FFCCCC.CR", // crashed
            "FFCCCCC.R", // flaky
            "FCCCCCCC.", // wrong
        ];
        for (&from, expected) in Status::VARIANTS.iter().zip(expected) {
            let letter = |&to| match Change::between(&row(from, [None; 4]), &row(to, [None; 4])) {
                Some(change) => format!("{change:?}").remove(0),
                None => '.',
            };
            assert_eq!(Status::VARIANTS.iter().map(letter).collect::<String>(), expected, "{from}");
        }
    }

    #[test]
    fn figures_count_only_where_both_pass_and_both_are_known() {
        let between = |status, old, new| Change::between(&row(status, old), &row(status, new));
        let base = [Some(5), Some(5), None, Some(5)];
        assert_eq!(between(Status::Ok, base, [Some(0), Some(6), None, None]), Some(Change::Worse));
        assert_eq!(between(Status::Ok, base, [Some(4), None, Some(9), None]), Some(Change::Better));
        assert_eq!(between(Status::Ok, base, [None, None, Some(9), None]), None);
        assert_eq!(between(Status::Failed, base, [Some(9); 4]), None);
    }

    #[test]
    fn a_new_category_is_a_change() {
        let base = row(Status::Failed, [None; 4]);
        let candidate = Row { category: Some("other".to_owned()), ..base.clone() };
        assert_eq!(Change::between(&base, &candidate), Some(Change::Changed));
    }
}
