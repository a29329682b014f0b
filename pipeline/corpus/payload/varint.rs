//! Words as unsigned LEB128: seven bits a byte, lowest first, with the top bit set on all but
//! the last byte.

/// Bytes whose ends of words fit one `u64` mask.
const BLOCK: usize = 64;

/// A word's longest encoding.
const LONGEST: usize = 5;

/// Replaces `words` with the `count` words that `bytes` holds, or fails if it holds anything else.
///
/// Word lengths in SPIR-V are too irregular for a branch predictor, so this finds all the ends in
/// a block at once, and then decodes each word without a branch.
pub(super) fn decode(bytes: &[u8], count: usize, words: &mut Vec<u32>) -> Option<()> {
    if count > bytes.len() {
        return None;
    }
    words.clear();
    words.reserve(count + BLOCK);
    let mut rest = bytes;
    while !rest.is_empty() && words.len() <= count {
        // Every word loads five bytes, so a block needs a margin after it.
        let consumed = match rest.first_chunk() {
            Some(block) => decode_block(block, words)?,
            None => {
                let mut block = [0x80; BLOCK + 8];
                block[..rest.len()].copy_from_slice(rest);
                decode_block(&block, words)?
            }
        };
        rest = &rest[consumed..];
    }
    (words.len() == count).then_some(())
}

/// Decodes the words that end within the first `BLOCK` bytes, and returns their length.
fn decode_block(block: &[u8; BLOCK + 8], words: &mut Vec<u32>) -> Option<usize> {
    let groups = block[..BLOCK].as_chunks().0.iter().map(|&group| u64::from_le_bytes(group));
    let ends = groups.rev().fold(0, |ends, group| {
        // The multiplication gathers one bit of each byte into the top byte.
        ends << 8 | (!group & 0x8080_8080_8080_8080).wrapping_mul(0x0002_0408_1020_4081) >> 56
    });
    let needs_sixth_byte = (0..LONGEST).fold(u64::MAX, |run, shift| run & !ends >> shift);
    let length = ends.checked_ilog2()? as usize + 1;
    if (needs_sixth_byte.trailing_zeros() as usize) < length {
        return None;
    }
    let count = ends.count_ones() as usize;
    let (mut low, mut fifth) = ([0; BLOCK], [0; BLOCK]);
    let mut starts = ends << 1 | 1;
    for (low, fifth) in low.iter_mut().zip(&mut fifth).take(count) {
        let bytes = &block[starts.trailing_zeros() as usize..][..LONGEST];
        starts &= starts - 1;
        (*low, *fifth) =
            (u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]), bytes[4].into());
    }
    // A loop of its own, so that the compiler turns it into vector code.
    let kept = words.len() + count;
    let lanes = count.next_multiple_of(8);
    words.extend(low[..lanes].iter().zip(&fifth[..lanes]).map(|(&low, &fifth)| word(low, fifth)));
    words.truncate(kept);
    Some(length)
}

/// The word that starts at these five bytes, however many of them it takes.
fn word(low: u32, fifth: u32) -> u32 {
    let ends = !low & 0x8080_8080;
    let low = low & (ends ^ ends.wrapping_sub(1));
    let groups = (0..4).map(|index| (low >> index) & (0x7f << (7 * index)));
    groups.fold(if ends == 0 { fifth << 28 } else { 0 }, |word, group| word | group)
}

#[cfg(test)]
mod tests {
    fn encode(words: &[u32]) -> Vec<u8> {
        let mut bytes = Vec::new();
        for mut word in words.iter().copied() {
            while word >= 0x80 {
                bytes.push(word as u8 | 0x80);
                word >>= 7;
            }
            bytes.push(word as u8);
        }
        bytes
    }

    fn decode(bytes: &[u8], count: usize) -> Option<Vec<u32>> {
        let mut words = vec![7];
        super::decode(bytes, count, &mut words).map(|()| words)
    }

    #[test]
    fn words_of_every_length_decode_across_blocks() {
        let mut random = fastrand::Rng::with_seed(1);
        for count in 0..300 {
            let words: Vec<_> = (0..count).map(|_| random.u32(..) >> random.u32(..32)).collect();
            let bytes = encode(&words);
            assert_eq!(decode(&bytes, count), Some(words));
            assert_eq!(decode(&bytes, count + 1), None, "running out");
            assert_eq!(decode(&[&bytes[..], &[1]].concat(), count), None, "a word left over");
            assert_eq!(decode(&[&bytes[..], &[0x80]].concat(), count), None, "a byte left over");
        }
    }

    #[test]
    fn a_sixth_byte_is_an_error() {
        assert_eq!(decode(&[0x83, 0x84, 0x8c, 0x39], 1), Some(vec![0x0723_0203]));
        assert_eq!(decode(&[0x80, 0x80, 0x80, 0x80, 0x80, 0], 1), None);
        assert_eq!(decode(&[0x80; 200], 1), None);
    }
}
