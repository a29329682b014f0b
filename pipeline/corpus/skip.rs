//! The account of what gave no module.

use std::cmp::Reverse;
use std::fmt;
use std::io;
use std::path::{Path, PathBuf};

use strum::{EnumString, IntoStaticStr};

/// In the detail of each skip in which carving would find a module.
pub(crate) const CARVING_FINDS: &str = "`sweep --carve` finds a module";

/// A file, or a part of one, that gave no module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Skipped {
    pub(crate) path: PathBuf,
    pub(crate) member: Option<String>,
    pub(crate) reason: Reason,
    pub(crate) detail: String,
}

impl Skipped {
    /// Whether a module was probably there, as against a file that is simply of another sort.
    pub(crate) fn is_loss(&self) -> bool {
        use Reason::*;
        let name = self.member.as_deref().map_or(self.path.as_path(), Path::new);
        let is_named_as_module = name.extension().is_some_and(|end| {
            ["spv", "spirv", "spvasm"].iter().any(|own| end.eq_ignore_ascii_case(own))
        });
        match self.reason {
            Unreadable
            | LinkLimit
            | Damaged
            | Truncated
            | AssemblyError
            | HexTextError
            | UnreadModule
            | TooLarge
            | TooDeep
            | UnsupportedContainer
            | SmolV
            | GfxreconstructCapture
            | RenderdocCapture
            | GitLfsPointer
            | FossilizeVersion => true,
            LinkCycle | DuplicateRecord | FossilizeMetadata | FossilizeSideFile | ForeignCache => {
                false
            }
            SpecialFile | Empty | Direct3d | Executable | OtherBinary | NothingEmbedded
            | OtherText => is_named_as_module,
        }
    }
}

/// A reason with its detail, not yet tied to a place.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{detail}")]
pub(super) struct Problem {
    pub(super) reason: Reason,
    pub(super) detail: String,
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        if let Some(problem) = error.get_ref().and_then(|inner| inner.downcast_ref::<Self>()) {
            return problem.clone();
        }
        let reason = match error.kind() {
            _ if error.raw_os_error().is_some() => Reason::Unreadable,
            io::ErrorKind::UnexpectedEof => Reason::Truncated,
            _ => Reason::Damaged,
        };
        reason.because(error.to_string())
    }
}

/// Why something was skipped. Stores hold these names, so a name never changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Reason {
    Unreadable,
    LinkCycle,
    LinkLimit,
    SpecialFile,
    Empty,
    Damaged,
    Truncated,
    DuplicateRecord,
    AssemblyError,
    HexTextError,
    UnreadModule,
    TooLarge,
    TooDeep,
    UnsupportedContainer,
    #[strum(serialize = "direct3d")]
    Direct3d,
    SmolV,
    GfxreconstructCapture,
    RenderdocCapture,
    GitLfsPointer,
    FossilizeMetadata,
    FossilizeSideFile,
    FossilizeVersion,
    ForeignCache,
    Executable,
    OtherBinary,
    NothingEmbedded,
    OtherText,
}

impl Reason {
    /// The kebab-case name, as in the `skipped` view.
    pub(crate) fn name(self) -> &'static str {
        self.into()
    }

    pub(super) fn because(self, detail: impl Into<String>) -> Problem {
        Problem { reason: self, detail: detail.into() }
    }

    /// What to call `count` of these in a sentence.
    fn label(self, count: u64) -> &'static str {
        let (one, many) = match self {
            Self::Unreadable => ("unreadable path", "unreadable paths"),
            Self::LinkCycle => ("link cycle", "link cycles"),
            Self::LinkLimit => ("link past the limit", "links past the limit"),
            Self::SpecialFile => ("link or special file", "links or special files"),
            Self::Empty => ("empty file", "empty files"),
            Self::Damaged => ("damaged part", "damaged parts"),
            Self::Truncated => ("truncated input", "truncated inputs"),
            Self::DuplicateRecord => ("repeated Fossilize record", "repeated Fossilize records"),
            Self::AssemblyError => ("assembly error", "assembly errors"),
            Self::HexTextError => ("hex text error", "hex text errors"),
            Self::UnreadModule => ("unread module in text", "unread modules in text"),
            Self::TooLarge => ("over a size limit", "over a size limit"),
            Self::TooDeep => ("container nested too deep", "containers nested too deep"),
            Self::UnsupportedContainer => ("unsupported container", "unsupported containers"),
            Self::Direct3d => ("Direct3D bytecode", "Direct3D bytecode"),
            Self::SmolV => ("SMOL-V module", "SMOL-V modules"),
            Self::GfxreconstructCapture => ("GFXReconstruct capture", "GFXReconstruct captures"),
            Self::RenderdocCapture => ("RenderDoc capture", "RenderDoc captures"),
            Self::GitLfsPointer => ("Git LFS pointer", "Git LFS pointers"),
            Self::FossilizeMetadata => {
                ("Fossilize file without shaders", "Fossilize files without shaders")
            }
            Self::FossilizeSideFile => ("Fossilize side file", "Fossilize side files"),
            Self::FossilizeVersion => {
                ("Fossilize file of another version", "Fossilize files of other versions")
            }
            Self::ForeignCache => ("Mesa or Proton cache", "Mesa or Proton caches"),
            Self::Executable => ("executable or library", "executables or libraries"),
            Self::OtherBinary => ("other binary file", "other binary files"),
            Self::NothingEmbedded => ("file with nothing to carve", "files with nothing to carve"),
            Self::OtherText => ("other text file", "other text files"),
        };
        crate::plural::plural(count, one, many)
    }

    /// What a user can do to get at the shaders.
    fn advice(self) -> Option<&'static str> {
        Some(match self {
            Self::SmolV => {
                "SMOL-V is not decoded: capture the running game with Fossilize and sweep that"
            }
            Self::GfxreconstructCapture => {
                "`gfxrecon-extract --dir DIR FILE` writes a GFXReconstruct capture's shaders to DIR"
            }
            Self::RenderdocCapture => {
                "`renderdoccmd convert -f FILE -o out.zip.xml -c zip.xml` writes a RenderDoc \
                 capture's shaders to out.zip"
            }
            Self::GitLfsPointer => "`git lfs pull` fetches the files behind Git LFS pointers",
            Self::UnreadModule => {
                "`spvsweep query skipped` gives the line of each unread module: save it as plain \
                 assembly or as a list of numbers, and sweep that"
            }
            Self::ForeignCache => {
                "the caches of Mesa and Proton cannot be read: to dump a game's shaders, run it with \
                 MESA_SPIRV_DUMP_PATH or VKD3D_SHADER_DUMP_PATH set to a folder, and its cache deleted"
            }
            Self::UnsupportedContainer => {
                "unpack unsupported containers with their own tool, or repack them as zip or tar"
            }
            _ => return None,
        })
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The lines that end a sweep, from a count per reason: the totals, then advice. None if nothing
/// was skipped. `to_carve` counts those with [`CARVING_FINDS`].
pub(crate) fn skip_summary(mut counts: Vec<(Reason, u64)>, to_carve: u64) -> Vec<String> {
    if counts.is_empty() {
        return Vec::new();
    }
    counts.sort_by_key(|&(reason, count)| (Reverse(count), reason));
    let total: u64 = counts.iter().map(|(_, count)| count).sum();
    let parts: Vec<_> =
        counts.iter().map(|&(reason, count)| format!("{count} {}", reason.label(count))).collect();
    let mut lines = vec![format!("skipped {total}: {}", parts.join(", "))];
    for advice in counts.iter().filter_map(|(reason, _)| reason.advice()) {
        lines.push(format!("  hint: {advice}"));
    }
    if to_carve > 0 {
        let files = crate::plural::counted(to_carve, "skipped file");
        lines.push(format!("  hint: `sweep --carve` finds modules embedded in {files}"));
    }
    lines
}
