//! Modules embedded in other files.

use std::io::BufRead;

use super::batch::Kind;
use super::extent::{Ending, Extent, SIGNATURE, find_header, has_header, walk};
use super::limits::{self, MIB};
use super::origin::Origin;
use super::reader::Reader;
use super::skip::{CARVING_FINDS, Problem, Reason};
use super::stream::{CHUNK, Stream};

/// Reports each embedded module as `@0x<offset>`. `otherwise` is the skip for a file with none.
pub(super) fn read(
    reader: &mut Reader<'_, '_>,
    origin: &Origin,
    stream: &mut Stream<'_>,
    otherwise: Option<Problem>,
) -> Result<(), Problem> {
    let mut found = false;
    while stream.skip_to(SIGNATURE, find_header) && !reader.budget.halted() {
        found = true;
        let origin = origin.member(&format!("@{:#x}", stream.position()));
        let Extent { length, ending, .. } = measure(stream);
        match ending {
            Ending::TooLarge => reader.skip(&origin, limits::piece_too_large("the module")),
            _ if length == 0 => {
                reader.skip(&origin, Reason::Damaged.because("a header, but no whole function"));
            }
            Ending::InsideFunction => {
                let detail =
                    format!("breaks off in a function; the {length} bytes before it are kept");
                reader.skip(&origin, Reason::Truncated.because(detail));
            }
            Ending::Clean => {}
        }
        if length > 0 && ending != Ending::TooLarge && reader.output.wants(&origin) {
            reader.submit(origin, Kind::Module, stream.peek(length).to_vec());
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

/// Adds to the skip of a file that is not carved whether carving would find a module in it.
pub(super) fn advise(stream: &mut Stream<'_>, mut problem: Problem) -> Problem {
    if !matches!(problem.reason, Reason::Executable | Reason::OtherBinary | Reason::OtherText) {
        return problem;
    }
    let end = limits::PIECE as u64;
    while stream.skip_to_before(end, SIGNATURE, find_header) {
        if measure(stream).length > 0 {
            problem.detail += &format!("; {CARVING_FINDS} at {:#x}", stream.position());
            return problem;
        }
        stream.consume(SIGNATURE);
    }
    if stream.position() >= end {
        problem.detail +=
            &format!("; no module is embedded in its first {} MiB", limits::PIECE / MIB);
    }
    problem
}

/// Whether a stream that starts with the magic number holds more than that one module: another
/// module, or with `--carve` anything. A module that is only padded or cut short is no pack.
pub(super) fn is_pack(stream: &mut Stream<'_>, is_carving: bool) -> bool {
    if !has_header(stream.peek(SIGNATURE)) {
        return false;
    }
    if has_header(&stream.peek(limits::PIECE)[SIGNATURE..]) {
        return true;
    }
    if !is_carving {
        return false;
    }
    let Extent { length, walked, ending } = measure(stream);
    let bytes = stream.peek(walked + CHUNK + SIGNATURE);
    ending == Ending::Clean && length > 0 && bytes[walked..].iter().any(|&byte| byte != 0)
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
