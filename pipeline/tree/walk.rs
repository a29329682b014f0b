//! Visits a tree in program order, with an explicit stack.

use super::{Arg, Code, ConstructId, End, Exit, Kind, Node, RegionId, Tree};
use crate::spirv::Block;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Event<'t> {
    Code(Code),
    Pass(&'t [Arg]),
    Guard {
        block: Block,
        when: bool,
        exit: &'t Exit,
    },
    /// Its body comes next.
    Open(ConstructId),
    /// The loop's continuing region comes next.
    Continuing(ConstructId),
    /// The dispatch's case with this index and first block comes next.
    Case(ConstructId, usize, Block),
    Close(ConstructId),
    Exit(&'t Exit),
    Branch {
        block: Block,
        arms: usize,
    },
    /// The arm with this index comes next.
    Arm(Block, usize),
    /// The last arm is over.
    EndBranch,
    Stop(Block),
    Unreachable,
    /// The tree names a region or construct that it does not have.
    Dangling,
}

/// What is left to do further out.
enum Step<'t> {
    /// Closes a construct, and goes on with the rest of the region that holds it.
    Close(ConstructId, Rest<'t>),
    Continuing(ConstructId, RegionId),
    /// With the index of the next one.
    Cases(ConstructId, &'t [(Block, RegionId)], usize),
    Arms(Block, &'t [RegionId], usize),
}

/// The part of a region that has yet to be walked.
#[derive(Clone, Copy)]
struct Rest<'t> {
    nodes: &'t [Node],
    end: &'t End,
}

struct Walker<'t> {
    tree: &'t Tree,
    /// `None` between regions.
    rest: Option<Rest<'t>>,
    steps: Vec<Step<'t>>,
}

impl Tree {
    /// The tree's events in program order. A tree that holds itself has no last one.
    #[inline]
    pub(crate) fn events(&self) -> impl Iterator<Item = Event<'_>> {
        let root = &self[self.root()];
        let rest = Some(Rest { nodes: &root.nodes, end: &root.end });
        Walker { tree: self, rest, steps: Vec::with_capacity(16) }
    }
}

impl<'t> Iterator for Walker<'t> {
    type Item = Event<'t>;

    // Inlined, a caller's match on the event folds into the matches here.
    #[inline(always)]
    fn next(&mut self) -> Option<Event<'t>> {
        let Some(Rest { nodes, end }) = self.rest else { return self.resume() };
        let Some((node, nodes)) = nodes.split_first() else {
            self.rest = None;
            return Some(match *end {
                End::Exit(ref exit) => Event::Exit(exit),
                End::Stop(block) => Event::Stop(block),
                End::Unreachable => Event::Unreachable,
                End::Branch { block, ref arms } => {
                    self.steps.push(Step::Arms(block, arms, 0));
                    Event::Branch { block, arms: arms.len() }
                }
            });
        };
        self.rest = Some(Rest { nodes, end });
        Some(match *node {
            Node::Code(code) => Event::Code(code),
            Node::Pass(ref args) => Event::Pass(args),
            Node::Guard { block, when, ref exit } => Event::Guard { block, when, exit },
            Node::Construct(construct) => self.open(construct, Rest { nodes, end }),
        })
    }
}

impl<'t> Walker<'t> {
    /// Makes `region` the next to walk, and returns the event that announces it.
    #[inline(always)]
    fn enter(&mut self, region: RegionId, event: Event<'t>) -> Event<'t> {
        let Some(region) = self.tree.regions.get(region) else { return Event::Dangling };
        self.rest = Some(Rest { nodes: &region.nodes, end: &region.end });
        event
    }

    #[inline(always)]
    fn open(&mut self, id: ConstructId, after: Rest<'t>) -> Event<'t> {
        let Some(construct) = self.tree.constructs.get(id) else { return Event::Dangling };
        self.steps.push(Step::Close(id, after));
        match construct.kind {
            Kind::Loop { continuing: Some(region), .. } => {
                self.steps.push(Step::Continuing(id, region))
            }
            Kind::Dispatch { ref cases } if !cases.is_empty() => {
                self.steps.push(Step::Cases(id, cases, 0))
            }
            _ => {}
        }
        self.enter(construct.body, Event::Open(id))
    }

    #[inline(always)]
    fn resume(&mut self) -> Option<Event<'t>> {
        Some(match self.steps.pop()? {
            Step::Close(id, after) => {
                self.rest = Some(after);
                Event::Close(id)
            }
            Step::Continuing(id, region) => self.enter(region, Event::Continuing(id)),
            Step::Cases(id, cases, index) => {
                if index + 1 < cases.len() {
                    self.steps.push(Step::Cases(id, cases, index + 1));
                }
                self.enter(cases[index].1, Event::Case(id, index, cases[index].0))
            }
            Step::Arms(_, arms, index) if index == arms.len() => Event::EndBranch,
            Step::Arms(block, arms, index) => {
                self.steps.push(Step::Arms(block, arms, index + 1));
                self.enter(arms[index], Event::Arm(block, index))
            }
        })
    }
}
