//! `spvsweep gate`.

use super::{Exit, Globals};

#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_: Args, _: &Globals) -> anyhow::Result<Exit> {
    anyhow::bail!("`gate` is not built yet")
}
