//! Every form in which shaders arrive, through the real binary.

#[path = "../support/mod.rs"]
mod support;

mod account;
mod archives;
mod carving;
mod dumps;
mod fossilize;
mod hex;
mod limits;
mod listings;
mod loose;
mod text;
mod unread;
