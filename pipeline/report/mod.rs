//! Output: tables, named SQL reports and the HTML page.

pub(crate) mod escape;
pub(crate) mod output;
pub(crate) mod table;
