//! Finds each function's counterpart among the modules that two runs hold under one key.

use std::collections::BTreeMap;

use strum::Display;

use super::change::{Pair, Role};
use super::record::Entry;
use crate::store::SweptModule;

/// What makes a function of one run the same as a function of another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, clap::ValueEnum)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Match {
    /// By the module's digest and the function's id, for two runs on one dump
    #[default]
    Digest,
    /// By the file's path and the function's name, for a dump that was compiled again
    Path,
    /// By digest first, and the other functions by their control flow, for a dump that was captured again
    Skeleton,
}

/// Pairs the functions of modules that share a digest, or a path. Two swept folders can hold
/// different modules at one path. `same_unit` is false if only one run judged whole modules.
pub(super) fn pair<'a>(
    base: &'a [SweptModule],
    candidate: &'a [SweptModule],
    same_unit: bool,
) -> Vec<Pair<'a>> {
    let mut pairs = Vec::new();
    let mut unpaired_base = Vec::new();
    let mut unpaired_candidate: Vec<&SweptModule> = candidate.iter().collect();
    for old in base {
        match unpaired_candidate.iter().position(|new| new.digest == old.digest) {
            Some(at) => pair_modules(old, unpaired_candidate.remove(at), same_unit, &mut pairs),
            None => unpaired_base.push(old),
        }
    }
    let entries = |modules: &[&'a SweptModule]| -> Vec<Entry<'a>> {
        modules.iter().flat_map(|module| Entry::all(module)).collect()
    };
    match (unpaired_base.as_slice(), unpaired_candidate.as_slice()) {
        ([], []) => {}
        ([old], [new]) => pair_modules(old, new, same_unit, &mut pairs),
        (old, new) => leave_unpaired(&entries(old), &entries(new), &mut pairs),
    }
    pairs
}

fn pair_modules<'a>(
    old: &'a SweptModule,
    new: &'a SweptModule,
    same_unit: bool,
    pairs: &mut Vec<Pair<'a>>,
) {
    let both = |(base, candidate)| Pair::Both { base, candidate };
    if old.digest == new.digest
        && old.rows.iter().map(|row| row.function).eq(new.rows.iter().map(|row| row.function))
    {
        return pairs.extend(Entry::all(old).zip(Entry::all(new)).map(both));
    }
    // A module that could not be read has one row, which is the outcome of all its functions.
    match (as_a_whole(old), as_a_whole(new)) {
        (None, Some(whole)) if same_unit && !old.rows.is_empty() => {
            pairs.extend(Entry::all(old).map(|base| both((base, whole))));
        }
        (Some(whole), None) if same_unit && !new.rows.is_empty() => {
            pairs.extend(Entry::all(new).map(|candidate| both((whole, candidate))));
        }
        _ if old.digest == new.digest => pair_by(old, new, |entry| entry.row.function, pairs),
        _ => pair_by(old, new, |entry| entry.row.function.map(|_| &entry.row.name), pairs),
    }
}

fn as_a_whole(module: &SweptModule) -> Option<Entry<'_>> {
    Entry::all(module).next().filter(|only| module.rows.len() == 1 && only.row.function.is_none())
}

fn pair_by<'a, K: Ord>(
    old: &'a SweptModule,
    new: &'a SweptModule,
    key: impl Fn(Entry<'a>) -> K,
    pairs: &mut Vec<Pair<'a>>,
) {
    let mut groups: BTreeMap<K, (Vec<Entry>, Vec<Entry>)> = BTreeMap::new();
    Entry::all(old).for_each(|entry| groups.entry(key(entry)).or_default().0.push(entry));
    Entry::all(new).for_each(|entry| groups.entry(key(entry)).or_default().1.push(entry));
    for (old, new) in groups.into_values() {
        match (old.as_slice(), new.as_slice()) {
            (&[base], &[candidate]) => pairs.push(Pair::Both { base, candidate }),
            (old, new) => leave_unpaired(old, new, pairs),
        }
    }
}

fn leave_unpaired<'a>(old: &[Entry<'a>], new: &[Entry<'a>], pairs: &mut Vec<Pair<'a>>) {
    if old.is_empty() || new.is_empty() {
        pairs.extend(old.iter().copied().map(Pair::Missing));
        pairs.extend(new.iter().copied().map(Pair::New));
    } else {
        pairs.extend(old.iter().map(|&entry| Pair::Ambiguous(Role::Base, entry)));
        pairs.extend(new.iter().map(|&entry| Pair::Ambiguous(Role::Candidate, entry)));
    }
}
