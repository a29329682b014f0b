//! Gives each function of a module its outcome in every run, from one analysis.

use std::panic::{self, AssertUnwindSafe};

use rayon::prelude::*;

use crate::external::{self, Tool};
use crate::flow::Function;
use crate::outcome::{Category, Outcome, Status};
use crate::spirv::{Body, Invalid, Module};
use crate::store::{Extent, FunctionRows, RunId};
use crate::structurize::{self, Structurizer};

/// A larger module is shared among the workers, this many functions at a time. An external tool is
/// slow enough to share, and commit, each function by itself.
const FUNCTIONS_PER_TASK: usize = 64;

/// How a run gets its outcomes.
pub(super) enum Method<'s> {
    InProcess(&'s dyn Structurizer),
    Skeletons(Box<Tool>),
    Modules(Box<Tool>),
}

/// Takes a module's outcomes, from several threads at once.
pub(super) trait Verdicts: Sync {
    /// Whether this function, or with `None` the whole module, still needs its outcomes.
    fn wants(&self, function: Option<u32>) -> bool;

    fn take(&self, functions: Vec<FunctionRows>, extent: Extent);
}

/// The methods of a sweep's runs.
pub(super) struct Judges<'s> {
    by_function: Vec<(RunId, Method<'s>)>,
    by_module: Vec<(RunId, Method<'s>)>,
    task_size: usize,
}

impl<'s> Judges<'s> {
    pub(super) fn new(runs: impl Iterator<Item = (RunId, Method<'s>)>) -> Self {
        let runs: Vec<_> = runs.collect();
        let quick = runs.iter().all(|(_, method)| matches!(method, Method::InProcess(_)));
        let (by_module, by_function) =
            runs.into_iter().partition(|(_, method)| matches!(method, Method::Modules(_)));
        Self { by_function, by_module, task_size: if quick { FUNCTIONS_PER_TASK } else { 1 } }
    }

    pub(super) fn module(&self, words: &[u32], out: &impl Verdicts) -> Result<(), external::Error> {
        let module = match read(|| Module::parse(words)) {
            Ok(module) => module,
            Err(outcome) => {
                let runs = self.by_function.iter().chain(&self.by_module);
                let outcomes = runs.map(|&(run, _)| (run, outcome.clone())).collect();
                let rows = FunctionRows { id: None, name: None, blocks: None, outcomes };
                out.take(vec![rows], Extent::All);
                return Ok(());
            }
        };
        let bodies = if self.by_function.is_empty() { &[] } else { module.bodies() };
        let whole = (!self.by_module.is_empty()).then_some(None);
        let units: Vec<Option<&Body>> = bodies.iter().map(Some).chain(whole).collect();
        let judge = |units: &[Option<&Body>], extent| {
            let wanted = units.iter().filter(|unit| out.wants(unit.map(|body| body.id().0)));
            let rows = wanted.map(|&unit| self.unit(&module, unit));
            rows.collect::<Result<_, _>>().map(|rows| out.take(rows, extent))
        };
        if units.len() <= self.task_size {
            return judge(&units, Extent::All);
        }
        let tasks = units.par_chunks(self.task_size).with_max_len(1);
        tasks.try_for_each(|units| judge(units, Extent::Part))?;
        judge(&[], Extent::Rest)
    }

    /// The rows of one function, or with `None` of the whole module.
    fn unit(&self, module: &Module, body: Option<&Body>) -> Result<FunctionRows, external::Error> {
        let runs = if body.is_some() { &self.by_function } else { &self.by_module };
        let function = body.map(|body| read(|| Function::analyse(module, body)));
        let mut outcomes = Vec::with_capacity(runs.len());
        for (run, method) in runs {
            let outcome = match (method, &function) {
                (_, Some(Err(outcome))) => outcome.clone(),
                (Method::InProcess(it), Some(Ok(function))) => structurize::judge(*it, function),
                (Method::Skeletons(tool), Some(Ok(function))) => tool.judge_function(function)?,
                (Method::Modules(tool), _) => tool.judge_module(module.words())?,
                (_, None) => unreachable!("only `Method::Modules` judges a whole module"),
            };
            outcomes.push((*run, outcome));
        }
        let all_blocks = || module.bodies().iter().map(Body::block_count).sum();
        Ok(FunctionRows {
            id: body.map(|body| body.id().0),
            name: body.and_then(|body| module.name(body.id())),
            blocks: Some(body.map_or_else(all_blocks, Body::block_count)),
            outcomes,
        })
    }
}

/// Runs one of our own readers. A fault in it costs one row, and not a sweep of hours.
fn read<T>(reader: impl FnOnce() -> Result<T, Invalid>) -> Result<T, Outcome> {
    match panic::catch_unwind(AssertUnwindSafe(reader)) {
        Ok(read) => read.map_err(|invalid| invalid.outcome()),
        Err(_) => {
            let detail = "spvsweep panicked while reading this, before any structurizer saw it";
            Err(Outcome::not_passed(Status::Crashed, Category::Panic, detail))
        }
    }
}
