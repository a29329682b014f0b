//! The arguments that name one module, and functions of it.

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};

use super::Globals;
use super::inputs::Inputs;
use super::supervision::Supervision;
use crate::corpus::{Digest, Pick, Picked, Skipped, pick};
use crate::replay;
use crate::report::escape;
use crate::report::output::note;
use crate::spirv::{Body, Id, Module};
use crate::store::{Store, Sweeps};
use crate::sweep::Choice;

/// How many choices an error lists.
const LISTED: usize = 10;
/// `check` holds its modules in memory.
const MAX_CHECKED: usize = 10_000;

#[derive(clap::Args)]
pub(super) struct Target {
    /// A file, or the first hex digits of a stored module's digest
    target: PathBuf,
    /// Only this function: its name, or its id as 12 or %12
    #[arg(long, value_name = "NAME|ID")]
    pub(super) function: Option<String>,
    /// Which module of a file that holds several: the first hex digits of its digest
    #[arg(long, value_name = "DIGEST")]
    module: Option<String>,
}

/// The module that a target names.
pub(super) struct Resolved {
    pub(super) module: Pick,
    /// Whether it was found through the store.
    is_stored: bool,
}

impl Resolved {
    pub(super) fn refuse_as_output(&self, output: &Path, globals: &Globals) -> anyhow::Result<()> {
        let inputs = Inputs::of(globals).file(&self.module.file, "where the module was read from");
        let inputs = match self.is_stored {
            true => inputs.dumps(&globals.db, Sweeps::Holding(self.module.digest)),
            false => inputs,
        };
        inputs.refuse_as_output(output)
    }
}

impl Target {
    /// The one structurizer that it is to be given to.
    pub(super) fn choose(
        &self,
        name: &str,
        supervision: &Supervision,
        globals: &Globals,
    ) -> anyhow::Result<Choice> {
        let choice = supervision.choose(name, globals);
        supervision.warn_if_ignored(std::slice::from_ref(&choice));
        ensure!(
            !choice.whole_modules || self.function.is_none(),
            "`{name}` is to get the whole module: drop --function"
        );
        Ok(choice)
    }

    pub(super) fn resolve(&self, globals: &Globals) -> anyhow::Result<Resolved> {
        let (path, name) = (&self.target, self.target.to_string_lossy());
        if is_digest_prefix(&name) && !path.is_file() {
            ensure!(
                self.module.is_none(),
                "--module picks from a file, and there is no file `{name}`"
            );
            let stored = stored(&name, globals);
            return stored
                .with_context(|| format!("`{name}` is not a file, so it was taken as a digest"));
        }
        path.metadata().with_context(|| format!("cannot read {name}"))?;
        from_file(path, &self.module.as_deref().unwrap_or_default().to_ascii_lowercase())
    }

    /// The functions that `--function` names, or all of them. At least one.
    pub(super) fn bodies<'m>(&self, module: &'m Module) -> anyhow::Result<Vec<&'m Body>> {
        let all = || module.bodies().iter();
        ensure!(all().next().is_some(), "the module has no function with a body");
        let Some(wanted) = self.function.as_deref() else { return Ok(all().collect()) };
        let id = wanted.strip_prefix('%').unwrap_or(wanted).parse().map(Id);
        let matching = |fits: &dyn Fn(&str) -> bool| -> Vec<&Body> {
            all().filter(|body| module.name(body.id()).is_some_and(|name| fits(&name))).collect()
        };
        let readings = [
            all().filter(|body| Ok(body.id()) == id).collect(),
            matching(&|name| name == wanted),
            // glslang appends the parameter types: `shade(vf3;f1;`.
            matching(&|name| name.split('(').next() == Some(wanted)),
        ];
        readings.into_iter().find(|bodies| !bodies.is_empty()).with_context(|| {
            let names = all().map(|body| {
                format!("{} {}", body.id(), module.name(body.id()).unwrap_or_default())
            });
            format!("the module has no function `{wanted}`. It has:{}", list(names))
        })
    }
}

fn is_digest_prefix(text: &str) -> bool {
    (1..=64).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The one stored module whose digest starts with `prefix`, read from its dump.
pub(super) fn stored(prefix: &str, globals: &Globals) -> anyhow::Result<Resolved> {
    ensure!(is_digest_prefix(prefix), "`{prefix}` is not the start of a digest, which is in hex");
    let store = Store::open_read_only(&globals.db)?;
    let digest: Digest = match store.digests_with_prefix(prefix, LISTED as u32 + 1)?.as_slice() {
        [] => bail!("{} has no module whose digest starts with {prefix}", globals.db.display()),
        [digest] => digest.parse()?,
        several => bail!("several digests start with {prefix}:{}", list(several.iter().cloned())),
    };
    Ok(Resolved { module: replay::reread(&store, digest, None)?, is_stored: true })
}

/// What several targets hold.
pub(super) struct All {
    /// Each distinct module of each, in the order of their places.
    pub(super) modules: Vec<Pick>,
    /// The places that could not be read, each with the reason.
    pub(super) losses: Vec<String>,
}

/// Each target is a file, a folder or a stored digest.
pub(super) fn all(targets: &[PathBuf], globals: &Globals) -> anyhow::Result<All> {
    let (mut all, mut all_losses) = (Vec::new(), Vec::new());
    for path in targets {
        if is_digest_prefix(&path.to_string_lossy()) && !path.exists() {
            let target = Target { target: path.clone(), function: None, module: None };
            all.push(target.resolve(globals)?.module);
            continue;
        }
        path.metadata().with_context(|| format!("cannot read {}", path.display()))?;
        let Picked { modules, obstacle, losses } = pick(path, "", MAX_CHECKED);
        ensure!(
            modules.len() <= MAX_CHECKED,
            "{} holds over {MAX_CHECKED} modules, which is too many for this command: use `spvsweep sweep`",
            path.display()
        );
        if modules.is_empty() {
            return Err(no_module(path, obstacle));
        }
        all_losses.extend(losses);
        let start = all.len();
        all.extend(modules.into_values());
        all[start..].sort_by(|a, b| a.place.cmp(&b.place));
    }
    all_losses.sort();
    Ok(All { modules: all, losses: all_losses })
}

fn no_module(path: &Path, obstacle: Option<Skipped>) -> anyhow::Error {
    let why = obstacle.map(|skipped| format!(" ({}): {}", skipped.reason, skipped.detail));
    anyhow!("{} holds no module{}", path.display(), why.unwrap_or_default())
}

fn from_file(file: &Path, prefix: &str) -> anyhow::Result<Resolved> {
    let Picked { mut modules, obstacle, losses } = pick(file, prefix, LISTED);
    let path = file.display();
    if modules.len() > 1 {
        let choices =
            modules.values().map(|module| format!("{:.12} {}", module.digest, module.place));
        bail!("{path} holds several modules; pick one with --module DIGEST:{}", list(choices));
    }
    ensure!(
        !modules.is_empty() || prefix.is_empty(),
        "{path} holds no module whose digest starts with {prefix}"
    );
    let (_, module) = modules.pop_first().ok_or_else(|| no_module(file, obstacle))?;
    losses.iter().for_each(|loss| note(format!("warning: passed over {}", escape::terminal(loss))));
    Ok(Resolved { module, is_stored: false })
}

fn list(mut items: impl Iterator<Item = String>) -> String {
    let lines = items.by_ref().take(LISTED).map(|item| format!("\n  {}", escape::terminal(&item)));
    let lines: String = lines.collect();
    lines + if items.next().is_some() { "\n  and more" } else { "" }
}
