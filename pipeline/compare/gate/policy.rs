//! The gate's part of `spvsweep.toml`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::{fmt, io};

use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::{Spanned, Value};

use super::waiver::{Waiver, WaiverTable};
use crate::compare::text;
use crate::figure::Figure;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("cannot read {}", path.display())]
    Read { path: PathBuf, source: io::Error },
    #[error("{}, line {line}: {message}", path.display())]
    Invalid { path: PathBuf, line: usize, message: String },
}

/// What the gate lets through, and what more it demands. The default has no waiver and no limit.
#[derive(Debug, Default)]
pub(crate) struct Policy {
    pub(super) file: Option<PathBuf>,
    pub(super) waivers: Vec<Waiver>,
    pub(super) budgets: BTreeMap<Figure, Budget>,
    pub(super) pass_rate: PassRates,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    waivers: Vec<Spanned<WaiverTable>>,
    #[serde(default)]
    budgets: BTreeMap<Figure, Budget>,
    #[serde(default)]
    pass_rate: PassRates,
    /// External tools are described in the same file.
    #[serde(rename = "presets")]
    _presets: Option<IgnoredAny>,
}

/// The least share of the candidate's functions that must pass.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PassRates {
    pub(super) overall: Option<MinimumRate>,
    pub(super) each_game: Option<MinimumRate>,
    /// These replace `each_game`.
    #[serde(default)]
    pub(super) games: BTreeMap<String, MinimumRate>,
}

impl Policy {
    pub(crate) fn read(path: &Path) -> Result<Self, Error> {
        let text = text::read(path).map_err(|source| Error::Read { path: path.into(), source })?;
        let policy = Self::parse(&text).map_err(|(line, message)| Error::Invalid {
            path: path.into(),
            line,
            message,
        })?;
        Ok(Self { file: Some(path.into()), ..policy })
    }

    fn parse(text: &str) -> Result<Self, (usize, String)> {
        let file: File = toml::from_str(text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            (text::line_at(text, offset), error.message().to_owned())
        })?;
        let waivers = file.waivers.into_iter().map(|table| {
            let line = text::line_at(text, table.span().start);
            Waiver::new(table.into_inner(), line).map_err(|message| (line, message.to_owned()))
        });
        let waivers = waivers.collect::<Result<_, _>>()?;
        Ok(Self { file: None, waivers, budgets: file.budgets, pass_rate: file.pass_rate })
    }
}

/// A percentage, held exactly so that a rate which equals its limit meets it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Percent {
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
pub(super) enum Budget {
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

    #[test]
    fn each_mistake_is_refused_with_its_line() {
        let waiver = |keys: &str| format!("\n[[waivers]]\n{keys}");
        for (text, line, words) in [
            ("\n\n[budget]".to_owned(), 3, "`budget`"),
            ("[budgets]\nblock_split = 1".to_owned(), 2, "`block_split`"),
            ("[budgets]\nblock_splits = -1".to_owned(), 2, "a budget is"),
            ("[pass_rate]\noverall = 0.95".to_owned(), 2, "percentage"),
            ("[pass_rate]\noverall = '101%'".to_owned(), 2, "percentage"),
            ("[pass_rate]\noverall = '%'".to_owned(), 2, "percentage"),
            ("[pass_rate]\neachgame = '1%'".to_owned(), 2, "`eachgame`"),
            (waiver("game = 'a'"), 2, "reason"),
            (waiver("game = 'a'\nreason = ' '"), 2, "reason"),
            (waiver("reason = 'r'"), 2, "at least one"),
            (waiver("reason = 'r'\ngame = 'a'\nexpire = 2030-01-01"), 5, "`expire`"),
            (waiver("reason = 'r'\ngame = 'a'\nexpires = '01/02/2030'"), 5, "date"),
            (waiver("reason = 'r'\nmodule = 'ab'"), 4, "hex digits"),
            (waiver("reason = 'r'\nfunction = 4"), 2, "`module`"),
            (waiver("reason = 'r'\ngame = 'a'\ncovers = ['crash']"), 5, "`crash`"),
        ] {
            let (found, message) = Policy::parse(&text).unwrap_err();
            assert!(found == line && message.contains(words), "{text}\n{found}: {message}");
        }
    }

    #[test]
    fn presets_are_left_to_their_own_reader() {
        assert!(Policy::parse("[presets.mine]\nanything = 1").unwrap().waivers.is_empty());
    }
}
