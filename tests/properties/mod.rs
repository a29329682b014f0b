//! Properties of the whole pipeline, on generated functions.
//!
//! Each function is made from its seed alone. `SPVSWEEP_SEEDS=FIRST..END` replaces the quick range
//! of every test, to run long or to look at one failure.

mod corruption;
mod drivers;
mod edits;
mod high_ids;
mod llvm_ir;
mod mutants;
mod real_mutants;
mod round_trip;
mod simplifications;
mod validator;

use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use fastrand::Rng;
use rayon::prelude::*;
use rspirv::spirv::Capability;

use crate::case::Case;
use crate::corpus;
use crate::generate::{self, Graph, Profile};
use crate::index::Key;
use crate::skeleton::{Exit, Header};
use crate::spirv::{Block, HEADER_WORDS, Module, text};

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

/// Those of the sample dump, or of the folder that `SPVSWEEP_MUTATE` names.
fn real_modules() -> Vec<Case> {
    modules_in(&std::env::var_os("SPVSWEEP_MUTATE").map_or_else(sample_dump, Into::into))
}

fn sample_dump() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("data")
}

fn modules_in(folder: &Path) -> Vec<Case> {
    let modules = corpus::pick(folder, "", usize::MAX).modules.into_values();
    modules.filter_map(|it| Case::of_module(&Module::parse(&it.words).ok()?).ok()).collect()
}

fn structured_module(random: &mut Rng) -> Vec<u32> {
    generate::one(random.u32(1..12), &Profile::random(random), random).encode()
}

/// Without the `Shader` capability, so that it need not be structured.
fn arbitrary_module(random: &mut Rng) -> Vec<u32> {
    loop {
        let profile = Profile::random(random);
        let mut graph = generate::unstructured_graph(random.u32(1..8), &profile, random);
        if random.u8(..8) == 0 {
            add_misfit(&mut graph, random);
        }
        let graph = generate::shuffled(graph, random);
        let words = generate::furnish(graph, &profile, random).encode();
        let words = with_capability(words, Capability::Kernel);
        // The capability of a kind may imply `Shader`.
        if !Module::parse(&words).unwrap().is_shader() {
            return words;
        }
    }
}

/// In place of the one that the first instruction declares.
fn with_capability(mut words: Vec<u32>, capability: Capability) -> Vec<u32> {
    words[HEADER_WORDS + 1] = capability as u32;
    words
}

/// A merge instruction that fits nothing, and a block that nothing reaches.
fn add_misfit(graph: &mut Graph, random: &mut Rng) {
    let target = Block::new(random.usize(1..=graph.len()));
    let merge = graph.push(Default::default());
    graph[merge].exit = Exit::Branch(target);
    let node = &mut graph[Block::new(random.usize(..merge.index()))];
    let continue_target = match node.exit {
        Exit::Branch(next) => Some(next),
        Exit::Conditional(..) | Exit::Switch(..) => None,
        _ => return,
    };
    node.header = Some(Header { merge, continue_target, control: 0 });
}

/// What the command prints for this input, or its complaint.
fn piped(command: &[&str], input: &[u8]) -> Result<String, String> {
    let mut child = Command::new(command[0])
        .args(&command[1..])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap_or_else(|error| panic!("cannot run {}: {error}", command[0]));
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}

fn listing(words: &[u32]) -> String {
    text::module(&Module::parse(words).unwrap())
}
