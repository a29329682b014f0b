//! Owns Vulkan objects, and destroys them in the reverse of their order.

use ash::prelude::VkResult;
use ash::{Device, vk};

use super::{Fault, Gpu};

type Destructor<T> = unsafe fn(&Device, T, Option<&vk::AllocationCallbacks>);

pub(super) struct Scope<'a> {
    pub(super) gpu: &'a Gpu,
    destructors: Vec<Box<dyn FnOnce() + 'a>>,
}

impl<'a> Scope<'a> {
    pub(super) fn new(gpu: &'a Gpu) -> Self {
        Self { gpu, destructors: Vec::new() }
    }

    /// # Safety
    /// `destroy` suits the object, and nothing uses that once this scope has ended.
    pub(super) unsafe fn own<T: Copy + 'a>(
        &mut self,
        made: VkResult<T>,
        destroy: Destructor<T>,
    ) -> VkResult<T> {
        let (object, device) = (made?, &self.gpu.device);
        // SAFETY: as the caller promises.
        self.destructors.push(Box::new(move || unsafe { destroy(device, object, None) }));
        Ok(object)
    }

    pub(super) fn memory(
        &mut self,
        needs: vk::MemoryRequirements,
        flags: vk::MemoryPropertyFlags,
    ) -> Result<vk::DeviceMemory, Fault> {
        let mut types = (0..).zip(self.gpu.memory.memory_types_as_slice());
        let (index, _) = types
            .find(|(at, it)| {
                needs.memory_type_bits >> at & 1 != 0 && it.property_flags.contains(flags)
            })
            .ok_or(Fault::Lacks("memory that the host can read"))?;
        let info =
            vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
        // SAFETY: the type is one of the device's.
        Ok(unsafe { self.own(self.gpu.device.allocate_memory(&info, None), Device::free_memory) }?)
    }
}

impl Drop for Scope<'_> {
    fn drop(&mut self) {
        self.destructors.drain(..).rev().for_each(|destroy| destroy());
    }
}
