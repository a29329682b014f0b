//! Why the gate has no verdict, and what to do about that.

use super::commands::{Commands, RunPair, Scope};
use crate::compare::gate::{Concern, Ruling, Topic, Verdict};
use crate::compare::{Comparison, Match, Partial, Role};
use crate::plural::counted;
use crate::store;

pub(crate) struct Remedy {
    /// Whole sentences: the cause, and then what to do.
    pub(super) advice: String,
    pub(super) command: Option<String>,
}

impl Remedy {
    fn new(advice: impl Into<String>, command: Option<String>) -> Self {
        Self { advice: advice.into(), command }
    }

    /// Those for a verdict. There are none if it is a pass or a failure.
    pub(crate) fn all(
        runs: RunPair,
        comparison: &Comparison,
        verdict: &Verdict,
    ) -> Result<Vec<Self>, store::Error> {
        if verdict.ruling() != Ruling::NoVerdict {
            return Ok(Vec::new());
        }
        let base = runs.stored_base().map(|it| Commands::new(it, runs.setting)).transpose()?;
        let candidate = Commands::new(runs.candidate, runs.setting)?;
        let adviser = Adviser { runs, comparison, verdict, base, candidate };
        // Until both runs are whole, nothing else that was counted means much.
        let mut remedies = adviser.for_incomplete_runs();
        if remedies.is_empty() {
            remedies.extend(adviser.for_pairing());
            remedies.extend(adviser.for_limits());
        }
        Ok(remedies)
    }
}

struct Adviser<'a> {
    runs: RunPair<'a>,
    comparison: &'a Comparison,
    verdict: &'a Verdict<'a>,
    /// `None` for a baseline.
    base: Option<Commands<'a>>,
    candidate: Commands<'a>,
}

impl Adviser<'_> {
    fn is_undecided(&self, topic: Topic) -> bool {
        self.verdict.checks.iter().any(|it| it.topic == topic && it.ruling == Ruling::NoVerdict)
    }

    fn scope(&self, role: Role) -> Scope<'_> {
        let (base, candidate) = (&self.comparison.base, Scope::of(self.runs.candidate));
        match (role, self.runs.stored_base()) {
            (Role::Candidate, _) => candidate,
            (Role::Base, Some(stored)) => Scope::of(stored),
            // A baseline does not say whether it was carved.
            (Role::Base, None) => Scope {
                inputs: &base.inputs,
                whole_modules: base.whole_modules,
                unstructured: base.unstructured,
                ..candidate
            },
        }
    }

    fn for_incomplete_runs(&self) -> Vec<Remedy> {
        let mut remedies = Vec::new();
        let commands = [self.base.as_ref(), Some(&self.candidate)];
        for ((role, run, totals), commands) in self.comparison.sides().into_iter().zip(commands) {
            let sweep = commands.and_then(|it| it.sweep(self.scope(role)));
            remedies.push(match run.partial {
                Some(Partial::Unfinished) => Remedy::new(
                    format!(
                        "The {role}'s sweep is still running, was interrupted or failed, or some of \
                         its shards were not merged. Let it finish, or sweep again."
                    ),
                    sweep,
                ),
                Some(Partial::Shard(_)) => Remedy::new(
                    format!(
                        "The {role} holds one shard of the dump. Join the stores of all its shards \
                         with spvsweep merge, and give the gate the merged run."
                    ),
                    None,
                ),
                None if totals.all.functions == 0 => Remedy::new(
                    format!(
                        "The {role} found no function in `{}`. Check that path, and see what the \
                         sweep skipped.",
                        run.inputs.join(" ")
                    ),
                    commands.map(Commands::skipped),
                ),
                None => continue,
            });
        }
        remedies
    }

    fn for_pairing(&self) -> Option<Remedy> {
        let Self { runs, comparison, .. } = self;
        let [old, new] = [Role::Base, Role::Candidate].map(|role| self.scope(role));
        let sweep_as_the_base = || {
            let advice = format!(
                "The candidate swept `{}`, and the base swept `{}`. Sweep the candidate as the base \
                 was swept, and run the gate on the new run.",
                new.arguments(),
                old.arguments()
            );
            Remedy::new(advice, self.candidate.sweep(old))
        };
        if (old.whole_modules, old.unstructured) != (new.whole_modules, new.unstructured) {
            return Some(sweep_as_the_base());
        }
        if let Some(matching) = self.deciding_match() {
            let advice = format!(
                "Some functions cannot be paired by {}. Paired by {matching}, they give a verdict.",
                comparison.matching
            );
            return Some(Remedy::new(advice, runs.gate(matching)));
        }
        let is_missing = self.is_undecided(Topic::Functions(Concern::Missing));
        if is_missing || comparison.summary.paired == 0 {
            return Some(if old == new { self.for_changed_dump() } else { sweep_as_the_base() });
        }
        self.is_undecided(Topic::Functions(Concern::Ambiguous)).then(|| {
            let advice = format!(
                "Paired by {}, some functions have several possible counterparts. Sweep both \
                 structurizers on one dump, or add a waiver with covers = [\"ambiguous\"] once you \
                 have read the list of changes.",
                comparison.matching
            );
            Remedy::new(advice, runs.compare(comparison.matching))
        })
    }

    /// Another `--match` that finds a regression, or leaves nothing of the base over.
    fn deciding_match(&self) -> Option<Match> {
        let mut alternatives = self.comparison.alternatives.iter();
        let found = alternatives.find(|it| {
            it.left_over == 0 && it.compared > 0
                || self.is_undecided(Topic::OtherMatch(it.matching))
        });
        found.map(|it| it.matching)
    }

    fn for_changed_dump(&self) -> Remedy {
        let scope = self.scope(Role::Candidate);
        let missing = counted(self.verdict.not_compared, self.comparison.base.unit());
        let then = match self.base {
            Some(_) => "sweep the base's structurizer on it again",
            None => {
                "sweep it with the structurizer that the baseline stands for, and write that run with spvsweep baseline"
            }
        };
        let advice = format!(
            "Both runs swept `{}`, but its files changed in between, or could not all be read: the \
             candidate lacks {missing} of the base. Restore those files. If the dump was meant to \
             change, {then}.",
            scope.arguments()
        );
        let command = match &self.base {
            Some(base) => base.sweep(scope),
            None => self.runs.compare(self.comparison.matching),
        };
        Remedy::new(advice, command)
    }

    fn for_limits(&self) -> impl Iterator<Item = Remedy> {
        let checks = self.verdict.checks.iter();
        checks.filter(|it| it.topic == Topic::Limit && it.ruling == Ruling::NoVerdict).map(|it| {
            let advice = format!(
                "The {} cannot be judged, because {}. Remove it from the policy, or gate two runs \
                 that both measure it.",
                it.name, it.message
            );
            Remedy::new(advice, None)
        })
    }
}
