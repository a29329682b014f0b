//! The reader's loops for plain instructions agree with the full reader. Ids too high for the
//! table of definitions keep those loops from defining anything, and so turn them off.

use fastrand::Rng;

use super::{arbitrary_module, for_seeds, listing, structured_module};
use crate::spirv::{BOUND_WORD, Meaning, Module};

const HIGH: u32 = 1 << 24;

/// The index of each word that holds an id.
fn id_words(words: &[u32]) -> Vec<usize> {
    let module = Module::parse(words).unwrap();
    let mut found = Vec::new();
    for instruction in module.instructions() {
        let start = instruction.offset().words();
        found.extend(start + 1..=start + module.result_word(instruction).unwrap_or(0));
        module.operands(instruction, |operand| {
            found.extend((operand.meaning == Meaning::Id).then_some(start + operand.word));
        });
    }
    found
}

/// What the reader finds, by offset and not by id, and whether it finds a fault.
fn reading(words: &[u32]) -> (Vec<String>, bool) {
    let module = match Module::parse(words) {
        Ok(module) => module,
        Err(invalid) => return (vec![invalid.category.to_string()], true),
    };
    let (mut lines, mut is_faulty) = (Vec::new(), false);
    for body in module.bodies() {
        let blocks = match &body.blocks {
            Ok(blocks) => blocks,
            Err(invalid) => {
                is_faulty = true;
                lines.push(invalid.category.to_string());
                continue;
            }
        };
        for (block, data) in blocks.data.keys().zip(blocks.data.values()) {
            let uses = blocks.uses[block].iter().map(|it| (it.defined_in, it.defined_at, it.at));
            let uses: Vec<_> = uses.collect();
            lines.push(format!("{:?}", (data.start, data.end, data.has_operations, uses)));
        }
    }
    (lines, is_faulty)
}

fn check(mut words: Vec<u32>, random: &mut Rng) -> Result<bool, String> {
    let (sound, ids) = (words.clone(), id_words(&words));
    // One wrong id makes a second definition, a use ahead of its definition, or nothing at all.
    let (at, wrong) = (*random.choice(&ids).unwrap(), random.u32(1..words[BOUND_WORD]));
    words[at] = wrong;
    let low = reading(&words);
    for &at in ids.iter().chain(&[BOUND_WORD]) {
        words[at] += HIGH;
    }
    let high = reading(&words);
    if low == high {
        return Ok(low.1);
    }
    Err(format!("{}\nwith %{wrong} at word {at} is\n{low:?}\nor\n{high:?}", listing(&sound)))
}

#[test]
fn a_module_reads_the_same_with_high_ids() {
    for generate in [structured_module, arbitrary_module] {
        let (faulty, all) = for_seeds(400, |random| check(generate(random), random));
        assert!(all < 100 || (all / 10..all * 9 / 10).contains(&faulty), "{faulty} of {all}");
    }
}
