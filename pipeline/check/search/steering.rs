//! Steers one run along its plan, and then out.
//!
//! A threshold serves every visit to its decision, so each visit narrows what it can still be.

use fastrand::Rng;

use super::coverage::{Coverage, Event, Log};
use super::decisions::{DecisionId, Decisions};
use super::distances::{Distances, Route, UNREACHABLE};
use crate::index::{IndexVec, Key};
use crate::interpret::{BufferMachine, Edge, Label, Observer, Space, Step, Value};

/// A decision compares 16 bits.
const LIMIT: u32 = 1 << 16;
/// A run that is denied its way out this often in a row by the same bits will never get it.
const MAX_DENIALS: u8 = 8;
/// An outcome with no more than this share of [`LIMIT`] is rare.
const RARE: u32 = LIMIT / 512;
/// The routes without which a run is not worth finishing.
const ESSENTIAL_GOALS: usize = 2;

pub(super) type Plan = Vec<Route>;

/// What is settled of one threshold.
#[derive(Clone, Copy)]
struct Threshold {
    least: u32,
    greatest: u32,
    chosen: u32,
    visits: u32,
    last_bits: u32,
    denials: u8,
    /// How many stores to the buffer came before the last visit.
    stores: u32,
    /// Whether a visit has followed another with no store between them.
    repeats_unseen: bool,
    /// The shorter way out, if the last visit took that.
    exit: Option<Edge>,
}

/// Each run has a strategy of its own, so that what one cannot do another can.
struct Strategy {
    /// How often in 8 it takes the longer of two ways.
    longer_way_odds: usize,
    /// It stays in a loop only if that leaves this much of [`LIMIT`] as the chance to get out.
    least_exit_chance: u32,
    /// The visits to a decision after which it heads for the exit.
    free_visits: u32,
    /// The visits to a decision on which any way will do from which its goal can still be reached.
    detours: u32,
}

pub(super) struct Steering<'a> {
    distances: &'a Distances<'a>,
    decisions: &'a Decisions,
    coverage: &'a Coverage,
    random: &'a mut Rng,
    plan: Plan,
    /// How many routes are behind it.
    reached: usize,
    strategy: Strategy,
    thresholds: IndexVec<DecisionId, Threshold>,
    is_stuck: bool,
    stores: u32,
    options: Vec<Edge>,
    log: Log,
}

impl<'a> Steering<'a> {
    pub(super) fn new(
        distances: &'a Distances<'a>,
        decisions: &'a Decisions,
        coverage: &'a Coverage,
        plan: Plan,
        detours: u32,
        random: &'a mut Rng,
    ) -> Self {
        let strategy = Strategy {
            longer_way_odds: [8, 7, 6, 4, 2][random.usize(..5)],
            least_exit_chance: [LIMIT / 3, LIMIT / 4, LIMIT / 8, LIMIT / 32][random.usize(..4)],
            free_visits: [1, 1, 2, 3][random.usize(..4)],
            detours,
        };
        let open = Threshold {
            least: 0,
            greatest: LIMIT,
            chosen: 0,
            visits: 0,
            last_bits: LIMIT,
            denials: 0,
            stores: 0,
            repeats_unseen: false,
            exit: None,
        };
        // No edge leads to a function's first block, so a run is there already.
        let reached = plan
            .first()
            .is_some_and(|route| route.edge.is_none() && distances.is_first(route.block))
            .into();
        let thresholds = IndexVec::filled(decisions.all.len(), open);
        let (options, log) = (Vec::new(), Log::default());
        Self {
            distances,
            decisions,
            coverage,
            random,
            plan,
            reached,
            strategy,
            thresholds,
            is_stuck: false,
            stores: 0,
            options,
            log,
        }
    }

    /// The edges by which it left loops that had gone round with no trace of that in the buffer.
    pub(super) fn exits_after_unseen_repeats(&self) -> impl Iterator<Item = Edge> {
        self.thresholds.values().filter(|it| it.repeats_unseen).filter_map(|it| it.exit)
    }

    /// Whether it took this exit, as hardly any other state would have.
    pub(super) fn left_rarely(&self, exit: Edge) -> bool {
        self.thresholds.values().any(|it| {
            let chance = if it.last_bits < it.chosen { it.chosen } else { LIMIT - it.chosen };
            it.exit == Some(exit) && chance <= RARE
        })
    }

    /// Puts the thresholds into the input, which then takes the same path unsteered.
    pub(super) fn finish(mut self, input: &mut [u32]) -> Log {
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
        let Self { distances, options, coverage, .. } = self;
        options.clear();
        options.extend(&distances.out[branch]);
        self.log.work += options.len();
        let may_stray = visits <= self.strategy.detours;
        let mut ahead = self.plan[self.reached..].iter();
        let is_on_plan = ahead.any(|route| match route.edge.filter(|_| route.block == branch) {
            Some(goal) => Self::narrow(options, |edge| (edge != goal).into()),
            None => Self::narrow(options, |edge| match distances.along(edge, &route.distance_to) {
                distance if distance == UNREACHABLE || !may_stray => distance,
                _ => 0,
            }),
        });
        let is_done = !is_on_plan && visits > self.strategy.free_visits;
        Self::narrow(options, |edge| match distances.along(edge, &distances.to_exit) {
            distance if is_done || distance == UNREACHABLE => distance,
            _ => coverage.is_taken(edge).into(),
        });
        if self.random.usize(..8) < self.strategy.longer_way_odds && options.len() == 2 {
            Self::narrow(options, |edge| {
                !distances.blocks_to_exit[distances.target(edge)].saturating_add(1)
            });
        }
        self.random.choice(options.iter().copied())
    }

    /// Returns the threshold.
    fn decide(&mut self, id: DecisionId, bits: u32) -> u32 {
        let (distances, decision, mut own) =
            (self.distances, &self.decisions.all[id], self.thresholds[id]);
        own.repeats_unseen |= own.visits > 0 && own.stores == self.stores;
        (own.visits, own.stores) = (own.visits + 1, self.stores);
        let branch = self.random.choice(decision.branches.iter().copied());
        let edge = branch.and_then(|branch| self.preferred_edge(branch, own.visits));
        let edges = branch.map_or(&[][..], |branch| &distances.out[branch]);
        let position = edge.map(|edge| (edge.index() - edges[0].index()) as u32);
        let position = position.unwrap_or_else(|| self.random.u32(..decision.count.unwrap_or(2)));
        match decision.count {
            Some(count) if own.visits == 1 => {
                own.chosen = (position % count + count - bits % count) % count
            }
            Some(_) => {}
            None => {
                let to_exit = |position: u32| {
                    edges.get(position as usize).map(|&it| distances.along(it, &distances.to_exit))
                };
                let (wanted, other) = (to_exit(position), to_exit(1 - position.min(1)));
                let holds = position == 0;
                let way_out = if holds { LIMIT.saturating_sub(bits) } else { bits };
                let is_risky = wanted > other && way_out < self.strategy.least_exit_chance;
                let is_denied = own.compare(bits, holds != is_risky) != holds && wanted < other;
                own.denials = if is_denied && own.last_bits == bits {
                    own.denials.saturating_add(1)
                } else {
                    0
                };
                own.last_bits = bits;
                own.exit = edge.filter(|_| wanted < other && !is_denied);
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

impl Observer for Steering<'_> {
    #[inline(always)]
    fn step(&mut self, at: usize, step: &Step, slots: &mut [Value]) {
        let mut address = 0;
        self.stores += u32::from(matches!(step, Step::Store { space: Space::Resource, .. }));
        match *step {
            Step::Load { pointer, offset, space, .. }
            | Step::Store { pointer, offset, space, .. } => {
                let (pointer, buffer) = (slots[pointer as usize].bits, slots.len() as u32);
                address = match space {
                    Space::Lane => (pointer as u32).wrapping_add(offset),
                    _ => buffer.wrapping_add(BufferMachine::word_at(pointer, offset)),
                };
            }
            Step::Compute { .. } => {
                if let Some(id) = self.decisions.at[at] {
                    let decision = &self.decisions.all[id];
                    let threshold = self.decide(id, slots[decision.bits as usize].bits as u32);
                    slots[decision.threshold as usize] = Value::exact(threshold.into());
                }
            }
            _ => {}
        }
        self.log.events.push(Event { at: at as u32, address });
    }

    fn edge(&mut self, edge: Edge) -> bool {
        self.log.edges.push(edge);
        let target = self.distances.target(edge);
        if let Some(route) = self.plan.get(self.reached) {
            if route.edge.map_or(target == route.block, |goal| goal == edge) {
                self.reached += 1;
            } else if route.distance_to[target] == UNREACHABLE {
                self.is_stuck |= self.reached < ESSENTIAL_GOALS;
                self.reached = self.plan.len();
            }
        }
        !self.is_stuck && self.distances.to_exit[target] != UNREACHABLE
    }
}
