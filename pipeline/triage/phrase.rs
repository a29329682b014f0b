//! A cause in plain words.

use super::cause::{Cause, Condition};
use super::detail::{Detail, Measure};
use super::traits::{Properties, Property};
use crate::signature::one_line;
use crate::skeleton::{Construct, Crossing, Kind, Motif, Trait, Unstructured};

/// Between two conditions.
pub(super) const AND: &str = ", and ";
const CONTINUE_BLOCK: &str = "a continue block";
const IN_CONTINUING: &str = "lies in a loop's continuing part";

/// `None` if it asks for nothing.
pub(super) fn of_cause(cause: &Cause) -> Option<String> {
    let phrases = cause.0.iter().map(|condition| match condition {
        Condition::Blocks(pattern, least) => of_blocks(*pattern, *least),
        Condition::Feature(feature) => one_line(feature.name()),
    });
    phrases.reduce(|all, next| format!("{all}{AND}{next}"))
}

fn of_blocks(pattern: Properties, least: u32) -> String {
    let phrase = match Vec::from_iter(pattern.iter())[..] {
        [] => return crate::plural::counted(least.into(), "block"),
        [Property::Motif(Motif::Has(Construct::Switch))] if least > 1 => {
            return format!("{least} switches");
        }
        [Property::Motif(Motif::Has(construct))] if least > 1 => {
            return format!("{least} {construct}s");
        }
        [Property::Motif(motif)] => motif.phrase(),
        [one, other]
            if let Some(phrase) = of_value(one, other).or_else(|| of_value(other, one)) =>
        {
            phrase
        }
        ref properties => sentence(properties),
    };
    if least > 1 { format!("{phrase}, {least} times") } else { phrase }
}

/// A kind of value, and where that is used: `an image that leaves a loop`.
fn of_value(kind: Property, place: Property) -> Option<String> {
    let value = match kind {
        Property::Motif(Motif::Kind(kind)) if kind <= Kind::KeptLoad => Motif::Kind(kind).phrase(),
        Property::Detail(detail) => kind_of_value(detail)?.to_owned(),
        _ => return None,
    };
    Some(match place {
        Property::Motif(Motif::From(Crossing::Value, construct)) => {
            format!("{value} that leaves {}", Motif::Has(construct).phrase())
        }
        Property::Detail(Detail::UsesEscaped) => format!("{value} that leaves its construct"),
        Property::Detail(Detail::UsesBodyValue) => {
            format!("{value} that a continue block takes from its loop's body")
        }
        _ => return None,
    })
}

fn kind_of_value(detail: Detail) -> Option<&'static str> {
    match detail {
        Detail::IndexedResource => Some("an indexed image or sampler"),
        Detail::Resource => Some("an image or a sampler"),
        Detail::Composite => Some("a composite"),
        Detail::Pointer => Some("a pointer"),
        _ => None,
    }
}

/// What the block is, and then what it does: `a default that falls through`.
fn sentence(properties: &[Property]) -> String {
    let (mut nouns, mut clauses) = (Vec::new(), Vec::new());
    for words in properties.iter().map(|&property| words(property)) {
        nouns.extend(words.noun.clone());
        clauses.extend(words.clause);
    }
    // The longest says most, as `an unreachable merge block` does beside `a merge block`.
    nouns.sort_by_key(|noun| std::cmp::Reverse(noun.len()));
    let subject = nouns.first().map_or("a block", String::as_str);
    let is_said = |noun: &String| noun.split(' ').skip(1).all(|word| subject.contains(word));
    clauses.extend(nouns.iter().filter(|noun| !is_said(noun)).map(|noun| format!("is {noun}")));
    let is_implied = |clause: &str| match clause {
        IN_CONTINUING => subject == CONTINUE_BLOCK,
        "has a phi" if clauses.iter().any(|it| it.ends_with(" phis")) => true,
        _ => clauses.iter().any(|it| it != clause && it.starts_with(clause)),
    };
    let mut said = Vec::from_iter(clauses.iter().filter(|clause| !is_implied(clause)));
    said.dedup();
    let mut sentence = subject.to_owned();
    for (at, clause) in said.iter().enumerate() {
        sentence += &match clause.strip_prefix("has ") {
            _ if at == 0 => format!(" that {clause}"),
            Some(object) if said[at - 1].starts_with("has ") => format!(" and {object}"),
            _ => format!(" and {clause}"),
        };
    }
    sentence
}

/// What a property says that a block is, and what it does.
struct Words {
    noun: Option<String>,
    clause: Option<String>,
}

/// An empty text says nothing.
fn both(noun: impl Into<String>, clause: impl Into<String>) -> Words {
    let [noun, clause] =
        [noun.into(), clause.into()].map(|it| Some(it).filter(|it| !it.is_empty()));
    Words { noun, clause }
}

fn is(noun: impl Into<String>) -> Words {
    both(noun, "")
}

fn does(clause: impl Into<String>) -> Words {
    both("", clause)
}

fn words(property: Property) -> Words {
    match property {
        Property::Motif(motif) => of_motif(motif),
        Property::Detail(detail) => of_detail(detail),
        Property::AtLeast(measure, count) => of_measure(measure, count),
    }
}

fn of_motif(motif: Motif) -> Words {
    let one = |construct| Motif::Has(construct).phrase();
    match motif {
        Motif::Has(_) => is(motif.phrase()),
        Motif::Nested(inner, outer) => both(one(inner), format!("lies in {}", one(outer))),
        Motif::From(crossing, construct) => {
            let verb = match crossing {
                Crossing::LoopBreak => "leaves its loop",
                Crossing::SwitchBreak => "leaves its switch",
                Crossing::Continue => "continues",
                Crossing::Return => "returns",
                Crossing::Kill => "discards",
                Crossing::Value => "uses a value",
                Crossing::Variable => "uses a variable",
            };
            does(format!("{verb} from inside {}", one(construct)))
        }
        Motif::MergePhi(construct) => {
            both(format!("{}'s merge block", one(construct)), "has a phi")
        }
        Motif::Trait(own) => match own {
            Trait::DeadBlock | Trait::DeadMerge | Trait::DeadContinue => is(motif.phrase()),
            Trait::SingleBlockLoop => does("heads a loop of one block"),
            Trait::LoopHeaderPhi => both("a loop header", "has a phi"),
            Trait::MergeIsLoopHeader => both("a merge block", "heads a loop"),
            Trait::MergeIsSelectionHeader => both("a merge block", "heads a selection"),
            Trait::EmptyHeader => both("a selection", "has no code in its header"),
            Trait::PhiOnlyHeader => both("a selection", "has only phis in its header"),
            Trait::EqualTargets => does("has equal targets"),
            Trait::SharedCase => both("a switch", "has cases with one target"),
            Trait::Fallthrough => does("falls through"),
            Trait::EarlyJoin => does("is reached by several arms"),
            Trait::BreakFromLatch => does("tests its loop at the end"),
            Trait::ConstructInContinue => does("heads a construct in a loop's continuing part"),
            Trait::ConstantCondition | Trait::Unreachable => {
                does(format!("has {}", motif.phrase()))
            }
        },
        Motif::Kind(_) => does(format!("has {}", motif.phrase())),
        Motif::Unstructured(own) => match own {
            Unstructured::SharedTail => does("is a tail of only some paths"),
            Unstructured::ThreadedJump => does("has a jump threaded past its branch"),
            Unstructured::SeveralLoopExits => both("a loop", "has exits to several blocks"),
            Unstructured::ExitFromSeveralLoops => does("leaves several loops at once"),
            Unstructured::SeveralLatches => both("a loop", "has several back edges"),
            Unstructured::Irreducible => does("is one of several entries of a loop"),
        },
    }
}

fn of_detail(detail: Detail) -> Words {
    match detail {
        Detail::Dead => is("an unreachable block"),
        Detail::DeadValue => both("an unreachable block", "shares a value with another"),
        Detail::Default => is("a default"),
        Detail::SharedTarget => both("a case", "has several labels"),
        Detail::SharedDefault => both("a default", "shares its block with a case"),
        Detail::FallenInto => both("a case", "is fallen into"),
        Detail::Case => is("a case"),
        Detail::ContinueTarget => is(CONTINUE_BLOCK),
        Detail::Latch => does("branches back to its loop's header"),
        Detail::IfMerge => is("an if's merge block"),
        Detail::SwitchMerge => is("a switch's merge block"),
        Detail::LoopMerge => is("a loop's merge block"),
        Detail::Merge => is("a merge block"),
        Detail::Selection => is("a selection"),
        Detail::Continuing => does(IN_CONTINUING),
        Detail::AfterDead => does("is a target of unreachable code"),
        Detail::SkipsBody => does("branches to its own merge block"),
        Detail::GuardedExit => does("branches without a merge instruction"),
        Detail::OnParameter => does("branches on a parameter"),
        Detail::Discards => is("a discard"),
        Detail::Returns => does("ends the function"),
        Detail::IndexedResource | Detail::Resource | Detail::Composite | Detail::Pointer => {
            does(format!("has {}", kind_of_value(detail).unwrap_or_default()))
        }
        Detail::NarrowSelector => both("a switch", "has a narrow selector"),
        Detail::LoopControl => both("a loop", "has a loop control"),
        Detail::UsesEscaped => does("uses a value from inside a construct"),
        Detail::UsesBodyValue => both(CONTINUE_BLOCK, "uses a value of its loop's body"),
        Detail::BackEdgeValue => both("a back edge", "carries a value of its loop's body"),
        Detail::ContinuePhi => both(CONTINUE_BLOCK, "has a phi"),
        Detail::PhiOfPhi => does("has a phi of another phi"),
        Detail::PhiFromHeader => {
            both("a merge block", "has a phi with an input straight from its header")
        }
        Detail::PhiOfValue => does("has a phi of a computed value"),
        Detail::FeedsPhi => does("passes a value to a phi"),
        Detail::Defines => does("defines a value for another block"),
        Detail::Uses => does("uses a value"),
        Detail::Effect => does("stores"),
        Detail::NoCode => does("has no code"),
    }
}

fn of_measure(measure: Measure, count: u16) -> Words {
    match (measure, count) {
        (Measure::Cases, 1) => is("a switch"),
        (Measure::Cases, _) => is(format!("a switch of {count} cases")),
        (Measure::Phis | Measure::PhiInputs, 1) => does("has a phi"),
        (Measure::Phis, _) => does(format!("has {count} phis")),
        (Measure::PhiInputs, _) => does(format!("has a phi of {count} inputs")),
        (Measure::Variables, 1) => does("has a variable"),
        (Measure::Variables, _) => does(format!("has {count} variables")),
        // It only tells that the block is reachable.
        (Measure::WaysIn, 1) => does(""),
        (Measure::WaysIn, _) => does(format!("has {count} ways in")),
        (Measure::LoopDepth, 1) => does("lies in a loop"),
        (Measure::LoopDepth, _) => does(format!("lies {count} loops deep")),
        (Measure::Depth, 1) => does("lies in a construct"),
        (Measure::Depth, _) => does(format!("lies {count} constructs deep")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_is_said_twice() {
        let of = |own| Property::Motif(Motif::Trait(own));
        let nested = Property::Motif(Motif::Nested(Construct::Switch, Construct::Loop));
        let [continuing, phi, narrow] =
            [Detail::Continuing, Detail::ContinuePhi, Detail::NarrowSelector].map(Property::Detail);
        for (properties, phrase) in [
            (
                &[of(Trait::SingleBlockLoop), of(Trait::MergeIsLoopHeader)][..],
                "a merge block that heads a loop of one block",
            ),
            (
                &[continuing, phi, Property::AtLeast(Measure::Phis, 2)],
                "a continue block that has 2 phis",
            ),
            (
                &[Property::Motif(Motif::Kind(Kind::FarLiterals)), narrow],
                "a switch that has a negative or large case and a narrow selector",
            ),
            (
                &[nested, Property::AtLeast(Measure::Cases, 2)],
                "a switch of 2 cases that lies in a loop",
            ),
        ] {
            assert_eq!(sentence(properties), phrase);
        }
    }
}
