//! Orders bugs by harm, then by games and functions, and counts what fixing each would gain.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::experiments::Experiments;
use super::group::Group;
use super::{Findings, Reproducer, title};
use crate::store::{Bug, BugId, FunctionKey};

pub(super) fn rank(groups: Vec<Group>, experiments: &Experiments, findings: &mut Findings) {
    findings.without_cause = groups.iter().filter(|group| group.cause.is_none()).count();
    let bugs = Vec::from_iter((0..groups.len()).map(|at| describe(&groups, at, experiments)));
    let blamed = bugs.into_iter().zip(groups).map(|(bug, group)| {
        let functions = group.failures.iter().flat_map(|it| &it.functions);
        (bug, group.reduced.reproducer, functions.map(|it| it.key).collect())
    });
    number(blamed.collect(), findings);
}

/// Each bug comes with what it is blamed for.
pub(super) fn number(mut bugs: Vec<(Bug, Reproducer, Vec<FunctionKey>)>, findings: &mut Findings) {
    bugs.sort_by_key(|(bug, ..)| Reverse((bug.status.rank(), bug.games, bug.functions)));
    for (id, (bug, reproducer, keys)) in (1..).map(BugId).zip(bugs) {
        findings.blames.extend(keys.into_iter().map(|key| (key, id)));
        findings.bugs.push((Bug { id, ..bug }, reproducer));
    }
}

pub(super) fn signature(reproducer: &Reproducer) -> String {
    reproducer.outcome.failure.as_ref().map(|it| it.signature().to_owned()).unwrap_or_default()
}

fn describe(groups: &[Group], at: usize, experiments: &Experiments) -> Bug {
    let Group { reduced, failures, cause, .. } = &groups[at];
    let reproducer = &reduced.reproducer;
    // A function shows only its first failure, so the cause of any other bug may lie behind it.
    let causes = groups.iter().filter_map(|group| group.cause);
    let causes = Vec::from_iter(causes.filter(|cause| !reduced.traits.has_all(cause)));
    let alone = failures.iter().filter(|it| !causes.iter().any(|cause| it.traits.has_all(cause)));
    let functions = || failures.iter().flat_map(|failure| &failure.functions);
    Bug {
        id: BugId(0),
        title: title::of_skeleton(reduced, *cause, experiments),
        status: reproducer.outcome.status,
        signature: signature(reproducer),
        motifs: reduced.traits.motifs,
        functions: functions().count() as u32,
        games: BTreeSet::from_iter(functions().flat_map(|function| &function.games)).len() as u32,
        blocks: reproducer.blocks,
        would_pass: alone.map(|failure| failure.functions.len() as u32).sum(),
        confirmation: None,
    }
}
