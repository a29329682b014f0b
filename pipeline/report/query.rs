//! Named reports and the user's own SQL, on a connection that can only read.

use std::io::{self, Write};

use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::types::{Value, ValueRef};
use rusqlite::{Connection, ErrorCode, Statement};

use super::table::{Cell, Format, Table, TableWriter};
use crate::figure::Figure;
use crate::skeleton::Motif;

/// A report from `queries/`. The file's first line is its summary.
pub(crate) struct Named {
    pub(crate) name: &'static str,
    template: &'static str,
}

macro_rules! named {
    ($($name:literal),*) => {
        &[$(Named { name: $name, template: include_str!(concat!("../../queries/", $name, ".sql")) }),*]
    };
}

pub(crate) const NAMED: &[Named] = named![
    "categories",
    "signatures",
    "fix-first",
    "bug",
    "predictors",
    "motifs",
    "matrix",
    "games",
    "trend",
    "splits",
    "superfluous",
    "growth",
    "history",
    "duplicates",
    "skipped"
];

/// A line that makes the last two columns of a result into a matrix: a heading, and its value.
const PIVOT: &str = "-- pivot";

/// Pragmas that only describe the schema.
const HARMLESS_PRAGMAS: [&str; 5] =
    ["table_info", "table_xinfo", "table_list", "index_list", "index_info"];

impl Named {
    pub(crate) fn find(name: &str) -> Option<&'static Self> {
        NAMED.iter().find(|named| named.name == name)
    }

    /// With its lists of figures spelled out, and `{motifs}`, which is a row for each.
    pub(crate) fn sql(&self) -> String {
        let motifs = Vec::from_iter(Motif::all().map(|motif| format!("('{motif}')")));
        Figure::expand_lists(self.template).replace("{motifs}", &motifs.join(", "))
    }

    pub(crate) fn summary(&self) -> &'static str {
        self.template
            .lines()
            .next()
            .unwrap_or_default()
            .trim_start_matches("-- ")
            .trim_end_matches('.')
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("a query is read-only: it cannot write, attach a file or change a setting")]
    NotReadOnly,
    #[error("a query is exactly one SQL statement")]
    NotOneStatement,
    #[error(
        "the query has the parameter `{0}`; only :run, :runs, :module, :function and :limit are set"
    )]
    UnknownParameter(String),
    #[error("{0}")]
    Sql(String),
    #[error(transparent)]
    Write(#[from] io::Error),
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        use ErrorCode::{AuthorizationForStatementDenied, ReadOnly};
        match error {
            rusqlite::Error::MultipleStatement => Self::NotOneStatement,
            rusqlite::Error::SqlInputError { msg, sql, offset, .. } => {
                let before = sql.bytes().take(offset.try_into().unwrap_or(0));
                let line = 1 + before.filter(|&byte| byte == b'\n').count();
                Self::Sql(format!("line {line} of the query: {msg}"))
            }
            _ if matches!(
                error.sqlite_error_code(),
                Some(AuthorizationForStatementDenied | ReadOnly)
            ) =>
            {
                Self::NotReadOnly
            }
            _ => Self::Sql(error.to_string()),
        }
    }
}

/// The values of a query's parameters. `None` is NULL, as it is in the `sqlite3` shell.
#[derive(Debug, Default)]
pub(crate) struct Parameters {
    /// `:runs` is all of these as a JSON array, and `:run` is the last.
    pub(crate) runs: Vec<i64>,
    pub(crate) module: Option<String>,
    pub(crate) function: Option<String>,
    pub(crate) limit: Option<u32>,
}

impl Parameters {
    fn value(&self, name: &str) -> Option<Value> {
        let runs = || (!self.runs.is_empty()).then(|| serde_json::json!(self.runs).to_string());
        Some(match name {
            ":run" => self.runs.last().copied().into(),
            ":runs" => runs().into(),
            ":module" => self.module.clone().into(),
            ":function" => self.function.clone().into(),
            ":limit" => self.limit.into(),
            _ => return None,
        })
    }
}

/// Closes what a read-only connection leaves open: other files, temporary tables and pragmas.
pub(crate) fn restrict(connection: &mut Connection) -> Result<(), Error> {
    connection.set_limit(Limit::SQLITE_LIMIT_ATTACHED, 0)?;
    Ok(connection.authorizer(Some(|context: AuthContext<'_>| match context.action {
        AuthAction::Select
        | AuthAction::Read { .. }
        | AuthAction::Function { .. }
        | AuthAction::Recursive => Authorization::Allow,
        AuthAction::Pragma { pragma_name, .. }
            if HARMLESS_PRAGMAS.iter().any(|name| name.eq_ignore_ascii_case(pragma_name)) =>
        {
            Authorization::Allow
        }
        _ => Authorization::Deny,
    }))?)
}

/// A statement with its parameters bound.
pub(crate) struct Query<'c> {
    statement: Statement<'c>,
    pivots: bool,
}

impl<'c> Query<'c> {
    pub(crate) fn new(
        connection: &'c Connection,
        sql: &str,
        parameters: &Parameters,
    ) -> Result<Self, Error> {
        let mut statement = connection.prepare(sql)?;
        if !statement.readonly() {
            return Err(Error::NotReadOnly);
        }
        if statement.column_count() == 0 {
            return Err(Error::NotOneStatement);
        }
        for index in 1..=statement.parameter_count() {
            let name = statement.parameter_name(index).unwrap_or("?");
            let value =
                parameters.value(name).ok_or_else(|| Error::UnknownParameter(name.into()))?;
            statement.raw_bind_parameter(index, value)?;
        }
        let pivots = statement.column_count() >= 2 && sql.lines().any(|line| line.trim() == PIVOT);
        Ok(Self { statement, pivots })
    }

    pub(crate) fn takes(&self, parameter: &str) -> bool {
        matches!(self.statement.parameter_index(parameter), Ok(Some(_)))
    }

    /// Streams the result, and returns the number of its rows.
    pub(crate) fn write(mut self, out: &mut dyn Write, format: Format) -> Result<usize, Error> {
        if self.pivots {
            let table = self.table()?;
            table.write(out, format)?;
            return Ok(table.rows.len());
        }
        let (mut writer, mut count) = (TableWriter::new(out, format, self.columns()), 0);
        self.each_row(|row| {
            count += 1;
            writer.push(row)
        })?;
        writer.finish()?;
        Ok(count)
    }

    pub(crate) fn table(mut self) -> Result<Table, Error> {
        let mut table = Table::new(self.columns());
        self.each_row(|row| {
            table.push(row);
            Ok(())
        })?;
        Ok(if self.pivots { pivot(table) } else { table })
    }

    /// The figures that its columns are named after.
    pub(crate) fn figures(&self) -> Vec<Figure> {
        self.statement.column_names().filter_map(|name| name.parse().ok()).collect()
    }

    fn columns(&self) -> Vec<String> {
        self.statement.column_names().map(str::to_owned).collect()
    }

    fn each_row(
        &mut self,
        mut visit: impl FnMut(Vec<Cell>) -> io::Result<()>,
    ) -> Result<(), Error> {
        let is_figure = |name: &str| name.parse::<Figure>().is_ok();
        let are_figures: Vec<bool> = self.statement.column_names().map(is_figure).collect();
        let mut rows = self.statement.raw_query();
        while let Some(row) = rows.next()? {
            let cells = are_figures.iter().enumerate().map(|(column, is_figure)| {
                row.get_ref(column).map(|value| match value {
                    ValueRef::Null if *is_figure => Cell::Unmeasured,
                    value => cell(value),
                })
            });
            visit(cells.collect::<Result<_, _>>()?)?;
        }
        Ok(())
    }
}

fn cell(value: ValueRef) -> Cell {
    match value {
        ValueRef::Null => Cell::Null,
        ValueRef::Integer(number) => Cell::Integer(number),
        ValueRef::Real(number) => Cell::Real(number),
        ValueRef::Text(bytes) => Cell::text(String::from_utf8_lossy(bytes)),
        ValueRef::Blob(bytes) => {
            Cell::Text(bytes.iter().map(|byte| format!("{byte:02x}")).collect())
        }
    }
}

/// Folds neighbouring rows that agree in all but their last two cells into one.
fn pivot(long: Table) -> Table {
    let keys = long.columns.len() - 2;
    let mut wide = Table::new(&long.columns[..keys]);
    for cells in long.rows.chunk_by(|a, b| a[..keys] == b[..keys]) {
        let mut row = cells[0][..keys].to_vec();
        for cell in cells {
            let heading = cell[keys].render(str::to_owned);
            let at =
                keys + wide.columns[keys..].iter().take_while(|known| **known != heading).count();
            wide.columns.extend((at == wide.columns.len()).then_some(heading));
            row.resize(wide.columns.len(), Cell::Null);
            row[at] = cell[keys + 1].clone();
        }
        wide.rows.push(row);
    }
    wide.rows.iter_mut().for_each(|row| row.resize(wide.columns.len(), Cell::Null));
    wide
}
