//! Every version gives a verdict on every function, and what is written back behaves the same.

use fastrand::Rng;

use super::{arbitrary_module, for_seeds, listing, structured_module};
use crate::check::{self, Behaviour};
use crate::emit::{self, Options};
use crate::flow::Function;
use crate::outcome::{Category, Status};
use crate::spirv::Module;
use crate::structurize::{Version, judge};

fn trip(words: &[u32], version: Version, collapse: bool) -> Result<Vec<u32>, String> {
    let module = Module::parse(words).unwrap();
    emit::module(&module, version, Options { collapse })
        .map_err(|error| format!("{version}: {error}"))
}

/// Returns whether the interpreter could tell: a function may end on no input.
fn behaves_alike(original: &[u32], rebuilt: &[u32]) -> Result<bool, String> {
    match check::compare(original, rebuilt) {
        Behaviour::Same => Ok(true),
        Behaviour::Unchecked(reason) if reason.contains("does not end on any input") => Ok(false),
        other => Err(format!("{other:?}\n{}", listing(rebuilt))),
    }
}

fn check(words: &[u32], random: &mut Rng) -> Result<bool, String> {
    let module = Module::parse(words).map_err(|error| error.to_string())?;
    let function =
        Function::analyse(&module, &module.bodies()[0]).map_err(|error| error.to_string())?;
    let mut sound = Vec::new();
    for &version in Version::ALL {
        let outcome = judge(&version, &function);
        let category = outcome.failure.as_ref().map(|failure| &failure.category);
        match (outcome.status, category) {
            (Status::Ok, _) => sound.push(version),
            _ if version == Version::Scoped => return Err(format!("{outcome:?}")),
            (Status::Unsupported, _) if !function.is_structured() => {}
            (Status::Failed, Some(Category::MalformedNesting | Category::DeadContinueUse)) => {}
            // From `yield` on, no value or phi is ever left behind.
            (Status::Failed, _) if Version::ALL[..4].contains(&version) => {}
            _ => return Err(format!("{version}: {outcome:?}")),
        }
    }

    let once = trip(words, Version::Scoped, false)?;
    let rebuilt = Module::parse(&once).unwrap();
    if !Function::analyse(&rebuilt, &rebuilt.bodies()[0]).unwrap().is_structured() {
        return Err(format!("the output is not structured\n{}", listing(&once)));
    }
    let twice = trip(&once, Version::Scoped, false)?;
    let blocks = |words: &[u32]| Module::parse(words).unwrap().bodies()[0].block_count();
    if blocks(&twice) > blocks(&once) || function.is_structured() && twice.len() != once.len() {
        return Err(format!("a second trip changes it\n{}\n{}", listing(&once), listing(&twice)));
    }
    if function.is_structured() {
        let other = trip(words, random.choice(sound).unwrap(), random.bool())?;
        if other != once {
            behaves_alike(words, &other)?;
        }
    }
    behaves_alike(words, &once)
}

fn check_generated(generate: fn(&mut Rng) -> Vec<u32>) {
    let (ran, all) = for_seeds(60, |random| {
        let words = generate(random);
        check(&words, random).map_err(|why| format!("{why}\n{}", listing(&words)))
    });
    println!("{all} functions, of which {ran} end on some input");
    assert!(ran * 2 >= all, "only {ran} of {all} functions end on some input");
}

#[test]
fn structured_functions_verify_and_behave_the_same() {
    check_generated(structured_module);
}

#[test]
fn arbitrary_graphs_verify_and_behave_the_same() {
    check_generated(arbitrary_module);
}
