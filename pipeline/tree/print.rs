//! A tree as text, with the instructions behind a failure marked.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;

use super::{Arg, Code, ConstructId, Event, Exit, Kind, Target, Tree};
use crate::flow::Function;
use crate::index::Key;
use crate::spirv::{Block, Id, Offset, Terminator, text};

/// Deeper levels are not indented further, or the text would grow with the square of the depth.
const MAX_INDENT: usize = 64;

/// One instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Site {
    pub(crate) block: Block,
    pub(crate) at: Offset,
}

/// What a failure is about.
///
/// For a value that cannot be seen, its definition and its use; a phi's use has the predecessor as
/// its block. For a merge phi, the phi and the branch that should feed it. For malformed nesting,
/// the merge instructions of the inner construct and of the one that swallowed it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Marks {
    pub(crate) definition: Option<Site>,
    pub(crate) usage: Option<Site>,
}

/// Prints a tree that the verifier did not find wrong.
pub(crate) fn print(tree: &Tree, function: &Function, marks: &Marks) -> String {
    let used_outside = used_outside(function);
    let (text, cases) = Default::default();
    let mut printer = Printer { tree, function, marks, used_outside, text, depth: 0, cases };
    tree.events().for_each(|event| printer.event(event));
    printer.text
}

/// The values of each selection header that are used outside its construct.
fn used_outside(function: &Function) -> HashMap<Block, BTreeSet<Id>> {
    let mut values: HashMap<Block, BTreeSet<Id>> = HashMap::new();
    let reachable = function.blocks().filter(|&block| function.is_reachable(block));
    for block in reachable.filter(|_| function.is_structured()) {
        for used in function.all_uses(block) {
            if !function.construct_contains(used.defined_in, block) {
                values.entry(used.defined_in).or_default().insert(used.value);
            }
        }
    }
    values
}

struct Printer<'a> {
    tree: &'a Tree,
    function: &'a Function<'a>,
    marks: &'a Marks,
    used_outside: HashMap<Block, BTreeSet<Id>>,
    text: String,
    depth: usize,
    /// For each open branch, the literals that lead to each label.
    cases: Vec<HashMap<Id, Vec<String>>>,
}

impl Printer<'_> {
    fn line(&mut self, line: &str, note: &str) {
        let indent = 2 * self.depth.min(MAX_INDENT);
        let arrow = if note.is_empty() { "" } else { "    <-- " };
        writeln!(self.text, "{:indent$}{line}{arrow}{note}", "").ok();
    }

    fn open(&mut self, line: &str, note: &str) {
        self.line(line, note);
        self.depth += 1;
    }

    fn close(&mut self, line: &str) {
        self.depth -= 1;
        self.line(line, "");
    }

    fn reopen(&mut self, line: &str) {
        self.close(line);
        self.depth += 1;
    }

    /// What to write beside the instruction at `at`: one of two notes, or nothing.
    fn note(&self, at: Offset, [definition, usage]: [&'static str; 2]) -> &'static str {
        let is_here = |site: Option<Site>| site.is_some_and(|site| site.at == at);
        match (is_here(self.marks.definition), is_here(self.marks.usage)) {
            (true, _) => definition,
            (_, true) => usage,
            _ => "",
        }
    }

    fn terminator_note(&self, block: Block) -> &'static str {
        self.note(self.function.data(block).terminator_at, VALUE_NOTES)
    }

    fn event(&mut self, event: Event) {
        match event {
            Event::Code(code) => self.code(code),
            Event::Pass(args) => self.line(&format!("pass{}", arguments(args)), ""),
            Event::Guard { block, when, exit } => {
                let condition = self.function.terminator_instruction(block).id(1);
                let not = if when { "" } else { "not " };
                let line = format!("if {not}{condition}: {}", self.exit(exit));
                self.line(&line, self.terminator_note(block));
            }
            Event::Open(construct) => self.construct(construct),
            Event::Continuing(_) => self.reopen("} continuing {"),
            Event::Case(_, index, _) => self.reopen(&format!("}} case {index} {{")),
            Event::Close(_) => self.close("}"),
            Event::Exit(exit) => self.line(&self.exit(exit), ""),
            Event::Branch { block, .. } => self.branch(block),
            Event::Arm(block, index) => self.arm(block, index),
            Event::EndBranch => {
                self.cases.pop();
                self.close("}");
            }
            Event::Stop(block) => {
                let stop = self.function.terminator_instruction(block);
                self.line(
                    &text::instruction(self.function.module(), stop),
                    self.terminator_note(block),
                );
            }
            Event::Unreachable | Event::Dangling => self.line("unreachable", ""),
        }
    }

    fn code(&mut self, code: Code) {
        let (module, data) = (self.function.module(), self.function.data(code.block));
        let remark = match code.start == data.start {
            true if self.function.is_reachable(code.block) => "",
            true => " (unreachable)",
            false => " (continued)",
        };
        self.open(&format!("block {}{remark}:", data.label), "");
        for instruction in module.between(code.start, code.end) {
            let line = text::instruction(module, instruction).replace(char::is_control, " ");
            self.line(&line, self.note(instruction.offset(), VALUE_NOTES));
        }
        if data.terminator == Terminator::Branch && code.end == data.end {
            let note = self.terminator_note(code.block);
            if !note.is_empty() {
                let branch = self.function.terminator_instruction(code.block);
                self.line(&text::instruction(module, branch), note);
            }
        }
        self.depth -= 1;
    }

    fn name(&self, construct: ConstructId) -> String {
        match self.tree[construct].kind {
            Kind::Selection { header, .. } => format!("selection {}", self.function.label(header)),
            Kind::Loop { header, .. } => format!("loop {}", self.function.label(header)),
            Kind::Join => format!("join #{}", construct.index()),
            Kind::Dispatch { .. } => format!("dispatch #{}", construct.index()),
        }
    }

    fn construct(&mut self, id: ConstructId) {
        let construct = &self.tree[id];
        let mut line = self.name(id);
        if matches!(construct.kind, Kind::Selection { split: true, .. }) {
            line += " (split)";
        }
        if !construct.yields.is_empty() {
            line += &format!(" yields {}", listed(construct.yields.iter().map(Id::to_string)));
        }
        let note = match construct.kind {
            Kind::Selection { header, .. } | Kind::Loop { header, .. }
                if self.function.merge(header).is_some() =>
            {
                self.note(self.function.data(header).end, NESTING_NOTES)
            }
            _ => "",
        };
        let purpose = match construct.kind {
            Kind::Selection { header, split: true } => format!("    ; {}", self.purpose(header)),
            _ => String::new(),
        };
        self.open(&format!("{line} {{{purpose}"), note);
    }

    /// What the branch that splits this header is good for.
    fn purpose(&self, header: Block) -> String {
        if self.function.split_is_superfluous(header) {
            return "superfluous".to_owned();
        }
        let label = self.function.label(header);
        let merge = self.function.is_merge_block(header).then(|| format!("merge block {label}"));
        let values = self.used_outside.get(&header).into_iter().flatten().map(Id::to_string);
        format!("protects {}", listed(merge.into_iter().chain(values)))
    }

    fn exit(&self, exit: &Exit) -> String {
        let (name, args) = (self.name(exit.target.construct()), arguments(&exit.args));
        match exit.target {
            Target::Leave(_) => format!("leave {name}{args}"),
            Target::Continue(_) => format!("continue {name}{args}"),
            Target::Repeat(_) => format!("repeat {name}{args}"),
            Target::Case(_, index) => format!("enter case {index} of {name}{args}"),
        }
    }

    fn branch(&mut self, block: Block) {
        let (module, branch) =
            (self.function.module(), self.function.terminator_instruction(block));
        let mut cases: HashMap<Id, Vec<String>> = HashMap::new();
        let line = if self.function.terminator(block) == Terminator::Switch {
            for (literal, label) in module.cases(branch) {
                cases.entry(label).or_default().push(text::case(module, branch, literal));
            }
            let shared = cases.get(&branch.id(2)).into_iter().flatten();
            let shared: String = shared.map(|literal| format!(", {literal}")).collect();
            format!("switch {} default{shared} {{", branch.id(1))
        } else {
            format!("if {} {{", branch.id(1))
        };
        self.cases.push(cases);
        self.open(&line, self.terminator_note(block));
    }

    fn arm(&mut self, block: Block, index: usize) {
        if index == 0 {
            return;
        }
        let label = self.function.label(self.function.successors(block)[index]);
        match self.cases.last_mut().and_then(|cases| cases.remove(&label)) {
            Some(literals) => self.reopen(&format!("}} case {} {{", listed(literals.into_iter()))),
            None => self.reopen("} else {"),
        }
    }
}

const VALUE_NOTES: [&str; 2] = ["definition", "use"];
const NESTING_NOTES: [&str; 2] = ["should come first", "holds what should come before it"];

fn listed(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

fn arguments(args: &[Arg]) -> String {
    if args.is_empty() {
        return String::new();
    }
    format!(" ({})", listed(args.iter().map(|arg| format!("{} = {}", arg.phi, arg.value))))
}
