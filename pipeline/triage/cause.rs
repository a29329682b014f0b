//! A bug's cause: the few things that a function has to have for the bug to show.

use super::detail::Detail;
use super::features::Feature;
use super::traits::{Properties, Property, Traits};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Condition {
    /// At least this many blocks have all of these.
    Blocks(Properties, u32),
    /// A whole module has it.
    Feature(Feature),
}

impl Condition {
    pub(super) fn holds_in(&self, traits: &Traits) -> bool {
        match self {
            Self::Blocks(pattern, least) => traits.count(pattern) >= *least,
            Self::Feature(feature) => traits.features.contains(feature),
        }
    }
}

/// All its conditions hold.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Cause(pub(super) Vec<Condition>);

impl Cause {
    pub(super) fn holds_in(&self, traits: &Traits) -> bool {
        self.0.iter().all(|condition| condition.holds_in(traits))
    }

    /// How many things it asks for.
    pub(super) fn size(&self) -> usize {
        let size = |condition: &Condition| match condition {
            Condition::Blocks(pattern, least) => pattern.iter().count() + usize::from(*least > 1),
            Condition::Feature(_) => 1,
        };
        self.0.iter().map(size).sum()
    }

    /// Any wrong result needs a store to show in, which is no part of its cause.
    pub(super) fn without_effects(self) -> Self {
        let mut conditions = Vec::new();
        for condition in &self.0 {
            let &Condition::Blocks(pattern, 1) = condition else {
                conditions.push(condition.clone());
                continue;
            };
            let rest = pattern.without(Property::Detail(Detail::Effect));
            if rest.iter().any(Property::is_unusual) {
                conditions.push(Condition::Blocks(rest, 1));
            } else if rest != Properties::default() {
                conditions.push(condition.clone());
            }
        }
        if conditions.is_empty() { self } else { Self(conditions) }
    }

    /// Each in which one block lacks one of several properties. The least telling go first.
    pub(super) fn generalizations(&self) -> Vec<Self> {
        let mut all = Vec::new();
        for (at, condition) in self.0.iter().enumerate() {
            let &Condition::Blocks(pattern, least) = condition else { continue };
            for gone in pattern.iter().filter(|_| pattern.iter().count() > 1) {
                let mut plainer = self.clone();
                plainer.0[at] = Condition::Blocks(pattern.without(gone), least);
                all.push(plainer);
            }
        }
        all.reverse();
        all
    }

    /// Whether it only says which constructs there are, or what nearly every function has.
    pub(super) fn is_general(&self) -> bool {
        let is_general = |property: Property| match property {
            Property::Motif(motif) => motif.is_general(),
            _ => property.is_commonplace(),
        };
        self.0
            .iter()
            .all(|it| matches!(it, Condition::Blocks(pattern, 1) if pattern.iter().all(is_general)))
    }

    /// Whether it asks only for things that most functions lack, and for each of them once.
    pub(super) fn is_unusual(&self) -> bool {
        self.0.iter().all(|condition| match condition {
            Condition::Blocks(pattern, least) => {
                *least == 1 && pattern.iter().all(Property::is_unusual)
            }
            Condition::Feature(_) => true,
        })
    }

    /// Each that asks for one thing more, and still holds in all the `examples`.
    pub(super) fn refinements(&self, examples: &[&Traits]) -> Vec<Self> {
        let (example, mut all) = (examples[0], Vec::new());
        let mut refine = |at: usize, condition: Condition| {
            if examples.iter().all(|it| condition.holds_in(it)) && !self.0.contains(&condition) {
                let mut conditions = self.0.clone();
                conditions.splice(at..conditions.len().min(at + 1), [condition]);
                conditions.sort();
                all.push(Self(conditions));
            }
        };
        let fresh = Condition::Blocks(Properties::default(), 1);
        for (at, condition) in self.0.iter().chain([&fresh]).enumerate() {
            let &Condition::Blocks(pattern, least) = condition else { continue };
            for (block, _) in example.blocks.iter().filter(|(block, _)| block.has_all(&pattern)) {
                for property in block.iter().flat_map(with_lesser_counts) {
                    refine(at, Condition::Blocks(pattern.with(property), least));
                }
            }
            for more in lesser_counts(example.count(&pattern)).filter(|&more| more > least) {
                refine(at, Condition::Blocks(pattern, more));
            }
        }
        for feature in &example.features {
            refine(self.0.len(), Condition::Feature(feature.clone()));
        }
        all
    }
}

/// A reproducer has few of anything, unless that number is the cause.
fn lesser_counts(count: u32) -> impl Iterator<Item = u32> {
    const FEW: u32 = 4;
    (1..count.min(FEW)).chain([count])
}

fn with_lesser_counts(property: Property) -> Vec<Property> {
    let Property::AtLeast(measure, count) = property else { return vec![property] };
    lesser_counts(count.into()).map(|less| Property::AtLeast(measure, less as u16)).collect()
}
