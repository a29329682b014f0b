//! The device of a real shader, for one run on one input.

use rspirv::spirv::{BuiltIn, ExecutionModel};
use rustc_hash::FxHashMap;

use super::built_ins::{self, Invocations};
use super::input::{Input, Spread};
use super::memory::{Effect, Memory, Position};
use super::place::{Area, Place};
use super::races::{Accessor, Conflict, Conflicts, Races};
use super::{Access, Device, images};
use crate::interpret::program::{Ending, Launch, Order, Question, Signal, Slot, Space};
use crate::interpret::resource::{Descriptor, Pointer, Resource, Usage, Varying, VaryingName};
use crate::interpret::run::Doubt;
use crate::interpret::value::{Kind, Scalar, Value};

/// No buffer lies this high.
const MAX_ADDRESS: u64 = 1 << 56;

/// What a run is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// To learn what a module must do. What SPIR-V leaves undefined is unknown.
    Reference,
    /// The same, where all that is open to a [`Doubt`] is unknown too.
    StrictReference,
    /// To see what a module may do, if undefined values are this junk.
    ///
    /// A place that the reference never read may hold anything too. Unless the junk is 0, it holds
    /// what the same step loaded last, so that an iteration too many has as much effect as the last.
    Candidate(u64),
}

pub(crate) struct Pipeline<'a> {
    resources: &'a [Resource],
    invocations: Invocations<'a>,
    role: Role,
    memory: Memory,
    /// `None` where there can be none, or none matters.
    races: Option<Races>,
    /// For each lane.
    is_discarded: Vec<bool>,
    signals: Vec<u16>,
    /// The outputs that a geometry shader has written since its last vertex.
    pending: Vec<(u16, Position)>,
    doubt: Option<Doubt>,
    /// By the slot of each load, its last bits, where those are to be repeated.
    last_loaded: Option<FxHashMap<Slot, u64>>,
    has_drawn: bool,
}

/// Where an access leads.
enum Target {
    Place(Place),
    OutOfBounds,
    Unknown,
}

impl<'a> Pipeline<'a> {
    /// `resources` are those of the program, or what stands for each of them.
    pub(crate) fn new(
        launch: Launch,
        lanes: usize,
        resources: &'a [Resource],
        input: &'a Input,
        role: Role,
    ) -> Self {
        let can_race = lanes > 1 || resources.iter().any(|it| it.shares_binding);
        let is_fragment = launch.stage == ExecutionModel::Fragment;
        let is_helper = |lane: usize| is_fragment && lane < 8 && input.helpers >> lane & 1 != 0;
        let mut device = Self {
            resources,
            invocations: Invocations { input, launch, lanes: lanes as u32 },
            role,
            memory: Memory::default(),
            races: (can_race && !matches!(role, Role::Candidate(_))).then(Races::new),
            is_discarded: (0..lanes).map(is_helper).collect(),
            signals: vec![0; lanes],
            pending: Vec::new(),
            doubt: None,
            last_loaded: matches!(role, Role::Candidate(1..)).then(FxHashMap::default),
            has_drawn: false,
        };
        // If memory runs out here, the run will find so too.
        let races = device.races.take();
        device.initialize_outputs().ok();
        device.races = races;
        device
    }

    /// An output holds its initializer before any lane starts.
    fn initialize_outputs(&mut self) -> Result<(), Ending> {
        let is_patch = self.stage() == ExecutionModel::TessellationControl;
        for (number, resource) in
            self.resources.iter().enumerate().filter(|(_, it)| !it.initializer.is_empty())
        {
            for lane in 0..if is_patch { 1 } else { self.signals.len() as u16 } {
                for (address, &(scalar, value)) in
                    (Pointer::to(number)..).zip(&resource.initializer)
                {
                    let (space, order) = (Space::Resource, Order::Plain);
                    self.store(Access { lane, slot: 0, space, address, scalar, order }, value)?;
                }
            }
        }
        Ok(())
    }

    /// The gravest that the run has raised.
    pub(crate) fn doubt(&self) -> Option<Doubt> {
        self.doubt
    }

    /// Whether the run has read a part of a buffer that its input did not have yet.
    pub(crate) fn has_drawn(&self) -> bool {
        self.has_drawn
    }

    /// For each lane, whether it was killed or is a helper invocation.
    pub(crate) fn discarded(&self) -> &[bool] {
        &self.is_discarded
    }

    /// For each lane, how many vertices and primitives it has emitted.
    pub(crate) fn emitted(&self) -> &[u16] {
        &self.signals
    }

    /// How many cells of memory the run has touched.
    pub(crate) fn cells(&self) -> usize {
        self.memory.len()
    }

    /// All that the run has left for others to see.
    pub(crate) fn effects(&self) -> impl Iterator<Item = Effect> {
        let is_geometry = self.stage() == ExecutionModel::Geometry;
        self.memory.effects().filter(move |effect| match effect.place.area {
            Area::Output { lane, .. } => !is_geometry && !self.is_discarded[usize::from(lane)],
            Area::Workgroup(_) => false,
            _ => true,
        })
    }

    /// What a place holds now, unless it was neither written nor drawn.
    pub(crate) fn left_at(&self, place: Place, scalar: Scalar) -> Option<Value> {
        self.memory.peek(place, scalar, self.invocations.input)
    }

    /// What a place that the run has touched held before it.
    pub(crate) fn found_at(&self, place: Place, scalar: Scalar) -> Option<Value> {
        self.memory.found(place, scalar)
    }

    /// The part of the input that a value was computed from.
    pub(crate) fn source_of(&self, value: Value) -> Option<Effect> {
        self.memory.source(value.source)
    }

    /// The parts of the input that the run has read.
    pub(crate) fn sources(&self) -> impl Iterator<Item = Effect> {
        self.memory.sources()
    }

    /// The input with all that this run has drawn, so that any later one sees the same bits.
    pub(crate) fn settled_input(&self) -> Input {
        let mut input = self.invocations.input.clone();
        input.drawn.extend(self.memory.draws());
        input
    }

    fn stage(&self) -> ExecutionModel {
        self.invocations.launch.stage
    }

    fn target(
        &mut self,
        Access { lane, space, address, scalar, .. }: Access,
    ) -> Result<Target, Ending> {
        let Pointer { resource, element, offset } = Pointer::of(address);
        let is_patch = self.stage() == ExecutionModel::TessellationControl;
        let (area, offset) = match self.resources.get(resource).map(|it| &it.usage) {
            _ if space == Space::Physical && address < MAX_ADDRESS => (Area::Physical, address),
            _ if space == Space::Physical => return Ok(Target::OutOfBounds),
            None => return Ok(Target::OutOfBounds),
            Some(Usage::Added | Usage::OwnSampler) => return Ok(Target::Unknown),
            Some(&Usage::Bound(binding, Descriptor::UniformBuffer | Descriptor::StorageBuffer)) => {
                (Area::Buffer(binding, element), offset.into())
            }
            Some(&Usage::Bound(binding, _)) => (Area::Image(binding, element), offset.into()),
            Some(Usage::PushConstants) => (Area::PushConstants, offset.into()),
            Some(Usage::Workgroup { is_explicit: true, .. }) => {
                (Area::Workgroup(u16::MAX), offset.into())
            }
            Some(Usage::Workgroup { .. }) => {
                (Area::Workgroup(resource as u16), 8 * u64::from(offset))
            }
            Some(usage @ (Usage::Input(varyings) | Usage::Output(varyings))) => {
                let Some(&varying) = varyings.get(offset as usize) else {
                    return Ok(Target::OutOfBounds);
                };
                match usage {
                    _ if varying.name == VaryingName::Added => return Ok(Target::Unknown),
                    Usage::Output(_) => {
                        (Area::Output { lane: if is_patch { 0 } else { lane }, varying }, 0)
                    }
                    _ => (Area::Input { lane: self.lane_of_input(lane, varying), varying }, 0),
                }
            }
        };
        let misalignment = offset % u64::from(scalar.bytes());
        if misalignment != 0 && self.distrusts(Doubt::Access) {
            return Err(Ending::Undecided);
        }
        Ok(Target::Place(Place { area, offset: offset - misalignment }))
    }

    /// The lane whose input this one shares.
    fn lane_of_input(&self, lane: u16, varying: Varying) -> u16 {
        let is_own = match self.stage() {
            _ if matches!(varying.name, VaryingName::BuiltIn(it) if built_ins::is_per_lane(it)) => {
                true
            }
            _ if matches!(varying.name, VaryingName::BuiltIn(_)) => false,
            ExecutionModel::Fragment => {
                varying.is_interpolated && self.invocations.input.spread == Spread::Apart
            }
            stage => stage == ExecutionModel::Vertex,
        };
        if is_own { lane } else { 0 }
    }

    fn conflicts(
        &mut self,
        access: Access,
        place: Place,
        at: Position,
        is_write: bool,
    ) -> Conflicts {
        let is_shared = !matches!(place.area, Area::Input { .. } | Area::PushConstants);
        let Some(races) = self.races.as_mut().filter(|_| is_shared) else {
            return Conflicts::default();
        };
        let number = Pointer::of(access.address).resource;
        let resource = self.resources.get(number).filter(|_| access.space == Space::Resource);
        let variable =
            if resource.is_some_and(|it| it.shares_binding) { number as u16 + 1 } else { 0 };
        let by = Accessor { lane: access.lane, variable, order: access.order };
        races.access(at, access.scalar.bytes(), by, is_write)
    }

    /// Whether an earlier write leaves it open what a place holds.
    fn is_open(&mut self, with_write: Conflict) -> bool {
        with_write == Conflict::Race
            || with_write == Conflict::Atomic && self.distrusts(Doubt::Order)
    }

    /// An input of one lane of a quad whose lanes lie close together.
    fn interpolated(&self, value: Value, place: Place, access: Access) -> Value {
        let step =
            |axis: u64| f64::from(self.invocations.input.choose(place.plus(axis), 9)) / 256.0;
        let [x, y] = [access.lane & 1, access.lane >> 1 & 1].map(f64::from);
        let scalar = Scalar { kind: Kind::Float, ..access.scalar };
        Value {
            bits: scalar.encode(scalar.number(value.bits) + x * step(1) + y * step(2)),
            ..value
        }
    }

    fn image_area(&self, handle: u64) -> Option<Area> {
        let Pointer { resource, element, .. } = Pointer::of_handle(handle);
        match self.resources.get(resource)?.usage {
            Usage::Bound(binding, _) => Some(Area::Image(binding, element)),
            _ => None,
        }
    }

    fn emit(&mut self, lane: u16, signal: u64, is_vertex: bool) -> Result<(), Ending> {
        let (input, number) = (self.invocations.input, self.signals[usize::from(lane)]);
        self.signals[usize::from(lane)] = number.checked_add(1).ok_or(Ending::OutOfFuel)?;
        let place = Place { area: Area::Signals { lane }, offset: 8 * u64::from(number) };
        let at = self.memory.find(place, input)?;
        self.memory.write(at, Scalar::WORD, Value::exact(signal));
        for (_, output) in self.pending.extract_if(.., |it| is_vertex && it.0 == lane) {
            if let Some(Effect { place, scalar, value }) = self.memory.take(output)
                && let Area::Output { varying, .. } = place.area
            {
                let at =
                    self.memory.find(Place::of(Area::Vertex { lane, number, varying }), input)?;
                self.memory.write(at, scalar, value);
            }
        }
        Ok(())
    }
}

impl Device for Pipeline<'_> {
    const TRAPS: bool = false;

    fn junk(&self) -> Option<u64> {
        if let Role::Candidate(junk) = self.role { Some(junk) } else { None }
    }

    fn load(&mut self, access: Access) -> Result<Option<Value>, Ending> {
        let (Access { lane, scalar, order, .. }, input) = (access, self.invocations.input);
        let place = match self.target(access)? {
            Target::Place(place) => place,
            Target::OutOfBounds => return Ok(None),
            Target::Unknown => return Ok(Some(Value::UNKNOWN)),
        };
        let built_in = place.area.built_in();
        if let Some((BuiltIn::HelperInvocation, _)) = built_in {
            return Ok(Some(Value::exact(self.is_helper(lane).into())));
        } else if order != Order::Plain && self.is_helper(lane) {
            return Ok(None);
        }
        let at = self.memory.find(place, input)?;
        let conflict = self.conflicts(access, place, at, false).write;
        // The lane that came first here might have come last.
        if self.is_open(conflict) || order == Order::Atomic && self.role == Role::StrictReference {
            return Ok(Some(Value::UNKNOWN));
        }
        let mut value = self.memory.read(at, scalar);
        if value.is_none() {
            let usage =
                self.resources.get(Pointer::of(access.address).resource).map(|it| &it.usage);
            let bits = match (place.area, usage) {
                (Area::Workgroup(_), Some(Usage::Workgroup { is_zeroed: true, .. })) => 0,
                (Area::Workgroup(_) | Area::Output { .. }, _) => return Ok(None),
                (Area::Buffer(..) | Area::PushConstants | Area::Physical, _) => {
                    self.has_drawn = true;
                    let last = self.last_loaded.as_ref().and_then(|all| all.get(&access.slot));
                    last.copied().unwrap_or_else(|| input.draw(place, scalar))
                }
                _ => built_in
                    .and_then(|(name, component)| self.invocations.built_in(name, component, lane))
                    .map_or_else(|| input.draw(place, scalar), |number| scalar.encode(number)),
            };
            self.memory.supply(at, scalar, bits);
            value = self.memory.read(at, scalar);
        }
        if let Some((all, value)) = self.last_loaded.as_mut().zip(value) {
            all.insert(access.slot, value.bits);
        }
        let varies = matches!(place.area, Area::Input { varying, .. } if varying.is_interpolated);
        match varies && lane != 0 && input.spread == Spread::Close {
            true => Ok(value.map(|value| self.interpolated(value, place, access))),
            false => Ok(value),
        }
    }

    fn store(&mut self, access: Access, mut value: Value) -> Result<(), Ending> {
        let (Access { lane, scalar, .. }, input) = (access, self.invocations.input);
        let is_helper = self.is_helper(lane);
        let place = match self.target(access)? {
            Target::Place(place) if !is_helper || matches!(place.area, Area::Output { .. }) => {
                place
            }
            _ if is_helper => return Ok(()),
            Target::Unknown => return Err(Ending::Undecided),
            _ => return Err(Ending::Trapped),
        };
        let at = self.memory.find(place, input)?;
        if let Area::Output { varying, .. } = place.area {
            if self.junk().is_none()
                && built_ins::is_out_of_range(varying.name, scalar.number(value.bits))
            {
                value = Value::UNKNOWN;
            }
            if self.stage() == ExecutionModel::Geometry && self.memory.read(at, scalar).is_none() {
                self.pending.push((lane, at));
            }
        }
        let Conflicts { write, read } = self.conflicts(access, place, at, true);
        if write.max(read) != Conflict::None
            && self.memory.peek(place, scalar, input) != Some(Value { source: 0, ..value })
        {
            let doubt = if read == Conflict::Race { Doubt::Access } else { Doubt::Order };
            if read != Conflict::None && self.distrusts(doubt) && read == Conflict::Race {
                return Err(Ending::Undecided);
            } else if self.is_open(write) {
                value = Value::UNKNOWN;
            }
        }
        self.memory.write(at, scalar, value);
        Ok(())
    }

    fn answer(
        &mut self,
        lane: u16,
        question: Question,
        [first, second]: [Value; 2],
    ) -> Result<Option<Value>, Ending> {
        let input = self.invocations.input;
        let usage =
            |handle| self.resources.get(Pointer::of_handle(handle).resource).map(|it| &it.usage);
        let is_added = |handle| usage(handle) == Some(&Usage::Added);
        let (image, sampler) = (first.bits & u64::from(u32::MAX), first.bits >> 32);
        Ok(match question {
            Question::Length => Some(Value::exact((input.array_bytes / first.bits.max(1)).max(1))),
            Question::IsHelper => Some(Value::exact(self.is_helper(lane).into())),
            _ if !first.is_exact() || second.is_unknown() => Some(Value::UNKNOWN),
            _ if is_added(image) || is_added(sampler) => Some(Value::UNKNOWN),
            _ if sampler != 0 && usage(sampler).is_none() => None,
            _ => self.image_area(image).and_then(|image| {
                images::answer(input, (image, self.image_area(sampler)), question, second)
            }),
        })
    }

    fn signal(&mut self, lane: u16, signal: Signal) -> Result<(), Ending> {
        match signal {
            Signal::Discard => self.is_discarded[usize::from(lane)] = true,
            Signal::EmitVertex(stream) => self.emit(lane, stream.into(), true)?,
            Signal::EndPrimitive(stream) => self.emit(lane, 0x100 | u64::from(stream), false)?,
            Signal::Met(scope) => self.races.iter_mut().for_each(|races| races.meet(scope)),
        }
        Ok(())
    }

    fn is_helper(&self, lane: u16) -> bool {
        self.is_discarded[usize::from(lane)]
    }

    fn distrusts(&mut self, doubt: Doubt) -> bool {
        self.doubt = self.doubt.max(Some(doubt));
        self.role == Role::StrictReference
    }
}
