//! The manual's examples, run as its reader runs them.

#[path = "../support/mod.rs"]
mod support;

#[path = "../peers/mock/mod.rs"]
#[allow(dead_code, reason = "it serves another suite too")]
mod mock;

mod links;
mod markdown;
mod transcripts;
mod workflow;
