//! The slots that carry values from block to block, and the ways from each write to the result.

use std::collections::VecDeque;

use super::super::machine::{Label, Program, Slot, Step};
use super::atlas::{self, Atlas, UNREACHABLE, Waypoint};
use super::random::Random;
use crate::index::{IndexVec, Lists, define_key};

/// How many blocks past the first reader an itinerary leads.
const MAX_RELAYS: usize = 4;

define_key! {
    /// A variable, the place where a phi's input waits, or a value that leaves its block.
    pub(super) struct Channel;
}

/// A write, and one block that may read it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Flow {
    pub(super) channel: Channel,
    pub(super) writer: Label,
    pub(super) reader: Label,
}

pub(super) struct Channels {
    /// For each slot ahead of the buffer.
    of_slot: Vec<Option<Channel>>,
    /// The block of each step.
    pub(super) homes: Vec<Label>,
    /// The positions of the steps that write each slot ahead of the buffer.
    pub(super) definitions: Lists<SlotKey, usize>,
    writers: Lists<Channel, Label>,
    readers: Lists<Channel, Label>,
    written: Lists<Label, Channel>,
    /// How many channels lie between what each block reads and a store to the buffer.
    relays: IndexVec<Label, u32>,
}

define_key! {
    /// A [`Slot`], as the key of a table.
    pub(super) struct SlotKey;
}

pub(super) fn key(slot: Slot) -> SlotKey {
    crate::index::Key::new(slot as usize)
}

/// The slot that a load or a store is known to touch, unless that is in the buffer.
pub(super) fn variable(program: &Program, pointer: Slot, offset: u16) -> Option<Slot> {
    let address = program.constant(pointer)?.checked_add(offset.into())?;
    (address < program.image.len() as u64).then_some(address as Slot)
}

impl Channels {
    pub(super) fn new(program: &Program) -> Self {
        let homes = atlas::homes(program);
        let written_slot = |step| match step {
            Step::Store { pointer, offset, .. } => variable(program, pointer, offset),
            _ => Step::result(step),
        };
        let steps = || program.steps.iter().copied().enumerate();
        let definitions = steps().filter_map(|(at, step)| Some((key(written_slot(step)?), at)));
        let definitions = Lists::grouped(program.image.len(), &Vec::from_iter(definitions));

        let mut slots: IndexVec<Channel, Slot> = IndexVec::default();
        let (mut of_slot, mut reads) = (vec![None; program.image.len()], Vec::new());
        for (at, step) in steps() {
            let is_foreign = |&slot: &Slot| {
                definitions[key(slot)].first().is_some_and(|&it| homes[it] != homes[at])
            };
            let loaded = if let Step::Load { pointer, offset, .. } = step {
                variable(program, pointer, offset)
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
        let mut writes = Vec::from_iter(writes.map(|(channel, at)| (channel, homes[at])));
        for pairs in [&mut reads, &mut writes] {
            pairs.sort_unstable();
            pairs.dedup();
        }
        let by_block = |pairs: &[(Channel, Label)]| {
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
        let relays = relays(sinks, &by_block(&reads), &writers);
        let (readers, written) = (Lists::grouped(slots.len(), &reads), by_block(&writes));
        Self { of_slot, homes, definitions, writers, readers, written, relays }
    }

    pub(super) fn of_slot(&self, slot: usize) -> Option<Channel> {
        *self.of_slot.get(slot)?
    }

    /// For each write that has any, the flows to the reads that no other write hides it from, the
    /// nearest to the result first.
    pub(super) fn flows(&self, atlas: &Atlas, budget: &mut usize) -> Vec<Vec<Flow>> {
        let mut all = Vec::new();
        let mut seen_by = IndexVec::filled(self.written.len(), None);
        for writer in atlas.program.blocks.keys() {
            for &channel in &self.written[writer] {
                let (readers, writers) = (&self.readers[channel], &self.writers[channel]);
                let flow = |reader| Flow { channel, writer, reader };
                let mut flows = Vec::from_iter(
                    readers.iter().copied().filter(|_| writers.len() == 1).map(flow),
                );
                let mut pending = VecDeque::from([writer]);
                while flows.len() < readers.len()
                    && *budget > 0
                    && let Some(block) = pending.pop_front()
                {
                    *budget -= 1;
                    for next in atlas.out[block].iter().map(|&edge| atlas.target(edge)) {
                        if seen_by[next].replace((channel, writer)) != Some((channel, writer)) {
                            flows.extend(readers.binary_search(&next).is_ok().then(|| flow(next)));
                            pending.extend(writers.binary_search(&next).is_err().then_some(next));
                        }
                    }
                }
                flows.sort_by_key(|flow| self.relays[flow.reader]);
                all.extend((!flows.is_empty()).then_some(flows));
            }
        }
        all
    }

    /// The blocks to pass for the flow to happen, and then for it to get to the buffer.
    pub(super) fn itinerary(&self, flow: Flow, random: &mut Random) -> Vec<Waypoint<'_>> {
        let read = |channel, block| Waypoint { block, edge: None, avoid: &self.writers[channel] };
        let mut waypoints = vec![
            Waypoint { block: flow.writer, edge: None, avoid: &[] },
            read(flow.channel, flow.reader),
        ];
        let mut block = flow.reader;
        for _ in 0..MAX_RELAYS {
            let onward = self.written[block]
                .iter()
                .flat_map(|&it| self.readers[it].iter().map(move |&next| (it, next)));
            let nearer =
                Vec::from_iter(onward.filter(|&(_, next)| self.relays[next] < self.relays[block]));
            let Some((channel, next)) = random.pick(&nearer) else { break };
            waypoints.push(read(channel, next));
            block = next;
        }
        waypoints
    }
}

fn relays(
    sinks: impl Iterator<Item = Label>,
    read: &Lists<Label, Channel>,
    writers: &Lists<Channel, Label>,
) -> IndexVec<Label, u32> {
    let mut relays = IndexVec::filled(read.len(), UNREACHABLE);
    let mut is_followed = IndexVec::filled(writers.len(), false);
    let mut pending = VecDeque::from_iter(sinks.map(|block| (block, 0)));
    while let Some((block, count)) = pending.pop_front() {
        if count < relays[block] {
            relays[block] = count;
            for &channel in
                read[block].iter().filter(|&&it| !std::mem::replace(&mut is_followed[it], true))
            {
                pending.extend(writers[channel].iter().map(|&writer| (writer, count + 1)));
            }
        }
    }
    relays
}
