//! Steers one run along its course, and then out.
//!
//! A threshold serves every visit to its decision, so each visit narrows what it can still be.

use super::super::machine::{Edge, Label, Observer, Step};
use super::atlas::{Atlas, Leg, UNREACHABLE};
use super::decisions::{DecisionId, Decisions};
use super::ledger::{Event, Ledger, Log};
use super::random::Random;
use crate::index::{IndexVec, Key};

/// A decision compares 16 bits.
const LIMIT: u32 = 1 << 16;
/// A run that is denied its way out this often in a row by the same bits will never get it.
const MAX_DENIALS: u8 = 8;
/// The legs without which a run is not worth finishing.
const ESSENTIAL_LEGS: usize = 2;

pub(super) type Course = Vec<Leg>;

/// What is settled of one threshold.
#[derive(Clone, Copy)]
struct Threshold {
    least: u32,
    greatest: u32,
    chosen: u32,
    visits: u32,
    last_bits: u32,
    denials: u8,
}

/// Each run has a temper of its own, so that what one cannot do another can.
struct Temper {
    /// How often in 8 it takes the longer of two ways.
    curiosity: usize,
    /// It stays in a loop only if that leaves this much of [`LIMIT`] as the chance to get out.
    caution: u32,
    /// The visits to a decision after which it heads for the exit.
    laps: u32,
    /// The visits to a decision on which any way will do from which its goal can still be reached.
    detours: u32,
}

pub(super) struct Pilot<'a> {
    atlas: &'a Atlas<'a>,
    decisions: &'a Decisions,
    ledger: &'a Ledger,
    random: &'a mut Random,
    course: Course,
    /// How many legs are behind it.
    flown: usize,
    temper: Temper,
    thresholds: IndexVec<DecisionId, Threshold>,
    is_stuck: bool,
    options: Vec<Edge>,
    log: Log,
}

impl<'a> Pilot<'a> {
    pub(super) fn new(
        atlas: &'a Atlas<'a>,
        decisions: &'a Decisions,
        ledger: &'a Ledger,
        course: Course,
        detours: u32,
        random: &'a mut Random,
    ) -> Self {
        let temper = Temper {
            curiosity: [8, 7, 6, 4, 2][random.below(5)],
            caution: [LIMIT / 3, LIMIT / 4, LIMIT / 8, LIMIT / 32][random.below(4)],
            laps: [1, 1, 2, 3][random.below(4)],
            detours,
        };
        let open = Threshold {
            least: 0,
            greatest: LIMIT,
            chosen: 0,
            visits: 0,
            last_bits: LIMIT,
            denials: 0,
        };
        // No edge leads to a function's first block, so a run is there already.
        let flown = course
            .first()
            .is_some_and(|leg| leg.edge.is_none() && atlas.is_first(leg.block))
            .into();
        let thresholds = IndexVec::filled(decisions.all.len(), open);
        let (options, log) = (Vec::new(), Log::default());
        Self {
            atlas,
            decisions,
            ledger,
            random,
            course,
            flown,
            temper,
            thresholds,
            is_stuck: false,
            options,
            log,
        }
    }

    /// Puts the thresholds into the input, which then takes the same path with no pilot.
    pub(super) fn land(mut self, input: &mut [u32]) -> Log {
        for (decision, threshold) in self.decisions.all.values().zip(self.thresholds.values()) {
            if threshold.visits > 0 {
                input[decision.word] = threshold.chosen;
            }
        }
        self.log.work += self.log.events.len();
        self.log
    }

    /// Keeps the options for which `cost` is least, unless that is [`UNREACHABLE`].
    fn narrow(options: &mut Vec<Edge>, cost: impl Fn(Edge) -> u32) -> bool {
        let least = options.iter().map(|&edge| cost(edge)).min().filter(|&it| it != UNREACHABLE);
        least.map(|least| options.retain(|&edge| cost(edge) == least)).is_some()
    }

    fn preferred_edge(&mut self, branch: Label, visits: u32) -> Option<Edge> {
        let Self { atlas, options, ledger, .. } = self;
        options.clear();
        options.extend(&atlas.out[branch]);
        self.log.work += options.len();
        let may_stray = visits <= self.temper.detours;
        let mut ahead = self.course[self.flown..].iter();
        let is_on_course = ahead.any(|leg| match leg.edge.filter(|_| leg.block == branch) {
            Some(goal) => Self::narrow(options, |edge| (edge != goal).into()),
            None => Self::narrow(options, |edge| match atlas.along(edge, &leg.distances) {
                distance if distance == UNREACHABLE || !may_stray => distance,
                _ => 0,
            }),
        });
        let is_done = !is_on_course && visits > self.temper.laps;
        Self::narrow(options, |edge| match atlas.along(edge, &atlas.to_exit) {
            distance if is_done || distance == UNREACHABLE => distance,
            _ => ledger.is_taken(edge).into(),
        });
        if self.random.below(8) < self.temper.curiosity && options.len() == 2 {
            Self::narrow(options, |edge| {
                !atlas.blocks_to_exit[atlas.target(edge)].saturating_add(1)
            });
        }
        self.random.pick(options)
    }

    /// Returns the threshold.
    fn decide(&mut self, id: DecisionId, bits: u32) -> u32 {
        let (atlas, decision, mut own) = (self.atlas, &self.decisions.all[id], self.thresholds[id]);
        own.visits += 1;
        let branch = self.random.pick(&decision.branches);
        let edge = branch.and_then(|branch| self.preferred_edge(branch, own.visits));
        let edges = branch.map_or(&[][..], |branch| &atlas.out[branch]);
        let position = edge.map(|edge| (edge.index() - edges[0].index()) as u32);
        let position = position
            .unwrap_or_else(|| self.random.below(decision.count.unwrap_or(2) as usize) as u32);
        match decision.count {
            Some(count) if own.visits == 1 => {
                own.chosen = (position % count + count - bits % count) % count
            }
            Some(_) => {}
            None => {
                let to_exit = |position: u32| {
                    edges.get(position as usize).map(|&it| atlas.along(it, &atlas.to_exit))
                };
                let (wanted, other) = (to_exit(position), to_exit(1 - position.min(1)));
                let holds = position == 0;
                let way_out = if holds { LIMIT.saturating_sub(bits) } else { bits };
                let is_rash = wanted > other && way_out < self.temper.caution;
                let is_denied = own.compare(bits, holds != is_rash) != holds && wanted < other;
                own.denials = if is_denied && own.last_bits == bits {
                    own.denials.saturating_add(1)
                } else {
                    0
                };
                own.last_bits = bits;
                self.is_stuck |= own.denials >= MAX_DENIALS;
            }
        }
        self.thresholds[id] = own;
        own.chosen
    }
}

impl Threshold {
    /// Makes `bits < threshold` hold or not, if that is still open, and returns whether it does. The
    /// threshold goes right next to the bits, where a change of state is likeliest to tip it.
    fn compare(&mut self, bits: u32, holds: bool) -> bool {
        if (self.least..self.greatest).contains(&bits) {
            self.chosen = bits + u32::from(holds);
            *(if holds { &mut self.least } else { &mut self.greatest }) = self.chosen;
        }
        bits < self.chosen
    }
}

impl Observer for Pilot<'_> {
    #[inline(always)]
    fn step(&mut self, at: usize, step: Step, memory: &mut [u64]) {
        let mut address = 0;
        match step {
            Step::Load { pointer, offset, .. } | Step::Store { pointer, offset, .. } => {
                address = (memory[pointer as usize] as u32).wrapping_add(offset.into());
            }
            Step::Compute { .. } => {
                if let Some(id) = self.decisions.at[at] {
                    let decision = &self.decisions.all[id];
                    let threshold = self.decide(id, memory[decision.bits as usize] as u32);
                    memory[decision.threshold as usize] = threshold.into();
                }
            }
            _ => {}
        }
        self.log.events.push(Event { at: at as u32, address });
    }

    fn edge(&mut self, edge: Edge) -> bool {
        self.log.edges.push(edge);
        let target = self.atlas.target(edge);
        if let Some(leg) = self.course.get(self.flown) {
            if leg.edge.map_or(target == leg.block, |goal| goal == edge) {
                self.flown += 1;
            } else if leg.distances[target] == UNREACHABLE {
                self.is_stuck |= self.flown < ESSENTIAL_LEGS;
                self.flown = self.course.len();
            }
        }
        !self.is_stuck && self.atlas.to_exit[target] != UNREACHABLE
    }
}
