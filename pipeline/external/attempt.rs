//! One pass of one module through a tool, and the judgement of what came back.

use std::fs;
use std::io;
use std::path::Path;

use rspirv::spirv::{ExecutionModel, MAGIC_NUMBER, Op};

use super::driver::{Driver, Files};
use super::preset::FigureSource;
use super::process::{End, Finished};
use super::{Error, message, mlir};
use crate::flow::Function;
use crate::interrupt;
use crate::outcome::{Category, Figures, Outcome, Status};
use crate::skeleton::{self, Behaviour, Difference};
use crate::spirv::{Invalid, Module};

/// A larger result is not read, and so goes unchecked.
const MAX_RESULT_BYTES: u64 = 256 << 20;

pub(super) struct Attempt {
    pub(super) outcome: Outcome,
    pub(super) remark: Option<Remark>,
}

/// What the outcome does not say.
pub(super) enum Remark {
    /// The exit code is the one with which a shell or a loader says that a program did not start.
    NotStarted,
    /// Why no SPIR-V came back from a tool that should write it.
    NoResult(String),
    Difference(Difference),
}

impl From<Outcome> for Attempt {
    fn from(outcome: Outcome) -> Self {
        Self { outcome, remark: None }
    }
}

pub(super) fn attempt(driver: &Driver, module: &Module) -> Result<Attempt, Error> {
    let scratch = driver.workspace.scratch().map_err(Error::scratch)?;
    let files = Files::inside(scratch.path(), stage(module));
    let bytes: Vec<u8> = module.words().iter().flat_map(|word| word.to_le_bytes()).collect();
    fs::write(&files.input, &bytes).map_err(Error::scratch)?;

    let run = Run { driver, module, files, scratch: scratch.path() };
    let attempt = run.judge()?;
    if interrupt::requested() {
        return Err(Error::Interrupted);
    }
    if attempt.outcome.status != Status::Ok {
        // A tool that had no room for its output is not to blame for how it ended.
        fs::write(scratch.path().join("room"), vec![1; 1 << 16]).map_err(Error::scratch)?;
    }
    Ok(attempt)
}

/// The first rule that a module or one of its functions breaks.
pub(super) fn validate(words: &[u32]) -> Result<Module<'_>, Invalid> {
    let module = Module::parse(words)?;
    Function::check_all(&module)?;
    Ok(module)
}

/// The stage of the first entry point, as glslang spells it.
pub(super) fn stage(module: &Module) -> &'static str {
    let entry_point = module.instructions().find(|each| each.is(Op::EntryPoint));
    match entry_point.and_then(|entry| ExecutionModel::from_u32(entry.id(1).0)) {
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

struct Run<'a> {
    driver: &'a Driver,
    module: &'a Module<'a>,
    files: Files,
    scratch: &'a Path,
}

impl Run<'_> {
    fn judge(&self) -> Result<Attempt, Error> {
        let preset = &self.driver.preset;
        let finished = self.driver.run(&preset.run, &self.files, self.scratch)?;
        if !finished.succeeded() {
            return self.failure(&finished);
        }
        let figures = self.figures();
        let mut attempt = match preset.writes_spirv() {
            true => self.check_result()?,
            false => Outcome::passed(Status::Accepted).into(),
        };
        attempt.outcome.figures = figures;
        Ok(attempt)
    }

    fn failure(&self, finished: &Finished) -> Result<Attempt, Error> {
        let End::Exited(exit) = finished.end else {
            let detail =
                format!("still running after {} s", self.driver.options.timeout.as_secs_f64());
            return Ok(
                Outcome::not_passed(Status::Timeout, Category::named("time-limit"), detail).into()
            );
        };
        // The folder's name is random, and must not make equal messages differ.
        let output = [&finished.stderr, &finished.stdout].map(String::as_str).join("\n");
        let output = output.replace(&format!("{}/", self.scratch.display()), "");
        if ["No space left on device", "Disk quota exceeded"].iter().any(|it| output.contains(it)) {
            return Err(Error::scratch(io::ErrorKind::StorageFull.into()));
        }
        let outcome = message::classify(&self.driver.preset, exit, &output);
        let remark = matches!(exit.code(), Some(126 | 127)).then_some(Remark::NotStarted);
        Ok(Attempt { outcome, remark })
    }

    fn figures(&self) -> Figures {
        let block_splits = self.driver.preset.figures.and_then(|FigureSource::Mlir| {
            mlir::block_splits(
                self.module,
                &String::from_utf8_lossy(&read(&self.files.middle).ok()?),
            )
        });
        Figures { block_splits, ..Figures::default() }
    }

    fn check_result(&self) -> Result<Attempt, Error> {
        let unchecked = |reason| {
            let remark = Some(Remark::NoResult(reason));
            Ok(Attempt { outcome: Outcome::passed(Status::Accepted), remark })
        };
        if let Some(command) = &self.driver.preset.write_back {
            let finished = self.driver.run(command, &self.files, self.scratch)?;
            if !finished.succeeded() {
                let detail = self.failure(&finished)?.outcome.failure.map(|it| it.detail);
                return unchecked(format!(
                    "writing SPIR-V back failed: {}",
                    detail.unwrap_or_default()
                ));
            }
        }
        match read(&self.files.output) {
            Ok(bytes) => Ok(self.compare(&bytes)),
            Err(error) => unchecked(format!("it left no module at {{out}}: {error}")),
        }
    }

    fn compare(&self, bytes: &[u8]) -> Attempt {
        let wrong = |category, detail: String| Outcome::not_passed(Status::Wrong, category, detail);
        let Some(output) = words_of(bytes) else {
            let detail =
                format!("the output is {} bytes long, which is no whole word", bytes.len());
            return wrong(Category::InvalidOutput, detail).into();
        };
        let fault = match validate(&output) {
            Err(invalid) => Some(format!("in the output, {}", invalid.detail)),
            // Without the capability, the rules of structure would not have been applied.
            Ok(output) if self.module.is_shader() && !output.is_shader() => {
                Some("the output has lost the Shader capability".to_owned())
            }
            Ok(_) => None,
        };
        if let Some(detail) = fault {
            return wrong(Category::InvalidOutput, detail).into();
        }
        // A real shader's result also depends on its other invocations and resources.
        if !skeleton::is_skeleton(self.module) {
            return Outcome::passed(Status::Accepted).into();
        }
        match skeleton::compare(self.module.words(), &output) {
            Behaviour::Same => Outcome::passed(Status::Ok).into(),
            Behaviour::Unchecked(_) => Outcome::passed(Status::Accepted).into(),
            Behaviour::Different(difference) => Attempt {
                outcome: wrong(Category::WrongBehaviour, difference.to_string()),
                remark: Some(Remark::Difference(difference)),
            },
        }
    }
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    match fs::metadata(path)? {
        file if !file.is_file() => Err(io::Error::other("it is no regular file")),
        file if file.len() > MAX_RESULT_BYTES => Err(io::ErrorKind::FileTooLarge.into()),
        _ => fs::read(path),
    }
}

fn words_of(bytes: &[u8]) -> Option<Vec<u32>> {
    let (words, []) = bytes.as_chunks() else { return None };
    let is_big_endian = words.first() == Some(&MAGIC_NUMBER.to_be_bytes());
    let decode = if is_big_endian { u32::from_be_bytes } else { u32::from_le_bytes };
    Some(words.iter().copied().map(decode).collect())
}
