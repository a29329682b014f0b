//! SplitMix64. Stored details name inputs, so no library's update may alter them.

use crate::skeleton::FIRST_THRESHOLD;

#[derive(Default)]
pub(super) struct Random(u64);

impl Random {
    fn word(&mut self) -> u32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((z ^ (z >> 31)) >> 32) as u32
    }

    pub(super) fn below(&mut self, bound: usize) -> usize {
        ((u64::from(self.word()) * bound as u64) >> 32) as usize
    }

    pub(super) fn pick<T: Copy>(&mut self, items: &[T]) -> Option<T> {
        items.get(self.below(items.len())).copied()
    }

    /// Any state, and thresholds that make each decision go either way at least an eighth of the time.
    pub(super) fn initial_word(&mut self, index: u32) -> u32 {
        const EIGHTH: u32 = 1 << 13;
        if index < FIRST_THRESHOLD { self.word() } else { EIGHTH + self.word() % (6 * EIGHTH) }
    }
}
