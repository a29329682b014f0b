//! From a structurizer's name to the structurizer.

use std::sync::OnceLock;

use super::tool::Tool;
use super::{Error, InProcess, Options, Subject};
use crate::backend::{OwnPresets, Presets};
use crate::structurize::Version;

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

    pub(crate) fn is_built_in(spec: &str) -> bool {
        spec.parse::<Version>().is_ok()
    }

    /// Whether `spec` names anything, without looking for its program.
    pub(crate) fn check(&self, spec: &str) -> Result<(), Error> {
        match Self::is_built_in(spec) || self.presets().knows(spec) {
            true => Ok(()),
            false => Err(Error::Unknown(spec.to_owned())),
        }
    }

    /// An external tool is tried before it is returned.
    pub(crate) fn open(&self, spec: &str, options: Options) -> Result<Box<dyn Subject>, Error> {
        self.check(spec)?;
        Ok(match spec.parse::<Version>() {
            Ok(version) => Box::new(InProcess(Box::new(version))),
            Err(_) => Box::new(Tool::open(spec, self.presets(), options)?),
        })
    }

    fn presets(&self) -> &Presets {
        self.presets.get_or_init(|| Presets::load(&self.own))
    }
}
