//! From a structurizer's name to the structurizer.

use std::sync::OnceLock;

use super::tool::Tool;
use super::{Error, Identity, InProcess, Options, Origin, Subject};
use crate::backend::{Limits, OwnPresets, Presets, Runner};

/// The structurizers that can be named: the built-in versions, presets, and commands.
#[derive(Default)]
pub(crate) struct Catalog {
    own: OwnPresets,
    /// Made only when one is looked for.
    presets: OnceLock<Presets>,
}

impl Catalog {
    pub(crate) fn new(own: OwnPresets) -> Self {
        Self { own, presets: OnceLock::new() }
    }

    /// Whether `spec` names anything, without looking for its program.
    pub(crate) fn check(&self, spec: &str) -> Result<(), Error> {
        match Origin::of_name(spec) == Origin::Tool && !self.presets().knows(spec) {
            true => Err(Error::Unknown(spec.to_owned())),
            false => Ok(()),
        }
    }

    /// Whether all that `spec` runs is named by a preset, and nothing by `spec` itself.
    pub(crate) fn is_preset(&self, spec: &str) -> bool {
        self.presets().names_program_of(spec)
    }

    /// Why the files of `spec` are no longer those of `old`, in words. Nothing is run.
    pub(crate) fn change_in_files(
        &self,
        spec: &str,
        old: &Identity,
    ) -> Result<Option<String>, Error> {
        self.check(spec)?;
        let runner = Runner::new(spec, self.presets(), Limits::default())?;
        let (digest, libraries) = (runner.digest().to_owned(), Some(runner.named_files()));
        Ok(old.change(&Identity { digest, libraries, ..old.clone() }))
    }

    /// An external tool is tried before it is returned.
    pub(crate) fn open(&self, spec: &str, options: Options) -> Result<Box<dyn Subject>, Error> {
        self.check(spec)?;
        Ok(match Origin::of_name(spec) {
            Origin::BuiltIn(version) => Box::new(InProcess(Box::new(version))),
            _ => Box::new(Tool::open(spec, self.presets(), options)?),
        })
    }

    fn presets(&self) -> &Presets {
        self.presets.get_or_init(|| Presets::load(&self.own))
    }
}
