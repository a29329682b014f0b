//! Fills a graph with code that the interpreter can run: phis, values and pointers that are used
//! wherever dominance allows, a variable, and a hash of the path taken.

use std::fmt::Write;

use fastrand::Rng;

use super::graph::{Ending, Graph};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    Shader,
    /// The same without the `Shader` capability, so that it need not be structured.
    Kernel,
    /// A shader in which the odd block, use or phi input is out of place.
    Sloppy,
}

/// The buffer holds the hash, eight cells, and then each decision's threshold.
const FIRST_THRESHOLD: usize = 9;

const DECLARATIONS: &str = r#"
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main "main"
OpExecutionMode %main OriginUpperLeft
%file = OpString "generated"
OpName %last "last"
OpName %block1 "block1"
OpDecorate %words ArrayStride 4
OpMemberDecorate %Buffer 0 Offset 0
OpDecorate %Buffer Block
OpDecorate %buffer DescriptorSet 0
OpDecorate %buffer Binding 0
%void = OpTypeVoid
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%signature = OpTypeFunction %void
%words = OpTypeRuntimeArray %uint
%Buffer = OpTypeStruct %words
%to_buffer = OpTypePointer StorageBuffer %Buffer
%to_word = OpTypePointer StorageBuffer %uint
%to_local = OpTypePointer Function %uint
%buffer = OpVariable %to_buffer StorageBuffer
%true = OpConstantTrue %bool
%factor = OpConstant %uint 2654435761
%sixteen = OpConstant %uint 16
"#;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Type {
    Integer,
    Boolean,
    Pointer,
}

struct Value {
    name: String,
    ty: Type,
    home: usize,
}

pub(super) fn write(graph: &Graph, style: Style, random: &mut Rng) -> String {
    let len = graph.0.len();
    let mut layout = graph.layout(random);
    if style == Style::Sloppy && len > 2 && random.u8(..12) == 0 {
        layout.swap(random.usize(1..len), random.usize(1..len));
    }
    let without = (0..len).map(|node| graph.reachable(Some(node))).collect();
    let (reachable, values, text) = (graph.reachable(None), Vec::new(), String::new());
    let mut writer = Writer { graph, style, random, reachable, without, values, text, node: 0 };
    let blocks: Vec<_> = layout.iter().map(|&node| (node, writer.block(node))).collect();

    let capability = if style == Style::Kernel { "Kernel" } else { "Shader" };
    let mut text = format!("; Version: 1.3\nOpCapability {capability}{DECLARATIONS}");
    for number in 0..FIRST_THRESHOLD + len.max(8) {
        writeln!(text, "%k{number} = OpConstant %uint {number}").unwrap();
    }
    text += "%main = OpFunction %void None %signature\n";
    for (node, (phis, code)) in blocks {
        writeln!(text, "%block{node} = OpLabel").unwrap();
        phis.iter().for_each(|(name, ty)| text += &writer.phi(node, name, *ty));
        text += &code;
    }
    text + "OpFunctionEnd\n"
}

struct Writer<'a> {
    graph: &'a Graph,
    style: Style,
    random: &'a mut Rng,
    reachable: Vec<bool>,
    /// For each node, what can be reached without it.
    without: Vec<Vec<bool>>,
    values: Vec<Value>,
    /// The block being written.
    node: usize,
    text: String,
}

impl Writer<'_> {
    fn slips(&mut self) -> bool {
        self.style == Style::Sloppy && self.random.u16(..1500) == 0
    }

    /// A value that may be used at the end of `node`. Dead code may use anything laid out earlier.
    fn pick(&mut self, ty: Type, node: usize) -> String {
        let any = self.slips() || !self.reachable[node] && self.random.u8(..4) == 0;
        let usable = |value: &&Value| {
            let dominates = if self.reachable[node] {
                !self.without[value.home][node]
            } else {
                [0, node].contains(&value.home)
            };
            value.ty == ty && (any || dominates)
        };
        let usable: Vec<&Value> = self.values.iter().filter(usable).collect();
        // Often a recent one, or so many values would escape that the older versions never pass.
        let recent = if self.random.u8(..4) == 0 { 0 } else { usable.len().saturating_sub(2) };
        match (self.random.choice(&usable[recent..]), ty) {
            (Some(value), _) => value.name.clone(),
            (None, Type::Integer) => "%k3".to_owned(),
            (None, Type::Boolean) => "%true".to_owned(),
            (None, Type::Pointer) => self.address("%k1"),
        }
    }

    fn line(&mut self, line: &str) {
        writeln!(self.text, "{line}").unwrap();
    }

    fn compute(&mut self, operation: &str) -> String {
        let name = format!("%v{}_{}", self.node, self.text.len());
        self.line(&format!("{name} = {operation}"));
        name
    }

    fn offer(&mut self, name: &str, ty: Type) {
        self.values.push(Value { name: name.to_owned(), ty, home: self.node });
    }

    fn address(&mut self, index: &str) -> String {
        self.compute(&format!("OpAccessChain %to_word %buffer %k0 {index}"))
    }

    /// The block's phis, and the text that follows them.
    fn block(&mut self, node: usize) -> (Vec<(String, Type)>, String) {
        self.node = node;
        let mut phis = Vec::new();
        while node != 0 && !self.graph.predecessors(node).is_empty() && self.random.u8(..3) == 0 {
            let ty = if self.random.u8(..4) == 0 { Type::Boolean } else { Type::Integer };
            let name = format!("%phi{node}_{}", phis.len());
            self.offer(&name, ty);
            phis.push((name, ty));
        }
        if node == 0 {
            self.line("%last = OpVariable %to_local Function %k0");
        }
        if self.random.u8(..12) == 0 {
            self.line(&format!("OpLine %file {node} 1"));
        }
        let hash = (node == 0 || self.random.u8(..6) != 0).then(|| self.code());
        self.terminator(hash);
        (phis, std::mem::take(&mut self.text))
    }

    /// Folds some values into the hash, and returns it.
    fn code(&mut self) -> String {
        let (node, cell) = (self.node, self.address("%k0"));
        let (old, value) =
            (self.compute(&format!("OpLoad %uint {cell}")), self.pick(Type::Integer, node));
        let mut sum = self.compute(&format!("OpIAdd %uint {old} {value}"));
        if self.random.u8(..4) == 0 {
            let pointer = if self.random.bool() {
                self.pick(Type::Pointer, node)
            } else {
                "%last".to_owned()
            };
            let held = self.compute(&format!("OpLoad %uint {pointer}"));
            self.line(&format!("OpStore {pointer} {sum}"));
            sum = self.compute(&format!("OpBitwiseXor %uint {sum} {held}"));
        }
        let marked = self.compute(&format!("OpIAdd %uint {sum} %k{node}"));
        let hash = self.compute(&format!("OpIMul %uint {marked} %factor"));
        self.line(&format!("OpStore {cell} {hash}"));
        self.offer(&hash, Type::Integer);
        if self.random.u8(..5) == 0 {
            let low = self.compute(&format!("OpBitwiseAnd %uint {hash} %k7"));
            let index = self.compute(&format!("OpIAdd %uint {low} %k1"));
            let pointer = self.address(&index);
            self.offer(&pointer, Type::Pointer);
        }
        self.compute(&format!("OpShiftRightLogical %uint {hash} %sixteen"))
    }

    fn terminator(&mut self, hash: Option<String>) {
        let (index, node) = (self.node, &self.graph.0[self.node]);
        let label = |position: usize| format!("%block{}", node.targets[position]);
        let terminator = match (&node.ending, hash) {
            (Ending::Branch, _) => format!("OpBranch {}", label(0)),
            (Ending::Conditional, hash) => {
                let condition = match hash {
                    Some(hash) => self.decide(&hash),
                    None => self.pick(Type::Boolean, index),
                };
                format!("OpBranchConditional {condition} {} {}", label(0), label(1))
            }
            (Ending::Switch, hash) => {
                let selector = match hash {
                    Some(hash) => {
                        self.compute(&format!("OpUMod %uint {hash} %k{}", node.targets.len()))
                    }
                    None => self.pick(Type::Integer, index),
                };
                let cases = (1..node.targets.len()).map(|case| format!(" {case} {}", label(case)));
                format!("OpSwitch {selector} {}{}", label(0), cases.collect::<String>())
            }
            (Ending::Return, _) => "OpReturn".to_owned(),
            (Ending::Kill, _) => "OpKill".to_owned(),
            (Ending::Unreachable, _) => "OpUnreachable".to_owned(),
        };
        match node.named[..] {
            [merge] => self.line(&format!("OpSelectionMerge %block{merge} None")),
            [merge, target] => self.line(&format!("OpLoopMerge %block{merge} %block{target} None")),
            _ => {}
        }
        self.line(&terminator);
    }

    fn decide(&mut self, hash: &str) -> String {
        let address = self.address(&format!("%k{}", FIRST_THRESHOLD + self.node));
        let threshold = self.compute(&format!("OpLoad %uint {address}"));
        let condition = self.compute(&format!("OpULessThan %bool {hash} {threshold}"));
        self.offer(&condition, Type::Boolean);
        condition
    }

    fn phi(&mut self, node: usize, name: &str, ty: Type) -> String {
        let mut text =
            format!("{name} = OpPhi {}", if ty == Type::Boolean { "%bool" } else { "%uint" });
        for from in self.graph.predecessors(node) {
            let named = if self.slips() { self.random.usize(..self.graph.0.len()) } else { from };
            write!(text, " {} %block{named}", self.pick(ty, from)).unwrap();
        }
        text + "\n"
    }
}
