//! Names that rspirv's grammar lacks: other spellings, newer enumerants, and the debug sets' own.

use std::borrow::Cow;

use rspirv::grammar::{LogicalOperand, OperandKind, debuginfo, opencl_debuginfo_100};

use crate::spirv::newer::{ID, LITERAL};

/// A value of an enumeration or a bit of a mask, and the operands that follow it.
pub(super) struct Enumerant {
    pub(super) value: u32,
    pub(super) operands: Vec<LogicalOperand>,
}

/// The grammar's name for an opcode that was promoted or changed vendor.
pub(super) fn renamed_opcode(name: &str) -> Option<Cow<'_, str>> {
    Some(Cow::Borrowed(match name {
        "SDotKHR" | "UDotKHR" | "SUDotKHR" | "SDotAccSatKHR" | "UDotAccSatKHR"
        | "SUDotAccSatKHR" => name.strip_suffix("KHR")?,
        "DecorateStringGOOGLE" | "MemberDecorateStringGOOGLE" => name.strip_suffix("GOOGLE")?,
        "ControlBarrierArriveEXT" => "ControlBarrierArriveINTEL",
        "ControlBarrierWaitEXT" => "ControlBarrierWaitINTEL",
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

pub(super) fn enumerant(kind: OperandKind, name: &str) -> Option<Enumerant> {
    use OperandKind::*;
    let (value, operands) = match (kind, name) {
        (Capability, "Float6EXT") => (4228, vec![]),
        (Capability, "Float4EXT") => (4229, vec![]),
        (Capability, "Float8UnsignedE8M0EXT") => (4230, vec![]),
        (Capability, "MXInt8EXT") => (4231, vec![]),
        (Capability, "BitcastExtractEXT") => (4232, vec![]),
        (Capability, "BFloat16MulAddQCOM") => (4504, vec![]),
        (Capability, "SubgroupSizeQCOM") => (4506, vec![]),
        (Capability, "MultipleWaitQueuesQCOM") => (4539, vec![]),
        (Capability, "ImageGatherLinearQCOM") => (4543, vec![]),
        (Capability, "ImageGatherExtendedModesQCOM") => (4544, vec![]),
        (Capability, "AbortKHR") => (5120, vec![]),
        (Capability, "ConstantDataKHR") => (5146, vec![]),
        (Capability, "PoisonFreezeKHR") => (5156, vec![]),
        (Capability, "WeakLinkageAMD") => (5181, vec![]),
        (Capability, "RayTracingOpacityMicromapKHR") => (5381, vec![]),
        (Capability, "CooperativeMatrixConversionsEXT") => (5429, vec![]),
        (Capability, "CooperativeMatrixReductionsEXT") => (5430, vec![]),
        (Capability, "CooperativeMatrixPerElementOperationsEXT") => (5432, vec![]),
        (Capability, "CooperativeMatrixGetCoordinateEXT") => (5438, vec![]),
        (Capability, "CooperativeMatrixDecodeVectorNV") => (5447, vec![]),
        (Capability, "RayTracingOpacityMicromapExecutionModeKHR") => (6032, vec![]),
        (Capability, "SplitBarrierEXT") => (6141, vec![]),
        (Capability, "PredicatedIOINTEL") => (6257, vec![]),
        (Capability, "RoundedDivideSqrtINTEL") => (6265, vec![]),
        (Capability, "DotProductFloat16AccFloat32VALVE") => (6912, vec![]),
        (Capability, "DotProductFloat16AccFloat16VALVE") => (6913, vec![]),
        (Capability, "DotProductBFloat16AccVALVE") => (6914, vec![]),
        (Capability, "DotProductFloat8AccFloat32VALVE") => (6915, vec![]),
        (Capability, "IntrinsicSAMSUNG") => (7041, vec![]),
        (Decoration, "UTFEncodedKHR") => (5145, vec![]),
        (Decoration, "CooperativeMatrixTransposeEXT") => (5440, vec![]),
        (Decoration, "IntrinsicSAMSUNG") => (7040, vec![LITERAL]),
        (ExecutionMode, "SubgroupSizeHalfQCOM") => (4507, vec![]),
        (ExecutionMode, "SubgroupSizeFullQCOM") => (4508, vec![]),
        (ExecutionMode, "ArithmeticPoisonKHR") => (5157, vec![]),
        (ExecutionMode, "OpacityMicromapIdKHR") => (6031, vec![ID]),
        (FPEncoding, "Float6E2M3EXT") => (4223, vec![]),
        (FPEncoding, "Float6E3M2EXT") => (4224, vec![]),
        (FPEncoding, "Float4E2M1EXT") => (4225, vec![]),
        (FPEncoding, "Float8UnsignedE8M0EXT") => (4226, vec![]),
        (FPEncoding, "MXInt8EXT") => (4227, vec![]),
        (FPFastMathMode, "AllowContractFastINTEL") => (0x1_0000, vec![]),
        (LinkageType, "WeakAMD") => (3, vec![]),
        (LoopControl, "MultipleWaitQueuesQCOM") => (0x1000_0000, vec![LITERAL]),
        (SourceLanguage, "Pred") => (14, vec![]),
        (SourceLanguage, "ApilaJai") => (15, vec![]),
        (TensorAddressingOperands, "DecodeVectorFunc") => (4, vec![ID]),
        _ => {
            let (value, literals) = debug_enumerant(debug_kind(kind)?, name)?;
            (value, vec![LITERAL; literals])
        }
    };
    Some(Enumerant { value, operands })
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
