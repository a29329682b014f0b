//! Which of the original's resources each of the output's stands for.
//!
//! Some tools renumber bindings, or part a sampler from its image, and tell their callers so.

use rustc_hash::FxHashSet;

use crate::interpret::{Binding, Descriptor, Resource, Usage, VaryingName};

const MAX_PAIRINGS: usize = 24;
/// Of the search for them, which may meet many dead ends.
const MAX_TRIES: usize = 10_000;
/// That search recurses once for each.
const MAX_DESCRIPTORS: usize = 128;

type Key = (Binding, Descriptor);

/// What each descriptor that the output uses is to be taken for.
#[derive(Clone, PartialEq)]
pub(super) struct Pairing(Vec<(Key, Usage)>);

pub(super) struct Pairings {
    /// The likeliest first.
    pub(super) all: Vec<Pairing>,
    /// Whether the original has each of the output's descriptors at the same binding. That pairing is
    /// then the first.
    pub(super) keeps_bindings: bool,
    /// Why the output may be right though it differs under all of them.
    pub(super) doubt: Option<&'static str>,
}

fn fits(new: Descriptor, old: Descriptor) -> bool {
    use Descriptor::{Image, ImageWithSampler};
    match (new, old) {
        (Image(new) | ImageWithSampler(new), Image(old) | ImageWithSampler(old)) => new == old,
        _ => new == old,
    }
}

/// Each once, in the order of declaration, with its name.
fn descriptors(resources: &[Resource], only_used: bool) -> Vec<(Key, &str)> {
    let mut seen = FxHashSet::default();
    let bound = resources.iter().filter(|it| it.is_used || !only_used).filter_map(|resource| {
        let Usage::Bound(binding, descriptor) = resource.usage else { return None };
        seen.insert((binding, descriptor))
            .then_some(((binding, descriptor), resource.name.as_str()))
    });
    bound.collect()
}

impl Pairings {
    pub(super) fn new(original: &[Resource], output: &[Resource]) -> Self {
        let (news, declared) = (descriptors(output, true), descriptors(original, false));
        let in_place = news.iter().map(|&(key, _)| {
            let is_kept = declared.iter().any(|&(old, _)| old.0 == key.0 && fits(key.1, old.1));
            (key, if is_kept { Usage::Bound(key.0, key.1) } else { Usage::Added })
        });
        let in_place = Pairing(in_place.collect());
        let keeps_bindings = in_place.0.iter().all(|(_, usage)| *usage != Usage::Added);
        let mut search = Search {
            news,
            olds: descriptors(original, true),
            chosen: Vec::new(),
            found: Vec::from_iter(keeps_bindings.then(|| in_place.clone())),
            tries: 0,
        };
        let is_complete = search.news.len() <= MAX_DESCRIPTORS && search.extend();
        let combined = |all: &[(Key, &str)]| {
            all.iter().filter(|it| matches!(it.0.1, Descriptor::ImageWithSampler(_))).count()
        };
        let combines = combined(&search.news) > combined(&search.olds)
            && search.olds.iter().any(|it| it.0.1 == Descriptor::Sampler);
        let mut all = search.found;
        // With no way to pair them all, some were added. A difference may then come from any of those.
        let is_conclusive = keeps_bindings || is_complete && !all.is_empty();
        let doubt = if combines {
            Some("the output combines an image with a sampler, and only its caller knows which")
        } else {
            (!is_conclusive).then_some(
                "the output has other bindings, and none of the pairings that were tried fits",
            )
        };
        if all.is_empty() {
            all.push(in_place);
        }
        Self { all, keeps_bindings, doubt }
    }
}

struct Search<'a> {
    news: Vec<(Key, &'a str)>,
    olds: Vec<(Key, &'a str)>,
    chosen: Vec<(Key, Usage)>,
    found: Vec<Pairing>,
    tries: usize,
}

impl Search<'_> {
    /// Returns whether it has found all the pairings that start with those chosen.
    fn extend(&mut self) -> bool {
        self.tries += 1;
        if self.found.len() >= MAX_PAIRINGS || self.tries > MAX_TRIES {
            return false;
        }
        let Some(&(key, name)) = self.news.get(self.chosen.len()) else {
            let pairing = Pairing(self.chosen.clone());
            self.found.extend((!self.found.contains(&pairing)).then_some(pairing));
            return true;
        };
        let mut options = Vec::new();
        for &((binding, descriptor), old_name) in &self.olds {
            let is_taken = |it: &(Key, Usage)| matches!(it.1, Usage::Bound(other, own) if other == binding && fits(own, descriptor));
            if fits(key.1, descriptor) && !self.chosen.iter().any(is_taken) {
                options.push((name.is_empty() || name != old_name, Usage::Bound(binding, key.1)));
            }
        }
        let has_combined =
            self.olds.iter().any(|it| matches!(it.0.1, Descriptor::ImageWithSampler(_)));
        options.extend(
            (key.1 == Descriptor::Sampler && has_combined).then_some((true, Usage::OwnSampler)),
        );
        options.sort_by_key(|&(has_other_name, _)| has_other_name);
        options.into_iter().all(|(_, usage)| {
            self.chosen.push((key, usage));
            let is_complete = self.extend();
            self.chosen.pop();
            is_complete
        })
    }
}

impl Pairing {
    /// The output's resources in the terms of the original's.
    pub(super) fn translate(&self, output: &[Resource], original: &[Resource]) -> Vec<Resource> {
        let inputs = original
            .iter()
            .flat_map(|it| if let Usage::Input(all) = &it.usage { all.as_slice() } else { &[] });
        let inputs = FxHashSet::from_iter(inputs);
        let has_push_constants = original.iter().any(|it| it.usage == Usage::PushConstants);
        let mut resources = output.to_vec();
        for Resource { usage, .. } in &mut resources {
            match usage {
                &mut Usage::Bound(binding, descriptor) => {
                    let paired = self.0.iter().find(|it| it.0 == (binding, descriptor));
                    *usage = paired.map_or(Usage::Added, |it| it.1.clone());
                }
                Usage::PushConstants if !has_push_constants => *usage = Usage::Added,
                Usage::Input(varyings) => {
                    for varying in varyings {
                        if matches!(varying.name, VaryingName::Location(..))
                            && !inputs.contains(&*varying)
                        {
                            varying.name = VaryingName::Added;
                        }
                    }
                }
                _ => {}
            }
        }
        resources
    }

    pub(super) fn note(&self) -> Option<String> {
        self.0.iter().find_map(|&((new, _), ref usage)| match *usage {
            Usage::Bound(old, _) if old != new => {
                Some(format!("the output has moved {old} to {new}"))
            }
            Usage::Added => Some(format!("the output has added a resource at {new}")),
            _ => None,
        })
    }
}
