//! Output: tables, named SQL reports and the HTML page. It starts no program.

pub(crate) mod bug_folder;
pub(crate) mod changes;
pub(crate) mod commands;
mod document;
pub(crate) mod escape;
pub(crate) mod graph;
pub(crate) mod issue;
pub(crate) mod json;
pub(crate) mod junit;
mod names;
pub(crate) mod output;
pub(crate) mod owned_folders;
pub(crate) mod page;
mod portable;
pub(crate) mod query;
pub(crate) mod remedy;
pub(crate) mod reproducer;
pub(crate) mod specimen;
pub(crate) mod standing;
pub(crate) mod table;
pub(crate) mod transcript;
pub(crate) mod verdict;
