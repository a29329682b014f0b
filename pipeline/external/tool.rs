//! An external structurizer that is known to work, and its verdicts.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use super::attempt::{self, Attempt, Remark, attempt};
use super::driver::{Driver, Files};
use super::{Error, Options, Presets};
use crate::flow::Function;
use crate::outcome::{Category, Outcome, Status};
use crate::skeleton::{self, Difference, Skeleton};
use crate::spirv::Module;

/// Empty until the first thread that asks has run the tool. The others wait on the lock.
type Verdict = Arc<Mutex<Option<Outcome>>>;

pub(crate) struct Tool {
    spec: String,
    driver: Driver,
    version: Option<String>,
    /// By the digest of a skeleton. A later run starts afresh, as a library of the tool may differ.
    verdicts: Mutex<HashMap<blake3::Hash, Verdict>>,
}

impl Tool {
    /// Finds the tool that `spec` names, and tries it on a module of one block.
    pub(crate) fn open(spec: &str, presets: &Presets, options: Options) -> Result<Self, Error> {
        let unusable = |reason| Error::Unusable { spec: spec.to_owned(), reason };
        let driver = Driver::new(spec, presets.resolve(spec).map_err(unusable)?, options)?;
        let mut tool =
            Self { spec: spec.to_owned(), driver, version: None, verdicts: Mutex::default() };
        tool.probe()?;
        tool.version = tool.driver.version()?;
        Ok(tool)
    }

    pub(crate) fn version(&self) -> Option<&str> {
        self.version.as_deref()
    }

    /// Covers the preset and the files of its programs, but not the libraries that they load.
    pub(crate) fn digest(&self) -> &str {
        &self.driver.digest
    }

    /// The outcome of the function's skeleton.
    pub(crate) fn judge_function(&self, function: &Function) -> Result<Outcome, Error> {
        let Some(skeleton) = Skeleton::of(function) else {
            let detail = "the function lacks the merge instructions that a skeleton needs";
            return Ok(Outcome::not_passed(Status::Unsupported, Category::Unstructured, detail));
        };
        let mut outcome = self.judge_skeleton(&skeleton.encode())?;
        if let Some(failure) = &mut outcome.failure {
            let removed = skeleton::removed_features(function);
            if !removed.is_empty() {
                failure.detail += &format!(" (the skeleton does without {})", removed.join(", "));
            }
        }
        Ok(outcome)
    }

    /// Like [`Self::judge_module`], but equal words run once.
    pub(crate) fn judge_skeleton(&self, words: &[u32]) -> Result<Outcome, Error> {
        let key = blake3::hash(bytemuck::cast_slice(words));
        let mut verdicts = self.verdicts.lock().unwrap_or_else(PoisonError::into_inner);
        let verdict = Arc::clone(verdicts.entry(key).or_default());
        drop(verdicts);
        let mut verdict = verdict.lock().unwrap_or_else(PoisonError::into_inner);
        match &*verdict {
            Some(outcome) => Ok(outcome.clone()),
            None => Ok(verdict.insert(self.judge_module(words)?).clone()),
        }
    }

    /// The outcome of a module as it is, which is `invalid` if any of its functions is.
    pub(crate) fn judge_module(&self, words: &[u32]) -> Result<Outcome, Error> {
        let module = match attempt::validate(words) {
            Ok(module) => module,
            Err(invalid) => return Ok(invalid.outcome()),
        };
        let first = self.outcome(&module)?;
        let runs = self.driver.options.repeat.max(if is_abrupt(&first) { 2 } else { 1 });
        for run in 2..=runs {
            let next = self.outcome(&module)?;
            if kind(&next) != kind(&first) {
                let detail = format!(
                    "run 1 was {}, and run {run} was {}",
                    describe(&first),
                    describe(&next)
                );
                return Ok(Outcome::not_passed(
                    Status::Flaky,
                    Category::named("differing-outcomes"),
                    detail,
                ));
            }
        }
        Ok(first)
    }

    /// An input on which the tool's result for a skeleton behaves differently, if there is one.
    pub(crate) fn difference(&self, skeleton: &Module) -> Result<Option<Difference>, Error> {
        Ok(match attempt(&self.driver, skeleton)?.remark {
            Some(Remark::Difference(difference)) => Some(difference),
            _ => None,
        })
    }

    /// Shell commands that do to `module`, saved as `file`, what a sweep does: `run`, then any
    /// `write_back`.
    pub(crate) fn command_lines(&self, module: &Module, file: &Path) -> Vec<String> {
        let [middle, output] = ["mid", "out.spv"].map(|extension| file.with_extension(extension));
        let files = Files { input: file.to_owned(), middle, output, stage: attempt::stage(module) };
        let preset = &self.driver.preset;
        let line = |command| self.driver.shell_line(command, &files);
        [&preset.run].into_iter().chain(&preset.write_back).map(line).collect()
    }

    fn outcome(&self, module: &Module) -> Result<Outcome, Error> {
        let Attempt { outcome, remark } = attempt(&self.driver, module)?;
        if matches!(remark, Some(Remark::NotStarted)) {
            self.probe()?;
        }
        Ok(outcome)
    }

    fn probe(&self) -> Result<(), Error> {
        let words = Skeleton::one_block().encode();
        let module = Module::parse(&words).expect("the probe is a module");
        let mut tried = attempt(&self.driver, &module)?;
        if is_abrupt(&tried.outcome) {
            tried = attempt(&self.driver, &module)?;
        }
        let problem = match tried.remark {
            Some(Remark::NoResult(reason)) => reason,
            _ if tried.outcome.status.passes() => return Ok(()),
            _ => format!("its outcome is {}", describe(&tried.outcome)),
        };
        let reason = format!("on a valid module of one block, {problem}");
        Err(Error::Unusable { spec: self.spec.clone(), reason })
    }
}

/// Whether the machine, and not the tool, may have been the cause.
fn is_abrupt(outcome: &Outcome) -> bool {
    matches!(outcome.status, Status::Crashed | Status::Timeout)
}

fn kind(outcome: &Outcome) -> (Status, Option<&Category>) {
    (outcome.status, outcome.failure.as_ref().map(|failure| &failure.category))
}

fn describe(outcome: &Outcome) -> String {
    match &outcome.failure {
        Some(failure) => format!("`{}` ({})", outcome.status, failure.detail),
        None => format!("`{}`", outcome.status),
    }
}
