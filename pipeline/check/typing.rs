//! SPIR-V's rules for operands, and its type rules for each instruction that the machine runs.
//!
//! A type that is newer than these rules, such as a cooperative matrix, breaks none of them.

use rspirv::spirv::{GlslStd450Op, Op};
use rustc_hash::FxHashSet;

use crate::outcome::Category;
use crate::spirv::{Id, Instruction, Invalid, Meaning, Module};

const U_MIN: u32 = GlslStd450Op::UMin as u32;
const U_MAX: u32 = GlslStd450Op::UMax as u32;

/// What the instruction gets wrong, as the rest of a sentence about it.
type Checked<T = ()> = Result<T, Fault>;

enum Fault {
    Broken(&'static str),
    /// The rules cannot tell.
    Unknown,
}

fn require(holds: bool, otherwise: &'static str) -> Checked {
    if holds { Ok(()) } else { Err(Fault::Broken(otherwise)) }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Boolean,
    Integer {
        bits: u32,
    },
    Float {
        bits: u32,
    },
    /// A known type that is no scalar or vector.
    Other,
}

/// A scalar or a vector.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Numbers {
    class: Class,
    count: u32,
}

impl Numbers {
    fn is_integer(self) -> bool {
        matches!(self.class, Class::Integer { .. })
    }

    fn bits(self) -> Option<u32> {
        match self.class {
            Class::Integer { bits } | Class::Float { bits } => {
                Some(bits.saturating_mul(self.count))
            }
            Class::Boolean | Class::Other => None,
        }
    }
}

/// The first rule that the module breaks.
pub(super) fn check(module: &Module) -> Result<(), Invalid> {
    let mut checker = Checker { module, result: Id(0), parameters: &[] };
    for instruction in module.instructions().filter(|&each| !module.is_debug(each)) {
        if let Err(Fault::Broken(rule)) =
            checker.operands(instruction).and_then(|()| checker.types(instruction))
        {
            let place = module
                .result(instruction)
                .map_or(format!("at word {}", instruction.offset().words()), |id| id.to_string());
            return Err(Invalid::new(
                Category::MalformedFunction,
                format!("{} {place} {rule}", instruction.name()),
            ));
        }
    }
    Ok(())
}

struct Checker<'a> {
    module: &'a Module<'a>,
    /// The types of the present function's result, and of the parameters that are yet to come.
    result: Id,
    parameters: &'a [u32],
}

impl<'a> Checker<'a> {
    fn operands(&self, instruction: Instruction) -> Checked {
        let (module, mut are_defined) = (self.module, true);
        let fit = module.operands(instruction, |operand| {
            are_defined &=
                operand.meaning != Meaning::Id || module.definition(Id(operand.words[0])).is_some();
        });
        require(!fit.lacks, "lacks an operand")?;
        require(!fit.has_excess, "has too many operands")?;
        require(are_defined, "names an id that is never defined")?;
        if module.result_word(instruction) == Some(2) {
            let ty = module.defining_instruction(instruction.id(1));
            require(
                ty.is_some_and(|ty| ty.op().is_none_or(|op| op.is_type())),
                "has no type as its type",
            )?;
        }
        Ok(())
    }

    fn declaration(&self, id: Id) -> Checked<(Op, &'a [u32])> {
        let instruction = self.module.defining_instruction(id).ok_or(Fault::Unknown)?;
        Ok((
            instruction.op().ok_or(Fault::Unknown)?,
            instruction.words().get(2..).unwrap_or_default(),
        ))
    }

    fn type_of(&self, value: u32) -> Checked<Id> {
        self.declaration(Id(value))?;
        self.module.type_of(Id(value)).ok_or(Fault::Broken("has an operand that is no value"))
    }

    fn numbers(&self, ty: Id) -> Checked<Numbers> {
        let (ty, count) = match self.declaration(ty)? {
            (Op::TypeVector, &[element, count]) => (Id(element), count),
            _ => (ty, 1),
        };
        let class = match self.declaration(ty)? {
            (Op::TypeBool, _) => Class::Boolean,
            (Op::TypeInt, &[bits, _]) => Class::Integer { bits },
            (Op::TypeFloat, &[bits, ..]) => Class::Float { bits },
            (op, _) if op as u32 <= Op::TypeFunction as u32 => Class::Other,
            _ => return Err(Fault::Unknown),
        };
        Ok(Numbers { class, count })
    }

    fn numbers_of(&self, value: u32) -> Checked<Numbers> {
        self.numbers(self.type_of(value)?)
    }

    fn is_signed(&self, ty: Id) -> Checked<bool> {
        Ok(match self.declaration(ty)? {
            (Op::TypeVector, &[element, _]) => {
                matches!(self.declaration(Id(element))?, (Op::TypeInt, &[_, 1]))
            }
            other => matches!(other, (Op::TypeInt, &[_, 1])),
        })
    }

    /// The storage class and the pointee.
    fn pointer(&self, ty: Id) -> Checked<(u32, Id)> {
        match self.declaration(ty)? {
            (Op::TypePointer, &[class, pointee]) => Ok((class, Id(pointee))),
            _ => self.numbers(ty).and(Err(Fault::Broken("needs a pointer where it has none"))),
        }
    }

    fn constant(&self, id: u32) -> Option<u32> {
        self.module
            .defining_instruction(Id(id))
            .filter(|it| it.is(Op::Constant))
            .map(|it| it.id(3).0)
    }

    /// The type of a part, and the number of parts if that is known. `index` is `None` if it is not.
    fn part(&self, ty: Id, index: Option<u32>) -> Checked<(Id, Option<u32>)> {
        match self.declaration(ty)? {
            (Op::TypeVector | Op::TypeMatrix, &[element, count]) => Ok((Id(element), Some(count))),
            (Op::TypeArray, &[element, length]) => Ok((Id(element), self.constant(length))),
            (Op::TypeRuntimeArray, &[element]) => Ok((Id(element), None)),
            (Op::TypeStruct, members) => {
                let member = index.and_then(|index| members.get(index as usize));
                Ok((
                    Id(*member.ok_or(Fault::Broken("names no member of its struct"))?),
                    Some(members.len() as u32),
                ))
            }
            _ => self.numbers(ty).and(Err(Fault::Broken("needs a composite where it has none"))),
        }
    }

    fn path(&self, whole: u32, indices: &[u32]) -> Checked<Id> {
        indices.iter().try_fold(self.type_of(whole)?, |ty, &index| {
            let (part, count) = self.part(ty, Some(index))?;
            require(count.is_none_or(|count| index < count), "has an index out of bounds")
                .map(|()| part)
        })
    }

    fn all_have(&self, ty: Id, values: impl IntoIterator<Item = u32>) -> Checked {
        values
            .into_iter()
            .try_for_each(|it| require(self.type_of(it)? == ty, "has an operand of the wrong type"))
    }

    /// A narrow literal is extended to a whole word as its type's sign says.
    fn literal(&self, ty: Id, words: &[u32]) -> Checked {
        let Some(bits) = self.numbers(ty)?.bits() else {
            return require(false, "has a type that takes no literal");
        };
        require(words.len() == bits.div_ceil(32) as usize, "has a literal of the wrong length")?;
        let (&[word], 1..32) = (words, bits) else { return Ok(()) };
        let top = word << (32 - bits);
        let extended = if self.is_signed(ty)? {
            (top.cast_signed() >> (32 - bits)).cast_unsigned()
        } else {
            top >> (32 - bits)
        };
        require(word == extended, "has a literal that does not fit its type")
    }

    fn types(&mut self, instruction: Instruction<'a>) -> Checked {
        let Some(op) = instruction.op() else { return Ok(()) };
        let words = &instruction.words()[1..];
        match (op, words) {
            (Op::Function, &[ty, _, _, signature]) => {
                (self.result, self.parameters) = (Id(ty), &[]);
                let (Op::TypeFunction, [result, parameters @ ..]) =
                    self.declaration(Id(signature))?
                else {
                    return require(false, "has no function type");
                };
                self.parameters = parameters;
                require(*result == ty, "differs from its function type")
            }
            (Op::FunctionParameter, &[ty, _]) => require(
                self.parameters.split_off_first() == Some(&ty),
                "differs from its function type",
            ),
            (Op::Label, _) => require(self.parameters.is_empty(), "follows too few parameters"),
            (Op::Store, &[pointer, value, ..]) => {
                self.all_have(self.pointer(self.type_of(pointer)?)?.1, [value])
            }
            (Op::Return, _) => {
                require(self.declaration(self.result)?.0 == Op::TypeVoid, "returns no value")
            }
            (Op::ReturnValue, &[value]) => self.all_have(self.result, [value]),
            (Op::BranchConditional, &[condition, _, _, ref weights @ ..]) => {
                require(matches!(weights.len(), 0 | 2), "has other than two weights")?;
                let boolean = Numbers { class: Class::Boolean, count: 1 };
                require(
                    self.numbers_of(condition)? == boolean,
                    "has a condition that is no boolean",
                )
            }
            (Op::Switch, &[selector, ..]) => {
                let (ty, numbers) = (self.type_of(selector)?, self.numbers_of(selector)?);
                require(
                    numbers.is_integer() && numbers.count == 1,
                    "has a selector that is no integer",
                )?;
                let mut seen = FxHashSet::default();
                self.module.cases(instruction).try_for_each(|(literal, _)| {
                    require(seen.insert(literal), "has a literal twice")
                        .and_then(|()| self.literal(ty, literal))
                })
            }
            (_, &[ty, _, ref operands @ ..]) if self.module.result_word(instruction) == Some(2) => {
                self.structural(op, Id(ty), operands)
                    .and_then(|()| self.arithmetic(op, Id(ty), operands))
            }
            _ => Ok(()),
        }
    }

    /// Instructions that move values, and take them apart.
    fn structural(&self, op: Op, ty: Id, operands: &[u32]) -> Checked {
        let gives = |own: Id| require(own == ty, "has the wrong result type");
        match (op, operands) {
            (Op::Constant, literal) => self.literal(ty, literal),
            (Op::ConstantTrue | Op::ConstantFalse, _) => {
                require(self.declaration(ty)?.0 == Op::TypeBool, "has the wrong result type")
            }
            (Op::CopyObject, &[value]) => self.all_have(ty, [value]),
            (Op::Phi, pairs) => self.all_have(ty, pairs.iter().step_by(2).copied()),
            (Op::Load, &[pointer, ..]) => gives(self.pointer(self.type_of(pointer)?)?.1),
            (Op::Variable, &[class, ref initializer @ ..]) => {
                let (own_class, pointee) = self.pointer(ty)?;
                require(class == own_class, "has another storage class than its type")?;
                self.all_have(pointee, initializer.iter().copied())
            }
            (Op::AccessChain | Op::InBoundsAccessChain, &[base, ref indices @ ..]) => {
                let (class, whole) = self.pointer(self.type_of(base)?)?;
                let part = indices.iter().try_fold(whole, |ty, &index| {
                    let numbers = self.numbers_of(index)?;
                    require(
                        numbers.is_integer() && numbers.count == 1,
                        "has an index that is no integer",
                    )?;
                    Ok(self.part(ty, self.constant(index))?.0)
                })?;
                require(self.pointer(ty)? == (class, part), "has the wrong result type")
            }
            (Op::CompositeExtract, &[whole, ref indices @ ..]) => gives(self.path(whole, indices)?),
            (Op::CompositeInsert, &[part, whole, ref indices @ ..]) => self
                .all_have(ty, [whole])
                .and_then(|()| self.all_have(self.path(whole, indices)?, [part])),
            (Op::CompositeConstruct | Op::ConstantComposite, parts @ [_, ..]) => {
                let (is_vector, mut filled) = (self.declaration(ty)?.0 == Op::TypeVector, 0_u32);
                for &part in parts {
                    let (own, wanted) = (self.type_of(part)?, self.part(ty, Some(filled))?.0);
                    let is_shorter =
                        is_vector && own != wanted && self.part(own, Some(0))?.0 == wanted;
                    require(own == wanted || is_shorter, "has an operand of the wrong type")?;
                    filled = filled.saturating_add(if is_shorter {
                        self.numbers(own)?.count
                    } else {
                        1
                    });
                }
                require(
                    self.part(ty, Some(0))?.1.is_none_or(|count| count == filled),
                    "has the wrong number of parts",
                )
            }
            (Op::FunctionCall, &[callee, ref arguments @ ..]) => {
                let (Op::Function, &[_, _, signature]) = self.declaration(Id(callee))? else {
                    return require(false, "calls no function");
                };
                let (_, [result, parameters @ ..]) = self.declaration(Id(signature))? else {
                    return Ok(());
                };
                require(parameters.len() == arguments.len(), "has the wrong number of arguments")?;
                parameters
                    .iter()
                    .zip(arguments)
                    .try_for_each(|(&own, &it)| self.all_have(Id(own), [it]))?;
                gives(Id(*result))
            }
            (Op::SampledImage, &[image, sampler]) => {
                let ops = [ty, self.type_of(image)?, self.type_of(sampler)?]
                    .map(|it| self.declaration(it).ok().map(|it| it.0));
                require(
                    ops == [Op::TypeSampledImage, Op::TypeImage, Op::TypeSampler].map(Some),
                    "has an operand of the wrong type",
                )
            }
            (Op::ImageSampleExplicitLod, &[both, ..]) => {
                require(
                    self.declaration(self.type_of(both)?)?.0 == Op::TypeSampledImage,
                    "has an operand of the wrong type",
                )?;
                require(self.numbers(ty)?.count == 4, "has the wrong result type")
            }
            _ => Ok(()),
        }
    }

    fn arithmetic(&self, op: Op, ty: Id, operands: &[u32]) -> Checked {
        let result = self.numbers(ty)?;
        let (is_boolean, of) = (result.class == Class::Boolean, |value| self.numbers_of(value));
        let is_like = |other: Numbers| other.is_integer() && other.count == result.count;
        let (is_result_right, are_operands_right) = match (op, operands) {
            (
                Op::IAdd | Op::ISub | Op::IMul | Op::BitwiseAnd | Op::BitwiseOr | Op::BitwiseXor,
                &[a, b],
            ) => (result.is_integer(), of(a)? == result && of(b)? == result),
            (Op::SNegate | Op::Not, &[a]) => (result.is_integer(), of(a)? == result),
            (Op::UDiv | Op::UMod, &[a, b]) => (
                result.is_integer() && !self.is_signed(ty)?,
                [self.type_of(a)?, self.type_of(b)?] == [ty; 2],
            ),
            (Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic, &[a, b]) => {
                (result.is_integer(), of(a)? == result && is_like(of(b)?))
            }
            (_, &[a, b])
                if (Op::IEqual as u32..=Op::SLessThanEqual as u32).contains(&(op as u32)) =>
            {
                (is_boolean, is_like(of(a)?) && of(a)? == of(b)?)
            }
            (Op::LogicalAnd | Op::LogicalOr | Op::LogicalEqual | Op::LogicalNotEqual, &[a, b]) => {
                (is_boolean, of(a)? == result && of(b)? == result)
            }
            (Op::LogicalNot, &[a]) => (is_boolean, of(a)? == result),
            (Op::All | Op::Any, &[a]) => (
                is_boolean && result.count == 1,
                of(a)?.class == Class::Boolean && of(a)?.count > 1,
            ),
            (Op::Select, &[condition, a, b]) => {
                let fits = of(condition)?.class == Class::Boolean
                    && [1, result.count].contains(&of(condition)?.count);
                (true, fits && [self.type_of(a)?, self.type_of(b)?] == [ty; 2])
            }
            (Op::UConvert | Op::SConvert, &[a]) => {
                (result.is_integer(), is_like(of(a)?) && of(a)? != result)
            }
            (Op::Bitcast, &[a]) if result.class != Class::Other && of(a)?.class != Class::Other => {
                (!is_boolean, of(a)?.bits() == result.bits())
            }
            (Op::ArrayLength, &[a, _]) => {
                (result.is_integer() && result.count == 1, self.pointer(self.type_of(a)?).is_ok())
            }
            (Op::ExtInst, &[set, U_MIN | U_MAX, a, b]) if self.is_glsl(set) => {
                (result.is_integer(), of(a)? == result && of(b)? == result)
            }
            _ => return Ok(()),
        };
        require(is_result_right, "has the wrong result type")?;
        require(are_operands_right, "has an operand of the wrong type")
    }

    fn is_glsl(&self, set: u32) -> bool {
        self.module
            .defining_instruction(Id(set))
            .is_some_and(|import| import.text(2) == "GLSL.std.450")
    }
}
