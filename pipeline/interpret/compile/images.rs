//! Instructions on images.
//!
//! A texel that is named by integers is a place in memory. A filtered one is a function of a phase:
//! the weighted sum of all that selects it. A term that is zero adds nothing, so the forms that tools
//! put for each other agree, as do a gradient of zero and level 0.

use rspirv::spirv::{Dim, ImageFormat, ImageOperands, Op};

use super::code::{Code, Operation};
use super::types::Shape;
use crate::interpret::program::{Grain, Order, Question, Slot, Space, Step};
use crate::interpret::resource::{Image, TEXEL_STRIDES};
use crate::interpret::value::{Kind, Scalar, Value};
use crate::interpret::{Arithmetic, Float};

/// The weights of the terms of a phase. No small multiple of one is a whole number or another.
const COORDINATE: [f64; 3] = [0.7311, 0.4273, 0.2917];
const GRADIENT: [[f64; 3]; 2] = [[0.1193, 0.0877, 0.0641], [0.1039, 0.0757, 0.0533]];
const OFFSET: [f64; 3] = [0.0473, 0.0313, 0.0211];
const LAYER: f64 = 0.1721;
const LEVEL: f64 = 0.1367;
const BIAS: f64 = 0.0971;
const LEAST_LEVEL: f64 = 0.0599;
const REFERENCE: f64 = 0.3541;
const GATHERED_COMPONENT: f64 = 0.2269;
/// The channels past a texel's four: those of a gather, then of a level of detail, then a comparison.
const GATHER_CHANNEL: u8 = 4;
const LOD_CHANNEL: u8 = 8;
const COMPARED_CHANNEL: u8 = 10;
/// Devices clamp a larger bias.
const MAX_BIAS: f64 = 15.0;
const TEXEL_BYTES: u64 = 16;

/// The optional operands of an instruction.
#[derive(Default)]
struct Extras {
    bias: Option<u32>,
    level: Option<u32>,
    gradients: Option<[u32; 2]>,
    offset: Option<u32>,
    offsets: Option<u32>,
    sample: Option<u32>,
    least_level: Option<u32>,
}

impl Extras {
    fn read(words: &[u32]) -> Option<Self> {
        let (mut extras, mut ids) = (Self::default(), words.iter().copied());
        for operand in ImageOperands::from_bits(ids.next().unwrap_or(0))? {
            match operand {
                ImageOperands::BIAS => extras.bias = Some(ids.next()?),
                ImageOperands::LOD => extras.level = Some(ids.next()?),
                ImageOperands::GRAD => extras.gradients = Some([ids.next()?, ids.next()?]),
                ImageOperands::CONST_OFFSET | ImageOperands::OFFSET => {
                    extras.offset = Some(ids.next()?)
                }
                ImageOperands::CONST_OFFSETS | ImageOperands::OFFSETS => {
                    extras.offsets = Some(ids.next()?)
                }
                ImageOperands::SAMPLE => extras.sample = Some(ids.next()?),
                ImageOperands::MIN_LOD => extras.least_level = Some(ids.next()?),
                ImageOperands::MAKE_TEXEL_AVAILABLE | ImageOperands::MAKE_TEXEL_VISIBLE => {
                    ids.next()?;
                }
                _ => {}
            }
        }
        Some(extras)
    }
}

#[derive(Clone, Copy)]
struct Handle {
    slot: Slot,
    image: Image,
    is_depth: bool,
}

impl Handle {
    /// The coordinates within one layer. A cube is sampled by a direction.
    fn axes(self, is_sampled: bool) -> usize {
        match self.image.dim {
            Dim::Dim1D | Dim::DimBuffer => 1,
            Dim::Dim3D => 3,
            Dim::DimCube if is_sampled => 3,
            _ => 2,
        }
    }

    /// How many its format keeps.
    fn components(self) -> usize {
        use ImageFormat::*;
        match self.image.format {
            Some(R32f | R16f | R16 | R8 | R16Snorm | R8Snorm | R32i | R16i | R8i) => 1,
            Some(R32ui | R16ui | R8ui | R64ui | R64i) => 1,
            Some(Rg32f | Rg16f | Rg16 | Rg8 | Rg16Snorm | Rg8Snorm | Rg32i | Rg16i | Rg8i) => 2,
            Some(Rg32ui | Rg16ui | Rg8ui) => 2,
            Some(R11fG11fB10f) => 3,
            _ => 4,
        }
    }
}

/// The instruction that a sparse one extends by a residency code.
fn dense(op: Op) -> Option<Op> {
    Some(match op {
        Op::ImageSparseSampleImplicitLod => Op::ImageSampleImplicitLod,
        Op::ImageSparseSampleExplicitLod => Op::ImageSampleExplicitLod,
        Op::ImageSparseSampleDrefImplicitLod => Op::ImageSampleDrefImplicitLod,
        Op::ImageSparseSampleDrefExplicitLod => Op::ImageSampleDrefExplicitLod,
        Op::ImageSparseFetch => Op::ImageFetch,
        Op::ImageSparseGather => Op::ImageGather,
        Op::ImageSparseDrefGather => Op::ImageDrefGather,
        Op::ImageSparseRead => Op::ImageRead,
        _ => return None,
    })
}

impl Code<'_> {
    fn handle(&self, slot: Slot, ty: u32) -> Option<Handle> {
        let &Shape::Image { image, is_depth, .. } = self.types.shape(ty)? else { return None };
        Some(Handle { slot, image, is_depth })
    }

    pub(super) fn images(&mut self, it: Operation) -> Option<Vec<Slot>> {
        let (&first, rest) = it.operands.split_first()?;
        let slot = self.single(first)?;
        let handle = match it.op {
            Op::ImageSparseTexelsResident => {
                return Some(vec![self.integer_by(Arithmetic::Equal, slot, 0, 32)]);
            }
            Op::ImageTexelPointer => {
                let (_, pointee) = self.pointer(first)?;
                let slot = self.integer_by(Arithmetic::ShiftRight, slot, 32, 64);
                self.handle(slot, pointee.ty)?
            }
            _ => self.handle(slot, self.value(first)?.ty)?,
        };
        let zero = self.literal(0);
        if let Some(op) = dense(it.op) {
            let texel = self.images(Operation { op, ty: self.types.part(it.ty, 1)?.0, ..it })?;
            return Some([vec![self.ask(Question::Residency, [slot, zero])], texel].concat());
        }
        let result = match (it.op, rest) {
            (Op::SampledImage, &[sampler]) => {
                let image = self.compute(Arithmetic::Extend, [slot; 2], 64, 32);
                let sampler = self.integer_by(Arithmetic::ShiftLeft, self.single(sampler)?, 32, 64);
                self.integer(Arithmetic::Or, [image, sampler], 64)
            }
            (Op::Image, []) => self.compute(Arithmetic::Extend, [slot; 2], 64, 32),
            (Op::ImageQueryLevels, []) => self.ask(Question::Levels, [slot, zero]),
            (Op::ImageQuerySamples, []) => self.ask(Question::Samples, [slot, zero]),
            (Op::ImageQuerySize, []) => return Some(self.extents(handle, zero, true)),
            (Op::ImageQuerySizeLod, &[level]) => {
                return Some(self.extents(handle, self.single(level)?, true));
            }
            (Op::ImageTexelPointer, &[coordinate, sample]) => {
                let sample = Some(sample).filter(|_| handle.image.is_multisampled);
                self.texel_pointer(handle, coordinate, &Extras { sample, ..Extras::default() })?
            }
            (Op::ImageFetch | Op::ImageRead, &[coordinate, ref extras @ ..]) => {
                let pointer = self.texel_pointer(handle, coordinate, &Extras::read(extras)?)?;
                return self.read_texel(handle, pointer, it.ty);
            }
            (Op::ImageWrite, &[coordinate, texel, ref extras @ ..]) => {
                let pointer = self.texel_pointer(handle, coordinate, &Extras::read(extras)?)?;
                return self.write_texel(handle, pointer, texel).map(|()| Vec::new());
            }
            _ => return self.filtered(handle, it),
        };
        Some(vec![result])
    }

    /// With the layers last. Texels are named in a cube by face, and `is_query` counts whole cubes.
    fn extents(&mut self, handle: Handle, level: Slot, is_query: bool) -> Vec<Slot> {
        let Image { dim, is_arrayed, .. } = handle.image;
        let extent = |axis: usize| match dim {
            Dim::DimBuffer => self.length(TEXEL_BYTES),
            Dim::DimCube => self.ask(Question::Extent(0), [handle.slot, level]),
            _ => self.ask(Question::Extent(axis as u8), [handle.slot, level]),
        };
        let mut extents = Vec::from_iter((0..handle.axes(false)).map(extent));
        self.measures_arrays |= is_query && dim == Dim::DimBuffer;
        let layers = is_arrayed.then(|| self.ask(Question::Layers, [handle.slot, level]));
        if dim == Dim::DimCube && !is_query {
            let cubes = layers.unwrap_or_else(|| self.literal(1));
            extents.push(self.integer_by(Arithmetic::Multiply, cubes, 6, 32));
        } else {
            extents.extend(layers);
        }
        extents
    }

    fn texel_pointer(&mut self, handle: Handle, coordinate: u32, extras: &Extras) -> Option<Slot> {
        let (coordinate, zero) = (self.value(coordinate)?, self.literal(0));
        let level = extras.level.map_or(Some(zero), |it| self.single(it))?;
        let offsets = extras.offset.map_or(Some(Vec::new()), |it| self.slots(it))?;
        let mut pointer = self.integer_by(Arithmetic::ShiftLeft, handle.slot, 32, 64);
        for (axis, extent) in self.extents(handle, level, false).into_iter().enumerate() {
            let mut index = *coordinate.slots.get(axis)?;
            if let Some(&offset) = offsets.get(axis) {
                index = self.integer(Arithmetic::Add, [index, offset], coordinate.scalar.bits);
            }
            pointer = self.index(pointer, index, *TEXEL_STRIDES.get(axis + 1)?, extent);
        }
        let (last, question) = match extras.sample {
            Some(sample) => (self.single(sample)?, Question::Samples),
            None => (level, Question::Levels),
        };
        let count = self.ask(question, [handle.slot, zero]);
        Some(self.index(pointer, last, TEXEL_STRIDES[4], count))
    }

    fn read_texel(&mut self, handle: Handle, pointer: Slot, ty: u32) -> Option<Vec<Slot>> {
        let (scalar, mut slots) = (self.scalar(ty)?, Vec::new());
        let (space, order) = (Space::Resource, Order::Plain);
        for component in 0..self.size(ty)? {
            let offset = component as u32 * TEXEL_STRIDES[0] as u32;
            slots.push(match component {
                1.. if handle.is_depth => self.fixed(Value::UNKNOWN),
                _ if component < handle.components() => {
                    self.result(|to| Step::Load { to, pointer, offset, scalar, space, order })
                }
                _ => self.literal(scalar.encode(if component == 3 { 1.0 } else { 0.0 })),
            });
        }
        Some(slots)
    }

    fn write_texel(&mut self, handle: Handle, pointer: Slot, texel: u32) -> Option<()> {
        let texel = self.value(texel)?;
        for component in 0..handle.components() {
            let from =
                texel.slots.get(component).copied().unwrap_or_else(|| self.fixed(Value::UNKNOWN));
            let (offset, scalar) = (component as u32 * TEXEL_STRIDES[0] as u32, texel.scalar);
            self.push(Step::Store {
                pointer,
                offset,
                from,
                scalar,
                space: Space::Resource,
                order: Order::Plain,
            });
        }
        Some(())
    }

    /// A value's components as 32-bit floats.
    fn as_floats(&mut self, id: u32) -> Option<Vec<Slot>> {
        let scalar = self.value(id)?.scalar;
        let op = if scalar.kind == Kind::Float { Float::Convert } else { Float::FromSigned };
        self.each([id], |code, [it]| {
            if scalar == Scalar::FLOAT { it } else { code.convert(op, it, scalar.bits, 32) }
        })
    }

    fn add_terms(&mut self, phase: &mut Slot, terms: &[Slot], weights: &[f64]) {
        let mut floats = self.floats_of(32);
        for (&term, &weight) in terms.iter().zip(weights) {
            let weight = floats.code.literal(Scalar::FLOAT.encode(weight));
            *phase = floats.multiply_add(term, weight, *phase);
        }
    }

    /// Vulkan rounds a layer, and some tools truncate it. It is unknown where the two differ.
    fn layer(&mut self, handle: Handle, layer: Slot) -> Slot {
        let zero = self.literal(0);
        let count = self.ask(Question::Layers, [handle.slot, zero]);
        let count = self.convert(Float::FromUnsigned, count, 32, 32);
        let f = &mut self.floats_of(32);
        let last = f.by(Float::Subtract, count, 1.0);
        let [rounded, truncated] = [Float::RoundEven, Float::Trunc].map(|op| {
            let whole = f.unary(op, layer);
            f.clamp(whole, zero, last)
        });
        let differ = f.binary(Float::NotEqual, rounded, truncated);
        self.unless(differ, rounded)
    }

    /// Samples, gathers, and the level of detail.
    fn filtered(&mut self, handle: Handle, it: Operation) -> Option<Vec<Slot>> {
        let (is_projective, is_compared, is_implicit) = match it.op {
            Op::ImageSampleImplicitLod | Op::ImageQueryLod => (false, false, true),
            Op::ImageSampleExplicitLod | Op::ImageGather => (false, false, false),
            Op::ImageSampleDrefImplicitLod => (false, true, true),
            Op::ImageSampleDrefExplicitLod | Op::ImageDrefGather => (false, true, false),
            Op::ImageSampleProjImplicitLod => (true, false, true),
            Op::ImageSampleProjExplicitLod => (true, false, false),
            Op::ImageSampleProjDrefImplicitLod => (true, true, true),
            Op::ImageSampleProjDrefExplicitLod => (true, true, false),
            _ => return None,
        };
        let (is_gather, axes) =
            (matches!(it.op, Op::ImageGather | Op::ImageDrefGather), handle.axes(true));
        let has_third = is_compared || is_gather;
        let extras = Extras::read(it.operands.get(2 + usize::from(has_third)..)?)?;
        let all = self.as_floats(it.operands[1])?;
        let mut coordinates = all.get(..axes)?.to_vec();
        let mut third = if has_third { self.as_floats(it.operands[2])? } else { Vec::new() };
        if is_projective {
            for part in coordinates.iter_mut().chain(&mut third) {
                *part = self.floats_of(32).binary(Float::Divide, *part, *all.get(axes)?);
            }
        }
        let mut phase = self.literal(0);
        if it.op != Op::ImageQueryLod {
            self.add_terms(&mut phase, &coordinates, &COORDINATE);
            self.add_terms(
                &mut phase,
                &third,
                &[if is_compared { REFERENCE } else { GATHERED_COMPONENT }],
            );
            if handle.image.is_arrayed {
                let layer = self.layer(handle, *all.get(axes)?);
                self.add_terms(&mut phase, &[layer], &[LAYER]);
            }
        }
        if is_implicit {
            for (axis, weights) in [1, 2].into_iter().zip(&GRADIENT) {
                let slopes = Vec::from_iter(
                    coordinates.iter().map(|&it| self.derivative(it, axis, Grain::Coarse, 32)),
                );
                self.add_terms(&mut phase, &slopes, weights);
            }
        }
        self.add_extras(&mut phase, &extras)?;

        let first_channel = match it.op {
            Op::ImageQueryLod => LOD_CHANNEL,
            _ if is_gather => GATHER_CHANNEL,
            _ if is_compared => COMPARED_CHANNEL,
            _ => 0,
        };
        let offsets = extras.offsets.map_or(Some(Vec::new()), |it| self.as_floats(it))?;
        let (scalar, mut slots) = (self.scalar(it.ty)?, Vec::new());
        for component in 0..self.size(it.ty)?.min(4) {
            let (mut phase, mut channel) = (phase, first_channel + component as u8);
            // With four offsets, each gives the last texel of its own gather.
            if let Some(own) = offsets.chunks(2).nth(component) {
                self.add_terms(&mut phase, own, &OFFSET);
                channel = GATHER_CHANNEL + 3;
            }
            let is_missing = handle.is_depth && (1..4).contains(&channel);
            let texel = self.ask(Question::Texel(channel), [handle.slot, phase]);
            slots.push(if is_missing {
                self.fixed(Value::UNKNOWN)
            } else {
                self.texel_as(texel, scalar)
            });
        }
        Some(slots)
    }

    fn add_extras(&mut self, phase: &mut Slot, extras: &Extras) -> Option<()> {
        if let Some(bias) = extras.bias {
            let bias = self.as_floats(bias)?[0];
            let f = &mut self.floats_of(32);
            let (size, most) = (f.unary(Float::Abs, bias), f.number(MAX_BIAS));
            let is_clamped = f.binary(Float::Less, most, size);
            let bias = self.unless(is_clamped, bias);
            self.add_terms(phase, &[bias], &[BIAS]);
        }
        let [along_x, along_y] = extras.gradients.map_or([None; 2], |ids| ids.map(Some));
        for (id, weights) in [
            (extras.level, &[LEVEL][..]),
            (extras.least_level, &[LEAST_LEVEL]),
            (extras.offset, &OFFSET),
            (along_x, &GRADIENT[0]),
            (along_y, &GRADIENT[1]),
        ] {
            let terms = id.map_or(Some(Vec::new()), |id| self.as_floats(id))?;
            self.add_terms(phase, &terms, weights);
        }
        Some(())
    }

    /// A texel from 0 to 1 in the type of the result. An integer runs from 0 to 8.
    fn texel_as(&mut self, texel: Slot, scalar: Scalar) -> Slot {
        match scalar.kind {
            Kind::Float if scalar.bits == 32 => texel,
            Kind::Float => self.convert(Float::Convert, texel, 32, scalar.bits),
            _ => {
                let scaled = self.floats_of(32).by(Float::Multiply, texel, 8.0);
                self.convert(Float::ToUnsigned, scaled, 32, scalar.bits)
            }
        }
    }
}
