//! The bugs behind the failures of whole modules.
//!
//! The smallest failure is reduced first. Reductions with one symptom and the same features are one
//! bug. A bug then explains, without a reduction, each failure with its symptom and its features.

use std::collections::BTreeSet;

use super::features::{self, Features};
use super::reduce_module::reduce_module;
use super::reproducer::{Reproducer, Symptom};
use super::{Error, Findings, Progress, rank, title};
use crate::flow::Function;
use crate::interrupt;
use crate::outcome::Category;
use crate::replay::{self, StoredRun};
use crate::skeleton::{Kinds, Motifs};
use crate::store::{Bug, BugId, Failing};
use crate::subject::{self, Subject};

/// All wrong results have a few signatures between them, so such a bug explains no failure until so
/// many reductions have ended in it.
const REDUCTIONS_OF_A_WRONG_RESULT: usize = 3;

struct Group {
    symptom: Symptom,
    reproducer: Reproducer,
    features: Features,
    /// Each with the features of its module.
    members: Vec<(Failing, Features)>,
}

impl Group {
    fn explains(&self, symptom: &Symptom, features: &Features) -> bool {
        let is_known = self.reproducer.outcome.category() != Some(&Category::WrongBehaviour)
            || self.members.len() >= REDUCTIONS_OF_A_WRONG_RESULT;
        is_known && self.symptom == *symptom && self.features.is_subset(features)
    }
}

pub(super) fn triage(
    StoredRun { store, run }: &StoredRun,
    subject: &dyn Subject,
    mut failing: Vec<Failing>,
    progress: &dyn Fn(Progress),
) -> Result<Findings, Error> {
    let (mut groups, mut findings) = (Vec::<Group>::new(), Findings::default());
    failing.sort_by_key(|failure| (failure.blocks, failure.key));
    for (settled, failure) in failing.into_iter().enumerate() {
        if interrupt::requested() {
            findings.not_reached += 1;
            continue;
        }
        let case = replay::reread_case(store, failure.key.module, Some(run.id)).ok();
        let Some((case, symptom)) = case.zip(Symptom::of(&failure.outcome)) else {
            findings.without_case += 1;
            continue;
        };
        let own = features::of(&case);
        if let Some(group) = groups.iter_mut().find(|group| group.explains(&symptom, &own)) {
            group.members.push((failure, own));
            continue;
        }
        let report = |size| progress(Progress { settled, bugs: groups.len(), size });
        match reduce_module(subject, case, &failure.outcome, &report) {
            Ok(Some(reproducer)) => {
                findings.has_whole_bug |= !interrupt::requested();
                let features = features::of_reproducer(&reproducer);
                file(
                    &mut groups,
                    Group { symptom, reproducer, features, members: vec![(failure, own)] },
                );
            }
            Ok(None) => findings.not_reproduced += 1,
            Err(subject::Error::Interrupted) => findings.not_reached += 1,
            Err(error) => return Err(error.into()),
        }
    }
    let bugs = Vec::from_iter(groups.iter().map(|group| describe(group, &groups)));
    let blamed = bugs.into_iter().zip(groups).map(|(bug, group)| {
        (bug, group.reproducer, group.members.iter().map(|(failure, _)| failure.key).collect())
    });
    rank::number(blamed.collect(), &mut findings);
    Ok(findings)
}

fn file(groups: &mut Vec<Group>, new: Group) {
    let Some(group) =
        groups.iter_mut().find(|it| it.symptom == new.symptom && it.features == new.features)
    else {
        return groups.push(new);
    };
    group.members.extend(new.members);
    if new.reproducer.instructions() < group.reproducer.instructions() {
        group.reproducer = new.reproducer;
    }
}

fn describe(group: &Group, all: &[Group]) -> Bug {
    let Group { reproducer, features, members, .. } = group;
    // A module shows only its first failure, so any other bug whose features it has may lie behind it.
    let others =
        Vec::from_iter(all.iter().map(|it| &it.features).filter(|it| !it.is_subset(features)));
    let alone = members.iter().filter(|(_, own)| !others.iter().any(|other| other.is_subset(own)));
    Bug {
        id: BugId(0),
        title: title::of_module(reproducer, features),
        status: reproducer.outcome.status,
        signature: rank::signature(reproducer),
        motifs: motifs(reproducer),
        functions: members.len() as u32,
        games: BTreeSet::from_iter(members.iter().flat_map(|(failure, _)| &failure.games)).len()
            as u32,
        blocks: reproducer.blocks,
        would_pass: alone.count() as u32,
        confirmation: None,
    }
}

fn motifs(reproducer: &Reproducer) -> Motifs {
    let (module, mut motifs) = (reproducer.case.module(), Motifs::default());
    for function in module.bodies().iter().flat_map(|body| Function::analyse(&module, body)) {
        let order = subject::Order::new(&function, &Kinds::new());
        if let Some((case, order)) = order.and_then(|order| Some((order.case().ok()?, order))) {
            motifs = motifs.union(order.motifs(&case));
        }
    }
    motifs
}
