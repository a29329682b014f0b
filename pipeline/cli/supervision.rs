//! The arguments that say how an external tool is run.

use std::num::NonZeroUsize;
use std::time::Duration;

use anyhow::Context;

use super::Globals;
use crate::backend::Limits;
use crate::report::output::note;
use crate::subject::{self, Catalog, Options, Origin, Subject};
use crate::sweep::Choice;

pub(super) const TOOLS: &str = "External tools";
const LONGEST_TIMEOUT: Duration = Duration::from_secs(7 * 24 * 60 * 60);
const MAX_TRIPS: i64 = 100;

#[derive(clap::Args)]
pub(super) struct Jobs {
    /// How many threads work, and how many processes of a tool run at once [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    jobs: Option<u16>,
}

impl Jobs {
    /// 0 is one for each core.
    pub(super) fn count(&self) -> usize {
        self.jobs.unwrap_or(0).into()
    }

    /// Sizes the process's own pool of threads.
    pub(super) fn apply(&self) -> anyhow::Result<()> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.count());
        pool.build_global().context("cannot start the workers")
    }
}

// A doc comment here would replace the command's own in --help.
#[derive(clap::Args)]
pub(super) struct Supervision {
    /// Give tools the real modules. By default a tool gets a skeleton of each function, which has only its control flow
    #[arg(long, help_heading = TOOLS)]
    whole_modules: bool,
    /// Remove every merge instruction from the input, to test a structurizer that has to work them out. Its output must be structured
    #[arg(long)]
    unstructured: bool,
    /// Stop a process of the tool after this time, and record `timeout`
    #[arg(long, help_heading = TOOLS, value_name = "SECONDS", value_parser = seconds,
          default_value_t = Limits::default().timeout.as_secs_f64())]
    timeout: f64,
    /// The most memory that a process of the tool may use. 0 lifts the limit, which a build with sanitizers needs
    #[arg(long, help_heading = TOOLS, value_name = "MIB",
          default_value_t = Limits::default().memory.map_or(0, |bytes| (bytes >> 20) as u32))]
    memory: u32,
    /// Run the tool N times on each input, and record `flaky` if the outcomes differ
    #[arg(long, help_heading = TOOLS, value_name = "N", default_value_t = Options::default().repeat,
          value_parser = clap::value_parser!(u32).range(1..))]
    repeat: u32,
    /// Run the tool N times in a row, each time on its own last output
    #[arg(long, help_heading = TOOLS, value_name = "N", default_value_t = Options::default().trips,
          value_parser = clap::value_parser!(u32).range(1..=MAX_TRIPS))]
    trips: u32,
}

impl Supervision {
    /// What a name after `-s` stands for.
    pub(super) fn choose(&self, name: &str, globals: &Globals) -> Choice {
        let choice = globals.settings.structurizer(name);
        let is_tool = Origin::of_name(&choice.spec) == Origin::Tool;
        if choice.whole_modules && !is_tool {
            note(format!("warning: `{name}` is a built-in version, which ignores `whole_modules`"));
        }
        let whole_modules = is_tool && (self.whole_modules || choice.whole_modules);
        Choice { whole_modules, unstructured: self.unstructured || choice.unstructured, ..choice }
    }

    pub(super) fn warn_if_ignored(&self, choices: &[Choice]) {
        if self.whole_modules && !choices.iter().any(|choice| choice.whole_modules) {
            note("warning: --whole-modules is for external tools; built-in versions ignore it");
        }
    }

    pub(super) fn open(
        &self,
        choice: &Choice,
        batch: Option<NonZeroUsize>,
        catalog: &Catalog,
    ) -> Result<Box<dyn Subject>, subject::Error> {
        let options = Options { unstructured: choice.unstructured, ..self.options(batch) };
        catalog.open(&choice.spec, options)
    }

    pub(super) fn options(&self, batch: Option<NonZeroUsize>) -> Options {
        let limits = Limits {
            timeout: Duration::from_secs_f64(self.timeout),
            memory: (self.memory > 0).then_some(u64::from(self.memory) << 20),
        };
        Options { limits, repeat: self.repeat, trips: self.trips, batch, unstructured: false }
    }
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    let in_range = |seconds: &f64| (0.001..=LONGEST_TIMEOUT.as_secs_f64()).contains(seconds);
    text.parse().ok().filter(in_range).ok_or("expected a number of seconds, from 0.001 to a week")
}
