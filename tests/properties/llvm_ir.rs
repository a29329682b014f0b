//! A skeleton's LLVM IR is valid, and computes on the CPU what the skeleton does.

use std::fmt::Write;

use regex::Regex;

use super::{for_seeds, piped, structured_module};
use crate::case::{Case, Scope};
use crate::check::{self, Behaviour, Job};
use crate::generate;
use crate::skeleton::llvm_ir;

/// In place of the target's intrinsics. After a discard, stores go to a spare buffer.
const RUNTIME: &str = r#"
@words = global ptr null
@spare = global [4096 x i32] zeroinitializer
@format = constant [4 x i8] c"%u \00"
declare i32 @printf(ptr, ...)
declare i32 @putchar(i32)
define ptr @handlefrombinding(i32, i32, i32, i32, ptr) { ret ptr null }
define void @discard() { store ptr @spare, ptr @words  ret void }
define ptr @getpointer(ptr, i32 %index) {
  %words = load ptr, ptr @words
  %word = getelementptr i32, ptr %words, i32 %index
  ret ptr %word
}
define void @run(ptr %words, i32 %count) {
start:
  store ptr %words, ptr @words
  call void @shader()
  br label %print
print:
  %at = phi i32 [ 0, %start ], [ %next, %print ]
  %place = getelementptr i32, ptr %words, i32 %at
  %word = load i32, ptr %place
  call i32 (ptr, ...) @printf(ptr @format, i32 %word)
  %next = add i32 %at, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %print, label %end
end:
  call i32 @putchar(i32 10)
  ret void
}
"#;

/// A program that prints the buffer after each input.
fn for_the_host(ir: &str, inputs: &[Vec<u32>]) -> String {
    let targets_own = r#"target triple.*|.*convergence\..*|\[ "convergencectrl.*| addrspace\(11\)|spir_func|llvm\.spv\.(resource\.)?"#;
    let ir = Regex::new(targets_own).unwrap().replace_all(ir, "").replace("@main", "@shader");
    let mut program =
        Regex::new(r"target\(.*?\)").unwrap().replace_all(&ir, "ptr").into_owned() + RUNTIME;
    let mut calls = String::new();
    for (at, input) in inputs.iter().enumerate() {
        let words = Vec::from_iter(input.iter().map(|word| format!("i32 {word}"))).join(", ");
        writeln!(program, "@input{at} = global [{} x i32] [{words}]", input.len()).unwrap();
        writeln!(calls, "call void @run(ptr @input{at}, i32 {})", input.len()).unwrap();
    }
    program + &format!("define i32 @main() {{\n{calls}ret i32 0\n}}\n")
}

#[test]
#[ignore = "needs llvm-as-22 and lli-22"]
fn the_ir_is_valid_and_does_what_the_skeleton_does() {
    let (ran, all) = for_seeds(300, |random| {
        let words = match random.bool() {
            true => structured_module(random),
            false => generate::unstructured_at_random(random.fork()).next().unwrap().encode(),
        };
        let case = Case::new(Scope::WholeModule, words).unwrap();
        let Ok(ir) = llvm_ir(&case.module()) else { return Ok(false) };
        let with_ir = |why| format!("{why}\n{ir}");
        piped(&["llvm-as-22", "--disable-output"], ir.as_bytes()).map_err(with_ir)?;
        let program = for_the_host(&ir, &Job::of(&case).inputs);
        let printed = piped(&["lli-22", "-O0"], program.as_bytes()).map_err(with_ir)?;
        let buffer =
            |line: &str| line.split_whitespace().map(|word| word.parse().unwrap()).collect();
        match check::compare_buffers(&case, &Vec::from_iter(printed.lines().map(buffer))) {
            Some(Behaviour::Same) => Ok(true),
            Some(Behaviour::Unchecked(_)) => Ok(false),
            other => Err(with_ir(format!("{other:?}"))),
        }
    });
    println!("{ran} of {all} skeletons have IR and end on some input");
    assert!(ran * 4 >= all);
}
