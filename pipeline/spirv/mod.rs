//! SPIR-V words as functions, blocks, definitions and uses, read in place.
//!
//! Dumps are always newer than any grammar, so an unknown capability, operand bit or opcode is no
//! error. An unknown instruction defines a value when its first word is a type, and its other
//! words may be uses.

pub(crate) mod asm;
mod body;
mod body_reader;
mod definitions;
mod grammar;
mod instruction;
mod invalid;
mod labels;
mod module;
mod newer;
mod operands;
mod plain;
pub(crate) mod text;
pub(crate) mod unstructured;

pub use body::{Block, Body, Merge, Terminator};
pub(crate) use body::{BlockData, Blocks, PhiInput, Use};
pub(crate) use definitions::Definition;
pub(crate) use instruction::Instructions;
pub use instruction::{Id, Instruction, Offset};
pub use invalid::Invalid;
pub use module::Module;
pub(crate) use module::{BOUND_WORD, HEADER_WORDS};
pub(crate) use operands::Meaning;
