//! Names that rspirv's grammar lacks: former names, newer ones, and the debug sets' enumerants.

use std::borrow::Cow;

use rspirv::grammar::{
    LogicalOperand, OperandKind, OperandQuantifier, debuginfo, opencl_debuginfo_100,
};

use super::names::{Enumerant, Named, Opcode};

const fn one(kind: OperandKind) -> LogicalOperand {
    LogicalOperand { kind, quantifier: OperandQuantifier::One }
}

/// The grammar's name for an opcode that was promoted or changed vendor.
pub(super) fn renamed_opcode(name: &str) -> Option<Cow<'_, str>> {
    Some(Cow::Borrowed(match name {
        "SDotKHR" | "UDotKHR" | "SUDotKHR" | "SDotAccSatKHR" | "UDotAccSatKHR"
        | "SUDotAccSatKHR" => name.strip_suffix("KHR")?,
        "DecorateStringGOOGLE" | "MemberDecorateStringGOOGLE" => name.strip_suffix("GOOGLE")?,
        "CooperativeMatrixConvertUseEXT" => "CooperativeMatrixConvertNV",
        "CooperativeMatrixPerElementOpEXT" => "CooperativeMatrixPerElementOpNV",
        "CooperativeMatrixReduceEXT" => "CooperativeMatrixReduceNV",
        "DemoteToHelperInvocationEXT" => "DemoteToHelperInvocation",
        "GroupNonUniformPartitionNV" => "GroupNonUniformPartitionEXT",
        "RayQueryGetClusterIdNV" => "RayQueryGetIntersectionClusterIdNV",
        "ReportIntersectionNV" => "ReportIntersectionKHR",
        "TypeAccelerationStructureNV" => "TypeAccelerationStructureKHR",
        "TypeCooperativeVectorNV" => "TypeVectorIdEXT",
        _ => return Some(format!("{}ALTERA", name.strip_suffix("INTEL")?).into()),
    }))
}

const ID: LogicalOperand = one(OperandKind::IdRef);

/// A result type, a result and three ids.
static TERNARY: [LogicalOperand; 5] =
    [one(OperandKind::IdResultType), one(OperandKind::IdResult), ID, ID, ID];

pub(super) fn opcode(name: &str) -> Option<Opcode> {
    let with_result = |ids: usize| &TERNARY[..2 + ids];
    let (value, operands) = match name {
        "BitcastExtractEXT" => (4195, with_result(2)),
        "BFloat16MulAddQCOM" => (4505, with_result(3)),
        "AbortKHR" => (5121, &TERNARY[3..]),
        "PoisonKHR" => (5158, with_result(0)),
        "FreezeKHR" => (5159, with_result(1)),
        "CooperativeMatrixGetCoordinateEXT" => (5363, with_result(2)),
        "FDot2MixAcc32VALVE" => (6916, with_result(3)),
        "FDot2MixAcc16VALVE" => (6917, with_result(3)),
        "FDot4MixAcc32VALVE" => (6918, with_result(3)),
        _ => return None,
    };
    Some(Named { value, operands })
}

const CAPABILITIES: &[(&str, u32)] = &[
    ("Float6EXT", 4228),
    ("Float4EXT", 4229),
    ("Float8UnsignedE8M0EXT", 4230),
    ("MXInt8EXT", 4231),
    ("BitcastExtractEXT", 4232),
    ("BFloat16MulAddQCOM", 4504),
    ("AbortKHR", 5120),
    ("PoisonFreezeKHR", 5156),
    ("CooperativeMatrixConversionsEXT", 5429),
    ("CooperativeMatrixReductionsEXT", 5430),
    ("CooperativeMatrixPerElementOperationsEXT", 5432),
    ("CooperativeMatrixGetCoordinateEXT", 5438),
    ("CooperativeMatrixDecodeVectorNV", 5447),
    ("DotProductFloat16AccFloat32VALVE", 6912),
    ("DotProductFloat16AccFloat16VALVE", 6913),
    ("DotProductBFloat16AccVALVE", 6914),
    ("DotProductFloat8AccFloat32VALVE", 6915),
];

const FLOAT_ENCODINGS: &[(&str, u32)] = &[
    ("Float6E2M3EXT", 4223),
    ("Float6E3M2EXT", 4224),
    ("Float4E2M1EXT", 4225),
    ("Float8UnsignedE8M0EXT", 4226),
    ("MXInt8EXT", 4227),
];

pub(super) fn enumerant(kind: OperandKind, name: &str) -> Option<Enumerant> {
    let plain = |table: &[(&str, u32)]| {
        let &(_, value) = table.iter().find(|&&(known, _)| known == name)?;
        Some(Named { value, operands: Vec::new() })
    };
    match kind {
        OperandKind::Capability => plain(CAPABILITIES),
        OperandKind::FPEncoding => plain(FLOAT_ENCODINGS),
        OperandKind::FPFastMathMode => plain(&[("AllowContractFastINTEL", 0x1_0000)]),
        OperandKind::TensorAddressingOperands if name == "DecodeVectorFunc" => {
            Some(Named { value: 4, operands: vec![ID] })
        }
        _ => {
            let (value, literals) = debug_enumerant(debug_kind(kind)?, name)?;
            Some(Named { value, operands: vec![one(OperandKind::LiteralInteger); literals] })
        }
    }
}

pub(super) fn is_mask(kind: OperandKind) -> bool {
    debug_kind(kind) == Some(DebugKind::Flags)
}

/// An operand kind of `DebugInfo` or of `OpenCL.DebugInfo.100`, which extends it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum DebugKind {
    Flags,
    Encoding(&'static str),
    Composite,
    Qualifier,
    Operation,
    Import,
}

fn debug_kind(kind: OperandKind) -> Option<DebugKind> {
    use OperandKind::{Debuginfo, OpenclDebuginfo100 as OpenCl};
    use debuginfo::ExtOperandKind as Old;
    use opencl_debuginfo_100::ExtOperandKind as New;
    Some(match kind {
        Debuginfo(Old::DebugInfoFlags) | OpenCl(New::DebugInfoFlags) => DebugKind::Flags,
        // The older set leaves 3 unused.
        Debuginfo(Old::DebugBaseTypeAttributeEncoding) => DebugKind::Encoding(
            "Unspecified Address Boolean - Float Signed SignedChar Unsigned UnsignedChar",
        ),
        OpenCl(New::DebugBaseTypeAttributeEncoding) => DebugKind::Encoding(
            "Unspecified Address Boolean Float Signed SignedChar Unsigned UnsignedChar",
        ),
        Debuginfo(Old::DebugCompositeType) | OpenCl(New::DebugCompositeType) => {
            DebugKind::Composite
        }
        Debuginfo(Old::DebugTypeQualifier) | OpenCl(New::DebugTypeQualifier) => {
            DebugKind::Qualifier
        }
        Debuginfo(Old::DebugOperation) | OpenCl(New::DebugOperation) => DebugKind::Operation,
        OpenCl(New::DebugImportedEntity) => DebugKind::Import,
        _ => return None,
    })
}

/// The value, and how many literals follow it.
fn debug_enumerant(kind: DebugKind, name: &str) -> Option<(u32, usize)> {
    let index = |names: &str, name: &str| {
        names.split(' ').position(|known| known == name && known != "-").map(|index| index as u32)
    };
    let names = match kind {
        DebugKind::Flags => {
            let bits = "IsProtected IsPrivate IsLocal IsDefinition FwdDecl Artificial Explicit \
                Prototyped ObjectPointer StaticMember IndirectVariable LValueReference \
                RValueReference IsOptimized IsEnumClass TypePassByValue TypePassByReference";
            return match name {
                "None" => Some((0, 0)),
                "FlagIsPublic" => Some((3, 0)),
                _ => Some((1 << index(bits, name.strip_prefix("Flag")?)?, 0)),
            };
        }
        DebugKind::Encoding(names) => names,
        DebugKind::Composite => "Class Structure Union",
        DebugKind::Qualifier => "ConstType VolatileType RestrictType AtomicType",
        DebugKind::Operation => {
            "Deref Plus Minus PlusUconst BitPiece Swap Xderef StackValue Constu Fragment"
        }
        DebugKind::Import => "ImportedModule ImportedDeclaration",
    };
    let literals = match name {
        "PlusUconst" | "Constu" => 1,
        "BitPiece" | "Fragment" => 2,
        _ => 0,
    };
    Some((index(names, name)?, literals))
}
