//! Reads runs of instructions that need no more than a look-up for each opcode and each id.
//!
//! Nearly all of a sweep's words pass through here. The loops call nothing, so that all they need
//! stays in registers. They stop at the first instruction that is in any way special or faulty, and
//! leave it untouched for the full reader.

use std::ops::Range;

use rspirv::spirv::{Decoration, Op};

use super::body::{Block, Use};
use super::definitions::{Definition, Table};
use super::grammar::{Layout, Layouts, Role};
use super::instruction::{Id, Offset};

/// Defines the types, constants and the like from `start` on, and returns where it stopped.
#[inline(never)]
pub(super) fn declarations(
    words: &[u32],
    layouts: Layouts,
    mut table: Table,
    start: Offset,
) -> Offset {
    run(words, layouts, start, |at, words, layout| {
        let says_nothing = match *words {
            _ if layout.role == Role::Declaration => words.len() >= layout.min_words.into(),
            [first, _, decoration, ..] if first as u16 == Op::Decorate as u16 => {
                decoration != Decoration::LinkageAttributes as u32
            }
            _ => false,
        };
        says_nothing && define(&mut table, words, layout, Definition::global(at))
    })
}

/// Reads the ordinary operations of `block` from `start` on, and returns where it stopped.
/// `earlier` is the function up to that block.
#[inline(never)]
pub(super) fn operations(
    words: &[u32],
    layouts: Layouts,
    mut table: Table,
    uses: &mut Vec<Use>,
    (block, earlier): (Block, Range<Offset>),
    start: Offset,
) -> Offset {
    run(words, layouts, start, |at, words, layout| {
        if !layout.is_plain_operation(words.len()) {
            return false;
        }
        let noted = uses.len();
        let is_plain = layout.leading_ids(words).iter().all(|&word| {
            let value = Id(word);
            let Some(definition) = table.get(value) else { return false };
            if !definition.is_local_before(earlier.end) {
                return true;
            }
            let Some(defined_in) = definition.block() else {
                return definition.at >= earlier.start;
            };
            // Growing would be a call.
            let fits = definition.at >= earlier.start && uses.len() < uses.capacity();
            if fits {
                uses.push(Use { value, defined_in, defined_at: definition.at, at });
            }
            fits
        }) && define(&mut table, words, layout, Definition::local(at, block));
        if !is_plain {
            uses.truncate(noted);
        }
        is_plain
    })
}

#[inline(always)]
fn define(table: &mut Table, words: &[u32], layout: &Layout, definition: Definition) -> bool {
    let result = usize::from(layout.result);
    result == 0 || words.get(result).is_some_and(|&id| table.define(Id(id), definition))
}

/// Offers each instruction to `take`, which must refuse one of no words, until it refuses one.
#[inline(always)]
fn run(
    words: &[u32],
    layouts: Layouts,
    mut at: Offset,
    mut take: impl FnMut(Offset, &[u32], &Layout) -> bool,
) -> Offset {
    let mut rest = words.get(at.words()..).unwrap_or_default();
    while let Some(&first) = rest.first()
        && let Some((instruction, after)) = rest.split_at_checked((first >> 16) as usize)
        && let Some(layout) = layouts.known(first as u16)
        && take(at, instruction, layout)
    {
        (at.0, rest) = (at.0 + (first >> 16), after);
    }
    at
}
