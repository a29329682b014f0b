//! Names a bug in plain words: its cause, and then its symptom.

use super::Reproducer;
use crate::outcome::{Category, Outcome, Status};
use crate::skeleton::{Motif, Motifs};

const MAX_MOTIFS: usize = 3;
const MAX_SYMPTOM_CHARS: usize = 60;

/// `passing` is given if the reproducer's motifs are the cause.
pub(super) fn of(reproducer: &Reproducer, passing: Option<&[Motifs]>) -> String {
    let mut motifs = telling(reproducer.motifs);
    // Leave out, the most general first, what the others tell without it.
    for motif in motifs.clone() {
        let rest: Motifs = motifs.iter().copied().filter(|&other| other != motif).collect();
        if motifs.len() > 1 && passing.is_some_and(|all| all.iter().all(|own| !own.has_all(rest))) {
            motifs.retain(|&other| other != motif);
        }
    }
    let phrases =
        Vec::from_iter(motifs.iter().rev().take(MAX_MOTIFS).rev().map(|motif| motif.phrase()));
    let cause = match phrases.split_last() {
        None => "straight-line code".to_owned(),
        Some((only, [])) => only.clone(),
        Some((last, others)) => format!("{} and {last}", others.join(", ")),
    };
    let size = if passing.is_some() {
        String::new()
    } else {
        format!(", in {} blocks", reproducer.blocks)
    };
    format!("{cause}{size}: {}", symptom(&reproducer.outcome))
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
        (Status::Crashed, None) => format!("crash ({signature})"),
        (Status::Timeout, _) => "hang".to_owned(),
        _ if failure.category == Category::WrongBehaviour => "wrong result".to_owned(),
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
