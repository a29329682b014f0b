//! Compiles skeletons on a Vulkan driver, and runs them.
//!
//! Drivers crash and hang, so this is a program of its own, `spvsweep drive`. A sweep supervises it
//! and gives it batches, as it does any tool.

mod device;
mod images;
mod manifests;
mod pipeline;
mod run;
mod scope;

use ash::vk;

pub(crate) use device::Gpu;
pub(super) use manifests::{choosing, manifests};

/// Holds the description of the only device that `drive` may take.
pub(crate) const DEVICE_VARIABLE: &str = "SPVSWEEP_VULKAN_DEVICE";
/// What `drive` says ahead of the reason that it got no device, which is no outcome of any job.
pub(crate) const CANNOT_OPEN: &str = "cannot open the Vulkan device";

/// That reason, from all that it printed.
pub(super) fn failure_to_open(stderr: &str) -> Option<&str> {
    stderr.lines().find_map(|line| {
        line.strip_prefix("error: ")?.strip_prefix(CANNOT_OPEN)?.strip_prefix(": ")
    })
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Fault {
    #[error(
        "Vulkan's loader is missing: install libvulkan1, and a driver such as mesa-vulkan-drivers"
    )]
    NoLoader,
    #[error("no driver offers a Vulkan 1.1 device: install one, such as mesa-vulkan-drivers")]
    NoDevice,
    #[error("the device that it began with is gone: {0}")]
    Gone(String),
    #[error("the device lacks {0}")]
    Lacks(&'static str),
    #[error("the job is damaged: {0}")]
    Job(String),
    #[error("the driver refuses the module with {0:?}")]
    Refused(vk::Result),
    /// After this, the device is not to be trusted with another job.
    #[error("the driver breaks down with {0:?}")]
    Broken(#[from] vk::Result),
}
