//! Def-use chains: the slots that carry values from block to block, and the ways from each write
//! to the result.

use std::collections::VecDeque;

use fastrand::Rng;

use super::distances::{self, Distances, Goal, UNREACHABLE};
use crate::index::{IndexVec, Lists, define_key};
use crate::interpret::{Label, Program, Slot, Step};

/// How many blocks past the first reader a run is steered.
const MAX_LINKS: usize = 4;

define_key! {
    /// A variable, the place where a phi's input waits, or a value that leaves its block.
    pub(super) struct Storage;
}

/// A write, and one block that may read it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct DefUse {
    pub(super) storage: Storage,
    pub(super) writer: Label,
    pub(super) reader: Label,
}

pub(super) struct Chains {
    /// For each slot ahead of the buffer.
    of_slot: Vec<Option<Storage>>,
    /// The block of each step.
    pub(super) homes: Vec<Label>,
    /// The positions of the steps that write each slot ahead of the buffer.
    pub(super) definitions: Lists<SlotKey, usize>,
    writers: Lists<Storage, Label>,
    readers: Lists<Storage, Label>,
    written: Lists<Label, Storage>,
    /// How many def-use pairs lie between what each block reads and a store to the buffer.
    links: IndexVec<Label, u32>,
}

define_key! {
    /// A [`Slot`], as the key of a table.
    pub(super) struct SlotKey;
}

pub(super) fn key(slot: Slot) -> SlotKey {
    crate::index::Key::new(slot as usize)
}

impl Chains {
    pub(super) fn new(program: &Program) -> Self {
        let homes = distances::homes(program);
        let written_slot = |step| match step {
            Step::Store { pointer, offset, .. } => program.variable(pointer, offset),
            _ => Step::result(step),
        };
        let steps = || program.steps.iter().copied().enumerate();
        let definitions = steps().filter_map(|(at, step)| Some((key(written_slot(step)?), at)));
        let definitions = Lists::grouped(program.image.len(), &Vec::from_iter(definitions));

        let mut slots: IndexVec<Storage, Slot> = IndexVec::default();
        let (mut of_slot, mut reads) = (vec![None; program.image.len()], Vec::new());
        for (at, step) in steps() {
            let is_foreign = |&slot: &Slot| {
                definitions[key(slot)].first().is_some_and(|&it| homes[it] != homes[at])
            };
            let loaded = if let Step::Load { pointer, offset, .. } = step {
                program.variable(pointer, offset)
            } else {
                None
            };
            for slot in step.operands().into_iter().flatten().filter(is_foreign).chain(loaded) {
                reads.push((
                    *of_slot[slot as usize].get_or_insert_with(|| slots.push(slot)),
                    homes[at],
                ));
            }
        }
        let writes =
            slots.keys().flat_map(|it| definitions[key(slots[it])].iter().map(move |&at| (it, at)));
        let mut writes = Vec::from_iter(writes.map(|(storage, at)| (storage, homes[at])));
        for pairs in [&mut reads, &mut writes] {
            pairs.sort_unstable();
            pairs.dedup();
        }
        let by_block = |pairs: &[(Storage, Label)]| {
            Lists::grouped(
                program.blocks.len(),
                &Vec::from_iter(pairs.iter().map(|&(it, block)| (block, it))),
            )
        };
        let writers = Lists::grouped(slots.len(), &writes);
        let stores_to_buffer = |&(_, step): &(usize, Step)| {
            matches!(step, Step::Store { .. }) && written_slot(step).is_none()
        };
        let sinks = steps().filter(stores_to_buffer).map(|(at, _)| homes[at]);
        let links = links(sinks, &by_block(&reads), &writers);
        let (readers, written) = (Lists::grouped(slots.len(), &reads), by_block(&writes));
        Self { of_slot, homes, definitions, writers, readers, written, links }
    }

    pub(super) fn of_slot(&self, slot: usize) -> Option<Storage> {
        *self.of_slot.get(slot)?
    }

    /// For each write that has any, the pairs with the reads that no other write hides it from, the
    /// nearest to the result first.
    pub(super) fn def_uses(&self, distances: &Distances, budget: &mut usize) -> Vec<Vec<DefUse>> {
        let mut all = Vec::new();
        let mut seen_by = IndexVec::filled(self.written.len(), None);
        for writer in distances.program.blocks.keys() {
            for &storage in &self.written[writer] {
                let (readers, writers) = (&self.readers[storage], &self.writers[storage]);
                let def_use = |reader| DefUse { storage, writer, reader };
                let mut def_uses = Vec::from_iter(
                    readers.iter().copied().filter(|_| writers.len() == 1).map(def_use),
                );
                let mut pending = VecDeque::from([writer]);
                while def_uses.len() < readers.len()
                    && *budget > 0
                    && let Some(block) = pending.pop_front()
                {
                    *budget -= 1;
                    for next in distances.out[block].iter().map(|&edge| distances.target(edge)) {
                        if seen_by[next].replace((storage, writer)) != Some((storage, writer)) {
                            def_uses.extend(
                                readers.binary_search(&next).is_ok().then(|| def_use(next)),
                            );
                            pending.extend(writers.binary_search(&next).is_err().then_some(next));
                        }
                    }
                }
                def_uses.sort_by_key(|def_use| self.links[def_use.reader]);
                all.extend((!def_uses.is_empty()).then_some(def_uses));
            }
        }
        all
    }

    /// The blocks to pass for the write to be read, and then for its value to get to the buffer.
    pub(super) fn goals(&self, def_use: DefUse, random: &mut Rng) -> Vec<Goal<'_>> {
        let read = |storage, block| Goal { block, edge: None, avoid: &self.writers[storage] };
        let mut goals = vec![
            Goal { block: def_use.writer, edge: None, avoid: &[] },
            read(def_use.storage, def_use.reader),
        ];
        let mut block = def_use.reader;
        for _ in 0..MAX_LINKS {
            let onward = self.written[block]
                .iter()
                .flat_map(|&it| self.readers[it].iter().map(move |&next| (it, next)));
            let nearer =
                Vec::from_iter(onward.filter(|&(_, next)| self.links[next] < self.links[block]));
            let Some((storage, next)) = random.choice(nearer) else { break };
            goals.push(read(storage, next));
            block = next;
        }
        goals
    }
}

fn links(
    sinks: impl Iterator<Item = Label>,
    read: &Lists<Label, Storage>,
    writers: &Lists<Storage, Label>,
) -> IndexVec<Label, u32> {
    let mut links = IndexVec::filled(read.len(), UNREACHABLE);
    let mut is_followed = IndexVec::filled(writers.len(), false);
    let mut pending = VecDeque::from_iter(sinks.map(|block| (block, 0)));
    while let Some((block, count)) = pending.pop_front() {
        if count < links[block] {
            links[block] = count;
            for &storage in
                read[block].iter().filter(|&&it| !std::mem::replace(&mut is_followed[it], true))
            {
                pending.extend(writers[storage].iter().map(|&writer| (writer, count + 1)));
            }
        }
    }
    links
}
