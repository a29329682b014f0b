//! Words as assembly text with numeric ids, in the syntax of `spirv-as`.

use std::fmt::Write;

use rspirv::binary::Disassemble;
use rspirv::spirv::Op;

use super::grammar;
use super::instruction::{Id, Instruction};
use super::module::Module;
use super::operands::{Meaning, Operand};

/// The whole module, one instruction to a line.
pub(crate) fn module(module: &Module) -> String {
    module_with(module, |line| line)
}

/// The same, with a change to each line before the opcodes are lined up.
pub(crate) fn module_with(module: &Module, change: impl Fn(String) -> String) -> String {
    const LEAST_MARGIN: usize = 10;
    let lines = Vec::from_iter(module.instructions().map(|each| change(instruction(module, each))));
    let result =
        |line: &str| if line.starts_with('%') { line.find("= ").map_or(0, |at| at + 2) } else { 0 };
    let margin = lines.iter().map(|line| result(line)).fold(LEAST_MARGIN, usize::max);
    let (major, minor) = module.version();
    let mut text = format!("; SPIR-V\n; Version: {major}.{minor}\n");
    for line in &lines {
        writeln!(text, "{:indent$}{line}", "", indent = margin - result(line)).ok();
    }
    text
}

/// One instruction. Its strings are quoted for an assembler, but may hold any character.
pub(crate) fn instruction(module: &Module, instruction: Instruction) -> String {
    let mut text = match (module.result_word(instruction), grammar::entry(instruction.opcode())) {
        (Some(1), Some(_)) => format!("{} = {}", instruction.id(1), instruction.name()),
        (Some(_), Some(_)) => {
            format!("{} = {} {}", instruction.id(2), instruction.name(), instruction.id(1))
        }
        (None, Some(_)) => instruction.name(),
        (result, None) => {
            let ids = (1..=result.unwrap_or(0)).map(|word| format!(" {}", instruction.id(word)));
            format!("!{:#010x}{}", instruction.words()[0], ids.collect::<String>())
        }
    };
    module.operands(instruction, |each| {
        text.push(' ');
        text += &operand(module, instruction, each).unwrap_or_else(|| raw(each.words));
    });
    text
}

/// The literal of one case of a switch.
pub(crate) fn case(module: &Module, switch: Instruction, literal: &[u32]) -> String {
    let ty = module.type_of(switch.id(1));
    ty.and_then(|ty| number(module, ty, literal)).unwrap_or_else(|| raw(literal))
}

fn raw(words: &[u32]) -> String {
    words.iter().map(|word| format!("!{word}")).collect::<Vec<_>>().join(" ")
}

fn operand(module: &Module, instruction: Instruction, operand: Operand) -> Option<String> {
    let word = operand.words[0];
    match operand.meaning {
        Meaning::Id => Some(Id(word).to_string()),
        Meaning::Integer => Some(word.to_string()),
        Meaning::Constant => number(module, instruction.id(1), operand.words),
        Meaning::Case => Some(case(module, instruction, operand.words)),
        Meaning::Text => {
            let text = instruction.text(operand.word).replace('\\', "\\\\").replace('"', "\\\"");
            Some(format!("\"{text}\""))
        }
        Meaning::Enumerant(kind) => Some(grammar::enumerant(kind, word)?.disassemble()),
        Meaning::Operation(name) => Some(name.to_owned()),
        Meaning::Unknown => None,
    }
}

fn number(module: &Module, ty: Id, words: &[u32]) -> Option<String> {
    let ty = module.defining_instruction(ty)?;
    let wide = |low: u32, high: u32| u64::from(high) << 32 | u64::from(low);
    let finite = |text: String| (!text.ends_with("inf") && text != "NaN").then_some(text);
    match (ty.op()?, ty.words().get(2..)?, words) {
        (Op::TypeInt, [_, 0], &[word]) => Some(word.to_string()),
        (Op::TypeInt, [_, 1], &[word]) => Some(word.cast_signed().to_string()),
        (Op::TypeInt, [_, 0], &[low, high]) => Some(wide(low, high).to_string()),
        (Op::TypeInt, [_, 1], &[low, high]) => Some(wide(low, high).cast_signed().to_string()),
        (Op::TypeFloat, [32], &[word]) => finite(format!("{:?}", f32::from_bits(word))),
        (Op::TypeFloat, [64], &[low, high]) => {
            finite(format!("{:?}", f64::from_bits(wide(low, high))))
        }
        _ => None,
    }
}
