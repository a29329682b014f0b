//! `spvsweep generate`.

use std::path::PathBuf;

use super::skeleton_folder::SkeletonFolder;
use super::{Exit, Globals};
use crate::corpus::Digest;
use crate::generate;

const MAX_COUNT: i64 = 1_000_000;

/// Write valid skeletons to sweep, for whoever has no dump
///
/// Every small shape comes first, then shapes with each motif and each pair of motifs, then larger
/// ones at random.
#[derive(clap::Args)]
pub(super) struct Args {
    /// Where to write them
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// How many. A larger count starts with the same ones
    #[arg(long, value_name = "N", default_value_t = 2000,
          value_parser = clap::value_parser!(u32).range(1..=MAX_COUNT))]
    count: u32,
    /// Another seed gives other skeletons
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
}

pub(super) fn run(args: Args, _: &Globals) -> anyhow::Result<Exit> {
    let mut folder = SkeletonFolder::create(&args.output)?;
    for (number, words) in (1..=args.count).zip(generate::modules(args.seed)) {
        folder.add(format_args!("{number:07}-{:.12}", Digest::of(&words)), &words)?;
    }
    folder.finish()
}
