//! Modules embedded in other files.
//!
//! A module has no length and no end marker, so its end is a guess: the last `OpFunctionEnd` before
//! something that cannot follow a function.

use std::io::BufRead;

use memchr::memmem;
use rspirv::spirv::{MAGIC_NUMBER, Op};

use super::Reason;
use super::batch::Kind;
use super::file::Reader;
use super::limits;
use super::place::Place;
use super::skip::Problem;
use super::stream::{CHUNK, Stream};
use crate::spirv::HEADER_WORDS;

/// The bytes of a module's header and of its first `OpCapability`'s first word.
const SIGNATURE: usize = 4 * (HEADER_WORDS + 1);

/// Reports each embedded module as `@0x<offset>`. `otherwise` is the skip for a file with none.
pub(super) fn read(
    reader: &mut Reader<'_, '_>,
    place: &Place,
    stream: &mut Stream<'_>,
    otherwise: Option<Problem>,
) -> Result<(), Problem> {
    let mut found = false;
    while stream.skip_to(SIGNATURE, find_header) && !reader.budget.halted() {
        found = true;
        let place = place.member(&format!("@{:#x}", stream.position()));
        let Extent { length, ending, .. } = measure(stream);
        match ending {
            Ending::TooLarge => reader.skip(&place, limits::piece_too_large("the module")),
            _ if length == 0 => {
                reader.skip(&place, Reason::Damaged.because("a header, but no whole function"));
            }
            Ending::InsideFunction => {
                let detail =
                    format!("breaks off in a function; the {length} bytes before it are kept");
                reader.skip(&place, Reason::Truncated.because(detail));
            }
            Ending::Clean => {}
        }
        if length > 0 && ending != Ending::TooLarge && reader.output.wants(&place) {
            reader.submit(place, Kind::Module, stream.peek(length).to_vec());
        }
        stream.consume(length.max(SIGNATURE));
    }
    match stream.failure() {
        Some(failure) => Err(failure),
        None if found => Ok(()),
        None => Err(otherwise
            .unwrap_or_else(|| Reason::NothingEmbedded.because("no uncompressed module inside"))),
    }
}

pub(super) fn has_header(bytes: &[u8]) -> bool {
    find_header(bytes).is_some()
}

/// Whether a stream that starts with the magic number holds more than that one module. A module
/// that is only padded or cut short is no pack, and gets the verdict it would without carving.
pub(super) fn is_pack(stream: &mut Stream<'_>) -> bool {
    if !has_header(stream.peek(SIGNATURE)) {
        return false;
    }
    let Extent { length, walked, ending } = measure(stream);
    let bytes = stream.peek(walked + CHUNK + SIGNATURE);
    let followed = ending == Ending::Clean && length > 0 && bytes[walked..].iter().any(|&b| b != 0);
    followed || has_header(&stream.peek(limits::PIECE)[SIGNATURE..])
}

/// The magic number alone is not enough: it also occurs in code that checks for it.
fn find_header(bytes: &[u8]) -> Option<usize> {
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

struct Extent {
    /// Bytes up to the end of the last whole function, or 0.
    length: usize,
    /// Bytes up to the end of the last whole instruction.
    walked: usize,
    ending: Ending,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    Clean,
    InsideFunction,
    TooLarge,
}

/// Measures the module at the stream's position, looking further ahead only while it goes on.
fn measure(stream: &mut Stream<'_>) -> Extent {
    const LONGEST_INSTRUCTION: usize = 4 * 0xffff;
    let mut wanted = 2 * LONGEST_INSTRUCTION;
    loop {
        let window = stream.peek(wanted);
        // Never walking past the next header also keeps a file full of headers linear.
        let next = find_header(&window[SIGNATURE..]).map(|offset| offset + SIGNATURE);
        let extent = walk(&window[..next.unwrap_or(window.len())]);
        if extent.walked > limits::PIECE {
            return Extent { ending: Ending::TooLarge, ..extent };
        }
        let saw_the_end = next.is_some() || window.len() < wanted;
        if saw_the_end || extent.walked + LONGEST_INSTRUCTION + SIGNATURE < wanted {
            return extent;
        }
        wanted = (2 * wanted).min(limits::PIECE + 2 * LONGEST_INSTRUCTION);
    }
}

fn walk(bytes: &[u8]) -> Extent {
    let mut extent = Extent { length: 0, walked: 4 * HEADER_WORDS, ending: Ending::Clean };
    while let Some(word) = word_at(bytes, extent.walked) {
        let (count, opcode) = (word as usize >> 16, Op::from_u32(word & 0xffff));
        let between_functions = extent.length > 0 && extent.ending == Ending::Clean;
        let may_follow_function = matches!(
            (opcode, count),
            (Some(Op::Function), 5)
                | (Some(Op::Line), 4)
                | (Some(Op::NoLine), 1)
                | (Some(Op::ExtInst | Op::ExtInstWithForwardRefsKHR), 5..)
        );
        if count == 0 || word == MAGIC_NUMBER || between_functions && !may_follow_function {
            break;
        }
        if opcode == Some(Op::Function) {
            extent.ending = Ending::InsideFunction;
        }
        if extent.walked + 4 * count > bytes.len() {
            break;
        }
        extent.walked += 4 * count;
        if (opcode, count) == (Some(Op::FunctionEnd), 1) {
            (extent.length, extent.ending) = (extent.walked, Ending::Clean);
        }
    }
    extent
}
