//! The module around a skeleton: its types, constants and buffer, the hash, and decisions.

use rspirv::binary::Assemble;
use rspirv::dr::{self, Builder};
use rspirv::spirv::{
    AddressingModel, Capability, Decoration, Dim, ExecutionMode, ExecutionModel, FunctionControl,
    ImageFormat, MemoryModel, Op, StorageClass, Word,
};
use rustc_hash::FxHashMap;

use super::kind::{Kind, Kinds};
use super::shape::Stop;
use super::value_type::{Form, ValueType, Width};
use crate::spirv::{Id, Instruction, Module};

/// The buffer starts with the hash and eight cells. Then come thresholds, and any further cells.
const HASH_WORD: u32 = 0;
const FIRST_CELL: u32 = 1;
pub(crate) const FIRST_THRESHOLD: u32 = 9;
/// The length of an array of images or samplers.
pub(crate) const RESOURCES: u32 = 4;

/// An odd factor that carries every bit of a word into the upper half. Each skeleton declares it.
const SCRAMBLE: u32 = 0x5b5e_e9d7;
const FOLD_FACTOR: u32 = 33;

/// The builder fails only when it is called out of order.
pub(super) type Built<T = ()> = Result<T, dr::Error>;

/// The constant that each skeleton declares, if the module has it.
pub(crate) fn marker(module: &Module) -> Option<Id> {
    let is_marker = |it: &Instruction| it.is(Op::Constant) && it.words()[3..] == [SCRAMBLE];
    module.globals().find(is_marker).map(|constant| constant.id(2))
}

/// The values of a selector: `count` of them in a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Range {
    pub(super) count: u32,
    pub(super) first: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Type {
    Boolean,
    Integer(Width),
    Composite(Form),
    Float,
    Floats(u32),
    Resource { is_sampler: bool },
    SampledImage,
    ToResource { is_sampler: bool },
    ToLocal,
    ToWord,
    ToWords,
}

pub(super) struct Writer {
    pub(super) builder: Builder,
    pub(super) void: Word,
    pub(super) integer: Word,
    pub(super) buffer: Word,
    words: Word,
    to_buffer: Word,
    types: FxHashMap<Type, Word>,
    constants: FxHashMap<(Word, u64), Word>,
    /// By binding, from 1: the image, the sampler, and an array of each.
    resources: [Option<Word>; 4],
    cells: FxHashMap<Word, u32>,
    numbers: u32,
    next_word: u32,
}

impl Writer {
    pub(super) fn new() -> Self {
        let mut builder = Builder::new();
        builder.capability(Capability::Shader);
        builder.memory_model(AddressingModel::Logical, MemoryModel::GLSL450);
        let (void, integer) = (builder.type_void(), builder.type_int(32, 0));
        let words = builder.type_runtime_array(integer);
        let block = builder.type_struct([words]);
        let to_buffer = builder.type_pointer(None, StorageClass::StorageBuffer, block);
        let buffer = builder.variable(to_buffer, None, StorageClass::StorageBuffer, None);
        builder.decorate(words, Decoration::ArrayStride, literal(4));
        builder.decorate(block, Decoration::Block, []);
        builder.member_decorate(block, 0, Decoration::Offset, literal(0));
        let mut writer = Self {
            builder,
            void,
            integer,
            buffer,
            words,
            to_buffer,
            types: FxHashMap::from_iter([(Type::Integer(Width::PLAIN), integer)]),
            constants: FxHashMap::default(),
            resources: [None; 4],
            cells: FxHashMap::default(),
            numbers: 0,
            next_word: FIRST_THRESHOLD,
        };
        writer.bind(buffer, 0);
        writer.integer(SCRAMBLE);
        writer
    }

    /// Declares the entry point and what the module needs, and returns its words.
    pub(super) fn finish(mut self, main: Word, stop: Option<Stop>, kinds: &Kinds) -> Vec<u32> {
        let builder = &mut self.builder;
        for kind in kinds {
            let (capability, extension) = requirements(*kind);
            capability.into_iter().for_each(|capability| builder.capability(capability));
            extension.into_iter().for_each(|extension| builder.extension(extension));
        }
        let newer = [Kind::LoopCounts, Kind::RayTerminator, Kind::MeshTerminator];
        let is_newer = newer.iter().any(|kind| kinds.contains(kind));
        builder.set_version(1, if is_newer { 4 } else { 3 });

        let model = stop.map_or(ExecutionModel::GLCompute, Stop::stage);
        let globals = [self.buffer].into_iter().chain(self.resources.into_iter().flatten());
        builder.entry_point(model, main, "main", Vec::from_iter(globals.filter(|_| is_newer)));
        match model {
            ExecutionModel::Fragment => {
                builder.execution_mode(main, ExecutionMode::OriginUpperLeft, [])
            }
            ExecutionModel::AnyHitKHR => {}
            _ => builder.execution_mode(main, ExecutionMode::LocalSize, [1, 1, 1]),
        }
        self.builder.module().assemble()
    }

    pub(super) fn begin_function(&mut self, result: Word, parameters: &[Word]) -> Built<Word> {
        let ty = self.builder.type_function(result, parameters.iter().copied());
        self.builder.begin_function(result, None, FunctionControl::NONE, ty)
    }

    pub(super) fn stop(&mut self, stop: Stop) -> Built {
        match stop {
            Stop::Kill => self.builder.kill(),
            Stop::TerminateInvocation => self.builder.terminate_invocation(),
            Stop::IgnoreIntersection => self.builder.ignore_intersection_khr(),
            Stop::TerminateRay => self.builder.terminate_ray_khr(),
            Stop::EmitMeshTasks => {
                let one = self.integer(1);
                self.builder.emit_mesh_tasks_ext(one, one, one, None)
            }
        }
    }

    pub(super) fn type_of(&mut self, value_type: ValueType) -> Word {
        self.ty(match value_type {
            ValueType::Integer
            | ValueType::Relaxed
            | ValueType::Undefined
            | ValueType::Loaded(_) => {
                return self.integer;
            }
            ValueType::Pointer { copied: true, chained: true } => return self.to_buffer,
            ValueType::Pointer { chained: true, .. } => Type::ToWords,
            ValueType::Pointer { .. } => Type::ToWord,
            ValueType::Variable => Type::ToLocal,
            ValueType::Boolean => Type::Boolean,
            ValueType::Composite { form, .. } => Type::Composite(form),
            ValueType::Resource { is_sampler, .. } => Type::Resource { is_sampler },
            ValueType::Selector(width) => Type::Integer(width),
        })
    }

    /// Declares a type when it is first needed, so that a tool sees none that it need not take.
    pub(super) fn ty(&mut self, ty: Type) -> Word {
        if let Some(&id) = self.types.get(&ty) {
            return id;
        }
        let integer = self.integer;
        let id = match ty {
            Type::Boolean => self.builder.type_bool(),
            Type::Integer(width) => self.builder.type_int(width.bits, width.is_signed.into()),
            Type::Composite(Form::Vector) => self.builder.type_vector(integer, 2),
            Type::Composite(Form::Struct) => self.builder.type_struct([integer; 2]),
            Type::Composite(Form::Array) => self.array(integer, 2),
            Type::Float => self.builder.type_float(32, None),
            Type::Floats(count) => {
                let float = self.ty(Type::Float);
                self.builder.type_vector(float, count)
            }
            Type::Resource { is_sampler: true } => self.builder.type_sampler(),
            Type::Resource { is_sampler: false } => {
                let float = self.ty(Type::Float);
                self.builder.type_image(float, Dim::Dim2D, 0, 0, 0, 1, ImageFormat::Unknown, None)
            }
            Type::SampledImage => {
                let image = self.ty(Type::Resource { is_sampler: false });
                self.builder.type_sampled_image(image)
            }
            Type::ToResource { is_sampler } => {
                let resource = self.ty(Type::Resource { is_sampler });
                self.builder.type_pointer(None, StorageClass::UniformConstant, resource)
            }
            Type::ToLocal => self.builder.type_pointer(None, StorageClass::Function, integer),
            Type::ToWord => self.builder.type_pointer(None, StorageClass::StorageBuffer, integer),
            Type::ToWords => {
                self.builder.type_pointer(None, StorageClass::StorageBuffer, self.words)
            }
        };
        self.types.insert(ty, id);
        id
    }

    fn array(&mut self, element: Word, length: u32) -> Word {
        let length = self.integer(length);
        self.builder.type_array(element, length)
    }

    /// Declares a value outside any function, whichever block is being written.
    fn global(&mut self, op: Op, ty: Word, operands: Vec<dr::Operand>) -> Word {
        let id = self.builder.id();
        let instruction = dr::Instruction::new(op, Some(ty), Some(id), operands);
        self.builder.module_mut().types_global_values.push(instruction);
        id
    }

    fn bind(&mut self, variable: Word, binding: u32) {
        self.builder.decorate(variable, Decoration::DescriptorSet, literal(0));
        self.builder.decorate(variable, Decoration::Binding, literal(binding));
    }

    pub(super) fn resource_variable(&mut self, is_sampler: bool, is_array: bool) -> Word {
        let slot = usize::from(is_sampler) + 2 * usize::from(is_array);
        if let Some(variable) = self.resources[slot] {
            return variable;
        }
        let (class, mut ty) =
            (StorageClass::UniformConstant, self.ty(Type::Resource { is_sampler }));
        if is_array {
            ty = self.array(ty, RESOURCES);
        }
        let pointer = self.builder.type_pointer(None, class, ty);
        let variable = self.global(Op::Variable, pointer, vec![dr::Operand::StorageClass(class)]);
        self.bind(variable, 1 + slot as u32);
        *self.resources[slot].insert(variable)
    }

    /// The coordinate and the level at which images are sampled.
    pub(super) fn origin(&mut self) -> (Word, Word) {
        let [float, pair] = [Type::Float, Type::Floats(2)].map(|ty| self.ty(ty));
        let builder = &mut self.builder;
        let zero =
            *self.constants.entry((float, 0)).or_insert_with(|| builder.constant_bit32(float, 0));
        let origin = self.constants.entry((pair, 0));
        (*origin.or_insert_with(|| builder.constant_composite(pair, [zero; 2])), zero)
    }

    pub(super) fn undefined(&mut self) -> Word {
        // No integer's key has this value.
        let key = (self.integer, u64::MAX);
        let known = self.constants.get(&key).copied();
        let id = known.unwrap_or_else(|| self.global(Op::Undef, self.integer, Vec::new()));
        *self.constants.entry(key).or_insert(id)
    }

    /// Of a boolean or an integer type.
    pub(super) fn constant(&mut self, value_type: ValueType, value: u64) -> Word {
        let width = if let ValueType::Selector(width) = value_type { width } else { Width::PLAIN };
        let (ty, value, builder) =
            (self.type_of(value_type), width.extended(value), &mut self.builder);
        *self.constants.entry((ty, value)).or_insert_with(|| match (value_type, value) {
            (ValueType::Boolean, 0) => builder.constant_false(ty),
            (ValueType::Boolean, _) => builder.constant_true(ty),
            _ if width.bits == 64 => builder.constant_bit64(ty, value),
            _ => builder.constant_bit32(ty, value as u32),
        })
    }

    pub(super) fn integer(&mut self, value: u32) -> Word {
        self.constant(ValueType::Integer, value.into())
    }

    /// The next constant in the numbering, which differs from all before it unless it has a range.
    pub(super) fn numbered(&mut self, value_type: ValueType, range: Option<Range>) -> Word {
        if let ValueType::Composite { .. } = value_type {
            let (ty, parts) = (
                self.type_of(value_type),
                [(); 2].map(|()| self.numbered(ValueType::Integer, None)),
            );
            return self.builder.constant_composite(ty, parts);
        }
        self.numbers += 1;
        let within = |range: Range| range.first.wrapping_add((self.numbers % range.count).into());
        self.constant(value_type, range.map_or(self.numbers.into(), within))
    }

    /// A pointer to a word of the buffer.
    pub(super) fn word(&mut self, id: Option<Word>, index: u32) -> Built<Word> {
        let (ty, indices) = (self.ty(Type::ToWord), [self.integer(0), self.integer(index)]);
        self.builder.access_chain(ty, id, self.buffer, indices)
    }

    fn new_word(&mut self) -> u32 {
        self.next_word += 1;
        self.next_word - 1
    }

    /// The word of the buffer that belongs to this pointer alone, so that no other hides its stores.
    pub(super) fn cell_of(&mut self, pointer: Word) -> u32 {
        if let Some(&cell) = self.cells.get(&pointer) {
            return cell;
        }
        let early = Some(FIRST_CELL + self.cells.len() as u32).filter(|&it| it < FIRST_THRESHOLD);
        let cell = early.unwrap_or_else(|| self.new_word());
        *self.cells.entry(pointer).or_insert(cell)
    }

    pub(super) fn load_hash(&mut self, id: Option<Word>) -> Built<Word> {
        let pointer = self.word(None, HASH_WORD)?;
        self.builder.load(self.integer, id, pointer, None, [])
    }

    /// Folds `input` into the hash, and returns the new hash.
    pub(super) fn trace(&mut self, input: Word) -> Built<Word> {
        let pointer = self.word(None, HASH_WORD)?;
        let old = self.builder.load(self.integer, None, pointer, None, [])?;
        let new = self.fold(old, input)?;
        self.builder.store(pointer, new, None, [])?;
        Ok(new)
    }

    /// `(total + input) * 33`. One of the two must be no constant: SPIRV-Cross gives a product of
    /// constants a statement of its own, which changes the loops that it writes.
    pub(super) fn fold(&mut self, total: Word, input: Word) -> Built<Word> {
        let sum = self.builder.i_add(self.integer, None, total, input)?;
        self.scale(sum)
    }

    pub(super) fn scale(&mut self, value: Word) -> Built<Word> {
        let factor = self.integer(FOLD_FACTOR);
        self.builder.i_mul(self.integer, None, value, factor)
    }

    /// A boolean or, with a count, a position. It depends on `state` and a threshold of its own.
    pub(super) fn decide(
        &mut self,
        id: Option<Word>,
        state: Word,
        count: Option<u32>,
    ) -> Built<Word> {
        let word = self.new_word();
        let pointer = self.word(None, word)?;
        let threshold = self.builder.load(self.integer, None, pointer, None, [])?;
        // The salt keeps two decisions on the same state independent.
        let salt = self.integer(word.wrapping_mul(SCRAMBLE));
        let (factor, half) = (self.integer(SCRAMBLE), self.integer(16));
        let modulus = count.map(|count| self.integer(count));
        let ty =
            self.type_of(if count.is_some() { ValueType::Integer } else { ValueType::Boolean });

        let (builder, integer) = (&mut self.builder, self.integer);
        let salted = builder.bitwise_xor(integer, None, state, salt)?;
        let scrambled = builder.i_mul(integer, None, salted, factor)?;
        let bits = builder.shift_right_logical(integer, None, scrambled, half)?;
        match modulus {
            None => builder.u_less_than(ty, id, bits, threshold),
            Some(modulus) => {
                let sum = builder.i_add(ty, None, bits, threshold)?;
                builder.u_mod(ty, id, sum, modulus)
            }
        }
    }
}

fn literal(word: u32) -> [dr::Operand; 1] {
    [dr::Operand::LiteralBit32(word)]
}

fn requirements(kind: Kind) -> (Option<Capability>, Option<&'static str>) {
    match kind {
        Kind::PointerPhi => (Some(Capability::VariablePointersStorageBuffer), None),
        Kind::Selector8 => (Some(Capability::Int8), None),
        Kind::Selector16 => (Some(Capability::Int16), None),
        Kind::Selector64 => (Some(Capability::Int64), None),
        Kind::TerminateInvocation => (None, Some("SPV_KHR_terminate_invocation")),
        Kind::RayTerminator => (Some(Capability::RayTracingKHR), Some("SPV_KHR_ray_tracing")),
        Kind::MeshTerminator => (Some(Capability::MeshShadingEXT), Some("SPV_EXT_mesh_shader")),
        _ => (None, None),
    }
}
