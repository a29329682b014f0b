//! The module around a skeleton, and the few computations that its blocks are made of.

use rspirv::binary::Assemble;
use rspirv::dr::{self, Builder};
use rspirv::spirv::{
    AddressingModel, Capability, Decoration, ExecutionMode, ExecutionModel, FunctionControl,
    MemoryModel, Op, StorageClass, Word,
};
use rustc_hash::FxHashMap;

use super::shape::Kind;
use crate::spirv::Module;

/// The buffer starts with the hash, then the cells that pointers point to, then the thresholds.
const HASH_WORD: u32 = 0;
const FIRST_CELL: u32 = 1;
const CELLS: u32 = 8;
pub(crate) const FIRST_THRESHOLD: u32 = FIRST_CELL + CELLS;

/// An odd factor that carries every bit of a word into the upper half. Each skeleton declares it.
const SCRAMBLE: u32 = 0x5b5e_e9d7;
const FOLD_FACTOR: u32 = 33;

/// The builder fails only when it is called out of order.
pub(super) type Built<T = ()> = Result<T, dr::Error>;

/// Whether a module is a skeleton, as `repro` writes them, and so is meant to be interpreted.
pub(crate) fn is_skeleton(module: &Module) -> bool {
    let mut globals = module.instructions().take_while(|each| !each.is(Op::Function));
    globals.any(|each| each.is(Op::Constant) && each.words()[3..] == [SCRAMBLE])
}

pub(super) struct Writer {
    pub(super) builder: Builder,
    pub(super) void: Word,
    boolean: Word,
    integer: Word,
    word_pointer: Word,
    local_pointer: Word,
    buffer: Word,
    constants: FxHashMap<(Word, u32), Word>,
    numbers: u32,
    pointers: u32,
    decisions: u32,
}

impl Writer {
    pub(super) fn new() -> Self {
        let mut builder = Builder::new();
        builder.set_version(1, 3);
        builder.capability(Capability::Shader);
        builder.memory_model(AddressingModel::Logical, MemoryModel::GLSL450);
        let (void, boolean) = (builder.type_void(), builder.type_bool());
        let integer = builder.type_int(32, 0);
        let words = builder.type_runtime_array(integer);
        let block = builder.type_struct([words]);
        let block_pointer = builder.type_pointer(None, StorageClass::StorageBuffer, block);
        let word_pointer = builder.type_pointer(None, StorageClass::StorageBuffer, integer);
        let local_pointer = builder.type_pointer(None, StorageClass::Function, integer);
        let buffer = builder.variable(block_pointer, None, StorageClass::StorageBuffer, None);

        let literal = |word| [dr::Operand::LiteralBit32(word)];
        builder.decorate(words, Decoration::ArrayStride, literal(4));
        builder.decorate(block, Decoration::Block, []);
        builder.member_decorate(block, 0, Decoration::Offset, literal(0));
        builder.decorate(buffer, Decoration::DescriptorSet, literal(0));
        builder.decorate(buffer, Decoration::Binding, literal(0));
        let mut writer = Self {
            builder,
            void,
            boolean,
            integer,
            word_pointer,
            local_pointer,
            buffer,
            constants: FxHashMap::default(),
            numbers: 0,
            pointers: 0,
            decisions: 0,
        };
        writer.integer(SCRAMBLE);
        writer
    }

    /// Declares the entry point, and returns the module's words.
    pub(super) fn finish(mut self, main: Word, is_fragment: bool) -> Vec<u32> {
        if is_fragment {
            self.builder.entry_point(ExecutionModel::Fragment, main, "main", []);
            self.builder.execution_mode(main, ExecutionMode::OriginUpperLeft, []);
        } else {
            self.builder.entry_point(ExecutionModel::GLCompute, main, "main", []);
            self.builder.execution_mode(main, ExecutionMode::LocalSize, [1, 1, 1]);
        }
        self.builder.module().assemble()
    }

    pub(super) fn begin_function(&mut self, result: Word, parameters: &[Word]) -> Built<Word> {
        let ty = self.builder.type_function(result, parameters.iter().copied());
        self.builder.begin_function(result, None, FunctionControl::NONE, ty)
    }

    pub(super) fn type_of(&self, kind: Kind) -> Word {
        match kind {
            Kind::Variable => self.local_pointer,
            Kind::Pointer => self.word_pointer,
            Kind::Integer => self.integer,
            Kind::Boolean => self.boolean,
        }
    }

    pub(super) fn constant(&mut self, kind: Kind, value: u32) -> Word {
        let (ty, builder) = (self.type_of(kind), &mut self.builder);
        *self.constants.entry((ty, value)).or_insert_with(|| match (kind, value) {
            (Kind::Boolean, 0) => builder.constant_false(ty),
            (Kind::Boolean, _) => builder.constant_true(ty),
            _ => builder.constant_bit32(ty, value),
        })
    }

    fn integer(&mut self, value: u32) -> Word {
        self.constant(Kind::Integer, value)
    }

    /// The next constant in the numbering, which differs from all before it unless it has a range.
    pub(super) fn numbered(&mut self, range: Option<u32>) -> Word {
        self.numbers += 1;
        self.integer(range.map_or(self.numbers, |range| self.numbers % range))
    }

    fn word(&mut self, id: Option<Word>, index: u32) -> Built<Word> {
        let indices = [self.integer(0), self.integer(index)];
        self.builder.access_chain(self.word_pointer, id, self.buffer, indices)
    }

    /// Defines `id` as a pointer to the next cell.
    pub(super) fn cell(&mut self, id: Word) -> Built<Word> {
        self.pointers += 1;
        self.word(Some(id), FIRST_CELL + (self.pointers - 1) % CELLS)
    }

    fn load(&mut self, pointer: Word) -> Built<Word> {
        self.builder.load(self.integer, None, pointer, None, [])
    }

    pub(super) fn store(&mut self, pointer: Word, value: Word) -> Built {
        self.builder.store(pointer, value, None, [])
    }

    pub(super) fn load_hash(&mut self) -> Built<Word> {
        let pointer = self.word(None, HASH_WORD)?;
        self.load(pointer)
    }

    /// Folds `input` into the hash, and returns the new hash.
    pub(super) fn trace(&mut self, input: Word) -> Built<Word> {
        let pointer = self.word(None, HASH_WORD)?;
        let old = self.load(pointer)?;
        let new = self.fold(old, input)?;
        self.store(pointer, new)?;
        Ok(new)
    }

    /// The integer that stands for a value, or for what it points to.
    pub(super) fn read(&mut self, kind: Kind, id: Word) -> Built<Word> {
        match kind {
            Kind::Variable | Kind::Pointer => self.load(id),
            Kind::Integer => Ok(id),
            Kind::Boolean => {
                let (one, two) = (self.integer(1), self.integer(2));
                self.builder.select(self.integer, None, id, one, two)
            }
        }
    }

    /// `(total + input) * 33`. One of the two must be no constant: SPIRV-Cross gives a product of
    /// constants a statement of its own, which changes the loops that it writes.
    pub(super) fn fold(&mut self, total: Word, input: Word) -> Built<Word> {
        let sum = self.builder.i_add(self.integer, None, total, input)?;
        let factor = self.integer(FOLD_FACTOR);
        self.builder.i_mul(self.integer, None, sum, factor)
    }

    /// `total` plus a number of its own.
    pub(super) fn derive(&mut self, id: Option<Word>, total: Word) -> Built<Word> {
        let number = self.numbered(None);
        self.builder.i_add(self.integer, id, total, number)
    }

    /// A boolean or, with a range, a selector. It depends on `state` and a threshold of its own.
    pub(super) fn decide(
        &mut self,
        id: Option<Word>,
        state: Word,
        range: Option<u32>,
    ) -> Built<Word> {
        let pointer = self.word(None, FIRST_THRESHOLD + self.decisions)?;
        let threshold = self.load(pointer)?;
        self.decisions += 1;
        // The salt keeps two decisions on the same state independent.
        let salt = self.integer(self.decisions.wrapping_mul(SCRAMBLE));
        let (factor, half) = (self.integer(SCRAMBLE), self.integer(16));
        let modulus = range.map(|range| self.integer(range));

        let (builder, integer) = (&mut self.builder, self.integer);
        let salted = builder.bitwise_xor(integer, None, state, salt)?;
        let scrambled = builder.i_mul(integer, None, salted, factor)?;
        let bits = builder.shift_right_logical(integer, None, scrambled, half)?;
        match modulus {
            None => builder.u_less_than(self.boolean, id, bits, threshold),
            Some(modulus) => {
                let sum = builder.i_add(integer, None, bits, threshold)?;
                builder.u_mod(integer, id, sum, modulus)
            }
        }
    }
}
