//! The instructions ahead of the functions: types, constants, variables and execution modes.

use rspirv::spirv::{
    BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::code::{Code, Operation};
use super::layout::Pointee;
use super::shader::{EntryPoint, Shader, Specialization, known, string};
use super::types::Shape;
use crate::interpret::program::{Launch, Scope, Slot};
use crate::interpret::resource::{Binding, Descriptor, Pointer, Resource, Usage};
use crate::interpret::run::UNWRITTEN;
use crate::interpret::value::{Value, low_bits};

impl<'a> Code<'a> {
    /// What is not understood gets no value, so that only code which uses it cannot be run.
    pub(super) fn new(
        shader: &'a Shader,
        entry_point: &EntryPoint,
        specialization: &Specialization,
    ) -> Self {
        let launch =
            Launch { stage: entry_point.stage, workgroup: None, reconverges_maximally: false };
        let mut code = Self::empty(&shader.decorations, launch);
        let interface = FxHashSet::from_iter(entry_point.interface.iter().copied());
        for (op, operands) in known(&shader.globals) {
            let is_known = code.declare(op, operands, &interface, specialization).is_some();
            let Some(&id) = operands.get(usize::from(!op.is_type())) else { continue };
            if !is_known {
                code.obstacles.insert(id, code.obstacle(op as u16, operands));
            } else if let (Op::TypePointer, [_, _, pointee]) = (op, operands)
                && let Some(&obstacle) = code.obstacles.get(pointee)
            {
                code.obstacles.insert(id, obstacle);
            }
        }
        for (op, operands) in known(&shader.globals) {
            match (op, operands) {
                (Op::ExecutionMode | Op::ExecutionModeId, &[function, mode, ref rest @ ..])
                    if function == entry_point.function =>
                {
                    code.execution_mode(mode, rest);
                }
                // Decorations come after the modes, and this one overrides them.
                (Op::Decorate, &[id, decoration, built_in])
                    if [decoration, built_in]
                        == [Decoration::BuiltIn as u32, BuiltIn::WorkgroupSize as u32]
                        && entry_point.stage == ExecutionModel::GLCompute
                        && let Some(&[x, y, z]) = code.value(id).as_ref().map(|it| &*it.slots) =>
                {
                    code.launch.workgroup = code.size_in([x, y, z].map(Some));
                }
                _ => {}
            }
        }
        code.mark_shared_bindings();
        code
    }

    fn size_in(&self, slots: [Option<Slot>; 3]) -> Option<[u32; 3]> {
        let [x, y, z] = slots.map(|slot| u32::try_from(self.known(slot?)?).ok());
        Some([x?, y?, z?])
    }

    fn execution_mode(&mut self, mode: u32, operands: &[u32]) {
        match (ExecutionMode::from_u32(mode), operands) {
            (Some(ExecutionMode::LocalSize), &[x, y, z]) => self.launch.workgroup = Some([x, y, z]),
            (Some(ExecutionMode::LocalSizeId), &[x, y, z]) => {
                self.launch.workgroup = self.size_in([x, y, z].map(|id| self.single(id)));
            }
            (Some(ExecutionMode::OutputVertices), &[count])
                if self.launch.stage == ExecutionModel::TessellationControl =>
            {
                self.launch.workgroup = Some([count, 1, 1]);
                // The invocations of a patch write its outputs between them.
                self.meeting = Some(Scope::Workgroup);
            }
            (Some(ExecutionMode::MaximallyReconvergesKHR), _) => {
                self.launch.reconverges_maximally = true
            }
            _ => {}
        }
    }

    fn declare(
        &mut self,
        op: Op,
        operands: &[u32],
        interface: &FxHashSet<u32>,
        specialization: &Specialization,
    ) -> Option<()> {
        const EXPLICIT_WORKGROUP: u32 = Capability::WorkgroupMemoryExplicitLayoutKHR as u32;
        match (op, operands) {
            (Op::Capability, [EXPLICIT_WORKGROUP]) => self.has_explicit_workgroup = true,
            (Op::ExtInstImport, &[id, ref name @ ..]) => match string(name).0.as_str() {
                "GLSL.std.450" => self.glsl = Some(id),
                name if name.starts_with("NonSemantic.") || name.contains("DebugInfo") => {
                    self.debug_sets.insert(id);
                }
                _ => {}
            },
            (Op::TypeVoid | Op::TypeFunction, _) => {}
            _ if op.is_type() || op == Op::TypeForwardPointer => {
                let length = operands.get(2).and_then(|&id| self.constant(id));
                self.has_bad_length |=
                    op == Op::TypeArray && length.is_none_or(|it| it == 0 || it > i32::MAX as u64);
                self.types.declare(op, operands, length)?;
            }
            (Op::Variable, &[ty, id, _, ref initializer @ ..]) => {
                let (class, _) = self.types.pointer(ty)?;
                let is_varying = matches!(class, StorageClass::Input | StorageClass::Output);
                (!is_varying || interface.contains(&id)).then_some(())?;
                let pointer = self.variable(ty, id, initializer.first().copied())?;
                let pointer = self.literal(pointer);
                self.define(ty, id, &[pointer])?;
            }
            (Op::SpecConstantOp, &[ty, id, opcode, ref operands @ ..]) => {
                self.operation(Operation { op: Op::from_u32(opcode)?, ty, id, operands })?;
                // What could not be folded is undefined, as after a division by zero.
                if !std::mem::take(&mut self.steps).is_empty() {
                    let slots = self.undefined_value(ty)?;
                    self.define(ty, id, &slots)?;
                }
            }
            (_, &[ty, id, ref operands @ ..]) if op.is_constant() || op == Op::Undef => {
                let chosen = self
                    .decorations
                    .get(id, Decoration::SpecId)
                    .and_then(|it| specialization.get(&it));
                let slots =
                    self.constant_value(Operation { op, ty, id, operands }, chosen.copied())?;
                self.define(ty, id, &slots)?;
            }
            _ => {}
        }
        Some(())
    }

    fn constant_value(&mut self, it: Operation, chosen: Option<u64>) -> Option<Vec<Slot>> {
        let default = match (it.op, it.operands) {
            (Op::ConstantTrue | Op::SpecConstantTrue, []) => 1,
            (Op::ConstantFalse | Op::SpecConstantFalse, []) => 0,
            (Op::Constant | Op::SpecConstant, &[word]) => word.into(),
            (Op::Constant | Op::SpecConstant, &[low, high]) => {
                u64::from(high) << 32 | u64::from(low)
            }
            (Op::ConstantNull, []) => {
                let is_pointer = self.types.pointer(it.ty).is_some();
                let null = self.literal(if is_pointer { Pointer::OUT_OF_BOUNDS } else { 0 });
                return Some(vec![null; self.size(it.ty)?]);
            }
            _ => return self.composites(it),
        };
        let bits = low_bits(chosen.unwrap_or(default), self.scalar(it.ty)?.bits);
        Some(vec![self.literal(bits)])
    }

    /// Returns the pointer to it.
    fn variable(&mut self, ty: u32, id: u32, initializer: Option<u32>) -> Option<u64> {
        let (class, pointee) = self.types.pointer(ty)?;
        let usage = match class {
            StorageClass::Private => return self.private(pointee, initializer),
            StorageClass::Input => Usage::Input(self.varyings(id, class, pointee)?),
            StorageClass::Output => Usage::Output(self.varyings(id, class, pointee)?),
            StorageClass::PushConstant => Usage::PushConstants,
            StorageClass::Workgroup => Usage::Workgroup {
                is_explicit: self.has_explicit_workgroup,
                is_zeroed: initializer.is_some(),
            },
            _ => {
                let [set, binding] = [Decoration::DescriptorSet, Decoration::Binding]
                    .map(|it| self.decorations.get(id, it));
                // Without a binding, it is known by its place among the others.
                let binding = binding.unwrap_or(!(self.resources.len() as u32));
                Usage::Bound(
                    Binding { set: set.unwrap_or(0), binding },
                    self.descriptor(class, pointee)?,
                )
            }
        };
        let number = Some(self.resources.len()).filter(|&it| it + 1 < Pointer::MAX_RESOURCES)?;
        let name = self.decorations.name(id).to_owned();
        let mut resource = Resource {
            usage,
            name,
            is_used: false,
            shares_binding: false,
            initializer: Vec::new(),
        };
        if let (StorageClass::Output, Some(initializer)) = (class, initializer) {
            let scalars =
                self.leaves(Pointee::in_slots(pointee))?.into_iter().map(|(scalar, _)| scalar);
            resource.initializer =
                scalars.zip(self.initial(initializer, Value::UNKNOWN)?).collect();
        }
        self.resources.push((id, resource));
        Some(Pointer::to(number))
    }

    /// The scalars of a constant.
    fn initial(&self, id: u32, undefined: Value) -> Option<Vec<Value>> {
        let scalar = |&slot: &Slot| {
            if self.is_constant[slot as usize] { self.image[slot as usize] } else { undefined }
        };
        Some(self.value(id)?.slots.iter().map(scalar).collect())
    }

    fn private(&mut self, ty: u32, initializer: Option<u32>) -> Option<u64> {
        let count = self.size(ty)?;
        let mut values = initializer.map_or(Some(Vec::new()), |it| self.initial(it, UNWRITTEN))?;
        values.resize(count, UNWRITTEN);
        let first = self.reserve(count).start as usize;
        self.image[first..].copy_from_slice(&values);
        self.privates.push(first..first + count);
        Some(first as u64)
    }

    fn descriptor(&self, class: StorageClass, ty: u32) -> Option<Descriptor> {
        let innermost = self.types.get(ty)?.innermost;
        let is_buffer_block = self.decorations.get(innermost, Decoration::BufferBlock).is_some();
        Some(match (class, self.types.shape(innermost)?) {
            (StorageClass::Uniform, _) if !is_buffer_block => Descriptor::UniformBuffer,
            (StorageClass::Uniform | StorageClass::StorageBuffer, _) => Descriptor::StorageBuffer,
            (StorageClass::UniformConstant, Shape::Sampler) => Descriptor::Sampler,
            (StorageClass::UniformConstant, &Shape::Image { image, has_sampler, .. }) => {
                if has_sampler {
                    Descriptor::ImageWithSampler(image)
                } else {
                    Descriptor::Image(image)
                }
            }
            _ => return None,
        })
    }

    fn mark_shared_bindings(&mut self) {
        let mut counts: FxHashMap<Binding, u32> = FxHashMap::default();
        for (_, resource) in &self.resources {
            if let Usage::Bound(binding, _) = resource.usage {
                *counts.entry(binding).or_default() += 1;
            }
        }
        for (id, resource) in &mut self.resources {
            resource.shares_binding = matches!(resource.usage, Usage::Bound(it, _) if counts[&it] > 1)
                && self.decorations.get(*id, Decoration::Aliased).is_none();
        }
    }
}
