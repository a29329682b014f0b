//! Compiles a skeleton into a pipeline that runs it once: in one workgroup, or on one pixel.

use ash::{Device, vk};

use super::Fault;
use super::scope::Scope;
use crate::spirv::asm;

const TRIANGLE: &str = include_str!("triangle.spvasm");
const PIXEL: vk::Rect2D = vk::Rect2D {
    offset: vk::Offset2D { x: 0, y: 0 },
    extent: vk::Extent2D { width: 1, height: 1 },
};

pub(super) struct Pipeline {
    handle: vk::Pipeline,
    layout: vk::PipelineLayout,
    /// For a fragment shader. It has no attachment.
    pass: Option<(vk::RenderPass, vk::Framebuffer)>,
}

impl Pipeline {
    /// The device has admitted the module.
    pub(super) fn new(
        scope: &mut Scope,
        words: &[u32],
        stage: vk::ShaderStageFlags,
        set: vk::DescriptorSetLayout,
    ) -> Result<Self, Fault> {
        let (device, sets, cache) = (&scope.gpu.device, [set], vk::PipelineCache::null());
        let shader = shader(scope, words, stage)?;
        // SAFETY: each structure is filled as the specification asks, and outlives its call.
        unsafe {
            let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets);
            let layout = scope
                .own(device.create_pipeline_layout(&info, None), Device::destroy_pipeline_layout)?;
            let pass = (stage == vk::ShaderStageFlags::FRAGMENT)
                .then(|| render_pass(scope))
                .transpose()?;
            let made = match pass {
                None => {
                    let info =
                        vk::ComputePipelineCreateInfo::default().stage(shader).layout(layout);
                    device.create_compute_pipelines(cache, &[info], None)
                }
                Some((pass, _)) => {
                    let triangle = asm::assemble(TRIANGLE).expect("the triangle is a valid module");
                    let stages =
                        [self::shader(scope, &triangle, vk::ShaderStageFlags::VERTEX)?, shader];
                    let vertices = vk::PipelineVertexInputStateCreateInfo::default();
                    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
                        .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
                    let viewports = [vk::Viewport::default().width(1.0).height(1.0).max_depth(1.0)];
                    let viewport = vk::PipelineViewportStateCreateInfo::default()
                        .viewports(&viewports)
                        .scissors(&[PIXEL]);
                    let raster =
                        vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
                    let samples = vk::PipelineMultisampleStateCreateInfo::default()
                        .rasterization_samples(vk::SampleCountFlags::TYPE_1);
                    let info = vk::GraphicsPipelineCreateInfo::default()
                        .stages(&stages)
                        .vertex_input_state(&vertices)
                        .input_assembly_state(&assembly)
                        .viewport_state(&viewport)
                        .rasterization_state(&raster)
                        .multisample_state(&samples)
                        .layout(layout)
                        .render_pass(pass);
                    device.create_graphics_pipelines(cache, &[info], None)
                }
            };
            let made = made.map(|pipelines| pipelines[0]).map_err(|(_, error)| error);
            let handle = scope.own(made, Device::destroy_pipeline).map_err(Fault::Refused)?;
            Ok(Self { handle, layout, pass })
        }
    }

    /// Records one run for each offset into the buffer.
    ///
    /// # Safety
    /// `commands` is recording, and the set's buffer has room at each offset.
    pub(super) unsafe fn record(
        &self,
        device: &Device,
        commands: vk::CommandBuffer,
        set: vk::DescriptorSet,
        offsets: impl Iterator<Item = u32>,
    ) {
        let point =
            self.pass.map_or(vk::PipelineBindPoint::COMPUTE, |_| vk::PipelineBindPoint::GRAPHICS);
        // SAFETY: as the caller promises.
        unsafe {
            if let Some((pass, framebuffer)) = self.pass {
                let info = vk::RenderPassBeginInfo::default()
                    .render_pass(pass)
                    .framebuffer(framebuffer)
                    .render_area(PIXEL);
                device.cmd_begin_render_pass(commands, &info, vk::SubpassContents::INLINE);
            }
            device.cmd_bind_pipeline(commands, point, self.handle);
            for offset in offsets {
                device.cmd_bind_descriptor_sets(commands, point, self.layout, 0, &[set], &[offset]);
                match self.pass {
                    Some(_) => device.cmd_draw(commands, 3, 1, 0, 0),
                    None => device.cmd_dispatch(commands, 1, 1, 1),
                }
            }
            if self.pass.is_some() {
                device.cmd_end_render_pass(commands);
            }
        }
    }
}

fn shader(
    scope: &mut Scope,
    words: &[u32],
    stage: vk::ShaderStageFlags,
) -> Result<vk::PipelineShaderStageCreateInfo<'static>, Fault> {
    let info = vk::ShaderModuleCreateInfo::default().code(words);
    // SAFETY: the words are a valid module.
    let made = unsafe {
        scope.own(scope.gpu.device.create_shader_module(&info, None), Device::destroy_shader_module)
    };
    Ok(vk::PipelineShaderStageCreateInfo::default()
        .stage(stage)
        .module(made.map_err(Fault::Refused)?)
        .name(c"main"))
}

fn render_pass(scope: &mut Scope) -> Result<(vk::RenderPass, vk::Framebuffer), Fault> {
    let (device, subpasses) = (&scope.gpu.device, [vk::SubpassDescription::default()]);
    // SAFETY: a pass may have no attachment.
    unsafe {
        let info = vk::RenderPassCreateInfo::default().subpasses(&subpasses);
        let pass =
            scope.own(device.create_render_pass(&info, None), Device::destroy_render_pass)?;
        let info =
            vk::FramebufferCreateInfo::default().render_pass(pass).width(1).height(1).layers(1);
        Ok((pass, scope.own(device.create_framebuffer(&info, None), Device::destroy_framebuffer)?))
    }
}
