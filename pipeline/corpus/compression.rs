//! gzip, xz and zstd around a single stream.

use std::io::{self, Read};

use flate2::bufread::GzDecoder;
use liblzma::bufread::XzDecoder;

use super::limits;
use super::skip::Problem;
use super::stream::Stream;

#[derive(Clone, Copy)]
pub(super) enum Compression {
    Gzip,
    Xz,
    Zstd,
}

/// Reads concatenated streams as one, as the command-line tools do.
pub(super) enum Decoder<'a, 'source> {
    /// `None` after the last stream.
    Gzip(Option<Box<GzDecoder<&'a mut Stream<'source>>>>),
    Xz(XzDecoder<&'a mut Stream<'source>>),
    Zstd(zstd::Decoder<'static, &'a mut Stream<'source>>),
}

impl<'a, 'source> Decoder<'a, 'source> {
    pub(super) fn new(method: Compression, packed: &'a mut Stream<'source>) -> io::Result<Self> {
        Ok(match method {
            Compression::Gzip => Self::Gzip(Some(Box::new(GzDecoder::new(packed)))),
            Compression::Xz => {
                use liblzma::stream::{CONCATENATED, Stream};
                let memory = (limits::PIECE + limits::MIB) as u64;
                let state = Stream::new_stream_decoder(memory, CONCATENATED)?;
                Self::Xz(XzDecoder::new_stream(packed, state))
            }
            Compression::Zstd => {
                let mut decoder = zstd::Decoder::with_buffer(packed)?;
                decoder.window_log_max(limits::PIECE.ilog2())?;
                Self::Zstd(decoder)
            }
        })
    }
}

impl Read for Decoder<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (name, result) = match self {
            Self::Gzip(decoder) => ("gzip", read_gzip(decoder, buffer)),
            Self::Xz(decoder) => ("xz", decoder.read(buffer)),
            Self::Zstd(decoder) => ("zstd", decoder.read(buffer)),
        };
        result.map_err(|error| {
            let Problem { reason, detail } = error.into();
            // The zstd crate reports a window over the limit by its message alone.
            io::Error::other(match detail.contains("memory") {
                true => limits::piece_too_large(&format!("the {name} window")),
                false => reason.because(format!("{name}: {detail}")),
            })
        })
    }
}

/// Unlike flate2's `MultiGzDecoder`, takes padding after the last stream as the end.
fn read_gzip(
    current: &mut Option<Box<GzDecoder<&mut Stream<'_>>>>,
    buffer: &mut [u8],
) -> io::Result<usize> {
    while let Some(mut decoder) = current.take() {
        let count = decoder.read(buffer)?;
        if count > 0 || buffer.is_empty() {
            *current = Some(decoder);
            return Ok(count);
        }
        let packed = decoder.into_inner();
        if packed.peek(16).iter().any(|&byte| byte != 0) {
            *current = Some(Box::new(GzDecoder::new(packed)));
        }
    }
    Ok(0)
}
