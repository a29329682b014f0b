//! SPIR-V words as functions, blocks, definitions and uses, read in place.

pub(crate) mod asm;
