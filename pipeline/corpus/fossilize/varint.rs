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
        // Loads take eight bytes, so a block needs that many more after it.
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
    let load =
        |at: usize| u64::from_le_bytes(std::array::from_fn(|index| block[at % BLOCK + index]));
    let mut ends = (0..BLOCK / 8).fold(0, |ends, group| {
        // The multiplication gathers one bit of each byte into the top byte.
        let last_bytes = !load(8 * group) & 0x8080_8080_8080_8080;
        ends | (last_bytes.wrapping_mul(0x0002_0408_1020_4081) >> 56) << (8 * group)
    });
    let (mut start, mut longest) = (0, 0);
    words.extend((0..ends.count_ones()).map(|_| {
        let end = ends.trailing_zeros() as usize + 1;
        ends &= ends - 1;
        let bytes = load(start);
        longest = longest.max(end - start);
        start = end;
        // Keeps the bits below the first clear top bit.
        let last_bytes = !bytes & 0x80_8080_8080;
        let bytes = bytes & (last_bytes ^ last_bytes.wrapping_sub(1));
        let groups = (0..LONGEST).map(|index| (bytes >> index) & (0x7f << (7 * index)));
        groups.fold(0, |word, group| word | group) as u32
    }));
    (start > 0 && longest <= LONGEST).then_some(start)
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
