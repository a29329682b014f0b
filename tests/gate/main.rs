//! Comparing, gating, querying and showing, through the real binary.

mod baseline;
mod compare;
mod config;
mod fixture;
mod help;
mod hostile;
mod outputs;
mod policy;
mod query;
mod report;
mod show;
#[path = "../support/mod.rs"]
mod support;
mod verdicts;
