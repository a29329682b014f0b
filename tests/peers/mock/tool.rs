//! A stand-in for a structurizer, which the tests compile: `tool BEHAVIOUR IN [OUT]`.
//!
//! It misbehaves only on a module with a conditional branch, and so passes the probe. It appends a
//! line with its process id to `calls` in the working directory each time that it does.

use std::io::Write;
use std::process::{self, Command};
use std::time::Duration;
use std::{env, fs, hint, io, thread};

const CAPABILITY: u32 = 17;
const LOOP_MERGE: u32 = 246;
const BRANCH: u32 = 249;
const BRANCH_CONDITIONAL: u32 = 250;
const IMUL: u32 = 132;
const SDIV: u32 = 135;

fn main() {
    let args: Vec<String> = env::args().skip(1).collect();
    match args[0].as_str() {
        "--version" => return println!("A mock\n  version 1.2"),
        "sleep" => sleep(),
        "broken" => refuse("no licence"),
        _ => {}
    }
    let bytes = fs::read(&args[1]).unwrap();
    let mut words: Vec<u32> =
        bytes.as_chunks().0.iter().map(|&it| u32::from_le_bytes(it)).collect();
    if find(&words, BRANCH_CONDITIONAL).is_some() {
        record(process::id());
        misbehave(&args[0], &mut words);
    }
    if let Some(output) = args.get(2) {
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        fs::write(output, bytes).unwrap();
    }
}

fn misbehave(behaviour: &str, words: &mut Vec<u32>) {
    let branch = find(words, BRANCH_CONDITIONAL).unwrap();
    match behaviour {
        "copy" => {}
        "swap" => words.swap(branch + 2, branch + 3),
        "cut" => words.truncate(branch),
"lose-capability" => {
let at = find(words, CAPABILITY).unwrap();
words.drain(at..at + 2);
}
        "lose-target" => {
            let at = find(words, BRANCH).unwrap();
            words[at + 1] = 0;
        }
        "exotic" => {
            let at = find(words, IMUL).unwrap();
            words[at] += SDIV - IMUL;
        }
        "refuse" => refuse(&format!("cannot leave block %{}", words[branch + 2])),
        "refuse-loops" if find(words, LOOP_MERGE).is_some() => refuse("no loops"),
        "refuse-loops" => {}
        "refuse-second" if calls() == 2 => refuse("not again"),
        "abort-first" if calls() == 1 => process::abort(),
        "refuse-second" | "abort-first" => {}
        "abort" => process::abort(),
        "allocate" => drop(hint::black_box(vec![0_u8; 1 << 30])),
        "flood" => {
            (0..2000).for_each(|_| io::stderr().write_all(&[b'x'; 1 << 14]).unwrap());
            refuse("after the flood");
        }
        "litter" => litter(),
        "hang" => {
            litter();
            sleep();
        }
        "no-space" => refuse("out.spv: No space left on device"),
        "vanish" => fs::remove_file("tool").unwrap(),
        other => panic!("no behaviour `{other}`"),
    }
}

/// Where the first instruction with this opcode starts.
fn find(words: &[u32], opcode: u32) -> Option<usize> {
    let mut at = 5;
    while words.get(at)? & 0xffff != opcode {
        at += (words[at] >> 16) as usize;
    }
    Some(at)
}

fn record(id: u32) {
    let mut calls = fs::OpenOptions::new().create(true).append(true).open("calls").unwrap();
    calls.write_all(format!("{id}\n").as_bytes()).unwrap();
}

fn calls() -> usize {
    fs::read_to_string("calls").unwrap().lines().count()
}

fn refuse(message: &str) -> ! {
    eprintln!("\nmock: error: {message}");
    process::exit(1)
}

/// Leaves a temporary file, and a process that holds the output pipes open.
fn litter() {
    fs::write(env::temp_dir().join("litter"), "").unwrap();
    record(Command::new(env::current_exe().unwrap()).arg("sleep").spawn().unwrap().id());
}

fn sleep() -> ! {
    thread::sleep(Duration::from_secs(300));
    process::exit(0)
}
