//! `spvsweep generate`.

use std::path::PathBuf;

use super::skeleton_folder::SkeletonFolder;
use super::{Exit, Globals};
use crate::corpus::Digest;
use crate::generate;

const MAX_COUNT: i64 = 1_000_000;

/// Write valid skeletons to sweep, for whoever has no dump
///
/// The default count holds every small shape, each motif and each pair of motifs, and larger shapes
/// at random. A smaller count is a fair sample of those, which from 74 on has every motif.
#[derive(clap::Args)]
pub(super) struct Args {
    /// Where to write them
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// How many. A larger count holds the same ones, under the same names
    #[arg(long, value_name = "N", default_value_t = generate::DEFAULT_COUNT,
          value_parser = clap::value_parser!(u32).range(1..=MAX_COUNT))]
    count: u32,
    /// Another seed gives other skeletons
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Write graphs with no merge instructions, for `sweep --unstructured`: every small one, what
    /// optimizers leave, and irreducible ones
    #[arg(long)]
    unstructured: bool,
}

pub(super) fn run(args: Args, _: &Globals) -> anyhow::Result<Exit> {
    let mut folder = SkeletonFolder::create(&args.output)?;
    for (number, words) in
        generate::modules(args.seed, !args.unstructured).take(args.count as usize)
    {
        folder.add(format_args!("{number:07}-{:.12}", Digest::of(&words)), &words)?;
    }
    folder.finish()
}
