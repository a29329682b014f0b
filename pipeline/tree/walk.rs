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

enum Step<'t> {
    /// A region, from the node with this index on.
    Region(RegionId, usize),
    Event(Event<'t>),
}

impl Tree {
    /// Calls `visit` until it fails. On a tree that holds itself, only that ends the walk.
    #[inline]
    pub(crate) fn walk<'t, E>(
        &'t self,
        mut visit: impl FnMut(Event<'t>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut steps = Vec::with_capacity(32);
        steps.push(Step::Region(self.root(), 0));
        while let Some(step) = steps.pop() {
            visit(match step {
                Step::Event(event) => event,
                Step::Region(region, next) => self.step(region, next, &mut steps),
            })?;
        }
        Ok(())
    }

    /// Calls `visit` for every event of a tree that is known to be one.
    pub(crate) fn visit<'t>(&'t self, mut visit: impl FnMut(Event<'t>)) {
        let Ok(()) = self.walk(|event| {
            visit(event);
            Ok::<(), std::convert::Infallible>(())
        });
    }

    #[inline]
    fn step<'t>(&'t self, id: RegionId, next: usize, steps: &mut Vec<Step<'t>>) -> Event<'t> {
        let Some(region) = self.regions.get(id) else { return Event::Dangling };
        if let Some(node) = region.nodes.get(next) {
            steps.push(Step::Region(id, next + 1));
            return match *node {
                Node::Code(code) => Event::Code(code),
                Node::Pass(ref args) => Event::Pass(args),
                Node::Guard { block, when, ref exit } => Event::Guard { block, when, exit },
                Node::Construct(construct) => self.open(construct, steps),
            };
        }
        match region.end {
            End::Exit(ref exit) => Event::Exit(exit),
            End::Stop(block) => Event::Stop(block),
            End::Unreachable => Event::Unreachable,
            End::Branch { block, ref arms } => {
                steps.push(Step::Event(Event::EndBranch));
                for (index, &arm) in arms.iter().enumerate().rev() {
                    steps.extend([Step::Region(arm, 0), Step::Event(Event::Arm(block, index))]);
                }
                Event::Branch { block, arms: arms.len() }
            }
        }
    }

    #[inline]
    fn open<'t>(&'t self, id: ConstructId, steps: &mut Vec<Step<'t>>) -> Event<'t> {
        let Some(construct) = self.constructs.get(id) else { return Event::Dangling };
        steps.push(Step::Event(Event::Close(id)));
        match construct.kind {
            Kind::Loop { continuing: Some(region), .. } => {
                steps.extend([Step::Region(region, 0), Step::Event(Event::Continuing(id))]);
            }
            Kind::Dispatch { ref cases } => {
                for (index, &(block, region)) in cases.iter().enumerate().rev() {
                    steps.extend([
                        Step::Region(region, 0),
                        Step::Event(Event::Case(id, index, block)),
                    ]);
                }
            }
            _ => {}
        }
        steps.push(Step::Region(construct.body, 0));
        Event::Open(id)
    }
}
