//! Performs a program's steps.

mod exchange;
mod lane;
mod subgroup;

use self::lane::{Lane, Pause};
pub(super) use self::lane::{UNWRITTEN, evaluate};
use self::subgroup::Subgroup;
use super::device::Device;
use super::program::{Edge, Ending, Label, Program, SUBGROUP_SIZE, Scope, Signal, Step};
use super::value::{Value, low_bits};

/// What an undefined value may read as. A boolean takes the lowest bit.
pub(crate) const JUNK: [u64; 3] = [0, u64::MAX, 0xbad0_cafe_dead_beee];
/// Of all lanes together.
const MAX_SLOTS: usize = 1 << 22;
const MAX_LANES: usize = 1024;

/// How far all the lanes of a run may go together.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fuel {
    pub(crate) blocks: u64,
    pub(crate) steps: u64,
}

/// Why another device might rightly give another result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Doubt {
    /// An address is misaligned, or a place is written while another lane reads it.
    Access,
    /// The order of atomics shows in the result.
    Order,
    /// Lanes worked together where nothing promises which ones meet.
    Meeting,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Run {
    /// Of several lanes, the first that is not proper, or else `Returned`.
    pub(crate) ending: Ending,
    pub(crate) blocks: u64,
    pub(crate) steps: u64,
    pub(crate) has_read_junk: bool,
}

/// Watches a run, and may steer it.
pub(crate) trait Observer {
    /// Called before the step at this position, with the slots of its lane.
    fn step(&mut self, _at: usize, _step: &Step, _slots: &mut [Value]) {}

    /// Returns whether to go on. If not, the run ends as if out of fuel.
    fn edge(&mut self, _edge: Edge) -> bool {
        true
    }
}

impl Observer for () {}

/// What the lanes of one run share.
struct Context<'a, D, O> {
    program: &'a Program,
    device: &'a mut D,
    observer: &'a mut O,
    fuel: Fuel,
    run: Run,
}

impl<D: Device, O: Observer> Context<'_, D, O> {
    fn undefined(&mut self, bits: u8) -> Value {
        let Some(junk) = self.device.junk() else { return Value::UNKNOWN };
        self.run.has_read_junk = true;
        Value::exact(low_bits(junk, bits))
    }

    /// Pays for a block, and returns the position of its first step.
    #[inline(always)]
    fn enter(&mut self, block: Label) -> Result<usize, Ending> {
        if self.run.blocks >= self.fuel.blocks || self.run.steps > self.fuel.steps {
            return Err(Ending::OutOfFuel);
        }
        let steps = &self.program.blocks[block];
        self.run.blocks += 1;
        self.run.steps += steps.len() as u64;
        Ok(steps.start)
    }
}

pub(crate) struct Machine<'p> {
    program: &'p Program,
    /// A value is defined before it is used, so no run sees what the last one left in their slots.
    lanes: Vec<Lane>,
}

impl<'p> Machine<'p> {
    /// `None` if so many lanes would take too much memory.
    pub(crate) fn new(program: &'p Program, lanes: usize) -> Option<Self> {
        let fits = lanes == 1 || lanes <= MAX_LANES && lanes * program.image.len() <= MAX_SLOTS;
        let lane = |index| Lane::new(index as u16, program);
        (fits && lanes > 0).then(|| Self { program, lanes: (0..lanes).map(lane).collect() })
    }

    pub(crate) fn run(
        &mut self,
        device: &mut impl Device,
        fuel: Fuel,
        observer: &mut impl Observer,
    ) -> Run {
        let run = Run { ending: Ending::Returned, blocks: 0, steps: 0, has_read_junk: false };
        let mut context = Context { program: self.program, device, observer, fuel, run };
        let (Ok(ending) | Err(ending)) = self.run_lanes(&mut context);
        Run { ending, ..context.run }
    }

    fn run_lanes(
        &mut self,
        context: &mut Context<impl Device, impl Observer>,
    ) -> Result<Ending, Ending> {
        for lane in &mut self.lanes {
            lane.start(context)?;
        }
        if let ([lane], None) = (self.lanes.as_mut_slice(), self.program.meeting) {
            loop {
                if let Pause::Ended(ending) = lane.advance(context)? {
                    return Ok(ending);
                }
            }
        }
        let mut subgroups = Vec::from_iter(self.lanes.chunks_mut(SUBGROUP_SIZE).map(Subgroup::new));
        loop {
            let mut barriers = Vec::with_capacity(subgroups.len());
            for subgroup in &mut subgroups {
                barriers.push(subgroup.run_to_barrier(context)?);
            }
            if barriers.iter().any(|&barrier| barrier != barriers[0]) {
                return Err(Ending::Divergent);
            } else if barriers[0].is_none() {
                return Ok(Ending::Returned);
            }
            context.device.signal(0, Signal::Met(Scope::Workgroup))?;
        }
    }
}
