//! Opens the first device that the loader offers, and knows what it can take.

use std::ffi::CStr;

use ash::{Device, Entry, Instance, vk};
use rspirv::spirv::{Capability, Decoration, Op};

use super::Fault;
use super::images::FIRST_ARRAY_BINDING;
use crate::backend::stage;
use crate::signature;
use crate::spirv::Module;

pub(crate) struct Gpu {
    /// The device, its driver and their versions.
    pub(crate) description: String,
    pub(super) device: Device,
    pub(super) queue_family: u32,
    pub(super) memory: vk::PhysicalDeviceMemoryProperties,
    pub(super) limits: vk::PhysicalDeviceLimits,
    version: u32,
    can_draw: bool,
    features: Features,
    instance: Instance,
    /// Keeps the loader in memory.
    _entry: Entry,
}

/// Those that some skeleton needs. Each that the device has is turned on.
#[derive(Default)]
struct Features {
    core: vk::PhysicalDeviceFeatures,
    pointers: vk::PhysicalDeviceVariablePointersFeatures<'static>,
    narrow: vk::PhysicalDeviceShaderFloat16Int8Features<'static>,
    terminate: vk::PhysicalDeviceShaderTerminateInvocationFeatures<'static>,
}

impl Features {
    /// Only what that version of Vulkan has in its core.
    fn chain(&mut self, version: u32) -> vk::PhysicalDeviceFeatures2<'_> {
        self.pointers.p_next = std::ptr::null_mut();
        (self.narrow.p_next, self.terminate.p_next) = (self.pointers.p_next, self.pointers.p_next);
        let mut chain = vk::PhysicalDeviceFeatures2::default()
            .features(self.core)
            .push_next(&mut self.pointers);
        if version >= vk::API_VERSION_1_2 {
            chain = chain.push_next(&mut self.narrow);
        }
        if version >= vk::API_VERSION_1_3 {
            chain = chain.push_next(&mut self.terminate);
        }
        chain
    }
}

impl Gpu {
    /// `wanted` is the description of the only device that will do.
    pub(crate) fn open(wanted: Option<&str>) -> Result<Self, Fault> {
        // SAFETY: each structure is filled as the specification asks, and outlives its call.
        unsafe {
            let entry = Entry::load().map_err(|_| Fault::NoLoader)?;
            let application = vk::ApplicationInfo::default()
                .application_name(c"spvsweep")
                .api_version(vk::API_VERSION_1_3);
            let info = vk::InstanceCreateInfo::default().application_info(&application);
            let none = || wanted.map_or(Fault::NoDevice, |it| Fault::Gone(it.to_owned()));
            let instance = entry.create_instance(&info, None).map_err(|_| none())?;
            let usable = |physical| {
                let properties = instance.get_physical_device_properties(physical);
                let families = instance.get_physical_device_queue_family_properties(physical);
                let mut driver = vk::PhysicalDeviceDriverProperties::default();
                if properties.api_version >= vk::API_VERSION_1_2 {
                    let mut all = vk::PhysicalDeviceProperties2::default().push_next(&mut driver);
                    instance.get_physical_device_properties2(physical, &mut all);
                }
                let description = describe(&properties, &driver);
                let fits = properties.api_version >= vk::API_VERSION_1_1
                    && wanted.is_none_or(|wanted| wanted == description);
                fits.then_some((physical, properties, description, queue_family(&families)?))
            };
            let all = instance.enumerate_physical_devices().unwrap_or_default();
            let (physical, properties, description, (queue_family, can_draw)) =
                all.into_iter().find_map(usable).ok_or_else(none)?;

            let (version, mut features) = (properties.api_version, Features::default());
            let mut offered = features.chain(version);
            instance.get_physical_device_features2(physical, &mut offered);
            // Robust access would change the code that the driver makes, and games do without.
            features.core = offered.features.robust_buffer_access(false);
            let queues = [vk::DeviceQueueCreateInfo::default()
                .queue_family_index(queue_family)
                .queue_priorities(&[1.0])];
            let mut enabled = features.chain(version);
            let info =
                vk::DeviceCreateInfo::default().queue_create_infos(&queues).push_next(&mut enabled);
            let device = instance.create_device(physical, &info, None)?;

            Ok(Self {
                description,
                can_draw,
                memory: instance.get_physical_device_memory_properties(physical),
                limits: properties.limits,
                device,
                queue_family,
                version,
                features,
                instance,
                _entry: entry,
            })
        }
    }

    /// A driver may do anything with a module that asks for more than it has.
    pub(super) fn admit(&self, module: &Module) -> Result<(), Fault> {
        let Features { core, pointers, narrow, terminate } = &self.features;
        let has = |op| module.instructions().any(|it| it.is(op));
        let declares = |capability: Capability| {
            module.instructions().any(|it| it.is(Op::Capability) && it.id(1).0 == capability as u32)
        };
        let binds_an_array = module.instructions().any(|it| {
            it.is(Op::Decorate)
                && it.id(2).0 == Decoration::Binding as u32
                && it.id(3).0 >= FIRST_ARRAY_BINDING
        });
        let needs = [
            (!["comp", "frag"].contains(&stage(module)), vk::FALSE, "a way to run this stage"),
            (stage(module) == "frag", self.can_draw.into(), "a graphics queue"),
            (stage(module) == "frag", core.fragment_stores_and_atomics, "fragmentStoresAndAtomics"),
            (module.version() > (1, 3), (self.version >= vk::API_VERSION_1_2).into(), "Vulkan 1.2"),
            (declares(Capability::Int8), narrow.shader_int8, "shaderInt8"),
            (declares(Capability::Int16), core.shader_int16, "shaderInt16"),
            (declares(Capability::Int64), core.shader_int64, "shaderInt64"),
            (
                declares(Capability::VariablePointersStorageBuffer),
                pointers.variable_pointers_storage_buffer,
                "variablePointersStorageBuffer",
            ),
            (
                has(Op::TerminateInvocation),
                terminate.shader_terminate_invocation,
                "shaderTerminateInvocation",
            ),
            (
                binds_an_array,
                core.shader_sampled_image_array_dynamic_indexing,
                "shaderSampledImageArrayDynamicIndexing",
            ),
        ];
        let lacking =
            needs.into_iter().find(|&(is_needed, is_there, _)| is_needed && is_there == vk::FALSE);
        lacking.map_or(Ok(()), |(.., name)| Err(Fault::Lacks(name)))
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // SAFETY: each scope borrows the device, so all its objects are gone.
        unsafe {
            self.device.destroy_device(None);
            self.instance.destroy_instance(None);
        }
    }
}

/// The first that computes and draws, or else the first that computes. With whether it draws.
fn queue_family(families: &[vk::QueueFamilyProperties]) -> Option<(u32, bool)> {
    let with = |flags| families.iter().position(|it| it.queue_flags.contains(flags));
    let both = with(vk::QueueFlags::COMPUTE | vk::QueueFlags::GRAPHICS);
    both.or_else(|| with(vk::QueueFlags::COMPUTE)).map(|at| (at as u32, both.is_some()))
}

fn describe(
    device: &vk::PhysicalDeviceProperties,
    driver: &vk::PhysicalDeviceDriverProperties,
) -> String {
    let dotted = |it| {
        format!(
            "{}.{}.{}",
            vk::api_version_major(it),
            vk::api_version_minor(it),
            vk::api_version_patch(it)
        )
    };
    let text = |it: Result<&CStr, _>| it.unwrap_or_default().to_string_lossy().into_owned();
    // Vendors pack the number in their own ways, so their own words come first.
    let own = Some(text(driver.driver_info_as_c_str())).filter(|it| !it.is_empty());
    let driver = own.unwrap_or_else(|| format!("driver {}", dotted(device.driver_version)));
    let name = text(device.device_name_as_c_str());
    signature::one_line(&format!("{name}, {driver}, Vulkan {}", dotted(device.api_version)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_device_that_only_computes_is_taken() {
        let of = |flags: &[vk::QueueFlags]| {
            let family = |&it| vk::QueueFamilyProperties::default().queue_flags(it);
            queue_family(&Vec::from_iter(flags.iter().map(family)))
        };
        let (compute, draw) = (vk::QueueFlags::COMPUTE, vk::QueueFlags::GRAPHICS);
        assert_eq!(of(&[compute, compute | draw]), Some((1, true)));
        assert_eq!(of(&[vk::QueueFlags::TRANSFER, compute]), Some((1, false)));
        assert_eq!(of(&[draw]), None);
    }
}
