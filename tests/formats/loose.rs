use crate::dumps::*;
use crate::support::{Scratch, repo};

#[test]
fn every_binary_and_hex_form_has_the_same_digest() {
    let swept = Swept::of(Scratch::new(), &[&sample_path("loose")]);
    let modules = swept.sources("module");
    assert_eq!(modules.iter().filter(|module| *module == LOOP).count(), 5);
    assert_eq!(modules.len(), 6, "assembly text has a digest of its own");
    assert_eq!(swept.skipped("reason"), ["smol-v"]);
    assert_eq!(swept.scratch.rows("SELECT DISTINCT status FROM results"), ["ok"]);
}

#[test]
fn padding_goes_but_a_last_operand_of_zero_stays() {
    let ends_in_zero = [&module(FLAT)[..], &[17, 0, 2, 0, 0, 0, 0, 0]].concat();
    let padded = [&ends_in_zero[..], &[0; 7]].concat();
    let swept = Swept::files(&[("a", &ends_in_zero), ("b", &padded)], &[]);
    assert_eq!(swept.sources("DISTINCT module"), [digest(&ends_in_zero)]);
    assert_eq!(swept.skipped("reason"), [""; 0]);
}

#[test]
fn a_module_too_large_for_the_quick_path_is_read_too() {
    assert_eq!(Swept::file(&[module(LOOP), vec![0; 2 << 20]].concat()).sources("module"), [LOOP]);
}

#[test]
fn a_cut_module_is_invalid() {
    let module = module(LOOP);
    let swept = Swept::files(&[("a", &module[..4]), ("b", &module[..module.len() - 2])], &[]);
    assert_eq!(swept.scratch.rows("SELECT status FROM results"), ["invalid", "invalid"]);
    assert_eq!(swept.skipped("reason"), ["truncated"]);
}

#[test]
fn the_sample_dump_is_clean_and_tells_the_versions_apart() {
    let swept = Swept::of(Scratch::new(), &[&repo("data"), "-s", "all"]);
    assert_eq!(
        swept.sources("DISTINCT game"),
        ["Ember Depths", "harbor-lights", "orbit-rally", "version-cases"]
    );
    assert_eq!(swept.skipped("reason"), [""; 0]);
    let totals =
        "SELECT DISTINCT sum(status = 'ok'), sum(block_splits) FROM results GROUP BY run_id";
    assert_eq!(swept.scratch.rows(totals).len(), 9);
    assert_eq!(
        swept.scratch.rows("SELECT DISTINCT status FROM results WHERE run = 'scoped'"),
        ["ok"]
    );
}
