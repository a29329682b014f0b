//! Names a bug in plain words: its cause, and then its symptom.

use super::phrase::AND;
use super::reproducer::{Symptom, longest_clause};
use crate::check::OTHER_BEHAVIOUR;
use crate::outcome::{Category, Outcome, Status};

const MAX_CAUSE_CHARS: usize = 80;
const MAX_MESSAGE_CHARS: usize = 90;
const MAX_RULE_WORDS: usize = 5;

pub(super) fn of(cause: Option<&str>, outcome: &Outcome) -> String {
    let symptom = symptom(outcome);
    cause.map_or(symptom.clone(), |cause| format!("{}: {symptom}", rarest(cause)))
}

/// The first conditions, which say most. The issue has them all.
fn rarest(mut cause: &str) -> &str {
    while cause.len() > MAX_CAUSE_CHARS
        && let Some((first, _)) = cause.rsplit_once(AND)
    {
        cause = first;
    }
    cause
}

/// What may tell two bugs with one title apart.
pub(super) fn particulars(outcome: &Outcome) -> String {
    let signature = outcome.failure.as_ref().map_or("", |failure| failure.signature());
    match Symptom::of(outcome).as_ref().and_then(Symptom::place) {
        Some(place) => format!("at {place}"),
        None => cut(signature.split_once(": ").map_or(signature, |(_, message)| message)),
    }
}

fn symptom(outcome: &Outcome) -> String {
    let Some(failure) = &outcome.failure else { return String::new() };
    let (category, signature) = (failure.category.as_str(), failure.signature());
    match (outcome.status, signature.split_once(" < ")) {
        (Status::Crashed, Some((frame, _))) => {
            format!("crash in {}", frame.rsplit("::").next().unwrap_or(frame))
        }
        (Status::Crashed, None) => format!("crash ({})", gist(signature)),
        (Status::Timeout, _) => "hang".to_owned(),
        _ if failure.category == Category::WrongBehaviour => match signature {
            OTHER_BEHAVIOUR | "wrong-behaviour" => "wrong result".to_owned(),
            _ => format!("wrong result ({signature})"),
        },
        _ if failure.category == Category::InvalidOutput => match signature.split_once(": ") {
            Some((rule, _)) => format!("invalid output ({})", rule.replace('-', " ")),
            None => "invalid output".to_owned(),
        },
        _ if category == "write-back-refused" => {
            let message = longest_clause(signature);
            format!("output that does not compile ({})", cut(message))
        }
        // A category that no rule gave is the start of the message, without its punctuation.
        _ if category.split('-').count() > MAX_RULE_WORDS => cut(signature),
        _ => category.replace('-', " "),
    }
}

/// A crash's message without its place in the tool's source, and without the words that any panic
/// or assertion starts with.
fn gist(signature: &str) -> String {
    const OPENINGS: [&str; 5] = [
        "internal error: ",
        "entered unreachable code: ",
        "not implemented: ",
        "assertion failed: ",
        "called ",
    ];
    let mut message = signature.strip_prefix("write_back: ").unwrap_or(signature);
    if let Some((_, rest)) = message.split_once(": ").filter(|(place, _)| !place.contains(' ')) {
        message = rest;
    }
    for opening in OPENINGS {
        message = message.strip_prefix(opening).unwrap_or(message);
    }
    cut(message)
}

/// At the end of a word.
fn cut(words: &str) -> String {
    match words.char_indices().nth(MAX_MESSAGE_CHARS) {
        Some((end, _)) => {
            format!("{}…", words[..end].rsplit_once(' ').map_or(&words[..end], |it| it.0))
        }
        None => words.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_long_cause_loses_whole_conditions_from_its_end() {
        let [short, long] = [20, 90].map(|length| "x".repeat(length));
        let two = format!("{short}, and {short}");
        assert_eq!(super::rarest(&format!("{two}, and {long}")), two);
        assert_eq!(super::rarest(&format!("{long}, and {short}")), long);
    }
}
