//! Comparing, gating, querying and showing, through the real binary.

mod baseline;
mod compare;
mod config;
mod export;
mod fixture;
mod help;
mod hostile;
mod latest;
mod matching;
mod outputs;
mod policy;
mod query;
mod remedies;
mod show;
mod skeletons;
#[path = "../support/mod.rs"]
mod support;
mod verdicts;
