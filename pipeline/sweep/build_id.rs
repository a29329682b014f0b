//! Tells one build of this program from another, as the version number cannot.

use std::fs::File;
use std::io::{self, Read};

use memchr::memmem;

use crate::backend;

/// Linkers put the notes of an ELF file right after its program headers.
const HEAD_BYTES: u64 = 4096;
/// The end of a little-endian build-id note's header: its type and its owner's name.
const NOTE_TAG: &[u8] = b"\x03\0\0\0GNU\0";

/// The linker's build id, or else a digest of the executable, which takes milliseconds longer.
pub(super) fn of_this_program() -> String {
    // A program that cannot be read matches no other, so its runs are never mixed with another's.
    read().unwrap_or_else(|_| format!("unreadable-{:016x}", fastrand::u64(..)))
}

fn read() -> io::Result<String> {
    let file = File::open(backend::this_program()?)?;
    let mut head = Vec::with_capacity(HEAD_BYTES as usize);
    (&file).take(HEAD_BYTES).read_to_end(&mut head)?;
    if let Some(id) = elf_build_id(&head) {
        return Ok(id.iter().map(|byte| format!("{byte:02x}")).collect());
    }
    let digest = blake3::Hasher::new().update(&head).update_reader(&file)?.finalize();
    Ok(digest.to_hex()[..40].to_owned())
}

fn elf_build_id(head: &[u8]) -> Option<&[u8]> {
    let head = head.strip_prefix(b"\x7fELF")?;
    let (before, from_tag) = head.split_at(memmem::find(head, NOTE_TAG)?);
    let length = u32::from_le_bytes(*before.last_chunk()?) as usize;
    from_tag[NOTE_TAG.len()..].get(..length).filter(|id| id.len() >= 8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_id_is_taken_from_a_whole_note_in_an_elf_file() {
        let head = b"\x7fELF....\x04\0\0\0\x08\0\0\0\x03\0\0\0GNU\x00abcdefgh";
        assert_eq!(elf_build_id(head), Some(&b"abcdefgh"[..]));
        assert_eq!(elf_build_id(&head[..head.len() - 1]), None);
        assert_eq!(elf_build_id(&head[1..]), None);
    }
}
