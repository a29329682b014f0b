//! Finds a statement in a file of `sql/`, and fills in the lists of columns that it asks for.

use crate::figure::Figure;

/// The part of `sql/FILE.sql` under the line `-- name: NAME`.
macro_rules! sql {
    ($file:literal, $name:literal) => {{
        static TEXT: std::sync::LazyLock<String> = std::sync::LazyLock::new(|| {
            let file = include_str!(concat!("sql/", $file, ".sql"));
            $crate::store::statements::with_columns($crate::store::statements::part(file, $name))
        });
        TEXT.as_str()
    }};
}
pub(super) use sql;

pub(super) fn part<'a>(file: &'a str, name: &str) -> &'a str {
    let part = file.split("-- name: ").find_map(|part| part.strip_prefix(name)?.strip_prefix('\n'));
    part.expect("the file has a statement of that name").trim_end().trim_end_matches(';')
}

/// `{outcome}` stands for what [`super::columns::read_outcome`] reads of a row `o` and its `kind`.
pub(super) fn with_columns(sql: &str) -> String {
    Figure::expand_lists(&sql.replace("{outcome}", include_str!("sql/outcome_columns.sql")))
}
