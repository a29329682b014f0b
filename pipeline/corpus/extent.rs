//! Where a module starts and ends among other bytes.
//!
//! A module has no length and no end marker, so its end is a guess: the last `OpFunctionEnd` before
//! something that cannot follow a function.

use memchr::memmem;
use rspirv::spirv::{MAGIC_NUMBER, Op};

use crate::spirv::HEADER_WORDS;

/// The bytes of a module's header and of its first `OpCapability`'s first word.
pub(super) const SIGNATURE: usize = 4 * (HEADER_WORDS + 1);

pub(super) fn has_header(bytes: &[u8]) -> bool {
    find_header(bytes).is_some()
}

/// The magic number alone is not enough: it also occurs in code that checks for it.
pub(super) fn find_header(bytes: &[u8]) -> Option<usize> {
    memmem::find_iter(bytes, &MAGIC_NUMBER.to_le_bytes()).find(|&start| {
        let word = |index: usize| word_at(bytes, start + 4 * index);
        word(5) == Some(2 << 16 | Op::Capability as u32)
            && word(1).is_some_and(|version| version & 0xffff_00ff == 0x1_0000)
            && word(3) != Some(0)
            && word(4) == Some(0)
    })
}

fn word_at(bytes: &[u8], offset: usize) -> Option<u32> {
    bytes.get(offset..)?.first_chunk().copied().map(u32::from_le_bytes)
}

pub(super) struct Extent {
    /// Bytes up to the end of the last whole function, or 0.
    pub(super) length: usize,
    /// Bytes up to the end of the last whole instruction.
    pub(super) walked: usize,
    pub(super) ending: Ending,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    Clean,
    InsideFunction,
    TooLarge,
}

/// The length of the module that the bytes start with, debug instructions after its last function
/// included. `None` if it breaks off, or if damage hides more functions.
pub(super) fn whole_length(bytes: &[u8]) -> Option<usize> {
    let Extent { length, walked, ending } = walk(bytes);
    let mut rest = bytes.get(walked..)?.as_chunks().0.iter().copied().map(u32::from_le_bytes);
    (ending == Ending::Clean && length > 0 && !rest.any(is_end)).then_some(walked)
}

fn is_end(word: u32) -> bool {
    [Op::FunctionEnd, Op::GraphEndARM].into_iter().any(|end| word == 1 << 16 | end as u32)
}

/// Measures the module that the bytes start with.
pub(super) fn walk(bytes: &[u8]) -> Extent {
    let mut extent = Extent { length: 0, walked: 4 * HEADER_WORDS, ending: Ending::Clean };
    while let Some(word) = word_at(bytes, extent.walked) {
        let (count, opcode) = (word as usize >> 16, Op::from_u32(word & 0xffff));
        let between_functions = extent.length > 0 && extent.ending == Ending::Clean;
        let may_follow_function = matches!(
            (opcode, count),
            (Some(Op::Function), 5)
                | (Some(Op::GraphEntryPointARM | Op::GraphARM), 3..)
                | (Some(Op::Line), 4)
                | (Some(Op::NoLine), 1)
                | (Some(Op::ExtInst | Op::ExtInstWithForwardRefsKHR), 5..)
        );
        if count == 0 || word == MAGIC_NUMBER || between_functions && !may_follow_function {
            break;
        }
        if matches!(opcode, Some(Op::Function | Op::GraphARM)) {
            extent.ending = Ending::InsideFunction;
        }
        if extent.walked + 4 * count > bytes.len() {
            break;
        }
        extent.walked += 4 * count;
        if is_end(word) {
            (extent.length, extent.ending) = (extent.walked, Ending::Clean);
        }
    }
    extent
}
