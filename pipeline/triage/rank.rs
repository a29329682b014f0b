//! Describes each bug, and orders them by harm, then by games and functions.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::experiments::Experiments;
use super::group::Group;
use super::known::Known;
use super::reduce::Reduced;
use super::sort::Sorter;
use super::{Findings, Found, marks, phrase, title};
use crate::case::Scope;
use crate::store::{Bug, BugId, BugName, KnownBug, KnownState, Novelty};
use crate::subject::Error;

/// `known` are the known bugs, with the states of their reproducers.
pub(super) fn rank(
    sorter: Sorter,
    known: Option<(&[Known], Vec<KnownState>)>,
) -> Result<Findings, Error> {
    let Sorter { mut groups, mut experiments, unexplained, has_whole_bug, .. } = sorter;
    groups.retain(|group| !group.failures.is_empty());
    let mut findings = Findings { unexplained, has_whole_bug, ..Findings::default() };
    let mut bugs = Vec::new();
    for group in &groups {
        let mut found = describe(group, &groups, &mut experiments)?;
        if let Some((known, _)) = &known {
            let own = group.known.as_ref().map(|&(at, _)| &known[at]);
            let name = &mut found.bug.name;
            name.novelty = Some(own.map_or(Novelty::New, |it| Novelty::Known(it.name.clone())));
            name.title = own.and_then(|it| it.notes.title.clone()).unwrap_or(name.title.clone());
        }
        bugs.push((found, group));
    }
    bugs.sort_by_key(|(Found { bug, .. }, _)| {
        Reverse((bug.status.rank(), bug.games, bug.functions))
    });

    tell_apart(Vec::from_iter(bugs.iter_mut().map(|(found, _)| found)));
    for (id, (mut found, group)) in (1..).map(BugId).zip(bugs) {
        found.bug.name.id = id;
        let functions = group.failures.iter().flat_map(|failure| &failure.functions);
        findings.blames.extend(functions.map(|function| (function.key, id)));
        findings.bugs.push(found);
    }
    for (at, (bug, state)) in
        known.into_iter().flat_map(|(all, states)| all.iter().zip(states)).enumerate()
    {
        let is_met = groups.iter().any(|group| group.known.as_ref().is_some_and(|it| it.0 == at));
        findings.known.push(KnownBug {
            name: bug.name.clone(),
            state: if is_met { KnownState::Met } else { state },
            title: bug.notes.title.clone(),
            link: bug.notes.link.clone(),
        });
    }
    Ok(findings)
}

/// Gives each bug a title of its own.
fn tell_apart(mut bugs: Vec<&mut Found>) {
    bugs.sort_by(|one, other| one.bug.name.title.cmp(&other.bug.name.title));
    let alike = bugs.chunk_by_mut(|one, other| one.bug.name.title == other.bug.name.title);
    for alike in alike.filter(|alike| alike.len() > 1) {
        let particulars =
            Vec::from_iter(alike.iter().map(|it| title::particulars(&it.reproducer.outcome)));
        let are_distinct = BTreeSet::from_iter(&particulars).len() == alike.len();
        for (at, (found, own)) in alike.iter_mut().zip(particulars).enumerate() {
            let own = if are_distinct { own } else { format!("form {}", at + 1) };
            found.bug.name.title += &format!(", {own}");
        }
    }
}

fn describe(group: &Group, all: &[Group], experiments: &mut Experiments) -> Result<Found, Error> {
    let intricacy = |form: &&Reduced| {
        let alike = group.failures.iter().filter(|failure| failure.symptom == form.symptom).count();
        let lacks_cause = !group.diagnosis.cause.holds_in(&form.traits);
        (
            !form.passes_in_base,
            lacks_cause,
            form.traits.motifs().len(),
            Reverse(alike),
            form.reproducer.instructions(),
        )
    };
    let plainest = group.forms.iter().min_by_key(intricacy).expect("a failure came by a reduction");
    let reproducer = experiments.shorten(plainest, &group.diagnosis.cause)?;
    let in_base = match experiments.base.map(|base| base.judge(&[&reproducer.case])) {
        None | Some(Err(Error::Interrupted)) => None,
        Some(outcomes) => outcomes?.pop(),
    };

    // A function shows only its first failure, so the cause of any other bug may lie behind it.
    let predictive = all.iter().filter(|it| it.diagnosis.fit.independent.is_likely());
    let others = Vec::from_iter(
        predictive.filter_map(Group::likely_cause).filter(|it| !it.holds_in(&plainest.traits)),
    );
    let alone =
        group.failures.iter().filter(|it| !others.iter().any(|other| other.holds_in(&it.traits)));
    let functions = || group.failures.iter().flat_map(|failure| &failure.functions);
    let is_synthetic = reproducer.case.scope() == Scope::Skeleton
        && functions().all(|function| function.skeleton == Some(function.key.module));
    let (cause, outcome) = (phrase::of_cause(&group.diagnosis.cause), &reproducer.outcome);
    let bug = Bug {
        name: BugName { id: BugId(0), title: title::of(cause.as_deref(), outcome), novelty: None },
        status: outcome.status,
        signature: outcome.failure.as_ref().map(|it| it.signature().to_owned()).unwrap_or_default(),
        motifs: plainest.traits.motifs(),
        functions: functions().count() as u32,
        games: BTreeSet::from_iter(functions().flat_map(|function| &function.games)).len() as u32,
        blocks: reproducer.blocks(),
        would_pass: alone.map(|failure| failure.functions.len() as u32).sum(),
        confirmation: None,
        filed: None,
    };
    let marks = marks::of(&reproducer.case, &group.diagnosis.cause);
    let modules = BTreeSet::from_iter(functions().map(|function| function.key.module)).len();
    Ok(Found { bug, reproducer, cause, marks, in_base, modules, is_synthetic })
}
