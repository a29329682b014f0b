//! A preset bound to the programs on this machine.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use super::preset::Preset;
use super::process::{self, End, Finished};
use super::program::{self, Pinned};
use super::template::{Slot, Template};
use super::workspace::Workspace;
use super::{Error, Options, message};
use crate::interrupt;

/// The values of the placeholders that differ from one run to the next.
pub(super) struct Files {
    pub(super) input: PathBuf,
    pub(super) middle: PathBuf,
    pub(super) output: PathBuf,
    pub(super) stage: &'static str,
}

impl Files {
    pub(super) fn inside(folder: &Path, stage: &'static str) -> Self {
        let [input, middle, output] = ["in.spv", "mid", "out.spv"].map(|name| folder.join(name));
        Self { input, middle, output, stage }
    }
}

pub(super) struct Driver {
    pub(super) preset: Preset,
    pub(super) options: Options,
    pub(super) workspace: Workspace,
    /// Of the programs and of the preset.
    pub(super) digest: String,
    program: PathBuf,
    helper: PathBuf,
    pinned: Vec<Pinned>,
}

impl Driver {
    pub(super) fn new(spec: &str, preset: Preset, options: Options) -> Result<Self, Error> {
        let unusable = |reason| Error::Unusable { spec: spec.to_owned(), reason };
        let locate = |slot, names| match preset.commands().any(|command| command.mentions(slot)) {
            true => program::locate(names).map_err(unusable),
            false => Ok(PathBuf::new()),
        };
        let program = locate(Slot::Program, &preset.program)?;
        let helper = locate(Slot::Helper, &preset.helper)?;

        let mut files = vec![program.clone(), helper.clone()];
        for command in preset.commands() {
            files.push(program::locate(&preset.program_names(command)).map_err(unusable)?);
            files.extend(
                command.arguments().iter().map(PathBuf::from).filter(|it| program::is_code(it)),
            );
        }
        let mut digest = blake3::Hasher::new();
        digest.update(&serde_json::to_vec(&preset).expect("a preset is plain data"));
        let mut pinned: Vec<Pinned> = Vec::new();
        for file in files.iter().filter(|file| !file.as_os_str().is_empty()) {
            if pinned.iter().all(|other| other.path != *file) {
                let cannot_read =
                    |error| unusable(format!("cannot read {}: {error}", file.display()));
                pinned.push(Pinned::new(file, &mut digest).map_err(cannot_read)?);
            }
        }
        let digest = digest.finalize().to_hex().to_string();
        let workspace = Workspace::new().map_err(Error::scratch)?;
        Ok(Self { preset, options, workspace, digest, program, helper, pinned })
    }

    /// The line of the tool's answer to the preset's `version` that holds a number, or its first.
    pub(super) fn version(&self) -> Result<Option<String>, Error> {
        let Some(command) = &self.preset.version else { return Ok(None) };
        let scratch = self.workspace.scratch().map_err(Error::scratch)?;
        let finished = self.run(command, &Files::inside(scratch.path(), ""), scratch.path())?;
        let lines = finished.stdout.lines().chain(finished.stderr.lines()).map(message::one_line);
        let lines: Vec<String> = lines.filter(|line| !line.is_empty()).collect();
        let numbered = lines.iter().find(|line| line.contains(|c: char| c.is_ascii_digit()));
        Ok(numbered.or(lines.first()).filter(|_| finished.succeeded()).cloned())
    }

    /// The command for someone else to type, with a program that is on `PATH` by its bare name.
    pub(super) fn shell_line(&self, command: &Template, files: &Files) -> String {
        let words = self.words(command, files);
        let mut words: Vec<String> = words.iter().map(|it| it.to_string_lossy().into()).collect();
        let names = self.preset.program_names(command);
        let is_found = |name: &String| !name.contains('/') && Path::new(&words[0]).ends_with(name);
        if let Some(name) = names.into_iter().find(is_found) {
            words[0] = name;
        }
        shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
    }

    fn words(&self, command: &Template, files: &Files) -> Vec<OsString> {
        let mut words = command.fill(|slot| match slot {
            Slot::Program => self.program.as_os_str(),
            Slot::Helper => self.helper.as_os_str(),
            Slot::In => files.input.as_os_str(),
            Slot::Mid => files.middle.as_os_str(),
            Slot::Out => files.output.as_os_str(),
            Slot::Stage => OsStr::new(files.stage),
        });
        if command.program().starts_with("~/") {
            words[0] = program::under_home(command.program()).into();
        }
        words
    }

    /// Runs one command in the user's working directory, with `scratch` for its temporary files.
    pub(super) fn run(
        &self,
        command: &Template,
        files: &Files,
        scratch: &Path,
    ) -> Result<Finished, Error> {
        if interrupt::requested() {
            return Err(Error::Interrupted);
        }
        let words = self.words(command, files);
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).env("TMPDIR", scratch).envs(&self.preset.env);
        let finished = process::run(command, &self.options, &self.workspace);
        if let Some(changed) = self.pinned.iter().find(|file| file.has_changed()) {
            return Err(Error::Changed(changed.path.clone()));
        }
        match finished {
            Ok(Finished { end: End::Interrupted, .. }) => Err(Error::Interrupted),
            Ok(finished) => Ok(finished),
            Err(source) => Err(Error::Run { program: PathBuf::from(&words[0]), source }),
        }
    }
}
