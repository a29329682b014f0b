//! Merges the streams of two sides into pairs of functions.

use std::iter::Peekable;
use std::ops::ControlFlow;
use std::{mem, panic, thread};

use crossbeam_channel::{Sender, bounded};

use super::Comparison;
use super::change::Pair;
use super::pairing::{self, Match};
use super::record::Module;
use super::side::{Key, Order, Side};
use super::summary::{Summary, Totals};
use crate::store;

/// Modules cross between threads in batches of about this many rows and copies.
const BATCH_WEIGHT: usize = 2048;
const BATCHES_IN_FLIGHT: usize = 4;

type Batch = Vec<(Key, Module)>;

/// Whether the caller cares in which order it sees the pairs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sequence {
    Any,
    /// By digest or path, whatever order the sweeps met the modules in.
    Sorted,
}

/// Shows `visit` every function of either side, changed or not.
pub(crate) fn compare<E: From<store::Error>>(
    [base, candidate]: [&mut Side; 2],
    matching: Match,
    sequence: Sequence,
    mut visit: impl FnMut(Pair<'_>) -> Result<(), E>,
) -> Result<Comparison, E> {
    let stores = base.stored().zip(candidate.stored());
    let one_store = stores.is_some_and(|(a, b)| a.store.path() == b.store.path());
    let order = match matching {
        Match::Path => Order::Path,
        Match::Digest if one_store && sequence == Sequence::Any => Order::Stored,
        Match::Digest => Order::Digest,
    };
    let about = (base.provenance(), candidate.provenance());
    let same_unit = about.0.whole_modules == about.1.whole_modules;
    let mut summary = Summary::default();
    thread::scope(|scope| {
        let [(mut old, old_reader), (mut new, new_reader)] = [base, candidate].map(|side| {
            let (sender, receiver) = bounded(BATCHES_IN_FLIGHT);
            (receiver.into_iter().flatten().peekable(), scope.spawn(|| feed(side, order, sender)))
        });
        while let Some((key, _)) =
            old.peek().into_iter().chain(new.peek()).min_by_key(|next| &next.0)
        {
            let key = key.clone();
            let (old, new) = (take(&mut old, &key), take(&mut new, &key));
            for pair in pairing::pair(&old, &new, same_unit) {
                summary.add(pair);
                visit(pair)?;
            }
        }
        // A reader that fails only ends its stream, so the pairs mean nothing until both are asked.
        summary.base = old_reader.join().unwrap_or_else(|panic| panic::resume_unwind(panic))?;
        summary.candidate =
            new_reader.join().unwrap_or_else(|panic| panic::resume_unwind(panic))?;
        Ok(Comparison { base: about.0, candidate: about.1, matching, summary })
    })
}

fn take(stream: &mut Peekable<impl Iterator<Item = (Key, Module)>>, key: &Key) -> Vec<Module> {
    std::iter::from_fn(|| stream.next_if(|next| next.0 == *key)).map(|next| next.1).collect()
}

/// Sends the side's modules until the receiver leaves, and returns its totals.
fn feed(side: &mut Side, order: Order, sender: Sender<Batch>) -> Result<Totals, store::Error> {
    // Totals count a module once, and the order of paths repeats it for each copy.
    let repeats = order == Order::Path;
    let mut totals = if repeats { side.survey(|_| ())? } else { Totals::default() };
    let (mut batch, mut weight) = (Batch::new(), 0);
    side.each_module(order, |key, module| {
        if !repeats {
            totals.add(&module);
        }
        weight += module.rows.len() + module.places.len();
        batch.push((key, module));
        if weight >= BATCH_WEIGHT {
            weight = 0;
            if sender.send(mem::take(&mut batch)).is_err() {
                return ControlFlow::Break(());
            }
        }
        ControlFlow::Continue(())
    })?;
    let _ = sender.send(batch);
    Ok(totals)
}
