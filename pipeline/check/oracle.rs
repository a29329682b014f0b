//! A second opinion for the check's own test: brute force, which shares nothing with the search.

use crate::interpret::{BufferMachine, JUNK, compile_for_buffer};
use crate::skeleton::FIRST_THRESHOLD;

const FUEL: u64 = 5000;

/// Whether any of `runs` random inputs tells the modules apart.
pub(crate) fn differ_at_random(original: &[u32], mutant: &[u32], runs: u64) -> bool {
    let [original, mutant] = [original, mutant].map(|words| compile_for_buffer(words).unwrap());
    let (mut expected, mut actual) = (BufferMachine::new(&original), BufferMachine::new(&mutant));
    (0..runs).any(|seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        // Some inputs lean one way throughout, and so get deep into nests.
        let (leaning, extreme) = (random.u32(..8), random.choice([64, 65_000]).unwrap());
        let word = |index| match index {
            ..FIRST_THRESHOLD => random.u32(..),
            _ if random.u32(..8) < leaning => extreme,
            _ => random.u32(..1 << 16),
        };
        let input = Vec::from_iter((0..original.buffer_words.max(FIRST_THRESHOLD)).map(word));
        let junk = JUNK[seed as usize % JUNK.len()];
        let ending = expected.run(&input, junk, FUEL, &mut ()).ending;
        ending.is_proper()
            && (actual.run(&input, junk, 10 * FUEL, &mut ()).ending != ending
                || !expected.buffer().eq(actual.buffer()))
    })
}
