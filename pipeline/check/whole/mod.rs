//! Holds what a real shader's output does against what the shader does, entry point by entry point.
//!
//! Only a certain difference is `wrong`. Whatever leaves room for doubt is `accepted`, with the reason.

mod effects;
mod explore;
mod pairing;
mod record;
mod replay;
mod search;
mod steering;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use self::pairing::Pairings;
use self::replay::{Agreement, Replay};
use super::difference::Difference;
use super::interface;
use super::judgement::Judgement;
use super::search::reachable_edges;
use crate::case::{Case, Explored};
use crate::interpret::{EntryPoint, Shader};
use crate::outcome::{Outcome, Status};

/// The steps of all the runs of one output.
const OUTPUT_BUDGET: u64 = 200_000_000;

/// How much of what a module leaves is defined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Definedness {
    /// It could not be run to an end, or leaves nothing that is defined.
    Unknown,
    Partial,
    /// On some input, all of it.
    Full,
}

/// That of its worst entry point.
pub(super) fn definedness(case: &Case) -> Definedness {
    let of_entry_point = |explored: &Result<Explored, String>| {
        let Ok(Explored { variants, shortfall: None, .. }) = explored else {
            return Definedness::Unknown;
        };
        let mut footprints =
            variants.iter().flat_map(|it| &it.scenarios).map(|it| &it.footprint.effects);
        let leaves_any = footprints.clone().any(|effects| !effects.is_empty());
        let is_full = footprints
            .any(|it| it.is_empty() != leaves_any && it.iter().all(|it| !it.value.is_unknown()));
        if is_full { Definedness::Full } else { Definedness::Partial }
    };
    explore::explored(case).iter().map(of_entry_point).min().unwrap_or(Definedness::Unknown)
}

/// What the entry points have shown so far.
#[derive(Default)]
struct Findings {
    /// Why the verdict is not `ok`.
    doubts: Vec<String>,
    notes: Vec<String>,
    edges: usize,
    edges_taken: usize,
}

pub(crate) fn compare(case: &Case, output: &[u32]) -> Judgement {
    let (original, output) = match (Shader::read(case.words()), Shader::read(output)) {
        (Ok(original), _) if original.entry_points().is_empty() => {
            return Outcome::accepted("the module has no entry point to run").into();
        }
        (Ok(original), Ok(output)) => (original, output),
        (Err(reason), _) => return Outcome::accepted(format!("the module {reason}")).into(),
        (_, Err(reason)) => return Outcome::accepted(format!("the output {reason}")).into(),
    };
    let (mut findings, mut budget) = (Findings::default(), OUTPUT_BUDGET);
    for (entry_point, explored) in original.entry_points().iter().zip(explore::explored(case)) {
        let Some(counterpart) = counterpart(entry_point, &original, &output) else {
            findings.doubts.push("the output lacks one of the entry points".to_owned());
            continue;
        };
        let explored = match explored {
            Ok(explored) => explored,
            Err(reason) => {
                findings.doubts.push(format!("the module {reason}"));
                continue;
            }
        };
        if let Some(outcome) =
            interface::change(explored.variants[0].program.launch, output.launch(counterpart))
        {
            return outcome.into();
        }
        if let Err(mut difference) =
            findings.add(explored, Replay::new(explored, &output, counterpart, &mut budget))
        {
            if original.entry_points().len() > 1 {
                difference.what =
                    format!("in entry point %{}, {}", entry_point.function, difference.what);
            }
            return difference.into();
        }
    }
    findings.outcome().into()
}

/// A tool may rename an entry point, and may keep only the first of several.
fn counterpart<'s, 'w>(
    wanted: &EntryPoint,
    original: &Shader,
    output: &'s Shader<'w>,
) -> Option<&'s EntryPoint<'w>> {
    let is_alike = |it: &&EntryPoint| it.stage == wanted.stage;
    let (olds, news) = (original.entry_points(), output.entry_points());
    match (olds.iter().filter(is_alike).count(), news.iter().filter(is_alike).count()) {
        _ if [olds.len(), news.len()] == [1; 2] => news.first(),
        (1, 1) => news.iter().find(is_alike),
        (old, new) if old == new => news.iter().filter(is_alike).find(|it| it.name == wanted.name),
        _ => None,
    }
}

impl Findings {
    fn add(&mut self, explored: &Explored, replay: Result<Replay, &str>) -> Result<(), Difference> {
        let original = &explored.variants[0].program;
        self.edges += reachable_edges(original).len();
        self.doubts.extend(explored.shortfall.iter().map(|reason| format!("the module {reason}")));
        let mut replay = match replay {
            Ok(replay) => replay,
            Err(reason) => {
                self.doubts.push(format!("the output {reason}"));
                return Ok(());
            }
        };
        let pairings = Pairings::new(&original.resources, replay.resources());
        let mut first = None;
        for (at, pairing) in pairings.all.iter().enumerate() {
            match replay.under(pairing) {
                // Bindings that were kept speak against another pairing, unless all shows it to fit.
                Ok(agreement) if pairings.keeps_bindings && at > 0 && !agreement.is_complete => {}
                Ok(agreement) => {
                    if pairings.keeps_bindings && at > 0 {
                        self.doubts.push(
                            "the output agrees only if its bindings are exchanged".to_owned(),
                        );
                    }
                    self.notes.extend(pairing.note());
                    self.agree(explored, agreement);
                    return Ok(());
                }
                Err(difference) => first = first.or(Some(difference)),
            }
        }
        match (first, pairings.doubt) {
            (Some(difference), None) => return Err(difference),
            (_, doubt) => {
                self.doubts.push(doubt.unwrap_or("no pairing of the bindings fits").to_owned())
            }
        }
        Ok(())
    }

    fn agree(&mut self, explored: &Explored, agreement: Agreement) {
        let Agreement { edges, checked, doubts, scenarios, partial, inconclusive, .. } = agreement;
        self.edges_taken += edges.len();
        let unchecked =
            Vec::from_iter(explored.written.difference(&checked).map(ToString::to_string));
        let has_result = scenarios > 0 && (unchecked.is_empty() || !checked.is_empty());
        if !has_result && doubts.is_empty() && explored.shortfall.is_none() {
            let reason = inconclusive.unwrap_or_else(|| "has no defined result".to_owned());
            self.doubts.push(format!("the output {reason} on each input"));
        } else if has_result && partial == scenarios {
            self.doubts.push("the output leaves an undefined or imprecise value where the original does not, on each input".to_owned());
        } else if has_result && !unchecked.is_empty() {
            self.notes.push(format!("no defined value to compare in {}", unchecked.join(" or ")));
        }
        self.doubts.extend(doubts);
    }

    fn outcome(self) -> Outcome {
        let mut outcome =
            if self.doubts.is_empty() { Outcome::ok() } else { Outcome::accepted("") };
        let mut seen = BTreeSet::new();
        let notes =
            self.doubts.into_iter().chain(self.notes).filter(|note| seen.insert(note.clone()));
        outcome.note = notes.reduce(|all, next| format!("{all}; {next}"));
        outcome.coverage = Some(match self.edges {
            0 if outcome.status == Status::Ok => 1.0,
            all => (self.edges_taken as f64 / all.max(1) as f64).min(1.0),
        });
        outcome
    }
}
