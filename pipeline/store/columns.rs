//! Reads our own types out of rows. Columns are taken by position, because a name is looked up anew
//! in each of millions of rows.

use std::error::Error;
use std::str::FromStr;

use rusqlite::types::Type;
use rusqlite::{Result, Row};

use crate::figure::Figures;
use crate::outcome::{Category, Failure, Outcome};

/// The error for stored text that does not parse.
pub(super) fn malformed(error: impl Error + Send + Sync + 'static) -> rusqlite::Error {
    rusqlite::Error::FromSqlConversionFailure(0, Type::Text, Box::new(error))
}

pub(super) fn parse<T: FromStr<Err: Error + Send + Sync + 'static>>(
    row: &Row,
    at: usize,
) -> Result<T> {
    row.get_ref(at)?.as_str()?.parse().map_err(malformed)
}

pub(super) fn parse_optional<T>(row: &Row, at: usize) -> Result<Option<T>>
where
    T: FromStr<Err: Error + Send + Sync + 'static>,
{
    row.get_ref(at)?.as_str_or_null()?.map(|text| text.parse().map_err(malformed)).transpose()
}

/// The columns of `{figures}`, which start at `first`.
pub(super) fn read_figures(row: &Row, first: usize) -> Result<Figures> {
    Figures::try_from_fn(|figure| row.get(first + figure as usize))
}

/// The columns of `{outcome}`, which start at `first`.
pub(super) fn read_outcome(row: &Row, first: usize) -> Result<Outcome> {
    let failure = match row.get_ref(first + 1)?.as_str_or_null()?.map(Category::named) {
        Some(category) => {
            Some(Failure { category, detail: row.get(first + 2)?, signature: row.get(first + 3)? })
        }
        None => None,
    };
    Ok(Outcome {
        status: parse(row, first)?,
        failure,
        note: row.get(first + 4)?,
        coverage: row.get(first + 5)?,
        figures: read_figures(row, first + 6)?,
    })
}
