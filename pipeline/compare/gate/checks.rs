//! The conditions of a release. The verdict is the worst of their rulings.

use strum::{Display, IntoStaticStr};

use super::policy::{Budget, MinimumRate, PassRates, Policy};
use super::{Concern, Tally};
use crate::compare::summary::{Growth, PassCount, Totals};
use crate::compare::{Comparison, Match, counted};
use crate::figure::Figure;

/// In rising order of precedence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Ruling {
    Pass,
    NoVerdict,
    Fail,
}

impl Ruling {
    fn passes_if(holds: bool) -> Self {
        if holds { Self::Pass } else { Self::Fail }
    }
}

#[derive(Debug)]
pub(crate) struct Check {
    pub(crate) name: String,
    pub(crate) ruling: Ruling,
    pub(crate) message: String,
}

fn check(name: impl Into<String>, ruling: Ruling, message: impl Into<String>) -> Check {
    Check { name: name.into(), ruling, message: message.into() }
}

pub(super) fn all(policy: &Policy, comparison: &Comparison, tallies: &[Tally; 4]) -> Vec<Check> {
    let doubts = comparison.doubts();
    let mut checks = vec![match doubts.as_slice() {
        [] => check("complete runs", Ruling::Pass, "both are finished and hold functions"),
        _ => check("complete runs", Ruling::NoVerdict, doubts.join("; ")),
    }];
    let mut concerns = vec![Concern::Regressed, Concern::New, Concern::Missing];
    concerns.extend((comparison.matching == Match::Path).then_some(Concern::Ambiguous));
    checks
        .extend(concerns.into_iter().map(|concern| functions(concern, tallies[concern as usize])));

    let summary = &comparison.summary;
    let budgets = policy.budgets.iter();
    let mut limits: Vec<Check> =
        budgets.map(|(&figure, &limit)| budget(figure, limit, summary.growth[figure])).collect();
    limits.extend(pass_rates(&policy.pass_rate, &summary.candidate));
    // A total over a part of the inputs shows nothing about the whole, either way.
    if comparison.base.partial.is_some() || comparison.candidate.partial.is_some() {
        for limit in &mut limits {
            limit.ruling = Ruling::NoVerdict;
            limit.message = "not judged on a part of a run".to_owned();
        }
    }
    checks.extend(limits);
    checks
}

fn functions(concern: Concern, Tally { blocking, waived }: Tally) -> Check {
    let (name, what) = match concern {
        Concern::Regressed => ("regressions", "regressed"),
        Concern::New => ("new functions", "new and crashed or wrong"),
        Concern::Missing => ("missing functions", "missing from the candidate"),
        Concern::Ambiguous => ("pairing", "ambiguous by path and name"),
    };
    let mut message = format!("{} {what}", counted(blocking, "function"));
    if waived > 0 {
        message += &format!(", besides {waived} waived");
    }
    check(name, if blocking == 0 { Ruling::Pass } else { concern.ruling() }, message)
}

fn budget(figure: Figure, budget: Budget, growth: Growth) -> Check {
    let name = format!("budget for {figure}");
    let Growth { base, candidate, compared, one_sided } = growth;
    if compared == 0 {
        return check(name, Ruling::NoVerdict, format!("no function has {figure} in both runs"));
    }
    if one_sided > 0 {
        let functions = counted(one_sided, "passing function");
        return check(
            name,
            Ruling::NoVerdict,
            format!("only one run has {figure} for {functions}"),
        );
    }
    let rise = i128::from(candidate) - i128::from(base);
    let message =
        format!("{figure} went from {base} to {candidate} ({rise:+}); the budget is +{budget}");
    check(name, Ruling::passes_if(budget.allows(base, candidate)), message)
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
            checks.push(check("pass rate of each game", Ruling::Pass, message));
        }
        checks.extend(missed);
    }
    checks
}

fn pass_rate(game: Option<&str>, minimum: MinimumRate, count: PassCount) -> Check {
    let name = game.map_or("pass rate".to_owned(), |game| format!("pass rate of {game}"));
    let within = game.map(|game| format!(" in {game}")).unwrap_or_default();
    let (PassCount { functions, passed }, Some(percent)) = (count, count.percent()) else {
        return check(name, Ruling::NoVerdict, format!("the candidate has no functions{within}"));
    };
    let message = format!(
        "{passed} of {functions} functions pass{within} ({percent}%); the minimum is {}",
        minimum.0
    );
    check(name, Ruling::passes_if(minimum.is_met(passed, functions)), message)
}
