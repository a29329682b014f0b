//! Hands each function of a module to every run, from one analysis.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use rayon::prelude::*;

use super::queue::{Queue, Work};
use crate::case::Case;
use crate::flow::Function;
use crate::outcome::{Category, Outcome, Status};
use crate::spirv::{Body, Invalid, Module, unstructured};
use crate::store::{Extent, FunctionRows, RunId, Verdict};
use crate::subject::{Origin, Reception, Subject};

/// A larger module is shared among the workers, this many functions at a time.
const FUNCTIONS_PER_TASK: usize = 64;

/// One run, and what it tests.
pub(super) struct Contender<'s> {
    pub(super) run: RunId,
    pub(super) subject: Box<dyn Subject + 's>,
    pub(super) origin: Origin,
    /// Whether it has one row for each module, and not for each function.
    pub(super) takes_modules: bool,
    pub(super) unstructured: bool,
    /// Whether the user was told at the start that its set-up is suspect.
    pub(super) has_warned: bool,
}

/// Takes a module's rows, from several threads at once.
pub(super) trait Verdicts: Sync {
    /// Whether this function, or with `None` the whole module, still needs its rows.
    fn wants(&self, function: Option<u32>) -> bool;

    fn take(&self, functions: Vec<FunctionRows>, extent: Extent);
}

pub(super) struct Judges<'a> {
    pub(super) contenders: &'a [Contender<'a>],
    pub(super) queue: &'a Queue,
}

/// One module in both the forms that a run may get.
#[derive(Clone, Copy)]
struct Modules<'m> {
    dumped: &'m Module<'m>,
    /// Without its merge instructions, if any run is to get it so.
    stripped: Option<&'m Read<Module<'m>>>,
}

type Read<T> = Result<T, Box<Outcome>>;

impl<'m> Modules<'m> {
    /// Reads something of each, and tells which of the two a run gets.
    fn read<T>(self, reader: impl Fn(&'m Module<'m>) -> Result<T, Invalid>) -> Both<T> {
        let of_stripped = |module: &'m Read<Module>| {
            module.as_ref().map_err(Box::clone).and_then(|module| read(|| reader(module)))
        };
        Both { dumped: read(|| reader(self.dumped)), stripped: self.stripped.map(of_stripped) }
    }
}

struct Both<T> {
    dumped: Read<T>,
    stripped: Option<Read<T>>,
}

impl<T> Both<T> {
    fn given_to(&self, contender: &Contender) -> &Read<T> {
        self.stripped.as_ref().filter(|_| contender.unstructured).unwrap_or(&self.dumped)
    }
}

impl Judges<'_> {
    pub(super) fn module(&self, words: &[u32], out: &impl Verdicts) {
        let module = match read(|| Module::parse(words)) {
            Ok(module) => module,
            Err(outcome) => {
                let outcomes = self.contenders.iter().map(|it| (it.run, known(&outcome)));
                let rows = FunctionRows::of_module(None, outcomes.collect());
                return out.take(vec![rows], Extent::All);
            }
        };
        let is_wanted = self.contenders.iter().any(|contender| contender.unstructured);
        let stripped = is_wanted.then(|| unstructured::without_merges(&module));
        let stripped = stripped.as_deref().map(|words| read(|| Module::parse(words)));
        let modules = Modules { dumped: &module, stripped: stripped.as_ref() };
        let has_any = |takes_modules| self.taking(takes_modules).next().is_some();
        let bodies = if has_any(false) { module.bodies() } else { &[] };
        let whole = has_any(true).then_some(None);
        let units: Vec<Option<usize>> = (0..bodies.len()).map(Some).chain(whole).collect();
        let judge = |units: &[Option<usize>], extent| {
            let mut work = Vec::new();
            let wanted = units.iter().filter(|unit| out.wants(unit.map(|at| bodies[at].id().0)));
            let rows = wanted.map(|&unit| match unit {
                Some(at) => self.function(modules, at, &mut work),
                None => self.whole(modules, &mut work),
            });
            // The rows go first, as a full queue makes this thread wait.
            out.take(rows.collect(), extent);
            work.into_iter().for_each(|work| self.queue.push(work));
        };
        if units.len() <= FUNCTIONS_PER_TASK {
            return judge(&units, Extent::All);
        }
        let tasks = units.par_chunks(FUNCTIONS_PER_TASK).with_max_len(1);
        tasks.for_each(|units| judge(units, Extent::Part));
        judge(&[], Extent::Rest);
    }

    fn taking(&self, modules: bool) -> impl Iterator<Item = &Contender<'_>> {
        self.contenders.iter().filter(move |contender| contender.takes_modules == modules)
    }

    fn function(&self, modules: Modules, at: usize, work: &mut Vec<Work>) -> FunctionRows {
        let functions = modules.read(|module| Function::analyse(module, &module.bodies()[at]));
        let mut outcomes = Vec::new();
        for contender in self.taking(false) {
            let function = functions.given_to(contender).as_ref();
            let verdict = match function.map(|it| contender.subject.receive(it)) {
                Err(outcome) => known(outcome),
                Ok(Reception::Judged(outcome)) => Verdict::Known(outcome, None),
                Ok(Reception::Wants(mut order)) => {
                    let omission = order.omission.take();
                    match self.queue.claim_skeleton(contender.run, order, work) {
                        Ok(skeleton) => Verdict::Awaited { skeleton, omission },
                        Err(outcome) => known(&outcome),
                    }
                }
            };
            outcomes.push((contender.run, verdict));
        }
        let is_unstructured = functions.dumped.is_ok_and(|function| !function.is_structured());
        let body = &modules.dumped.bodies()[at];
        let (id, blocks) = (Some(body.id().0), Some(body.block_count()));
        FunctionRows { id, name: modules.dumped.name(body.id()), blocks, is_unstructured, outcomes }
    }

    fn whole(&self, modules: Modules, work: &mut Vec<Work>) -> FunctionRows {
        let cases = modules.read(|module| Case::of_module(module).map(Arc::new));
        let mut outcomes = Vec::new();
        for contender in self.taking(true) {
            let verdict = match cases.given_to(contender) {
                Err(outcome) => known(outcome),
                Ok(case) => {
                    let skeleton = self.queue.claim_module(contender.run, case, work);
                    Verdict::Awaited { skeleton, omission: None }
                }
            };
            outcomes.push((contender.run, verdict));
        }
        let blocks = Some(modules.dumped.bodies().iter().map(Body::block_count).sum());
        FunctionRows::of_module(blocks, outcomes)
    }
}

fn known(outcome: &Outcome) -> Verdict {
    Verdict::Known(outcome.clone(), None)
}

/// Runs one of our own readers. A fault in it costs one row, and not a sweep of hours.
fn read<T>(reader: impl FnOnce() -> Result<T, Invalid>) -> Read<T> {
    match panic::catch_unwind(AssertUnwindSafe(reader)) {
        Ok(read) => read.map_err(|invalid| invalid.outcome().into()),
        Err(_) => {
            let detail = "spvsweep panicked while reading this, before any structurizer saw it";
            Err(Outcome::not_passed(Status::Crashed, Category::Panic, detail).into())
        }
    }
}
