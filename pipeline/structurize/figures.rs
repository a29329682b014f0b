//! Counts what a tree costs.

use crate::flow::Function;
use crate::outcome::Figures;
use crate::verify::Findings;

pub(super) fn count(function: &Function, findings: &Findings) -> Figures {
    let splits = findings.split_headers.iter().copied();
    let superfluous = splits.clone().filter(|&header| function.split_is_superfluous(header));
    let empty = superfluous.clone().map(|header| function.data(header));
    let empty = empty.filter(|header| !header.has_operations && header.phis == 0);
    Figures {
        block_splits: Some(splits.count() as u32),
        superfluous_branches: Some(superfluous.count() as u32),
        empty_splits: Some(empty.count() as u32),
        escaping_values: Some(findings.escaping_values),
    }
}
