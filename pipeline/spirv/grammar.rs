//! rspirv's grammar, indexed by opcode and boiled down to what the reader asks of each instruction.

use std::sync::LazyLock;

use rspirv::dr::Operand;
use rspirv::grammar::{
    self, INSTRUCTION_TABLE, InstructionTable, OperandKind, OperandQuantifier, reflect,
};
use rspirv::spirv::{self, Op};

use super::newer::{self, Entry};

/// What an instruction means to the block that holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Operation,
    Extended,
    Variable,
    Phi,
    Line,
    Label,
    Merge,
    Terminator,
    Function,
    Parameter,
    FunctionEnd,
    /// Belongs outside functions.
    Declaration,
    /// The same, and says something of the module or of a function's name.
    Setting,
    Unknown,
}

#[derive(Debug)]
pub(super) struct Layout {
    pub(super) role: Role,
    /// The word that holds the result id, or 0. A result in word 2 has its type in word 1.
    pub(super) result: u8,
    pub(super) min_words: u8,
    /// Whether the words past `ids_end` are all literals, and need no decoding.
    pub(super) literal_tail: bool,
    /// The words between the result and this one are ids.
    pub(super) ids_end: u16,
    /// How many lengths from `min_words` on make it an operation that needs no decoding.
    plain_lengths: u16,
}

const UNKNOWN: Layout = Layout {
    role: Role::Unknown,
    result: 0,
    min_words: 1,
    literal_tail: false,
    ids_end: 1,
    plain_lengths: 0,
};

impl Layout {
    /// Whether an instruction of this length is an operation whose only ids are its leading ones.
    #[inline(always)]
    pub(super) fn is_plain_operation(&self, words: usize) -> bool {
        words.wrapping_sub(self.min_words.into()) < self.plain_lengths.into()
    }

    /// The ids that follow the result.
    #[inline(always)]
    pub(super) fn leading_ids<'a>(&self, words: &'a [u32]) -> &'a [u32] {
        let up_to_last = words.get(..self.ids_end.into()).unwrap_or(words);
        up_to_last.get(usize::from(self.result) + 1..).unwrap_or_default()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Layouts(&'static [Layout]);

impl Layouts {
    #[inline]
    pub(super) fn of(self, opcode: u16) -> &'static Layout {
        self.known(opcode).unwrap_or(&UNKNOWN)
    }

    /// `None` past the last opcode of the grammar.
    #[inline]
    pub(super) fn known(self, opcode: u16) -> Option<&'static Layout> {
        self.0.get(usize::from(opcode))
    }
}

/// The instructions of one of rspirv's tables.
pub(super) fn entries_of<O: Into<u32> + Copy + Eq>(
    table: &InstructionTable<O>,
) -> impl Iterator<Item = Entry> {
    table.iter().map(|it| Entry {
        name: it.opname,
        opcode: it.opcode.into(),
        operands: it.operands,
    })
}

/// Every core instruction. Where an opcode comes twice, the first holds.
pub(super) fn entries() -> impl Iterator<Item = Entry> {
    newer::CORE.iter().copied().chain(entries_of(&INSTRUCTION_TABLE))
}

static ENTRIES: LazyLock<Vec<Option<Entry>>> = LazyLock::new(|| {
    let highest = entries().map(|entry| entry.opcode as usize).max();
    let mut by_opcode = vec![None; highest.unwrap_or(0) + 1];
    for entry in entries() {
        by_opcode[entry.opcode as usize].get_or_insert(entry);
    }
    by_opcode
});

pub(super) fn entry(opcode: u16) -> Option<Entry> {
    *ENTRIES.get(usize::from(opcode))?
}

pub(super) fn layouts() -> Layouts {
    static LAYOUTS: LazyLock<Vec<Layout>> =
        LazyLock::new(|| ENTRIES.iter().map(|entry| entry.map_or(UNKNOWN, layout)).collect());
    Layouts(&LAYOUTS)
}

pub(super) fn is_id(kind: OperandKind) -> bool {
    matches!(kind, OperandKind::IdRef | OperandKind::IdScope | OperandKind::IdMemorySemantics)
}

fn layout(entry: Entry) -> Layout {
    let all = entry.operands;
    let result = all.iter().position(|operand| operand.kind == OperandKind::IdResult);
    let result = result.map_or(0, |index| index + 1);
    let (ids, tail) =
        all[result..].split_at(all[result..].iter().take_while(|it| is_id(it.kind)).count());
    let endless = ids.iter().any(|id| id.quantifier == OperandQuantifier::ZeroOrMore);
    let required = all.iter().filter(|operand| operand.quantifier == OperandQuantifier::One);
    let (role, min_words) = (role(entry.opcode), 1 + required.count() as u8);
    let literal_tail =
        !tail.is_empty() && tail.iter().all(|operand| operand.kind == OperandKind::LiteralInteger);
    let ids_end = if endless { u16::MAX } else { (1 + result + ids.len()) as u16 };
    let longest_plain = if literal_tail { u16::MAX } else { ids_end };
    let plain_lengths = match role {
        Role::Operation => longest_plain.saturating_sub(u16::from(min_words) - 1),
        _ => 0,
    };
    Layout { role, result: result as u8, min_words, literal_tail, ids_end, plain_lengths }
}

fn role(opcode: u32) -> Role {
    let Some(op) = Op::from_u32(opcode) else {
        return match opcode {
            newer::ABORT => Role::Terminator,
            newer::CONSTANT_DATA | newer::SPEC_CONSTANT_DATA => Role::Declaration,
            _ => Role::Operation,
        };
    };
    match op {
        Op::ExtInst | Op::ExtInstWithForwardRefsKHR => Role::Extended,
        Op::Variable | Op::UntypedVariableKHR => Role::Variable,
        Op::Phi => Role::Phi,
        Op::Line | Op::NoLine => Role::Line,
        Op::Label => Role::Label,
        Op::SelectionMerge | Op::LoopMerge => Role::Merge,
        Op::Function => Role::Function,
        Op::FunctionParameter => Role::Parameter,
        Op::FunctionEnd => Role::FunctionEnd,
        Op::Capability
        | Op::ExtInstImport
        | Op::MemoryModel
        | Op::EntryPoint
        | Op::ExecutionMode
        | Op::GraphEndARM
        | Op::SourceExtension
        | Op::Name
        | Op::Decorate => Role::Setting,
        Op::Extension | Op::ExecutionModeId => Role::Declaration,
        _ if reflect::is_block_terminator(op) => Role::Terminator,
        _ if op.is_type() || op.is_constant() || op.is_annotation() || op.is_debug() => {
            Role::Declaration
        }
        _ => Role::Operation,
    }
}

/// The masks whose bits can bring operands of their own.
const MASKS_WITH_PARAMETERS: [OperandKind; 5] = [
    OperandKind::MemoryAccess,
    OperandKind::ImageOperands,
    OperandKind::LoopControl,
    OperandKind::TensorAddressingOperands,
    OperandKind::TensorOperands,
];

/// The operands that each bit of a mask brings, or `None` for a bit that the grammar lacks.
pub(super) type BitParameters = [Option<Vec<grammar::LogicalOperand>>; 32];

pub(super) fn bit_parameters(kind: OperandKind) -> Option<&'static BitParameters> {
    static PARAMETERS: LazyLock<[BitParameters; 5]> = LazyLock::new(|| {
        MASKS_WITH_PARAMETERS.map(|kind| {
            std::array::from_fn(|bit| Some(enumerant(kind, 1 << bit)?.additional_operands()))
        })
    });
    Some(&PARAMETERS[MASKS_WITH_PARAMETERS.iter().position(|&mask| mask == kind)?])
}

/// The value of an enumeration or mask, if the grammar has it.
pub(super) fn enumerant(kind: OperandKind, word: u32) -> Option<Operand> {
    macro_rules! decode {
        (masks: $($mask:ident)*; values: $($value:ident)*) => {
            match kind {
                $(OperandKind::$mask => spirv::$mask::from_bits(word).map(Operand::$mask),)*
                $(OperandKind::$value => spirv::$value::from_u32(word).map(Operand::$value),)*
                _ => None,
            }
        };
    }
    decode! {
        masks: ImageOperands FPFastMathMode SelectionControl LoopControl FunctionControl
            MemorySemantics MemoryAccess KernelProfilingInfo RayFlags FragmentShadingRate
            RawAccessChainOperands CooperativeMatrixOperands CooperativeMatrixReduce
            TensorAddressingOperands MatrixMultiplyAccumulateOperands TensorOperands;
        values: SourceLanguage ExecutionModel AddressingModel MemoryModel ExecutionMode
            StorageClass Dim SamplerAddressingMode SamplerFilterMode ImageFormat ImageChannelOrder
            ImageChannelDataType FPRoundingMode FPDenormMode QuantizationModes FPOperationMode
            OverflowModes LinkageType AccessQualifier HostAccessQualifier
            FunctionParameterAttribute Decoration BuiltIn Scope GroupOperation KernelEnqueueFlags
            Capability RayQueryIntersection RayQueryCommittedIntersectionType
            RayQueryCandidateIntersectionType PackedVectorFormat CooperativeMatrixLayout
            CooperativeMatrixUse TensorClampMode InitializationModeQualifier LoadCacheControl
            StoreCacheControl NamedMaximumNumberOfRegisters FPEncoding
            CooperativeVectorMatrixLayout ComponentType
    }
}
