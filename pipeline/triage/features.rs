//! What a whole module's bug is told by: the operations, decorations and extensions that it has.

use std::collections::BTreeSet;

use rspirv::spirv::{BuiltIn, Capability, Decoration, Op};

use crate::case::Case;
use crate::spirv::{Id, Instruction, Meaning, Module};

/// The least telling first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Feature {
    Decoration(String),
    Operation(String),
    /// A capability or an extension.
    Requirement(String),
}

impl Feature {
    pub(super) fn name(&self) -> &str {
        let (Self::Decoration(name) | Self::Operation(name) | Self::Requirement(name)) = self;
        name
    }
}

pub(super) type Features = BTreeSet<Feature>;

pub(super) fn of(case: &Case) -> Features {
    let (module, mut is_code) = (case.module(), false);
    let mut features = Features::new();
    for instruction in module.instructions().filter(|&it| !module.is_debug(it)) {
        is_code |= instruction.is(Op::Function);
        features.extend(if is_code {
            operation(&module, instruction)
        } else {
            declaration(&module, instruction)
        });
    }
    features
}

/// A reduction leaves all requirements, so only one that the failure's detail names counts.
pub(super) fn drop_idle_requirements(features: &mut Features, detail: &str) {
    features.retain(|it| !matches!(it, Feature::Requirement(name) if !detail.contains(name)));
}

/// Those that nearly every module needs to show anything say nothing.
pub(super) fn operation(module: &Module, instruction: Instruction) -> Option<Feature> {
    use Op::*;
    let mut name = instruction.name();
    match instruction.op() {
        Some(
            Function | FunctionParameter | FunctionEnd | Label | Branch | Return | ReturnValue,
        ) => return None,
        Some(Variable | Load | Store | AccessChain) => return None,
        // The properties of its blocks tell of these.
        Some(SelectionMerge | LoopMerge | BranchConditional | Switch | Phi) => return None,
        Some(CompositeConstruct | CompositeExtract | VectorShuffle) => return None,
        Some(ExtInst) => {
            module.operands(instruction, |operand| {
                if let Meaning::Operation(own) = operand.meaning {
                    name = own.to_owned();
                }
            });
        }
        _ => {}
    }
    Some(Feature::Operation(name))
}

fn declaration(module: &Module, instruction: Instruction) -> Option<Feature> {
    use Decoration::*;
    let word = match instruction.op()? {
        Op::Extension => return Some(Feature::Requirement(instruction.text(1))),
        Op::Capability => {
            return Some(Feature::Requirement(format!(
                "{:?}",
                Capability::from_u32(instruction.id(1).0)?
            )));
        }
        Op::SpecConstantOp => return Some(Feature::Operation(instruction.name())),
        Op::Decorate => 2,
        Op::MemberDecorate => 3,
        _ => return None,
    };
    Some(Feature::Decoration(match Decoration::from_u32(instruction.id(word).0)? {
        DescriptorSet if is_array(module, instruction.id(1)) => {
            "an array of descriptors".to_owned()
        }
        Location | Flat | DescriptorSet | Binding | Block | BufferBlock | Offset | ColMajor => {
            return None;
        }
        BuiltIn => format!("{:?}", self::BuiltIn::from_u32(instruction.id(word + 1).0)?),
        other => format!("{other:?}"),
    }))
}

fn is_array(module: &Module, variable: Id) -> bool {
    let pointer = module.type_of(variable).and_then(|it| module.defining_instruction(it));
    let pointee = pointer.and_then(|pointer| module.defining_instruction(pointer.id(3)));
    pointee.is_some_and(|it| it.is(Op::TypeArray) || it.is(Op::TypeRuntimeArray))
}
