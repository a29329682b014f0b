//! Comparing, gating, querying and showing, through the real binary.

mod baseline;
mod compare;
mod fixture;
mod hostile;
mod policy;
mod query;
mod report;
mod show;
#[path = "../support/mod.rs"]
mod support;
mod verdicts;
