//! Begins a sweep's runs, or takes up the unfinished ones of the same command.
//!
//! The runs are in the store before a path is looked at or a tool is tried. However the sweep then
//! fails, a gate meets an unfinished run under its label, and not an older one.

use std::path::Path;

use super::inputs::{self, Root};
use super::judge::{Judges, Method};
use super::{Entry, Error, Subject, Sweep, build_id};
use crate::external::{Options, Presets, Tool};
use crate::store::{Claim, RunPlan, Store, StoredSweep, SweepPlan, ToolIdentity, check_label};

/// A sweep that is ready to read.
pub(super) struct Started<'s> {
    pub(super) claim: Claim,
    pub(super) resumed: bool,
    pub(super) roots: Vec<Root>,
    pub(super) judges: Judges<'s>,
}

impl Sweep<'_> {
    /// Refuses what is wrong with the request itself.
    pub(super) fn plan(&self, db: &Path) -> Result<SweepPlan, Error> {
        if self.paths.is_empty() || self.entries.is_empty() {
            return Err(Error::Empty);
        }
        for (at, Entry { label, .. }) in self.entries.iter().enumerate() {
            check_label(label)?;
            if self.entries[..at].iter().any(|earlier| earlier.label == *label) {
                return Err(Error::DuplicateLabel(label.clone()));
            }
        }
        // A misspelt name leaves no run behind, unless that would expose an older one to a gate.
        if let Err(error @ Error::UnknownStructurizer(_)) = self.presets() {
            let runs = Store::open_read_only(db).and_then(|store| store.runs()).unwrap_or_default();
            if !runs.iter().any(|run| self.entries.iter().any(|entry| entry.label == run.label)) {
                return Err(error);
            }
        }
        let run = |Entry { label, subject }: &Entry| RunPlan {
            label: label.clone(),
            structurizer: subject.name().to_owned(),
            whole_modules: self.tools.whole_modules && matches!(subject, Subject::External(_)),
            tool: None,
        };
        Ok(SweepPlan {
            inputs: self.paths.iter().map(|path| path.to_string_lossy().into_owned()).collect(),
            resume_key: Some(inputs::resume_key(&self.paths)),
            spvsweep_version: env!("CARGO_PKG_VERSION").to_owned(),
            spvsweep_build: build_id::of_this_program(),
            carved: self.carve,
            shard: self.shard,
            runs: self.entries.iter().map(run).collect(),
        })
    }

    pub(super) fn start(&self, store: &Store, mut plan: SweepPlan) -> Result<Started<'_>, Error> {
        let unfinished = store.claim_unfinished(&plan)?.filter(|(sweep, _)| self.may_resume(sweep));
        let mut resumed = unfinished.is_some();
        let (mut sweep, mut claim) = unfinished.map_or_else(|| store.begin(&plan), Ok)?;

        let roots = inputs::roots(&self.paths)?;
        let methods = self.methods(&mut plan)?;

        if resumed {
            let runs = name(&sweep);
            match plan.difference(&sweep.plan) {
                None => (self.notify)(&format!("continuing {runs}")),
                Some(why) => {
                    (self.notify)(&format!("starting over instead of continuing {runs}: {why}"));
                    (sweep, claim) = store.begin(&plan)?;
                    resumed = false;
                }
            }
        }
        if !resumed && plan.runs.iter().any(|run| run.tool.is_some()) {
            store.identify_tools(&sweep.runs, &plan)?;
        }
        let judges = Judges::new(sweep.runs.into_iter().zip(methods));
        Ok(Started { claim, resumed, roots, judges })
    }

    /// The build id shows every change to a built-in version. For all else we need the user's word.
    fn may_resume(&self, sweep: &StoredSweep) -> bool {
        let built_in = |entry: &Entry| matches!(entry.subject, Subject::BuiltIn(_));
        let may = self.resume || self.entries.iter().all(built_in);
        if !may && sweep.plan.runs.iter().any(|run| run.tool.is_some()) {
            let runs = name(sweep);
            (self.notify)(&format!("starting over: only --resume continues unfinished {runs}"));
        }
        may
    }

    /// The presets, if the sweep has an external tool.
    fn presets(&self) -> Result<Option<Presets>, Error> {
        let mut presets = None;
        for entry in &self.entries {
            let Subject::External(spec) = &entry.subject else { continue };
            let known = match &presets {
                Some(presets) => presets,
                None => presets.insert(Presets::load(self.tools.config.as_deref())?),
            };
            if !known.knows(spec) {
                return Err(Error::UnknownStructurizer(spec.clone()));
            }
        }
        Ok(presets)
    }

    /// Tries each external tool, and notes in the plan what it is.
    fn methods(&self, plan: &mut SweepPlan) -> Result<Vec<Method<'_>>, Error> {
        let presets = self.presets()?;
        let mut methods = Vec::new();
        for (entry, run) in self.entries.iter().zip(&mut plan.runs) {
            methods.push(match &entry.subject {
                Subject::BuiltIn(version) => Method::InProcess(version),
                Subject::Custom(structurizer) => Method::InProcess(structurizer.as_ref()),
                Subject::External(spec) => {
                    let presets = presets.as_ref().expect("loaded for any external tool");
                    let tool = Box::new(Tool::open(spec, presets, self.tools.options)?);
                    run.tool = Some(identity(&tool, self.tools.options));
                    if run.whole_modules { Method::Modules(tool) } else { Method::Skeletons(tool) }
                }
            });
        }
        Ok(methods)
    }
}

fn identity(tool: &Tool, Options { timeout, memory, repeat }: Options) -> ToolIdentity {
    let (seconds, mebibytes) = (timeout.as_secs_f64(), memory.unwrap_or(0) >> 20);
    ToolIdentity {
        version: tool.version().map(str::to_owned),
        digest: tool.digest().to_owned(),
        limits: format!("--timeout {seconds} --memory {mebibytes} --repeat {repeat}"),
    }
}

fn name(sweep: &StoredSweep) -> String {
    let ids: Vec<String> = sweep.runs.iter().map(ToString::to_string).collect();
    format!("{} {}", if ids.len() == 1 { "run" } else { "runs" }, ids.join(", "))
}
