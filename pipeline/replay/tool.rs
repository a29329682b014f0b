//! Opens the structurizer of a stored run again, if it may be run.
//!
//! A store may come from anyone, and so may the programs that it names. None is started unless the
//! user trusts it, and its files are still those that were swept.

use super::StoredRun;
use crate::subject::{self, Catalog, Options, Origin, Subject};
use crate::{check, store};

/// Which external tools the user allows to be run.
#[derive(Clone, Copy)]
pub(crate) enum Trust<'a> {
    None,
    /// The programs that presets name, and these structurizers of the user's own.
    Known(&'a [&'a str]),
    All,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Store(#[from] store::Error),
    #[error(transparent)]
    Tool(#[from] subject::Error),
    #[error(
        "run {run} was made by `{spec}` through the Rust library, so this command cannot run that structurizer"
    )]
    Library { run: store::RunId, spec: String },
    #[error("no tool is run with `--tools none`")]
    NoneTrusted,
    #[error(
        "`{0}` is a command that the store names, and such a command is only run with `--tools all`"
    )]
    NotTrusted(String),
    #[error("run {0} was judged by another release's check: sweep again")]
    OtherCheck(store::RunId),
    #[error("`{spec}` is no longer the tool that run {run} swept: {change}. Sweep again")]
    Changed { run: store::RunId, spec: String, change: String },
}

impl StoredRun {
    /// An external tool gets the limits that it had.
    pub(crate) fn reopen(
        &self,
        catalog: &Catalog,
        trust: Trust,
    ) -> Result<Box<dyn Subject>, Error> {
        let (run, spec) = (self.run.id, self.run.structurizer.clone());
        let swept = match (self.run.origin(), self.store.tool(run)?) {
            (Origin::BuiltIn(_), _) => return Ok(catalog.open(&spec, Options::default())?),
            (Origin::Tool, Some(swept)) => swept,
            _ => return Err(Error::Library { run, spec }),
        };
        match trust {
            Trust::None => return Err(Error::NoneTrusted),
            Trust::Known(own) if !catalog.is_preset(&spec) && !own.contains(&spec.as_str()) => {
                return Err(Error::NotTrusted(spec));
            }
            Trust::Known(_) | Trust::All => {}
        }
        let options = swept.options().filter(|_| swept.check == check::VERSION);
        let options = options.ok_or(Error::OtherCheck(run))?;
        let options = Options { unstructured: self.run.unstructured, ..options };
        if let Some(change) = catalog.change_in_files(&spec, &swept)? {
            return Err(Error::Changed { run, spec, change });
        }
        let subject = catalog.open(&spec, options)?;
        match subject.identity().and_then(|now| swept.change(now)) {
            Some(change) => Err(Error::Changed { run, spec, change }),
            None => Ok(subject),
        }
    }
}
