//! `spvsweep compare`.

use std::io::Write;

use super::sides::{Pairing, Runs, Sides};
use super::{Exit, Globals};
use crate::compare::{self, Comparison, Match, Pair, Sequence};
use crate::report::json::{self, LongArray};
use crate::report::table::{Format, TableWriter};
use crate::report::{changes, output};

/// Show what changed between two runs
///
/// A table or Markdown gives totals and an example of each category. JSON and CSV list every change.
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    runs: Runs,
    #[command(flatten)]
    pairing: Pairing,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub(super) fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let mut sides = Sides::open(&args.runs, &args.pairing, globals)?;
    let matching = args.pairing.matching;
    output::print(|out| {
        let comparison = match args.format {
            Format::Json => write_json(out, &mut sides, matching)?,
            Format::Csv => write_csv(out, &mut sides, matching)?,
            Format::Table | Format::Markdown => {
                let comparison =
                    compare::changes(sides.both(), matching, Sequence::Any, |_| anyhow::Ok(()))?;
                let comparison = sides.try_skeletons(comparison)?;
                changes::document(&comparison).write(out, args.format)?;
                comparison
            }
        };
        out.flush()?;
        comparison.doubts().iter().for_each(|doubt| output::note(format_args!("warning: {doubt}")));
        anyhow::Ok(())
    })?;
    Ok(Exit::Done)
}

fn write_json(
    out: &mut dyn Write,
    sides: &mut Sides,
    matching: Match,
) -> anyhow::Result<Comparison> {
    let (mut changed, mut ambiguous) = (LongArray::new(), LongArray::new());
    let comparison = compare::changes(sides.both(), matching, Sequence::Sorted, |pair| {
        if changes::change_name(pair).is_some() {
            let list = if let Pair::Ambiguous(..) = pair { &mut ambiguous } else { &mut changed };
            list.push(&changes::change_json(pair, matching))?;
        }
        anyhow::Ok(())
    })?;
    let comparison = sides.try_skeletons(comparison)?;
    let arrays = [("changes", changed), ("ambiguous", ambiguous)];
    json::write_object(out, &changes::overview_json(&comparison), arrays)?;
    Ok(comparison)
}

fn write_csv(
    out: &mut dyn Write,
    sides: &mut Sides,
    matching: Match,
) -> anyhow::Result<Comparison> {
    let mut table = TableWriter::new(out, Format::Csv, changes::csv_columns(matching));
    let comparison = compare::changes(sides.both(), matching, Sequence::Sorted, |pair| {
        if changes::change_name(pair).is_some() {
            table.push(changes::csv_row(pair, matching))?;
        }
        anyhow::Ok(())
    })?;
    table.finish()?;
    Ok(comparison)
}
