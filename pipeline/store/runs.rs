//! Runs: what is known of each, and how commands name them.

use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;
use rusqlite::Row;
use rusqlite::types::{Assign, FromSql, FromSqlResult, ToSql, ValueRef};

use super::columns::malformed;
use super::{Error, Store, sql};
use crate::corpus::Digest;
use crate::subject::Origin;

/// A run's number in its store: the `run_id` of the views.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RunId(pub i64);

/// One reading of the inputs, which several runs may share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SweepId(pub(crate) i64);

/// A bug's rank in its run, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct BugId(pub(crate) i64);

/// A module's number in its store, or in a baseline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ModuleId(pub(crate) i64);

macro_rules! row_id {
    ($($id:ident),*) => {$(
        impl ToSql for $id {
            fn to_sql(&self, assign: Assign) -> rusqlite::Result<()> {
                self.0.to_sql(assign)
            }
        }

        impl FromSql for $id {
            fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
                value.as_i64().map(Self)
            }
        }

        impl fmt::Display for $id {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}
row_id!(RunId, SweepId, BugId, ModuleId);

/// A fixed share of the modules, chosen by digest. It prints and parses as `I/N`, with I from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    pub(crate) index: u32,
    pub(crate) count: u32,
}

impl Shard {
    /// All modules.
    pub(super) const WHOLE: Self = Self { index: 1, count: 1 };

    /// Whether the module is in this share. Shards swept by any release must agree on this.
    pub(crate) fn holds(self, digest: Digest) -> bool {
        let number = u64::from_be_bytes(*digest.0.first_chunk().expect("a digest has 32 bytes"));
        number % u64::from(self.count) + 1 == u64::from(self.index)
    }

    pub(super) fn read(row: &Row) -> rusqlite::Result<Option<Self>> {
        let numbers = Option::zip(row.get("shard_index")?, row.get("shard_count")?);
        Ok(numbers.map(|(index, count)| Self { index, count }))
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.split_once('/').map(|(index, count)| (index.parse(), count.parse()));
        match numbers {
            Some((Ok(index), Ok(count))) if (1..=count).contains(&index) => {
                Ok(Self { index, count })
            }
            _ => Err("a shard is I/N with I from 1 to N, such as 3/16"),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

/// One structurizer over one set of inputs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Run {
    pub(crate) id: RunId,
    /// The same in each store that it was merged into.
    pub(crate) uid: String,
    /// The key of its rows in the tables `copy` and `skip`.
    pub(crate) sweep: SweepId,
    pub(crate) label: String,
    /// As typed after `-s`, without the label.
    pub(crate) structurizer: String,
    /// `None` for a built-in, and for a tool that tells no version.
    pub(crate) tool_version: Option<String>,
    /// Differs between two builds of a tool, whatever their versions say.
    pub(crate) tool_build: Option<String>,
    pub(crate) spvsweep_version: String,
    pub(crate) started_at: Timestamp,
    pub(crate) finished_at: Option<Timestamp>,
    /// The swept paths, as typed.
    pub(crate) inputs: Vec<String>,
    pub(crate) shard: Option<Shard>,
    pub(crate) carved: bool,
    pub(crate) whole_modules: bool,
    pub(crate) unstructured: bool,
    /// This and the version of its check are `None` for a structurizer in this process.
    pub(crate) trips: Option<u32>,
    pub(crate) check: Option<u32>,
    /// A digest of all that can be seen of what decides an external tool's outcomes.
    pub(crate) tool: Option<String>,
    /// The kinds that its skeletons do without, with commas between them.
    pub(crate) left_out: Option<String>,
    /// How many skeletons a finished external run has a verdict on, and how many `--cache` gave.
    pub(crate) skeletons: Option<(u32, u32)>,
}

impl Run {
    pub(crate) fn is_finished(&self) -> bool {
        self.finished_at.is_some()
    }

    pub(crate) fn origin(&self) -> Origin {
        match Origin::of_name(&self.structurizer) {
            Origin::Tool if self.check.is_none() => Origin::Library,
            origin => origin,
        }
    }

    /// Whether its sweep stored the skeletons that the tool got, as the first release's did not.
    pub(crate) fn has_own_skeletons(&self) -> bool {
        self.check > Some(1) && !self.whole_modules
    }

    fn read(row: &Row) -> rusqlite::Result<Self> {
        let time = |text: String| text.parse::<Timestamp>().map_err(malformed);
        Ok(Self {
            id: row.get("id")?,
            uid: row.get("uid")?,
            sweep: row.get("sweep")?,
            label: row.get("label")?,
            structurizer: row.get("structurizer")?,
            tool_version: row.get("tool_version")?,
            spvsweep_version: row.get("spvsweep_version")?,
            started_at: time(row.get("started_at")?)?,
            finished_at: row.get::<_, Option<String>>("finished_at")?.map(time).transpose()?,
            inputs: serde_json::from_str(&row.get::<_, String>("inputs")?).map_err(malformed)?,
            shard: Shard::read(row)?,
            carved: row.get("carved")?,
            whole_modules: row.get("whole_modules")?,
            unstructured: row.get("unstructured")?,
            tool_build: row.get("tool_build")?,
            trips: row.get("trips")?,
            check: row.get("check_version")?,
            tool: row.get_ref("tool")?.as_bytes_or_null()?.map(|it| blake3::hash(it).to_string()),
            left_out: row.get("left_out")?,
            skeletons: Option::zip(row.get("skeletons")?, row.get("reused")?),
        })
    }
}

impl Store {
    /// Every run, in the order in which they were swept, here or elsewhere.
    pub(crate) fn runs(&self) -> Result<Vec<Run>, Error> {
        self.rows(sql!("runs", "all"), [], Run::read)
    }

    pub(crate) fn run_or_latest(&self, name: Option<&str>) -> Result<Run, Error> {
        match name {
            Some(name) => self.run(name),
            None => self.runs()?.pop().ok_or_else(|| Error::Empty(self.path.clone())),
        }
    }

    /// The run with this id, or the latest with this label, finished or not.
    pub(crate) fn run(&self, name: &str) -> Result<Run, Error> {
        let named = |run: &Run| {
            if is_id(name) { name.parse() == Ok(run.id.0) } else { run.label == name }
        };
        let missing = || Error::NoSuchRun { path: self.path.clone(), name: name.to_owned() };
        self.runs()?.into_iter().rfind(named).ok_or_else(missing)
    }
}

/// Refuses text that commands could not tell from an id.
pub(crate) fn check_label(label: &str) -> Result<(), Error> {
    if is_id(label) { Err(Error::BadLabel(label.to_owned())) } else { Ok(()) }
}

pub(super) fn is_id(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_digit())
}
