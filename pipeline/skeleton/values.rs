//! How a value of each kind is made, read and written.

use rspirv::dr::Operand;
use rspirv::spirv::{Decoration, ImageOperands, Word};

use super::kind::{Kind, Width};
use super::writer::{Built, RESOURCES, Range, Type, Writer};

/// What even the least precision holds.
const RELAXED_BITS: u32 = 0x7fff;

/// What a block has worked out so far.
#[derive(Clone, Copy, Default)]
pub(super) struct Totals {
    /// The fold of what it reads.
    pub(super) inputs: Option<Word>,
    /// The same with the hash mixed in, which is what decisions depend on.
    pub(super) state: Option<Word>,
}

impl Totals {
    pub(super) fn of_hash(hash: Word) -> Self {
        Self { inputs: Some(hash), state: Some(hash) }
    }
}

/// A value to define.
#[derive(Clone, Copy)]
pub(super) struct Definition {
    pub(super) id: Word,
    pub(super) kind: Kind,
    /// Present if it may become a selector.
    pub(super) range: Option<Range>,
    /// The variable that it is loaded from, or the composite that it is inserted into.
    pub(super) source: Option<Word>,
}

impl Writer {
    pub(super) fn total(&mut self, totals: &Totals) -> Word {
        totals.inputs.unwrap_or_else(|| self.numbered(Kind::Integer, None))
    }

    pub(super) fn state(&mut self, totals: &mut Totals) -> Built<Word> {
        let state = match (totals.state, totals.inputs) {
            (Some(state), _) => state,
            (None, None) => self.load_hash(None)?,
            (None, Some(inputs)) => {
                let hash = self.load_hash(None)?;
                self.fold(hash, inputs)?
            }
        };
        Ok(*totals.state.insert(state))
    }

    /// Folds an integer into what the block has read.
    pub(super) fn take_in(&mut self, input: Word, totals: &mut Totals) -> Built {
        let total = self.total(totals);
        totals.inputs = Some(self.fold(total, input)?);
        Ok(())
    }

    /// The total plus a number of its own.
    pub(super) fn derive(&mut self, id: Option<Word>, totals: &Totals) -> Built<Word> {
        let (total, number) = (self.total(totals), self.numbered(Kind::Integer, None));
        self.builder.i_add(self.integer, id, total, number)
    }

    pub(super) fn define(&mut self, definition: Definition, totals: &mut Totals) -> Built<Word> {
        let Definition { id, kind, range, source } = definition;
        let (ty, result) = (self.type_of(kind), Some(id));
        match kind {
            Kind::Variable => Ok(id),
            Kind::Pointer { copied: true, chained: true } => {
                self.builder.copy_object(ty, result, self.buffer)
            }
            Kind::Pointer { copied: false, chained: true } => {
                let member = self.integer(0);
                self.builder.access_chain(ty, result, self.buffer, [member])
            }
            Kind::Pointer { copied, chained: false } => {
                let cell = self.cell_of(id);
                let pointer = self.word(result.filter(|_| !copied), cell)?;
                if copied { self.builder.copy_object(ty, result, pointer) } else { Ok(pointer) }
            }
            Kind::Integer if range.is_none() => self.derive(result, totals),
            Kind::Integer | Kind::Boolean | Kind::Selector(_) => {
                self.choose(result, kind, range, totals)
            }
            Kind::Composite { inserted: false, .. } => self.construct(result, ty, totals),
            Kind::Composite { inserted: true, .. } => {
                let whole = source.map_or_else(|| self.construct(None, ty, totals), Ok)?;
                let part = self.derive(None, totals)?;
                self.builder.composite_insert(ty, result, part, whole, [1])
            }
            Kind::Resource { is_sampler, indexed } => {
                let index = indexed.then(|| self.state(totals)).transpose()?;
                self.resource(result, is_sampler, index)
            }
            Kind::Relaxed => {
                self.relax(id);
                self.derive(result, totals)
            }
            Kind::Undefined => Ok(self.builder.undef(ty, result)),
            Kind::Loaded(_) => match source {
                Some(variable) => self.builder.load(ty, result, variable, None, []),
                None => self.load_hash(result),
            },
        }
    }

    pub(super) fn relax(&mut self, id: Word) {
        self.builder.decorate(id, Decoration::RelaxedPrecision, []);
    }

    /// A decision, as a boolean or as a selector of the given kind.
    pub(super) fn choose(
        &mut self,
        id: Option<Word>,
        kind: Kind,
        range: Option<Range>,
        totals: &mut Totals,
    ) -> Built<Word> {
        let state = self.state(totals)?;
        if kind == Kind::Boolean {
            return self.decide(id, state, None);
        }
        let Range { count, first } = range.unwrap_or(Range { count: 2, first: 0 });
        let (ty, is_shifted) = (self.type_of(kind), first != 0);
        let unless_shifted = id.filter(|_| !is_shifted);
        let position =
            self.decide(unless_shifted.filter(|_| kind == Kind::Integer), state, Some(count))?;
        let converted = match kind {
            Kind::Selector(Width { bits: 32, .. }) => {
                self.builder.bitcast(ty, unless_shifted, position)?
            }
            Kind::Selector(Width { is_signed: true, .. }) => {
                self.builder.s_convert(ty, unless_shifted, position)?
            }
            Kind::Selector(_) => self.builder.u_convert(ty, unless_shifted, position)?,
            _ => position,
        };
        if !is_shifted {
            return Ok(converted);
        }
        let first = self.constant(kind, first);
        self.builder.i_add(ty, id, converted, first)
    }

    fn construct(&mut self, id: Option<Word>, ty: Word, totals: &Totals) -> Built<Word> {
        let parts = [self.derive(None, totals)?, self.derive(None, totals)?];
        self.builder.composite_construct(ty, id, parts)
    }

    /// Loads the image or the sampler, or the element of their array that `index` picks.
    fn resource(&mut self, id: Option<Word>, is_sampler: bool, index: Option<Word>) -> Built<Word> {
        let mut pointer = self.resource_variable(is_sampler, index.is_some());
        if let Some(index) = index {
            let (last, ty) =
                (self.integer(RESOURCES - 1), self.ty(Type::ToResource { is_sampler }));
            let index = self.builder.bitwise_and(self.integer, None, index, last)?;
            pointer = self.builder.access_chain(ty, None, pointer, [index])?;
        }
        let ty = self.ty(Type::Resource { is_sampler });
        self.builder.load(ty, id, pointer, None, [])
    }

    /// The integer that stands for a value, or for what it points to.
    pub(super) fn read(&mut self, kind: Kind, id: Word) -> Built<Word> {
        let integer = self.integer;
        match kind {
            Kind::Variable | Kind::Pointer { .. } => {
                let pointer = self.pointer(kind, id)?;
                self.builder.load(integer, None, pointer, None, [])
            }
            Kind::Integer | Kind::Loaded(_) => Ok(id),
            Kind::Boolean => {
                let (one, two) = (self.integer(1), self.integer(2));
                self.builder.select(integer, None, id, one, two)
            }
            Kind::Composite { .. } => {
                let [low, high] =
                    [0, 1].map(|at| self.builder.composite_extract(integer, None, id, [at]));
                let low = self.scale(low?)?;
                self.builder.i_add(integer, None, low, high?)
            }
            Kind::Resource { is_sampler, .. } => {
                let other = self.resource(None, !is_sampler, None)?;
                if is_sampler { self.sample(other, id) } else { self.sample(id, other) }
            }
            Kind::Relaxed => {
                // Arithmetic at full precision, for which a tool may copy the value.
                let (scaled, mask) = (self.scale(id)?, self.integer(RELAXED_BITS));
                self.builder.bitwise_and(integer, None, scaled, mask)
            }
            Kind::Undefined => {
                let zero = self.integer(0);
                self.builder.bitwise_and(integer, None, id, zero)
            }
            Kind::Selector(Width { bits: 32, .. }) => self.builder.bitcast(integer, None, id),
            Kind::Selector(_) => self.builder.u_convert(integer, None, id),
        }
    }

    /// Reads what an insertion into the composite gives. The composite itself must stay as it is.
    pub(super) fn insert_into(&mut self, kind: Kind, id: Word, totals: &mut Totals) -> Built {
        let (ty, part) = (self.type_of(kind), self.derive(None, totals)?);
        let changed = self.builder.composite_insert(ty, None, part, id, [0])?;
        // The total goes on through the result alone. A tool that changes the composite in place
        // takes care not to if an earlier read is still needed.
        totals.inputs = Some(self.read(kind, changed)?);
        Ok(())
    }

    /// Stores to a variable or through a pointer.
    pub(super) fn write(&mut self, kind: Kind, id: Word, totals: &Totals) -> Built {
        let (value, pointer) = (self.derive(None, totals)?, self.pointer(kind, id)?);
        self.builder.store(pointer, value, None, [])
    }

    /// A pointer to one integer.
    fn pointer(&mut self, kind: Kind, id: Word) -> Built<Word> {
        let Kind::Pointer { copied, chained: true } = kind else { return Ok(id) };
        let (ty, cell) = (self.type_of(Kind::CELL), self.cell_of(id));
        let indices = [self.integer(0), self.integer(cell)];
        self.builder.access_chain(ty, None, id, indices.into_iter().skip(usize::from(!copied)))
    }

    fn sample(&mut self, image: Word, sampler: Word) -> Built<Word> {
        let [float, texel, both] =
            [Type::Float, Type::Floats(4), Type::SampledImage].map(|it| self.ty(it));
        let (origin, zero) = self.origin();
        let both = self.builder.sampled_image(both, None, image, sampler)?;
        let (lod, level) = (ImageOperands::LOD, [Operand::IdRef(zero)]);
        let texel =
            self.builder.image_sample_explicit_lod(texel, None, both, origin, lod, level)?;
        let red = self.builder.composite_extract(float, None, texel, [0])?;
        self.builder.bitcast(self.integer, None, red)
    }
}
