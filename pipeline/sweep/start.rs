//! Begins a sweep's runs, or takes up the unfinished ones of the same command.
//!
//! The runs are in the store before a path is looked at or a tool is tried. However the sweep then
//! fails, a gate meets an unfinished run under its label, and not an older one.

use std::num::NonZeroUsize;
use std::path::Path;
use std::thread;

use rayon::ThreadPool;

use super::inputs::{self, Root};
use super::judge::Contender;
use super::{Entry, Error, Sweep, build_id, cache};
use crate::case::Scope;
use crate::plural::plural;
use crate::store::{Claim, RunPlan, Store, StoredSweep, SweepPlan, check_label};
use crate::subject::{self, InProcess, Options, Origin, Subject};

/// A sweep that is ready to read.
pub(super) struct Started<'s> {
    pub(super) claim: Claim,
    pub(super) resumed: bool,
    pub(super) roots: Vec<Root>,
    pub(super) contenders: Vec<Contender<'s>>,
    pub(super) readers: ThreadPool,
    /// As many as the readers, if any run has a tool. Each runs one process at a time.
    pub(super) runners: Option<ThreadPool>,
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
        match self.check_names() {
            Err(error @ Error::UnknownStructurizer(_)) if !self.hides_a_run(db) => Err(error),
            _ => Ok(self.unchecked_plan()),
        }
    }

    /// Gives up before the start, and leaves no older run in the sight of a gate.
    pub(crate) fn abandon(&self, db: &Path) -> Result<(), Error> {
        self.entries.iter().try_for_each(|entry| check_label(&entry.label))?;
        if self.hides_a_run(db) {
            Store::open_for_writing(db)?.begin(&self.unchecked_plan())?;
        }
        Ok(())
    }

    fn hides_a_run(&self, db: &Path) -> bool {
        let runs = Store::open_read_only(db).and_then(|store| store.runs()).unwrap_or_default();
        runs.iter().any(|run| self.entries.iter().any(|entry| entry.label == run.label))
    }

    fn unchecked_plan(&self) -> SweepPlan {
        let run = |entry: &Entry| RunPlan {
            label: entry.label.clone(),
            structurizer: entry.name.clone(),
            whole_modules: entry.whole_modules,
            unstructured: entry.unstructured,
            tool: None,
        };
        SweepPlan {
            inputs: self.paths.iter().map(|path| path.to_string_lossy().into_owned()).collect(),
            resume_key: Some(inputs::resume_key(&self.paths, &self.games)),
            spvsweep_version: env!("CARGO_PKG_VERSION").to_owned(),
            spvsweep_build: build_id::of_this_program(),
            carved: self.carve,
            shard: self.shard,
            runs: self.entries.iter().map(run).collect(),
        }
    }

    pub(super) fn start(&self, store: &Store, mut plan: SweepPlan) -> Result<Started<'_>, Error> {
        let unfinished = store.claim_unfinished(&plan)?.filter(|(sweep, _)| self.may_resume(sweep));
        let mut resumed = unfinished.is_some();
        let (mut sweep, mut claim) = unfinished.map_or_else(|| store.begin(&plan), Ok)?;

        let roots = inputs::roots(&self.paths)?;
        let jobs = self.jobs.or_else(|| thread::available_parallelism().ok());
        let jobs = jobs.map_or(1, NonZeroUsize::get);
        let readers = pool("sweep", jobs)?;
        let subjects = readers.install(|| self.open_subjects(&mut plan))?;
        let has_tool = self.entries.iter().any(|entry| entry.origin() == Origin::Tool);
        let runners = has_tool.then(|| pool("tool", jobs)).transpose()?;

        if resumed {
            let runs = name(&sweep);
            match plan.difference(&sweep.plan).or_else(|| other_libraries(&plan, &sweep.plan)) {
                None => (self.notify)(&format!("continuing {runs}")),
                Some(why) => {
                    (self.notify)(&format!("starting over instead of continuing {runs}: {why}"));
                    (sweep, claim) = store.begin(&plan)?;
                    resumed = false;
                }
            }
        }
        if !resumed && has_tool {
            store.identify_tools(&sweep.runs, &plan)?;
        }
        let mut contenders = Vec::new();
        for (at, (run, subject)) in sweep.runs.into_iter().zip(subjects).enumerate() {
            let Entry { whole_modules: takes_modules, unstructured, .. } = self.entries[at];
            let origin = self.entries[at].origin();
            if self.tools.cache
                && origin == Origin::Tool
                && let Some(why) = cache::reuse(store, run, &*subject, &readers)?
            {
                (self.notify)(&format!(
                    "{}: not using the cache, because {why}",
                    self.entries[at].label
                ));
            }
            let warning = subject::warning(&*subject, &self.entries[at].label);
            let has_warned = warning.inspect(|warning| (self.notify)(warning)).is_some();
            contenders.push(Contender {
                has_warned,
                run,
                subject,
                origin,
                takes_modules,
                unstructured,
            });
        }
        Ok(Started { claim, resumed, roots, contenders, readers, runners })
    }

    /// The build id shows every change to a built-in version. For all else we need the user's word.
    fn may_resume(&self, sweep: &StoredSweep) -> bool {
        let is_built_in = |entry: &Entry| matches!(entry.origin(), Origin::BuiltIn(_));
        let may = self.resume || self.entries.iter().all(is_built_in);
        if !may && sweep.plan.runs.iter().any(|run| run.tool.is_some()) {
            let runs = name(sweep);
            (self.notify)(&format!("starting over: only --resume continues unfinished {runs}"));
        }
        may
    }

    fn check_names(&self) -> Result<(), Error> {
        let mut external = self.entries.iter().filter(|entry| entry.origin() == Origin::Tool);
        Ok(external.try_for_each(|entry| self.tools.catalog.check(&entry.name))?)
    }

    /// Tries each external tool, and notes in the plan what it is.
    fn open_subjects(&self, plan: &mut SweepPlan) -> Result<Vec<Box<dyn Subject + '_>>, Error> {
        self.check_names()?;
        let mut subjects = Vec::new();
        for (entry, run) in self.entries.iter().zip(&mut plan.runs) {
            let subject: Box<dyn Subject> = match &entry.own {
                Some(own) => Box::new(InProcess(own.as_ref())),
                None => {
                    let options =
                        Options { unstructured: entry.unstructured, ..self.tools.options };
                    self.tools.catalog.open(&entry.name, options)?
                }
            };
            let scope = if run.whole_modules { Scope::WholeModule } else { Scope::Skeleton };
            for remark in subject.remarks(scope) {
                (self.notify)(&format!("{}: {remark}", entry.label));
            }
            run.tool = subject.identity().cloned();
            subjects.push(subject);
        }
        Ok(subjects)
    }
}

fn pool(name: &'static str, jobs: usize) -> Result<ThreadPool, Error> {
    let builder = rayon::ThreadPoolBuilder::new().num_threads(jobs);
    let built = builder.thread_name(move |index| format!("{name}-{index}")).build();
    built.map_err(|error| Error::Threads(error.to_string()))
}

fn other_libraries(ours: &SweepPlan, theirs: &SweepPlan) -> Option<String> {
    let mut runs = ours.runs.iter().zip(&theirs.runs);
    let name = runs.find_map(|(ours, theirs)| ours.libraries()?.changed(theirs.libraries()?))?;
    Some(format!("{name}, which the tool loads, differs"))
}

fn name(sweep: &StoredSweep) -> String {
    let ids: Vec<String> = sweep.runs.iter().map(ToString::to_string).collect();
    format!("{} {}", plural(ids.len() as u64, "run", "runs"), ids.join(", "))
}
