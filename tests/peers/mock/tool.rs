//! A stand-in for a structurizer, which the tests compile: `tool BEHAVIOUR IN [OUT]`.
//!
//! It misbehaves only on a module with a conditional branch or a float, and so passes the probe. It appends a
//! line with its process id to `calls` in the working directory each time that it does.

use std::io::Write;
use std::process::{self, Command};
use std::time::Duration;
use std::{env, fs, hint, io, iter, thread};

const UNDEF: u32 = 1;
const EXT_INST_IMPORT: u32 = 11;
const EXECUTION_MODE: u32 = 16;
const CAPABILITY: u32 = 17;
const TYPE_BOOL: u32 = 20;
const TYPE_IMAGE: u32 = 25;
const CONSTANT_TRUE: u32 = 41;
const CONSTANT: u32 = 43;
const STORE: u32 = 62;
const DECORATE: u32 = 71;
const COMPOSITE_EXTRACT: u32 = 81;
const TYPE_INT: u32 = 21;
const PHI: u32 = 245;
const LOOP_MERGE: u32 = 246;
const LABEL: u32 = 248;
const BRANCH: u32 = 249;
const BRANCH_CONDITIONAL: u32 = 250;
const SWITCH: u32 = 251;
const KILL: u32 = 252;
const RETURN: u32 = 253;
const IMUL: u32 = 132;
const FSUB: u32 = 131;
const ULESS_THAN: u32 = 176;
const ULESS_THAN_EQUAL: u32 = 178;
const TERMINATE_INVOCATION: u32 = 4416;
const DEMOTE: u32 = 5380;
const UAVERAGE_INTEL: u32 = 5592;

fn main() {
    let mut args: Vec<String> = env::args().skip(1).collect();
    // As a module that a script imports, this file is named on no command line.
    if args[0] == "configured" {
        args[0] = fs::read_to_string("behaviour").unwrap();
    }
    match args[0].as_str() {
        "--version" => return println!("A mock\n  version 1.2"),
        "sleep" => sleep(),
        "broken" => refuse("no licence"),
        mode if mode.ends_with("batch") || mode == "member" => {
            return batch(mode, &args[1], args.get(2));
        }
        _ => {}
    }
    let mut words = read(&args[1]);
    if args[0] == "no-images" && find(&words, TYPE_IMAGE).is_some() {
        refuse("no images");
    }
    match (args[0].as_str(), find(&words, COMPOSITE_EXTRACT)) {
        ("abort-on-extract", Some(_)) => process::abort(),
        ("refuse-extract", Some(_)) => refuse("no extraction"),
        ("misread-extract", Some(at)) => words[at + 4] ^= 1,
        ("swap-fsub", _) => all(&words, FSUB).into_iter().for_each(|at| words.swap(at + 3, at + 4)),
        _ => {}
    }
    if args[0] == "refuse-imports-then-loops" && find(&words, EXT_INST_IMPORT).is_some() {
        refuse("no imports");
    }
    let is_bare = |at: usize| words[at] >> 16 == 3;
    if args[0] == "refuse-switches" && find(&words, SWITCH).is_some()
        || args[0] == "refuse-bare-switches" && all(&words, SWITCH).into_iter().any(is_bare)
    {
        refuse("no such switch");
    }
    if let Some(only) = args[0].strip_prefix("planted") {
        if planted(&words).iter().any(|&(bug, is_hit)| is_hit && bug.starts_with(only)) {
            refuse("cannot structurize");
        }
    } else if let Some(only) = args[0].strip_prefix("miscompile") {
        MISCOMPILES.iter().filter(|bug| bug.starts_with(only)).for_each(|bug| miscompile(bug, &mut words));
    } else if find(&words, BRANCH_CONDITIONAL).is_some() {
        record(process::id());
        misbehave(&args[0], &mut words);
    }
    if let Some(output) = args.get(2) {
        fs::write(output, bytes(&words)).unwrap();
    }
}

/// Whether the module hits each of four bugs. No motif names the last three.
fn planted(words: &[u32]) -> [(&'static str, bool); 4] {
    let count = |opcode| all(words, opcode).len();
    // Literals of 64 bits take two words.
    let is_wide = all(words, TYPE_INT).into_iter().any(|at| words[at + 2] == 64);
    let longest = |opcode| all(words, opcode).into_iter().map(|at| words[at] >> 16).max();
    [
        (":loop-and-kill", count(LOOP_MERGE) > 0 && count(KILL) > 0),
        (":wide-switch", longest(SWITCH) >= Some(3 + 2 * 3) && !is_wide),
        (":wide-phi", longest(PHI) >= Some(3 + 2 * 3)),
        (":two-loops", count(LOOP_MERGE) >= 2),
    ]
}

/// The first three all lose a store.
const MISCOMPILES: [&str; 5] = [":continue", ":default", ":loop-merge", ":equal-targets", ":wide-phi"];

fn miscompile(bug: &str, words: &mut Vec<u32>) {
    let operands = |opcode, at: usize| Vec::from_iter(all(words, opcode).into_iter().map(|it| words[it + at]));
    let storeless = match bug {
        ":continue" => operands(LOOP_MERGE, 2),
        ":loop-merge" => operands(LOOP_MERGE, 1),
        // The merge instruction stands just ahead.
        ":default" => Vec::from_iter(
            all(words, SWITCH).into_iter().filter(|&at| words[at + 2] != words[at - 2]).map(|at| words[at + 2]),
        ),
        ":equal-targets" => {
            let equal = all(words, BRANCH_CONDITIONAL).into_iter().filter(|&at| words[at + 2] == words[at + 3]);
            let labels = all(words, LABEL);
            equal.map(|at| words[labels.iter().rfind(|&&label| label < at).unwrap() + 1]).collect()
        }
        _ => {
            let constants = operands(CONSTANT, 2);
            for at in all(words, PHI).into_iter().filter(|&at| words[at] >> 16 >= 3 + 2 * 3).collect::<Vec<_>>() {
                if constants.contains(&words[at + 3]) {
                    let inputs = (at + 5..at + (words[at] >> 16) as usize).step_by(2);
                    inputs.for_each(|input| words[input] = words[at + 3]);
                }
            }
            Vec::new()
        }
    };
    let labels = all(words, LABEL);
    for at in all(words, STORE).into_iter().rev() {
        if storeless.contains(&words[labels.iter().rfind(|&&label| label < at).unwrap() + 1]) {
            words.drain(at..at + 3);
        }
    }
}

fn read(file: &str) -> Vec<u32> {
    fs::read(file).unwrap().as_chunks().0.iter().map(|&it| u32::from_le_bytes(it)).collect()
}

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// Takes modules with `@@@@` between them. It refuses a loop, crashes on a switch and hangs on a
/// kill. A leaky one also refuses whatever follows a loop. After a large member, a tired one
/// refuses all, and a dazed one the next.
fn batch(mode: &str, input: &str, output: Option<&String>) {
    record(process::id());
    let busy = fs::File::create("busy").unwrap();
    if busy.try_lock().is_err() {
        fs::write("overlap", "").unwrap();
    }
    let (words, mut printed, mut code) = (read(input), Vec::new(), 0);
    let (mut follows_large, mut has_seen_large) = (false, false);
    for (at, member) in words.split(|word| word.to_le_bytes() == *b"@@@@").enumerate() {
        if at > 0 {
            printed.extend(b"@@@@");
            eprintln!("-- next");
        }
        let has = |opcode| find(member, opcode).is_some();
        let is_upset =
            has_seen_large && mode == "tired-batch" || follows_large && mode == "dazed-batch";
        follows_large = all(member, BRANCH_CONDITIONAL).len() > 15;
        has_seen_large |= follows_large;
        if has(SWITCH) {
            // As a buffer would, it leaves the last part unfinished.
            io::stdout().write_all(&printed[..printed.len().saturating_sub(8)]).unwrap();
            io::stdout().flush().unwrap();
            // Long enough for a second process to find this one busy.
            thread::sleep(Duration::from_millis(20));
            process::abort();
        } else if has(KILL) {
            sleep();
        } else if has(LOOP_MERGE) || is_upset || code == 1 && mode == "leaky-batch" {
            eprintln!("error: a loop in {} words", member.len());
            code = 1;
        } else {
            printed.extend(bytes(member));
        }
    }
    match output {
        Some(output) => fs::write(output, printed).unwrap(),
        None => io::stdout().write_all(&printed).and(io::stdout().flush()).unwrap(),
    }
    process::exit(code)
}

fn misbehave(behaviour: &str, words: &mut Vec<u32>) {
    let branch = find(words, BRANCH_CONDITIONAL).unwrap();
    let original = words.clone();
    let has = |opcode| find(&original, opcode).is_some();
    match behaviour {
        "copy" | "swap-fsub" | "abort-on-extract" | "refuse-extract" | "misread-extract" => {}
        "always-true" => words[branch + 3] = words[branch + 2],
        "local-size" => {
            let at = find(words, EXECUTION_MODE).unwrap();
            words[at + 3] = 64;
        }
        "rebind" => {
            let at = all(words, DECORATE).pop().unwrap();
            words[at + 3] = 7;
        }
        "longer-loop" => {
            let at = all(words, ULESS_THAN).into_iter().find(|&at| at > find(words, LOOP_MERGE).unwrap());
            words[at.unwrap()] += ULESS_THAN_EQUAL - ULESS_THAN;
        }
        "meld-break-block" => {
            // The arm that breaks becomes the loop's merge block, and the old one follows it.
            let (header, selection) = (find(words, LOOP_MERGE).unwrap(), branch - 3);
            words[header + 1] = words[branch + 2];
            words.drain(selection..branch);
        }
        "demote" => {
            let at = find(words, TERMINATE_INVOCATION).unwrap();
            words.splice(at..=at, [1 << 16 | DEMOTE, 1 << 16 | RETURN]);
        }
        "refuse-with-directive" => refuse("bad RUN: touch x"),
        "abort-in-home" => {
            eprintln!("thread 'main' panicked at /home/someone/tool/src/back.rs:7:1:");
            eprintln!("internal error: entered unreachable code: the block is not cached");
            process::abort();
        }
        "swap" => words.swap(branch + 2, branch + 3),
        "cut" => words.truncate(branch),
        "lose-capability" => {
            let at = find(words, CAPABILITY).unwrap();
            words.drain(at..at + 2);
        }
        "add-two" => {
            let (at, bound) = (find(words, RETURN).unwrap(), words[3]);
            let hop = |label| [2 << 16 | BRANCH, label, 2 << 16 | LABEL, label];
            words.splice(at..at, [hop(bound), hop(bound + 1)].concat());
            words[3] += 2;
        }
        "assert" => {
            let (line, what) = if has(LOOP_MERGE) { (7, "!loops") } else { (90, "!ifs") };
            eprintln!(
                "at %{}\ntool: /b/{}/a.cpp:{line}: f(): Assertion `{what}' failed.",
                words[3],
                process::id()
            );
            process::abort();
        }
        "stack" => {
            let function = if has(LOOP_MERGE) { "sink_loop" } else { "sink_if" };
            eprintln!("0  tool {:#x} {function}(int) + {}", process::id(), words.len());
            process::abort();
        }
        "mistype" => {
            let (at, boolean) =
                (find(words, IMUL).unwrap(), words[find(words, TYPE_BOOL).unwrap() + 1]);
            words[at + 1] = boolean;
        }
        "lose-true" => {
            let at = find(words, CONSTANT_TRUE).unwrap();
            words[at] -= CONSTANT_TRUE - UNDEF;
        }
        "lose-last-store" => {
            let at = all(words, STORE).pop().unwrap();
            words.drain(at..at + 3);
        }
        "overrun" => {
            let at = all(words, CONSTANT).into_iter().find(|&at| words[at + 3] == 9).unwrap();
            words[at + 3] = 1 << 20;
        }
        "swap-second" if calls() == 2 => words.swap(branch + 2, branch + 3),
        "swap-second" | "no-images" => {}
        "no-output" => process::exit(0),
        "lose-target" => {
            let at = find(words, BRANCH).unwrap();
            words[at + 1] = 0;
        }
        "exotic" => {
            let at = find(words, IMUL).unwrap();
            words[at] += UAVERAGE_INTEL - IMUL;
        }
        "refuse" => refuse(&format!("cannot leave block %{}", words[branch + 2])),
        "refuse-then-hang" if calls() > 3 => {
            fs::write("hanging", "").unwrap();
            sleep();
        }
        "refuse-then-hang" => refuse("not yet"),
        "refuse-loops" | "refuse-imports-then-loops" if find(words, LOOP_MERGE).is_some() => refuse("no loops"),
        "refuse-loops" | "refuse-imports-then-loops" | "refuse-switches" | "refuse-bare-switches" => {}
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

/// Where each instruction with this opcode starts.
fn all(words: &[u32], opcode: u32) -> Vec<usize> {
    let next = |&at: &usize| Some(at + (words[at] >> 16) as usize).filter(|&at| at < words.len());
    iter::successors(Some(5), next).filter(|&at| words[at] & 0xffff == opcode).collect()
}

fn find(words: &[u32], opcode: u32) -> Option<usize> {
    all(words, opcode).first().copied()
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
