//! Holds how a skeleton's output is launched and bound against the skeleton. No run shows either.

use std::collections::BTreeSet;

use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode, Op, StorageClass};
use rustc_hash::FxHashMap;

use crate::spirv::{Id, Instruction, Module};

/// What makes the output do otherwise on a device: a signature, and a detail.
pub(super) fn change(input: &Module, output: &Module) -> Option<(&'static str, String)> {
    let (old, new) = (input.execution_model()?, output.execution_model()?);
    if old != new {
        let detail =
            format!("the output is a {new:?} shader where the original is a {old:?} shader");
        return Some(("the output has another stage", detail));
    }
    let (old, new) = (workgroup_size(input)?, workgroup_size(output));
    let detail = match new {
        Some(new) if new == old => return None,
        Some(new) => {
            format!("the output has the workgroup size {new:?} where the original has {old:?}")
        }
        None => format!("the output has no fixed workgroup size where the original has {old:?}"),
    };
    Some(("the output has another workgroup size", detail))
}

/// Tools renumber bindings on purpose, and tell their callers. One may also drop an unused resource.
pub(super) fn note_on_bindings(input: &Module, output: &Module) -> Option<String> {
    let old = bindings(input);
    let Resource { set, binding, .. } =
        bindings(output).into_iter().find(|it| !old.contains(it))?;
    let number = |it: Option<u32>| it.map_or("none".to_owned(), |it| it.to_string());
    let (set, binding) = (number(set), number(binding));
    Some(format!("the output has moved a resource to DescriptorSet {set}, Binding {binding}"))
}

fn globals<'a>(module: &Module<'a>, op: Op) -> impl Iterator<Item = Instruction<'a>> {
    module.globals().filter(move |it| it.is(op))
}

/// A constant that is decorated as the built-in overrides an execution mode.
fn workgroup_size(module: &Module) -> Option<Vec<u32>> {
    let value = |&id: &u32| {
        let constant = module.defining_instruction(Id(id))?;
        (constant.is(Op::Constant) || constant.is(Op::SpecConstant)).then(|| constant.id(3).0)
    };
    let built_in = [Decoration::BuiltIn as u32, BuiltIn::WorkgroupSize as u32];
    for decoration in globals(module, Op::Decorate).filter(|it| it.words().ends_with(&built_in)) {
        let decorated = module.defining_instruction(decoration.id(1))?;
        if decorated.is(Op::ConstantComposite) || decorated.is(Op::SpecConstantComposite) {
            return decorated.words().iter().skip(3).map(value).collect();
        }
    }
    for mode in globals(module, Op::ExecutionMode).chain(globals(module, Op::ExecutionModeId)) {
        let operands = mode.words().iter().skip(3);
        match ExecutionMode::from_u32(mode.id(2).0) {
            Some(ExecutionMode::LocalSize) => return Some(operands.copied().collect()),
            Some(ExecutionMode::LocalSizeId) => return operands.map(value).collect(),
            _ => {}
        }
    }
    None
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Resource {
    /// Of its type and, for an array, of its elements' type.
    opcodes: [Option<u16>; 2],
    set: Option<u32>,
    binding: Option<u32>,
}

fn bindings(module: &Module) -> BTreeSet<Resource> {
    let decoration = |it: Instruction| ((it.id(1), it.id(2).0), it.id(3).0);
    let decorations = FxHashMap::from_iter(globals(module, Op::Decorate).map(decoration));
    let mut bindings = BTreeSet::new();
    for variable in globals(module, Op::Variable) {
        let class = StorageClass::from_u32(variable.id(3).0);
        if let Some(
            StorageClass::StorageBuffer | StorageClass::Uniform | StorageClass::UniformConstant,
        ) = class
        {
            let pointer = module.defining_instruction(variable.id(1));
            let ty = pointer.and_then(|it| module.defining_instruction(it.id(3)));
            let array = ty.filter(|it| it.is(Op::TypeArray));
            let element = array.and_then(|it| module.defining_instruction(it.id(2)));
            let [set, binding] = [Decoration::DescriptorSet, Decoration::Binding]
                .map(|it| decorations.get(&(variable.id(2), it as u32)).copied());
            let opcodes = [ty, element].map(|it| it.map(Instruction::opcode));
            bindings.insert(Resource { opcodes, set, binding });
        }
    }
    bindings
}
