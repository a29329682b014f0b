//! Goes back to a stored run: its modules, its skeletons, and its tool.

mod modules;
mod run;
mod skeletons;
mod tool;

pub(crate) use modules::{reread, reread_case};
pub(crate) use run::StoredRun;
pub(crate) use tool::Trust;
