//! Holds how an output is launched, and how a skeleton's is bound, against the original. No run shows either.

use std::collections::BTreeSet;

use rspirv::spirv::{Decoration, Op, StorageClass};
use rustc_hash::FxHashMap;

use crate::interpret::{Launch, Shader};
use crate::outcome::{Category, Outcome, Status};
use crate::spirv::{Instruction, Module};

/// Of the first entry point.
pub(super) fn launch(module: &Module) -> Option<Launch> {
    let shader = Shader::read(module.words()).ok()?;
    Some(shader.launch(shader.entry_points().first()?))
}

/// The outcome of an output that a device would start otherwise.
pub(super) fn change(old: Launch, new: Launch) -> Option<Outcome> {
    let (signature, detail) = if old.stage != new.stage {
        let (old, new) = (old.stage, new.stage);
        let detail =
            format!("the output is a {new:?} shader where the original is a {old:?} shader");
        ("the output has another stage", detail)
    } else {
        let old = old.workgroup.filter(|&old| Some(old) != new.workgroup)?;
        let size = new.workgroup.map_or("no fixed workgroup size".to_owned(), |new| {
            format!("the workgroup size {new:?}")
        });
        (
            "the output has another workgroup size",
            format!("the output has {size} where the original has {old:?}"),
        )
    };
    Some(
        Outcome::not_passed(Status::Wrong, Category::WrongBehaviour, detail)
            .with_signature(signature),
    )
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
