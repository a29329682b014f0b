//! The places that one run has touched: what it found there, and what it left.

use rustc_hash::FxHashMap;

use super::input::Input;
use super::place::Place;
use crate::interpret::program::Ending;
use crate::interpret::value::{Scalar, Value};

const CELL_BYTES: usize = 8;
const MAX_CELLS: usize = 1 << 17;

/// The start of the eight bytes that hold a place, and its position among them.
pub(super) fn split(place: Place) -> (Place, u8) {
    (Place { offset: place.offset & !7, ..place }, (place.offset & 7) as u8)
}

/// Eight bytes, of which some are there.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Bytes {
    bits: u64,
    /// All ones in each byte that is there.
    mask: u64,
}

fn mask(at: u8, count: u8) -> u64 {
    (u64::MAX >> (64 - 8 * count)) << (8 * at)
}

impl Bytes {
    pub(super) fn put(&mut self, at: u8, count: u8, bits: u64) {
        *self = Self { bits: bits << (8 * at), mask: mask(at, count) }.over(*self);
    }

    fn over(self, under: Self) -> Self {
        Self { bits: self.bits & self.mask | under.bits & !self.mask, mask: self.mask | under.mask }
    }

    fn get(self, at: u8, count: u8) -> Option<u64> {
        let wanted = mask(at, count);
        (self.mask & wanted == wanted).then_some((self.bits & wanted) >> (8 * at))
    }
}

/// An aligned scalar lies within one cell.
struct Cell {
    start: Place,
    found: Bytes,
    written: Bytes,
    /// By their first bytes, the scalars that were written and are still whole.
    scalars: [Option<Scalar>; CELL_BYTES],
    /// Of the scalar that each byte was written as.
    errors: [f32; CELL_BYTES],
    /// By their first bytes, the scalars that were read as the input has them.
    read: [Option<Scalar>; CELL_BYTES],
}

/// One byte of one cell.
#[derive(Clone, Copy)]
pub(super) struct Position(pub(super) usize);

/// A scalar at a place.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Effect {
    pub(crate) place: Place,
    pub(crate) scalar: Scalar,
    pub(crate) value: Value,
}

#[derive(Default)]
pub(super) struct Memory {
    cells: Vec<Cell>,
    numbers: FxHashMap<Place, usize>,
}

impl Memory {
    pub(super) fn find(&mut self, place: Place, input: &Input) -> Result<Position, Ending> {
        let (start, at) = split(place);
        let number = *self.numbers.entry(start).or_insert(self.cells.len());
        if number == self.cells.len() {
            let found = input.drawn.get(&start).copied().unwrap_or_default();
            let (written, scalars, errors, read) = Default::default();
            self.cells.push(Cell { start, found, written, scalars, errors, read });
        }
        let position = Position(number * CELL_BYTES + usize::from(at));
        if number < MAX_CELLS { Ok(position) } else { Err(Ending::OutOfMemory) }
    }

    pub(super) fn len(&self) -> usize {
        self.cells.len()
    }

    fn cell(&mut self, position: Position) -> (&mut Cell, u8) {
        (&mut self.cells[position.0 / CELL_BYTES], (position.0 % CELL_BYTES) as u8)
    }

    /// `None` if a part of it has been neither drawn nor written.
    pub(super) fn read(&mut self, position: Position, scalar: Scalar) -> Option<Value> {
        let (cell, at) = self.cell(position);
        let mut value = cell.read(at, scalar)?;
        if cell.written.mask & mask(at, scalar.bytes()) == 0 {
            cell.read[usize::from(at)] = Some(scalar);
            value.source = position.0 as u32 + 1;
        }
        Some(value)
    }

    /// Gives the bytes that the input lacks.
    pub(super) fn supply(&mut self, position: Position, scalar: Scalar, bits: u64) {
        let (cell, at) = self.cell(position);
        let mut drawn = Bytes::default();
        drawn.put(at, scalar.bytes(), bits);
        cell.found = cell.found.over(drawn);
    }

    pub(super) fn write(&mut self, position: Position, scalar: Scalar, value: Value) {
        let (cell, at) = self.cell(position);
        let bytes = mask(at, scalar.bytes());
        if cell.written.mask & bytes != 0 {
            for (start, old) in (0..).zip(&mut cell.scalars) {
                old.take_if(|old| mask(start, old.bytes()) & bytes != 0);
            }
        }
        cell.written.put(at, scalar.bytes(), value.bits);
        cell.scalars[usize::from(at)] = Some(scalar);
        cell.errors[at.into()..][..scalar.bytes().into()].fill(value.error);
    }

    /// Takes back all that was written to the cell, and returns its first scalar.
    pub(super) fn take(&mut self, position: Position) -> Option<Effect> {
        let (cell, _) = self.cell(position);
        let effect = cell.effects().next();
        (cell.written, cell.scalars, cell.errors) = Default::default();
        effect
    }

    /// What the place holds, without drawing it.
    pub(super) fn peek(&self, place: Place, scalar: Scalar, input: &Input) -> Option<Value> {
        let (start, at) = split(place);
        match self.numbers.get(&start) {
            Some(&number) => self.cells[number].read(at, scalar),
            None => input.drawn.get(&start)?.get(at, scalar.bytes()).map(Value::exact),
        }
    }

    /// What the place held before the run, if that has been drawn.
    pub(super) fn found(&self, place: Place, scalar: Scalar) -> Option<Value> {
        let (start, at) = split(place);
        self.cells[*self.numbers.get(&start)?].found.get(at, scalar.bytes()).map(Value::exact)
    }

    pub(super) fn effects(&self) -> impl Iterator<Item = Effect> {
        self.cells.iter().filter(|cell| cell.written.mask != 0).flat_map(Cell::effects)
    }

    /// The part of the input that a [`Value::source`] names.
    pub(super) fn source(&self, source: u32) -> Option<Effect> {
        let position = (source as usize).checked_sub(1)?;
        let (cell, at) = (self.cells.get(position / CELL_BYTES)?, position % CELL_BYTES);
        let scalar = cell.read[at]?;
        let value = Value::exact(cell.found.get(at as u8, scalar.bytes())?);
        Some(Effect { place: cell.start.plus(at as u64), scalar, value })
    }

    /// All of the input that was read, in the order of first touch.
    pub(super) fn sources(&self) -> impl Iterator<Item = Effect> {
        (1..=(self.cells.len() * CELL_BYTES) as u32).filter_map(|source| self.source(source))
    }

    pub(super) fn draws(&self) -> impl Iterator<Item = (Place, Bytes)> {
        self.cells.iter().filter(|cell| cell.found.mask != 0).map(|cell| (cell.start, cell.found))
    }
}

impl Cell {
    fn read(&self, at: u8, scalar: Scalar) -> Option<Value> {
        let bits = self.written.over(self.found).get(at, scalar.bytes())?;
        let errors = &self.errors[at.into()..][..scalar.bytes().into()];
        match self.scalars[usize::from(at)] {
            Some(whole) if whole.bytes() == scalar.bytes() => {
                Some(Value { bits, error: errors[0], source: 0 })
            }
            _ if errors.iter().any(|&error| error != 0.0) => Some(Value::UNKNOWN),
            _ => Some(Value::exact(bits)),
        }
    }

    /// What is left of a scalar that was partly overwritten comes byte by byte.
    fn effects(&self) -> impl Iterator<Item = Effect> {
        let mut next = 0;
        (0..CELL_BYTES as u8).filter_map(move |at| {
            self.written.get(at, 1).filter(|_| at >= next)?;
            let scalar = self.scalars[usize::from(at)].unwrap_or(Scalar::BYTE);
            next = at + scalar.bytes();
            Some(Effect {
                place: self.start.plus(at.into()),
                scalar,
                value: self.read(at, scalar)?,
            })
        })
    }
}
