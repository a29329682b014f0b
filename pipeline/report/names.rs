//! Names for a reproducer's ids, such as `%header` and `%uint_1`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::{Captures, Regex};
use rspirv::spirv::{Op, StorageClass};

use crate::case::Case;
use crate::flow::Function;
use crate::signature::regex;
use crate::skeleton;
use crate::spirv::{HEADER_WORDS, Id, Instruction, Module, asm, text};

static ID: LazyLock<Regex> = LazyLock::new(|| regex(r"%(\d+)\b"));

/// The default has none. Any other value keeps its number.
#[derive(Default)]
pub(super) struct Names {
    by_id: BTreeMap<u32, String>,
    taken: BTreeSet<String>,
}

impl Names {
    /// It has none unless the text with them assembles to the very same ids, which a fault may need.
    pub(super) fn of(case: &Case) -> Self {
        let module = case.module();
        let mut names = Self::of_globals(&module);
        module.instructions().for_each(|instruction| names.name_result(&module, instruction));
        for function in module.bodies().iter().flat_map(|body| Function::analyse(&module, body)) {
            names.name_blocks(&function);
        }
        let words = asm::assemble(&names.assembly(&module)).unwrap_or_default();
        let is_same = words.get(HEADER_WORDS..) == case.words().get(HEADER_WORDS..);
        if is_same { names } else { Self::default() }
    }

    /// Of its types, constants, global variables and entry points.
    pub(super) fn of_globals(module: &Module) -> Self {
        let mut names = Self::default();
        skeleton::marker(module).into_iter().for_each(|id| names.give(id, "spvsweep_marker"));
        for instruction in module.globals() {
            if instruction.is(Op::EntryPoint) {
                names.give(instruction.id(2), "main");
            }
            names.name_result(module, instruction);
        }
        names
    }

    pub(super) fn assembly(&self, module: &Module) -> String {
        text::module_with(module, |line| self.apply(&line))
    }

    /// To any text in which each `%12` is an id of the reproducer.
    pub(super) fn apply(&self, text: &str) -> String {
        let named = |found: &Captures| {
            let name = found[1].parse().ok().and_then(|id: u32| self.by_id.get(&id));
            name.map_or(found[0].to_owned(), |name| format!("%{name}"))
        };
        ID.replace_all(text, named).into_owned()
    }

    /// An id keeps its first name. A name that is taken gets a letter.
    fn give(&mut self, id: Id, name: &str) {
        let variants = ('b'..='z').map(|letter| format!("{name}_{letter}"));
        let free =
            [name.to_owned()].into_iter().chain(variants).find(|it| !self.taken.contains(it));
        if let Some(free) = free.filter(|_| !self.by_id.contains_key(&id.0)) {
            self.taken.insert(free.clone());
            self.by_id.insert(id.0, free);
        }
    }

    fn name_result(&mut self, module: &Module, instruction: Instruction) {
        if let Some((id, name)) = module.result(instruction).zip(self.suggest(module, instruction))
        {
            self.give(id, &name);
        }
    }

    /// Where there are several constructs, the blocks of one have its number.
    fn name_blocks(&mut self, function: &Function) {
        let headers = Vec::from_iter(function.blocks().filter(|&it| function.merge(it).is_some()));
        for (block, &(role, header)) in function.blocks().zip(function.roles().values()) {
            let at = header.and_then(|header| headers.binary_search(&header).ok());
            let number = at.filter(|_| headers.len() > 1).map(|at| format!("_{}", at + 1));
            self.give(
                function.label(block),
                &format!("{}{}", <&str>::from(role), number.unwrap_or_default()),
            );
        }
    }

    fn suggest(&self, module: &Module, instruction: Instruction) -> Option<String> {
        let (word, name_at) =
            (|at| instruction.id(at).0, |at| self.by_id.get(&instruction.id(at).0));
        let width = || if word(2) == 32 { String::new() } else { word(2).to_string() };
        Some(match instruction.op()? {
            Op::TypeInt => format!("{}int{}", if word(3) == 0 { "u" } else { "" }, width()),
            Op::TypeFloat => format!("float{}", width()),
            Op::TypeVector => format!("v{}{}", word(3), name_at(2)?),
            Op::TypePointer => format!("ptr_{}", name_at(3)?),
            Op::TypeFunction => format!("fn_{}", name_at(2)?),
            Op::ConstantTrue => "true".to_owned(),
            Op::ConstantFalse => "false".to_owned(),
            Op::Constant => {
                let line = text::instruction(module, instruction);
                let value = line.rsplit(' ').next()?.replace('-', "n");
                format!(
                    "{}_{}",
                    name_at(1)?,
                    value.replace(|c: char| !c.is_ascii_alphanumeric(), "_")
                )
            }
            Op::Variable => match StorageClass::from_u32(word(3))? {
                StorageClass::Function => "variable".to_owned(),
                StorageClass::StorageBuffer => "buffer".to_owned(),
                StorageClass::UniformConstant => "resource".to_owned(),
                other => format!("{other:?}").to_ascii_lowercase(),
            },
            Op::TypeRuntimeArray => "runtime_array".to_owned(),
            Op::Function => "function".to_owned(),
            Op::FunctionParameter => "parameter".to_owned(),
            Op::Phi => "phi".to_owned(),
            _ => instruction.name().strip_prefix("OpType")?.to_ascii_lowercase(),
        })
    }
}
