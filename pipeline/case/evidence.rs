//! What a tool did with one module, before anyone has judged it.

use std::process::ExitStatus;
use std::time::Duration;

#[derive(Clone, Debug)]
pub(crate) struct Evidence {
    /// Present if the preset has such a step, and it succeeded.
    pub(crate) prepare: Option<Finished>,
    /// Or `prepare`, if that failed: either is the tool under test.
    pub(crate) run: Finished,
    /// Present if `run` succeeded and the preset has such a step.
    pub(crate) write_back: Option<Finished>,
    /// The tool's own form of the module.
    pub(crate) middle: Option<File>,
    pub(crate) product: Product,
    /// Whether it shared its processes with other modules.
    pub(crate) is_batched: bool,
}

impl Evidence {
    /// That of a first step which leaves nothing.
    pub(crate) fn of_run(run: Finished) -> Self {
        Self {
            prepare: None,
            run,
            write_back: None,
            middle: None,
            product: Product::Nothing,
            is_batched: false,
        }
    }

    pub(crate) fn steps(&self) -> impl Iterator<Item = (&'static str, &Finished)> {
        let run = (!matches!(self.product, Product::NotGiven(_))).then_some(("run", &self.run));
        let prepare = self.prepare.iter().map(|it| ("prepare", it));
        prepare.chain(run).chain(self.write_back.iter().map(|it| ("write_back", it)))
    }
}

/// A process, or one module's share of it.
#[derive(Clone, Debug)]
pub(crate) struct Finished {
    pub(crate) end: End,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Finished {
    pub(crate) fn silent(exit: ExitStatus) -> Self {
        Self { end: End::Exited(exit), stdout: String::new(), stderr: String::new() }
    }

    pub(crate) fn succeeded(&self) -> bool {
        matches!(self.end, End::Exited(status) if status.success())
    }

    /// All that it printed, standard error first.
    pub(crate) fn said(&self) -> String {
        [self.stderr.as_str(), &self.stdout].join("\n")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum End {
    Exited(ExitStatus),
    TimedOut(Duration),
}

#[derive(Clone, Debug)]
pub(crate) struct File {
    pub(crate) name: String,
    pub(crate) bytes: Vec<u8>,
}

/// What came back to be checked.
#[derive(Clone, Debug)]
pub(crate) enum Product {
    /// The tool is not asked to write SPIR-V, or did not get that far.
    Nothing,
    /// With the reason that `{out}` could not be read.
    Missing(String),
    Module(Vec<u8>),
    /// What a driver made of a job's inputs, as JSON.
    Buffers(Vec<u8>),
    /// The tool was not started, since the case has no form that it takes. With the reason.
    NotGiven(String),
}
