//! Tells what a file is from its first bytes.

use super::compression::Compression;
use super::skip::{Problem, Reason};
use super::{archive, binary, fossilize, payload, text};

/// How many bytes [`Form::of`] looks at.
pub(super) const HEAD: usize = 512;

pub(super) enum Form {
    Module,
    Text,
    Fossilize,
    Zip,
    Tar,
    Compressed(Compression),
    /// Holds no module that we can reach, except by carving.
    Other(Problem),
}

/// Signatures of what is only named, with the reason and the detail.
const OTHERS: &[(&[u8], Reason, &str)] = &[
    (b"LOMS", Reason::SmolV, "a SMOL-V module"),
    (b"DXBC", Reason::Direct3d, "a DXBC or DXIL container"),
    (b"version https://git-lfs", Reason::GitLfsPointer, "the real file was never downloaded"),
    (b"\x7fELF", Reason::Executable, "an ELF file"),
    (b"\xcf\xfa\xed\xfe", Reason::Executable, "a Mach-O file"),
    (b"\xca\xfe\xba\xbe", Reason::Executable, "a universal Mach-O file or a Java class"),
    (b"!<arch>\n", Reason::Executable, "a static library or another ar archive"),
    (b"7z\xbc\xaf\x27\x1c", Reason::UnsupportedContainer, "a 7z archive"),
    (b"Rar!\x1a\x07", Reason::UnsupportedContainer, "a RAR archive"),
    (b"\x04\x22\x4d\x18", Reason::UnsupportedContainer, "LZ4 data"),
];

impl Form {
    pub(super) fn of(head: &[u8]) -> Self {
        let other = |reason: Reason, detail| Self::Other(reason.because(detail));
        match head {
            [] => other(Reason::Empty, "0 bytes"),
            _ if binary::has_magic(head) => Self::Module,
            // A tar starts with a file name, which can look like any signature.
            _ if archive::is_tar(head) => Self::Tar,
            _ if head.starts_with(fossilize::MAGIC) => Self::Fossilize,
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Self::Zip,
            [0x1f, 0x8b, 8, ..] => Self::Compressed(Compression::Gzip),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Self::Compressed(Compression::Xz),
            // The second is a skippable frame, which `pzstd` writes first.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                Self::Compressed(Compression::Zstd)
            }
            [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A', b'Y', ..] => {
                other(Reason::UnsupportedContainer, "bzip2 data")
            }
            // The cache on disk, and a pipeline library that a game saved. A version follows.
            [b'V', b'K', b'S' | b'L', 1..=8, ..] => other(
                Reason::ForeignCache,
                "a vkd3d-proton cache; VKD3D_SHADER_DUMP_PATH makes the game dump its shaders",
            ),
            [0..=4, 1..=3, 0xfe | 0xff, 0xff, ..] => other(Reason::Direct3d, "a Direct3D 9 shader"),
            _ => match OTHERS.iter().find(|(signature, ..)| head.starts_with(signature)) {
                Some(&(_, reason, detail)) => other(reason, detail),
                None if text::is_text(head) || payload::is_payload(head) => Self::Text,
                None if head.starts_with(b"GFXR") => {
                    other(Reason::GfxreconstructCapture, "a GFXReconstruct capture")
                }
                None if head.starts_with(b"RDOC") => {
                    other(Reason::RenderdocCapture, "a RenderDoc capture")
                }
                None if head.starts_with(b"MZ") => other(Reason::Executable, "a Windows program"),
                None => other(Reason::OtherBinary, "of no known form"),
            },
        }
    }
}
