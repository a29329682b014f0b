//! The files that a tool reads and writes for one module.

use std::path::{Path, PathBuf};
use std::{fs, io};

use rspirv::spirv::ExecutionModel;
use strum::VariantArray;
use tempfile::TempDir;

use super::{Error, Form};
use crate::case::{File, Product};
use crate::spirv::Module;

/// A larger result is not read.
const MAX_RESULT_BYTES: u64 = 256 << 20;
const MIDDLE: &str = "mid";

/// The values of the placeholders that differ from one run to the next.
pub(super) struct Files {
    /// One for each form.
    inputs: [PathBuf; Form::VARIANTS.len()],
    pub(super) middle: PathBuf,
    pub(super) output: PathBuf,
    pub(super) stage: &'static str,
}

impl Files {
    pub(super) fn inside(folder: &Path, stage: &'static str) -> Self {
        let [input, middle, output] = ["in.spv", MIDDLE, "out.spv"].map(|name| folder.join(name));
        Self { inputs: in_each_form(&input), middle, output, stage }
    }

    /// Those of a module that is saved as `input`. One named `in.spv` has the names of a sweep.
    pub(super) fn beside(input: &Path, stage: &'static str) -> Self {
        if input.ends_with("in.spv") {
            return Self::inside(input.parent().unwrap_or(input), stage);
        }
        let [middle, output] = [MIDDLE, "out.spv"].map(|extension| input.with_extension(extension));
        Self { inputs: in_each_form(input), middle, output, stage }
    }

    pub(super) fn input(&self, form: Form) -> &Path {
        &self.inputs[form as usize]
    }
}

fn in_each_form(binary: &Path) -> [PathBuf; Form::VARIANTS.len()] {
    std::array::from_fn(|at| match Form::VARIANTS[at] {
        Form::Spirv => binary.to_owned(),
        other => binary.with_extension(other.extension()),
    })
}

/// The folder of one attempt, removed when this is dropped.
pub(super) struct Scratch {
    pub(super) folder: TempDir,
    pub(super) files: Files,
    /// Whether the dynamic loader is to log here.
    pub(super) is_watched: bool,
}

impl Scratch {
    /// What a tool printed, without the folder's random name, which would make equal messages differ.
    pub(super) fn text(&self, printed: &[u8]) -> Result<String, Error> {
        let text = String::from_utf8_lossy(printed);
        if ["No space left on device", "Disk quota exceeded"].iter().any(|it| text.contains(it)) {
            return Err(Error::scratch(io::ErrorKind::StorageFull.into()));
        }
        Ok(text.replace(&format!("{}/", self.folder.path().display()), ""))
    }

    /// `{mid}`, with whatever extension the preset gives it.
    pub(super) fn middle(&self) -> Option<File> {
        let files = fs::read_dir(self.folder.path()).ok()?.flatten();
        let names = files.filter_map(|file| file.file_name().into_string().ok());
        let name = names.filter(|name| name.starts_with(MIDDLE)).min()?;
        Some(File { bytes: read(&self.folder.path().join(&name)).ok()?, name })
    }

    pub(super) fn product(&self, form: Form) -> Product {
        read(&self.files.output)
            .map_or_else(|why| Product::Missing(why.to_string()), |it| form.product(it))
    }

    /// A tool that had no room for its output is not to blame for how it ended.
    pub(super) fn check_room(&self) -> Result<(), Error> {
        fs::write(self.folder.path().join("room"), [1; 1 << 16]).map_err(Error::scratch)
    }
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    match fs::metadata(path)? {
        file if !file.is_file() => Err(io::Error::other("it is not a regular file")),
        file if file.len() > MAX_RESULT_BYTES => Err(io::ErrorKind::FileTooLarge.into()),
        _ => fs::read(path),
    }
}

/// The stage of the first entry point, as glslang spells it.
pub(crate) fn stage(module: &Module) -> &'static str {
    match module.execution_model() {
        Some(ExecutionModel::Vertex) => "vert",
        Some(ExecutionModel::TessellationControl) => "tesc",
        Some(ExecutionModel::TessellationEvaluation) => "tese",
        Some(ExecutionModel::Geometry) => "geom",
        Some(ExecutionModel::Fragment) => "frag",
        Some(ExecutionModel::TaskNV | ExecutionModel::TaskEXT) => "task",
        Some(ExecutionModel::MeshNV | ExecutionModel::MeshEXT) => "mesh",
        Some(ExecutionModel::RayGenerationKHR) => "rgen",
        Some(ExecutionModel::IntersectionKHR) => "rint",
        Some(ExecutionModel::AnyHitKHR) => "rahit",
        Some(ExecutionModel::ClosestHitKHR) => "rchit",
        Some(ExecutionModel::MissKHR) => "rmiss",
        Some(ExecutionModel::CallableKHR) => "rcall",
        _ => "comp",
    }
}
