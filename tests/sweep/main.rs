//! Sweeping: the store, its runs, interruptions and shards.

#[path = "../support/mod.rs"]
mod support;

mod cluster;
mod durability;
mod fixtures;
mod games;
mod inputs;
mod library;
mod merge;
mod runs;
mod store;
mod tools;
