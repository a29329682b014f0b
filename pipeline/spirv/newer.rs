//! The instructions that SPIRV-Tools 2026.4 has and rspirv's grammar lacks, or gives other operands.

use rspirv::grammar::{LogicalOperand, OperandKind, OperandQuantifier};

/// An instruction of the core grammar or of an extended set.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    /// Without `Op`.
    pub(super) name: &'static str,
    pub(super) opcode: u32,
    pub(super) operands: &'static [LogicalOperand],
}

impl Entry {
    pub(super) fn has(self, kind: OperandKind) -> bool {
        self.operands.iter().any(|operand| operand.kind == kind)
    }
}

const fn entry(name: &'static str, opcode: u32, operands: &'static [LogicalOperand]) -> Entry {
    Entry { name, opcode, operands }
}

const fn one(kind: OperandKind) -> LogicalOperand {
    LogicalOperand { kind, quantifier: OperandQuantifier::One }
}

const fn optional(kind: OperandKind) -> LogicalOperand {
    LogicalOperand { kind, quantifier: OperandQuantifier::ZeroOrOne }
}

const fn any(kind: OperandKind) -> LogicalOperand {
    LogicalOperand { kind, quantifier: OperandQuantifier::ZeroOrMore }
}

const TYPE: LogicalOperand = one(OperandKind::IdResultType);
const RESULT: LogicalOperand = one(OperandKind::IdResult);
pub(super) const ID: LogicalOperand = one(OperandKind::IdRef);
pub(super) const IDS: LogicalOperand = any(OperandKind::IdRef);
pub(super) const LITERAL: LogicalOperand = one(OperandKind::LiteralInteger);
const LITERALS: LogicalOperand = any(OperandKind::LiteralInteger);
const ACCESS: LogicalOperand = optional(OperandKind::MemoryAccess);
const IMAGE: LogicalOperand = optional(OperandKind::ImageOperands);

pub(super) const ABORT: u32 = 5121;
pub(super) const CONSTANT_DATA: u32 = 5147;
pub(super) const SPEC_CONSTANT_DATA: u32 = 5148;

pub(super) const CORE: &[Entry] = &[
    entry("BitcastExtractEXT", 4195, &[TYPE, RESULT, ID, ID]),
    entry("BFloat16MulAddQCOM", 4505, &[TYPE, RESULT, ID, ID, ID]),
    entry("ImageGatherQCOM", 4545, &[TYPE, RESULT, ID, ID, ID, ID, IMAGE]),
    entry("AbortKHR", ABORT, &[ID, ID]),
    entry("ConstantDataKHR", CONSTANT_DATA, &[TYPE, RESULT, LITERALS]),
    entry("SpecConstantDataKHR", SPEC_CONSTANT_DATA, &[TYPE, RESULT, LITERALS]),
    entry("PoisonKHR", 5158, &[TYPE, RESULT]),
    entry("FreezeKHR", 5159, &[TYPE, RESULT, ID]),
    entry("HitObjectRecordFromQueryEXT", 5304, &[ID, ID, ID, ID, optional(OperandKind::IdRef)]),
    entry("CooperativeMatrixGetCoordinateEXT", 5363, &[TYPE, RESULT, ID, ID]),
    entry("ReadPipeBlockingALTERA", 5946, &[ID, ID, ID, ID]),
    entry("WritePipeBlockingALTERA", 5947, &[ID, ID, ID, ID]),
    entry("CompositeConstructContinuedINTEL", 6096, &[IDS]),
    entry("PredicatedLoadINTEL", 6258, &[TYPE, RESULT, ID, ID, ID, ACCESS]),
    entry("PredicatedStoreINTEL", 6259, &[ID, ID, ID, ACCESS]),
    entry("FDot2MixAcc32VALVE", 6916, &[TYPE, RESULT, ID, ID, ID]),
    entry("FDot2MixAcc16VALVE", 6917, &[TYPE, RESULT, ID, ID, ID]),
    entry("FDot4MixAcc32VALVE", 6918, &[TYPE, RESULT, ID, ID, ID]),
];

/// By the name of their set, without its revision.
pub(super) const EXTENDED: &[(&str, &[Entry])] = &[
    (
        "NonSemantic.Shader.DebugInfo",
        &[
            entry("DebugTypeVectorIdEXT", 109, &[ID, ID]),
            entry("DebugTypeCooperativeMatrixKHR", 110, &[ID, ID, ID, ID, ID]),
        ],
    ),
    (
        "NonSemantic.Graph.DebugInfo",
        &[
            entry("DebugGraph", 1, &[ID, ID]),
            entry("DebugOperation", 2, &[ID, ID]),
            entry("DebugTensor", 3, &[ID, ID]),
        ],
    ),
    ("Arm.ExperimentalMLOperations", &[entry("CALL", 0, &[LITERAL, IDS])]),
];
