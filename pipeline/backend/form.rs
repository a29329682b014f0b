//! The forms in which a tool can be given a skeleton.

use strum::VariantArray;

use super::template::Slot;
use crate::case::{Case, Product, Scope};
use crate::check::Job;
use crate::skeleton;

#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub(crate) enum Form {
    Spirv,
    LlvmIr,
    /// The module with the inputs to run it on, for a driver.
    Job,
}

impl Form {
    pub(super) fn slot(self) -> Slot {
        match self {
            Self::Spirv => Slot::In,
            Self::LlvmIr => Slot::LlvmIr,
            Self::Job => Slot::Job,
        }
    }

    pub(crate) fn extension(self) -> &'static str {
        match self {
            Self::Spirv => "spv",
            Self::LlvmIr => "ll",
            Self::Job => "job",
        }
    }

    /// What comes back from a tool that takes this form.
    pub(super) fn product(self, bytes: Vec<u8>) -> Product {
        if self == Self::Job { Product::Buffers(bytes) } else { Product::Module(bytes) }
    }

    /// The error says why the case has no such form.
    pub(crate) fn of(self, case: &Case) -> Result<Vec<u8>, String> {
        match self {
            Self::Spirv => Ok(case.bytes()),
            _ if case.scope() == Scope::WholeModule => {
                Err("this structurizer takes skeletons, and no whole module".to_owned())
            }
            Self::LlvmIr => skeleton::llvm_ir(&case.module())
                .map(String::into_bytes)
                .map_err(|foreign| foreign.to_string()),
            Self::Job => Ok(serde_json::to_vec(&Job::of(case)).expect("a job is plain data")),
        }
    }
}
