//! Finds accesses whose order is open: those of two lanes with no barrier between them, and those
//! through two variables that share a binding without `Aliased`.

use super::memory::Position;
use crate::interpret::program::{Order, SUBGROUP_SIZE, Scope};

/// Stands for several lanes, or several variables.
const SEVERAL: u16 = u16::MAX;

/// Who made an access.
#[derive(Clone, Copy, Default)]
pub(super) struct Accessor {
    pub(super) lane: u16,
    pub(super) variable: u16,
    pub(super) order: Order,
}

#[derive(Clone, Copy, Default)]
struct Stamp {
    by: Accessor,
    /// 0 for never.
    time: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Conflict {
    #[default]
    None,
    /// Between atomics, whose order shows.
    Atomic,
    Race,
}

/// With the earlier write, and with the earlier reads.
#[derive(Clone, Copy, Default)]
pub(super) struct Conflicts {
    pub(super) write: Conflict,
    pub(super) read: Conflict,
}

pub(super) struct Races {
    /// The last write and read of each byte.
    stamps: Vec<[Stamp; 2]>,
    /// The time of the last barrier of the workgroup, and of any. Between two of the former, each
    /// subgroup runs by itself.
    workgroup_met: u32,
    now: u32,
}

impl Races {
    pub(super) fn new() -> Self {
        Self { stamps: Vec::new(), workgroup_met: 1, now: 1 }
    }

    pub(super) fn meet(&mut self, scope: Scope) {
        self.now += 1;
        if scope == Scope::Workgroup {
            self.workgroup_met = self.now;
        }
    }

    /// Records an access.
    pub(super) fn access(
        &mut self,
        at: Position,
        bytes: u8,
        by: Accessor,
        is_write: bool,
    ) -> Conflicts {
        let (end, mut conflicts) = (at.0 + usize::from(bytes), Conflicts::default());
        if self.stamps.len() < end {
            self.stamps.resize(end, Default::default());
        }
        for byte in at.0..end {
            let [write, read] = self.stamps[byte];
            conflicts.write = conflicts.write.max(self.conflict(write, by));
            if is_write {
                conflicts.read = conflicts.read.max(self.conflict(read, by));
                self.stamps[byte][0] = self.joined(write, by);
            } else {
                self.stamps[byte][1] = self.joined(read, by);
            }
        }
        conflicts
    }

    fn is_unordered(&self, Stamp { by, time }: Stamp, next: Accessor) -> bool {
        let subgroup = |lane: u16| usize::from(lane) / SUBGROUP_SIZE;
        let has_met = time < self.workgroup_met
            || time < self.now && subgroup(by.lane) == subgroup(next.lane);
        time != 0 && (by.variable != next.variable || by.lane != next.lane && !has_met)
    }

    fn conflict(&self, earlier: Stamp, next: Accessor) -> Conflict {
        match (earlier.by.order, next.order) {
            _ if !self.is_unordered(earlier, next) => Conflict::None,
            (Order::Plain, _) | (_, Order::Plain) => Conflict::Race,
            (Order::Commuting(old), Order::Commuting(new)) if old == new => Conflict::None,
            _ => Conflict::Atomic,
        }
    }

    /// A stamp that conflicts with whatever either access does.
    fn joined(&self, earlier: Stamp, next: Accessor) -> Stamp {
        let mut by = next;
        if self.is_unordered(earlier, next) {
            let several = |old: u16, new: u16| if old == new { new } else { SEVERAL };
            by.lane = several(earlier.by.lane, next.lane);
            by.variable = several(earlier.by.variable, next.variable);
            by.order = match (earlier.by.order, next.order) {
                (old, new) if old == new => new,
                (Order::Plain, _) | (_, Order::Plain) => Order::Plain,
                _ => Order::Atomic,
            };
        }
        Stamp { by, time: self.now }
    }
}
