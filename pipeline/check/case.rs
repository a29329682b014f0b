//! The unit of work: one module, for any number of tools.

use std::sync::{Arc, OnceLock};

use super::behaviour::{self, Behaviour};
use super::machine;
use super::search::{self, Inputs};
use crate::corpus::Digest;
use crate::flow::Function;
use crate::skeleton::Skeleton;
use crate::spirv::{Invalid, Module};

/// A valid module that a tool is to be tried on. As a rule it is a skeleton.
#[derive(Clone, Debug)]
pub(crate) struct Case {
    words: Vec<u32>,
    digest: Digest,
    /// Searched for when the first output is to be run. The error says why there are none.
    inputs: Arc<OnceLock<Result<Inputs, String>>>,
}

impl Case {
    pub(crate) fn of_skeleton(skeleton: &Skeleton) -> Self {
        Self::of_valid(skeleton.encode())
    }

    pub(crate) fn of_words(words: Vec<u32>) -> Result<Self, Invalid> {
        Function::check_all(&Module::parse(&words)?)?;
        Ok(Self::of_valid(words))
    }

    pub(super) fn of_valid(words: Vec<u32>) -> Self {
        Self { digest: Digest::of(&words), words, inputs: Arc::default() }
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

    /// Looks at its first function, which in a skeleton is the one that matters.
    pub(crate) fn with_function<T>(&self, look: impl FnOnce(&Function) -> T) -> T {
        let module = self.module();
        look(&Function::analyse(&module, &module.bodies()[0]).expect("a case is valid"))
    }

    pub(super) fn inputs(&self) -> Result<&Inputs, &String> {
        self.inputs.get_or_init(|| search::search(&machine::compile(&self.words)?)).as_ref()
    }

    pub(crate) fn compare(&self, output: &[u32]) -> Behaviour {
        match self.inputs() {
            Ok(inputs) => behaviour::compare(inputs, output),
            Err(reason) => Behaviour::Unchecked(format!("the skeleton {reason}")),
        }
    }
}
