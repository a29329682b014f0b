//! What a tool gets, and the evidence that comes back.

mod evidence;
mod inputs;
mod scenarios;

use std::sync::{Arc, OnceLock};

pub(crate) use evidence::{End, Evidence, File, Finished, Product};
pub(crate) use inputs::{Inputs, Sample};
pub(crate) use scenarios::{Explored, Footprint, Scenario, Variant};

use crate::corpus::Digest;
use crate::flow::Function;
use crate::skeleton::{self, Skeleton};
use crate::spirv::{Body, Invalid, Module};

/// What a case stands for, which decides how far its output can be checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scope {
    /// One function's control flow, or what a tool made of that.
    Skeleton,
    /// A shader as it was dumped.
    WholeModule,
}

impl Scope {
    /// Of a module from a file, which may be a skeleton that was saved, with at most its caller.
    pub(crate) fn of(module: &Module) -> Self {
        let is_skeleton =
            matches!(module.bodies().len(), 1 | 2) && skeleton::marker(module).is_some();
        if is_skeleton { Self::Skeleton } else { Self::WholeModule }
    }
}

/// A valid module that a tool is to be tried on.
#[derive(Clone, Debug)]
pub(crate) struct Case {
    scope: Scope,
    words: Vec<u32>,
    digest: Digest,
    /// Searched for when the first output is to be run. The error says why there are none.
    inputs: Arc<OnceLock<Result<Inputs, String>>>,
    /// The same for a whole module, by entry point.
    explored: Arc<OnceLock<Vec<Result<Explored, String>>>>,
}

impl Case {
    pub(crate) fn new(scope: Scope, words: Vec<u32>) -> Result<Self, Invalid> {
        Function::check_all(&Module::parse(&words)?)?;
        Ok(Self::of_valid(scope, words))
    }

    /// A module as it was dumped or saved.
    pub(crate) fn of_module(module: &Module) -> Result<Self, Invalid> {
        Function::check_all(module)?;
        Ok(Self::of_valid(Scope::of(module), module.words().to_vec()))
    }

    pub(crate) fn of_valid(scope: Scope, words: Vec<u32>) -> Self {
        Self {
            scope,
            digest: Digest::of(&words),
            words,
            inputs: Arc::default(),
            explored: Arc::default(),
        }
    }

    pub(crate) fn of_skeleton(skeleton: &Skeleton) -> Self {
        Self::of_valid(Scope::Skeleton, skeleton.encode())
    }

    /// Whether a tool needs to be one that takes functions without merge instructions.
    pub(crate) fn is_unstructured(&self) -> bool {
        self.module().is_exempt()
    }

    pub(crate) fn scope(&self) -> Scope {
        self.scope
    }

    pub(crate) fn words(&self) -> &[u32] {
        &self.words
    }

    /// As a file holds it.
    pub(crate) fn bytes(&self) -> Vec<u8> {
        self.words.iter().flat_map(|word| word.to_le_bytes()).collect()
    }

    pub(crate) fn digest(&self) -> Digest {
        self.digest
    }

    pub(crate) fn module(&self) -> Module<'_> {
        Module::parse(&self.words).expect("a case is valid")
    }

    /// The functions of its `module` that matter, which a skeleton's caller does not.
    pub(crate) fn bodies<'m>(&self, module: &'m Module) -> &'m [Body] {
        let bodies = module.bodies();
        if self.scope == Scope::Skeleton { &bodies[..bodies.len().min(1)] } else { bodies }
    }

    /// The same, analysed.
    pub(crate) fn functions<'m>(&self, module: &'m Module) -> impl Iterator<Item = Function<'m>> {
        self.bodies(module).iter().flat_map(|body| Function::analyse(module, body))
    }

    /// Looks at its first function, which in a skeleton is the one that matters.
    pub(crate) fn with_function<T>(&self, look: impl FnOnce(&Function) -> T) -> T {
        let module = self.module();
        look(&Function::analyse(&module, &module.bodies()[0]).expect("a case is valid"))
    }

    /// Only the first caller's `search` runs, as all the tools that get a case share its inputs.
    pub(crate) fn inputs(
        &self,
        search: impl FnOnce() -> Result<Inputs, String>,
    ) -> Result<&Inputs, &String> {
        self.inputs.get_or_init(search).as_ref()
    }

    /// The same for a whole module.
    pub(crate) fn explored(
        &self,
        search: impl FnOnce() -> Vec<Result<Explored, String>>,
    ) -> &[Result<Explored, String>] {
        self.explored.get_or_init(search)
    }
}
