//! The first screen: the verdict, the counts, and what stands out by cause and by game.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use strum::VariantArray;

use super::Context;
use super::cause::{Cause, Kind, Severity};
use super::games::Games;
use super::listing::Listing;
use super::sample::{Cohort, Sample};
use super::text::{self, Bar, Capped, Count};
use crate::compare::gate::{Concern, Ruling, Verdict};
use crate::compare::{Change, Comparison, Role};
use crate::outcome::Status;
use crate::report::verdict;

/// Besides the one that decided the verdict. The grounds have them all.
const MAX_CHECKS: usize = 3;
const MAX_ROWS: usize = 100;
const FIRST_ROWS: usize = 5;
const FIRST_BUGS: usize = 12;

pub(super) struct Banner {
    pub(super) class: &'static str,
    pub(super) word: String,
    pub(super) grounds: String,
    pub(super) remarks: Vec<String>,
}

impl Banner {
    pub(super) fn new(context: &Context, sample: &Sample) -> Self {
        let run = context.candidate();
        let count = run.totals.all;
        let extent = format!(
            "{} in {}",
            Count(count.functions).of(run.about.unit()),
            Count::from(run.totals.games.len()).of("game")
        );
        if let Some((comparison, verdict)) = context.gate {
            return Self::of_pair(comparison, verdict, sample, &extent);
        }
        let mut share = format!(
            "{} of {} {}s pass",
            Count(count.passed),
            Count(count.functions),
            run.about.unit()
        );
        if count.accepted > 0 {
            share += &format!(", {} of them unchecked", Count(count.accepted));
        }
        let (class, word, grounds) = match (&run.about.partial, count.percent()) {
            (Some(partial), _) => {
                ("no-verdict", "PARTIAL".into(), format!("{share}, but the run {partial}"))
            }
            (None, None) => ("no-verdict", "EMPTY".into(), "the run holds no function".into()),
            (None, Some(percent)) => {
                let class = if count.ok() == count.functions { "pass" } else { "neutral" };
                (class, format!("{percent}%"), share)
            }
        };
        let modules = Count(run.totals.modules).of("module");
        let from = if run.about.whole_modules {
            ", each run whole".to_owned()
        } else {
            format!(", from {modules}")
        };
        let remark = (count.functions > 0).then(|| format!("The run has {extent}{from}."));
        Self { class, word, grounds, remarks: Vec::from_iter(remark) }
    }

    fn of_pair(comparison: &Comparison, verdict: &Verdict, sample: &Sample, extent: &str) -> Self {
        let (ruling, grounds) = (verdict.ruling(), verdict::grounds(verdict, comparison));
        // A function that only one run has would move the rate, though nothing changed.
        let is_all_paired = sample.paired[0].functions == sample.sums.functions;
        let (counts, extent) = if is_all_paired {
            (comparison.sides().map(|(.., totals)| totals.all), extent.to_owned())
        } else {
            let paired = Count(sample.paired[0].functions).of(comparison.candidate.unit());
            (sample.paired, format!("the {paired} that both runs have"))
        };
        let rates = match counts.map(|count| count.percent()) {
            [Some(old), Some(new)] if old == new => {
                Some(format!("The pass rate stays at {new}%, over {extent}."))
            }
            [Some(old), Some(new)] => {
                Some(format!("The pass rate went from {old}% to {new}%, over {extent}."))
            }
            _ => None,
        };
        let others = verdict.checks.iter().filter(|check| check.ruling != Ruling::Pass);
        let others = others.filter(|check| !grounds.starts_with(&check.message));
        let others = others.take(MAX_CHECKS).map(|check| format!("Also: {}.", check.message));
        let remarks = rates.into_iter().chain(others).chain(comparison.remarks());
        Self {
            class: ruling.into(),
            word: verdict::ruling_word(ruling).to_owned(),
            grounds: text::prose(&grounds),
            remarks: remarks.map(|remark| text::prose(&remark)).collect(),
        }
    }
}

pub(super) struct Tile {
    pub(super) name: &'static str,
    pub(super) meaning: String,
    pub(super) count: Count,
    /// Whether the list has such functions to lead to.
    pub(super) is_listed: bool,
}

pub(super) fn tiles(context: &Context, sample: &Sample) -> Vec<Tile> {
    let mut kinds = sample.kinds();
    let unlisted = match context.gate {
        Some((comparison, _)) => {
            for &change in Change::VARIANTS {
                kinds.entry(Kind::Change(change)).or_default();
            }
            vec![("unchanged", "the same outcome in both", comparison.summary.unchanged)]
        }
        None => {
            let all = context.candidate().totals.all;
            let tile = |status, count| {
                let kind = Kind::Failing(Severity(status));
                (kind.name(), kind.meaning(), count)
            };
            vec![tile(Status::Ok, all.ok()), tile(Status::Accepted, all.accepted)]
        }
    };
    let listed = kinds.into_iter().map(|(kind, count)| Tile {
        name: kind.name(),
        meaning: kind.meaning().to_owned() + &failing(sample, kind),
        count: Count(count),
        is_listed: count > 0,
    });
    let unlisted = unlisted.into_iter().map(|(name, meaning, count)| Tile {
        name,
        meaning: meaning.to_owned(),
        count: Count(count),
        is_listed: false,
    });
    listed.chain(unlisted).collect()
}

/// `; 3 not passing`, for the one kind whose name does not tell.
fn failing(sample: &Sample, kind: Kind) -> String {
    let cohorts =
        sample.cohorts.iter().filter(|((own, cause), _)| *own == kind && !cause.status().passes());
    match cohorts.map(|(_, cohort)| cohort.functions).sum() {
        count @ 1.. if kind == Kind::Change(Change::New) => {
            format!("; {} not passing", Count(count))
        }
        _ => String::new(),
    }
}

/// The kind of change that decided the verdict, or else the one most worth a look.
pub(super) fn focus(context: &Context, sample: &Sample) -> Option<Kind> {
    use Change::{Better, Changed, Fixed, Missing, New, Regressed, Worse};
    let (_, verdict) = context.gate?;
    let blocking = verdict.blocking.sorted().first().map(|&(concern, _)| kind_of(concern));
    let over_budget = (verdict.ruling() == Ruling::Fail).then_some(Worse);
    let notable =
        [Regressed].into_iter().chain(over_budget).chain((verdict.new_failures > 0).then_some(New));
    let notable = notable.chain([Fixed, Changed, Worse, Better, New, Missing]).map(Kind::Change);
    let kinds = sample.kinds();
    blocking.into_iter().chain(notable).chain([Kind::Ambiguous]).find(|it| kinds.contains_key(it))
}

fn kind_of(concern: Concern) -> Kind {
    match concern {
        Concern::Regressed => Kind::REGRESSED,
        Concern::New => Kind::Change(Change::New),
        Concern::Missing => Kind::Change(Change::Missing),
        Concern::Ambiguous => Kind::Ambiguous,
    }
}

/// The functions in focus, counted in two ways.
pub(super) struct Breakdown {
    pub(super) heading: &'static str,
    /// The class of the bars.
    pub(super) tone: &'static str,
    /// What the causes are: `bug`, `category` or `status`.
    pub(super) noun: &'static str,
    pub(super) causes: Capped<Slice>,
    /// How many of those are shown at first.
    pub(super) shown: usize,
    /// Beside bugs, the causes that are none.
    pub(super) bugless: Capped<Slice>,
    pub(super) games: Capped<Slice>,
}

pub(super) struct Slice {
    pub(super) name: String,
    pub(super) aside: String,
    /// The state of the list that shows its functions.
    pub(super) link: Option<String>,
    pub(super) bar: Bar,
}

impl Breakdown {
    /// `None` if nothing is listed.
    pub(super) fn new(
        context: &Context,
        sample: &Sample,
        focus: Option<Kind>,
        listing: &Listing,
        games: &Games,
    ) -> Option<Self> {
        let mut cohorts = sample.ranked();
        cohorts.retain(|&(kind, ..)| focus.is_none_or(|focus| kind == focus));
        let largest = cohorts.iter().map(|(.., cohort)| cohort.functions).max()?;
        let within = focus.map(|kind| format!("kind={}&", kind.name())).unwrap_or_default();

        let blocking = blocking(context, focus);
        let slice = |&(kind, cause, cohort): &(Kind, &Cause, &Cohort)| {
            let mut aside =
                format!("{}, in {}", cause.status(), Count::from(cohort.games.len()).of("game"));
            let waived = blocking.as_ref().map(|it| cohort.functions - it.get(cause).unwrap_or(&0));
            aside.extend(waived.filter(|&it| it > 0).map(|it| format!(", {} waived", Count(it))));
            let target = listing.number_of(cause).zip(listing.first_of(kind, cause));
            let link = target.map(|(cause, row)| format!("{within}cause={cause}&open={row}"));
            Slice { name: cause.name(), aside, link, bar: Bar::new(cohort.functions, largest) }
        };
        let has_bugs = cohorts.iter().any(|(_, cause, _)| cause.bug.is_some());
        let (mut causes, bugless): (Vec<_>, Vec<_>) =
            cohorts.iter().copied().partition(|(_, cause, _)| cause.bug.is_some() == has_bugs);
        if has_bugs {
            causes.sort_by_key(|(.., cohort)| Reverse(cohort.functions));
        }
        let shown = if has_bugs {
            enough_bugs(causes.iter().map(|(.., it)| it.functions))
        } else {
            FIRST_ROWS
        };

        let mut counts = BTreeMap::<&str, u64>::new();
        for (game, share) in cohorts.iter().flat_map(|(.., cohort)| &cohort.games) {
            *counts.entry(game).or_default() += share.functions;
        }
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|&(game, count)| (u64::MAX - count, games.number_of(game)));
        let by_game = counts.iter().map(|&(game, count)| {
            let mut runs = context.runs.iter().rev();
            let all =
                runs.find_map(|run| run.totals.games.get(game)).filter(|it| it.functions >= count);
            Slice {
                name: text::name(game),
                aside: all
                    .map(|it| format!("has {}", Count(it.functions).of(context.unit())))
                    .unwrap_or_default(),
                link: games.number_of(game).map(|game| format!("{within}game={game}")),
                bar: Bar::new(count, counts[0].1),
            }
        });

        let noun = match cohorts.as_slice() {
            _ if has_bugs => "bug",
            all if all.iter().all(|(_, cause, _)| cause.status().passes()) => "status",
            _ => "category",
        };
        Some(Self {
            heading: heading(focus),
            tone: focus.map_or("failed", Kind::name),
            noun,
            causes: Capped::new(MAX_ROWS, causes.iter().map(slice)),
            shown,
            bugless: Capped::new(MAX_ROWS, bugless.iter().map(slice)),
            games: Capped::new(MAX_ROWS, by_game),
        })
    }
}

/// How many of the largest to show at first: a screenful, or as many as have nine in ten of the functions.
fn enough_bugs(functions: impl Iterator<Item = u64> + Clone) -> usize {
    let all: u64 = functions.clone().sum();
    let ahead = functions.scan(0, |sum, own| Some(std::mem::replace(sum, *sum + own)));
    ahead.take_while(|ahead| 10 * ahead < 9 * all).count().max(FIRST_BUGS)
}

/// How many regressions of each cause are not waived, if regressions are in focus.
fn blocking(context: &Context, focus: Option<Kind>) -> Option<BTreeMap<Cause, u64>> {
    let (_, verdict) = context.gate.filter(|_| focus == Some(Kind::REGRESSED))?;
    let groups = verdict.blocking.sorted().into_iter().filter(|it| it.0 == Concern::Regressed);
    Some(
        groups
            .map(|(_, it)| (Cause::of(Role::Candidate, &it.smallest.row), it.functions))
            .collect(),
    )
}

fn heading(focus: Option<Kind>) -> &'static str {
    match focus {
        Some(Kind::Change(Change::Regressed)) => "What regressed",
        Some(Kind::Change(Change::Missing)) => "What is missing",
        Some(Kind::Change(Change::Changed)) => "What changed",
        Some(Kind::Change(Change::Worse)) => "What got worse",
        Some(Kind::Change(Change::Fixed)) => "What was fixed",
        Some(Kind::Change(Change::Better)) => "What got better",
        Some(Kind::Change(Change::New)) => "What is new",
        Some(Kind::Ambiguous) => "What could not be paired",
        Some(Kind::Failing(_)) | None => "What fails",
    }
}
