//! Reads one file.

use super::{Found, Input, Options, Reason, Sink, Skipped, Stopped};

/// Reports everything in a file to `sink`, and returns when the sink has had it all.
pub(crate) fn read(input: &Input, _: &Options, sink: &dyn Sink) -> Result<(), Stopped> {
    let skip = |reason, detail| {
        sink.skipped(Skipped { path: input.path.clone(), member: None, reason, detail });
    };
    match std::fs::read(&input.path) {
        Ok(bytes) if bytes.starts_with(&[3, 2, 0x23, 7]) => {
            let words: Vec<_> =
                bytes.as_chunks().0.iter().map(|w| u32::from_le_bytes(*w)).collect();
            sink.module(Found { words: &words, member: None, game: &input.place.game });
        }
        Ok(_) => skip(Reason::OtherBinary, "not SPIR-V".into()),
        Err(error) => skip(Reason::Unreadable, error.to_string()),
    }
    if sink.stopped() { Err(Stopped) } else { Ok(()) }
}
