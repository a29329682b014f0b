//! Command lines that work when they are pasted into a shell, in any folder.

use std::env;
use std::path::{self, Path};

use super::Base;
use crate::compare::{Example, Match};
use crate::replay::StoredRun;
use crate::store;
use crate::subject::{Identity, Options, Origin, shell};

/// The arguments that lead to one stored run, quoted.
pub(super) struct Commands {
    run: String,
    store: String,
    /// `-s` and all that it needs. `None` if only the program that swept the run has its structurizer.
    structurizer: Option<String>,
    /// The start of a command that runs the structurizer.
    program: String,
    /// Empty for a built-in.
    presets: String,
    takes_modules: bool,
}

impl Commands {
    pub(super) fn new(stored: &StoredRun, config: Option<&Path>) -> Result<Self, store::Error> {
        let StoredRun { store, run } = stored;
        let (is_tool, spec) = (run.origin() == Origin::Tool, shell(&[&run.structurizer]));
        let mut options = store.tool(run.id)?.as_ref().map(tool_options).unwrap_or_default();
        options.extend(run.unstructured.then_some(" --unstructured"));
        // A tool's files may be named from the working directory, also in a preset.
        let is_local = |word: &str| Path::new(word).is_relative() && Path::new(word).exists();
        let is_tied =
            config.is_some() || run.structurizer.split([' ', ':', '=', '\'', '"']).any(is_local);
        let folder = env::current_dir().ok().filter(|_| is_tool && is_tied);
        let cd = folder.map(|folder| format!("cd {} && ", shell(&[&folder.to_string_lossy()])));
        Ok(Self {
            run: run.id.to_string(),
            takes_modules: run.whole_modules,
            store: option("--db", Some(store.path())),
            program: cd.unwrap_or_default() + "spvsweep",
            presets: option("--config", config.filter(|_| is_tool)),
            structurizer: (run.origin() != Origin::Library).then(|| spec + &options),
        })
    }

    /// Shows the function or the whole module, or where that cannot be done, saves its module.
    pub(super) fn show(&self, example: &Example) -> String {
        let (digest, Self { store, program, presets, .. }) = (example.short_digest(), self);
        let unit = match example.row.function {
            Some(id) => Some(format!("--function {id}")),
            None => self.takes_modules.then(|| "--whole-modules".to_owned()),
        };
        match unit.zip(self.structurizer.as_ref()) {
            Some((unit, spec)) => {
                format!("{program} show {digest} {unit} -s {spec}{store}{presets}")
            }
            None => format!("spvsweep extract {digest} -o {digest}.spv{store}"),
        }
    }

    pub(super) fn triage(&self) -> Option<String> {
        let Self { run, store, program, presets, structurizer, .. } = self;
        structurizer.as_ref().map(|_| format!("{program} triage {run} -o bugs{store}{presets}"))
    }

    pub(super) fn failures(&self) -> String {
        let sql = format!("SELECT * FROM results WHERE run_id = {} AND category NOTNULL", self.run);
        format!("spvsweep query --sql {} --format csv{}", shell(&[&sql]), self.store)
    }
}

/// What follows `compare` or `gate` to name the pair. `None` if the base came from a pipe.
pub(super) fn pair(base: Base, candidate: &StoredRun, matching: Match) -> Option<String> {
    let (name, base_store) = match base {
        Base::Run(StoredRun { store, run }) => {
            (run.id.to_string(), Some(store.path()).filter(|&it| it != candidate.store.path()))
        }
        Base::Baseline(file) => {
            let file = file.canonicalize().ok().filter(|it| it.is_file())?;
            (shell(&[&file.to_string_lossy()]), None)
        }
    };
    let matching = (matching != Match::default()).then(|| format!(" --match {matching}"));
    let stores = option("--db", Some(candidate.store.path())) + &option("--base-db", base_store);
    Some(format!("{name} {}{}{stores}", candidate.run.id, matching.unwrap_or_default()))
}

/// ` --flag /the/file`, or nothing.
pub(super) fn option(flag: &str, file: Option<&Path>) -> String {
    let Some(file) = file else { return String::new() };
    let file = path::absolute(file).unwrap_or_else(|_| file.to_owned());
    format!(" {flag} {}", shell(&[&file.to_string_lossy()]))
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
