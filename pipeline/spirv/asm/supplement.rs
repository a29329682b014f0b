//! Names that rspirv's grammar lacks: former names, newer ones, and the debug sets' enumerants.

use std::borrow::Cow;

use rspirv::grammar::{
    LogicalOperand, OperandKind, OperandQuantifier, debuginfo, opencl_debuginfo_100,
};

use super::names::{Enumerant, Named, Opcode};

const fn one(kind: OperandKind) -> LogicalOperand {
    LogicalOperand { kind, quantifier: OperandQuantifier::One }
}

/// Today's name of an opcode that was promoted or changed vendor.
pub(super) fn renamed_opcode(name: &str) -> Option<Cow<'_, str>> {
    Some(Cow::Borrowed(match name {
        "SDotKHR" | "UDotKHR" | "SUDotKHR" | "SDotAccSatKHR" | "UDotAccSatKHR"
        | "SUDotAccSatKHR" => name.strip_suffix("KHR")?,
        "DecorateStringGOOGLE" | "MemberDecorateStringGOOGLE" => name.strip_suffix("GOOGLE")?,
        "DemoteToHelperInvocationEXT" => "DemoteToHelperInvocation",
        "GroupNonUniformPartitionNV" => "GroupNonUniformPartitionEXT",
        "RayQueryGetClusterIdNV" => "RayQueryGetIntersectionClusterIdNV",
        "ReportIntersectionNV" => "ReportIntersectionKHR",
        "TypeAccelerationStructureNV" => "TypeAccelerationStructureKHR",
        "TypeCooperativeVectorNV" => "TypeVectorIdEXT",
        _ => return Some(format!("{}ALTERA", name.strip_suffix("INTEL")?).into()),
    }))
}

pub(super) fn opcode(name: &str) -> Option<Opcode> {
    let _ = (name, one(OperandKind::IdRef));
    None
}

pub(super) fn enumerant(kind: OperandKind, name: &str) -> Option<Enumerant> {
    let (value, operands) = debug_enumerant(debug_kind(kind)?, name)?;
    Some(Named { value, operands: vec![one(OperandKind::LiteralInteger); operands] })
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
