//! Orders bugs by harm, then by games and functions, and counts what fixing each would gain.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::experiments::Experiments;
use super::group::Group;
use super::{Findings, title};
use crate::store::{Bug, BugId};

pub(super) fn rank(groups: Vec<Group>, experiments: &Experiments, findings: &mut Findings) {
    findings.without_cause = groups.iter().filter(|group| group.cause.is_none()).count();
    let bugs = Vec::from_iter((0..groups.len()).map(|at| describe(&groups, at, experiments)));
    let mut ranked = Vec::from_iter(bugs.into_iter().zip(groups));
    ranked.sort_by_key(|(bug, _)| Reverse((bug.status.rank(), bug.games, bug.functions)));
    let Findings { bugs, blames, .. } = findings;
    for (id, (bug, group)) in (1..).map(BugId).zip(ranked) {
        blames.extend(group.failures.iter().flat_map(|it| &it.functions).map(|it| (it.key, id)));
        bugs.push((Bug { id, ..bug }, group.reproducer));
    }
}

fn describe(groups: &[Group], at: usize, experiments: &Experiments) -> Bug {
    let Group { reproducer, failures, cause, .. } = &groups[at];
    // A function shows only its first failure, so the cause of any other bug may lie behind it.
    let causes = groups.iter().filter_map(|group| group.cause);
    let causes = Vec::from_iter(causes.filter(|cause| !reproducer.traits.has_all(cause)));
    let alone = failures.iter().filter(|it| !causes.iter().any(|cause| it.traits.has_all(cause)));
    let functions = || failures.iter().flat_map(|failure| &failure.functions);
    Bug {
        id: BugId(0),
        title: title::of(reproducer, *cause, experiments),
        status: reproducer.outcome.status,
        signature: reproducer
            .outcome
            .failure
            .as_ref()
            .map(|it| it.signature().to_owned())
            .unwrap_or_default(),
        motifs: reproducer.traits.motifs,
        functions: functions().count() as u32,
        games: BTreeSet::from_iter(functions().flat_map(|function| &function.games)).len() as u32,
        blocks: reproducer.blocks as u32,
        would_pass: alone.map(|failure| failure.functions.len() as u32).sum(),
    }
}
