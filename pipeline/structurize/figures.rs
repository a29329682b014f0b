//! Counts what a tree costs.

use crate::figure::{Figure, Figures};
use crate::flow::Function;
use crate::verify::Findings;

pub(super) fn count(function: &Function, findings: &Findings) -> Figures {
    let splits = findings.split_headers.iter().copied();
    let superfluous = splits.clone().filter(|&header| function.split_is_superfluous(header));
    let empty = superfluous.clone().map(|header| function.data(header));
    let empty = empty.filter(|header| !header.has_operations && header.phis == 0);
    Figures::from_iter([
        (Figure::BlockSplits, splits.count() as u32),
        (Figure::SuperfluousBranches, superfluous.count() as u32),
        (Figure::EmptySplits, empty.count() as u32),
        (Figure::EscapingValues, findings.escaping_values),
    ])
}
