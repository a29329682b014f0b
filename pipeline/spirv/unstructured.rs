//! A module that is exempt from the rules of structure, and says so itself.
//!
//! Its mark is a debug instruction, which tools pass over and assemblers keep. So a skeleton means
//! the same in a store, in an export and in a bug report.

use std::borrow::Cow;

use rspirv::binary::Assemble;
use rspirv::dr;
use rspirv::spirv::{ExecutionMode, Op};

use super::instruction::Instruction;
use super::module::{HEADER_WORDS, Module};

/// The operand of the `OpSourceExtension` that is the mark.
pub(crate) const MARK: &str = "spvsweep.unstructured";

pub(crate) fn is_mark(instruction: Instruction) -> bool {
    instruction.is(Op::SourceExtension) && instruction.string(1).eq(MARK.bytes())
}

/// The module with the mark, and with no merge instruction. All ids stay.
pub(crate) fn without_merges(module: &Module) -> Vec<u32> {
    let mut words = module.words()[..HEADER_WORDS].to_vec();
    let mut mark = Some(dr::Instruction::new(Op::SourceExtension, None, None, vec![MARK.into()]));
    for instruction in module.instructions() {
        if let Some(mark) = mark.take_if(|_| !precedes_debug_section(instruction)) {
            words.extend(mark.assemble());
        }
        let is_dropped = match instruction.op() {
            Some(Op::SelectionMerge | Op::LoopMerge) => true,
            // It promises that invocations meet again where the merge instructions say.
            Some(Op::ExecutionMode) => {
                instruction.id(2).0 == ExecutionMode::MaximallyReconvergesKHR as u32
            }
            _ => is_mark(instruction),
        };
        if !is_dropped {
            words.extend(instruction.words());
        }
    }
    words
}

/// The same if it `is_wanted`. A module that cannot be read stays as it is.
pub(crate) fn strip_if(is_wanted: bool, words: &[u32]) -> Cow<'_, [u32]> {
    match is_wanted.then(|| Module::parse(words)) {
        Some(Ok(module)) => without_merges(&module).into(),
        _ => words.into(),
    }
}

fn precedes_debug_section(instruction: Instruction) -> bool {
    instruction.op().is_none_or(|op| {
        matches!(
            op,
            Op::Capability
                | Op::Extension
                | Op::ExtInstImport
                | Op::MemoryModel
                | Op::SamplerImageAddressingModeNV
                | Op::EntryPoint
                | Op::ExecutionMode
                | Op::ExecutionModeId
        )
    })
}
