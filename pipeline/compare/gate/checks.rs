//! The conditions of a release. The verdict is the worst of their rulings.

use super::concern::{Concern, Ruling, Tallies, Tally};
use super::policy::{Budget, MinimumRate, PassRates, Policy};
use crate::compare::comparison::Comparison;
use crate::compare::pairing::Match;
use crate::compare::summary::{Growth, Totals};
use crate::figure::Figure;
use crate::plural::counted;
use crate::store::PassCount;

#[derive(Debug)]
pub(crate) struct Check {
    pub(crate) topic: Topic,
    pub(crate) name: String,
    pub(crate) ruling: Ruling,
    pub(crate) message: String,
}

/// What a check is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Topic {
    Runs,
    Functions(Concern),
    /// Another way of matching, which shows a regression that is not waived.
    OtherMatch(Match),
    /// A budget or a pass rate of the policy.
    Limit,
}

fn limit(name: impl Into<String>, ruling: Ruling, message: impl Into<String>) -> Check {
    Check { topic: Topic::Limit, name: name.into(), ruling, message: message.into() }
}

pub(super) fn all(policy: &Policy, comparison: &Comparison, tallies: &Tallies) -> Vec<Check> {
    let doubts = comparison.doubts();
    let (ruling, message) = match doubts.as_slice() {
        [] => (Ruling::Pass, "both are finished and hold functions".to_owned()),
        _ => (Ruling::NoVerdict, doubts.join("; ")),
    };
    let mut checks =
        vec![Check { topic: Topic::Runs, name: "complete runs".to_owned(), ruling, message }];
    let mut concerns = vec![Concern::Regressed, Concern::New, Concern::Missing];
    concerns.extend((comparison.matching != Match::Digest).then_some(Concern::Ambiguous));
    checks.extend(concerns.into_iter().map(|it| functions(it, comparison, tallies)));
    // A waiver for what is missing must not hide what became of it.
    checks.extend(tallies.unseen.iter().map(|(matching, count)| {
        let regressions = counted(*count, "regression");
        let message =
            format!("--match {matching} finds {regressions} among the functions that were not paired one to one");
        let name = format!("pairing by {matching}");
        Check { topic: Topic::OtherMatch(*matching), name, ruling: Ruling::NoVerdict, message }
    }));

    let summary = &comparison.summary;
    let budgets = policy.budgets.iter();
    let mut limits: Vec<Check> =
        budgets.map(|(&of, &limit)| budget(of, limit, comparison)).collect();
    limits.extend(pass_rates(&policy.pass_rate, &summary.candidate));
    // A total over a part of the inputs shows nothing about the whole, either way.
    if comparison.base.partial.is_some() || comparison.candidate.partial.is_some() {
        for limit in &mut limits {
            limit.ruling = Ruling::NoVerdict;
            limit.message = "not judged, as one of the runs is incomplete".to_owned();
        }
    }
    checks.extend(limits);
    checks
}

fn functions(concern: Concern, comparison: &Comparison, tallies: &Tallies) -> Check {
    let matching = comparison.matching;
    let Tally { blocking, waived } = tallies.concerns[concern as usize];
    let (name, what) = match concern {
        Concern::Regressed => ("regressions", "regressed"),
        Concern::New => ("new functions", "with the status wrong, crashed, timeout or flaky"),
        Concern::Missing => ("missing functions", "missing from the candidate"),
        Concern::Ambiguous if matching == Match::Path => ("pairing", "ambiguous by path and name"),
        Concern::Ambiguous => (
            "pairing",
            "ambiguous, as functions with one skeleton have different outcomes in the base",
        ),
    };
    let unit = comparison.candidate.unit();
    let unit = if concern == Concern::New { &format!("new {unit}") } else { unit };
    let mut message = format!("{} {what}", counted(blocking, unit));
    if waived > 0 {
        message += &format!(", besides {waived} waived");
    }
    if concern == Concern::New && tallies.new_failures > 0 {
        message += &format!("; {} new and failing, which does not block", tallies.new_failures);
    }
    let ruling = if blocking == 0 { Ruling::Pass } else { concern.ruling() };
    Check { topic: Topic::Functions(concern), name: name.to_owned(), ruling, message }
}

fn budget(figure: Figure, budget: Budget, comparison: &Comparison) -> Check {
    let name = format!("budget for {figure}");
    let Growth { base, candidate, compared, one_sided } = comparison.summary.growth[figure];
    if (figure, comparison.matching) == (Figure::EscapingValues, Match::Skeleton) && one_sided > 0 {
        return limit(name, Ruling::NoVerdict, format!("a skeleton does not keep its {figure}"));
    }
    if compared == 0 {
        return limit(name, Ruling::NoVerdict, format!("no function has {figure} in both runs"));
    }
    if one_sided > 0 {
        let functions = counted(one_sided, "passing function");
        return limit(
            name,
            Ruling::NoVerdict,
            format!("only one run has {figure} for {functions}"),
        );
    }
    let rise = i128::from(candidate) - i128::from(base);
    let message =
        format!("{figure} went from {base} to {candidate} ({rise:+}); the budget is +{budget}");
    limit(name, Ruling::passes_if(budget.allows(base, candidate)), message)
}

fn pass_rates(rates: &PassRates, totals: &Totals) -> Vec<Check> {
    let overall = rates.overall.map(|minimum| pass_rate(None, minimum, totals.all));
    let mut checks = Vec::from_iter(overall);
    for (game, &minimum) in &rates.games {
        let count = totals.games.get(game).copied().unwrap_or_default();
        checks.push(pass_rate(Some(game), minimum, count));
    }
    if let Some(minimum) = rates.each_game {
        let games = totals.games.iter();
        let games =
            games.filter(|&(game, count)| count.functions > 0 && !rates.games.contains_key(game));
        let (met, missed): (Vec<Check>, Vec<Check>) = games
            .map(|(game, &count)| pass_rate(Some(game), minimum, count))
            .partition(|check| check.ruling == Ruling::Pass);
        if missed.is_empty() {
            let message =
                format!("{} at or above {}", counted(met.len() as u64, "game"), minimum.0);
            checks.push(limit("pass rate of each game", Ruling::Pass, message));
        }
        checks.extend(missed);
    }
    checks
}

fn pass_rate(game: Option<&str>, minimum: MinimumRate, count: PassCount) -> Check {
    let name = game.map_or("pass rate".to_owned(), |game| format!("pass rate of {game}"));
    let within = game.map(|game| format!(" in {game}")).unwrap_or_default();
    let (PassCount { functions, passed, .. }, Some(percent)) = (count, count.percent()) else {
        return limit(name, Ruling::NoVerdict, format!("the candidate has no functions{within}"));
    };
    let message = format!(
        "{passed} of {} pass{within} ({percent}%); the minimum is {}",
        counted(functions, "function"),
        minimum.0
    );
    limit(name, Ruling::passes_if(minimum.is_met(passed, functions)), message)
}
