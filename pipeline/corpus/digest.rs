//! The name of a module.

use std::fmt;
use std::str::FromStr;

/// The BLAKE3 digest of a module's little-endian words. Prints as 64 hex digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Digest(pub(crate) [u8; 32]);

impl Digest {
    pub(crate) fn of(words: &[u32]) -> Self {
        let hash = if cfg!(target_endian = "little") {
            blake3::hash(bytemuck::cast_slice(words))
        } else {
            blake3::hash(&words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())
        };
        Self(hash.into())
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&blake3::Hash::from(self.0).to_hex())
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Digest {
    type Err = blake3::HexError;

    fn from_str(hex: &str) -> Result<Self, Self::Err> {
        blake3::Hash::from_hex(hex).map(|hash| Self(hash.into()))
    }
}
