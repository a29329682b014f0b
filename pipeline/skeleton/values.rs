//! How a value of each type is made, read and written.

use rspirv::dr::Operand;
use rspirv::spirv::{Decoration, ImageOperands, Word};

use super::value_type::{ValueType, Width};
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
    pub(super) value_type: ValueType,
    /// Present if it may become a selector.
    pub(super) range: Option<Range>,
    /// The variable that it is loaded from, or the composite that it is inserted into.
    pub(super) source: Option<Word>,
}

impl Writer {
    pub(super) fn total(&mut self, totals: &Totals) -> Word {
        totals.inputs.unwrap_or_else(|| self.numbered(ValueType::Integer, None))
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
        let (total, number) = (self.total(totals), self.numbered(ValueType::Integer, None));
        self.builder.i_add(self.integer, id, total, number)
    }

    pub(super) fn define(&mut self, definition: Definition, totals: &mut Totals) -> Built<Word> {
        let Definition { id, value_type, range, source } = definition;
        let (ty, result) = (self.type_of(value_type), Some(id));
        match value_type {
            ValueType::Variable => Ok(id),
            ValueType::Pointer { copied: true, chained: true } => {
                self.builder.copy_object(ty, result, self.buffer)
            }
            ValueType::Pointer { copied: false, chained: true } => {
                let member = self.integer(0);
                self.builder.access_chain(ty, result, self.buffer, [member])
            }
            ValueType::Pointer { copied, chained: false } => {
                let cell = self.cell_of(id);
                let pointer = self.word(result.filter(|_| !copied), cell)?;
                if copied { self.builder.copy_object(ty, result, pointer) } else { Ok(pointer) }
            }
            ValueType::Integer if range.is_none() => self.derive(result, totals),
            ValueType::Integer | ValueType::Boolean | ValueType::Selector(_) => {
                self.choose(result, value_type, range, totals)
            }
            ValueType::Composite { inserted: false, .. } => self.construct(result, ty, totals),
            ValueType::Composite { inserted: true, .. } => {
                let whole = source.map_or_else(|| self.construct(None, ty, totals), Ok)?;
                let part = self.derive(None, totals)?;
                self.builder.composite_insert(ty, result, part, whole, [1])
            }
            ValueType::Resource { is_sampler, indexed } => {
                let index = indexed.then(|| self.state(totals)).transpose()?;
                self.resource(result, is_sampler, index)
            }
            ValueType::Relaxed => {
                self.relax(id);
                self.derive(result, totals)
            }
            ValueType::Undefined => Ok(self.builder.undef(ty, result)),
            ValueType::Loaded(_) => match source {
                Some(variable) => self.builder.load(ty, result, variable, None, []),
                None => self.load_hash(result),
            },
        }
    }

    pub(super) fn relax(&mut self, id: Word) {
        self.builder.decorate(id, Decoration::RelaxedPrecision, []);
    }

    /// A decision, as a boolean or as a selector of the given type.
    pub(super) fn choose(
        &mut self,
        id: Option<Word>,
        value_type: ValueType,
        range: Option<Range>,
        totals: &mut Totals,
    ) -> Built<Word> {
        let state = self.state(totals)?;
        if value_type == ValueType::Boolean {
            return self.decide(id, state, None);
        }
        let Range { count, first } = range.unwrap_or(Range { count: 2, first: 0 });
        let (ty, is_shifted) = (self.type_of(value_type), first != 0);
        let unless_shifted = id.filter(|_| !is_shifted);
        let position = self.decide(
            unless_shifted.filter(|_| value_type == ValueType::Integer),
            state,
            Some(count),
        )?;
        let converted = match value_type {
            ValueType::Selector(Width { bits: 32, .. }) => {
                self.builder.bitcast(ty, unless_shifted, position)?
            }
            ValueType::Selector(Width { is_signed: true, .. }) => {
                self.builder.s_convert(ty, unless_shifted, position)?
            }
            ValueType::Selector(_) => self.builder.u_convert(ty, unless_shifted, position)?,
            _ => position,
        };
        if !is_shifted {
            return Ok(converted);
        }
        let first = self.constant(value_type, first);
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
    pub(super) fn read(&mut self, value_type: ValueType, id: Word) -> Built<Word> {
        let integer = self.integer;
        match value_type {
            ValueType::Variable | ValueType::Pointer { .. } => {
                let pointer = self.pointer(value_type, id)?;
                self.builder.load(integer, None, pointer, None, [])
            }
            ValueType::Integer | ValueType::Loaded(_) => Ok(id),
            ValueType::Boolean => {
                let (one, two) = (self.integer(1), self.integer(2));
                self.builder.select(integer, None, id, one, two)
            }
            ValueType::Composite { .. } => {
                let [low, high] =
                    [0, 1].map(|at| self.builder.composite_extract(integer, None, id, [at]));
                let low = self.scale(low?)?;
                self.builder.i_add(integer, None, low, high?)
            }
            ValueType::Resource { is_sampler, .. } => {
                let other = self.resource(None, !is_sampler, None)?;
                if is_sampler { self.sample(other, id) } else { self.sample(id, other) }
            }
            ValueType::Relaxed => {
                // Arithmetic at full precision, for which a tool may copy the value.
                let (scaled, mask) = (self.scale(id)?, self.integer(RELAXED_BITS));
                self.builder.bitwise_and(integer, None, scaled, mask)
            }
            ValueType::Undefined => {
                let zero = self.integer(0);
                self.builder.bitwise_and(integer, None, id, zero)
            }
            ValueType::Selector(Width { bits: 32, .. }) => self.builder.bitcast(integer, None, id),
            ValueType::Selector(_) => self.builder.u_convert(integer, None, id),
        }
    }

    /// Reads what an insertion into the composite gives. The composite itself must stay as it is.
    pub(super) fn insert_into(
        &mut self,
        value_type: ValueType,
        id: Word,
        totals: &mut Totals,
    ) -> Built {
        let (ty, part) = (self.type_of(value_type), self.derive(None, totals)?);
        let changed = self.builder.composite_insert(ty, None, part, id, [0])?;
        // The total goes on through the result alone. A tool that changes the composite in place
        // takes care not to if an earlier read is still needed.
        totals.inputs = Some(self.read(value_type, changed)?);
        Ok(())
    }

    /// Stores to a variable or through a pointer.
    pub(super) fn write(&mut self, value_type: ValueType, id: Word, totals: &Totals) -> Built {
        let (value, pointer) = (self.derive(None, totals)?, self.pointer(value_type, id)?);
        self.builder.store(pointer, value, None, [])
    }

    /// A pointer to one integer.
    fn pointer(&mut self, value_type: ValueType, id: Word) -> Built<Word> {
        let ValueType::Pointer { copied, chained: true } = value_type else { return Ok(id) };
        let (ty, cell) = (self.type_of(ValueType::CELL), self.cell_of(id));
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
