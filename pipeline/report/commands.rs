//! Command lines that work when they are pasted into a shell.

use std::env;
use std::path::{self, Path};

use crate::compare::{Example, Match};
use crate::replay::StoredRun;
use crate::store;
use crate::subject::{Identity, Options, Origin, shell};

/// Where a command will be typed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Folder {
    /// Where spvsweep runs now, so paths stay as they were typed.
    Current,
    Any,
}

#[derive(Clone, Copy)]
pub(crate) struct Setting<'a> {
    pub(crate) folder: Folder,
    /// The configuration that is in use.
    pub(crate) config: Option<&'a Path>,
}

impl Setting<'_> {
    /// ` --config FILE`, or nothing.
    pub(super) fn config(self) -> String {
        self.config.map(|file| self.option("--config", file, "spvsweep.toml")).unwrap_or_default()
    }

    fn store(self, run: &StoredRun) -> String {
        self.option("--db", run.store.path(), "spvsweep.db")
    }

    fn option(self, flag: &str, file: &Path, default: &str) -> String {
        if self.folder == Folder::Current && file == Path::new(default) {
            return String::new();
        }
        format!(" {flag} {}", self.path(file))
    }

    fn path(self, file: &Path) -> String {
        let absolute = path::absolute(file).ok().filter(|_| self.folder == Folder::Any);
        shell(&[&absolute.as_deref().unwrap_or(file).to_string_lossy()])
    }

    /// `cd FOLDER && `, for a command that names something from the current folder.
    fn change_folder(self) -> String {
        let folder = env::current_dir().ok().filter(|_| self.folder == Folder::Any);
        folder.map(|it| format!("cd {} && ", shell(&[&it.to_string_lossy()]))).unwrap_or_default()
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Base<'a> {
    Run(&'a StoredRun),
    Baseline(&'a Path),
}

/// What a sweep reads, and in which form it gives that to a tool.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Scope<'a> {
    pub(super) inputs: &'a [String],
    pub(super) carved: bool,
    pub(super) whole_modules: bool,
    pub(super) unstructured: bool,
}

impl<'a> Scope<'a> {
    pub(super) fn of(StoredRun { run, .. }: &'a StoredRun) -> Self {
        let (carved, whole_modules, unstructured) =
            (run.carved, run.whole_modules, run.unstructured);
        Self { inputs: &run.inputs, carved, whole_modules, unstructured }
    }

    /// The paths, and the flags.
    pub(super) fn arguments(self) -> String {
        // A path must not pass for an option.
        let path = |it: &String| if it.starts_with('-') { format!("./{it}") } else { it.clone() };
        let mut words = Vec::from_iter(self.inputs.iter().map(|it| shell(&[&path(it)])));
        words.extend(self.carved.then(|| "--carve".to_owned()));
        words.extend(self.whole_modules.then(|| "--whole-modules".to_owned()));
        words.extend(self.unstructured.then(|| "--unstructured".to_owned()));
        words.join(" ")
    }
}

/// The commands that lead to one stored run.
pub(super) struct Commands<'a> {
    stored: &'a StoredRun,
    setting: Setting<'a>,
    /// The limits and trips of a tool, where they are not the default.
    tool_options: String,
    /// The start of a command that runs the structurizer.
    program: String,
    /// `--db`, and for a tool `--config`.
    files: String,
}

impl<'a> Commands<'a> {
    pub(super) fn new(stored: &'a StoredRun, setting: Setting<'a>) -> Result<Self, store::Error> {
        let StoredRun { store, run } = stored;
        let is_tool = run.origin() == Origin::Tool;
        // A tool's files may be named from the working directory, also in a preset.
        let is_local = |word: &str| Path::new(word).is_relative() && Path::new(word).exists();
        let is_tied = setting.config.is_some()
            || run.structurizer.split([' ', ':', '=', '\'', '"']).any(is_local);
        let folder = if is_tool && is_tied { setting.change_folder() } else { String::new() };
        Ok(Self {
            stored,
            setting,
            tool_options: store.tool(run.id)?.as_ref().map(tool_options).unwrap_or_default(),
            program: folder + "spvsweep",
            files: setting.store(stored) + &if is_tool { setting.config() } else { String::new() },
        })
    }

    /// `None` if only the program that swept the run has its structurizer.
    fn structurizer(&self) -> Option<&str> {
        let run = &self.stored.run;
        (run.origin() != Origin::Library).then_some(&run.structurizer)
    }

    /// Shows the function or the whole module, or where that cannot be done, saves its module.
    pub(super) fn show(&self, example: &Example) -> String {
        let Self { stored, program, tool_options, files, .. } = self;
        let digest = example.short_digest();
        let unit = match example.row.function {
            Some(id) => Some(format!("--function {id}")),
            None => stored.run.whole_modules.then(|| "--whole-modules".to_owned()),
        };
        let Some((unit, spec)) = unit.zip(self.structurizer()) else {
            return format!(
                "spvsweep extract {digest} -o {digest}.spv{}",
                self.setting.store(stored)
            );
        };
        let (spec, flag) =
            (shell(&[spec]), if stored.run.unstructured { " --unstructured" } else { "" });
        format!("{program} show {digest} {unit} -s {spec}{tool_options}{flag}{files}")
    }

    pub(super) fn triage(&self) -> Option<String> {
        let Self { stored, program, files, .. } = self;
        self.structurizer().map(|_| format!("{program} triage {} -o bugs{files}", stored.run.id))
    }

    /// Makes another run of the same structurizer, under the same label.
    pub(super) fn sweep(&self, scope: Scope) -> Option<String> {
        let (Self { stored, setting, tool_options, .. }, spec) = (self, self.structurizer()?);
        let label = &stored.run.label;
        let spec =
            if label == spec { shell(&[spec]) } else { shell(&[&format!("{label}={spec}")]) };
        Some(format!(
            "{}spvsweep sweep {} -s {spec}{tool_options}{}{}",
            setting.change_folder(),
            scope.arguments(),
            setting.store(stored),
            setting.config()
        ))
    }

    pub(super) fn failures(&self) -> String {
        let run = self.stored.run.id;
        let sql = format!("SELECT * FROM results WHERE run_id = {run} AND category NOTNULL");
        let store = self.setting.store(self.stored);
        format!("spvsweep query --sql {} --format csv{store}", shell(&[&sql]))
    }

    pub(super) fn skipped(&self) -> String {
        let store = self.setting.store(self.stored);
        format!("spvsweep query skipped --run {}{store}", self.stored.run.id)
    }
}

/// Two runs, as `compare` and `gate` take them.
#[derive(Clone, Copy)]
pub(crate) struct RunPair<'a> {
    pub(crate) base: Base<'a>,
    pub(crate) candidate: &'a StoredRun,
    pub(crate) setting: Setting<'a>,
}

impl<'a> RunPair<'a> {
    pub(super) fn stored_base(self) -> Option<&'a StoredRun> {
        if let Base::Run(run) = self.base { Some(run) } else { None }
    }

    /// Lists every change.
    pub(super) fn compare(self, matching: Match) -> Option<String> {
        Some(format!("spvsweep compare {} --format csv", self.arguments(matching)?))
    }

    pub(super) fn gate(self, matching: Match) -> Option<String> {
        Some(format!("spvsweep gate {}{}", self.arguments(matching)?, self.setting.config()))
    }

    /// `None` if the base came from a pipe.
    fn arguments(self, matching: Match) -> Option<String> {
        let Self { base, candidate, setting } = self;
        let mut stores = setting.store(candidate);
        let name = match base {
            Base::Run(StoredRun { store, run }) => {
                if store.path() != candidate.store.path() {
                    stores += &setting.option("--base-db", store.path(), "");
                }
                run.id.to_string()
            }
            Base::Baseline(file) if file.is_file() && !file.starts_with("/dev") => {
                setting.path(file)
            }
            Base::Baseline(_) => return None,
        };
        let matching = (matching != Match::default()).then(|| format!(" --match {matching}"));
        Some(format!("{name} {}{}{stores}", candidate.run.id, matching.unwrap_or_default()))
    }
}

/// A hang under a short timeout is no hang under the default one.
fn tool_options(tool: &Identity) -> String {
    let mut words = tool.unusual_options();
    let usual = Options::default().limits;
    let limits = tool.options().map_or(usual, |options| options.limits);
    if limits.timeout != usual.timeout {
        words.push(format!("--timeout {}", limits.timeout.as_secs_f64()));
    }
    if limits.memory != usual.memory {
        words.push(format!("--memory {}", limits.memory.unwrap_or(0) >> 20));
    }
    words.iter().flat_map(|word| [" ", word]).collect()
}
