//! The result of comparing two runs, and what its reader should be told of it.

use super::alternatives::Alternative;
use super::change::{Change, Role};
use super::pairing::Match;
use super::record::Provenance;
use super::summary::{Coverage, Summary, Totals};
use crate::figure::Figure;
use crate::plural::counted;
use crate::skeleton::Kind;

/// Two runs, and what changed between them in sum.
#[derive(Debug)]
pub(crate) struct Comparison {
    pub(crate) base: Provenance,
    pub(crate) candidate: Provenance,
    pub(crate) matching: Match,
    pub(crate) summary: Summary,
    pub(crate) alternatives: Vec<Alternative>,
    /// Whether both runs have functions left over, whose skeletons are not there to be tried.
    pub(crate) lacks_skeletons: bool,
    /// Whether those could be made, but would have taken too long.
    pub(crate) are_skeletons_untried: bool,
    /// Whether each run's structurizer was tried on any function of several blocks.
    pub(crate) tested_a_branch: [bool; 2],
    /// By skeleton: the base's functions that were left out, since they can have none.
    pub(super) shapeless: u64,
    /// By skeleton: the other unpaired functions of each run that have none.
    pub(super) skeletons_unknown: [u64; 2],
}

impl Comparison {
    pub(crate) fn sides(&self) -> [(Role, &Provenance, &Totals); 2] {
        [
            (Role::Base, &self.base, &self.summary.base),
            (Role::Candidate, &self.candidate, &self.summary.candidate),
        ]
    }

    /// What a reader should know of how the runs were made and paired.
    pub(crate) fn remarks(&self) -> Vec<String> {
        let of_runs = [
            self.on_control_flow(),
            self.on_checks(),
            self.on_trips(),
            self.on_kinds(),
            self.on_branches(),
            self.on_luck(),
        ];
        of_runs.into_iter().flatten().chain(self.on_reuse()).chain(self.on_pairing()).collect()
    }

    fn on_reuse(&self) -> impl Iterator<Item = String> {
        self.sides().into_iter().filter_map(|(role, run, _)| {
            let (all, reused) = run.skeletons.filter(|&(_, reused)| reused > 0)?;
            let all = counted(all.into(), if run.whole_modules { "module" } else { "skeleton" });
            Some(format!("The {role} reused {reused} of {all} from earlier runs, through --cache."))
        })
    }

    fn on_control_flow(&self) -> Option<String> {
        let is_empty = |totals: &Totals| totals.all.functions == 0;
        let runs = match self.tested_a_branch {
            _ if is_empty(&self.summary.base) || is_empty(&self.summary.candidate) => return None,
            [true, true] => return None,
            [false, true] => "The base tested no",
            [true, false] => "The candidate tested no",
            [false, false] => "Neither run tested a",
        };
        Some(format!("{runs} function with a branch, so this says nothing about control flow."))
    }

    fn on_checks(&self) -> Option<String> {
        let (old, new) =
            self.base.check.zip(self.candidate.check).filter(|(old, new)| old != new)?;
        Some(format!(
            "The base was judged by check {old} and the candidate by check {new}. Those are versions \
             of spvsweep's test of a tool's output, so a regression \
             may be an old fault that is newly seen. Sweep the base again to tell."
        ))
    }

    fn on_trips(&self) -> Option<String> {
        let (old, new) = (self.base.trips, self.candidate.trips);
        (old != new).then(|| {
            format!(
                "The runs differ in --trips: the base had {}, and the candidate {new}.",
                counted(old.into(), "trip")
            )
        })
    }

    fn on_kinds(&self) -> Option<String> {
        let [old, new] =
            [&self.base, &self.candidate].map(|run| run.left_out.as_deref().unwrap_or("none"));
        let are_tools = [&self.base, &self.candidate].iter().all(|run| run.check > Some(1));
        let lost = self.candidate.kinds_lost_since(&self.base);
        if old == new || !are_tools && lost.is_empty() && self.matching != Match::Skeleton {
            return None;
        }
        let mut remark = format!(
            "Some skeletons differ between the runs, as each tool gets them without the kinds that \
             it cannot handle: {old} for the base, and {new} for the candidate."
        );
        if let Some(names) = Kind::names(&lost) {
            remark += &format!(
                " Only the candidate fails on {names}, even in a function of one block, so each \
                 function that has such a kind counts as regressed."
            );
        }
        Some(remark)
    }

    /// Only written SPIR-V has added blocks.
    fn on_branches(&self) -> Option<String> {
        let [old, new] = self.sides().map(|(_, _, Totals { figures, .. })| {
            let is_written = figures[Figure::AddedBlocks].is_some();
            figures[Figure::SuperfluousBranches]
                .map(|_| if is_written { "the SPIR-V that it wrote" } else { "its trees" })
        });
        let (old, new) = old.zip(new).filter(|(old, new)| old != new)?;
        Some(format!(
            "The base's superfluous_branches are counted on {old} and the candidate's on {new}, so \
             they are not comparable."
        ))
    }

    fn on_luck(&self) -> Option<String> {
        let is_one_tool = self.base.tool.is_some() && self.base.tool == self.candidate.tool;
        let changes = [Change::Regressed, Change::Fixed, Change::Changed];
        let differ = changes.into_iter().any(|change| self.summary.count(change) > 0);
        (is_one_tool && differ && self.matching != Match::Path).then(|| {
            "Both runs have the same program, libraries and limits. Unless something else that it \
             uses has changed, it is not deterministic: sweep with --repeat N to find the \
             functions on which it is flaky."
                .to_owned()
        })
    }

    fn on_pairing(&self) -> Vec<String> {
        let Coverage { functions, compared } = self.summary.coverage;
        if compared == functions {
            return Vec::new();
        }
        let mut share =
            format!("Compared: {compared} of the base's {}", counted(functions, self.base.unit()));
        if self.shapeless > 0 {
            let count = self.shapeless;
            share += &format!("; {count} invalid or unstructured, and so without a skeleton");
        }
        let mut remarks = vec![share + "."];
        remarks.extend(self.alternatives.iter().map(|it| {
            let mut remark = format!(
                "With --match {}, {} more would be compared, and would show {}.",
                it.matching,
                it.compared,
                counted(it.regressions().len() as u64, "regression")
            );
            if it.left_over > 0 {
                remark +=
                    &format!(" That would still leave {} without a counterpart.", it.left_over);
            }
            remark
        }));
        if self.are_skeletons_untried {
            remarks
                .push("Pairing by skeleton was not tried, because the runs are large.".to_owned());
        }
        for ((role, run, _), count) in self.sides().into_iter().zip(self.skeletons_unknown) {
            remarks.extend((count > 0).then(|| {
                let functions = counted(count, "function");
                format!("The {role} has no skeleton for {functions}: {}.", why_no_skeletons(run))
            }));
        }
        remarks
    }

    /// Each reason why the absence of regressions would prove nothing.
    pub(crate) fn doubts(&self) -> Vec<String> {
        let mut doubts = Vec::new();
        for (role, run, totals) in self.sides() {
            match &run.partial {
                Some(partial) => doubts.push(format!("the {role} {partial}")),
                None if totals.all.functions == 0 => doubts.push(format!("the {role} is empty")),
                None => {}
            }
        }
        if self.base.whole_modules != self.candidate.whole_modules {
            doubts.push("only one of the runs was swept with --whole-modules".to_owned());
        }
        if self.base.unstructured != self.candidate.unstructured {
            doubts.push("only one of the runs was swept with --unstructured".to_owned());
        }
        if doubts.is_empty() && self.summary.paired == 0 {
            doubts.push("the runs have no function in common".to_owned());
        }
        doubts
    }
}

fn why_no_skeletons(run: &Provenance) -> &'static str {
    match run.check {
        _ if run.whole_modules => "it was swept with --whole-modules",
        Some(1) => "an earlier release swept it, so sweep it again",
        _ if run.is_baseline => {
            "the baseline was written by an earlier release, or after its dump had gone"
        }
        _ => {
            "a run of a built-in version needs its dump to make them, and must be in the store that --db names"
        }
    }
}
