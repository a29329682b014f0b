//! A preset bound to the programs on this machine.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::sync::OnceLock;

use super::files::{self, Files, Scratch};
use super::libraries::Fingerprint;
use super::preset::Preset;
use super::process::{self, Output};
use super::program::{self, Pinned};
use super::template::{Slot, Template};
use super::workspace::Workspace;
use super::{
    Error, Fingerprints, Form, Libraries, Limits, Presets, TestTemplate, launcher, named_files,
    vulkan,
};
use crate::case::{Case, Evidence, Finished, Product};
use crate::check::Dialect;
use crate::{interrupt, signature};

/// How much is kept from each end of each output stream.
const KEPT_BYTES: usize = 32 << 10;

pub(crate) struct Runner {
    spec: String,
    pub(super) preset: Preset,
    pub(super) limits: Limits,
    workspace: Workspace,
    digest: String,
    program: PathBuf,
    helper: PathBuf,
    pinned: Vec<Pinned>,
    /// The other files that its commands name.
    named: Vec<Fingerprint>,
    libraries: OnceLock<Vec<Pinned>>,
}

impl Runner {
    /// Finds the programs of the tool that `spec` names.
    pub(crate) fn new(spec: &str, presets: &Presets, limits: Limits) -> Result<Self, Error> {
        let unusable = |reason| Error::Unusable { spec: spec.to_owned(), reason };
        let misnamed = |reason| Error::Misnamed { spec: spec.to_owned(), reason };
        let preset = presets.resolve(spec).map_err(misnamed)?;
        let locate = |slot, names| match preset.commands().any(|command| command.mentions(slot)) {
            true => program::locate(names).map_err(misnamed),
            false => Ok(PathBuf::new()),
        };
        let program = locate(Slot::Program, &preset.program)?;
        let helper = locate(Slot::Helper, &preset.helper)?;

        let mut files = vec![program.clone(), helper.clone()];
        // Another build of this program is the same tool, as long as it has the same check.
        for command in preset.commands().filter(|command| !command.mentions(Slot::This)) {
            files.push(program::locate(&preset.program_names(command)).map_err(misnamed)?);
            files.extend(
                command.arguments().iter().map(PathBuf::from).filter(|it| program::is_code(it)),
            );
        }
        files.extend(named_files::listed(&preset.files).map_err(misnamed)?);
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
        if preset.form() == Form::Job {
            // The digest does without them, as the drivers that they name are among the libraries.
            let manifests = vulkan::manifests(&preset.env);
            pinned.extend(manifests.iter().flat_map(|it| Fingerprint::new(it)).map(|it| it.file));
        }
        let named = BTreeSet::from_iter(preset.commands().flat_map(named_files::in_arguments));
        let named =
            named.iter().filter(|it| !files.contains(it)).flat_map(|it| Fingerprint::new(it));
        let named = named.collect();
        let workspace = Workspace::new().map_err(Error::scratch)?;
        Ok(Self {
            spec: spec.to_owned(),
            preset,
            limits,
            workspace,
            digest,
            program,
            helper,
            pinned,
            named,
            libraries: OnceLock::new(),
        })
    }

    /// Of the preset and of the files of its programs.
    pub(crate) fn digest(&self) -> &str {
        &self.digest
    }

    /// Of the other files that its commands name.
    pub(crate) fn named_files(&self) -> Fingerprints {
        Fingerprints::of(self.named.iter())
    }

    /// An argument that names a script which is not there, as in `python3 tol.py`.
    pub(crate) fn absent_script(&self) -> Option<&str> {
        let mut arguments =
            self.preset.commands().flat_map(Template::arguments).map(String::as_str);
        let is_plain = |word: &str| !word.contains(['{', ' ', '=']);
        arguments
            .find(|&it| is_plain(it) && program::is_script(it.as_ref()) && !Path::new(it).exists())
    }

    pub(crate) fn dialect(&self) -> Dialect<'_> {
        self.preset.dialect()
    }

    pub(crate) fn test_template(&self) -> Option<&TestTemplate> {
        self.preset.test.as_ref()
    }

    pub(crate) fn has_way_back(&self) -> bool {
        self.preset.write_back.is_some()
    }

    pub(crate) fn writes_spirv(&self) -> bool {
        self.preset.has_product() && self.form() != Form::Job
    }

    pub(crate) fn form(&self) -> Form {
        self.preset.form()
    }

    /// For the preset `name`, which takes jobs: the spec of each driver, with its device.
    pub(crate) fn devices(name: &str, presets: &Presets) -> Vec<(String, String)> {
        let own = vulkan::manifests(&BTreeMap::new())
            .into_iter()
            .map(|it| format!("{name}:{}", it.display()));
        let device = |spec: String| {
            let version = Self::new(&spec, presets, Limits::default()).and_then(|it| it.version());
            Some((spec, version.ok()??))
        };
        [name.to_owned()].into_iter().chain(own).filter_map(device).collect()
    }

    /// How many modules the preset gives to one process, if it has batches.
    pub(crate) fn batch_size(&self) -> Option<usize> {
        self.preset.batch.as_ref().map(|batch| batch.size.get())
    }

    /// The line of the tool's answer to the preset's `version` that holds a number, or its first.
    pub(crate) fn version(&self) -> Result<Option<String>, Error> {
        let Some(command) = &self.preset.version else { return Ok(None) };
        let finished = self.step(command, &self.scratch("")?)?;
        let lines = finished.stdout.lines().chain(finished.stderr.lines()).map(signature::one_line);
        let lines: Vec<String> = lines.filter(|line| !line.is_empty()).collect();
        let numbered = lines.iter().find(|line| line.contains(|c: char| c.is_ascii_digit()));
        Ok(numbered.or(lines.first()).cloned().filter(|_| finished.succeeded()))
    }

    /// Keeps each later `spvsweep drive` to the device that the first one names. Returns that name,
    /// which is also a driver's [`version`](Self::version).
    pub(crate) fn keep_to_one_device(&mut self) -> Result<Option<String>, Error> {
        let is_drive = self.preset.version.as_ref().is_some_and(|it| it.mentions(Slot::This));
        let device = if is_drive { self.version()? } else { None };
        if let Some(device) = &device {
            self.preset.env.insert(vulkan::DEVICE_VARIABLE.to_owned(), device.clone());
        }
        Ok(device)
    }

    /// Gives the case processes of its own.
    pub(crate) fn alone(&self, case: &Case) -> Result<Evidence, Error> {
        self.each_step(case, &self.scratch(files::stage(&case.module()))?)
    }

    /// The same, and notes what those processes load.
    pub(crate) fn watched(&self, case: &Case) -> Result<(Evidence, Libraries), Error> {
        let scratch = Scratch { is_watched: true, ..self.scratch(files::stage(&case.module()))? };
        let evidence = self.each_step(case, &scratch)?;
        Ok((evidence, Libraries::logged_in(scratch.folder.path())))
    }

    /// Of all that the tool was seen to read. A later change to any code among it is an error.
    pub(crate) fn pin(&self, libraries: Libraries) -> Fingerprints {
        let libraries = libraries.fingerprint(&self.pinned);
        // A file that has changed while the tool ran is its log or its output.
        let named = Vec::from_iter(self.named.iter().filter(|it| !it.file.has_changed()));
        let scripts = named.iter().copied().filter(|it| program::is_code(&it.file.path));
        let code = libraries.iter().chain(scripts);
        self.libraries.get_or_init(|| code.map(|it| it.file.clone()).collect());
        Fingerprints::of(libraries.iter().chain(named))
    }

    fn each_step(&self, case: &Case, scratch: &Scratch) -> Result<Evidence, Error> {
        for form in self.preset.forms() {
            match form.of(case) {
                Ok(bytes) => fs::write(scratch.files.input(form), bytes).map_err(Error::scratch)?,
                Err(reason) => {
                    let nothing = Evidence::of_run(Finished::silent(ExitStatus::default()));
                    return Ok(Evidence { product: Product::NotGiven(reason), ..nothing });
                }
            }
        }
        let mut prepare = None;
        if let Some(command) = &self.preset.prepare {
            let finished = self.step(command, scratch)?;
            if !finished.succeeded() {
                scratch.check_room()?;
                return Ok(Evidence::of_run(finished));
            }
            prepare = Some(finished);
        }
        let mut evidence =
            Evidence { prepare, ..Evidence::of_run(self.step(&self.preset.run, scratch)?) };
        if evidence.prepare.is_some() || evidence.run.succeeded() {
            evidence.middle = scratch.middle();
        }
        if evidence.run.succeeded() {
            let write_back = self.preset.write_back.as_ref().map(|it| self.step(it, scratch));
            evidence.write_back = write_back.transpose()?;
            if self.preset.has_product()
                && evidence.write_back.as_ref().is_none_or(Finished::succeeded)
            {
                evidence.product = scratch.product(self.form());
            }
        }
        scratch.check_room()?;
        Ok(evidence)
    }

    /// Shell commands that do to `case`, saved as `file`, what a sweep does.
    pub(crate) fn command_lines(&self, case: &Case, file: &Path) -> Vec<String> {
        let files = Files::beside(file, files::stage(&case.module()));
        self.preset.steps().map(|command| self.shell_line(command, &files)).collect()
    }

    /// The command for someone else to type, with a program that is on `PATH` by its bare name.
    fn shell_line(&self, command: &Template, files: &Files) -> String {
        let words = self.words(command, files);
        let mut words: Vec<String> = words.iter().map(|it| it.to_string_lossy().into()).collect();
        let names = self.preset.program_names(command);
        let is_found = |name: &String| !name.contains('/') && Path::new(&words[0]).ends_with(name);
        if let Some(name) = names.into_iter().find(is_found) {
            words[0] = name;
        } else if command.program() == Slot::This.text() {
            words[0] = "spvsweep".to_owned();
        }
        shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
    }

    fn words(&self, command: &Template, files: &Files) -> Vec<OsString> {
        let this = launcher::this_program().unwrap_or_default();
        let mut words = command.fill(|slot| match slot {
            Slot::This => this.as_os_str(),
            Slot::Program => self.program.as_os_str(),
            Slot::Helper => self.helper.as_os_str(),
            Slot::In => files.input(Form::Spirv).as_os_str(),
            Slot::LlvmIr => files.input(Form::LlvmIr).as_os_str(),
            Slot::Job => files.input(Form::Job).as_os_str(),
            Slot::Mid => files.middle.as_os_str(),
            Slot::Out => files.output.as_os_str(),
            Slot::Stage => OsStr::new(files.stage),
        });
        if command.program().starts_with("~/") {
            words[0] = program::under_home(command.program()).into();
        }
        words
    }

    pub(super) fn scratch(&self, stage: &'static str) -> Result<Scratch, Error> {
        let folder = self.workspace.scratch().map_err(Error::scratch)?;
        Ok(Scratch { files: Files::inside(folder.path(), stage), folder, is_watched: false })
    }

    fn step(&self, command: &Template, scratch: &Scratch) -> Result<Finished, Error> {
        let Output { end, stdout, stderr, .. } =
            self.spawn(command, scratch, self.limits, KEPT_BYTES)?;
        Ok(Finished { end, stdout: scratch.text(&stdout)?, stderr: scratch.text(&stderr)? })
    }

    /// Runs one command in the user's working directory, with `scratch` for its temporary files.
    pub(super) fn spawn(
        &self,
        command: &Template,
        scratch: &Scratch,
        limits: Limits,
        kept: usize,
    ) -> Result<Output, Error> {
        if interrupt::requested() {
            return Err(Error::Interrupted);
        }
        let (words, folder) = (self.words(command, &scratch.files), scratch.folder.path());
        let logging = Libraries::logging_to(folder);
        let logging =
            logging.iter().filter(|_| scratch.is_watched).map(|(name, it)| (*name, it.as_os_str()));
        let own = self.preset.env.iter().map(|(name, value)| (name.as_str(), value.as_ref()));
        let environment = [("TMPDIR", folder.as_os_str())].into_iter().chain(own).chain(logging);
        let output = launcher::command(&words, environment, limits.memory)
            .and_then(|command| process::run(command, limits.timeout, kept, &self.workspace));
        let mut pinned = self.pinned.iter().chain(self.libraries.get().into_iter().flatten());
        if let Some(changed) = pinned.find(|file| file.has_changed()) {
            return Err(Error::Changed(changed.path.clone()));
        }
        let cannot_run = |source| Error::Run { program: PathBuf::from(&words[0]), source };
        let output = output.map_err(cannot_run)?.ok_or(Error::Interrupted)?;
        if command.mentions(Slot::This)
            && let Some(reason) = vulkan::failure_to_open(&String::from_utf8_lossy(&output.stderr))
        {
            return Err(Error::Unusable { spec: self.spec.clone(), reason: reason.to_owned() });
        }
        launcher::failure(&output.stderr).map_or(Ok(output), |source| Err(cannot_run(source)))
    }
}
