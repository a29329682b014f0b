//! Hands each function of a module to every run, from one analysis.

use std::panic::{self, AssertUnwindSafe};

use rayon::prelude::*;

use super::queue::{Queue, Work};
use crate::case::Case;
use crate::flow::Function;
use crate::outcome::{Category, Outcome, Status};
use crate::spirv::{Body, Invalid, Module};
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

impl Judges<'_> {
    pub(super) fn module(&self, words: &[u32], out: &impl Verdicts) {
        let module = match read(|| Module::parse(words)) {
            Ok(module) => module,
            Err(outcome) => {
                let outcomes = same_for(self.contenders.iter(), &outcome);
                let rows = FunctionRows::of_module(None, outcomes);
                return out.take(vec![rows], Extent::All);
            }
        };
        let has_any = |takes_modules| self.taking(takes_modules).next().is_some();
        let bodies = if has_any(false) { module.bodies() } else { &[] };
        let whole = has_any(true).then_some(None);
        let units: Vec<Option<&Body>> = bodies.iter().map(Some).chain(whole).collect();
        let judge = |units: &[Option<&Body>], extent| {
            let mut work = Vec::new();
            let wanted = units.iter().filter(|unit| out.wants(unit.map(|body| body.id().0)));
            let rows = wanted.map(|&unit| match unit {
                Some(body) => self.function(&module, body, &mut work),
                None => self.whole(&module, &mut work),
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

    fn function(&self, module: &Module, body: &Body, work: &mut Vec<Work>) -> FunctionRows {
        let analysed = read(|| Function::analyse(module, body));
        let is_unstructured = analysed.as_ref().is_ok_and(|function| !function.is_structured());
        let outcomes = match analysed {
            Err(outcome) => same_for(self.taking(false), &outcome),
            Ok(function) => {
                let verdict = |Contender { run, subject, .. }: &Contender| {
                    let verdict = match subject.receive(&function) {
                        Reception::Judged(outcome) => Verdict::Known(outcome, None),
                        Reception::Wants(mut order) => {
                            let omission = order.omission.take();
                            match self.queue.claim_skeleton(*run, order, work) {
                                Ok(skeleton) => Verdict::Awaited { skeleton, omission },
                                Err(outcome) => Verdict::Known(*outcome, None),
                            }
                        }
                    };
                    (*run, verdict)
                };
                self.taking(false).map(verdict).collect()
            }
        };
        let (id, blocks) = (Some(body.id().0), Some(body.block_count()));
        FunctionRows { id, name: module.name(body.id()), blocks, is_unstructured, outcomes }
    }

    fn whole(&self, module: &Module, work: &mut Vec<Work>) -> FunctionRows {
        let outcomes = match read(|| Case::of_module(module)) {
            Err(outcome) => same_for(self.taking(true), &outcome),
            Ok(case) => {
                let case = case.into();
                let awaited = |&Contender { run, .. }: &Contender| {
                    let skeleton = self.queue.claim_module(run, &case, work);
                    (run, Verdict::Awaited { skeleton, omission: None })
                };
                self.taking(true).map(awaited).collect()
            }
        };
        let blocks = Some(module.bodies().iter().map(Body::block_count).sum());
        FunctionRows::of_module(blocks, outcomes)
    }
}

fn same_for<'a>(
    contenders: impl Iterator<Item = &'a Contender<'a>>,
    outcome: &Outcome,
) -> Vec<(RunId, Verdict)> {
    contenders.map(|contender| (contender.run, Verdict::Known(outcome.clone(), None))).collect()
}

/// Runs one of our own readers. A fault in it costs one row, and not a sweep of hours.
fn read<T>(reader: impl FnOnce() -> Result<T, Invalid>) -> Result<T, Box<Outcome>> {
    match panic::catch_unwind(AssertUnwindSafe(reader)) {
        Ok(read) => read.map_err(|invalid| invalid.outcome().into()),
        Err(_) => {
            let detail = "spvsweep panicked while reading this, before any structurizer saw it";
            Err(Outcome::not_passed(Status::Crashed, Category::Panic, detail).into())
        }
    }
}
