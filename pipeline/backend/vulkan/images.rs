//! Images and samplers that give what the interpreter takes them to give.
//!
//! Each level of an image has one colour, and each sampler is clamped to a level of its own.

use ash::{Device, vk};

use super::Fault;
use super::scope::Scope;
use crate::check::Job;
use crate::skeleton::RESOURCES;

/// From binding 1: an image, a sampler, and an array of each.
pub(super) const BINDINGS: [(vk::DescriptorType, u32); 4] = [
    (vk::DescriptorType::SAMPLED_IMAGE, 1),
    (vk::DescriptorType::SAMPLER, 1),
    (vk::DescriptorType::SAMPLED_IMAGE, RESOURCES),
    (vk::DescriptorType::SAMPLER, RESOURCES),
];
pub(super) const FIRST_ARRAY_BINDING: u32 = 3;

const FORMAT: vk::Format = vk::Format::R32_SFLOAT;
const LAYOUT: vk::ImageLayout = vk::ImageLayout::GENERAL;
const SIDE: u32 = 1 << (RESOURCES - 1);

/// Makes them, puts them into `set`, and records the commands that fill the images.
pub(super) fn provide(
    scope: &mut Scope,
    job: &Job,
    set: vk::DescriptorSet,
    commands: vk::CommandBuffer,
) -> Result<(), Fault> {
    let (device, mut pairs) = (&scope.gpu.device, Vec::new());
    for (level, texels) in job.texels.iter().enumerate() {
        let info = vk::SamplerCreateInfo::default().min_lod(level as f32).max_lod(level as f32);
        // SAFETY: the defaults are a valid sampler, which takes the nearest texel.
        let sampler =
            unsafe { scope.own(device.create_sampler(&info, None), Device::destroy_sampler) }?;
        let image_view = image(scope, texels, commands)?;
        pairs.push(vk::DescriptorImageInfo { sampler, image_view, image_layout: LAYOUT });
    }
    let write = |(binding, (kind, count))| {
        let write = vk::WriteDescriptorSet::default().dst_set(set).dst_binding(binding);
        write.descriptor_type(kind).image_info(&pairs[..count as usize])
    };
    // SAFETY: the set has these bindings, and is not bound yet.
    unsafe { device.update_descriptor_sets(&Vec::from_iter((1..).zip(BINDINGS).map(write)), &[]) };
    Ok(())
}

fn image(
    scope: &mut Scope,
    texels: &[u32],
    commands: vk::CommandBuffer,
) -> Result<vk::ImageView, Fault> {
    let device = &scope.gpu.device;
    let info = vk::ImageCreateInfo::default()
        .image_type(vk::ImageType::TYPE_2D)
        .format(FORMAT)
        .extent(vk::Extent3D { width: SIDE, height: SIDE, depth: 1 })
        .mip_levels(RESOURCES)
        .array_layers(1)
        .samples(vk::SampleCountFlags::TYPE_1)
        .usage(vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_DST);
    let whole = vk::ImageSubresourceRange::default()
        .aspect_mask(vk::ImageAspectFlags::COLOR)
        .level_count(RESOURCES)
        .layer_count(1);
    // SAFETY: every device can sample and clear this format, and `commands` is recording.
    unsafe {
        let image = scope.own(device.create_image(&info, None), Device::destroy_image)?;
        let memory = scope.memory(
            device.get_image_memory_requirements(image),
            vk::MemoryPropertyFlags::empty(),
        )?;
        device.bind_image_memory(image, memory, 0)?;

        let barrier = |old_layout, before, after| {
            let barrier = vk::ImageMemoryBarrier::default().image(image).subresource_range(whole);
            let barrier = barrier
                .old_layout(old_layout)
                .new_layout(LAYOUT)
                .src_access_mask(before)
                .dst_access_mask(after);
            let all = vk::PipelineStageFlags::ALL_COMMANDS;
            device.cmd_pipeline_barrier(
                commands,
                all,
                all,
                Default::default(),
                &[],
                &[],
                &[barrier],
            );
        };
        barrier(vk::ImageLayout::UNDEFINED, vk::AccessFlags::NONE, vk::AccessFlags::TRANSFER_WRITE);
        for (level, &texel) in (0..).zip(texels) {
            let colour = vk::ClearColorValue { uint32: [texel; 4] };
            device.cmd_clear_color_image(
                commands,
                image,
                LAYOUT,
                &colour,
                &[whole.base_mip_level(level).level_count(1)],
            );
        }
        barrier(LAYOUT, vk::AccessFlags::TRANSFER_WRITE, vk::AccessFlags::SHADER_READ);

        let info = vk::ImageViewCreateInfo::default()
            .image(image)
            .view_type(vk::ImageViewType::TYPE_2D)
            .format(FORMAT)
            .subresource_range(whole);
        Ok(scope.own(device.create_image_view(&info, None), Device::destroy_image_view)?)
    }
}
