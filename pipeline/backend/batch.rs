//! Gives a tool many modules in one process, and pins each part of its answer on its member.
//!
//! Whatever cannot be pinned beyond doubt is run again, in a smaller batch or alone. A tool may
//! keep state, so each batch ends in a control member, and its refusals count only if that is taken.

use std::fs;
use std::num::NonZeroUsize;
use std::process::ExitStatus;
use std::sync::LazyLock;
use std::time::Duration;

use memchr::memmem;
use rayon::prelude::*;
use serde::Deserialize;

use super::preset::Preset;
use super::runner::Runner;
use super::template::{Slot, Template};
use super::{Error, Limits};
use crate::case::{Case, End, Evidence, File, Finished, Product};
use crate::check::Pattern;
use crate::skeleton::Skeleton;

/// A batch that prints more than twice this is split.
const KEPT_BYTES: usize = 64 << 20;
/// Higher codes are those of a panic, or of a shell whose child died.
const LAST_ORDINARY_EXIT_CODE: i32 = 100;

static CONTROL: LazyLock<Case> = LazyLock::new(|| Case::of_skeleton(&Skeleton::one_if()));

/// The `batch` key of a preset.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Batch {
    pub(super) size: NonZeroUsize,
    run: Step,
    write_back: Option<Step>,
}

/// A command that reads its members from one file, and prints a part for each.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Step {
    command: Template,
    /// Between two members of its input.
    join: String,
    /// Between two parts of its standard output. A member that it refuses has an empty part.
    split: String,
    /// Between two members' messages on its standard error.
    split_messages: Option<Pattern>,
}

impl Batch {
    pub(super) fn commands(&self) -> impl Iterator<Item = &Template> {
        self.steps().map(|step| &step.command)
    }

    fn steps(&self) -> impl Iterator<Item = &Step> {
        [&self.run].into_iter().chain(&self.write_back)
    }

    pub(super) fn problem(&self, preset: &Preset) -> Option<&'static str> {
        let mentioned = |slot| self.commands().any(|command| command.mentions(slot));
        Some(if self.write_back.is_some() != preset.write_back.is_some() {
            "`batch` needs a `write_back` exactly if the preset has one"
        } else if !preset.forms().all(|form| self.run.command.mentions(form.slot()))
            || preset.forms().count() > 1
        {
            "the command of `batch.run` has no {in}, which stands for the joined modules"
        } else if self.write_back.as_ref().is_some_and(|it| !it.command.mentions(Slot::Mid)) {
            "the command of `batch.write_back` has no {mid}, which stands for the joined parts"
        } else if mentioned(Slot::Out) || mentioned(Slot::Stage) {
            "a batch prints its parts and mixes stages, so it has neither {out} nor {stage}"
        } else if self.steps().any(|step| step.join.is_empty() || step.split.is_empty()) {
            "`join` and `split` of a batch cannot be empty"
        } else {
            return None;
        })
    }
}

/// What one step made of one member.
enum Share {
    Done(Vec<u8>),
    Refused(Finished),
    /// Only a process of its own can tell.
    Unclear,
}

/// A process that did not answer for every member.
struct Derailed {
    /// The member that it was at, if that shows.
    culprit: Option<usize>,
    /// For the members ahead of that one, the parts that it had finished without a word.
    finished: Vec<Option<Vec<u8>>>,
}

impl Runner {
    /// The evidence for each case, from as few processes as the preset allows.
    pub(crate) fn together(&self, cases: &[&Case]) -> Result<Vec<Evidence>, Error> {
        let shares = |step: &Step, slot, members: &[&[u8]]| self.shares(step, slot, members);
        self.or_alone(self.both_steps(cases, shares)?, cases)
    }

    /// Completes a batch's evidence, by running alone each case that has none.
    pub(crate) fn or_alone(
        &self,
        pinned: Vec<Option<Evidence>>,
        cases: &[&Case],
    ) -> Result<Vec<Evidence>, Error> {
        let complete =
            |(evidence, case): (Option<_>, _)| evidence.map_or_else(|| self.alone(case), Ok);
        pinned.into_par_iter().zip(cases.par_iter().copied()).map(complete).collect()
    }

    /// The evidence for each case, if one process for each step gave all of it within `timeout`.
    pub(crate) fn strictly_together(
        &self,
        cases: &[&Case],
        timeout: Duration,
    ) -> Result<Vec<Option<Evidence>>, Error> {
        let limits = Limits { timeout: timeout.min(self.limits.timeout), ..self.limits };
        self.both_steps(cases, |step, slot, members| {
            let unclear = |_| members.iter().map(|_| Share::Unclear).collect();
            Ok(self.one_process(step, slot, members, limits)?.unwrap_or_else(unclear))
        })
    }

    fn both_steps(
        &self,
        cases: &[&Case],
        shares: impl Fn(&Step, Slot, &[&[u8]]) -> Result<Vec<Share>, Error>,
    ) -> Result<Vec<Option<Evidence>>, Error> {
        let Some(batch) = self.preset.batch.as_ref().filter(|_| cases.len() > 1) else {
            return Ok(vec![None; cases.len()]);
        };
        let form = self.form();
        let Ok(members) = cases.iter().map(|case| form.of(case)).collect::<Result<Vec<_>, _>>()
        else {
            return Ok(vec![None; cases.len()]);
        };
        let first =
            shares(&batch.run, form.slot(), &Vec::from_iter(members.iter().map(Vec::as_slice)))?;
        let parts = first.iter().filter_map(|share| match share {
            Share::Done(part) => Some(part.as_slice()),
            Share::Refused(_) | Share::Unclear => None,
        });
        let second =
            batch.write_back.as_ref().map(|it| shares(it, Slot::Mid, &Vec::from_iter(parts)));
        let mut second = second.transpose()?.map(Vec::into_iter);

        let success = || Finished::silent(ExitStatus::default());
        let evidence = |share| {
            let mut evidence = Evidence { is_batched: true, ..Evidence::of_run(success()) };
            match (share, &mut second) {
                (Share::Unclear, _) => return None,
                (Share::Refused(run), _) => evidence.run = run,
                (Share::Done(middle), Some(second)) => {
                    let Some(Share::Done(module)) = second.next() else { return None };
                    evidence.middle = Some(File { name: "mid".into(), bytes: middle });
                    evidence.write_back = Some(success());
                    evidence.product = Product::Module(module);
                }
                (Share::Done(part), None) if self.preset.has_product() => {
                    evidence.product = form.product(part);
                }
                (Share::Done(_), None) => {}
            }
            Some(evidence)
        };
        Ok(first.into_iter().map(evidence).collect())
    }

    /// Runs a step, and after each crash or hang runs it again without the member to blame.
    fn shares(&self, step: &Step, slot: Slot, members: &[&[u8]]) -> Result<Vec<Share>, Error> {
        let mut shares = Vec::from_iter(members.iter().map(|_| Share::Unclear));
        let mut pending = vec![Vec::from_iter(0..members.len())];
        while let Some(mut group) = pending.pop() {
            if group.len() < 2 && group.len() < members.len() {
                continue;
            }
            let bytes = Vec::from_iter(group.iter().map(|&at| members[at]));
            match self.one_process(step, slot, &bytes, self.limits)? {
                Ok(own) => group.into_iter().zip(own).for_each(|(at, share)| shares[at] = share),
                Err(Derailed { culprit: Some(culprit), finished }) => {
                    group.remove(culprit);
                    for (&at, part) in group.iter().zip(finished) {
                        shares[at] = part.map_or(Share::Unclear, Share::Done);
                    }
                    group.retain(|&at| matches!(shares[at], Share::Unclear));
                    pending.push(group);
                }
                Err(_) if group.len() > 1 => {
                    let second_half = group.split_off(group.len() / 2);
                    pending.extend([group, second_half]);
                }
                Err(_) => {}
            }
        }
        Ok(shares)
    }

    fn one_process(
        &self,
        step: &Step,
        slot: Slot,
        members: &[&[u8]],
        limits: Limits,
    ) -> Result<Result<Vec<Share>, Derailed>, Error> {
        // No refusal is taken from the step that writes back.
        let Some(control) = self.form().of(&CONTROL).ok().filter(|_| slot != Slot::Mid) else {
            return self.pin_answers(step, slot, members, limits);
        };
        let mut shares =
            match self.pin_answers(step, slot, &[members, &[&control]].concat(), limits)? {
                Ok(shares) => shares,
                derailed => return Ok(derailed),
            };
        if !matches!(shares.pop(), Some(Share::Done(_))) {
            for share in shares.iter_mut().filter(|share| matches!(share, Share::Refused(_))) {
                *share = Share::Unclear;
            }
        }
        Ok(Ok(shares))
    }

    fn pin_answers(
        &self,
        step: &Step,
        slot: Slot,
        members: &[&[u8]],
        limits: Limits,
    ) -> Result<Result<Vec<Share>, Derailed>, Error> {
        if members.is_empty() {
            return Ok(Ok(Vec::new()));
        }
        let scratch = self.scratch("")?;
        let file = if slot == Slot::Mid {
            &scratch.files.middle
        } else {
            scratch.files.input(self.form())
        };
        fs::write(file, members.join(step.join.as_bytes())).map_err(Error::scratch)?;
        let output = self.spawn(&step.command, &scratch, limits, KEPT_BYTES)?;

        let stderr = scratch.text(&output.stderr)?;
        let messages = step.split_messages.as_ref().map(|it| Vec::from_iter(it.0.split(&stderr)));
        let parts = split(&output.stdout, step.split.as_bytes());
        let are_all_there = |count| count == members.len() && !output.is_clipped;
        let exit = match output.end {
            End::Exited(exit)
                if exit.code().is_some_and(|code| code <= LAST_ORDINARY_EXIT_CODE)
                    && are_all_there(parts.len())
                    && messages.as_ref().is_none_or(|messages| are_all_there(messages.len())) =>
            {
                exit
            }
            _ => {
                // Standard error is unbuffered, so it shows how far the tool got.
                let messages = messages.unwrap_or_default();
                let culprit = messages.len().checked_sub(1).filter(|&at| at + 1 < members.len());
                // The last part may be cut short.
                let whole = if output.is_clipped { 0 } else { parts.len() - 1 };
                let finished = parts.iter().zip(messages).take(whole.min(culprit.unwrap_or(0)));
                let finished = finished.map(|(part, said)| {
                    (!part.is_empty() && said.trim().is_empty()).then(|| part.to_vec())
                });
                return Ok(Err(Derailed { culprit, finished: finished.collect() }));
            }
        };
        let share = |(at, part): (usize, &[u8])| {
            let said = messages.as_ref().map_or("", |messages| messages[at]);
            match (part.is_empty(), said.trim().is_empty()) {
                (false, true) => Share::Done(part.to_vec()),
                // Drivers warn freely, and buffers leave no doubt whose they are.
                (false, false) if slot == Slot::Job => Share::Done(part.to_vec()),
                (true, false) if !exit.success() => {
                    Share::Refused(Finished { stderr: said.to_owned(), ..Finished::silent(exit) })
                }
                _ => Share::Unclear,
            }
        };
        Ok(Ok(parts.into_iter().enumerate().map(share).collect()))
    }
}

fn split<'a>(bytes: &'a [u8], separator: &[u8]) -> Vec<&'a [u8]> {
    let mut start = 0;
    let ends = memmem::find_iter(bytes, separator).chain([bytes.len()]);
    ends.map(|end| &bytes[std::mem::replace(&mut start, end + separator.len())..end]).collect()
}
