//! Properties of the whole pipeline, on generated functions.
//!
//! Each function is made from its seed alone. `SPVSWEEP_SEEDS=FIRST..END` replaces the quick range
//! of every test, to run long or to look at one failure.

mod corruption;
mod graph;
mod mutants;
mod program;
mod round_trip;
mod structured;
mod validator;

use std::ops::Range;

use fastrand::Rng;
use rayon::prelude::*;

use crate::spirv::{Module, asm, text};

fn seeds(quick: u64) -> Range<u64> {
    let Ok(range) = std::env::var("SPVSWEEP_SEEDS") else { return 0..quick };
    let (first, end) = range.split_once("..").expect("SPVSWEEP_SEEDS is FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}

/// Checks each seed, and returns how many times the check said that it had something to bite on.
fn for_seeds(
    quick: u64,
    check: impl Fn(&mut Rng) -> Result<bool, String> + Sync,
) -> (usize, usize) {
    let run = |seed| check(&mut Rng::with_seed(seed)).map_err(|why| format!("seed {seed}: {why}"));
    let results: Vec<_> = seeds(quick).into_par_iter().map(run).collect();
    let failures = results.iter().filter_map(|result| result.as_ref().err());
    if let Some(shortest) = failures.clone().min_by_key(|failure| failure.len()) {
        panic!("{} of {} seeds fail. The smallest is\n{shortest}", failures.count(), results.len());
    }
    (results.iter().filter(|result| **result == Ok(true)).count(), results.len())
}

fn structured_module(random: &mut Rng) -> Vec<u32> {
    let graph = structured::generate(random.u32(1..12), random);
    assemble(&program::write(&graph, program::Style::Shader, random))
}

fn arbitrary_module(random: &mut Rng) -> Vec<u32> {
    let graph = graph::Graph::arbitrary(random);
    assemble(&program::write(&graph, program::Style::Kernel, random))
}

fn assemble(text: &str) -> Vec<u32> {
    asm::assemble(text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn listing(words: &[u32]) -> String {
    text::module(&Module::parse(words).unwrap())
}
