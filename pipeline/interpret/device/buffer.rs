//! The device of a skeleton: one lane, one buffer of words, and images of one colour each.

use rspirv::spirv::Op;

use super::{Access, Device};
use crate::interpret::program::{Ending, Program, Question, Signal, Space};
use crate::interpret::resource::{Descriptor, Pointer, Usage};
use crate::interpret::run::{Doubt, Fuel, Machine, Observer, Run};
use crate::interpret::value::Value;
use crate::interpret::{Shader, Specialization};

const WORD_BYTES: u32 = 4;

/// The error says what is amiss, as the rest of a sentence about the module.
pub(crate) fn compile_for_buffer(words: &[u32]) -> Result<Program, &'static str> {
    let shader = Shader::read(words)?;
    let [entry_point] = shader.entry_points() else { return Err("has no single entry point") };
    let program = shader.compile(entry_point, &Specialization::new())?;
    match program.resources.iter().filter(|it| is_buffer(&it.usage)).count() {
        0 | 1 => Ok(program),
        _ => Err("has several buffers"),
    }
}

fn is_buffer(usage: &Usage) -> bool {
    matches!(usage, Usage::Bound(_, Descriptor::StorageBuffer | Descriptor::UniformBuffer))
}

/// The bits of the float that an image gives through a sampler, by their places in their arrays.
pub(crate) fn texel(image: u16, sampler: u16) -> u32 {
    1_f32.to_bits() | u32::from(image & 0xff) << 8 | u32::from(sampler & 0xff)
}

pub(crate) struct BufferMachine<'p> {
    machine: Machine<'p>,
    device: OneBuffer,
}

impl<'p> BufferMachine<'p> {
    pub(crate) fn new(program: &'p Program) -> Self {
        let resource = program.resources.iter().position(|it| is_buffer(&it.usage));
        Self {
            machine: Machine::new(program, 1).expect("one lane always fits"),
            device: OneBuffer { resource, words: Vec::new(), junk: 0, is_demoted: false },
        }
    }

    /// The word that a pointer into the buffer names.
    #[inline(always)]
    pub(crate) fn word_at(pointer: u64, offset: u32) -> u32 {
        Pointer::of(pointer).offset.wrapping_add(offset) / WORD_BYTES
    }

    /// As the last run left it.
    pub(crate) fn buffer(&self) -> impl Iterator<Item = u32> {
        self.device.words.iter().copied()
    }

    /// Runs the entry point for at most this many blocks. A return after a demotion counts as `OpKill`.
    pub(crate) fn run(
        &mut self,
        input: &[u32],
        junk: u64,
        blocks: u64,
        observer: &mut impl Observer,
    ) -> Run {
        input.clone_into(&mut self.device.words);
        (self.device.junk, self.device.is_demoted) = (junk, false);
        let run = self.machine.run(&mut self.device, Fuel { blocks, steps: u64::MAX }, observer);
        let ending = match run.ending {
            Ending::Returned if self.device.is_demoted => Ending::KILLED,
            // A device may end a helper invocation that it no longer needs, or may not.
            Ending::OutOfFuel if self.device.is_demoted => {
                Ending::Unsupported(Op::DemoteToHelperInvocation as u16)
            }
            Ending::Undecided => Ending::Unsupported(Op::BranchConditional as u16),
            ending => ending,
        };
        Run { ending, ..run }
    }
}

struct OneBuffer {
    resource: Option<usize>,
    words: Vec<u32>,
    junk: u64,
    is_demoted: bool,
}

impl OneBuffer {
    #[inline(always)]
    fn word(&mut self, access: Access, op: Op) -> Result<&mut u32, Ending> {
        let Pointer { resource, element, offset } = Pointer::of(access.address);
        let is_word = access.scalar.bits == 32 && offset % WORD_BYTES == 0 && element == 0;
        if access.space == Space::Resource && Some(resource) == self.resource && is_word {
            self.words.get_mut((offset / WORD_BYTES) as usize).ok_or(Ending::Trapped)
        } else if access.address >= Pointer::OUT_OF_BOUNDS {
            Err(Ending::Trapped)
        } else {
            Err(Ending::Unsupported(op as u16))
        }
    }
}

impl Device for OneBuffer {
    const TRAPS: bool = true;

    fn junk(&self) -> Option<u64> {
        Some(self.junk)
    }

    #[inline(always)]
    fn load(&mut self, access: Access) -> Result<Option<Value>, Ending> {
        Ok(Some(Value::exact((*self.word(access, Op::Load)?).into())))
    }

    #[inline(always)]
    fn store(&mut self, access: Access, value: Value) -> Result<(), Ending> {
        if value.error > Value::SIGN_OF_ZERO {
            return Err(Ending::Unsupported(Op::Store as u16));
        } else if !self.is_demoted {
            *self.word(access, Op::Store)? = value.bits as u32;
        }
        Ok(())
    }

    fn answer(
        &mut self,
        _: u16,
        question: Question,
        [first, _]: [Value; 2],
    ) -> Result<Option<Value>, Ending> {
        let answer = match question {
            Question::Length => self.words.len() as u64 * u64::from(WORD_BYTES) / first.bits.max(1),
            Question::IsHelper => self.is_demoted.into(),
            Question::Texel(_) => {
                let [image, sampler] = [first.bits, first.bits >> 32].map(Pointer::of_handle);
                // A tool may combine the two, as OpenGL does. There is then no sampler's handle.
                let is_combined = first.bits >> 32 == 0;
                let is_bound = |it: Pointer| it.resource < Pointer::MAX_RESOURCES;
                if !(is_bound(image) && (is_combined || is_bound(sampler))) {
                    return Err(Ending::Trapped);
                }
                texel(image.element, sampler.element).into()
            }
            _ => return Err(Ending::Unsupported(Op::ImageQuerySize as u16)),
        };
        Ok(Some(Value::exact(answer)))
    }

    fn signal(&mut self, _: u16, signal: Signal) -> Result<(), Ending> {
        match signal {
            Signal::Discard => self.is_demoted = true,
            Signal::Met(_) => {}
            Signal::EmitVertex(_) | Signal::EndPrimitive(_) => {
                return Err(Ending::Unsupported(Op::EmitVertex as u16));
            }
        }
        Ok(())
    }

    fn is_helper(&self, _: u16) -> bool {
        self.is_demoted
    }

    fn distrusts(&mut self, _: Doubt) -> bool {
        true
    }
}
