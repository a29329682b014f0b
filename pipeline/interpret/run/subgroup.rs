//! Decides which lanes of a subgroup run together.
//!
//! Lanes part at a branch, and meet as maximal reconvergence says: at each merge block and continue
//! target, and after each call. Core SPIR-V promises less, so each set of lanes knows whether it is
//! one that any device would form.

use super::lane::{Lane, Pause};
use super::{Context, Doubt, Observer, exchange};
use crate::interpret::device::Device;
use crate::interpret::program::{Edge, Ending, Label, SUBGROUP_SIZE, Scope, Signal, Step};

/// Valid control flow nests no deeper than SPIR-V's limit for it, in each of several functions.
const MAX_MEETINGS: usize = 1 << 13;

/// Lanes that are at the same step together.
#[derive(Clone, Copy, Default)]
pub(super) struct Tangle {
    /// A bit for each.
    pub(super) lanes: u8,
    pub(super) is_promised: bool,
}

impl Tangle {
    pub(super) fn each(self) -> impl Iterator<Item = usize> {
        (0..SUBGROUP_SIZE).filter(move |lane| self.lanes & 1 << lane != 0)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Point {
    Merge(Label),
    Continue(Label),
    AfterCall,
}

/// A point at which lanes wait for the others that entered its construct.
struct Meeting {
    point: Point,
    entered: Tangle,
    arrived: Tangle,
    /// How many of the ready tangles lie outside the construct.
    outside: usize,
}

pub(super) struct Subgroup<'a> {
    lanes: &'a mut [Lane],
    /// The innermost last.
    meetings: Vec<Meeting>,
    ready: Vec<Tangle>,
}

impl<'a> Subgroup<'a> {
    pub(super) fn new(lanes: &'a mut [Lane]) -> Self {
        let all = Tangle { lanes: (1 << lanes.len()) - 1, is_promised: true };
        Self { lanes, meetings: Vec::new(), ready: vec![all] }
    }

    /// Returns the position of the workgroup's barrier, or `None` once all its lanes have ended.
    pub(super) fn run_to_barrier(
        &mut self,
        context: &mut Context<impl Device, impl Observer>,
    ) -> Result<Option<usize>, Ending> {
        while let Some(tangle) = self.next(context.program.launch.reconverges_maximally) {
            let (mut edges, mut pause, mut first) = ([None; SUBGROUP_SIZE], Pause::Returned, 0);
            for lane in tangle.each() {
                (pause, first) = (self.lanes[lane].advance(context)?, lane);
                if let Pause::Took(edge) = pause {
                    edges[lane] = Some(edge);
                }
            }
            match pause {
                Pause::Took(edge) => self.branch(tangle, edge, edges, context)?,
                Pause::Called => {
                    self.open(Point::AfterCall, tangle)?;
                    self.ready.push(tangle);
                }
                Pause::Returned => self.proceed(tangle, |point| point == Point::AfterCall),
                Pause::Ended(_) => {}
                Pause::Waits(Step::Barrier(scope)) => {
                    let has_all = usize::from(tangle.lanes) == (1 << self.lanes.len()) - 1;
                    if scope == Scope::Workgroup && !has_all {
                        return Err(Ending::Divergent);
                    } else if !tangle.is_promised && context.device.distrusts(Doubt::Meeting) {
                        return Err(Ending::Undecided);
                    }
                    self.ready.push(tangle);
                    if scope == Scope::Workgroup {
                        return Ok(Some(self.lanes[first].at));
                    }
                    context.device.signal(0, Signal::Met(scope))?;
                }
                Pause::Waits(step) => {
                    exchange::perform(step, self.lanes, tangle, context);
                    self.ready.push(tangle);
                }
            }
        }
        Ok(None)
    }

    /// Those inside the innermost construct go first, and then those that wait at its end.
    fn next(&mut self, is_maximal: bool) -> Option<Tangle> {
        while let Some(meeting) = self.meetings.pop_if(|it| it.outside == self.ready.len()) {
            let Meeting { point, entered, arrived, .. } = meeting;
            let is_restored =
                is_maximal || matches!(point, Point::Merge(_)) && arrived.lanes == entered.lanes;
            let is_promised = if is_restored { entered.is_promised } else { arrived.is_promised };
            if arrived.lanes != 0 {
                return Some(Tangle { is_promised, ..arrived });
            }
        }
        self.ready.pop()
    }

    fn open(&mut self, point: Point, entered: Tangle) -> Result<(), Ending> {
        let (arrived, outside) = (Tangle::default(), self.ready.len());
        self.meetings.push(Meeting { point, entered, arrived, outside });
        if self.meetings.len() > MAX_MEETINGS { Err(Ending::OutOfMemory) } else { Ok(()) }
    }

    /// `edges` has the one that each lane took, and `any` is one of them.
    fn branch(
        &mut self,
        tangle: Tangle,
        any: Edge,
        edges: [Option<Edge>; SUBGROUP_SIZE],
        context: &Context<impl Device, impl Observer>,
    ) -> Result<(), Ending> {
        let program = context.program;
        let block = program.edges[any].0;
        if let Some(header) = program.headers[block] {
            let merge = Point::Merge(header.merge);
            // A loop's is still open from its first iteration.
            if self.meetings.last().is_none_or(|it| it.point != merge) {
                self.open(merge, tangle)?;
            }
            if let Some(target) = header.continue_target {
                self.open(Point::Continue(target), tangle)?;
            }
        }
        // Lanes with different selectors may or may not meet in a shared case, or by falling through.
        let is_switch = matches!(program.steps[program.blocks[block].end - 1], Step::Switch { .. });
        let stays_promised = program.launch.reconverges_maximally && !is_switch
            || edges.iter().flatten().all(|&edge| edge == any);
        let targets = edges.map(|edge| edge.map(|edge| program.edges[edge].1));
        for (lane, &target) in targets.iter().enumerate().rev() {
            let Some(label) = target.filter(|_| !targets[..lane].contains(&target)) else {
                continue;
            };
            let together = tangle.each().filter(|&other| targets[other] == target);
            let lanes = together.fold(0, |lanes, lane| lanes | 1 << lane);
            let part = Tangle { lanes, is_promised: tangle.is_promised && stays_promised };
            self.proceed(part, |it| it == Point::Merge(label) || it == Point::Continue(label));
        }
        Ok(())
    }

    /// The lanes wait if they have come to a meeting of their function, and else go on.
    fn proceed(&mut self, tangle: Tangle, is_here: impl Fn(Point) -> bool) {
        let mut meetings = self.meetings.iter_mut().rev();
        match meetings.find(|it| is_here(it.point) || it.point == Point::AfterCall) {
            Some(Meeting { point, arrived, .. }) if is_here(*point) => {
                *arrived = Tangle { lanes: arrived.lanes | tangle.lanes, ..tangle }
            }
            _ => self.ready.push(tangle),
        }
    }
}
