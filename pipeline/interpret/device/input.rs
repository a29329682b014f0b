//! One input of a real shader. Nothing is allocated: the first read of a place draws its bits.

use std::sync::Arc;

use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::memory::{Bytes, split};
use super::place::Place;
use crate::interpret::program::{Program, Step};
use crate::interpret::value::{Kind, Scalar, low_bits};

/// The numbers that a program compares with, near which its inputs are most telling.
#[derive(Debug, Default)]
pub(crate) struct Literals {
    integers: Vec<f64>,
    floats: Vec<f64>,
}

impl Literals {
    pub(crate) fn of(program: &Program) -> Arc<Self> {
        let Self { mut integers, mut floats } = Self::default();
        for &step in &program.steps {
            let (list, scalar) = match step {
                Step::Compute { op, bits, .. } if op.is_comparison() => {
                    (&mut integers, Scalar { kind: Kind::Signed, bits })
                }
                Step::Float { op, bits, .. } if op.is_comparison() => {
                    (&mut floats, Scalar { kind: Kind::Float, bits })
                }
                _ => continue,
            };
            for slot in step.operands().into_iter().flatten() {
                let number = program.constant(slot).map(|bits| scalar.number(bits));
                list.extend(number.filter(|it| it.abs() < 1e9));
            }
        }
        integers.extend(program.tables.iter().flatten().map(|&(literal, _)| literal as f64));
        for list in [&mut integers, &mut floats] {
            list.sort_by(f64::total_cmp);
            list.dedup();
        }
        Arc::new(Self { integers, floats })
    }
}

#[derive(Clone, Copy, Debug)]
enum Floats {
    ZeroToOne,
    WithinOne,
    WithinFour,
    Halves,
    NearLiterals,
    /// Each place chooses among the others.
    Mixed,
}

#[derive(Clone, Copy, Debug)]
enum Integers {
    OneToFour,
    ZeroToThree,
    PowersOfTwo,
    UpToSixteen,
    NearLiterals,
    /// Each place chooses among the others, and now and then takes any bits.
    Mixed,
}

/// The two lists have lengths without a common factor, so that in time each pair is tried.
const FLOATS: [Floats; 7] = {
    use Floats::*;
    [ZeroToOne, WithinOne, Halves, WithinFour, NearLiterals, Mixed, ZeroToOne]
};
const INTEGERS: [Integers; 6] = {
    use Integers::*;
    [OneToFour, ZeroToThree, PowersOfTwo, UpToSixteen, NearLiterals, Mixed]
};

/// How the interpolated inputs of a quad's lanes relate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Spread {
    Close,
    Equal,
    Apart,
}

#[derive(Clone, Debug)]
pub(crate) struct Input {
    /// Of all that is no value in memory, such as the images and the place in the dispatch.
    pub(super) seed: u64,
    /// The seed of those values.
    values: u64,
    floats: Floats,
    integers: Integers,
    literals: Arc<Literals>,
    pub(super) spread: Spread,
    /// The lanes of a quad that start as helper invocations, a bit for each.
    pub(super) helpers: u8,
    /// The size of every runtime array.
    pub(super) array_bytes: u64,
    /// By the start of each eight bytes.
    pub(super) drawn: FxHashMap<Place, Bytes>,
}

impl Input {
    /// The same `seed` gives the same input. The lowest are the plainest.
    pub(crate) fn new(seed: u64, program: &Program, literals: &Arc<Literals>) -> Self {
        let turn = |count: usize| (seed % count as u64) as usize;
        // A loop may run over the whole of an array whose length it knows.
        let short = [1024, 256, 4096, 64, 16384][turn(5)].max(4 * u64::from(program.buffer_words));
        Self {
            seed,
            values: seed,
            floats: FLOATS[turn(FLOATS.len())],
            integers: INTEGERS[turn(INTEGERS.len())],
            literals: Arc::clone(literals),
            spread: [Spread::Close, Spread::Apart, Spread::Equal, Spread::Apart, Spread::Close]
                [turn(5)],
            helpers: if program.lanes() > 1 { [0, 0, 0b1110, 0b0100][turn(4)] } else { 0 },
            array_bytes: if program.measures_arrays { short } else { short.max(1 << 26) },
            drawn: FxHashMap::default(),
        }
    }

    /// Keeps most of what has been drawn, and draws the rest as `other` would.
    pub(crate) fn varied(&self, other: &Self) -> Self {
        let mut drawn = self.drawn.clone();
        let share = [2, 4, 8][(other.seed % 3) as usize];
        drawn.retain(|&place, _| other.choose(place, share) != 0);
        Self {
            floats: other.floats,
            integers: other.integers,
            drawn,
            values: other.seed,
            ..self.clone()
        }
    }

    /// Puts these bits at a place, whatever would be drawn there.
    pub(crate) fn set(&mut self, place: Place, scalar: Scalar, bits: u64) {
        let (start, at) = split(place);
        self.drawn.entry(start).or_default().put(at, scalar.bytes(), bits);
    }

    /// A number below `count` that depends on nothing but this input and the place.
    pub(super) fn choose(&self, place: Place, count: u32) -> u32 {
        Rng::with_seed(place.seed(self.seed)).u32(..count.max(1))
    }

    pub(super) fn draw(&self, place: Place, scalar: Scalar) -> u64 {
        let random = &mut Rng::with_seed(place.seed(self.values));
        match scalar.kind {
            Kind::Float => scalar.encode(self.float(self.floats, random)),
            Kind::Boolean => random.bool().into(),
            // Buffers lie far apart, and are well aligned.
            Kind::Pointer if scalar.bits == 64 => random.u64(1..1 << 12) << 32,
            Kind::Pointer => low_bits(random.u64(1..1 << 10) << 20, scalar.bits),
            _ => scalar.encode(self.integer(self.integers, scalar, random)),
        }
    }

    fn float(&self, mood: Floats, random: &mut Rng) -> f64 {
        match mood {
            Floats::ZeroToOne => random.f64(),
            Floats::WithinOne => 2.0 * random.f64() - 1.0,
            Floats::WithinFour => 8.0 * random.f64() - 4.0,
            Floats::Halves => f64::from(random.i32(-2..7)) / 2.0,
            Floats::NearLiterals => match pick(&self.literals.floats, random) {
                Some(literal) => literal + f64::from(random.i32(-1..2)) * random.f64() / 4.0,
                None => random.f64(),
            },
            Floats::Mixed => self.float(FLOATS[random.u32(..5) as usize], random),
        }
    }

    fn integer(&self, mood: Integers, scalar: Scalar, random: &mut Rng) -> f64 {
        match mood {
            Integers::OneToFour => random.u32(1..5).into(),
            Integers::ZeroToThree => random.u32(..4).into(),
            Integers::PowersOfTwo => (1 << random.u32(..8)).into(),
            Integers::UpToSixteen => random.u32(..17).into(),
            Integers::NearLiterals => match pick(&self.literals.integers, random) {
                Some(literal) => literal + f64::from(random.i32(-1..2)),
                None => random.u32(..2).into(),
            },
            Integers::Mixed => match random.u32(..8) {
                5 if scalar.kind == Kind::Signed => random.i32(-4..0).into(),
                5.. => random.u32(..).into(),
                other => self.integer(INTEGERS[other as usize], scalar, random),
            },
        }
    }
}

fn pick(numbers: &[f64], random: &mut Rng) -> Option<f64> {
    numbers.get(random.u32(..numbers.len().max(1) as u32) as usize).copied()
}
