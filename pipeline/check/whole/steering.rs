//! Watches which ways a real shader's runs go, and changes an input so that a comparison goes another.

use crate::index::IndexVec;
use crate::interpret::{
    Arithmetic, Edge, Float, Input, Kind, Observer, Pipeline, Program, Scalar, Step, Value,
};

/// A run is news if it takes an edge that fewer than this have, as a fault may show on few values.
pub(super) const RUNS_PER_EDGE: u8 = 4;
/// How often a run is steered for the sake of one comparison.
const TRIES_PER_COMPARISON: u8 = 4;

/// A value, and the one that it should pass or meet.
#[derive(Clone, Copy)]
struct Wish {
    at: usize,
    scalar: Scalar,
    sides: [Value; 2],
    is_equality: bool,
}

/// What the kept runs have shown, and what the present one does.
pub(super) struct Steering<'p> {
    program: &'p Program,
    /// For each edge, a bit for each magnitude of how often a run has taken it.
    seen_counts: IndexVec<Edge, u8>,
    /// For each edge, how many of them have taken it.
    takers: IndexVec<Edge, u8>,
    /// For each comparison, a bit for each result.
    seen_results: Vec<u8>,
    tries: Vec<u8>,
    counts: IndexVec<Edge, u32>,
    results: Vec<u8>,
    edges: Vec<Edge>,
    /// The comparisons and switches of this run, each once.
    wishes: Vec<Wish>,
}

impl<'p> Steering<'p> {
    pub(super) fn new(program: &'p Program) -> Self {
        let (edges, steps) = (program.edges.len(), program.steps.len());
        Self {
            program,
            seen_counts: IndexVec::filled(edges, 0),
            takers: IndexVec::filled(edges, 0),
            seen_results: vec![0; steps],
            tries: vec![0; steps],
            counts: IndexVec::filled(edges, 0),
            results: vec![0; steps],
            edges: Vec::new(),
            wishes: Vec::new(),
        }
    }

    pub(super) fn begin_run(&mut self) {
        self.edges.drain(..).for_each(|edge| self.counts[edge] = 0);
        self.wishes.drain(..).for_each(|wish| self.results[wish.at] = 0);
    }

    pub(super) fn edges(&self) -> &[Edge] {
        &self.edges
    }

    /// How many of the kept runs have taken the edge, up to [`RUNS_PER_EDGE`].
    pub(super) fn takers(&self, edge: Edge) -> u8 {
        self.takers[edge]
    }

    /// Takes in the present run, and returns whether it showed anything new.
    pub(super) fn keep_run(&mut self) -> bool {
        let mut is_news = false;
        let mut add = |seen: &mut u8, bits: u8| {
            is_news |= std::mem::replace(seen, *seen | bits) & bits != bits
        };
        for &edge in &self.edges {
            add(&mut self.seen_counts[edge], 1 << self.counts[edge].ilog2().min(3));
        }
        for wish in &self.wishes {
            add(&mut self.seen_results[wish.at], self.results[wish.at]);
        }
        for &edge in &self.edges {
            if self.takers[edge] < RUNS_PER_EDGE {
                (self.takers[edge], is_news) = (self.takers[edge] + 1, true);
            }
        }
        is_news
    }

    /// Inputs like that of the present run, on which one of its comparisons may go as none has yet.
    pub(super) fn steered(&mut self, device: &Pipeline, most: usize) -> Vec<Input> {
        let mut inputs = Vec::new();
        for &wish in &self.wishes {
            let tries = &mut self.tries[wish.at];
            if self.seen_results[wish.at] | self.results[wish.at] != 0b11
                && *tries < TRIES_PER_COMPARISON
                && inputs.len() < most
            {
                inputs.extend(wish.granted(device, *tries));
                *tries += 1;
            }
        }
        inputs
    }

    fn note(&mut self, wish: Wish, holds: bool) {
        if self.results[wish.at] == 0 {
            self.wishes.push(wish);
        }
        self.results[wish.at] |= 1 << u8::from(holds);
    }
}

impl Wish {
    /// Moves the part of the input that one side came from, as if that side rose or fell with it.
    fn granted(self, device: &Pipeline, attempt: u8) -> Option<Input> {
        let [a, b] = self.sides;
        let sides = if attempt.is_multiple_of(2) { [(a, b), (b, a)] } else { [(b, a), (a, b)] };
        let steerable =
            |value| device.source_of(value).filter(|it| it.place.area.built_in().is_none());
        let (source, own, other) =
            sides.into_iter().find_map(|(own, other)| Some((steerable(own)?, own, other)))?;
        let [own, other] = [own, other].map(|it| self.scalar.number(it.bits));
        let margin =
            if self.scalar.kind == Kind::Float { 0.05 * other.abs().max(1.0) } else { 1.0 };
        let wanted = match own == other {
            false if self.is_equality => other,
            false => other + margin.copysign(other - own),
            true => other + if attempt.is_multiple_of(2) { margin } else { -margin },
        };
        let old = source.scalar.number(source.value.bits);
        let new = match attempt {
            _ if old == own => wanted,
            0 => old + (wanted - own),
            // It may be a flag that a mask picks out.
            1 if source.scalar.kind != Kind::Float && self.is_equality => -1.0 - old,
            1 | 2 if own != 0.0 => old * wanted / own,
            _ => old - (wanted - own),
        };
        let mut input = device.settled_input();
        input.set(source.place, source.scalar, source.scalar.encode(new));
        new.is_finite().then_some(input)
    }
}

impl Observer for Steering<'_> {
    #[inline(always)]
    fn step(&mut self, at: usize, step: &Step, slots: &mut [Value]) {
        let get = |slot: u32| slots[slot as usize];
        match *step {
            Step::Compute { op, left, right, bits, .. } if op.is_comparison() => {
                let sides = [get(left), get(right)];
                let is_equality = matches!(op, Arithmetic::Equal | Arithmetic::NotEqual);
                let holds = op.apply(sides[0].bits, sides[1].bits, bits) == Some(1);
                self.note(
                    Wish { at, scalar: Scalar { kind: Kind::Signed, bits }, sides, is_equality },
                    holds,
                );
            }
            Step::Float { op, operands: [left, right, _], bits, .. } if op.is_comparison() => {
                let (sides, scalar) = ([get(left), get(right)], Scalar { kind: Kind::Float, bits });
                let is_equality = matches!(op, Float::Equal | Float::NotEqual);
                let [a, b] = sides.map(|it| scalar.number(it.bits));
                self.note(
                    Wish { at, scalar, sides, is_equality },
                    if is_equality { a == b } else { a < b },
                );
            }
            // A switch is a comparison with the first other case that no run has taken.
            Step::Switch { selector, table, .. } if self.results[at] == 0 => {
                let (own, cases) = (get(selector), self.program.tables[table as usize].iter());
                let mut untaken =
                    cases.filter(|&&(_, edge)| self.takers[edge] == 0).map(|case| case.0);
                let first = untaken.next();
                let has_arrived = first == Some(own.bits);
                let wanted = if has_arrived { untaken.next() } else { first };
                if has_arrived {
                    self.tries[at] = 0;
                }
                let scalar = Scalar { kind: Kind::Unsigned, bits: 64 };
                let sides = [own, wanted.map_or(own, Value::exact)];
                self.note(Wish { at, scalar, sides, is_equality: true }, false);
            }
            _ => {}
        }
    }

    fn edge(&mut self, edge: Edge) -> bool {
        if self.counts[edge] == 0 {
            self.edges.push(edge);
        }
        self.counts[edge] = self.counts[edge].saturating_add(1);
        true
    }
}
