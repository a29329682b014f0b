//! The one way to reach a structurizer, whether it is built in, a library user's, or a program.

mod catalog;
mod identity;
mod in_process;
mod order;
mod origin;
mod probe;
mod tool;

use std::path::Path;

use rayon::prelude::*;

pub(crate) use catalog::Catalog;
pub(crate) use identity::{Identity, Options};
pub(crate) use in_process::InProcess;
pub(crate) use order::Order;
pub(crate) use origin::Origin;

pub(crate) use crate::backend::Error;
use crate::backend::{Form, TestTemplate};
use crate::case::{Case, Evidence, Scope};
use crate::check::Judgement;
use crate::flow::Function;
use crate::outcome::Outcome;
use crate::skeleton::Kind;
use crate::spirv::{Body, Module};
use crate::structurize::Examined;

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

    /// What trying it has shown that matters to a run on such cases.
    fn remarks(&self, _: Scope) -> Vec<String> {
        Vec::new()
    }

    /// Why its verdicts so far may be those of a broken set-up, as a clause.
    fn suspicion(&self) -> Option<&str> {
        None
    }

    /// Its outcome in a function of one block, on a kind that its skeletons do without.
    fn kind_fault(&self, _: Kind) -> Option<&Outcome> {
        None
    }

    /// The function's outcome if that can be had at once, and else what to [`judge`](Self::judge).
    fn receive(&self, function: &Function) -> Reception;

    /// The outcome of each case.
    fn judge(&self, cases: &[&Case]) -> Result<Vec<Outcome>, Error>;

    /// The same, quickly: a crash is not run again, and what a batch shows is believed.
    fn screen(&self, cases: &[&Case]) -> Result<Vec<Outcome>, Error> {
        self.judge(cases)
    }

    /// The function's outcome, with all that there is to show for it.
    fn examine(&self, function: &Function) -> Result<Examination, Error>;

    /// The same for a case, as it is. One in this process makes no trips.
    fn examine_case(&self, case: &Case) -> Result<(Outcome, Vec<Trip>), Error> {
        Ok((self.judge(&[case])?.remove(0), Vec::new()))
    }

    /// Shell commands that show what it does with `case`, saved as the binary `file`.
    fn command_lines(&self, case: &Case, file: &Path) -> Vec<String>;

    /// What those commands read, beside `file`.
    fn form(&self) -> Form {
        Form::Spirv
    }

    /// The form that its own test suite takes.
    fn test_template(&self) -> Option<&TestTemplate> {
        None
    }
}

pub(crate) enum Reception {
    Judged(Outcome),
    Wants(Order),
}

pub(crate) enum Examination {
    /// Of the function itself.
    Tree(Examined),
    Trips {
        outcome: Outcome,
        trips: Vec<Trip>,
    },
}

/// The trips of a case. There are none for a structurizer in this process, or once the user has
/// interrupted.
pub(crate) fn trips(subject: &dyn Subject, case: &Case) -> Result<Vec<Trip>, Error> {
    match subject.examine_case(case) {
        Ok((_, trips)) => Ok(trips),
        Err(Error::Interrupted) => Ok(Vec::new()),
        Err(error) => Err(error),
    }
}

/// [`Subject::screen`] on all jobs, none of which takes more than `most` cases at once.
pub(crate) fn screen_in_parallel(
    subject: &dyn Subject,
    cases: &[&Case],
    most: usize,
) -> Result<Vec<Outcome>, Error> {
    let share = cases.len().div_ceil(rayon::current_num_threads()).clamp(1, most);
    let shares: Result<Vec<_>, _> =
        cases.par_chunks(share).map(|share| subject.screen(share)).collect();
    Ok(shares?.into_iter().flatten().collect())
}

/// The outcome of a module as a whole, with its trips. An invalid one makes none.
pub(crate) fn examine_whole(
    subject: &dyn Subject,
    module: &Module,
) -> Result<(Outcome, Vec<Trip>), Error> {
    match Case::of_module(module) {
        Ok(case) => subject.examine_case(&case),
        Err(invalid) => Ok((invalid.outcome(), Vec::new())),
    }
}

/// One pass through an external tool.
pub(crate) struct Trip {
    pub(crate) input: Case,
    pub(crate) evidence: Evidence,
    pub(crate) judgement: Judgement,
}

/// Each function's id with its outcome. A skeleton's caller has no row of its own.
pub(crate) fn judge_module(
    subject: &dyn Subject,
    module: &Module,
) -> Result<Vec<(Option<u32>, Outcome)>, Error> {
    let count = if Scope::of(module) == Scope::Skeleton { 1 } else { usize::MAX };
    let row = |body: &Body| {
        let outcome = match Function::analyse(module, body).map(|it| subject.receive(&it)) {
            Err(invalid) => invalid.outcome(),
            Ok(Reception::Judged(outcome)) => outcome,
            Ok(Reception::Wants(order)) => match order.case() {
                Ok(case) => match subject.judge(&[&case])?.remove(0) {
                    outcome
                        if outcome.status.passes()
                            && let Some(fault) = grave_kind_fault(subject, &order) =>
                    {
                        fault
                    }
                    outcome => outcome.noting(order.omission),
                },
                Err(outcome) => *outcome,
            },
        };
        Ok((Some(body.id().0), outcome))
    };
    module.bodies().iter().take(count).map(row).collect()
}

/// A sweep leaves such a kind out so as to see past it. A verdict on one function must not.
pub(crate) fn grave_kind_fault(subject: &dyn Subject, order: &Order) -> Option<Outcome> {
    let faults = order.left_out.iter().filter_map(|&kind| Some((kind, subject.kind_fault(kind)?)));
    let (kind, outcome) =
        faults.filter(|it| it.1.status.is_grave()).max_by_key(|it| it.1.status.rank())?;
    let mut outcome = outcome.clone();
    let failure = outcome.failure.as_mut()?;
    failure.detail = format!("on the kind {kind} in a function of one block: {}", failure.detail);
    Some(outcome)
}

/// Its [`Subject::suspicion`], as a warning about the run with this label.
pub(crate) fn warning(subject: &dyn Subject, label: &str) -> Option<String> {
    subject.suspicion().map(|suspicion| format!("warning: {label}: {suspicion}"))
}

/// Words as one command for a shell.
pub(crate) fn shell(words: &[&str]) -> String {
    shlex::try_join(words.iter().copied()).unwrap_or_default()
}
