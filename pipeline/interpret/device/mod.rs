//! All that lies outside the lanes: buffers, images, and the stages before and after.

mod buffer;
mod built_ins;
mod images;
mod input;
mod memory;
mod pipeline;
mod place;
mod races;

pub(crate) use buffer::{BufferMachine, compile_for_buffer, texel};
pub(crate) use input::{Input, Literals};
pub(crate) use memory::Effect;
pub(crate) use pipeline::{Pipeline, Role};
pub(crate) use place::{Area, Destination, Place};

use super::program::{Ending, Order, Question, Signal, Slot, Space};
use super::run::Doubt;
use super::value::{Scalar, Value};

#[derive(Clone, Copy)]
pub(crate) struct Access {
    pub(super) lane: u16,
    /// Tells the step that makes it from others.
    pub(super) slot: Slot,
    pub(super) space: Space,
    pub(super) address: u64,
    pub(super) scalar: Scalar,
    pub(super) order: Order,
}

/// An error ends the run, and `None` is an undefined value.
pub(crate) trait Device {
    /// Whether a load out of bounds or a division by zero ends the run, or is only undefined.
    const TRAPS: bool;

    /// What an undefined value reads as. With `None` it is unknown.
    fn junk(&self) -> Option<u64>;

    fn load(&mut self, access: Access) -> Result<Option<Value>, Ending>;

    fn store(&mut self, access: Access, value: Value) -> Result<(), Ending>;

    fn answer(
        &mut self,
        lane: u16,
        question: Question,
        operands: [Value; 2],
    ) -> Result<Option<Value>, Ending>;

    fn signal(&mut self, lane: u16, signal: Signal) -> Result<(), Ending>;

    fn is_helper(&self, lane: u16) -> bool;

    /// Takes note of a doubt, and returns whether what it is about has to be taken as unknown.
    fn distrusts(&mut self, doubt: Doubt) -> bool;
}
