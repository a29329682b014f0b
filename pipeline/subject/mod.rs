//! The one way to reach a structurizer, whether it is built in, a library user's, or a program.

mod in_process;
mod probe;
mod tool;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

pub(crate) use in_process::InProcess;

use self::tool::Tool;
pub(crate) use crate::backend::Error;
use crate::backend::{Fingerprints, Limits, Presets};
use crate::check::{Case, Evidence, Judgement};
use crate::flow::Function;
use crate::outcome::Outcome;
use crate::skeleton::{Feature, Features, Skeleton};
use crate::structurize::{Examined, Version};

/// A structurizer under test.
pub(crate) trait Subject: Send + Sync {
    /// `None` for one in this process, which spvsweep's own build identifies.
    fn identity(&self) -> Option<&Identity> {
        None
    }

    /// How many cases [`Self::judge`] should get at once.
    fn batch_size(&self) -> usize {
        1
    }

    /// What trying it has shown that its user should know.
    fn remarks(&self) -> Vec<String> {
        Vec::new()
    }

    /// The function's outcome if that can be had at once, and else what to [`judge`](Self::judge).
    fn receive(&self, function: &Function) -> Reception;

    /// The outcome of each case.
    fn judge(&self, cases: &[&Case]) -> Result<Vec<Outcome>, Error>;

    /// The function's outcome, with all that there is to show for it.
    fn examine(&self, function: &Function) -> Result<Examination, Error>;

    /// Shell commands that show what it does with `case`, saved as the binary `file`.
    fn command_lines(&self, case: &Case, file: &Path) -> Vec<String>;
}

pub(crate) enum Reception {
    Judged(Outcome),
    Wants(Order),
}

/// A skeleton whose outcome is to be a function's.
pub(crate) struct Order {
    pub(crate) skeleton: Skeleton,
    /// What it leaves out of the function, in words.
    pub(crate) omission: Option<String>,
}

pub(crate) enum Examination {
    /// Of the function itself.
    Tree(Examined),
    Trips {
        outcome: Outcome,
        trips: Vec<Trip>,
    },
}

/// One pass through an external tool.
pub(crate) struct Trip {
    pub(crate) input: Case,
    pub(crate) evidence: Evidence,
    pub(crate) judgement: Judgement,
}

/// All that can be seen of what decides an external tool's outcomes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Identity {
    pub(crate) version: Option<String>,
    /// Of its programs and command lines.
    pub(crate) digest: String,
    /// All else that it loads. `None` if that is unknown, or differs between shards.
    pub(crate) libraries: Option<Fingerprints>,
    /// The options that shape its outcomes, as typed.
    pub(crate) limits: String,
    pub(crate) trips: u32,
    /// The [`check::VERSION`](crate::check::VERSION) that judges it.
    pub(crate) check: u32,
    /// What it fails on in a function of one block.
    pub(crate) left_out: Features,
}

impl Identity {
    pub(crate) fn left_out_names(&self) -> Option<String> {
        self.left_out.iter().map(Feature::to_string).reduce(|all, next| format!("{all}, {next}"))
    }
}

/// How an external tool is run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Options {
    pub(crate) limits: Limits,
    /// How often each input is run. One that crashes or times out is run at least twice.
    pub(crate) repeat: u32,
    /// How often in a row, each time on the last output.
    pub(crate) trips: u32,
    /// In place of the preset's own size.
    pub(crate) batch: Option<NonZeroUsize>,
}

impl Default for Options {
    fn default() -> Self {
        Self { limits: Limits::default(), repeat: 1, trips: 1, batch: None }
    }
}

/// The structurizers that can be named: the built-in versions, presets, and commands.
#[derive(Default)]
pub(crate) struct Catalog {
    /// The file with the user's own presets, which is read only when one is looked for.
    config: Option<PathBuf>,
    presets: OnceLock<Presets>,
}

impl Catalog {
    pub(crate) fn new(config: Option<PathBuf>) -> Self {
        Self { config, presets: OnceLock::new() }
    }

    pub(crate) fn is_built_in(spec: &str) -> bool {
        spec.parse::<Version>().is_ok()
    }

    /// Whether `spec` names anything, without looking for its program.
    pub(crate) fn check(&self, spec: &str) -> Result<(), Error> {
        match Self::is_built_in(spec) || self.presets()?.knows(spec) {
            true => Ok(()),
            false => Err(Error::Unknown(spec.to_owned())),
        }
    }

    /// An external tool is tried before it is returned.
    pub(crate) fn open(&self, spec: &str, options: Options) -> Result<Box<dyn Subject>, Error> {
        self.check(spec)?;
        Ok(match spec.parse::<Version>() {
            Ok(version) => Box::new(InProcess(Box::new(version))),
            Err(_) => Box::new(Tool::open(spec, self.presets()?, options)?),
        })
    }

    fn presets(&self) -> Result<&Presets, Error> {
        if let Some(presets) = self.presets.get() {
            return Ok(presets);
        }
        let presets = Presets::load(self.config.as_deref())?;
        Ok(self.presets.get_or_init(|| presets))
    }
}

/// Words as one command for a shell.
pub(crate) fn shell(words: &[&str]) -> String {
    shlex::try_join(words.iter().copied()).unwrap_or_default()
}
