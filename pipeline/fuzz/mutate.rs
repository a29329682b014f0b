//! Small changes to an input, each aware of as much structure as it takes to get past the first check.

use std::ops::Range;

use fastrand::Rng;

/// Changes an input in place, perhaps with a part of another.
pub(super) type Mutation = fn(&mut Vec<u8>, &[u8], &mut Rng);

const EDGE_WORDS: &[u32] = &[
    0,
    1,
    2,
    0x7f,
    0xffff,
    0x1_0000,
    0x3f_ffff,
    0x40_0000,
    0x0723_0203,
    0x0fff_fffc,
    0x7fff_ffff,
    0x8000_0000,
    0xffff_0000,
    u32::MAX,
];

const EDGE_TOKENS: &str = "0 -1 64 65 4294967295 4294967296 18446744073709551615 -9223372036854775808 \
    0x 0x1p+2147483647 0x.p-2147483648 0x1p-1075 1e999 . - % %0 %4194302 = ! !0 !0xffffffff \" \\ | ; \
    OpUnknown( OpUnknown(1,0) ) { } [ ] /* // # é \u{feff} \r 0x07230203 0x00010000";

fn span(length: usize, longest: usize, random: &mut Rng) -> Range<usize> {
    let start = random.usize(..=length);
    start..length.min(start + random.usize(..=longest))
}

pub(super) fn bytes(input: &mut Vec<u8>, other: &[u8], random: &mut Rng) {
    let at = random.usize(..=input.len());
    let mut overwrite =
        |new: &[u8]| input[at..].iter_mut().zip(new).for_each(|(old, new)| *old = *new);
    match random.u32(..16) {
        0..3 => overwrite(&random.choice(EDGE_WORDS).unwrap().to_le_bytes()),
        3..6 => overwrite(&[random.u8(..)]),
        6..8 => overwrite(&[random.digit(10) as u8]),
        8..10 => overwrite(&other[span(other.len(), 64, random)]),
        10 => input.truncate(at),
        11 => drop(input.drain(span(input.len(), 64, random))),
        12 => drop(input.splice(at..at, other[span(other.len(), 1024, random)].to_vec())),
        13 => drop(input.splice(at..at, (0..random.u32(..20)).map(|_| b'9'))),
        _ => input.iter_mut().skip(at).take(1).for_each(|byte| *byte ^= 1 << random.u32(..8)),
    }
}

/// Also edits tar headers, and mends their checksums.
pub(super) fn archive(input: &mut Vec<u8>, other: &[u8], random: &mut Rng) {
    let blocks = input.as_chunks_mut::<512>().0.iter_mut();
    let headers: Vec<_> = blocks.filter(|block| block[257..].starts_with(b"ustar")).collect();
    let Some(block) = random.choice(headers).filter(|_| random.bool()) else {
        return bytes(input, other, random);
    };
    match random.u32(..3) {
        0 => block[156] = *random.choice(b"0125LKSxg").unwrap(),
        1 => block[random.usize(124..136)] = *random.choice(b"0177\x80\xff").unwrap(),
        _ => block[random.usize(..512)] = random.u8(..),
    }
    let mut header = tar::Header::from_byte_slice(block).clone();
    header.set_cksum();
    *block = *header.as_bytes();
}

pub(super) fn text(input: &mut Vec<u8>, other: &[u8], random: &mut Rng) {
    let token = |text: &[u8], random: &mut Rng| {
        let at = random.usize(..=text.len());
        let start =
            text[..at].iter().rposition(u8::is_ascii_whitespace).map_or(0, |blank| blank + 1);
        start
            ..text[at..].iter().position(u8::is_ascii_whitespace).map_or(text.len(), |end| at + end)
    };
    let new = match random.u32(..32) {
        0 => {
            let units = format!("\u{feff}{}", String::from_utf8_lossy(input));
            input.clear();
            return input.extend(units.encode_utf16().take(1 << 15).flat_map(u16::to_le_bytes));
        }
        1..8 => return bytes(input, other, random),
        8..16 => random.choice(EDGE_TOKENS.split(' ').collect::<Vec<_>>()).unwrap().as_bytes(),
        _ => &other[token(other, random)],
    };
    input.splice(token(input, random), new.iter().copied());
}

/// Changes whole instructions and their operands, mostly those that shape the control flow.
pub(super) fn words(input: &mut Vec<u8>, other: &[u8], random: &mut Rng) {
    let mut words: Vec<_> =
        input.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    let all = instructions(&words);
    let is_control = |at: &&Range<usize>| matches!(words[at.start] & 0xffff, 245..=255);
    let control: Vec<_> = all.iter().filter(is_control).cloned().collect();
    if control.is_empty() || random.u32(..8) == 0 {
        return bytes(input, other, random);
    }
    let mut pick = || {
        let among = if random.u32(..4) == 0 { &all } else { &control };
        random.choice(among).unwrap().clone()
    };
    let (target, source) = (pick(), pick());
    let (operand, donor) = (random.usize(target.clone()), random.usize(source.clone()));
    let labels = control.iter().filter(|at| words[at.start] == 2 << 16 | 248);
    let label = random.choice(labels.collect::<Vec<_>>()).map_or(0, |at| words[at.start + 1]);
    match random.u32(..10) {
        0..4 if operand > target.start => words[operand] = label,
        0..6 => words[operand] = words[donor],
        6 => words[operand] = *random.choice(EDGE_WORDS).unwrap(),
        7 => drop(words.drain(target)),
        8 => drop(words.splice(target, words[source].to_vec())),
        _ => drop(words.splice(target.start..target.start, words[source].to_vec())),
    }
    *input = words.iter().flat_map(|word| word.to_le_bytes()).collect();
}

fn instructions(words: &[u32]) -> Vec<Range<usize>> {
    let at = |start: usize| {
        let end = start + (*words.get(start)? >> 16) as usize;
        (start < end && end <= words.len()).then_some(start..end)
    };
    std::iter::successors(at(5), |previous| at(previous.end)).collect()
}
