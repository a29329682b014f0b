//! An external structurizer that is known to work: its trips, its repeats, and their verdict.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;

use super::{Error, Examination, Identity, Options, Order, Reception, Subject, Trip, probe};
use crate::backend::{Form, Presets, Runner, TestTemplate};
use crate::case::{Case, End, Evidence, Scope};
use crate::check::{self, Judgement};
use crate::figure::Figure;
use crate::flow::Function;
use crate::interrupt;
use crate::outcome::{Category, Outcome, Status};
use crate::skeleton::Kind;

/// About how much of what a batch refused is tried again.
const RETRIED_WORDS: usize = 1 << 14;

pub(super) struct Tool {
    spec: String,
    runner: Runner,
    options: Options,
    identity: Identity,
    batch_size: usize,
    /// Its outcome in one block on each kind that is left out.
    kind_faults: BTreeMap<Kind, Outcome>,
    has_probed_constructs: AtomicBool,
    suspicion: OnceLock<String>,
}

/// The trips of one case. There is at least one, and only the last can have failed.
struct Attempt(Vec<Trip>);

impl Tool {
    /// Finds the tool that `spec` names, and tries it.
    pub(super) fn open(spec: &str, presets: &Presets, options: Options) -> Result<Self, Error> {
        let mut runner = Runner::new(spec, presets, options.limits)?;
        let misnamed =
            |reason: &str| Error::Misnamed { spec: spec.to_owned(), reason: reason.into() };
        if options.trips > 1 && runner.form() != Form::Spirv {
            return Err(misnamed(
                "--trips feeds a tool its own output, and this one takes no SPIR-V",
            ));
        } else if options.trips > 1 && !runner.writes_spirv() {
            return Err(misnamed("--trips feeds a tool its own output, and this one has no {out}"));
        }
        let device = runner.keep_to_one_device()?;
        let version = || if device.is_some() { Ok(device) } else { runner.version() };
        let (probed, version) = rayon::join(|| probe::one_block(spec, &runner), version);
        let (plain, libraries) = probed?;
        let size = runner.batch_size().map_or(1, |own| options.batch.map_or(own, usize::from));
        // Reading a large tool's libraries takes as long as trying it.
        let (libraries, tried) = rayon::join(
            || runner.pin(libraries),
            || probe::batches_and_kinds(&runner, &plain, size),
        );
        let (libraries, version, (batch_size, kind_faults)) = (Some(libraries), version?, tried?);

        let (limits, trips) = (options.typed_limits(), options.trips);
        let (digest, left_out) =
            (runner.digest().to_owned(), kind_faults.keys().copied().collect());
        let identity =
            Identity { version, digest, libraries, limits, trips, check: check::VERSION, left_out };
        let (spec, has_probed_constructs, suspicion) =
            (spec.to_owned(), false.into(), OnceLock::new());
        let tool = Self {
            spec,
            runner,
            options,
            identity,
            batch_size,
            kind_faults,
            has_probed_constructs,
            suspicion,
        };
        if tool.runner.has_way_back() {
            tool.probe_constructs()?;
        }
        Ok(tool)
    }

    /// Once: at the start if the set-up has a way back to be broken, and else at the first `wrong`.
    fn probe_constructs(&self) -> Result<(), Error> {
        if !self.has_probed_constructs.swap(true, Ordering::Relaxed)
            && let Some(suspicion) =
                probe::plain_constructs(&self.runner, self.options.unstructured)?
        {
            self.suspicion.get_or_init(|| suspicion);
        }
        Ok(())
    }

    /// The attempt that decides each case, and the outcome of all its attempts.
    fn settle(&self, cases: &[&Case]) -> Result<Vec<(Outcome, Attempt)>, Error> {
        let first = self.attempt(cases)?.into_iter();
        let mut settled = Vec::from_iter(first.map(|attempt| (attempt.outcome(), attempt)));
        for run in 2..=self.options.repeat.max(2) {
            let is_open = |outcome: &Outcome| match outcome.status {
                Status::Wrong => false,
                // The machine, and not the tool, may have been the cause.
                Status::Crashed | Status::Timeout => true,
                _ => run <= self.options.repeat,
            };
            let open = cases.iter().zip(&mut settled).filter(|(_, (outcome, _))| is_open(outcome));
            let (cases, open): (Vec<&Case>, Vec<_>) = open.unzip();
            let are_grave = open.iter().all(|(outcome, _)| outcome.status.is_grave());
            let attempts = if are_grave { self.each_alone(&cases) } else { self.attempt(&cases) };
            for (so_far, attempt) in open.into_iter().zip(attempts?) {
                let next = attempt.outcome();
                if next.status == Status::Wrong {
                    *so_far = (next, attempt);
                } else if so_far.0.status != Status::Flaky && next.heading() != so_far.0.heading() {
                    so_far.0 = flaky(&so_far.0, run, &next);
                }
            }
        }
        if settled.iter().any(|(outcome, _)| outcome.status == Status::Wrong) {
            self.probe_constructs()?;
        }
        Ok(settled)
    }

    /// One attempt at each case. Only a pass, or a plain refusal that holds, is taken from a batch.
    fn attempt(&self, cases: &[&Case]) -> Result<Vec<Attempt>, Error> {
        let mut attempts = Vec::with_capacity(cases.len());
        for batch in cases.chunks(self.batch_size) {
            let first = self.travel(batch)?;
            let believes_refusals = self.refusals_hold(batch, &first)?;
            let confirmed =
                first.into_par_iter().zip(batch).with_max_len(1).map(|(attempt, case)| {
                    let status = attempt.outcome().status;
                    let is_believed = status.passes() || believes_refusals && !status.is_grave();
                    if attempt.is_batched() && !is_believed {
                        self.alone(case)
                    } else {
                        Ok(attempt)
                    }
                });
            attempts.extend(confirmed.collect::<Result<Vec<_>, _>>()?);
        }
        Ok(attempts)
    }

    /// A tool that keeps state may refuse a member because of an earlier one, and then recover. So
    /// the refused ones go through again, without the others and in reverse order. Only the smallest
    /// do, as all would take as long again.
    fn refusals_hold(&self, batch: &[&Case], attempts: &[Attempt]) -> Result<bool, Error> {
        let is_refused = |&at: &usize| {
            let status = attempts[at].outcome().status;
            attempts[at].is_batched() && !status.passes() && !status.is_grave()
        };
        let (mut refused, mut words) = (Vec::from_iter((0..batch.len()).filter(is_refused)), 0);
        refused.sort_by_key(|&at| batch[at].words().len());
        refused.retain(|&at| {
            let has_room = words < RETRIED_WORDS;
            words += batch[at].words().len();
            has_room
        });
        refused.sort_by_key(|&at| Reverse(at));
        let again = self.travel(&Vec::from_iter(refused.iter().map(|&at| batch[at])))?;
        Ok(refused.iter().zip(again).all(|(&at, again)| again.outcome() == attempts[at].outcome()))
    }

    fn each_alone(&self, cases: &[&Case]) -> Result<Vec<Attempt>, Error> {
        cases.par_iter().map(|case| self.alone(case)).collect()
    }

    fn alone(&self, case: &Case) -> Result<Attempt, Error> {
        Ok(self.travel(&[case])?.remove(0))
    }

    /// Sends the cases through the tool together, and again those that come back sound.
    fn travel(&self, cases: &[&Case]) -> Result<Vec<Attempt>, Error> {
        let mut attempts = Vec::from_iter(cases.iter().map(|_| Attempt(Vec::new())));
        let mut inputs = Vec::from_iter(cases.iter().map(|&case| case.clone()).enumerate());
        for _ in 0..self.options.trips {
            let answers = self.runner.together(&Vec::from_iter(inputs.iter().map(|it| &it.1)))?;
            if answers.iter().any(did_not_start) {
                probe::one_block(&self.spec, &self.runner)?;
            }
            let answered = std::mem::take(&mut inputs).into_par_iter().zip(answers);
            let trips = answered.map(|((at, input), evidence)| {
                let judgement = check::judge(cases[at], &input, &evidence, self.runner.dialect());
                (at, Trip { input, evidence, judgement })
            });
            for (at, trip) in trips.collect::<Vec<_>>() {
                let Judgement { outcome, output, .. } = &trip.judgement;
                inputs
                    .extend(output.clone().filter(|_| outcome.status.passes()).map(|it| (at, it)));
                attempts[at].0.push(trip);
            }
        }
        // A check that was cut short proves nothing.
        if interrupt::requested() { Err(Error::Interrupted) } else { Ok(attempts) }
    }
}

impl Subject for Tool {
    fn identity(&self) -> Option<&Identity> {
        Some(&self.identity)
    }

    fn batch_size(&self) -> usize {
        self.batch_size
    }

    fn remarks(&self, scope: Scope) -> Vec<String> {
        let is_wanted =
            self.runner.batch_size().is_some() && self.options.batch.is_none_or(|it| it.get() > 1);
        let has_failed = is_wanted && self.batch_size == 1;
        let batches =
            has_failed.then(|| "the tool's answers change when it gets several inputs in one process, so each input gets a process of its own".into());
        if scope == Scope::WholeModule {
            return Vec::from_iter(batches);
        }
        let kinds = Kind::names(&self.identity.left_out)
            .map(|names| format!("the tool fails on these features even without control flow, so they are left out of its skeletons: {names}"));
        let grave = self.kind_faults.iter().filter(|(_, outcome)| outcome.status.is_grave());
        let grave = Kind::names(&grave.map(|(&kind, _)| kind).collect()).map(|names| {
            format!("of those, the tool crashes, hangs or gives a wrong result on: {names}. To see that, run `spvsweep check` on a module that has one")
        });
        batches.into_iter().chain(kinds).chain(grave).collect()
    }

    fn suspicion(&self) -> Option<&str> {
        self.suspicion.get().map(String::as_str)
    }

    fn kind_fault(&self, kind: Kind) -> Option<&Outcome> {
        self.kind_faults.get(&kind)
    }

    fn receive(&self, function: &Function) -> Reception {
        // LLVM IR has no merge instructions in any case.
        if function.is_structured() || self.options.unstructured || self.form() == Form::LlvmIr {
            return Reception::Wants(Order::new(function, &self.identity.left_out));
        }
        let detail = "the function lacks merge instructions; if the tool does not need them, \
                      pass --unstructured";
        Reception::Judged(Outcome::not_passed(Status::Unsupported, Category::Unstructured, detail))
    }

    fn screen(&self, cases: &[&Case]) -> Result<Vec<Outcome>, Error> {
        if self.options.repeat > 1 {
            return self.judge(cases);
        }
        let attempts: Result<Vec<_>, _> =
            cases.chunks(self.batch_size).map(|batch| self.travel(batch)).collect();
        Ok(attempts?.iter().flatten().map(Attempt::outcome).collect())
    }

    fn form(&self) -> Form {
        self.runner.form()
    }

    fn test_template(&self) -> Option<&TestTemplate> {
        self.runner.test_template()
    }

    fn judge(&self, cases: &[&Case]) -> Result<Vec<Outcome>, Error> {
        Ok(self.settle(cases)?.into_iter().map(|(outcome, _)| outcome).collect())
    }

    fn examine(&self, function: &Function) -> Result<Examination, Error> {
        let untried = |outcome| Ok(Examination::Trips { outcome, trips: Vec::new() });
        let order = match self.receive(function) {
            Reception::Judged(outcome) => return untried(outcome),
            Reception::Wants(order) => order,
        };
        let case = match order.case() {
            Ok(case) => case,
            Err(outcome) => return untried(*outcome),
        };
        let (outcome, trips) = self.examine_case(&case)?;
        Ok(Examination::Trips { outcome: outcome.noting(order.omission), trips })
    }

    fn examine_case(&self, case: &Case) -> Result<(Outcome, Vec<Trip>), Error> {
        let (outcome, Attempt(trips)) = self.settle(&[case])?.remove(0);
        Ok((outcome, trips))
    }

    fn command_lines(&self, case: &Case, file: &Path) -> Vec<String> {
        self.runner.command_lines(case, file)
    }
}

impl Attempt {
    fn last(&self) -> &Trip {
        self.0.last().expect("an attempt has a trip")
    }

    fn is_batched(&self) -> bool {
        self.0.iter().any(|trip| trip.evidence.is_batched)
    }

    /// That of the last trip, with the splits of all.
    fn outcome(&self) -> Outcome {
        let mut outcome = self.last().judgement.outcome.clone();
        let splits = self.0.iter().map(|trip| trip.judgement.outcome.figures[Figure::BlockSplits]);
        outcome.figures[Figure::BlockSplits] = splits.sum();
        if let Some(failure) = outcome.failure.as_mut().filter(|_| self.0.len() > 1) {
            failure.detail = format!("on trip {}, {}", self.0.len(), failure.detail);
        }
        outcome
    }
}

/// Whether an exit code is the one with which a shell or a loader says so.
fn did_not_start(evidence: &Evidence) -> bool {
    let says_so = |end| matches!(end, End::Exited(exit) if matches!(exit.code(), Some(126 | 127)));
    evidence.steps().any(|(_, step)| says_so(step.end))
}

fn flaky(first: &Outcome, run: u32, next: &Outcome) -> Outcome {
    let detail = format!("run 1 was {}, and run {run} was {}", describe(first), describe(next));
    Outcome::not_passed(Status::Flaky, Category::named("differing-outcomes"), detail)
}

pub(super) fn describe(outcome: &Outcome) -> String {
    match outcome.detail().or(outcome.note.as_deref()) {
        Some(why) => format!("`{}` ({why})", outcome.status),
        None => format!("`{}`", outcome.status),
    }
}
