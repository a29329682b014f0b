//! New ids, and the types and constants that rebuilt functions need.

use std::collections::HashMap;

use rspirv::spirv::{Op, StorageClass};

use super::words::encode;
use crate::spirv::{BOUND_WORD, Id, Module};

pub(super) struct Globals {
    next_id: u64,
    /// By opcode and operands other than the result. SPIR-V forbids declaring a scalar type twice.
    known: HashMap<(Op, Vec<u32>), Id>,
    declarations: Vec<u32>,
    copies: HashMap<Id, Vec<Id>>,
}

impl Globals {
    pub(super) fn new(module: &Module) -> Self {
        let mut known = HashMap::new();
        for instruction in module.globals() {
            if let Some(op @ (Op::TypeBool | Op::TypeInt | Op::TypePointer | Op::Constant)) =
                instruction.op()
                && let Some(result) = module.result_word(instruction)
            {
                let words = instruction.words();
                let operands = [&words[1..result], &words[result + 1..]].concat();
                known.entry((op, operands)).or_insert(instruction.id(result));
            }
        }
        let next_id = module.words()[BOUND_WORD].into();
        Self { next_id, known, declarations: Vec::new(), copies: HashMap::new() }
    }

    /// Wraps round once ids run out, which [`Self::bound`] then reports.
    pub(super) fn fresh(&mut self) -> Id {
        self.next_id += 1;
        Id((self.next_id - 1) as u32)
    }

    /// A fresh id that is to have the decorations of `original`.
    pub(super) fn copy_of(&mut self, original: Id) -> Id {
        let copy = self.fresh();
        self.copies.entry(original).or_default().push(copy);
        copy
    }

    pub(super) fn bool_type(&mut self) -> Id {
        self.declare(Op::TypeBool, &[], &[])
    }

    pub(super) fn uint_type(&mut self) -> Id {
        self.declare(Op::TypeInt, &[], &[32, 0])
    }

    pub(super) fn local_pointer_type(&mut self, pointee: Id) -> Id {
        self.declare(Op::TypePointer, &[], &[StorageClass::Function as u32, pointee.0])
    }

    pub(super) fn uint(&mut self, value: u32) -> Id {
        let ty = self.uint_type();
        self.declare(Op::Constant, &[ty.0], &[value])
    }

    fn declare(&mut self, op: Op, before_result: &[u32], after_result: &[u32]) -> Id {
        let key = (op, [before_result, after_result].concat());
        if let Some(&id) = self.known.get(&key) {
            return id;
        }
        let id = self.fresh();
        self.declarations.extend(encode(op, &[before_result, &[id.0], after_result].concat()));
        self.known.insert(key, id);
        id
    }

    pub(super) fn bound(&self) -> Option<u32> {
        self.next_id.try_into().ok()
    }

    pub(super) fn declarations(&self) -> &[u32] {
        &self.declarations
    }

    pub(super) fn copies(&self) -> &HashMap<Id, Vec<Id>> {
        &self.copies
    }
}
