//! Gives each value of a function its type in a skeleton.
//!
//! Phis tie values into webs. All of a web must have one type, so it takes the traits of each.

use rspirv::spirv::Op;
use rustc_hash::FxHashMap;

use super::usage::{Site, Usage};
use super::value_type::{Form, ValueType, Width};
use crate::flow::Function;
use crate::spirv::{Id, Instruction, Module, Terminator};

/// Stands for the function's result in the web of the values that it returns.
const RESULT: Id = Id(0);

#[derive(Clone, Copy, Default)]
struct Web {
    /// Some member is inserted into or extracted from.
    is_picked: bool,
    selects: bool,
    is_relaxed: bool,
    has_phi: bool,
    /// It holds a parameter or the result.
    is_passed: bool,
}

pub(super) struct Classifier<'a> {
    module: &'a Module<'a>,
    usage: &'a Usage,
    /// For each member of a web but one, that one.
    leaders: FxHashMap<Id, Id>,
    webs: FxHashMap<Id, Web>,
}

impl<'a> Classifier<'a> {
    pub(super) fn new(function: &'a Function<'a>, usage: &'a Usage) -> Self {
        let module = function.module();
        let mut classifier =
            Self { module, usage, leaders: FxHashMap::default(), webs: FxHashMap::default() };
        let locals = usage.sites.iter().filter_map(|(&id, sites)| {
            module
                .definition(id)
                .filter(|it| !it.is_global())
                .map(|it| (id, module.at(it.at), sites))
        });
        let locals = Vec::from_iter(locals.filter(|(_, definition, _)| !definition.is(Op::Undef)));
        let ends_in = |site: &Site, terminator| matches!(*site, Site::Exit(block) if function.terminator(block) == terminator);
        for &(id, _, sites) in &locals {
            for site in sites {
                match *site {
                    Site::Phi(_, phi) => classifier.join(id, module.at(phi).id(2)),
                    _ if ends_in(site, Terminator::Stop) => classifier.join(id, RESULT),
                    _ => {}
                }
            }
        }
        classifier.webs.reserve(locals.len());
        for (id, definition, sites) in locals {
            let web = classifier.web_mut(id);
            web.is_picked |= usage.picked.contains(&id) || definition.is(Op::CompositeInsert);
            web.selects |= sites.iter().any(|site| ends_in(site, Terminator::Switch));
            web.is_relaxed |= module.is_relaxed(id);
            web.has_phi |= sites.iter().any(|site| matches!(site, Site::Phi(..)));
            web.is_passed |= definition.is(Op::FunctionParameter);
        }
        classifier.web_mut(RESULT).is_passed = true;
        for id in Vec::from_iter(classifier.leaders.keys().copied()) {
            classifier.leader(id);
        }
        classifier
    }

    fn leader(&mut self, id: Id) -> Id {
        let chain = std::iter::successors(Some(id), |it| self.leaders.get(it).copied());
        let leader = chain.last().unwrap_or(id);
        let mut member = id;
        while member != leader {
            member = self.leaders.insert(member, leader).unwrap_or(leader);
        }
        leader
    }

    fn join(&mut self, one: Id, other: Id) {
        let (one, other) = (self.leader(one), self.leader(other));
        if one != other {
            self.leaders.insert(one, other);
        }
    }

    fn web_mut(&mut self, id: Id) -> &mut Web {
        let leader = self.leader(id);
        self.webs.entry(leader).or_default()
    }

    fn web(&self, id: Id) -> Web {
        self.webs.get(self.leaders.get(&id).unwrap_or(&id)).copied().unwrap_or_default()
    }

    /// Whether any integer may stand in for the value, as no switch needs it within a range.
    pub(super) fn is_free_integer(&self, definition: Instruction) -> bool {
        self.value_type(definition) == ValueType::Integer && !self.web(definition.id(2)).selects
    }

    pub(super) fn result_type(&self, ty: Id) -> ValueType {
        self.class(ty, self.web(RESULT))
    }

    /// Of any result but a variable or an `OpUndef`.
    pub(super) fn value_type(&self, definition: Instruction) -> ValueType {
        let id = definition.id(2);
        let mut web = self.web(id);
        web.has_phi |= definition.is(Op::Phi);
        let operand_is = |ops: &[Op]| {
            let operand = self.module.defining_instruction(definition.id(3));
            operand.is_some_and(|operand| ops.iter().any(|&op| operand.is(op)))
        };
        match self.class(definition.id(1), web) {
            ValueType::CELL => ValueType::Pointer {
                copied: definition.is(Op::CopyObject),
                chained: !web.has_phi && self.usage.chained.contains(&id),
            },
            ValueType::Composite { form, .. } => {
                ValueType::Composite { form, inserted: definition.is(Op::CompositeInsert) }
            }
            ValueType::Resource { is_sampler, .. } => {
                let is_chain = operand_is(&[Op::AccessChain, Op::InBoundsAccessChain]);
                ValueType::Resource { is_sampler, indexed: definition.is(Op::Load) && is_chain }
            }
            class => class,
        }
    }

    fn class(&self, ty: Id, web: Web) -> ValueType {
        let stays_put = !web.is_passed && !web.has_phi;
        let composite = |form| ValueType::Composite { form, inserted: false };
        match self.module.defining_instruction(ty).and_then(Instruction::op) {
            Some(Op::TypeBool) => ValueType::Boolean,
            Some(Op::TypePointer) if !web.is_passed => ValueType::CELL,
            Some(op @ (Op::TypeImage | Op::TypeSampledImage | Op::TypeSampler)) if stays_put => {
                ValueType::Resource { is_sampler: op == Op::TypeSampler, indexed: false }
            }
            Some(Op::TypeArray) if web.is_picked => composite(Form::Array),
            Some(Op::TypeStruct) if web.is_picked => composite(Form::Struct),
            _ if web.is_picked => composite(Form::Vector),
            _ if web.selects => width(self.module, ty).value_type(),
            _ if web.is_relaxed => ValueType::Relaxed,
            _ => ValueType::Integer,
        }
    }
}

/// That of the type, if a selector can have it.
pub(super) fn width(module: &Module, ty: Id) -> Width {
    match module.defining_instruction(ty).filter(|ty| ty.is(Op::TypeInt)).map(Instruction::words) {
        Some(&[_, _, bits @ (8 | 16 | 32 | 64), sign]) => Width { bits, is_signed: sign != 0 },
        _ => Width::PLAIN,
    }
}
