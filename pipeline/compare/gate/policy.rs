//! The gate's part of `spvsweep.toml`.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use serde::Deserialize;
use toml::Value;

use super::waiver::Waiver;
use crate::figure::Figure;

/// What the gate lets through, and what more it demands. The default has no waiver and no limit.
#[derive(Debug, Default)]
pub(crate) struct Policy {
    pub(crate) file: Option<PathBuf>,
    /// The folder of known bugs.
    pub(crate) known_bugs: Option<PathBuf>,
    pub(crate) waivers: Vec<Waiver>,
    pub(crate) budgets: BTreeMap<Figure, Budget>,
    pub(crate) pass_rate: PassRates,
}

/// The least share of the candidate's functions that must pass.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PassRates {
    pub(super) overall: Option<MinimumRate>,
    pub(super) each_game: Option<MinimumRate>,
    /// These replace `each_game`.
    #[serde(default)]
    pub(super) games: BTreeMap<String, MinimumRate>,
}

/// A percentage, held exactly so that a rate which equals its limit meets it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Percent {
    millionths: u64,
}

impl Percent {
    const ALL: Self = Self { millionths: 100_000_000 };

    /// How `part` compares with this share of `whole`.
    fn weigh(self, part: u64, whole: u64) -> std::cmp::Ordering {
        let part = u128::from(part) * u128::from(Self::ALL.millionths);
        part.cmp(&(u128::from(whole) * u128::from(self.millionths)))
    }
}

impl FromStr for Percent {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let number = text.strip_suffix('%').ok_or(())?.trim();
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        if whole.is_empty() || fraction.len() > 6 {
            return Err(());
        }
        Ok(Self { millionths: format!("{whole}{fraction:0<6}").parse().map_err(drop)? })
    }
}

impl fmt::Display for Percent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}%", self.millionths as f64 / 1e6)
    }
}

/// Only text with a percent sign is taken: a bare 0.95 could mean 95% or 0.95%.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "Value")]
pub(super) struct MinimumRate(pub(super) Percent);

impl MinimumRate {
    pub(super) fn is_met(self, passed: u64, functions: u64) -> bool {
        self.0.weigh(passed, functions).is_ge()
    }
}

impl TryFrom<Value> for MinimumRate {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let percent = value.as_str().and_then(|text| text.parse().ok());
        let percent = percent.filter(|&percent| percent <= Percent::ALL);
        percent.map(Self).ok_or(r#"a pass rate is a percentage in quotes, such as "99.5%""#)
    }
}

/// How far a figure's total may rise.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "Value")]
pub(crate) enum Budget {
    Count(u64),
    Share(Percent),
}

impl Budget {
    pub(super) fn allows(self, base: u64, candidate: u64) -> bool {
        let growth = candidate.saturating_sub(base);
        match self {
            Self::Count(count) => growth <= count,
            Self::Share(percent) => percent.weigh(growth, base).is_le(),
        }
    }
}

impl TryFrom<Value> for Budget {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let budget = match value {
            Value::Integer(count) => count.try_into().ok().map(Self::Count),
            Value::String(text) => text.parse().ok().map(Self::Share),
            _ => None,
        };
        budget.ok_or(r#"a budget is a count, such as 10, or a percentage in quotes, such as "2%""#)
    }
}

impl fmt::Display for Budget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Count(count) => count.fmt(f),
            Self::Share(percent) => percent.fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_is_met_exactly_at_its_value() {
        let rate = MinimumRate("99.9%".parse().unwrap());
        assert!(rate.is_met(999, 1000) && !rate.is_met(998_999, 1_000_000));
        let budget = Budget::Share("7%".parse().unwrap());
        assert!(budget.allows(100, 107) && !budget.allows(100, 108));
        assert!(budget.allows(0, 0) && !budget.allows(0, 1) && budget.allows(9, 1));
    }
}
