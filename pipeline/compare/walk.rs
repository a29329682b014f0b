//! Merges the streams of two sides into pairs of functions, by digest or by path.

use std::cmp::Ordering;
use std::ops::ControlFlow;
use std::{iter, mem, panic, thread};

use crossbeam_channel::{Sender, bounded};

use super::change::Pair;
use super::pairing;
use super::side::{Only, Side};
use super::summary::Totals;
use crate::store::{self, Order, SweptModule};

/// Modules cross between threads in batches of about this many rows and copies.
const BATCH_WEIGHT: usize = 2048;
const BATCHES_IN_FLIGHT: usize = 4;

/// Shows `visit` every function of the chosen modules, and adds those to the `totals`.
pub(super) fn walk<E: From<store::Error>>(
    [base, candidate]: [&mut Side; 2],
    order: Order,
    only: [Only; 2],
    totals: [Option<&mut Totals>; 2],
    mut visit: impl FnMut(Pair<'_>) -> Result<(), E>,
) -> Result<(), E> {
    let same_unit = base.provenance().whole_modules == candidate.provenance().whole_modules;
    let [base_totals, candidate_totals] = totals;
    let sides = [(base, only[0], base_totals), (candidate, only[1], candidate_totals)];
    thread::scope(|scope| {
        let [(mut old, old_reader), (mut new, new_reader)] = sides.map(|(side, only, totals)| {
            let (sender, receiver) = bounded(BATCHES_IN_FLIGHT);
            let reader = scope.spawn(move || feed(side, order, only, totals, sender));
            (receiver.into_iter().flatten().peekable(), reader)
        });
        loop {
            let turn = match (old.peek(), new.peek()) {
                (None, None) => break,
                (Some(_), None) => Ordering::Less,
                (None, Some(_)) => Ordering::Greater,
                (Some(old), Some(new)) => rank(order, old, new),
            };
            let old = if turn.is_le() { take_equals(order, &mut old) } else { Vec::new() };
            let new = if turn.is_ge() { take_equals(order, &mut new) } else { Vec::new() };
            pairing::pair(&old, &new, same_unit).into_iter().try_for_each(&mut visit)?;
        }
        // A reader that fails only ends its stream, so the pairs mean nothing until both are asked.
        for reader in [old_reader, new_reader] {
            reader.join().unwrap_or_else(|panic| panic::resume_unwind(panic))?;
        }
        Ok(())
    })
}

fn rank(order: Order, a: &SweptModule, b: &SweptModule) -> Ordering {
    match order {
        Order::Stored => a.id.cmp(&b.id),
        Order::Digest => a.digest.cmp(&b.digest),
        Order::Path => a.path().cmp(&b.path()),
    }
}

/// The next module, and those that rank with it.
fn take_equals(
    order: Order,
    stream: &mut iter::Peekable<impl Iterator<Item = SweptModule>>,
) -> Vec<SweptModule> {
    let mut equals = Vec::from_iter(stream.next());
    while let Some(next) = stream.next_if(|next| rank(order, &equals[0], next).is_eq()) {
        equals.push(next);
    }
    equals
}

/// Sends the side's modules until the receiver leaves.
fn feed(
    side: &mut Side,
    order: Order,
    only: Only,
    mut totals: Option<&mut Totals>,
    sender: Sender<Vec<SweptModule>>,
) -> Result<(), store::Error> {
    // Totals count a module once, and the order of paths repeats it for each copy.
    if let Some(totals) = totals.take_if(|_| order == Order::Path) {
        side.each_module(Order::Stored, only, |module| {
            totals.add(&module);
            ControlFlow::Continue(())
        })?;
    }
    let (mut batch, mut weight) = (Vec::new(), 0);
    side.each_module(order, only, |module| {
        totals.iter_mut().for_each(|totals| totals.add(&module));
        weight += module.rows.len() + module.places.len();
        batch.push(module);
        if weight >= BATCH_WEIGHT {
            weight = 0;
            if sender.send(mem::take(&mut batch)).is_err() {
                return ControlFlow::Break(());
            }
        }
        ControlFlow::Continue(())
    })?;
    let _ = sender.send(batch);
    Ok(())
}
