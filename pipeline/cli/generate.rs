//! `spvsweep generate`.

use std::path::PathBuf;

use super::skeleton_folder::SkeletonFolder;
use super::{Exit, Globals};
use crate::corpus::Digest;
use crate::generate;

const MAX_COUNT: i64 = 1_000_000;

/// Generate small shaders with many shapes of control flow, to sweep without a dump
///
/// By default it writes every very small shape, each motif and each pair of motifs, and larger shapes
/// at random. A motif is a named piece of control flow, such as a fallthrough. A smaller --count gives
/// a sample of those shapes, which has every motif if the count is at least 74.
#[derive(clap::Args)]
pub(super) struct Args {
    /// The folder to write the shaders to
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// How many to write. A larger count writes all the files of a smaller one, under the same names
    #[arg(long, value_name = "N", default_value_t = generate::DEFAULT_COUNT,
          value_parser = clap::value_parser!(u32).range(1..=MAX_COUNT))]
    count: u32,
    /// The seed of the random choices. Another seed gives other shapes
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Write functions without merge instructions, for `sweep --unstructured`: every very small
    /// graph, graphs such as optimizers produce, and irreducible graphs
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
