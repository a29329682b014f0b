//! The entries of zip and tar archives, whatever each holds.

mod entries;
mod tar;
mod zip;

pub(super) use self::tar::{is_tar, read as read_tar};
pub(super) use self::zip::read as read_zip;
