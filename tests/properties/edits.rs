//! A reduction judges its candidates by their motifs, so those must be what the tool gets to see.

use strum::VariantArray;

use super::{arbitrary_module, for_seeds, listing, structured_module};
use crate::case::{Case, Scope};
use crate::flow::Function;
use crate::index::IndexVec;
use crate::skeleton::{Edit, Motif, Skeleton};
use crate::spirv::Block;

fn enclosing(function: &Function) -> IndexVec<Block, Option<Block>> {
    function.blocks().map(|block| function.enclosing_header(block)).collect()
}

#[test]
fn after_any_edits_a_skeleton_has_the_motifs_of_its_encoding() {
    let (edited, seeds) = for_seeds(300, |random| {
        let words =
            if random.u8(..4) == 0 { arbitrary_module(random) } else { structured_module(random) };
        let case = Case::new(Scope::WholeModule, words).unwrap();
        let (mut skeleton, mut headers) =
            case.with_function(|it| (Skeleton::of(it), enclosing(it)));
        let mut has_edits = false;
        for _ in 0..100 {
            let edit = *random.choice(Edit::VARIANTS).unwrap();
            let Some(site) = random.choice(0..edit.sites(&skeleton)) else { continue };
            let Some(next) = edit.apply(&skeleton, &[site], &headers) else { continue };
            let Ok(case) = Case::new(Scope::Skeleton, next.encode()) else { continue };
            let (claimed, real) =
                case.with_function(|it| (next.motifs(it), Skeleton::of(it).motifs(it)));
            // A kind that no longer leaves its block is still written, until an edit drops it.
            let is_real = |it| real.contains(it) || matches!(it, Motif::Kind(_));
            if !claimed.has_all(real) || !claimed.iter().all(is_real) {
                let listing = listing(&next.encode());
                return Err(format!("{edit:?} claims\n{claimed}\nand has\n{real}\n{listing}"));
            }
            (skeleton, headers, has_edits) = (next, case.with_function(enclosing), true);
        }
        Ok(has_edits)
    });
    assert_eq!(edited, seeds);
}
