//! Looks up opcodes and enumerants in rspirv's grammar, by the names that assembly uses.

use std::sync::LazyLock;

use rspirv::dr::Operand;
use rspirv::grammar::{OperandKind, ext_inst_table};
use rspirv::spirv;
use rustc_hash::FxHashMap;

use super::supplement::{self, Enumerant};
use crate::spirv::grammar;
use crate::spirv::newer::{self, Entry};

static OPCODES: LazyLock<FxHashMap<&str, Entry>> = LazyLock::new(|| {
    let mut by_name = FxHashMap::default();
    for entry in grammar::entries() {
        by_name.entry(entry.name).or_insert(entry);
    }
    by_name
});

/// Looks up a name such as `OpLoad`.
pub(super) fn opcode(name: &str) -> Option<Entry> {
    bare_opcode(name.strip_prefix("Op")?)
}

/// Looks up a name such as `IAdd`, as `OpSpecConstantOp` spells it.
pub(super) fn bare_opcode(name: &str) -> Option<Entry> {
    OPCODES.get(name).or_else(|| OPCODES.get(&*supplement::renamed_opcode(name)?)).copied()
}

/// Looks up an instruction of the extended set that is imported as `set`.
pub(super) fn extended_opcode(set: &str, name: &str) -> Option<Entry> {
    // Some sets carry a revision in their names, and each revision only adds instructions.
    let family = set.rsplit_once('.').map_or(set, |(family, _)| family);
    let table = ext_inst_table(match family {
        "NonSemantic.ClspvReflection" | "NonSemantic.VkspReflection" => family,
        "NonSemantic.Shader.DebugInfo" => "NonSemantic.Shader.DebugInfo.100",
        _ => set,
    });
    let newer = newer::EXTENDED.iter().filter(|&&(known, _)| known == family);
    let newer = newer.flat_map(|(_, entries)| entries.iter().copied());
    table.into_iter().flat_map(grammar::entries_of).chain(newer).find(|entry| entry.name == name)
}

/// Looks up one name of an enumeration, or of a mask.
pub(super) fn enumerant(kind: OperandKind, name: &str) -> Option<Enumerant> {
    value_in_grammar(kind, name)
        .or_else(|| bit_in_grammar(kind, name))
        .or_else(|| supplement::enumerant(kind, name))
}

pub(super) fn is_mask(kind: OperandKind) -> bool {
    bit_in_grammar(kind, "None").is_some() || supplement::is_mask(kind)
}

fn value_in_grammar(kind: OperandKind, name: &str) -> Option<Enumerant> {
    macro_rules! look_up {
        ($($kind:ident)*) => {
            match kind {
                $(OperandKind::$kind => {
                    let value: spirv::$kind = name.parse().ok()?;
                    (value as u32, Operand::$kind(value))
                })*
                // Rust names cannot start with a digit, so rspirv spells `2D` as `Dim2D`.
                OperandKind::Dim => {
                    let value: spirv::Dim = format!("Dim{name}").parse().ok()?;
                    (value as u32, Operand::Dim(value))
                }
                _ => return None,
            }
        };
    }
    let (value, operand) = look_up!(
        SourceLanguage ExecutionModel AddressingModel MemoryModel ExecutionMode StorageClass
        SamplerAddressingMode SamplerFilterMode ImageFormat ImageChannelOrder ImageChannelDataType
        FPRoundingMode FPDenormMode QuantizationModes FPOperationMode OverflowModes LinkageType
        AccessQualifier HostAccessQualifier FunctionParameterAttribute Decoration BuiltIn Scope
        GroupOperation KernelEnqueueFlags Capability RayQueryIntersection
        RayQueryCommittedIntersectionType RayQueryCandidateIntersectionType PackedVectorFormat
        CooperativeMatrixLayout CooperativeMatrixUse TensorClampMode InitializationModeQualifier
        LoadCacheControl StoreCacheControl NamedMaximumNumberOfRegisters FPEncoding
        CooperativeVectorMatrixLayout ComponentType
    );
    Some(Enumerant { value, operands: operand.additional_operands() })
}

fn bit_in_grammar(kind: OperandKind, name: &str) -> Option<Enumerant> {
    macro_rules! look_up {
        ($($kind:ident)*) => {
            match kind {
                $(OperandKind::$kind => {
                    let mut bits = spirv::$kind::all().iter_names();
                    let bit = match without_vendor(name) {
                        "None" => spirv::$kind::empty(),
                        name => bits.find(|(constant, _)| spells(constant, name))?.1,
                    };
                    (bit.bits(), Operand::$kind(bit))
                })*
                _ => return None,
            }
        };
    }
    let (value, operand) = look_up!(
        ImageOperands FPFastMathMode SelectionControl LoopControl FunctionControl MemorySemantics
        MemoryAccess KernelProfilingInfo RayFlags FragmentShadingRate RawAccessChainOperands
        CooperativeMatrixOperands CooperativeMatrixReduce TensorAddressingOperands
        MatrixMultiplyAccumulateOperands TensorOperands
    );
    Some(Enumerant { value, operands: operand.additional_operands() })
}

/// Whether rspirv's `DONT_UNROLL` is the constant for `DontUnroll`.
fn spells(constant: &str, name: &str) -> bool {
    let letters = without_vendor(constant).bytes().filter(|&byte| byte != b'_');
    letters.eq(name.bytes().map(|byte| byte.to_ascii_uppercase()))
}

/// A mask's bit keeps its name, and changes or loses its suffix, when its extension is promoted.
fn without_vendor(name: &str) -> &str {
    let mut vendors = ["KHR", "EXT", "NV", "ARM", "INTEL", "ALTERA"].iter();
    vendors.find_map(|vendor| name.strip_suffix(vendor)).unwrap_or(name)
}
