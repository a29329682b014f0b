//! Our rules and our output, held against `spirv-val`.

use fastrand::Rng;
use rspirv::spirv::Capability;

use super::{arbitrary_module, for_seeds, listing, piped, structured_module, with_capability};
use crate::emit::{self, Options};
use crate::flow::Function;
use crate::generate::{self, Profile};
use crate::skeleton::{Skeleton, ValueType};
use crate::spirv::{Block, Module};
use crate::structurize::{Version, judge};

fn spirv_val(words: &[u32]) -> Result<(), String> {
    piped(&["spirv-val", "--target-env", "vulkan1.2", "-"], bytemuck::cast_slice(words)).map(drop)
}

/// Now and then, puts a use or a phi's input out of place.
fn slip(skeleton: &mut Skeleton, random: &mut Rng) {
    let integers =
        skeleton.types.keys().filter(|&value| skeleton.types[value] == ValueType::Integer);
    let value = random.choice(Vec::from_iter(integers));
    let [block, other] =
        [(); 2].map(|()| random.choice(Vec::from_iter(skeleton.nodes.keys())).unwrap());
    let node = &mut skeleton.nodes[block];
    match (random.u8(..12), node.phis.first_mut().and_then(|phi| phi.inputs.first_mut())) {
        (0, _) => node.reads.extend(value),
        (1, Some((_, from))) => *from = other,
        _ => {}
    }
}

#[test]
#[ignore = "needs spirv-val"]
fn the_rules_agree_with_spirv_val_on_mutated_graphs() {
    let (valid, all) = for_seeds(2000, |random| {
        // In a small graph a change is likelier to land just beside a rule.
        let profile = Profile::random(random);
        let mut graph = generate::nest(random.u32(1..6), &profile, random);
        (0..random.u8(1..3)).for_each(|_| generate::rewire(&mut graph, random));
        // `spirv-val` can take a forward edge for the back edge of a loop that continues at the entry.
        let targets = graph.values().filter_map(|node| node.header?.continue_target);
        if targets.min() == Some(Block::ENTRY) {
            return Ok(false);
        }
        let graph = if random.u8(..12) == 0 { graph } else { generate::shuffled(graph, random) };
        let mut skeleton = generate::furnish(graph, &profile, random);
        slip(&mut skeleton, random);
        let words = skeleton.encode();
        let module = Module::parse(&words).unwrap();
        let ours =
            Function::analyse(&module, &module.bodies()[0]).map(|it| judge(&Version::Scoped, &it));
        match (ours, spirv_val(&words)) {
            (Err(_), Err(_)) => Ok(false),
            (Ok(outcome), Ok(())) if outcome.status.passes() => {
                let rebuilt = emit::module(&module, Version::Scoped, Options::default());
                rebuilt
                    .map_err(|error| error.to_string())
                    .and_then(|it| spirv_val(&it))
                    .map(|()| true)
            }
            (ours, theirs) => Err(format!("we say {ours:?}\nspirv-val says {theirs:?}")),
        }
        .map_err(|why| format!("{why}\n{}", listing(&words)))
    });
    println!("{all} mutants, of which {valid} are valid");
    assert!(all < 100 || (all / 10..all * 9 / 10).contains(&valid), "{valid} of {all} are valid");
}

#[test]
#[ignore = "needs spirv-val"]
fn what_is_written_is_a_valid_shader() {
    for_seeds(600, |random| {
        let is_shader = random.bool();
        let words = if is_shader { structured_module(random) } else { arbitrary_module(random) };
        let module = Module::parse(&words).unwrap();
        let (version, options) =
            (*random.choice(Version::ALL).unwrap(), Options { collapse: random.bool() });
        let rebuilt = match emit::module(&module, version, options) {
            Err(emit::Error::Unsound { .. }) => emit::module(&module, Version::Scoped, options),
            other => other,
        }
        .map_err(|error| error.to_string())?;
        let rebuilt = with_capability(rebuilt, Capability::Shader);
        spirv_val(&rebuilt)
            .map(|()| true)
            .map_err(|why| format!("{why}\n{}\n{}", listing(&words), listing(&rebuilt)))
    });
}
