//! Names a bug in plain words: its cause, and then its symptom.

use strum::VariantArray;

use super::Reproducer;
use super::experiments::Experiments;
use super::features::Features;
use super::reduce::Reduced;
use super::traits::{Measure, Traits};
use crate::outcome::{Category, Outcome, Status};
use crate::plural::counted;
use crate::signature::one_line;
use crate::skeleton::{Motif, Motifs};

const MAX_PHRASES: usize = 3;
const MAX_SYMPTOM_CHARS: usize = 60;

pub(super) fn of_skeleton(
    Reduced { reproducer, traits, .. }: &Reduced,
    cause: Option<Traits>,
    experiments: &Experiments,
) -> String {
    let (phrases, size) = match cause {
        Some(cause) => (essentials(cause, experiments), String::new()),
        None => {
            let phrases = telling(traits.motifs).into_iter().map(Motif::phrase);
            (phrases.collect(), format!(", in {}", counted(reproducer.blocks.into(), "block")))
        }
    };
    let cause = listed(&phrases).unwrap_or_else(|| "straight-line code".to_owned());
    format!("{cause}{size}: {}", symptom(&reproducer.outcome))
}

pub(super) fn of_module(reproducer: &Reproducer, features: &Features) -> String {
    let (symptom, size) =
        (symptom(&reproducer.outcome), counted(reproducer.instructions(), "instruction"));
    match listed(&Vec::from_iter(features.iter().map(|it| one_line(it.name())))) {
        Some(cause) => format!("{cause}, in {size}: {symptom}"),
        None => format!("{symptom}, in {size}"),
    }
}

/// The last few, which are the most telling.
fn listed(phrases: &[String]) -> Option<String> {
    match &phrases[phrases.len().saturating_sub(MAX_PHRASES)..] {
        [] => None,
        [only] => Some(only.clone()),
        [others @ .., last] => Some(format!("{} and {last}", others.join(", "))),
    }
}

/// Leaves out, the most general first, what the rest of the cause tells without it.
fn essentials(mut cause: Traits, experiments: &Experiments) -> Vec<String> {
    let mut counts = Vec::new();
    for &measure in Measure::VARIANTS {
        let (count, rest) = (cause.count(measure), cause.with(measure, 0));
        if count <= measure.trivial() || !experiments.refutes(&rest) {
            cause = rest;
        } else {
            counts.push(measure.phrase(count));
        }
    }
    let mut motifs = telling(cause.motifs);
    for motif in motifs.clone() {
        let mut rest = cause;
        rest.motifs = motifs.iter().copied().filter(|&other| other != motif).collect();
        if motifs.len() + counts.len() > 1 && !experiments.refutes(&rest) {
            motifs.retain(|&other| other != motif);
        }
    }
    motifs.into_iter().map(Motif::phrase).chain(counts).collect()
}

/// Without the constructs that the rest speak of anyway.
fn telling(motifs: Motifs) -> Vec<Motif> {
    let is_implied = |motif: &Motif| {
        let &Motif::Has(construct) = motif else { return false };
        motifs.iter().any(|other| match other {
            Motif::Nested(inner, outer) => construct == inner || construct == outer,
            Motif::From(_, own) | Motif::MergePhi(own) => construct == own,
            _ => false,
        })
    };
    motifs.iter().filter(|motif| !is_implied(motif)).collect()
}

fn symptom(outcome: &Outcome) -> String {
    let Some(failure) = &outcome.failure else { return String::new() };
    let (category, signature) = (failure.category.as_str(), failure.signature());
    let words = match (outcome.status, signature.split_once(" < ")) {
        (Status::Crashed, Some((frame, _))) => {
            format!("crash in {}", frame.rsplit("::").next().unwrap_or(frame))
        }
        // The place in the tool's source would leave no room for the message.
        (Status::Crashed, None) => match signature.split_once(": ") {
            Some((place, message)) if !place.contains(' ') => format!("crash ({message})"),
            _ => format!("crash ({signature})"),
        },
        (Status::Timeout, _) => "hang".to_owned(),
        _ if failure.category == Category::WrongBehaviour => "wrong result".to_owned(),
        _ if failure.category == Category::InvalidOutput => match signature.split_once(": ") {
            Some((rule, _)) => format!("invalid output ({})", rule.replace('-', " ")),
            None => "invalid output".to_owned(),
        },
        _ if category == "write-back-refused" => "output that does not compile".to_owned(),
        _ => category.replace('-', " "),
    };
    match words.char_indices().nth(MAX_SYMPTOM_CHARS) {
        Some((end, _)) => {
            format!("{}…", words[..end].rsplit_once(' ').map_or(&words[..end], |it| it.0))
        }
        None => words,
    }
}
