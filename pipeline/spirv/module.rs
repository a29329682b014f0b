//! A whole module: its header, its globals and its functions, read in one pass.

use std::fmt;
use std::sync::OnceLock;

use rspirv::spirv::{Capability, Decoration, ExecutionMode, ExecutionModel, MAGIC_NUMBER, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use super::body::Body;
use super::body_reader::{self, ForwardReference, Scratch};
use super::definitions::{Definition, Definitions};
use super::grammar::{self, Role};
use super::instruction::{Id, Instruction, Instructions, Offset};
use super::invalid::Invalid;
use super::operands::{self, Fit, Operand};
use super::{plain, unstructured};
use crate::outcome::Category;

pub(crate) const HEADER_WORDS: usize = 5;
/// The header word that all ids lie below.
pub(crate) const BOUND_WORD: usize = 3;
/// Keeps every offset and index within `u32`.
const MAX_WORDS: usize = 1 << 30;

/// A SPIR-V module, borrowed from its words.
pub struct Module<'a> {
    definitions: Definitions<'a>,
    bodies: Vec<Body>,
    /// The instruction that names each function, and the word where the name starts.
    names: FxHashMap<Id, (Instruction<'a>, usize)>,
    is_shader: bool,
    /// Whether it has the [`unstructured::MARK`].
    is_exempt: bool,
    must_be_structured: bool,
    reconverging: FxHashSet<Id>,
    relaxed: OnceLock<FxHashSet<Id>>,
}

fn malformed(detail: impl Into<String>) -> Invalid {
    Invalid::new(Category::MalformedModule, detail)
}

impl<'a> Module<'a> {
    /// Reads a module from words in the machine's byte order.
    ///
    /// # Errors
    ///
    /// If the module as a whole cannot be read. A fault within one function is no error here: it
    /// shows when that function is analysed.
    pub fn parse(words: &'a [u32]) -> Result<Self, Invalid> {
        check_header(words)?;
        let mut reader = Reader {
            definitions: Definitions::new(words, words[BOUND_WORD]),
            bodies: Vec::new(),
            forward: Vec::new(),
            globals: Globals::default(),
        };
        Scratch::with(|scratch| reader.read(scratch))?;
        reader.finish()
    }

    /// The functions that have a body, in order.
    pub fn bodies(&self) -> &[Body] {
        &self.bodies
    }

    /// The one with the most blocks.
    pub(crate) fn largest_body(&self) -> Option<&Body> {
        self.bodies.iter().max_by_key(|body| body.block_count())
    }

    /// A function's debug name, or else its name as an entry point or export.
    pub fn name(&self, function: Id) -> Option<String> {
        self.names.get(&function).map(|&(instruction, word)| instruction.text(word))
    }

    pub(crate) fn words(&self) -> &'a [u32] {
        self.definitions.words()
    }

    /// The major and minor version of SPIR-V.
    pub(crate) fn version(&self) -> (u8, u8) {
        let [_, minor, major, _] = self.words()[1].to_le_bytes();
        (major, minor)
    }

    /// Whether the module has the `Shader` capability.
    pub(crate) fn is_shader(&self) -> bool {
        self.is_shader
    }

    /// Whether it says that the rules of structure do not apply to it.
    pub(crate) fn is_exempt(&self) -> bool {
        self.is_exempt
    }

    pub(crate) fn must_be_structured(&self) -> bool {
        self.must_be_structured
    }

    /// For what a structurizer made of `input`. No mark exempts that, as a tool may copy one.
    pub(crate) fn into_output_of(self, input: &Module) -> Self {
        Self { is_exempt: false, must_be_structured: self.is_shader || input.is_exempt, ..self }
    }

    /// Whether an entry point that asks for maximal reconvergence is this function, or calls it.
    pub(crate) fn reconverges_maximally(&self, function: Id) -> bool {
        self.reconverging.contains(&function)
    }

    pub(crate) fn instructions(&self) -> Instructions<'a> {
        self.between(Offset(HEADER_WORDS as u32), Offset(self.words().len() as u32))
    }

    /// The instructions ahead of the first function.
    pub(crate) fn globals(&self) -> impl Iterator<Item = Instruction<'a>> + use<'a> {
        self.instructions().take_while(|each| !each.is(Op::Function))
    }

    /// Of the first entry point.
    pub(crate) fn execution_model(&self) -> Option<ExecutionModel> {
        let entry_point = self.instructions().find(|each| each.is(Op::EntryPoint))?;
        ExecutionModel::from_u32(entry_point.id(1).0)
    }

    pub(crate) fn between(&self, start: Offset, end: Offset) -> Instructions<'a> {
        Instructions::new(self.words(), start, end)
    }

    /// The instruction at an offset that came from this module.
    pub(crate) fn at(&self, offset: Offset) -> Instruction<'a> {
        Instruction::read(self.words(), offset).expect("the reader saw an instruction here")
    }

    pub(crate) fn definition(&self, id: Id) -> Option<Definition> {
        self.definitions.get(id)
    }

    pub(crate) fn defining_instruction(&self, id: Id) -> Option<Instruction<'a>> {
        self.definitions.instruction(id)
    }

    pub(crate) fn type_of(&self, value: Id) -> Option<Id> {
        self.definitions.type_of(value)
    }

    /// The word that holds the instruction's result id. If it is 2, word 1 holds the type.
    pub(crate) fn result_word(&self, instruction: Instruction) -> Option<usize> {
        self.definitions.result_word(instruction)
    }

    pub(crate) fn result(&self, instruction: Instruction) -> Option<Id> {
        self.result_word(instruction).map(|word| instruction.id(word))
    }

    /// Whether this is a line or non-semantic instruction, which is neither content nor use.
    pub(crate) fn is_debug(&self, instruction: Instruction) -> bool {
        self.definitions.is_debug(instruction)
    }

    /// Whether the value is decorated `RelaxedPrecision`.
    pub(crate) fn is_relaxed(&self, value: Id) -> bool {
        let relaxed = self.relaxed.get_or_init(|| {
            let decorations = self.globals().filter(|each| each.is(Op::Decorate));
            let relaxed =
                decorations.filter(|it| it.id(2).0 == Decoration::RelaxedPrecision as u32);
            relaxed.map(|decoration| decoration.id(1)).collect()
        });
        relaxed.contains(&value)
    }

    pub(crate) fn is_variable(&self, instruction: Instruction) -> bool {
        instruction.layout().role == Role::Variable
    }

    /// Calls `visit` for each operand after the result, in order.
    pub(crate) fn operands<'i>(
        &self,
        instruction: Instruction<'i>,
        visit: impl FnMut(Operand<'i>),
    ) -> Fit {
        operands::decode(&self.definitions, instruction, visit)
    }

    /// The literal words and the target label of each case of an `OpSwitch`.
    pub(crate) fn cases(&self, switch: Instruction<'a>) -> impl Iterator<Item = (&'a [u32], Id)> {
        let width = self.definitions.literal_words(switch.id(1)).unwrap_or(1);
        let cases = switch.words().get(3..).unwrap_or_default().chunks_exact(width + 1);
        cases.map(move |case| (&case[..width], Id(case[width])))
    }
}

impl fmt::Debug for Module<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Module").field("bodies", &self.bodies).finish_non_exhaustive()
    }
}

fn check_header(words: &[u32]) -> Result<(), Invalid> {
    match *words {
        [MAGIC_NUMBER, version, _, _, _, ..] if version >> 16 != 1 => {
            Err(malformed(format!("the version word {version:#010x} is no SPIR-V 1.x")))
        }
        [MAGIC_NUMBER, _, _, _, _, ..] if words.len() > MAX_WORDS => {
            Err(malformed("the module is larger than 4 GiB"))
        }
        [MAGIC_NUMBER, _, _, _, _, ..] => Ok(()),
        [MAGIC_NUMBER, ..] => Err(malformed("the module ends inside its header")),
        _ => Err(malformed("the module does not start with SPIR-V's magic number")),
    }
}

/// What the instructions outside functions say.
#[derive(Default)]
struct Globals<'a> {
    imports: Vec<Instruction<'a>>,
    entry_points: Vec<Instruction<'a>>,
    /// `OpName` and linkage decorations.
    names: Vec<Instruction<'a>>,
    is_shader: bool,
    is_exempt: bool,
    /// The entry points that ask for maximal reconvergence.
    reconverging: Vec<Id>,
    is_library: bool,
    has_graph: bool,
    has_memory_model: bool,
    /// Whether an id may be defined by an instruction that the grammar lacks.
    has_unknown_opcode: bool,
}

impl<'a> Globals<'a> {
    #[inline]
    fn note(&mut self, instruction: Instruction<'a>) {
        let words = instruction.words();
        if instruction.is(Op::Name)
            || instruction.is(Op::Decorate) && words[2] == Decoration::LinkageAttributes as u32
        {
            self.names.push(instruction);
        } else if instruction.is(Op::Capability) {
            self.is_shader = self.is_shader || implies_shader(words[1]);
            self.is_library |= words[1] == Capability::Linkage as u32;
        } else if instruction.is(Op::ExtInstImport) {
            self.imports.push(instruction);
        } else if instruction.is(Op::EntryPoint) {
            self.entry_points.push(instruction);
        } else if instruction.is(Op::MemoryModel) {
            self.has_memory_model = true;
        } else if instruction.is(Op::ExecutionMode)
            && words[2] == ExecutionMode::MaximallyReconvergesKHR as u32
        {
            self.reconverging.push(instruction.id(1));
        } else if instruction.is(Op::GraphEndARM) {
            self.has_graph = true;
        } else if unstructured::is_mark(instruction) {
            self.is_exempt = true;
        }
    }
}

struct Reader<'a> {
    definitions: Definitions<'a>,
    bodies: Vec<Body>,
    /// With the index of the body that makes each.
    forward: Vec<(usize, ForwardReference)>,
    globals: Globals<'a>,
}

impl<'a> Reader<'a> {
    fn read(&mut self, scratch: &mut Scratch) -> Result<(), Invalid> {
        let words = self.definitions.words();
        let layouts = grammar::layouts();
        let mut next = Offset(HEADER_WORDS as u32);
        let mut met_function = false;
        loop {
            next = plain::declarations(words, layouts, self.definitions.table(), next);
            if next.words() == words.len() {
                break;
            }
            let Some(instruction) = Instruction::read(words, next) else {
                return Err(body_reader::unreadable(words, next));
            };
            let layout = layouts.of(instruction.opcode());
            if instruction.words().len() < layout.min_words.into() {
                let name = instruction.name();
                return Err(malformed(format!("{name} at word {} lacks operands", next.0)));
            }
            next = if layout.role == Role::Function {
                if !std::mem::replace(&mut met_function, true) {
                    self.definitions.import(&self.globals.imports);
                }
                self.function(instruction, scratch)?
            } else {
                self.global(instruction, layout)?;
                instruction.end()
            };
        }
        if !met_function {
            self.definitions.import(&self.globals.imports);
        }
        Ok(())
    }

    #[inline(never)]
    fn function(&mut self, start: Instruction, scratch: &mut Scratch) -> Result<Offset, Invalid> {
        self.define(start.id(2), start)?;
        let body = body_reader::read(&mut self.definitions, start, scratch)?;
        let end = body.span.end;
        self.globals.has_unknown_opcode |= scratch.met_unknown_opcode;
        if body.block_count > 0 || body.blocks.is_err() {
            self.forward.extend(scratch.forward.iter().map(|&it| (self.bodies.len(), it)));
            self.bodies.push(body);
        }
        Ok(end)
    }

    fn define(&mut self, id: Id, by: Instruction) -> Result<(), Invalid> {
        self.definitions.define(id, Definition::global(by.offset())).map_err(malformed)
    }

    #[inline(always)]
    fn global(
        &mut self,
        instruction: Instruction<'a>,
        layout: &grammar::Layout,
    ) -> Result<(), Invalid> {
        match layout.role {
            Role::Unknown => {
                self.unknown_global(instruction);
                return Ok(());
            }
            Role::Label
            | Role::Phi
            | Role::Merge
            | Role::Terminator
            | Role::Parameter
            | Role::FunctionEnd => {
                let (name, at) = (instruction.name(), instruction.offset().0);
                return Err(malformed(format!("{name} at word {at} is outside any function")));
            }
            _ => {}
        }
        if layout.result != 0 {
            self.define(instruction.id(layout.result.into()), instruction)?;
        }
        if layout.role == Role::Setting {
            self.globals.note(instruction);
        }
        Ok(())
    }

    /// Takes an unknown instruction for a constant if it has a type, and else for a type if it
    /// starts with a new id. If it is an annotation, the real definition follows and wins.
    #[cold]
    fn unknown_global(&mut self, instruction: Instruction<'a>) {
        self.globals.has_unknown_opcode = true;
        let first = instruction.id(1);
        let result =
            self.definitions.result_word(instruction).map_or(first, |at| instruction.id(at));
        self.definitions.guess(result, Definition::global(instruction.offset()));
    }

    fn finish(mut self) -> Result<Module<'a>, Invalid> {
        self.check_entry_points()?;
        for &(index, reference) in &self.forward {
            let body = &mut self.bodies[index];
            let problem = match self.definitions.get(reference.id) {
                Some(definition) if definition.is_global() => continue,
                None if self.globals.has_unknown_opcode => continue,
                None => "is never defined",
                Some(_) => "belongs to another function",
            };
            if body.blocks.is_ok() {
                let detail =
                    format!("{}, used in block {}, {problem}", reference.id, reference.user);
                body.blocks = Err(Invalid::new(Category::UndefinedId, detail));
            }
        }
        let names = self.function_names();
        let reconverging = self.with_callees(self.globals.reconverging.clone());
        let Self { definitions, bodies, globals, .. } = self;
        Ok(Module {
            definitions,
            bodies,
            names,
            is_shader: globals.is_shader,
            is_exempt: globals.is_exempt,
            must_be_structured: globals.is_shader && !globals.is_exempt,
            reconverging,
            relaxed: OnceLock::new(),
        })
    }

    /// A file that is cut between two instructions shows only by what it lacks.
    fn check_entry_points(&self) -> Result<(), Invalid> {
        let globals = &self.globals;
        if !globals.has_memory_model {
            return Err(malformed("the module has no OpMemoryModel"));
        }
        match globals.entry_points.iter().map(|entry| entry.id(2)).find(|&id| !self.is_function(id))
        {
            Some(id) => Err(malformed(format!("the function of entry point {id} is missing"))),
            None if globals.entry_points.is_empty()
                && !globals.is_library
                && !globals.has_graph
                && self.bodies.is_empty() =>
            {
                Err(malformed("the module has no entry point and no function"))
            }
            None => Ok(()),
        }
    }

    /// These functions and all that they call, at any depth.
    fn with_callees(&self, mut waiting: Vec<Id>) -> FxHashSet<Id> {
        let mut reached = FxHashSet::default();
        while let Some(function) = waiting.pop() {
            let Some(start) = self.definitions.get(function).filter(|_| reached.insert(function))
            else {
                continue;
            };
            if let Ok(index) = self.bodies.binary_search_by_key(&start.at, |body| body.span.start) {
                let span = &self.bodies[index].span;
                let code = Instructions::new(self.definitions.words(), span.start, span.end);
                waiting.extend(code.filter(|it| it.is(Op::FunctionCall)).map(|call| call.id(3)));
            }
        }
        reached
    }

    fn is_function(&self, id: Id) -> bool {
        self.definitions.instruction(id).is_some_and(|definition| definition.is(Op::Function))
    }

    fn function_names(&self) -> FxHashMap<Id, (Instruction<'a>, usize)> {
        let mut names = FxHashMap::default();
        let mut offer = |id, instruction: Instruction<'a>, word| {
            if self.is_function(id) && instruction.string(word).next().is_some() {
                names.entry(id).or_insert((instruction, word));
            }
        };
        for &name in &self.globals.names {
            offer(name.id(1), name, if name.is(Op::Name) { 2 } else { 3 });
        }
        for &entry_point in &self.globals.entry_points {
            offer(entry_point.id(2), entry_point, 3);
        }
        names
    }
}

/// Declaring a capability declares those that it depends on, as `Geometry` does `Shader`.
fn implies_shader(capability: u32) -> bool {
    let mut implied: Vec<Capability> = Capability::from_u32(capability).into_iter().collect();
    while let Some(capability) = implied.pop() {
        if capability == Capability::Shader {
            return true;
        }
        implied.extend(rspirv::dr::Operand::Capability(capability).required_capabilities());
    }
    false
}
