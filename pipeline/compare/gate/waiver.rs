//! Waivers, and which findings they cover.

use std::fmt;

use jiff::civil::Date;
use serde::Deserialize;
use toml::Value;

use crate::compare::change::Pair;
use crate::compare::record::Entry;
use crate::outcome::Status;
use crate::skeleton::Motif;

const MIN_DIGEST_PREFIX: usize = 8;

/// One `[[waivers]]` table. Every selector that it has must match.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct WaiverTable {
    module: Option<DigestPrefix>,
    function: Option<FunctionName>,
    game: Option<String>,
    category: Option<String>,
    motif: Option<MotifName>,
    bug: Option<String>,
    covers: Option<Vec<Harm>>,
    reason: String,
    expires: Option<Expiry>,
}

/// A checked [`WaiverTable`].
#[derive(Debug)]
pub(crate) struct Waiver {
    table: WaiverTable,
    pub(crate) line: usize,
}

impl Waiver {
    pub(crate) fn new(table: WaiverTable, line: usize) -> Result<Self, &'static str> {
        let WaiverTable { module, function, game, category, motif, bug, reason, .. } = &table;
        if reason.trim().is_empty() {
            return Err("a waiver needs a reason");
        }
        if module.is_none()
            && function.is_none()
            && game.is_none()
            && category.is_none()
            && motif.is_none()
            && bug.is_none()
        {
            return Err(
                "a waiver needs at least one of `module`, `function`, `game`, `category`, `motif` and `bug`",
            );
        }
        if module.is_none() && matches!(function, Some(FunctionName::Id(_))) {
            return Err("a function id means something only in one module: add `module`");
        }
        Ok(Self { table, line })
    }

    pub(crate) fn reason(&self) -> &str {
        &self.table.reason
    }

    /// The last day on which it holds.
    pub(crate) fn expires(&self) -> Option<Date> {
        self.table.expires.map(|expiry| expiry.0)
    }

    pub(super) fn game(&self) -> Option<&str> {
        self.table.game.as_deref()
    }

    pub(crate) fn names_a_motif(&self) -> bool {
        self.table.motif.is_some()
    }

    /// The name of a known bug.
    pub(crate) fn bug(&self) -> Option<&str> {
        self.table.bug.as_deref()
    }

    /// Whether every selector but the game matches.
    pub(super) fn selects(&self, Entry { module, row }: Entry<'_>) -> bool {
        let table = &self.table;
        table.category.as_ref().is_none_or(|category| row.category.as_ref() == Some(category))
            && self
                .bug()
                .is_none_or(|name| row.bug.as_ref().is_some_and(|it| it.known() == Some(name)))
            && table.motif.as_ref().is_none_or(|&MotifName(motif)| {
                row.motifs.contains(motif)
                    || matches!(motif, Motif::Kind(kind) if row.left_out.contains(&kind))
            })
            && table.function.as_ref().is_none_or(|function| match function {
                FunctionName::Id(id) => row.function == Some(*id),
                FunctionName::Name(name) => row.name.as_ref() == Some(name),
            })
            && table
                .module
                .as_ref()
                .is_none_or(|prefix| module.digest.to_string().starts_with(&prefix.0))
    }

    /// A waiver written for a refusal must not go on to hide a crash, a miscompile or a lost
    /// input, so those have to be named. A known bug has one status, whichever that is.
    pub(super) fn covers(&self, harm: Harm) -> bool {
        match (&self.table.covers, harm) {
            (Some(covers), _) => covers.contains(&harm),
            (None, Harm::Status(status)) => !status.is_grave() || self.bug().is_some(),
            (None, Harm::LostKind | Harm::Missing | Harm::Ambiguous) => false,
        }
    }
}

/// What has become of a function, as `covers` spells it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub(crate) enum Harm {
    Status(Status),
    /// The candidate alone had to do without one of its kinds, for whatever reason.
    LostKind,
    Missing,
    Ambiguous,
}

impl Harm {
    pub(super) fn of(pair: Pair<'_>) -> Self {
        match pair {
            Pair::Missing(_) => Self::Missing,
            Pair::Ambiguous(..) => Self::Ambiguous,
            // A status that has fallen too is the harm that is known for sure.
            Pair::Both { base, candidate }
                if candidate.row.status.rank() <= base.row.status.rank() =>
            {
                Self::LostKind
            }
            Pair::Both { candidate, .. } | Pair::New(candidate) => {
                Self::Status(candidate.row.status)
            }
        }
    }
}

impl TryFrom<String> for Harm {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        match name.as_str() {
            "lost-kind" => Ok(Self::LostKind),
            "missing" => Ok(Self::Missing),
            "ambiguous" => Ok(Self::Ambiguous),
            _ => name.parse().map(Self::Status).map_err(|_| {
                format!(
                    "`{name}` is not a status (such as `crashed`), `lost-kind`, \
                     `missing` or `ambiguous`"
                )
            }),
        }
    }
}

impl fmt::Display for Harm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Status(status) => status.fmt(f),
            Self::LostKind => f.write_str("lost-kind"),
            Self::Missing => f.write_str("missing"),
            Self::Ambiguous => f.write_str("ambiguous"),
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
struct DigestPrefix(String);

impl TryFrom<String> for DigestPrefix {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let is_hex = text.bytes().all(|byte| byte.is_ascii_hexdigit());
        if is_hex && (MIN_DIGEST_PREFIX..=64).contains(&text.len()) {
            return Ok(Self(text.to_ascii_lowercase()));
        }
        Err(format!("a module is named by {MIN_DIGEST_PREFIX} to 64 hex digits of its digest"))
    }
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
struct MotifName(Motif);

impl TryFrom<String> for MotifName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse().map(Self)
    }
}

#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "a function is a name in quotes, or a result id")]
enum FunctionName {
    Id(u32),
    Name(String),
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "Value")]
struct Expiry(Date);

impl TryFrom<Value> for Expiry {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let date = match value {
            Value::Datetime(date) => date.to_string().parse().ok(),
            Value::String(text) => text.parse().ok(),
            _ => None,
        };
        date.map(Self).ok_or("an expiry is a date, such as 2030-01-31")
    }
}
