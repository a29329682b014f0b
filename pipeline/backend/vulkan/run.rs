//! Runs one job. All its inputs lie in one buffer, and each run gets its own part.

use ash::{Device, vk};
use rspirv::spirv::Op;

use super::pipeline::Pipeline;
use super::scope::Scope;
use super::{Fault, Gpu, images};
use crate::backend::stage;
use crate::check::Job;
use crate::flow::Function;
use crate::spirv::Module;

const BUFFER: vk::DescriptorType = vk::DescriptorType::STORAGE_BUFFER_DYNAMIC;
const WORD_BYTES: usize = size_of::<u32>();

impl Gpu {
    /// The buffer after each run. A job without inputs is only compiled.
    pub(crate) fn run(&self, job: &Job) -> Result<Vec<Vec<u32>>, Fault> {
        let module =
            Module::parse(&job.module).and_then(|it| Function::check_all(&it).map(|()| it));
        let module = module.map_err(|invalid| Fault::Job(invalid.to_string()))?;
        self.admit(&module)?;
        let stage = match stage(&module) {
            "frag" => vk::ShaderStageFlags::FRAGMENT,
            _ => vk::ShaderStageFlags::COMPUTE,
        };
        let has_images =
            module.instructions().any(|it| it.is(Op::TypeImage) || it.is(Op::TypeSampler));
        let images = images::BINDINGS.into_iter().filter(|_| has_images);
        let (device, scope) = (&self.device, &mut Scope::new(self));
        let (layout, set) =
            descriptor_set(scope, stage, &Vec::from_iter([(BUFFER, 1)].into_iter().chain(images)))?;
        let pipeline = Pipeline::new(scope, &job.module, stage, layout)?;

        let words = job.inputs.iter().map(Vec::len).max().unwrap_or(0);
        if words == 0 {
            return Ok(Vec::new());
        }
        let stride = (words * WORD_BYTES)
            .next_multiple_of(self.limits.min_storage_buffer_offset_alignment as usize);
        let size = u32::try_from(stride * job.inputs.len())
            .map_err(|_| Fault::Lacks("room for the inputs"))?;
        // SAFETY: the mapping is `size` long and lasts as long as the scope. The host touches it only
        // before the submission, and once the queue is idle.
        unsafe {
            let mapped = buffer(scope, set, size.into(), (words * WORD_BYTES) as u64)?;
            let part = |at: usize| mapped.byte_add(at * stride);
            for (at, input) in job.inputs.iter().enumerate() {
                part(at).copy_from_nonoverlapping(input.as_ptr(), input.len());
            }
            let commands = begin(scope)?;
            if has_images {
                images::provide(scope, job, set, commands)?;
            }
            pipeline.record(device, commands, set, (0..size).step_by(stride));
            self.submit(commands)?;
            let read = |(at, input): (usize, &Vec<u32>)| {
                std::slice::from_raw_parts(part(at), input.len()).to_vec()
            };
            Ok(job.inputs.iter().enumerate().map(read).collect())
        }
    }

    /// Waits until the host can see what the commands wrote.
    ///
    /// # Safety
    /// `commands` is recording.
    unsafe fn submit(&self, commands: vk::CommandBuffer) -> Result<(), Fault> {
        let barrier = vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::SHADER_WRITE)
            .dst_access_mask(vk::AccessFlags::HOST_READ);
        let (device, all, host) =
            (&self.device, vk::PipelineStageFlags::ALL_COMMANDS, vk::PipelineStageFlags::HOST);
        // SAFETY: as the caller promises.
        unsafe {
            device.cmd_pipeline_barrier(
                commands,
                all,
                host,
                Default::default(),
                &[barrier],
                &[],
                &[],
            );
            device.end_command_buffer(commands)?;
            let queue = device.get_device_queue(self.queue_family, 0);
            device.queue_submit(
                queue,
                &[vk::SubmitInfo::default().command_buffers(&[commands])],
                vk::Fence::null(),
            )?;
            Ok(device.queue_wait_idle(queue)?)
        }
    }
}

/// `bindings` has the type and the count of each, from 0.
fn descriptor_set(
    scope: &mut Scope,
    stage: vk::ShaderStageFlags,
    bindings: &[(vk::DescriptorType, u32)],
) -> Result<(vk::DescriptorSetLayout, vk::DescriptorSet), Fault> {
    let device = &scope.gpu.device;
    let sizes = Vec::from_iter(
        bindings
            .iter()
            .map(|&(ty, descriptor_count)| vk::DescriptorPoolSize { ty, descriptor_count }),
    );
    let bindings = Vec::from_iter((0..).zip(bindings).map(|(number, &(ty, count))| {
        let binding = vk::DescriptorSetLayoutBinding::default().binding(number).stage_flags(stage);
        binding.descriptor_type(ty).descriptor_count(count)
    }));
    // SAFETY: the pool has room for the one set, and frees it.
    unsafe {
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        let layouts = [scope.own(
            device.create_descriptor_set_layout(&info, None),
            Device::destroy_descriptor_set_layout,
        )?];
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
        let pool = scope
            .own(device.create_descriptor_pool(&info, None), Device::destroy_descriptor_pool)?;
        let info =
            vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
        Ok((layouts[0], device.allocate_descriptor_sets(&info)?[0]))
    }
}

/// Makes a buffer of `size` bytes, of which the set shows `range`, and maps it.
fn buffer(
    scope: &mut Scope,
    set: vk::DescriptorSet,
    size: u64,
    range: u64,
) -> Result<*mut u32, Fault> {
    let device = &scope.gpu.device;
    let info =
        vk::BufferCreateInfo::default().size(size).usage(vk::BufferUsageFlags::STORAGE_BUFFER);
    let flags = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
    // SAFETY: the memory suits the buffer, and freeing it ends the mapping.
    unsafe {
        let buffer = scope.own(device.create_buffer(&info, None), Device::destroy_buffer)?;
        let memory = scope.memory(device.get_buffer_memory_requirements(buffer), flags)?;
        device.bind_buffer_memory(buffer, memory, 0)?;
        let shown = [vk::DescriptorBufferInfo { buffer, offset: 0, range }];
        let write = vk::WriteDescriptorSet::default()
            .dst_set(set)
            .descriptor_type(BUFFER)
            .buffer_info(&shown);
        device.update_descriptor_sets(&[write], &[]);
        Ok(device.map_memory(memory, 0, size, Default::default())?.cast())
    }
}

fn begin(scope: &mut Scope) -> Result<vk::CommandBuffer, Fault> {
    let device = &scope.gpu.device;
    let info = vk::CommandPoolCreateInfo::default().queue_family_index(scope.gpu.queue_family);
    // SAFETY: the pool frees its one buffer.
    unsafe {
        let pool =
            scope.own(device.create_command_pool(&info, None), Device::destroy_command_pool)?;
        let info =
            vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        let commands = device.allocate_command_buffers(&info)?[0];
        device.begin_command_buffer(commands, &Default::default())?;
        Ok(commands)
    }
}
